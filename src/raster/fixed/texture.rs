//! Sampling a texture at integer coordinates. Texels are read where they lie, and only from the
//! full-size image: mipmaps are ignored.

use super::number::Each;
use super::rgb565::{Rgba, decode, expand, from_codes, unit_of_code};
use crate::draw::{ColorSpace, Filter, Size, Wrap};

/// Fraction bits of a position among the texels, and so of a bilinear weight.
const TEXEL_BITS: i32 = 8;
const TEXEL: i32 = 1 << TEXEL_BITS;

/// A texture's texels, top row first.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Storage<'a> {
    Rgba8(&'a [[u8; 4]]),
    /// Little-endian and opaque, but for one value that may stand for transparent black.
    Rgb565 {
        pixels: &'a [[u8; 2]],
        key: Option<u16>,
    },
    Indexed {
        indices: &'a [u8],
        palette: &'a [[u8; 4]],
    },
}

impl Storage<'_> {
    #[inline(always)]
    pub(crate) fn codes(&self, place: usize) -> [u8; 4] {
        match *self {
            Self::Rgba8(texels) => texels[place],
            Self::Rgb565 { .. } => {
                let (pixel, alpha) = self.pixel(place);
                let [r, g, b] = expand(pixel);
                [r, g, b, alpha]
            }
            Self::Indexed { indices, palette } => palette[usize::from(indices[place])],
        }
    }

    /// The nearest RGB565 value to a texel, and its alpha.
    #[inline(always)]
    pub(super) fn pixel(&self, place: usize) -> (u16, u8) {
        let [r, g, b, alpha] = match *self {
            Self::Rgba8(texels) => texels[place],
            Self::Rgb565 { pixels, key } => {
                let pixel = u16::from_le_bytes(pixels[place]);
                return if key == Some(pixel) { (0, 0) } else { (pixel, u8::MAX) };
            }
            Self::Indexed { indices, palette } => palette[usize::from(indices[place])],
        };
        (from_codes([r, g, b]), alpha)
    }
}

/// Texels, and how they are sampled.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bitmap<'a> {
    pub storage: Storage<'a>,
    pub size: Size,
    /// The space that its codes are read in.
    pub space: ColorSpace,
    pub min_filter: Filter,
    pub mag_filter: Filter,
    /// Across and down.
    pub wrap: [Wrap; 2],
}

impl Bitmap<'_> {
    /// A texel's working colour.
    #[inline(always)]
    pub(super) fn color(&self, place: usize) -> Rgba {
        let [r, g, b, a] = self.storage.codes(place);
        [decode(self.space, r), decode(self.space, g), decode(self.space, b), unit_of_code(a)]
    }
}

pub(super) struct Sampler<'a> {
    pub bitmap: Bitmap<'a>,
    axes: [Axis; 2],
}

impl<'a> Sampler<'a> {
    /// Fraction bits of a [`position`](Self::position).
    pub(super) const POSITION_BITS: u32 = 29;

    /// For coordinates with `bits` fraction bits. A nearest sample on a texel's border takes the
    /// texel that lies to the right and below, and `falling` says along which axes that is the
    /// earlier one. With `snapped`, so does one within half a 256th of a texel of the border.
    pub(super) fn new(bitmap: Bitmap<'a>, bits: i32, falling: [bool; 2], snapped: bool) -> Self {
        let counts = [bitmap.size.width(), bitmap.size.height()];
        let axes = [0, 1].each(|i| {
            let half_step = if snapped { (1 << (bits - TEXEL_BITS - 1)) / counts[i] } else { 0 };
            let lean = ROUNDING.max(half_step as i32);
            let lean = if falling[i] { -lean } else { lean };
            Axis { wrap: bitmap.wrap[i], count: counts[i] as i32, bits, lean }
        });
        Self { bitmap, axes }
    }

    /// How far `to` is from `from`, in Q8 texels.
    pub(super) fn offset(&self, from: [i32; 2], to: [i32; 2]) -> [i64; 2] {
        [0, 1].each(|i| self.axes[i].texels(i64::from(to[i]) - i64::from(from[i])))
    }

    /// Where a nearest sample is among the texels, before wrapping.
    pub(super) fn position(&self, axis: usize, coordinate: i32) -> i64 {
        let Axis { count, bits, lean, .. } = self.axes[axis];
        (i64::from(coordinate + lean) * i64::from(count)) << (Self::POSITION_BITS as i32 - bits)
    }

