//! Going through frames one at a time, and what long runs of steps cost.

use refrast::format::input::LoadOptions;
use refrast::format::scene_file::{self, Reel};
use serde_json::{Value, json};

use crate::support::*;

fn open(keys: &Value) -> Reel {
    let files = files_in("").with("scene.json", keys.to_string());
    scene_file::open("scene.json", &LoadOptions::with_files(files)).unwrap()
}

#[test]
fn a_reel_gives_the_frames_and_warnings_that_loading_keeps() {
    let tour: Value = serde_json::from_str(TOUR).unwrap();
    let (reel, whole) = (open(&tour), try_text(TOUR).unwrap());
    assert!(whole.frames.len() > 1);
    assert_eq!(reel.frames().count(), whole.frames.len());
    for ((played, kept), name) in reel.frames().zip(&whole.frames).zip(reel.frame_names()) {
        let (played, sought) = (played.unwrap(), reel.frame(Some(name)).unwrap().unwrap());
        assert_eq!([&played.name, &sought.name, name], [&kept.name; 3]);
        for scene in [played.scene, sought.scene] {
            assert_eq!((draw(&scene), calls(&scene)), (draw(&kept.scene), calls(&kept.scene)));
        }
    }
    assert!(reel.frame(Some("nowhere")).unwrap().is_none());

    let late = open(&json!({ "version": 1, "models": [{ "name": "a" }],
        "steps": [{ "frame": "one" }, { "frame": "two" }, { "remove": "a" }] }));
    let last = late.frame(None).unwrap().unwrap();
    assert_eq!((&*last.name, last.scene.model_count()), ("two", 1));
    assert_eq!(late.document().warnings[0].place.path, "steps[2]");
}

#[test]
fn a_reel_finds_a_fault_in_any_step_when_it_opens() {
    let text = r#"{"version": 1, "steps": [{"frame": "a"}, {"frame": "b"}, {"remove": "x"}]}"#;
    let options = LoadOptions::with_files(files_in("").with("s.json", text));
    assert_eq!(scene_file::open("s.json", &options).unwrap_err().place().path, "steps[2].remove");
}

#[test]
fn a_step_on_one_placement_is_charged_for_one() {
    let lift = |index| json!({ "set_instance": { "owner": "field", "index": index, "position": [0, index, 0] } });
    let add = json!({ "add_instances": { "owner": "field", "instances": [{ "mesh": "box" }] } });
    let remove = json!({ "remove_instance": { "owner": "field", "index": 10_000 } });
    let churn = (0..200).flat_map(|_| [add.clone(), remove.clone()]);
    let steps: Value = (0..8000).map(lift).chain(churn).collect();
    let instances = json!([{ "mesh": "box", "repeat": 10_000 }]);
    let scene =
        scene(json!({ "models": [{ "name": "field", "instances": instances }], "steps": steps }));
    let field = model(&scene, "field");
    assert_eq!((field.instances.len(), field.bounds().max.y), (10_000, 7999.5));
}

#[test]
fn a_thousand_frames_of_ten_thousand_models_are_kept() {
    let steps = (0..1000).flat_map(|n| {
        let set = json!({ "set": { "node": format!("cube#{n}"), "position": [0, 1, 0] } });
        [set, json!({ "frame": n.to_string() })]
    });
    let models = json!([{ "name": "cube", "mesh": "box", "repeat": 10_000 }]);
    let document = load(json!({ "models": models, "steps": steps.collect::<Value>() }));
    let height =
        |frame: usize| model(&document.frames[frame].scene, "cube#500").transform.position.y;
    assert_eq!([height(499), height(500), height(999)], [0.0, 1.0, 1.0]);
}
