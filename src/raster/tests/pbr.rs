//! Physically based shading, against glTF's equations in double precision.

use core::f64::consts::PI;
use std::sync::Arc;

use glam::{Affine2, Affine3, DVec3, Vec2, Vec3};

use super::analytic::{facing_quad, geometry, right_angle_view};
use super::{add_item, open_call, render};
use crate::draw::*;

const BASE: Color = Color::rgb(0.8, 0.4, 0.1);

/// One pixel of a quad that faces an orthographic camera, which looks along -z.
struct Patch {
    lights: Vec<Light>,
    state: State,
    geometry: Geometry,
    transform: Affine3,
    base: Color,
}

impl Patch {
    fn new(pbr: Pbr, light: Light) -> Self {
        let (surface, pbr) = (Surface::new(Shading::Pbr), Some(Arc::new(pbr)));
        let (state, geometry) =
            (State { surface, pbr, ..State::default() }, geometry(facing_quad(1.0, 0.0)));
        Self { lights: vec![light], state, geometry, transform: Affine3::IDENTITY, base: BASE }
    }

    #[track_caller]
    fn shows(self, expected: DVec3) {
        let mut list = DrawList { lights: self.lights, ..right_angle_view(1, 1) };
        list.view.projection = Projection::Orthographic { height: 0.1 };
        list.view.world_to_view = Affine3::from_translation(Vec3::new(-0.1, 0.0, -3.0));
        open_call(&mut list, self.state);
        let item = add_item(&mut list, self.geometry, self.transform, self.base);
        list.push_run(item, 0..2);
        let [r, g, b, _] = render(&list).color(0, 0).unwrap().map(f64::from);
        let expected = expected.min(DVec3::ONE) * 255.0;
        assert!(DVec3::new(r, g, b).abs_diff_eq(expected, 0.6), "{r}, {g}, {b}, not {expected}");
    }
}

fn sun(to_light: DVec3) -> Light {
    Light::Directional { color: Vec3::ONE, direction: -to_light.as_vec3() }
}

fn base() -> DVec3 {
    Vec3::new(BASE.r, BASE.g, BASE.b).as_dvec3()
}

/// Appendix B with the specular extension and multiple scattering,
/// times pi and the cosine, for a viewer along +z.
fn expected(pbr: &Pbr, normal: DVec3, to_light: DVec3) -> DVec3 {
    let halfway = (to_light + DVec3::Z).normalize();
    let (nl, nv, nh) = (normal.dot(to_light).max(0.0), normal.z, normal.dot(halfway));
    let a2 = libm::pow(pbr.roughness.into(), 4.0);
    let distribution = a2 / (PI * libm::pow(nh * nh * (a2 - 1.0) + 1.0, 2.0));
    let masking = |cosine: f64| (a2 + (1.0 - a2) * cosine * cosine).sqrt();
    let fresnel = |f0: DVec3| f0 + (1.0 - f0) * libm::pow(1.0 - halfway.z, 5.0);
    let ratio = f64::from((pbr.ior - 1.0) / (pbr.ior + 1.0));
    let head_on = (pbr.specular_color.as_dvec3() * ratio * ratio).min(DVec3::ONE);
    let coat = fresnel(head_on) * f64::from(pbr.specular);
    let tint = (head_on * f64::from(pbr.specular)).lerp(base(), pbr.metallic.into());
    let gain = 1.0 + tint * (2.25 * a2 * nv / masking(nv));
    let layer = gain * (distribution * 0.5 / (nv * masking(nl) + nl * masking(nv)));
    let dielectric = base() / PI * (1.0 - coat.max_element()) + coat * layer;
    dielectric.lerp(fresnel(base()) * layer, pbr.metallic.into()) * (PI * nl)
}

fn map(texel: [u8; 4]) -> Map {
    let image = Image::new(Size::new(1, 1).unwrap(), vec![texel]).unwrap();
    Map::new(Texture::new("map", image, Filter::Nearest, Wrap::Repeat))
}

#[test]
fn a_light_is_reflected_as_the_specification_says() {
    for (metallic, roughness) in [(0.0, 1.0), (0.0, 0.3), (1.0, 0.7), (0.4, 0.5), (1.0, 0.15)] {
        for (tilt, slant) in [(0.0, 0.0), (0.2, 0.6), (-0.7, 0.1), (1.3, 2.5), (0.0, 2.0)] {
            let along = |angle: f64| DVec3::new(libm::sin(angle), 0.0, libm::cos(angle));
            let mut pbr = Pbr::new(metallic, roughness);
            if metallic == 0.4 {
                (pbr.ior, pbr.specular, pbr.specular_color) = (2.4, 0.7, Vec3::new(9.0, 1.0, 0.2));
            }
            let transform = Affine3::from_rotation_y(tilt as f32);
            Patch { transform, ..Patch::new(pbr.clone(), sun(along(slant))) }.shows(expected(
                &pbr,
                along(tilt),
                along(slant),
            ));
        }
    }
}

#[test]
fn a_white_surface_in_even_light_neither_gains_nor_loses() {
    for (metallic, roughness) in [(0.0, 1.0), (0.0, 0.0), (1.0, 0.2), (0.5, 0.5)] {
        let even =
            Patch::new(Pbr::new(metallic, roughness), Light::Ambient { color: Vec3::splat(0.6) });
        Patch { base: Color::WHITE, transform: Affine3::from_rotation_x(1.3), ..even }
            .shows(DVec3::splat(0.6));
    }
}

