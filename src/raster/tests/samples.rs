//! Coverage, depth, resolving and picks with four samples a pixel.

use super::analytic::{geometry, quad, reds, right_angle_view, tested};
use super::{draw, empty_list, render};
use crate::draw::*;
use crate::raster::Renderer;

fn one_pixel() -> DrawList {
    DrawList { samples: Samples::Four, ..empty_list(1, 1) }
}

/// Covers a box, in sixteenths of the pixel from its top left, with one triangle.
fn cover(list: &mut DrawList, state: State, [left, top, right, bottom]: [f32; 4], color: Color) {
    let corners = [[left, top], [left, 2.0 * bottom - top], [2.0 * right - left, top]];
    let positions = corners.map(|[x, y]| [x / 16.0, 1.0 - y / 16.0, 0.0]).to_vec();
    let triangle = Geometry::new(positions, vec![[0, 1, 2]]).unwrap();
    draw(list, State { space: Space::Screen, ..state }, triangle, color);
}

/// Covers all that lies right of `left` sixteenths.
fn cover_from(list: &mut DrawList, left: f32, color: Color) {
    cover(list, State::default(), [left, -99.0, 99.0, 99.0], color);
}

#[test]
fn the_samples_lie_at_the_standard_positions() {
    let covers = |&[x, y]: &[f32; 2]| {
        let mut list = one_pixel();
        cover(&mut list, State::default(), [x - 0.25, y - 0.25, x + 0.25, y + 0.25], Color::WHITE);
        reds(&list) == [64]
    };
    let places = (0..64).map(|at| [at % 8, at / 8].map(|eighths| eighths as f32 * 2.0));
    let covered: Vec<_> = places.filter(covers).collect();
    assert_eq!(covered, [[6.0, 2.0], [14.0, 6.0], [2.0, 10.0], [10.0, 14.0]]);
}

#[test]
fn an_encoded_target_counts_them_from_the_bottom_as_a_webgl_canvas_does() {
    let red = |color_space, y: f32| {
        let mut list = DrawList { color_space, blend_space: BlendSpace::Encoded, ..one_pixel() };
        cover(&mut list, State::default(), [5.0, y - 1.0, 7.0, y + 1.0], Color::WHITE);
        reds(&list)[0]
    };
    assert_eq!([2.0, 14.0].map(|y| red(ColorSpace::Linear, y)), [0, 64]);
    assert_eq!([2.0, 14.0].map(|y| red(ColorSpace::Gamma, y)), [64, 0]);
}

#[test]
fn resolving_takes_the_mean_in_the_blend_space() {
    for (color_space, blend_space, expected) in [
        (ColorSpace::Gamma, BlendSpace::Linear, [255, 191, 128, 64, 0]),
        (ColorSpace::Linear, BlendSpace::Encoded, [255, 191, 128, 64, 0]),
        (ColorSpace::Linear, BlendSpace::Linear, [255, 225, 188, 137, 0]),
    ] {
        let resolved = [0.0, 4.0, 8.0, 12.0, 16.0].map(|left| {
            let mut list = DrawList { color_space, blend_space, ..one_pixel() };
            cover_from(&mut list, left, Color::WHITE);
            reds(&list)[0]
        });
        assert_eq!(resolved, expected);
    }
}

#[test]
fn a_pick_names_the_triangle_that_holds_most_samples() {
    let picked = |lefts: &[f32]| {
        let mut list = one_pixel();
        lefts.iter().for_each(|&left| cover_from(&mut list, left, Color::WHITE));
        render(&list).pick(&list, 0, 0).map(|pick| pick.source.draw_call)
    };
    assert_eq!(picked(&[16.0]), None);
    assert_eq!(picked(&[12.0]), Some(0), "the background never counts");
    assert_eq!((picked(&[0.0, 4.0]), picked(&[0.0, 12.0])), (Some(1), Some(0)));
    assert_eq!(picked(&[0.0, 8.0]), Some(0), "the first sample, at 6, breaks a tie");
}

#[test]
fn the_stencil_is_kept_for_each_sample() {
    let mut list = one_pixel();
    let with =
        |mask, value, set| State { stencil: Stencil { mask, value, set }, ..State::default() };
    cover(&mut list, with(0, 0, 1), [12.0, -99.0, 99.0, 99.0], Color::WHITE);
    cover(&mut list, with(1, 0, 0), [-99.0, -99.0, 99.0, 99.0], Color::WHITE);
    assert_eq!(reds(&list), [191]);
}

#[test]
fn surfaces_that_cross_share_a_pixel_by_depth() {
    let mut list = DrawList { samples: Samples::Four, ..right_angle_view(3, 1) };
    list.view.projection = Projection::Orthographic { height: 1.0 };
    for (slope, color) in [(0.0, Color::BLACK), (1.0, Color::WHITE)] {
        let corners = [[-2.0, -1.0], [2.0, -1.0], [2.0, 1.0], [-2.0, 1.0]];
        let sheet = quad(corners.map(|[x, y]| [x, y, (x - 0.25) * slope - 5.0]));
        draw(&mut list, tested(DepthTest::Less), geometry(sheet), color);
    }
    assert_eq!(reds(&list), [0, 64, 255]);
}

#[test]
fn attributes_come_from_the_centre_even_where_it_is_not_covered() {
    let mut list = one_pixel();
    let mut ramp = Vertices::from(vec![[0.75, -9.0, 0.0], [1.75, 0.0, 0.0], [0.75, 9.0, 0.0]]);
    ramp.colors = [0.5, -0.7, 0.5].map(|red| [red, 0.0, 0.0, 1.0]).to_vec();
    let state = State { space: Space::Screen, ..State::default() };
    draw(&mut list, state, Geometry::new(ramp, vec![[0, 1, 2]]).unwrap(), Color::WHITE);
    // One sample has 0.8, from a quarter of a pixel left of the triangle.
    assert_eq!(reds(&list), [51]);
}

#[test]
fn an_opaque_surface_is_shaded_once_for_all_the_samples_of_a_pixel() {
    let mut list = DrawList { samples: Samples::Four, ..empty_list(70, 9) };
    let image = Image::from_fn(Size::new(2, 2).unwrap(), |_, _| [9; 4]);
    let texture = Texture::new("grey", image, Filter::Bilinear, Wrap::Repeat);
    let state = State { texture: Some(texture.into()), ..State::default() };
    cover(&mut list, state, [-99.0, -999.0, 9999.0, 999.0], Color::WHITE);
    let mut renderer = Renderer::default();
    renderer.render(&list).unwrap();
    assert_eq!(renderer.work().fragments_shaded, 70 * 9);
}
