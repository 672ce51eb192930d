//! Frames whose right answer is worked out here, in double precision, from first principles.

use std::sync::Arc;

use glam::Vec3;

use super::{draw, empty_list, render};
use crate::draw::*;

const CORNER_UVS: [[f32; 2]; 4] = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];

/// A quad from its bottom left corner, counter-clockwise.
pub(super) fn quad(positions: [[f32; 3]; 4]) -> Vertices {
    Vertices { uvs: CORNER_UVS.to_vec(), ..positions.to_vec().into() }
}

pub(super) fn facing_quad(half: f32, z: f32) -> Vertices {
    quad([[-half, -half, z], [half, -half, z], [half, half, z], [-half, half, z]])
}

pub(super) fn geometry(quad: Vertices) -> Geometry {
    Geometry::new(quad, vec![[0, 1, 2], [0, 2, 3]]).unwrap()
}

/// Covers the frame, with texture coordinates from `u.0` to `u.1` across it.
pub(super) fn cover(list: &mut DrawList, state: State, color: Color, u: (f32, f32)) {
    let (w, h) = (list.size.width() as f32, list.size.height() as f32);
    let mut vertices = quad([[0.0, 0.0, 0.0], [w, 0.0, 0.0], [w, h, 0.0], [0.0, h, 0.0]]);
    vertices.uvs.iter_mut().for_each(|uv| uv[0] = u.0 + (u.1 - u.0) * uv[0]);
    draw(list, State { space: Space::Screen, ..state }, geometry(vertices), color);
}

pub(super) fn right_angle_view(width: u32, height: u32) -> DrawList {
    let mut list = empty_list(width, height);
    list.view.projection = Projection::Perspective { fov_y_degrees: 90.0 };
    list
}

pub(super) fn tested(test: DepthTest) -> State {
    State { depth: Depth { test, write: true, ..Depth::default() }, ..State::default() }
}

pub(super) fn reds(list: &DrawList) -> Vec<u8> {
    let frame = render(list);
    (0..list.size.width()).map(|x| frame.color(x, 0).unwrap()[0]).collect()
}

pub(super) fn textured(codes: &[u8], min: Filter, mag: Filter, wrap: Wrap) -> State {
    let pixels = codes.iter().map(|&code| [code, code, code, 255]).collect();
    let image = Image::new(Size::new(codes.len() as u32, 1).unwrap(), pixels).unwrap();
    let texture = Texture { min_filter: min, ..Texture::new("ramp", image, mag, wrap) };
    State { texture: Some(Arc::new(texture)), ..State::default() }
}

#[test]
fn perspective_halves_a_square_at_twice_the_distance_without_stretching_it() {
    for (distance, pixels) in [(2.0, 20), (4.0, 10)] {
        let mut list = right_angle_view(100, 40);
        draw(
            &mut list,
            tested(DepthTest::Less),
            geometry(facing_quad(1.0, -distance)),
            Color::WHITE,
        );
        let frame = render(&list);
        for (x, y) in (0..100).flat_map(|x| (0..40).map(move |y| (x, y))) {
            let inside =
                |at: u32, middle: u32| (middle - pixels / 2..middle + pixels / 2).contains(&at);
            assert_eq!(frame.id(x, y).is_some(), inside(x, 50) && inside(y, 20));
        }
        let depth = 100.0 / 99.9 * (1.0 - 0.1 / distance);
        assert!((frame.depth(50, 20).unwrap() - depth).abs() < 1e-6);
        assert!((frame.pick(&list, 48, 22).unwrap().distance.unwrap() - distance).abs() < 1e-5);
    }
}

