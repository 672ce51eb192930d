//! The standard convention stays within the error of `reference` that `docs/embedded.md` states.

use refrast::draw::{ColorSpace, Filter, Projection, Size};
use refrast::glam::{Vec2, Vec3};
use refrast::raster::Rasterizer;
use refrast::raster::fixed::{Options, expand};
use refrast::scene::sprite::{Content, Node, Parent};
use refrast::scene::{BlendMode, Camera, Material, Model, Scene, primitive};

use crate::random::Random;
use crate::support::{RED, add, color, draw, flat_scene, frame_of, list_of, paint};

const SEEDS: u64 = 150;

/// The share of pixels whose red, green or blue is more than `limits` codes from the reference's.
fn share_beyond(scene: &Scene, limits: [u8; 3]) -> f64 {
    let list = list_of(scene);
    let [fixed, reference] = [Rasterizer::Fixed(Options::default()), Rasterizer::Reference]
        .map(|rasterizer| frame_of(&list, rasterizer));
    let pixels =
        (0..scene.size.height()).flat_map(|y| (0..scene.size.width()).map(move |x| (x, y)));
    let beyond = pixels.filter(|&(x, y)| {
        let (ours, theirs) = (fixed.color(x, y).unwrap(), reference.color(x, y).unwrap());
        (0..3).any(|c| ours[c].abs_diff(theirs[c]) > limits[c])
    });
    beyond.count() as f64 / scene.size.pixels() as f64
}

/// The reference moves a nearest sample by half a 256th of a texel. Under perspective this path
/// does not, so about one such pixel in 256 takes the neighbouring texel.
fn has_unsnapped_texels(scene: &Scene) -> bool {
    let list = list_of(scene);
    let mut textures = list.items().iter().filter_map(|item| list.texture(item));
    matches!(list.view().projection, Projection::Perspective { .. })
        && textures
            .any(|texture| [texture.min_filter, texture.mag_filter].contains(&Filter::Nearest))
}

fn assert_close(limits: [u8; 3], make: impl Fn(&mut Random, Size) -> Scene) {
    let size = Size::new(96, 72).unwrap();
    let scenes = (0..SEEDS).map(|seed| (seed, make(&mut Random::new(seed), size)));
    let (unsnapped, rest): (Vec<_>, Vec<_>) = scenes.partition(|it| has_unsnapped_texels(&it.1));
    for (scenes, most_in_all, most) in [(rest, 0.0002, 0.003), (unsnapped, 0.001, 0.01)] {
        let shares: Vec<_> =
            scenes.iter().map(|(seed, scene)| (share_beyond(scene, limits), seed)).collect();
        let mean = shares.iter().map(|it| it.0).sum::<f64>() / shares.len() as f64;
        let (worst, seed) = shares.iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        assert!(
            mean <= most_in_all && *worst <= most,
            "beyond {limits:?}: {mean:.6} in all, and {worst:.5} at worst (seed {seed})"
        );
    }
}

#[test]
fn opaque_scenes_are_within_rounding_of_the_reference() {
    assert_close([6, 4, 6], |random, size| random.opaque_scene(size));
}

/// Exclusive or is left out: it turns the least rounding into any difference. So is linear colour,
/// in which a subtraction that ends near black magnifies it.
#[test]
fn one_blended_layer_adds_one_rounding() {
    assert_close([11, 7, 11], |random, size| {
        let mut scene = random.opaque_scene(size);
        scene.color_space = ColorSpace::Gamma;
        if random.chance(0.5) {
            random.add_clipped_sprite(&mut scene, "sprite");
            return scene;
        }
        random.add_blended_model(&mut scene);
        let blended = scene.find("blended").unwrap();
        let mesh = scene.model(blended).unwrap().mesh.clone().unwrap();
        if mesh.parts()[0].material().unwrap().blend == BlendMode::Xor {
            scene.edit(blended, |model| model.style.blend = Some(BlendMode::Over)).unwrap();
        }
        scene
    });
}

