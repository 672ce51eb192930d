//! Exact texels, and the level of detail.

use std::sync::Arc;

use glam::Vec2;
use proptest::prelude::*;

use super::analytic::{cover, geometry, quad, reds, right_angle_view, textured};
use super::random::Dice;
use super::{draw, empty_list, render, seeded};
use crate::draw::*;

/// Each texel says where it is.
fn sheet(width: u32, height: u32, filter: Filter) -> Arc<Texture> {
    let label = |x: u32, y: u32| [x as u8, y as u8, ((x >> 8) + (y >> 8)) as u8, 255];
    let image = Image::from_fn(Size::new(width, height).unwrap(), label);
    Arc::new(Texture::new("sheet", image, filter, Wrap::Clamp))
}

/// Draws the texels from `corner` with their top left at `at`, after `turn` has been applied to the
/// unit square, and checks that the frame holds exactly them.
fn copies(texture: Arc<Texture>, corner: Vec2, size: Vec2, at: Vec2, turn: impl Fn(Vec2) -> Vec2) {
    let shown = (turn(Vec2::X) - turn(Vec2::ZERO)).x.abs() > 0.5;
    let shown = if shown { size } else { Vec2::new(size.y, size.x) };
    let frame_size = (at + shown).ceil() + 1.0;
    let mut list = empty_list(frame_size.x as u32, frame_size.y as u32);
    let (image, square) = (texture.image.clone(), [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO]);
    let sides = Vec2::new(image.size().width() as f32, image.size().height() as f32);
    let mut vertices =
        quad(square.map(|unit| at + unit * shown).map(|p| [p.x, frame_size.y - p.y, 0.0]));
    vertices.uvs = square.map(|unit| ((corner + turn(unit) * size) / sides).to_array()).to_vec();
    let state = State { space: Space::Screen, texture: Some(texture), ..State::default() };
    draw(&mut list, state, geometry(vertices), Color::WHITE);
    let (frame, first) = (render(&list), at.floor());
    for (x, y) in (0..shown.x as u32).flat_map(|x| (0..shown.y as u32).map(move |y| (x, y))) {
        let texel = corner + turn((Vec2::new(x as f32, y as f32) + 0.5) / shown) * size;
        let seen = frame.color(first.x as u32 + x, first.y as u32 + y);
        assert_eq!(seen, image.get(texel.x as u32, texel.y as u32), "at {x}, {y}");
    }
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn pixel_art_is_copied_from_anywhere_to_any_half_position_either_way_round(seed: u64) {
        let dice = &mut Dice::new(seed);
        let (width, height) = dice.pick(&[(15, 15), (97, 61), (16_384, 3), (3, 16_381), (1000, 9)]);
        let size = [width, height].map(|side| 1 + dice.below(side.min(33)));
        let corner = [width - size[0], height - size[1]].map(|room| dice.below(room + 1) as f32);
        // Between texels, the bilinear filter rightly mixes them.
        let (filter, step) = dice.pick(&[(Filter::Nearest, 0.5), (Filter::Nearest, 0.5), (Filter::Bilinear, 1.0)]);
        let at = Vec2::from([(); 2].map(|()| dice.below(40) as f32 * step));
        let [flip_x, flip_y, swap] = [(); 3].map(|()| dice.one_in(2));
        let turn = |unit: Vec2| {
            let unit = Vec2::select([flip_x, flip_y].into(), 1.0 - unit, unit);
            if swap { Vec2::new(unit.y, unit.x) } else { unit }
        };
        let texture = sheet(width as u32, height as u32, filter);
        copies(texture, corner.into(), size.map(|side| side as f32).into(), at, turn);
    }
}

#[test]
fn the_longest_sprites_are_copied_too() {
    for width in [4095, 8191, 12_345, 16_380] {
        let (texture, size) = (sheet(width, 1, Filter::Nearest), Vec2::new(width as f32, 1.0));
        copies(texture.clone(), Vec2::ZERO, size, Vec2::splat(0.5), |unit| unit);
        copies(texture, Vec2::ZERO, size, Vec2::splat(0.5), |unit| 1.0 - unit);
    }
}

/// Texel 0 of level n is 240 / 2^n.
fn halving(mipmaps: Mipmaps) -> State {
    let mut codes = [0; 16];
    codes[0] = 240;
    let mut state = textured(&codes, Filter::Nearest, Filter::Nearest, Wrap::Clamp);
    Arc::make_mut(state.texture.as_mut().unwrap()).mipmaps = mipmaps;
    state
}

fn between_levels(lambda: f32) -> f32 {
    let lambda = lambda.clamp(0.0, 4.0);
    libm::exp2f(-lambda.floor()) * 240.0 * (1.0 - lambda.fract() / 2.0)
}

#[test]
fn the_level_of_detail_is_the_logarithm_of_the_texels_in_a_pixel() {
    for lambda in [-1.0, 0.0, 0.25, 0.49, 0.5, 0.51, 1.0, 1.6, 2.3, 3.9, 4.0, 9.0] {
        let red = |mipmaps| {
            let (mut list, half) = (empty_list(1, 2), libm::exp2f(lambda) / 32.0);
            cover(&mut list, halving(mipmaps), Color::WHITE, (0.01 - half, 0.01 + half));
            f32::from(reds(&list)[0])
        };
        assert_eq!(red(Mipmaps::None), 240.0);
        assert_eq!(red(Mipmaps::Nearest), between_levels((lambda + 0.5).ceil() - 1.0));
        assert!((red(Mipmaps::Linear) - between_levels(lambda)).abs() < 0.8, "{lambda}");
    }
}

#[test]
fn on_a_floor_the_level_follows_the_longer_step() {
    let mut list = right_angle_view(1, 64);
    let mut floor =
        quad([[-9.0, -1.0, 1.0], [9.0, -1.0, 1.0], [9.0, -1.0, -99.0], [-9.0, -1.0, -99.0]]);
    // Ten texels to a unit, all left of the image, whose first texel is clamped.
    floor.uvs = floor.positions.iter().map(|&[_, _, z]| [z * 10.0 / 16.0, 0.5]).collect();
    draw(&mut list, halving(Mipmaps::Linear), geometry(floor), Color::WHITE);
    let frame = render(&list);
    for y in 33..64 {
        let below = y as f32 + 0.5 - 32.0;
        let expected = between_levels(libm::log2f(10.0 * 32.0 / (below * below)));
        assert!((f32::from(frame.color(0, y).unwrap()[0]) - expected).abs() < 0.8, "{y}");
    }
}

#[test]
fn an_item_may_have_its_own_texture_and_data_is_never_decoded() {
    let mut list = DrawList { color_space: ColorSpace::Linear, ..empty_list(1, 1) };
    let state = textured(&[128], Filter::Nearest, Filter::Nearest, Wrap::Clamp);
    let data = Texture { texels: Texels::Data, ..Texture::clone(state.texture.as_ref().unwrap()) };
    cover(&mut list, state, Color::WHITE, (0.0, 1.0));
    assert_eq!(reds(&list), [128]);
    list.items[0].texture = Some(Arc::new(data));
    assert_eq!(reds(&list), [188]);
}
