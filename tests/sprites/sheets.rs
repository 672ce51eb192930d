//! Sprite sheets, clean and as people save them.

use ::image::{Rgba, RgbaImage};
use refrast::draw::{ColorSpace, Filter};
use refrast::format::input::{ErrorKind, LoadError, LoadOptions, MemoryFiles};
use refrast::format::sprite_assets::SpriteAssets;
use refrast::glam::vec2;
use refrast::scene::sprite::*;

use crate::art::pictures;
use crate::support::*;

fn load(bytes: impl Into<Vec<u8>>) -> Result<SpriteSheet, LoadError> {
    assets_in(art_files().with("art/turned.plist", bytes))
        .sheet("art/turned.plist".as_ref(), Filter::Nearest)
}

/// All that the frames say, without their texture's identity.
fn summary(sheet: &SpriteSheet) -> String {
    format!("{:?}", sheet.frames().collect::<Vec<_>>())
}

#[test]
fn every_format_gives_back_each_picture_under_every_flip() {
    for format in 0..=3 {
        let sheet = load(asset(&format!("sheet{format}.plist"))).unwrap();
        for (name, original) in pictures::all() {
            for flips in [[false, false], [true, false], [false, true], [true, true]] {
                let mut sprite = Sprite::new(sheet.frame(name).unwrap().clone());
                [sprite.flip_x, sprite.flip_y] = flips;
                let node = Node::new(name, Content::Sprite(sprite));
                let picture = scene([node.with(|node| node.position = vec2(12.0, 12.0))]).picture();
                for (x, y, &Rgba([r, g, b, a])) in original.enumerate_pixels() {
                    let (x, y) =
                        (if flips[0] { 23 - x } else { x }, if flips[1] { y } else { 23 - y });
                    let over_black =
                        [r, g, b].map(|c| (f32::from(c) * f32::from(a) / 255.0).round() as u8);
                    assert_eq!(picture.rgb(x, y), over_black, "{format} {name} {flips:?} {x} {y}");
                }
            }
        }
    }
}

#[test]
fn an_alias_is_its_frame_but_never_hides_another() {
    let sheet = load(asset("sheet3.plist")).unwrap();
    assert!(sheet.frame("banner.png").is_some_and(|frame| Some(frame) == sheet.frame("flag.png")));
    let clash = load(asset_text("sheet3.plist").replace("banner.png", "gem.png")).unwrap();
    assert_eq!(clash.frame("gem.png").unwrap().origin, sheet.frame("gem.png").unwrap().origin);
}

#[test]
fn a_sheet_as_people_save_it_equals_the_clean_one() {
    let clean = asset_text("sheet3.plist");
    let mut binary = Vec::new();
    plist::Value::from_reader_xml(clean.as_bytes()).unwrap().to_writer_binary(&mut binary).unwrap();
    let texts = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace("turned.png", "Turned.PNG"),
        format!("\n  {clean}"),
        clean[clean.find("<plist").unwrap()..].to_owned(),
        clean.replace(',', " , ").replace('{', "{ "),
        clean.replace("{24,24}", "{24.0,2.4e1}"),
        clean.replace("<integer>3</integer>", "<real>3.0</real>"),
        clean.replace("<integer>3</integer>", "<string>3</string>"),
        clean
            .replace("<true/>", "<string>YES</string>")
            .replace("<false/>", "<integer>0</integer>"),
        clean.replace("turned.png", ".\\sub\\..\\turned.png"),
        clean.replace("textureFileName", "comment"),
        clean.replace(
            "<key>format",
            "<!-- made --><key>on</key><date>2014-06-01T12:00:00Z</date><key>format",
        ),
    ];
    let utf_16 = format!("\u{feff}{}", clean.replace("UTF-8", "UTF-16"));
    let others = [binary, utf_16.encode_utf16().flat_map(u16::to_le_bytes).collect()];
    for (index, bytes) in texts.map(String::into_bytes).into_iter().chain(others).enumerate() {
        assert_eq!(
            summary(&load(bytes).unwrap()),
            summary(&load(clean.clone()).unwrap()),
            "{index}"
        );
    }
}

#[test]
fn format_0_is_the_default_and_its_source_size_may_be_negative_or_absent() {
    let source_size = |keys: &str| {
        let text =
            format!("{{ frames = {{ a = {{ x = 2; y = 2; width = 4; height = 6; {keys} }}; }}; }}");
        load(text).unwrap().frame("a").unwrap().source_size
    };
    assert_eq!(source_size("originalWidth = \"-8\"; originalHeight = 9;"), vec2(8.0, 9.0));
    assert_eq!(source_size(""), vec2(4.0, 6.0));
}

