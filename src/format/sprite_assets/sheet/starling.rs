//! Starling's and Sparrow's XML, which Adobe Animate and Kenney's packs use too.

use std::path::Path;

use glam::Vec2;

use super::{Sheet, check};
use crate::format::input::LoadError;
use crate::format::sprite_assets::sampling::Sampler;
use crate::format::sprite_assets::xml::{Tag, Xml};
use crate::scene::sprite::{SpriteFrame, SpriteTexture};

pub(super) fn read(sheet: &mut Sheet, path: &Path, text: &str) -> Result<(), LoadError> {
    let mut xml = Xml::new(path, text);
    let Some(root) = xml.next()? else { return Ok(()) };
    // Starling never reads `imagePath`, so it goes stale when both files are renamed.
    let own = format!("{}.png", path.file_stem().unwrap_or_default().to_string_lossy());
    let is_stale = |image: &str| sheet.import.lacks(path, image) && !sheet.import.lacks(path, &own);
    let image = root.text("imagePath").filter(|image| !is_stale(image));
    let mut next = xml.child(&root)?;
    if let Some(other) = next.as_ref().filter(|tag| tag.name == "sprite") {
        return Err(other.invalid("this is not Starling's XML, whose frames are `SubTexture`s"));
    }
    let page = sheet.page(path, image, Sampler::BILINEAR, false)?;
    // Animate gives a pivot only to the first of an animation's numbered frames.
    let (mut animation, mut pivot) = (String::new(), None);
    while let Some(tag) = next {
        if tag.name == "SubTexture" {
            let name = tag.needed_text("name")?;
            let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
            pivot = pair(&tag, ["pivotX", "pivotY"])?.or(pivot.filter(|_| stem == animation));
            stem.clone_into(&mut animation);
            sheet.add(name, frame(&tag, &page, pivot)?)?;
        }
        next = xml.child(&root)?;
    }
    Ok(())
}

fn frame(tag: &Tag, page: &SpriteTexture, pivot: Option<Vec2>) -> Result<SpriteFrame, LoadError> {
    let needed = |key| Ok::<_, LoadError>(tag.number(key)?.ok_or_else(|| tag.missing(key))? as f32);
    let (origin, width, height) =
        (Vec2::new(needed("x")?, needed("y")?), needed("width")?, needed("height")?);
    let rotated = matches!(tag.text("rotated"), Some("true" | "True" | "TRUE" | "1"));
    let size = if rotated { Vec2::new(height, width) } else { Vec2::new(width, height) };
    let mut frame = SpriteFrame { rotated, ..SpriteFrame::rect(page, origin, size) };
    if let Some(whole) =
        pair(tag, ["frameWidth", "frameHeight"])?.filter(|size| size.min_element() > 0.0)
    {
        frame = frame.trimmed(-pair(tag, ["frameX", "frameY"])?.unwrap_or_default(), whole);
    }
    let share = pivot.map(|pivot| pivot / frame.source_size).filter(|share| share.is_finite());
    frame.pivot = share.map(|share| Vec2::new(share.x, 1.0 - share.y));
    check(frame).map_err(|cause| tag.invalid(cause))
}

/// `None` if both are absent. Otherwise an absent one is zero.
fn pair(tag: &Tag, [x, y]: [&str; 2]) -> Result<Option<Vec2>, LoadError> {
    let (x, y) = (tag.number(x)?, tag.number(y)?);
    Ok(x.or(y).map(|_| Vec2::new(x.unwrap_or(0.0) as f32, y.unwrap_or(0.0) as f32)))
}
