//! Runs that prove too little to pass.

use serde_json::{Value, json};

use crate::support::{Folder, mock, sprites, with};

fn blank() -> Value {
    json!({ "version": 1, "size": [8, 8] })
}

/// A shader that the scene only names may give any pixel any colour.
fn undecidable() -> Value {
    let layer = json!({
        "color_rect": { "size": [4, 4] }, "shader": { "name": "own", "stand_in": "position_color" },
    });
    json!({ "version": 1, "size": [4, 4], "sprites": [layer] })
}

fn frames(names: &[&str]) -> Value {
    with(sprites(), "steps", names.iter().map(|name| json!({ "frame": name })).collect())
}

#[test]
fn a_run_must_sharply_check_a_drawn_pixel() {
    let words = ["no drawn pixel was sharply checked"];
    let skipper = mock(json!({ "fault": "skip", "only": "lost" }));
    let folder = Folder::with_corpus(&[("blank", blank()), ("lost", sprites())]);
    folder.conform(&skipper, &["--junit=junit.xml"]).expect(1, &words);
    assert!(folder.read("junit.xml").contains("<failure"));
    let folder = Folder::with_corpus(&[("blank", blank()), ("own", undecidable())]);
    folder.conform(&skipper, &[]).expect(1, &words).expect(1, &["1 as inconclusive"]);
}

#[test]
fn at_most_half_of_the_frames_may_be_skipped_without_notice() {
    let skipper = mock(json!({ "fault": "skip", "only": "lost" }));
    let half = Folder::with_corpus(&[("a", frames(&["lost1", "kept"]))]);
    half.conform(&skipper, &[]).expect(
        0,
        &[
            "PASS  a.json: 1 of 2 frames skipped: frame \"lost1\": not today",
            "Skipped: 1 frame: 1 for other reasons",
        ],
    );
    let most = Folder::with_corpus(&[("a", frames(&["lost1", "kept", "lost2"]))]);
    most.conform(&skipper, &[]).expect(1, &["2 of 3 frames were skipped"]);
    most.run(&[
        "fuzz",
        "--count=3",
        "--backend",
        &mock(json!({ "fault": "skip", "only": "seed-" })),
    ])
    .expect(1, &["nothing was checked"]);
    let eleven = mock(json!({ "fault": "skip", "only": "seed-1" }));
    most.run(&["fuzz", "--seed=9", "--count=8", "--backend", &eleven])
        .expect(1, &["too little was checked"]);
}

#[test]
fn any_number_may_be_skipped_as_the_hello_declared() {
    let linear = with(frames(&["one", "two", "three"]), "color_space", json!("linear"));
    let backend = mock(json!({ "hello": { "unsupported": ["linear_color"] } }));
    Folder::with_corpus(&[("a", sprites()), ("linear", linear)])
        .conform(&backend, &[])
        .expect(0, &["Skipped: 3 frames: 3 as the hello declared"]);
}

#[test]
fn exact_calls_needs_calls() {
    let folder = Folder::with_corpus(&[("a", sprites()), ("blank", blank())]);
    folder
        .conform(&mock(json!({})), &["--exact-calls"])
        .expect(1, &["FAIL  a.json: no draw calls were reported", "1 failed, 1 passed"]);
    let reporter = mock(json!({ "hello": { "input": "scene" } }));
    folder.conform(&reporter, &["--exact-calls"]).expect(0, &["2 passed"]);
}

#[test]
fn a_run_that_stops_early_leaves_red_reports() {
    for command in [&["conform"][..], &["fuzz", "--count=1"]] {
        let folder = Folder::with_corpus(&[("a", sprites())]);
        let run = |backend: &str| {
            folder.run(&[command, &["--junit=j.xml", "--report=r", "--backend", backend]].concat())
        };
        run(&mock(json!({}))).expect(0, &[]);
        run("./absent").expect(2, &[]);
        for file in ["j.xml", "r/index.html"] {
            assert!(folder.read(file).contains("cannot start the backend"), "{file}");
        }
    }
}
