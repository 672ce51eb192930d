//! What the fixed-point rasterizer makes of the features that GPUs have, and of upright sprites.

use std::sync::Arc;

use refrast::draw::{
    ColorSpace, Filter, Geometry, Image, Light, Mipmaps, Shading, Size, Texture, Wrap,
};
use refrast::glam::{Vec2, Vec3};
use refrast::raster::Rasterizer;
use refrast::raster::fixed::{Convention, Options, expand};
use refrast::scene::sprite::{Content, Node, Parent, Sprite, SpriteFrame, SpriteTexture};
use refrast::scene::{Material, primitive};

use crate::random::Random;
use crate::support::{
    GREEN, RED, add, color, draw, flat_scene, frame_of, from_jet, jet_options, jet_scene, list_of,
    options, paint, pick, ramp,
};

#[test]
fn lines_and_points_cover_the_references_pixels() {
    let mut covered = 0;
    for seed in 0..200 {
        let (mut random, mut scene) = (Random::new(seed), flat_scene(32, 32));
        let steps = random.one_of(&[2, 256]);
        let mut coordinate = || random.below(40 * steps) as f32 / steps as f32 - 20.0;
        let positions: Vec<_> = (0..4).map(|_| [coordinate(), coordinate(), 0.0]).collect();
        let geometry = match seed % 2 {
            0 => Geometry::lines(positions, &[[0, 1], [2, 3]]),
            _ => Geometry::points(positions, &[0, 1, 2, 3]),
        };
        add(&mut scene, "strokes", geometry.unwrap(), paint(RED));
        let list = list_of(&scene);
        let [fixed, reference] = [Rasterizer::Fixed(Options::default()), Rasterizer::Reference]
            .map(|rasterizer| frame_of(&list, rasterizer));
        for (x, y) in (0..32).flat_map(|y| (0..32).map(move |x| (x, y))) {
            assert_eq!(fixed.color(x, y), reference.color(x, y), "seed {seed} at ({x}, {y})");
            covered += usize::from(fixed.id(x, y).is_some());
        }
    }
    assert!(covered > 2000);
}

#[test]
fn under_the_jet_convention_they_are_one_pixel_wide() {
    let mut scene = jet_scene();
    let ends =
        [from_jet(-64, 0, 512), from_jet(64, 32, 512), from_jet(0, -64, 512)].map(Vec3::into);
    add(&mut scene, "line", Geometry::lines(ends.to_vec(), &[[0, 1]]).unwrap(), paint(RED));
    add(&mut scene, "point", Geometry::points(ends.to_vec(), &[2]).unwrap(), paint(GREEN));
    let stored = draw(&scene, jet_options());
    assert_eq!((stored.count(RED), stored.at(64, 60), stored.at(80, 56)), (32, RED, RED));
    assert_eq!((stored.count(GREEN), stored.at(80, 76)), (1, GREEN));
    assert_eq!(&*pick(&scene, jet_options(), 80, 76).unwrap().source.object, "point");
}

#[test]
fn mipmaps_are_ignored() {
    let stripes = |x: u32, _| if x.is_multiple_of(2) { [255, 0, 0, 255] } else { [0, 255, 0, 255] };
    let image = Image::from_fn(Size::new(64, 64).unwrap(), stripes);
    let mut texture = Texture::new("stripes", image, Filter::Nearest, Wrap::Repeat);
    texture.mipmaps = Mipmaps::Linear;
    let (mut scene, mut material) = (flat_scene(8, 8), Material::default());
    material.texture = Some(Arc::new(texture));
    add(&mut scene, "cube", primitive::cube(Vec3::splat(9.0)).unwrap(), material);
    for convention in [Convention::Standard, Convention::Jet] {
        let stored = draw(&scene, options(|options| options.convention = convention));
        assert_eq!(stored.count(RED) + stored.count(GREEN), 64);
    }
}

