//! Goldens of older rules. `ci/upgrade` does the same with those of the last release.

use refrast::{
    check::golden::{Corpus, Gate},
    format::output::{Compression, encode_png},
};
use serde_json::{Value, json};

use crate::project::*;

/// The left edge of `a` runs through the centres of column 5, which may go either way.
fn on_an_edge(x: f64) -> Value {
    two_cubes_with("/models/0/position", json!([x, 0, 0]))
}

/// Each scene's golden was drawn with that column covered, and today it is not.
fn after_a_change_of_rules(names: &[&str]) -> Project {
    let project = Project::new();
    let write =
        |x| names.iter().for_each(|n| project.edit(&format!("corpus/{n}.json"), on_an_edge(x)));
    write(-10.51);
    project.edit("corpus/same.json", two_cubes());
    project.run("bless", 0);
    project.make_goldens_old();
    write(-10.4975);
    project
}

#[test]
fn an_old_golden_that_matches_passes_and_is_never_touched() {
    let project = after_a_change_of_rules(&[]);
    let goldens = project.contents("snapshots");
    for line in ["test", "bless", "bless --upgrade"] {
        assert_eq!(project.run(line, 0).stderr, "");
    }
    assert_eq!(project.contents("snapshots"), goldens);
}

#[test]
fn a_legal_change_is_upgraded_and_a_regression_is_left() {
    let project = after_a_change_of_rules(&["calls", "edge", "lost", "tint"]);
    let mut scene = on_an_edge(-10.4975);
    scene["models"][1]["color"] = json!("#0000f0");
    project.edit("corpus/tint.json", scene);
    let mut scene = on_an_edge(-10.4975);
    scene["steps"] = merged_cubes()["steps"].clone();
    project.edit("corpus/calls.json", scene);
    project.remove("snapshots/lost.png");
    let old = project.contents("snapshots");

    let runs = [
        project.run("test --filter edge", 1),
        project.run("bless --upgrade", 1),
        project.run("test --filter edge", 0),
    ];
    lock!("upgrade", transcript(runs));
    let new = project.contents("snapshots");
    let changed = new.keys().filter(|name| old.get(*name) != new.get(*name));
    assert_eq!(changed.collect::<Vec<_>>(), ["edge.calls.txt", "edge.png"]);
    assert!(project.text("snapshots/edge.calls.txt").contains("\nrules 2\n"));
}

#[test]
fn a_golden_of_todays_rules_is_never_upgraded() {
    let project = after_a_change_of_rules(&["edge"]);
    let (corpus, gate) =
        (Corpus::discover(project.path("corpus")).unwrap(), Gate::new(project.path("snapshots")));
    assert!(gate.test(&corpus).unwrap_err().to_string().contains("refrast bless --upgrade"));
    assert_eq!(gate.upgrade(&corpus).unwrap().len(), 2);
    // The version outlives compressing the picture again.
    let picture = encode_png(&project.image("snapshots/edge.png"), false, Compression::Fast);
    project.write("snapshots/edge.png", picture);
    project.edit("corpus/edge.json", on_an_edge(-10.502));
    assert!(!project.run("test", 1).stdout.contains("upgrade"));
    assert!(gate.upgrade(&corpus).unwrap_err().to_string().contains("not of older rules"));
}
