//! Values between a triangle's corners.

use super::clip::WEIGHT_BITS;
use super::number::{Each, Scale, each_index, reciprocal};
use super::scan::{PIXEL, Point, SUBPIXEL_BITS, Window, area};

/// An attribute at a triangle's three corners, within ±2^30.
pub(super) type Corners<const N: usize> = [[i32; N]; 3];

#[inline]
pub(super) fn is_even<const N: usize>([a, b, c]: &Corners<N>) -> bool {
    are_equal(a, b) && are_equal(a, c)
}

/// Without the call that `==` becomes in a build for size.
#[inline(always)]
pub(super) fn are_equal<const N: usize>(a: &[i32; N], b: &[i32; N]) -> bool {
    let mut differences = 0;
    each_index::<(), N>(
        #[inline(always)]
        |i| differences |= a[i] ^ b[i],
    );
    differences == 0
}

/// The attribute where the second and third corners have these shares. A value that is the same
/// at all three comes back exactly.
#[inline(always)]
pub(super) fn mix<const N: usize>([a, b, c]: &Corners<N>, [second, third]: [i32; 2]) -> [i32; N] {
    each_index(
        #[inline(always)]
        |i| {
            let change = |to: i32, share: i32| i64::from(to.wrapping_sub(a[i])) * i64::from(share);
            let moved = change(b[i], second) + change(c[i], third) + (1 << (WEIGHT_BITS - 1));
            (i64::from(a[i]) + (moved >> WEIGHT_BITS)) as i32
        },
    )
}

/// A value that is linear on the screen, to within half a unit for each pixel from the triangle's
/// first corner.
///
/// A sliver's slopes can be far larger than any value inside it, so all sums wrap: the result is
/// right wherever the true value fits, which it does within the triangle. A pixel's value depends
/// on its position alone, never on where a span or a band began.
#[derive(Clone, Copy, Default)]
pub(super) struct Plane {
    at_origin: i32,
    per_x: i32,
    per_y: i32,
}

impl Plane {
    /// What each of `L` neighbouring samples adds to the first one's value.
    #[inline(always)]
    pub(super) fn offsets<const L: usize>(&self) -> [i32; L] {
        core::array::from_fn(|lane| self.per_x.wrapping_mul(lane as i32))
    }

    /// What the next sample to the right adds.
    #[inline(always)]
    pub(super) fn step(&self) -> i32 {
        self.per_x
    }

    #[inline(always)]
    pub(super) fn at(&self, x: i32, y: i32) -> i32 {
        self.at_origin
            .wrapping_add(self.per_x.wrapping_mul(x))
            .wrapping_add(self.per_y.wrapping_mul(y))
    }
}

/// What all the planes over one clockwise triangle share.
pub(super) struct Slopes {
    /// The first corner's place within its pixel, and the way from that pixel to the window's first.
    within: [u8; 2],
    to_window: [i32; 2],
    shifts: [u32; 2],
    to_second: [i32; 2],
    to_third: [i32; 2],
    /// 2^64 / area, times 2^`excess`.
    per_area: u64,
    excess: u32,
}

impl Slopes {
    #[inline(always)]
    pub(super) fn new(points @ [first, second, third]: [Point; 3], window: Window) -> Self {
        let to = |point: Point| [point.x - first.x, point.y - first.y];
        let area = area(points) as u64;
        let zeros = (area | 1).leading_zeros();
        let per_area = u64::from(reciprocal((area << zeros >> 32) as u32));
        Self {
            within: [first.x as u8, first.y as u8],
            to_window: [
                window.rect.left - (first.x >> SUBPIXEL_BITS),
                window.rect.top - (first.y >> SUBPIXEL_BITS),
            ],
            shifts: [window.x_shift, window.y_shift],
            to_second: to(second),
            to_third: to(third),
            per_area: per_area << zeros.saturating_sub(31),
            excess: 31_u32.saturating_sub(zeros),
        }
    }

    /// The low 64 bits of `rise` 2^32 / area.
    #[inline(always)]
    fn slope(&self, rise: i64) -> i64 {
        let (low, high) = (self.per_area as u32, (self.per_area >> 32) as u32);
        let carry = (u64::from(rise as u32) * u64::from(low)) >> 32;
        let slope = ((rise >> 32) * i64::from(low) + carry as i64)
            .wrapping_add(rise.wrapping_mul(high.into()));
        if self.excess == 0 { slope } else { slope >> (self.excess & 31) }
    }

    /// The plane through values within ±2^30, over the window's columns and rows.
    #[inline]
    pub(super) fn plane(&self, [a, b, c]: [i32; 3]) -> Plane {
        let times = |to: i32, side: i32| i64::from(to.wrapping_sub(a)) * i64::from(side);
        let per_x = self.slope(times(b, self.to_third[1]) - times(c, self.to_second[1]));
        let per_y = self.slope(times(c, self.to_second[0]) - times(b, self.to_third[0]));
        // Those are Q32 for each sub-pixel step. Anchor the plane at the first corner's pixel.
        let within = |slope: i64, axis: usize| slope.wrapping_mul(self.within[axis].into());
        let anchor =
            (i64::from(a) << 32).wrapping_sub(within(per_x, 0)).wrapping_sub(within(per_y, 1));
        let round = |value: i64, bits: u32| (value.wrapping_add(1 << (bits - 1)) >> bits) as i32;
        let (per_x, per_y) = (round(per_x, 32 - SUBPIXEL_BITS), round(per_y, 32 - SUBPIXEL_BITS));
        let at_origin = Plane { at_origin: round(anchor, 32), per_x, per_y }
            .at(self.to_window[0], self.to_window[1]);
        Plane { at_origin, per_x: per_x << self.shifts[0], per_y: per_y << self.shifts[1] }
    }
}