#[test]
fn a_floor_through_the_near_plane_is_interpolated_with_perspective() {
    let mut list = right_angle_view(64, 64);
    let mut floor =
        quad([[-5e3, -1.0, 8.0], [5e3, -1.0, 8.0], [5e3, -1.0, -8.0], [-5e3, -1.0, -8.0]]);
    floor.colors = [-1.0, -1.0, 1.0, 1.0].map(|red| [red, 1.0, 0.0, 1.0]).to_vec();
    draw(&mut list, State { cull: Cull::Back, ..State::default() }, geometry(floor), Color::WHITE);
    let frame = render(&list);
    for (x, y) in (0..64).flat_map(|x| (0..64).map(move |y| (x, y))) {
        let distance = 32.0 / (f64::from(y) + 0.5 - 32.0);
        let [red, green, ..] = frame.color(x, y).unwrap();
        assert_eq!(green == 255, (0.0..8.0).contains(&distance));
        assert!(green == 0 || (f64::from(red) - distance / 8.0 * 255.0).abs() < 0.51);
    }
}

#[test]
fn the_near_and_far_planes_cut_a_ramp_where_it_crosses_them() {
    let mut list = empty_list(10, 1);
    list.view = View {
        projection: Projection::Orthographic { height: 1.0 },
        near: 2.0,
        far: 7.0,
        ..View::default()
    };
    let ramp = quad([[-5.0, -1.0, 0.0], [5.0, -1.0, -10.0], [5.0, 1.0, -10.0], [-5.0, 1.0, 0.0]]);
    draw(&mut list, State::default(), geometry(ramp), Color::WHITE);
    assert_eq!(reds(&list), [0, 0, 255, 255, 255, 255, 255, 0, 0, 0]);
}

#[test]
fn bilinear_weights_follow_distance_in_the_working_space() {
    let ramp = |space| {
        let mut list = DrawList { color_space: space, ..empty_list(8, 1) };
        cover(
            &mut list,
            textured(&[0, 255], Filter::Bilinear, Filter::Bilinear, Wrap::Clamp),
            Color::WHITE,
            (0.0, 1.0),
        );
        reds(&list)
    };
    // The shares are 1/8, 3/8, 5/8 and 7/8.
    assert_eq!(ramp(ColorSpace::Gamma), [0, 0, 32, 96, 159, 223, 255, 255]);
    assert_eq!(ramp(ColorSpace::Linear), [0, 0, 99, 165, 207, 240, 255, 255]);
}

#[test]
fn each_wrap_mode_continues_a_texture_its_own_way() {
    for (wrap, expected) in [
        (Wrap::Repeat, [1, 2, 3, 1, 2, 3, 1, 2, 3]),
        (Wrap::Clamp, [1, 1, 1, 1, 2, 3, 3, 3, 3]),
        (Wrap::Mirror, [3, 2, 1, 1, 2, 3, 3, 2, 1]),
    ] {
        let mut list = empty_list(9, 1);
        cover(
            &mut list,
            textured(&[1, 2, 3], Filter::Nearest, Filter::Nearest, wrap),
            Color::WHITE,
            (-1.0, 2.0),
        );
        assert_eq!(reds(&list), expected);
    }
}

#[test]
fn a_pixel_that_spans_more_than_a_texel_takes_the_minifying_filter() {
    let first_pixel = |texels_a_pixel: f32| {
        let mut list = empty_list(1, 2);
        let state = textured(&[0, 200], Filter::Nearest, Filter::Bilinear, Wrap::Clamp);
        cover(
            &mut list,
            state,
            Color::WHITE,
            (0.625 - texels_a_pixel / 4.0, 0.625 + texels_a_pixel / 4.0),
        );
        reds(&list)[0]
    };
    assert_eq!((first_pixel(0.95), first_pixel(1.05)), (150, 200));
}

