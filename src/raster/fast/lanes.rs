//! Vectors as wide as the processor's, and the few operations that the SIMD crate lacks.
//!
//! Like all lane code the functions are inlined, to take on the instruction set of the `kernel!`
//! that calls them. A wider vector would take several registers, so that large formulas would
//! spill, and would multiply the code that the narrow instruction sets compile.

use fearless_simd::{f32x4, f32x8, f32x16, mask32x4, mask32x8, mask32x16, prelude::*, u32x4};

use crate::raster::shading::number::{self, Stored};

/// An instruction set, whose floats the shading formulas take.
pub(super) trait Isa: Simd<f32s: number::Real<Mask = <Self as Simd>::mask32s>> {
    /// The lanes of a vector: 4, 8 or 16.
    const LANES: usize = <Self::f32s as SimdBase<Self>>::LEN;
    /// A bit for each.
    const ALL: u16 = u16::MAX >> (16 - Self::LANES);
}

impl<S: Simd<f32s: number::Real<Mask = <S as Simd>::mask32s>>> Isa for S {}

pub(super) type Floats<S> = <S as Simd>::f32s;
pub(super) type Ints<S> = <S as Simd>::i32s;
pub(super) type Words<S> = <S as Simd>::u32s;
pub(super) type Mask<S> = <S as Simd>::mask32s;
/// A stored value for each lane, with room for the widest vector.
pub(super) type Lanes = [f32; 16];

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

