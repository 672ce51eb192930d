//! `refrast verify` on a 1920x1080 frame that fails, from loading the model to naming the cause.

use std::{path::Path, process::Command};

use criterion::{Criterion, SamplingMode};

/// `REFRAST_BENCH_MODEL` names another, such as one of the Khronos samples.
const MODEL: &str = "corpus/import/gltf/assets/worm.gltf";

pub fn explaining(criterion: &mut Criterion) {
    let Some(refrast) = option_env!("CARGO_BIN_EXE_refrast") else { return };
    let model = std::env::var("REFRAST_BENCH_MODEL").unwrap_or(MODEL.to_owned());
    let folder = tempfile::tempdir().unwrap();
    let shot = folder.path().join("shot.png");
    let run = |command: &[&str], shot: &Path, flags: &str| {
        let mut line = Command::new(refrast);
        line.args(command).arg(shot).args(["--size", "1920x1080"]).args(flags.split_whitespace());
        String::from_utf8(line.output().unwrap().stdout).unwrap()
    };
    let mut group = criterion.benchmark_group("explaining");
    group.sampling_mode(SamplingMode::Flat);
    let canvas = "--samples 4 --blend-space encoded";
    for (name, more) in [("canvas", ""), ("canvas, posed and dimmed", "--time 0.4 --exposure 0.5")]
    {
        group.bench_function(name, |bencher| {
            run(&["render", &model, "-o"], &shot, &format!("{canvas} {more}"));
            bencher.iter(|| {
                let said = run(&["verify", &model], &shot, "");
                assert!(said.contains("it passes as"), "{said}");
            });
        });
    }
}
