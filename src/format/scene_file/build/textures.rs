//! Textures and materials.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::budget::Cost;
use super::builder::{Builder, NamedBy};
use crate::draw::{Image, Shading, Size, Surface, Wrap};
use crate::format::input::{decode_image, image_size};
use crate::format::scene_file::json::{At, Offset, OrFault, Result, excerpt};
use crate::format::scene_file::spec::asset::{Art, Picture, Texture};
use crate::format::scene_file::spec::{material, value::Ref};
use crate::scene::sprite::SpriteTexture;
use crate::scene::{Material, Transparency};

impl<'a> Builder<'a> {
    pub fn define_texture(&mut self, name: &Ref, spec: &'a Texture) -> Result<()> {
        let image = self.image(spec)?;
        if let Some(size) = spec.size.filter(|size| size.0 != image.size()) {
            return size.at.fail(format_args!("the image is {}, not {}", image.size(), size.0));
        }
        let texture = spec.sampler.texture(name, image, Wrap::Repeat);
        self.library.textures.insert(name, (Arc::new(texture), spec))
    }

    /// The premultiplied form of a texture, which is the same one every time.
    pub fn sprite_texture(&mut self, name: &Ref) -> Result<SpriteTexture> {
        if let Some(texture) = self.library.sprite_textures.get(&name.value) {
            return Ok(texture.clone());
        }
        let (straight, spec) = self.library.textures.get(name)?.clone();
        let texture = spec.sampler.texture(name, straight.image.clone(), Wrap::Clamp);
        self.spend_pixels(texture.image.size(), name.at)?;
        let plain = texture.min_filter == texture.mag_filter
            && [texture.wrap_u, texture.wrap_v] == [Wrap::Clamp; 2];
        let texture = match &spec.picture {
            // As in Cocos2D, one file is one texture, so it batches with a sheet or font on it.
            Some(Picture::File(file)) if plain => {
                let path = self.path(file)?;
                self.library.sprite_assets.texture(&path, texture.min_filter).named_by(file)?
            }
            _ => SpriteTexture::new(texture, self.space()),
        };
        self.library.sprite_textures.insert(name.value.clone(), texture.clone());
        Ok(texture)
    }

    pub fn define_material(&mut self, name: &Ref, spec: &material::Material) -> Result<()> {
        let (space, shading) = (self.space(), spec.shading.0);
        let texture = self.library.textures.optional(&spec.texture)?;
        let shine = if shading == Shading::Phong { 0.5 } else { 0.0 };
        let mut material = Material {
            name: name.as_str().into(),
            color: spec.color.in_space(space),
            texture: texture.map(|(texture, _)| texture),
            pbr: None,
            surface: Surface {
                shading,
                facing: spec.facing.0,
                diffuse: spec.diffuse.0,
                specular: spec.specular.map_or(shine, |specular| specular.0),
                shininess: spec.shininess,
                emissive: spec.emissive.rgb(space),
            },
            transparency: transparency(spec)?,
            texel_alpha_threshold: spec.texel_alpha_threshold.map(|threshold| threshold.0),
            blend: spec.blend.0,
            cull: spec.cull.0,
            sort: spec.sort.0,
            render_order: spec.render_order,
            billboard: spec.billboard.0,
            fogless: spec.fogless,
            visible: spec.visible,
        };
        if let Some(key) = spec.color_key {
            let Some(texture) = &material.texture else {
                return key.at.fail("a colour key needs a `texture`");
            };
            self.spend_pixels(texture.image.size(), key.at)?;
            let [r, g, b, _] = key.codes(space);
            material.set_color_key([r, g, b]);
        }
        self.library.materials.insert(name, Arc::new(material))
    }

    fn spend_pixels(&mut self, size: Size, at: Offset) -> Result<()> {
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
        let size = image_size(&bytes).map_err(|error| error.in_file(&path)).named_by(file)?;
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

fn transparency(spec: &material::Material) -> Result<Transparency> {
    match (spec.transparency.map(|mode| mode.0), spec.alpha_cutoff) {
        (mode, None) => Ok(mode.unwrap_or_default()),
        (None | Some(Transparency::Cutout { .. }), Some(cutoff)) => {
            Ok(Transparency::Cutout { cutoff: cutoff.0 })
        }
        (Some(_), Some(cutoff)) => cutoff.at.fail("`alpha_cutoff` goes with `cutout` only"),
    }
}
