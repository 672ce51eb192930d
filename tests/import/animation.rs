//! Keys, their interpolation, and the meshes that follow them.

use refrast::{format::input::Choice, glam::Vec3, scene::AutoBatch};
use serde_json::{Value, json};

use crate::{
    build::{Gltf, TRIANGLE},
    observe::{Observe, assert_near},
    poses::skinned,
};

const NO_TURN: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
const QUARTER_TURN: [f32; 4] = [0.0, 0.0, 1.0, 1.0];

fn keyed<const N: usize>(path: &str, how: &str, times: &[f32], values: &[[f32; N]]) -> Gltf {
    let mut gltf = Gltf::of(&TRIANGLE);
    gltf.channel((0, path), how, times, values);
    gltf
}

fn along_x<const N: usize>(places: [f32; N]) -> [[f32; 3]; N] {
    places.map(|x| [x, 0.0, 0.0])
}

/// Where the corner that rests at (1, 0, 0) is.
fn tip(gltf: &Gltf, seconds: f32) -> Vec3 {
    gltf.at(seconds).world_triangles()[0][1]
}

/// The skinned arm, whose elbow straightens in a second while a morph target lifts it along z.
pub fn waving() -> Gltf {
    let mut gltf = skinned();
    gltf.attribute("TANGENT", &[[0.0, 1.0, 0.0, -1.0]; 3]);
    gltf.primitive()["targets"] = json!([{"POSITION": gltf.floats(&[[0.0, 0.0, 4.0]; 3])}]);
    gltf.channel((1, "rotation"), "LINEAR", &[0.0, 1.0], &[QUARTER_TURN, NO_TURN]);
    gltf.channel(
        (0, "weights"),
        "CUBICSPLINE",
        &[0.0, 1.0],
        &[[0.0], [0.0], [1.0], [1.0], [1.0], [0.0]],
    );
    gltf
}

#[test]
fn step_keeps_the_earlier_key_and_linear_mixes() {
    let times = [-5.0, 1.0, 1.5, 3.0, 3.5, 4.0, 99.0];
    for (how, expected) in [
        ("STEP", [10.0, 10.0, 10.0, 30.0, 30.0, 0.0, 0.0]),
        ("LINEAR", [10.0, 10.0, 15.0, 30.0, 15.0, 0.0, 0.0]),
    ] {
        let gltf = keyed("translation", how, &[1.0, 3.0, 4.0], &along_x([10.0, 30.0, 0.0]));
        assert_eq!(times.map(|seconds| tip(&gltf, seconds).x - 1.0), expected, "{how}");
        assert_eq!(gltf.load().world_triangles()[0][1], Vec3::X, "no time plays nothing");
    }
    let jump = keyed("scale", "LINEAR", &[0.0, 1.0, 1.0], &[[1.0; 3], [3.0; 3], [7.0; 3]]);
    assert_eq!([0.5, 1.0].map(|seconds| tip(&jump, seconds).x), [2.0, 7.0]);
}

#[test]
fn a_cubic_with_its_own_slopes_is_reproduced() {
    // x = t^3 from 1 to 3. The first in-tangent and the last out-tangent play no part.
    let values = along_x([99.0, 1.0, 3.0, 27.0, 27.0, 99.0]);
    let gltf = keyed("translation", "CUBICSPLINE", &[1.0, 3.0], &values);
    let places = [0.0, 1.5, 2.0, 2.5, 4.0].map(|seconds| tip(&gltf, seconds).x - 1.0);
    assert_eq!(places, [1.0, 3.375, 8.0, 15.625, 27.0]);
}

#[test]
fn a_rotation_takes_the_short_arc_at_an_even_pace() {
    let thirty_degrees = [0.75_f32.sqrt(), 0.5, 0.0];
    for end in [QUARTER_TURN, QUARTER_TURN.map(|x| -x)] {
        let gltf = keyed("rotation", "LINEAR", &[0.0, 3.0], &[NO_TURN, end]);
        assert_near(tip(&gltf, 1.0), thirty_degrees);
    }
    assert_eq!(tip(&keyed("rotation", "LINEAR", &[0.0, 3.0], &[NO_TURN; 2]), 1.0), Vec3::X);
    // Halfway to a half turn the curve is (0, 0, 1/2, 1/2), which is then normalized.
    let values = [[0.0; 4], NO_TURN, [0.0; 4], [0.0; 4], [0.0, 0.0, 1.0, 0.0], [0.0; 4]];
    assert_near(tip(&keyed("rotation", "CUBICSPLINE", &[0.0, 1.0], &values), 0.5), [0.0, 1.0, 0.0]);
}

