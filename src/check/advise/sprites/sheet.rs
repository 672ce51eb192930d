//! A new sprite sheet: a PNG, and TexturePacker's JSON for it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use glam::Vec2;
use serde_json::{Value, json};

use crate::draw::{Color, ColorSpace, Image, Size, Texture, Wrap};
use crate::format::json_text::readable;
use crate::format::output::{Compression, encode_png};
use crate::format::scene_file::write::number;
use crate::scene::sprite::{Borders, SpriteFrame};

/// The longest side, which nearly every GPU allows.
const MAX_SIDE: i32 = 4096;
/// The texels around a frame that come with it, since a filter reads past its edge.
const BORDER: i32 = 2;

/// A rectangle of a texture, its border included.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Region {
    /// The texture's address, which only tells regions apart.
    texture: usize,
    corner: [i32; 2],
    size: [i32; 2],
    upside_down: bool,
}

pub(super) struct Sheet {
    pub size: Size,
    /// The description's path from the scene and its bytes, and then the image's.
    pub files: [(String, Arc<[u8]>); 2],
    /// For each frame that was given, whether there was room for it.
    pub holds: Vec<bool>,
}

impl Region {
    /// `None` if it could never fit.
    fn of(frame: &SpriteFrame) -> Option<Self> {
        let (min, max) = (frame.origin.floor(), (frame.origin + stored_size(frame)).ceil());
        let is_near = min.abs().max(max.abs()).max_element() <= (1 << 20) as f32;
        let (corner, size) = is_near.then(|| {
            (
                min.to_array().map(|at| at as i32 - BORDER),
                (max - min).to_array().map(|side| side as i32 + 2 * BORDER),
            )
        })?;
        let (texture, upside_down) = (Arc::as_ptr(&frame.texture.0).addr(), frame.upside_down);
        let region = Self { texture, corner, size, upside_down };
        size.iter().all(|&side| side <= MAX_SIDE).then_some(region)
    }
}

/// Packs named frames, of which none is a polygon.
pub(super) fn pack(frames: &[(String, SpriteFrame)], space: ColorSpace) -> Option<Sheet> {
    let mut places = BTreeMap::new();
    let regions = frames.iter().filter_map(|(_, frame)| Some((Region::of(frame)?, frame)));
    let mut regions: Vec<_> =
        regions.filter(|&(region, _)| places.insert(region, None).is_none()).collect();
    regions.sort_by_key(|(region, _)| Reverse(region.size[1]));
    let (corners, size) =
        shelve(&regions.iter().map(|(region, _)| region.size).collect::<Vec<_>>())?;

    let mut pixels = vec![[0; 4]; size.pixels()];
    for (&(region, frame), corner) in regions.iter().zip(corners) {
        let Some([left, top]) = corner else { continue };
        let [width, height] = region.size;
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            let from = if region.upside_down { [width - 1 - x, height - 1 - y] } else { [x, y] };
            let texel =
                texel(frame.texture.texture(), [0, 1].map(|at| region.corner[at] + from[at]));
            pixels[((top + y) * size.width() as i32 + left + x) as usize] = straight(texel, space);
        }
        places.insert(region, corner);
    }
    let png = encode_png(&Image::new(size, pixels).ok()?, false, Compression::Fast);

    let describe = |(name, frame): &(String, SpriteFrame)| {
        let region = Region::of(frame)?;
        let mut inside = frame.origin - vector(region.corner);
        if region.upside_down {
            inside = vector(region.size) - inside - stored_size(frame);
        }
        Some((name.clone(), description(frame, vector(places[&region]?) + inside)))
    };
    let described: Vec<_> = frames.iter().map(describe).collect();
    let holds = described.iter().map(Option::is_some).collect();
    let described: Value = described.into_iter().flatten().collect();
    // A name that follows from the content never replaces a sheet that another scene uses.
    let mut hasher = DefaultHasher::new();
    (&png, described.to_string()).hash(&mut hasher);
    let stem = format!("sheet-{:08x}", hasher.finish() as u32);
    let meta = json!({ "app": "refrast", "image": format!("{stem}.png"), "size": { "w": size.width(), "h": size.height() } });
    let text = readable(&json!({ "frames": described, "meta": meta }));
    let files = [("json", text.into_bytes()), ("png", png)];
    let files =
        files.map(|(extension, bytes)| (format!("assets/{stem}.{extension}"), bytes.into()));
    Some(Sheet { size, files, holds })
}

