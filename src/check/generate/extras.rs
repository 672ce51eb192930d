//! The features that a backend opts in to, each worked into a finished scene.

use serde_json::{Value, json};

use super::{
    dice::Dice,
    looks::{self, MATERIALS, TEXTURES},
    models,
};
use crate::format::export::Feature;

/// A feature, how many scenes in a hundred try it, and the edit. Some scenes have no place for it.
type Extra = (Feature, usize, fn(&Dice, &mut Value));

pub(super) const ALL: [Extra; 9] = [
    (Feature::Lines, 25, |dice, scene| wires(dice, scene, "lines")),
    (Feature::Points, 12, |dice, scene| wires(dice, scene, "points")),
    (Feature::Pbr, 30, pbr),
    (Feature::Mipmaps, 40, mipmaps),
    (Feature::Multisampling, 30, |_, scene| scene["samples"] = 4.into()),
    (Feature::EncodedBlending, 15, encoded_blending),
    (Feature::ItemTextures, 30, item_textures),
    (Feature::SoftBoundedFalloff, 40, soft_bounded_falloff),
    (Feature::FogWindow, 40, fog_window),
];

/// The values of a table or a list, if the scene has it.
fn entries<'a>(scene: &'a mut Value, key: &str) -> Vec<&'a mut Value> {
    match scene.get_mut(key) {
        Some(Value::Object(table)) => table.values_mut().collect(),
        Some(Value::Array(list)) => list.iter_mut().collect(),
        _ => Vec::new(),
    }
}

/// `kind` is `lines` or `points`.
fn wires(dice: &Dice, scene: &mut Value, kind: &str) {
    if scene["models"].is_null() {
        return;
    }
    let count = dice.within(3..=8);
    let vertex = || dice.within(0..=count - 1);
    let indices = || match (kind, dice.chance(50)) {
        ("lines", true) => dice.word("strip loop"),
        ("lines", false) => dice.list(1..=6, |n| json!([n % count, vertex()])),
        (_, true) => "all".into(),
        (_, false) => dice.list(1..=6, |_| vertex().into()),
    };
    let mut mesh = models::loose(dice, count, kind, indices);
    mesh["material"] = dice.word(MATERIALS);
    scene["meshes"][kind] = mesh;
    let is_merged = dice.chance(25);
    for number in 0..dice.within(1..=3) {
        let name = format!("{kind}{number}");
        let mut model = json!({ "name": name, "mesh": kind, "position": models::position(dice) });
        dice.maybe(50, &mut model, "rotation", || models::rotation(dice));
        dice.maybe(50, &mut model, "color", || dice.color(15));
        if is_merged {
            model["auto_batch"] = "static".into();
        }
        if let Some(models) = scene["models"].as_array_mut() {
            models.insert(dice.below(models.len() + 1), model);
        }
    }
}

fn pbr(dice: &Dice, scene: &mut Value) {
    if scene["models"].is_null() {
        return;
    }
    for material in entries(scene, "materials").into_iter().filter(|_| dice.chance(60)) {
        pbr_material(dice, material);
    }
    // Leaning normals, as a real map has. Random colours would mostly face away.
    let normal =
        |_| format!("#{:02x}{:02x}e0", dice.within(64..=192), dice.within(64..=192)).into();
    scene["textures"]["bumps"] = json!({ "size": [2, 2], "pixels": dice.list(4..=4, normal) });
    for mesh in entries(scene, "meshes") {
        let Some(count) = mesh["positions"].as_array().map(|all| all.len() as i32) else {
            continue;
        };
        let tangent = |_| json!([1, dice.number(-1..=1), 0, dice.pick(&[1, -1])]);
        if !mesh["normals"].is_null() {
            dice.maybe(60, mesh, "tangents", || dice.list(count..=count, tangent));
        }
        let set = || json!([dice.list(count..=count, |_| dice.numbers([-1..=1, 0..=1]))]);
        dice.maybe(50, mesh, "more_uvs", set);
    }
    if let Some(lights) = scene.get_mut("lights").and_then(Value::as_array_mut) {
        let sky = json!({ "above": dice.color(0), "below": dice.color(0), "intensity": 0.5 });
        lights.extend(dice.chance(50).then(|| json!({ "sky": sky })));
    }
}

