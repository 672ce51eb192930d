//! Which levels and texels a sample reads, and how they are weighed.

use super::interpolate::Coordinates;
use super::number::Real;
use crate::draw::{Filter, Mipmaps, Texture};
use crate::raster::triangle::SUBPIXELS;

/// Steps of the sampling grid in a texel.
pub(in crate::raster) const SUBTEXELS: i32 = 256;
/// Positions on that grid are clamped to this, which leaves room in 32 bits.
pub(in crate::raster) const POSITION_RANGE: f32 = (1 << 30) as f32;
/// Steps of the level of detail from one level to the next.
const LEVEL_STEPS: f32 = 256.0;
/// A filtered channel at full intensity: a 16-bit texel times the two sides' weights.
const FILTERED_ONE: f32 = 65_535.0 * (SUBTEXELS * SUBTEXELS) as f32;

/// What `position` adds for the bilinear filter, whose first texel's centre lies half a texel back.
pub(in crate::raster) const BILINEAR_OFFSET: f32 = 0.5 - (SUBTEXELS / 2) as f32;

/// What `position` adds for the nearest filter.
///
/// A pixel's centre on a triangle's top or left edge belongs to it, so a sample on the border of
/// two texels takes the one that lies right and down on the screen. Then a flipped or turned sprite
/// at half a pixel stays within its own texels.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::raster) fn nearest_offset<R: Real>(like: R, falling: R::Mask) -> R {
    R::select(falling, like.constant(-0.5), like.constant(0.5))
}

/// A coordinate on the sampling grid of a side of `count` texels: a whole number within `range`.
/// Over [`SUBTEXELS`] it gives the first texel, and what is left is the weight of the second.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::raster) fn position<R: Real>(
    coordinate: R,
    count: i32,
    offset: R,
    range: [f32; 2],
) -> R {
    (coordinate * (count * SUBTEXELS) as f32 + offset).at_least(range[0]).at_most(range[1]).floor()
}

/// Weighs two texels or rows. Two texels give a whole number below 2^24, so 16-bit lanes can work
/// that out exactly.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::raster) fn weigh<R: Real>(first: R, second: R, weight: R) -> R {
    first * (weight.constant(SUBTEXELS as f32) - weight) + second * weight
}

/// A filtered channel, from 0 to 1. `weighed` says whether [`weigh`] has scaled it, twice.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::raster) fn intensity<R: Real>(value: R, channel: usize, weighed: bool) -> R {
    let one = if weighed { FILTERED_ONE } else { 65_535.0 };
    // Alpha is divided, so that it meets a threshold such as 204/255 exactly.
    if channel == 3 { value / one } else { value * (1.0 / one) }
}

/// Whether a sample depends on how fast its coordinates change.
pub(in crate::raster) fn needs_steps(texture: &Texture) -> bool {
    texture.min_filter != texture.mag_filter || texture.mipmaps != Mipmaps::None
}

/// What the level of detail takes from a texture.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::raster) struct Sampling {
    /// Minifying, and magnifying.
    filters: (Filter, Filter),
    mipmaps: Mipmaps,
    needs_steps: bool,
    last_level: f32,
    /// From a change of coordinates for a grid step, to texels for a pixel.
    scale: [f32; 2],
}

impl Sampling {
    pub fn of(texture: &Texture) -> Self {
        let size = texture.image.size();
        Self {
            filters: (texture.min_filter, texture.mag_filter),
            mipmaps: texture.mipmaps,
            needs_steps: needs_steps(texture),
            last_level: (texture.level_count() - 1) as f32,
            scale: [size.width(), size.height()].map(|side| side as f32 * SUBPIXELS as f32),
        }
    }

    /// The square of a pixel's longer step, in texels. It is at least 1, as where the texture is
    /// magnified.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn squared_step<R: Real>(self, coordinates: &Coordinates<R>) -> R {
        let mut squares = coordinates.uv;
        if !self.needs_steps {
            return squares[0].constant(1.0);
        }
        for (square, [u, v]) in squares.iter_mut().zip(coordinates.steps) {
            let (across, down) = (u * self.scale[0], v * self.scale[1]);
            *square = across * across + down * down;
        }
        squares[0].greater_of(squares[1]).at_least(1.0)
    }
}

/// The filter and the levels that a pixel reads.
#[derive(Clone, Copy)]
pub(in crate::raster) struct Detail<R: Real> {
    pub bilinear: R::Mask,
    pub level: R,
    /// The share of the next level.
    pub share: R,
}

impl<R: Real> Detail<R> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(sampling: Sampling, squared_step: R) -> Self {
        let (zero, lambda) = (squared_step.constant(0.0), lambda(squared_step));
        let (minified, last) = (lambda.above(0.0), sampling.last_level);
        let bilinear = match sampling.filters {
            (Filter::Bilinear, Filter::Bilinear) => minified | !minified,
            (Filter::Bilinear, Filter::Nearest) => minified,
            (Filter::Nearest, Filter::Bilinear) => !minified,
            (Filter::Nearest, Filter::Nearest) => minified & !minified,
        };
        let between = match sampling.mipmaps {
            Mipmaps::None => zero,
            Mipmaps::Nearest => (lambda + (0.5 - 1.0 / LEVEL_STEPS)).floor().at_most(last),
            Mipmaps::Linear => lambda.at_most(last),
        };
        Self { bilinear, level: between.floor(), share: between - between.floor() }
    }
}

/// The level of detail, or 0 where the texture is magnified.
#[cfg_attr(not(debug_assertions), inline(always))]
fn lambda<R: Real>(squared_step: R) -> R {
    let squared = squared_step.at_most(1e30);
    (log2(squared) * (LEVEL_STEPS / 2.0) + 0.5).floor() * (1.0 / LEVEL_STEPS)
}

/// Within 0.002, and exact for powers of two.
#[cfg_attr(not(debug_assertions), inline(always))]
fn log2<R: Real>(value: R) -> R {
    let (exponent, mantissa) = value.exponent_and_mantissa();
    let part = mantissa - 1.0;
    ((part * 0.156_386_1 - 0.577_250_7) * part + 1.420_864_6) * part + exponent
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_logarithm_stays_within_its_stated_error() {
        for value in (1000..9000).map(|step| step as f32 / 1000.0) {
            assert!((super::log2(value) - libm::log2f(value)).abs() < 0.002);
        }
    }
}
