//! Features that a backend gets only by asking, and the traits of its device.

use serde_json::{Value, json};

use crate::support::{Folder, mock, requests, sprites, with};

/// A box that uses each feature for which something older can stand in.
fn lavish() -> Value {
    let checks = ["#404040", "#ffffff", "#ffffff", "#404040"];
    json!({
        "version": 1, "size": [32, 24],
        "color_space": "linear", "blend_space": "encoded", "samples": 4,
        "textures": { "checks": { "size": [2, 2], "pixels": checks, "mipmaps": "linear" } },
        "materials": { "steel": { "texture": "checks", "roughness": 0.9 } },
        "lights": [{ "directional": { "direction": [-1, -2, -3] } }],
        "meshes": { "box": { "cube": {}, "material": "steel" } },
        "models": [{ "mesh": "box" }],
    })
}

fn striped() -> Value {
    let texture = |color| json!({ "size": [1, 1], "pixels": [color] });
    let sprite =
        |(x, name)| json!({ "position": [x, 4], "sprite": { "texture": name, "size": [4, 4] } });
    json!({
        "version": 1, "size": [24, 8],
        "textures": { "r": texture("#ff0000"), "g": texture("#00ff00"), "b": texture("#0000ff") },
        "sprites": ([(4, "r"), (8, "g"), (12, "r"), (16, "b")].map(sprite)),
    })
}

fn features(folder: &Folder) -> Vec<String> {
    serde_json::from_value(folder.json("last_draw_list.json")["features"].take()).unwrap()
}

#[test]
fn a_backend_gets_the_nearest_frame_without_what_it_did_not_ask_for() {
    let all = ["mipmaps", "multisampling", "encoded_blending", "pbr"];
    for supports in [&all[..0], &all[..1], &all[1..3], &all] {
        let folder = Folder::with_corpus(&[("a", lavish())]);
        let hello = json!({ "supports": supports, "profile": "exact" });
        let ran = folder.conform(&mock(json!({ "hello": hello })), &[]);
        ran.expect(0, &["1 passed"]);
        let (sent, without) = (features(&folder), requests(&folder)[1]["without"].take());
        for feature in all {
            let is_asked_for = supports.contains(&feature);
            assert_eq!(sent.iter().any(|sent| sent == feature), is_asked_for, "{feature}");
            assert_eq!(without.as_array().unwrap().contains(&json!(feature)), !is_asked_for);
            assert_eq!(ran.text.contains(&format!("{feature} (1 frame)")), !is_asked_for);
        }
        assert_eq!(sent.iter().any(|sent| sent == "phong_shading"), !supports.contains(&"pbr"));
    }
}

#[test]
fn newer_lights_and_fog_reach_an_older_backend_in_its_own_words() {
    let light = json!({ "position": [0, 0, 3], "falloff": "soft_bounded", "range": 9 });
    let fog = json!({ "start": 10, "end": 20, "window": [0.25, 0.5] });
    let scene = with(with(lavish(), "lights", json!([{ "point": light }])), "fog", fog);
    let folder = Folder::with_corpus(&[("a", scene)]);
    folder.conform(&mock(json!({ "fault": "skip" })), &[]);
    let Value::Object(sent) = folder.json("last_draw_list.json") else { panic!() };
    assert_eq!(sent["lights"][0]["falloff"], "bounded");
    let fog = ["start", "end", "curve", "window"].map(|key| sent["fog"][key].clone());
    assert_eq!(Value::from(fog), json!([12.5, 15.0, "smooth", null]));
}

#[test]
fn a_sky_that_is_declined_is_left_out_where_it_would_be_reflected() {
    let lights = json!([{ "sky": {} }, { "directional": { "direction": [0, 0, -1] } }]);
    let folder = Folder::with_corpus(&[("a", with(lavish(), "lights", lights))]);
    for (hello, lights) in [
        (json!({ "supports": ["pbr"] }), 2),
        (json!({ "supports": ["pbr"], "unsupported": ["sky"] }), 1),
        (json!({ "unsupported": ["sky"] }), 2),
    ] {
        folder.conform(&mock(json!({ "hello": hello, "fault": "skip" })), &[]);
        assert_eq!(folder.json("last_draw_list.json")["lights"].as_array().unwrap().len(), lights);
        let without = requests(&folder).pop().unwrap()["without"].take();
        assert_eq!(without.as_array().unwrap().contains(&json!("sky")), lights == 1);
    }
}

#[test]
fn a_request_repeats_the_flags_that_the_scenes_file_does_not_hold() {
    let model = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/import/gltf/instancing.gltf");
    let folder = Folder::new();
    let flags = [model, "--scene=0", "--auto-batch=static", "--exposure=2"];
    folder.conform(&mock(json!({ "fault": "skip" })), &flags);
    let sent = ["gltf_scene", "auto_batch", "exposure"].map(|key| requests(&folder)[1][key].take());
    assert_eq!(Value::from(sent), json!([0, "static", 2.0]));
}

