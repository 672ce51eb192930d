//! Materials and textures.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Affine2;
use serde_json::{Value, json};

use super::value::{Table, channels, number, numbers, object, strength};
use crate::draw::{Image, Map, MapRole, Pbr, Texture};
use crate::format::scene_file::json::Words;
use crate::format::scene_file::spec::{asset, material as spec};
use crate::scene::{Material, Transparency};

#[derive(Default)]
pub struct Library {
    pub materials: Table,
    pub textures: Table,
    pub images: Vec<(String, Arc<Image>)>,
    image_indices: BTreeMap<usize, usize>,
}

impl Library {
    pub fn material(&mut self, material: &Material) -> String {
        let (surface, glow) = (material.surface, strength(material.surface.emissive));
        let cutoff = match material.transparency {
            Transparency::Cutout { cutoff } => Some(number(cutoff.clamp(0.0, 1.0))),
            _ => None,
        };
        let keys = json!({
            "color": channels(material.color.to_array()),
            "texture": material.texture.as_deref().map(|texture| self.texture(texture)),
            "shading": spec::Shading::word(surface.shading),
            "facing": spec::Facing::word(surface.facing),
            "diffuse": number(surface.diffuse),
            "specular": number(surface.specular),
            "shininess": surface.shininess,
            "emissive": channels(surface.emissive / glow),
            "emissive_strength": (glow != 1.0).then(|| number(glow)),
            "transparency": spec::Transparency::word(material.transparency),
            "alpha_cutoff": cutoff,
            "texel_alpha_threshold": material.texel_alpha_threshold.map(number),
            "blend": spec::ModelBlend::word(material.blend),
            "premultiply": material.premultiply,
            "cull": spec::Cull::word(material.cull),
            "sort": spec::TriangleSort::word(material.sort),
            "render_order": material.render_order,
            "billboard": spec::Billboard::word(material.billboard),
            "fogless": material.fogless,
            "visible": material.visible,
        });
        let pbr = material.pbr.as_deref().map(|pbr| self.pbr(pbr));
        self.materials.name(material, &material.name, || object([keys].into_iter().chain(pbr)))
    }

    fn pbr(&mut self, pbr: &Pbr) -> Value {
        let mut keys = json!({
            "metallic": number(pbr.metallic.clamp(0.0, 1.0)),
            "roughness": number(pbr.roughness.clamp(0.0, 1.0)),
            "ior": number(pbr.ior),
            "specular_factor": number(pbr.specular),
            "specular_color": channels(pbr.specular_color),
            "normal_scale": number(pbr.normal_scale),
            "occlusion_strength": number(pbr.occlusion_strength.clamp(0.0, 1.0)),
            "partial": pbr.is_partial.then_some(true),
        });
        for (role, map) in pbr.maps() {
            let key = match role {
                MapRole::MetallicRoughness => "metallic_roughness_texture",
                MapRole::Normal => "normal_texture",
                MapRole::Occlusion => "occlusion_texture",
                MapRole::Emissive => "emissive_texture",
                MapRole::Specular => "specular_texture",
                MapRole::SpecularColor => "specular_color_texture",
            };
            keys[key] = self.map(map);
        }
        keys
    }

    fn map(&mut self, Map { texture, uv_set, transform, .. }: &Map) -> Value {
        let name = self.texture(texture);
        if (*uv_set, *transform) == (0, Affine2::IDENTITY) {
            return name.into();
        }
        let basis = [0, 1].map(|row| numbers(transform.matrix2.row(row)));
        let offset = numbers(transform.translation);
        json!({ "name": name, "uv_set": uv_set, "basis": basis, "offset": offset })
    }

    fn texture(&mut self, texture: &Texture) -> String {
        let address = Arc::as_ptr(&texture.image).addr();
        let index = *self.image_indices.entry(address).or_insert_with(|| {
            self.images.push((format!("image-{}.png", self.images.len()), texture.image.clone()));
            self.images.len() - 1
        });
        self.textures.name(texture, &texture.name, || {
            json!({
                "file": self.images[index].0,
                "min_filter": asset::Filter::word(texture.min_filter),
                "mag_filter": asset::Filter::word(texture.mag_filter),
                "mipmaps": asset::Mipmaps::word(texture.mipmaps),
                "mipmaps_optional": texture.mipmaps_optional,
                "wrap_u": asset::Wrap::word(texture.wrap_u),
                "wrap_v": asset::Wrap::word(texture.wrap_v),
            })
        })
    }
}
