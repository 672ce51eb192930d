//! The jet convention's depth, blend, stipple, fog and lighting equations, against values worked
//! out by hand.

use refrast::draw::{Color, Fog, FogMode, Geometry, Light, Shading};
use refrast::glam::{Vec2, Vec3};
use refrast::raster::fixed::{Convention, Options, TriangleDepth};
use refrast::scene::sprite::{Content, Node, Parent};
use refrast::scene::{BlendMode, DepthMode, Material, ModelId, Scene, Transparency};

use crate::support::{
    GREEN, RED, Stored, add, color, draw, from_jet, jet_options, jet_scene, jet_triangle, options,
    paint,
};

fn blending() -> Options {
    options(|options| options.convention = Convention::Jet)
}

fn add_at_512(scene: &mut Scene, name: &str, geometry: Geometry, material: Material) -> ModelId {
    let id = add(scene, name, geometry, material);
    scene.set_position(id, from_jet(0, 0, 512)).unwrap();
    id
}

fn translucent(pixel: u16, alpha: u8, blend: BlendMode, background: u16) -> Scene {
    let (mut scene, mut material) = (jet_scene(), Material::unlit("glass", color(pixel)));
    (material.color.a, material.blend) = (f32::from(alpha) / 255.0, blend);
    material.transparency = Transparency::Blend;
    scene.background = color(background);
    add_at_512(&mut scene, "glass", jet_triangle(Vec::new()), material);
    scene
}

#[test]
fn blends_divide_by_256_and_round_down() {
    let levels =
        |alpha, blend| draw(&translucent(0xfc05, alpha, blend, 0x53ff), blending()).levels(80, 60);
    // The source is (31, 32, 5), over (10, 31, 31).
    assert_eq!(levels(0, BlendMode::Over), [10, 31, 31]);
    assert_eq!(levels(100, BlendMode::Over), [18, 31, 20]);
    assert_eq!(levels(254, BlendMode::Over), [30, 31, 5]);
    assert_eq!(levels(255, BlendMode::Over), [31, 32, 5]);
    assert_eq!(levels(127, BlendMode::Add), [25, 47, 31]);
    assert_eq!(levels(255, BlendMode::Add), [31, 63, 31]);
}

#[test]
fn the_screen_door_opens_one_cell_in_sixteen_for_every_15_of_alpha() {
    const ORDER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
    for alpha in [14, 15, 29, 30, 128, 239, 240] {
        let stored = draw(&translucent(RED, alpha, BlendMode::Over, GREEN), jet_options());
        for (x, y) in (0..4).flat_map(|x| (0..4).map(move |y| (x, y))) {
            let expected = if ORDER[y][x] < alpha / 15 { RED } else { GREEN };
            assert_eq!(stored.at(80 + x, 60 + y), expected, "alpha {alpha} at ({x}, {y})");
        }
    }
}

#[test]
fn a_shared_edge_blends_twice() {
    let (mut scene, mut material) = (jet_scene(), Material::unlit("glow", color(1)));
    material.blend = BlendMode::Add;
    let corners =
        vec![[-64.0, -64.0, 0.0], [64.0, -64.0, 0.0], [64.0, 64.0, 0.0], [-64.0, 64.0, 0.0]];
    add_at_512(
        &mut scene,
        "square",
        Geometry::new(corners, vec![[0, 1, 2], [0, 2, 3]]).unwrap(),
        material,
    );
    let stored = draw(&scene, blending());
    assert_eq!((stored.count(2), stored.count(1)), (33, 33 * 32));
}

#[test]
fn sprites_blend_by_255ths_and_never_through_the_screen_door() {
    let (mut scene, mut panel) =
        (jet_scene(), Node::new("panel", Content::ColorRect(Vec2::new(12.0, 8.0))));
    (panel.color, panel.opacity) = (color(RED), 0.5);
    scene.sprites.add(Parent::Root, panel).unwrap();
    assert_eq!(draw(&scene, jet_options()).count(15 << 11), 12 * 8);
}

/// Its corners are at (64, 76), (96, 76) and (80, 44), and at depths 400, 400 and 800.
fn leaning(change: impl FnOnce(&mut Scene, ModelId), triangle_depth: TriangleDepth) -> Stored {
    let corners =
        [from_jet(-50, -50, 400), from_jet(50, -50, 400), from_jet(0, 100, 800)].map(Vec3::into);
    let (mut scene, mut options) = (jet_scene(), blending());
    (scene.depth, options.triangle_depth) = (DepthMode::PerPixel, triangle_depth);
    let id = add(
        &mut scene,
        "ramp",
        Geometry::new(corners.to_vec(), vec![[0, 1, 2]]).unwrap(),
        paint(0xffff),
    );
    change(&mut scene, id);
    draw(&scene, options)
}

fn down_the_middle(values: &[u16]) -> [u16; 3] {
    [44, 60, 76].map(|y| values[y * 160 + 80])
}

