//! glTF 2.0, and the levels that Tetra3D's Blender add-on exports as glTF.
//!
//! Only what the chosen scene uses is read and checked. The JSON types are our own because
//! `gltf-json` rejects `1.0` for an integer, which is legal, and leaves most extensions untyped.

mod accessor;
mod animation;
mod attributes;
mod camera;
mod collection;
mod container;
#[cfg_attr(not(feature = "draco"), path = "without_draco.rs")]
mod draco;
mod exposure;
mod extensions;
mod file;
mod geometry;
mod hierarchy;
mod instancing;
mod json;
mod library;
mod light;
mod material;
#[cfg(feature = "meshopt")]
mod meshopt;
mod pliable;
mod tetra3d;
mod texture;
mod topology;
mod transmission;
mod tree;
mod uri;
mod uv;

use std::path::Path;

pub(super) use self::tetra3d::fog_in;
use self::{
    animation::Animations, file::File, json::Int, library::Library, tetra3d::Level, tree::Builder,
};
use super::{choice, context::Context, included::Included, model_file::Contents};
use crate::{
    draw::ColorSpace,
    format::input::{Exposure, LoadError},
    scene::{DepthMode, Scene, TransparentOrder},
};

pub(super) fn read(context: &Context, path: &Path, bytes: Vec<u8>) -> Result<Contents, LoadError> {
    let (options, overrides) = (context.options, &context.options.overrides);
    let file = File::parse(context, path, bytes)?;
    let chosen = chosen_scene(&file)?;
    let level = Level::detect(&file, chosen);

    let mut scene = Scene::default();
    scene.size = context.size(level.as_ref().and_then(|level| level.size));
    (scene.color_space, scene.depth, scene.transparent_order) = match level {
        Some(_) => (ColorSpace::Gamma, DepthMode::BetweenCalls, TransparentOrder::ModelOrigin),
        None => (ColorSpace::Linear, DepthMode::PerPixel, TransparentOrder::PartCenter),
    };
    scene.color_space = options.color_space.unwrap_or(scene.color_space);

    let dialect = level.as_ref().map(|level| level.dialect(scene.color_space));
    let animations = Animations::read(&file);
    let library = Library::new(file, dialect, animations)?;
    let roots = roots(&library, chosen)?;
    let (library, found) = Builder::new(&mut scene, library).build(&roots)?;
    scene.keeps_alpha = library.materials.any_cuts_holes();
    let Library { file, animations, .. } = library;
    let camera = camera::choose(&file, &found.cameras)?;
    scene.camera = camera.map(|(_, camera)| camera);

    let mut nodes = Included::of(path, &scene);
    (nodes.cast, nodes.clips) = (found.cast.into(), animations.clips.into());
    nodes.camera = camera.map(|(placed, camera)| (placed.model, camera));
    match level.as_ref().zip(dialect) {
        Some((level, dialect)) => {
            level.light(&file, dialect, &found.lights, &mut scene, &mut nodes)
        }
        None => nodes.lights = found.lights.iter().map(|(id, l)| (Some(*id), l.light())).collect(),
    }
    // The lights are metered at rest, so that an animation does not flicker.
    nodes.expose(match overrides.exposure.unwrap_or_default() {
        Exposure::Factor(factor) => factor,
        Exposure::Auto if level.is_some() || found.lights.is_empty() => 1.0,
        Exposure::Auto => exposure::automatic(&file, &scene, &nodes.lights(&scene)),
    });
    nodes.play_as_asked(context, &mut scene)?;
    if let Some((level, (placed, _))) = level.zip(camera) {
        level.hide_far_sectors(&file, placed, found.sector_types, &found.auto_batch, &mut scene)?;
        level.subdivide(&file, placed, &found.subdivided, &mut scene)?;
    }
    Ok(Contents { scene, nodes, auto_batch: found.auto_batch, is_level: dialect.is_some() })
}

/// The scene to load: the chosen one, the default one or the first. `None` if there are none.
fn chosen_scene(file: &File) -> Result<Option<Int>, LoadError> {
    let scenes = &file.json.scenes;
    match (&file.context.options.scene, file.json.scene) {
        (Some(choice), _) => {
            let candidates = scenes.iter().enumerate();
            let candidates: Vec<_> = candidates.map(|(i, s)| (i, [s.name.as_deref()])).collect();
            choice::find(&file.path, "scene", choice, &candidates)
                .map(|found| Some(Int(found as u32)))
        }
        (None, Some(index)) => file.item(scenes, "scene", index, "scene").map(|_| Some(index)),
        (None, None) => Ok((!scenes.is_empty()).then_some(Int(0))),
    }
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
