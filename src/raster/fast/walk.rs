//! Stepping a triangle's edge functions and depth over the blocks of one tile.

use core::ops::Range;

use fearless_simd::prelude::*;

use super::interpolate::{block_corner, offsets};
use super::lanes::{Floats, Ints, LANE_X, LANE_Y, bits};
use super::record::Triangle;
use crate::raster::frame::{BLOCK_SIDE, BLOCKS_ACROSS, TILE_SIDE};
use crate::raster::triangle::{SUBPIXELS, edge, pixel_center};

/// Across a tile an edge function changes by less than this, so clamping to it keeps every sign
/// and leaves room in 32 bits. A pixel's step is at most 2^23, and there are 63 each way.
const EDGE_RANGE: i64 = 1 << 30;
/// From this many blocks across, skipping a row's empty blocks saves more than finding them costs.
const WIDE_BLOCKS: usize = 8;
const SIDE: i32 = BLOCK_SIDE as i32;

/// A triangle in one tile.
pub(super) struct Walk<'a> {
    triangle: &'a Triangle,
    tile_corner: [i32; 2],
    /// The grid steps from each pixel's centre to its sample.
    sample: [i32; 2],
    /// The blocks that its box touches.
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl<'a> Walk<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(triangle: &'a Triangle, tile_corner: [i32; 2], sample: [i32; 2]) -> Self {
        let block = |bound: usize, axis: usize| {
            let pixel = i32::from(triangle.bounds[bound][axis]) - tile_corner[axis];
            pixel.clamp(0, TILE_SIDE as i32 - 1) as usize / BLOCK_SIDE as usize
        };
        let (columns, rows) = (block(0, 0)..block(1, 0) + 1, block(0, 1)..block(1, 1) + 1);
        Self { triangle, tile_corner, sample, columns, rows }
    }

    /// The grid position of a pixel's sample along one axis.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sample_of(&self, pixel: [i32; 2], axis: usize) -> i32 {
        pixel_center(pixel[axis]) + self.sample[axis]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_wide(&self) -> bool {
        self.columns.len() >= WIDE_BLOCKS
    }

    /// The least and greatest depths of its plane from the tile's corner to the pixel `last`,
    /// unless some are not finite. Rounding keeps the order of numbers, so corners hold both.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn depth_range(&self, last: [i32; 2]) -> Option<[f32; 2]> {
        let Triangle { depth, origin, .. } = *self.triangle;
        let terms = |axis: usize| {
            let term = |pixel| (self.sample_of(pixel, axis) - origin[axis]) as f32 * depth[axis];
            let (first, last) = (term(self.tile_corner), term(last));
            if first < last { [first, last] } else { [last, first] }
        };
        let ([least_x, most_x], [least_y, most_y]) = (terms(0), terms(1));
        let (least, most) = (least_x + least_y + depth[2], most_x + most_y + depth[2]);
        (most - least).is_finite().then_some([least, most])
    }

    /// Whether it covers every pixel from the tile's corner to `last`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn covers(&self, last: [i32; 2]) -> bool {
        let [a, b, c] = self.triangle.points;
        let end =
            |axis: usize, far| self.sample_of(if far { last } else { self.tile_corner }, axis);
        let holds = |from: [i32; 2], to: [i32; 2]| {
            edge(from, to, [end(0, to[1] > from[1]), end(1, to[0] < from[0])]) >= 0
        };
        holds(a, b) && holds(b, c) && holds(c, a)
    }

    /// Calls `visit` with each block's index, a number for each lane that is negative where the
    /// triangle does not cover it, and the lanes' depths before they are clamped.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn run<S: Simd>(&self, simd: S, mut visit: impl FnMut(usize, Ints<S>, Floats<S>)) {
        let Triangle { points, depth: [depth_per_x, depth_per_y, at_origin], origin, .. } =
            *self.triangle;
        let first_block = self.rows.start * BLOCKS_ACROSS + self.columns.start;
        let pixel = block_corner(self.tile_corner, first_block);
        let sample = [self.sample_of(pixel, 0), self.sample_of(pixel, 1)];
        let zero = Ints::splat(simd, 0);
        let (mut row_edges, mut right, mut down) = ([zero; 3], [0; 3], [0; 3]);
        // A lane for each block of a row, with the largest value that an edge has in that block.
        let mut best = [zero; 3];
        for i in 0..3 {
            let (from, to) = (points[i], points[(i + 1) % 3]);
            // From pixel to pixel the function changes by whole multiples of 256, so its low eight
            // bits never decide a sign.
            let value = (edge(from, to, sample) >> 8).clamp(-EDGE_RANGE, EDGE_RANGE) as i32;
            let (per_x, per_y) = (from[1] - to[1], to[0] - from[0]);
            row_edges[i] = Ints::load_array(simd, LANE_X) * per_x
                + Ints::load_array(simd, LANE_Y) * per_y
                + value;
            (right[i], down[i]) = (per_x * SIDE, per_y * SIDE);
            if self.is_wide() {
                let gain = (per_x.max(0) + per_y.max(0)) * (SIDE - 1);
                best[i] = Ints::from_fn(simd, |lane| lane as i32) * right[i] + (value + gain);
            }
        }
        // The offsets are whole numbers below 2^24, so stepping them is exact.
        let [first_x, mut y] =
            offsets(simd, [origin[0] - self.sample[0], origin[1] - self.sample[1]], pixel);
        let step = (SIDE * SUBPIXELS) as f32;
        for row in self.rows.clone() {
            let (mut edges, mut x, mut columns) = (row_edges, first_x, self.columns.clone());
            if self.is_wide() {
                let touched = u32::from(bits((best[0] | best[1] | best[2]).simd_ge(0)))
                    & ((1 << columns.len()) - 1);
                let skipped = touched.trailing_zeros() as i32 % 32;
                columns.end = columns.start + (32 - touched.leading_zeros()) as usize;
                columns.start += skipped as usize;
                x += skipped as f32 * step;
                for i in 0..3 {
                    edges[i] += right[i] * skipped;
                    best[i] += down[i];
                }
            }
            let row_depth = y * depth_per_y;
            for column in columns {
                visit(
                    usize::from((row * BLOCKS_ACROSS + column) as u8),
                    edges[0] | edges[1] | edges[2],
                    x * depth_per_x + row_depth + at_origin,
                );
                edges = [edges[0] + right[0], edges[1] + right[1], edges[2] + right[2]];
                x += step;
            }
            row_edges = [row_edges[0] + down[0], row_edges[1] + down[1], row_edges[2] + down[2]];
            y += step;
        }
    }
}
