//! The equations of light and fog in `docs/arithmetic.md`, over intervals.

use super::{
    allowance::{ATTRIBUTE, SHADER},
    span::{Rgba, Span, Span3, least},
};
use crate::draw::{Cone, Facing, Falloff, Fog, FogCurve, FogMode, Light, Surface};

/// A vector shorter than the root of this has no direction.
const LEAST_SQUARED_LENGTH: f64 = 1e-30;

pub(super) fn normalized(vector: Span3) -> Span3 {
    let squared = vector.length_squared();
    if squared.hi <= LEAST_SQUARED_LENGTH {
        return Span3::ZERO;
    }
    if squared.lo <= LEAST_SQUARED_LENGTH {
        return Span3([Span::SIGNED_UNIT; 3]);
    }
    let scaled = vector * squared.through(|squared| 1.0 / squared.sqrt());
    Span3(scaled.0.map(|axis| axis.clamped(Span::SIGNED_UNIT).widened(ATTRIBUTE)))
}

/// The light that multiplies a colour, and the highlight that is added to it.
pub(super) fn illuminate(
    lights: &[Light],
    surface: &Surface,
    position: Span3,
    normal: Span3,
    to_viewer: Option<Span3>,
) -> (Span3, Span3) {
    let facing = |way: Span3| match surface.facing {
        Facing::Both => normal.dot(way).abs(),
        _ => normal.dot(way).at_least(0.0),
    };
    let (mut diffuse, mut highlight) = (Span3::ZERO, Span3::ZERO);
    for light in lights {
        let (color, to_light, strength) = match *light {
            Light::Ambient { color } | Light::Sky { above: color, .. } => {
                diffuse = diffuse + color.into();
                continue;
            }
            Light::Directional { color, direction } => (color, (-direction).into(), Span::ONE),
            Light::Point { color, position: source, falloff, cone } => {
                let offset = Span3::from(source) - position;
                let squared = offset.length_squared().blurred(ATTRIBUTE).at_least(1e-12);
                let to_light = offset * squared.through(|squared| 1.0 / squared.sqrt());
                let spot = cone.map_or(Span::ONE, |cone| within(cone, to_light));
                (color, to_light, squared.through(|squared| reaching(falloff, squared)) * spot)
            }
        };
        let color = Span3::from(color) * strength;
        let incidence = if surface.facing == Facing::Light { Span::ONE } else { facing(to_light) };
        diffuse = diffuse + color * (incidence * f64::from(surface.diffuse));
        if let Some(to_viewer) = to_viewer.filter(|_| incidence.hi > 0.0) {
            let aligned = facing(normalized(to_light + to_viewer)).blurred(ATTRIBUTE);
            let gloss =
                aligned.through(|h| libm::pow(least(h, 1.0 + SHADER), surface.shininess.into()));
            let gloss = if incidence.lo > 0.0 { gloss } else { gloss.including(0.0) };
            highlight = highlight + color * (gloss * f64::from(surface.specular));
        }
    }
    (diffuse, highlight)
}

/// Never rises with distance.
fn reaching(falloff: Falloff, squared: f64) -> f64 {
    let window = |range: f32, exponent| {
        let share = squared / (f64::from(range) * f64::from(range));
        (1.0 - libm::pow(share, exponent)).max(0.0)
    };
    match falloff {
        Falloff::None => 1.0,
        Falloff::InverseSquare { range } => window(range, 2.0) / squared,
        // PENDING: `SoftBounded`, and `Sky` above.
        Falloff::Soft | Falloff::SoftBounded { .. } => 2.0 / (1.0 + 0.1 * squared),
        Falloff::Bounded { range } => window(range, 16.0),
    }
}

fn within(cone: Cone, to_light: Span3) -> Span {
    let cosine = to_light.dot((-cone.direction).into()).widened(ATTRIBUTE);
    let edge = f64::from((cone.cos_inner - cone.cos_outer).max(0.001));
    ((cosine - cone.cos_outer.into()) * (1.0 / edge)).unit().squared()
}

pub(super) fn fog_amount(fog: &Fog, distance: Span) -> Span {
    let length = f64::from(fog.end) - f64::from(fog.start);
    let per_unit = if length == 0.0 { f64::MAX.sqrt() } else { 1.0 / length };
    let share = ((distance - fog.start.into()) * per_unit).widened(ATTRIBUTE).unit();
    share.through(|s| match fog.curve {
        FogCurve::Linear => s,
        FogCurve::Smooth => s * s * (3.0 - 2.0 * s),
        FogCurve::OutCircle => (s * (2.0 - s)).sqrt(),
        FogCurve::InCircle => 1.0 - (1.0 - s * s).sqrt(),
    })
}

pub(super) fn fogged(fog: &Fog, amount: Span, color: Rgba) -> Rgba {
    let tint = fog.color.to_array().map(|channel| amount * f64::from(channel));
    let clear = amount.complement();
    std::array::from_fn(|c| match (fog.mode, c) {
        (FogMode::Mix, 0..3) => color[c] * clear + tint[c],
        (FogMode::Add, 0..3) => color[c] + tint[c],
        (FogMode::Subtract, 0..3) => color[c] - tint[c],
        (FogMode::Fade, 3) => {
            Span { lo: least(color[c].lo, clear.lo), hi: least(color[c].hi, clear.hi) }
        }
        _ => color[c],
    })
}
