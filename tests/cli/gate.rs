//! `test`, `bless` and `init`.

use refrast::{
    check::golden::{Corpus, Gate},
    draw::Image,
    format::output::{Compression, encode_png},
};
use serde_json::json;

use crate::project::*;

#[test]
fn a_new_user_blesses_breaks_and_blesses_again() {
    let project = Project::with(&[
        ("corpus/x/cubes.json", two_cubes()),
        ("corpus/y.json", frames(&["one", "two"])),
    ]);
    let mut runs = vec![project.run("test", 1), project.run("bless", 0), project.run("test", 0)];
    project.edit("corpus/x/cubes.json", two_cubes_with("/models/1/position", json!([11, 0, 0])));
    runs.extend([project.run("test", 1), project.run("bless", 0), project.run("test", 0)]);
    lock!("gate_round_trip", transcript(runs));
    assert_eq!(project.files("out"), [""; 0], "a pass removes the old evidence");
}

#[test]
fn init_makes_a_corpus_that_works_and_replaces_nothing() {
    let project = Project::new();
    let first = project.run("init", 0);
    assert_eq!(project.run("bless", 0).stderr, "");
    project.run("test", 0).says("2 scenes: 2 passed");
    let calls = |scene| {
        project.json(&format!("inspect corpus/{scene}.json --json"))["frames"][0]["stats"]["draw_calls"].clone()
    };
    assert_eq!([calls("models/crates"), calls("sprites/meter")], [2, 1]);
    project.write("corpus/models/crates.json", "mine");
    project.run("init", 0).says("kept    corpus/models/crates.json");
    assert_eq!(project.text("corpus/models/crates.json"), "mine");
    lock!("init", first.to_string());
}

#[test]
fn one_level_in_one_pixel_fails_and_leaves_pictures() {
    let project = Project::blessed(&[("corpus/s.json", two_cubes())]);
    let right = project.image("snapshots/s.png");
    let wrong = Image::from_fn(right.size(), |x, y| match (x, y) {
        (39, 19) => [0, 1, 0, 255],
        _ => right.get(x, y).unwrap(),
    });
    project.write("snapshots/s.png", encode_png(&wrong, true, Compression::Fast));
    let goldens = project.contents("snapshots");

    project.run("test", 1).says("1 pixel differs, by 1/255, at (39, 19)");
    assert_eq!(project.contents("snapshots"), goldens);
    assert_eq!(project.image("out/failures/s.actual.png"), right);
    let difference = project.image("out/failures/s.diff.png");
    let coloured = difference.pixels().iter().enumerate().filter(|(_, [r, _, b, _])| r != b);
    assert_eq!(coloured.map(|(at, _)| at).collect::<Vec<_>>(), [19 * 40 + 39]);
}

#[test]
fn a_batching_change_fails_though_the_picture_is_the_same() {
    let project = Project::blessed(&[("corpus/s.json", merged_cubes())]);
    lock!("calls_golden", project.text("snapshots/s.calls.txt"));
    project.edit("corpus/s.json", two_cubes());
    let run = project.run("test", 1);
    run.says("draw calls went from 1 to 2");
    assert_eq!(project.files("out/failures"), ["s.actual.txt"]);
    lock!("gate_calls_differ", run.to_string());
}

#[test]
fn every_frame_is_checked() {
    let project = Project::blessed(&[("corpus/s.json", frames(&["first", "middle", "last"]))]);
    assert_eq!(
        project.files("snapshots"),
        ["s.calls.txt", "s@first.png", "s@last.png", "s@middle.png"]
    );
    project.write("snapshots/s@middle.png", project.read("snapshots/s@last.png"));
    project
        .run("test", 1)
        .says("s@middle.png: 16 pixels differ, by up to 255/255, first at (7, 6)");
}

#[test]
fn goldens_are_compared_by_meaning_and_not_rewritten() {
    let project = Project::blessed(&[("corpus/s.json", two_cubes())]);
    project.write(
        "snapshots/s.png",
        encode_png(&project.image("snapshots/s.png"), false, Compression::Fast),
    );
    let windows = project.text("snapshots/s.calls.txt").trim_end().replace('\n', " \r\n");
    project.write("snapshots/s.calls.txt", format!("\u{feff}{windows}"));
    let goldens = project.contents("snapshots");
    project.run("test", 0);
    project.run("bless", 0).says("0 blessed, 1 unchanged");
    assert_eq!(project.contents("snapshots"), goldens);
}

