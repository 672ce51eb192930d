//! `refrast bench`: its counters, and the gate on them. No test here depends on a time.
#![cfg(feature = "cli")]

use std::{fs, path::Path, process::Command};

use serde_json::{Value, json};

/// A 10x10 square sprite for each of `textures`, side by side.
fn write_scene(folder: &Path, name: &str, textures: &[&str]) {
    let sprite = |(at, texture)| json!({"position": [10 * at, 0], "anchor": [0, 0], "sprite": {"texture": texture, "size": [10, 10]}});
    let scene = json!({
        "version": 1,
        "size": [40, 10],
        "textures": {"a": {"size": [2, 2], "checker": {}}, "b": {"size": [4, 4], "checker": {}}},
        "sprites": textures.iter().enumerate().map(sprite).collect::<Vec<_>>(),
    });
    fs::create_dir_all(folder.join("scenes")).unwrap();
    fs::write(folder.join("scenes").join(name), scene.to_string()).unwrap();
}

/// The exit status, and all that was printed.
fn bench(folder: &Path, arguments: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_refrast"));
    let output =
        command.current_dir(folder).arg("bench").args(arguments.split(' ')).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

fn expect(folder: &Path, arguments: &str, status: i32, words: &str) {
    let (actual, text) = bench(folder, arguments);
    assert!(actual == status && text.contains(words), "{arguments}: status {actual}\n{text}");
}

#[test]
fn the_counters_are_exact_whatever_the_threads() {
    let home = tempfile::tempdir().unwrap();
    write_scene(home.path(), "row.json", &["a", "a", "b", "a"]);
    for threads in [1, 3] {
        let arguments = format!("scenes/row.json --frames 2 --json --threads {threads}");
        let result: Value = serde_json::from_str(&bench(home.path(), &arguments).1).unwrap();
        assert_eq!([&result["version"], &result["frames"], &result["threads"]], [1, 2, threads]);
        assert!(result["min_ms"].as_f64().unwrap() <= result["median_ms"].as_f64().unwrap());
        let counters = json!({
            "draw_calls": 3, "state_changes": 2, "vertices": 16, "triangles": 8,
            "fragments_shaded": 400, "mesh_bytes": 0, "texture_bytes": 80,
        });
        assert_eq!(result["counters"], counters);
    }
}

#[test]
fn a_baseline_fails_a_counter_that_rises_and_a_scene_that_it_lacks() {
    let home = tempfile::tempdir().unwrap();
    let (home, gate) = (home.path(), "scenes --frames 1 --baseline saved.json");
    write_scene(home, "row.json", &["a", "a", "b"]);
    expect(home, "scenes --frames 1 --save saved.json", 0, "draw calls 2");
    expect(home, gate, 0, "every counter equals");
    write_scene(home, "row.json", &["a", "b", "a"]);
    expect(home, gate, 1, "FAIL: draw calls rose from 2 to 3");
    write_scene(home, "row.json", &["a", "a", "a"]);
    expect(home, gate, 0, "ok: draw calls fell from 2 to 1");
    write_scene(home, "new.json", &["a"]);
    expect(home, gate, 1, "does not have this scene");
    expect(
        home,
        &format!("{gate} --filter row --size 50x10"),
        2,
        "at 40x10 in gamma colour on fast, not",
    );
    expect(home, &format!("{gate} --filter row --color-space linear"), 2, "in linear colour");
}

#[test]
fn time_is_gated_only_when_asked() {
    let home = tempfile::tempdir().unwrap();
    let (home, gate) = (home.path(), "scenes/row.json --frames 1 --baseline saved.json");
    write_scene(home, "row.json", &["a"]);
    let mut saved: Value =
        serde_json::from_str(&bench(home, "scenes/row.json --frames 1 --json").1).unwrap();
    for (median_ms, status) in [(1e9, 0), (1e-9, 1)] {
        saved["median_ms"] = json!(median_ms);
        fs::write(home.join("saved.json"), format!("\u{feff}{saved}")).unwrap();
        expect(home, gate, 0, "times the baseline's time");
        expect(home, &format!("{gate} --max-slowdown 10"), status, "times the baseline's time");
    }
}

#[test]
fn bad_input_is_named() {
    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    write_scene(home, "row.json", &["a"]);
    fs::write(home.join("later.json"), r#"{"version": 2, "scenes": []}"#).unwrap();
    expect(home, "scenes --baseline later.json", 2, "has version 2");
    expect(home, "scenes --baseline scenes/row.json", 2, "this is not a baseline");
    expect(home, "scenes --frames 0", 2, "--frames");
    expect(home, "scenes --filter absent", 2, "absent");
    fs::write(home.join("scenes/bad.json"), "{").unwrap();
    expect(home, "scenes --frames 1 --save saved.json", 2, "row.json: ");
    assert!(!home.join("saved.json").exists());
}

/// Four sprites, whose second has `texture` in the first frame and `a` in the last.
fn write_two_frames(folder: &Path, first: &str, texture: &str) {
    write_scene(folder, "row.json", &["a", texture, "a", "a"]);
    let path = folder.join("scenes/row.json");
    let mut scene: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    scene["sprites"][1]["name"] = json!("odd");
    scene["steps"] = json!([{"frame": first}, {"remove": "odd"}, {"frame": "end"}]);
    fs::write(path, scene.to_string()).unwrap();
}

#[test]
fn every_frame_is_gated() {
    let home = tempfile::tempdir().unwrap();
    let (home, gate) = (home.path(), "scenes --frames 1 --baseline saved.json");
    write_two_frames(home, "play", "a");
    expect(home, "scenes --frames 1 --save saved.json", 0, "");
    expect(home, gate, 0, "every counter equals");
    write_two_frames(home, "new", "a");
    expect(home, gate, 1, "FAIL: the baseline does not have frame \"new\"");
    write_two_frames(home, "play", "b");
    expect(home, gate, 1, "FAIL: draw calls rose from 1 to 3 in frame \"play\"");

    // A baseline from before every frame was counted still gates the last.
    let mut old: Value =
        serde_json::from_slice(&fs::read(home.join("saved.json")).unwrap()).unwrap();
    old["scenes"][0].as_object_mut().unwrap().remove("other_frames").unwrap();
    fs::write(home.join("saved.json"), old.to_string()).unwrap();
    expect(home, gate, 0, "only one of its frames; save it again");
}

#[test]
fn a_baseline_is_brought_up_to_date_only_by_a_run_that_passes() {
    let home = tempfile::tempdir().unwrap();
    let (home, gate) = (home.path(), "scenes --frames 1 --baseline saved.json");
    let update = &format!("{gate} --save ./saved.json --filter row");
    write_scene(home, "other.json", &["a"]);
    write_scene(home, "row.json", &["a", "a", "b"]);
    expect(home, "scenes --frames 1 --save saved.json", 0, "");
    let saved = fs::read(home.join("saved.json")).unwrap();
    write_scene(home, "row.json", &["a", "b", "a"]);
    expect(home, update, 1, "left as it was");
    assert_eq!(fs::read(home.join("saved.json")).unwrap(), saved);
    write_scene(home, "row.json", &["a", "a", "a"]);
    expect(home, update, 0, "fell from 2 to 1");
    expect(home, gate, 0, "other.json");
    write_scene(home, "row.json", &["a", "a", "b"]);
    expect(home, gate, 1, "rose from 1 to 2");
}