/// Runs `$body` with the instruction set of `$level`, as its own type, which is an [`Isa`].
///
/// SSE2 takes the portable code, which x86-64 compiles for it anyway. It has no byte shuffle, so a
/// copy of its own would gain little for a fifth of the kernels' build time.
macro_rules! dispatch {
    ($level:expr, $simd:ident => $body:expr) => {
        match $level {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx512($simd) => {
                $crate::raster::fast::lanes::kernel!($simd, $body)
            }
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx2($simd) => $crate::raster::fast::lanes::kernel!($simd, $body),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Sse4_2($simd) => {
                $crate::raster::fast::lanes::kernel!($simd, $body)
            }
            #[cfg(target_arch = "aarch64")]
            fearless_simd::Level::Neon($simd) => $crate::raster::fast::lanes::kernel!($simd, $body),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            fearless_simd::Level::WasmSimd128($simd) => {
                $crate::raster::fast::lanes::kernel!($simd, $body)
            }
            _ => {
                let $simd = fearless_simd::Fallback::new();
                $body
            }
        }
    };
}
pub(super) use dispatch;

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn splat<S: Isa>(simd: S, value: f32) -> Floats<S> {
    Floats::<S>::splat(simd, value)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn int<S: Isa>(simd: S, value: i32) -> Ints<S> {
    Ints::<S>::splat(simd, value)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn word<S: Isa>(simd: S, value: u32) -> Words<S> {
    Words::<S>::splat(simd, value)
}

/// The first of `values`, as do [`ints`] and [`words`].
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn floats<S: Isa>(simd: S, values: &[f32]) -> Floats<S> {
    Floats::<S>::from_slice(simd, &values[..S::LANES])
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn ints<S: Isa>(simd: S, values: &[i32]) -> Ints<S> {
    Ints::<S>::from_slice(simd, &values[..S::LANES])
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn words<S: Isa>(simd: S, values: &[u32]) -> Words<S> {
    Words::<S>::from_slice(simd, &values[..S::LANES])
}

/// Stores a vector as the first of `values`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn put<S: Simd, V: SimdBase<S>>(vector: V, values: &mut [V::Element]) {
    vector.store_slice(&mut values[..V::LEN]);
}

/// Each lane's index.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn lane_numbers<S: Isa>(simd: S) -> Words<S> {
    words(simd, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn mask<S: Isa>(simd: S, bits: u16) -> Mask<S> {
    Mask::<S>::from_bitmask(simd, u64::from(bits))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn bits<S: Simd, M: SimdMask<S>>(mask: M) -> u16 {
    mask.to_bitmask() as u16
}

/// Whether `max` and `min` are the reference's comparison and choice, not-a-number and signed
/// zeros included. The x86 instructions are defined so; others are not.
#[cfg_attr(not(debug_assertions), inline(always))]
fn extremes_compare<S: Simd>(simd: S) -> bool {
    cfg!(any(target_arch = "x86", target_arch = "x86_64")) && !simd.level().is_fallback()
}

macro_rules! real {
    ($($floats:ident $mask:ident),*) => {$(
        impl<S: Simd> number::Real for $floats<S> {
            type Mask = $mask<S>;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn constant(self, value: f32) -> Self {
                Self::splat(self.simd, value)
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
            fn less(self, other: Self) -> $mask<S> {
                self.simd_lt(other)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn no_more(self, other: Self) -> $mask<S> {
                self.simd_le(other)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn select(mask: $mask<S>, if_so: Self, if_not: Self) -> Self {
                mask.select(if_so, if_not)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn any_below([a, b, c]: [Self; 3], limit: f32) -> bool {
                a.min(b).min(c).simd_lt(limit).any_true()
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn at_least(self, floor: f32) -> Self {
                if extremes_compare(self.simd) {
                    return self.max(floor);
                }
                self.simd_gt(floor).select(self, Self::splat(self.simd, floor))
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn at_most(self, ceiling: f32) -> Self {
                if extremes_compare(self.simd) {
                    return self.min(ceiling);
                }
                self.simd_lt(ceiling).select(self, Self::splat(self.simd, ceiling))
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn exponent_and_mantissa(self) -> (Self, Self) {
                let bits = self.to_bits();
                let exponent: Self = (bits >> 23).cast_signed().to_float();
                (exponent - 127.0, Self::from_bits(bits & 0x007f_ffff | 0x3f80_0000))
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn kernel<T>(self, body: impl FnOnce() -> T) -> T {
                kernel!(self.simd, body())
            }
        }
    )*};
}
real!(f32x4 mask32x4, f32x8 mask32x8, f32x16 mask32x16);

impl<S: Simd, V: ExtractToken<S = S> + SimdBase<S, Element = f32>> Stored<V> for Lanes {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(&self, like: V) -> V {
        V::from_slice(like.token(), &self[..V::LEN])
    }
}

/// Asks for the memory at an address, which need not be valid, to be brought near: into the
/// first-level cache if it is needed `soon`, and otherwise into the second.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn prefetch<S: Isa, T>(simd: S, address: *const T, soon: bool) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = simd.level().as_sse2() {
        use core::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn hint(_sse2: Sse2, address: *const i8, soon: bool) {
                match soon {
                    true => _mm_prefetch::<_MM_HINT_T0>(address),
                    false => _mm_prefetch::<_MM_HINT_T1>(address),
                }
            }
        );
        hint(sse2, address.cast(), soon);
    }
    let _ = (simd, address, soon);
}

/// `a` times `b`, where `a` fits 16 signed bits and `b` 15 unsigned. It is twice as quick as `*`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn small_product<S: Isa>(a: Ints<S>, b: Ints<S>) -> Ints<S> {
    a.bitcast::<S::i16s>().pairwise_dot_product(b.bitcast::<S::i16s>())
}

/// Converts words below 2^31, which every instruction set does in one step.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn small_to_float<S: Isa>(value: Words<S>) -> Floats<S> {
    value.cast_signed().to_float()
}

/// Each lane's record of four words, as one vector for each field.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn gather<S: Isa>(simd: S, record: impl Fn(usize) -> [u32; 4]) -> [Words<S>; 4] {
    gather_in_order(simd, None, record)
}

/// The same, after putting each record's bytes into `order`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn gather_in_order<S: Isa>(
    simd: S,
    order: Option<[u32; 4]>,
    record: impl Fn(usize) -> [u32; 4],
) -> [Words<S>; 4] {
    let mut fours = [word(simd, 0); 4];
    for (first, four) in fours.iter_mut().enumerate() {
        *four = quarters(
            simd,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |quarter| record(first + 4 * quarter),
        );
        if let Some(order) = order {
            *four = shuffle(simd, *four, order);
        }
    }
    transpose_quarters(simd, fours)
}

/// A vector from four words for each 128 bits of it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn quarters<S: Isa>(simd: S, four: impl Fn(usize) -> [u32; 4]) -> Words<S> {
    let first = u32x4::load_array(simd, four(0));
    if S::LANES == 4 {
        return words(simd, first.as_slice());
    }
    let low = first.combine(u32x4::load_array(simd, four(1)));
    if S::LANES == 8 {
        return words(simd, low.as_slice());
    }
    let high = u32x4::load_array(simd, four(2)).combine(u32x4::load_array(simd, four(3)));
    words(simd, low.combine(high).as_slice())
}

/// In each 128 bits, the bytes whose indices are the bytes of `order`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn shuffle<S: Isa>(simd: S, values: Words<S>, order: [u32; 4]) -> Words<S> {
    let order = Words::<S>::block_splat(u32x4::load_array(simd, order));
    values.swizzle_dyn_within_blocks(order.to_bytes())
}

/// The order for [`shuffle`] that does to each word what `first` does to the first.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) const fn in_each_word(first: u32) -> [u32; 4] {
    [first, first + 0x0404_0404, first + 0x0808_0808, first + 0x0c0c_0c0c]
}

/// Transposes the 4x4 words that lie in the same 128 bits of four vectors. Shuffles that stay
/// within those cost a fraction of those that do not.
#[cfg_attr(not(debug_assertions), inline(always))]
fn transpose_quarters<S: Isa>(simd: S, [a, b, c, d]: [Words<S>; 4]) -> [Words<S>; 4] {
    let ([even_low, odd_low], [even_high, odd_high]) = (unzip(simd, a, b), unzip(simd, c, d));
    let ([first, third], [second, fourth]) =
        (unzip(simd, even_low, even_high), unzip(simd, odd_low, odd_high));
    [first, second, third, fourth]
}

/// In each 128 bits, the even words of `a` and then of `b`. Then the odd ones.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn unzip<S: Isa>(simd: S, a: Words<S>, b: Words<S>) -> [Words<S>; 2] {
    const EVEN: [u32; 4] = [0x0302_0100, 0x0b0a_0908, 0x0302_0100, 0x0b0a_0908];
    const ODD: [u32; 4] = [0x0706_0504, 0x0f0e_0d0c, 0x0706_0504, 0x0f0e_0d0c];
    let from_a = mask(simd, 0x3333);
    [
        from_a.select(shuffle(simd, a, EVEN), shuffle(simd, b, EVEN)),
        from_a.select(shuffle(simd, a, ODD), shuffle(simd, b, ODD)),
    ]
}

/// The reverse of [`gather`]: calls `store` with each lane and its record of four words.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn scatter<S: Isa>(
    simd: S,
    fields: [Words<S>; 4],
    mut store: impl FnMut(usize, [u32; 4]),
) {
    for (first, four) in transpose_quarters(simd, fields).iter().enumerate() {
        for (quarter, &record) in four.as_slice().as_chunks::<4>().0.iter().enumerate() {
            store(first + 4 * quarter, record);
        }
    }
}
