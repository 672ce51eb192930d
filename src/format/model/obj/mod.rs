//! Wavefront OBJ, with MTL materials.

mod geometry;
mod map;
mod material;
mod parse;
mod polygon;
mod statements;
mod texture;

use std::{path::Path, sync::Arc};

use self::parse::Element;
use super::context::Context;
use crate::{
    format::input::{LoadError, identify},
    scene::{Mesh, Model, Part, Scene},
};

/// A model for each object, with a part for each of its materials.
pub(super) fn read(context: &Context, file: &Path, bytes: Vec<u8>) -> Result<Scene, LoadError> {
    let options = context.options;
    if let Some(choice) = options.scene.as_ref().or(options.camera.as_ref()) {
        let cause = format!("an OBJ file has no scenes or cameras, so {choice} cannot be chosen");
        return Err(LoadError::invalid(file, cause));
    }
    if let Some(what) = identify(&bytes) {
        return Err(LoadError::invalid(file, format!("this is not an OBJ model: it is {what}")));
    }
    let obj = parse::parse(context, file, &bytes)?;
    drop(bytes);
    let smooth = geometry::prepare(file, &obj)?;
    let mut paints = material::paints(context, file, &obj)?;
    let mut parts = vec![Vec::new(); obj.objects.list.len()];
    for (&(object, element, material), faces) in &obj.parts {
        let paint = &mut paints[material];
        let geometry =
            geometry::build(file, &obj, &smooth, (element, faces), |uv| paint.place_uv(uv))?;
        let has_uvs = !geometry.vertices().uvs.is_empty();
        if element != Element::Polygon {
            parts[object].push(Part::new(geometry, paint.unlit(has_uvs)));
            continue;
        }
        if paint.material.texture.is_some() && !has_uvs {
            let name = &paint.material.name;
            let message = format!("material {name:?} has a texture, but its faces have no `vt`");
            context.warn(file, "", message);
        }
        parts[object].push(Part::new(geometry, paint.material.clone()));
    }
    let mut scene = Scene::default();
    scene.size = context.size(None);
    scene.color_space = options.color_space.unwrap_or_default();
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let objects = obj.objects.list.iter().zip(parts).filter(|(_, parts)| !parts.is_empty());
    for ((name, _), parts) in objects {
        let name = if name.is_empty() { obj.objects.unused(&stem) } else { name.clone() };
        let mesh = Arc::new(Mesh::new(&*name, parts));
        let model = Model::new(name).with_mesh(mesh);
        scene.add(model, None).map_err(|error| LoadError::invalid(file, error))?;
    }
    Ok(scene)
}
