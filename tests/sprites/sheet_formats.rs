//! Sheets other than property lists, and what frames can be besides rectangles.

use ::image::{Rgba, RgbaImage, imageops};
use refrast::draw::{Filter, Mipmaps};
use refrast::format::input::{ErrorKind, LoadError, LoadOptions, MemoryFiles};
use refrast::format::scene_file;
use refrast::format::sprite_assets::Sampling;
use refrast::glam::{Vec2, vec2};
use refrast::scene::sprite::*;

use crate::support::*;

/// A picture of 3 by 2 in which no two texels are alike. Untrimmed, it lies at (1, 2) in 7 by 5.
fn ink() -> RgbaImage {
    RgbaImage::from_fn(3, 2, |x, y| Rgba([50 + 50 * x as u8, 100 + 100 * y as u8, 0, 255]))
}

/// `turnN.png` has the ink at (2, 1), turned clockwise N times, among white.
fn files() -> MemoryFiles {
    let (mut files, mut turned) = (MemoryFiles::default(), ink());
    for turns in 0..4 {
        let mut page = RgbaImage::from_pixel(8, 8, Rgba([255; 4]));
        imageops::replace(&mut page, &turned, 2, 1);
        files.insert(format!("art/turn{turns}.png"), png(page));
        turned = imageops::rotate90(&turned);
    }
    files
}

fn load_among(files: MemoryFiles, bytes: impl Into<Vec<u8>>) -> Result<SpriteSheet, LoadError> {
    assets_in(files.with("art/sheet", bytes)).sheet("art/sheet".as_ref(), Filter::Nearest)
}

fn load(bytes: impl Into<Vec<u8>>) -> Result<SpriteSheet, LoadError> {
    load_among(files(), bytes)
}

fn json_frame(rotated: bool, more: &str) -> String {
    format!(
        r#""frame": {{"x": 2, "y": 1, "w": 3, "h": 2}}, "rotated": {rotated}, "trimmed": true, {more}
           "spriteSourceSize": {{"x": 1, "y": 2, "w": 3, "h": 2}}, "sourceSize": {{"w": 7, "h": 5}}"#
    )
}

