//! Whole frames of the states that have stages of their own in `fast`.

use std::path::Path;

use criterion::Criterion;
use refrast::{
    draw::{BlendSpace, ColorSpace, Samples},
    format::{input::LoadOptions, scene_file},
    raster::Rasterizer,
    scene::Scene,
};
use serde_json::json;

use crate::scenes::{self, frames, group};

type Change = fn(&mut Scene);

/// A name, a scene in benches/scenes/peer, and what is done to it.
const STATES: [(&str, &str, Change); 8] = [
    ("bilinear", "floor", |_| ()),
    ("mipmaps", "mipmaps", |_| ()),
    ("pbr", "pbr", |scene| scene.color_space = ColorSpace::Linear),
    ("four_samples", "small", |scene| scene.samples = Samples::Four),
    ("blits", "sprites", |_| ()),
    ("blending", "blend", |_| ()),
    ("linear_blending", "blend", |scene| scene.color_space = ColorSpace::Linear),
    ("encoded_blending", "blend", |scene| {
        (scene.color_space, scene.blend_space) = (ColorSpace::Linear, BlendSpace::Encoded);
    }),
];

pub fn states(criterion: &mut Criterion) {
    let mut group = group(criterion, "state");
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/scenes/peer");
    for (name, file, change) in STATES {
        frames(&mut group, name, 1, Some(Rasterizer::Fast), || {
            let document =
                scene_file::load(folder.join(format!("{file}.json")), &LoadOptions::default());
            let mut scene = document.expect("the scene is valid").frames.remove(0).scene;
            change(&mut scene);
            scene
        });
    }
    for (name, indices) in [("lines", "loop"), ("points", "all")] {
        for count in [1_000, 10_000] {
            frames(&mut group, name, count, Some(Rasterizer::Fast), || {
                let scatter = json!({"count": count, "min": [-30, -17, 0], "max": [30, 17, 0]});
                let file = json!({
                    "version": 1,
                    "size": [1280, 720],
                    "meshes": {"mark": {"positions": [[0, 0, 0], [2, 0, 0], [1, 2, 0]], name: indices}},
                    "models": [{"instances": [{"mesh": "mark", "scatter": scatter}]}],
                });
                scenes::load(&file.to_string())
            });
        }
    }
}
