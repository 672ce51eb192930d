//! Texture sampling, one sample at a time.

use super::shading::interpolate::Coordinates;
use super::shading::number::{Rgba, mix};
use super::shading::texture::{
    BILINEAR_OFFSET, Detail, POSITION_RANGE, SUBTEXELS, Sampling, intensity, nearest_offset,
    position, weigh,
};
use crate::draw::{Color, ColorSpace, CustomShader, Fragment, Texture, Wrap};

/// The texel that stands at `index` along a side of `count` texels.
pub(super) fn wrap(mode: Wrap, index: i32, count: i32) -> i32 {
    match mode {
        Wrap::Repeat => index.rem_euclid(count),
        Wrap::Clamp => index.clamp(0, count - 1),
        Wrap::Mirror => {
            let index = index.rem_euclid(2 * count);
            index.min(2 * count - 1 - index)
        }
    }
}

/// A texel's four channels in the working space, from 0 to 65,535.
#[inline]
pub(super) fn widen(wide_codes: &[u16; 256], [r, g, b, a]: [u8; 4]) -> [u16; 4] {
    [wide_codes[r as usize], wide_codes[g as usize], wide_codes[b as usize], u16::from(a) * 257]
}

/// A texture as one pixel samples it.
pub(super) struct Sampler<'a> {
    texture: &'a Texture,
    space: ColorSpace,
    detail: Detail<f32>,
    falling: [bool; 2],
}

impl<'a> Sampler<'a> {
    pub fn new(
        texture: &'a Texture,
        space: ColorSpace,
        coordinates: &Coordinates<f32>,
        falling: [bool; 2],
    ) -> Self {
        let sampling = Sampling::of(texture);
        let detail = Detail::new(sampling, sampling.squared_step(coordinates));
        Self { texture, space, detail, falling }
    }

    pub fn sample(&self, uv: [f32; 2]) -> Rgba<f32> {
        let Detail { level, share, .. } = self.detail;
        let mut filtered = self.filter(level as usize, uv);
        if share > 0.0 {
            let next = self.filter(level as usize + 1, uv);
            filtered = core::array::from_fn(|i| mix(filtered[i], next[i], share));
        }
        core::array::from_fn(|channel| intensity(filtered[channel], channel, true))
    }

    /// A nearest sample is a bilinear one that gives its second texels no weight.
    fn filter(&self, level: usize, uv: [f32; 2]) -> Rgba<f32> {
        let (texture, image) = (self.texture, self.texture.level(self.space, level));
        let (width, height) = (image.size().width() as i32, image.size().height() as i32);
        let texel = |column: i32, row: i32| {
            let at =
                wrap(texture.wrap_v, row, height) * width + wrap(texture.wrap_u, column, width);
            widen(texture.space(self.space).wide_codes(), image.pixels()[at as usize])
        };
        let locate = |axis: usize, count: i32| {
            let bilinear = self.detail.bilinear;
            let offset =
                if bilinear { BILINEAR_OFFSET } else { nearest_offset(0.0, self.falling[axis]) };
            let steps = position(uv[axis], count, offset, [-POSITION_RANGE, POSITION_RANGE]) as i32;
            let weight = if bilinear { steps.rem_euclid(SUBTEXELS) } else { 0 };
            (steps.div_euclid(SUBTEXELS), weight as f32)
        };
        let ((x, across), (y, down)) = (locate(0, width), locate(1, height));
        let [a, b, c, d] = [texel(x, y), texel(x + 1, y), texel(x, y + 1), texel(x + 1, y + 1)];
        let row = |left: u16, right: u16| weigh(f32::from(left), f32::from(right), across);
        core::array::from_fn(|i| weigh(row(a[i], b[i]), row(c[i], d[i]), down))
    }
}

/// Runs a caller's shader on one fragment. It samples with the filter and levels that the pixel
/// chose.
pub(super) fn run_shader(
    shader: &CustomShader,
    sampler: Option<Sampler<'_>>,
    pixel: [u32; 2],
    color: [f32; 4],
    uv: [f32; 2],
) -> Option<[f32; 4]> {
    let sample = &|uv| sampler.as_ref().map_or(Color::WHITE, |sampler| sampler.sample(uv).into());
    let fragment = Fragment { pixel, color: color.into(), uv, uniforms: &shader.uniforms, sample };
    shader.program.shade(&fragment).map(Color::to_array)
}
