//! Sixteen-lane vectors, and the few operations that the SIMD crate lacks.
//!
//! Like all lane code the functions are inlined, to take on the instruction set of the `kernel!`
//! that calls them.

use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*, u32x4, u32x16};

use crate::raster::shading::number::{self, Stored};

pub(super) type Floats<S> = f32x16<S>;
pub(super) type Ints<S> = i32x16<S>;
pub(super) type Words<S> = u32x16<S>;
pub(super) type Mask<S> = mask32x16<S>;
/// A stored value for each lane.
pub(super) type Lanes = [f32; 16];

/// Each lane's column and row in its block.
pub(super) const LANE_X: [i32; 16] = [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3];
pub(super) const LANE_Y: [i32; 16] = [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3];

#[repr(align(64))]
pub(super) struct CacheLine(#[expect(dead_code, reason = "it only takes up room")] pub u8);

/// Compiles a function's body for the instruction set `$simd`.
macro_rules! kernel {
    ($simd:expr, $body:expr) => {
        $simd.vectorize(
            #[cfg_attr(not(debug_assertions), inline(always))]
            || {
                // Unless the frame is aligned, half the vectors that spill straddle two cache lines.
                core::hint::black_box(&mut $crate::raster::fast::lanes::CacheLine(0));
                $body
            },
        )
    };
}
pub(super) use kernel;

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn splat<S: Simd>(simd: S, value: f32) -> Floats<S> {
    Floats::splat(simd, value)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn floats<S: Simd>(simd: S, values: &[f32; 16]) -> Floats<S> {
    Floats::load_array_ref(simd, values)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn rows<S: Simd, const N: usize>(simd: S, stored: &[Lanes; N]) -> [Floats<S>; N] {
    let mut rows = [splat(simd, 0.0); N];
    for (row, stored) in rows.iter_mut().zip(stored) {
        *row = floats(simd, stored);
    }
    rows
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn store_rows<S: Simd, const N: usize>(rows: [Floats<S>; N], stored: &mut [Lanes; N]) {
    for (row, stored) in rows.iter().zip(stored) {
        row.store_array(stored);
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn words<S: Simd>(simd: S, values: &[u32; 16]) -> Words<S> {
    Words::load_array_ref(simd, values)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn mask<S: Simd>(simd: S, bits: u16) -> Mask<S> {
    Mask::from_bitmask(simd, u64::from(bits))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn bits<S: Simd>(mask: Mask<S>) -> u16 {
    mask.to_bitmask() as u16
}

/// Whether `max` and `min` are the reference's comparison and choice, not-a-number and signed
/// zeros included. The x86 instructions are defined so; others are not.
#[cfg_attr(not(debug_assertions), inline(always))]
fn extremes_compare<S: Simd>(simd: S) -> bool {
    cfg!(any(target_arch = "x86", target_arch = "x86_64")) && !simd.level().is_fallback()
}

impl<S: Simd> number::Real for Floats<S> {
    type Mask = Mask<S>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn constant(self, value: f32) -> Self {
        splat(self.simd, value)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sqrt(self) -> Self {
        SimdFloat::sqrt(self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn abs(self) -> Self {
        SimdBase::abs(self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn floor(self) -> Self {
        SimdFloat::floor(self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn less(self, other: Self) -> Mask<S> {
        self.simd_lt(other)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn no_more(self, other: Self) -> Mask<S> {
        self.simd_le(other)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn select(mask: Mask<S>, if_so: Self, if_not: Self) -> Self {
        mask.select(if_so, if_not)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at_least(self, floor: f32) -> Self {
        if extremes_compare(self.simd) {
            return self.max(floor);
        }
        self.simd_gt(floor).select(self, splat(self.simd, floor))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at_most(self, ceiling: f32) -> Self {
        if extremes_compare(self.simd) {
            return self.min(ceiling);
        }
        self.simd_lt(ceiling).select(self, splat(self.simd, ceiling))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn exponent_and_mantissa(self) -> (Self, Self) {
        let bits = self.to_bits();
        (small_to_float(bits >> 23) - 127.0, Self::from_bits(bits & 0x007f_ffff | 0x3f80_0000))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn kernel<T>(self, body: impl FnOnce() -> T) -> T {
        kernel!(self.simd, body())
    }
}

impl<S: Simd> Stored<Floats<S>> for Lanes {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(&self, like: Floats<S>) -> Floats<S> {
        floats(like.simd, self)
    }
}

/// Converts words below 2^31, which every instruction set does in one step.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn small_to_float<S: Simd>(value: Words<S>) -> Floats<S> {
    value.cast_signed().to_float()
}

/// Each lane's record of four words, as one vector for each field.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn gather<S: Simd>(simd: S, record: impl Fn(usize) -> [u32; 4]) -> [Words<S>; 4] {
    gather_in_order(simd, None, record)
}

/// The same, after putting each record's bytes into `order`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn gather_in_order<S: Simd>(
    simd: S,
    order: Option<u32x4<S>>,
    record: impl Fn(usize) -> [u32; 4],
) -> [Words<S>; 4] {
    let mut fours = [Words::splat(simd, 0); 4];
    for (lane, four) in fours.iter_mut().enumerate() {
        let low = u32x4::load_array(simd, record(lane))
            .combine(u32x4::load_array(simd, record(lane + 4)));
        let high = u32x4::load_array(simd, record(lane + 8))
            .combine(u32x4::load_array(simd, record(lane + 12)));
        *four = low.combine(high);
        if let Some(order) = order {
            *four = four.swizzle_dyn_within_blocks(Words::block_splat(order).to_bytes());
        }
    }
    transpose_quarters(fours)
}

/// Transposes the 4x4 words that lie in the same quarter of four vectors. Shuffles that stay
/// within 128 bits cost a fraction of those that do not.
#[cfg_attr(not(debug_assertions), inline(always))]
fn transpose_quarters<S: Simd>([a, b, c, d]: [Words<S>; 4]) -> [Words<S>; 4] {
    let (even_low, odd_low) = (alternate::<S, 0>(a, b), alternate::<S, 1>(a, b));
    let (even_high, odd_high) = (alternate::<S, 0>(c, d), alternate::<S, 1>(c, d));
    [
        alternate::<S, 0>(even_low, even_high),
        alternate::<S, 0>(odd_low, odd_high),
        alternate::<S, 1>(even_low, even_high),
        alternate::<S, 1>(odd_low, odd_high),
    ]
}

/// In each quarter, every other word of `a` and then of `b`, from word `FIRST`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn alternate<S: Simd, const FIRST: usize>(a: Words<S>, b: Words<S>) -> Words<S> {
    let word = |at: usize| 0x0302_0100 + 0x0404_0404 * (at % 2 * 2 + FIRST) as u32;
    let order = Words::block_splat(u32x4::from_fn(a.simd, word)).to_bytes();
    let (a, b) = (a.swizzle_dyn_within_blocks(order), b.swizzle_dyn_within_blocks(order));
    mask(a.simd, 0x3333).select(a, b)
}

/// The reverse of [`gather`]: calls `store` with each lane and its record of four words.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn scatter<S: Simd>(fields: [Words<S>; 4], mut store: impl FnMut(usize, [u32; 4])) {
    for (first, four) in transpose_quarters(fields).into_iter().enumerate() {
        let (low, high) = four.split();
        let ((a, b), (c, d)) = (low.split(), high.split());
        for (quarter, record) in [a, b, c, d].into_iter().enumerate() {
            store(first + 4 * quarter, *record);
        }
    }
}
