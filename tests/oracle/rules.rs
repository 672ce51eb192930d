//! What is allowed and what is not, one rule at a time.

use std::sync::Arc;

use refrast::{
    check::oracle::{ColorRange, Decision, OracleError, PixelStatus, Profile, Rules::*, verify},
    draw::{Color, Fragment, FragmentShader, Image, Size},
    glam::Vec2,
    scene::{Scene, sprite},
};

use crate::support::*;

#[test]
fn a_colour_on_a_code_allows_only_that_code_and_one_between_allows_both() {
    let list = list(r#""sprites": [{"color": [0.2, 0.203, 0], "color_rect": {"size": [8, 16]}}]"#);
    // Red is 51 exactly, and green is 51.77.
    let allowed = |rules| {
        let verdict = judge(&list, &with_pixel(&ours(&list), (1, 1), RED), rules);
        verdict.findings[0].allowed.clone()
    };
    assert_eq!(allowed(D3d11), [ColorRange { min: [51, 52, 0, 255], max: [51, 52, 0, 255] }]);
    assert_eq!(allowed(Gl), [ColorRange { min: [51, 51, 0, 255], max: [51, 52, 0, 255] }]);
}

#[test]
fn an_edge_through_pixel_centres_may_fall_either_way_unless_the_rules_say_which() {
    let list = list(
        r##""sprites": [{"position": [2.5, 0], "color": "#ff0000", "color_rect": {"size": [4, 16]}}]"##,
    );
    for (x, top_left, other) in [(2, RED, BLACK), (6, BLACK, RED)] {
        assert!(allows(&list, Gl, (x, 5), top_left) && allows(&list, Gl, (x, 5), other));
        assert!(!allows(&list, Gl, (x, 5), [128, 0, 0, 255]));
        assert!(allows(&list, D3d11, (x, 5), top_left) && !allows(&list, D3d11, (x, 5), other));
    }
}

#[test]
fn a_coarser_grid_lets_an_edge_move_further() {
    let list = list(
        r##""sprites": [{"position": [2.47, 0], "color": "#ff0000", "color_rect": {"size": [4, 16]}}]"##,
    );
    let (image, mut profile) = (with_pixel(&ours(&list), (2, 5), BLACK), declared(Vulkan));
    assert!(!verify(&list, &image, &profile).unwrap().passed());
    profile.subpixel_bits = 4;
    assert!(verify(&list, &image, &profile).unwrap().passed());
}

#[test]
fn a_shared_edge_is_drawn_exactly_once() {
    let list = list(r#""sprites": [{"opacity": 0.4, "color_rect": {"size": [16, 16]}}]"#);
    for on_a_diagonal in [(5, 5), (5, 10)] {
        assert!(allows(&list, Gl, on_a_diagonal, [102, 102, 102, 255]));
        assert!(!allows(&list, Gl, on_a_diagonal, BLACK));
        assert!(!allows(&list, Gl, on_a_diagonal, [163, 163, 163, 255]));
    }
}

fn red_then(second: &str) -> refrast::draw::DrawList {
    list(&format!(
        r##""meshes": {{"big": {{"quad": {{"size": 12}}}}, "small": {{"quad": {{"size": [6, 8]}}}}}},
        "models": [{{"mesh": "big", "color": "#ff0000"}}, {{"color": "#0000ff", {second}}}]"##
    ))
}

#[test]
fn a_depth_tie_allows_red_or_blue_but_not_purple() {
    let list = red_then(r#""mesh": "small""#);
    assert!(allows(&list, Gl, (7, 6), RED) && allows(&list, Gl, (7, 6), BLUE));
    assert!(!allows(&list, Gl, (7, 6), PURPLE) && !allows(&list, Gl, (7, 6), [255, 0, 255, 255]));
    assert!(!allows(&red_then(r#""mesh": "small", "position": [0, 0, 0.001]"#), Gl, (7, 6), RED));
}

#[test]
fn the_same_triangle_twice_is_no_tie() {
    assert!(!allows(&red_then(r#""mesh": "big""#), Gl, (7, 6), BLUE));
}

#[test]
fn a_sample_between_two_texels_is_either_but_not_a_mixture() {
    let list = list(
        r##""textures": {"pair": {"size": [2, 1], "pixels": ["#ff0000", "#0000ff"], "filter": "nearest"}},
        "sprites": [{"anchor": [0, 0], "sprite": {"texture": "pair", "size": [9, 16]}}]"##,
    );
    assert!(allows(&list, Gl, (4, 2), RED) && allows(&list, Gl, (4, 2), BLUE));
    assert!(!allows(&list, Gl, (4, 2), PURPLE) && !allows(&list, Gl, (3, 2), BLUE));
}

#[test]
fn layers_that_change_nothing_add_no_doubt() {
    for space in ["gamma", "linear"] {
        let list = list(&format!(
            r##""color_space": "{space}", "background": "#806040",
            "sprites": [{{"repeat": 100, "blend": "multiply", "color_rect": {{"size": [16, 16]}}}}]"##
        ));
        assert!(!allows(&list, Gl, (3, 9), [0x7f, 0x60, 0x40, 255]), "{space}");
    }
}

#[test]
fn a_frame_of_noise_is_inconclusive() {
    let list = list(
        r#""textures": {"fine": {"size": [2, 2], "checker": {}}}, "materials": {"fine": {"texture": "fine"}},
        "meshes": {"wall": {"quad": {"size": 12}, "uv_scale": 30000, "material": "fine"}},
        "models": [{"mesh": "wall"}]"#,
    );
    let verdict = judge(&list, &ours(&list), Gl);
    assert_eq!(
        (verdict.decision, verdict.weakly_checked, verdict.drawn_pixels),
        (Decision::Inconclusive, 144, 144)
    );
    assert_eq!(
        [verdict.status(8, 8), verdict.status(0, 0)],
        [PixelStatus::WeaklyChecked, PixelStatus::Legal]
    );
    assert_eq!(judge(&list, &with_pixel(&ours(&list), (0, 0), RED), Gl).decision, Decision::Fail);
}

#[test]
fn a_plane_seen_exactly_edge_on_draws_nothing() {
    let list = list(
        r#""materials": {"sheet": {"cull": "none"}}, "meshes": {"floor": {"plane": {"size": 8}, "material": "sheet"}},
        "models": [{"mesh": "floor", "position": [0, 0.5, 0]}]"#,
    );
    assert!(!allows(&list, Gl, (8, 7), [255; 4]));
}

#[test]
fn a_huge_floor_is_still_held_to_its_outline() {
    let list = planned(
        r#"{"version": 1, "size": [40, 120], "meshes": {"floor": {"plane": {"size": 100000}}},
        "camera": {"position": [0, 1.7, 0], "look_at": [0, 1.7, -1], "near": 0.001}, "models": [{"mesh": "floor"}]}"#,
    );
    let from_row =
        |first| Image::from_fn(list.size(), |_, y| if y >= first { [255; 4] } else { BLACK });
    let decision = |first| verify(&list, &from_row(first), &Profile::default()).unwrap().decision;
    assert_eq!([120, 62, 50].map(decision), [Decision::Fail, Decision::Pass, Decision::Fail]);
}

#[test]
fn hundreds_of_ties_allow_each_colour_and_none_beyond_them() {
    let colors: Vec<_> =
        (0..20).map(|n| format!(r#"{{"color": [{}, 0, 0]}}"#, f64::from(n) / 19.0)).collect();
    let list = list(&format!(
        r#""meshes": {{"q": {{"quad": {{"size": 30}}}}}},
        "models": [{{"mesh": "q", "repeat": {{"count": 100, "rotation": [0, 0, 1]}}, "cycle": [{}]}}]"#,
        colors.join(",")
    ));
    let image = Image::from_fn(list.size(), |x, y| {
        [(f64::from((x + y) % 20) / 19.0 * 255.0).round() as u8, 0, 0, 255]
    });
    assert_eq!(judge(&list, &image, Gl).illegal_pixels, 0);
    assert_eq!(judge(&list, &mapped(&image, |[r, ..]| [r, 2, 0, 255]), Gl).illegal_pixels, 256);
}

#[test]
fn findings_name_what_should_be_seen_largest_first() {
    let list = list(
        r##""meshes": {"sail": {"positions": [[0, 0, 0], [4, 0, 0], [0, 3, 0]]}},
        "models": [{"name": "fleet", "color": "#ff0000", "instances": [{"mesh": "sail", "position": [-6, 0, 0]}, {"mesh": "sail"}]}]"##,
    );
    let picture = ours(&list);
    let image =
        Image::from_fn(list.size(), |x, y| if x >= 8 { BLACK } else { picture.get(x, y).unwrap() });
    let verdict = judge(&list, &with_pixel(&image, (0, 0), BLUE), Gl);
    let [sail, speck] = &verdict.findings[..] else { panic!("{verdict:?}") };
    let source = sail.source.as_ref().unwrap();
    assert_eq!(
        (&*source.object, source.instance, source.triangle, source.draw_call),
        ("fleet", Some(1), 0, 0)
    );
    assert_eq!((sail.pixels, sail.pixel, sail.seen), (6, [8, 5], BLACK));
    assert_eq!(sail.allowed, [ColorRange { min: RED, max: RED }]);
    assert_eq!((&speck.source, speck.pixel, verdict.illegal_pixels), (&None, [0, 0], 7));
    assert_eq!(verdict.hints, []);
}

#[test]
fn a_wrong_size_is_an_error() {
    let image = Image::from_fn(Size::new(16, 15).unwrap(), |_, _| BLACK);
    let error = verify(&list(BOXES), &image, &Profile::default()).unwrap_err();
    assert_eq!(error.to_string(), "the image is 16x15, but the scene is drawn at 16x16");
}

struct Stripes;

impl FragmentShader for Stripes {
    fn name(&self) -> &str {
        "stripes"
    }

    fn shade(&self, fragment: &Fragment<'_>) -> Option<Color> {
        fragment.pixel[0].is_multiple_of(2).then_some(Color::WHITE)
    }
}

#[test]
fn a_custom_shader_is_refused_by_name_unless_the_profile_is_exact() {
    let mut node = sprite::Node::new("panel", sprite::Content::ColorRect(Vec2::splat(8.0)));
    node.shader = Some(sprite::Shader::Custom(Arc::new(Stripes)));
    let mut scene = Scene::default();
    scene.size = Size::new(8, 8).unwrap();
    scene.sprites.add(sprite::Parent::Root, node).unwrap();
    let list = refrast::plan::draw_list(&scene, &Default::default()).unwrap();
    let error = verify(&list, &ours(&list), &Profile::default()).unwrap_err();
    assert!(matches!(error, OracleError::CustomShader(name) if name == "stripes"));
    assert!(judge(&list, &ours(&list), Exact).passed());
}

#[test]
fn extreme_geometry_is_judged_without_a_panic() {
    for scale in ["1e-30", "1e-12", "1e9", "1e30"] {
        let list = list(&format!(
            r#""textures": {{"t": {{"size": [2, 2], "checker": {{}}, "wrap": "mirror"}}}},
            "materials": {{"m": {{"texture": "t", "shading": "phong", "cull": "none"}}}},
            "lights": [{{"point": {{}}}}], "meshes": {{"ball": {{"sphere": {{}}, "uv_scale": {scale}, "material": "m"}}}},
            "models": [{{"mesh": "ball", "scale": [{scale}, 5, 5]}}, {{"mesh": "ball", "scale": 9}}]"#
        ));
        assert_eq!(judge(&list, &ours(&list), Gl).findings, [], "{scale}");
    }
}
