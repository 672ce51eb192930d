//! The right answers for the scenes of corpus/basics that are about colour.

use std::collections::BTreeSet;

use refrast::glam::DVec3;

use crate::support::*;

const CLAY: [u8; 3] = [200, 100, 50];

fn scaled(color: [u8; 3], factor: f64) -> [f64; 3] {
    color.map(|code| f64::from(code) * factor)
}

fn shades(picture: &Picture) -> usize {
    let colors = picture.pixels().map(|pixel| pixel.2).filter(|&color| color != BACKGROUND);
    colors.collect::<BTreeSet<_>>().len()
}

#[test]
fn without_light_a_ball_is_its_plain_colour() {
    for name in ["shading/unlit", "shading/no_lights"] {
        let picture = basic(name);
        assert_eq!((shades(&picture), picture.rgb(80, 60)), (1, CLAY), "{name}");
    }
}

#[test]
fn flat_shading_has_a_shade_for_each_facet() {
    // Half of the 16 by 8 facets face the camera.
    assert!((20..=64).contains(&shades(&basic("shading/flat"))));
}

#[test]
fn gouraud_shading_is_smooth_and_matt() {
    let picture = basic("shading/gouraud");
    assert!(shades(&picture) > 150);
    assert!(picture.pixels().all(|(_, _, [r, _, b])| r <= 200 && b <= 50));
    // Four pixels meet at the vertex that faces the camera, where N.L is 1 over the root of 3.
    let around = [(79, 59), (80, 60)].map(|(x, y)| f64::from(picture.rgb(x, y)[0]));
    let exact = 200.0 * (0.2 + 0.8 / 3_f64.sqrt());
    assert!(((around[0] + around[1]) / 2.0 - exact).abs() < 1.0);
}

#[test]
fn a_phong_highlight_lies_on_the_half_vector() {
    let picture = basic("shading/phong");
    let half = (DVec3::new(-1.0, 1.0, 1.0).normalize() + DVec3::Z).normalize();
    let (x, y, [.., blue]) = picture.pixels().max_by_key(|pixel| pixel.2[2]).unwrap();
    let (across, up) = world(x, y);
    assert!((across - 2.5 * half.x).abs() < 0.25 && (up - 2.5 * half.y).abs() < 0.25);
    // Diffuse light on blue 50, and half of the light's 0.8 as highlight.
    let incidence = half.dot(DVec3::new(-1.0, 1.0, 1.0).normalize());
    assert!((f64::from(blue) - (50.0 * (0.2 + 0.8 * incidence) + 0.4 * 255.0)).abs() < 3.0);
}

#[test]
fn vertex_colours_are_barycentric() {
    let picture = basic("shading/vertex_colors");
    assert_eq!(picture.count(BACKGROUND), 160 * 120 - 6000);
    for (x, y, _) in picture.pixels().filter(|pixel| pixel.2 != BACKGROUND) {
        let (across, up) = world(x, y);
        let blue = (up + 2.5) / 5.0;
        let green = (1.0 - blue) / 2.0 + across / 6.0;
        picture.assert_rounds(x, y, [1.0 - green - blue, green, blue].map(|share| 255.0 * share));
    }
}

#[test]
fn object_colour_multiplies_and_is_not_inherited() {
    let picture = basic("shading/object_color");
    let found = [(40, 80), (80, 80), (120, 80), (120, 40)].map(|(x, y)| picture.rgb(x, y));
    assert_eq!(found, [[255, 255, 0], [0, 255, 0], [128, 128, 0], [255, 255, 0]]);
}

#[test]
fn emissive_colour_is_added_after_light() {
    let picture = basic("shading/emissive");
    assert_eq!([picture.rgb(40, 60), picture.rgb(120, 60)], [[51; 3], [51 + 192, 51, 51]]);
}

#[test]
fn ambient_light_has_no_direction() {
    let picture = basic("lights/ambient");
    assert_eq!((shades(&picture), picture.rgb(80, 60)), (1, [204, 102, 0]));
}

#[test]
fn directional_light_follows_the_cosine() {
    let picture = basic("lights/directional");
    for (x, cosine) in [(30, 1.0), (80, 0.5_f64.sqrt()), (130, 0.5)] {
        picture.assert_rounds(x, 60, [204.0 * cosine; 3]);
    }
}

/// Checks each pixel of the wall against `light`, given its distance from a lamp `height` above
/// the wall's middle and the cosine at which that lamp's light falls.
fn assert_wall(name: &str, height: f64, light: impl Fn(f64, f64) -> [f64; 3]) {
    let picture = basic(name);
    for (x, y) in (10..110).flat_map(|y| (10..150).map(move |x| (x, y))) {
        let (across, up) = world(x, y);
        let distance = DVec3::new(across, up, height).length();
        picture.assert_rounds(x, y, light(distance, height / distance));
    }
}

#[test]
fn point_light_follows_the_inverse_square() {
    assert_wall("lights/point", 2.0, |d, cosine| scaled([255, 224, 160], 3.6 * cosine / (d * d)));
}

#[test]
fn spot_light_fades_between_its_angles() {
    let [inner, outer] = [15_f64, 26.0].map(|degrees| libm::cos(degrees.to_radians()));
    assert_wall("lights/spot", 4.0, |_, cosine| {
        let within = ((cosine - outer) / (inner - outer)).clamp(0.0, 1.0);
        [255.0 * (0.2 + 0.7 * cosine * within * within); 3]
    });
}

