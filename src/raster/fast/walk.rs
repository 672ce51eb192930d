//! Stepping a triangle's edge functions and depth over the strips of one tile.

use fearless_simd::{i32x16, prelude::*};

use super::lanes::{Floats, Ints, Isa, bits, int};
use super::place::{Place, STRIP_WIDTH, ramp, strip_height};
use super::record::Triangle;
use crate::raster::frame::{BLOCK_SIDE, TILE_SIDE};
use crate::raster::triangle::{GridPoint, SUBPIXELS, edge, pixel_center};

/// Across a tile an edge function changes by less than this, so clamping to it keeps every sign
/// and leaves room in 32 bits. A pixel's step is at most 2^23, and there are 63 each way.
const EDGE_RANGE: i64 = 1 << 30;
/// From this many pixels across, skipping a row's empty blocks saves more than finding them costs.
const WIDE_PIXELS: i32 = 28;
const SIDE: i32 = BLOCK_SIDE as i32;

/// A triangle in one tile.
#[derive(Clone, Copy)]
pub(super) struct Walk<'a> {
    pub triangle: &'a Triangle,
    pub tile_corner: [i32; 2],
    /// The grid steps from each pixel's centre to its sample.
    sample: [i32; 2],
    /// The first and last pixels of its box, from the tile's corner.
    pub first: [i32; 2],
    pub last: [i32; 2],
}

/// An edge function, over 256, at the tile's first sample.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    value: i32,
    /// Its change for a pixel across, and for one down.
    pub slope: [i32; 2],
}

impl Edge {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn at(self, [x, y]: [i32; 2]) -> i32 {
        self.value + self.slope[0] * x + self.slope[1] * y
    }
}

