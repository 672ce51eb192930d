//! What cannot be drawn is refused by name.

use std::sync::Arc;

use refrast::draw::{
    Color, ColorSpace, Falloff, Fragment, FragmentShader, Geometry, Light, Samples, Vertices,
};
use refrast::glam::{Affine3, Vec2, Vec3};
use refrast::raster::fixed::{Convention, MAX_TRIANGLES, Options, Pipeline};
use refrast::scene::sprite::{Content, Node, Parent, Shader};
use refrast::scene::{Material, Mesh, Model, Placement, Scene, primitive};

use crate::support::{RED, add, draw, flat_scene, jet_triangle, list_of, options, paint};

#[track_caller]
fn assert_refused(scene: &Scene, options: Options, words: &[&str]) {
    let message = Pipeline::new(options).prepare(&list_of(scene)).unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

fn with_triangle(change: impl FnOnce(&mut Vertices)) -> Scene {
    let (mut scene, mut vertices) = (flat_scene(8, 8), jet_triangle(Vec::new()).vertices().clone());
    change(&mut vertices);
    add(&mut scene, "sail", Geometry::new(vertices, vec![[0, 1, 2]]).unwrap(), Material::default());
    scene
}

#[test]
fn a_custom_shader() {
    struct Ripple;
    impl FragmentShader for Ripple {
        fn name(&self) -> &str {
            "ripple"
        }
        fn shade(&self, fragment: &Fragment<'_>) -> Option<Color> {
            Some(fragment.color)
        }
    }
    let (mut scene, mut pond) =
        (flat_scene(8, 8), Node::new("pond", Content::ColorRect(Vec2::ONE)));
    pond.shader = Some(Shader::Custom(Arc::new(Ripple)));
    scene.sprites.add(Parent::Root, pond).unwrap();
    assert_refused(&scene, Options::default(), &["\"pond\"", "\"ripple\""]);
}

#[test]
fn multisampling() {
    let mut scene = with_triangle(|_| {});
    scene.samples = Samples::Four;
    assert_refused(&scene, Options::default(), &["multisampling", "--samples 1"]);
}

#[test]
fn a_depth_test_without_a_buffer() {
    assert_refused(
        &with_triangle(|_| {}),
        options(|o| o.depth_buffer = false),
        &["\"sail\"", "painter"],
    );
}

#[test]
fn attributes_just_past_their_limits() {
    let with_uv = |u| with_triangle(|vertices| vertices.uvs = vec![[u, 0.0]; 3]);
    let with_red = |red| with_triangle(|vertices| vertices.colors = vec![[red, 0.0, 0.0, 1.0]; 3]);
    assert_refused(&with_uv(262_144.0), Options::default(), &["\"sail\"", "texture coordinates"]);
    assert_refused(&with_red(256.0), Options::default(), &["\"sail\"", "vertex colour"]);
    assert_eq!(draw(&with_uv(262_143.9), Options::default()).count(0xffff), 64);
    assert_eq!(draw(&with_red(255.999), Options::default()).count(RED), 64);
}

#[test]
fn one_huge_sprite_in_a_batch() {
    let mut scene = flat_scene(8, 8);
    for (name, side) in [("small", 2.0), ("large", 2e6), ("vast", 3e6)] {
        assert_eq!(draw(&scene, Options::default()).count(0xffff), [0, 4, 64][scene.sprites.len()]);
        scene
            .sprites
            .add(Parent::Root, Node::new(name, Content::ColorRect(Vec2::splat(side))))
            .unwrap();
    }
    assert_refused(&scene, Options::default(), &["\"vast\"", "2,097,152"]);
}

#[test]
fn too_many_triangles() {
    let sheet = Arc::new(Mesh::single(
        "sheet",
        primitive::plane_of(Vec2::ONE, 1 << 14).unwrap(),
        paint(RED),
    ));
    let (mut scene, mut owner) = (flat_scene(8, 8), Model::new("owner"));
    for _ in 0..=MAX_TRIANGLES >> 14 {
        owner.instances.push(Placement::new(sheet.clone(), Affine3::IDENTITY)).unwrap();
    }
    scene.add(owner, None).unwrap();
    assert_refused(&scene, Options::default(), &["8404992", "8388608"]);
}

#[test]
fn what_jet_has_no_equation_for() {
    let (jet, mut scene) = (options(|o| o.convention = Convention::Jet), with_triangle(|_| {}));
    let sun = Light::Directional { color: Vec3::ONE, direction: Vec3::NEG_Z };
    scene.lights = vec![sun, sun];
    assert_refused(&scene, jet, &["\"sail\"", "a second directional light"]);
    scene.lights = vec![Light::Point {
        color: Vec3::ONE,
        position: Vec3::Z,
        falloff: Falloff::None,
        cone: None,
    }];
    assert_refused(&scene, jet, &["\"sail\"", "point"]);
    scene.color_space = ColorSpace::Linear;
    assert_refused(&scene, jet, &["--color-space gamma"]);
}

#[test]
fn a_buffer_shorter_than_a_row() {
    let (list, mut pipeline) = (list_of(&flat_scene(8, 8)), Pipeline::default());
    let error = pipeline.prepare(&list).unwrap().next_band(&mut [0; 7]).unwrap_err();
    assert_eq!(error.to_string(), "a band's buffer needs at least 8 pixels, one row, but it has 7");
}
