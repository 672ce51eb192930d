//! Steps that change a shared material, or a placement's.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::support::*;

/// Every way to wear the material `paint`, which starts with this colour.
fn wearers(color: &str, steps: Value) -> Value {
    let at = |x: i32, y: i32| json!([x, y, 0]);
    json!({
        "size": [48, 32], "camera": { "position": [0, 0, 9], "orthographic": { "height": 8 } },
        "materials": { "paint": { "color": color }, "other": { "color": "#0000ff" } },
        "meshes": { "painted": { "quad": {}, "material": "paint" }, "plain": { "quad": {}, "material": "other" } },
        "models": [
            { "name": "alone", "mesh": "painted", "position": at(-4, 2) }, { "name": "twin", "mesh": "painted", "position": at(-2, 2) },
            { "name": "owner", "instances": [
                { "mesh": "painted", "position": at(0, 2) }, { "mesh": "plain", "material": "paint", "position": at(2, 2) },
                { "mesh": "plain", "triangle_materials": ["paint", null], "position": at(4, 2) },
            ] },
            { "name": "far", "mesh": "plain", "lod": { "step": 1, "levels": [{ "mesh": "painted" }] }, "position": at(-4, 0) },
            { "name": "static", "mesh": "painted", "auto_batch": "static", "position": at(-2, 0) },
            { "name": "dynamic", "mesh": "painted", "auto_batch": "dynamic" },
            { "name": "level" }, { "name": "wall", "mesh": "painted", "position": at(2, 0) },
            { "name": "batch" }, { "name": "member", "mesh": "plain", "position": at(4, 0) },
        ],
        "steps": [
            { "merge": { "into": "level", "models": ["wall"] } },
            { "batch_add": { "owner": "batch", "material": "paint", "models": ["member"] } },
            { "frame": "before" },
            steps,
            { "add": { "models": [
                { "name": "static2", "mesh": "painted", "auto_batch": "static", "position": at(-2, -2) },
                { "name": "dynamic2", "mesh": "painted", "auto_batch": "dynamic", "position": at(0, -2) },
                { "name": "wall2", "mesh": "painted", "position": at(2, -2) },
                { "name": "member2", "mesh": "plain", "position": at(4, -2) },
            ] } },
            { "merge": { "into": "level", "models": ["wall2"] } },
            { "batch_add": { "owner": "batch", "material": "paint", "models": ["member2"] } },
            { "frame": "after" },
        ],
    })
}

#[test]
fn an_edited_material_draws_and_batches_as_one_that_was_defined_so() {
    let edited = load(wearers(
        "#ff0000",
        json!({ "set_material": { "material": "paint", "color": "#00ff00" } }),
    ));
    let defined = scene(wearers("#00ff00", json!({ "set_scene": {} })));
    let [before, after] = [0, 1].map(|index| &edited.frames[index].scene);
    assert_eq!((draw(before).count([0, 255, 0]), draw(after).count([255, 0, 0])), (0, 0));
    assert!(draw(after).count([0, 255, 0]) > 13 * 16 && draw(after) == draw(&defined));
    assert_eq!(calls(after), calls(&defined));
    let [alone, twin] = ["alone", "twin"].map(|name| model(after, name).mesh.clone().unwrap());
    assert!(Arc::ptr_eq(&alone, &twin));
}

#[test]
fn hiding_a_material_takes_its_triangles_out_of_the_totals() {
    let hidden = scene(wearers(
        "#ff0000",
        json!({ "set_material": { "material": "paint", "visible": false } }),
    ));
    // What is left is half of one placement, and the model whose other level is hidden.
    assert_eq!((draw(&hidden).count([255, 0, 0]), plan(&hidden).stats().triangles), (0, 3));
}

#[test]
fn a_placement_takes_and_loses_its_materials_and_keeps_its_place() {
    let step = |mut keys: Value| {
        (keys["owner"], keys["index"]) = (json!("owner"), json!(1));
        scene(wearers("#ff0000", json!({ "set_instance": keys })))
    };
    // The two halves of the second placement.
    let colors = |keys| {
        [(33, 9), (30, 6)].map({
            let picture = draw(&step(keys));
            move |(x, y)| picture.rgb(x, y)
        })
    };
    let (red, blue) = ([255, 0, 0], [0, 0, 255]);
    assert_eq!(colors(json!({})), [red, red]);
    assert_eq!(colors(json!({ "material": null })), [blue, blue]);
    assert_eq!(
        colors(json!({ "material": null, "triangle_materials": ["paint", null] })),
        [red, blue]
    );

    let short =
        json!({ "set_instance": { "owner": "owner", "index": 0, "triangle_materials": [null] } });
    assert!(try_load(wearers("#ff0000", short)).unwrap_err().to_string().contains("set_instance"));
}

#[test]
fn a_levels_materials_can_be_edited_or_replaced_by_name() {
    let worms = |keys: Value, steps: Value| {
        let mut entry = json!({ "file": "worm.gltf", "repeat": 2 });
        entry["materials"] = keys;
        try_load(
            json!({ "materials": { "green": { "color": "#00ff00" } }, "models": [entry], "steps": steps }),
        )
    };
    let worn = |document: refrast::format::scene_file::Document| {
        ["worm#0", "worm#1"]
            .map(|name| model(&document.frames[0].scene, name).mesh.clone().unwrap())
    };
    let material = |mesh: &refrast::scene::Mesh| mesh.parts()[0].material().cloned().unwrap();
    let own = material(&worn(worms(json!(null), json!([])).unwrap())[0]).name.to_string();

    let [a, b] = worn(worms(json!({ &own: "green" }), json!([])).unwrap());
    assert_eq!((&*material(&a).name, &*material(&b).name), ("green", "green"));
    let steps = json!([{ "set_material": { "material": own, "render_order": 7 } }, { "animate": { "time": 0.3 } }]);
    assert_eq!(material(&worn(worms(json!(null), steps).unwrap())[1]).render_order, 7);
    let error = worms(json!({ "nothing": "green" }), json!([])).unwrap_err().to_string();
    assert!(error.contains("unknown material `nothing`"), "{error}");
}
