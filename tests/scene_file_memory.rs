//! What loading a scene file allocates. One test, since the allocator counts every thread.

#![cfg(feature = "std")]

use std::alloc::System;

use refrast::format::{input::LoadOptions, input::MemoryFiles, scene_file};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Whether a scene with these models loads, and all the bytes that trying allocates.
fn cost(models: &str) -> (bool, usize) {
    let (refusal, bytes) =
        load(&format!(r#""meshes": {{"box": {{"cube": {{}}}}}}, "models": {models}"#));
    (refusal.is_none(), bytes)
}

/// Why a scene with these keys is refused, if it is, and all the bytes that trying allocates.
fn load(keys: &str) -> (Option<String>, usize) {
    let text = format!(r#"{{"version": 1, {keys}}}"#);
    let region = Region::new(ALLOCATOR);
    let error = scene_file::from_json(&text, "", &LoadOptions::default()).err();
    (error.map(|error| error.to_string()), region.change().bytes_allocated)
}

fn too_much_ink_is_refused_before_any_is_painted() {
    let shape = r#""shape": [{"polygon": [[0, 0], [4000, 0], [4000, 4000]]}]"#;
    let label = r#""truetype_label": {"text": "W", "size": 3000}"#;
    let many = |entry: String| vec![entry; 400].join(",");
    let listed = [shape, label].into_iter().flat_map(|ink| {
        let sets = many(format!(r#"{{"set": {{"node": "n", {ink}}}}}"#));
        [
            format!(r#""sprites": [{}]"#, many(format!("{{{ink}}}"))),
            format!(r#""steps": [{}]"#, many(format!(r#"{{"add": {{"sprites": [{{{ink}}}]}}}}"#))),
            format!(r#""sprites": [{{"name": "n"}}], "steps": [{sets}]"#),
        ]
    });
    let set = format!(r#"{{"set": {{"node": "n", {label}}}}}"#);
    let generated = [
        format!(r#""sprites": [{{"repeat": 20, "children": [{{"repeat": 20, {label}}}]}}]"#),
        format!(r#""sprites": [{{"repeat": 400, "cycle": [{{}}, {{{label}}}]}}]"#),
        format!(r#""sprites": [{{"name": "n", "repeat": 400}}], "steps": [{set}]"#),
    ];
    for keys in listed.chain(generated) {
        let (refusal, bytes) = load(&keys);
        assert!(refusal.is_some_and(|why| why.contains("the limit is 1,610,612,736")), "{keys}");
        assert!(bytes < 10_000_000, "one painting takes over 20 MB, and this took {bytes}");
    }

    // Copies share a shape, and a content that `cycle` always replaces is never painted.
    let small = r#""shape": [{"polygon": [[0, 0], [500, 0], [500, 500]]}]"#;
    let replaced = format!(r#"{{"repeat": 400, {label}, "cycle": [{{"plain": {{}}}}]}}"#);
    assert_eq!(load(&format!(r#""sprites": [{{"repeat": 3000, {small}}}, {replaced}]"#)).0, None);
}

#[test]
fn loading_allocates_no_more_than_it_must() {
    generators_cost_their_records_alone_and_nothing_when_refused();
    too_much_ink_is_refused_before_any_is_painted();
    a_file_is_counted_whole_before_any_of_it_is_built();
    a_reel_keeps_one_frame_however_many_there_are();
}

fn generators_cost_their_records_alone_and_nothing_when_refused() {
    let (loaded, bytes) =
        cost(r#"[{"instances": [{"mesh": "box", "grid": {"count": [1000, 1000]}}]}]"#);
    assert!(loaded && (52_000_000..60_000_000).contains(&bytes), "{bytes}");

    let (loaded, bytes) =
        cost(r#"[{"repeat": 100, "instances": [{"mesh": "box", "repeat": 10000}]}]"#);
    assert!(loaded && bytes < 2_000_000, "copies share their placements, but took {bytes}");

    for refused in
        [r#"[{"repeat": 2000000}]"#, r#"[{"instances": [{"mesh": "box", "repeat": 9000000}]}]"#]
    {
        let (loaded, bytes) = cost(refused);
        assert!(!loaded && bytes < 200_000, "{bytes}");
    }
}

fn a_file_is_counted_whole_before_any_of_it_is_built() {
    let list = |count: u32, entry: &dyn Fn(u32) -> String| {
        (0..count).map(entry).collect::<Vec<_>>().join(",")
    };
    let cube = r#""meshes": {"box": {"cube": {}}}"#;
    let ball = r#"{"sphere": {"segments": 2000, "rings": 2000}}"#;
    let board = r#"{"size": [8192, 8192], "checker": {}}"#;
    let field = r#"{"instances": [{"mesh": "box", "repeat": 1000000}]}"#;
    let crowd = r#""models": [{"name": "n", "repeat": 1000000}]"#;
    let steps = |count, step: &str| {
        format!(r#""steps": [{}]"#, list(count, &|n| step.replace('N', &n.to_string())))
    };
    let cases = [
        (format!(r#"{crowd}, "sprites": [{{"repeat": 50000}}]"#), "models and sprite nodes"),
        (steps(3, r#"{"add": {"models": [{"repeat": 400000}]}}"#), "models and sprite nodes"),
        (format!(r#"{cube}, "models": [{}]"#, list(9, &|_| field.into())), "placements"),
        (format!(r#""meshes": {{{}}}"#, list(9, &|n| format!(r#""{n}": {ball}"#))), "bytes"),
        (format!(r#""textures": {{{}}}"#, list(7, &|n| format!(r#""{n}": {board}"#))), "bytes"),
        (
            format!(
                r#""auto_batch": "static", "meshes": {{"ball": {ball}}},
                "models": [{{"mesh": "ball", "repeat": 10}}]"#
            ),
            "bytes",
        ),
        (format!("{crowd}, {}", steps(70, r#"{"set": {"node": "n", "scale": 2}}"#)), "touched"),
    ];
    for (keys, limit) in cases {
        let (refusal, bytes) = load(&keys);
        assert!(refusal.as_ref().is_some_and(|why| why.contains(limit)), "{keys}: {refusal:?}");
        assert!(bytes < 1_000_000, "{keys} took {bytes}");
    }
}

fn a_reel_keeps_one_frame_however_many_there_are() {
    let most_held = |frames: u32| {
        let step = |n| format!(r#"{{"set": {{"node": "n", "scale": {n}}}}}, {{"frame": "{n}"}}"#);
        let steps = (1..=frames).map(step).collect::<Vec<_>>().join(",");
        let text = format!(
            r#"{{"version": 1, "models": [{{"name": "n", "repeat": 2000}}], "steps": [{steps}]}}"#
        );
        let options = LoadOptions::with_files(MemoryFiles::default().with("s.json", text));
        let region = Region::new(ALLOCATOR);
        let reel = scene_file::open("s.json", &options).unwrap();
        let held = reel.frames().map(|frame| {
            assert_eq!(frame.as_ref().unwrap().scene.model_count(), 2000);
            region.change().bytes_allocated - region.change().bytes_deallocated
        });
        held.max().unwrap()
    };
    let (few, many) = (most_held(5), most_held(50));
    assert!(many < few + few / 20, "5 frames hold {few} bytes, and 50 hold {many}");
}
