//! `refrast bake`, and what it wrote for the firmware example.

use std::fs;
use std::process::{Command, Output};

use refrast::baked::Hash;

use crate::support::*;

/// The example's source has to compile, and its blobs to be current.
#[path = "../../examples/firmware/src/baked/depth_buffer.rs"]
#[rustfmt::skip]
mod depth_buffer;

const SCENE: &str = "examples/firmware/scene.json";

fn refrast(line: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_refrast"));
    command.current_dir(in_project("")).args(line.split(' ')).output().unwrap()
}

#[test]
fn the_examples_source_is_current_and_draws_the_rendered_frame() {
    let source = refrast(&format!("bake {SCENE} --frame 0 --format rust -o -")).stdout;
    let committed = fs::read_to_string(in_project("examples/firmware/src/baked/depth_buffer.rs"));
    assert!(source == committed.unwrap().replace('\r', "").as_bytes(), "run `ci/firmware --bake`");
    assert!(refrast(&format!("bake {SCENE} --frame 0 -o -")).stdout == depth_buffer::BLOB);

    let pixels = draw_baked(&mut depth_buffer::open().unwrap()).unwrap().pixels;
    let rendered = refrast(&format!("render {SCENE} --frame 0 --format rgb565le -o -")).stdout;
    assert!(pixels.iter().flat_map(|pixel| pixel.to_le_bytes()).eq(rendered));

    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_refrast"));
    command.current_dir(&folder).arg("bake").arg(in_project(SCENE));
    let report = command.args(["--frame=0", "--json", "-o", "a.rs"]).output().unwrap().stdout;
    let (report, mut hash) =
        (serde_json::from_slice::<serde_json::Value>(&report).unwrap(), Hash::default());
    pixels.iter().for_each(|&pixel| hash.add(pixel));
    assert_eq!(report["frame_hash"], format!("{:08x}", hash.value()));
    assert_eq!(report["bytes"], depth_buffer::BLOB.len());
    assert!(fs::read(folder.path().join("a.rs")).unwrap() == source);
}

#[test]
fn what_cannot_be_baked_is_refused_with_its_cause() {
    for (flags, cause) in [
        ("--raster fast", "only by --raster fixed"),
        ("--samples 4", "use `--samples 1`"),
        ("--frame none", "there is no frame"),
        ("--json", "standard output"),
    ] {
        let output = refrast(&format!("bake {SCENE} -o - {flags}"));
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{flags}");
    }
}

#[test]
fn the_scene_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.json"), "{\"version\": 1}").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_refrast"));
    let output = command.current_dir(&folder).args(["bake", "a.json", "-o", "./a.json"]).output();
    assert_eq!(output.unwrap().status.code(), Some(2));
    assert_eq!(fs::read(folder.path().join("a.json")).unwrap(), b"{\"version\": 1}");
}
