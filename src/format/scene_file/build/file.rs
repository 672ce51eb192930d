//! The order in which a file's sections are built.

use std::path::Path;

use super::automatic::Automatic;
use super::builder::Builder;
use crate::format::input::{LoadOptions, Warning, folder_of};
use crate::format::scene_file::document::{Document, NamedFrame};
use crate::format::scene_file::json::{Result, place};
use crate::format::scene_file::spec::file::SceneFile;
use crate::format::scene_file::spec::step::{Action, Step};
use crate::scene::Scene;
use crate::scene::sprite::Parent;

/// Builds `spec`, which was read from `text`, the contents of the file at `path`.
pub fn build(spec: &SceneFile, text: &str, path: &Path, options: &LoadOptions) -> Result<Document> {
    let mut scene = Scene::default();
    scene.size = options
        .size
        .or(spec.size.map(|size| size.0))
        .or(options.overrides.default_size)
        .unwrap_or_default();
    scene.color_space = options.color_space.unwrap_or(spec.color_space.0);
    let mut builder = Builder::new(text, folder_of(path), options, scene);
    let auto_batch = options.overrides.auto_batch.or(spec.auto_batch.map(|mode| mode.0));
    builder.automatic = Automatic::new(auto_batch.unwrap_or_default(), &spec.steps);
    builder.set_settings(&spec.settings)?;
    builder.define_all(spec)?;
    builder.spend_ink(spec)?;
    builder.add_models(&spec.models, None)?;
    builder.add_sprites(&spec.sprites, Parent::Root)?;
    spec.steps.iter().try_for_each(|step| builder.run_step(step))?;

    let is_frame = |step: &Step| matches!(step.action, Some(Action::Frame(_)));
    match spec.steps.iter().rposition(is_frame).map(|last| spec.steps.get(last + 1)) {
        Some(Some(unseen)) => {
            builder.warnings.add(unseen.at, "no frame follows, so this never shows")
        }
        Some(None) => {}
        None => {
            builder.settle(spec.at)?;
            builder.frames.push(NamedFrame::main(std::mem::take(&mut builder.scene)));
        }
    }
    Ok(Document {
        frames: std::mem::take(&mut builder.frames),
        raster: spec.raster.0,
        fixed: spec.fixed.options(),
        description: spec.description.clone(),
        warnings: builder.into_warnings(path),
    })
}

impl<'a> Builder<'a> {
    /// Each section needs only those before it, whatever their order in the file.
    fn define_all(&mut self, file: &'a SceneFile) -> Result<()> {
        file.textures.0.iter().try_for_each(|(name, spec)| self.define_texture(name, spec))?;
        file.sheets.0.iter().try_for_each(|(name, spec)| self.define_sheet(name, spec))?;
        file.fonts.0.iter().try_for_each(|(name, spec)| self.define_font(name, spec))?;
        file.materials.0.iter().try_for_each(|(name, spec)| self.define_material(name, spec))?;
        file.meshes.0.iter().try_for_each(|(name, spec)| self.define_mesh(name, spec))?;
        file.states.0.iter().try_for_each(|(name, spec)| self.define_state(name, spec))
    }

    fn into_warnings(self, path: &Path) -> Vec<Warning> {
        let (text, mut all) = (self.text, self.warnings.other);
        all.extend(self.library.sprite_assets.into_warnings());
        let own = self.warnings.own.into_iter();
        all.extend(own.map(|(at, message)| Warning::new(path, message).at(place(text, at))));
        if self.warnings.left_out > 0 {
            all.push(Warning::new(
                path,
                format_args!("and {} more warnings", self.warnings.left_out),
            ));
        }
        all
    }
}
