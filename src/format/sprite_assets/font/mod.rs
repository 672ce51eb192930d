//! AngelCode's BMFont files, in their text, XML and binary forms.

mod binary;
mod charset;
mod pages;
mod text;

use std::{collections::BTreeMap, path::Path};

use encoding_rs::Encoding;
use glam::Vec2;

pub(super) use self::pages::Pages;
use super::import::Import;
use super::kind::Kind;
use crate::format::input::LoadError;
use crate::scene::sprite::{BitmapFont, Glyph};

/// What a channel of a page holds, as `alphaChnl` and its like number it.
const GLYPH_AND_OUTLINE: u8 = 2;
const ALWAYS_ONE: u8 = 4;

/// What a font file says that affects a glyph.
#[derive(Default)]
struct FontFile {
    /// `None` without a `common` line or block.
    line_height: Option<u16>,
    /// What the ids are in, unless it is Unicode.
    charset: Option<&'static Encoding>,
    /// Whether the file says that there is no outline.
    lacks_outline: bool,
    /// Each channel of a page holds glyphs of its own.
    packed: bool,
    /// What red, green, blue and alpha hold.
    channels: [u8; 4],
    pages: BTreeMap<u16, String>,
    chars: Vec<Char>,
    kernings: Vec<([u32; 2], i16)>,
}

struct Char {
    id: u32,
    /// x, y, width and height.
    rect: [u16; 4],
    offset: [i16; 2],
    advance: i16,
    page: u16,
    /// 1 for blue, 2 for green, 4 for red and 8 for alpha.
    channel_bits: u8,
}

/// Where a character or a kerning pair is given twice, the last one counts.
pub(super) fn read(
    import: &mut Import,
    bytes: &[u8],
    pages: Pages,
) -> Result<BitmapFont, LoadError> {
    let path = import.file;
    let file = parse(path, bytes).map_err(|error| Kind::Font.explain(path, bytes, error))?;
    import.assets.spend(2 * (file.chars.len() * size_of::<Glyph>()) as u64, path)?;
    let character = charset::characters(file.charset, file.chars.iter().map(|glyph| glyph.id));
    let line_height = file.line_height.unwrap_or_default();
    let mut font = BitmapFont { line_height, ..BitmapFont::default() };
    let (mut found, mut outside) = (BTreeMap::new(), Vec::new());
    for glyph in &file.chars {
        let Some(character) = character(glyph.id) else { continue };
        let key = (glyph.page, file.packed_channel(glyph));
        let page = match found.get(&key) {
            Some(page) => page,
            None => found.entry(key).or_insert(pages.find(import, &file, glyph)?),
        };
        let [x, y, width, height] = glyph.rect.map(f32::from);
        let (origin, size) = (Vec2::new(x, y), Vec2::new(width, height));
        if size.min_element() > 0.0 && (origin + size).cmpgt(page.source_size).any() {
            outside.push(character);
        }
        let frame = page.part(origin, size);
        font.glyphs.insert(character, Glyph::new(frame, glyph.offset, glyph.advance));
    }
    font.kerning.extend(file.kernings.iter().filter_map(|&([first, second], amount)| {
        Some(((character(first)?, character(second)?), amount))
    }));
    if let Some(first) = outside.first() {
        match outside.len() {
            1 => import.warn(format_args!("the glyph {first:?} reaches outside its page")),
            count => import
                .warn(format_args!("{count} glyphs, first {first:?}, reach outside their page")),
        }
    }
    Ok(font)
}

fn parse(path: &Path, bytes: &[u8]) -> Result<FontFile, LoadError> {
    let file = match bytes.strip_prefix(b"BMF") {
        Some(rest) => binary::parse(path, rest)?,
        None => text::parse(path, bytes)?,
    };
    match file.line_height {
        None => Err(LoadError::invalid(path, "this is not a BMFont file: it has no `common` line")),
        Some(_) if file.chars.is_empty() => Err(LoadError::invalid(path, "the font has no glyphs")),
        Some(_) => Ok(file),
    }
}

impl FontFile {
    /// Which of red, green, blue and alpha holds a packed font's glyph.
    fn packed_channel(&self, glyph: &Char) -> Option<usize> {
        [4, 2, 1, 8].iter().position(|&bit| self.packed && bit == glyph.channel_bits)
    }

    fn is_outlined(&self, channel: usize) -> bool {
        self.channels[channel] == GLYPH_AND_OUTLINE && !self.lacks_outline
    }
}
