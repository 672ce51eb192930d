//! Tetra3D's sector rendering.

use serde_json::{Value, json};

use crate::{build::Gltf, observe::Observe};

/// Rooms A to D in a row, which share corners, and E, whose box only overlaps A's. The camera has
/// these extras and stands in A.
pub fn corridor(camera: Value) -> Gltf {
    let mut gltf = Gltf::of(&[[0.0; 3], [4.0, 0.0, 0.0], [0.0, 4.0, 4.0]]);
    gltf.json["nodes"][0] = json!({"name": "Camera", "camera": 0, "translation": [1, 1, 1]});
    let lens = json!({"yfov": 1, "znear": 0.1, "zfar": 50});
    gltf.add("cameras", json!({"type": "perspective", "perspective": lens, "extras": camera}));
    let node = |name: &str, x: f32, kind: u8| json!({"name": name, "mesh": 0, "translation": [x, 0, 0], "extras": {"t3dSectorType__": kind}});
    for (name, x) in [("A", 0.0), ("B", 4.0), ("C", 8.0), ("D", 12.0), ("E", -2.5)] {
        gltf.root(node(name, x, 1));
    }
    gltf.json["nodes"][2]["children"] = json!([gltf.add("nodes", node("child of B", 90.0, 0))]);
    gltf.root(node("in C", 9.0, 0));
    gltf.root(node("outside", 50.0, 0));
    gltf.root(node("sky", 50.0, 2));
    gltf
}

fn drawn(gltf: &Gltf) -> String {
    gltf.load().list().objects_by_call().concat().join(", ")
}

fn within(steps: u32) -> Gltf {
    corridor(json!({"t3dSectorRendering__": 1, "t3dSectorRenderDepth__": steps}))
}

#[test]
fn a_camera_sees_its_own_sector_and_those_within_its_depth() {
    assert_eq!(drawn(&within(0)), "A, sky");
    assert_eq!(drawn(&corridor(json!({"t3dSectorRendering__": true}))), "A, B, child of B, sky");
    assert_eq!(drawn(&within(2)), "A, B, child of B, C, in C, sky");
    assert_eq!(drawn(&within(u32::MAX)), "A, B, child of B, C, D, in C, sky");
    assert_eq!(within(1).load().warnings, []);
}

#[test]
fn neighbours_can_be_those_whose_boxes_touch() {
    let mut gltf = within(1);
    gltf.json["scenes"][0]["extras"] =
        json!({"t3dGlobals__": {"t3dSectorDetectionType__": "AABB"}});
    assert_eq!(drawn(&gltf), "A, B, child of B, E, sky");
}

#[test]
fn lights_in_unseen_sectors_are_off() {
    let lights = |steps| {
        let mut gltf = within(steps);
        gltf.light(json!({"type": "point"}), json!({"translation": [9, 1, 1]}));
        gltf.load().scene.lights.len()
    };
    assert_eq!(lights(2), lights(1) + 1);
}

#[test]
fn any_other_camera_sees_everything() {
    let framed = within(0).load_with(|options| options.overrides.auto_camera = true).unwrap();
    assert_eq!(framed.list().calls().len(), 9);
    assert_eq!(corridor(json!({"t3dSectorRendering__": 0})).load().list().calls().len(), 9);
}
