//! Projecting vertices, one to a lane.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use glam::Mat4;

use super::chunk::CHUNK_TRIANGLES;
use super::lanes::{Floats, Ints, Isa, Mask, Words, gather, int, scatter, splat};
use crate::raster::triangle::{Viewport, W_RANGE};

/// The x of a vertex that needs clipping. Its y is then a bit for each plane that it is beyond.
pub(super) const OUTSIDE: i32 = i32::MIN;

/// Projected vertices, as pairs of words. There is room for any 16-bit index, so that reading one
/// needs no check; pages that are never touched cost nothing.
#[derive(Zeroable)]
pub(super) struct Vertices([[u32; 2]; (1 << 16) + 8]);

/// A chunk's triangles have at most three vertices each.
const _: () = assert!(2 * 3 * CHUNK_TRIANGLES < 1 << 16);

impl Vertices {
    /// The index of a vertex's first pair.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn index(vertex: u32) -> u16 {
        (2 * vertex) as u16
    }

    /// The fields of `Projected`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(&self, index: u16) -> [u32; 4] {
        bytemuck::cast([self.0[usize::from(index)], self.0[usize::from(index) + 1]])
    }
}

/// Projects `positions` into `vertices`, in the same order.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn project<S: Isa>(
    simd: S,
    positions: &[[f32; 3]],
    matrix: &Mat4,
    viewport: &Viewport,
    vertices: &mut Vertices,
) {
    let (records, numbers): (&mut [[u32; 4]], &[u32]) =
        (bytemuck::cast_slice_mut(&mut vertices.0), bytemuck::cast_slice(positions));
    let mut padded = [0; 3 * 16 + 1];
    let groups = records.chunks_exact_mut(S::LANES).take(positions.len().div_ceil(S::LANES));
    for (group, records) in groups.enumerate() {
        let rest = &numbers[3 * S::LANES * group..];
        let words = rest.get(..3 * S::LANES + 1).unwrap_or_else(|| {
            padded[..rest.len()].copy_from_slice(rest);
            &padded[..3 * S::LANES + 1]
        });
        scatter(
            simd,
            project_lanes(simd, transform(simd, words, matrix), viewport),
            #[cfg_attr(not(debug_assertions), inline(always))]
            |lane, record| records[lane] = record,
        );
    }
}

/// `words` holds a position for each lane, and one word more.
#[cfg_attr(not(debug_assertions), inline(always))]
fn transform<S: Isa>(simd: S, words: &[u32], matrix: &Mat4) -> [Floats<S>; 4] {
    let [x, y, z, _] = gather(
        simd,
        #[cfg_attr(not(debug_assertions), inline(always))]
        |lane| {
            let at = 3 * lane;
            [words[at], words[at + 1], words[at + 2], words[at + 3]]
        },
    );
    let (x, y, z): (Floats<S>, Floats<S>, Floats<S>) = (x.bitcast(), y.bitcast(), z.bitcast());
    let mut clip = [x; 4];
    for (i, row) in clip.iter_mut().enumerate() {
        *row =
            x * matrix.x_axis[i] + y * matrix.y_axis[i] + z * matrix.z_axis[i] + matrix.w_axis[i];
    }
    clip
}

/// The fields of `Projected`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn project_lanes<S: Isa>(
    simd: S,
    [x, y, z, w]: [Floats<S>; 4],
    viewport: &Viewport,
) -> [Words<S>; 4] {
    let (guard_x, guard_y) = (w * viewport.guard[0], w * viewport.guard[1]);
    let held = w.simd_ge(W_RANGE[0])
        & w.simd_le(W_RANGE[1])
        & z.simd_ge(0.0)
        & z.simd_le(w)
        & x.abs().simd_le(guard_x)
        & y.abs().simd_le(guard_y);
    let inverse_w = splat(simd, 1.0) / w;
    let grid_x = x * inverse_w * viewport.half[0] + viewport.half[0];
    let grid_y = splat(simd, viewport.half[1]) - y * inverse_w * viewport.half[1];
    let (mut grid_x, mut grid_y) = (snap(simd, grid_x, held), snap(simd, grid_y, held));
    if !held.all_true() {
        let sides = [
            z.simd_lt(0.0),
            z.simd_gt(w),
            x.simd_lt(-guard_x),
            x.simd_gt(guard_x),
            y.simd_lt(-guard_y),
            y.simd_gt(guard_y),
        ];
        let mut beyond = int(simd, 0);
        for (bit, side) in sides.iter().enumerate() {
            beyond = side.select(beyond | 1 << bit, beyond);
        }
        grid_x = held.select(grid_x, int(simd, OUTSIDE));
        grid_y = held.select(grid_y, beyond);
    }
    [grid_x.bitcast(), grid_y.bitcast(), (z * inverse_w).bitcast(), inverse_w.bitcast()]
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn snap<S: Isa>(simd: S, steps: Floats<S>, held: Mask<S>) -> Ints<S> {
    held.select(steps, splat(simd, 0.0)).round_ties_even().to_int()
}
