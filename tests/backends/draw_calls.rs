//! The exact check of a backend's own draw calls.

use serde_json::{Value, json};

use crate::support::{Folder, Ran, mock, sprites};

/// Each call is its objects, parted by spaces, and its triangles.
fn report(scene: Value, calls: &[(&str, u32)]) -> Ran {
    let call = |&(objects, triangles): &(&str, u32)| {
        let objects: Value = objects.split_whitespace().collect();
        json!({ "objects": objects, "triangles": triangles })
    };
    let reply = json!({ "draw_calls": calls.iter().map(call).collect::<Value>() });
    Folder::with_corpus(&[("a", scene)]).conform(&mock(json!({ "reply": reply })), &[])
}

fn batch(depth: &str) -> Value {
    json!({
        "version": 1, "size": [32, 32], "depth": depth,
        "camera": { "position": [0, 0, 10], "look_at": [0, 0, 0] },
        "materials": { "red": { "color": "#ff0000" } },
        "meshes": { "box": { "cube": { "size": [2, 2, 2] }, "material": "red" } },
        "models": [
            { "name": "owner" },
            { "name": "far", "mesh": "box", "position": [-2, 0, -3] },
            { "name": "near", "mesh": "box", "position": [2, 0, 0] },
        ],
        "steps": [
            { "batch_add": { "owner": "owner", "material": "red", "models": ["near", "far"] } },
        ],
    })
}

#[test]
fn the_planned_calls_pass_without_remark() {
    let ran = report(sprites(), &[("a b", 4), ("glow", 2), ("c", 2)]);
    assert!(!ran.expect(0, &["3 draw calls", "1 passed"]).text.contains("more calls"));
}

#[test]
fn any_cut_of_the_planned_calls_is_valid() {
    report(sprites(), &[("a", 2), ("b", 2), ("glow", 2), ("c", 2)])
        .expect(0, &["valid, but more calls: 4 where 3 would do (call 1 starts anew at \"b\")"]);
    report(sprites(), &[("a b", 3), ("b", 1), ("glow", 2), ("c", 1), ("c", 1)])
        .expect(0, &["valid, but more calls: 5 where 3"]);
    report(sprites(), &[("a b", 4), ("", 0), ("glow", 2), ("c", 2)]).expect(0, &["some are empty"]);
}

#[test]
fn anything_else_is_wrong() {
    let cases: [(&[(&str, u32)], &str); 9] = [
        (&[("a b c", 6), ("glow", 2)], "call 0 goes on to \"c\" where a new call is due"),
        (&[("b a", 4), ("glow", 2), ("c", 2)], "call 0 draws \"b\" where \"a\" is due"),
        (&[("a b", 4), ("c", 2), ("glow", 2)], "call 1 draws \"c\" where \"glow\" is due"),
        (&[("a b", 4), ("glow", 2)], "the calls end before \"c\" is wholly drawn"),
        (&[], "the calls end before \"a\" is wholly drawn"),
        (&[("a b", 4), ("glow", 2), ("c", 2), ("c", 2)], "call 3 draws \"c\" after all is drawn"),
        (&[("a b", 5), ("glow", 2), ("c", 2)], "call 0 has 5 triangles of \"a\", \"b\", not 4"),
        (&[("a", 4), ("glow", 2), ("c", 2)], "call 0 has triangles of \"b\" but does not name it"),
        (&[("a b", 2), ("glow", 2), ("c", 2)], "call 0 names \"b\", but its 2 triangles"),
    ];
    for (calls, why) in cases {
        report(sprites(), calls).expect(1, &["FAIL  a.json: wrong draw calls", why]);
    }
}

#[test]
fn vertices_are_checked_where_they_are_given() {
    let square = json!({ "name": "a", "color_rect": { "size": [4, 4] } });
    let scene = json!({ "version": 1, "size": [8, 8], "sprites": [square] });
    let reply = json!({ "draw_calls": [{ "objects": ["a"], "triangles": 2, "vertices": 6 }] });
    Folder::with_corpus(&[("a", scene)])
        .conform(&mock(json!({ "reply": reply })), &[])
        .expect(1, &["call 0 has 6 vertices, not 4"]);
}

#[test]
fn a_cut_is_wrong_where_depth_is_tested_between_calls() {
    let cut = [("far", 12), ("near", 12)];
    report(batch("painter"), &cut).expect(0, &["valid, but more calls"]);
    report(batch("between_calls"), &cut).expect(1, &["depth is tested only between calls"]);
    report(batch("between_calls"), &[("far near", 24)]).expect(0, &["1 passed"]);
}

#[test]
fn more_calls_fail_only_on_request() {
    let folder = Folder::with_corpus(&[("a", sprites())]);
    let backend = mock(json!({ "hello": { "input": "scene" }, "fault": "never join" }));
    folder.conform(&backend, &[]).expect(0, &["PASS  a.json: valid, but more calls"]);
    folder
        .conform(&backend, &["--exact-calls"])
        .expect(1, &["FAIL  a.json: valid, but more calls"]);
}

#[test]
fn a_backend_that_takes_scenes_gets_the_submissions_unjoined() {
    let folder = Folder::with_corpus(&[("a", sprites())]);
    for (input, joinable) in
        [("scene", json!([null, true, null, null])), ("draw_list", json!([null, null, null]))]
    {
        folder.conform(&mock(json!({ "hello": { "input": input } })), &[]).expect(0, &[]);
        let calls = folder.json("last_draw_list.json")["calls"].take();
        let found: Value =
            calls.as_array().unwrap().iter().map(|c| c["joinable"].clone()).collect();
        assert_eq!(found, joinable);
    }
}
