//! Projecting vertices, one to a lane.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use glam::Mat4;

use super::lanes::{Floats, Ints, Isa, Mask, Words, gather, int, scatter, splat};
use crate::raster::triangle::{Projected, Viewport, W_RANGE};

/// The x of a vertex that needs clipping. Its y is then a bit for each plane that it is beyond.
pub(super) const OUTSIDE: i32 = i32::MIN;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct ProjectedBlock([[u32; 4]; 16]);

/// Projects `positions` into `blocks`, and returns them in the same order.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn project<'a, S: Isa>(
    simd: S,
    positions: &[[f32; 3]],
    matrix: &Mat4,
    viewport: &Viewport,
    blocks: &'a mut Vec<ProjectedBlock>,
) -> &'a [Projected] {
    let count = positions.len().div_ceil(16);
    if blocks.len() < count {
        blocks.resize(count, ProjectedBlock::zeroed());
    }
    let (records, numbers): (&mut [[u32; 4]], &[u32]) =
        (bytemuck::cast_slice_mut(&mut blocks[..count]), bytemuck::cast_slice(positions));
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
    &bytemuck::cast_slice(blocks)[..positions.len()]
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