#[test]
fn a_physical_surface_is_drawn_as_the_nearest_phong_one() {
    let (mut scene, mut material) = (flat_scene(32, 32), Material::new("ball"));
    (material.color, material.surface.shading) = (color(0xfc00), Shading::Pbr);
    scene.lights = vec![Light::Directional { color: Vec3::ONE, direction: Vec3::NEG_ONE }];
    add(&mut scene, "ball", primitive::sphere(8.0, 16, 8).unwrap(), material);
    let physical = draw(&scene, Options::default());
    scene.shading = Some(Shading::Phong);
    assert!(physical == draw(&scene, Options::default()));
    scene.shading = Some(Shading::Unlit);
    assert!(physical != draw(&scene, Options::default()));
}

#[test]
fn pixel_art_is_copied_exactly_at_whole_and_half_positions() {
    for (side, offset, flip_x) in
        [(15, 0.0, false), (15, 0.5, false), (15, 0.5, true), (4, 0.0, true)]
    {
        let texture = ramp(side, Filter::Nearest);
        let image = texture.image.clone();
        let frame = SpriteFrame::whole(&SpriteTexture::new(texture, ColorSpace::Gamma));
        let (mut scene, mut sprite) = (flat_scene(20, side + 1), Sprite::new(frame));
        sprite.flip_x = flip_x;
        let mut node = Node::new("art", Content::Sprite(sprite));
        (node.anchor, node.position) = (Vec2::ZERO, Vec2::new(2.0 + offset, 1.0 - offset));
        scene.sprites.add(Parent::Root, node).unwrap();
        for convention in [Convention::Standard, Convention::Jet] {
            let stored = draw(&scene, options(|options| options.convention = convention));
            for (x, y) in (0..side).flat_map(|y| (0..side).map(move |x| (x, y))) {
                let texel = image.get(if flip_x { side - 1 - x } else { x }, y).unwrap();
                assert_eq!(expand(stored.at(x as usize + 2, y as usize)), texel[..3], "({x}, {y})");
            }
        }
    }
}

#[test]
fn sprites_that_repeat_a_texture_are_each_its_copy() {
    let mut scene = flat_scene(9 * 6, 9);
    let textures = [ramp(9, Filter::Nearest), ramp(8, Filter::Nearest)];
    let frames = textures.map(|it| SpriteFrame::whole(&SpriteTexture::new(it, ColorSpace::Gamma)));
    for place in 0..6 {
        let sprite = Content::Sprite(Sprite::new(frames[place / 3].clone()));
        let mut node = Node::new(format!("art {place}").as_str(), sprite);
        (node.anchor, node.position) = (Vec2::Y, Vec2::new(9.0 * place as f32, 9.0));
        scene.sprites.add(Parent::Root, node).unwrap();
    }
    let stored = draw(&scene, Options::default());
    for (x, y) in (0..9 * 6).flat_map(|x| (0..8).map(move |y| (x, y))).filter(|it| it.0 % 9 < 8) {
        assert_eq!(stored.levels(x, y), [x as u16 % 9, y as u16, 0], "({x}, {y})");
    }
}

#[test]
fn a_copied_sprite_keeps_its_holes_and_blends_its_translucent_texels() {
    let texels = vec![[255, 0, 0, 255], [0; 4], [255, 0, 0, 255], [255, 0, 0, 128]];
    let image = Image::new(Size::new(2, 2).unwrap(), texels).unwrap();
    let texture = Texture::new("glass", image, Filter::Nearest, Wrap::Clamp);
    let frame = SpriteFrame::whole(&SpriteTexture::new(texture, ColorSpace::Gamma));
    let (mut scene, mut node) =
        (flat_scene(2, 2), Node::new("glass", Content::Sprite(Sprite::new(frame))));
    (scene.background, node.anchor) = (color(GREEN), Vec2::ZERO);
    scene.sprites.add(Parent::Root, node).unwrap();
    assert_eq!(draw(&scene, Options::default()).pixels, [RED, GREEN, RED, 16 << 11 | 31 << 5]);
}
