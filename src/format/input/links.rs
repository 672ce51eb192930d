//! The files that other files name: where they are, and whether they may be read.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    path::{Component, Path, PathBuf},
};

use unicode_normalization::UnicodeNormalization;

use super::{
    error::{ErrorKind, LoadError},
    files::{Files, folder_of},
    limits,
};

/// How many of an absolute path's last names may stand for it.
const LONGEST_TAIL: usize = 32;

/// A folder's entries, by their [`folded`] names.
type Listing = BTreeMap<String, Vec<OsString>>;

/// Where a model, sheet, font, map or scene file looks for the files that it names.
#[derive(Clone, Debug)]
pub(crate) struct Root {
    /// What messages call the file.
    noun: &'static str,
    /// The file's own folder.
    home: PathBuf,
    /// The folder trees that it may read from. `None` allows any.
    trees: Option<Vec<PathBuf>>,
    listings: RefCell<BTreeMap<PathBuf, Listing>>,
}

impl Root {
    /// Confines `model` to its own folder tree, and one more that the user allows.
    pub(crate) fn new(
        files: &dyn Files,
        model: &Path,
        allowed: Option<&Path>,
    ) -> Result<Self, LoadError> {
        let canonical = |folder: &Path| {
            files.canonical(&anchored(folder)).map_err(|error| {
                LoadError::new(ErrorKind::Unreadable, folder, format!("cannot be read: {error}"))
            })
        };
        let folders = [Some(folder_of(model)), allowed].into_iter().flatten();
        let trees = folders.map(canonical).collect::<Result<_, _>>()?;
        Ok(Self { trees: Some(trees), ..Self::unconfined(folder_of(model)) })
    }

    /// For a scene file in `folder`. Its paths are the user's own, and may lead anywhere.
    pub(crate) fn unconfined(folder: &Path) -> Self {
        Self { noun: "model", home: folder.to_owned(), trees: None, listings: RefCell::default() }
    }

    /// This root, for a file that is not a model.
    pub(crate) fn of(self, noun: &'static str) -> Self {
        Self { noun, ..self }
    }

    /// Checks that `path` lies inside, once links are followed. A missing file is judged by its
    /// nearest folder that exists, so the answer does not tell what exists outside.
    pub(crate) fn admit(&self, files: &dyn Files, path: &Path) -> Result<(), LoadError> {
        check_length(path)?;
        let Some(trees) = &self.trees else { return Ok(()) };
        let real = anchored(path).ancestors().find_map(|ancestor| files.canonical(ancestor).ok());
        if real.is_some_and(|real| trees.iter().any(|tree| real.starts_with(tree))) {
            return Ok(());
        }
        let noun = self.noun;
        let cause =
            format!("lies outside the {noun}'s folder; allow a wider one with --asset-root");
        Err(LoadError::new(ErrorKind::OutsideRoot, path, cause))
    }

    /// The file that `reference` means, written with either kind of slash in a file in `folder`.
    ///
    /// Windows and macOS ignore letter case and Unicode form, so authors never notice them. An
    /// absolute path is the author's, and its end is looked for beside the file. Several matches
    /// are an error. With none, this is the path as written, and reading it says what is wrong.
    /// The caller still has to [`admit`](Self::admit) the answer.
    pub(crate) fn find(
        &self,
        files: &dyn Files,
        folder: &Path,
        reference: &str,
    ) -> Result<PathBuf, LoadError> {
        let path = self.find_path(files, folder, Path::new(&reference.replace('\\', "/")))?;
        if reference.contains('%') && !self.holds(files, &path) {
            for is_double_byte in [false, true] {
                let found = self.find_path(files, folder, &unescaped(reference, is_double_byte))?;
                if self.holds(files, &found) {
                    return Ok(found);
                }
            }
        }
        Ok(path)
    }

