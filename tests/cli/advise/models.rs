//! Advice on models, with the right answers.

use super::*;

fn yard(models: Value, steps: Value) -> Value {
    json!({
        "version": 1, "size": [64, 48],
        "camera": { "position": [0, 0, 10], "look_at": [0, 0, 0], "orthographic": { "height": 12 } },
        "materials": { "red": { "color": "#ff0000" }, "rot": { "color": "#ff0000" }, "blue": { "color": "#0000ff" } },
        "meshes": {
            "box": { "cube": {}, "material": "red" }, "card": { "quad": {}, "material": "red" },
            "twin": { "quad": {}, "material": "rot" }, "sky": { "quad": {}, "material": "blue" },
        },
        "models": models, "steps": steps,
    })
}

fn row(name: &str, mesh: &str, y: i32) -> Value {
    json!({ "name": name, "mesh": mesh, "position": [-4, y, 0], "repeat": { "count": 4, "offset": [2, 0, 0] } })
}

#[test]
fn one_mesh_is_instanced_at_no_cost_and_several_are_merged_at_some() {
    let advised = advise(&yard(
        json!([row("a", "box", 0), row("b", "card", 2), row("c", "sky", 4)]),
        json!([]),
    ));
    assert_eq!(
        (advised.calls(), advised.kinds()),
        ([12, 2], vec!["merge".into(), "instance".into()])
    );
    let [merge, instance] = advised.suggestions() else { panic!() };
    assert!(merge["bytes"].as_i64().unwrap() > 0 && instance["bytes"] == 0);
    assert_eq!(
        advised.written["steps"],
        json!([{ "merge": { "into": "merged", "models": ["a", "b"] } }])
    );
    assert_eq!(advised.written["models"][2]["instances"][0]["repeat"]["count"], 4);
}

#[test]
fn what_a_step_moves_is_batched_and_never_merged_even_if_no_frame_shows_it_move() {
    let cart =
        json!({ "name": "cart", "children": [row("load", "box", -2), row("flag", "card", -4)] });
    let steps = json!([{ "frame": "only" }, { "set": { "node": "cart", "position": [1, 0, 0] } }]);
    let advised = advise(&yard(json!([row("a", "box", 0), row("b", "card", 2), cart]), steps));
    assert_eq!((advised.calls(), advised.kinds()), ([16, 2], vec!["merge".into(), "batch".into()]));
    assert_eq!(advised.written["steps"][0]["merge"]["models"], json!(["a", "b"]));
}

#[test]
fn moving_models_that_intersect_are_left_out_of_the_batch() {
    let slab = |name, turn, color| json!({ "name": name, "mesh": "card", "scale": 3, "rotation": [0, turn, 0], "color": color });
    let models = json!([row("a", "box", 4), slab("ax", 40, "#ffffff"), slab("ay", -40, "#404040")]);
    let advised = advise(&yard(models, json!([{ "set": { "node": "a*", "visible": true } }])));
    assert_eq!((advised.calls(), advised.kinds()), ([6, 3], vec!["batch".into(), "batch!".into()]));
    assert_eq!(advised.suggestions()[0]["objects"], json!(["a#0", "a#1", "a#2", "a#3"]));
}

#[test]
fn equal_materials_are_shared_so_that_their_models_can_join() {
    let models = json!([{ "name": "a", "mesh": "box" }, { "name": "b", "mesh": "twin", "position": [2, 0, 0] }]);
    let advised = advise(&yard(models, json!([])));
    assert_eq!((advised.calls(), advised.kinds()), ([2, 1], vec!["share_materials+merge".into()]));
    assert!(advised.written["materials"].get("rot").is_none());
}

#[test]
fn placements_are_sorted_by_mesh() {
    let placements = (0..6).map(
        |x| json!({ "mesh": (["box", "sky"][x as usize % 2]), "position": [2 * x - 5, 0, 0] }),
    );
    let advised = advise(&yard(json!([{ "instances": Value::from_iter(placements) }]), json!([])));
    assert_eq!((advised.calls(), advised.kinds()), ([6, 2], vec!["reorder".into()]));
}

/// Four triangles in two equal materials, of which an animation moves the last.
fn level() -> Value {
    let numbers: [f32; 17] = [0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 1., 6., 0., 0., 6., 1., 0.];
    let bytes: Vec<u8> = numbers.into_iter().flat_map(f32::to_le_bytes).collect();
    let escaped: String = bytes.iter().map(|byte| format!("%{byte:02x}")).collect();
    let accessor = |offset, count, kind| json!({ "bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": count, "type": kind });
    let material = |name| json!({ "name": name, "extensions": { "KHR_materials_unlit": {} } });
    let mesh = |material| json!({ "primitives": [{ "attributes": { "POSITION": 0 }, "material": material }] });
    let node = |(name, at): (&str, u32)| json!({ "name": name, "mesh": u32::from(at == 2), "translation": [2 * at, 0, 0] });
    json!({
        "asset": { "version": "2.0" }, "extensionsUsed": ["KHR_materials_unlit"],
        "buffers": [{ "byteLength": 68, "uri": format!("data:application/octet-stream,{escaped}") }],
        "bufferViews": [{ "buffer": 0, "byteLength": 68 }],
        "accessors": [accessor(0, 3, "VEC3"), accessor(36, 2, "SCALAR"), accessor(44, 2, "VEC3")],
        "materials": [material("wood"), material("wood.001")], "meshes": [mesh(0), mesh(1)],
        "nodes": Value::from_iter(["wall", "floor", "roof", "door"].into_iter().zip(0..).map(node)),
        "scenes": [{ "nodes": [0, 1, 2, 3] }],
        "animations": [{ "samplers": [{ "input": 1, "output": 2 }],
            "channels": [{ "sampler": 0, "target": { "node": 3, "path": "translation" } }] }],
    })
}

#[test]
fn a_model_file_is_included_and_what_its_animation_moves_is_left_free() {
    let project = Project::with(&[("level.gltf", level())]);
    let advised = advise_on(&project, "level.gltf");
    assert_eq!(advised.calls(), [4, 2]);
    assert_eq!(
        advised.written["models"][0],
        json!({ "file": "../level.gltf", "materials": { "wood.001": "wood" } })
    );
    project.run("diff level.gltf out/better.json --time 0.5", 0);
}
