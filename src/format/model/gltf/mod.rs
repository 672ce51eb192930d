//! glTF 2.0, and the levels that Tetra3D's Blender add-on exports as glTF.
//!
//! Only what the chosen scene uses is read and checked. The JSON types are our own because
//! `gltf-json` rejects `1.0` for an integer, which is legal, and leaves most extensions untyped.

mod accessor;
mod attributes;
mod camera;
mod choice;
mod collection;
mod container;
mod draco;
mod extensions;
mod file;
mod geometry;
mod hierarchy;
mod instancing;
mod json;
mod library;
mod light;
mod material;
mod meshopt;
mod pose;
mod tetra3d;
mod texture;
mod tree;
mod uri;

use std::path::Path;

use self::{file::File, json::Int, library::Library, tetra3d::Level, tree::Builder};
use super::{context::Context, studio};
use crate::{
    draw::ColorSpace,
    format::input::LoadError,
    scene::{DepthMode, Scene},
};

pub(super) fn read(context: &Context, path: &Path, bytes: Vec<u8>) -> Result<Scene, LoadError> {
    let options = context.options;
    let file = File::parse(context, path, bytes)?;
    let chosen = choice::scene(&file)?;
    let level = Level::detect(&file, chosen);

    let mut scene = Scene::default();
    scene.size = context.size(level.as_ref().and_then(|level| level.size));
    (scene.color_space, scene.depth) = match level {
        Some(_) => (ColorSpace::Gamma, DepthMode::BetweenCalls),
        None => (ColorSpace::Linear, DepthMode::PerPixel),
    };
    scene.color_space = options.color_space.unwrap_or(scene.color_space);

    let dialect = level.as_ref().map(|level| level.dialect(scene.color_space));
    let library = Library::new(file, dialect)?;
    let roots = roots(&library, chosen)?;
    let (file, found) = Builder::new(&mut scene, library).build(&roots)?;
    scene.camera = camera::choose(&file, &found.cameras)?;
    if let Some((level, dialect)) = level.zip(dialect) {
        level.light_and_fog(&file, dialect, &found.lights, &mut scene);
        return Ok(scene);
    }
    scene.camera = scene.camera.or_else(|| studio::camera(&scene));
    scene.lights = match found.lights.is_empty() {
        true => studio::lights(&scene),
        false => light::exposed(&found.lights, &found.subjects),
    };
    Ok(scene)
}

/// The top nodes of the chosen scene, or of the whole file if it has no scenes.
fn roots(library: &Library, scene: Option<Int>) -> Result<Vec<Int>, LoadError> {
    let Library { file, hierarchy, .. } = library;
    let Some(index) = scene else { return Ok(hierarchy.roots().collect()) };
    let (roots, at) = (&file.json.scenes[index.get()].nodes, format_args!("scenes[{index}].nodes"));
    let mut listed = vec![false; file.json.nodes.len()];
    let mut distinct = Vec::with_capacity(roots.len());
    for &root in roots {
        if !*file.item(&listed, "node", root, at)? {
            distinct.push(root);
        }
        listed[root.get()] = true;
    }
    // Some exporters list every node, children included.
    let count = distinct.len();
    let covered = hierarchy.below_any(&listed);
    distinct.retain(|root| !covered[root.get()]);
    if distinct.len() < count || count < roots.len() {
        file.warn(at, "nodes that the scene reaches twice are drawn once");
    }
    Ok(distinct)
}