#[test]
fn a_scene_looks_the_same_at_any_scale() {
    let at_scale = |scale: f32| {
        let mut scene = Random::new(4).opaque_scene(Size::new(96, 72).unwrap());
        (scene.lights, scene.fog) = (Vec::new(), None);
        let lens = Projection::Perspective { fov_y_degrees: 60.0 };
        let mut camera = Camera::look_at(Vec3::new(1.0, 2.0, 6.0) * scale, Vec3::ZERO, lens);
        (camera.near, camera.far) = (0.5 * scale, 50.0 * scale);
        scene.camera = Some(camera);
        let models: Vec<_> = scene.models().map(|(id, _)| id).collect();
        let mut root = Model::new("root");
        root.transform.scale = Vec3::splat(scale);
        let root = scene.add(root, None).unwrap();
        for id in models {
            scene.edit(id, |model| model.style.depth_bias = 0.0).unwrap();
            scene.reparent(id, Some(root)).unwrap();
        }
        draw(&scene, Options::default())
    };
    let usual = at_scale(1.0);
    assert!(usual.count(usual.pixels[0]) < usual.pixels.len() * 9 / 10);
    assert!(at_scale(1.0 / 1_048_576.0) == usual && at_scale(1_048_576.0) == usual);
}

#[test]
fn depth_separates_one_part_in_four_thousand_at_any_distance() {
    for distance in [0.2, 3.0, 77.0, 900.0] {
        let mut scene = flat_scene(8, 8);
        let mut camera = Camera::look_at_with_up(
            Vec3::ZERO,
            Vec3::NEG_Y,
            Vec3::Z,
            Projection::Perspective { fov_y_degrees: 60.0 },
        );
        camera.far = 1000.0;
        scene.camera = Some(camera);
        for (name, share, pixel) in [("behind", 1.0, 0xffff), ("before", 1.0 - 1.0 / 4000.0, RED)] {
            let wall = add(
                &mut scene,
                name,
                primitive::plane(Vec2::splat(distance * 4.0), [1, 1]).unwrap(),
                paint(pixel),
            );
            scene.set_position(wall, Vec3::NEG_Y * distance * share).unwrap();
        }
        assert_eq!(draw(&scene, Options::default()).count(RED), 64, "at {distance}");
    }
}

#[test]
fn the_frames_depth_follows_the_references() {
    for seed in 0..20 {
        let mut scene = Random::new(seed).opaque_scene(Size::new(48, 36).unwrap());
        scene.depth = refrast::scene::DepthMode::PerPixel;
        let list = list_of(&scene);
        let (fixed, reference) = (
            frame_of(&list, Rasterizer::Fixed(Options::default())),
            frame_of(&list, Rasterizer::Reference),
        );
        let pixels = (0..36).flat_map(|y| (0..48).map(move |x| (x, y)));
        let close = pixels.filter(|&(x, y)| {
            fixed.id(x, y) == reference.id(x, y)
                && (fixed.depth(x, y).unwrap() - reference.depth(x, y).unwrap()).abs() < 0.0005
        });
        assert!(close.count() >= 48 * 36 - 8, "seed {seed}");
    }
}

#[test]
fn every_level_survives_a_hundred_blends_that_change_nothing() {
    for space in [ColorSpace::Gamma, ColorSpace::Linear] {
        for level in 0..64 {
            let pixel = (level / 2) << 11 | level << 5 | (31 - level / 2);
            let ([r, g, b], mut scene) = (expand(pixel), flat_scene(1, 1));
            (scene.color_space, scene.background) = (space, space.color([r, g, b, 255]));
            for layer in 0..100 {
                let mut tint = Node::new(format!("tint {layer}"), Content::ColorRect(Vec2::ONE));
                tint.blend = refrast::scene::sprite::BlendMode::Multiply;
                scene.sprites.add(Parent::Root, tint).unwrap();
            }
            assert_eq!(draw(&scene, Options::default()).pixels, [pixel], "{space:?}");
        }
    }
}

#[test]
fn exclusive_or_works_on_the_stored_bits() {
    let mut scene = flat_scene(4, 4);
    scene.background = color(0xf0f0);
    let mut material = Material::unlit("xor", color(0x3c3c));
    material.blend = BlendMode::Xor;
    add(&mut scene, "cube", primitive::cube(Vec3::splat(8.0)).unwrap(), material);
    assert_eq!(draw(&scene, Options::default()).count(0xcccc), 16);
}

#[test]
fn linear_colour_blends_in_light_and_not_in_codes() {
    let mut scene = flat_scene(2, 2);
    let mut veil = Node::new("veil", Content::ColorRect(Vec2::splat(2.0)));
    veil.opacity = 0.5;
    scene.sprites.add(Parent::Root, veil).unwrap();
    scene.color_space = ColorSpace::Linear;
    // Half of white's light is sRGB 188, where half of its code would be level 16.
    assert_eq!(draw(&scene, Options::default()).levels(0, 0), [23, 46, 23]);
}
