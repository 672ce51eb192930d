//! A texture's levels as the lanes read them, and the reading.

use std::sync::OnceLock;

use fearless_simd::prelude::*;

use super::lanes::{
    Floats, Ints, Isa, Mask, Words, gather_in_order, in_each_word, int, prefetch, quarters,
    shuffle, small_product, small_to_float, splat, unzip,
};
use crate::draw::{ColorSpace, Image, Mipmaps, Size, Texture, Wrap};
use crate::raster::sample::{widen, wrap};
use crate::raster::shading::number::Rgba;
use crate::raster::shading::texture::{POSITION_RANGE, SUBTEXELS, position, weigh};

/// What is taken from each 16-bit channel, since lanes multiply pairs of signed numbers.
const BIAS: u16 = 0x8000;

/// A level with fewer texels stays in the cache.
const FEWEST_PREFETCHED: usize = 100_000;

/// Sixteen bits for each channel: red with green, and blue with alpha. Decoded from sRGB, they are
/// its value less `BIAS`. Otherwise they are *stacked*: its code, under that of the texel below.
pub(super) type Texel = [u32; 2];

/// An image with its wrapping, in one colour space.
pub(super) struct Levels {
    texture: Texture,
    space: ColorSpace,
    /// Each is converted on first use, so that a level which never shows costs nothing.
    converted: Vec<OnceLock<Converted>>,
    /// [`Level::pairing`]. As a constant, the compiler would spread it over twice the shuffles.
    pairing: [u32; 4],
}

/// Texels inside a border of one wrapped texel. The border makes each row of a bilinear sample one
/// 16-byte load wherever it falls, and stacking makes both rows one.
struct Converted {
    sides: [Side; 2],
    texels: Vec<Texel>,
}

/// A [`Converted`] level, to be copied into a loop's registers.
#[derive(Clone, Copy)]
pub(super) struct Level<'a> {
    pub sides: [Side; 2],
    pub is_stacked: bool,
    texels: &'a [Texel],
    /// The order of bytes that pairs each channel of two texels.
    pairing: [u32; 4],
}

#[derive(Clone, Copy)]
pub(super) struct Side {
    count: i32,
    wrap: Wrap,
}

/// Where a slot's samples fall along one side.
pub(super) struct Footing<S: Isa> {
    /// The lower of the two texels, from -1.
    pub low: Ints<S>,
    /// The weight of the higher one, out of `SUBTEXELS`.
    pub weight: Ints<S>,
}

impl Levels {
    pub fn new(texture: &Texture, space: ColorSpace) -> Self {
        let mut texture = texture.clone();
        texture.mipmaps = Mipmaps::Linear;
        let converted = (0..texture.level_count()).map(|_| OnceLock::new()).collect();
        Self {
            texture,
            space,
            converted,
            pairing: [0x0908_0100, 0x0b0a_0302, 0x0d0c_0504, 0x0f0e_0706],
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(&self, level: usize) -> Level<'_> {
        let Converted { sides, texels } = self.converted[level].get_or_init(|| {
            Converted::new(self.texture.level(self.space, level), &self.texture, self.space)
        });
        let is_stacked = self.texture.space(self.space) == ColorSpace::Gamma;
        Level { sides: *sides, is_stacked, texels, pairing: self.pairing }
    }
}

impl Converted {
    fn new(image: &Image, texture: &Texture, space: ColorSpace) -> Self {
        let (width, height) = (image.size().width() as i32, image.size().height() as i32);
        let (stride, space) = (width as usize + 2, texture.space(space));
        let (mut texels, wide_codes) =
            (vec![[0; 2]; stride * (height as usize + 2)], space.wide_codes());
        let source = |y: i32| &image.pixels()[(wrap(texture.wrap_v, y, height) * width) as usize..];
        let pair = |low: u16, high: u16| u32::from(low) | u32::from(high) << 16;
        for (y, row) in (-1..=height).zip(texels.chunks_exact_mut(stride)) {
            let inner = row[1..stride - 1].iter_mut().zip(source(y));
            if space == ColorSpace::Gamma {
                for ((texel, own), below) in inner.zip(source(y + 1)) {
                    let stacked = |i: usize| u16::from_le_bytes([own[i], below[i]]);
                    *texel = [pair(stacked(0), stacked(1)), pair(stacked(2), stacked(3))];
                }
            } else {
                for (texel, &codes) in inner {
                    let [r, g, b, a] = widen(wide_codes, codes);
                    *texel = [pair(r ^ BIAS, g ^ BIAS), pair(b ^ BIAS, a ^ BIAS)];
                }
            }
            for x in [-1, width] {
                row[(x + 1) as usize] = row[wrap(texture.wrap_u, x, width) as usize + 1];
            }
        }
        let across = Side { count: width, wrap: texture.wrap_u };
        Self { sides: [across, Side { count: height, wrap: texture.wrap_v }], texels }
    }
}

impl<'a> Level<'a> {
    /// Texels from one row to the next.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn stride(&self) -> i32 {
        self.sides[0].count + 2
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_simple(&self) -> bool {
        self.sides[0].is_simple() && self.sides[1].is_simple()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn index<S: Isa>(&self, simd: S, column: Ints<S>, row: Ints<S>) -> Words<S> {
        const { assert!(Size::MAX_SIDE + 2 <= i16::MAX as u32) };
        let start = small_product::<S>(row, int(simd, self.stride()));
        (start + column + (self.stride() + 1)).cast_unsigned()
    }

    /// The texel at each index.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fetch<S: Isa>(&self, simd: S, indices: &[u32]) -> Nearest<S> {
        let texel = |lane: usize| self.texels[indices[lane] as usize];
        Nearest::of_pairs(
            simd,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |quarter, pair| [texel(4 * quarter + 2 * pair), texel(4 * quarter + 2 * pair + 1)],
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_large(&self) -> bool {
        self.texels.len() >= FEWEST_PREFETCHED
    }

    /// Asks for most of what [`Pairs::fetch`] will read.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn prefetch<S: Isa>(&self, simd: S, indices: &[u32]) {
        let ([first, last], stride) = ([indices[0], indices[S::LANES - 1]], self.stride() as usize);
        let ask = |index: usize| prefetch(simd, self.texels.as_ptr().wrapping_add(index), true);
        ask(first as usize);
        ask(last as usize);
        if !self.is_stacked {
            ask(last as usize + stride);
        }
    }

    /// All from a column and row on. The border leaves room for three before any row, and after it.
    #[inline]
    pub fn texels_from(&self, [column, row]: [i32; 2]) -> &'a [Texel] {
        &self.texels[((row + 1) * self.stride() + 1 + column) as usize..]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pairs(&self) -> Pairs<'a> {
        let stride = self.stride() as usize;
        let length = self.texels.len() - stride;
        assert!(length >= 2);
        let rows = [&self.texels[..length], &self.texels[stride..][..length]];
        Pairs { rows, is_stacked: self.is_stacked, pairing: self.pairing }
    }

