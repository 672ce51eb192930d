//! `inspect`.

use serde_json::{Value, json};

use crate::project::*;

/// Thirty cubes: the first sixteen merged, and the last out of sight.
fn row_of_tiles() -> Value {
    let name = |n: i32| format!("tile{n}");
    let tile = |n| json!({ "name": name(n), "mesh": "box", "position": [if n == 29 { 900 } else { n - 15 }, 0, 0] });
    let models = std::iter::once(json!({ "name": "level" })).chain((0..30).map(tile));
    let mut scene = two_cubes_with("/models", models.collect());
    let merged: Vec<_> = (0..10).chain([15, 14, 13, 12, 11, 10]).map(name).collect();
    scene["steps"] = json!([{ "merge": { "into": "level", "models": merged } }]);
    scene
}

#[test]
fn json_gives_each_frames_calls_and_totals() {
    let mut scene = two_cubes();
    scene["steps"] = json!([{ "frame": "apart" }, { "merge": { "into": "level", "models": ["a", "b"] } }, { "frame": "merged" }]);
    let project = Project::with(&[("s.json", scene)]);
    let all = project.json("inspect s.json --json");
    let objects = |frame: &Value| -> Value {
        frame["draw_calls"].as_array().unwrap().iter().map(|call| call["objects"].clone()).collect()
    };
    assert_eq!(objects(&all["frames"][0]), json!([["a"], ["b"]]));
    assert_eq!(objects(&all["frames"][1]), json!([["a", "b"]]));
    let stats = &all["frames"][1]["stats"];
    assert_eq!(
        [&stats["draw_calls"], &stats["draw_calls_without_batching"], &stats["triangles"]],
        [1, 2, 24]
    );
    assert_eq!(
        project.json("inspect s.json --json --frame apart")["frames"],
        json!([all["frames"][0]])
    );
    lock!(
        "inspect",
        transcript(
            ["inspect s.json", "inspect s.json --frame merged --json"]
                .map(|line| project.run(line, 0))
        )
    );
}

#[test]
fn it_says_what_batching_and_culling_save() {
    let project = Project::with(&[("s.json", row_of_tiles())]);
    let calls = |flags| {
        project.json(&format!("inspect s.json --json {flags}"))["frames"][0]["stats"]["draw_calls"]
            .clone()
    };
    assert_eq!(
        ["", "--no-culling", "--no-batching", "--no-batching --no-culling"].map(calls),
        [14, 15, 29, 30]
    );
    let run = project.run("inspect s.json", 0);
    run.says("14 draw calls, against 29 without batching: 15 saved (51%)");
    lock!("inspect_many", run.to_string());
}

#[test]
fn a_long_reason_leaves_the_columns_straight() {
    let long = "a_texture_with_a_very_long_name_".repeat(3);
    let names = ["a", &long[..40], &long, "tab\there\u{1b}"];
    let textures = names.map(|name| (name, json!({ "size": [1, 1], "pixels": ["#ffffff"] })));
    let sprites = [0, 1, 2, 3]
        .map(|at| json!({ "name": format!("node{at}"), "sprite": { "texture": names[at] } }));
    let scene = json!({ "version": 1, "textures": Value::from_iter(textures), "sprites": sprites });
    let run = Project::with(&[("s.json", scene)]).run("inspect s.json", 0);
    let columns = run.stdout.lines().filter_map(|line| line.find("node").or(line.find("objects")));
    assert_eq!(Vec::from_iter(columns), [102; 5], "{run}");
}

#[test]
fn it_counts_each_calls_textures_and_each_owners_placements() {
    let mut scene = two_cubes_with("/models/0/instances", json!([{ "mesh": "box", "repeat": 3 }]));
    scene["textures"] = Value::from_iter(
        ["p", "q", "r"].map(|name| (name, json!({ "size": [1, 1], "pixels": ["#ffffff"] }))),
    );
    scene["sprites"] =
        Value::from_iter(["p", "q", "p", "r"].map(|name| json!({ "sprite": { "texture": name } })));
    let project = Project::with(&[("s.json", scene)]);
    let frame = &project.json("inspect s.json --json --textures-per-call 2")["frames"][0];
    assert_eq!(
        [&frame["draw_calls"][3]["textures"], &frame["draw_calls"][4]["textures"]],
        [&json!(["p", "q"]), &json!(["r"])]
    );
    assert_eq!(frame["draw_calls"][4]["reason"], "texture limit: 2");
    let owner = json!({ "name": "a", "placements": 3, "triangles": 48, "vertices": 96, "own_triangles": 12, "own_vertices": 24 });
    assert_eq!(frame["owners"], json!([owner]));
    lock!("inspect_owners", project.run("inspect s.json --textures-per-call 2", 0).to_string());
}
