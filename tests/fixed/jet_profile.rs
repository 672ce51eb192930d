//! The `jet` profile allows what differs between Jet's builds, and no more.

use std::sync::Arc;

use refrast::check::oracle::{Decision, Profile, Rules, Verdict, verify};
use refrast::draw::{Color, Filter, Geometry, Image, Light, Shading};
use refrast::glam::{Affine3, Vec3};
use refrast::raster::Rasterizer;
use refrast::raster::fixed::Options;
use refrast::scene::{Material, Mesh, Model, Scene, primitive, rotation_degrees};

use crate::support::{
    RED, add, color, frame_of, from_jet, jet_options, jet_scene, list_of, paint, ramp,
};

fn picture(scene: &Scene, options: Options) -> Image {
    frame_of(&list_of(scene), Rasterizer::Fixed(options)).to_image()
}

fn judge(scene: &Scene, options: Options, image: &Image) -> Verdict {
    let mut profile = Profile::new(Rules::Jet);
    (profile.fixed, profile.rgb565) = (Some(options), true);
    verify(&list_of(scene), image, &profile).unwrap()
}

fn still_life(change: impl FnOnce(&mut Scene, &mut Model, &mut Material)) -> Scene {
    let (mut scene, mut material) = (jet_scene(), Material::unlit("clay", color(0xe408)));
    material.surface.shading = Shading::Gouraud;
    scene.lights = vec![
        Light::Ambient { color: Vec3::splat(0.2) },
        Light::Directional { color: Vec3::ONE, direction: Vec3::new(-1.0, -1.0, -2.0) },
    ];
    let mut model = Model::new("ball");
    model.transform.rotation = rotation_degrees(Vec3::new(20.0, 35.0, 0.0));
    change(&mut scene, &mut model, &mut material);
    let ball = primitive::sphere(200.0, 8, 6).unwrap();
    let mesh = Mesh::single("ball", ball, Arc::new(material));
    let id = scene.add(model.with_mesh(mesh), None).unwrap();
    scene.set_position(id, from_jet(0, 0, 700)).unwrap();
    scene
}

fn turn_camera(scene: &mut Scene, degrees: f32) {
    scene.camera.as_mut().unwrap().pose = Affine3::from_mat3(rotation_degrees(Vec3::Y * degrees));
}

#[test]
fn small_faults_fail() {
    type Fault = fn(&mut Scene, &mut Model, &mut Material);
    let faults: [Fault; 7] = [
        |_, _, material| material.color = color(0xe408 + 32),
        |_, _, material| material.surface.diffuse = 0.98,
        |_, _, material| material.surface.shading = Shading::Phong,
        |_, _, material| material.texture = Some(Arc::new(ramp(4, Filter::Nearest))),
        |_, model, _| model.transform.rotation = rotation_degrees(Vec3::new(20.0, 36.0, 0.0)),
        |scene, _, _| scene.lights[0] = Light::Ambient { color: Vec3::splat(0.21) },
        |scene, _, _| turn_camera(scene, 0.1),
    ];
    let sound = still_life(|_, _, _| {});
    let verdict = judge(&sound, jet_options(), &picture(&sound, jet_options()));
    assert!(verdict.passed() && verdict.weakly_checked * 50 < verdict.drawn_pixels);
    for (index, fault) in faults.into_iter().enumerate() {
        let image = picture(&still_life(fault), jet_options());
        assert_eq!(judge(&sound, jet_options(), &image).decision, Decision::Fail, "{index}");
    }
}

#[test]
fn a_camera_may_fall_a_tenth_short_only_where_the_float_table_does() {
    let passes = |asked: f32, drawn: f32| {
        let [asked, drawn] = [asked, drawn].map(|to| still_life(|it, _, _| turn_camera(it, to)));
        judge(&asked, jet_options(), &picture(&drawn, jet_options())).passed()
    };
    // 25.93 degrees has the Q10 sine of 25.9 and the cosine of 26.
    assert!(passes(26.0, 26.0) && passes(26.0, 25.93));
    assert!(!passes(24.0, 23.9) && !passes(24.0, 24.1));
}

fn sail(left: f32, width: f32, z: f32) -> Scene {
    let (mut scene, corners) =
        (jet_scene(), vec![[left, 0.0, -z], [left + width, 0.0, -z], [left, 66.0, -z]]);
    add(&mut scene, "sail", Geometry::new(corners, vec![[0, 1, 2]]).unwrap(), paint(RED));
    scene
}

#[test]
fn a_vertex_may_move_only_on_the_edge_of_a_truncation() {
    let passes = |asked: f32, drawn: f32| {
        let [asked, drawn] = [asked, drawn].map(|left| sail(left, 130.0 - left, 512.0));
        judge(&asked, jet_options(), &picture(&drawn, jet_options())).passed()
    };
    // 40 is exactly 10 pixels, so a tangent that is off in its last place makes it 9.
    assert!(passes(40.0, 39.0));
    assert!(!passes(40.0, 44.0) && !passes(41.0, 39.0));
}

#[test]
fn a_frame_that_skipping_would_empty_is_inconclusive() {
    let (sliver, mut options) = (sail(1.0, 4.0, 500.0), jet_options());
    let blank = picture(&jet_scene(), options);
    assert_eq!(judge(&sliver, options, &picture(&sliver, options)).decision, Decision::Pass);
    assert_eq!(judge(&sliver, options, &blank).decision, Decision::Inconclusive);
    options.skip_zero_area = Some(false);
    assert_eq!(judge(&sliver, options, &blank).decision, Decision::Fail);
    let mut tinted = jet_scene();
    tinted.background = Color::WHITE;
    assert_eq!(judge(&sliver, jet_options(), &picture(&tinted, options)).decision, Decision::Fail);
}
