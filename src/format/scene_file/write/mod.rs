//! Scenes as scene files. Keywords come from the reader's own declarations.

mod materials;
mod models;
mod settings;
mod value;

use std::sync::Arc;

use serde_json::{Value, json};

use self::models::Models;
pub use self::settings::{camera, put_overrides};
use self::value::object;
pub use self::value::{channels, number, numbers, placing};
use crate::draw::Image;
use crate::scene::Scene;

/// A scene file, and the images that belong beside it.
pub struct Written {
    pub file: Value,
    /// Each with the file name that the scene knows it by, which ends in `.png`.
    pub images: Vec<(String, Arc<Image>)>,
}

/// All that a model file can load as: the settings, and the models that show, with their meshes,
/// placements and materials. Sprites, and merges and batches made by hand, are left out.
///
/// The tree is flattened and the camera fixed, so that any model can go without moving another.
pub fn scene(scene: &Scene) -> Written {
    let mut models = Models::default();
    let tree = models.shown_in(scene);
    let Models { meshes, library } = models;
    let file = object([
        json!({ "version": 1 }),
        settings::all(scene),
        json!({
            "textures": library.textures.entries,
            "materials": library.materials.entries,
            "meshes": meshes.entries,
            "models": tree,
        }),
    ]);
    Written { file, images: library.images }
}

#[cfg(test)]
mod tests;
