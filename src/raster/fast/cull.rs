//! Culling triangles sixteen at a time, and picking out those of a few pixels.

use fearless_simd::prelude::*;

use super::lanes::{Floats, Ints, Mask, Words, bits, gather, kernel, mask};
use super::vertex::OUTSIDE;
use crate::raster::triangle::{Projected, SUBPIXELS, Viewport};

/// A triangle narrower and shorter than this, in grid steps, has its area within 32 bits.
const NARROW: i32 = 1 << 14;
/// The most pixels in the box of a tiny triangle: one bit each in a lane.
pub(super) const TINY_PIXELS: usize = 32;
/// Marks a survivor as tiny.
pub(super) const TINY: u32 = 1 << 31;

/// Triangles whose corners are `vertices[index - first_index]`.
#[derive(Clone, Copy)]
pub(super) struct ProjectedMesh<'a> {
    pub triangles: &'a [[u32; 3]],
    pub vertices: &'a [Projected],
    pub first_index: u32,
}

/// One corner of sixteen triangles.
#[derive(Clone, Copy)]
pub(super) struct Corner<S: Simd> {
    pub point: [Ints<S>; 2],
    pub depth: Floats<S>,
    pub inverse_w: Floats<S>,
}

/// Sixteen triangles on the grid. Areas and boxes mean nothing in lanes that need clipping.
pub(super) struct Outlines<S: Simd> {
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn outlines<S: Simd>(
        &self,
        simd: S,
        triangles: &[[u32; 3]; 16],
        viewport: &Viewport,
    ) -> Outlines<S> {
        let corners @ [a, b, c] = [
            self.corner(simd, triangles, 0),
            self.corner(simd, triangles, 1),
            self.corner(simd, triangles, 2),
        ];
        let ([ax, ay], [bx, by], [cx, cy]) = (a.point, b.point, c.point);
        let (mut narrow, mut first, mut pixels) = (Mask::splat(simd, true), a.point, a.point);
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn corner<S: Simd>(&self, simd: S, triangles: &[[u32; 3]; 16], corner: usize) -> Corner<S> {
        let records: &[[u32; 4]] = bytemuck::cast_slice(self.vertices);
        let [x, y, depth, inverse_w] = gather(
            simd,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |lane| records[triangles[lane][corner].wrapping_sub(self.first_index) as usize],
        );
        Corner {
            point: [x.bitcast(), y.bitcast()],
            depth: depth.bitcast(),
            inverse_w: inverse_w.bitcast(),
        }
    }
}

/// Indices of the triangles that may cover a pixel, in order. Each list has spare room at its end.
#[derive(Default)]
pub(super) struct Survivors {
    all: Vec<u32>,
    tiny: Vec<u32>,
}

impl Survivors {
    /// Returns all the survivors, the tiny ones marked, and then the tiny ones alone. `drawn` says
    /// whether counter-clockwise triangles are drawn, and whether clockwise ones are.
    #[inline(never)]
    pub fn find<S: Simd>(
        &mut self,
        simd: S,
        mesh: ProjectedMesh<'_>,
        viewport: &Viewport,
        drawn: [bool; 2],
    ) -> [&[u32]; 2] {
        if self.all.len() < mesh.triangles.len() + 16 {
            self.all.resize(mesh.triangles.len() + 16, 0);
            self.tiny.resize(mesh.triangles.len() + 16, 0);
        }
        let (all, tiny) = (&mut self.all[..], &mut self.tiny[..]);
        let (all_count, tiny_count) = kernel!(simd, {
            let (mut all_count, mut tiny_count) = (0, 0);
            let mut numbers = Words::from_fn(simd, |lane| lane as u32);
            let mut padded;
            for some in mesh.triangles.chunks(16) {
                let sixteen = match some.first_chunk() {
                    Some(sixteen) => sixteen,
                    None => {
                        padded = [some[0]; 16];
                        padded[..some.len()].copy_from_slice(some);
                        &padded
                    }
                };
                let present = mask(simd, u16::MAX >> (16 - some.len()));
                let (survives, is_tiny) = classify(&mesh.outlines(simd, sixteen, viewport), drawn);
                append(
                    is_tiny.select(numbers | TINY, numbers),
                    survives & present,
                    all,
                    &mut all_count,
                );
                append(numbers, is_tiny & present, tiny, &mut tiny_count);
                numbers += 16;
            }
            (all_count, tiny_count)
        });
        [&self.all[..all_count], &self.tiny[..tiny_count]]
    }
}

/// The lanes that survive, and those of them that are tiny. A wide triangle's facing is left for
/// its own set-up to test.
#[cfg_attr(not(debug_assertions), inline(always))]
fn classify<S: Simd>(outlines: &Outlines<S>, drawn: [bool; 2]) -> (Mask<S>, Mask<S>) {
    let Outlines { corners: [a, b, c], area, narrow, pixels: [across, down], .. } = *outlines;
    let simd = area.simd;
    let (x, beyond) = ([a.point[0], b.point[0], c.point[0]], a.point[1] & b.point[1] & c.point[1]);
    let clipped = x[0].min(x[1]).min(x[2]).simd_eq(OUTSIDE);
    let clipped_away = x[0].max(x[1]).max(x[2]).simd_eq(OUTSIDE) & beyond.simd_ne(0);
    let faces = area.simd_lt(0) & Mask::splat(simd, drawn[0])
        | area.simd_gt(0) & Mask::splat(simd, drawn[1]);
    let seen = !clipped & across.min(down).simd_gt(0) & (faces | !narrow);
    (seen | clipped & !clipped_away, seen & narrow & (across * down).simd_le(TINY_PIXELS as i32))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn append<S: Simd>(values: Words<S>, keep: Mask<S>, list: &mut [u32], count: &mut usize) {
    values.compress(keep).store_slice(&mut list[*count..*count + 16]);
    *count += bits(keep).count_ones() as usize;
}
