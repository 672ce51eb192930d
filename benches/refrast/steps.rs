//! Long runs of steps in a scene file. Ten times as many should take ten times as long.

use criterion::{BenchmarkId, Criterion, Throughput};
use refrast::format::input::{LoadOptions, MemoryFiles};
use refrast::format::scene_file;
use serde_json::{Value, json};

use crate::scenes::group;

const COUNTS: [u64; 2] = [2_000, 20_000];
/// A file has at most 4,096.
const FRAME_COUNTS: [u64; 2] = [400, 4_000];

pub fn steps(criterion: &mut Criterion) {
    let mut group = group(criterion, "steps");
    let mut run = |name, counts: [u64; 2], file: fn(u64) -> (Value, Vec<Value>)| {
        for count in counts {
            let (models, steps) = file(count);
            let meshes = json!({ "box": { "cube": {} } });
            let text = json!({ "version": 1, "meshes": meshes, "models": models, "steps": steps });
            let files = MemoryFiles::default().with("steps.json", text.to_string());
            let options = LoadOptions::with_files(files);
            let open = || scene_file::open("steps.json", &options).expect("the file is valid");
            group.throughput(Throughput::Elements(count));
            group.bench_function(BenchmarkId::new(name, count), |bencher| {
                bencher.iter(|| open().frames().flatten().count())
            });
        }
    };
    run("set", COUNTS, |count| (cubes(count), (0..count).map(lift).collect()));
    run("set_instance", COUNTS, |count| {
        let centre = |index| json!({ "owner": "field", "index": index, "position": [0, 0, 0] });
        (field(count), (0..count).map(|index| json!({ "set_instance": centre(index) })).collect())
    });
    run("remove_instance", COUNTS, |count| {
        let first = json!({ "remove_instance": { "owner": "field", "index": 0 } });
        (field(count), vec![first; count as usize])
    });
    run("reparent", COUNTS, |count| (cubes(count), chain(count)));
    run("reparent hidden static", COUNTS, |count| {
        let mut cubes = cubes(count);
        cubes[0]["auto_batch"] = json!("static");
        (json!([{ "visible": false, "children": cubes }]), chain(count))
    });
    run("frames", FRAME_COUNTS, |count| {
        let steps = (0..count).flat_map(|n| [lift(n), json!({ "frame": n.to_string() })]);
        (cubes(10_000), steps.collect())
    });
}

fn cubes(count: u64) -> Value {
    json!([{ "name": "cube", "mesh": "box", "repeat": count }])
}

fn field(count: u64) -> Value {
    let placements = json!([{ "mesh": "box", "grid": { "count": [count / 100, 1, 100] } }]);
    json!([{ "name": "field", "instances": placements }])
}

/// Hangs each cube from the one before, from the bottom up.
fn chain(count: u64) -> Vec<Value> {
    let link = |n: u64| json!({ "node": format!("cube#{n}"), "parent": format!("cube#{}", n - 1) });
    (1..count).rev().map(|n| json!({ "reparent": link(n) })).collect()
}

fn lift(index: u64) -> Value {
    json!({ "set": { "node": format!("cube#{index}"), "position": [0, 1, 0] } })
}
