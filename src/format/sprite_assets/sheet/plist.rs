//! Cocos2D's sprite sheets, formats 0 to 3.

use std::path::Path;

use glam::Vec2;

use super::{Sheet, check, fields::Fields, value::Value};
use crate::format::input::{ErrorKind, LoadError};
use crate::format::sprite_assets::sampling::Sampler;
use crate::scene::sprite::{SpriteFrame, SpriteTexture};

pub(super) fn read(sheet: &mut Sheet, path: &Path, bytes: &[u8]) -> Result<(), LoadError> {
    let root = Fields { path, place: String::new(), value: &Value::from_plist(path, bytes)? };
    let (frames, metadata) = (root.inner("frames"), root.inner("metadata"));
    if !matches!(frames.value, Value::Dictionary(_)) {
        return Err(root.invalid("this is not a sprite sheet: it has no `frames` dictionary"));
    }
    let format = metadata.number("format")?.unwrap_or(0.0);
    let Some(format) = (0..=3).find(|&known| f32::from(known) == format) else {
        let cause = format!("sheet format {format} is not one of 0, 1, 2 and 3");
        return Err(LoadError::new(ErrorKind::Unsupported, path, cause).at("metadata.format"));
    };
    let (image, is_premultiplied) =
        (metadata.text("textureFileName")?, metadata.flag("premultiplyAlpha")?);
    let page = sheet.page(path, image, Sampler::BILINEAR, is_premultiplied)?;
    let mut incomplete = Vec::new();
    for (name, entry) in frames.entries() {
        let (name, frame) = (name.unwrap_or_default(), frame(&entry, format, &page)?);
        if entry.has("triangles") && frame.polygon.is_none() {
            incomplete.push(name);
        }
        entry
            .texts("aliases")?
            .into_iter()
            .try_for_each(|alias| sheet.alias(alias, frame.clone()))?;
        sheet.add(name, frame)?;
    }
    if let Some(first) = incomplete.first() {
        let count = incomplete.len();
        sheet.warnings.push(format!(
            "{count} frames, first {first:?}, are polygons without vertices, and are drawn as rectangles"
        ));
    }
    Ok(())
}

fn frame(entry: &Fields, format: u8, page: &SpriteTexture) -> Result<SpriteFrame, LoadError> {
    let missing = |key| entry.error(key, format!("is missing; format {format} needs it"));
    let pair = |key| Ok::<_, LoadError>(entry.braced(key)?.map(Vec2::from_array));
    let rect = |key| {
        let [x, y, width, height] = entry.braced(key)?.ok_or_else(|| missing(key))?;
        Ok::<_, LoadError>((Vec2::new(x, y), Vec2::new(width, height)))
    };
    let ((origin, size), offset, source_size, rotated) = match format {
        0 => {
            let needed = |key| entry.number(key)?.ok_or_else(|| missing(key));
            let or_zero = |key| entry.number(key).map(Option::unwrap_or_default);
            let origin = Vec2::new(needed("x")?, needed("y")?);
            let size = Vec2::new(needed("width")?, needed("height")?);
            let offset = Vec2::new(or_zero("offsetX")?, or_zero("offsetY")?);
            let source = Vec2::new(or_zero("originalWidth")?, or_zero("originalHeight")?);
            ((origin, size), Some(offset), Some(source.abs()), false)
        }
        1 | 2 => {
            let rotated = format == 2 && entry.flag("rotated")?;
            (rect("frame")?, pair("offset")?, pair("sourceSize")?, rotated)
        }
        _ => {
            let (origin, stored) = rect("textureRect")?;
            let region = (origin, pair("spriteSize")?.unwrap_or(stored));
            let rotated = entry.flag("textureRotated")?;
            (region, pair("spriteOffset")?, pair("spriteSourceSize")?, rotated)
        }
    };
    // Old packers leave the source size out, or at zero, for a frame that they did not trim.
    let source_size = source_size.filter(|&source| source != Vec2::ZERO).unwrap_or(size);
    check(SpriteFrame {
        rotated,
        offset: offset.unwrap_or_default(),
        source_size,
        pivot: pair("anchor")?,
        polygon: entry.polygon()?,
        ..SpriteFrame::rect(page, origin, size)
    })
    .map_err(|cause| entry.invalid(cause))
}
