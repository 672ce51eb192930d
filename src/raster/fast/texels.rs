//! A texture's levels as the lanes read them, and the reading.

use std::sync::OnceLock;

use fearless_simd::{i16x32, prelude::*, u32x4, u64x8};

use super::lanes::{Floats, Ints, LANE_X, Mask, Words, gather_in_order, splat, words};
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
    converted: Vec<OnceLock<Level>>,
}

/// Texels at 16 bits a channel, inside a border of one wrapped texel. The border makes each row
/// of a bilinear sample one 16-byte load, wherever it falls.
pub(super) struct Level {
    pub sides: [Side; 2],
    /// Red with green, and blue with alpha, each less `BIAS`.
    texels: Vec<[u32; 2]>,
}

#[derive(Clone, Copy)]
pub(super) struct Side {
    count: i32,
    wrap: Wrap,
}

/// Where sixteen samples fall along one side.
pub(super) struct Footing<S: Simd> {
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
        Self { texture, space, converted }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(&self, level: usize) -> &Level {
        self.converted[level].get_or_init(|| {
            Level::new(self.texture.level(self.space, level), &self.texture, self.space)
        })
    }
}

impl Level {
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

    /// Texels from one row to the next.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn stride(&self) -> i32 {
        self.sides[0].count + 2
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn index<S: Simd>(&self, column: Ints<S>, row: Ints<S>) -> Words<S> {
        (row * self.stride() + column + (self.stride() + 1)).cast_unsigned()
    }

    /// The texel at each index.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fetch<S: Simd>(&self, simd: S, indices: &[u32; 16]) -> Nearest<S> {
        let mut halves = [[0_u64; 8]; 2];
        let lanes = words(simd, indices);
        let row_starts =
            lanes.swizzle_dyn_within_blocks(Words::splat(simd, 0x0302_0100).to_bytes());
        if (lanes - row_starts).cast_signed().simd_eq(Ints::load_array(simd, LANE_X)).all_true() {
            // As in any sprite that is neither scaled nor turned.
            for (row, four) in
                halves.as_flattened_mut().as_chunks_mut::<4>().0.iter_mut().enumerate()
            {
                let texels = &self.texels[indices[4 * row] as usize..][..4];
                bytemuck::cast_slice_mut(four).copy_from_slice(texels);
            }
        } else {
            for (texel, &index) in halves.as_flattened_mut().iter_mut().zip(indices) {
                *texel = bytemuck::cast(self.texels[index as usize]);
            }
        }
        let low: Words<S> = u64x8::load_array(simd, halves[0]).bitcast();
        let (rg, ba) = low.deinterleave(u64x8::load_array(simd, halves[1]).bitcast::<Words<S>>());
        let bias = u32::from(BIAS) * 0x1_0001;
        Nearest([rg ^ bias, ba ^ bias])
    }

    /// The four texels from each index, and the weights of the right and the lower ones.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fetch_four<S: Simd>(
        &self,
        indices: &[u32; 16],
        [across, down]: [Ints<S>; 2],
    ) -> Bilinear<S> {
        let (simd, stride) = (across.simd, self.stride() as usize);
        let length = self.texels.len() - stride;
        let rows = [
            fetch_pairs(simd, &self.texels[..length], indices),
            fetch_pairs(simd, &self.texels[stride..][..length], indices),
        ];
        Bilinear {
            rows,
            across: (SUBTEXELS - across | across << 16).bitcast(),
            down: down.to_float(),
        }
    }
}

/// For each channel, the texel at each index in the low half of a lane, and the next in the high.
#[cfg_attr(not(debug_assertions), inline(always))]
fn fetch_pairs<S: Simd>(simd: S, texels: &[[u32; 2]], indices: &[u32; 16]) -> [Words<S>; 4] {
    // No index is too large. Saying so with `min` costs less than a bounds check's branch.
    assert!(texels.len() >= 2);
    let last_pair = texels.len() - 2;
    gather_in_order(
        simd,
        Some(u32x4::load_array(simd, [0x0908_0100, 0x0b0a_0302, 0x0d0c_0504, 0x0f0e_0706])),
        #[cfg_attr(not(debug_assertions), inline(always))]
        |lane| {
            let at = (indices[lane] as usize).min(last_pair);
            bytemuck::cast([texels[at], texels[at + 1]])
        },
    )
}

/// Sixteen texels: red with green, and blue with alpha.
pub(super) struct Nearest<S: Simd>(pub [Words<S>; 2]);

impl<S: Simd> Nearest<S> {
    /// From 0 to 1.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn channel(&self, channel: usize) -> Floats<S> {
        let word = self.0[channel / 2];
        let wide = if channel.is_multiple_of(2) { word & 0xffff } else { word >> 16 };
        intensity(wide.cast_signed().to_float(), channel, false)
    }
}

/// Sixteen samples' texels and weights.
pub(super) struct Bilinear<S: Simd> {
    rows: [[Words<S>; 4]; 2],
    across: i16x32<S>,
    down: Floats<S>,
}

impl<S: Simd> Bilinear<S> {
    /// [`weigh`]ed across in 16-bit lanes, and then down.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn weighed(&self, channel: usize) -> Floats<S> {
        weigh(self.row(0, channel), self.row(1, channel), self.down)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn row(&self, row: usize, channel: usize) -> Floats<S> {
        let pairs: i16x32<S> = self.rows[row][channel].bitcast();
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
    pub fn locate_simply<S: Simd>(self, coordinate: Floats<S>, offset: Floats<S>) -> Footing<S> {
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
    pub fn locate<S: Simd>(
        self,
        coordinate: Floats<S>,
        offset: Floats<S>,
        bilinear: Mask<S>,
    ) -> Footing<S> {
        let zero = Ints::splat(offset.simd, 0);
        if self.is_simple() {
            let Footing { low, weight } = self.locate_simply(coordinate, offset);
            return Footing { low, weight: bilinear.select(weight, zero) };
        }
        let range = [-POSITION_RANGE, POSITION_RANGE];
        let steps: Ints<S> = position(coordinate, self.count, offset, range).to_int();
        let weight = bilinear.select(steps & (SUBTEXELS - 1), zero);
        if self.wrap == Wrap::Repeat {
            return Footing { low: modulo(steps >> 8, self.count), weight };
        }
        let index = modulo(steps >> 8, 2 * self.count);
        let mirrored = index.simd_ge(self.count);
        Footing {
            low: mirrored.select(2 * self.count - 2 - index, index),
            weight: mirrored.select(SUBTEXELS - weight, weight),
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn modulo<S: Simd>(index: Ints<S>, period: i32) -> Ints<S> {
    if period.count_ones() == 1 {
        return index & (period - 1);
    }
    // The quotient may be one out either way; everything else is exact, since `index` has 23 bits.
    let (whole, period): (Floats<S>, _) = (index.to_float(), splat(index.simd, period as f32));
    let rest = whole - (whole * (1.0 / period[0])).floor() * period;
    let rest = rest.simd_lt(0.0).select(rest + period, rest);
    rest.simd_ge(period).select(rest - period, rest).to_int()
}
