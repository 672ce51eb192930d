//! `shrink`.

use base64::Engine;
use refrast::{
    draw::{Image, Size},
    format::output::write_png,
};
use serde_json::{Value, json};

use crate::support::{Folder, mock, sprites};

/// Shrinks `scene` into `found/small.json`, checks that it still fails, and returns it.
fn shrink(folder: &Folder, scene: &str, fault: &str, way: &str) -> Value {
    let backend = mock(json!({ "fault": fault }));
    folder
        .run(&["shrink", scene, "--backend", &backend, "--size=48x32", "-o", "found/small.json"])
        .expect(0, &[way]);
    folder.conform(&backend, &["found"]).expect(1, &["1 failed"]);
    // What is left of a crash may draw nothing, and a run of that alone proves too little to pass.
    let status = i32::from(way == "a crash");
    folder.conform(&mock(json!({})), &["found"]).expect(status, &["1 scene: 1 passed"]);
    folder.json("found/small.json")
}

fn boxes(models: Value) -> Value {
    json!({
        "version": 1, "size": [48, 32],
        "camera": { "position": [0, 0, 20], "orthographic": { "height": 32 } },
        "materials": { "plain": {}, "unused": {} },
        "meshes": { "box": { "cube": { "size": [2, 2, 2] }, "material": "plain" } },
        "models": models,
    })
}

fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|entry| entry["name"].as_str().unwrap()).collect()
}

#[test]
fn the_two_culprits_are_found_among_a_generators_copies() {
    let scene = boxes(json!([
        { "name": "front", "mesh": "box", "color": "#ff0000", "position": [-24, -16, 0],
          "grid": { "count": [16, 12], "spacing": 3 } },
        { "name": "group",
          "children": [{ "name": "behind", "mesh": "box", "position": [0, 2, -5] }] },
    ]));
    let small = shrink(
        &Folder::with_corpus(&[("a", scene)]),
        "corpus/a.json",
        "no depth",
        "194 objects to 2 objects",
    );
    let names = names(&small["models"]);
    assert!(matches!(names[..], [front, "behind"] if front.starts_with("front")), "{small}");
    assert!(small["materials"]["unused"].is_null());
}

#[test]
fn a_fault_that_needs_many_copies_keeps_its_generator() {
    let scene = boxes(
        json!([{ "name": "row", "mesh": "box", "repeat": { "count": 200, "offset": [0.01, 0] } }]),
    );
    let small = shrink(
        &Folder::with_corpus(&[("a", scene)]),
        "corpus/a.json",
        "over 40 items",
        "to 41 objects",
    );
    assert_eq!(small["models"][0]["repeat"]["count"], 41);
}

#[test]
fn a_crash_is_shrunk_past_the_steps_that_name_other_models() {
    let mut scene =
        boxes(["one", "spare", "two"].map(|name| json!({ "name": name, "mesh": "box" })).into());
    scene["steps"] =
        json!([{ "merge": { "into": "one", "models": ["spare"] } }, { "frame": "merged" }]);
    let small =
        shrink(&Folder::with_corpus(&[("a", scene)]), "corpus/a.json", "panic on two", "a crash");
    assert_eq!(small["models"], json!([{ "name": "one" }, { "name": "two" }]));
    assert!(small["steps"].is_null() && small["meshes"].is_null(), "{small}");
}

#[test]
fn paths_lead_from_the_new_file_to_the_old_assets() {
    let mut scene = boxes(json!([
        { "name": "near", "mesh": "box" },
        { "name": "far", "mesh": "prop", "position": [0, 0, -5], "color": "#00ff00" },
    ]));
    scene["meshes"] =
        json!({ "box": { "file": "../art/tri.obj" }, "prop": { "file": "../art/tri.obj" } });
    let folder = Folder::with_corpus(&[("deep/a", scene)]);
    folder.write("corpus/art/tri.obj", "v -9 -9 0\nv 9 -9 0\nv 0 9 0\nf 1 2 3\n");
    let small = shrink(&folder, "corpus/deep/a.json", "no depth", "illegal pixels");
    assert_eq!(small["meshes"]["box"]["file"], "../corpus/art/tri.obj");
}