#[test]
fn source_over_is_correctly_rounded_for_all_codes() {
    for (source, alpha) in
        (0..=255).step_by(15).flat_map(|s| [0, 1, 77, 128, 254, 255].map(|a| (s, a)))
    {
        let mut list = empty_list(256, 1);
        let codes: Vec<u8> = (0..=255).collect();
        cover(
            &mut list,
            textured(&codes, Filter::Nearest, Filter::Nearest, Wrap::Clamp),
            Color::WHITE,
            (0.0, 1.0),
        );
        let color = ColorSpace::Gamma.color([source, 0, 0, alpha]);
        cover(&mut list, State { blend: Blend::OVER, ..State::default() }, color, (0.0, 1.0));
        let (source, alpha) = (u32::from(source), u32::from(alpha));
        let exact: Vec<_> = (0..256)
            .map(|under| ((source * alpha + under * (255 - alpha) + 127) / 255) as u8)
            .collect();
        assert_eq!(reds(&list), exact);
    }
}

#[test]
fn half_white_over_black_is_half_the_light_in_linear_colour() {
    for (space, expected) in [(ColorSpace::Gamma, 128), (ColorSpace::Linear, 188)] {
        let mut list = DrawList { color_space: space, ..empty_list(1, 1) };
        cover(
            &mut list,
            State { blend: Blend::OVER, ..State::default() },
            Color::new(1.0, 1.0, 1.0, 0.5),
            (0.0, 1.0),
        );
        assert_eq!(reds(&list), [expected]);
    }
}

#[test]
fn a_hundred_white_tints_change_nothing() {
    for space in [ColorSpace::Gamma, ColorSpace::Linear] {
        let mut list = DrawList { color_space: space, ..empty_list(256, 1) };
        let codes: Vec<u8> = (0..=255).collect();
        cover(
            &mut list,
            textured(&codes, Filter::Nearest, Filter::Nearest, Wrap::Clamp),
            Color::WHITE,
            (0.0, 1.0),
        );
        let blend = Blend::factors(BlendFactor::DestinationColor, BlendFactor::Zero);
        (0..100).for_each(|_| {
            cover(&mut list, State { blend, ..State::default() }, Color::WHITE, (0.0, 1.0))
        });
        assert_eq!(reds(&list), codes);
    }
}

#[test]
fn a_translucent_picture_has_straight_alpha() {
    let mut list = DrawList { background: Color::new(0.0, 0.0, 1.0, 0.0), ..empty_list(1, 1) };
    cover(
        &mut list,
        State { blend: Blend::OVER, ..State::default() },
        Color::new(1.0, 0.0, 0.0, 0.4),
        (0.0, 1.0),
    );
    let frame = render(&list);
    assert_eq!(
        (frame.color(0, 0), frame.to_image().get(0, 0)),
        (Some([102, 0, 0, 102]), Some([255, 0, 0, 102]))
    );
}

#[test]
fn light_follows_the_cosine_and_the_inverse_square() {
    let mut list = right_angle_view(32, 32);
    let falloff = Falloff::InverseSquare { range: f32::INFINITY };
    list.lights.push(Light::Point {
        color: Vec3::splat(3.0),
        position: Vec3::ZERO,
        falloff,
        cone: None,
    });
    list.lights
        .push(Light::Directional { color: Vec3::splat(0.2), direction: Vec3::new(0.8, 0.0, -0.6) });
    list.lights.push(Light::Ambient { color: Vec3::splat(0.1) });
    let state = State { surface: Surface::new(Shading::Phong), ..State::default() };
    draw(&mut list, state, geometry(facing_quad(2.0, -2.0)), Color::WHITE);
    let frame = render(&list);
    for x in 0..32 {
        let [across, up] = [x, 9].map(|pixel| (f64::from(pixel) + 0.5 - 16.0) / 8.0);
        let squared = across * across + up * up + 4.0;
        let light = 3.0 * (2.0 / squared.sqrt()) / squared + 0.2 * 0.6 + 0.1;
        assert!((f64::from(frame.color(x, 9).unwrap()[0]) - light * 255.0).abs() < 0.51);
    }
}

