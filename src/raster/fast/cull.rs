//! Culling triangles one to a lane, and picking out those of a few pixels.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::lanes::{
    Floats, Ints, Isa, Mask, Words, bits, gather, kernel, lane_numbers, mask, put, words,
};
use super::vertex::OUTSIDE;
use crate::raster::triangle::{Projected, SUBPIXELS, Viewport};

/// A triangle narrower and shorter than this, in grid steps, has its area within 32 bits.
const NARROW: i32 = 1 << 14;
/// The most pixels in the box of a tiny triangle: one bit each in a lane.
pub(super) const TINY_PIXELS: usize = 32;
/// The triangles that are culled together. What is kept of them stays in the first-level cache.
pub(super) const BATCH: usize = 256;
/// Marks a survivor as tiny.
pub(super) const TINY: u32 = 1 << 31;

/// Triangles whose corners are `vertices[index - first_index]`.
#[derive(Clone, Copy)]
pub(super) struct ProjectedMesh<'a> {
    pub triangles: &'a [[u32; 3]],
    pub vertices: &'a [Projected],
    pub first_index: u32,
}

/// One corner of each lane's triangle.
#[derive(Clone, Copy)]
pub(super) struct Corner<S: Isa> {
    pub point: [Ints<S>; 2],
    pub depth: Floats<S>,
    pub inverse_w: Floats<S>,
}

/// Each lane's triangle on the grid. Areas and boxes mean nothing in lanes that need clipping.
pub(super) struct Outlines<S: Isa> {
    pub corners: [Corner<S>; 3],
    /// Exact in `narrow` lanes.
    pub area: Ints<S>,
    narrow: Mask<S>,
    /// The first pixel of the box, and how many it has each way.
    pub first: [Ints<S>; 2],
    pub pixels: [Ints<S>; 2],
}

impl ProjectedMesh<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn corners(&self, triangle: usize) -> [Projected; 3] {
        let [a, b, c] = self.triangles[triangle];
        let vertex = |index: u32| self.vertices[index.wrapping_sub(self.first_index) as usize];
        [vertex(a), vertex(b), vertex(c)]
    }

    /// The fields of [`Projected`], at one corner of a triangle for each lane.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn corner<S: Isa>(&self, simd: S, triangles: &[[u32; 3]], corner: usize) -> [Words<S>; 4] {
        let records: &[[u32; 4]] = bytemuck::cast_slice(self.vertices);
        gather(
            simd,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |lane| records[triangles[lane][corner].wrapping_sub(self.first_index) as usize],
        )
    }
}

impl<S: Isa> Corner<S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new([x, y, depth, inverse_w]: [Words<S>; 4]) -> Self {
        Self {
            point: [x.bitcast(), y.bitcast()],
            depth: depth.bitcast(),
            inverse_w: inverse_w.bitcast(),
        }
    }
}

impl<S: Isa> Outlines<S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new(simd: S, [a, b, c]: [[Words<S>; 4]; 3], viewport: &Viewport) -> Self {
        let corners @ [a, b, c] = [Corner::<S>::new(a), Corner::new(b), Corner::new(c)];
        let ([ax, ay], [bx, by], [cx, cy]) = (a.point, b.point, c.point);
        let (mut narrow, mut first, mut pixels) = (Mask::<S>::splat(simd, true), a.point, a.point);
        for i in 0..2 {
            let low = a.point[i].min(b.point[i]).min(c.point[i]);
            let high = a.point[i].max(b.point[i]).max(c.point[i]);
            narrow &= (high - low).simd_lt(NARROW);
            let inset = SUBPIXELS / 2 - viewport.reach;
            first[i] = ((low + (inset - 1)) >> 8).max(0);
            pixels[i] = ((high - inset) >> 8).min(viewport.last[i]) - first[i] + 1;
        }
        Outlines {
            corners,
            area: (bx - ax) * (cy - ay) - (cx - ax) * (by - ay),
            narrow,
            first,
            pixels,
        }
    }
}

/// A value for each of a batch's triangles, and spare room for a vector.
type Column = [u32; BATCH + 16];

