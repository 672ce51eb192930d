//! Culling triangles one to a lane, and picking out those of a few pixels.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::lanes::{
    Floats, Ints, Isa, Mask, Words, bits, gather, kernel, lane_numbers, put, small_product, words,
};
use super::vertex::{OUTSIDE, Vertices};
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
    pub vertices: &'a Vertices,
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
        let vertex = |index: u32| {
            bytemuck::cast(self.vertices.get(Vertices::index(index - self.first_index)))
        };
        [vertex(a), vertex(b), vertex(c)]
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
    pub fn new(simd: S, [a, b, c]: [[Words<S>; 4]; 3], viewport: &Viewport) -> Self {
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
pub(super) type Column = [u32; BATCH + 16];

/// The triangles of a batch that may cover a pixel, in order.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Survivors {
    /// Their indices in the batch, the tiny ones marked.
    all: Column,
    /// The indices of the tiny ones alone, and their corners' points.
    tiny: Column,
    points: [[Column; 2]; 3],
    /// Each triangle's [indices](Vertices::index), and then any.
    indices: [[u16; 3]; BATCH],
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
            let (mesh, viewport) = (mesh, &{ *viewport });
            let given = mesh.triangles.as_flattened();
            for (index, &vertex) in self.indices.as_flattened_mut().iter_mut().zip(given) {
                *index = Vertices::index(vertex - mesh.first_index);
            }
            for start in (0..mesh.triangles.len()).step_by(S::LANES) {
                let corners =
                    self.corners(simd, mesh.vertices, |lane| (start & (BATCH - S::LANES)) + lane);
                let present = indices.cast_signed().simd_lt(mesh.triangles.len() as i32);
                let (survives, is_tiny) =
                    classify(simd, &Outlines::new(simd, corners, viewport), drawn);
                let (survives, is_tiny) = (survives & present, is_tiny & present);
                let marked = is_tiny.select(indices | TINY, indices);
                put(marked.compress(survives), &mut self.all[all_count % BATCH..]);
                if is_tiny.any_true() {
                    put(indices.compress(is_tiny), &mut self.tiny[tiny_count % BATCH..]);
                    for (fields, [xs, ys]) in corners.iter().zip(&mut self.points) {
                        put(fields[0].compress(is_tiny), &mut xs[tiny_count % BATCH..]);
                        put(fields[1].compress(is_tiny), &mut ys[tiny_count % BATCH..]);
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

    pub fn tiny_count(&self) -> usize {
        self.tiny_count
    }

    /// The indices of the tiny triangles from `first` on. Lanes past the last hold any numbers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn tiny<S: Isa>(&self, simd: S, first: usize) -> Words<S> {
        words(simd, &self.tiny[first % BATCH..])
    }

    /// Their outlines, with no depth or w.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn tiny_outlines<S: Isa>(&self, simd: S, first: usize, viewport: &Viewport) -> Outlines<S> {
        let mut corners = [[lane_numbers(simd); 4]; 3];
        for (fields, [xs, ys]) in corners.iter_mut().zip(&self.points) {
            (fields[0], fields[1]) =
                (words(simd, &xs[first % BATCH..]), words(simd, &ys[first % BATCH..]));
        }
        Outlines::new(simd, corners, viewport)
    }

    /// The fields of [`Projected`] at each corner of the triangle whose `index` each lane gives.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn corners<S: Isa>(
        &self,
        simd: S,
        vertices: &Vertices,
        index: impl Fn(usize) -> usize,
    ) -> [[Words<S>; 4]; 3] {
        let mut corners = [[lane_numbers(simd); 4]; 3];
        for (corner, fields) in corners.iter_mut().enumerate() {
            *fields = gather(
                simd,
                #[cfg_attr(not(debug_assertions), inline(always))]
                |lane| vertices.get(self.indices[index(lane)][corner]),
            );
        }
        corners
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
    (
        seen | clipped & !clipped_away,
        seen & narrow & small_product::<S>(across, down).simd_le(TINY_PIXELS as i32),
    )
}
