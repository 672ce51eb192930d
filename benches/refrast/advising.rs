//! The `advise` command on a screenful of sprites that overlap, at 1x and 10x.

use std::process::{Command, Stdio};

use criterion::{BenchmarkId, Criterion};
use serde_json::{Value, json};

use crate::scenes::group;

/// Sprites of 16x16 pixels at random places, in four textures that take turns.
fn scene(count: u64) -> Value {
    let names = ["#ff0000", "#00ff00", "#0000ff", "#ffff00"];
    let texture = |color| json!({ "size": [16, 16], "checker": { "colors": [color, "#00000080"] }, "filter": "nearest" });
    json!({
        "version": 1, "size": [1920, 1080],
        "textures": Value::from_iter(names.map(|name| (name, texture(name)))),
        "sprites": [{
            "name": "dot", "scatter": { "count": count, "max": [1920, 1080] },
            "cycle": names.map(|name| json!({ "sprite": { "texture": name } })),
        }],
    })
}

pub fn advising(criterion: &mut Criterion) {
    let Some(program) = option_env!("CARGO_BIN_EXE_refrast") else { return };
    let mut group = group(criterion, "advise");
    for count in [10_000, 100_000] {
        group.bench_function(BenchmarkId::new("sprites", count), |bencher| {
            let folder = tempfile::tempdir().expect("there is a folder for scratch files");
            let path = folder.path().join("scene.json");
            std::fs::write(&path, scene(count).to_string()).expect("the scene is written");
            let mut command = Command::new(program);
            command.arg("advise").arg(path).stdout(Stdio::null());
            bencher.iter(|| assert!(command.status().expect("refrast starts").success()));
        });
    }
}
