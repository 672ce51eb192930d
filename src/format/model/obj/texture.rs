//! A material's `map_Kd` and `map_d` as one texture.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use super::map::Map;
use crate::{
    draw::{Filter, Image, Texture, Wrap},
    format::{
        input::{LoadError, has_alpha_channel},
        model::context::Context,
    },
    scene::Transparency,
};

const PLAIN_LEVELS: [f32; 2] = [0.0, 1.0];

/// A file, the bits of its `-mm` and its `-imfchan`.
type Reading = Option<(PathBuf, [u32; 2], Option<char>)>;
type Loaded<'a> = Option<(&'a Map, (PathBuf, Arc<Image>))>;

/// The images that have been combined, since many materials may name the same two maps.
#[derive(Default)]
pub(super) struct Textures(BTreeMap<[Reading; 2], (Arc<Image>, Transparency)>);

impl Textures {
    /// The texture, and what its alpha means. It is placed as the first map that there is.
    pub fn combine(
        &mut self,
        context: &Context,
        [color, mask]: [Option<&Map>; 2],
    ) -> Result<Option<(Texture, Transparency)>, LoadError> {
        if let Some((color, mask)) = color.zip(mask)
            && color.name != mask.name
            && (color.offset, color.scale) != (mask.offset, mask.scale)
        {
            mask.warn(context, "`map_d` is placed as `map_Kd` is, whatever its `-s` and `-o`");
        }
        let (color, mask) = (load(context, color)?, load(context, mask)?);
        let Some((first, _)) = color.as_ref().or(mask.as_ref()) else { return Ok(None) };
        let key = [&color, &mask].map(|loaded| {
            let (map, (path, _)) = loaded.as_ref()?;
            Some((path.clone(), map.levels.map(f32::to_bits), map.channel))
        });
        let (image, transparency) = match self.0.get(&key) {
            Some(known) => known.clone(),
            None => self.0.entry(key).or_insert(merge(context, &color, &mask)?).clone(),
        };
        let wrap = if first.clamp { Wrap::Clamp } else { Wrap::Repeat };
        Ok(Some((Texture::new(&*first.name, image, Filter::Bilinear, wrap), transparency)))
    }
}

fn load<'a>(context: &Context, map: Option<&'a Map>) -> Result<Loaded<'a>, LoadError> {
    map.map_or(Ok(None), |map| Ok(map.load(context)?.map(|image| (map, image))))
}

/// At least one of the two is there.
fn merge(
    context: &Context,
    color: &Loaded,
    mask: &Loaded,
) -> Result<(Arc<Image>, Transparency), LoadError> {
    if let (Some((Map { levels: PLAIN_LEVELS, .. }, (_, image))), None) = (color, mask) {
        return Ok((image.clone(), Transparency::Opaque));
    }
    let files = [mask, color].into_iter().flatten().map(|(_, file)| file);
    let largest = files.max_by_key(|(_, image)| image.size().pixels());
    let size = largest.map(|(_, image)| image.size()).unwrap_or_default();
    if let Some((path, _)) = largest {
        context.spend(size.pixels() as u64 * 4, path, "")?;
    }
    let mut channel = 'm';
    if let Some((map, (path, image))) = mask {
        // Blender names the colour map twice whenever its alpha is in use, opaque or not.
        let is_color_map = color.as_ref().is_some_and(|(_, (other, _))| other == path);
        let has_alpha = image.pixels().iter().any(|texel| texel[3] != u8::MAX)
            || is_color_map && has_alpha_channel(&context.read_linked(path)?);
        channel = map.channel.unwrap_or(if has_alpha { 'm' } else { 'l' });
    }
    let texel = |image: &Image, x: u32, y: u32| {
        let own = image.size();
        let (x, y) = (x * own.width() / size.width(), y * own.height() / size.height());
        image.get(x, y).unwrap_or_default()
    };
    let image = Image::from_fn(size, |x, y| {
        let [r, g, b, _] = color.as_ref().map_or([u8::MAX; 4], |(map, (_, image))| {
            texel(image, x, y).map(|code| levelled(map, code))
        });
        let alpha = mask.as_ref().map_or(u8::MAX, |(map, (_, image))| {
            levelled(map, scalar(texel(image, x, y), channel))
        });
        [r, g, b, alpha]
    });
    // A leaf is soft only along its edge, and needs no sorting. Glass is soft all over.
    let soft = image.pixels().iter().filter(|texel| (16..240).contains(&texel[3])).count();
    let transparency = match mask {
        None => Transparency::Opaque,
        Some(_) if soft > size.pixels() / 4 => Transparency::Blend,
        Some(_) => Transparency::Cutout { cutoff: 0.5 },
    };
    Ok((Arc::new(image), transparency))
}

fn levelled(Map { levels: [base, gain], .. }: &Map, code: u8) -> u8 {
    (base * 255.0 + gain * f32::from(code) + 0.5) as u8
}

fn scalar([r, g, b, a]: [u8; 4], channel: char) -> u8 {
    match channel {
        'r' => r,
        'g' => g,
        'b' => b,
        'm' => a,
        // Rec. 709's weights, in 256ths.
        _ => ((54 * u32::from(r) + 183 * u32::from(g) + 19 * u32::from(b) + 128) >> 8) as u8,
    }
}
