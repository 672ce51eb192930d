//! MTL libraries, and the materials that an OBJ file takes from them.

use std::{collections::BTreeSet, path::Path, sync::Arc};

use glam::Vec3;

use super::{
    map::{Map, linked_path},
    parse::Obj,
    statements::{self, Statement},
    texture::Textures,
};
use crate::{
    draw::{Cull, Shading, Surface},
    format::{
        input::{ErrorKind, LoadError, Place, encoding_hint},
        model::context::Context,
    },
    scene::{Material, Transparency},
};

/// The diffuse colour where none is given, as modelling programs show it.
const GREY: Vec3 = Vec3::splat(0.8);

/// A material, and where its texture lies.
pub(super) struct Paint {
    pub material: Arc<Material>,
    map: Option<Map>,
    /// For lines and points, without the texture and with it.
    unlit: [Option<Arc<Material>>; 2],
}

impl Paint {
    /// The material for lines or points, which have no normals to take light by.
    pub fn unlit(&mut self, has_uvs: bool) -> Arc<Material> {
        let texture = self.material.texture.clone().filter(|_| has_uvs);
        let slot = &mut self.unlit[usize::from(texture.is_some())];
        let surface = Surface::new(Shading::Unlit);
        let make = || Arc::new(Material { surface, texture, ..(*self.material).clone() });
        slot.get_or_insert_with(make).clone()
    }

    /// Applies the texture's scale and offset, which are given with v pointing up.
    pub fn place_uv(&self, [u, v]: [f32; 2]) -> [f32; 2] {
        let Some(Map { offset, scale, .. }) = &self.map else { return [u, v] };
        [u * scale[0] + offset[0], v * scale[1] + (1.0 - scale[1] - offset[1])]
    }
}

/// What a library says about one material.
#[derive(Clone, Default)]
struct Definition {
    diffuse: Option<Vec3>,
    specular: Vec3,
    emissive: Vec3,
    shininess: f32,
    dissolve: Option<f32>,
    transparency: Option<f32>,
    illumination: Option<f32>,
    diffuse_map: Option<Map>,
    alpha_map: Option<Map>,
    has_ambient_map: bool,
    has_emissive_map: bool,
    /// Whether `Tf` lets less than all light through, which is how Maya writes transparency.
    filters_light: bool,
}

/// A paint for each of the names in `obj.materials`.
pub(super) fn paints(context: &Context, file: &Path, obj: &Obj) -> Result<Vec<Paint>, LoadError> {
    let mut definitions = vec![None; obj.materials.list.len()];
    let mut all_found = true;
    for (name, line) in &obj.libraries.list {
        let (path, place) = (linked_path(context, file, name), Place::line(*line));
        match path.and_then(|path| Ok((context.read_linked(&path)?, path))) {
            Ok((bytes, path)) => read_library(context, &path, &bytes, obj, &mut definitions)?,
            Err(error) if error.kind() == ErrorKind::Unreadable => {
                let hint = encoding_hint(name);
                context.warn(file, place, format_args!("materials are left grey: {error}{hint}"));
                all_found = false;
            }
            Err(error) => return Err(error.within(file, place)),
        }
    }
    if !obj.libraries.list.is_empty() && obj.materials.list.len() == 1 && all_found {
        context.warn(file, "", "no `usemtl` chooses a material from the library");
    }
    let plain = if obj.colors.is_empty() { GREY } else { Vec3::ONE };
    let mut textures = Textures::default();
    let paint = |((name, line), definition): (&(String, usize), Option<Definition>)| {
        // Blender writes `(null)` or `None` for faces without a material.
        if definition.is_none() && all_found && !matches!(&**name, "" | "(null)" | "None") {
            let hint = encoding_hint(name);
            let message = format!("material {name:?} is in no library, and is left grey{hint}");
            context.warn(file, Place::line(*line), message);
        }
        definition.unwrap_or_default().into_paint(context, &mut textures, file, name, plain)
    };
    obj.materials.list.iter().zip(definitions).map(paint).collect()
}

/// Fills in the definitions of those materials that `obj` uses, unless an earlier library has.
fn read_library(
    context: &Context,
    file: &Path,
    bytes: &[u8],
    obj: &Obj,
    definitions: &mut [Option<Definition>],
) -> Result<(), LoadError> {
    let (mut current, mut own) = (None, BTreeSet::new());
    statements::for_each(file, bytes, |statement| {
        if statement.keyword == "newmtl" {
            let used = obj.materials.find(statement.rest);
            current = used.filter(|index| definitions[*index].is_none() || own.contains(index));
            own.extend(current);
            current.iter().for_each(|&index| definitions[index] = Some(Definition::default()));
        } else if let Some(definition) = current.and_then(|index| definitions[index].as_mut()) {
            definition.set(context, &statement)?;
        }
        Ok(())
    })
}

