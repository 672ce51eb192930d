//! Model files that a scene includes with their nodes.

use std::sync::Arc;

use refrast::draw::{Light, Size};
use refrast::format::input::{Choice, ErrorKind, Exposure, LoadOptions};
use refrast::format::scene_file::{self, Document};
use refrast::glam::Vec3;
use refrast::scene::{AutoBatch, Scene};
use serde_json::{Value, json};

use crate::support::*;

const LEVEL: &str = "corpus/import/tetra3d/level.gltf";
const WORM: &str = "corpus/import/gltf/assets/worm.gltf";

fn small() -> LoadOptions {
    let mut options = LoadOptions::default();
    options.size = Size::new(80, 60).ok();
    options
}

/// Loads `keys` with paths that start at the project's root.
fn in_corpus(mut keys: Value, options: &LoadOptions) -> Document {
    keys["version"] = json!(1);
    let document = scene_file::from_json(&keys.to_string(), in_project(""), options);
    document.unwrap_or_else(|error| panic!("{error}"))
}

fn last(keys: Value) -> Scene {
    in_corpus(keys, &small()).frames.pop().unwrap().scene
}

fn corpus_scene(name: &str) -> Document {
    let path = in_project(&format!("corpus/levels/{name}.json"));
    let document = scene_file::load(path, &LoadOptions::default()).unwrap();
    assert_eq!(document.warnings, []);
    document
}

fn positions(scene: &Scene, name: &str) -> Vec<[f32; 3]> {
    model(scene, name).mesh.as_ref().unwrap().parts()[0].geometry().vertices().positions.clone()
}

/// The worm's vertices as loading the file itself poses them.
fn worm_at(seconds: f32, animation: &str) -> Vec<[f32; 3]> {
    let mut options = small();
    options.overrides.time_seconds = Some(seconds);
    options.overrides.animation = Some(Choice::Name(animation.into()));
    positions(&scene_file::load(in_project(WORM), &options).unwrap().frames[0].scene, "worm")
}

#[test]
fn a_scene_of_one_file_draws_as_the_file_does_under_any_flags() {
    let mut flagged = small();
    let all = &mut flagged.overrides;
    (all.auto_camera, all.auto_batch) = (true, Some(AutoBatch::Static));
    (all.time_seconds, all.exposure) = (Some(0.7), Some(Exposure::Factor(0.5)));
    let others =
        ["gltf/photometric-lights.gltf", "gltf/instancing.gltf", "obj/assets/letter and sign.obj"];
    let others = others.map(|name| format!("corpus/import/{name}"));
    for file in others.iter().map(String::as_str).chain([LEVEL, WORM]) {
        for options in [&small(), &flagged] {
            let alone = scene_file::load(in_project(file), options).unwrap();
            let included = in_corpus(json!({ "models": [{ "file": file }] }), options);
            let [alone, included] = [&alone, &included].map(|document| &document.frames[0].scene);
            assert_eq!(calls(included), calls(alone), "{file}");
            assert!(draw(included) == draw(alone), "{file}");
        }
    }
    let own_size = in_corpus(json!({ "models": [{ "file": LEVEL }] }), &LoadOptions::default());
    assert_eq!(own_size.frames[0].scene.size, Size::new(320, 240).unwrap());
}

