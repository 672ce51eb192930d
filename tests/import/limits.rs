//! Input past a limit is refused before the allocation: each case runs the command in a process
//! that has far too little memory or time to do otherwise.

#![cfg(all(target_os = "linux", feature = "cli"))]

use std::{fs, path::Path, process::Command};

use refrast::format::input::limits;
use serde_json::json;
use tempfile::TempDir;

use crate::{
    build::{Gltf, Png, TRIANGLE},
    materials::textured,
    tetra3d::with_collection,
};

/// 192 MiB of address space and 5 seconds of processor time.
const CAPPED: &str = r#"ulimit -v 196608 && ulimit -t 5 && exec "$0" inspect "$1""#;

fn inspect(path: &Path) -> (Option<i32>, String) {
    let mut command = Command::new("sh");
    let output =
        command.args(["-c", CAPPED, env!("CARGO_BIN_EXE_refrast")]).arg(path).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

fn inspect_bytes(name: &str, bytes: &[u8]) -> (Option<i32>, String) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    inspect(&folder.path().join(name))
}

#[track_caller]
fn assert_refused((status, message): (Option<i32>, String), cause: &str) {
    assert!(status == Some(2) && message.contains(cause), "{status:?}: {message}");
}

#[track_caller]
fn assert_gltf_refused(gltf: &Gltf, cause: &str) {
    assert_refused(inspect_bytes("a.glb", &gltf.glb()), cause);
}

#[test]
fn a_file_too_large() {
    let folder = TempDir::new().unwrap();
    for (name, limit) in [("a.glb", limits::FILE_BYTES), ("a.obj", limits::TEXT_BYTES)] {
        let path = folder.path().join(name);
        fs::File::create(&path).unwrap().set_len(limit + 1).unwrap();
        assert_refused(inspect(&path), &format!("larger than the limit of {limit} bytes"));
    }
}

#[test]
fn an_image_too_large() {
    let png = |size| Png { size, depth: 8, color_type: 6, interlaced: false }.encode(&[], &[]);
    let mut jpeg = include_bytes!("jpeg/444.jpg").to_vec();
    let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    jpeg[frame + 5..frame + 9].fill(0x3f);
    for image in [png([16_385, 1]), png([8_193, 8_192]), png([1 << 20, 1 << 20]), jpeg] {
        let mut gltf = textured(json!({"index": 1}));
        gltf.texture(&image);
        assert_gltf_refused(&gltf, "is not a usable size");
    }
}

#[test]
fn images_too_large_together() {
    let png = Png { size: [8_192; 2], depth: 8, color_type: 6, interlaced: false }.encode(&[], &[]);
    let mut gltf = Gltf::of(&TRIANGLE);
    gltf.primitive()["material"] = json!(0);
    for _ in 0..9 {
        let texture = json!({"index": gltf.texture(&png)});
        gltf.add("materials", json!({"pbrMetallicRoughness": {"baseColorTexture": texture}}));
    }
    assert_gltf_refused(
        &gltf,
        &format!("images: the model decodes to more than the limit of {}", limits::DECODED_BYTES),
    );
}

#[test]
fn an_accessor_of_too_many_zeros() {
    for count in [limits::UNSTORED_ELEMENTS as u32 + 1, u32::MAX] {
        let mut gltf = Gltf::of(&TRIANGLE);
        gltf.json["accessors"][0] = json!({"componentType": 5126, "type": "VEC3", "count": count});
        assert_gltf_refused(&gltf, "limit of 16777216 elements");
    }
}

#[test]
fn meshes_too_large_together() {
    let mut gltf = Gltf::of(&TRIANGLE);
    let zeros = json!({"componentType": 5126, "type": "VEC3", "count": limits::UNSTORED_ELEMENTS});
    let primitive = |_| json!({"attributes": {"POSITION": gltf.add("accessors", zeros.clone())}});
    gltf.json["meshes"][0]["primitives"] = (0..9).map(primitive).collect();
    assert_gltf_refused(&gltf, "meshes: the model decodes to more than the limit");
}

#[test]
fn merging_too_much() {
    let mut gltf = Gltf::of(&vec![[0.0; 3]; 30_000]);
    (0..1_000).for_each(|_| _ = gltf.root(json!({"mesh": 0, "extras": {"t3dAutoBatch__": 2}})));
    assert_gltf_refused(&gltf, "static merging: the model decodes to more than the limit");
}

