//! Broken glTF gets a message with the file, the place and the cause.

use refrast::format::input::ErrorKind;
use serde_json::{Value, json};

use crate::{
    build::{Gltf, TRIANGLE, load_files},
    materials::textured,
};

#[test]
fn each_fault_is_named_and_placed() {
    let cases: &[(&str, Value, &str)] = &[
        ("/scenes/0/nodes", json!([9]), "scenes[0].nodes: there is no node 9: the file has 2"),
        ("/nodes/0/mesh", json!(1), "nodes[0].mesh: there is no mesh 1: the file has 1"),
        ("/nodes/0/mesh", json!(-1), "nodes[0].mesh: -1 is not a whole number"),
        ("/nodes/0/mesh", json!(0.5), "nodes[0].mesh: 0.5 is not a whole number"),
        ("/nodes/0", json!({"children": [0]}), "nodes[0]: the node is its own ancestor"),
        ("/nodes", json!([{"children": [1]}, {"children": [0]}]), "form a cycle"),
        ("/nodes/0", json!({"children": [1, 1]}), "node 1 is already a child of node 0"),
        ("/nodes/0", json!({"scale": [1e39, 1, 1]}), "nodes[0]"),
        ("/nodes/0", json!({"scale": [1, 1]}), "nodes[0].scale: invalid length 2"),
        ("/nodes/1/camera", json!(3), "nodes[1].camera: there is no camera 3"),
        ("/cameras/0/type", json!("perspective"), "cameras[0]: it has no lens of its type"),
        ("/cameras/0/orthographic/zfar", json!(0), "cameras[0]: its far plane must lie beyond"),
        ("/meshes/0/primitives/0/mode", json!(7), "primitives[0]: 7 is not a primitive mode"),
        ("/meshes/0/primitives/0/material", json!(1), "there is no material 1"),
        (
            "/meshes/0/primitives/0/attributes/POSITION",
            json!(8),
            "POSITION: there is no accessor 8",
        ),
        (
            "/accessors/0/count",
            json!(5),
            "accessors[0]: it ends at byte 60, but buffer view 0 has 48",
        ),
        ("/accessors/0/count", json!(u32::MAX), "accessors[0]: it ends at byte 51539607540"),
        ("/accessors/1/count", json!(3), "TEXCOORD_0: it has 3 values for 4 vertices"),
        ("/accessors/0/type", json!("VEC2"), "have 2 components, where 3 are needed"),
        ("/accessors/0/componentType", json!(5130), "5130 is not a component type"),
        (
            "/bufferViews/0/byteOffset",
            json!(u32::MAX),
            "bufferViews[0]: it ends at byte 4294967343",
        ),
        (
            "/bufferViews/0",
            json!({"buffer": 0, "byteLength": 48, "byteStride": 4}),
            "the stride is 4",
        ),
        ("/buffers/0", json!({"uri": "gone.bin"}), "buffers[0]: gone.bin: no such file"),
        ("/buffers/0", json!({"uri": "data:;base64,!"}), "buffers[0]: this is not base64"),
        ("/images/0", json!({}), "images[0]: it has neither a uri nor a buffer view"),
        ("/images/0", json!({"uri": "gone.png"}), "images[0]: gone.png: no such file"),
        ("/bufferViews/2/byteLength", json!(50), "images[0]: the image is damaged"),
        ("/samplers/0/minFilter", json!(1), "samplers[0]: 1 is not a filter"),
        (
            "/asset",
            json!({"version": "2.1", "minVersion": "2.1"}),
            "asset.minVersion: the file needs",
        ),
        ("/asset/version", json!("1.0"), "asset.version: this is glTF 1.0"),
    ];
    for (pointer, value, expected) in cases {
        let mut gltf = textured(json!({"index": 0}));
        *gltf.json.pointer_mut(pointer).unwrap() = value.clone();
        let message = gltf.error().to_string();
        assert!(message.starts_with("a.glb") && message.contains(expected), "{pointer}: {message}");
    }
}

#[test]
fn bad_numbers_in_buffers_are_named() {
    let not_a_number = Gltf::of(&[[0.0; 3], [f32::NAN; 3], [1.0; 3]]);
    assert_eq!(not_a_number.error().cause(), "vertex 1 has positions that are not finite");
    let mut stray = Gltf::of(&TRIANGLE);
    stray.primitive()["indices"] = json!(stray.indices(&[0, 1, 3]));
    assert_eq!(stray.error().cause(), "triangle 0 uses vertex 3, but there are only 3 vertices");
}

#[test]
fn a_required_extension_that_is_lacking_is_refused_by_name() {
    let mut gltf = Gltf::of(&TRIANGLE);
    gltf.json["extensionsRequired"] = json!(["KHR_materials_unlit", "KHR_texture_basisu"]);
    // Even where the extension makes the rest unreadable.
    for accessors in [gltf.json["accessors"].clone(), json!([{"type": "TENSOR"}])] {
        gltf.json["accessors"] = accessors;
        assert_eq!(gltf.error().kind(), ErrorKind::Unsupported);
        assert_eq!(
            gltf.error().cause(),
            "the file requires KHR_texture_basisu, which refrast does not support"
        );
    }
}

#[test]
fn every_truncation_is_an_error() {
    let gltf = textured(json!({"index": 0}));
    for (name, bytes) in [("a.glb", gltf.glb()), ("a.gltf", gltf.text("a.bin").into_bytes())] {
        for length in 0..bytes.len() {
            let error =
                load_files(&[(name, &bytes[..length]), ("a.bin", &gltf.buffer)]).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Invalid, "{error}");
        }
    }
}

#[test]
fn something_else_altogether_is_recognised() {
    let cases: [(&str, &[u8], &str); 6] = [
        ("a.gltf", b"{\"\xe9\": 1}", "a.gltf:1: this is not UTF-8 text"),
        (
            "a.gltf",
            b"{\n  \"asset\": ,",
            "a.gltf:2:12: asset: this is not valid JSON: expected value",
        ),
        ("a.gltf", b"{}", "a.gltf: this is not glTF"),
        ("a.glb", b"<!DOCTYPE html>", "a.glb: this is not a GLB file"),
        (
            "a.glb",
            b"version https://git-lfs.github.com/spec/v1",
            "a.glb: this is a Git LFS pointer",
        ),
        ("a.fbx", b"", "a.fbx: a model file's name ends in"),
    ];
    for (name, bytes, expected) in cases {
        let message = load_files(&[(name, bytes)]).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}