fn pbr_material(dice: &Dice, material: &mut Value) {
    material.as_object_mut().map(|keys| keys.remove("shininess"));
    material["shading"] = "pbr".into();
    let map = |names| {
        let mut map = json!({ "name": dice.word(names) });
        dice.maybe(20, &mut map, "uv_set", || 1.into());
        dice.maybe(20, &mut map, "scale", || json!([dice.pick(&[2, -1]), 1]));
        dice.maybe(15, &mut map, "rotation", || dice.angle().into());
        dice.maybe(15, &mut map, "offset", || json!([dice.share(), dice.share()]));
        map
    };
    let mut maybe =
        |percent, key, value: &dyn Fn() -> Value| dice.maybe(percent, material, key, value);
    maybe(50, "metallic", &|| if dice.chance(50) { 1.into() } else { dice.share() });
    maybe(70, "roughness", &|| dice.share());
    maybe(15, "ior", &|| dice.pick(&[1.0, 1.33, 2.4]).into());
    maybe(15, "specular_factor", &|| dice.share());
    maybe(15, "specular_color", &|| dice.color(0));
    maybe(30, "normal_texture", &|| map("bumps"));
    maybe(15, "normal_scale", &|| dice.pick(&[0.5, 2.0, -1.0]).into());
    maybe(15, "occlusion_strength", &|| dice.share());
    maybe(25, "metallic_roughness_texture", &|| map(TEXTURES));
    maybe(20, "occlusion_texture", &|| map(TEXTURES));
    maybe(20, "emissive", &|| dice.color(0));
    maybe(20, "emissive_texture", &|| map(TEXTURES));
    maybe(10, "specular_texture", &|| map(TEXTURES));
    maybe(10, "specular_color_texture", &|| map(TEXTURES));
}

/// Larger textures, repeated more often, since a few texels on a whole model are never minified.
fn mipmaps(dice: &Dice, scene: &mut Value) {
    for texture in entries(scene, "textures").into_iter().take(3).filter(|_| dice.chance(75)) {
        let size = dice.pick(&[[8, 8], [16, 16], [16, 4], [12, 10], [7, 9], [32, 1]]);
        texture["size"] = json!(size);
        texture["pixels"] = looks::patches(dice, size);
        texture["mipmaps"] = dice.word("nearest linear linear");
    }
    for mesh in entries(scene, "meshes") {
        if ["cube", "quad", "sphere", "plane"].iter().any(|&shape| !mesh[shape].is_null()) {
            dice.maybe(60, mesh, "uv_scale", || dice.pick(&[2, 3, 8]).into());
        }
    }
}

fn encoded_blending(_: &Dice, scene: &mut Value) {
    scene["color_space"] = "linear".into();
    scene["blend_space"] = "encoded".into();
}

fn item_textures(dice: &Dice, scene: &mut Value) {
    if !scene["sprites"].is_null() {
        scene["limits"]["textures"] = dice.pick(&[2, 2, 3, 16]).into();
    }
}

fn soft_bounded_falloff(dice: &Dice, scene: &mut Value) {
    let lights = entries(scene, "lights").into_iter().filter_map(Value::as_object_mut);
    for light in lights.flat_map(|light| light.values_mut()) {
        if light["falloff"] == "soft" || light["falloff"] == "bounded" {
            light["falloff"] = "soft_bounded".into();
            light["range"] = dice.number(6..=14).into();
        }
    }
}

fn fog_window(dice: &Dice, scene: &mut Value) {
    if let Some(fog) = scene.get_mut("fog") {
        fog["window"] = json!([dice.pick(&[0.0, 0.2, 0.4]), dice.pick(&[0.5, 0.8, 1.0])]);
    }
}
