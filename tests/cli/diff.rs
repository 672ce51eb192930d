//! `diff`.

use serde_json::json;

use crate::project::*;

#[test]
fn it_fails_on_pixels_and_never_on_calls() {
    let project = Project::with(&[
        ("apart.json", two_cubes()),
        ("merged.json", merged_cubes()),
        ("moved.json", two_cubes_with("/models/0/position", json!([-9, 0, 0]))),
        ("wide.json", two_cubes_with("/size", json!([42, 20]))),
    ]);
    let runs = [
        ("merged.json", 0),
        ("moved.json", 1),
        ("moved.json --json", 1),
        ("wide.json", 1),
        ("absent.json", 2),
    ];
    lock!(
        "diff",
        transcript(
            runs.map(|(second, status)| project.run(&format!("diff apart.json {second}"), status))
        )
    );
    project.run("diff apart.json moved.json --report out", 1);
    assert!(project.text("out/index.html").contains("16 pixels differ"));
}

#[test]
fn frames_pair_by_name_and_then_in_order() {
    let project = Project::with(&[
        ("xy.json", frames(&["x", "y"])),
        ("yx.json", frames(&["y", "x"])),
        ("xz.json", frames(&["x", "z"])),
        ("xyz.json", frames(&["x", "y", "z"])),
    ]);
    project.run("diff xy.json yx.json", 1).says("differ in 2 of 2 frames");
    project.run("diff xy.json xz.json", 0).says(r#"Frames "y" and "z": no pixel differs"#);
    project.run("diff xy.json xyz.json", 1).says(r#"Frame "z" is only in the second scene"#);
}
