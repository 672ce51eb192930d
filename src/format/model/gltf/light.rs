//! `KHR_lights_punctual`.

use std::f32::consts::{FRAC_PI_4, PI};

use glam::Vec3;

use super::{file::File, json::Int};
use crate::{
    draw::{Cone, Falloff, Light},
    format::input::LoadError,
};

/// A light in the file's own units. It is at its node's origin, and shines along -z.
pub(super) struct Punctual {
    /// Linear, from 0 to 1.
    pub color: Vec3,
    /// Lux for a directional light, and candela for any other.
    pub intensity: f32,
    pub shape: Shape,
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Directional,
    Point { range: f32, cone: Option<Cone> },
}

impl Punctual {
    /// The light that node `node` carries, or `None` with a warning if its type is unknown.
    pub fn new(file: &File, node: Int, index: Int) -> Result<Option<Self>, LoadError> {
        let lights = &file.json.extensions.punctual.lights;
        let json = file.item(lights, "light", index, format_args!("nodes[{node}]"))?;
        let at = format_args!("extensions.KHR_lights_punctual.lights[{index}]");
        let color = Vec3::from(file.finite(json.color.unwrap_or([1.0; 3]), at)?);
        let [intensity, inner, outer] = [
            json.intensity.unwrap_or(1.0),
            json.spot.inner_cone_angle.unwrap_or(0.0),
            json.spot.outer_cone_angle.unwrap_or(FRAC_PI_4),
        ];
        file.finite([intensity, inner, outer], at)?;
        // Exporters write a range of 0 for none.
        let range = json.range.map(|r| r as f32).filter(|&r| r > 0.0).unwrap_or(f32::INFINITY);
        let shape = match &*json.kind {
            "directional" => Shape::Directional,
            "point" => Shape::Point { range, cone: None },
            "spot" => {
                let [cos_inner, cos_outer] = [inner.min(outer), outer].map(libm::cosf);
                let cone = Cone { direction: Vec3::NEG_Z, cos_inner, cos_outer };
                Shape::Point { range, cone: Some(cone) }
            }
            kind => {
                file.warn(at, format_args!("a light of type {kind:?} is left out"));
                return Ok(None);
            }
        };
        let color = color.clamp(Vec3::ZERO, Vec3::ONE);
        Ok(Some(Self { color, intensity: intensity.max(0.0), shape }))
    }

    /// At an exposure of 1, where π lux shows a white, matt surface as white.
    pub fn light(&self) -> Light {
        let color = self.color * (self.intensity / PI);
        match self.shape {
            Shape::Directional => Light::Directional { color, direction: Vec3::NEG_Z },
            Shape::Point { range, cone } => {
                let falloff = Falloff::InverseSquare { range };
                Light::Point { color, position: Vec3::ZERO, falloff, cone }
            }
        }
    }
}
