//! Interval arithmetic.
//!
//! Nothing rounds outwards: doubles carry 29 bits more than the errors that callers add.

use std::ops::{Add, Mul, Neg, Sub};

use glam::DVec3;

/// Stands in for infinity, which would make NaN when multiplied by zero.
pub(super) const UNBOUNDED: f64 = 1e30;

/// Every number from `lo` to `hi`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Interval {
    pub lo: f64,
    pub hi: f64,
}

/// Red, green, blue and alpha.
pub(super) type Rgba = [Interval; 4];

/// The box around two colours' boxes.
pub(super) fn hull(a: Rgba, b: Rgba) -> Rgba {
    std::array::from_fn(|c| a[c].hull(b[c]))
}

// One instruction each, unlike `f64::min` and `f64::max`.
pub(super) fn least(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

pub(super) fn most(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

impl Interval {
    pub const ZERO: Self = Self::point(0.0);
    pub const ONE: Self = Self::point(1.0);
    pub const UNIT: Self = Self { lo: 0.0, hi: 1.0 };
    pub const SIGNED_UNIT: Self = Self { lo: -1.0, hi: 1.0 };
    /// What a hull starts from.
    pub const EMPTY: Self = Self { lo: f64::INFINITY, hi: f64::NEG_INFINITY };

    pub const fn point(value: f64) -> Self {
        Self { lo: value, hi: value }
    }

    pub fn around(middle: f64, radius: f64) -> Self {
        Self { lo: middle - radius, hi: middle + radius }
    }

    pub fn between(a: f64, b: f64) -> Self {
        Self { lo: least(a, b), hi: most(a, b) }
    }

    pub fn middle(self) -> f64 {
        0.5 * (self.lo + self.hi)
    }

    pub fn width(self) -> f64 {
        self.hi - self.lo
    }

    pub fn magnitude(self) -> f64 {
        most(-self.lo, self.hi)
    }

    pub fn hull(self, other: Self) -> Self {
        Self { lo: least(self.lo, other.lo), hi: most(self.hi, other.hi) }
    }

    pub fn including(self, value: f64) -> Self {
        self.hull(Self::point(value))
    }

    pub fn widened(self, by: f64) -> Self {
        Self { lo: self.lo - by, hi: self.hi + by }
    }

    /// Widened by a share of its own size, so that zero stays exact.
    pub fn blurred(self, share: f64) -> Self {
        Self { lo: self.lo - self.lo.abs() * share, hi: self.hi + self.hi.abs() * share }
    }

    /// Each end moved into `limits`. An end that is NaN goes to the limit on its side.
    pub fn clamped(self, limits: Self) -> Self {
        Self {
            lo: least(most(self.lo, limits.lo), limits.hi),
            hi: most(least(self.hi, limits.hi), limits.lo),
        }
    }

    pub fn unit(self) -> Self {
        self.clamped(Self::UNIT)
    }

    pub fn at_least(self, floor: f64) -> Self {
        self.through(|value| most(value, floor))
    }

    pub fn abs(self) -> Self {
        Self { lo: most(0.0, most(self.lo, -self.hi)), hi: self.magnitude() }
    }

    pub fn squared(self) -> Self {
        self.abs().through(|value| value * value)
    }

    /// 1 minus the interval.
    pub fn complement(self) -> Self {
        Self::ONE - self
    }

    /// The product of two intervals that hold no negative number.
    pub fn times_positive(self, other: Self) -> Self {
        Self { lo: self.lo * other.lo, hi: self.hi * other.hi }
    }

    /// The image under a function that only rises or only falls.
    pub fn through(self, monotonic: impl Fn(f64) -> f64) -> Self {
        Self::between(monotonic(self.lo), monotonic(self.hi))
    }
}

impl From<f32> for Interval {
    fn from(value: f32) -> Self {
        Self::point(value.into())
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { lo: self.lo + other.lo, hi: self.hi + other.hi }
    }
}

impl Sub for Interval {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { lo: self.lo - other.hi, hi: self.hi - other.lo }
    }
}

impl Neg for Interval {
    type Output = Self;

    fn neg(self) -> Self {
        Self { lo: -self.hi, hi: -self.lo }
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        (self * other.lo).hull(self * other.hi)
    }
}

impl Mul<f64> for Interval {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        self.through(|value| value * factor)
    }
}

/// A box of vectors.
#[derive(Clone, Copy, Debug)]
pub(super) struct Interval3(pub [Interval; 3]);

impl Interval3 {
    pub const ZERO: Self = Self([Interval::ZERO; 3]);

    pub fn around(middle: DVec3, radius: f64) -> Self {
        Self(middle.to_array().map(|value| Interval::around(value, radius)))
    }

    pub fn middle(self) -> DVec3 {
        self.0.map(Interval::middle).into()
    }

    /// The distance from the middle to a corner.
    pub fn radius(self) -> f64 {
        0.5 * DVec3::from(self.0.map(Interval::width)).length()
    }

    pub fn dot(self, other: Self) -> Interval {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        a * x + b * y + c * z
    }

    pub fn cross(self, other: Self) -> Self {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        Self([b * z - c * y, c * x - a * z, a * y - b * x])
    }

    pub fn length_squared(self) -> Interval {
        let [x, y, z] = self.0;
        x.squared() + y.squared() + z.squared()
    }
}

impl From<glam::Vec3> for Interval3 {
    fn from(vector: glam::Vec3) -> Self {
        Self(vector.to_array().map(Interval::from))
    }
}

impl Add for Interval3 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|axis| self.0[axis] + other.0[axis]))
    }
}

impl Sub for Interval3 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|axis| self.0[axis] - other.0[axis]))
    }
}

impl Mul<Interval> for Interval3 {
    type Output = Self;

    fn mul(self, factor: Interval) -> Self {
        Self(self.0.map(|axis| axis * factor))
    }
}