#[test]
fn a_mirror_shows_the_sky_and_a_matt_surface_its_mean_over_a_hemisphere() {
    let (sky, tilt) = (Light::Sky { above: Vec3::ONE, below: Vec3::ZERO }, 0.4_f64);
    let facing_up =
        |pbr| Patch { transform: Affine3::from_rotation_x(-tilt as f32), ..Patch::new(pbr, sky) };
    facing_up(Pbr::new(1.0, 0.0)).shows(base() * (0.5 + 0.5 * libm::sin(2.0 * tilt)));
    let mut matt = Pbr::default();
    matt.specular = 0.0;
    facing_up(matt).shows(base() * (0.5 + libm::sin(tilt) / 3.0));
}

#[test]
fn each_map_scales_its_own_factor() {
    let to_light = DVec3::new(0.6, 0.0, 0.8);
    let (mut mapped, mut plain) = (Pbr::new(0.5, 0.75), Pbr::new(0.2, 0.6));
    mapped.set_map(MapRole::MetallicRoughness, map([9, 204, 102, 9]));
    mapped.set_map(MapRole::Specular, map([9, 9, 9, 153]));
    mapped.set_map(MapRole::SpecularColor, map([255, 51, 0, 9]));
    mapped.set_map(MapRole::Emissive, map([0, 102, 255, 9]));
    mapped.set_map(MapRole::Occlusion, map([0, 9, 9, 9]));
    (mapped.ior, plain.ior) = (4.0, 4.0);
    (plain.specular, plain.specular_color) = (0.6, Vec3::new(1.0, 0.2, 0.0));
    let mut patch = Patch::new(mapped, sun(to_light));
    patch.state.surface.emissive = Vec3::splat(0.5);
    patch.shows(expected(&plain, DVec3::Z, to_light) + DVec3::new(0.0, 0.2, 0.5));

    let mut occluded = Pbr::new(1.0, 1.0);
    occluded.occlusion_strength = 0.5;
    occluded.set_map(MapRole::Occlusion, map([51, 9, 9, 9]));
    Patch::new(occluded, Light::Ambient { color: Vec3::ONE }).shows(base() * 0.6);
}

#[test]
fn a_map_has_its_own_coordinates_and_transform() {
    let image = Image::from_fn(Size::new(4, 1).unwrap(), |x, _| [x as u8 * 85, 0, 0, 255]);
    let mut ramp = Map::new(Texture::new("ramp", image, Filter::Nearest, Wrap::Clamp));
    (ramp.uv_set, ramp.transform) = (1, Affine2::from_cols(Vec2::Y, Vec2::X * 2.0, Vec2::X * 0.2));
    let mut pbr = Pbr::default();
    pbr.set_map(MapRole::Emissive, ramp);
    let mut patch = Patch::new(pbr, Light::Ambient { color: Vec3::ZERO });
    patch.state.surface.emissive = Vec3::ONE;
    patch.geometry = patch.geometry.with_uv_set(vec![[0.9, 0.1]; 4]).unwrap();
    patch.shows(DVec3::X / 3.0);
}

#[test]
fn a_normal_map_leans_along_the_image_however_that_lies_on_the_surface() {
    let to_light = DVec3::new(0.48, 0.6, 0.64);
    // The texel leans right and up in the image, by 0.6 and 0.2 before the scale.
    let leaning = |transform, tangent: Option<[f32; 4]>, scale: Vec3, [right, up]: [DVec3; 2]| {
        let mut pbr = Pbr::new(0.0, 0.8);
        pbr.normal_scale = 0.5;
        pbr.set_map(MapRole::Normal, Map { transform, ..map([204, 153, 255, 255]) });
        let mut patch = Patch::new(pbr.clone(), sun(to_light));
        patch.transform = Affine3::from_scale(scale);
        patch.geometry =
            patch.geometry.with_tangents(tangent.map_or(vec![], |t| vec![t; 4])).unwrap();
        patch.shows(expected(&pbr, (right * 0.3 + up * 0.1 + DVec3::Z).normalize(), to_light));
    };
    let (same, x, y) = (Affine2::IDENTITY, DVec3::X, DVec3::Y);
    for tangent in [None, Some([1.0, 0.0, 0.0, 1.0]), Some([3.0, 0.0, 2.0, 1.0])] {
        leaning(same, tangent, Vec3::ONE, [x, y]);
        leaning(same, tangent, Vec3::new(-2.0, 1.0, 1.0), [-x, y]);
        // From behind, the whole frame is reversed.
        leaning(same, tangent, Vec3::new(-1.0, 1.0, -1.0), [x, -y]);
    }
    leaning(same, Some([0.0, 1.0, 0.0, -1.0]), Vec3::ONE, [y, x]);
    leaning(Affine2::from_scale(Vec2::new(-1e-4, 1e-4)), None, Vec3::ONE, [-x, y]);
    leaning(Affine2::from_cols(Vec2::Y, -Vec2::X, Vec2::ZERO), None, Vec3::ONE, [y, -x]);
    leaning(Affine2::ZERO, None, Vec3::ONE, [DVec3::ZERO; 2]);
}
