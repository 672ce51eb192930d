//! The right answers for the scenes of corpus/gpu.

use std::collections::BTreeSet;

use refrast::glam::Vec2;

use crate::support::*;

const BLACK: [u8; 3] = [0; 3];
const WHITE: [u8; 3] = [255; 3];

fn gpu(name: &str) -> Picture {
    basic(&format!("../gpu/{name}"))
}

fn reds(picture: &Picture) -> Vec<u8> {
    picture.pixels().map(|pixel| pixel.2[0]).collect::<BTreeSet<_>>().into_iter().collect()
}

/// In pixels, of what is white on black in gamma colour.
fn area(picture: &Picture) -> f64 {
    picture.pixels().map(|pixel| f64::from(pixel.2[0]) / 255.0).sum()
}

fn encoded(light: f64) -> f64 {
    255.0 * (1.055 * libm::pow(light, 1.0 / 2.4) - 0.055)
}

#[test]
fn a_mipmapped_floor_is_sharp_nearby_and_its_mean_far_away() {
    for (name, mean) in
        [("linear", 128), ("nearest", 128), ("odd_sides", 128), ("linear_light", 188)]
    {
        let picture = gpu(&format!("mipmaps/{name}"));
        let row = |y| (0..160).map(|x| picture.rgb(x, y)[0]).collect::<BTreeSet<_>>();
        assert!(row(119).contains(&0) && row(119).contains(&255), "{name}");
        assert!((70..90).all(|x| picture.rgb(x, 63)[0].abs_diff(mean) <= 1), "{name}");
    }
}

#[test]
fn four_samples_give_quarters_and_keep_the_area() {
    assert_eq!(reds(&gpu("samples/edges")), [0, 64, 128, 191, 255]);
    assert!((area(&gpu("samples/edges")) - 6400.0).abs() < 4.0);
    assert_eq!(reds(&gpu("samples/linear")), [0, 137, 188, 225, 255]);
    assert_eq!(reds(&gpu("samples/blended")), [0, 51, 102, 153, 204]);
    assert!((area(&gpu("samples/blended")) - 6400.0 * 0.8).abs() < 4.0);
    assert_eq!(reds(&gpu("samples/stencil")), [0, 64, 128, 191, 255]);
}

#[test]
fn a_card_turned_the_other_way_on_a_canvas_is_the_same_picture_upside_down() {
    let (canvas, plain) = (gpu("samples/canvas"), gpu("samples/edges"));
    assert!(canvas.pixels().all(|(x, y, color)| color == plain.rgb(x, 119 - y)));
}

#[test]
fn crossing_cards_share_the_pixels_along_their_seam() {
    let picture = gpu("samples/crossing");
    for y in 35..85 {
        assert_eq!((picture.rgb(60, y), picture.rgb(100, y)), ([0, 0, 255], [255, 0, 0]));
    }
    assert!([[64, 0, 191], [128, 0, 128], [191, 0, 64]].iter().all(|&mix| picture.count(mix) > 4));
}

#[test]
fn lines_and_points_are_one_pixel_wide() {
    let picture = gpu("lines/loop");
    // Each side has a pixel for each step along its longer axis.
    assert_eq!((reds(&picture), picture.count([153; 3])), (vec![0, 153], 120 + 80 + 60 + 60));
    let points = gpu("lines/points");
    assert_eq!((points.count(WHITE), points.box_of(WHITE)), (35, [20, 19, 121, 81]));
}

#[test]
fn a_multisampled_line_covers_the_samples_in_its_rectangle() {
    let corners = [[19.5, 100.5], [139.5, 100.5], [119.5, 20.5], [59.5, 40.5]].map(Vec2::from);
    let samples = [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]].map(Vec2::from);
    let is_covered = |point: Vec2, slack: f32| {
        (0..4).any(|side| {
            let (way, length) = (corners[(side + 1) % 4] - corners[side]).normalize_and_length();
            let offset = point - corners[side];
            (-slack..=length + slack).contains(&offset.dot(way))
                && offset.perp_dot(way).abs() <= 0.5 + slack
        })
    };
    for (x, y, [red, ..]) in gpu("lines/four_samples").pixels() {
        let pixel = Vec2::new(x as f32, y as f32);
        // Corners snap to 256ths of a pixel.
        let [least, most] = [-1.0 / 256.0, 1.0 / 256.0]
            .map(|slack| samples.iter().filter(|&&at| is_covered(pixel + at, slack)).count());
        assert!([0, 64, 128, 191, 255][least..=most].contains(&red), "({x}, {y}) is {red}");
    }
}

