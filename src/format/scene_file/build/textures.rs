//! Textures.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::budget::Cost;
use super::builder::{Builder, NamedBy};
use crate::draw::{self, Filter, Image, Mipmaps, Size, Texels, Wrap};
use crate::format::input::{decode_image, measure_image};
use crate::format::scene_file::json::{At, Offset, OrFault, Result, excerpt};
use crate::format::scene_file::spec::asset::{Art, Bits, Picture, Texture};
use crate::format::scene_file::spec::value::Ref;
use crate::format::sprite_assets::Sampling;
use crate::raster::fixed::{expand, from_codes};
use crate::scene::sprite::SpriteTexture;
use crate::scene::{Mesh, Part};

/// An entry of `textures`, in the forms that materials take it in.
#[derive(Clone)]
pub struct NamedTexture<'a> {
    pub color: Arc<draw::Texture>,
    /// The same image, never decoded from sRGB.
    pub data: Arc<draw::Texture>,
    pub spec: &'a Texture,
}

impl<'a> Builder<'a> {
    pub fn define_texture(&mut self, name: &Ref, spec: &'a Texture) -> Result<()> {
        let mut image = self.image(spec)?;
        if spec.format.0 == Bits::Rgb565 {
            self.spend_pixels(image.size(), spec.at)?;
            let texels = image.pixels().iter().map(rounded_to_rgb565).collect();
            image = Arc::new(Image::new(image.size(), texels).or_fault(spec.at)?);
        }
        if let Some(size) = spec.size.filter(|size| size.0 != image.size()) {
            return size.at.fail(format_args!("the image is {}, not {}", image.size(), size.0));
        }
        let bilinear = self.spec.jet.as_ref().is_none_or(|jet| jet.config.bilinear.0);
        let color =
            Arc::new(filtered(spec, spec.sampler.texture(name, image, Wrap::Repeat), bilinear));
        self.budget.spend(Cost::Bytes, mipmap_bytes(color.image.size(), color.mipmaps), spec.at)?;
        let data = Arc::new(draw::Texture { texels: Texels::Data, ..(*color).clone() });
        self.library.textures.insert(name, NamedTexture { color, data, spec })
    }

    /// The premultiplied form of a texture, which is the same one every time.
    pub fn sprite_texture(&mut self, name: &Ref) -> Result<SpriteTexture> {
        if let Some(texture) = self.library.sprite_textures.get(&name.value) {
            return Ok(texture.clone());
        }
        let NamedTexture { color: straight, spec, .. } = self.library.textures.get(name)?.clone();
        let texture = spec.sampler.texture(name, straight.image.clone(), Wrap::Clamp);
        let texture = filtered(spec, texture, !self.terms.is_jet());
        let size = texture.image.size();
        let plain = spec.format.0 == Bits::Rgba8
            && texture.min_filter == texture.mag_filter
            && [texture.wrap_u, texture.wrap_v] == [Wrap::Clamp; 2];
        let texture = match &spec.picture {
            // As in Cocos2D, one file is one texture, so it batches with a sheet or font on it.
            Some(Picture::File(file)) if plain => {
                let path = self.path(file)?;
                let sampling =
                    Sampling { filter: Some(texture.min_filter), mipmaps: Some(texture.mipmaps) };
                self.library.sprite_assets.texture(&path, sampling).named_by(file)?
            }
            _ => {
                self.spend_pixels(size, name.at)?;
                SpriteTexture::new(texture, self.space())
            }
        };
        self.spend_on_sprite_assets(name.at)?;
        self.library.sprite_textures.insert(name.value.clone(), texture.clone());
        Ok(texture)
    }

    /// Charges what sheets, fonts and maps have read since it was last called.
    pub fn spend_on_sprite_assets(&mut self, at: Offset) -> Result<()> {
        let all = self.library.sprite_assets.decoded_bytes();
        let charged = std::mem::replace(&mut self.library.sprite_asset_bytes, all);
        self.budget.spend(Cost::Bytes, all.saturating_sub(charged), at)
    }

