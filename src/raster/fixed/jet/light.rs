//! One brightness for a point, in 256ths, which then scales each stored channel.

use glam::Vec3;

use super::super::lanes::{LANES, each_lane};
use super::super::light::{Finish, q16};
use super::super::number::{Each, Vector, between};
use super::super::rgb565::{LEVELS, code_of_unit, join, split};
use super::turn::{Turns, q10_direction};
use crate::draw::{DrawList, Light};

/// A frame's lights. Vectors are Q10, and the rest run from 0 to 255.
#[derive(Clone, Default)]
pub(super) struct Lights {
    ambient: [i32; 3],
    pub to_light: Vector,
    pub to_light_in_view: Vector,
    intensity: i32,
    /// A light that the equation has no term for.
    pub unsupported: Option<&'static str>,
}

impl Lights {
    pub(super) fn new(list: &DrawList, camera: &Turns) -> Self {
        let (mut lights, mut ambient, mut directed) = (Self::default(), Vec3::ZERO, false);
        for light in list.lights() {
            match *light {
                Light::Ambient { color } => ambient += color,
                Light::Sky { above, below } => ambient += (above + below) * 0.5,
                Light::Directional { color, direction } if !directed => {
                    directed = true;
                    lights.to_light = q10_direction([-direction.x, -direction.y, direction.z]);
                    lights.to_light_in_view = camera.in_view(lights.to_light);
                    let [r, g, b] = q16(color);
                    lights.intensity = code_of_unit(r.max(g).max(b));
                }
                Light::Directional { .. } => {
                    lights.unsupported = Some("a second directional light")
                }
                Light::Point { .. } => lights.unsupported = Some("a point or spot light"),
            }
        }
        Self { ambient: q16(ambient).each(code_of_unit), ..lights }
    }

    /// The lights on one kind of surface, with the way to the sun in the space of its normals.
    #[inline]
    pub(super) fn on<'a>(&self, finish: &'a Finish, diffuse: i32, to_light: Vector) -> Lit<'a> {
        let [diffuse, specular] = [diffuse, finish.specular].each(code_of_unit);
        Lit { finish, to_light, intensity: self.intensity, diffuse, specular }
    }

    #[inline]
    pub(super) fn ramp(&self, finish: &Finish) -> Ramp {
        Ramp { ambient: self.ambient, most: 255 + code_of_unit(finish.specular) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Lit<'a> {
    pub finish: &'a Finish,
    pub to_light: Vector,
    intensity: i32,
    diffuse: i32,
    specular: i32,
}

impl Lit<'_> {
    /// At a normal within ±2^14, which must be in the camera's space for a highlight.
    #[inline(always)]
    pub(super) fn brightness(&self, normal: Vector) -> i32 {
        let ([x, y, z], to_light) = (normal, self.to_light);
        let cosine = x * to_light[0] + y * to_light[1] + z * to_light[2];
        let facing = (self.finish.incidence(cosine, 1 << 20) >> 12).min(255);
        self.of_shares(facing as u16, between(-z >> 2, 0, 255) as u16).into()
    }

    /// From the normal's shares toward the light and toward the camera, out of 255.
    #[inline(always)]
    pub(super) fn of_shares(&self, facing: u16, toward: u16) -> u16 {
        let times = |product: u16, factor: i32| (product * factor as u16) >> 8;
        let light = times((facing * facing + 128) >> 8, self.intensity);
        let highlight = times(times(times(toward, toward.into()), light.into()), self.intensity);
        times(light, self.diffuse) + times(highlight, self.specular)
    }
}

/// Any colour at every brightness.
#[derive(Clone, Copy)]
pub(super) struct Ramp {
    ambient: [i32; 3],
    most: i32,
}

impl Ramp {
    /// Up to 255 the light scales the colour, and beyond that it whitens it.
    #[inline(always)]
    pub(super) fn at(&self, pixel: u16, brightness: i32) -> u16 {
        let (levels, brightness) = (split(pixel), brightness.max(0));
        join([0, 1, 2].each(
            #[inline(always)]
            |c| {
                let light = (brightness + self.ambient[c]).min(self.most);
                if light > 255 {
                    return levels[c] + (((LEVELS[c] - levels[c]) * (light - 255)) >> 8);
                }
                let product = levels[c] * light;
                (product + 128 + (product >> 8)) >> 8
            },
        ))
    }

    /// The same in 16 bits, with no branch.
    #[inline(always)]
    pub(super) fn at_lanes(&self, pixels: [u16; LANES], brightness: [i16; LANES]) -> [u16; LANES] {
        let channel = |lane: usize, c: usize| {
            let level = split(pixels[lane])[c] as i16;
            let light =
                (between(brightness[lane], 0, 510) + self.ambient[c] as i16).min(self.most as i16);
            let (product, over) = (level * light.min(255), light.max(255) - 255);
            ((product + 128 + (product >> 8)) >> 8) + (((LEVELS[c] as i16 - level) * over) >> 8)
        };
        let r = each_lane(|lane| channel(lane, 0));
        let g = each_lane(|lane| channel(lane, 1));
        let b = each_lane(|lane| channel(lane, 2));
        each_lane(|lane| (r[lane] << 11 | g[lane] << 5 | b[lane]) as u16)
    }
}