    /// How many fraction bits of that a coordinate's own rounding leaves alone.
    pub(super) fn exact_bits(&self) -> u32 {
        let [across, down] = &self.axes;
        (across.bits as u32).saturating_sub(across.count.max(down.count).ilog2() + 3)
    }

    /// The place of a texel, from its column and row before wrapping.
    #[inline]
    pub(super) fn place(&self, [column, row]: [i32; 2]) -> usize {
        let [across, down] = &self.axes;
        let wrapped = |axis: &Axis, at: i32| match (0..axis.count).contains(&at) {
            true => at,
            false => axis.wrapped(at.div_euclid(axis.count), at.rem_euclid(axis.count)),
        };
        (wrapped(down, row) * across.count + wrapped(across, column)) as usize
    }

    /// The place of the texel under a sample.
    #[inline(always)]
    pub(super) fn nearest(&self, [u, v]: [i32; 2]) -> usize {
        let [across, down] = &self.axes;
        (down.nearest(v) * across.count + across.nearest(u)) as usize
    }

    pub(super) fn sample(&self, filter: Filter, uv @ [u, v]: [i32; 2]) -> Rgba {
        if filter == Filter::Nearest {
            return self.texel(self.nearest(uv));
        }
        let [across, down] = &self.axes;
        let (u, v) = (across.locate(u + ROUNDING), down.locate(v + ROUNDING));
        let (u, v) = (u - TEXEL / 2, v - TEXEL / 2);
        let (left, right) = (across.index(u), across.index(u + TEXEL));
        let texel = |x: i32, y: i32| self.texel((y * across.count + x) as usize);
        let row = |y| blend(texel(left, y), texel(right, y), u);
        blend(row(down.index(v)), row(down.index(v + TEXEL)), v)
    }

    #[inline]
    fn texel(&self, place: usize) -> Rgba {
        self.bitmap.color(place)
    }
}

/// Just enough that rounding cannot leave a sample on a texel's border short of it.
const ROUNDING: i32 = 2;

/// Mixes two samples by the fraction of `position`.
#[inline]
fn blend(from: Rgba, to: Rgba, position: i32) -> Rgba {
    let share = position & (TEXEL - 1);
    [0, 1, 2, 3].each(|c| from[c] + (((to[c] - from[c]) * share + TEXEL / 2) >> TEXEL_BITS))
}

#[derive(Clone, Copy)]
struct Axis {
    wrap: Wrap,
    count: i32,
    bits: i32,
    /// What a nearest sample adds to its coordinate.
    lean: i32,
}

impl Axis {
    #[inline]
    fn texels(&self, coordinate: i64) -> i64 {
        (coordinate * i64::from(self.count)) >> (self.bits - TEXEL_BITS)
    }

    /// Q8 texels within one period of the wrapping, which takes a mask and no division.
    #[inline]
    fn locate(&self, coordinate: i32) -> i32 {
        let one = 1 << self.bits;
        let reduced = match self.wrap {
            Wrap::Repeat => coordinate & (one - 1),
            Wrap::Mirror => coordinate & (2 * one - 1),
            Wrap::Clamp => coordinate.clamp(0, one),
        };
        self.texels(reduced.into()) as i32
    }

    #[inline(always)]
    fn nearest(&self, coordinate: i32) -> i32 {
        let coordinate = coordinate + self.lean;
        let period = coordinate >> self.bits;
        let share = (coordinate as u32) << (32 - self.bits);
        self.wrapped(period, ((u64::from(share) * self.count as u64) >> 32) as i32)
    }

    #[inline(always)]
    fn wrapped(&self, period: i32, index: i32) -> i32 {
        match self.wrap {
            _ if period == 0 => index,
            Wrap::Clamp if period < 0 => 0,
            Wrap::Clamp => self.count - 1,
            Wrap::Mirror if period & 1 == 1 => self.count - 1 - index,
            Wrap::Repeat | Wrap::Mirror => index,
        }
    }

    /// The texel at a position that is at most one texel outside the period.
    #[inline]
    fn index(&self, position: i32) -> i32 {
        let (index, last) = (position >> TEXEL_BITS, self.count - 1);
        match self.wrap {
            Wrap::Repeat if index < 0 => last,
            Wrap::Repeat if index > last => 0,
            Wrap::Repeat | Wrap::Clamp => index.max(0).min(last),
            Wrap::Mirror => index.min(2 * last + 1 - index).max(0),
        }
    }
}
