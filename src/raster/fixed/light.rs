//! Light at one point, by the standard convention: the reference's equations in Q16.

use alloc::vec::Vec;

use glam::Vec3;

use super::mesh::POSITION_BITS;
use super::number::{
    Each, ONE, Scale, Vector, clamp_unit, cosine, difference, dot, exponent_above_all, mul,
    quantise, saturate, sum, unit,
};
use crate::draw::{self, DrawList, Facing, Falloff, Light, Projection, Surface};

pub(super) fn q16(vector: Vec3) -> Vector {
    vector.to_array().each(|value| quantise(value, 16))
}

fn add(total: Vector, light: Vector, share: i32) -> Vector {
    [0, 1, 2].each(|c| sum(total[c], mul(light[c], share)))
}

/// How a surface takes light, in Q16.
#[derive(Clone, Copy)]
pub(super) struct Finish {
    pub facing: Facing,
    pub diffuse: i32,
    pub specular: i32,
    shininess: u16,
    pub emissive: Vector,
}

impl Finish {
    pub(super) fn new(surface: &Surface) -> Self {
        Self {
            facing: surface.facing,
            diffuse: quantise(surface.diffuse, 16),
            specular: quantise(surface.specular, 16),
            shininess: surface.shininess,
            emissive: q16(surface.emissive),
        }
    }

    /// How squarely the surface faces a light, given the cosine to it and the value for 1.
    #[inline(always)]
    pub(super) fn incidence(&self, cosine: i32, one: i32) -> i32 {
        match self.facing {
            Facing::Seen | Facing::Normal => cosine.max(0),
            Facing::Both => cosine.abs(),
            Facing::Light => one,
        }
    }

    /// A colour under `light`, with the surface's own glow.
    #[inline]
    pub(super) fn lit(&self, color: Vector, light: Vector) -> Vector {
        [0, 1, 2].each(|c| sum(mul(color[c], light[c]), self.emissive[c]))
    }

    fn gloss(&self, normal: Vector, halfway: Vector) -> i32 {
        let cosine = dot(normal, halfway) >> 2;
        let cosine = if self.facing == Facing::Both { cosine.abs() } else { cosine.max(0) };
        power(cosine, self.shininess)
    }
}

/// A Q30 base, taken as at most 1, to a power, in Q16.
fn power(base: i64, mut exponent: u16) -> i32 {
    let (mut base, mut product) = (base.min(1 << 30), 1_i64 << 30);
    while exponent != 0 {
        if exponent & 1 == 1 {
            product = (product * base) >> 30;
        }
        base = (base * base) >> 30;
        exponent >>= 1;
    }
    (product >> 14) as i32
}

/// A point in the world, with at most [`Lights::position_bits`] fraction bits.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub position: Vector,
    pub bits: i32,
}

/// A frame's lights.
#[derive(Default)]
pub(super) struct Lights {
    ambient: Vector,
    lamps: Vec<Lamp>,
    /// The fraction bits of the lamps' positions and the eye's.
    pub position_bits: i32,
    /// Whether any light depends on position.
    pub are_local: bool,
    /// The eye's position under perspective, and else the way to it.
    eye: Vector,
    perspective: bool,
}

enum Lamp {
    Distant { color: Vector, to_light: Vector },
    Local(LocalLamp),
}

pub(super) type NewLamp = fn(Vec3, Vector, Falloff, Option<draw::Cone>) -> LocalLamp;
pub(super) type Phong = fn(&Lights, &Finish, Place, Vector, Vector) -> Vector;

pub(super) struct LocalLamp {
    /// A pointer, so that it is linked only with [`LocalLamp::new`].
    arriving: fn(&Self, Vector, i32) -> (Vector, Vector),
    /// At most 1, and `strength` has the rest: an inverse square can bring any value into range.
    color: Vector,
    strength: Scale,
    position: Vector,
    falloff: Falloff,
    per_squared_range: Scale,
    cone: Option<Cone>,
}

struct Cone {
    backward: Vector,
    cos_outer: i32,
    per_edge: i32,
}

impl Lights {
    /// Takes the list's lights, and keeps its storage.
    pub(super) fn load(&mut self, list: &DrawList, new_lamp: Option<NewLamp>) {
        let (view, eye) = (list.view(), list.view().eye());
        let positions = list.lights().iter().filter_map(|light| match light {
            Light::Point { position, .. } => Some(*position),
            Light::Ambient { .. } | Light::Sky { .. } | Light::Directional { .. } => None,
        });
        self.are_local = positions.clone().next().is_some();
        let reach = positions.fold(eye.abs(), |reach, position| reach.max(position.abs()));
        let bits = POSITION_BITS - exponent_above_all(&[reach.to_array()]);
        let place = |position: Vec3| position.to_array().each(|value| quantise(value, bits));
        self.position_bits = bits;
        self.perspective = matches!(view.projection, Projection::Perspective { .. });
        self.eye =
            if self.perspective { place(eye) } else { q16(view.world_to_view.matrix3.row(2)) };
        self.ambient = [0; 3];
        self.lamps.clear();
        for light in list.lights() {
            match *light {
                Light::Ambient { color } => self.ambient = add(self.ambient, q16(color), ONE),
                Light::Sky { above, below } => {
                    self.ambient = add(self.ambient, q16((above + below) * 0.5), ONE)
                }
                Light::Directional { color, direction } => {
                    self.lamps
                        .push(Lamp::Distant { color: q16(color), to_light: unit(q16(-direction)) });
                }
                Light::Point { color, position, falloff, cone } => {
                    let lamp = new_lamp.map(|new| new(color, place(position), falloff, cone));
                    self.lamps.extend(lamp.map(Lamp::Local));
                }
            }
        }
    }

