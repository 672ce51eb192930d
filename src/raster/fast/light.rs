//! Light and fog at sixteen points.

use fearless_simd::prelude::*;
use glam::Vec3;

use super::lanes::{Floats, Vectors, at_least, kernel, splat, unit};
use crate::draw::{Cone, Facing, Falloff, Fog, FogCurve, FogMode, Light, Surface};
use crate::raster::channel;
use crate::raster::lighting::{LEAST_CONE_EDGE, LEAST_SQUARED_DISTANCE, LEAST_SQUARED_LENGTH};

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn normalized<S: Simd>(vector: Vectors<S>) -> Vectors<S> {
    let squared = vector.dot(vector);
    let has_direction = squared.simd_gt(LEAST_SQUARED_LENGTH);
    vector.scaled(has_direction.select(1.0 / squared.sqrt(), splat(squared.simd, 0.0)))
}

/// The light that multiplies the colour, and the highlight that is added to it.
#[inline(never)]
pub(super) fn illuminate<S: Simd>(
    lights: &[Light],
    surface: &Surface,
    position: &Vectors<S>,
    normal: &Vectors<S>,
    to_viewer: Option<&Vectors<S>>,
) -> (Vectors<S>, Vectors<S>) {
    let simd = position.0[0].simd;
    kernel!(simd, {
        let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
        let (mut diffuse, mut highlight) = (Vectors([zero; 3]), Vectors([zero; 3]));
        for light in lights {
            let (color, to_light, strength) = match *light {
                Light::Ambient { color } | Light::Sky { above: color, .. } => {
                    diffuse = diffuse + Vectors::splat(simd, color);
                    continue;
                }
                Light::Directional { color, direction } => {
                    (color, Vectors::splat(simd, -direction), one)
                }
                Light::Point { color, position: source, falloff, cone } => {
                    let offset = Vectors::splat(simd, source) - *position;
                    let squared = at_least(offset.dot(offset), LEAST_SQUARED_DISTANCE);
                    let to_light = offset.scaled(1.0 / squared.sqrt());
                    (color, to_light, reaching(falloff, squared) * within(cone, to_light))
                }
            };
            let color = Vectors::splat(simd, color);
            let incidence = if surface.facing == Facing::Light {
                one
            } else {
                facing(surface, *normal, to_light)
            };
            diffuse = diffuse + color.scaled(incidence * strength * surface.diffuse);
            if let Some(&to_viewer) = to_viewer {
                let halfway = normalized(to_light + to_viewer);
                let gloss = power(facing(surface, *normal, halfway), surface.shininess);
                let gloss =
                    incidence.simd_gt(0.0).select(gloss * strength * surface.specular, zero);
                highlight = highlight + color.scaled(gloss);
            }
        }
        (diffuse, highlight)
    })
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn facing<S: Simd>(surface: &Surface, normal: Vectors<S>, way: Vectors<S>) -> Floats<S> {
    let cosine = normal.dot(way);
    at_least(if surface.facing == Facing::Both { cosine.abs() } else { cosine }, 0.0)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn reaching<S: Simd>(falloff: Falloff, squared: Floats<S>) -> Floats<S> {
    match falloff {
        Falloff::None => splat(squared.simd, 1.0),
        Falloff::InverseSquare { range } => {
            unit(1.0 - power(squared / (range * range), 2)) / squared
        }
        // PENDING: `SoftBounded`, and `Sky` above.
        Falloff::Soft | Falloff::SoftBounded { .. } => 2.0 / (squared * 0.1 + 1.0),
        Falloff::Bounded { range } => unit(1.0 - power(squared / (range * range), 16)),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn within<S: Simd>(cone: Option<Cone>, to_light: Vectors<S>) -> Floats<S> {
    let simd = to_light.0[0].simd;
    let Some(cone) = cone else { return splat(simd, 1.0) };
    let edge = channel::at_least(cone.cos_inner - cone.cos_outer, LEAST_CONE_EDGE);
    let share = unit((to_light.dot(Vectors::splat(simd, -cone.direction)) - cone.cos_outer) / edge);
    share * share
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn power<S: Simd>(mut base: Floats<S>, exponent: u16) -> Floats<S> {
    let mut product = splat(base.simd, 1.0);
    for bit in 0..u16::BITS - exponent.leading_zeros() {
        if exponent >> bit & 1 == 1 {
            product *= base;
        }
        base *= base;
    }
    product
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn apply_fog<S: Simd>(
    fog: &Fog,
    distance: Floats<S>,
    rgb: &mut Vectors<S>,
    alpha: &mut Floats<S>,
) {
    let share = unit((distance - fog.start) / (fog.end - fog.start));
    let amount = match fog.curve {
        FogCurve::Linear => share,
        FogCurve::Smooth => share * share * (3.0 - share * 2.0),
        FogCurve::OutCircle => (1.0 - (1.0 - share) * (1.0 - share)).sqrt(),
        FogCurve::InCircle => 1.0 - (1.0 - share * share).sqrt(),
    };
    let tint = Vectors::splat(distance.simd, Vec3::new(fog.color.r, fog.color.g, fog.color.b));
    match fog.mode {
        FogMode::Mix => *rgb = *rgb + (tint - *rgb).scaled(amount),
        FogMode::Add => *rgb = *rgb + tint.scaled(amount),
        FogMode::Subtract => *rgb = *rgb - tint.scaled(amount),
        FogMode::Fade => *alpha = alpha.simd_lt(1.0 - amount).select(*alpha, 1.0 - amount),
    }
}
