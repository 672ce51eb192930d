//! Model files: glTF 2.0, Tetra3D levels and Wavefront OBJ. `docs/model-files.md` says what is read.
//!
//! ```
//! use refrast::format::{input::{LoadOptions, MemoryFiles}, model};
//!
//! let obj = "o tile\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";
//! let options = LoadOptions::with_files(MemoryFiles::default().with("tile.obj", obj));
//! let loaded = model::load("tile.obj".as_ref(), &options)?;
//!
//! let tile = loaded.scene.find("tile").and_then(|id| loaded.scene.model(id));
//! assert_eq!(tile.map(|model| model.counts().triangles), Some(2));
//! assert_eq!(loaded.warnings, []);
//! # Ok::<(), refrast::format::input::LoadError>(())
//! ```

mod context;
mod flatten;
mod gltf;
mod obj;
mod placed;
mod studio;

use std::path::Path;

use self::context::Context;
use super::input::{ErrorKind, LoadError, LoadOptions, Warning, extension, limits};
use crate::{
    draw::ColorSpace,
    scene::{Mesh, Scene},
};

/// A model file as a scene.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The models, with the file's camera and lights. Without lights of its own it gets some.
    pub scene: Scene,
    /// Whatever would have changed the picture, and was left out.
    pub warnings: Vec<Warning>,
}

/// Whether `path` ends in `.gltf`, `.glb` or `.obj`, in either case.
pub(crate) fn is_model(path: &Path) -> bool {
    matches!(&*extension(path), "gltf" | "glb" | "obj")
}

/// Loads a model file as a whole scene.
///
/// The files that it names must lie in its own folder tree, or in [`LoadOptions::asset_root`].
pub fn load(path: &Path, options: &LoadOptions) -> Result<Loaded, LoadError> {
    let (mut scene, context) = read(path, options)?;
    options.overrides.apply(&mut scene);
    Ok(Loaded { scene, warnings: context.into_warnings() })
}

/// Loads what a model file shows as one mesh, for use in a scene of this colour space.
///
/// Each placed primitive becomes a part, with its node's transform baked in. Cameras and lights
/// are left out, and so are the options' choices of scene and camera.
pub fn load_mesh(
    path: &Path,
    color_space: ColorSpace,
    options: &LoadOptions,
) -> Result<(Mesh, Vec<Warning>), LoadError> {
    let color_space = Some(color_space);
    let options = LoadOptions { color_space, scene: None, camera: None, ..options.clone() };
    let (scene, context) = read(path, &options)?;
    let mesh = flatten::flatten(&context, path, &scene)?;
    Ok((mesh, context.into_warnings()))
}

fn read<'a>(path: &Path, options: &'a LoadOptions) -> Result<(Scene, Context<'a>), LoadError> {
    if !is_model(path) {
        let cause = "a model file's name ends in .gltf, .glb or .obj";
        return Err(LoadError::new(ErrorKind::Unsupported, path, cause));
    }
    let max_bytes = if extension(path) == "glb" { limits::FILE_BYTES } else { limits::TEXT_BYTES };
    let bytes = options.read_at_most(path, max_bytes)?;
    let context = Context::new(path, options)?;
    let scene = match &*extension(path) {
        "obj" => obj::read(&context, path, bytes)?,
        _ => gltf::read(&context, path, bytes)?,
    };
    if scene.models().all(|(_, model)| model.counts().triangles == 0) {
        context.warn(path, "", "there are no triangles to draw");
    }
    Ok((scene, context))
}
