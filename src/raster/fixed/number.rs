//! The arithmetic that the other files share.
//!
//! "Qn" is a signed integer with n fraction bits. Colours and other shares are Q16.

/// 1 in Q16.
pub(super) const ONE: i32 = 1 << 16;

/// `array::map` for an array that is not empty, but always inlined. The standard one is often left
/// as a call, which took a fifth of a frame's time.
pub(super) trait Each<T, const N: usize> {
    fn each<U: Copy>(self, f: impl FnMut(T) -> U) -> [U; N];
}

impl<T: Copy, const N: usize> Each<T, N> for [T; N] {
    #[inline(always)]
    fn each<U: Copy>(self, mut f: impl FnMut(T) -> U) -> [U; N] {
        // Written out, since a build for size keeps even a loop of three, and its arrays in memory.
        let all = self.as_slice();
        let a = f(all[0]);
        let b = if N > 1 { f(all[1]) } else { a };
        let c = if N > 2 { f(all[2]) } else { a };
        let d = if N > 3 { f(all[3]) } else { a };
        if let Some(few) = [a, b, c, d].first_chunk() {
            return *few;
        }
        let mut results = [a; N];
        let slots = results.as_mut_slice();
        (slots[1], slots[2], slots[3]) = (b, c, d);
        for index in 4..N {
            slots[index] = f(all[index]);
        }
        results
    }
}

/// `array::from_fn` in the same way.
#[inline(always)]
pub(super) fn each_index<U: Copy + Default, const N: usize>(f: impl FnMut(usize) -> U) -> [U; N] {
    let indices = const {
        let (mut indices, mut index) = ([0; N], 0);
        while index < N {
            indices[index] = index;
            index += 1;
        }
        indices
    };
    if N == 0 { [U::default(); N] } else { indices.each(f) }
}

/// The product of a number and a Q16 factor, rounded, and saturated at ±2^30.
#[inline]
pub(super) fn mul(value: i32, factor: i32) -> i32 {
    saturate((i64::from(value) * i64::from(factor) + (1 << 15)) >> 16)
}

/// The same for a factor from 0 to 1, where nothing can overflow.
#[inline(always)]
pub(super) fn scale(value: i32, factor: i32) -> i32 {
    ((i64::from(value) * i64::from(factor) + (1 << 15)) >> 16) as i32
}

/// Limits a value to ±2^30, which leaves room for one sum or difference in an `i64` product.
#[inline(always)]
pub(super) fn saturate(value: i64) -> i32 {
    // In 32 bits, which is a third of the work where registers have no more.
    let narrow = i32::try_from(value).unwrap_or((value >> 63) as i32 ^ i32::MAX);
    between(narrow, -1 << 30, (1 << 30) - 1)
}

/// The saturated sum of two values that are within those limits.
#[inline(always)]
pub(super) fn sum(a: i32, b: i32) -> i32 {
    between(a.wrapping_add(b), -1 << 30, (1 << 30) - 1)
}

/// Whether floating point is done by calls, where a cast to an integer takes four of them.
const SOFT_FLOAT: bool = cfg!(any(target_abi = "eabi", target_arch = "riscv32"));

/// `value as i32`.
#[inline(always)]
pub(super) fn truncate(value: f32) -> i32 {
    if SOFT_FLOAT { truncate_bits(value.to_bits()) } else { value as i32 }
}

#[inline(never)]
fn truncate_bits(bits: u32) -> i32 {
    let (biased, sign) = (bits >> 23 & 0xff, bits as i32 >> 31);
    match biased {
        127..158 => (((bits << 8 | 1 << 31) >> (158 - biased)) as i32 ^ sign) - sign,
        158.. if bits << 1 <= f32::INFINITY.to_bits() << 1 => i32::MAX ^ sign,
        _ => 0,
    }
}

/// `value` 2^`left`, truncated. That must be within ±2^63.
#[inline]
pub(super) fn truncate_shifted(value: f64, left: i32) -> i64 {
    let bits = value.to_bits();
    let right = 64 - exponent_above(value) - left.clamp(-1022, 1023);
    let is_normal = bits << 1 >> 53 != 0;
    let magnitude =
        if right < 64 && is_normal { (bits << 11 | 1 << 63) >> right.max(1) } else { 0 };
    if bits >> 63 == 0 { magnitude as i64 } else { -(magnitude as i64) }
}

#[inline(always)]
pub(super) fn clamp_unit(value: i32) -> i32 {
    between(value, 0, ONE)
}

