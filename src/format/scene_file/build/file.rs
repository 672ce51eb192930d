//! The order in which a file's sections are built, and the way through its frames.

use std::path::Path;

use super::automatic::Automatic;
use super::budget::{Cost, NODE_BYTES};
use super::builder::Builder;
use super::count::count;
use super::mesh_order::sources_first;
use crate::format::input::Warning;
use crate::format::scene_file::document::{Document, NamedFrame};
use crate::format::scene_file::json::{Offset, Result, place};
use crate::format::scene_file::source::Source;
use crate::format::scene_file::spec::file::SceneFile;
use crate::format::scene_file::spec::step::Step;
use crate::format::sprite_assets::SpriteAssets;
use crate::scene::Scene;
use crate::scene::sprite::Parent;

/// The names of a file's frames. There is at least one.
pub fn frame_names(spec: &SceneFile) -> Vec<String> {
    let names = spec.steps.iter().filter_map(Step::frame).map(|name| name.value.clone());
    let names: Vec<String> = names.collect();
    if names.is_empty() { vec![NamedFrame::MAIN.to_owned()] } else { names }
}

/// Runs all the steps, and keeps the frames from the one with the index `first` on.
pub fn play(source: &Source, first: usize) -> Result<Document> {
    let (spec, mut player) = (&source.spec, Player::start(source)?);
    let (raster, fixed) = spec.rasterizer()?;
    let mut frames: Vec<NamedFrame> = Vec::new();
    for index in first..frame_names(spec).len() {
        let frame = player.frame(index)?;
        let posed = std::mem::take(&mut player.builder.includes.newly_posed_bytes);
        if let Some(earlier) = frames.last() {
            let bytes = posed + bytes_apart(&frame.scene, &earlier.scene);
            player.builder.budget.spend(Cost::Bytes, bytes, player.at)?;
        }
        frames.push(frame);
    }
    let Player { mut builder, steps, .. } = player;
    let unseen = steps.as_slice().first().filter(|_| !frames.is_empty());
    steps.into_iter().try_for_each(|step| builder.run_step(step))?;
    if let Some(step) = unseen {
        builder.warnings.add(step.at, "no frame follows, so this never shows");
    }
    Ok(Document {
        frames,
        raster,
        fixed,
        description: spec.description.clone(),
        notes: std::mem::take(&mut builder.includes.notes),
        warnings: builder.into_warnings(&source.path),
    })
}

/// The memory that keeping `scene` takes beside `earlier`.
fn bytes_apart(scene: &Scene, earlier: &Scene) -> u64 {
    scene.model_bytes_apart_from(earlier) + scene.sprites.len() as u64 * NODE_BYTES
}

/// A file part way through its steps.
pub struct Player<'a> {
    builder: Builder<'a>,
    /// Those that have not run.
    steps: std::slice::Iter<'a, Step>,
    frames_passed: usize,
    /// Where the file names the latest frame.
    at: Offset,
}

impl<'a> Player<'a> {
    /// Builds all but the steps.
    pub fn start(source: &'a Source) -> Result<Self> {
        let Source { spec, options, .. } = source;
        let auto_batch = options.overrides.auto_batch.or(spec.auto_batch.map(|mode| mode.0));
        let automatic = Automatic::new(auto_batch.unwrap_or_default(), &spec.steps);
        count(source, &automatic)?;

        let mut builder = Builder::new(source, automatic);
        builder.budget.spend(Cost::Bytes, source.bytes, spec.at)?;
        builder.adopt_level()?;
        builder.library.sprite_assets = SpriteAssets::new(options, builder.space());
        builder.adopt_jet()?;
        builder.set_settings(&spec.settings)?;
        builder.define_all(spec)?;
        builder.spend_ink(spec)?;
        builder.add_models(&spec.models, None)?;
        builder.add_sprites(&spec.sprites, Parent::Root)?;
        Ok(Self { builder, steps: spec.steps.iter(), frames_passed: 0, at: spec.at })
    }

    /// Runs on to the frame with this index, which must lie ahead.
    pub fn frame(&mut self, index: usize) -> Result<NamedFrame> {
        let mut name = NamedFrame::MAIN;
        for step in self.steps.by_ref() {
            self.builder.run_step(step)?;
            if let Some(own) = step.frame() {
                (name, self.at) = (own, own.at);
                self.frames_passed += 1;
                if self.frames_passed > index {
                    break;
                }
            }
        }
        Ok(NamedFrame { name: name.to_owned(), scene: self.builder.settled()? })
    }
}

impl<'a> Builder<'a> {
    /// Each section needs only those before it, whatever their order in the file.
    fn define_all(&mut self, file: &'a SceneFile) -> Result<()> {
        file.textures.0.iter().try_for_each(|(name, spec)| self.define_texture(name, spec))?;
        for (name, spec) in &file.sheets.0 {
            self.define_sheet(name, spec)?;
            self.spend_on_sprite_assets(spec.at)?;
        }
        for (name, spec) in &file.fonts.0 {
            self.define_font(name, spec)?;
            self.spend_on_sprite_assets(spec.at)?;
        }
        file.materials.0.iter().try_for_each(|(name, spec)| self.define_material(name, spec))?;
        sources_first(&file.meshes)?
            .into_iter()
            .try_for_each(|(name, spec)| self.define_mesh(name, spec))?;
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
