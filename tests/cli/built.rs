//! The gate for a scene that is built in Rust, in a test of its own as a user would write it.

use std::{env, process::Command};

use refrast::{
    check::golden::{Gate, assert_scene},
    format::{input::LoadOptions, scene_file},
    scene::Scene,
};
use serde_json::{Value, json};

use crate::project::*;

#[test]
#[ignore = "the other tests run this in a package of their own"]
fn users_test() {
    let Ok(text) = env::var("SCENE") else { return };
    let document = scene_file::from_json(&text, "", &LoadOptions::default()).unwrap();
    assert_scene("built/cubes", &document.frames[0].scene);
}

#[track_caller]
fn cargo_test(project: &Project, scene: &Value, bless: &str, status: i32) -> Run {
    let mut test = Command::new(env::current_exe().unwrap());
    test.args(["built::users_test", "--ignored"]).env("CARGO_MANIFEST_DIR", project.path(""));
    let output = test.env("SCENE", scene.to_string()).env("REFRAST_BLESS", bless).output();
    let run = Run::new("", output.unwrap());
    assert_eq!(run.status, status, "{run}");
    run
}

#[test]
fn one_call_blesses_passes_and_says_what_changed() {
    let project = Project::blessed(&[("corpus/s.json", two_cubes())]);
    cargo_test(&project, &merged_cubes(), "", 101).says("missing").says("REFRAST_BLESS=1");
    assert_eq!(project.files("snapshots/built"), [""; 0]);
    cargo_test(&project, &merged_cubes(), "1", 0);
    cargo_test(&project, &merged_cubes(), "", 0);
    assert_eq!(project.image("snapshots/built/cubes.png"), project.image("snapshots/s.png"));

    let moved = two_cubes_with("/models/1/position", json!([11, 0, 0]));
    let failed = cargo_test(&project, &moved, "0", 101);
    failed.says("16 pixels differ").says("draw calls went from 1 to 2").says("tests/cli/built.rs");
    assert_eq!(project.image("out/failures/built/cubes.diff.png").get(26, 6), Some(RED));
    cargo_test(&project, &moved, "upgrade", 101);
    cargo_test(&project, &moved, "yes", 101).says("is 1, upgrade or 0");

    // A corpus in the same package neither prunes these goldens nor takes them.
    let goldens = project.contents("snapshots");
    project.run("bless --prune", 0);
    project.edit("corpus/built/cubes.json", moved);
    project.run("bless", 2).says("a scene that is built in Rust");
    assert_eq!(project.contents("snapshots"), goldens);
}

#[test]
fn a_name_cannot_leave_the_folder() {
    let project = Project::new();
    for name in ["", "../up", "/root", "a//b", "c:\\d"] {
        let error = Gate::new(project.path("snapshots")).check_scene(name, &Scene::default());
        assert!(error.unwrap_err().to_string().contains("a relative path"), "{name}");
    }
}
