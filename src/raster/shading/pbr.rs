//! glTF's metallic-roughness model, times pi: a light of colour 1 makes a white matt surface that
//! faces it about 1, as under the other shadings.

use glam::Vec3;

use super::light::{Arrival, arrival};
use super::number::{Real, Rgba, Vector, mix, unit};
use crate::draw::{Light, MapRole, Pbr};

/// A perfect mirror would reflect a point light into no pixel at all.
const LEAST_ROUGHNESS: f32 = 0.05;
/// Keeps the visibility term finite where both the light and the viewer graze the surface.
const LEAST_MASKING: f32 = 1e-6;
/// Single scattering returns a share E of the light. This times a^2 N.V over its masking is a fit
/// of 1/E - 1, with which 1/E is from 11% too low to 8% too high.
const SCATTERED: f32 = 2.25;

/// The sample of the map in each [`MapRole`], where there is one.
pub(in crate::raster) type Maps<R> = [Option<Rgba<R>>; MapRole::ALL.len()];

/// A surface at one point, with its maps applied.
pub(super) struct Material<R> {
    base: Vector<R>,
    metallic: R,
    roughness: R,
    occlusion: R,
    /// A dielectric's reflection head on, and what scales it at every angle.
    reflectance: Vector<R>,
    specular: R,
}

impl<R: Real> Material<R> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(pbr: &Pbr, base: Vector<R>, maps: &Maps<R>) -> Self {
        let one = base.0[0].constant(1.0);
        let [_, roughness, metallic, _] = or_white(maps, MapRole::MetallicRoughness, one);
        let ratio = (pbr.ior - 1.0) / (pbr.ior + 1.0);
        let Vector([r, g, b]) = Vector::constant(one, pbr.specular_color * (ratio * ratio))
            * Vector::of(or_white(maps, MapRole::SpecularColor, one));
        let open = or_white(maps, MapRole::Occlusion, one)[0];
        Self {
            base,
            metallic: unit(metallic * pbr.metallic),
            roughness: (roughness * pbr.roughness).at_least(LEAST_ROUGHNESS).at_most(1.0),
            occlusion: (open - 1.0) * pbr.occlusion_strength + 1.0,
            reflectance: Vector([r.at_most(1.0), g.at_most(1.0), b.at_most(1.0)]),
            specular: or_white(maps, MapRole::Specular, one)[3] * pbr.specular,
        }
    }

    /// The light that leaves towards the viewer.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lit(
        &self,
        lights: &[Light],
        position: Vector<R>,
        normal: Vector<R>,
        to_viewer: Vector<R>,
    ) -> Vector<R> {
        let (zero, alpha) = (self.metallic.constant(0.0), self.roughness * self.roughness);
        let (alpha_squared, facing) = (alpha * alpha, normal.dot(to_viewer));
        let view_cosine = facing.abs().at_most(1.0);
        let view_masking = masking(alpha_squared, view_cosine);
        let gain = self.gain(alpha_squared * view_cosine * SCATTERED / view_masking);
        let (mut sum, mut around) = (Vector([zero; 3]), None);
        for light in lights {
            match arrival(light, position) {
                Arrival::Around { mean, slope } => {
                    let (means, slopes) = around.unwrap_or((Vec3::ZERO, Vec3::ZERO));
                    around = Some((means + mean, slopes + slope));
                }
                Arrival::Ray { color, to_light, strength } => {
                    let cosine = normal.dot(to_light).at_least(0.0);
                    let halfway = (to_light + to_viewer).normalized();
                    let masked =
                        view_cosine * masking(alpha_squared, cosine) + cosine * view_masking;
                    let spread = spread(alpha_squared, normal, halfway);
                    let gloss =
                        alpha_squared * 0.5 / (spread * spread * masked.at_least(LEAST_MASKING));
                    let grazing = fifth(to_viewer.dot(halfway).abs().at_most(1.0).complement());
                    let white = Vector([zero.constant(1.0); 3]);
                    let reflected = self.reflected(grazing, white, gain.scaled(gloss));
                    sum = sum + color * reflected.scaled(cosine * strength);
                }
            }
        }
        let Some((mean, slope)) = around else { return sum };
        // Over a hemisphere, weighted by the cosine, the mean direction is two thirds of the normal.
        let matt_height = normal.0[1] * (2.0 / 3.0);
        let mirror_height = facing * 2.0 * normal.0[1] - to_viewer.0[1];
        let (mean, slope) = (Vector::constant(zero, mean), Vector::constant(zero, slope));
        let reflected = self.reflected(
            self.roughness.complement() * fifth(view_cosine.complement()),
            mean + slope.scaled(matt_height),
            mean + slope.scaled(mix(mirror_height, matt_height, alpha)),
        );
        sum + reflected.scaled(self.occlusion)
    }

    /// What scales a highlight, for the light that leaves a rough surface only after more than one
    /// reflection. `lost` is that light over the rest, were the surface to absorb none.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn gain(&self, lost: R) -> Vector<R> {
        let coat = self.reflectance.scaled(self.specular * self.metallic.complement());
        Vector([lost.constant(1.0); 3]) + (coat + self.base.scaled(self.metallic)).scaled(lost)
    }

    /// Mixes what the matt and the glossy layers receive, by Schlick's Fresnel term and metalness.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reflected(&self, grazing: R, matt: Vector<R>, glossy: Vector<R>) -> Vector<R> {
        let coat = fresnel(self.reflectance, grazing).scaled(self.specular);
        let entering = coat.0[0].greater_of(coat.0[1]).greater_of(coat.0[2]).complement();
        let dielectric = self.base.scaled(entering) * matt + coat * glossy;
        let metal = fresnel(self.base, grazing) * glossy;
        dielectric.scaled(self.metallic.complement()) + metal.scaled(self.metallic)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn or_white<R: Real>(maps: &Maps<R>, role: MapRole, one: R) -> Rgba<R> {
    maps[role as usize].unwrap_or([one; 4])
}

/// The unit normal that a normal map's `sample` stands for. The fourth part of `tangent` is
/// negative where the map is mirrored.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn mapped<R: Real>(
    normal: Vector<R>,
    tangent: [R; 4],
    sample: Rgba<R>,
    scale: f32,
) -> Vector<R> {
    let along = Vector::of(tangent);
    let along = (along - normal.scaled(normal.dot(along))).normalized();
    let up = normal.cross(along).scaled(tangent[3].sign());
    let [x, y, z] = [sample[0] * 2.0 - 1.0, sample[1] * 2.0 - 1.0, sample[2] * 2.0 - 1.0];
    (along.scaled(x * scale) + up.scaled(y * scale) + normal.scaled(z)).normalized()
}

/// GGX's (N.H)^2 (a^2 - 1) + 1, in a form that keeps its precision at the centre of a highlight.
#[cfg_attr(not(debug_assertions), inline(always))]
fn spread<R: Real>(alpha_squared: R, normal: Vector<R>, halfway: Vector<R>) -> R {
    let (sine, cosine) = (normal.cross(halfway), normal.dot(halfway));
    (sine.dot(sine) + alpha_squared * cosine * cosine).greater_of(alpha_squared)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn masking<R: Real>(alpha_squared: R, cosine: R) -> R {
    (alpha_squared + alpha_squared.complement() * cosine * cosine).sqrt()
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn fresnel<R: Real>(head_on: Vector<R>, grazing: R) -> Vector<R> {
    head_on + (Vector([grazing.constant(1.0); 3]) - head_on).scaled(grazing)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn fifth<R: Real>(value: R) -> R {
    let squared = value * value;
    squared * squared * value
}
