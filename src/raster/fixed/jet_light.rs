//! Light by the jet convention: one brightness for a point, in 256ths, which then scales each
//! stored channel.

use glam::Vec3;

use super::light::{Finish, q16};
use super::number::{Each, Vector, dot, mul, unit};
use super::rgb565::{LEVELS, code_of_unit, split};
use crate::draw::{DrawList, Light};

/// A frame's lights. Vectors are Q10, and the rest run from 0 to 255.
#[derive(Default)]
pub(super) struct JetLights {
    ambient: [i32; 3],
    to_light: Vector,
    /// May pass 255, up to 1,023.
    intensity: i32,
    /// From the scene toward the camera, along its axis.
    backward: Vector,
    /// A light that the equation has no term for.
    pub unsupported: Option<&'static str>,
}

fn q10(unit: Vector) -> Vector {
    unit.each(|value| value / 64)
}

impl JetLights {
    pub(super) fn new(list: &DrawList) -> Self {
        let backward = q10(unit(q16(list.view().world_to_view.matrix3.row(2))));
        let (mut lights, mut ambient, mut directed) =
            (Self { backward, ..Self::default() }, Vec3::ZERO, false);
        for light in list.lights() {
            match *light {
                // PENDING: `Sky`, `SoftBounded` and `Pbr` in this file.
                Light::Ambient { color } | Light::Sky { above: color, .. } => ambient += color,
                Light::Directional { color, direction } if !directed => {
                    directed = true;
                    lights.to_light = q10(unit(q16(-direction)));
                    let [r, g, b] = q16(color);
                    lights.intensity = mul(r.max(g).max(b), 255).clamp(0, 1023);
                }
                Light::Directional { .. } => {
                    lights.unsupported = Some("a second directional light")
                }
                Light::Point { .. } => lights.unsupported = Some("a point or spot light"),
            }
        }
        Self { ambient: q16(ambient).each(code_of_unit), ..lights }
    }

    /// The brightness of a surface with this Q16 unit normal, in Q16 and below 2^29.
    pub(super) fn brightness(&self, finish: &Finish, normal: Vector) -> i32 {
        let normal = q10(normal);
        let facing = (finish.incidence(dot(normal, self.to_light) as i32, 1 << 20) >> 12).min(255);
        let light = (((facing * facing + 128) >> 8) * self.intensity) >> 8;
        let toward = ((dot(normal, self.backward) >> 12) as i32).clamp(0, 255);
        let factors = [toward, light, self.intensity, code_of_unit(finish.specular)];
        let highlight = factors.into_iter().fold(toward, |product, factor| (product * factor) >> 8);
        (((light * code_of_unit(finish.diffuse)) >> 8) + highlight) << 16
    }

    pub(super) fn ramp(&self, finish: &Finish, pixel: u16) -> Ramp {
        let (levels, ambient) = (split(pixel), self.ambient);
        let most = 255 + code_of_unit(finish.specular) as i16;
        Ramp {
            levels: levels.each(|level| level as i16),
            ambient: ambient.each(|light| light as i16),
            most,
        }
    }
}

/// One colour at every brightness.
pub(super) struct Ramp {
    levels: [i16; 3],
    ambient: [i16; 3],
    most: i16,
}

impl Ramp {
    /// Up to 255 the light scales the colour, and beyond that it whitens it.
    #[inline(always)]
    pub(super) fn at(&self, brightness: i32) -> u16 {
        let channel = |c: usize| {
            let light =
                (((brightness >> 16) as i16).clamp(0, 511) + self.ambient[c]).min(self.most);
            let product = self.levels[c] * light.min(255);
            let whitened = (LEVELS[c] as i16 - self.levels[c]) * (light - 255).max(0);
            (((product + 128 + (product >> 8)) >> 8) + (whitened >> 8)) as u16
        };
        channel(0) << 11 | channel(1) << 5 | channel(2)
    }
}