/// `clamp` without its branches, so that it becomes a saturating or a vector instruction.
#[inline(always)]
pub(super) fn between<T: Ord>(value: T, least: T, most: T) -> T {
    value.max(least).min(most)
}

/// The square root of a Q16 value from 0 to 1.
pub(super) fn sqrt_unit(value: i32) -> i32 {
    if value >= ONE { ONE } else { ((value.max(0) as u32) << 16).isqrt() as i32 }
}

/// `value` 2^`fraction_bits`, rounded and saturated. It works on the float's bits, so a processor
/// without floating point can afford it for every sprite in every frame.
#[inline]
pub(super) fn quantise(value: f32, fraction_bits: i32) -> i32 {
    let bits = value.to_bits();
    let (biased, fraction) = ((bits >> 23 & 0xff) as i32, bits & 0x7f_ffff);
    let mantissa = if biased == 0 { fraction << 1 } else { fraction | 1 << 23 };
    let magnitude = match biased - 150 + fraction_bits {
        left @ ..0 => ((mantissa >> (-1 - left).min(31)) + 1) >> 1,
        left if left < mantissa.leading_zeros() as i32 - 1 => mantissa << left,
        _ => ((1 << 30) - 1) * u32::from(mantissa != 0),
    } as i32;
    if bits >> 31 == 0 { magnitude } else { -magnitude }
}

/// The least e for which every value's magnitude is below 2^e, and at least -126.
pub(super) fn exponent_above_all<const N: usize>(values: &[[f32; N]]) -> i32 {
    let largest = values.as_flattened().iter().map(|value| value.to_bits() << 1).max();
    (largest.unwrap_or(0) >> 24) as i32 - 126
}

/// The least e for which the magnitude is below 2^e. Above 1,024 for a value that is not finite.
#[inline]
pub(super) fn exponent_above(value: f64) -> i32 {
    (value.to_bits() << 1 >> 53) as i32 - 1022
}

/// 2^`exponent`, within the range of an `f64`.
#[inline]
pub(super) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent.clamp(-1022, 1023) + 1023) as u64) << 52)
}

/// `value` 2^`left`, rounded, and saturated at ±2^62.
#[inline]
pub(super) fn shift(value: i64, left: i32) -> i64 {
    const LIMIT: i64 = 1 << 62;
    if left < 0 {
        return ((value >> (-1 - left).min(63)) + 1) >> 1;
    }
    let left = left.min(62);
    value.clamp(-LIMIT >> left, LIMIT >> left) << left
}

/// 2^63 / `divisor`, for a divisor whose top bit is set. It is low by less than one part in 2^28.
///
/// One 32-bit division and a Newton step: a Cortex-M divides 32 bits in hardware, but not 64.
#[inline(always)]
pub(super) fn reciprocal(divisor: u32) -> u32 {
    let guess = u64::from(u32::MAX / ((divisor >> 16) + 1)) << 15;
    let shortfall = (1 << 63) - guess * u64::from(divisor);
    (guess + ((guess * (shortfall >> 24)) >> 39)) as u32
}

/// A factor of any size that is not negative: `mantissa` 2^`exponent`.
///
/// Scenes come in any units, so falloffs and reciprocals need more range than one fixed format has.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scale {
    /// Zero, or with its top bit set.
    mantissa: u32,
    exponent: i32,
}

impl Scale {
    #[inline]
    pub(super) fn of(value: u64) -> Self {
        let zeros = value.leading_zeros().min(63);
        Self { mantissa: (value << zeros >> 32) as u32, exponent: 32 - zeros as i32 }
    }

    /// The magnitude of `value`.
    pub(super) fn of_float(value: f64) -> Self {
        let mantissa = (value.to_bits() >> 21) as u32 | 1 << 31;
        Self { mantissa, exponent: exponent_above(value) - 32 }
    }

    /// Times 2^`left`.
    #[inline]
    pub(super) fn shifted(self, left: i32) -> Self {
        Self { exponent: self.exponent + left, ..self }
    }

    #[inline]
    pub(super) fn times(self, other: Self) -> Self {
        let product = u64::from(self.mantissa) * u64::from(other.mantissa);
        Self::of(product).shifted(self.exponent + other.exponent)
    }

    /// The reciprocal, or zero for zero.
    pub(super) fn inverse(self) -> Self {
        match self.mantissa {
            0 => self,
            mantissa => Self::of(reciprocal(mantissa).into()).shifted(-63 - self.exponent),
        }
    }

