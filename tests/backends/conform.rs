//! `conform` with a backend that keeps to the protocol.

use serde_json::{Value, json};

use crate::support::{Folder, mock, requests, sprites, with};

fn two_scenes() -> Folder {
    Folder::with_corpus(&[("first", sprites()), ("second", sprites())])
}

#[test]
fn one_process_draws_every_frame_of_every_scene() {
    let hide = json!({ "set": { "node": "a", "visible": false } });
    let steps = json!([{ "frame": "one" }, hide, { "frame": "two" }]);
    let folder = Folder::with_corpus(&[("a", with(sprites(), "steps", steps)), ("b", sprites())]);
    folder.conform(&mock(json!({})), &[]).expect(0, &["3 frames", "2 scenes: 2 passed"]);
    let seen: Vec<_> =
        requests(&folder).iter().map(|r| json!([r["type"], r["name"], r["frame"]])).collect();
    let due = json!([
        ["hello", null, null],
        ["draw", "a.json", "one"],
        ["draw", "a.json", "two"],
        ["draw", "b.json", "main"]
    ]);
    assert_eq!(Value::from(seen), due);
}

#[test]
fn every_declared_layout_is_understood() {
    let folder = Folder::with_corpus(&[("a", sprites())]);
    for (format, origin) in [
        ("png", "top-left"),
        ("rgba8", "bottom-left"),
        ("bgra8", "top-left"),
        ("rgb8", "bottom-left"),
        ("rgb565be", "top-left"),
    ] {
        let hello = json!({ "format": format, "origin": origin, "profile": "exact" });
        folder.conform(&mock(json!({ "hello": hello })), &[]).expect(0, &["1 passed"]);
    }
}

#[test]
fn raw_frames_are_premultiplied_and_pngs_are_not() {
    let folder = Folder::with_corpus(&[("a", with(sprites(), "background", json!("#ff804080")))]);
    for format in ["png", "rgba8"] {
        folder
            .conform(&mock(json!({ "hello": { "format": format } })), &[])
            .expect(0, &["1 passed"]);
    }
    let no_alpha = mock(json!({ "hello": { "format": "rgb8" } }));
    folder.conform(&no_alpha, &[]).expect(1, &["needs transparent_background"]);
}

#[test]
fn a_port_of_the_fixed_rasterizer_is_given_its_options() {
    let scene =
        with(with(sprites(), "raster", json!("fixed")), "fixed", json!({ "screen_door": true }));
    let folder = Folder::with_corpus(&[("a", scene)]);
    let port = mock(json!({ "hello": { "format": "rgb565be", "profile": "exact" } }));
    folder.conform(&port, &[]).expect(0, &["1 passed"]);
    assert_eq!(requests(&folder)[1]["fixed"]["screen_door"], true);
}

#[test]
fn one_illegal_pixel_fails_and_is_reported_everywhere() {
    let folder = two_scenes();
    let backend = mock(json!({ "fault": "one pixel", "only": "second" }));
    folder.conform(&backend, &["--junit=junit.xml", "--report=report"]).expect(
        1,
        &[
            "FAIL  second.json: 1 illegal pixel",
            "1 pixel on \"a\"",
            "(5, 10) is #ff8000",
            "1 failed, 1 passed",
            "Shrink: refrast shrink corpus/second.json --backend",
        ],
    );
    let junit = folder.read("junit.xml");
    assert_eq!((junit.matches("<testcase ").count(), junit.matches("<failure").count()), (2, 1));
    assert!(folder.read("report/index.html").contains("1 illegal pixel"));
}

#[test]
fn what_a_backend_lacks_is_skipped_counted_and_named() {
    let linear = with(sprites(), "color_space", json!("linear"));
    let wide = with(sprites(), "size", json!([65, 8]));
    let folder = Folder::with_corpus(&[
        ("a", sprites()),
        ("declined", sprites()),
        ("linear", linear),
        ("wide", wide),
    ]);
    let hello = json!({ "unsupported": ["linear_color", "fog"], "max_size": [64, 64] });
    folder
        .conform(&mock(json!({ "hello": hello, "fault": "skip", "only": "declined" })), &[])
        .expect(
            0,
            &[
                "SKIP  declined.json: not today",
                "SKIP  linear.json: needs linear_color\n",
                "SKIP  wide.json: 65x8 is larger than 64x64",
                "3 skipped, 1 passed",
            ],
        );
    assert_eq!(requests(&folder).len(), 3);
}

