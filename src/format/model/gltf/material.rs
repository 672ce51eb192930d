//! glTF materials, as metallic-roughness ones that also have the nearest Phong surface.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    fmt::Display,
    sync::Arc,
};

use glam::Vec3;

use super::{
    extensions,
    file::File,
    json::{self, AlphaMode, Int, TextureUse},
    tetra3d::{self, Dialect},
    texture::{Textures, check_total_size},
    transmission,
    uv::{UvLayout, UvSource},
};
use crate::{
    draw::{Color, Cull, Image, Map, MapRole, Pbr, Shading, Surface, Texels, Texture},
    format::{input::LoadError, model::context::image_bytes},
    scene::{BlendMode, Material, Transparency},
};

/// The share of light that a surface other than metal reflects head on.
const DIELECTRIC_REFLECTANCE: f32 = 0.04;

pub(super) struct Materials {
    dialect: Option<Dialect>,
    /// By index, where `None` is for primitives that name none, and by whether it takes light.
    known: BTreeMap<(Option<Int>, bool), (Arc<Material>, UvLayout)>,
    textures: Textures,
    /// By the specular-glossiness texture, and the bits of its factor.
    roughness_textures: BTreeMap<(Int, u32), Arc<Texture>>,
}

impl Materials {
    pub fn new(file: &File, dialect: Option<Dialect>) -> Result<Self, LoadError> {
        let used = file.json.materials.iter().flat_map(|json| {
            let recipe = Recipe::of(json, dialect.is_none());
            recipe.maps.into_iter().map(|(_, usage)| usage).chain(recipe.texture)
        });
        check_total_size(file, used.map(|usage| usage.index))?;
        let (known, roughness_textures) = Default::default();
        Ok(Self { dialect, known, textures: Textures::default(), roughness_textures })
    }

    /// A primitive's material, and the texture coordinates that it needs. Lines and points without
    /// normals take no light.
    pub fn get(
        &mut self,
        file: &File,
        index: Option<Int>,
        takes_light: bool,
        at: impl Display,
    ) -> Result<(Arc<Material>, UvLayout), LoadError> {
        if !self.known.contains_key(&(index, takes_light)) {
            let (mut material, uvs) = match index {
                None => {
                    // Tetra3D never culls a part that has no material.
                    let double_sided = self.dialect.is_some();
                    let json = json::Material { double_sided, ..Default::default() };
                    self.convert(file, &json, "default", "")?
                }
                Some(index) => {
                    let json = file.item(&file.json.materials, "material", index, at)?;
                    let name = json.name.clone().unwrap_or_else(|| format!("material#{index}"));
                    self.convert(file, json, &name, &format!("materials[{index}]"))?
                }
            };
            if !takes_light {
                leave_unlit(&mut material);
            }
            self.known.insert((index, takes_light), (Arc::new(material), uvs));
        }
        Ok(self.known[&(index, takes_light)].clone())
    }

    /// Whether any so far has Tetra3D's clear mode, whose holes stay in the picture.
    pub fn any_cuts_holes(&self) -> bool {
        self.known.values().any(|(material, _)| material.blend == BlendMode::DestinationOut)
    }

    fn convert(
        &mut self,
        file: &File,
        json: &json::Material,
        name: &str,
        at: &str,
    ) -> Result<(Material, UvLayout), LoadError> {
        let recipe = Recipe::of(json, self.dialect.is_none());
        let (mut material, mut uvs) = (Material::new(name), UvLayout::default());
        (material.color, material.surface) = (recipe.color.into(), recipe.surface);
        material.cull = if json.double_sided { Cull::None } else { Cull::Back };
        material.transparency = match json.alpha_mode {
            AlphaMode::Opaque => Transparency::Opaque,
            AlphaMode::Mask => Transparency::Cutout { cutoff: json.alpha_cutoff.unwrap_or(0.5) },
            AlphaMode::Blend => Transparency::Blend,
        };
        if let Some(usage) = recipe.texture {
            material.texture = self.textures.get(file, usage.index, Texels::Color, at)?;
            uvs = UvLayout::with_base(UvSource::new(file, usage, at)?);
        }
        if let Some(mut pbr) = recipe.pbr {
            transmission::blend(file, &mut self.textures, json, at, &mut material, &mut uvs)?;
            for (role, usage) in recipe.maps {
                let Some(texture) = self.map_texture(file, json, role, usage, at)? else {
                    // The factor alone would make the whole surface glow.
                    if role == MapRole::Emissive {
                        material.surface.emissive = Vec3::ZERO;
                    }
                    continue;
                };
                let (uv_set, transform) = uvs.add(UvSource::new(file, usage, at)?);
                pbr.set_map(role, Map { uv_set, transform, ..Map::new(texture) });
            }
            material.pbr = Some(Arc::new(pbr));
        }
        if let Some(dialect) = self.dialect {
            tetra3d::restyle(file, json, dialect, at, &mut material);
        }
        match material.is_finite() {
            true => Ok((material, uvs)),
            false => Err(file.invalid(at, "a number is too large")),
        }
    }

