//! The jet convention's truncations, order and sampling, against values worked out by hand.

use std::sync::Arc;

use refrast::draw::{Color, ColorSpace, Filter, Geometry, Light, Shading, Vertices};
use refrast::glam::{Vec2, Vec3};
use refrast::raster::fixed::{Options, Texturing};
use refrast::scene::sprite::{self, Content, Node, Parent, Sprite, SpriteFrame, SpriteTexture};
use refrast::scene::{DepthMode, Material, Mesh, Model, Part, Scene};

use crate::support::{
    GREEN, RED, Stored, add, color, draw, from_jet, jet_options, jet_scene, jet_triangle, paint,
    ramp,
};

fn with_triangle(corners: [[f32; 3]; 3]) -> Scene {
    let mut scene = jet_scene();
    add(&mut scene, "sail", Geometry::new(corners.to_vec(), vec![[0, 1, 2]]).unwrap(), paint(RED));
    scene
}

fn leftmost_red(stored: &Stored) -> Option<usize> {
    (0..160).find(|&x| (0..120).any(|y| stored.at(x, y) == RED))
}

#[test]
fn a_vertex_is_truncated_in_the_cameras_space_and_again_on_the_screen() {
    let left_edge = |x: f32, z: f32| {
        let scene = with_triangle([[x, 0.0, -z], [0.0, 0.0, -z], [x, 40.0, -z]]);
        leftmost_red(&draw(&scene, jet_options()))
    };
    // 10.9 becomes 10, which is 12.8 pixels and not 13.95.
    assert_eq!(left_edge(-10.9, 100.0), Some(80 - 12));
    // 9.9987 pixels, which rounding to a 256th first would make 10.
    assert_eq!(left_edge(-121.0, 1549.0), Some(80 - 9));
}

#[test]
fn a_collapsed_box_is_skipped_only_on_request() {
    let scene = with_triangle([[0.0, 0.0, -512.0], [4.0, 0.0, -512.0], [0.0, 32.0, -512.0]]);
    let counts = [None, Some(false), Some(true)].map(|skip| {
        let mut options = jet_options();
        options.skip_zero_area = skip;
        draw(&scene, options).count(RED)
    });
    assert_eq!(counts, [9, 9, 0]);
}

#[test]
fn a_clipped_triangle_sorts_by_what_is_left_of_it() {
    // Its corners' mean is 100. What is left starts at 100 and ends at 900, so its mean is 366.
    let corners = [from_jet(-300, -50, -300), from_jet(300, -50, -300), from_jet(0, -50, 900)];
    let mut scene = with_triangle(corners.map(Vec3::into));
    assert_eq!(draw(&scene, jet_options()).at(80, 76), RED);
    let wall = add(&mut scene, "wall", jet_triangle(Vec::new()), paint(GREEN));
    scene.set_position(wall, from_jet(0, 0, 250)).unwrap();
    assert_eq!(draw(&scene, jet_options()).at(80, 76), GREEN);
}

#[test]
fn a_model_past_the_far_plane_and_its_side_is_dropped_from_the_frustums_corner() {
    let shows = |x| {
        let mut scene = jet_scene();
        let id = add(&mut scene, "sail", jet_triangle(Vec::new()), paint(RED));
        scene.set_position(id, from_jet(x, 0, 1690)).unwrap();
        draw(&scene, jet_options()).count(RED) > 0
    };
    // It is 1,700 + 128 away at x = 696.8.
    assert_eq!([696, 697].map(shows), [true, false]);
}

#[test]
fn an_alpha_of_254_blends() {
    let (mut scene, mut glass) = (jet_scene(), Material::unlit("glass", color(RED)));
    glass.color.a = 254.0 / 255.0;
    let id = add(&mut scene, "glass", jet_triangle(Vec::new()), glass);
    scene.set_position(id, from_jet(0, 0, 512)).unwrap();
    let mut options = jet_options();
    options.screen_door = false;
    assert_eq!(draw(&scene, options).levels(80, 60), [30, 0, 0]);
}

