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

mod choice;
mod context;
mod flatten;
mod gltf;
mod included;
mod model_file;
mod obj;
mod placed;
mod studio;

use std::path::Path;

use self::model_file::Contents;
pub use self::{included::Included, model_file::ModelFile};
use super::input::{Choice, Exposure, LoadError, LoadOptions, Warning, extension};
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
    /// What was decided on the user's behalf, such as a dimmer exposure.
    pub notes: Vec<Warning>,
    /// The file's nodes in `scene`.
    pub nodes: Included,
}

impl Loaded {
    /// Poses the scene `seconds` into an animation, which by default is the first. The file's own
    /// camera and lights follow their nodes. See [`Included::animate`].
    pub fn animate(
        &mut self,
        animation: Option<&Choice>,
        seconds: f32,
    ) -> Result<Vec<Warning>, LoadError> {
        let warnings = self.nodes.animate(&mut self.scene, None, animation, seconds)?;
        self.nodes.stage(&mut self.scene);
        Ok(warnings)
    }
}

/// Whether `path` ends in `.gltf`, `.glb` or `.obj`, in either case.
pub(crate) fn is_model(path: &Path) -> bool {
    matches!(&*extension(path), "gltf" | "glb" | "obj")
}

/// Loads a model file as a whole scene.
///
/// The files that it names must lie in its own folder tree, or in [`LoadOptions::asset_root`].
pub fn load(path: &Path, options: &LoadOptions) -> Result<Loaded, LoadError> {
    let (overrides, (mut contents, context)) = (&options.overrides, Contents::read(path, options)?);
    overrides.apply(&mut contents.scene);
    let scene = &contents.scene;
    contents.scene.camera = scene.camera.or_else(|| contents.default_camera(scene));
    if contents.scene.lights.is_empty() {
        contents.scene.lights = model_file::default_lights(&contents.scene, overrides.exposure);
    }
    contents.spend_on_merging(&context, path)?;
    contents.batch(overrides.auto_batch).map_err(|error| LoadError::invalid(path, error))?;
    let Contents { mut scene, nodes, .. } = contents;
    scene.take_warnings().into_iter().for_each(|warning| context.warn(path, "", warning));
    Ok(Loaded { scene, notes: context.take_notes(), warnings: context.into_warnings(), nodes })
}

/// Loads what a model file shows as one mesh, for use in a scene of this colour space.
///
/// Each placed primitive becomes a part, with its node's transform baked in. Cameras and lights
/// are left out, and so are the options' choices of scene and camera. Their time poses it.
pub fn load_mesh(
    path: &Path,
    color_space: ColorSpace,
    options: &LoadOptions,
) -> Result<(Mesh, Vec<Warning>), LoadError> {
    let color_space = Some(color_space);
    let mut options = LoadOptions { color_space, scene: None, camera: None, ..options.clone() };
    (options.overrides.auto_camera, options.overrides.exposure) =
        (true, Some(Exposure::Factor(1.0)));
    let (contents, context) = Contents::read(path, &options)?;
    let mesh = flatten::flatten(&context, path, &contents.scene)?;
    Ok((mesh, context.into_warnings()))
}
