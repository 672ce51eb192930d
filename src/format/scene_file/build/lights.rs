//! Lights.

use glam::Vec3;

use crate::draw::{ColorSpace, Cone, Falloff, Light};
use crate::format::scene_file::json::Result;
use crate::format::scene_file::spec::jet::Terms;
use crate::format::scene_file::spec::setting::{self, Glow, LightKind};
use crate::format::scene_file::spec::value::Color;

pub fn light(spec: &setting::Light, space: ColorSpace, terms: Terms) -> Result<Light> {
    let scaled = |color: Color, intensity: f32| match color.rgb(space) * intensity {
        color if color.is_finite() => Ok(color),
        _ => spec.at.fail("the light's intensity is too large"),
    };
    let color =
        |glow: &Glow| scaled(glow.color, glow.intensity.map_or(1.0, |own| terms.share(own.0)));
    let unit = |direction: Vec3| {
        let unit = direction.as_dvec3().try_normalize();
        unit.map(|unit| unit.as_vec3()).ok_or_else(|| spec.at.fault("`direction` must not be zero"))
    };
    let point = |point: &setting::Point, cone| {
        let (position, falloff) = (terms.vector(point.position), falloff(point)?);
        Ok(Light::Point { color: color(&point.glow)?, position, falloff, cone })
    };
    match &spec.kind {
        Some(LightKind::Ambient(glow)) => Ok(Light::Ambient { color: color(glow)? }),
        Some(LightKind::Sky(sky)) => Ok(Light::Sky {
            above: scaled(sky.above, sky.intensity.0)?,
            below: scaled(sky.below, sky.intensity.0)?,
        }),
        Some(LightKind::Directional(sun)) => Ok(Light::Directional {
            color: color(&sun.glow)?,
            direction: unit(direction(sun, terms)?)?,
        }),
        Some(LightKind::Point(bulb)) => point(bulb, None),
        Some(LightKind::Spot(spot)) => {
            let angles = [spot.inner_angle, spot.outer_angle];
            if ![0.0, angles[0], angles[1], 180.0].is_sorted() {
                return spot.at.fail("expected 0 <= `inner_angle` <= `outer_angle` <= 180");
            }
            let [cos_inner, cos_outer] =
                angles.map(|a| libm::cos(f64::from(a).to_radians()) as f32);
            point(
                &spot.point,
                Some(Cone { direction: unit(terms.vector(spot.direction))?, cos_inner, cos_outer }),
            )
        }
        None => spec.at.fail("the light has no kind"),
    }
}

fn direction(spec: &setting::Directional, terms: Terms) -> Result<Vec3> {
    match (spec.direction, spec.azimuth, spec.elevation) {
        (given, None, None) => Ok(given.map_or(Vec3::NEG_Z, |own| terms.vector(own))),
        (None, azimuth, elevation) => {
            let towards = terms.towards(azimuth.unwrap_or(0.0), elevation.unwrap_or(0.0));
            Ok(terms.vector(Vec3::ZERO - towards))
        }
        _ => spec.at.fail("give `direction`, or `azimuth` and `elevation`, not both"),
    }
}

fn falloff(spec: &setting::Point) -> Result<Falloff> {
    match (spec.falloff.map(|falloff| falloff.0), spec.range) {
        (None | Some(Falloff::InverseSquare { .. }), range) => {
            Ok(Falloff::InverseSquare { range: range.map_or(f32::INFINITY, |range| range.0) })
        }
        (Some(Falloff::Bounded { .. }), Some(range)) => Ok(Falloff::Bounded { range: range.0 }),
        (Some(Falloff::Bounded { .. }), None) => spec.at.fail("a `bounded` light needs a `range`"),
        (Some(Falloff::SoftBounded { .. }), Some(range)) => {
            Ok(Falloff::SoftBounded { range: range.0 })
        }
        (Some(Falloff::SoftBounded { .. }), None) => {
            spec.at.fail("a `soft_bounded` light needs a `range`")
        }
        (Some(_), Some(range)) => {
            range.at.fail("`range` goes with `inverse_square`, `soft_bounded` or `bounded`")
        }
        (Some(falloff), None) => Ok(falloff),
    }
}
