//! A direction that is known to within some angle.
//!
//! A box of unit vectors would do, but its dot products are loosest where they are near 1, which is
//! where a highlight is.

use glam::DVec3;

use crate::check::oracle::replay::interval::{Interval, Interval3};

#[derive(Clone, Copy, Debug)]
pub(super) struct Bearing {
    /// A unit vector, or zero for no direction at all.
    pub axis: DVec3,
    /// How far the unit vector may be from `axis`, in a straight line. At 2 it may be any.
    pub doubt: f64,
}

impl Bearing {
    pub const ANY: Self = Self { axis: DVec3::X, doubt: 2.0 };

    /// The direction of any vector within `radius` of `middle`.
    pub fn of(middle: DVec3, radius: f64) -> Self {
        let length = middle.length();
        if length == 0.0 && radius == 0.0 {
            return Self { axis: DVec3::ZERO, doubt: 0.0 };
        }
        if radius < length && length.is_finite() {
            let sine = radius / length;
            // The chord of the angle, which is less than its tangent.
            let doubt = sine * (2.0 / (1.0 + (1.0 - sine * sine).sqrt())).sqrt();
            return Self { axis: middle / length, doubt };
        }
        Self::ANY
    }

    pub fn within(vectors: Interval3) -> Self {
        Self::of(vectors.middle(), vectors.radius())
    }

    pub fn widened(self, by: f64) -> Self {
        Self { doubt: (self.doubt + by).min(2.0), ..self }
    }

    /// A bearing that holds both.
    pub fn hull(self, other: Self) -> Self {
        let apart = self.axis.distance(other.axis);
        Self::of(0.5 * (self.axis + other.axis), 0.5 * apart + self.doubt.max(other.doubt))
    }

    /// Half way between the two.
    pub fn bisector(self, other: Self) -> Self {
        Self::of(self.axis + other.axis, self.doubt + other.doubt)
    }

    /// The cosine of the angle between the two.
    pub fn cosine(self, other: Self) -> Interval {
        if self.axis == DVec3::ZERO || other.axis == DVec3::ZERO {
            return Interval::ZERO;
        }
        // The cosine and sine of half of each doubt's angle, and then of their sum.
        let half = |doubt: f64| ((1.0 - 0.25 * doubt * doubt).max(0.0).sqrt(), 0.5 * doubt);
        let ((a, b), (p, q)) = (half(self.doubt), half(other.doubt));
        let (half_cosine, half_sine) = (a * p - b * q, b * p + a * q);
        if half_cosine <= 0.0 {
            return Interval::SIGNED_UNIT;
        }
        let (kept, turned) = (1.0 - 2.0 * half_sine * half_sine, 2.0 * half_sine * half_cosine);
        let cosine = self.axis.dot(other.axis).clamp(-1.0, 1.0);
        let sine = (1.0 - cosine * cosine).sqrt();
        Interval {
            lo: if cosine <= -kept { -1.0 } else { cosine * kept - sine * turned },
            hi: if cosine >= kept { 1.0 } else { cosine * kept + sine * turned },
        }
    }

    /// The unit vector's y.
    pub fn height(self) -> Interval {
        self.cosine(Self { axis: DVec3::Y, doubt: 0.0 })
    }
}
