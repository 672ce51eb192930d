//! Materials, and the coordinates of their textures.

use std::sync::Arc;

use glam::{Affine2, Mat2, Vec2};

use super::budget::Cost;
use super::builder::Builder;
use super::copies::assign;
use super::textures::mipmap_bytes;
use crate::draw::{Facing, Geometry, Map, MapRole, Pbr, Shading, Texels};
use crate::format::scene_file::json::{Offset, OrFault, Result, excerpt};
use crate::format::scene_file::spec::material::{self, Slot};
use crate::format::scene_file::spec::step;
use crate::format::scene_file::spec::value::{Either, Ref};
use crate::scene::{AUTO_OPAQUE_FROM, Material, Part, Swap, Transparency, identity};

impl Builder<'_> {
    pub fn define_material(&mut self, name: &Ref, spec: &material::Material) -> Result<()> {
        let moved = self.moved_base(spec)?;
        let mut plain = Material::new(name.as_str());
        if self.terms.is_jet() {
            (plain.surface.shading, plain.surface.facing) = (Shading::Flat, Facing::Normal);
        }
        let material = self.changed(plain, spec, moved.is_some())?;
        self.library.moved_bases.extend(moved.map(|map| (identity(Some(&material)), map)));
        self.library.materials.insert(name, material)
    }

    pub fn set_material(&mut self, spec: &step::SetMaterial) -> Result<()> {
        if self.moved_base(&spec.values)?.is_some() {
            return spec.at.fail("a step cannot give the `texture` coordinates of its own");
        }
        let old = self.library.materials.get(&spec.material)?.clone();
        let moved = self.library.moved_bases.remove(&identity(Some(&old)));
        let new = self.changed(Material::clone(&old), &spec.values, moved.is_some())?;
        self.library.moved_bases.extend(moved.map(|map| (identity(Some(&new)), map)));
        let mut swap = Swap::new([(old.clone(), new.clone())]);
        self.scene.swap(&mut swap);
        for mesh in self.library.meshes.values_mut() {
            let swapped = swap.mesh(mesh);
            assign(mesh, swapped);
        }
        for named in self.library.materials.values_mut() {
            swap.effort += 1;
            assign(named, Arc::ptr_eq(named, &old).then(|| new.clone()));
        }
        self.budget.spend(Cost::Edits, swap.effort, spec.at)
    }

    /// The base colour's texture, if it is given with coordinates of its own.
    fn moved_base(&self, spec: &material::Material) -> Result<Option<Map>> {
        let base = self.map(&spec.texture, Texels::Color)?.flatten();
        Ok(base.filter(|map| (map.uv_set, map.transform) != (0, Affine2::IDENTITY)))
    }

    /// `material` with all that `spec` gives.
    fn changed(
        &mut self,
        mut material: Material,
        spec: &material::Material,
        base_is_moved: bool,
    ) -> Result<Arc<Material>> {
        let space = self.space();
        let pbr = self.pbr(&spec.pbr, material.pbr.as_deref(), base_is_moved)?;
        let implied = (pbr.is_some() && material.pbr.is_none()).then_some(Shading::Pbr);
        assign(&mut material.pbr, pbr.map(|pbr| Some(Arc::new(pbr))));
        let base = self.map(&spec.texture, Texels::Color)?;
        assign(&mut material.texture, base.map(|map| map.map(|map| map.texture)));
        material.texture = material.texture.filter(|_| self.terms.has_textures());
        assign(&mut material.color, spec.color.map(|color| color.in_space(space)));
        if let Some(alpha) = spec.alpha {
            material.color.a = self.terms.share(alpha.value.0);
            if material.color.a > 1.0 {
                return alpha.at.fail(format_args!("alpha is at most {}", self.terms.whole()));
            }
        }

        let surface = &mut material.surface;
        let shading = spec.shading.map(|shading| shading.0).or(implied).unwrap_or(surface.shading);
        let turns_phong = shading == Shading::Phong && surface.shading != shading;
        if turns_phong && surface.specular == 0.0 && !self.terms.is_jet() {
            surface.specular = 0.5;
        }
        surface.shading = shading;
        assign(&mut surface.facing, spec.facing.map(|facing| facing.0));
        assign(&mut surface.diffuse, spec.diffuse.map(|factor| self.terms.share(factor.0)));
        assign(&mut surface.specular, spec.specular.map(|factor| self.terms.share(factor.0)));
        assign(&mut surface.shininess, spec.shininess);
        assign(&mut surface.emissive, spec.emissive.map(|color| color.rgb(space)));
        if let Some(strength) = spec.emissive_strength {
            surface.emissive *= strength.0;
            if spec.emissive.is_none() || !surface.emissive.is_finite() {
                return strength.at.fail("this needs an `emissive` that stays within 32 bits");
            }
        }

        assign(&mut material.transparency, transparency(spec)?);
        // Jet blends whatever is not wholly opaque, where `auto` lets the last per cent pass.
        if self.terms.is_jet()
            && material.transparency == Transparency::Auto
            && (AUTO_OPAQUE_FROM..1.0).contains(&material.color.a)
        {
            material.transparency = Transparency::Blend;
        }
        let threshold = spec.texel_alpha_threshold.0.map(|share| share.map(|share| share.0));
        assign(&mut material.texel_alpha_threshold, threshold);
        assign(&mut material.blend, spec.blend.map(|blend| blend.0));
        assign(&mut material.premultiply, spec.premultiply);
        assign(&mut material.cull, spec.cull.map(|cull| cull.0));
        assign(&mut material.sort, spec.sort.map(|sort| sort.0));
        assign(&mut material.render_order, spec.render_order);
        assign(&mut material.billboard, spec.billboard.map(|billboard| billboard.0));
        assign(&mut material.fogless, spec.fogless);
        assign(&mut material.visible, spec.visible);
        if let Some(key) = spec.color_key {
            let Some(texture) = &material.texture else {
                return key.at.fail("a colour key needs a `texture`");
            };
            let (size, mipmaps) = (texture.image.size(), texture.mipmaps);
            self.spend_pixels(size, key.at)?;
            self.budget.spend(Cost::Bytes, mipmap_bytes(size, mipmaps), key.at)?;
            let [r, g, b, _] = key.codes(space);
            material.set_color_key([r, g, b]);
        }
        Ok(Arc::new(material))
    }

    /// A material for geometry that was made without it.
    pub fn replacing_material(&self, name: &Option<Ref>) -> Result<Option<Arc<Material>>> {
        let material = self.library.materials.optional(name)?;
        match name {
            Some(name) if self.library.moved_bases.contains_key(&identity(material.as_ref())) => {
                name.at.fail(format_args!(
                    "the `texture` of `{}` has coordinates of its own, so only a mesh can take it",
                    excerpt(name)
                ))
            }
            _ => Ok(material),
        }
    }

    /// `part` with another material.
    ///
    /// The base colour is always sampled at the first set of coordinates. A material that moves it
    /// puts a set of its own in front of the geometry's, and counts its other textures' from there.
    pub fn dressed(&mut self, part: &Part, material: &Arc<Material>, at: Offset) -> Result<Part> {
        let moved = |material| self.library.moved_bases.get(&identity(material));
        let (old, new) = (moved(part.material()), moved(Some(material)));
        if old.is_none() && new.is_none() {
            return Ok(part.with_material(material.clone()));
        }
        let geometry = part.geometry();
        let (own, count) = (geometry.uv_sets(), geometry.vertices.positions.len());
        let bytes = geometry.bytes() + count * size_of::<[f32; 2]>();
        self.budget.spend(Cost::Bytes, bytes as u64, at)?;
        let sets = (0..=u8::MAX).take(own).skip(old.iter().len());
        let mut sets: Vec<_> = sets.map(|set| geometry.uv_set(set).to_vec()).collect();
        if let Some(Map { uv_set, transform, .. }) = new {
            let from = sets.get(usize::from(*uv_set));
            let uv = |vertex| from.and_then(|set| set.get(vertex).copied()).unwrap_or_default();
            let moved = |vertex| transform.transform_point2(Vec2::from_array(uv(vertex))).into();
            sets.insert(0, (0..count).map(moved).collect());
        }
        let mut bare = Geometry { more_uvs: Vec::new(), ..Geometry::clone(geometry) };
        bare.vertices.uvs = sets.remove(0);
        if !bare.vertices.uvs.as_flattened().iter().all(|value| value.is_finite()) {
            return at.fail("the material's texture coordinates are too large for 32 bits");
        }
        let geometry = sets.into_iter().try_fold(bare, Geometry::with_uv_set).or_fault(at)?;
        Ok(Part::new(geometry, material.clone()))
    }

    /// `None` if none of the keys is given.
    fn pbr(
        &self,
        spec: &material::Pbr,
        old: Option<&Pbr>,
        base_is_moved: bool,
    ) -> Result<Option<Pbr>> {
        let mut pbr = old.cloned().unwrap_or_default();
        let mut given = spec.specular_color.is_some() || spec.partial.is_some();
        assign(&mut pbr.is_partial, spec.partial);
        assign(&mut pbr.specular_color, spec.specular_color.map(|color| color.rgb(self.space())));
        for (factor, value) in [
            (&mut pbr.metallic, spec.metallic.map(|share| share.0)),
            (&mut pbr.roughness, spec.roughness.map(|share| share.0)),
            (&mut pbr.ior, spec.ior.map(|index| index.0)),
            (&mut pbr.specular, spec.specular_factor.map(|factor| factor.0)),
            (&mut pbr.normal_scale, spec.normal_scale),
            (&mut pbr.occlusion_strength, spec.occlusion_strength.map(|share| share.0)),
        ] {
            given |= value.is_some();
            assign(factor, value);
        }
        for (role, slot, texels) in [
            (MapRole::MetallicRoughness, &spec.metallic_roughness_texture, Texels::Data),
            (MapRole::Normal, &spec.normal_texture, Texels::Data),
            (MapRole::Occlusion, &spec.occlusion_texture, Texels::Data),
            (MapRole::Emissive, &spec.emissive_texture, Texels::Color),
            (MapRole::Specular, &spec.specular_texture, Texels::Data),
            (MapRole::SpecularColor, &spec.specular_color_texture, Texels::Color),
        ] {
            if let Some(map) = self.map(slot, texels)? {
                given |= map.is_some() || old.is_some();
                let shifted = |map: &Map| map.uv_set.saturating_add(base_is_moved.into());
                pbr.set_map(role, map.map(|map| Map { uv_set: shifted(&map), ..map }));
            }
        }
        Ok(given.then_some(pbr))
    }

    /// `None` if the key is left out, and `Some(None)` for `null`.
    fn map(&self, slot: &Slot, texels: Texels) -> Result<Option<Option<Map>>> {
        let named = |name: &Ref| {
            let texture = self.library.textures.get(name)?;
            Ok(Map::new(
                if texels == Texels::Data { &texture.data } else { &texture.color }.clone(),
            ))
        };
        let map = |spec: &Either<Ref, Box<material::Map>>| match spec {
            Either::Short(name) => named(name),
            Either::Full(spec) => {
                Ok(Map { uv_set: spec.uv_set, transform: transform(spec)?, ..named(&spec.name)? })
            }
        };
        slot.0.as_ref().map(|given| given.as_ref().map(map).transpose()).transpose()
    }
}

fn transform(spec: &material::Map) -> Result<Affine2> {
    let (sin, cos) = libm::sincos(f64::from(spec.rotation).to_radians());
    // v points down, so this is counter-clockwise.
    let turn = Mat2::from_cols_array(&[cos, -sin, sin, cos].map(|value| value as f32));
    let basis = Mat2::from_cols_array_2d(&spec.basis).transpose();
    let matrix = turn * basis * Mat2::from_diagonal(spec.scale.0.into());
    if !matrix.is_finite() {
        return spec.at.fail("the transform has numbers too large for 32 bits");
    }
    Ok(Affine2::from_mat2_translation(matrix, spec.offset.into()))
}

fn transparency(spec: &material::Material) -> Result<Option<Transparency>> {
    match (spec.transparency.map(|mode| mode.0), spec.alpha_cutoff) {
        (mode, None) => Ok(mode),
        (None | Some(Transparency::Cutout { .. }), Some(cutoff)) => {
            Ok(Some(Transparency::Cutout { cutoff: cutoff.0 }))
        }
        (Some(_), Some(cutoff)) => cutoff.at.fail("`alpha_cutoff` goes with `cutout` only"),
    }
}