#[test]
fn a_run_that_checked_nothing_fails() {
    let folder = two_scenes();
    let useless = mock(json!({ "hello": { "unsupported": ["sprites"] } }));
    folder.conform(&useless, &[]).expect(1, &["nothing was checked"]);
    folder
        .conform(&mock(json!({})), &["--filter=third"])
        .expect(1, &["no scene in corpus matches"]);
    folder.write("known.txt", "first.json\nsecond.json\n");
    folder
        .conform(&mock(json!({ "fault": "error" })), &["--known-failures=known.txt"])
        .expect(1, &["nothing was checked", "2 failed as known"]);
}

#[test]
fn filters_and_shards_choose_scenes() {
    let backend = mock(json!({ "fault": "one pixel", "only": "second" }));
    two_scenes().conform(&backend, &["--shard=1/2"]).expect(0, &["1 scene: 1 passed"]);
    two_scenes().conform(&backend, &["--shard=2/2"]).expect(1, &["1 scene: 1 failed"]);
    two_scenes().conform(&backend, &["--filter=fir"]).expect(0, &["1 scene: 1 passed"]);
}

#[test]
fn known_failures_pass_the_run_until_they_are_fixed() {
    let (folder, flag) = (two_scenes(), ["--known-failures=known.txt"]);
    let faulty = mock(json!({ "fault": "one pixel", "only": "second" }));
    folder.write("known.txt", "\u{feff}# Driver bugs\r\n\r\n  second.json  # seams\r\n");
    folder.conform(&faulty, &flag).expect(0, &["KNOWN second.json", "1 failed as known, 1 passed"]);
    folder.conform(&mock(json!({})), &flag).expect(1, &["FAIL  second.json: it now passes"]);
    folder.conform(&faulty, &[flag[0], "--shard=1/2"]).expect(0, &["1 passed"]);
    folder.write("known.txt", "second.json\nthird.json\n");
    folder.conform(&faulty, &flag).expect(1, &["known.txt:2: there is no scene \"third.json\""]);
}

#[test]
fn picks_are_checked() {
    let folder = Folder::with_corpus(&[("a", sprites())]);
    let hello = json!({ "picks": true });
    let right = folder.conform(&mock(json!({ "hello": hello })), &[]);
    assert!(!right.expect(0, &["1 passed"]).text.contains(" 0 picks"));
    let wrong = mock(json!({ "hello": hello, "fault": "wrong pick" }));
    folder
        .conform(&wrong, &[])
        .expect(1, &["wrong picks", "is \"c\" triangle 3; allowed: \"c\" triangle 1"]);
    let mute = mock(json!({ "hello": hello, "reply": { "picks": [] } }));
    folder.conform(&mute, &[]).expect(1, &["picks and gave 0"]);
}

#[test]
fn a_jet_port_is_asked_for_jets_convention_and_its_picks_are_checked() {
    let scene = with(sprites(), "raster", json!("fixed"));
    let folder = Folder::with_corpus(&[("a", scene)]);
    let hello = json!({ "format": "rgb565be", "profile": "jet", "picks": true });
    folder.conform(&mock(json!({ "hello": hello })), &[]).expect(0, &["1 passed"]);
    assert_eq!(requests(&folder)[1]["fixed"]["convention"], "jet");
    let wrong = mock(json!({ "hello": hello, "fault": "wrong pick" }));
    folder.conform(&wrong, &[]).expect(1, &["wrong picks"]);
}

#[test]
fn a_draw_call_may_have_the_keys_of_inspect_and_no_others() {
    let folder = Folder::with_corpus(&[(
        "a",
        json!({ "version": 1, "sprites": [sprites()["sprites"][0]] }),
    )]);
    for (key, value, status, words) in
        [("reason", json!("first"), 0, "1 passed"), ("vertexes", json!(9), 1, "`vertexes`")]
    {
        let call = with(json!({ "objects": ["a"], "triangles": 2 }), key, value);
        let backend = mock(json!({ "reply": { "draw_calls": [call] } }));
        folder.conform(&backend, &[]).expect(status, &[words]);
    }
}

#[test]
fn a_bad_scene_is_bad_input_and_the_rest_still_run() {
    let folder =
        Folder::with_corpus(&[("bad", json!({ "version": 1, "sprits": [] })), ("good", sprites())]);
    folder.conform(&mock(json!({})), &[]).expect(2, &["ERROR bad.json", "sprits", "1 passed"]);
}
