//! The 3D half of a scene.

use serde_json::{Value, json};

use super::{
    dice::Dice,
    looks::{self, BLENDS, MATERIALS},
};

const MESHES: &str = "g0 g1 g2";
/// What a model loses when it is merged or batched.
const OWN_KEYS: &str =
    "instances lod fade_out blend cull depth_test depth_write depth_bias precise_sort";
/// The default limit on a draw call's triangles.
const FULL_CALL: i32 = 21_845;

/// Adds models and all that they need, and returns steps that edit them.
pub(super) fn add(dice: &Dice, scene: &mut Value) -> Vec<Value> {
    scene["depth"] = dice.word("per_pixel per_pixel between_calls painter");
    if scene["depth"] == "painter" {
        dice.maybe(50, scene, "depth_buckets", || dice.pick(&[1, 2, 7, 4096]).into());
    }
    dice.maybe(20, scene, "sort_triangles", || true.into());
    let limit = dice.chance(35).then(|| dice.pick(&[2, 11, 12, 13, 24, 25]));
    if let Some(limit) = limit {
        scene["limits"] =
            json!({ "triangles": limit, "vertices": dice.pick(&[23, 24, 48, 65_535]) });
    }
    scene["camera"] = camera(dice);
    dice.maybe(60, scene, "lights", || looks::lights(dice));
    dice.maybe(20, scene, "fog", || looks::fog(dice));
    scene["materials"] = looks::materials(dice);
    scene["meshes"] = looks::table(MESHES, || mesh(dice, limit));

    let count = dice.within(3..=10);
    let mut last = Value::Null;
    let mut models: Vec<_> =
        (0..count).map(|n| model(dice, &format!("model{n}"), &mut last)).collect();
    let steps = steps(dice, &mut models, limit.is_none());
    if limit.is_none() && dice.chance(2) {
        let triangles = FULL_CALL + dice.within(-1..=1);
        scene["meshes"]["full"] =
            json!({ "mosaic": { "triangles": triangles, "size": 3 }, "material": "m0" });
        models.push(json!({ "name": "full", "mesh": "full", "position": position(dice) }));
    }
    scene["models"] = models.into();
    steps
}

fn camera(dice: &Dice) -> Value {
    let is_head_on = dice.chance(50);
    let position =
        if is_head_on { json!([0, 0, 8]) } else { dice.numbers([-5..=5, -5..=5, 5..=8]) };
    let mut camera = json!({ "position": position, "look_at": [0, 0, 0] });
    match dice.chance(45) {
        true => camera["orthographic"] = json!({ "height": dice.pick(&[4, 6, 8]) }),
        false => camera["perspective"] = json!({ "fov_y": dice.pick(&[30, 45, 60, 90]) }),
    }
    // These planes may cut through the models.
    camera["near"] = json!(dice.pick(&[0.1, 0.5, 1.0, 1.0, 6.25]));
    camera["far"] = json!(dice.pick(&[9.75, 20.0, 20.0, 100.0]));
    camera
}

fn mesh(dice: &Dice, limit: Option<i32>) -> Value {
    let part = || {
        let mut part = shape(dice, limit);
        part["material"] = dice.word(MATERIALS);
        part
    };
    if dice.chance(15) { json!({ "parts": [part(), part()] }) } else { part() }
}

fn shape(dice: &Dice, limit: Option<i32>) -> Value {
    match dice.below(8) {
        0 | 1 => json!({ "cube": { "size": dice.numbers([1..=3, 1..=3, 1..=3]) } }),
        2 => {
            let size = dice.numbers([1..=5, 1..=5]);
            json!({ "quad": { "size": size }, "uv_scale": dice.pick(&[1, 2, -1]) })
        }
        3 => {
            let (segments, rings) = (dice.within(3..=8), dice.within(2..=5));
            json!({ "sphere": { "radius": 1.5, "segments": segments, "rings": rings } })
        }
        4 => {
            json!({ "plane": { "size": dice.pick(&[4, 30]), "subdivisions": dice.within(1..=3) } })
        }
        5 => {
            let triangles = limit.unwrap_or(8) + dice.within(-1..=1);
            json!({ "mosaic": { "triangles": triangles, "size": 3 } })
        }
        _ => soup(dice),
    }
}

/// Triangles that share vertices, and that may cross, repeat or have no area.
fn soup(dice: &Dice) -> Value {
    let count = dice.within(3..=6);
    let triangle = |n: i32| json!([n % count, (n + 1) % count, dice.within(0..=count - 1)]);
    loose(dice, count, "triangles", || dice.list(2..=5, triangle))
}