    /// Itself, for the compiler to see whether it `is_stacked`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn known(self, is_stacked: bool) -> Self {
        Self { is_stacked, ..self }
    }
}

/// A level as the bilinear filter reads it.
pub(super) struct Pairs<'a> {
    /// From the first row, and as many from the second.
    rows: [&'a [Texel]; 2],
    is_stacked: bool,
    pairing: [u32; 4],
}

impl Pairs<'_> {
    /// The four texels from each index, and the weights of the right and the lower ones.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fetch<S: Isa>(
        &self,
        simd: S,
        indices: &[u32],
        [across, down]: [Ints<S>; 2],
    ) -> Bilinear<S> {
        let across = ((int(simd, SUBTEXELS) - across) | across << 16).bitcast();
        let mut rows = [fetch_pairs(simd, self.rows[0], indices, self.pairing); 2];
        if !self.is_stacked {
            rows[1] = fetch_pairs(simd, self.rows[1], indices, self.pairing);
        }
        Bilinear { rows, is_stacked: self.is_stacked, across, down: down.to_float() }
    }
}

/// For each channel, the texel at each index in the low half of a lane, and the next in the high.
#[cfg_attr(not(debug_assertions), inline(always))]
fn fetch_pairs<S: Isa>(
    simd: S,
    texels: &[Texel],
    indices: &[u32],
    pairing: [u32; 4],
) -> [Words<S>; 4] {
    assert!(texels.len() >= 2);
    let last_pair = texels.len() - 2;
    gather_in_order(
        simd,
        Some(pairing),
        #[cfg_attr(not(debug_assertions), inline(always))]
        |lane| {
            let at = indices[lane] as usize;
            // One check serves both texels of both rows.
            assert!(at <= last_pair);
            bytemuck::cast([texels[at], texels[at + 1]])
        },
    )
}

/// A [`Texel`] for each lane.
pub(super) struct Nearest<S: Isa>(pub [Words<S>; 2]);