/// The triangles of a batch that may cover a pixel, in order.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Survivors {
    /// Their indices in the batch, the tiny ones marked.
    all: Column,
    /// The indices of the tiny ones alone, and their corners' fields.
    tiny: Column,
    corners: [[Column; 4]; 3],
    all_count: usize,
    tiny_count: usize,
}

impl Survivors {
    /// Culls a batch. `drawn` says whether counter-clockwise triangles are drawn, and whether
    /// clockwise ones are.
    #[inline(never)]
    pub fn find<S: Isa>(
        &mut self,
        simd: S,
        mesh: ProjectedMesh<'_>,
        viewport: &Viewport,
        drawn: [bool; 2],
    ) {
        kernel!(simd, {
            let (mut all_count, mut tiny_count, mut indices) = (0, 0, lane_numbers(simd));
            let mut padded = [[0; 3]; 16];
            for some in mesh.triangles.chunks(S::LANES) {
                let group = some.get(..S::LANES).unwrap_or_else(|| {
                    (0..S::LANES).for_each(|lane| padded[lane] = some[lane.min(some.len() - 1)]);
                    &padded[..S::LANES]
                });
                let corners = [
                    mesh.corner(simd, group, 0),
                    mesh.corner(simd, group, 1),
                    mesh.corner(simd, group, 2),
                ];
                let present = mask(simd, u16::MAX >> (16 - some.len()));
                let (survives, is_tiny) =
                    classify(simd, &Outlines::new(simd, corners, viewport), drawn);
                let (survives, is_tiny) = (survives & present, is_tiny & present);
                let marked = is_tiny.select(indices | TINY, indices);
                put(marked.compress(survives), &mut self.all[all_count % BATCH..]);
                if is_tiny.any_true() {
                    put(indices.compress(is_tiny), &mut self.tiny[tiny_count % BATCH..]);
                    for (field, column) in
                        corners.as_flattened().iter().zip(self.corners.as_flattened_mut())
                    {
                        put(field.compress(is_tiny), &mut column[tiny_count % BATCH..]);
                    }
                }
                all_count += bits(survives).count_ones() as usize;
                tiny_count += bits(is_tiny).count_ones() as usize;
                indices += S::LANES as u32;
            }
            (self.all_count, self.tiny_count) = (all_count, tiny_count);
        });
    }

    pub fn all(&self) -> &[u32] {
        &self.all[..self.all_count]
    }

    pub fn tiny(&self) -> &[u32] {
        &self.tiny[..self.tiny_count]
    }

    /// The tiny triangles from `first` on. Lanes past the last hold any numbers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn tiny_outlines<S: Isa>(&self, simd: S, first: usize, viewport: &Viewport) -> Outlines<S> {
        let mut corners = [[lane_numbers(simd); 4]; 3];
        for (field, column) in
            corners.as_flattened_mut().iter_mut().zip(self.corners.as_flattened())
        {
            *field = words(simd, &column[first % BATCH..]);
        }
        Outlines::new(simd, corners, viewport)
    }
}

/// The lanes that survive, and those of them that are tiny. A wide triangle's facing is left for
/// its own set-up to test.
#[cfg_attr(not(debug_assertions), inline(always))]
fn classify<S: Isa>(simd: S, outlines: &Outlines<S>, drawn: [bool; 2]) -> (Mask<S>, Mask<S>) {
    let Outlines { corners: [a, b, c], area, narrow, pixels: [across, down], .. } = *outlines;
    let (x, beyond) = ([a.point[0], b.point[0], c.point[0]], a.point[1] & b.point[1] & c.point[1]);
    let clipped = x[0].min(x[1]).min(x[2]).simd_eq(OUTSIDE);
    let clipped_away = x[0].max(x[1]).max(x[2]).simd_eq(OUTSIDE) & beyond.simd_ne(0);
    let faces = area.simd_lt(0) & Mask::<S>::splat(simd, drawn[0])
        | area.simd_gt(0) & Mask::<S>::splat(simd, drawn[1]);
    let seen = !clipped & across.min(down).simd_gt(0) & (faces | !narrow);
    (seen | clipped & !clipped_away, seen & narrow & (across * down).simd_le(TINY_PIXELS as i32))
}