#[test]
fn fog_grows_evenly_with_distance() {
    let picture = basic("lights/fog");
    for card in 0..5 {
        let fog = 255.0 * f64::from(card) / 4.0;
        picture.assert_rounds(20 + 30 * card, 60, [255.0 - fog, 0.0, fog]);
    }
}

#[test]
fn nearest_texels_start_at_the_top_left() {
    let picture = basic("textures/nearest");
    let boxes = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255; 3]].map(|c| picture.box_of(c));
    assert_eq!(boxes, [[40, 20, 40, 40], [80, 20, 40, 40], [40, 60, 40, 40], [80, 60, 40, 40]]);
}

#[test]
fn bilinear_texels_blend_between_their_centres() {
    let picture = basic("textures/bilinear");
    for (x, y) in (20..100).flat_map(|y| (40..120).map(move |x| (x, y))) {
        let (across, up) = world(x, y);
        let [s, t] = [across, -up].map(|along| (along / 2.0 + 0.5).clamp(0.0, 1.0));
        // Positions snap to a 256th of a texel.
        let [s, t] = [s, t].map(|share| (share * 256.0).round() / 256.0);
        picture.assert_rounds(x, y, [(1.0 - s) * (1.0 - t) + s * t, s, t].map(|c| 255.0 * c));
    }
}

#[test]
fn each_wrap_mode_picks_its_texel() {
    let rows = ["xxxr", "x...", "xx..", "x..."];
    let modes = [
        ("repeat", [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3]),
        ("clamp", [0, 0, 0, 0, 0, 1, 2, 3, 3, 3, 3, 3]),
        ("mirror", [3, 2, 1, 0, 0, 1, 2, 3, 3, 2, 1, 0]),
    ];
    for (mode, texels) in modes {
        let picture = basic(&format!("textures/{mode}"));
        for (x, y) in (0..96).flat_map(|y| (0..96).map(move |x| (x, y))) {
            let expected = match rows[texels[y as usize / 8]].as_bytes()[texels[x as usize / 8]] {
                b'x' => YELLOW,
                b'r' => RED,
                _ => [0x30, 0x40, 0x60],
            };
            assert_eq!(picture.rgb(32 + x, 12 + y), expected, "{mode} at ({x}, {y})");
        }
    }
}

#[test]
fn each_side_of_one_texel_a_pixel_has_its_own_filter() {
    let picture = basic("textures/min_and_mag");
    let row = |xs: std::ops::Range<u32>| xs.map(|x| picture.rgb(x, 45)[0]).collect::<BTreeSet<_>>();
    assert!(row(10..70).len() >= 30);
    assert_eq!(row(90..150), BTreeSet::from([0, 255]));
}

#[test]
fn textures_are_mapped_with_perspective() {
    let picture = basic("textures/perspective");
    // A share u of the way along, the wall is at x = 8u - 2 and a distance of 2 + 4u.
    let edge = |u: f64| (80.0 + 60.0 * (8.0 * u - 2.0) / (2.0 + 4.0 * u)).round() as u32;
    for (stripe, color) in [RED, YELLOW, GREEN, BLUE].into_iter().enumerate() {
        let [left, right] = [stripe, stripe + 1].map(|n| edge(n as f64 / 4.0));
        let [x, _, width, _] = picture.box_of(color);
        assert_eq!([x, x + width], [left, right]);
    }
}

#[test]
fn each_alpha_mode_reads_alpha_its_own_way() {
    let modes = [("opaque", [255; 4]), ("cutout", [0, 0, 255, 255]), ("blend", [0, 85, 170, 255])];
    for (mode, reds) in modes {
        let picture = basic(&format!("alpha/{mode}"));
        let stripes = [50, 70, 90, 110].map(|x| picture.rgb(x, 60));
        assert_eq!(stripes, reds.map(|red| [red, 0, 255 - red]), "{mode}");
    }
}

#[test]
fn transparent_models_blend_far_to_near() {
    let scene = &basic_scenes("alpha/far_to_near")[0];
    assert_eq!(calls(scene), ["far", "near"]);
    assert_eq!(draw(scene).rgb(80, 60), [128, 64, 0]);
}

#[test]
fn a_clear_background_keeps_straight_alpha() {
    let Picture(image) = basic("alpha/transparent_background");
    let found = [(5, 5), (40, 30), (80, 60), (120, 90)].map(|(x, y)| image.get(x, y).unwrap());
    assert_eq!(found, [[0; 4], [255, 0, 0, 128], [128, 0, 127, 255], [0, 0, 255, 255]]);
}

#[test]
fn a_hundred_white_tints_change_nothing() {
    let mut scene = basic_scenes("alpha/white_tint_100_deep").remove(0);
    assert_eq!(plan(&scene).calls().iter().map(|call| call.triangles).sum::<u32>(), 202);
    let tinted = draw(&scene);
    scene.remove(scene.find("tints").unwrap()).unwrap();
    assert!(tinted == draw(&scene));
}

#[test]
fn each_colour_space_has_its_own_half_way() {
    for (space, half) in [("gamma", 127.5), ("linear", 187.516)] {
        let picture = basic(&format!("color_space/{space}"));
        picture.assert_rounds(40, 90, [half; 3]);
        picture.assert_rounds(120, 90, [half; 3]);
        assert_eq!(picture.rgb(80, 30), [128; 3]);
    }
}
