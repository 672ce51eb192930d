//! Light and fog at one point.

use glam::{Vec3, Vec4};

use crate::draw::{Cone, Facing, Falloff, Fog, FogCurve, FogMode, Light, Surface};
use crate::raster::channel::{at_least, at_most, unit};
use crate::raster::lighting::{LEAST_CONE_EDGE, LEAST_SQUARED_DISTANCE, LEAST_SQUARED_LENGTH};

/// The unit vector along `vector`, or zero if it has no direction.
pub(super) fn normalized(vector: Vec3) -> Vec3 {
    let squared = vector.dot(vector);
    vector * if squared > LEAST_SQUARED_LENGTH { 1.0 / squared.sqrt() } else { 0.0 }
}

/// The light that multiplies the colour at a point, and the highlight that is added to it. There
/// is a highlight only where the way to the viewer is given.
pub(super) fn illuminate(
    lights: &[Light],
    surface: &Surface,
    position: Vec3,
    normal: Vec3,
    to_viewer: Option<Vec3>,
) -> (Vec3, Vec3) {
    let facing = |way: Vec3| match surface.facing {
        Facing::Both => at_least(normal.dot(way).abs(), 0.0),
        Facing::Seen | Facing::Normal | Facing::Light => at_least(normal.dot(way), 0.0),
    };
    let (mut diffuse, mut highlight) = (Vec3::ZERO, Vec3::ZERO);
    for light in lights {
        let (color, to_light, strength) = match *light {
            Light::Ambient { color } | Light::Sky { above: color, .. } => {
                diffuse += color;
                continue;
            }
            Light::Directional { color, direction } => (color, -direction, 1.0),
            Light::Point { color, position: source, falloff, cone } => {
                let offset = source - position;
                let squared = at_least(offset.dot(offset), LEAST_SQUARED_DISTANCE);
                let to_light = offset * (1.0 / squared.sqrt());
                let spot = cone.map_or(1.0, |cone| within(cone, to_light));
                (color, to_light, reaching(falloff, squared) * spot)
            }
        };
        let incidence = if surface.facing == Facing::Light { 1.0 } else { facing(to_light) };
        diffuse += color * (incidence * strength * surface.diffuse);
        if let Some(to_viewer) = to_viewer {
            let gloss = power(facing(normalized(to_light + to_viewer)), surface.shininess);
            highlight +=
                color * if incidence > 0.0 { gloss * strength * surface.specular } else { 0.0 };
        }
    }
    (diffuse, highlight)
}

fn reaching(falloff: Falloff, squared_distance: f32) -> f32 {
    let window =
        |range: f32, exponent| unit(1.0 - power(squared_distance / (range * range), exponent));
    match falloff {
        Falloff::None => 1.0,
        Falloff::InverseSquare { range } => window(range, 2) / squared_distance,
        // PENDING: `SoftBounded`, and `Sky` above.
        Falloff::Soft | Falloff::SoftBounded { .. } => 2.0 / (squared_distance * 0.1 + 1.0),
        Falloff::Bounded { range } => window(range, 16),
    }
}

fn within(cone: Cone, to_light: Vec3) -> f32 {
    let edge = at_least(cone.cos_inner - cone.cos_outer, LEAST_CONE_EDGE);
    let share = unit((to_light.dot(-cone.direction) - cone.cos_outer) / edge);
    share * share
}

/// By squaring, from the exponent's lowest bit.
fn power(mut base: f32, mut exponent: u16) -> f32 {
    let mut product = 1.0;
    while exponent != 0 {
        if exponent & 1 == 1 {
            product *= base;
        }
        base *= base;
        exponent >>= 1;
    }
    product
}

pub(super) fn apply_fog(fog: &Fog, distance: f32, color: Vec4) -> Vec4 {
    let share = unit((distance - fog.start) / (fog.end - fog.start));
    let amount = match fog.curve {
        FogCurve::Linear => share,
        FogCurve::Smooth => share * share * (3.0 - share * 2.0),
        FogCurve::OutCircle => (1.0 - (1.0 - share) * (1.0 - share)).sqrt(),
        FogCurve::InCircle => 1.0 - (1.0 - share * share).sqrt(),
    };
    let (rgb, tint) = (color.truncate(), Vec3::new(fog.color.r, fog.color.g, fog.color.b));
    match fog.mode {
        FogMode::Mix => (rgb + (tint - rgb) * amount).extend(color.w),
        FogMode::Add => (rgb + tint * amount).extend(color.w),
        FogMode::Subtract => (rgb - tint * amount).extend(color.w),
        FogMode::Fade => rgb.extend(at_most(color.w, 1.0 - amount)),
    }
}
