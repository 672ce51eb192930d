//! What the fuzz targets share.

use refrast::{
    draw::Size,
    format::input::{LoadOptions, MemoryFiles},
    plan,
    raster::{Rasterizer, Renderer},
    scene::Scene,
};

/// Larger scenes are legal, but drawing them would slow the search for nothing.
const MOST_DRAWN_TRIANGLES: u64 = 2_000;

/// Files that an input may name, at the paths that the seeds use.
macro_rules! beside {
    ($($path:literal = $source:literal),* $(,)?) => {
        MemoryFiles::default()$(.with($path, include_bytes!(concat!("../../corpus/", $source))))*
    };
}

/// Options that read these files, and a few from the corpus.
pub fn options(files: &[(&str, &[u8])]) -> LoadOptions {
    let mut all = beside![
        "arrow up.png" = "import/obj/assets/arrow up.png",
        "assets/tree.gltf" = "import/tetra3d/assets/tree.gltf",
        "blocks.png" = "sprites/assets/blocks.png",
        "kit.atlas" = "sprites/assets/kit.atlas",
        "kit.png" = "sprites/assets/kit.png",
        "tiles.png" = "sprites/assets/tiles.png",
        "font.png" = "sprites/assets/font.png",
        "turned.png" = "sprites/assets/turned.png",
        "upright.png" = "sprites/assets/upright.png",
        "../assets/coin.png" = "sprites/assets/coin.png",
        "../assets/font.fnt" = "sprites/assets/font.fnt",
        "../assets/font.png" = "sprites/assets/font.png",
        "../assets/sheet2.plist" = "sprites/assets/sheet2.plist",
        "../assets/turned.png" = "sprites/assets/turned.png",
    ];
    files.iter().for_each(|(path, bytes)| all.insert(path, *bytes));
    let mut options = LoadOptions::with_files(all);
    options.size = Size::new(16, 12).ok();
    options
}

/// One input as two files: what comes before its first zero byte, and what follows.
pub fn split(input: &[u8]) -> (&[u8], &[u8]) {
    let end = input.iter().position(|&byte| byte == 0).unwrap_or(input.len());
    (&input[..end], input.get(end + 1..).unwrap_or_default())
}

/// Plans and draws a scene that loaded. Either may refuse it, but neither may panic.
pub fn draw(scene: &Scene) {
    let triangles: u64 = scene.models().map(|(_, model)| model.counts().triangles).sum();
    if triangles <= MOST_DRAWN_TRIANGLES
        && let Ok(list) = plan::draw_list(scene, &Default::default())
    {
        _ = Renderer::new(Rasterizer::Reference).render(&list);
    }
}