    fn map_texture(
        &mut self,
        file: &File,
        json: &json::Material,
        role: MapRole,
        usage: &TextureUse,
        at: &str,
    ) -> Result<Option<Arc<Texture>>, LoadError> {
        let texels = match role {
            MapRole::Emissive | MapRole::SpecularColor => Texels::Color,
            _ => Texels::Data,
        };
        let texture = self.textures.get_map(file, usage.index, texels, at)?;
        let older = json.extensions.specular_glossiness.as_ref();
        let (Some(texture), Some(older), MapRole::MetallicRoughness) = (&texture, older, role)
        else {
            return Ok(texture);
        };
        let glossiness = older.glossiness_factor.unwrap_or(1.0).clamp(0.0, 1.0);
        let key = (usage.index, glossiness.to_bits());
        if let Entry::Vacant(slot) = self.roughness_textures.entry(key) {
            file.context.spend(image_bytes(texture.image.size().pixels()), &file.path, at)?;
            slot.insert(Arc::new(as_roughness(texture, glossiness)));
        }
        Ok(Some(self.roughness_textures[&key].clone()))
    }
}

/// A material's numbers, and the textures that it names.
struct Recipe<'a> {
    color: [f32; 4],
    texture: Option<&'a TextureUse>,
    surface: Surface,
    /// `None` for an unlit material, and in a level.
    pbr: Option<Pbr>,
    maps: Vec<(MapRole, &'a TextureUse)>,
}

impl<'a> Recipe<'a> {
    fn of(json: &'a json::Material, is_physical: bool) -> Self {
        let base = &json.pbr_metallic_roughness;
        let mut recipe = Self {
            color: base.base_color_factor.unwrap_or([1.0; 4]),
            texture: base.base_color_texture.as_deref(),
            surface: Surface::new(Shading::Unlit),
            pbr: None,
            maps: Vec::new(),
        };
        if json.extensions.unlit.is_some() || !is_physical {
            return recipe;
        }
        let mut pbr = match &json.extensions.specular_glossiness {
            Some(older) => recipe.specular_glossiness(older),
            None => recipe.metallic_roughness(json),
        };
        pbr.is_partial = extensions::is_partial(&json.extensions);
        let (normal, occlusion) = (&json.normal_texture, &json.occlusion_texture);
        pbr.normal_scale = normal.as_ref().and_then(|usage| usage.scale).unwrap_or(1.0);
        pbr.occlusion_strength = unit(occlusion.as_ref().and_then(|usage| usage.strength));
        recipe.add_map(MapRole::Normal, normal);
        recipe.add_map(MapRole::Occlusion, occlusion);
        recipe.add_map(MapRole::Emissive, &json.emissive_texture);
        let strength = json.extensions.emissive.as_ref().and_then(|e| e.emissive_strength);
        recipe.surface.emissive = Vec3::from(json.emissive_factor) * strength.unwrap_or(1.0);
        Self { pbr: Some(pbr), ..recipe }
    }

