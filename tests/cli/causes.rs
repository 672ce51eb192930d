//! A failing frame says why, and says nothing when nothing fits.

use refrast::{
    draw::Image,
    format::output::{Compression, encode_png},
};
use serde_json::{Value, json};

use crate::project::*;

const WORM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/import/gltf/assets/worm.gltf");

fn causes(project: &Project, line: &str) -> Vec<Value> {
    let output: Value =
        serde_json::from_str(&project.run(&format!("{line} --json"), 1).stdout).unwrap();
    output["causes"].as_array().unwrap().clone()
}

/// The causes that are given for `drawn`'s picture, judged as `judged`'s.
fn causes_between(judged: Value, drawn: Value) -> Vec<Value> {
    let project = Project::with(&[("judged.json", judged), ("drawn.json", drawn)]);
    project.run("render drawn.json -o shot.png", 0);
    causes(&project, "verify judged.json shot.png")
}

fn causes_after(change: impl Fn(&Image, u32, u32) -> [u8; 4]) -> Vec<Value> {
    let project = Project::with(&[("s.json", two_cubes())]);
    project.run("render s.json -o shot.png", 0);
    let shot = project.image("shot.png");
    let changed = Image::from_fn(shot.size(), |x, y| change(&shot, x, y));
    project.write("shot.png", encode_png(&changed, true, Compression::Fast));
    causes(&project, "verify s.json shot.png")
}

#[test]
fn a_setting_is_named_with_flags_and_a_command_that_pass() {
    let turned = two_cubes_with("/models/0/rotation", json!([0, 0, 20]));
    let project =
        Project::with(&[("s.json", turned), ("steps.json", frames(&["one", "two", "three"]))]);
    let worm = format!("{WORM} --size 64x48");
    let cases = [
        ("s.json", "", "--samples 4", &["multisampled"][..]),
        ("s.json", "--samples 4", "--samples 1", &["not_multisampled"]),
        ("s.json", "", "--background 102030", &["background"]),
        ("steps.json", "", "--frame two", &["frame"]),
        (&worm, "", "--exposure 0.5", &["exposure"]),
        (&worm, "", "--exposure 0.5 --time 0.4", &["exposure", "time"]),
        (&worm, "", "--time 0.4", &["time"]),
        (
            &worm,
            "",
            "--time 0.7 --samples 4 --blend-space encoded",
            &["blend_space", "multisampled", "time"],
        ),
    ];
    for (scene, believed, truth, kinds) in cases {
        project.run(&format!("render {scene} -o shot.png {truth}"), 0);
        let line = format!("verify {scene} shot.png {believed}");
        let mut found = causes(&project, &line);
        found.retain(|cause| cause["alternative"].is_null());
        let mut given: Vec<_> = found.iter().map(|cause| cause["kind"].as_str().unwrap()).collect();
        given.sort();
        assert_eq!(given, kinds, "{truth}: {found:#?}");
        let flags = found[0]["flags"].as_array().unwrap_or_else(|| panic!("{truth}: {found:#?}"));
        let flags = shlex::try_join(flags.iter().map(|flag| flag.as_str().unwrap())).unwrap();
        project.run(&format!("{line} {flags}"), 0);
        let text = project.run(&line, 1).stdout;
        project.run(
            text.lines().find_map(|line| line.strip_prefix("  it passes as: refrast ")).unwrap(),
            0,
        );
    }
}

#[test]
fn a_fault_is_named_with_its_object_and_has_no_flags() {
    let found = causes_between(two_cubes(), two_cubes_with("/models/1/visible", json!(false)));
    let expected = json!({
        "kind": "object_missing", "explains": 1.0, "message": "\"b\" is missing", "object": "b", "draw_call": 1
    });
    assert_eq!(found[0], expected);

    let found = causes_between(two_cubes(), two_cubes_with("/models/1/color", json!("#ff0000")));
    assert_eq!((&found[0]["kind"], &found[0]["object"]), (&json!("stale_tint"), &json!("b")));

    let found = causes_after(|shot, x, y| shot.get(x.wrapping_sub(2), y + 1).unwrap_or(BLACK));
    assert_eq!(found[0]["message"], "the picture is shifted 2 pixels right and 1 pixel up");
    assert_eq!((&found[0]["kind"], &found[0]["flags"]), (&json!("shifted"), &Value::Null));
}

#[test]
fn a_missing_object_is_said_once_and_a_guess_at_the_samples_is_no_fault() {
    let found = causes_between(two_cubes(), two_cubes_with("/models/1/visible", json!(false)));
    assert!(found.iter().all(|cause| cause["kind"] != "triangles_missing"), "{found:#?}");

    let project =
        Project::with(&[("s.json", two_cubes_with("/models/0/rotation", json!([0, 0, 20])))]);
    project.run("render s.json -o shot.png --samples 4", 0);
    let shot = project.image("shot.png");
    let moved = Image::from_fn(shot.size(), |x, y| shot.get(x + 1, y).unwrap_or(BLACK));
    project.write("shot.png", encode_png(&moved, true, Compression::Fast));
    let found = causes(&project, "verify s.json shot.png --samples 4");
    assert_eq!(Vec::from_iter(found.iter().map(|cause| &cause["kind"])), ["shifted"]);
}

#[test]
fn a_cause_that_explains_a_part_says_how_large_a_part() {
    // `b` has 64 pixels, and the green stripe 40.
    let found = causes_after(|shot, x, y| match (x, y) {
        (_, 0) => [0, 255, 0, 255],
        (20.., _) => BLACK,
        _ => shot.get(x, y).unwrap(),
    });
    assert_eq!(found.len(), 1, "{found:#?}");
    assert_eq!((&found[0]["object"], &found[0]["explains"]), (&json!("b"), &json!(0.62)));
}

#[test]
fn nothing_is_said_when_nothing_fits() {
    let noise = |x: u32, y: u32| (x * 7919 + y * 104_729).wrapping_mul(2_654_435_761).to_be_bytes();
    assert_eq!(causes_after(|_, x, y| noise(x, y)), [(); 0].map(|()| Value::Null));
    for speck in [(0, 0), (6, 6), (9, 9)] {
        let found =
            causes_after(
                |shot, x, y| {
                    if (x, y) == speck { [9, 200, 9, 255] } else { shot.get(x, y).unwrap() }
                },
            );
        assert!(found.is_empty(), "{speck:?}: {found:#?}");
    }
    // A hole is not a missing object, though its pixels would be legal without that.
    let found =
        causes_after(|shot, x, y| if (x, y) == (9, 8) { BLACK } else { shot.get(x, y).unwrap() });
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn the_cause_heads_the_terminal_junit_and_the_report() {
    let hidden = two_cubes_with("/models/1/visible", json!(false));
    let project = Project::with(&[("s.json", two_cubes()), ("hidden.json", hidden)]);
    project.run("render hidden.json -o shot.png", 0);
    let run = project.run("verify s.json shot.png --junit j.xml --report site", 1);
    let cause = "likely cause: \"b\" is missing (explains 100% of the illegal pixels)";
    assert_eq!(run.stdout.lines().nth(1).unwrap().trim(), cause);
    for file in ["j.xml", "site/index.html"] {
        assert!(project.text(file).replace("&quot;", "\"").contains(cause), "{file}");
    }
    assert_eq!(project.json("verify hidden.json shot.png --json")["causes"], json!([]));
}
