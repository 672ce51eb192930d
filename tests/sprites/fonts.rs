//! Font files, clean and as people save them.

use ::image::{GrayImage, Luma, Rgba, RgbaImage};
use refrast::draw::Filter;
use refrast::format::input::{LoadError, MemoryFiles};
use refrast::glam::vec2;
use refrast::scene::sprite::*;

use crate::support::*;

fn load_among(files: MemoryFiles, bytes: impl Into<Vec<u8>>) -> Result<BitmapFont, LoadError> {
    assets_in(files.with("art/a.fnt", bytes)).bitmap_font("art/a.fnt".as_ref(), Filter::Nearest)
}

fn load(bytes: impl Into<Vec<u8>>) -> Result<BitmapFont, LoadError> {
    load_among(art_files(), bytes)
}

#[test]
fn the_text_form_gives_its_glyphs_and_kerning() {
    let font = load(asset("font.fnt")).unwrap();
    assert_eq!((font.line_height, font.glyphs.len(), font.kerning.len()), (14, 41, 4));
    let Glyph { frame, offset, advance, .. } = &font.glyphs[&'B'];
    assert_eq!((frame.origin, frame.size), (vec2(10.0, 2.0), vec2(6.0, 10.0)));
    assert_eq!((*offset, *advance, font.kerning[&('L', 'T')]), ([1, 2], 8, -2));
    assert_eq!(font.glyphs[&'×'].offset, [1, 4]);
}

#[test]
fn every_form_and_a_font_as_people_save_it_equal_the_clean_one() {
    let (text, xml) = (asset_text("font.fnt"), asset_text("font_xml.fnt"));
    let glyph = "x=1 y=1 width=1 height=1 xoffset=0 yoffset=0 xadvance=1";
    let texts = [
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', " \n\n  ").replace(" x", "\tx"),
        text.trim_end().to_owned(),
        text.replace("count=41", "count=40").replace("count=4\n", "count=-1\n"),
        text.replace("count=41", "count=4000000000"),
        text.replace("chnl=15", "chnl=0 letter=\"\"\""),
        text.replace("xadvance=8", "xadvance=8.0").replace("lineHeight=14", "lineHeight=13.9"),
        text.replace("info ", "#").replace("\"font.png\"", ".\\font.png"),
        text.replace("size=14", "size=14.5 padding=-1,-1 tool=\"a b\""),
        text.replace(
            "chars count",
            &format!("char id=-1 {glyph}\nchar id=65 {glyph}\nchars count"),
        ),
        format!("{text}metrics ascent=3\n"),
        xml.clone(),
        format!("\u{feff}{}", xml.replace('\n', "\r\n")),
        xml.replace('\n', "").replace('"', "'"),
        xml.replace("<char ", "<!-- c --><char letter=\"&\"\n").replace("\"41\"", "\"4000000000\""),
        xml.replace("font.png", "f&#111;nt.png"),
    ];
    let latin_1_face = [&b"info face=\"Caf\xe9\"\n"[..], text.as_bytes()].concat();
    let binary = asset("font_binary.fnt");
    let face = binary.windows(5).position(|name| name == b"Cells").unwrap();
    let binary_face = binary.clone().with(|bytes| bytes[face + 1] = 0xe9);
    let utf_16 =
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let others = [latin_1_face, binary, binary_face, utf_16(&text), utf_16(&xml)];
    let files = texts.map(String::into_bytes).into_iter().chain(others);
    let clean = format!("{:?}", load(text.clone()).unwrap());
    for (index, bytes) in files.enumerate() {
        let font = load(bytes).unwrap_or_else(|error| panic!("{index}: {error}"));
        assert!(format!("{font:?}") == clean, "{index}");
    }
}

