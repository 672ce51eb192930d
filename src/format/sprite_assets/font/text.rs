//! BMFont's text and XML forms.
//!
//! Tools other than AngelCode's add keys (`letter="""`), write fractions, miscount, and name their
//! face in any encoding. None of that affects a glyph, so only the keys that do are looked at.

use std::{borrow::Cow, path::Path};

use super::{Char, FontFile, charset};
use crate::format::input::{LoadError, escaped, unmarked};
use crate::format::sprite_assets::xml::{Tag, Xml};

pub(super) fn parse(path: &Path, bytes: &[u8]) -> Result<FontFile, LoadError> {
    let bytes = unmarked(bytes);
    let (text, mut file) = (escaped(&bytes), FontFile::default());
    if text.trim_start().starts_with('<') {
        let mut xml = Xml::new(path, &text);
        while let Some(tag) = xml.next()? {
            add(&mut file, &tag)?;
        }
        return Ok(file);
    }
    for (text, line) in text.lines().flat_map(|line| line.split('\r')).zip(1..) {
        let (name, rest) = text.trim_start().split_once(char::is_whitespace).unwrap_or_default();
        add(
            &mut file,
            &Tag { file: path, line, name: name.into(), values: values(rest), depth: 0 },
        )?;
    }
    Ok(file)
}

/// Each `key=value` and `key="value"`. A quoted value ends at a quote that ends a word.
fn values(mut rest: &str) -> Vec<(Cow<'_, str>, Cow<'_, str>)> {
    const MOST_KEYS: usize = 64;
    let mut values = Vec::new();
    while let Some((before, after)) = rest.split_once('=').filter(|_| values.len() < MOST_KEYS) {
        let (key, after) = (before.split_whitespace().next_back(), after.trim_start());
        let ends_word = |text: &str| text.chars().next().is_none_or(char::is_whitespace);
        let value;
        (value, rest) = match after.strip_prefix('"') {
            Some(quoted) => (quoted.match_indices('"'))
                .map(|(at, _)| (&quoted[..at], &quoted[at + 1..]))
                .find(|(_, rest)| ends_word(rest))
                .unwrap_or((quoted, "")),
            None => after.split_once(char::is_whitespace).unwrap_or((after, "")),
        };
        values.push((key.unwrap_or_default().into(), value.into()));
    }
    values
}

fn add(file: &mut FontFile, tag: &Tag) -> Result<(), LoadError> {
    // -1 is the glyph for unknown characters, which Cocos2D does not use.
    let id = |key| match tag.number(key)? {
        Some(-1.0) => Ok(u32::MAX),
        _ => tag.needed_whole(key),
    };
    match &*tag.name {
        "info" => {
            let is_zero = |key| tag.number(key) == Ok(Some(0.0));
            file.charset =
                tag.text("charset").filter(|_| is_zero("unicode")).and_then(charset::find);
            file.lacks_outline = is_zero("outline");
        }
        "common" => {
            file.line_height = Some(tag.needed_whole("lineHeight")?);
            file.packed = tag.number("packed")?.is_some_and(|packed| packed != 0.0);
            let keys = ["redChnl", "greenChnl", "blueChnl", "alphaChnl"];
            for (channel, key) in file.channels.iter_mut().zip(keys) {
                *channel = tag.whole(key).ok().flatten().unwrap_or_default();
            }
        }
        "page" => {
            let (id, name) = (tag.whole("id")?, tag.needed_text("file")?);
            let id = id.unwrap_or(file.pages.len() as u16);
            if file.pages.insert(id, name.to_owned()).is_some_and(|earlier| earlier != name) {
                return Err(tag.invalid(format_args!("page {id} is listed twice")));
            }
        }
        "char" if id("id")? != u32::MAX => {
            let place = |key| tag.needed_whole(key);
            file.chars.push(Char {
                id: id("id")?,
                rect: [place("x")?, place("y")?, place("width")?, place("height")?],
                offset: [tag.needed_whole("xoffset")?, tag.needed_whole("yoffset")?],
                advance: tag.needed_whole("xadvance")?,
                page: tag.whole("page")?.unwrap_or_default(),
                channel_bits: tag.whole("chnl")?.unwrap_or_default(),
            });
        }
        "kerning" => {
            file.kernings.push(([id("first")?, id("second")?], tag.needed_whole("amount")?))
        }
        _ => {}
    }
    Ok(())
}