#[test]
fn alpha_and_size_count() {
    let project = Project::blessed(&[("corpus/s.json", two_cubes())]);
    project.run("test --size 44x20", 1).says("the size is 44x20, not 40x20");
    project.edit("corpus/s.json", two_cubes_with("/background", json!("#000000fe")));
    project.run("test", 1).says("672 pixels differ, by up to 1/255");
}

#[test]
fn a_missing_or_damaged_golden_fails_until_it_is_blessed() {
    let project = Project::blessed(&[("corpus/s.json", two_cubes())]);
    let goldens = project.contents("snapshots");
    for golden in ["snapshots/s.png", "snapshots/s.calls.txt"] {
        project.remove(golden);
        project.run("test", 1).says(&format!("{golden}: the golden is missing"));
        project.write(golden, "refrast draw calls, version 2\n");
        project.run("test", 1).says(&format!("{golden}: the golden cannot be read"));
        project.run("bless", 0);
        assert_eq!(project.contents("snapshots"), goldens);
    }
}

#[test]
fn orphans_fail_and_go_only_when_asked() {
    let project = Project::blessed(&[
        ("corpus/old/gone.json", two_cubes()),
        ("corpus/s.json", frames(&["p", "q", "r"])),
    ]);
    project.write("snapshots/README.md", "not a golden");
    project.remove("corpus/old/gone.json");
    project.edit("corpus/s.json", frames(&["p", "q"]));
    let runs = [
        project.run("bless", 0),
        project.run("test", 1),
        project.run("bless --prune --filter ^s", 0),
        project.run("test --filter ^s", 0),
        project.run("bless --prune", 0),
        project.run("test", 0),
    ];
    lock!("gate_orphans", transcript(runs));
    assert_eq!(project.files("snapshots"), ["README.md", "s.calls.txt", "s@p.png", "s@q.png"]);
    assert!(!project.path("snapshots/old").exists());
}

#[test]
fn a_bad_scene_stops_no_other_and_keeps_its_goldens() {
    let project =
        Project::blessed(&[("corpus/a.json", frames(&["p", "q"])), ("corpus/b.json", two_cubes())]);
    let goldens = project.contents("snapshots");
    project.write("corpus/a.json", "{");
    project.run("test", 2).says("ERROR a.json").says("1 could not be checked, 1 passed");
    project.run("bless --prune", 2).says("1 unchanged, 1 could not be blessed");
    assert_eq!(project.contents("snapshots"), goldens);
}

#[test]
fn a_run_that_checks_nothing_fails() {
    let project = Project::blessed(&[("corpus/s.json", two_cubes())]);
    project.edit("empty/assets/not_a_scene.json", two_cubes());
    let runs = [
        project.run("test --filter absent", 1),
        project.run("test empty --snapshots none", 1),
        project.run("bless empty --prune", 2),
        project.run("test nowhere", 2),
    ];
    lock!("gate_nothing_to_check", transcript(runs));
    project.run("test", 0);
}

#[test]
fn goldens_may_not_lie_among_the_scenes_or_the_failures() {
    let project = Project::with(&[("corpus/s.json", two_cubes())]);
    project.write("corpus/texture.png", "precious");
    for line in [
        "bless --prune --snapshots corpus",
        "bless --prune --snapshots .",
        "test --failures snapshots/new",
    ] {
        project.run(line, 2).says("goldens need a folder of their own");
    }
    assert_eq!(project.files("."), ["corpus/s.json", "corpus/texture.png"]);
}

#[test]
fn filters_choose_what_is_blessed() {
    let names = ["a/x.json", "a/y.json", "b/a/x.json", "b/z.json"];
    let project = Project::new();
    names.iter().for_each(|name| project.edit(&format!("corpus/{name}"), two_cubes()));
    let chosen = |filters: &str| -> Vec<String> {
        let corpus = Corpus::discover(project.path("corpus")).unwrap();
        let corpus = filters.split(' ').fold(corpus, Corpus::filter);
        corpus.cases().iter().map(|case| case.name().to_owned()).collect()
    };
    assert_eq!(chosen("a/x"), ["a/x.json", "b/a/x.json"]);
    assert_eq!(chosen("^a/x.json$"), ["a/x.json"]);
    assert_eq!(chosen("^b*x y.json$"), ["a/y.json", "b/a/x.json"]);
    assert_eq!(chosen("x$"), [""; 0]);
    assert_eq!(chosen("*"), names);
    project.run("bless --filter corpus/a/x.json -f z", 0);
    assert_eq!(
        project.files("snapshots"),
        ["a/x.calls.txt", "a/x.png", "b/z.calls.txt", "b/z.png"]
    );
}