impl<'a> Walk<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(triangle: &'a Triangle, tile_corner: [i32; 2], sample: [i32; 2]) -> Self {
        let from_corner =
            |bound: usize, axis: usize| i32::from(triangle.bounds[bound][axis]) - tile_corner[axis];
        let first = [from_corner(0, 0).max(0), from_corner(0, 1).max(0)];
        let end = TILE_SIDE as i32 - 1;
        let last = [from_corner(1, 0).min(end), from_corner(1, 1).min(end)];
        Self { triangle, tile_corner, sample, first, last }
    }

    /// The grid position of a pixel's sample along one axis.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sample_of(&self, pixel: [i32; 2], axis: usize) -> i32 {
        pixel_center(pixel[axis]) + self.sample[axis]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_wide(&self) -> bool {
        self.last[0] - self.first[0] >= WIDE_PIXELS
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn edge(&self, from: GridPoint, to: GridPoint) -> Edge {
        let sample = [self.sample_of(self.tile_corner, 0), self.sample_of(self.tile_corner, 1)];
        // From pixel to pixel the function changes by whole multiples of 256, so its low eight
        // bits never decide a sign.
        let value = (edge(from, to, sample) >> 8).clamp(-EDGE_RANGE, EDGE_RANGE) as i32;
        Edge { value, slope: [from[1] - to[1], to[0] - from[0]] }
    }

    /// The grid steps from the depth's origin to each sample of the strip at a pixel of the tile.
    /// They are whole numbers below 2^24, so stepping them is exact.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn offsets<S: Isa>(&self, simd: S, [x, y]: [i32; 2]) -> [Floats<S>; 2] {
        let origin = self.triangle.origin;
        let pixel = [self.tile_corner[0] + x, self.tile_corner[1] + y];
        offsets(simd, [origin[0] - self.sample[0], origin[1] - self.sample[1]], pixel)
    }

    /// Calls `visit` with each strip's place, a number for each lane that is negative where the
    /// triangle does not cover it, and the lanes' depths before they are clamped.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn run<S: Isa>(&self, simd: S, mut visit: impl FnMut(Place, Ints<S>, Floats<S>)) {
        let Triangle { points: [a, b, c], depth: [per_x, per_y, at_origin], .. } = *self.triangle;
        let (edges, height) =
            ([self.edge(a, b), self.edge(b, c), self.edge(c, a)], strip_height::<S>());
        let (mut first, mut last) = ([self.first[0] & -SIDE, self.first[1] & -height], self.last);
        while first[1] <= self.last[1] {
            if self.is_wide() {
                last[1] = (first[1] | (SIDE - 1)).min(self.last[1]);
                [first[0], last[0]] = self.touched(simd, &edges, first[1] & -SIDE);
            }
            let (mut tops, mut right, mut down) = ([int(simd, 0); 3], [0; 3], [0; 3]);
            for (i, edge) in edges.iter().enumerate() {
                tops[i] = ramp(simd, edge.slope) + edge.at(first);
                (right[i], down[i]) = (edge.slope[0] * STRIP_WIDTH, edge.slope[1] * height);
            }
            let ([mut x, first_y], mut top) = (self.offsets(simd, first), Place::at(first));
            let rows = (last[1] - first[1]).cast_unsigned() / height.cast_unsigned() + 1;
            // Strips are wider than tall, so columns make fewer loops whose ends are mispredicted.
            for _ in 0..((last[0] - first[0]) >> 2) + 1 {
                let (mut values, mut y, mut place, across) = (tops, first_y, top, x * per_x);
                for _ in 0..rows {
                    visit(place, values[0] | values[1] | values[2], across + y * per_y + at_origin);
                    values = [values[0] + down[0], values[1] + down[1], values[2] + down[2]];
                    (y, place) = (y + (height * SUBPIXELS) as f32, place.below::<S>(top));
                }
                tops = [tops[0] + right[0], tops[1] + right[1], tops[2] + right[2]];
                (x, top) = (x + (STRIP_WIDTH * SUBPIXELS) as f32, top.right());
            }
            first[1] = last[1] + 1;
        }
    }

    /// The first and last pixels across that a row of blocks needs. With none, they are a block
    /// apart the wrong way.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn touched<S: Isa>(&self, simd: S, edges: &[Edge; 3], top: i32) -> [i32; 2] {
        let (mut best, lefts) =
            (i32x16::splat(simd, 0), i32x16::from_fn(simd, |i| i as i32 * SIDE));
        for edge in edges {
            let gain = (edge.slope[0].max(0) + edge.slope[1].max(0)) * (SIDE - 1);
            best |= lefts * edge.slope[0] + (edge.at([0, top]) + gain);
        }
        match bits(best.simd_ge(0)) & self.columns() {
            0 => [0, -SIDE],
            some => [some.trailing_zeros() as i32 * SIDE, some.ilog2() as i32 * SIDE],
        }
    }

    /// A bit for each column of blocks that its box touches.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn columns(&self) -> u16 {
        ((2_u32 << (self.last[0] >> 2)) - (1 << (self.first[0] >> 2))) as u16
    }

    /// [`run`](Self::run), for a triangle that [`covers`](Self::covers) the tile.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn run_covered<S: Isa>(&self, simd: S, mut visit: impl FnMut(Place, Ints<S>, Floats<S>)) {
        let [per_x, per_y, at_origin] = self.triangle.depth;
        let ([first_x, mut y], height) = (self.offsets(simd, [0, 0]), strip_height::<S>());
        for row in 0..self.last[1] / height + 1 {
            let (mut place, mut x) = (Place::at([0, row * height]), first_x);
            let row_depth = y * per_y;
            for _ in 0..self.last[0] / STRIP_WIDTH + 1 {
                visit(place, int(simd, 0), x * per_x + row_depth + at_origin);
                (place, x) = (place.right(), x + (STRIP_WIDTH * SUBPIXELS) as f32);
            }
            y += (height * SUBPIXELS) as f32;
        }
    }
}

/// The grid steps from `origin` to each pixel centre of the strip that begins at `pixel`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn offsets<S: Isa>(simd: S, origin: GridPoint, pixel: [i32; 2]) -> [Floats<S>; 2] {
    let x = ramp(simd, [SUBPIXELS, 0]) + (pixel_center(pixel[0]) - origin[0]);
    let y = ramp(simd, [0, SUBPIXELS]) + (pixel_center(pixel[1]) - origin[1]);
    [x.to_float(), y.to_float()]
}
