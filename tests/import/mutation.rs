//! Valid files, damaged at random. Each must load or be refused, and what loads must draw.

use std::fs;

use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use refrast::{
    draw::Size,
    format::{
        input::{LoadError, decode_image},
        model::Loaded,
    },
    plan,
    raster::{Rasterizer, Renderer},
};
use serde_json::{Value, json};

use crate::{
    animation::waving,
    build::{Gltf, Png, load_files},
    compression::ENCODED,
    materials::textured,
    observe::{BLUE, RED, corpus},
    physical::bumped,
    sectors::corridor,
    subdivision::floor,
    tetra3d::with_collection,
};

pub fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(0x6c6f_6164);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

fn assert_survives(name: &str, result: Result<Loaded, LoadError>) {
    match result {
        Err(error) => assert!(error.file().file_stem() == Some("a".as_ref()), "{name}: {error}"),
        Ok(mut loaded) => {
            _ = loaded.animate(None, 0.7);
            let mut scene = loaded.scene;
            scene.size = Size::new(16, 16).unwrap();
            if let Ok(list) = plan::draw_list(&scene, &Default::default()) {
                let mut renderer = Renderer::new(Rasterizer::Reference);
                assert_eq!(renderer.render(&list).unwrap().size(), scene.size);
            }
        }
    }
}

fn documents() -> Vec<Gltf> {
    let from_corpus = |path: &str| Gltf {
        json: serde_json::from_slice(&fs::read(corpus(path)).unwrap()).unwrap(),
        buffer: Vec::new(),
    };
    let transform = json!({"KHR_texture_transform": {"rotation": 1, "scale": [2, 2]}});
    let mut with_tangents = bumped(BLUE);
    with_tangents.attribute("TANGENT", &[[1.0, 0.0, 0.0, 1.0]; 4]);
    let built = [
        textured(json!({"index": 0, "extensions": transform})),
        waving(),
        with_tangents,
        corridor(json!({"t3dSectorRendering__": 1})),
        floor([1.0; 3], json!([{"distance": 4, "maximumTriangleSize": 3}]), 2),
        with_collection(json!({"objects": ["Leaf"], "offset": [1, 2, 3]})),
    ];
    let files = ["gltf/instancing.gltf", "gltf/photometric-lights.gltf", "tetra3d/level.gltf"];
    built.into_iter().chain(files.map(from_corpus)).collect()
}

/// The pointer of every value inside `value`.
fn pointers(value: &Value, here: &str, all: &mut Vec<String>) {
    let children: Vec<(String, &Value)> = match value {
        Value::Array(items) => items.iter().enumerate().map(|(i, v)| (i.to_string(), v)).collect(),
        Value::Object(members) => members.iter().map(|(key, v)| (key.clone(), v)).collect(),
        _ => Vec::new(),
    };
    for (key, child) in children {
        all.push(format!("{here}/{key}"));
        pointers(child, &format!("{here}/{key}"), all);
    }
}

fn awkward_values() -> impl Strategy<Value = Value> {
    let others = json!([
        null,
        true,
        "",
        "VEC4",
        [],
        {},
        [0, 0],
        -1,
        0.5,
        1e-40,
        3e38,
        -3e38,
        1e39,
        5120,
        5123,
        5125,
        65_536,
        u32::MAX
    ]);
    let others = prop::sample::select(others.as_array().unwrap().clone());
    prop_oneof![(0..8).prop_map(|small| json!(small)), others]
}

/// Bytes to overwrite, favouring extremes and what means something in text.
fn byte_edits() -> impl Strategy<Value = Vec<(Index, u8)>> {
    let byte =
        prop_oneof![any::<u8>(), prop::sample::select(&b"\0\x7f\x80\xff-/ \n\\0123456789"[..])];
    prop::collection::vec((any::<Index>(), byte), 1..5)
}

fn damaged(mut bytes: Vec<u8>, from: usize, edits: &[(Index, u8)]) -> Vec<u8> {
    for (index, byte) in edits {
        *index.get_mut(&mut bytes[from..]) = *byte;
    }
    bytes
}

#[test]
fn gltf_json() {
    let documents = documents();
    let edits = prop::collection::vec((any::<Index>(), awkward_values()), 1..4);
    proptest!(seeded(2_000), |(which: Index, edits in edits)| {
        let mut gltf = which.get(&documents).clone();
        let mut all = Vec::new();
        pointers(&gltf.json, "", &mut all);
        for (index, value) in edits {
            if let Some(slot) = gltf.json.pointer_mut(index.get::<String>(&all)) {
                *slot = value;
            }
        }
        assert_survives("JSON", gltf.load_with(|_| {}));
    });
}

#[test]
fn glb_bytes() {
    let encoded = ENCODED.map(|name| fs::read(corpus("compression/assets").join(name)).unwrap());
    let files: Vec<_> = documents()[..3].iter().map(Gltf::glb).chain(encoded).collect();
    proptest!(seeded(2_000), |(which: Index, edits in byte_edits(), anywhere in prop::bool::weighted(0.2))| {
        let glb = which.get(&files);
        let binary = glb.windows(4).position(|kind| kind == b"BIN\0").unwrap() + 4;
        let glb = damaged(glb.clone(), if anywhere { 0 } else { binary }, &edits);
        assert_survives("GLB", load_files(&[("a.glb", &glb)]));
    });
}

#[test]
fn obj_and_mtl() {
    let read = |name: &str| fs::read_to_string(corpus("obj/assets").join(name)).unwrap();
    let obj = read("letter and sign.obj").replace("letter and sign.mtl", "a.mtl\ns 1");
    let mtl = read("letter and sign.mtl") + "Ns 30\nKs 1 1 1\nd 0.5\nmap_d -s 2 2 -o 1 x.png\n";
    proptest!(seeded(1_000), |(in_obj in byte_edits(), in_mtl in byte_edits())| {
        let (obj, mtl) = (damaged(obj.clone().into(), 0, &in_obj), damaged(mtl.clone().into(), 0, &in_mtl));
        assert_survives("OBJ", load_files(&[("a.obj", &obj), ("a.mtl", &mtl)]));
    });
}

#[test]
fn images() {
    let jpegs = [&include_bytes!("jpeg/420.jpg")[..], include_bytes!("jpeg/progressive.jpg")];
    let files = [Png::rgba(&[[RED, BLUE]; 3]), jpegs[0].to_vec(), jpegs[1].to_vec()];
    proptest!(seeded(600), |(which: Index, edits in byte_edits())| {
        if let Ok(image) = decode_image(&damaged(which.get(&files).clone(), 0, &edits)) {
            prop_assert_eq!(image.pixels().len(), image.size().pixels());
        }
    });
}