#[test]
fn the_levels_camera_and_lights_follow_their_nodes_until_the_scene_brings_its_own() {
    let document = in_corpus(
        json!({ "models": [{ "file": LEVEL }], "steps": [
            { "set": { "node": "camera", "position": [1, 2, 3] } },
            { "set": { "node": "Sun", "rotation": [0, 0, 0] } },
            { "frame": "moved" },
            { "set_scene": { "camera": { "position": [0, 0, 9] }, "lights": [], "fog": null } },
            { "frame": "own" },
            { "set_scene": { "camera": "auto" } },
            { "frame": "framed" },
        ] }),
        &small(),
    );
    let [moved, own, framed] = [0, 1, 2].map(|frame| &document.frames[frame].scene);
    assert_eq!(moved.camera.unwrap().pose.translation, Vec3::new(1.0, 2.0, 3.0));
    let ahead = |light: &Light| matches!(light, Light::Directional { direction, .. } if *direction == Vec3::NEG_Z);
    assert!(moved.lights.iter().any(ahead) && moved.fog.is_some());
    assert_eq!(own.camera.unwrap().pose.translation, Vec3::Z * 9.0);
    assert_eq!((own.lights.len(), own.fog, framed.camera), (0, None, None));

    let both =
        json!({ "lights": [{ "ambient": {} }], "models": [{ "file": LEVEL, "lights": true }] });
    assert_eq!(last(both).lights.len(), moved.lights.len() + 1);
}

#[test]
fn steps_move_remove_and_merge_a_levels_nodes() {
    let document = corpus_scene("edited");
    let [before, after] = [0, 1].map(|frame| calls(&document.frames[frame].scene));
    assert!(before.contains(&"Static.0".to_owned()) && before.contains(&"Dynamic.0".to_owned()));
    assert!(after.contains(&"Static.3 Static.2 Static.1 Static.0".to_owned()), "{after:?}");
    assert!(document.frames[1].scene.find("Tree.0").is_none());

    // A step can merge what the level would have merged by itself.
    let by_hand = in_corpus(
        json!({ "models": [{ "file": LEVEL }, { "name": "two" }],
            "steps": [{ "merge": { "into": "two", "models": ["Static.0", "Static.1"] } }] }),
        &small(),
    );
    assert_eq!(by_hand.warnings, []);
    assert!(calls(&by_hand.frames[0].scene).contains(&"Static.1 Static.0".to_owned()));
}

#[test]
fn members_of_one_call_are_each_at_a_time_of_their_own() {
    let crowd = &corpus_scene("crowd").frames[0].scene;
    assert_eq!(calls(crowd).len(), 1);
    for member in 0..5 {
        assert_eq!(
            positions(crowd, &format!("worm#{member}")),
            worm_at(0.25 * member as f32, "bend")
        );
    }
    assert_ne!(positions(crowd, "worm#0"), positions(crowd, "worm#4"));
}

#[test]
fn a_merge_freezes_the_pose() {
    let document = corpus_scene("frozen-by-merge");
    let [alike, apart] = [0, 1].map(|frame| draw(&document.frames[frame].scene));
    let changed = alike.pixels().zip(apart.pixels()).filter(|(a, b)| a != b);
    assert!(changed.map(|((x, ..), _)| x).min().unwrap() >= 70);

    // So does an automatic one, at each model's own time.
    let entry = |prefix, time| json!({ "file": WORM, "prefix": prefix, "time": time });
    let models = json!([entry("a/", 0.0), entry("b/", 1.0)]);
    let merged = last(json!({ "auto_batch": "static", "models": models }));
    assert!(merged.is_merged(merged.find("b/worm").unwrap()) && calls(&merged).len() == 1);
    assert_eq!(positions(&merged, "b/worm"), worm_at(1.0, "bend"));
}

#[test]
fn a_flag_comes_before_a_files_own_pose_and_that_before_the_scenes() {
    let keys = json!({
        "time": 0.5, "animation": "swell",
        "meshes": { "flat": { "file": WORM, "time": 1, "animation": 0 } },
        "models": [
            { "file": WORM, "prefix": "a/" },
            { "file": WORM, "prefix": "b/", "time": 1 },
            { "file": WORM, "prefix": "c/", "animation": "bend" },
            { "name": "flat", "mesh": "flat" },
        ],
    });
    let plain = last(keys.clone());
    assert_eq!(positions(&plain, "a/worm"), worm_at(0.5, "swell"));
    assert_eq!(positions(&plain, "b/worm"), worm_at(1.0, "swell"));
    assert_eq!(positions(&plain, "c/worm"), worm_at(0.5, "bend"));
    assert_eq!(positions(&plain, "flat"), worm_at(1.0, "bend"));

    let mut options = small();
    options.overrides.time_seconds = Some(1.5);
    assert_eq!(
        positions(&in_corpus(keys, &options).frames[0].scene, "b/worm"),
        worm_at(1.5, "swell")
    );
}

