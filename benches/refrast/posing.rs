//! Posing a skinned and morphed mesh, with ten times the vertices and with ten times the keys.

use criterion::{BenchmarkId, Criterion, Throughput};
use refrast::format::{
    input::{LoadOptions, MemoryFiles},
    model::{self, Loaded},
};
use serde_json::json;

use crate::scenes::group;

const JOINTS: usize = 32;

pub fn posing(criterion: &mut Criterion) {
    let mut group = group(criterion, "posing");
    for count in [30_000, 300_000] {
        group.throughput(Throughput::Elements(count as u64));
        for (name, vertices, keys) in [("vertices", count, 30), ("keys", 30, count)] {
            let options = ribbon(vertices, keys);
            group.bench_function(BenchmarkId::new(name, count), |bencher| {
                let mut loaded = load(&options);
                bencher.iter(|| loaded.animate(None, 0.37).expect("the animation is valid"))
            });
            group.bench_function(BenchmarkId::new(format!("loading {name}"), count), |bencher| {
                bencher.iter(|| load(&options))
            });
        }
    }
}

fn load(options: &LoadOptions) -> Loaded {
    model::load("ribbon.gltf".as_ref(), options).expect("the file is valid")
}

/// A strip along a chain of joints, which all turn as its one morph target's weight grows.
fn ribbon(vertices: usize, keys: usize) -> LoadOptions {
    let (mut buffer, mut views, mut accessors) = (Vec::new(), Vec::new(), Vec::new());
    let mut accessor = |shape: &str, count: usize, element: &dyn Fn(f32) -> Vec<f32>| {
        let start = buffer.len();
        let numbers = (0..count).flat_map(|i| element(i as f32 / count as f32));
        buffer.extend(numbers.flat_map(f32::to_le_bytes));
        views.push(json!({"buffer": 0, "byteOffset": start, "byteLength": buffer.len() - start}));
        let view = views.len() - 1;
        accessors.push(
            json!({"bufferView": view, "componentType": 5126, "type": shape, "count": count}),
        );
        view
    };
    let joint = |along: f32| (along * (JOINTS - 1) as f32).floor();
    let attributes = json!({
        "POSITION": accessor("VEC3", vertices, &|along| vec![along * 97.0 % 1.0, along, 0.0]),
        "NORMAL": accessor("VEC3", vertices, &|_| vec![0.0, 0.0, 1.0]),
        "JOINTS_0": accessor("VEC4", vertices, &|at| vec![joint(at), joint(at) + 1.0, 0.0, 0.0]),
        "WEIGHTS_0": accessor("VEC4", vertices, &|_| vec![0.5, 0.5, 0.0, 0.0]),
    });
    let target = json!({"POSITION": accessor("VEC3", vertices, &|along| vec![0.0, 0.0, along])});
    let times = accessor("SCALAR", keys, &|along| vec![along]);
    let turns = accessor("VEC4", keys, &|along| vec![0.0, 0.0, along / 10.0, 1.0]);

    let mut nodes: Vec<_> = (1..=JOINTS).map(|next| json!({"children": [next]})).collect();
    nodes.push(json!({"mesh": 0, "skin": 0}));
    let channel = |node: usize| match node {
        JOINTS => json!({"sampler": 1, "target": {"node": node, "path": "weights"}}),
        _ => json!({"sampler": 0, "target": {"node": node, "path": "rotation"}}),
    };
    let document = json!({
        "asset": {"version": "2.0"},
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": attributes, "targets": [target], "mode": 5}]}],
        "skins": [{"joints": Vec::from_iter(0..JOINTS)}],
        "animations": [{
            "samplers": [{"input": times, "output": turns}, {"input": times, "output": times}],
            "channels": Vec::from_iter((0..=JOINTS).map(channel)),
        }],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"uri": "ribbon.bin"}],
    });
    let files = MemoryFiles::default().with("ribbon.gltf", document.to_string());
    LoadOptions::with_files(files.with("ribbon.bin", buffer))
}