#[test]
fn a_model_file_becomes_a_scene_file() {
    let corners = [[0.0_f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let bytes: Vec<_> = corners.as_flattened().iter().flat_map(|x| x.to_le_bytes()).collect();
    let data = base64::engine::general_purpose::STANDARD.encode(bytes);
    let uri = format!("data:application/octet-stream;base64,{data}");
    let node =
        |name, mesh, x: f32, z| json!({ "name": name, "mesh": mesh, "translation": [x, 0, z] });
    let mesh = |n| json!({ "primitives": [{ "attributes": { "POSITION": 0 }, "material": n }] });
    let unlit = json!({ "KHR_materials_unlit": {} });
    let gltf = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0, 1, 2] }],
        "nodes": [node("near", 0, 0.0, 0.1), node("aside", 1, 2.0, 0.0), node("far", 1, 0.0, 0.0)],
        "meshes": [mesh(0), mesh(1)],
        "materials": [
            { "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } }, "extensions": unlit },
            { "extensions": unlit },
        ],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": "red.png" }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
                        "min": [0, 0, 0], "max": [1, 1, 0] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "byteLength": 36, "uri": uri }],
    });
    let folder = Folder::new();
    folder.write("level.gltf", gltf);
    let red = Image::from_fn(Size::new(1, 1).unwrap(), |_, _| [255, 0, 0, 255]);
    write_png(folder.path("red.png"), &red, true).unwrap();
    let small = shrink(&folder, "level.gltf", "no depth", "3 objects to 2 objects");
    assert_eq!(names(&small["models"]), ["near", "far"]);
    assert_eq!(folder.list("found/assets"), ["small-image-0.png"]);
}

#[test]
fn a_scene_that_passes_is_not_shrunk() {
    let folder = Folder::with_corpus(&[("a", sprites())]);
    folder
        .run(&["shrink", "corpus/a.json", "--backend", &mock(json!({}))])
        .expect(2, &["does not fail"]);
    assert!(!folder.path("shrunk.json").exists());
}

#[test]
fn running_out_of_time_still_writes_a_failing_scene() {
    let (folder, backend) =
        (Folder::with_corpus(&[("a", sprites())]), mock(json!({ "fault": "one pixel" })));
    folder
        .run(&["shrink", "corpus/a.json", "--backend", &backend, "--time-limit=1e-9"])
        .expect(0, &["time ran out"]);
    assert_eq!(folder.json("shrunk.json")["sprites"], sprites()["sprites"]);
}

#[test]
fn a_scene_that_the_backend_skips_is_not_said_to_pass() {
    let folder = Folder::with_corpus(&[("a", sprites())]);
    let backend = mock(json!({ "fault": "skip" }));
    let ran = folder.run(&["shrink", "corpus/a.json", "-o", "small.json", "--backend", &backend]);
    ran.expect(2, &["a.json was skipped: not today"]);
}

#[test]
fn flags_are_written_into_the_scene_and_lines_lose_their_spare_vertices() {
    let mut scene = boxes(json!([
        { "name": "wall", "mesh": "box", "scale": [9, 9, 1] },
        { "name": "wire", "mesh": "wire", "position": [0, 0.5, -5], "color": "#00ff00" },
    ]));
    scene["meshes"]["wire"] = json!({
        "positions": [[20, 0, 0], [20, 9, 0], [-5, 0, 0], [5, 0, 0]], "lines": [[0, 1], [2, 3]],
        "more_uvs": [[[0, 0], [0, 0], [0, 0], [0, 0]]],
    });
    let folder = Folder::with_corpus(&[("a", scene)]);
    let backend = mock(json!({ "fault": "no depth", "hello": { "supports": ["lines"] } }));
    let shrink = ["shrink", "corpus/a.json", "--backend", &backend, "--background=#123456"];
    folder.run(&[&shrink[..], &["--time-limit=1e-9"]].concat()).expect(0, &[]);
    assert_eq!(folder.json("shrunk.json")["background"], "#123456ff");
    folder.run(&shrink).expect(0, &[]);
    let wire = json!({ "positions": [[-5, 0, 0], [5, 0, 0]], "lines": [[0, 1]] });
    assert_eq!(folder.json("shrunk.json")["meshes"]["wire"], wire);
}
