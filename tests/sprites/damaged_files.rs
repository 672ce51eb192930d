//! Damaged and oversized sheets and fonts give an error or a picture, and never a panic.

use std::{cell::Cell, path::Path};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use refrast::draw::Filter;
use refrast::format::input::{ErrorKind, LoadError, MemoryFiles};
use refrast::format::sprite_assets::SpriteAssets;
use refrast::scene::sprite::*;

use crate::support::*;

const FILE: &str = "art/file";

/// Draws what `read` makes of damaged copies of `clean`, changed within its first `reach` bytes.
pub fn survives(
    files: &MemoryFiles,
    clean: &[u8],
    reach: usize,
    cases: u32,
    read: impl Fn(&mut SpriteAssets, &Path) -> Option<Vec<Content>>,
) {
    let words = ["", "-", "9999999999", "1e38", "nan", "\"", "<", ",", "\n", "é", "0"];
    let insert = prop_oneof![
        select(words.to_vec()).prop_map(Vec::from),
        any::<[u8; 1]>().prop_map(Vec::from)
    ];
    let changes = prop::collection::vec((any::<Index>(), insert, any::<bool>()), 1..4);
    let loaded = Cell::new(0);
    let damage = (changes, prop::option::weighted(0.1, any::<Index>()));
    for_all(cases, damage, |(changes, cut)| {
        let mut bytes = clean.to_vec();
        for (at, new, overwrite) in changes {
            let at = at.index(reach.min(bytes.len()));
            let end = (at + if overwrite { new.len().max(1) } else { 0 }).min(bytes.len());
            bytes.splice(at..end, new);
        }
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        if let Some(contents) = read(&mut assets_in(files.clone().with(FILE, bytes)), FILE.as_ref())
        {
            let nodes = contents.into_iter().enumerate().map(|(i, c)| Node::new(i.to_string(), c));
            let _refused_or_drawn =
                refrast::plan::draw_list(&scene(nodes), &Default::default()).map(Picture::of);
            loaded.set(loaded.get() + 1);
        }
    });
    assert!(loaded.get() > 0 && loaded.get() < cases, "{loaded:?} of {cases} loaded");
}

#[test]
fn damaged_sheets_never_panic() {
    let mut binary = Vec::new();
    let xml = asset("sheet3.plist");
    plist::Value::from_reader_xml(&xml[..]).unwrap().to_writer_binary(&mut binary).unwrap();
    for clean in [asset("sheet0.plist"), asset("sheet2.plist"), xml, binary] {
        survives(&art_files(), &clean, usize::MAX, 500, |assets, path| {
            let sheet = assets.sheet(path, Filter::Bilinear).ok()?;
            Some(
                sheet
                    .frames()
                    .map(|(_, frame)| Content::Sprite(Sprite::new(frame.clone())))
                    .collect(),
            )
        });
    }
}

#[test]
fn damaged_bitmap_fonts_never_panic() {
    for name in ["font.fnt", "font_xml.fnt", "font_binary.fnt"] {
        survives(&art_files(), &asset(name), usize::MAX, 500, |assets, path| {
            let font = assets.bitmap_font(path, Filter::Bilinear).ok()?;
            let text: String = font.glyphs.keys().collect();
            Some(vec![Content::BitmapLabel(BitmapLabel::new(&font, &text, Align::Center).unwrap())])
        });
    }
}

#[test]
fn damaged_typefaces_never_panic() {
    // The table directory, and then the tables up to the first glyphs.
    for reach in [320, 30_000] {
        let clean = dejavu::sans_mono::regular();
        survives(&art_files(), clean, reach, 300, |assets, path| {
            let label =
                TrueTypeLabel::new(&assets.typeface(path).ok()?, "Ag!é\n8", 14.0, Align::Right);
            Some(vec![Content::TrueTypeLabel(label.ok()?)])
        });
    }
}

fn sheet_error(bytes: impl Into<Vec<u8>>) -> LoadError {
    assets_in(art_files().with(FILE, bytes)).sheet(FILE.as_ref(), Filter::Nearest).unwrap_err()
}

#[test]
fn deep_nesting_is_refused_without_overflowing_the_stack() {
    let xml = format!("<?xml version=\"1.0\"?><plist>{}", "<array>".repeat(200_000));
    assert_eq!(sheet_error(xml.clone()).kind(), ErrorKind::OverLimit);
    assert_eq!(sheet_error("(".repeat(200_000)).kind(), ErrorKind::OverLimit);
    let font = assets_in(art_files().with(FILE, xml)).bitmap_font(FILE.as_ref(), Filter::Nearest);
    assert_eq!(font.unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn a_small_binary_list_that_expands_without_end_is_refused() {
    // Objects 0 to 7 are arrays that each hold the next one 14 times. Object 8 is 255 bytes.
    let mut bytes = b"bplist00".to_vec();
    let mut offsets = Vec::new();
    for next in 1..=8 {
        offsets.push(bytes.len() as u8);
        bytes.extend([0xae].into_iter().chain([next; 14]));
    }
    offsets.push(bytes.len() as u8);
    bytes.extend([0x4f, 0x10, 255].into_iter().chain([0; 255]));
    let trailer = [0x0101, 9, 0, bytes.len() as u64].map(u64::to_be_bytes);
    assert_eq!(
        sheet_error([&bytes, &offsets, trailer.as_flattened()].concat()).kind(),
        ErrorKind::OverLimit
    );
}

#[test]
fn a_file_past_the_size_limit_is_refused() {
    assert_eq!(sheet_error(vec![0; (64 << 20) + 1]).kind(), ErrorKind::OverLimit);
}
