//! The list of scenes that a backend is known to fail.

use std::{collections::BTreeMap, path::Path};

use crate::format::input::{LoadError, LoadOptions};

/// Scene names, each with its line in the file.
#[derive(Debug, Default)]
pub(crate) struct KnownFailures(BTreeMap<String, usize>);

impl KnownFailures {
    /// One path in the corpus on each line. A `#` that starts a word starts a comment.
    pub fn read(path: &Path, options: &LoadOptions) -> Result<Self, LoadError> {
        let text = options.read_text(path)?.replace("\r\n", "\n");

        let names = text.split(['\n', '\r']).map(|line| {
            let starts_word =
                |&at: &usize| line[..at].chars().last().is_none_or(char::is_whitespace);
            let comment = line.match_indices('#').map(|(at, _)| at).find(starts_word);
            line[..comment.unwrap_or(line.len())].trim().to_owned()
        });
        Ok(Self(names.zip(1..).filter(|(name, _)| !name.is_empty()).collect()))
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Each name and its line.
    pub fn entries(&self) -> impl Iterator<Item = (&str, usize)> {
        self.0.iter().map(|(name, &line)| (name.as_str(), line))
    }
}
