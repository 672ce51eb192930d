//! A baked scene names the extras that it can do without, and is refused without one that it needs.

use refrast::baked::BakedScene;
use refrast::plan;
use refrast::raster::fixed::{self, Convention, Extra, Options, Parts, Pipeline};
use serde_json::{Value, json};

use crate::support::*;

fn under(convention: Convention) -> Options {
    let mut options = Options::default();
    options.convention = convention;
    options
}

/// A lit, textured cube and a plain sprite, which need no extra, with one key replaced.
fn plain_but(pointer: &str, value: Value) -> Value {
    let mut keys = json!({
        "size": [32, 24], "color_space": "gamma", "depth": "per_pixel",
        "camera": { "position": [1, 1, 3] },
        "lights": [{ "directional": { "direction": [-1, -2, -3] } }],
        "textures": { "t": { "size": [2, 2], "checker": { "colors": ["#ffcc00", "#0044ff"] }, "filter": "nearest" } },
        "materials": { "m": { "texture": "t" } },
        "meshes": { "box": { "cube": {}, "material": "m" } },
        "models": [{ "mesh": "box" }],
        "sprites": [{ "color_rect": { "size": [8, 8] }, "opacity": 0.5 }],
    });
    match keys.pointer_mut(pointer) {
        Some(slot) => *slot = value,
        None => keys[&pointer[1..]] = value,
    }
    keys
}

#[test]
fn each_extra_is_linked_only_for_a_scene_that_uses_it() {
    use Convention::{Jet, Standard};
    let line = json!({ "positions": [[0, 0, 0], [1, 1, 0]], "lines": "pairs" });
    let cases = [
        (Extra::LinearColor, Standard, "/color_space", json!("linear")),
        (Extra::LocalLights, Standard, "/lights/0", json!({ "point": { "position": [1, 2, 2] } })),
        (Extra::Fog, Standard, "/fog", json!({ "start": 1, "end": 5 })),
        (Extra::Phong, Standard, "/materials/m", json!({ "shading": "phong" })),
        (Extra::Bilinear, Standard, "/textures/t/filter", json!("bilinear")),
        (Extra::Blends, Standard, "/materials/m", json!({ "blend": "add" })),
        (Extra::Strokes, Standard, "/meshes/box", line.clone()),
        (Extra::Strokes, Jet, "/meshes/box", line),
        (Extra::SpriteTextures, Jet, "/sprites/0", json!({ "sprite": { "texture": "t" } })),
        (Extra::JetDetail, Jet, "/materials/m", json!({ "shading": "phong" })),
        (Extra::Sorting, Standard, "/depth", json!("painter")),
    ];
    let all = cases.each_ref().map(|case| case.0);
    for (extra, convention, pointer, value) in cases {
        let scene = load(plain_but(pointer, value));
        let blob = bake(&scene, &under(convention));
        let is_named = |it: &Extra| blob.rust_source().contains(&format!("Extra::{it:?},"));
        let (unused, needed): (Vec<_>, Vec<_>) = all.into_iter().partition(is_named);
        assert!(
            needed.iter().all(|&it| it == extra) && !needed.is_empty(),
            "{extra:?}: {needed:?}"
        );

        let open = |without| BakedScene::open(blob.bytes(), Parts::ALL.without(without)).unwrap();
        assert_same(&mut open(&unused), &scene, &format!("{extra:?}"));
        let refusal = draw_baked(&mut open(&needed)).err();
        assert!(matches!(refusal, Some(fixed::Error::NotLinked { .. })), "{extra:?}");
    }
}

#[test]
fn leaving_the_order_to_the_jet_convention_changes_no_pixel() {
    for (depth, batched) in [("painter", false), ("painter", true), ("between_calls", false)] {
        let mut keys = busy(depth);
        if !batched {
            keys["steps"] = json!([]);
        }
        let (scene, options) = (load(keys), under(Convention::Jet));
        let list = plan::draw_list(&scene, &plan::Options::new().with_jet_order(true)).unwrap();
        assert_eq!(list.runs().len() == list.items().len(), (depth, batched) == ("painter", false));
        let mut pixels = vec![0; scene.size.pixels()];
        Pipeline::new(options).prepare(&list).unwrap().next_band(&mut pixels).unwrap();
        assert!(pixels == draw_planned(&scene, &options).unwrap().pixels, "{depth}");
    }
}
