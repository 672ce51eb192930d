//! One screenful of a large map, from its file to its pixels and as a frame alone.

use criterion::{BenchmarkId, Criterion};
use refrast::format::input::{LoadOptions, MemoryFiles};
use refrast::format::scene_file;
use refrast::raster::{Rasterizer, Renderer};
use refrast::scene::Scene;

use crate::scenes::{draw_list, group};

const SCENE: &str = r#"{"version": 1, "size": [1920, 1080],
    "sprites": [{"position": [-500, -500], "tile_map": {"file": "map.tmx"}}]}"#;

/// Ground everywhere, and a second layer with something in every seventh cell.
fn files(side: u64) -> LoadOptions {
    let layer = |tile: fn(u64) -> u64| {
        let cells: Vec<_> = (0..side * side).map(|cell| tile(cell).to_string()).collect();
        format!(r#"<layer><data encoding="csv">{}</data></layer>"#, cells.join(","))
    };
    let ground = layer(|cell| 1 + cell / 3 % 2);
    let things = layer(|cell| if cell % 7 == 0 { 3 + cell % 5 } else { 0 });
    let map = format!(
        r#"<map orientation="orthogonal" width="{side}" height="{side}" tilewidth="24" tileheight="24">
        <tileset firstgid="1" source="tiles.tsx"/>{ground}{things}</map>"#
    );
    let asset = |name| {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/sprites/assets");
        std::fs::read(format!("{folder}/{name}")).expect("the corpus has the tiles")
    };
    let files = MemoryFiles::default().with("map.tmx", map);
    LoadOptions::with_files(
        files.with("tiles.tsx", asset("tiles.tsx")).with("tiles.png", asset("tiles.png")),
    )
}

fn load(options: &LoadOptions) -> Scene {
    scene_file::from_json(SCENE, "", options).expect("the map is valid").frames.remove(0).scene
}

pub fn tile_map(criterion: &mut Criterion) {
    let mut group = group(criterion, "tile map");
    let mut renderer = Renderer::new(Rasterizer::Fast);
    let mut draw = |scene: &Scene| _ = renderer.render(&draw_list(scene)).expect("the map draws");
    for side in [128, 1024] {
        group.bench_function(BenchmarkId::new("file to pixels", side), |bencher| {
            let options = files(side);
            bencher.iter(|| draw(&load(&options)));
        });
        group.bench_function(BenchmarkId::new("frame", side), |bencher| {
            let scene = load(&files(side));
            bencher.iter(|| draw(&scene));
        });
    }
}