fn json_hash(turns: u8, more: &str) -> String {
    let frame = json_frame(turns == 1, more);
    format!(r#"{{"frames": {{"a": {{{frame}}}}}, "meta": {{"image": "turn{turns}.png"}}}}"#)
}

fn old_atlas(turns: u8) -> String {
    format!(
        "\nturn{turns}.png\nsize: 8,8\nformat: RGBA8888\nfilter: Linear,Linear\nrepeat: none\na\n  \
         rotate: {}\n  xy: 2, 1\n  size: 3, 2\n  orig: 7, 5\n  offset: 1, 1\n  index: -1\n",
        turns == 3
    )
}

fn new_atlas(turns: u16) -> String {
    let degrees = (360 - 90 * turns) % 360;
    format!("turn{turns}.png\nsize:8,8\na\nbounds:2,1,3,2\noffsets:1,1,7,5\nrotate:{degrees}\n")
}

fn starling(turns: u8, more: &str) -> String {
    let region =
        [r#"width="3" height="2""#, r#"width="2" height="3" rotated="true""#][usize::from(turns)];
    format!(
        "<?xml version=\"1.0\"?>\n<TextureAtlas imagePath=\"turn{turns}.png\">\n<SubTexture name=\"a\" \
         x=\"2\" y=\"1\" {region} frameX=\"-1\" frameY=\"-2\" frameWidth=\"7\" frameHeight=\"5\" \
         {more}/>\n</TextureAtlas>"
    )
}

fn every_form() -> Vec<String> {
    let frame = json_frame(true, r#""filename": "a","#);
    let mut forms = vec![
        format!(
            r#"{{"frames": [{{{frame}}}], "meta": {{"image": "C:\\me\\Turn1.PNG", "x": null}}}}"#
        ),
        format!(
            r#"{{"textures": [{{"image": "turn0.png", "frames": []}}, {{"image": "turn1.png", "frames": [{{{frame}}}]}}]}}"#
        ),
        format!("turn0.png\nb\nbounds:0,0,1,1\n\n{}", new_atlas(1)),
    ];
    forms.extend([json_hash(0, ""), json_hash(1, ""), old_atlas(0), old_atlas(3)]);
    forms.extend((0..4).map(new_atlas).chain([starling(0, ""), starling(1, "")]));
    forms
}

#[track_caller]
fn assert_shows_the_ink(frame: &SpriteFrame, context: &str) {
    assert_eq!(frame.source_size, vec2(7.0, 5.0), "{context}");
    let picture = scene([framed("a", frame.clone())]).picture();
    for (x, y, &Rgba(texel)) in ink().enumerate_pixels() {
        assert_eq!(picture.rgba(1 + x, 2 - y), texel, "({x}, {y}) of {context}");
    }
    assert_eq!(picture.area_of("a"), 6, "{context}");
}

#[test]
fn every_form_gives_back_a_trimmed_and_turned_picture_however_it_is_saved() {
    for text in every_form() {
        let utf_16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect();
        let texts = [format!("\u{feff}{text}"), text.replace('\n', " \r\n"), text.clone()];
        for bytes in texts.map(String::into_bytes).into_iter().chain([utf_16]) {
            let sheet = load(bytes).unwrap_or_else(|error| panic!("{error} in {text}"));
            assert_shows_the_ink(sheet.frame("a").unwrap(), &text);
        }
    }
}

#[test]
fn a_part_of_a_frame_is_that_part_of_its_picture() {
    for turns in 0..4 {
        let part = load(new_atlas(turns))
            .unwrap()
            .frame("a")
            .unwrap()
            .part(vec2(2.0, 3.0), Vec2::splat(4.0));
        let picture = scene([framed("a", part)]).picture();
        assert_eq!(
            [picture.rgb(0, 3), picture.rgb(1, 3)],
            [[100, 200, 0], [150, 200, 0]],
            "{turns}"
        );
        assert_eq!(picture.area_of("a"), 2);
    }
}

#[test]
fn the_files_of_a_pack_are_one_sheet() {
    let lists = r#""related_multi_packs": ["second.json", "sheet"], "image""#;
    let second = json_hash(1, "").replace("\"a\"", "\"b\"").replace("\"image\"", lists);
    let files = files().with("art/second.json", second);
    let sheet = load_among(files, json_hash(0, "").replace("\"image\"", lists)).unwrap();
    assert_eq!(sheet.pages().len(), 2);
    assert_shows_the_ink(sheet.frame("b").unwrap(), "the second page");
}

#[test]
fn a_pivot_is_the_anchor_unless_the_node_has_another() {
    let plist = "{ metadata = { format = 2; textureFileName = \"turn0.png\"; }; frames = { a = { \
                 frame = \"{{2,1},{3,2}}\"; anchor = \"{0,0.8}\"; }; }; }";
    for text in [
        plist.to_owned(),
        json_hash(0, r#""pivot": {"x": 0, "y": 0.2},"#),
        json_hash(0, r#""anchor": {"x": 0, "y": 0.2},"#),
        starling(0, r#"pivotX="0" pivotY="1""#),
    ] {
        let frame = load(text).unwrap().frame("a").unwrap().clone();
        let content = Content::Sprite(Sprite::new(frame));
        let mut node = Node::new("a", content.clone());
        assert_eq!(node.anchor, vec2(0.0, 0.8));
        node.set_content(Content::Sprite(Sprite::new(SpriteFrame::whole(&A))));
        assert_eq!(node.anchor, Vec2::splat(0.5));
        node.anchor = Vec2::ONE;
        node.set_content(content);
        assert_eq!(node.anchor, Vec2::ONE);
    }
}

#[test]
fn an_atlas_numbers_its_animations_and_chooses_its_filters() {
    let text = "turn0.png\nfilter:MipMapLinearNearest,Nearest\n\
                walk\nbounds:1,0,1,1\nindex:1\nwalk\nbounds:2,0,1,1\nindex:2\n";
    let mut assets = assets_in(files().with("art/a.atlas", text));
    let sheet = assets.sheet("art/a.atlas".as_ref(), Sampling::default()).unwrap();
    let places: Vec<_> = sheet.frames().map(|(name, frame)| (name, frame.origin.x)).collect();
    assert_eq!(places, [("walk", 1.0), ("walk_1", 1.0), ("walk_2", 2.0)]);
    let texture = sheet.texture().texture();
    let sampler = (texture.min_filter, texture.mag_filter, texture.mipmaps);
    assert_eq!(sampler, (Filter::Bilinear, Filter::Nearest, Mipmaps::Nearest));
}

#[test]
fn a_polygon_leaves_out_the_neighbours_in_its_rectangle() {
    // The bottom left half of a white square of 4, in a picture of 6.
    let json = r#"{"meta": {"image": "turn0.png"}, "frames": {"a": {"frame": {"x": 4, "y": 4, "w": 4, "h": 4},
        "spriteSourceSize": {"x": 0, "y": 2}, "sourceSize": {"w": 6, "h": 6}, "triangles": [[0, 1, 2]],
        "vertices": [[0, 2], [0, 6], [4, 6]], "verticesUV": [[4, 4], [4, 8], [8, 8]]}}}"#;
    let plist = "{ metadata = { format = 3; textureFileName = \"turn0.png\"; }; frames = { a = { \
        textureRect = \"{{4,4},{4,4}}\"; spriteSourceSize = \"{6,6}\"; spriteOffset = \"{-1,-1}\"; \
        triangles = \"0 1 2\"; vertices = \"0 2 0 6 4 6\"; verticesUV = \"4 4 4 8 8 8\"; }; }; }";
    for text in [json, plist] {
        let mut sprite = Sprite::new(load(text).unwrap().frame("a").unwrap().clone());
        let node = |sprite: &Sprite| {
            plain("a").with(|node| node.content = Content::Sprite(sprite.clone()))
        };
        let picture = scene([node(&sprite)]).picture();
        assert_eq!(
            [picture.rgb(0, 2), picture.rgb(2, 0), picture.rgb(3, 3)],
            [[255; 3], [255; 3], [0; 3]]
        );
        (sprite.flip_x, sprite.size) = (true, Some(vec2(12.0, 6.0)));
        assert_eq!(scene([node(&sprite)]).corners(), [[[12.0, 4.0], [12.0, 0.0], [4.0, 0.0]]]);
        assert_eq!(scene([node(&sprite).with(|node| node.position.x = -12.0)]).calls(), "");
    }
    let error = load(json.replace("[0, 1, 2]", "[0, 1, 3]")).unwrap_err().to_string();
    assert!(
        error.ends_with("frames.a.triangles: must be indices of `vertices`, in threes"),
        "{error}"
    );
}

#[test]
fn nine_slices_keep_their_corners_and_stretch_their_middle() {
    let aseprite = r#""slices": [{"name": "s", "keys": [{"frame": 0, "bounds": {"x": 0, "y": 0, "w": 7, "h": 5},
        "center": {"x": 2, "y": 3, "w": 1, "h": 1}}]}], "image""#;
    for (text, name) in [
        (new_atlas(3) + "split:2,4,3,1\n", "a"),
        (json_hash(1, r#""borders": {"left": 2, "top": 3, "right": 4, "bottom": 1},"#), "a"),
        (json_hash(0, r#""scale9Borders": {"x": 2, "y": 3, "w": 1, "h": 1},"#), "a"),
        (json_hash(0, "").replace("\"image\"", aseprite), "s"),
    ] {
        let mut sprite = Sprite::new(load(text).unwrap().frame(name).unwrap().clone());
        sprite.size = Some(vec2(10.0, 7.0));
        let picture =
            scene([plain("a").with(|node| node.content = Content::Sprite(sprite))]).picture();
        let reds: Vec<_> = (0..8).map(|x| picture.rgb(x, 1)[0]).collect();
        let greens: Vec<_> = (0..6).map(|y| picture.rgb(1, y)[1]).collect();
        assert_eq!(
            (reds, greens),
            (vec![0, 50, 100, 100, 100, 100, 150, 0], vec![0, 200, 200, 200, 100, 0])
        );
    }
}

#[test]
fn margins_that_do_not_fit_shrink_together() {
    let text = r#"{"version": 1, "textures": {"t": {"file": "art/turn0.png"}}, "sprites":
        [{"anchor": [0, 0], "sprite": {"texture": "t", "size": [3, 20], "nine_slice": [2, 1, 4, 3]}}]}"#;
    let load = |text: &str| scene_file::from_json(text, "", &LoadOptions::with_files(files()));
    let corners = load(text).unwrap().frames[0].scene.corners().remove(0);
    assert_eq!(
        [0, 5, 10, 15].map(|at| corners[at]),
        [[0.0, 0.0], [1.0, 3.0], [1.0, 19.0], [3.0, 20.0]]
    );
    let error = load(&text.replace("[2, 1", "[5, 1")).unwrap_err().to_string();
    assert!(error.ends_with("the margins do not fit in the picture, which is 8x8"), "{error}");
}

#[test]
fn a_fault_is_named_with_its_place() {
    for (text, message) in [
        (
            json_hash(0, "").replace("\"w\": 3", "\"w\": -3"),
            "sheet: frames.a: the frame's size is negative",
        ),
        (json_hash(0, "").replace("\"y\": 1, ", ""), "sheet: frames.a.frame.y: is missing"),
        (json_hash(0, ","), "sheet:1:"),
        (new_atlas(0).replace("2,1,3,2", "2,1,3"), "sheet:3: bounds must be 4 numbers"),
        (new_atlas(0).replace("rotate:0", "rotate:45"), "sheet:3: rotate must be"),
        (starling(0, "").replace(" y=\"1\"", ""), "sheet:3: SubTexture has no y"),
        ("<plist><dict><string>".into(), "not a valid property list: "),
        ("{ a = \"b".into(), "not a valid property list: unclosed string"),
    ] {
        let error = load(text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn another_format_is_named_for_what_it_is() {
    for (bytes, words, kind) in [
        (&b"{com.badlogic.gdx.graphics.Color: {}}"[..], "a libGDX skin", ErrorKind::Unsupported),
        (br#"{"skeleton": {}, "bones": []}"#, "a Spine", ErrorKind::Unsupported),
        (br#"<TextureAtlas><sprite n="a"/></TextureAtlas>"#, "generic XML", ErrorKind::Unsupported),
        (b"\x10\0\0\0\xe0\xa5\x01\0", "an Aseprite document", ErrorKind::Unsupported),
        (&asset("coin.png"), "this is a PNG image, not a sprite sheet", ErrorKind::Unsupported),
        (&asset("font.fnt"), "this is a BMFont file, not a sprite sheet", ErrorKind::Invalid),
        (&asset("garden.tmx"), "this is a Tiled map, not a sprite sheet", ErrorKind::Invalid),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer", ErrorKind::Invalid),
    ] {
        let error = load(bytes).unwrap_err();
        assert!(error.cause().contains(words) && error.kind() == kind, "{error}");
    }
}

#[test]
fn damaged_sheets_never_panic() {
    let polygon = r#""vertices": [[0, 0], [1, 0], [0, 1]], "verticesUV": [[0, 0], [1, 0], [0, 1]], "triangles": [[0, 1, 2]],"#;
    for clean in [json_hash(1, polygon), old_atlas(3) + "  split: 1, 1, 1, 1\n", starling(1, "")] {
        crate::damaged_files::survives(
            &files(),
            clean.as_bytes(),
            usize::MAX,
            200,
            |assets, path| {
                let sheet = assets.sheet(path, Filter::Nearest).ok()?;
                let sprite = |frame: &SpriteFrame| {
                    Sprite::new(frame.clone()).with(|s| s.size = Some(Vec2::splat(9.0)))
                };
                Some(sheet.frames().map(|(_, frame)| Content::Sprite(sprite(frame))).collect())
            },
        );
    }
}

#[test]
fn a_font_that_was_renamed_with_its_page_finds_it() {
    let font = "common lineHeight=8\npage id=0 file=\"old.png\"\n\
                char id=65 x=2 y=1 width=3 height=2 xoffset=0 yoffset=0 xadvance=3";
    let load = |name: &str| {
        assets_in(files().with(name, font)).bitmap_font(name.as_ref(), Filter::Nearest)
    };
    assert!(load("art/turn0.fnt").is_ok());
    assert!(load("art/other.fnt").unwrap_err().to_string().contains("old.png: no such file"));
}
