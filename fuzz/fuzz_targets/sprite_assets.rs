//! A sprite sheet or a bitmap font, in any of their formats, which are told apart by content.

#![no_main]

use refrast::draw::{ColorSpace, Filter, Size};
use refrast::format::{scene_file, sprite_assets::SpriteAssets};
use refrast::glam::Vec2;
use refrast::scene::Scene;
use refrast::scene::sprite::{Content, Node, Parent, Sprite};
use refrast_fuzz::{draw, options};

const LABEL: &str = r#"{"version": 1, "fonts": {"a": {"file": "a.fnt"}},
    "sprites": [{"bitmap_label": {"font": "a", "text": "AVA 10\nTo"}}]}"#;
const MOST_FRAMES: usize = 16;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let options = options(&[("a.plist", input), ("a.fnt", input)]);
    if let Ok(document) = scene_file::from_json(LABEL, "", &options) {
        document.frames.iter().for_each(|frame| draw(&frame.scene));
    }
    let mut assets = SpriteAssets::new(&options, ColorSpace::Gamma);
    if let Ok(sheet) = assets.sheet("a.plist".as_ref(), Filter::Bilinear) {
        let mut scene = Scene::default();
        scene.size = Size::new(16, 12).unwrap_or_default();
        for (name, frame) in sheet.frames().take(MOST_FRAMES) {
            // With a size, any borders make nine slices.
            let mut sprite = Sprite::new(frame.clone());
            sprite.size = Some(Vec2::splat(20.0));
            _ = scene.sprites.add(Parent::Root, Node::new(name, Content::Sprite(sprite)));
        }
        draw(&scene);
    }
});