#[test]
fn between_calls_the_last_fragment_wins_and_leaves_its_depth() {
    let mut list = right_angle_view(4, 4);
    let mut layers = facing_quad(9.0, -2.0);
    layers.positions.extend(facing_quad(9.0, -6.0).positions);
    layers.uvs.clear();
    let near_then_far =
        Geometry::new(layers, vec![[0, 1, 2], [0, 2, 3], [4, 5, 6], [4, 6, 7]]).unwrap();
    let state = tested(DepthTest::LessThanEarlierCalls);
    draw(&mut list, state.clone(), near_then_far, Color::WHITE);
    let seen = |list: &DrawList| render(list).pick(list, 1, 2).unwrap().distance.unwrap().round();
    assert_eq!(seen(&list), 6.0);
    draw(&mut list, state.clone(), geometry(facing_quad(9.0, -7.0)), Color::WHITE);
    assert_eq!(seen(&list), 6.0);
    draw(&mut list, state, geometry(facing_quad(9.0, -4.0)), Color::WHITE);
    assert_eq!(seen(&list), 4.0);
}

#[test]
fn a_soft_light_with_a_range_fades_over_the_last_part_of_it() {
    for (distance, light) in [(6.0, 2.0 / 4.6), (8.0, 2.0 / 7.4 * (36.0 / 64.0)), (10.5, 0.0)] {
        let mut list = right_angle_view(1, 1);
        let (color, falloff) = (Vec3::ONE, Falloff::SoftBounded { range: 10.0 });
        list.lights.push(Light::Point { color, position: Vec3::ZERO, falloff, cone: None });
        let state = State { surface: Surface::new(Shading::Phong), ..State::default() };
        draw(&mut list, state, geometry(facing_quad(20.0, -distance)), Color::WHITE);
        assert!((f64::from(reds(&list)[0]) - light * 255.0).abs() < 0.51);
    }
}

#[test]
fn a_matt_surface_takes_the_mean_of_a_sky() {
    let mut list = right_angle_view(1, 1);
    list.lights.push(Light::Sky { above: Vec3::splat(0.7), below: Vec3::splat(0.1) });
    let state = State { surface: Surface::new(Shading::Gouraud), ..State::default() };
    draw(&mut list, state, geometry(facing_quad(2.0, -1.0)), Color::WHITE);
    assert_eq!(reds(&list), [102]);
}

#[test]
fn a_fog_window_is_a_smooth_step_over_the_curve() {
    // The curve gives 0.6 at a fifth of the way, which is a quarter of the window.
    let mut list = right_angle_view(1, 1);
    let even = Fog::new(FogMode::Mix, Color::WHITE, 0.0, 10.0);
    list.fog = Some(Fog { curve: FogCurve::OutCircle, window: Some([0.5, 0.9]), ..even });
    let state = State { fogged: true, ..State::default() };
    draw(&mut list, state, geometry(facing_quad(3.0, -2.0)), Color::BLACK);
    assert_eq!(reds(&list), [(0.156_25 * 255.0 + 0.5) as u8]);
}

#[test]
fn premultiplying_comes_before_clamping() {
    let blend = Blend::factors(BlendFactor::One, BlendFactor::OneMinusSourceAlpha);
    let mut list = empty_list(1, 1);
    let state = State { premultiply: true, blend, ..State::default() };
    cover(&mut list, state, Color::new(2.0, 0.8, 0.0, 0.5), (0.0, 1.0));
    assert_eq!(render(&list).color(0, 0), Some([255, 102, 0, 255]));
}

#[test]
fn the_encoded_blend_space_mixes_codes() {
    let (color_space, blend_space) = (ColorSpace::Linear, BlendSpace::Encoded);
    let over = |background| {
        let mut list = DrawList { color_space, blend_space, background, ..empty_list(1, 1) };
        let state = State { blend: Blend::OVER, ..State::default() };
        cover(&mut list, state, color_space.color([200, 100, 5, 102]), (0.0, 1.0));
        render(&list).to_image().pixels()[0]
    };
    assert_eq!(over(color_space.color([50, 0, 255, 255])), [110, 40, 155, 255]);
    assert_eq!(over(Color::new(0.0, 0.0, 0.0, 0.0)), [200, 100, 5, 102]);
}
