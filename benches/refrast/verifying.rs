//! The oracle on what engines ship, and on fragments that all tie.

use std::{cell::LazyCell, path::Path};

use criterion::{BenchmarkId, Criterion, Throughput};
use refrast::{
    check::oracle::{self, EngineProfile, Profile},
    draw::{DrawList, Image, Samples},
    format::{input::LoadOptions, scene_file},
    plan,
    raster::Renderer,
};
use serde_json::{Value, json};

use crate::scenes::group;

/// Names a glTF file, beside which `NAME.png` is three.js's frame of it.
const THREE_FRAME: &str = "REFRAST_THREE_FRAME";

pub fn verifying(criterion: &mut Criterion) {
    let mut group = group(criterion, "verify");
    let mut run = |id: BenchmarkId, count, prepare: &dyn Fn() -> (DrawList, Image, Profile)| {
        let prepared = LazyCell::new(prepare);
        group.throughput(Throughput::Elements(count));
        group.bench_function(id, |bencher| {
            let (list, image, profile) = &*prepared;
            bencher.iter(|| {
                let verdict = oracle::verify(list, image, profile).expect("the list can be judged");
                assert_eq!(verdict.illegal_pixels, 0, "{verdict}");
            });
        });
    };
    for count in [20, 200] {
        run(BenchmarkId::new("coplanar", count), count, &|| own_picture(&coplanar(count)));
    }
    run(BenchmarkId::new("shipped", "1920x1080"), 1920 * 1080, &|| own_picture(&shipped()));
    if let Some(model) = std::env::var_os(THREE_FRAME) {
        run(BenchmarkId::new("three", "frame"), 1, &|| threes_picture(Path::new(&model)));
    }
}

fn coplanar(count: u64) -> Value {
    let color =
        |n: u32| json!({ "color": [f64::from(n) / 19.0, f64::from(n * 7 % 20) / 19.0, 0.5] });
    json!({
        "version": 1, "size": [160, 120], "camera": { "position": [0, 0, 2] },
        "meshes": { "q": { "quad": { "size": 4 } } },
        "models": [{
            "mesh": "q", "repeat": { "count": count, "rotation": [0, 0, 1] },
            "cycle": (0..20).map(color).collect::<Vec<_>>()
        }]
    })
}

/// Physically based, mipmapped spheres with four samples, over a third of the frame.
fn shipped() -> Value {
    json!({
        "version": 1, "size": [1920, 1080], "color_space": "linear", "blend_space": "encoded", "samples": 4,
        "camera": { "position": [0, 0, 14], "perspective": { "fov_y": 45 } },
        "lights": [{ "directional": { "direction": [-1, -2, -2] } }],
        "textures": { "t": { "size": [1024, 1024], "checker": {}, "mipmaps": "linear" } },
        "materials": { "m": { "texture": "t", "roughness": 0.4 } },
        "meshes": { "ball": { "sphere": { "radius": 1, "segments": 48, "rings": 24 }, "material": "m" } },
        "models": [{ "mesh": "ball", "grid": { "count": [6, 4], "spacing": 2.4, "centered": true } }]
    })
}

fn own_picture(file: &Value) -> (DrawList, Image, Profile) {
    let document = scene_file::from_json(&file.to_string(), Path::new("."), &Default::default());
    let list = planned(document.expect("the file is valid"));
    let image = Renderer::default().render(&list).expect("the list can be drawn").to_image();
    (list, image, Profile::default())
}

fn threes_picture(model: &Path) -> (DrawList, Image, Profile) {
    let (three, mut options) =
        ("three".parse::<EngineProfile>().expect("it is a preset"), LoadOptions::default());
    let image = options.read_image(&model.with_extension("png")).expect("the frame is there");
    three.apply(&mut options);
    (options.size, options.overrides.samples) = (Some(image.size()), Some(Samples::Four));
    (planned(scene_file::load(model, &options).expect("the model loads")), image, three.profile)
}

fn planned(document: scene_file::Document) -> DrawList {
    plan::draw_list(&document.frames[0].scene, &Default::default()).expect("it can be planned")
}
