//! `--prune` removes a corpus's own goldens, and nothing else that shares their folder.

use serde_json::json;

use crate::project::*;

fn two_corpora() -> Project {
    let project = Project::blessed(&[
        ("corpus/a.json", two_cubes()),
        ("corpus/deep/b.json", frames(&["p", "q"])),
        ("games/other/c.json", two_cubes()),
        ("games/other/deep/d.json", two_cubes()),
    ]);
    project.run("bless games/other", 0);
    project
}

#[test]
fn two_corpora_share_a_folder_and_each_prunes_its_own() {
    for forgets_its_scenes in [false, true] {
        let project = two_corpora();
        if forgets_its_scenes {
            project.make_goldens_old();
        }
        let goldens = project.contents("snapshots");
        for corpus in ["corpus", "games/other"] {
            assert!(!project.run(&format!("test {corpus}"), 0).stdout.contains("prune"));
            project.run(&format!("bless {corpus} --prune"), 0);
        }
        assert_eq!(project.contents("snapshots"), goldens);

        project.remove("corpus/deep/b.json");
        if !forgets_its_scenes {
            project.run("bless games/other --prune", 0);
            assert_eq!(project.contents("snapshots"), goldens);
        }
        project.run("test", 1).says("deep/b@q.png: the golden is an orphan");
        project.run("bless --prune", 0).says("3 orphans removed");
        assert_eq!(project.files("snapshots/deep"), ["d.calls.txt", "d.png"]);
    }
}

#[test]
fn a_scene_does_not_take_the_goldens_of_its_namesake() {
    let project = two_corpora();
    let goldens = project.contents("snapshots");
    project.edit("games/other/a.json", frames(&["x", "y"]));
    project.run("bless games/other --prune", 2).says("it is the golden of").says("--snapshots");
    assert_eq!(project.contents("snapshots"), goldens);
}

#[test]
fn other_pictures_are_no_orphans_and_a_stray_golden_is_one() {
    let project = Project::blessed(&[("corpus/s.json", two_cubes())]);
    for name in ["logo.png", "s@2x.png", "web/home.png"] {
        project.write(&format!("snapshots/{name}"), foreign_png());
    }
    project.write("snapshots/notes.calls.txt", "whom to ring");
    project.write("snapshots/._s.png", "");
    project.write("snapshots/wall.png", project.read("snapshots/s.png"));
    let textures = json!({ "t": { "file": "../snapshots/wall.png" } });
    project.edit("corpus/s.json", two_cubes_with("/textures", textures));
    let files = project.contents("snapshots");
    project.run("test", 0);
    project.write("snapshots/copy.png", project.read("snapshots/s.png"));
    project.run("test", 1).says("copy.png: the golden is an orphan");
    project.run("bless --prune", 0);
    assert_eq!(project.contents("snapshots"), files);

    project.edit("corpus/logo.json", two_cubes());
    project.run("bless", 2).says("snapshots/logo.png: refrast did not bless it");
    assert_eq!(project.contents("snapshots"), files);
}

#[test]
fn a_corpus_that_was_moved_keeps_its_goldens_and_its_orphans() {
    let project =
        Project::blessed(&[("corpus/a.json", two_cubes()), ("corpus/b.json", two_cubes())]);
    std::fs::rename(project.path("corpus"), project.path("scenes")).unwrap();
    project.run("test scenes", 0);
    project.remove("scenes/b.json");
    // Its list of draw calls vouches for a picture that was compressed again.
    project.write("snapshots/b.png", foreign_png());
    project.run("bless scenes --prune --size 8x8", 0).says("1 blessed");
    assert_eq!(project.files("snapshots"), ["a.calls.txt", "a.png"]);
}