impl<S: Isa> Nearest<S> {
    /// From each of the two pairs of texels in each row of a strip.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of_pairs(simd: S, pair: impl Fn(usize, usize) -> [Texel; 2]) -> Self {
        let left = quarters(
            simd,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |row| bytemuck::cast(pair(row, 0)),
        );
        let right = quarters(
            simd,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |row| bytemuck::cast(pair(row, 1)),
        );
        Self(unzip(simd, left, right))
    }

    /// From the four texels of each row of a strip.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of_rows<'a>(simd: S, row: impl Fn(usize) -> &'a [Texel; 4]) -> Self {
        Self::of_pairs(
            simd,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |number, pair| row(number).as_chunks().0[pair],
        )
    }

    /// Each channel, from 0 to 65,535.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn wide(self, is_stacked: bool) -> Rgba<Floats<S>> {
        let (simd, mut channels) = (self.0[0].token(), [self.0[0].bitcast(); 4]);
        for (channel, value) in channels.iter_mut().enumerate() {
            // A code times 257 is that byte twice.
            let pair = match is_stacked {
                true => shuffle(simd, self.0[channel / 2], in_each_word(0x0202_0000)),
                false => self.0[channel / 2] ^ (u32::from(BIAS) * 0x1_0001),
            };
            *value = small_to_float::<S>(if channel % 2 == 0 { pair & 0xffff } else { pair >> 16 });
        }
        channels
    }
}

/// A slot's texels and weights.
pub(super) struct Bilinear<S: Isa> {
    rows: [[Words<S>; 4]; 2],
    is_stacked: bool,
    across: S::i16s,
    down: Floats<S>,
}

impl<S: Isa> Bilinear<S> {
    /// [`weigh`]ed across in 16-bit lanes, and then down.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn weighed(&self, channel: usize) -> Floats<S> {
        let [upper, lower] = [self.rows[0][channel], self.rows[1][channel]];
        if self.is_stacked {
            let lower = (lower.bitcast::<S::u16s>() >> 8).bitcast();
            // A row times 257 is exact, and so is a weight, so either may take the factor.
            let lower_weight = self.down * 257.0;
            let upper_weight = splat(upper.token(), 257.0 * SUBTEXELS as f32) - lower_weight;
            return self.across(upper & 0x00ff_00ff, 0) * upper_weight
                + self.across(lower, 0) * lower_weight;
        }
        let bias = i32::from(BIAS) * SUBTEXELS;
        weigh::<Floats<S>>(self.across(upper, bias), self.across(lower, bias), self.down)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn across(&self, pairs: Words<S>, bias: i32) -> Floats<S> {
        (pairs.bitcast::<S::i16s>().pairwise_dot_product(self.across) + bias).to_float()
    }
}

impl Side {
    /// Whether it is clamped, or repeats every power of two.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_simple(self) -> bool {
        self.wrap == Wrap::Clamp || self.wrap == Wrap::Repeat && self.count.count_ones() == 1
    }

    /// For a simple side, whose wrapping is a clamp and a mask.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn locate_simply<S: Isa>(self, coordinate: Floats<S>, offset: Floats<S>) -> Footing<S> {
        let last = self.count - 1;
        // Past the middle of the edge texel both of a pair are that texel, whatever their weights.
        let (range, mask) = match self.wrap {
            Wrap::Clamp => ([-SUBTEXELS as f32, (last * SUBTEXELS) as f32], -1),
            _ => ([-POSITION_RANGE, POSITION_RANGE], last),
        };
        let steps: Ints<S> = position(coordinate, self.count, offset, range).to_int();
        Footing { low: steps >> 8 & mask, weight: steps & (SUBTEXELS - 1) }
    }

    /// The lanes that are not `bilinear` give one of their two texels all the weight.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn locate<S: Isa>(
        self,
        simd: S,
        coordinate: Floats<S>,
        offset: Floats<S>,
        bilinear: Mask<S>,
    ) -> Footing<S> {
        let zero = int(simd, 0);
        if self.is_simple() {
            let Footing { low, weight } = self.locate_simply::<S>(coordinate, offset);
            return Footing { low, weight: bilinear.select(weight, zero) };
        }
        let range = [-POSITION_RANGE, POSITION_RANGE];
        let steps: Ints<S> = position(coordinate, self.count, offset, range).to_int();
        let weight = bilinear.select(steps & (SUBTEXELS - 1), zero);
        if self.wrap == Wrap::Repeat {
            return Footing { low: modulo(simd, steps >> 8, self.count), weight };
        }
        let index = modulo(simd, steps >> 8, 2 * self.count);
        let mirrored = index.simd_ge(self.count);
        Footing {
            low: mirrored.select(int(simd, 2 * self.count - 2) - index, index),
            weight: mirrored.select(int(simd, SUBTEXELS) - weight, weight),
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn modulo<S: Isa>(simd: S, index: Ints<S>, period: i32) -> Ints<S> {
    if period.count_ones() == 1 {
        return index & (period - 1);
    }
    // The quotient may be one out either way; everything else is exact, since `index` has 23 bits.
    let (whole, period): (Floats<S>, _) = (index.to_float(), splat(simd, period as f32));
    let rest = whole - (whole * (1.0 / period[0])).floor() * period;
    let rest = rest.simd_lt(0.0).select(rest + period, rest);
    rest.simd_ge(period).select(rest - period, rest).to_int()
}