    /// Charges the images that came with a model file's mesh.
    pub fn spend_textures_of(&mut self, mesh: &Mesh, at: Offset) -> Result<()> {
        let mut seen = BTreeSet::new();
        for material in mesh.parts().iter().filter_map(Part::material) {
            let maps = material.pbr.iter().flat_map(|pbr| pbr.maps()).map(|(_, map)| &map.texture);
            for texture in maps.chain(&material.texture) {
                if seen.insert(Arc::as_ptr(&texture.image)) {
                    let size = texture.image.size();
                    self.spend_pixels(size, at)?;
                    self.budget.spend(Cost::Bytes, mipmap_bytes(size, texture.mipmaps), at)?;
                }
            }
        }
        Ok(())
    }

    pub fn spend_pixels(&mut self, size: Size, at: Offset) -> Result<()> {
        self.budget.spend(Cost::Bytes, size.pixels() as u64 * 4, at)
    }

    fn image(&mut self, spec: &Texture) -> Result<Arc<Image>> {
        let space = self.space();
        let size = spec.size.map(|size| size.0);
        let size = size.ok_or_else(|| spec.at.fault("the key `size` is missing"));
        Ok(Arc::new(match &spec.picture {
            Some(Picture::File(file)) => return self.image_file(file),
            Some(Picture::Pixels(pixels)) => {
                let codes = pixels.iter().map(|color| color.codes(space)).collect();
                Image::new(size?, codes).or_fault(pixels.at)?
            }
            Some(Picture::Checker(checker)) => {
                let (size, [width, height]) = (size?, checker.cell.0);
                let colors = checker.colors.map(|color| color.codes(space));
                self.spend_pixels(size, spec.at)?;
                Image::from_fn(size, |x, y| colors[(x / width.0 + y / height.0) as usize % 2])
            }
            Some(Picture::Art(art)) => self.art(art)?,
            None => return spec.at.fail("the texture has no image"),
        }))
    }

    fn image_file(&mut self, file: &Ref) -> Result<Arc<Image>> {
        let path = self.path(file)?;
        if let Some(image) = self.library.images.get(&path) {
            return Ok(image.clone());
        }
        let bytes = self.options.read(&path).named_by(file)?;
        let size = measure_image(&path, &bytes).named_by(file)?;
        self.spend_pixels(size, file.at)?;
        let image = decode_image(&bytes).map_err(|error| error.in_file(&path)).named_by(file)?;
        Ok(self.library.images.entry(path).or_insert(Arc::new(image)).clone())
    }

    fn art(&mut self, Art { palette, rows, .. }: &Art) -> Result<Image> {
        let mut codes = BTreeMap::new();
        for (key, color) in &palette.0 {
            let character = key.parse::<char>();
            let character =
                character.map_err(|_| key.at.fault("a palette key is one character"))?;
            codes.insert(character, color.codes(self.space()));
        }
        let width = rows.first().map_or(0, |row| row.chars().count());
        let size = Size::new(width as u32, rows.len() as u32).or_fault(rows.at)?;
        self.spend_pixels(size, rows.at)?;
        let mut pixels = Vec::new();
        for At { value: row, at } in rows.iter() {
            if row.chars().count() != width {
                return at.fail(format_args!("expected {width} characters, as in the first row"));
            }
            for character in row.chars() {
                pixels.push(*codes.get(&character).ok_or_else(|| {
                    let character = excerpt(&character.to_string());
                    at.fault(format_args!("`{character}` is not in the palette"))
                })?);
            }
        }
        Image::new(size, pixels).or_fault(rows.at)
    }
}

fn rounded_to_rgb565(&[r, g, b, alpha]: &[u8; 4]) -> [u8; 4] {
    let [r, g, b] = expand(from_codes([r, g, b]));
    if alpha < 128 { [0; 4] } else { [r, g, b, u8::MAX] }
}

/// A texture whose filters, where the file gives none, are bilinear or else nearest.
fn filtered(
    Texture { sampler, .. }: &Texture,
    mut texture: draw::Texture,
    bilinear: bool,
) -> draw::Texture {
    if !bilinear && sampler.filter.is_none() {
        texture.min_filter = sampler.min_filter.map_or(Filter::Nearest, |filter| filter.0);
        texture.mag_filter = sampler.mag_filter.map_or(Filter::Nearest, |filter| filter.0);
    }
    texture
}

/// The smaller copies of an image add a third to it.
pub fn mipmap_bytes(size: Size, mipmaps: Mipmaps) -> u64 {
    if mipmaps == Mipmaps::None { 0 } else { size.pixels() as u64 * 4 / 3 }
}
