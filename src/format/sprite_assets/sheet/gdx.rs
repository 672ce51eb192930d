//! libGDX's and Spine's `.atlas`, in the indented form and in that of libGDX 1.9.13 and later.
//!
//! A line without a colon names a page, if it is the first or follows a blank line, or else a
//! region. The lines with a colon that follow it are its fields.

use std::{borrow::Cow, path::Path};

use glam::Vec2;

use super::{Sheet, check};
use crate::draw::{Filter, Mipmaps};
use crate::format::input::LoadError;
use crate::format::sprite_assets::{sampling::Sampler, xml::Tag};
use crate::scene::sprite::{Borders, SpriteFrame, SpriteTexture};

pub(super) fn has_regions(text: &str) -> bool {
    let mut keys = text.split(['\n', '\r']).filter_map(|line| Some(line.split_once(':')?.0.trim()));
    keys.any(|key| matches!(key, "xy" | "bounds"))
}

pub(super) fn read(sheet: &mut Sheet, path: &Path, text: &str) -> Result<(), LoadError> {
    let newline = if text.contains('\n') { '\n' } else { '\r' };
    let mut lines = text.split(newline).map(str::trim).zip(1..).peekable();
    let (mut page, mut is_after_blank) = (None, true);
    while let Some((name, line)) = lines.next() {
        if name.is_empty() || name.contains(':') && page.is_none() {
            is_after_blank = true;
            continue;
        }
        let mut values = Vec::<(Cow<str>, Cow<str>)>::new();
        while let Some((key, value)) = lines.peek().and_then(|(field, _)| field.split_once(':')) {
            values.push((key.trim().into(), value.trim().into()));
            lines.next();
        }
        let tag = Tag { file: path, line, name: name.into(), values, depth: 0 };
        // A stray blank line does not make a page of a region.
        let is_region = tag.text("xy").or(tag.text("bounds")).is_some() || !is_after_blank;
        match &page {
            Some(page) if is_region => region(sheet, &tag, page)?,
            None if is_region => return Err(tag.invalid("a region comes before any page")),
            _ => {
                let is_premultiplied = tag.text("pma") == Some("true");
                page = Some(sheet.page(path, Some(name), sampler(&tag), is_premultiplied)?);
            }
        }
        is_after_blank = false;
    }
    Ok(())
}

/// libGDX's default is `Nearest`.
fn sampler(page: &Tag) -> Sampler {
    let filters = page.text("filter").unwrap_or("Nearest");
    let (min, mag) = filters.split_once(',').unwrap_or((filters, filters));
    let parse = |name: &str| match name.trim() {
        "Nearest" => (Filter::Nearest, Mipmaps::None),
        "MipMapNearestNearest" => (Filter::Nearest, Mipmaps::Nearest),
        "MipMapNearestLinear" => (Filter::Nearest, Mipmaps::Linear),
        "MipMapLinearNearest" => (Filter::Bilinear, Mipmaps::Nearest),
        "MipMap" | "MipMapLinearLinear" => (Filter::Bilinear, Mipmaps::Linear),
        _ => (Filter::Bilinear, Mipmaps::None),
    };
    let ((min_filter, mipmaps), (mag_filter, _)) = (parse(min), parse(mag));
    Sampler { min_filter, mag_filter, mipmaps }
}

fn region(sheet: &mut Sheet, tag: &Tag, page: &SpriteTexture) -> Result<(), LoadError> {
    let pair = |key| Ok::<_, LoadError>(numbers(tag, key)?.map(Vec2::from_array));
    let pairs = |key| {
        let four = numbers(tag, key)?;
        Ok::<_, LoadError>(four.map(|[a, b, c, d]| (Vec2::new(a, b), Vec2::new(c, d))))
    };
    let bounds = pairs("bounds")?.or(pair("xy")?.zip(pair("size")?));
    let (origin, size) = bounds.ok_or_else(|| tag.missing("`bounds`, nor `xy` and `size`"))?;
    let old_form = (pair("offset")?.unwrap_or_default(), pair("orig")?.unwrap_or_default());
    let (from_bottom, whole) = pairs("offsets")?.unwrap_or(old_form);
    let whole = if whole == Vec2::ZERO { size } else { whole };
    let corner = Vec2::new(from_bottom.x, whole.y - from_bottom.y - size.y);
    let mut frame = SpriteFrame::rect(page, origin, size).trimmed(corner, whole);
    // The angle is anticlockwise.
    (frame.rotated, frame.upside_down) = match tag.text("rotate") {
        None | Some("false" | "0") => (false, false),
        Some("true" | "90") => (true, true),
        Some("180") => (false, true),
        Some("270") => (true, false),
        Some(_) => return Err(tag.invalid("rotate must be true, false or a multiple of 90")),
    };
    if let Some([left, right, top, bottom]) = numbers(tag, "split")? {
        frame.borders = Borders { left, top, right, bottom };
    }
    let frame = check(frame).map_err(|cause| tag.invalid(cause))?;
    // The packer took the index from a name such as `walk_3`. The bare name finds the first.
    let Some(index @ 0..) = tag.whole::<i64>("index")? else { return sheet.add(&tag.name, frame) };
    if !sheet.aliases.contains_key(&*tag.name) {
        sheet.alias(&tag.name, frame.clone())?;
    }
    sheet.add(&format!("{}_{index}", tag.name), frame)
}

fn numbers<const N: usize>(tag: &Tag, key: &str) -> Result<Option<[f32; N]>, LoadError> {
    let parse = |text: &str| {
        let parts =
            text.split(',').map(|part| part.trim().parse().ok().filter(|n: &f32| n.is_finite()));
        let numbers =
            parts.take(N + 1).collect::<Option<Vec<_>>>().and_then(|all| all.try_into().ok());
        numbers.ok_or_else(|| {
            tag.invalid(format_args!("{key} must be {N} numbers with commas between"))
        })
    };
    tag.text(key).map(parse).transpose()
}