    fn metallic_roughness(&mut self, json: &'a json::Material) -> Pbr {
        let base = &json.pbr_metallic_roughness;
        let mut pbr = Pbr::new(unit(base.metallic_factor), unit(base.roughness_factor));
        self.add_map(MapRole::MetallicRoughness, &base.metallic_roughness_texture);
        if let Some(ior) = json.extensions.ior.as_ref().and_then(|extension| extension.ior) {
            pbr.ior = ior.max(0.0);
        }
        if let Some(specular) = &json.extensions.specular {
            pbr.specular = unit(specular.specular_factor);
            let color = specular.specular_color_factor.map_or(Vec3::ONE, Vec3::from);
            pbr.specular_color = color.max(Vec3::ZERO);
            self.add_map(MapRole::Specular, &specular.specular_texture);
            self.add_map(MapRole::SpecularColor, &specular.specular_color_texture);
        }
        let reflectance = pbr.metallic.max(DIELECTRIC_REFLECTANCE * pbr.specular);
        self.surface = with_nearest_phong(reflectance, pbr.roughness);
        pbr
    }

    /// An index of refraction of 0 makes the specular colour the whole reflectance head on, which
    /// is just what it is in this older model. So nothing is lost.
    fn specular_glossiness(&mut self, older: &'a json::SpecularGlossiness) -> Pbr {
        let specular = Vec3::from(older.specular_factor.unwrap_or([1.0; 3]));
        let specular = specular.clamp(Vec3::ZERO, Vec3::ONE);
        let texture = &older.specular_glossiness_texture;
        let roughness = if texture.is_some() { 1.0 } else { 1.0 - unit(older.glossiness_factor) };
        self.color = older.diffuse_factor.unwrap_or([1.0; 4]);
        self.texture = older.diffuse_texture.as_deref();
        self.surface = with_nearest_phong(specular.max_element(), roughness);
        // With no diffuse light it is a metal, which as such keeps its colour under other shading.
        let is_metal = self.color[..3] == [0.0; 3] && specular.max_element() > 0.5;
        if is_metal && self.texture.is_none() && texture.is_none() {
            self.color = specular.extend(self.color[3]).into();
            return Pbr::new(1.0, roughness);
        }
        self.add_map(MapRole::SpecularColor, texture);
        self.add_map(MapRole::MetallicRoughness, texture);
        let mut pbr = Pbr::new(0.0, roughness);
        (pbr.ior, pbr.specular_color) = (0.0, specular);
        pbr
    }

    fn add_map(&mut self, role: MapRole, usage: &'a Option<Box<TextureUse>>) {
        self.maps.extend(usage.as_deref().map(|usage| (role, usage)));
    }
}

/// A factor from 0 to 1, which is 1 where it is not given.
pub(super) fn unit(factor: Option<f32>) -> f32 {
    factor.unwrap_or(1.0).clamp(0.0, 1.0)
}

/// For whatever draws it as Phong: a highlight as wide as the roughness makes it, and brighter as it
/// narrows. Metal then keeps its diffuse colour, since it reflects no surroundings.
fn with_nearest_phong(reflectance: f32, roughness: f32) -> Surface {
    let slope = (roughness * roughness).max(0.05);
    let exponent = (2.0 / (slope * slope) - 2.0).max(1.0);
    let mut surface = Surface::new(Shading::Pbr);
    surface.shininess = exponent as u16;
    surface.specular = (reflectance * (exponent + 2.0) / 8.0).min(1.0) * (1.0 - roughness);
    surface
}

/// A texture with glossiness in its alpha, as one with roughness in its green.
fn as_roughness(texture: &Texture, glossiness: f32) -> Texture {
    let image = Image::from_fn(texture.image.size(), |x, y| {
        let [.., gloss] = texture.image.get(x, y).unwrap_or_default();
        [0, (255.5 - f32::from(gloss) * glossiness) as u8, 0, u8::MAX]
    });
    let name = format!("{} as roughness", texture.name).into();
    Texture { name, image: Arc::new(image), ..texture.clone() }
}

/// Leaves the base colour, plus any emission that is the same all over. The unlit surface ignores
/// its own emission, and keeps it so that the oracle can judge an engine that leaves it out.
fn leave_unlit(material: &mut Material) {
    let is_even = material.pbr.take().is_some_and(|pbr| pbr.map(MapRole::Emissive).is_none());
    let glow = if is_even { material.surface.emissive } else { Vec3::ZERO };
    let Color { r, g, b, a } = material.color;
    material.color = Color::new(r + glow.x, g + glow.y, b + glow.z, a);
    material.surface = Surface::new(Shading::Unlit);
    material.surface.emissive = glow;
}
