//! Engine profiles, physically based shading, and pixels that are left unchecked.

use std::{path::Path, sync::Arc};

use refrast::{
    check::oracle::{
        Decision, EngineProfile, Mask, PixelStatus, Profile, Rules, verify, verify_masked,
    },
    draw::{DrawList, Image, Pbr, Shading, Size},
    format::scene_file,
    scene::{Material, Mesh, Model, primitive},
};

use crate::{
    gpu::{self, Fault, Habits},
    support::*,
};

fn engine(keys: &str) -> Profile {
    EngineProfile::from_json("test", &format!(r#"{{"engine": {{{keys}}}}}"#)).unwrap().profile
}

fn lets(list: &DrawList, profile: &Profile, at: (u32, u32), color: [u8; 4]) -> bool {
    let image = with_pixel(&ours(list), at, color);
    // Everything else is left out, since the engine may draw it otherwise.
    let others = Image::from_fn(list.size(), |x, y| if (x, y) == at { BLACK } else { RED });
    let verdict = verify_masked(list, &image, profile, &Mask::default().with_image(others));
    verdict.unwrap().illegal_pixels == 0
}

#[test]
fn a_preset_fills_in_only_the_settings_that_were_not_given() {
    let mut options = refrast::format::input::LoadOptions::default();
    options.overrides.textures_per_call = 4.try_into().ok();
    for name in ["three", "pixi", "tetra3d"] {
        name.parse::<EngineProfile>().unwrap().apply(&mut options);
    }
    assert_eq!(options.overrides.textures_per_call, 4.try_into().ok());
    let text = scene(r#""color_space": "linear""#);
    let frames = scene_file::from_json(&text, Path::new("."), &options).unwrap().frames;
    assert_eq!(frames[0].scene.blend_space, refrast::draw::BlendSpace::Encoded);
}

#[test]
fn a_bad_profile_names_its_key() {
    let cases = [
        (r#"{"engine": {"afine": true}}"#, "afine"),
        (r#"{"device": {"subpixel_bits": 0}}"#, "device.subpixel_bits"),
        (r#"{"device": {"bits": 8}}"#, "bits"),
        (r#"{"scene": {"exposure": -1}}"#, "scene.exposure"),
        (r#"{"rules": "metal"}"#, "vulkan"),
        (r#"{"version": 2}"#, "version"),
        (r#"{} {}"#, "trailing"),
    ];
    for (text, named) in cases {
        let message = EngineProfile::from_json("mine.json", text).unwrap_err().to_string();
        assert!(message.contains("mine.json") && message.contains(named), "{message}");
    }
}

#[test]
fn an_opacity_may_be_truncated_only_where_the_engine_says_so() {
    let list = list(
        r##""sprites": [{"color": "#f2f2f2", "opacity": 0.505, "color_rect": {"size": [16, 16]}}]"##,
    );
    let (truncating, grey) = (engine(r#""eight_bit_tints": true"#), |code| [code, code, code, 255]);
    assert!(
        lets(&list, &truncating, (3, 9), grey(121)) && !lets(&list, &truncating, (3, 9), grey(124))
    );
    assert!(!lets(&list, &Profile::default(), (3, 9), grey(120)));
}

#[test]
fn a_depth_tie_goes_as_the_engine_says() {
    let list = list(
        r##""meshes": {"q": {"quad": {"size": 12}}},
        "models": [{"mesh": "q", "color": "#ff0000"}, {"mesh": "q", "color": "#0000ff"}]"##,
    );
    for (ties, expected) in
        [("first", [true, false]), ("last", [false, true]), ("either", [true; 2])]
    {
        let profile = engine(&format!(r#""depth_ties": "{ties}""#));
        assert_eq!([RED, BLUE].map(|color| lets(&list, &profile, (7, 6), color)), expected);
    }
}

#[test]
fn transparent_parts_and_faces_come_in_the_engines_order() {
    // The red pane is the nearer, but its origin is the further.
    let panes = list(
        r##""meshes": {"near": {"positions": [[-6, -6, 5], [6, -6, 5], [0, 6, 5]]}, "far": {"quad": {"size": 12}}},
        "models": [{"mesh": "near", "color": "#ff000080", "position": [0, 0, -2]}, {"mesh": "far", "color": "#0000ff80"}]"##,
    );
    let (red_on_top, blue_on_top) = ([128, 0, 64, 255], [64, 0, 128, 255]);
    for (order, seen) in [("origin", blue_on_top), ("center", red_on_top)] {
        let profile = engine(&format!(r#""transparent_order": "{order}""#));
        let allowed = [red_on_top, blue_on_top].map(|color| lets(&panes, &profile, (7, 9), color));
        assert_eq!(allowed, [red_on_top, blue_on_top].map(|color| color == seen), "{order}");
    }
    // A red front face, and then a blue back face.
    let shell = list(
        r##""materials": {"m": {"cull": "none", "color": "#ffffff80"}},
        "meshes": {"s": {"positions": [[-6, -6, 1], [6, -6, 1], [0, 6, 1], [-6, -6, 0], [0, 6, 0], [6, -6, 0]],
            "colors": ["#ff0000", "#ff0000", "#ff0000", "#0000ff", "#0000ff", "#0000ff"], "material": "m"}},
        "models": [{"mesh": "s"}]"##,
    );
    assert!(!lets(&shell, &Profile::default(), (7, 9), red_on_top));
    assert!(lets(&shell, &engine(r#""back_faces_first": true"#), (7, 9), red_on_top));
}

#[test]
fn affine_interpolation_is_a_fault_or_a_trait() {
    let list = planned(
        r##"{"version": 1, "size": [32, 32], "camera": {"position": [0, 2, 5], "look_at": [0, 0, 0]},
        "meshes": {"f": {"positions": [[-1, 0, 2], [1, 0, 2], [0, 0, -9]], "colors": ["#000000", "#000000", "#ffffff"]}},
        "models": [{"mesh": "f"}]}"##,
    );
    let affine = gpu::draw_faulty(&list, &Habits::OURS, Fault::AffineInterpolation, 0).unwrap();
    let passes = |image: &Image, keys| verify(&list, image, &engine(keys)).unwrap().passed();
    assert!(passes(&affine, r#""affine": true"#) && !passes(&affine, ""));
    assert!(!passes(&ours(&list), r#""affine": true"#));
}

fn ball(color: &str) -> DrawList {
    planned(&ball_file(color))
}

fn ball_file(color: &str) -> String {
    format!(
        r#"{{"version": 1, "size": [48, 48], "color_space": "linear", "camera": {{"position": [0, 0, 2.4]}},
        "lights": [{{"directional": {{"direction": [-1, -1, -2]}}}}],
        "materials": {{"m": {{"color": {color}, "roughness": 0.4}}}},
        "meshes": {{"b": {{"sphere": {{"radius": 1}}, "material": "m"}}}}, "models": [{{"mesh": "b"}}]}}"#
    )
}

#[test]
fn the_open_terms_of_the_brdf_may_vary_but_the_colour_may_not() {
    let list = ball("[0.6, 0.3, 0.1]");
    let other = Habits {
        couples_diffuse: false,
        correlates_visibility: false,
        curvature_roughens: true,
        ..Habits::OURS
    };
    let image = gpu::draw(&list, &other);
    let verdict = judge(&list, &image, Rules::Gl);
    assert!(verdict.passed() && verdict.weakly_checked * 4 < verdict.drawn_pixels, "{verdict:?}");
    for narrowed in ["fresnel_coupling\": true", "curvature_roughens\": false"] {
        let profile = engine(&format!(r#""brdf": {{"{narrowed}}}"#));
        assert_eq!(verify(&list, &image, &profile).unwrap().decision, Decision::Fail, "{narrowed}");
    }
    let darker = judge(&list, &gpu::draw(&ball("[0.42, 0.21, 0.07]"), &Habits::OURS), Rules::Gl);
    assert!(darker.illegal_pixels * 2 > darker.drawn_pixels, "{}", darker.illegal_pixels);
}

#[test]
fn a_mask_is_reported_and_counts_towards_inconclusive() {
    let list = list(BOXES);
    let image = with_pixel(&ours(&list), (1, 13), PURPLE);
    let masked = |width, height| {
        let mask =
            Mask::default().with_rectangle(0, 16 - height, Size::new(width, height).unwrap());
        let verdict = verify_masked(&list, &image, &Profile::default(), &mask).unwrap();
        (verdict.decision, verdict.unchecked_pixels, verdict.status(1, 13))
    };
    assert_eq!(masked(1, 3), (Decision::Fail, 3, PixelStatus::Illegal));
    assert_eq!(masked(2, 3), (Decision::Pass, 6, PixelStatus::Unchecked));
    assert_eq!(masked(16, 12), (Decision::Inconclusive, 192, PixelStatus::Unchecked));
}

#[test]
fn a_layer_that_is_left_out_is_checked_where_the_image_lacks_it_too() {
    let mut scene =
        scene_file::from_json(&ball_file("[0.6, 0.3, 0.1]"), Path::new("."), &Default::default())
            .unwrap()
            .frames
            .remove(0)
            .scene;
    let (mut material, mut pbr) = (Material::new("coated"), Pbr::new(0.0, 0.4));
    pbr.is_partial = true;
    (material.surface.shading, material.pbr) = (Shading::Pbr, Some(Arc::new(pbr)));
    let mut bead = Model::new("bead").with_mesh(Arc::new(Mesh::single(
        "bead",
        primitive::sphere(0.2, 12, 6).unwrap(),
        Arc::new(material),
    )));
    bead.transform.position.z = 1.2;
    scene.add(bead, None).unwrap();
    let list = refrast::plan::draw_list(&scene, &Default::default()).unwrap();
    let plain = gpu::draw(&list, &Habits::OURS);
    let outcome = |image: &Image| {
        let verdict = judge(&list, image, Rules::Gl);
        (verdict.decision, verdict.status(24, 24) == PixelStatus::Unchecked)
    };
    assert_eq!(outcome(&plain), (Decision::Pass, false));
    assert_eq!(outcome(&with_pixel(&plain, (24, 24), BLUE)), (Decision::Pass, true));
    assert_eq!(outcome(&with_pixel(&plain, (24, 38), BLUE)).0, Decision::Fail);
}

#[test]
fn lines_are_unlit_where_the_engine_says_so() {
    let list = list(
        r##""lights": [{"ambient": {"intensity": 0.5}}], "materials": {"m": {"color": "#ff0000", "shading": "gouraud"}},
        "meshes": {"l": {"positions": [[-6, 2.5, 0], [6, 2.5, 0]], "normals": [[0, 0, 1], [0, 0, 1]], "lines": "pairs", "material": "m"}},
        "models": [{"mesh": "l"}]"##,
    );
    let image = mapped(&ours(&list), |color| if color == BLACK { BLACK } else { RED });
    let passes = |keys| verify(&list, &image, &engine(keys)).unwrap().passed();
    assert!(passes(r#""unlit_lines": true"#) && !passes(""));
}
