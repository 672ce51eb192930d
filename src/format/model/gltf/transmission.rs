//! `KHR_materials_transmission` as blending, so that glass does not hide what is inside it.

use std::sync::Arc;

use super::{
    file::File,
    json::{self, TextureUse},
    material::unit,
    texture::Textures,
    uv::{UvLayout, UvSource},
};
use crate::{
    draw::{Image, Size, Texels, Texture},
    format::{input::LoadError, model::context::image_bytes},
    scene::{Material, Transparency},
};

/// The opacity of the clearest glass. Blending fades highlights too, so with none it would vanish.
const GLASS_OPACITY: f32 = 0.25;

/// Lowers the alpha of a material that has its base colour by as much as it transmits. Metal
/// transmits nothing. Where textures say how much, that goes into a copy of the base texture.
pub(super) fn blend(
    file: &File,
    textures: &mut Textures,
    json: &json::Material,
    at: &str,
    material: &mut Material,
    uvs: &mut UvLayout,
) -> Result<(), LoadError> {
    let Some(extension) = &json.extensions.transmission else { return Ok(()) };
    let base = &json.pbr_metallic_roughness;
    let (transmission, metallic) =
        (unit(Some(extension.transmission_factor)), unit(base.metallic_factor));
    if transmission == 0.0 || (metallic == 1.0 && base.metallic_roughness_texture.is_none()) {
        return Ok(());
    }
    file.warn(at, "KHR_materials_transmission is drawn as blending, without refraction or blur");

    // Only a texture at the base colour's coordinates can be worked into it.
    let mut aligned = |usage: &Option<Box<TextureUse>>| {
        let Some(usage) = usage else { return Ok(None) };
        let source = UvSource::new(file, usage, at)?;
        if uvs.needed().next().is_none() {
            *uvs = UvLayout::with_base(source);
        }
        match uvs.needed().next() == Some(source) {
            true => textures.get_map(file, usage.index, Texels::Data, at),
            false => Ok(None),
        }
    };
    let clear = aligned(&extension.transmission_texture)?;
    let metal = if metallic > 0.0 { aligned(&base.metallic_roughness_texture)? } else { None };
    let is_metal_unknown = metal.is_none() && base.metallic_roughness_texture.is_some();
    let metallic = if is_metal_unknown { 0.0 } else { metallic };
    let (mode, factor) = (material.transparency, material.color.a);
    let opacity = |alpha: f32, clear: f32, metal: f32| {
        let coverage = match mode {
            Transparency::Cutout { cutoff } => f32::from(alpha * factor >= cutoff),
            Transparency::Blend => alpha * factor,
            _ => 1.0,
        };
        coverage * (1.0 - (1.0 - GLASS_OPACITY) * transmission * clear * (1.0 - metallic * metal))
    };

    material.transparency = Transparency::Blend;
    let all = [&material.texture, &clear, &metal];
    let sizes = all.iter().copied().flatten().map(|texture| texture.image.size());
    let Some((first, size)) =
        all.into_iter().flatten().next().zip(sizes.max_by_key(|s| s.pixels()))
    else {
        material.color.a = opacity(1.0, 1.0, 1.0);
        return Ok(());
    };
    file.context.spend(image_bytes(size.pixels()), &file.path, at)?;
    let image = Image::from_fn(size, |x, y| {
        let [[r, g, b, a], [clear, ..], [_, _, metal, _]] = all.map(|one| texel(one, size, x, y));
        let [alpha, clear, metal] = [a, clear, metal].map(|code| f32::from(code) / 255.0);
        [r, g, b, (opacity(alpha, clear, metal) * 255.0 + 0.5) as u8]
    });
    let (name, image) = (format!("{} as glass", first.name).into(), Arc::new(image));
    let texture = Texture { name, image, texels: Texels::Color, ..Texture::clone(first) };
    (material.texture, material.color.a) = (Some(Arc::new(texture)), 1.0);
    Ok(())
}

/// The texel at (x, y) of a texture stretched to `size`. White without one.
fn texel(texture: &Option<Arc<Texture>>, size: Size, x: u32, y: u32) -> [u8; 4] {
    let stretched = texture.as_ref().and_then(|texture| {
        let own = texture.image.size();
        texture.image.get(x * own.width() / size.width(), y * own.height() / size.height())
    });
    stretched.unwrap_or([u8::MAX; 4])
}