#[test]
fn keys_may_be_normalized_integers_or_named_by_a_pointer() {
    let mut gltf = keyed("pointer", "STEP", &[0.0], &[NO_TURN]);
    let output = gltf.accessor(&[0, 0, 166, 90], 5120, 4, 1);
    gltf.json["accessors"][output]["normalized"] = json!(true);
    let animation = &mut gltf.json["animations"][0];
    animation["samplers"][0]["output"] = json!(output);
    let pointer = |to: &str| json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": to}}});
    animation["channels"] = json!([
        {"sampler": 0, "target": pointer("/nodes/0/rotation")},
        {"sampler": 0, "target": pointer("/materials/0/emissiveFactor")},
    ]);
    assert_near(tip(&gltf, 0.0), [0.0, -1.0, 0.0]);
    assert!(gltf.load().warnings.is_empty());
    assert!(
        gltf.at(0.0).warned()[0]
            .starts_with("a.glb: animations[0].channels[1]: the channel is not played")
    );
}

#[test]
fn a_pointer_hides_and_shows_a_node() {
    let mut gltf = keyed("pointer", "STEP", &[0.0, 1.0], &[[0.0], [1.0]]);
    gltf.json["animations"][0]["channels"][0]["target"]["extensions"]["KHR_animation_pointer"] =
        json!({"pointer": "/nodes/0/extensions/KHR_node_visibility/visible"});
    assert_eq!([0.5, 1.0].map(|seconds| gltf.at(seconds).world_triangles().len()), [0, 1]);
}

#[test]
fn keys_replace_one_part_of_a_matrix() {
    let mut gltf = keyed("rotation", "STEP", &[0.0], &[QUARTER_TURN]);
    gltf.json["nodes"][0]["matrix"] = json!([2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 5, 1]);
    assert_near(tip(&gltf, 0.0), [0.0, 2.0, 5.0]);
}

#[test]
fn each_key_has_a_weight_for_each_target_and_instances_follow() {
    let mut gltf = keyed("weights", "LINEAR", &[0.0, 1.0], &[[0.0], [1.0], [1.0], [0.0]]);
    let targets =
        [[0.0, 4.0, 0.0], [0.0, 0.0, 4.0]].map(|by| json!({"POSITION": gltf.floats(&[by; 3])}));
    gltf.primitive()["targets"] = json!(targets);
    assert_near(tip(&gltf, 0.25), [1.0, 1.0, 3.0]);
    gltf.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] =
        json!(gltf.floats(&along_x([0.0, 5.0])));
    assert_near(gltf.at(0.25).world_triangles()[1][1], [6.0, 1.0, 3.0]);
}

#[test]
fn a_skin_follows_its_joints_after_morphing_and_turns_its_tangent_frame() {
    let (loaded, root) = (waving().at(0.5), 0.5_f32.sqrt());
    assert_near(loaded.world_triangles()[0][1], [1.0 + root, root, 4.0]);
    assert_near(loaded.geometry().vertices().normals[1], [root, root, 0.0]);
    let [x, y, z, side] = loaded.geometry().tangents()[1];
    assert_near([x, y, z], [-root, root, 0.0]);
    assert_eq!(side, -1.0);
}

#[test]
fn keys_that_flatten_a_skinned_node_do_not_flatten_its_mesh() {
    let mut gltf = waving();
    let expected = gltf.at(1.0).world_triangles();
    gltf.channel((0, "scale"), "LINEAR", &[0.0, 1.0], &[[1.0; 3], [0.0; 3]]);
    assert_eq!(gltf.at(1.0).world_triangles(), expected);
}

/// "slide" moves the triangle, and "grow" scales it.
fn two_animations() -> Gltf {
    let mut gltf = keyed("translation", "STEP", &[0.0], &along_x([5.0]));
    gltf.channel((0, "scale"), "STEP", &[0.0], &[[3.0; 3]]);
    let both = gltf.json["animations"][0].take();
    let one = |name: &str, at: usize| json!({"name": name, "samplers": both["samplers"], "channels": [both["channels"][at]]});
    gltf.json["animations"] = json!([one("slide", 0), one("grow", 1)]);
    gltf
}

#[test]
fn an_animation_is_the_first_unless_one_is_chosen() {
    let play = |choice: &str, seconds: Option<f32>| {
        two_animations().load_with(|options| {
            options.overrides.animation = choice.parse().ok();
            options.overrides.time_seconds = seconds;
        })
    };
    assert_eq!(tip(&two_animations(), 0.0).x, 6.0);
    for choice in ["1", "grow"] {
        assert_eq!(play(choice, Some(0.0)).unwrap().world_triangles()[0][1].x, 3.0);
    }
    assert_eq!(
        play("grow", None).unwrap().warned(),
        ["a.glb: the animation is not played without a time"]
    );
    assert_eq!(
        play("run", Some(0.0)).unwrap_err().cause(),
        r#"there is no animation "run"; choose from 0 ("slide"), 1 ("grow")"#
    );
    assert_eq!(Gltf::of(&TRIANGLE).at(1.0).warnings, []);
}