    /// The light that multiplies the colour at a point.
    pub(super) fn diffuse(&self, finish: &Finish, place: Place, normal: Vector) -> Vector {
        self.lamps.iter().fold(self.ambient, |sum, lamp| {
            let (light, to_light) = self.arriving(lamp, place);
            add(sum, light, mul(finish.incidence(cosine(normal, to_light), ONE), finish.diffuse))
        })
    }

    /// A colour under every light, with Blinn's highlights.
    pub(super) fn phong(
        &self,
        finish: &Finish,
        place: Place,
        normal: Vector,
        color: Vector,
    ) -> Vector {
        let to_viewer = (finish.specular > 0).then(|| match self.perspective {
            true => unit(self.way_to(self.eye, place)),
            false => self.eye,
        });
        let (mut diffuse, mut highlight) = (self.ambient, [0; 3]);
        for lamp in &self.lamps {
            let (light, to_light) = self.arriving(lamp, place);
            let incidence = finish.incidence(cosine(normal, to_light), ONE);
            diffuse = add(diffuse, light, mul(incidence, finish.diffuse));
            if let Some(to_viewer) = to_viewer.filter(|_| incidence > 0) {
                let halfway = unit(add(to_light, to_viewer, ONE));
                highlight =
                    add(highlight, light, mul(finish.gloss(normal, halfway), finish.specular));
            }
        }
        add(finish.lit(color, diffuse), highlight, ONE)
    }

    /// The light that reaches a point from a lamp, and the way back to the lamp.
    #[inline]
    fn arriving(&self, lamp: &Lamp, place: Place) -> (Vector, Vector) {
        match lamp {
            Lamp::Distant { color, to_light } => (*color, *to_light),
            Lamp::Local(lamp) => {
                (lamp.arriving)(lamp, self.way_to(lamp.position, place), place.bits)
            }
        }
    }

    fn way_to(&self, target: Vector, from: Place) -> Vector {
        let coarser = (self.position_bits - from.bits).clamp(0, 31);
        difference(target.each(|value| value >> coarser), from.position)
    }
}

impl LocalLamp {
    pub(super) fn new(
        color: Vec3,
        position: Vector,
        falloff: Falloff,
        cone: Option<draw::Cone>,
    ) -> Self {
        let exponent = exponent_above_all(&[color.to_array()]);
        let range = match falloff {
            Falloff::InverseSquare { range }
            | Falloff::Bounded { range }
            | Falloff::SoftBounded { range } => f64::from(range),
            Falloff::None | Falloff::Soft => f64::INFINITY,
        };
        Self {
            color: color.to_array().each(|value| quantise(value, 16 - exponent)),
            arriving: Self::arriving,
            strength: Scale::of(1).shifted(exponent),
            position,
            falloff,
            per_squared_range: Scale::of_float(1.0 / (range * range)),
            cone: cone.map(|cone| Cone {
                backward: unit(q16(-cone.direction)),
                cos_outer: quantise(cone.cos_outer.clamp(-1.0, 1.0), 24),
                per_edge: quantise(1.0 / (cone.cos_inner - cone.cos_outer).max(0.001), 16),
            }),
        }
    }

    /// At a point from which the lamp is `offset` away, in a format with `bits` fraction bits.
    fn arriving(&self, offset: Vector, bits: i32) -> (Vector, Vector) {
        let steps = Scale::of(dot(offset, offset).max(1) as u64);
        let per_step = steps.inverse_sqrt().shifted(16);
        let to_light = offset.each(|value| per_step.apply(value) as i32);
        let squared = steps.shifted(-2 * bits);
        let share = |value: i32| Scale::of(value as u64).shifted(-16);
        let window = |exponent| {
            share(ONE - power(squared.times(self.per_squared_range).apply(1 << 30), exponent))
        };
        // 2 / (1 + d^2 / 10), as 20 / (10 + d^2).
        let soft = || {
            let divisor = Scale::of((squared.apply(ONE) + 10 * i64::from(ONE)) as u64);
            divisor.inverse().times(Scale::of(20 << 16))
        };
        let reaching = match self.falloff {
            Falloff::None => share(ONE),
            Falloff::InverseSquare { .. } => window(2).times(squared.inverse()),
            Falloff::Bounded { .. } => window(16),
            Falloff::Soft => soft(),
            // (range^2 - d^2) / d^2 is range^2 / d^2 - 1.
            Falloff::SoftBounded { .. } => {
                let ratio = squared.times(self.per_squared_range).inverse().apply(ONE);
                soft().times(share((ratio - i64::from(ONE)).clamp(0, ONE.into()) as i32))
            }
        };
        let spot = self.cone.as_ref().map_or(ONE, |cone| {
            let past_edge = (dot(to_light, cone.backward) >> 8) - i64::from(cone.cos_outer);
            let within = clamp_unit(saturate((past_edge * i64::from(cone.per_edge)) >> 24));
            mul(within, within)
        });
        let strength = self.strength.times(reaching).times(share(spot));
        (self.color.each(|value| saturate(strength.apply(value))), to_light)
    }
}
