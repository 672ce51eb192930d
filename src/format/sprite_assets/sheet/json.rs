//! TexturePacker's JSON, as a hash or an array, and what Aseprite, PixiJS and Phaser add to it.

use std::{collections::BTreeSet, path::Path};

use glam::Vec2;

use super::{Sheet, check, fields::Fields, value::Value};
use crate::format::input::{LoadError, text_of};
use crate::format::sprite_assets::sampling::Sampler;
use crate::scene::sprite::{Borders, SpriteFrame, SpriteTexture};

pub(super) fn read(sheet: &mut Sheet, path: &Path, text: &str) -> Result<(), LoadError> {
    let root = Fields { path, place: String::new(), value: &Value::from_json(path, text)? };
    pages(sheet, &root)?;
    // Each file of a pack lists all the others, so their own lists are not followed.
    let (meta, files) = (root.inner("meta"), sheet.import.assets.options.files.clone());
    let mut seen = BTreeSet::from([files.canonical(path).ok()]);
    for name in meta.texts("related_multi_packs")? {
        let read = sheet.import.find(path, name).and_then(|path| {
            if !seen.insert(files.canonical(&path).ok()) {
                return Ok(());
            }
            let value =
                Value::from_json(&path, &text_of(&path, &sheet.import.assets.read(&path)?)?)?;
            pages(sheet, &Fields { path: &path, place: String::new(), value: &value })
        });
        read.map_err(|error| error.within(path, "meta.related_multi_packs"))?;
    }
    Ok(())
}

/// Phaser's form has a list of `textures`, and the others are one page.
fn pages(sheet: &mut Sheet, root: &Fields) -> Result<(), LoadError> {
    let meta = root.inner("meta");
    if root.has("textures") && !root.has("frames") {
        let textures = root.inner("textures").entries();
        return textures
            .iter()
            .try_for_each(|(_, texture)| page(sheet, texture, texture).map(drop));
    }
    let frames = page(sheet, root, &meta)?;
    // Aseprite's slices are named rectangles of the canvas, as its first key has them.
    for (_, slice) in meta.inner("slices").entries() {
        let (Some(name), Some((_, key))) =
            (slice.text("name")?, slice.inner("keys").entries().into_iter().next())
        else {
            continue;
        };
        let canvas = frames.get(key.number("frame")?.unwrap_or(0.0) as usize);
        let (Some(canvas), Some((origin, size))) = (canvas, rect(&key, "bounds")?) else {
            continue;
        };
        let mut frame = canvas.part(origin, size.max(Vec2::ZERO));
        frame.borders = middle(&key, "center", size)?;
        frame.pivot = pair(&key, "pivot", ["x", "y"])?.map(|pivot| upwards(pivot / size));
        sheet.alias(name, check(frame).map_err(|cause| key.invalid(cause))?)?;
    }
    Ok(())
}

/// The frames of `holder`, in order, on the image that `about` describes.
fn page(sheet: &mut Sheet, holder: &Fields, about: &Fields) -> Result<Vec<SpriteFrame>, LoadError> {
    let entries = holder.inner("frames");
    if !matches!(entries.value, Value::Dictionary(_) | Value::Array(_)) {
        return Err(holder.invalid("this is not a sprite sheet: it has no `frames`"));
    }
    let is_premultiplied = about.flag("premultiplyAlpha")?;
    let texture =
        sheet.page(holder.path, about.text("image")?, Sampler::BILINEAR, is_premultiplied)?;
    let mut frames = Vec::new();
    for (key, entry) in entries.entries() {
        let name = key.or(entry.text("filename")?);
        let name = name.ok_or_else(|| entry.error("filename", "is missing"))?;
        frames.push(frame(&entry, &texture)?);
        sheet.add(name, frames[frames.len() - 1].clone())?;
    }
    Ok(frames)
}

fn frame(entry: &Fields, page: &SpriteTexture) -> Result<SpriteFrame, LoadError> {
    let (origin, size) = rect(entry, "frame")?.ok_or_else(|| entry.error("frame", "is missing"))?;
    let corner = pair(entry, "spriteSourceSize", ["x", "y"])?.unwrap_or_default();
    let source_size = pair(entry, "sourceSize", ["w", "h"])?.filter(|&size| size != Vec2::ZERO);
    let mut frame =
        SpriteFrame::rect(page, origin, size).trimmed(corner, source_size.unwrap_or(size));
    (frame.rotated, frame.polygon) = (entry.flag("rotated")?, entry.polygon()?);
    frame.pivot =
        pair(entry, "anchor", ["x", "y"])?.or(pair(entry, "pivot", ["x", "y"])?).map(upwards);
    let sides = entry.inner("borders");
    let side = |key| sides.number(key).map(Option::unwrap_or_default);
    frame.borders = match entry.has("borders") {
        true => Borders {
            left: side("left")?,
            top: side("top")?,
            right: side("right")?,
            bottom: side("bottom")?,
        },
        false => middle(entry, "scale9Borders", frame.source_size)?,
    };
    check(frame).map_err(|cause| entry.invalid(cause))
}

/// The borders around the rectangle under `key`.
fn middle(entry: &Fields, key: &str, whole: Vec2) -> Result<Borders, LoadError> {
    Ok(rect(entry, key)?
        .map(|(origin, size)| Borders::around(origin, size, whole))
        .unwrap_or_default())
}

fn upwards(pivot: Vec2) -> Vec2 {
    Vec2::new(pivot.x, 1.0 - pivot.y)
}

fn rect(entry: &Fields, key: &str) -> Result<Option<(Vec2, Vec2)>, LoadError> {
    Ok(pair(entry, key, ["x", "y"])?.zip(pair(entry, key, ["w", "h"])?))
}

fn pair(entry: &Fields, key: &str, [x, y]: [&str; 2]) -> Result<Option<Vec2>, LoadError> {
    if !entry.has(key) {
        return Ok(None);
    }
    let inner = entry.inner(key);
    let needed = |key| inner.number(key)?.ok_or_else(|| inner.error(key, "is missing"));
    Ok(Some(Vec2::new(needed(x)?, needed(y)?)))
}
