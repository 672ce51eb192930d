//! Loading scenes, and drawing them with and without baking.

use std::path::{Path, PathBuf};

use refrast::baked::{self, BakedScene, Blob};
use refrast::format::{input::LoadOptions, scene_file};
use refrast::raster::fixed::{self, Options, Parts, Pipeline};
use refrast::scene::Scene;
use serde_json::{Value, json};

/// A name, a mesh's name, a placement and a triangle.
pub type Picked = Option<(String, Option<String>, Option<u32>, u32)>;

/// A frame's stored pixels, and what shows at a grid of points.
#[derive(PartialEq)]
pub struct Drawn {
    pub pixels: Vec<u16>,
    pub picks: Vec<Picked>,
}

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn load(mut keys: Value) -> Scene {
    keys["version"] = json!(1);
    let document = scene_file::from_json(&keys.to_string(), "", &LoadOptions::default());
    document.unwrap_or_else(|error| panic!("{error}")).frames.pop().unwrap().scene
}

pub fn bake(scene: &Scene, options: &Options) -> Blob {
    baked::bake(scene, options).unwrap_or_else(|error| panic!("{error}"))
}

pub fn open(blob: &Blob) -> BakedScene<'_> {
    BakedScene::open(blob.bytes(), Parts::ALL).unwrap()
}

fn points(size: refrast::draw::Size) -> impl Iterator<Item = (u32, u32)> {
    (1..5).flat_map(move |y| (1..5).map(move |x| (size.width() * x / 5, size.height() * y / 5)))
}

pub fn draw_planned(scene: &Scene, options: &Options) -> Result<Drawn, fixed::Error> {
    let list = refrast::plan::draw_list(scene, &Default::default()).unwrap();
    let (mut pipeline, mut pixels) = (Pipeline::new(*options), vec![0; scene.size.pixels()]);
    let mut frame = pipeline.prepare(&list)?;
    let stored = frame.next_band(&mut pixels)?.map_or(0, |band| band.pixels().len());
    pixels.truncate(stored);
    let picks = points(scene.size).map(|(x, y)| {
        let hit = frame.pick(x, y)?.source;
        Some((hit.object.to_string(), hit.mesh.map(|m| m.to_string()), hit.instance, hit.triangle))
    });
    Ok(Drawn { picks: picks.collect(), pixels })
}

pub fn draw_baked(scene: &mut BakedScene<'_>) -> Result<Drawn, fixed::Error> {
    let (size, mut pipeline, mut pixels) = (scene.size(), Pipeline::default(), Vec::new());
    let mut buffer = vec![0; size.width() as usize * 37];
    let mut frame = scene.prepare(&mut pipeline)?;
    while let Some(band) = frame.next_band(&mut buffer)? {
        pixels.extend(band.pixels());
    }
    let picks = points(size).map(|(x, y)| {
        let hit = frame.pick(x, y)?;
        Some((hit.name.to_owned(), hit.mesh.map(str::to_owned), hit.instance, hit.triangle))
    });
    Ok(Drawn { picks: picks.collect(), pixels })
}

#[track_caller]
pub fn assert_same(baked: &mut BakedScene<'_>, scene: &Scene, what: &str) -> Drawn {
    let planned = draw_planned(scene, baked.options()).unwrap();
    let drawn = draw_baked(baked).unwrap();
    let differing = drawn.pixels.iter().zip(&planned.pixels).filter(|(a, b)| a != b).count();
    assert!(drawn.pixels == planned.pixels, "{what}: {differing} pixels differ");
    assert_eq!(drawn.picks, planned.picks, "{what}");
    drawn
}

/// A little of all that a blob stores, in a small frame.
pub fn busy(depth: &str) -> Value {
    json!({
        "size": [64, 48], "background": "#203040", "depth": depth, "sort_triangles": true,
        "camera": { "position": [0, 1, 7], "near": 0.5, "far": 30 },
        "lights": [{ "ambient": { "intensity": 0.3 } }, { "directional": { "direction": [-1, -2, -3] } }],
        "fog": { "start": 6, "end": 20 },
        "textures": { "checks": { "size": [4, 4], "checker": { "colors": ["#ffcc00", "#0044ff"] } } },
        "materials": {
            "checks": { "texture": "checks" },
            "glass": { "color": "#40ff8080", "cull": "none" },
            "late": { "color": "#ff404080", "render_order": 1 },
            "card": { "color": "#ff00ff", "billboard": "yaw" },
            "crowd": { "color": "#ffffffc0" },
        },
        "meshes": {
            "box": { "cube": {}, "material": "checks" },
            "pane": { "cube": { "size": 1.5 }, "material": "glass" },
            "late": { "quad": { "size": 2 }, "material": "late" },
            "mixed": { "parts": [{ "quad": {}, "material": "card" }, { "cube": { "size": 0.4 } }] },
        },
        "models": [
            { "name": "arm", "mesh": "box", "children": [{ "name": "hand", "mesh": "mixed", "position": [1, 1, 0] }] },
            { "name": "pane", "mesh": "pane", "repeat": { "count": 3, "offset": [0.4, 0.2, -1] } },
            { "name": "late", "mesh": "late", "position": [-1, 0, -2] },
            { "name": "ring", "instances": [{ "mesh": "box", "position": [2, 0, 0], "repeat": { "count": 3, "orbit": [0, 120, 0] } }] },
            { "name": "hidden", "mesh": "box", "visible": false, "position": [-2, 1, 1] },
            { "name": "away", "mesh": "box", "position": [40, 0, 0] },
            { "name": "crowd" }, { "name": "ground" },
            { "name": "member", "mesh": "box", "position": [-2, -1, 1], "repeat": { "count": 3, "offset": [0.5, 0, -0.5] },
              "cycle": [{ "color": "#ff0000" }, { "color": "#00ff00" }, { "color": "#0000ff" }] },
            { "name": "tile", "mesh": "box", "position": [0, -2, 0], "repeat": { "count": 2, "offset": [1.2, 0, 0] } },
        ],
        "sprites": [{ "name": "panel", "position": [2, 2], "color_rect": { "size": [20, 8] }, "opacity": 0.5,
            "children": [{ "name": "icon", "position": [8, 8], "visible": false, "sprite": { "texture": "checks", "size": [8, 8] } }] }],
        "steps": [
            { "batch_add": { "owner": "crowd", "material": "crowd", "models": ["member"] } },
            { "merge": { "into": "ground", "models": ["tile"] } },
        ],
    })
}