#[test]
fn no_earlier_pose_shows_through() {
    let mut loaded = two_animations().at(0.0);
    loaded.animate(Some(&Choice::Index(1)), 0.0).unwrap();
    assert_eq!(loaded.world_triangles()[0][1].x, 3.0);
    let mut loaded = waving().at(0.9);
    loaded.animate(None, 0.3).unwrap();
    assert_eq!(loaded.geometry(), waving().at(0.3).geometry());
}

#[test]
fn cameras_and_lights_follow_their_nodes() {
    let mut gltf = Gltf::swatch(json!({"pbrMetallicRoughness": {"metallicFactor": 0}}));
    gltf.light(json!({"type": "directional"}), json!({}));
    gltf.channel((1, "translation"), "LINEAR", &[0.0, 1.0], &[[0.0, 0.0, 5.0], [0.0, 0.0, 7.0]]);
    gltf.channel((2, "rotation"), "STEP", &[0.0, 0.5], &[NO_TURN, [0.0, 1.0, 0.0, 0.0]]);
    let mut played = gltf.load();
    assert!(played.center()[0] > 100);
    played.animate(None, 0.5).unwrap();
    for loaded in [played, gltf.at(0.5)] {
        assert_eq!((loaded.list().view().eye().z, loaded.center()[0]), (6.0, 0));
    }
}

#[test]
fn automatic_merging_takes_the_pose_and_then_freezes_it() {
    let merged = waving().load_with(|options| {
        options.overrides.time_seconds = Some(1.0);
        options.overrides.auto_batch = Some(AutoBatch::Static);
    });
    let mut merged = merged.unwrap();
    assert!(merged.scene.is_merged(merged.scene.find("node#0").unwrap()));
    merged.animate(None, 0.0).unwrap();
    assert_near(merged.world_triangles()[0][1], [2.0, 0.0, 6.0]);
    assert!(merged.scene.warnings()[0].to_string().contains("has been merged"));
}

#[test]
fn a_bad_animation_warns_and_is_an_error_when_played() {
    let mut sound = keyed("translation", "LINEAR", &[0.0, 1.0], &along_x([0.0, 1.0]));
    let backwards = sound.floats(&[[1.0], [0.0]]);
    let not_finite = sound.floats(&[[0.0; 3], [f32::NAN; 3]]);
    let none = sound.floats::<1>(&[]);
    let cases: [(&str, Value, &str); 11] = [
        ("channels/0/sampler", json!(1), "channels[0]: there is no sampler 1"),
        ("channels/0/sampler", json!(-1), "channels[0].sampler: -1 is not a whole number"),
        ("channels/0/target/node", json!(4), "channels[0]: there is no node 4"),
        (
            "channels/0/target/path",
            json!("rotation"),
            "samplers[0].output: accessors[2]: its elements have 3",
        ),
        (
            "samplers/0/interpolation",
            json!("BEZIER"),
            r#"samplers[0].interpolation: "BEZIER" is not"#,
        ),
        (
            "samplers/0/interpolation",
            json!("CUBICSPLINE"),
            "samplers[0].output: 2 keys need 18 numbers",
        ),
        ("samplers/0/input", json!(99), "samplers[0].input: there is no accessor 99"),
        ("samplers/0/input", json!(backwards), "samplers[0].input: the time of key 1 is earlier"),
        ("samplers/0/input", json!(none), "samplers[0].input: there are no keys"),
        ("samplers/0/output", json!(not_finite), "samplers[0].output: element 1 is not finite"),
        (
            "samplers/0/output",
            json!(0),
            "samplers[0].output: 2 keys need 6 numbers, but there are 9",
        ),
    ];
    for (pointer, value, expected) in cases {
        let mut gltf = sound.clone();
        *gltf.json.pointer_mut(&format!("/animations/0/{pointer}")).unwrap() = value;
        let error =
            gltf.load_with(|options| options.overrides.time_seconds = Some(0.0)).unwrap_err();
        assert!(
            error.to_string().starts_with(&format!("a.glb: animations[0].{expected}")),
            "{error}"
        );
        assert_eq!(&gltf.load().warnings[0].place, error.place());
    }
}

#[test]
fn an_animation_lasts_until_the_last_key_of_any_channel() {
    let mut gltf = keyed("translation", "STEP", &[1.0, 2.5], &along_x([0.0, 1.0]));
    gltf.channel((0, "scale"), "LINEAR", &[0.0, 2.0], &[[1.0; 3]; 2]);
    let nodes = gltf.load().nodes;
    assert_eq!([0, 1].map(|index| nodes.duration_seconds(index)), [Some(2.5), None]);
    assert_eq!(nodes.animated().count(), 1);
}