#[test]
fn a_frame_with_no_nearest_is_skipped_and_named() {
    let wire = json!({ "positions": [[0, 0, 0], [1, 1, 0]], "lines": "pairs" });
    let lines = with(lavish(), "meshes", json!({ "box": wire }));
    let folder = Folder::with_corpus(&[("lines", lines), ("pbr", lavish()), ("plain", sprites())]);
    folder
        .conform(&mock(json!({ "hello": { "unsupported": ["phong_shading"] } })), &[])
        .expect(0, &["SKIP  lines.json: needs lines", "SKIP  pbr.json: needs phong_shading"]);
    folder
        .conform(&mock(json!({ "hello": { "scene_formats": ["glb"] } })), &[])
        .expect(1, &["SKIP  plain.json: it loads no .json files"]);
}

#[test]
fn textures_per_call_come_from_the_flag_the_hello_the_profile_or_the_scene() {
    let three = with(striped(), "limits", json!({ "textures": 3 }));
    for (scene, hello, flag, calls) in [
        (striped(), json!({}), None, 4),
        (striped(), json!({ "textures_per_call": 2 }), None, 2),
        (striped(), json!({ "textures_per_call": 2 }), Some("--textures-per-call=3"), 1),
        (three.clone(), json!({ "textures_per_call": 2 }), None, 2),
        (three.clone(), json!({ "supports": ["item_textures"] }), None, 1),
        (three, json!({}), None, 4),
        (striped(), json!({ "profile": "pixi" }), None, 1),
        (striped(), json!({ "profile": "pixi", "textures_per_call": 2 }), None, 2),
        (striped(), json!({}), Some("--textures-per-call=2"), 2),
    ] {
        let backend = mock(json!({ "hello": with(hello, "input", json!("scene")) }));
        let flags: Vec<_> = flag.into_iter().chain(["--exact-calls"]).collect();
        Folder::with_corpus(&[("a", scene)])
            .conform(&backend, &flags)
            .expect(0, &[&format!("1 frame, {calls} draw call")]);
    }
}

#[test]
fn random_scenes_hold_only_what_the_backend_asked_for() {
    let folder = Folder::new();
    let backend = mock(json!({ "hello": { "supports": ["multisampling"], "profile": "exact" } }));
    folder.run(&["fuzz", "--count=12", "--keep", "--backend", &backend]).expect(0, &["12 passed"]);
    let extras = |name: &String| {
        let scene = folder.json(&format!("out/fuzz/{name}"));
        let description = scene["description"].as_str().unwrap();
        description.split_once(", with ").map(|(_, extras)| extras.to_owned())
    };
    let mut extras: Vec<_> = folder.list("out/fuzz").iter().filter_map(extras).collect();
    extras.dedup();
    assert_eq!(extras, ["multisampling."]);
}

#[test]
fn a_profile_may_be_a_file_and_opts_in_to_its_blend_space() {
    let folder = Folder::with_corpus(&[("a", with(sprites(), "color_space", json!("linear")))]);
    folder.write("mine.json", json!({ "scene": { "blend_space": "encoded", "exposure": 2 } }));
    let backend = mock(json!({ "hello": { "profile": "mine.json" } }));
    folder.conform(&backend, &[]).expect(0, &["Profile: mine.json"]);
    let request = &requests(&folder)[1];
    assert_eq!(json!([request["blend_space"], request["exposure"]]), json!(["encoded", 2.0]));
    folder.conform(&backend, &["--junit=mine.json"]).expect(2, &["mine.json"]);
    assert_eq!(folder.json("mine.json")["scene"]["exposure"], 2);
}

#[test]
fn what_is_assumed_of_the_device_is_said() {
    let folder = Folder::with_corpus(&[("a", sprites())]);
    folder.conform(&mock(json!({})), &[]).expect(0, &["subpixel_bits 8 (1 frame)"]);
    let declared = mock(json!({ "hello": { "subpixel_bits": 8 } }));
    assert!(!folder.conform(&declared, &[]).expect(0, &[]).text.contains("subpixel_bits"));
}

#[test]
fn a_shader_that_is_stood_in_for_is_named_and_its_pixels_go_unchecked() {
    let mut scene = sprites();
    scene["sprites"][3]["shader"] = json!({ "name": "outline", "stand_in": "position_color" });
    let folder = Folder::with_corpus(&[("a", scene)]);
    folder.conform(&mock(json!({})), &[]).expect(0, &["PASS  a.json: 120 unchecked pixels"]);
    assert_eq!(folder.json("last_draw_list.json")["states"][2]["stands_in_for"], "outline");
}

#[test]
fn a_hello_that_cannot_be_so_is_refused() {
    for (hello, why) in [
        (json!({ "supports": ["mipmap"] }), "supports[0]: unknown variant `mipmap`"),
        (json!({ "supports": ["pbr"], "unsupported": ["pbr"] }), "it lists pbr in both"),
        (json!({ "depth_bits": 8 }), "its depth_bits must be from 16 to 32"),
        (json!({ "sample_positions": "rotated" }), "sample_positions: unknown variant"),
    ] {
        let folder = Folder::with_corpus(&[("a", sprites())]);
        folder.conform(&mock(json!({ "hello": hello })), &[]).expect(2, &[why]);
    }
}