#[test]
fn a_line_is_shaded_along_its_length_and_tested_for_depth() {
    let picture = gpu("lines/depth");
    for x in 20..140 {
        let blue = (f64::from(x) - 19.5) / 120.0 * 255.0;
        let hidden = (60..100).contains(&x);
        picture.assert_rounds(
            x,
            59,
            if hidden { GREEN.map(f64::from) } else { [255.0 - blue, 0.0, blue] },
        );
    }
}

#[test]
fn blending_may_act_on_codes_and_colour_may_be_premultiplied() {
    let picture = gpu("blend_space/encoded");
    assert_eq!((picture.rgb(40, 60), picture.rgb(120, 60)), ([128; 3], [188; 3]));
    let picture = gpu("alpha/premultiply");
    assert_eq!((picture.rgb(40, 60), picture.rgb(120, 60)), ([51, 51, 0], [153, 51, 0]));
}

#[test]
fn pixel_art_at_half_a_pixel_is_an_exact_copy() {
    let picture = gpu("texels/half_pixel");
    for (left, x, y) in (0..450).map(|at| (8 + at / 225 * 32, at % 15, at / 15 % 15)) {
        assert_eq!(picture.rgb(left + x, 8 + y), if (x + y) % 2 == 0 { WHITE } else { BLACK });
    }
    let picture = gpu("texels/tile_seams");
    assert_eq!((picture.count(GREEN), picture.count([255, 0, 0])), (24 * 49, 0));
}

#[test]
fn a_wide_floor_reaches_from_the_far_plane_to_the_bottom() {
    let picture = gpu("clipping/wide_floor");
    assert_eq!((picture.box_of(WHITE), picture.count(WHITE)), ([0, 61, 160, 59], 160 * 59));
}

#[test]
fn a_highlight_spreads_with_roughness_and_only_metal_tints_it() {
    let picture = gpu("pbr/balls");
    let brightest = |column: u32, row: u32| {
        let within = |&(x, y, _): &(u32, u32, _)| (x + 40) / 48 == column + 1 && y / 60 == row;
        picture.pixels().filter(within).map(|pixel| pixel.2).max_by_key(|rgb| rgb[2]).unwrap()
    };
    for row in 0..2 {
        assert!(brightest(0, row)[2] > brightest(1, row)[2]);
        assert!(brightest(1, row)[2] > brightest(2, row)[2]);
    }
    // Away from its highlight, glossy metal reflects the ambient light alone, in its own colour.
    let tint = [0.745, 0.352, 0.117];
    let shaded = picture.rgb(36, 88);
    assert!((0..3).all(|i| (f64::from(shaded[i]) - encoded(0.1 * tint[i])).abs() < 6.0));
}

#[test]
fn maps_lean_the_normal_darken_ambient_light_and_glow() {
    let picture = gpu("pbr/normal_map");
    for (x, facing) in [(35, 0.28), (65, 1.0), (95, 0.28), (125, 1.0)] {
        // Mirroring swaps the stripes and the way that each leans, so both cards look alike.
        for y in [36, 84] {
            assert!((f64::from(picture.rgb(x, y)[0]) - encoded(facing)).abs() < 1.5, "{x}, {y}");
        }
    }
    let picture = gpu("pbr/maps");
    for (x, y, light, glow) in [(50, 40, 0.5, 0.0), (110, 40, 0.5, 0.4), (110, 80, 0.1, 0.4)] {
        picture.assert_rounds(x, y, [light + glow, light, light].map(encoded));
    }
}

#[test]
fn a_mirror_shows_the_sky_where_a_matt_ball_takes_its_mean() {
    let picture = gpu("lights/sky");
    // At 45 degrees up the ball, the view is reflected straight up.
    assert!(picture.rgb(40, 34)[2] > 250 && picture.rgb(40, 85)[0] > 250);
    picture.assert_rounds(120, 40, [127.5, 0.0, 127.5]);
}

#[test]
fn soft_light_ends_at_its_range() {
    let picture = gpu("lights/soft_bounded");
    for x in 80..160 {
        let (across, up) = world(x, 60);
        let squared = across * across + up * up + 1.0;
        let fade = ((2.8 * 2.8 - squared) / squared).clamp(0.0, 1.0);
        let light = 0.4 * 2.0 / (1.0 + 0.1 * squared) * fade / squared.sqrt();
        picture.assert_rounds(x, 60, [255.0 * light; 3]);
    }
}

#[test]
fn fog_goes_through_its_window_in_a_smooth_step() {
    let picture = gpu("fog/window");
    for x in 20..140 {
        let share = (world(x, 60).0 / 3.0 + 0.5).clamp(0.0, 1.0);
        let left = 255.0 * (1.0 - share * share * (3.0 - 2.0 * share));
        picture.assert_rounds(x, 60, [left, left, 255.0]);
    }
}