impl Definition {
    fn set(&mut self, context: &Context, statement: &Statement) -> Result<(), LoadError> {
        let keyword = statement.keyword.to_ascii_lowercase();
        let ignore = |what: &str| {
            context.warn(statement.file, statement.place(), format_args!("`{what}` is ignored"));
        };
        if let Some(form @ ("spectral" | "xyz" | "-halo")) = statement.words().next() {
            ignore(&format!("{} {form}", statement.keyword));
            return Ok(());
        }
        let number = || statement.numbers(1).map(|([number], _)| number);
        match &*keyword {
            "kd" => self.diffuse = Some(color(statement)?),
            "ks" => self.specular = color(statement)?,
            "ke" => self.emissive = color(statement)?,
            "ns" => self.shininess = number()?,
            "d" => self.dissolve = Some(number()?),
            "tr" => self.transparency = Some(number()?),
            "illum" => self.illumination = Some(number()?),
            _ if statement.rest.is_empty() => {}
            "tf" => {
                let is_plain = |filter| filter == Vec3::ONE || filter == Vec3::ZERO;
                self.filters_light = !color(statement).is_ok_and(is_plain);
            }
            "map_kd" => self.diffuse_map = Some(Map::parse(statement)),
            "map_d" => self.alpha_map = Some(Map::parse(statement)),
            // The diffuse colour and map take ambient light too.
            "map_ka" => self.has_ambient_map = true,
            "bump" | "norm" | "disp" | "decal" | "refl" => ignore(statement.keyword),
            other if other.starts_with("map_") => ignore(statement.keyword),
            _ => {}
        }
        self.has_emissive_map |= keyword == "map_ke";
        Ok(())
    }

    fn into_paint(
        self,
        context: &Context,
        textures: &mut Textures,
        file: &Path,
        name: &str,
        plain: Vec3,
    ) -> Result<Paint, LoadError> {
        let mut material = Material::new(if name.is_empty() { "default" } else { name });
        let maps = [self.diffuse_map.as_ref(), self.alpha_map.as_ref()];
        let (texture, by_texture) = textures.combine(context, maps)?.unzip();
        let has_colors = texture.is_some() && self.diffuse_map.is_some();
        material.texture = texture.map(Arc::new);
        // Maya writes black beside a map, meaning that the map replaces the colour.
        let diffuse = self.diffuse.filter(|&kd| kd != Vec3::ZERO || self.diffuse_map.is_none());
        let diffuse = diffuse.unwrap_or(if has_colors { Vec3::ONE } else { plain });
        let alpha = self.alpha();
        let warn = |what| context.warn(file, "", format_args!("material {name:?} {what}"));
        if alpha == 0.0 {
            warn("has `d 0`, so it is invisible");
        }
        if self.filters_light && self.dissolve.or(self.transparency).is_none() {
            warn("is left opaque, since its `Tf` is ignored");
        }
        if self.has_ambient_map && self.diffuse_map.is_none() {
            warn("has no `map_Kd`, and its `map_Ka` is ignored");
        }
        material.color = diffuse.extend(alpha).to_array().into();
        material.transparency = match by_texture {
            _ if alpha < 1.0 => Transparency::Blend,
            by_texture => by_texture.unwrap_or(Transparency::Opaque),
        };
        material.surface = self.surface();
        // The format promises no winding.
        material.cull = Cull::None;
        let map = self.diffuse_map.or(self.alpha_map);
        Ok(Paint { material: Arc::new(material), map, unlit: [None, None] })
    }

    fn alpha(&self) -> f32 {
        match (self.dissolve, self.transparency) {
            // MeshLab writes `Tr 1` for opaque, and IfcOpenShell has written `d 0` with `Tr 0`.
            (None, None | Some(1.0..)) | (Some(0.0), Some(0.0)) => 1.0,
            (None, Some(transparency)) => 1.0 - transparency,
            (Some(dissolve), _) => dissolve,
        }
        .clamp(0.0, 1.0)
    }

    fn surface(&self) -> Surface {
        if self.illumination == Some(0.0) {
            return Surface::new(Shading::Unlit);
        }
        let mut surface = Surface::new(Shading::Phong);
        if !self.has_emissive_map {
            surface.emissive = self.emissive;
        }
        // `Ks` describes all reflected light, so a broad highlight is a dim one.
        if self.illumination != Some(1.0) && self.shininess >= 1.0 {
            let tightness = (self.shininess / 200.0).min(1.0);
            surface.specular = self.specular.max_element().clamp(0.0, 1.0) * tightness;
            surface.shininess = self.shininess.min(1000.0) as u16;
        }
        surface
    }
}

/// Three numbers, or one for a grey.
fn color(statement: &Statement) -> Result<Vec3, LoadError> {
    match statement.numbers(1)? {
        ([grey, _, _], 1) => Ok(Vec3::splat(grey)),
        _ => statement.numbers(3).map(|(channels, _)| channels.into()),
    }
}