#[test]
fn depth_is_the_distance_less_the_bias() {
    let depths = |triangle_depth| down_the_middle(&leaning(|_, _| {}, triangle_depth).depth);
    // Even on the screen: in the world, the middle is at 533.
    assert_eq!(depths(TriangleDepth::PerPixel), [800, 600, 400]);
    assert_eq!(depths(TriangleDepth::Mean), [533; 3]);
    assert_eq!(depths(TriangleDepth::Farthest), [800; 3]);
    let biased =
        |scene: &mut Scene, id| scene.edit(id, |model| model.style.depth_bias = 450.0).unwrap();
    assert_eq!(down_the_middle(&leaning(biased, TriangleDepth::PerPixel).depth), [350, 150, 0]);
    assert_eq!(leaning(|_, _| {}, TriangleDepth::Mean).depth[0], 65_535);
}

#[test]
fn nothing_passes_over_a_stored_zero() {
    let mut scene = jet_scene();
    scene.depth = DepthMode::PerPixel;
    for (name, pixel) in [("first", RED), ("second", GREEN)] {
        let id = add_at_512(
            &mut scene,
            name,
            jet_triangle(Vec::new()),
            Material::unlit(name, color(pixel)),
        );
        scene.edit(id, |model| model.style.depth_bias = 600.0).unwrap();
    }
    assert_eq!(draw(&scene, blending()).at(80, 60), RED);
}

#[test]
fn fog_caps_alpha_once_for_a_triangle_with_one_depth() {
    let fog = |scene: &mut Scene, _| {
        scene.fog = Some(Fog::new(FogMode::Fade, Color::BLACK, 300.0, 1000.0))
    };
    let greens = |triangle_depth| {
        down_the_middle(&leaning(fog, triangle_depth).pixels).map(|pixel| pixel >> 5 & 63)
    };
    // At 800, 600, 533 and 400, alpha is 73, 146, 171 and 219.
    assert_eq!(greens(TriangleDepth::PerPixel), [17, 35, 53]);
    assert_eq!(greens(TriangleDepth::Mean), [42; 3]);
    assert_eq!(greens(TriangleDepth::Farthest), [17; 3]);
}

#[test]
fn fog_fades_every_shading_alike() {
    for shading in [Shading::Unlit, Shading::Flat, Shading::Gouraud, Shading::Phong] {
        let (mut scene, mut material) = (jet_scene(), Material::unlit("clay", color(GREEN)));
        (material.surface.shading, material.surface.specular) = (shading, 0.0);
        scene.lights = vec![Light::Ambient { color: Vec3::ONE }];
        scene.fog = Some(Fog::new(FogMode::Fade, Color::BLACK, 256.0, 768.0));
        add_at_512(&mut scene, "clay", jet_triangle(vec![FACING; 3]), material);
        let mut options = jet_options();
        options.screen_door = false;
        // Halfway in, alpha is 128.
        assert_eq!(draw(&scene, options).levels(80, 60), [0, 31, 0], "{shading:?}");
    }
}

const FACING: [f32; 3] = [0.0, 0.0, 1.0];
/// In Q10, (819, 0, 614).
const TILTED: [f32; 3] = [0.8, 0.0, 0.6];

/// A colour of (20, 40, 10), lit from the camera at full intensity with an ambient of 20.
fn lit(shading: Shading, specular: f32, normals: [[f32; 3]; 3]) -> Stored {
    let (mut scene, mut material) =
        (jet_scene(), Material::unlit("clay", color(20 << 11 | 40 << 5 | 10)));
    (material.surface.shading, material.surface.specular) = (shading, specular);
    scene.lights = vec![
        Light::Ambient { color: Vec3::splat(20.0 / 255.0) },
        Light::Directional { color: Vec3::ONE, direction: Vec3::NEG_Z },
    ];
    add_at_512(&mut scene, "clay", jet_triangle(normals.to_vec()), material);
    draw(&scene, jet_options())
}

#[test]
fn light_is_squared_and_flat_shading_takes_the_first_normal() {
    // u = 153, l = 90, B = 89 and t = 109.
    assert_eq!(lit(Shading::Flat, 0.0, [TILTED, FACING, FACING]).levels(80, 60), [9, 17, 4]);
    // u = 255, l = 253 and B = 252, and t stops at 255.
    assert_eq!(lit(Shading::Flat, 0.0, [FACING, TILTED, TILTED]).levels(80, 60), [20, 40, 10]);
}

#[test]
fn a_highlight_whitens() {
    // 255, 254, 251, 250 and 125 in turn, so t = min(252 + 125 + 20, 255 + 128).
    assert_eq!(lit(Shading::Flat, 128.0 / 255.0, [FACING; 3]).levels(80, 60), [25, 51, 20]);
}

#[test]
fn gouraud_steps_the_brightness_and_phong_the_normal() {
    let normals = [[-0.8, 0.0, 0.6], TILTED, FACING];
    let gouraud = lit(Shading::Gouraud, 0.0, normals);
    // B is 89 all along the base, and half way up it is 170, so t = 190.
    assert_eq!([gouraud.levels(80, 76), gouraud.levels(80, 60)], [[9, 17, 4], [15, 30, 7]]);
    // Half way along the base, the normal faces the light.
    let phong = lit(Shading::Phong, 0.0, normals);
    assert_eq!([phong.levels(64, 76), phong.levels(80, 76)], [[9, 17, 4], [20, 40, 10]]);
}