/// The corners of rectangles in rows, tallest first, and the size that holds them. Its sides are
/// powers of two, so that dividing by them loses no bits.
fn shelve(sizes: &[[i32; 2]]) -> Option<(Vec<Option<[i32; 2]>>, Size)> {
    let area: i64 = sizes.iter().map(|&[across, down]| i64::from(across * down)).sum();
    let square = area.isqrt().min(MAX_SIDE.into()) as i32;
    let width = (sizes.iter().map(|size| size[0]).max()?.max(square) as u32).next_power_of_two();
    let (mut next, mut bottom) = ([0, 0], 0);
    let mut place = |&[across, down]: &[i32; 2]| {
        let [x, y] = if next[0] + across > width as i32 { [0, bottom] } else { next };
        (y + down <= MAX_SIDE).then(|| {
            (next, bottom) = ([x + across, y], bottom.max(y + down));
            [x, y]
        })
    };
    let corners = sizes.iter().map(&mut place).collect();
    Some((corners, Size::new(width, (bottom as u32).next_power_of_two()).ok()?))
}

fn vector(texels: [i32; 2]) -> Vec2 {
    texels.map(|along| along as f32).into()
}

fn stored_size(frame: &SpriteFrame) -> Vec2 {
    if frame.rotated { Vec2::new(frame.size.y, frame.size.x) } else { frame.size }
}

fn texel(texture: &Texture, [x, y]: [i32; 2]) -> [u8; 4] {
    let wrapped = |at: i32, count: u32, wrap| {
        let count = count as i32;
        let inside = match wrap {
            Wrap::Clamp => at.clamp(0, count - 1),
            Wrap::Repeat => at.rem_euclid(count),
            Wrap::Mirror => at.rem_euclid(2 * count).min((-1 - at).rem_euclid(2 * count)),
        };
        inside as u32
    };
    let size = texture.image.size();
    let (x, y) =
        (wrapped(x, size.width(), texture.wrap_u), wrapped(y, size.height(), texture.wrap_v));
    texture.image.get(x, y).unwrap_or_default()
}

/// The codes that loading premultiplies to these.
fn straight(texel: [u8; 4], space: ColorSpace) -> [u8; 4] {
    if matches!(texel, [.., 0 | u8::MAX]) {
        return texel;
    }
    let Color { r, g, b, a } = space.color(texel);
    space.codes(Color::new(r / a, g / a, b / a, a))
}

fn description(frame: &SpriteFrame, origin: Vec2) -> Value {
    let rect = |corner: Vec2| {
        let [x, y, w, h] = [corner.x, corner.y, frame.size.x, frame.size.y].map(number);
        json!({ "x": x, "y": y, "w": w, "h": h })
    };
    let trim = frame.offset * Vec2::new(1.0, -1.0) + (frame.source_size - frame.size) * 0.5;
    let mut entry = json!({
        "frame": rect(origin),
        "rotated": frame.rotated,
        "trimmed": frame.source_size != frame.size,
        "spriteSourceSize": rect(trim),
        "sourceSize": { "w": number(frame.source_size.x), "h": number(frame.source_size.y) },
    });
    if let Some(pivot) = frame.pivot {
        entry["pivot"] = json!({ "x": number(pivot.x), "y": number(1.0 - pivot.y) });
    }
    if frame.borders != Borders::default() {
        let Borders { left, top, right, bottom } = frame.borders;
        let [left, top, right, bottom] = [left, top, right, bottom].map(number);
        entry["borders"] = json!({ "left": left, "top": top, "right": right, "bottom": bottom });
    }
    entry
}
