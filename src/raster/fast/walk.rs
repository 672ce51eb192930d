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
    /// triangle does not cover it, and the lanes' depths before they are clamped. If `is_wide`, it
    /// skips the blocks that the triangle misses.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn run<S: Isa>(
        &self,
        simd: S,
        is_wide: bool,
        mut visit: impl FnMut(Place, Ints<S>, Floats<S>),
    ) {
        let Triangle { points: [a, b, c], depth: [per_x, per_y, at_origin], .. } = *self.triangle;
        let (edges, height) =
            ([self.edge(a, b), self.edge(b, c), self.edge(c, a)], strip_height::<S>());
        // Two strips, one above the other, share most of a step's arithmetic.
        let band = (2 * height).min(SIDE);
        let (left, mut top) = (self.first[0] & -SIDE, self.first[1] & -band);
        let [mut lefts, mut right, mut down] = [[int(simd, 0); 3]; 3];
        for (i, edge) in edges.iter().enumerate() {
            lefts[i] = ramp(simd, edge.slope) + edge.at([left, top]);
            right[i] = int(simd, edge.slope[0]) * STRIP_WIDTH;
            down[i] = int(simd, edge.slope[1]) * height;
        }
        let [left_x, mut y] = self.offsets(simd, [left, top]);
        while top <= self.last[1] {
            let (mut values, mut x, mut span) = (lefts, left_x, [left, self.last[0]]);
            if is_wide {
                span = self.touched(simd, &edges, top & -SIDE);
                for (value, edge) in values.iter_mut().zip(&edges) {
                    *value += edge.slope[0] * (span[0] - left);
                }
                x += ((span[0] - left) * SUBPIXELS) as f32;
            }
            let (upper, lower) = (y * per_y, (y + (height * SUBPIXELS) as f32) * per_y);
            let mut place = Place::at([span[0], top]);
            for _ in 0..((span[1] - span[0]) >> 2) + 1 {
                let ([a, b, c], across) = (values, x * per_x);
                visit(place, a | b | c, across + upper + at_origin);
                if band > height {
                    let inside = (a + down[0]) | (b + down[1]) | (c + down[2]);
                    visit(Place(place.0 + S::LANES), inside, across + lower + at_origin);
                }
                values = [a + right[0], b + right[1], c + right[2]];
                (x, place) = (x + (STRIP_WIDTH * SUBPIXELS) as f32, place.right());
            }
            for i in 0..3 {
                lefts[i] += down[i] * (band / height);
            }
            (y, top) = (y + (band * SUBPIXELS) as f32, top + band);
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

    /// How many blocks its box touches.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn blocks(&self) -> usize {
        let along = |axis: usize| (self.last[axis] >> 2) - (self.first[axis] >> 2) + 1;
        (along(0) * along(1)) as usize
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
    let x = ramp(simd, [SUBPIXELS, 0]) + pixel_center(pixel[0]) - origin[0];
    let y = ramp(simd, [0, SUBPIXELS]) + pixel_center(pixel[1]) - origin[1];
    [x.to_float(), y.to_float()]
}
