//! Scenes and images for the other modules.

use std::path::Path;

use refrast::{
    check::oracle::{Profile, Rules, Verdict, verify},
    draw::{DrawList, Image},
    format::scene_file,
    raster::Renderer,
};

pub const BLACK: [u8; 4] = [0, 0, 0, 255];
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const PURPLE: [u8; 4] = [128, 0, 128, 255];

/// A 16x16 scene file with these further keys. A unit of the world is a pixel, from the middle.
pub fn scene(keys: &str) -> String {
    let camera = r#""camera": {"position": [0, 0, 10], "orthographic": {"height": 16}, "near": 1, "far": 20}"#;
    format!(r#"{{"version": 1, "size": [16, 16], {camera}, {keys}}}"#)
}

pub fn list(keys: &str) -> DrawList {
    planned(&scene(keys))
}

/// The draw list of a whole scene file's first frame.
pub fn planned(text: &str) -> DrawList {
    let document = scene_file::from_json(text, Path::new("."), &Default::default()).unwrap();
    refrast::plan::draw_list(&document.frames[0].scene, &Default::default()).unwrap()
}

/// Two boxes of different colours, neither of them symmetrical about the middle.
pub const BOXES: &str = r##""sprites": [
    {"name": "warm", "position": [1, 2], "color": "#e08020", "color_rect": {"size": [6, 4]}},
    {"name": "cool", "position": [9, 7], "color": "#3160c0", "opacity": 0.5, "color_rect": {"size": [4, 8]}}]"##;

pub fn ours(list: &DrawList) -> Image {
    Renderer::default().render(list).unwrap().to_image()
}

pub fn mapped(image: &Image, pixel: impl Fn([u8; 4]) -> [u8; 4]) -> Image {
    Image::new(image.size(), image.pixels().iter().copied().map(pixel).collect()).unwrap()
}

pub fn shifted(image: &Image, right: u32) -> Image {
    Image::from_fn(image.size(), |x, y| image.get(x.saturating_sub(right), y).unwrap())
}

pub fn with_pixel(image: &Image, at: (u32, u32), color: [u8; 4]) -> Image {
    Image::from_fn(image.size(), |x, y| if (x, y) == at { color } else { image.get(x, y).unwrap() })
}

pub fn judge(list: &DrawList, image: &Image, rules: Rules) -> Verdict {
    verify(list, image, &declared(rules)).unwrap()
}

/// The profile of a device that declares refrast's own precision.
pub fn declared(rules: Rules) -> Profile {
    let mut profile = Profile::new(rules);
    (profile.subpixel_bits, profile.subtexel_bits, profile.depth_bits) = (8, 8, 24);
    profile
}

/// Whether our own picture would still be legal with `color` at one pixel.
pub fn allows(list: &DrawList, rules: Rules, at: (u32, u32), color: [u8; 4]) -> bool {
    assert_eq!(judge(list, &ours(list), rules).illegal_pixels, 0);
    judge(list, &with_pixel(&ours(list), at, color), rules).illegal_pixels == 0
}
