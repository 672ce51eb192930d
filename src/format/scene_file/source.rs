//! A scene file that has been read and parsed, and can be built any number of times.

use std::path::{Path, PathBuf};

use super::json::{Fault, check_syntax, place, position};
use super::spec::file::SceneFile;
use crate::format::input::{LoadError, LoadOptions};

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
        let (spec, lists) = SceneFile::parse(&text).map_err(|fault| located(fault, &text, path))?;
        let bytes = (text.len() + lists) as u64;
        Ok(Self { text, path: path.to_owned(), options: options.clone(), spec, bytes })
    }

    pub fn located(&self, fault: Fault) -> LoadError {
        located(fault, &self.text, &self.path)
    }
}

fn located(fault: Fault, text: &str, path: &Path) -> LoadError {
    LoadError::new(fault.kind, path, fault.cause).at(place(text, fault.at))
}