    /// One over the square root, to one part in 2^23, or zero for zero.
    #[inline]
    pub(super) fn inverse_sqrt(self) -> Self {
        if self.mantissa == 0 {
            return self;
        }
        // With an even exponent, x is Q32 from 1/4 to 1, and its inverse root is Q30 from 1 to 2.
        let odd = self.exponent & 1;
        let x = u64::from(self.mantissa >> odd);
        let mut root = u64::from(INVERSE_ROOTS[(x >> 26) as usize - 16]) << 15;
        for _ in 0..2 {
            let square = (((root * root) >> 31) * x) >> 31;
            root = (root * ((3 << 30) - square)) >> 31;
        }
        Self::of(root).shifted(-46 - (self.exponent + odd) / 2)
    }

    /// `value` times the factor, rounded, and saturated at ±2^62.
    #[inline]
    pub(super) fn apply(self, value: i32) -> i64 {
        shift(i64::from(value) * i64::from(self.mantissa), self.exponent)
    }
}

/// 1 / sqrt(x) in Q15, at the middle of each 64th of x from 1/4 to 1.
const INVERSE_ROOTS: [u16; 48] = {
    let (mut table, mut index) = ([0; 48], 0);
    while index < table.len() {
        table[index] = ((1_u64 << 37) / (2 * index as u64 + 33)).isqrt() as u16;
        index += 1;
    }
    table
};

/// Components within ±2^30.
pub(crate) type Vector = [i32; 3];

#[inline(always)]
pub(super) fn dot(a: Vector, b: Vector) -> i64 {
    let product = |axis: usize| i64::from(a[axis]) * i64::from(b[axis]);
    product(0) + product(1) + product(2)
}

/// The cosine between two Q16 unit vectors.
#[inline]
pub(super) fn cosine(a: Vector, b: Vector) -> i32 {
    ((dot(a, b) + (1 << 15)) >> 16) as i32
}

pub(super) fn difference(a: Vector, b: Vector) -> Vector {
    [0, 1, 2].each(|axis| saturate(i64::from(a[axis]) - i64::from(b[axis])))
}

/// The Q16 unit vector along `vector`, or zero for zero.
pub(super) fn unit(vector: Vector) -> Vector {
    let scale = Scale::of(dot(vector, vector) as u64).inverse_sqrt().shifted(16);
    // What `Scale::apply` gives, with shifts of 32 bits.
    match -33 - scale.exponent {
        right @ 0..32 => vector.each(|component| {
            let high = ((i64::from(component) * i64::from(scale.mantissa)) >> 32) as i32;
            ((high >> right) + 1) >> 1
        }),
        _ => vector.map(|component| scale.apply(component) as i32),
    }
}

/// A vector in the same direction, short enough for a [`Vector`].
#[inline]
pub(super) fn narrow(vector: [i64; 3]) -> Vector {
    let [x, y, z] = vector.each(i64::unsigned_abs);
    let excess = 35_u32.saturating_sub((x | y | z).leading_zeros());
    vector.each(|component| (component >> excess) as i32)
}

/// A normal of the triangle's counter-clockwise side, of any length.
pub(super) fn plane_normal([a, b, c]: [Vector; 3]) -> Vector {
    let edge = |to: Vector| [0, 1, 2].each(|axis| i64::from(to[axis]) - i64::from(a[axis]));
    let (u, v) = (edge(b), edge(c));
    narrow([u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]])
}

#[cfg(test)]
mod tests {
    use super::{power_of_two, quantise, truncate_bits, truncate_shifted};

    #[test]
    fn working_on_bits_gives_what_casts_do() {
        let edges = [0.0, 0.99, 1.0, 2_147_483_648.0, f32::INFINITY, f32::NAN].map(f32::to_bits);
        let all = (0..u32::MAX).step_by(65_521).chain(edges).chain(edges.map(|it| it | 1 << 31));
        for value in all.map(f32::from_bits) {
            assert_eq!(truncate_bits(value.to_bits()), value as i32, "{value}");
            for left in [-40, 0, 16, 155] {
                let (wide, limit) = (f64::from(value) * power_of_two(left), (1 << 30) - 1);
                if wide.abs() < power_of_two(62) {
                    assert_eq!(truncate_shifted(value.into(), left), wide as i64, "{value}");
                    let rounded = (libm::round(wide) as i32).clamp(-limit, limit);
                    assert_eq!(quantise(value, left), rounded, "{value}");
                }
            }
        }
    }
}
