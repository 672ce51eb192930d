//! The entry points.

use std::path::Path;

use super::build::play;
use super::document::Document;
use super::reel::Reel;
use super::source::Source;
use crate::format::input::{ErrorKind, LoadError, LoadOptions, extension, text_of};
use crate::format::model;
use crate::format::sprite_assets::not_a_scene;

/// What errors call text that came from no file.
const NO_FILE: &str = "<scene>";
/// A larger file is not read just to say what it is.
const MOST_IDENTIFIED_BYTES: u64 = 64 << 20;

/// Loads a scene `.json`, or a `.gltf`, `.glb` or `.obj` file as a scene of one frame.
///
/// It keeps every frame, sharing what they have in common. [`open`] keeps one at a time.
///
/// ```
/// use refrast::format::{input::LoadOptions, scene_file};
///
/// let path = "corpus/basics/steps/set.json";
/// let document = scene_file::load(path, &LoadOptions::default())?;
/// assert_eq!(document.frames[0].name, "before");
/// # Ok::<(), refrast::format::input::LoadError>(())
/// ```
pub fn load(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Document, LoadError> {
    match path.as_ref() {
        path if model::is_model(path) => load_model(path, options),
        path => play_all(&read(path, options)?),
    }
}

/// Like [`load`], for going through any number of frames in the memory of one.
///
/// ```
/// use refrast::format::{input::LoadOptions, scene_file};
///
/// let reel = scene_file::open("corpus/basics/steps/set.json", &LoadOptions::default())?;
/// for (frame, name) in reel.frames().zip(reel.frame_names()) {
///     assert_eq!(frame?.name, *name);
/// }
/// # Ok::<(), refrast::format::input::LoadError>(())
/// ```
pub fn open(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Reel, LoadError> {
    match path.as_ref() {
        path if model::is_model(path) => load_model(path, options).map(Reel::still),
        path => Reel::of(read(path, options)?),
    }
}

/// Loads a scene from its text. The paths in it are relative to `folder`.
///
/// ```
/// use refrast::format::{input::LoadOptions, scene_file};
///
/// let text = r#"{"version": 1, "meshes": {"box": {"cube": {}}}, "models": [{"mesh": "bx"}]}"#;
/// let error = scene_file::from_json(text, "", &LoadOptions::default()).unwrap_err();
/// assert_eq!(
///     error.to_string(),
///     "<scene>:1:69: models[0].mesh: unknown mesh `bx`; did you mean `box`?"
/// );
/// ```
pub fn from_json(
    text: &str,
    folder: impl AsRef<Path>,
    options: &LoadOptions,
) -> Result<Document, LoadError> {
    play_all(&parse(text, folder.as_ref(), options)?)
}

/// The JSON Schema (draft 2020-12) of a scene file.
pub fn schema() -> String {
    // Splitting into lines undoes a checkout's conversion of their ends.
    include_str!("schema.json").lines().collect::<Vec<_>>().join("\n")
}

/// The same scene with each generator's copies written out, under the names that loading gives.
#[cfg(feature = "cli")]
pub(crate) fn expand(
    text: &str,
    folder: &Path,
    options: &LoadOptions,
) -> Result<serde_json::Value, LoadError> {
    let source = parse(text, folder, options)?;
    // Playing checks the limits, and all that expanding takes for granted.
    let expanded = play(&source, usize::MAX).and_then(|_| super::build::expand(&source.text));
    expanded.map_err(|fault| source.located(fault))
}

/// The same for text that is known to load, or is part of a scene that does.
#[cfg(feature = "cli")]
pub(crate) fn expand_loaded(text: &str) -> Option<serde_json::Value> {
    super::build::expand(text).ok()
}

fn load_model(path: &Path, options: &LoadOptions) -> Result<Document, LoadError> {
    let loaded = model::load(path, options)?;
    Ok(Document { warnings: loaded.warnings, notes: loaded.notes, ..loaded.scene.into() })
}

fn read(path: &Path, options: &LoadOptions) -> Result<Source, LoadError> {
    if extension(path) != "json" {
        const RULE: &str = "a scene's file name ends in .json, .gltf, .glb or .obj";
        let bytes = options.read_at_most(path, MOST_IDENTIFIED_BYTES).unwrap_or_default();
        let cause = not_a_scene(&bytes).map_or(RULE.into(), |what| format!("{what} ({RULE})"));
        return Err(LoadError::new(ErrorKind::Unsupported, path, cause));
    }
    Source::parse(options.read_text(path)?, path, options)
}

fn parse(text: &str, folder: &Path, options: &LoadOptions) -> Result<Source, LoadError> {
    let path = folder.join(NO_FILE);
    Source::parse(text_of(&path, text.as_bytes())?.into_owned(), &path, options)
}

fn play_all(source: &Source) -> Result<Document, LoadError> {
    play(source, 0).map_err(|fault| source.located(fault))
}
