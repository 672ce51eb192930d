//! Punctual lights, their exposure, and the lights of a file that has none.

use std::f64::consts::PI;

use refrast::format::input::Exposure;
use serde_json::{Value, json};

use crate::{
    build::Gltf,
    observe::{BLACK, Observe, code},
};

const HALF_TURN: [u8; 4] = [0, 1, 0, 0];

/// A square without highlights that reflects a fifth of the light, under one light.
fn matt(light: Value, node: Value) -> Gltf {
    let mut gltf = Gltf::swatch(json!({
        "pbrMetallicRoughness": {"baseColorFactor": [0.2, 0.2, 0.2, 1], "metallicFactor": 0},
        "extensions": {"KHR_materials_specular": {"specularFactor": 0}},
    }));
    gltf.light(light, node);
    gltf
}

fn seen(gltf: &Gltf) -> (u8, Vec<String>) {
    let loaded = gltf.load();
    assert_eq!(loaded.warnings, []);
    (loaded.center()[0], loaded.notes.iter().map(ToString::to_string).collect())
}

#[test]
fn pi_lux_is_white_and_brighter_light_is_dimmed_to_it_with_a_note() {
    for (kind, distance, falloff) in
        [("directional", 2.0, 1.0), ("point", 2.0, 4.0), ("spot", 3.0, 9.0)]
    {
        let under = |lux: f64| {
            let light = json!({"type": kind, "intensity": lux * falloff});
            seen(&matt(light, json!({"translation": [0, 0, distance]})))
        };
        assert_eq!(under(PI / 2.0), (code(0.1), vec![]), "{kind}");
        assert_eq!(under(PI), (code(0.2), vec![]), "{kind}");
        let (shown, noted) = under(PI * 400.0);
        assert!(
            shown == code(0.2) && noted[0].contains("exposure of 0.0025,"),
            "{kind}: {noted:?}"
        );
    }
}

#[test]
fn light_that_does_not_reach_the_model_does_not_dim_it() {
    let in_front = json!({"translation": [0, 0, 1]});
    for (light, node) in [
        (json!({"type": "spot"}), json!({"translation": [0, 0, 1], "rotation": HALF_TURN})),
        (json!({"type": "spot"}), json!({"translation": [9, 0, 1]})),
        (json!({"type": "point", "range": 0.9}), in_front),
        (json!({"type": "point"}), json!({"translation": [0, 0, -1]})),
        (json!({"type": "directional"}), json!({"rotation": HALF_TURN})),
    ] {
        let mut gltf = matt(light.clone(), node);
        gltf.json["extensions"]["KHR_lights_punctual"]["lights"][0]["intensity"] = json!(9_000);
        gltf.light(json!({"type": "directional", "intensity": PI / 2.0}), json!({}));
        assert_eq!(seen(&gltf), (code(0.1), vec![]), "{light}");
    }
    let narrow = json!({"type": "spot", "intensity": 9_000, "spot": {"outerConeAngle": 0.1}});
    assert_eq!(seen(&matt(narrow, json!({"translation": [0.6, 0.3, 1]}))).1.len(), 1);
}

#[test]
fn an_exposure_that_is_set_multiplies_the_lights() {
    let gltf = matt(json!({"type": "directional", "intensity": 4.0 * PI}), json!({}));
    for (exposure, shown) in [(1.0, 0.8), (0.125, 0.1), (0.0, 0.0)] {
        let loaded = gltf
            .load_with(|options| options.overrides.exposure = Some(Exposure::Factor(exposure)))
            .unwrap();
        assert_eq!((loaded.center()[0], loaded.notes), (code(shown), vec![]));
    }
}

#[test]
fn hiding_a_files_light_does_not_switch_on_the_default_ones() {
    let hidden = json!({"extensions": {"KHR_node_visibility": {"visible": false}}});
    assert_eq!(matt(json!({"type": "directional"}), hidden).load().center(), BLACK);
}

#[test]
fn the_default_lights_give_a_mirror_something_to_reflect() {
    let mirror = Gltf::swatch(json!({"pbrMetallicRoughness": {"roughnessFactor": 0}}));
    assert!((120..200).contains(&mirror.load().center()[0]), "{:?}", mirror.load().center());
}

#[test]
fn a_cameras_scale_does_not_turn_the_default_lights() {
    let mut gltf = Gltf::swatch(json!({}));
    let plain = gltf.load().scene.lights;
    gltf.json["nodes"][1]["scale"] = json!([1, 4, 1]);
    assert_eq!(gltf.load().scene.lights, plain);
}
