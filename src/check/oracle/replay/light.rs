//! The equations of light and fog in `docs/arithmetic.md`, over intervals.

use super::{
    allowance::{ATTRIBUTE, SHADER},
    interval::{Interval, Interval3, Rgba, least},
};
use crate::draw::{Cone, Facing, Falloff, Fog, FogCurve, FogMode, Light, Surface};

/// A vector shorter than the root of this has no direction.
const LEAST_SQUARED_LENGTH: f64 = 1e-30;

pub(super) fn normalized(vector: Interval3) -> Interval3 {
    let squared = vector.length_squared();
    if squared.hi <= LEAST_SQUARED_LENGTH {
        return Interval3::ZERO;
    }
    if squared.lo <= LEAST_SQUARED_LENGTH {
        return Interval3([Interval::SIGNED_UNIT; 3]);
    }
    let scaled = vector * squared.through(|squared| 1.0 / squared.sqrt());
    Interval3(scaled.0.map(|axis| axis.clamped(Interval::SIGNED_UNIT).widened(ATTRIBUTE)))
}

/// The light that multiplies a colour, and the highlight that is added to it.
pub(super) fn illuminate(
    lights: &[Light],
    surface: &Surface,
    position: Interval3,
    normal: Interval3,
    to_viewer: Option<Interval3>,
) -> (Interval3, Interval3) {
    let facing = |way: Interval3| match surface.facing {
        Facing::Both => normal.dot(way).abs(),
        _ => normal.dot(way).at_least(0.0),
    };
    let (mut diffuse, mut highlight) = (Interval3::ZERO, Interval3::ZERO);
    for light in lights {
        let (color, to_light, strength) = match *light {
            Light::Ambient { color } => {
                diffuse = diffuse + color.into();
                continue;
            }
            Light::Sky { above, below } => {
                diffuse = diffuse + (Interval3::from(above) + below.into()) * Interval::point(0.5);
                continue;
            }
            Light::Directional { color, direction } => (color, (-direction).into(), Interval::ONE),
            Light::Point { color, position: source, falloff, cone } => {
                let (to_light, strength) =
                    arriving(Interval3::from(source) - position, falloff, cone);
                (color, to_light, strength)
            }
        };
        let color = Interval3::from(color) * strength;
        let incidence =
            if surface.facing == Facing::Light { Interval::ONE } else { facing(to_light) };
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

/// The way to a point light that lies at `offset`, and the share of it that arrives.
pub(super) fn arriving(
    offset: Interval3,
    falloff: Falloff,
    cone: Option<Cone>,
) -> (Interval3, Interval) {
    let squared = offset.length_squared().blurred(ATTRIBUTE).at_least(1e-12);
    let to_light = offset * squared.through(|squared| 1.0 / squared.sqrt());
    let spot = cone.map_or(Interval::ONE, |cone| within(cone, to_light));
    (to_light, squared.through(|squared| reaching(falloff, squared)) * spot)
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
        Falloff::Soft => 2.0 / (1.0 + 0.1 * squared),
        Falloff::SoftBounded { range } => {
            let within = (f64::from(range) * f64::from(range) - squared) / squared;
            reaching(Falloff::Soft, squared) * within.clamp(0.0, 1.0)
        }
        Falloff::Bounded { range } => window(range, 16.0),
    }
}

fn within(cone: Cone, to_light: Interval3) -> Interval {
    let cosine = to_light.dot((-cone.direction).into()).widened(ATTRIBUTE);
    let edge = f64::from((cone.cos_inner - cone.cos_outer).max(0.001));
    ((cosine - cone.cos_outer.into()) * (1.0 / edge)).unit().squared()
}

pub(super) fn fog_amount(fog: &Fog, distance: Interval) -> Interval {
    let share = |value: Interval, [start, end]: [f32; 2]| {
        let length = f64::from(end) - f64::from(start);
        let per_unit = if length == 0.0 { f64::MAX.sqrt() } else { 1.0 / length };
        ((value - start.into()) * per_unit).widened(ATTRIBUTE).unit()
    };
    let smooth = |s: f64| s * s * (3.0 - 2.0 * s);
    let amount = share(distance, [fog.start, fog.end]).through(|s| match fog.curve {
        FogCurve::Linear => s,
        FogCurve::Smooth => smooth(s),
        FogCurve::OutCircle => (s * (2.0 - s)).sqrt(),
        FogCurve::InCircle => 1.0 - (1.0 - s * s).sqrt(),
    });
    fog.window.map_or(amount, |window| share(amount.widened(SHADER), window).through(smooth))
}

pub(super) fn fogged(fog: &Fog, amount: Interval, color: Rgba) -> Rgba {
    let tint = fog.color.to_array().map(|channel| amount * f64::from(channel));
    let clear = amount.complement();
    std::array::from_fn(|c| match (fog.mode, c) {
        (FogMode::Mix, 0..3) => color[c] * clear + tint[c],
        (FogMode::Add, 0..3) => color[c] + tint[c],
        (FogMode::Subtract, 0..3) => color[c] - tint[c],
        (FogMode::Fade, 3) => {
            Interval { lo: least(color[c].lo, clear.lo), hi: least(color[c].hi, clear.hi) }
        }
        _ => color[c],
    })
}
