//! `fuzz`.

use std::collections::BTreeSet;

use refrast::{
    format::{export, input::LoadOptions, scene_file},
    plan,
};
use serde_json::json;

use crate::support::{Folder, mock};

#[test]
fn a_seed_alone_decides_its_scene() {
    let folder = Folder::new();
    folder.run(&["fuzz", "--seed=6", "--count=3", "-o", "three"]).expect(0, &["Wrote 3 scenes"]);
    folder.run(&["fuzz", "--seed=7", "--count=1", "-o", "one"]).expect(0, &[]);
    assert_eq!(folder.read("three/seed-7.json"), folder.read("one/seed-7.json"));
    assert_ne!(
        folder.json("three/seed-7.json")["sprites"],
        folder.json("three/seed-8.json")["sprites"]
    );
}

#[test]
fn every_scene_is_valid_and_together_they_use_every_feature() {
    let (folder, mut features) = (Folder::new(), BTreeSet::new());
    folder.run(&["fuzz", "--count=150", "-o", "scenes"]).expect(0, &[]);
    for name in folder.list("scenes") {
        let path = folder.path("scenes").join(name);
        for frame in scene_file::load(&path, &LoadOptions::default()).unwrap().frames {
            let list = plan::draw_list(&frame.scene, &Default::default()).unwrap();
            export::write(&list, &folder.path("export")).unwrap();
            let found = folder.json("export/draw_list.json")["features"].take();
            features.extend(serde_json::from_value::<Vec<String>>(found).unwrap());
        }
    }
    // No draw list from a file has `custom_shader` or `fixed_point`.
    assert!(features.len() >= 26, "{features:?}");
}

#[test]
fn only_failing_scenes_are_kept() {
    let folder = Folder::new();
    let hello = json!({ "input": "scene", "picks": true });
    let backend = mock(json!({ "hello": hello, "fault": "error", "only": "seed-3." }));
    folder.run(&["fuzz", "--count=12", "--exact-calls", "--backend", &backend]).expect(
        1,
        &[
            "FAIL  seed-3.json",
            "12 scenes: 1 failed",
            "Reproduce: refrast conform out/fuzz/seed-3.json",
        ],
    );
    assert_eq!(folder.list("out/fuzz"), ["seed-3.json"]);
}