#[test]
fn a_part_of_the_corpus_keeps_its_place_among_the_goldens() {
    let project =
        Project::with(&[("corpus/a/x.json", two_cubes()), ("corpus/b/y.json", two_cubes())]);
    project.run("bless ./corpus/a/", 0);
    project.run("bless corpus/b/y.json --prune", 0);
    assert_eq!(
        project.files("snapshots"),
        ["a/x.calls.txt", "a/x.png", "b/y.calls.txt", "b/y.png"]
    );
    project.run("test corpus/a", 0).says("1 scene: 1 passed");
    project.run("test", 0);
}

#[test]
fn the_library_gate_agrees_with_the_command() {
    let project = Project::with(&[("corpus/s.json", two_cubes())]);
    let (corpus, gate) =
        (Corpus::discover(project.path("corpus")).unwrap(), Gate::new(project.path("snapshots")));
    assert!(format!("{:?}", gate.test(&corpus)).contains("the golden is missing"));
    assert_eq!(
        gate.bless(&corpus).unwrap(),
        [project.path("snapshots/s.png"), project.path("snapshots/s.calls.txt")]
    );
    assert_eq!(gate.test(&corpus), Ok(1));
    project.run("test --raster reference", 0);
    project.run("test --simd scalar --threads 3", 0);
    assert!(gate.test(&corpus.clone().filter("absent")).is_err());
    project.write("snapshots/stray.png", project.read("snapshots/s.png"));
    assert!(
        gate.test(&corpus).unwrap_err().to_string().contains("stray.png: the golden is an orphan")
    );
}

#[test]
fn an_interrupted_bless_leaves_every_golden_whole() {
    let project = Project::new();
    let write_all = |scene: &serde_json::Value| {
        (0..40).for_each(|n| project.edit(&format!("corpus/{n:02}.json"), scene.clone()))
    };
    write_all(&two_cubes());
    project.run("bless", 0);
    let old = project.read("snapshots/00.png");
    // A second name for the old file would see any write that was made in place.
    std::fs::hard_link(project.path("snapshots/00.png"), project.path("old.png")).unwrap();
    write_all(&two_cubes_with("/size", json!([400, 200])));
    let mut bless =
        project.command("bless --threads 1").stdout(std::process::Stdio::null()).spawn().unwrap();
    while project.read("snapshots/00.png") == old && bless.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    bless.kill().unwrap();
    bless.wait().unwrap();
    assert_eq!(project.read("old.png"), old);
    assert_eq!(project.image("snapshots/00.png").size().width(), 400);
    assert!((0..40).all(|n| {
        [40, 400].contains(&project.image(&format!("snapshots/{n:02}.png")).size().width())
    }));
    project.run("bless", 0);
    project.run("test", 0);
}