#[test]
fn a_fault_is_named_with_its_place() {
    let clean = asset_text("sheet2.plist");
    for (from, to, message) in [
        ("{24,24}", "{24}", "frames.flag.png.sourceSize: must be written {x,y}"),
        ("{24,24}", "{24,NaN}", "frames.flag.png.sourceSize: must be written {x,y}"),
        ("{24,24}", "{24,-1}", "frames.flag.png: the frame's size is negative"),
        (">frame<", ">box<", "frames.flag.png.frame: is missing; format 2 needs it"),
        (">2<", ">4<", "metadata.format: sheet format 4 is not one of 0, 1, 2 and 3"),
        (">frames<", ">other<", "it has no `frames` dictionary"),
        ("turned.png", "lost.png", "art/lost.png: no such file"),
        ("turned.png", "turned.plist", "not a PNG, JPEG"),
        (
            "<key>frames</key>",
            "<key>frames</kee>",
            "turned.plist:5: this is not a valid property list",
        ),
    ] {
        let error = load(clean.replace(from, to)).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert!(load("").unwrap_err().to_string().ends_with("the file is empty"));
}

#[test]
fn frames_that_cannot_show_as_meant_warn() {
    let text = asset_text("sheet3.plist").replace("{{2,2},", "{{120,2},");
    let text =
        text.replacen("<key>aliases", "<key>triangles</key><string>0 1 2</string><key>aliases", 1);
    let mut assets = assets_in(art_files().with("art/a.plist", text));
    assets.sheet("art/a.plist".as_ref(), Filter::Nearest).unwrap();
    let warnings = assets.into_warnings();
    assert_eq!(warnings.len(), 2);
    assert!(warnings[0].message.contains("\"flag.png\"") && warnings[0].message.contains("128x32"));
    assert!(warnings[1].message.contains("polygons"));
}

#[test]
fn an_image_is_one_texture_however_it_is_named() {
    let files = art_files().with("art/a.plist", asset("sheet2.plist"));
    let mut assets = assets_in(files.with("art/b.plist", asset("sheet3.plist")));
    let [a, b] = ["art/a.plist", "art/b.plist"]
        .map(|path| assets.sheet(path.as_ref(), Filter::Nearest).unwrap());
    let mut loose = |filter| assets.texture("art/../art/turned.png".as_ref(), filter).unwrap();
    assert_eq!([a.texture(), b.texture()], [&loose(Filter::Nearest); 2]);
    assert_ne!(a.texture(), &loose(Filter::Bilinear));
}

#[test]
fn an_image_that_the_packer_premultiplied_is_not_darkened_again() {
    let page = RgbaImage::from_fn(256, 256, |x, y| Rgba([x as u8, 0, 0, y as u8]));
    let sheet = "{ frames = {}; metadata = { premultiplyAlpha = true; }; }";
    let files = MemoryFiles::default().with("a.png", png(page.clone())).with("a.plist", sheet);
    let image = |space| {
        let mut assets = SpriteAssets::new(&LoadOptions::with_files(files.clone()), space);
        assets.sheet("a.plist".as_ref(), Filter::Nearest).unwrap().texture().texture().image.clone()
    };
    assert!(image(ColorSpace::Gamma).pixels().as_flattened() == page.as_raw());
    // Light without alpha stays as it is, and half of white's light has the code 188.
    let linear = image(ColorSpace::Linear);
    assert_eq!(
        [linear.get(200, 0), linear.get(128, 128)],
        [Some([200, 0, 0, 0]), Some([188, 0, 0, 128])]
    );
}

#[test]
fn a_sheet_or_font_reads_outside_its_folder_only_where_allowed() {
    for reference in ["../art/turned.png", "..\\art\\turned.png", "/art/turned.png"] {
        let sheet = asset_text("sheet3.plist").replace("turned.png", reference);
        let font = asset_text("font.fnt").replace("font.png", reference);
        let mut options =
            LoadOptions::with_files(art_files().with("mod/a.plist", sheet).with("mod/a.fnt", font));
        let faults = |options: &LoadOptions| {
            let mut assets = SpriteAssets::new(options, ColorSpace::Gamma);
            // That the scene has already read the image gives the sheet no right to it.
            assets.texture("art/turned.png".as_ref(), Filter::Nearest).unwrap();
            let sheet = assets.sheet("mod/a.plist".as_ref(), Filter::Nearest).err();
            let font = assets.bitmap_font("mod/a.fnt".as_ref(), Filter::Nearest).err();
            [sheet, font].map(|error| error.map(|error| error.kind()))
        };
        assert_eq!(faults(&options), [Some(ErrorKind::OutsideRoot); 2]);
        options.asset_root = Some("art".into());
        assert_eq!(faults(&options), [None; 2]);
    }
}
