//! Which texel a sample is in, from three stepped planes and two 32-bit divisions.
//!
//! That is a tenth of the work of exact weights, and has a known error. A sample that close to a
//! texel's border is left to the weights, so the pixels are theirs.

use super::clip::WEIGHT_BITS;
use super::interpolate::{Corners, Plane, Slopes};
use super::number::Each;
use super::scan::{FillRule, Point, Rect, SUBPIXEL_BITS, Stretch, Window, area};
use super::texture::Sampler;

/// A position among the triangle's texels has this many bits, and its divisor 15.
const POSITION_BITS: u32 = 14;
/// With fewer fraction bits, too many samples would be in doubt.
const LEAST_FRACTION_BITS: u32 = 5;

pub(super) struct Cells {
    /// Each position over w, and one over w.
    planes: [Plane; 3],
    /// The texel that positions count from.
    first: [i32; 2],
    fraction_bits: u32,
    /// More than a position's error.
    margin: u32,
}

/// The positions that are surely in one texel. The default holds none.
#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    least: [u32; 2],
    side: u32,
}

impl Cell {
    #[inline(always)]
    pub(super) fn holds(&self, [u, v]: [u32; 2]) -> bool {
        u.wrapping_sub(self.least[0]) < self.side && v.wrapping_sub(self.least[1]) < self.side
    }

    /// How many samples, of at most `most`, surely share the texel of the one at `values`. A texel
    /// is convex on the screen too, so it holds all between two samples that it holds.
    #[inline(always)]
    pub(super) fn run(&self, values: [i32; 3], steps: [i32; 3], most: i32) -> i32 {
        let holds = |sample: i32| {
            let moved = |i: usize| values[i].wrapping_add(steps[i].wrapping_mul(sample));
            self.holds(Cells::position([moved(0), moved(1), moved(2)]))
        };
        if self.side == 0 {
            return 1;
        }
        // The stride doubles, and from the first miss halves.
        let (mut last, mut stride, mut missed) = (0, 1, false);
        while stride > 0 {
            match last + stride < most && holds(last + stride) {
                true => last += stride,
                false => missed = true,
            }
            stride = if missed { stride >> 1 } else { stride << 1 };
        }
        last + 1
    }
}

impl Cells {
    /// `shares` are each corner's 1/w. `None` for a triangle so large, thin, deep or finely
    /// textured that the error would be more.
    pub(super) fn new(
        (points, window): ([Point; 3], Window),
        shares: [i32; 3],
        uvs: &Corners<2>,
        sampler: &Sampler<'_>,
    ) -> Option<Self> {
        let Rect { left, top, right, bottom } = Rect::around(points, FillRule::TopLeft);
        let (reach, least_share) =
            ((right - left).max(bottom - top) + 1, shares[0].min(shares[1]).min(shares[2]));
        if reach > 2048
            || area(points) >> (2 * SUBPIXEL_BITS - 8) < (reach * reach).into()
            || least_share < 1 << (WEIGHT_BITS - 3)
        {
            return None;
        }
        let (mut first, mut positions, mut span) = ([0; 2], [[0; 3]; 2], 0);
        for axis in 0..2 {
            let own @ [a, b, c] = uvs.each(|uv| sampler.position(axis, uv[axis]));
            let least = (a.min(b).min(c) >> Sampler::POSITION_BITS) - 1;
            first[axis] = i32::try_from(least).ok().filter(|it| it.unsigned_abs() < 1 << 30)?;
            positions[axis] = own.each(|it| it - (least << Sampler::POSITION_BITS));
            span = span.max((a.max(b).max(c) >> Sampler::POSITION_BITS) - least);
        }
        let fraction_bits = POSITION_BITS.checked_sub(span.ilog2() + 1)?.min(sampler.exact_bits());
        if fraction_bits < LEAST_FRACTION_BITS {
            return None;
        }
        let slopes = Slopes::new(points, window);
        let over_w = |positions: [i64; 3]| {
            [0, 1, 2].each(|i| {
                let fine = positions[i] >> (Sampler::POSITION_BITS - 15 - fraction_bits);
                ((fine * i64::from(shares[i])) >> WEIGHT_BITS) as i32
            })
        };
        let corners = [over_w(positions[0]), over_w(positions[1]), shares.each(|it| it >> 1)];
        // Truncating the quotient costs 1. The divisor's last place and the planes' own errors
        // cost less than 1 over the least share.
        let margin = 1 + ((1 << WEIGHT_BITS) + least_share as u32 / 2) / least_share as u32;
        Some(Self { planes: corners.each(|it| slopes.plane(it)), first, fraction_bits, margin })
    }

    /// The planes' values at a row's first sample, and their steps.
    #[inline(always)]
    pub(super) fn along(&self, stretch: &Stretch) -> [[i32; 3]; 2] {
        let planes = self.planes;
        [planes.each(|plane| plane.at(stretch.start, stretch.row)), planes.each(|it| it.step())]
    }

    #[inline(always)]
    pub(super) fn position([u, v, per_w]: [i32; 3]) -> [u32; 2] {
        let divisor = (per_w as u32 >> POSITION_BITS).max(1);
        [u as u32 / divisor, v as u32 / divisor]
    }

    /// The texel at a position, before wrapping, unless that is in doubt.
    #[inline(always)]
    pub(super) fn find(&self, position: [u32; 2]) -> Option<([i32; 2], Cell)> {
        let (bits, margin) = (self.fraction_bits, self.margin);
        let whole = position.each(|position| position >> bits);
        let cell =
            Cell { least: whole.each(|it| (it << bits) + margin), side: (1 << bits) - 2 * margin };
        cell.holds(position).then(|| ([0, 1].each(|i| self.first[i] + whole[i] as i32), cell))
    }
}
