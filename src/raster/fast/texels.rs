//! A texture's levels as the lanes read them, and the reading.

use std::sync::OnceLock;

use fearless_simd::prelude::*;

use super::lanes::{Floats, Ints, Isa, Mask, Words, gather_in_order, int, quarters, splat, unzip};
use crate::draw::{ColorSpace, Image, Mipmaps, Texture, Wrap};
use crate::raster::sample::{widen, wrap};
use crate::raster::shading::texture::{POSITION_RANGE, SUBTEXELS, intensity, position, weigh};

/// What is taken from each 16-bit channel, since lanes multiply pairs of signed numbers.
const BIAS: u16 = 0x8000;

/// An image with its wrapping, in one colour space.
pub(super) struct Levels {
    texture: Texture,
    space: ColorSpace,
    /// Each is converted on first use, so that a level which never shows costs nothing.
    converted: Vec<OnceLock<Converted>>,
    /// [`Level::pairing`]. As a constant, the compiler would spread it over twice the shuffles.
    pairing: [u32; 4],
}

/// Texels at 16 bits a channel, inside a border of one wrapped texel. The border makes each row
/// of a bilinear sample one 16-byte load, wherever it falls.
struct Converted {
    sides: [Side; 2],
    /// Red with green, and blue with alpha, each less `BIAS`.
    texels: Vec<[u32; 2]>,
}

/// A [`Converted`] level, to be copied into a loop's registers.
#[derive(Clone, Copy)]
pub(super) struct Level<'a> {
    pub sides: [Side; 2],
    texels: &'a [[u32; 2]],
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
        Level { sides: *sides, texels, pairing: self.pairing }
    }
}

impl Converted {
    fn new(image: &Image, texture: &Texture, space: ColorSpace) -> Self {
        let (width, height) = (image.size().width() as i32, image.size().height() as i32);
        let (stride, wide_codes) = (width as usize + 2, texture.space(space).wide_codes());
        let mut texels = vec![[0; 2]; stride * (height as usize + 2)];
        for (y, row) in (-1..=height).zip(texels.chunks_exact_mut(stride)) {
            let source = &image.pixels()[(wrap(texture.wrap_v, y, height) * width) as usize..];
            for (texel, &codes) in row[1..stride - 1].iter_mut().zip(source) {
                let [r, g, b, a] = widen(wide_codes, codes);
                let pair =
                    |low: u16, high: u16| u32::from(low ^ BIAS) | u32::from(high ^ BIAS) << 16;
                *texel = [pair(r, g), pair(b, a)];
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
    fn stride(&self) -> i32 {
        self.sides[0].count + 2
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn index<S: Isa>(&self, column: Ints<S>, row: Ints<S>) -> Words<S> {
        (row * self.stride() + column + (self.stride() + 1)).cast_unsigned()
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

    /// For each row of a strip, the texels from `BEFORE_RUN` before the start of the row that
    /// `number` gives. The border leaves room for as many past its end.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn runs<S: Isa>(&self, number: impl Fn(i32) -> i32) -> Runs<'a> {
        let (mut runs, length): (Runs<'a>, _) =
            ([&[]; 4], (self.sides[0].count + 2 * BEFORE_RUN) as usize);
        for (row, run) in (0..).zip(&mut runs[..S::LANES / 4]) {
            *run = &self.texels[((number(row) + 1) * self.stride() + 1 - BEFORE_RUN) as usize..]
                [..length];
        }
        runs
    }

    /// The four texels from each index, and the weights of the right and the lower ones.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fetch_four<S: Isa>(
        &self,
        simd: S,
        indices: &[u32],
        [across, down]: [Ints<S>; 2],
    ) -> Bilinear<S> {
        let stride = self.stride() as usize;
        let length = self.texels.len() - stride;
        let rows = [
            fetch_pairs(simd, &self.texels[..length], indices, self.pairing),
            fetch_pairs(simd, &self.texels[stride..][..length], indices, self.pairing),
        ];
        let across = ((int(simd, SUBTEXELS) - across) | across << 16).bitcast();
        Bilinear { rows, across, down: down.to_float() }
    }
}

/// Texels along each of the rows that a strip has.
pub(super) type Runs<'a> = [&'a [[u32; 2]]; 4];
/// A strip may begin this far left of a sprite.
pub(super) const BEFORE_RUN: i32 = 3;

/// For each channel, the texel at each index in the low half of a lane, and the next in the high.
#[cfg_attr(not(debug_assertions), inline(always))]
fn fetch_pairs<S: Isa>(
    simd: S,
    texels: &[[u32; 2]],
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

/// A texel for each lane: red with green, and blue with alpha, each less `BIAS`.
pub(super) struct Nearest<S: Isa>(pub [Words<S>; 2]);

impl<S: Isa> Nearest<S> {
    /// From each of the two pairs of texels in each row of a strip.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of_pairs(simd: S, pair: impl Fn(usize, usize) -> [[u32; 2]; 2]) -> Self {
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

    /// The four texels from `first` in each run.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn along(simd: S, runs: &Runs<'_>, first: usize) -> Self {
        Self::of_pairs(
            simd,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |row, pair| {
                let four = &runs[row][first..first + 4];
                [four[2 * pair], four[2 * pair + 1]]
            },
        )
    }

    /// Any four texels of each run.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn among(simd: S, runs: &Runs<'_>, four: [u16; 4]) -> Self {
        Self::of_pairs(
            simd,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |row, pair| {
                [runs[row][usize::from(four[2 * pair])], runs[row][usize::from(four[2 * pair + 1])]]
            },
        )
    }

    /// From 0 to 1.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn channel(&self, channel: usize) -> Floats<S> {
        let word = self.0[channel / 2] ^ (u32::from(BIAS) * 0x1_0001);
        let wide = if channel.is_multiple_of(2) { word & 0xffff } else { word >> 16 };
        intensity(wide.cast_signed().to_float(), channel, false)
    }
}

/// A slot's texels and weights.
pub(super) struct Bilinear<S: Isa> {
    rows: [[Words<S>; 4]; 2],
    across: S::i16s,
    down: Floats<S>,
}

impl<S: Isa> Bilinear<S> {
    /// [`weigh`]ed across in 16-bit lanes, and then down.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn weighed(&self, channel: usize) -> Floats<S> {
        weigh::<Floats<S>>(self.row(0, channel), self.row(1, channel), self.down)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn row(&self, row: usize, channel: usize) -> Floats<S> {
        let pairs: S::i16s = self.rows[row][channel].bitcast();
        (pairs.pairwise_dot_product(self.across) + i32::from(BIAS) * SUBTEXELS).to_float()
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