#[test]
fn a_part_of_the_corpus_has_the_same_goldens_however_it_is_named() {
    let project =
        Project::with(&[("corpus/x/cubes.json", two_cubes()), ("corpus/y.json", two_cubes())]);
    project.write("corpus/x/cubes.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    project.run("bless", 0);
    let (goldens, absolute) = (project.files("snapshots"), project.path("corpus/x"));
    for part in ["corpus/x/cubes.json", "corpus/x/../x", absolute.to_str().unwrap()] {
        project.run(&format!("test {part}"), 0);
    }
    project.run(&format!("bless {} --prune", absolute.display()), 0);
    assert_eq!(project.files("snapshots"), goldens);
}

#[test]
fn a_filter_that_matches_nothing_fails_beside_one_that_does() {
    let project = Project::blessed(&[("corpus/s.json", two_cubes())]);
    let commands =
        [("test", 1), ("bless", 2), ("render corpus -o out", 2), ("bench corpus --frames 1", 2)];
    for (command, status) in commands {
        project.run(&format!("{command} -f s.json -f typo"), status).says("matches typo");
    }
}

#[test]
fn a_git_lfs_pointer_is_named_and_never_blessed_over() {
    for golden in ["snapshots/s.png", "snapshots/s.calls.txt"] {
        let project = Project::blessed(&[("corpus/s.json", two_cubes())]);
        let id = "4d".repeat(32);
        let pointer =
            format!("version https://git-lfs.github.com/spec/v1\noid sha256:{id}\nsize 9\n");
        project.write(golden, &pointer);
        let run = project.run("test --junit junit.xml --report out", 1);
        for text in [run.stdout, project.text("junit.xml"), project.text("out/index.html")] {
            assert!(text.contains("Git LFS pointer") && !text.contains("bless"), "{text}");
        }
        project.run("bless", 2).says("Git LFS pointer");
        project.run(&format!("bench corpus --baseline {golden}"), 2).says("Git LFS pointer");
        assert_eq!(project.text(golden), pointer);
    }
}

#[test]
fn a_blank_frame_warns_when_it_is_blessed() {
    let steps =
        json!([{ "frame": "full" }, { "remove": "a" }, { "remove": "b" }, { "frame": "bare" }]);
    let project = Project::with(&[
        ("corpus/s.json", two_cubes_with("/steps", steps)),
        ("corpus/wall.json", two_cubes_with("/models/0/scale", json!([20, 20, 1.5]))),
    ]);
    let warning = "warning: corpus/s.json: frame \"bare\" is blank: nothing shows in it\n";
    assert_eq!(project.run("bless", 0).stderr, warning);
    assert_eq!(project.run("bless", 0).stderr, "");
}

#[test]
fn what_macos_leaves_is_no_scene() {
    let project = Project::with(&[("corpus/s.json", two_cubes())]);
    for name in ["._s.json", "._s.glb", "__MACOSX/t.json"] {
        project.write(&format!("corpus/{name}"), b"\0\x05\x16\x07");
    }
    project.run("bless", 0);
    project.run("test", 0).says("1 scene: 1 passed");
}

#[test]
fn an_unnamed_node_that_draws_nothing_changes_no_golden() {
    let cube = |x: i32| json!({ "mesh": "box", "position": [x, 0, 0] });
    let dot = |x: i32| json!({ "position": [x, 2], "sprite": { "texture": "t", "size": [2, 2] } });
    let mut scene = two_cubes_with("/models", (-1..2).map(|x| cube(9 * x)).collect());
    scene["textures"] = json!({ "t": { "size": [2, 2], "checker": {} } });
    scene["sprites"] = (0..12).map(|x| dot(3 * x)).collect();
    let project = Project::blessed(&[("corpus/s.json", scene.clone())]);
    for (list, at) in [("models", 0), ("models", 2), ("sprites", 5)] {
        scene[list].as_array_mut().unwrap().insert(at, json!({}));
        project.edit("corpus/s.json", scene.clone());
        project.run("test", 0);
    }
    scene["sprites"][0]["global_order"] = json!(1);
    project.edit("corpus/s.json", scene);
    project.run("test", 1).says("s.calls.txt");
}

#[test]
fn the_order_of_frames_counts() {
    let still =
        |names: [&str; 2]| two_cubes_with("/steps", names.map(|n| json!({ "frame": n })).into());
    let project = Project::blessed(&[("corpus/s.json", still(["p", "q"]))]);
    project.edit("corpus/s.json", still(["q", "p"]));
    project.run("test", 1).says("-frames p q").says("+frames q p");
}

#[test]
fn a_list_of_calls_too_long_to_hold_is_compared_all_the_same() {
    let many = |count: u32| {
        let name = "n".repeat(240);
        let mut scene =
            two_cubes_with("/models", json!([{ "name": name, "mesh": "box", "repeat": 1300 }]));
        let last = json!({ "add": { "models": [{ "mesh": "box", "repeat": count }] } });
        scene["steps"] = json!([{ "frame": "1" }, { "frame": "2" }, last, { "frame": "3" }]);
        scene
    };
    let project = Project::blessed(&[("corpus/s.json", many(1))]);
    let calls = project.text("snapshots/s.calls.txt");
    assert!(calls.len() > 1 << 20);
    project.write("snapshots/s.calls.txt", format!("\u{feff}{}", calls.replace('\n', "\r\n")));
    project.run("test", 0);
    project.edit("corpus/s.json", many(2));
    project.run("test", 1).says("draw calls went from 3901 to 3902");
}