#[test]
fn translucent_triangles_write_depth() {
    let (mut scene, mut glass, mut options) =
        (jet_scene(), Material::unlit("glass", color(RED)), jet_options());
    (glass.color.a, scene.depth) = (0.5, DepthMode::PerPixel);
    (options.depth_buffer, options.screen_door) = (true, false);
    // One bucket holds both, so the farther comes second.
    for (name, material, z) in [("glass", Arc::new(glass), 505), ("wall", paint(GREEN), 520)] {
        let id = add(&mut scene, name, jet_triangle(Vec::new()), material);
        scene.set_position(id, from_jet(0, 0, z)).unwrap();
    }
    assert_eq!(draw(&scene, options).levels(80, 60), [15, 0, 0]);
}

/// The column of a ramp that shows at (x, 60), where u runs from 0 at x = 64 to 1 at x = 96.
fn column(filter: Filter, depths: [i32; 2], options: Options, x: usize) -> u16 {
    let [near, far] = depths;
    let corners = [
        from_jet(-near / 8, 0, near),
        from_jet(far / 8, 0, far),
        from_jet(-near / 8, near / 8, near),
    ];
    let (positions, uvs) = (corners.map(Vec3::into).to_vec(), vec![[0.0; 2], [1.0, 0.0], [0.0; 2]]);
    let (mut scene, mut material) = (jet_scene(), Material::unlit("ramp", Color::WHITE));
    material.texture = Some(Arc::new(ramp(32, filter)));
    let vertices = Vertices { positions, uvs, ..Vertices::default() };
    add(&mut scene, "ramp", Geometry::new(vertices, vec![[0, 1, 2]]).unwrap(), material);
    draw(&scene, options).levels(x, 60)[0]
}

#[test]
fn bilinear_spans_one_texel_less_and_perspective_has_a_whole_reciprocal() {
    let mut options = jet_options();
    options.texturing = Texturing::Affine;
    let across = |filter| [64, 72, 95].map(|x| column(filter, [512; 2], options, x));
    assert_eq!((across(Filter::Nearest), across(Filter::Bilinear)), ([0, 8, 31], [0, 7, 30]));
    // Half way from 2,621 to 873 is 1,747. u is 436 / 1,747, which is short of the true quarter.
    options.texturing = Texturing::Perspective;
    assert_eq!(column(Filter::Nearest, [400, 1200], options, 80), 7);
}

#[test]
fn a_matt_mesh_takes_its_first_diffuse_factor() {
    let second_part = |specular| {
        let parts = [0.5, 1.0].map(|diffuse| {
            let mut material = Material::unlit("clay", Color::WHITE);
            let surface = &mut material.surface;
            (surface.shading, surface.diffuse) = (Shading::Flat, diffuse);
            surface.specular = if diffuse < 1.0 { specular } else { 0.0 };
            Part::new(jet_triangle(vec![[0.0, 0.0, 1.0]; 3]), Some(Arc::new(material)))
        });
        let mut scene = jet_scene();
        scene.lights = vec![Light::Directional { color: Vec3::ONE, direction: Vec3::NEG_Z }];
        let model = Model::new("pot").with_mesh(Mesh::new("pot", parts));
        let id = scene.add(model, None).unwrap();
        scene.set_position(id, from_jet(0, 0, 512)).unwrap();
        draw(&scene, jet_options()).levels(80, 60)[1]
    };
    // B is 126, or 252 by the part's own factor.
    assert_eq!([0.0, 0.1].map(second_part), [31, 62]);
}

#[test]
fn a_tripled_sprite_steps_85_256ths_and_adding_ignores_alpha() {
    let texture = SpriteTexture::new(ramp(4, Filter::Nearest), ColorSpace::Gamma);
    let (mut scene, mut tripled) = (jet_scene(), Sprite::new(SpriteFrame::whole(&texture)));
    tripled.size = Some(Vec2::splat(12.0));
    let mut node = Node::new("tripled", Content::Sprite(tripled));
    (node.anchor, node.opacity) = (Vec2::ZERO, 0.25);
    node.blend = sprite::BlendMode::Add;
    scene.sprites.add(Parent::Root, node).unwrap();
    let stored = draw(&scene, jet_options());
    let reds: Vec<_> = (0..12).map(|x| stored.levels(x, 119)[0]).collect();
    assert_eq!(reds, [0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3]);
}