#[test]
fn uses_of_one_file_share_its_materials_whatever_their_times() {
    let entry = |prefix, time| json!({ "file": WORM, "prefix": prefix, "time": time });
    let scene = last(json!({ "models": [entry("a/", 0.2), entry("b/", 1.0), entry("c/", 1.5)] }));
    let skin = |name| model(&scene, name).mesh.as_ref().unwrap().parts()[0].material().unwrap();
    assert!(
        Arc::ptr_eq(skin("a/worm"), skin("b/worm")) && Arc::ptr_eq(skin("b/worm"), skin("c/worm"))
    );
}

#[test]
fn a_step_without_a_node_poses_every_file_that_has_an_animation() {
    let scene = last(json!({
        "models": [{ "file": LEVEL }, { "file": WORM, "animation": "swell", "repeat": 2 }],
        "steps": [{ "animate": { "time": 1 } }, { "animate": { "node": "worm#1", "time": 0.5, "animation": 0 } }],
    }));
    assert_eq!(positions(&scene, "worm#0"), worm_at(1.0, "swell"));
    assert_eq!(positions(&scene, "worm#1"), worm_at(0.5, "bend"));
}

#[test]
fn faults_have_a_place_and_a_cause() {
    let worm = json!({ "file": "worm.gltf" });
    let animate = |step: Value| json!({ "models": [worm, { "name": "own" }], "steps": [{ "animate": step }] });
    for (keys, path, words) in [
        (
            json!({ "models": [worm, worm] }),
            "models[1].file",
            "`worm` has a name that is taken: add a `prefix`",
        ),
        (json!({ "models": [{ "file": "gone.glb" }] }), "models[0].file", "no such file"),
        (json!({ "models": [{ "time": 1 }] }), "models[0].time", "goes with a `file`"),
        (
            json!({ "meshes": { "m": { "cube": {}, "time": 1 } } }),
            "meshes.m.time",
            "goes with a `file`",
        ),
        (json!({ "exposure": -1 }), "exposure", "from 0 up"),
        (animate(json!({ "node": "own", "time": 1 })), "steps[0].animate.node", "has no `file`"),
        (animate(json!({ "animation": "run", "time": 1 })), "steps[0].animate", "bend"),
        (animate(json!({ "node": "x*", "time": 1 })), "steps[0].animate.node", "unknown node"),
        (
            json!({ "steps": [{ "animate": { "time": 1 } }] }),
            "steps[0].animate",
            "no model has a `file`",
        ),
    ] {
        let error = try_load(keys).unwrap_err();
        assert!(error.place().path == path && error.cause().contains(words), "{error}");
    }
    let horde = try_load(json!({ "models": [{ "file": "worm.gltf", "repeat": 300_000 }] }));
    assert_eq!(horde.unwrap_err().kind(), ErrorKind::OverLimit);
}

#[test]
fn an_included_level_keeps_the_holes_that_it_clears() {
    let mut level: Value =
        serde_json::from_slice(&std::fs::read(in_project(WORM)).unwrap()).unwrap();
    level["materials"][0]["extras"] = json!({ "t3dBlendMode__": 3 });
    let scene = json!({ "version": 1, "models": [{ "file": "a.gltf" }] });
    let files = files_in("").with("a.gltf", level.to_string()).with("a.json", scene.to_string());
    let options = LoadOptions::with_files(files);
    for name in ["a.gltf", "a.json"] {
        assert!(!plan(&scene_file::load(name, &options).unwrap().frames[0].scene).is_opaque());
    }
}