#[test]
fn a_fault_is_named_with_its_line() {
    let (text, xml) = (asset_text("font.fnt"), asset_text("font_xml.fnt"));
    for (bytes, message) in [
        (text.replace("id=65 x=2", "id=65 x=two"), "a.fnt:6: x is \"two\", which is not a number"),
        (text.replace("id=65 x=2", "id=65 x=-1"), "a.fnt:6: x is -1, which is below 0"),
        (text.replace("id=65 x=2", "id=65 x=70000"), "a.fnt:6: x: "),
        (text.replace("id=65 x=2", "id=65"), "a.fnt:6: char has no x"),
        (text.replace("page=0", "page=3"), "char 32 is on page 3, which is not listed"),
        (text.replace("font.png", "lost.png"), "art/lost.png: no such file"),
        (xml.replace("id=\"65\" x=\"2\"", "id=\"65\""), "a.fnt:10: char has no x"),
        (xml.replace("</font>", ""), "the file ends inside an element"),
        ("hello".into(), "this is not a BMFont file"),
        ("common lineHeight=3".into(), "the font has no glyphs"),
    ] {
        let error = load(bytes).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

/// What the one-texel glyphs `a` and `b` draw over blue.
fn two_glyphs(common: &str, pages: &[Vec<u8>], places: [&str; 2]) -> [[u8; 3]; 2] {
    let (mut text, mut files) = (format!("common lineHeight=1 {common}\n"), MemoryFiles::default());
    for (id, page) in pages.iter().enumerate().rev() {
        text += &format!("page id={id} file=\"page {id}.png\"\n");
        files.insert(format!("art/page {id}.png"), page.clone());
    }
    for (id, place) in (97..).zip(places) {
        text +=
            &format!("char id={id} y=0 width=1 height=1 xoffset=0 yoffset=0 xadvance=1 {place}\n");
    }
    let label = BitmapLabel::new(&load_among(files, text).unwrap(), "ab", Align::Left).unwrap();
    let scene = scene([plain("label").with(|node| node.content = Content::BitmapLabel(label))]);
    let picture = scene.with(|scene| scene.background = BLUE).picture();
    [picture.rgb(0, 0), picture.rgb(1, 0)]
}

#[test]
fn glyphs_come_from_their_own_page() {
    let pages =
        [[255, 0, 0, 255], [0, 255, 0, 255]].map(|c| png(RgbaImage::from_pixel(1, 1, Rgba(c))));
    assert_eq!(two_glyphs("", &pages, ["x=0 page=1", "x=0 page=0"]), [[0, 255, 0], [255, 0, 0]]);
}

#[test]
fn a_grey_page_is_coverage_unless_the_font_says_that_it_is_opaque() {
    let page = [png(GrayImage::from_fn(2, 1, |x, _| Luma([102 * x as u8])))];
    assert_eq!(two_glyphs("alphaChnl=0", &page, ["x=0", "x=1"]), [[0, 0, 255], [102, 102, 255]]);
    assert_eq!(two_glyphs("alphaChnl=4", &page, ["x=0", "x=1"]), [[0; 3], [102; 3]]);
}

#[test]
fn a_packed_font_keeps_a_glyph_in_each_channel() {
    let page = [png(RgbaImage::from_pixel(1, 1, Rgba([51, 0, 204, 0])))];
    let drawn = two_glyphs("packed=1", &page, ["x=0 chnl=4", "x=0 chnl=1"]);
    assert_eq!(drawn, [[51, 51, 255], [204, 204, 255]]);
}

#[test]
fn a_channel_that_holds_an_outline_too_draws_it_black() {
    let (outline_then_glyph, places) = ([127, 255], ["x=0 chnl=8", "x=1 chnl=8"]);
    let grey = png(GrayImage::from_fn(2, 1, |x, _| Luma([outline_then_glyph[x as usize]])));
    let alpha =
        png(RgbaImage::from_fn(2, 1, |x, _| Rgba([9, 9, 9, outline_then_glyph[x as usize]])));
    for (common, page) in
        [("packed=1 alphaChnl=2", &alpha), ("alphaChnl=2", &alpha), ("alphaChnl=2", &grey)]
    {
        assert_eq!(
            two_glyphs(common, std::slice::from_ref(page), places),
            [[0; 3], [255; 3]],
            "{common}"
        );
    }
    assert_eq!(two_glyphs("alphaChnl=2\ninfo outline=0", &[grey], places)[0], [127, 127, 255]);
}

#[test]
fn ids_are_in_the_fonts_character_set_unless_it_is_unicode() {
    for (info, ids, characters) in [
        ("charset=\"RUSSIAN\" unicode=0", [192, 65], ['\u{410}', 'A']),
        ("charset=\"161\" unicode=0", [193, 65], ['\u{391}', 'A']),
        ("charset=\"ANSI\" unicode=0", [128, 233], ['€', 'é']),
        ("charset=\"SHIFTJIS\" unicode=0", [0x82a0, 0xb1], ['あ', 'ｱ']),
        ("charset=\"RUSSIAN\" unicode=1", [192, 65], ['À', 'A']),
        ("charset=\"\" unicode=0", [192, 65], ['À', 'A']),
        ("charset=\"ANSI\" unicode=0", [0x410, 65], ['\u{410}', 'A']),
    ] {
        let glyphs = ids.map(|id| {
            format!("char id={id} x=0 y=0 width=1 height=1 xoffset=0 yoffset=0 xadvance=1\n")
        });
        let kerning = format!("kerning first={} second={} amount=2", ids[0], ids[1]);
        let font = load(format!(
            "info {info}\ncommon lineHeight=1\npage file=font.png\n{}{kerning}",
            glyphs.concat()
        ))
        .unwrap();
        assert!(characters.iter().all(|character| font.glyphs.contains_key(character)), "{info}");
        assert_eq!(font.kerning[&characters.into()], 2);
    }
    // The flags and the character set are the third and fourth bytes of the first block.
    let mut binary = asset("font_binary.fnt");
    (binary[11], binary[12]) = (0, 204);
    assert!(load(binary).unwrap().glyphs.contains_key(&'\u{427}'));
}

#[test]
fn a_page_may_be_a_frame_of_a_sheet() {
    let add = |files: MemoryFiles, name| files.with(format!("art/{name}"), asset(name));
    let files =
        ["kit.png", "kit.atlas", "kit_font.fnt", "font.fnt"].into_iter().fold(art_files(), add);
    let picture = |font: BitmapFont| {
        let label = BitmapLabel::new(&font, "QUIZ 7\nFJORD", Align::Left).unwrap();
        scene([plain("label").with(|node| node.content = Content::BitmapLabel(label))]).picture()
    };
    let (mut assets, path) = (assets_in(files.clone()), "art/kit_font.fnt".as_ref());
    let beside = assets.bitmap_font(path, Filter::Nearest).unwrap();
    let sheet = assets.sheet("art/kit.atlas".as_ref(), Filter::Nearest).unwrap();
    let frame = sheet.frame("kit_font").unwrap();
    let expected = picture(load(asset("font.fnt")).unwrap());
    for font in [
        beside,
        assets.bitmap_font(path, Filter::Bilinear).unwrap(),
        assets.bitmap_font_on_sheet(path, &sheet).unwrap(),
        assets.bitmap_font_on_frame("art/font.fnt".as_ref(), frame).unwrap(),
    ] {
        assert_eq!(&font.glyphs[&'Q'].frame.texture, sheet.texture());
        assert!(picture(font).same_as(&expected));
    }
    let moved = asset_text("kit.atlas").replace("64,0,", "60,0,");
    let error = assets_in(files.with("art/old.atlas", moved))
        .bitmap_font(path, Filter::Nearest)
        .unwrap_err();
    assert!(error.cause().contains("both art/kit.atlas and art/old.atlas"), "{error}");
}

#[test]
fn a_glyph_outside_its_page_warns() {
    let text = asset_text("font.fnt").replace("id=65 x=2", "id=65 x=125");
    let mut assets = assets_in(art_files().with("art/a.fnt", text));
    assets.bitmap_font("art/a.fnt".as_ref(), Filter::Nearest).unwrap();
    assert!(assets.into_warnings()[0].message.contains("'A'"));
}

#[test]
fn a_users_own_typeface_is_used_and_anything_else_is_refused() {
    let mut assets = assets_in(art_files().with("mono.ttf", dejavu::sans_mono::regular()));
    let mono = assets.typeface("mono.ttf".as_ref()).unwrap();
    let width = |text| TrueTypeLabel::new(&mono, text, 20.0, Align::Left).unwrap().size().x;
    assert_eq!(width("iiii"), width("WWWW"));
    let error = assets.typeface("art/font.png".as_ref()).unwrap_err().to_string();
    assert!(error.starts_with("art/font.png: not a usable TrueType"), "{error}");
}
