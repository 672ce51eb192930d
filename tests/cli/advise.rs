//! `advise`: what it prints and writes, and below, what it finds.

mod models;
mod random;
mod sprites;

use refrast::draw::Image;
use refrast::format::{input::LoadOptions, scene_file};
use refrast::{plan, raster::Renderer};
use serde_json::{Value, json};

use crate::project::*;

/// What `advise -o` said and wrote, once the library has confirmed it.
struct Advised {
    report: Value,
    written: Value,
}

impl Advised {
    fn calls(&self) -> [u64; 2] {
        ["draw_calls", "after"].map(|key| self.report[key].as_u64().unwrap())
    }

    fn suggestions(&self) -> &[Value] {
        self.report["suggestions"].as_array().unwrap()
    }

    /// The kinds of all actions, with a `!` after those of a suggestion that changes pixels.
    fn kinds(&self) -> Vec<String> {
        let words = |suggestion: &Value| {
            let actions = suggestion["actions"].as_array().unwrap().iter();
            let kinds: Vec<_> = actions.map(|action| action["kind"].as_str().unwrap()).collect();
            kinds.join("+") + if suggestion["pixels_changed"] == 0 { "" } else { "!" }
        };
        self.suggestions().iter().map(words).collect()
    }
}

/// Each frame's calls and picture, without the command's help.
fn drawn(project: &Project, path: &str) -> Vec<(usize, Image)> {
    let document = scene_file::load(project.path(path), &LoadOptions::default()).unwrap();
    let mut renderer = Renderer::new(document.rasterizer()).with_threads(1);
    let frames = document.frames.iter().map(|frame| {
        let list = plan::draw_list(&frame.scene, &plan::Options::default()).unwrap();
        (list.calls().len(), renderer.render(&list).unwrap().to_image())
    });
    frames.collect()
}

fn advise_on(project: &Project, path: &str) -> Advised {
    let run = project.run(&format!("advise {path} -o out/better.json --json --threads 1"), 0);
    assert!(!run.stderr.contains("could not be tried"), "{run}\n{}", project.text(path));
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    let written = serde_json::from_str(&project.text("out/better.json")).unwrap();
    let (before, after) = (drawn(project, path), drawn(project, "out/better.json"));
    assert!(before.iter().map(|frame| &frame.1).eq(after.iter().map(|frame| &frame.1)));
    for (key, frames) in [("draw_calls", &before), ("after", &after)] {
        let promised = report["frames"].as_array().unwrap().iter().map(|frame| frame[key].clone());
        assert_eq!(
            Value::from_iter(promised),
            Value::from_iter(frames.iter().map(|frame| frame.0))
        );
        assert_eq!(report[key], frames.iter().map(|frame| frame.0).sum::<usize>());
    }
    let advised = Advised { report, written };
    let safe = advised.suggestions().iter().filter(|one| one["pixels_changed"] == 0);
    let [before, after] = advised.calls();
    assert_eq!(safe.map(|one| one["saves"].as_u64().unwrap()).sum::<u64>(), before - after);
    advised
}

fn advise(scene: &Value) -> Advised {
    advise_on(&Project::with(&[("s.json", scene.clone())]), "s.json")
}

/// A 64x48 scene with three translucent textures, `a` to `c`, and states of the same names that
/// keep them from being packed.
fn flat(sprites: Value, steps: Value) -> Value {
    let texture = |color| json!({ "size": [4, 4], "checker": { "colors": [color, "#80808090"] }, "filter": "nearest" });
    json!({
        "version": 1, "size": [64, 48], "background": "#203040",
        "textures": { "a": texture("#ff4020c0"), "b": texture("#20ff40c0"), "c": texture("#4020ffc0") },
        "states": { "a": { "texture": "a" }, "b": { "texture": "b" }, "c": { "texture": "c" } },
        "sprites": sprites, "steps": steps,
    })
}

/// A 4x4 sprite that batches only with those of its `state`.
fn dot(name: &str, state: &str, [x, y]: [i32; 2]) -> Value {
    json!({ "name": name, "sprite": { "texture": state }, "state": state, "position": [x, y] })
}

/// `entry` with more keys.
fn with(mut entry: Value, more: Value) -> Value {
    entry.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    entry
}

/// The first four can be two calls. The last three are stacked.
fn town() -> Value {
    let places = [[4, 8], [12, 8], [20, 8], [28, 8], [40, 8], [42, 8], [44, 8]];
    let sprites = places
        .into_iter()
        .zip(0..)
        .map(|(at, number)| dot(&format!("<s{number}>"), ["a", "b"][number % 2], at));
    flat(sprites.collect(), json!([]))
}

#[test]
fn it_ranks_its_advice_lists_apart_what_changes_pixels_and_says_what_the_proof_covers() {
    let project = Project::with(&[("s.json", town())]);
    let lines = [
        "inspect s.json",
        "advise s.json",
        "advise s.json --json -o better.json",
        "advise better.json",
    ];
    lock!("advise", transcript(lines.map(|line| project.run(line, 0))));
}

#[test]
fn a_suggestion_that_changes_pixels_is_applied_only_when_it_is_asked_for() {
    let project = Project::with(&[("s.json", town())]);
    assert_eq!(project.json("advise s.json --json -o safe.json")["after"], 3);
    project.run("diff s.json safe.json", 0);
    let accepted = project.json("advise s.json --json -o bold.json --accept reorder");
    let diff: Value =
        serde_json::from_str(&project.run("diff s.json bold.json --json", 1).stdout).unwrap();
    assert_eq!([&accepted["after"], &diff["draw_calls"][1]], [2, 2]);
    // Of the eight pixels where the last two meet, four are the same grey in both.
    assert_eq!([&accepted["suggestions"][1]["pixels_changed"], &diff["pixels_changed"]], [4, 4]);
}

#[test]
fn the_report_shows_both_scenes_and_keeps_names_as_text() {
    let project = Project::with(&[("s.json", town())]);
    for _ in 0..2 {
        project.run("advise s.json --report out", 0);
    }
    let page = project.text("out/index.html");
    assert!(page.contains("Before: 7 draw calls") && page.contains("After: 3 draw calls"));
    assert!(page.contains("&lt;s1&gt;") && !page.contains("<s1>"));
    assert_eq!((page.matches("<img").count(), project.files(".").len()), (4, 2));
}

#[test]
fn it_replaces_neither_what_it_read_nor_a_foreign_page() {
    let project = Project::with(&[("s.json", town())]);
    project.write("site/index.html", "mine");
    let before = project.contents(".");
    project.run("advise s.json -o ./s.json", 2).says("this run reads it");
    project.run("advise s.json -o new.json --report site", 2).says("refrast did not make");
    project.run("diff s.json s.json --report site", 2).says("refrast did not make");
    project.run("advise s.json -o new.png", 2).says("ends in .json");
    assert_eq!(project.contents("."), before);
}

#[test]
fn inspect_points_to_advise_only_where_there_is_something_to_gain() {
    let project = Project::with(&[("apart.json", two_cubes()), ("merged.json", merged_cubes())]);
    project
        .run("inspect apart.json --size 80x40", 0)
        .says("refrast advise apart.json --size=80x40");
    assert!(!project.run("inspect merged.json", 0).stdout.contains("advise"));
    // Its calls are alike, but a batch would drop the fade.
    let mut fading = two_cubes();
    fading["models"][0]["fade_out"] = json!({ "near": 500, "far": 600 });
    project.edit("fading.json", fading);
    assert!(!project.run("inspect fading.json", 0).stdout.contains("advise"));
}
