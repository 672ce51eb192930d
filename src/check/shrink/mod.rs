//! Cuts a scene file down while a test still holds.
//!
//! The work is done on the file's JSON, so the result is an ordinary scene in its author's terms.
//! Most edits need no knowledge of the format: one that spoils the scene just fails the test.

pub(crate) mod assets;
mod reduce;
mod tidy;

use std::{
    path::{Path, PathBuf},
    time::Instant,
};

use serde_json::{Value, json};

use self::reduce::Reducer;
use super::backend::Scratch;
use crate::format::{
    export,
    input::{LoadError, LoadOptions, folder_of},
    json_text, model,
    output::{Claim, Guard, WriteError, write_png},
    scene_file::{self, NamedFrame, write},
};

/// Entries that are still worth writing out one by one, even if few can then be removed.
const FEW_ENTRIES: usize = 32;
/// Ends a result's description, before the checksum of all the rest of the file.
const SEAL: &str = " Checksum: ";

#[derive(Debug, thiserror::Error)]
pub(crate) enum ShrinkError {
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error("cannot use {}: {cause}", path.display())]
    Path { path: PathBuf, cause: std::io::Error },
}

/// A scene as JSON that means the same in any folder, and with no flags.
pub(crate) struct Draft {
    scene: Value,
    /// Holds the file under test, and any textures taken out of a model file.
    scratch: Scratch,
    options: LoadOptions,
}

impl Draft {
    /// `frame` is one of the file's frames, as `options` load it.
    pub fn open(
        path: &Path,
        frame: &NamedFrame,
        options: &LoadOptions,
    ) -> Result<Self, ShrinkError> {
        let scratch = Scratch::new();
        let scratch =
            scratch.map_err(|cause| ShrinkError::Path { path: std::env::temp_dir(), cause })?;
        let mut scene = if model::is_model(path) {
            let written = write::scene(&frame.scene);
            for (name, image) in &written.images {
                write_png(scratch.path().join(name), image, false)?;
            }
            written.file
        } else {
            let text = options.read_text(path)?;
            let mut file =
                serde_json::from_str(&text).map_err(|error| LoadError::invalid(path, error))?;
            write::put_overrides(&mut file, options);
            file
        };
        assets::anchor(
            &mut scene,
            if model::is_model(path) { scratch.path() } else { folder_of(path) },
        )?;
        if let Some(keys) = scene.as_object_mut() {
            let size = frame.scene.size;
            keys.insert("size".into(), json!([size.width(), size.height()]));
            // A camera that frames the models would move whenever one was removed.
            if keys.get("camera").is_none_or(Value::is_string) && frame.scene.model_count() > 0 {
                keys.insert("camera".into(), write::camera(&frame.scene.effective_camera()));
            }
            keys.remove("$schema");
            keys.remove("description");
        }
        let options = LoadOptions { asset_root: options.asset_root.clone(), ..Default::default() };
        Ok(Self { scene, scratch, options })
    }

    /// Whether `test` holds for a file with the draft in it.
    pub fn passes(&self, test: impl FnMut(&Path) -> bool) -> bool {
        on_file(self.scratch.path(), test)(&self.scene)
    }

    /// Makes the draft smaller for as long as `test` holds. Returns false if time ran out first.
    pub fn shrink(&mut self, deadline: Option<Instant>, test: impl FnMut(&Path) -> bool) -> bool {
        let test = on_file(self.scratch.path(), test);
        let mut reducer = Reducer::new(self.scene.take(), deadline, test);
        // Generators go first as they are: a fault that needs 16,385 copies then stays a few lines.
        reducer.reduce();
        let compact = reducer.best().clone();
        let expanded =
            scene_file::expand(&compact.to_string(), self.scratch.path(), &self.options).ok();
        if let Some(expanded) = expanded.filter(|expanded| *expanded != compact) {
            let before = tidy::entries(&expanded);
            if reducer.offer(expanded) {
                reducer.reduce();
                let after = tidy::entries(reducer.best());
                if after > FEW_ENTRIES && after > before / 2 {
                    reducer.reset(compact);
                }
            }
        }
        self.scene = reducer.best().clone();
        !reducer.is_out_of_time()
    }

    /// Writes the scene, with paths that lead from its new place to the files that it uses.
    pub fn save(
        mut self,
        path: &Path,
        claim: Claim,
        guard: &Guard,
        description: &str,
    ) -> Result<(), ShrinkError> {
        let mut changes = assets::relocate(&mut self.scene, self.scratch.path(), path, guard)?;
        let described = |mut scene: Value, description: String| {
            if let Some(keys) = scene.as_object_mut() {
                keys.insert("description".into(), description.into());
            }
            json_text::readable(&scene)
        };
        let sum = export::checksum(
            described(self.scene.clone(), format!("{description}{SEAL}")).as_bytes(),
        );
        changes.push(guard.write(
            path,
            described(self.scene, format!("{description}{SEAL}{sum}")),
            claim,
        )?);
        Ok(guard.commit(changes)?)
    }
}

/// Whether a file is just as [`Draft::save`] left it.
pub(crate) fn is_unedited(path: &Path) -> bool {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    let sum = text.split_once(SEAL).and_then(|(_, rest)| rest.split('"').next());
    sum.is_some_and(|sum| export::checksum(text.replacen(sum, "", 1).as_bytes()) == sum)
}

fn on_file(folder: &Path, mut test: impl FnMut(&Path) -> bool) -> impl FnMut(&Value) -> bool {
    let path = folder.join("candidate.json");
    move |scene| std::fs::write(&path, scene.to_string()).is_ok() && test(&path)
}
