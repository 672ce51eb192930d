//! The numbers that formulas work on, and vectors of three.

use core::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use glam::{Affine3, Mat3, Vec3};

/// A vector whose squared length is no more than this has no direction.
const LEAST_SQUARED_LENGTH: f32 = 1e-30;

/// One `f32`, or lanes of them that each round as one does.
pub(in crate::raster) trait Real:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
    + Div<f32, Output = Self>
{
    /// The outcome of a comparison.
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;

    /// A constant. Lanes take their instruction set from `self`.
    fn constant(self, value: f32) -> Self;
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    fn floor(self) -> Self;
    fn less(self, other: Self) -> Self::Mask;
    fn no_more(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, if_so: Self, if_not: Self) -> Self;
    /// Whether any lane of the three is below `limit`. None may be not-a-number.
    fn any_below(three: [Self; 3], limit: f32) -> bool;
    /// `self`, or `floor` if that is greater or `self` is not a number.
    fn at_least(self, floor: f32) -> Self;
    /// `self`, or `ceiling` if that is less or `self` is not a number.
    fn at_most(self, ceiling: f32) -> Self;
    /// A positive normal number as e and m, where it is 2^e m and m is from 1 up to 2.
    fn exponent_and_mantissa(self) -> (Self, Self);
    /// Runs the body of a function that is not inlined with this number's instruction set.
    fn kernel<T>(self, body: impl FnOnce() -> T) -> T;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn above(self, limit: f32) -> Self::Mask {
        self.constant(limit).less(self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn below(self, limit: f32) -> Self::Mask {
        self.less(self.constant(limit))
    }

    /// 1 - `self`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn complement(self) -> Self {
        self.constant(1.0) - self
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn inverse(self) -> Self {
        self.constant(1.0) / self
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn greater_of(self, other: Self) -> Self {
        Self::select(other.less(self), self, other)
    }

    /// -1 where `self` is negative, and otherwise 1.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sign(self) -> Self {
        Self::select(self.below(0.0), self.constant(-1.0), self.constant(1.0))
    }
}

impl Real for f32 {
    type Mask = bool;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn constant(self, value: f32) -> Self {
        value
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sqrt(self) -> Self {
        self.sqrt()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn abs(self) -> Self {
        self.abs()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn floor(self) -> Self {
        self.floor()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn less(self, other: Self) -> bool {
        self < other
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn no_more(self, other: Self) -> bool {
        self <= other
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn select(mask: bool, if_so: Self, if_not: Self) -> Self {
        if mask { if_so } else { if_not }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn any_below([a, b, c]: [Self; 3], limit: f32) -> bool {
        a < limit || b < limit || c < limit
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at_least(self, floor: f32) -> Self {
        if self > floor { self } else { floor }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at_most(self, ceiling: f32) -> Self {
        if self < ceiling { self } else { ceiling }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn exponent_and_mantissa(self) -> (Self, Self) {
        let bits = self.to_bits();
        ((bits >> 23) as f32 - 127.0, Self::from_bits(bits & 0x007f_ffff | 0x3f80_0000))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn kernel<T>(self, body: impl FnOnce() -> T) -> T {
        body()
    }
}

/// A stored value that a formula reads: one for all lanes, or one for each.
pub(in crate::raster) trait Stored<R> {
    fn read(&self, like: R) -> R;
}

impl<R: Real> Stored<R> for f32 {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(&self, like: R) -> R {
        like.constant(*self)
    }
}

/// Clamps to 0..=1. Not-a-number becomes 0.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::raster) fn unit<R: Real>(value: R) -> R {
    value.at_least(0.0).at_most(1.0)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::raster) fn mix<R: Real>(from: R, to: R, share: R) -> R {
    from + (to - from) * share
}

/// By squaring, from the exponent's lowest bit.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn power<R: Real>(mut base: R, mut exponent: u16) -> R {
    let mut product = base.constant(1.0);
    while exponent != 0 {
        if exponent & 1 == 1 {
            product = product * base;
        }
        base = base * base;
        exponent >>= 1;
    }
    product
}

/// Red, green, blue and alpha.
pub(in crate::raster) type Rgba<R> = [R; 4];

/// A position, a direction, or red, green and blue.
#[derive(Clone, Copy)]
pub(in crate::raster) struct Vector<R>(pub [R; 3]);

impl<R: Real> Vector<R> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn constant(like: R, value: Vec3) -> Self {
        Self([like.constant(value.x), like.constant(value.y), like.constant(value.z)])
    }

    /// The first three of four.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of([x, y, z, _]: [R; 4]) -> Self {
        Self([x, y, z])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn extend(self, fourth: R) -> [R; 4] {
        [self.0[0], self.0[1], self.0[2], fourth]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn dot(self, other: Self) -> R {
        let [x, y, z] = (self * other).0;
        x + y + z
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn cross(self, other: Self) -> Self {
        let ([ax, ay, az], [bx, by, bz]) = (self.0, other.0);
        Self([ay * bz - by * az, az * bx - bz * ax, ax * by - bx * ay])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn scaled(self, by: R) -> Self {
        self * Self([by; 3])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn times(self, by: f32) -> Self {
        self.scaled(self.0[0].constant(by))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn unit(self) -> Self {
        Self([unit(self.0[0]), unit(self.0[1]), unit(self.0[2])])
    }

    /// The unit vector along it, or zero if it has no direction.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn normalized(self) -> Self {
        let squared = self.dot(self);
        let has_direction = squared.above(LEAST_SQUARED_LENGTH);
        self.scaled(R::select(has_direction, squared.sqrt().inverse(), squared.constant(0.0)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn turned(self, matrix: &Mat3) -> Self {
        let [x, y, z] = self.0;
        Self::constant(x, matrix.x_axis).scaled(x)
            + Self::constant(x, matrix.y_axis).scaled(y)
            + Self::constant(x, matrix.z_axis).scaled(z)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn transformed(self, transform: &Affine3) -> Self {
        self.turned(&transform.matrix3) + Self::constant(self.0[0], transform.translation)
    }
}

macro_rules! by_component {
    ($($trait:ident $method:ident),*) => {$(
        impl<R: Real> $trait for Vector<R> {
            type Output = Self;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn $method(self, other: Self) -> Self {
                let ([ax, ay, az], [bx, by, bz]) = (self.0, other.0);
                Self([ax.$method(bx), ay.$method(by), az.$method(bz)])
            }
        }
    )*};
}
by_component!(Add add, Sub sub, Mul mul);