    fn find_path(
        &self,
        files: &dyn Files,
        folder: &Path,
        reference: &Path,
    ) -> Result<PathBuf, LoadError> {
        let written = folder.join(reference);
        check_length(&written)?;
        if self.holds(files, &written) {
            return Ok(written);
        }
        let names: Vec<Component> = reference.components().collect();
        let mut found = self.matches(files, folder, &names);
        if found.is_empty() && is_absolute(reference) {
            let plain = names.iter().rev().take_while(|name| matches!(name, Component::Normal(_)));
            for length in (1..=plain.count().min(LONGEST_TAIL)).rev() {
                for start in [folder, &self.home] {
                    found.extend(self.matches(files, start, &names[names.len() - length..]));
                }
            }
        }
        match &distinct(files, found)[..] {
            [] => Ok(written),
            [only] => Ok(only.clone()),
            [one, other, ..] => {
                let (one, other) = (one.display(), other.display());
                let cause = format!("could mean {one} or {other}; name one of them exactly");
                Err(LoadError::invalid(written, cause))
            }
        }
    }

    /// Whether `path` exists, and may be read.
    pub(crate) fn holds(&self, files: &dyn Files, path: &Path) -> bool {
        self.admit(files, path).is_ok() && files.canonical(&anchored(path)).is_ok()
    }

    /// What `names` lead to from `start`: as they are spelt, or else in any case and form.
    fn matches(&self, files: &dyn Files, start: &Path, names: &[Component]) -> Vec<PathBuf> {
        let exact = start.join(names.iter().collect::<PathBuf>());
        if self.holds(files, &exact) {
            return vec![exact];
        }
        let mut paths = vec![start.to_owned()];
        for name in names {
            let next = paths.iter().flat_map(|folder| match name {
                Component::Normal(name) => self.entries_like(files, folder, name),
                other => vec![folder.join(other)],
            });
            paths = distinct(files, next.collect());
        }
        paths.retain(|path| self.holds(files, path));
        paths
    }

    /// No folder outside is listed.
    fn entries_like(&self, files: &dyn Files, folder: &Path, name: &OsStr) -> Vec<PathBuf> {
        if self.admit(files, folder).is_err() {
            return vec![folder.join(name)];
        }
        let mut listings = self.listings.borrow_mut();
        let listing = listings.entry(folder.to_owned()).or_insert_with(|| {
            let mut entries = files.list(&anchored(folder)).unwrap_or_default();
            entries.sort();
            let mut listing = Listing::new();
            for entry in entries {
                if let Some(key) = folded(&entry) {
                    listing.entry(key).or_default().push(entry);
                }
            }
            listing
        });
        match folded(name).and_then(|key| listing.get(&key)) {
            Some(entries) => entries.iter().map(|entry| folder.join(entry)).collect(),
            None => vec![folder.join(name)],
        }
    }
}

/// Whether `reference` is absolute on any system.
pub(crate) fn is_absolute(reference: impl AsRef<OsStr>) -> bool {
    matches!(reference.as_ref().as_encoded_bytes(), [b'/' | b'\\', ..] | [_, b':', ..])
}

/// Undoes [`escaped`](super::escaped), and turns backslashes into slashes. In a double-byte code
/// page such as Shift-JIS, one that follows a high byte is half of a character, and stays.
fn unescaped(reference: &str, is_double_byte: bool) -> PathBuf {
    let mut bytes: Vec<u8> = percent_encoding::percent_decode_str(reference).collect();
    let mut is_second_half = false;
    for byte in &mut bytes {
        if *byte == b'\\' && !is_second_half {
            *byte = b'/';
        }
        is_second_half = is_double_byte && !is_second_half && !byte.is_ascii();
    }
    // Only Unix has names that are not Unicode.
    #[cfg(unix)]
    return <OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into();
    #[cfg(not(unix))]
    String::from_utf8_lossy(&bytes).as_ref().into()
}

fn check_length(path: &Path) -> Result<(), LoadError> {
    if path.as_os_str().len() > limits::PATH_BYTES {
        let cause = format!("it is longer than the limit of {} bytes", limits::PATH_BYTES);
        return Err(LoadError::new(ErrorKind::OverLimit, "a path", cause));
    }
    Ok(())
}

/// An empty path is the current folder.
fn anchored(path: &Path) -> PathBuf {
    Path::new(".").join(path)
}

/// The same for names that differ only in letter case or Unicode form.
fn folded(name: &OsStr) -> Option<String> {
    // Going through upper case makes one letter of both small sigmas.
    Some(name.to_str()?.nfd().flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect())
}

/// The first path to each thing that exists.
fn distinct(files: &dyn Files, mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut seen = std::collections::BTreeSet::new();
    paths.retain(|path| files.canonical(&anchored(path)).is_ok_and(|real| seen.insert(real)));
    paths
}
