//! The light that reaches a point, and what a matt or Phong surface makes of it.

use glam::Vec3;

use super::number::{Real, Vector, power, unit};
use crate::draw::{Cone, Facing, Falloff, Light, Surface};

/// A point light counts as at least this far away, squared.
const LEAST_SQUARED_DISTANCE: f32 = 1e-12;
/// A spot light's edge is at least this wide, as a difference of cosines. glTF suggests it.
const LEAST_CONE_EDGE: f32 = 0.001;

/// One light, as a point receives it.
pub(super) enum Arrival<R> {
    /// From all around: `mean + slope y` along a unit vector of height y.
    Around {
        mean: Vec3,
        slope: Vec3,
    },
    Ray {
        color: Vector<R>,
        to_light: Vector<R>,
        strength: R,
    },
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn arrival<R: Real>(light: &Light, position: Vector<R>) -> Arrival<R> {
    let one = position.0[0].constant(1.0);
    let (color, to_light, strength) = match *light {
        Light::Ambient { color } => return Arrival::Around { mean: color, slope: Vec3::ZERO },
        Light::Sky { above, below } => {
            return Arrival::Around { mean: (above + below) * 0.5, slope: (above - below) * 0.5 };
        }
        Light::Directional { color, direction } => (color, Vector::constant(one, -direction), one),
        Light::Point { color, position: source, falloff, cone } => {
            let offset = Vector::constant(one, source) - position;
            let squared = offset.dot(offset).at_least(LEAST_SQUARED_DISTANCE);
            let to_light = offset.scaled(squared.sqrt().inverse());
            (color, to_light, reaching(falloff, squared) * within(cone, to_light))
        }
    };
    Arrival::Ray { color: Vector::constant(one, color), to_light, strength }
}

/// The light that multiplies the colour at a point, and the highlight that is added to it. There
/// is a highlight only where the way to the viewer is given.
#[inline(never)]
pub(super) fn illuminate<R: Real>(
    lights: &[Light],
    surface: &Surface,
    position: &Vector<R>,
    normal: &Vector<R>,
    to_viewer: Option<&Vector<R>>,
) -> (Vector<R>, Vector<R>) {
    position.0[0].kernel(
        #[cfg_attr(not(debug_assertions), inline(always))]
        || {
            let zero = position.0[0].constant(0.0);
            let (mut diffuse, mut highlight) = (Vector([zero; 3]), Vector([zero; 3]));
            for light in lights {
                let (color, to_light, strength) = match arrival(light, *position) {
                    Arrival::Ray { color, to_light, strength } => (color, to_light, strength),
                    Arrival::Around { mean, .. } => {
                        diffuse = diffuse + Vector::constant(zero, mean);
                        continue;
                    }
                };
                let incidence = match surface.facing {
                    Facing::Light => zero.constant(1.0),
                    _ => facing(surface, *normal, to_light),
                };
                diffuse = diffuse + color.scaled(incidence * strength * surface.diffuse);
                if let Some(&to_viewer) = to_viewer {
                    let halfway = (to_light + to_viewer).normalized();
                    let gloss = power(facing(surface, *normal, halfway), surface.shininess);
                    let gloss = gloss * strength * surface.specular;
                    highlight =
                        highlight + color.scaled(R::select(incidence.above(0.0), gloss, zero));
                }
            }
            (diffuse, highlight)
        },
    )
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn facing<R: Real>(surface: &Surface, normal: Vector<R>, way: Vector<R>) -> R {
    let cosine = normal.dot(way);
    if surface.facing == Facing::Both { cosine.abs() } else { cosine }.at_least(0.0)
}

/// The share of a point light that reaches this squared distance.
#[cfg_attr(not(debug_assertions), inline(always))]
fn reaching<R: Real>(falloff: Falloff, squared: R) -> R {
    match falloff {
        Falloff::None => squared.constant(1.0),
        Falloff::InverseSquare { range } => window(squared, range, 2) / squared,
        Falloff::Soft => soft(squared),
        Falloff::SoftBounded { range } => {
            soft(squared) * unit((squared.constant(range * range) - squared) / squared)
        }
        Falloff::Bounded { range } => window(squared, range, 16),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn window<R: Real>(squared: R, range: f32, exponent: u16) -> R {
    unit(power(squared / (range * range), exponent).complement())
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn soft<R: Real>(squared: R) -> R {
    squared.constant(2.0) / (squared * 0.1 + 1.0)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn within<R: Real>(cone: Option<Cone>, to_light: Vector<R>) -> R {
    let one = to_light.0[0].constant(1.0);
    let Some(cone) = cone else { return one };
    let edge = (cone.cos_inner - cone.cos_outer).at_least(LEAST_CONE_EDGE);
    let share =
        unit((to_light.dot(Vector::constant(one, -cone.direction)) - cone.cos_outer) / edge);
    share * share
}