/// A mesh of `count` vertices, whose `key` joins them as `indices` says.
pub(super) fn loose(dice: &Dice, count: i32, key: &str, indices: impl FnOnce() -> Value) -> Value {
    let each = |entry: &dyn Fn() -> Value| dice.list(count..=count, |_| entry());
    let mut mesh =
        json!({ "positions": each(&|| dice.numbers([-2..=2, -2..=2, -1..=1])), key: indices() });
    dice.maybe(50, &mut mesh, "uvs", || each(&|| dice.numbers([-1..=1, 0..=1])));
    dice.maybe(50, &mut mesh, "colors", || each(&|| dice.color(20)));
    dice.maybe(40, &mut mesh, "normals", || each(&|| dice.numbers([-1..=1, -1..=1, 1..=2])));
    mesh
}

pub(super) fn position(dice: &Dice) -> Value {
    dice.numbers([-3..=3, -2..=2, -2..=2])
}

pub(super) fn rotation(dice: &Dice) -> Value {
    json!([dice.angle(), dice.angle(), dice.angle()])
}

/// `last` is the model before, whose mesh or very place this one may take.
fn model(dice: &Dice, name: &str, last: &mut Value) -> Value {
    let mut model = json!({ "name": name, "mesh": dice.word(MESHES), "position": position(dice) });
    dice.maybe(65, &mut model, "rotation", || rotation(dice));
    dice.maybe(30, &mut model, "scale", || {
        [(); 3].map(|()| dice.pick(&[1.0, 1.0, -1.0, 0.5, 1.5])).into()
    });
    if !last.is_null() && dice.chance(10) {
        model = last.clone();
        model["name"] = name.into();
    }
    *last = model.clone();
    let mut maybe =
        |percent, key, value: &dyn Fn() -> Value| dice.maybe(percent, &mut model, key, value);
    maybe(50, "color", &|| dice.color(15));
    maybe(20, "instances", &|| placements(dice));
    maybe(6, "blend", &|| dice.word(BLENDS));
    maybe(5, "cull", &|| dice.word("front none"));
    maybe(5, "depth_test", &|| false.into());
    maybe(5, "depth_write", &|| false.into());
    maybe(8, "depth_bias", &|| dice.pick(&[-0.5, 0.25, 1.0]).into());
    maybe(5, "precise_sort", &|| true.into());
    maybe(4, "fade_out", &|| json!({ "near": 6, "far": 12 }));
    maybe(4, "lod", &|| json!({ "step": 8, "levels": [{ "mesh": dice.word(MESHES) }] }));
    maybe(3, "visible", &|| false.into());
    maybe(10, "children", &|| {
        let name = format!("{name}.child");
        json!([{ "name": name, "mesh": dice.word(MESHES), "position": [1, 1, 0.5] }])
    });
    model
}

fn placements(dice: &Dice) -> Value {
    let mut mesh = dice.word(MESHES);
    dice.list(1..=4, |_| {
        if dice.chance(25) {
            mesh = dice.word(MESHES);
        }
        let mut placement = json!({ "mesh": mesh, "position": position(dice) });
        dice.maybe(50, &mut placement, "rotation", || rotation(dice));
        dice.maybe(25, &mut placement, "basis", || json!([[-1, 0, 0], [0, 1, 0], [0, 0, 1]]));
        dice.maybe(25, &mut placement, "material", || dice.word(MATERIALS));
        placement
    })
}

/// Gives each model at most one fate, so that no step spoils another. A batch that passes a limit
/// is an error, so there are batches only when `has_room`.
fn steps(dice: &Dice, models: &mut Vec<Value>, has_room: bool) -> Vec<Value> {
    let (mut merged, mut batched, mut edits) = (Vec::new(), Vec::new(), Vec::new());
    let favourite = dice.below(6);
    for model in models.iter_mut() {
        let name = model["name"].clone();
        let is_plain = OWN_KEYS.split_whitespace().all(|key| model[key].is_null());
        match if dice.chance(60) { favourite } else { dice.below(12) } {
            0 if is_plain => merged.push(name),
            1 if is_plain && has_room => batched.push(name),
            2 if is_plain => model["auto_batch"] = "static".into(),
            3 if is_plain && has_room => model["auto_batch"] = "dynamic".into(),
            6 => edits.push(json!({ "set": { "node": name, "position": position(dice) } })),
            7 => edits.push(json!({ "remove": { "node": name } })),
            _ => {}
        }
    }
    let mut steps = Vec::new();
    if !merged.is_empty() {
        let scale = [dice.pick(&[1, -1, 2]), 1, 1];
        models.push(json!({ "name": "receiver", "rotation": rotation(dice), "scale": scale }));
        steps.push(json!({ "merge": { "into": "receiver", "models": merged } }));
    }
    if let Some(first) = batched.first().cloned() {
        models.insert(dice.below(models.len()), json!({ "name": "owner" }));
        let material = dice.word(MATERIALS);
        steps.push(
            json!({ "batch_add": { "owner": "owner", "material": material, "models": batched } }),
        );
        if dice.chance(25) {
            steps.push(json!({ "batch_remove": { "owner": "owner", "models": [first] } }));
        }
    }
    steps.extend(edits);
    steps
}
