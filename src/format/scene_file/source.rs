//! A scene file that has been read and parsed, and can be built any number of times.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;

use super::json::{Fault, check_syntax, place, position};
use super::spec::file::SceneFile;
use crate::format::input::{LoadError, LoadOptions};
use crate::format::sprite_assets::not_a_scene;

pub struct Source {
    pub text: String,
    pub path: PathBuf,
    pub options: LoadOptions,
    pub spec: SceneFile,
    /// The memory that `text` and `spec` take.
    pub bytes: u64,
}

impl Source {
    pub fn parse(text: String, path: &Path, options: &LoadOptions) -> Result<Self, LoadError> {
        check_syntax(&text)
            .map_err(|fault| LoadError::invalid(path, fault.cause).at(position(&text, fault.at)))?;
        let (spec, lists) = SceneFile::parse(&text).map_err(|fault| {
            let other = other_format(&text).map(|cause| LoadError::invalid(path, cause));
            other.unwrap_or_else(|| located(fault, &text, path))
        })?;
        let bytes = (text.len() + lists) as u64;
        Ok(Self { text, path: path.to_owned(), options: options.clone(), spec, bytes })
    }

    pub fn located(&self, fault: Fault) -> LoadError {
        located(fault, &self.text, &self.path)
    }
}

/// What JSON is, if it was never meant as a scene file. Tiled's has a `version` too.
fn other_format(text: &str) -> Option<String> {
    let keys: BTreeMap<String, IgnoredAny> = serde_json::from_str(text).ok()?;
    let has = |key| keys.contains_key(key);
    if ["models", "sprites", "steps"].into_iter().any(has) || has("version") && !has("tilewidth") {
        return None;
    }
    match has("asset") {
        true => Some("this is glTF, whose file's name ends in .gltf".to_owned()),
        false => not_a_scene(text.as_bytes()),
    }
}

fn located(fault: Fault, text: &str, path: &Path) -> LoadError {
    LoadError::new(fault.kind, path, fault.cause).at(place(text, fault.at))
}