/// Each corner's 1/w as a Q30 share of the nearest corner's.
pub(super) fn perspective_shares(ws: [i64; 3]) -> [i32; 3] {
    let nearest = ws[0].min(ws[1]).min(ws[2]);
    ws.each(|w| match w == nearest {
        true => 1 << WEIGHT_BITS,
        false => {
            let share = Scale::of(nearest as u64).times(Scale::of(w as u64).inverse());
            share.apply(1 << WEIGHT_BITS).max(1) as i32
        }
    })
}

/// Barycentric weights from the exact edge functions. They stay from 0 to 1 on any triangle, so
/// nothing that is mixed with them can overflow.
pub(super) struct Weigher {
    points: [Point; 3],
    shares: [i32; 3],
    /// Brings the edge functions within 31 bits.
    excess: u32,
}

/// The weights at one sample. The default is at the first corner.
#[derive(Default)]
pub(super) struct Weights {
    /// Of the second and third corners, in Q30.
    pub shares: [i32; 2],
    /// What they were divided by.
    total: u64,
}

impl Weigher {
    pub(super) fn new(points: [Point; 3], shares: [i32; 3]) -> Self {
        Self { points, shares, excess: 33_u32.saturating_sub(area(points).leading_zeros()) }
    }

    /// The weights from a pixel that the triangle covers, in steps of 2^`x_shift` to the right.
    #[inline(always)]
    pub(super) fn along(&self, [x, y]: [i32; 2], x_shift: u32) -> Walk<'_> {
        let ([a, b, c], sample) = (self.points, Point { x: x * PIXEL, y: y * PIXEL });
        Walk {
            weigher: self,
            edges: [area([sample, b, c]), area([a, sample, c]), area([a, b, sample])],
            steps: [b.y - c.y, c.y - a.y, a.y - b.y]
                .each(|d| i64::from(d) << (SUBPIXEL_BITS + x_shift)),
        }
    }

    /// Whether a value falls from one pixel to the next across and down, taken together.
    pub(super) fn falls(&self, [first, second, third]: [i32; 3]) -> bool {
        let [a, b, c] = self.points;
        let rise = |to: i32, slope: i32| (i64::from(to) - i64::from(first)) * i64::from(slope);
        rise(second, c.y - a.y + a.x - c.x) + rise(third, a.y - b.y + b.x - a.x) < 0
    }

    /// Whether a step of one pixel, across or down, moves more than one texel. `offsets` are the
    /// corners' texel coordinates less the sample's, in Q8.
    pub(super) fn minifies(&self, weights: &Weights, offsets: [[i64; 2]; 3]) -> bool {
        let [a, b, c] = self.points;
        let across = [b.y - c.y, c.y - a.y, a.y - b.y];
        let down = [c.x - b.x, a.x - c.x, b.x - a.x];
        // One texel, in the units of the sums below, brought to 16 bits.
        let texel = i128::from(weights.total) << self.excess;
        let drop = 112_u32.saturating_sub(texel.leading_zeros());
        let limit = (texel >> drop) as i64;
        [across, down].into_iter().any(|slopes| {
            let [u, v] = [0, 1].each(|axis| {
                let term = |i: usize| {
                    i128::from(i64::from(slopes[i]) * i64::from(self.shares[i]))
                        * i128::from(offsets[i][axis])
                };
                ((term(0) + term(1) + term(2)).abs() >> drop).min(1 << 30) as i64
            });
            u * u + v * v > limit * limit
        })
    }
}

/// A [`Weigher`]'s edge functions on their way along a row.
pub(super) struct Walk<'a> {
    weigher: &'a Weigher,
    edges: [i64; 3],
    steps: [i64; 3],
}

impl Walk<'_> {
    #[inline(always)]
    pub(super) fn advance(&mut self) {
        self.edges = [0, 1, 2].each(|i| self.edges[i] + self.steps[i]);
    }

    #[inline(always)]
    pub(super) fn weights(&self) -> Weights {
        let Weigher { shares, excess, .. } = *self.weigher;
        let edges = match excess {
            0 => self.edges.each(|edge| edge as u32),
            _ => self.edges.each(|edge| (edge >> (excess & 31)) as u32),
        };
        let [first, second, third] =
            [0, 1, 2].each(|i| u64::from(edges[i]) * u64::from(shares[i] as u32));
        let total = (first + second + third).max(1);
        let zeros = total.leading_zeros();
        // The top 32 bits at the total's scale, without a shift of 64 bits where it can be spared.
        let top = |part: u64| match zeros {
            1..32 => ((part >> 32) as u32) << zeros | (part as u32) >> (32 - zeros),
            _ => (part << zeros >> 32) as u32,
        };
        let inverse = u64::from(reciprocal(top(total)));
        let share = |part: u64| ((u64::from(top(part)) * inverse) >> (63 - WEIGHT_BITS)) as i32;
        Weights { shares: [share(second), share(third)], total }
    }
}
