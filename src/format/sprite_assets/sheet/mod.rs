//! Sprite sheets. Each format's reader hands its pages and frames to one [`Sheet`].

mod fields;
mod gdx;
mod json;
mod plist;
mod starling;
mod value;

use std::{collections::BTreeMap, path::Path};

use super::import::Import;
use super::ink::Ink;
use super::kind::Kind;
use super::sampling::Sampler;
use super::xml::Xml;
use crate::draw::Name;
use crate::format::input::{LoadError, extension, lossy_text, text_of};
use crate::scene::sprite::{Borders, SpriteFrame, SpriteSheet, SpriteTexture};

/// A frame's entry in a sheet, but for its name, rounded up.
const FRAME_BYTES: usize = 2 * size_of::<(Name, SpriteFrame)>();

/// A sheet, as far as it has been read.
struct Sheet<'i, 'a> {
    import: &'i mut Import<'a>,
    pages: Vec<SpriteTexture>,
    frames: BTreeMap<Name, SpriteFrame>,
    aliases: BTreeMap<Name, SpriteFrame>,
    /// The first frame that reaches outside its page, and how many do.
    outside: Option<(Name, usize)>,
    warnings: Vec<String>,
}

pub(super) fn read(
    import: &mut Import,
    path: &Path,
    bytes: &[u8],
) -> Result<SpriteSheet, LoadError> {
    let (pages, frames, aliases, warnings) = Default::default();
    let mut sheet = Sheet { import, pages, frames, aliases, outside: None, warnings };
    sheet.parse(path, bytes).map_err(|error| match sheet.pages.is_empty() {
        true => Kind::Sheet.explain(path, bytes, error),
        false => error,
    })?;
    let Sheet { import, pages, mut frames, mut aliases, outside, warnings } = sheet;
    if let Some((first, count)) = outside
        && let Some(frame) = frames.get(&first)
    {
        let size = frame.texture.texture().image.size();
        import.warn(format_args!(
            "{count} frames, first {first:?}, reach outside the {size} texture, whose edge will be \
             repeated"
        ));
    }
    warnings.into_iter().for_each(|warning| import.warn(warning));
    // A frame's own name beats another frame's alias.
    aliases.append(&mut frames);
    SpriteSheet::new(pages, aliases)
        .ok_or_else(|| LoadError::invalid(path, "the sheet has no pages"))
}

impl Sheet<'_, '_> {
    fn parse(&mut self, path: &Path, bytes: &[u8]) -> Result<(), LoadError> {
        if bytes.starts_with(b"bplist") {
            return plist::read(self, path, bytes);
        }
        let text = lossy_text(bytes);
        let start = text.trim_start();
        let is_starling = || matches!(Xml::new(path, start).next(), Ok(Some(root)) if root.name == "TextureAtlas");
        match start.as_bytes() {
            [b'<', ..] if is_starling() => starling::read(self, path, &text_of(path, bytes)?),
            [b'{', ..] if !is_ascii_plist(start) => json::read(self, path, &text_of(path, bytes)?),
            [] => Err(LoadError::invalid(path, "the file is empty")),
            [first, ..] if !b"{<".contains(first) && extension(path) == "json" => {
                json::read(self, path, &text_of(path, bytes)?)
            }
            [b'<' | b'{' | b'(', ..] | [b'/', b'/' | b'*', ..] => {
                plist::read(self, path, text_of(path, bytes)?.as_bytes())
            }
            _ if gdx::has_regions(start) => gdx::read(self, path, &text_of(path, bytes)?),
            _ => Err(LoadError::invalid(
                path,
                "this is not a sprite sheet: it is no property list, JSON, libGDX atlas or Starling XML",
            )),
        }
    }

    /// Reads the image that `file` names, or else the PNG that is named after `file`.
    fn page(
        &mut self,
        file: &Path,
        image: Option<&str>,
        sampler: Sampler,
        is_premultiplied: bool,
    ) -> Result<SpriteTexture, LoadError> {
        let own = format!("{}.png", file.file_stem().unwrap_or_default().to_string_lossy());
        let image = image.filter(|name| !name.is_empty()).unwrap_or(&own);
        let ink = if is_premultiplied { Ink::Premultiplied } else { Ink::Straight };
        let page = self.import.image(file, image, sampler, ink)?;
        self.pages.push(page.clone());
        Ok(page)
    }

    /// Adds a frame that has passed [`check`]. The last of one name counts.
    fn add(&mut self, name: &str, frame: SpriteFrame) -> Result<(), LoadError> {
        let polygon = frame.polygon.as_ref();
        let mesh = polygon.map_or(0, |at| size_of_val(at.corners()) + size_of_val(at.triangles()));
        self.import.assets.spend((FRAME_BYTES + name.len() + mesh) as u64, self.import.file)?;
        if !frame.lies_in_texture() {
            self.outside.get_or_insert_with(|| (name.into(), 0)).1 += 1;
        }
        self.frames.insert(name.into(), frame);
        Ok(())
    }

    fn alias(&mut self, name: &str, frame: SpriteFrame) -> Result<(), LoadError> {
        self.import.assets.spend((FRAME_BYTES + name.len()) as u64, self.import.file)?;
        self.aliases.insert(name.into(), frame);
        Ok(())
    }
}

/// `frame`, or what is wrong with it.
fn check(mut frame: SpriteFrame) -> Result<SpriteFrame, &'static str> {
    // libGDX writes -1 for a side that has no border.
    let Borders { left, top, right, bottom } = &mut frame.borders;
    [left, top, right, bottom].into_iter().for_each(|side| *side = side.max(0.0));
    if frame.size.min(frame.source_size).min_element() < 0.0 {
        return Err("the frame's size is negative");
    }
    let is_finite = frame.is_valid() && frame.pivot.is_none_or(|pivot| pivot.is_finite());
    if is_finite { Ok(frame) } else { Err("the frame's numbers are too large") }
}

/// An old-style property list and JSON both start with a brace, but their first key ends apart.
fn is_ascii_plist(text: &str) -> bool {
    let rest = text[1..].trim_start();
    match rest.strip_prefix('"').and_then(|quoted| quoted.split_once('"')) {
        Some((_, after)) => after.trim_start().starts_with('='),
        None => rest.find(['=', ':']).is_some_and(|at| rest[at..].starts_with('=')),
    }
}
