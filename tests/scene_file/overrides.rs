//! A caller's settings replace the file's in every frame.

use refrast::draw::{BlendSpace, Color, Samples, Shading, Size};
use refrast::format::input::Overrides;
use refrast::scene::{AutoBatch, Scene};
use serde_json::json;

use crate::support::*;

#[test]
fn overrides_outlast_every_step() {
    let settings = json!({ "samples": 1, "blend_space": "linear", "mipmaps": true, "shading": "flat",
        "background": "#ff0000", "limits": { "textures": 2 }, "camera": { "position": [0, 0, 9] },
        "fog": { "end": 5 } });
    let keys = json!({ "steps": [{ "set_scene": settings }, { "frame": "a" }, { "frame": "b" }] });
    let document = load_with(keys, |all| {
        (all.samples, all.blend_space) = (Some(Samples::Four), Some(BlendSpace::Encoded));
        (all.no_mipmaps, all.auto_camera, all.shading) = (true, true, Some(Shading::Pbr));
        (all.background, all.textures_per_call) = (Some([255; 4]), 8.try_into().ok());
    });
    for scene in document.frames.iter().map(|frame| &frame.scene) {
        assert_eq!((scene.samples, scene.blend_space), (Samples::Four, BlendSpace::Encoded));
        assert_eq!((scene.mipmaps, scene.camera, scene.shading), (false, None, Some(Shading::Pbr)));
        assert_eq!([scene.background, scene.fog.unwrap().color], [Color::WHITE; 2]);
        assert_eq!(scene.limits.textures(), 8);
    }
}

#[test]
fn a_default_size_yields_to_the_files_own() {
    let shot = Size::new(30, 20).unwrap();
    let size = |keys| load_with(keys, |all| all.default_size = Some(shot)).frames[0].scene.size;
    assert_eq!(size(json!({})), shot);
    assert_eq!(size(json!({ "size": [640, 480] })), Size::default());
}

#[test]
fn automatic_batching_passes_over_models_with_batching_of_their_own() {
    let mut keys = json!({
        "models": [
            { "name": "free", "mesh": "box", "repeat": 3 },
            { "name": "alone", "mesh": "box", "auto_batch": "off" },
            { "name": "owner" }, { "name": "member", "mesh": "box", "repeat": 2 },
        ],
        "steps": [{ "batch_add": { "owner": "owner", "models": ["member"] } }],
    });
    let merged = |scene: &Scene| -> Vec<String> {
        let all = scene.models().filter(|&(id, _)| scene.is_merged(id));
        all.map(|(_, model)| model.name.to_string()).collect()
    };
    let merge = |all: &mut Overrides| all.auto_batch = Some(AutoBatch::Static);
    let by_flag = &load_with(keys.clone(), merge).frames[0].scene;
    assert_eq!(merged(by_flag), ["free#0", "free#1", "free#2"]);
    assert_eq!(calls(by_flag).len(), 3);

    keys["auto_batch"] = json!("dynamic");
    let by_key = scene(keys.clone());
    assert!(merged(&by_key).is_empty() && by_key.is_batched(by_key.find("free#1").unwrap()));
    assert_eq!(merged(&load_with(keys, merge).frames[0].scene).len(), 3);
}