#[test]
fn a_compressed_stream_that_claims_too_much() {
    for (count, cause) in
        [(u32::MAX, "decodes to more than the limit"), (100_000_000, "cannot hold")]
    {
        let mut gltf = Gltf::of(&TRIANGLE);
        gltf.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"] = json!({"buffer": 0, "byteLength": 36, "byteStride": 12, "count": count, "mode": "ATTRIBUTES"});
        assert_gltf_refused(&gltf, cause);
    }
    // A sequential mesh, and an Edgebreaker one, of 20,000,000 faces and as many vertices.
    let many = [0x80, 0xda, 0xc4, 0x09];
    for header in [&b"DRACO\x02\x02\x01\x00\0\0"[..], b"DRACO\x02\x02\x01\x01\0\0\0"] {
        let mut gltf = Gltf::of(&TRIANGLE);
        let view = gltf.view(&[header, &many, &many, &[0], &many, &[0; 32]].concat());
        gltf.primitive()["extensions"]["KHR_draco_mesh_compression"] =
            json!({"bufferView": view, "attributes": {"POSITION": 0}});
        assert_gltf_refused(&gltf, "the Draco data");
    }
}

#[test]
fn too_many_instances_or_triangles() {
    let instanced = |vertices: usize, count: u32| {
        let mut gltf = Gltf::of(&vec![[0.0; 3]; vertices]);
        let zeros =
            gltf.add("accessors", json!({"componentType": 5126, "type": "VEC3", "count": count}));
        gltf.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] =
            json!(zeros);
        gltf
    };
    assert_gltf_refused(&instanced(3, 4_000_001), "limit of 4000000 placed mesh parts");
    assert_gltf_refused(&instanced(3_000, 250_001), "limit of 250000000 placed triangles");
}

#[test]
fn collections_that_multiply() {
    let mut gltf = with_collection(json!({"objects": vec!["0"; 10]}));
    for level in 0..9 {
        let (name, next) = (level.to_string(), (level + 1).to_string());
        gltf.add("nodes", json!({"name": name, "extras": {"t3dInstanceCollection__": name}}));
        gltf.json["scenes"][0]["extras"]["t3dCollections__"][name] =
            json!({"objects": vec![next; 10]});
    }
    assert_gltf_refused(&gltf, "limit of 1000000 nodes");
}

#[test]
fn json_that_would_swell_when_parsed() {
    let text = format!(r#"{{"materials": [{}{{}}]}}"#, "{},".repeat(4_000_000));
    assert_refused(inspect_bytes("a.gltf", text.as_bytes()), "decodes to more than the limit");
}

#[test]
fn nesting_too_deep() {
    let chain = |length: usize| {
        let mut gltf = Gltf::of(&TRIANGLE);
        (1..length).for_each(|above| _ = gltf.add("nodes", json!({"children": [above - 1]})));
        gltf.json["scenes"][0]["nodes"] = json!([length - 1]);
        gltf
    };
    assert_eq!(inspect_bytes("a.glb", &chain(limits::MODEL_DEPTH).glb()), (Some(0), String::new()));
    assert_gltf_refused(&chain(limits::MODEL_DEPTH + 1), "limit of 1000 levels of nodes");
    let brackets = format!(r#"{{"extras": {}"#, "[".repeat(1_000_000));
    assert_refused(inspect_bytes("a.gltf", brackets.as_bytes()), "ends too soon");
}

#[test]
fn too_many_lights_corners_or_folders() {
    let path = Gltf::of(&TRIANGLE).text(&"a/".repeat(1_000_000));
    assert_refused(inspect_bytes("a.gltf", path.as_bytes()), "limit of 4096 bytes");
    let mut gltf = Gltf::of(&TRIANGLE);
    (0..=limits::MODEL_LIGHTS).for_each(|_| gltf.light(json!({"type": "point"}), json!({})));
    assert_gltf_refused(&gltf, "limit of 1000 lights");
    let obj = format!("v 0 0 0\nf{}", " 1".repeat(limits::FACE_CORNERS + 1));
    assert_refused(inspect_bytes("a.obj", obj.as_bytes()), "limit of 10000 corners");
}
