//! A Tiled map, and after a zero byte a tileset or a template, each as XML or JSON.

#![no_main]

use refrast::format::scene_file;
use refrast_fuzz::{draw, options, split};

const SCENE: &str = r#"{"version": 1, "sprites": [{"tile_map": {"file": "a.tmx"}}]}"#;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (map, linked) = split(input);
    let options = options(&[("a.tmx", map), ("tiles.tsx", linked)]);
    if let Ok(document) = scene_file::from_json(SCENE, "", &options) {
        document.frames.iter().for_each(|frame| draw(&frame.scene));
    }
});
