//! Clip space: cutting triangles at the near and far planes and at the guard band, and dividing
//! by w.

use super::number::{Each, reciprocal};
use super::scan::SUBPIXEL_BITS;

/// The guard band reaches 2^14 pixels from the frame's centre, so the largest frame fits.
pub(super) const GUARD_BITS: u32 = 14;
/// Bits of nearness: 0 is the far plane, and 2^27 the near plane.
pub(super) const NEARNESS_BITS: u32 = 27;
/// Fraction bits of a barycentric weight.
pub(super) const WEIGHT_BITS: u32 = 30;

/// x, y (down), nearness and w, within ±2^60 at a scale that is the item's own. What is kept has
/// |x| ≤ w, |y| ≤ w and 0 ≤ nearness ≤ w.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ClipPoint(pub [i64; 4]);

const PLANES: usize = 6;

impl ClipPoint {
    /// How far inside each plane the point is: near, far, and the guard band's four.
    #[inline(always)]
    fn margins(self) -> [i64; PLANES] {
        let [x, y, nearness, w] = self.0;
        [w - nearness, nearness, w + x, w - x, w + y, w - y]
    }

    /// One bit for each plane that the point is outside.
    #[inline]
    pub(super) fn outside(self) -> u8 {
        let margins @ [a, b, c, d, e, f] = self.margins();
        if a | b | c | d | e | f >= 0 {
            return 0;
        }
        margins.iter().fold(0, |bits, &margin| bits << 1 | u8::from(margin < 0))
    }

    /// x and y in Q8 pixels from the frame's centre, and the nearness, of a point that is inside.
    #[inline]
    pub(super) fn divide(self) -> [i32; 3] {
        let [x, y, nearness, w] = self.0;
        let zeros = (w | 1).leading_zeros();
        let inverse = i64::from(reciprocal((((w | 1) as u64) << zeros >> 32) as u32));
        let ratio = |value: i64, bits: u32| {
            let scaled = (value << (zeros - 1) >> 32) * inverse;
            ((scaled + (1 << (61 - bits))) >> (62 - bits)) as i32
        };
        let bits = GUARD_BITS + SUBPIXEL_BITS;
        [ratio(x, bits), ratio(y, bits), ratio(nearness, NEARNESS_BITS)]
    }

    /// Removes what rounding in a later cut has left outside an earlier plane.
    fn confined(self) -> Self {
        let [x, y, nearness, w] = self.0;
        let w = w.max(1);
        Self([x.clamp(-w, w), y.clamp(-w, w), nearness.clamp(0, w), w])
    }
}

/// A corner of a clipped triangle.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cut {
    pub point: ClipPoint,
    /// The shares of the whole triangle's second and third corners.
    pub weights: [i32; 2],
}

/// What is left of a triangle. Each plane adds at most one corner.
#[derive(Default)]
pub(super) struct Polygon {
    corners: [Cut; 3 + PLANES],
    count: usize,
}

impl Polygon {
    pub(super) fn clip(points: [ClipPoint; 3]) -> Self {
        let mut polygon = Self::default();
        let whole = 1 << WEIGHT_BITS;
        for (point, weights) in points.into_iter().zip([[0, 0], [whole, 0], [0, whole]]) {
            polygon.push(Cut { point, weights });
        }
        for plane in 0..PLANES {
            polygon = polygon.inside(plane);
        }
        for corner in &mut polygon.corners {
            corner.point = corner.point.confined();
        }
        polygon
    }

    /// Triangles that fan out from the first corner.
    pub(super) fn fan(&self) -> impl Iterator<Item = [Cut; 3]> {
        let corners = &self.corners;
        (2..self.count).map(|last| [corners[0], corners[last - 1], corners[last]])
    }

    /// What is left of a line, which was clipped as a triangle with its end twice.
    pub(super) fn ends(&self) -> Option<[Cut; 2]> {
        let corners = self.corners[..self.count].iter().copied();
        let along = |cut: &Cut| i64::from(cut.weights[0]) + i64::from(cut.weights[1]);
        Some([corners.clone().min_by_key(along)?, corners.max_by_key(along)?])
    }

    fn inside(&self, plane: usize) -> Self {
        let mut kept = Self::default();
        let corners = &self.corners[..self.count];
        for (index, &from) in corners.iter().enumerate() {
            let to = corners[(index + 1) % corners.len()];
            let [before, after] = [from, to].each(|corner| corner.point.margins()[plane]);
            if before >= 0 {
                kept.push(from);
            }
            // Always from the inside, so that two triangles cut a shared edge at the same point.
            if before > 0 && after < 0 {
                kept.push(crossing(from, to, before, after));
            } else if before < 0 && after > 0 {
                kept.push(crossing(to, from, after, before));
            }
        }
        kept
    }

    /// Rounding can dent a polygon with no area enough to give it extra corners, which are dropped.
    fn push(&mut self, corner: Cut) {
        if let Some(slot) = self.corners.get_mut(self.count) {
            *slot = corner;
            self.count += 1;
        }
    }
}

/// A Q62 share of a value.
#[inline(never)]
fn share_of(value: i64, share: i64) -> i64 {
    ((i128::from(value) * i128::from(share)) >> 62) as i64
}

fn crossing(inner: Cut, outer: Cut, inner_margin: i64, outer_margin: i64) -> Cut {
    let share = (((inner_margin as u128) << 62) / (inner_margin - outer_margin) as u128) as i64;
    let mix = |from: i64, to: i64| from + share_of(to - from, share);
    Cut {
        point: ClipPoint([0, 1, 2, 3].each(|i| mix(inner.point.0[i], outer.point.0[i]))),
        weights: [0, 1].each(|i| mix(inner.weights[i].into(), outer.weights[i].into()) as i32),
    }
}
