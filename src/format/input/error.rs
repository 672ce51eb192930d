//! Errors and warnings that name the file, the place and the cause.

use std::{
    fmt,
    path::{Path, PathBuf},
};

pub(super) const LFS_POINTER: &str = "this is a Git LFS pointer, not the file; run `git lfs pull`";

/// Where in a file something is: a position in its text, a path through its structure, or both.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The line, from 1.
    pub line: Option<usize>,
    /// The column, from 1.
    pub column: Option<usize>,
    /// A path such as `meshes[2].primitives[0]`. Empty when there is none.
    pub path: String,
}

impl Place {
    /// A whole line.
    pub(crate) fn line(line: usize) -> Self {
        Self { line: Some(line), ..Self::default() }
    }

    /// A line and a column.
    pub(crate) fn position(line: usize, column: usize) -> Self {
        Self { column: Some(column), ..Self::line(line) }
    }

    /// This place, with a path through the file's structure.
    pub(crate) fn with_path(self, path: impl Into<String>) -> Self {
        Self { path: path.into(), ..self }
    }
}

impl From<String> for Place {
    fn from(path: String) -> Self {
        Self::default().with_path(path)
    }
}

impl From<&str> for Place {
    fn from(path: &str) -> Self {
        Self::default().with_path(path)
    }
}

/// The sorts of [`LoadError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file is missing, or cannot be read.
    Unreadable,
    /// It breaks the rules of its format.
    Invalid,
    /// It needs a feature that refrast lacks.
    Unsupported,
    /// It is past one of the [limits](super::limits).
    OverLimit,
    /// A model names a file outside the folder that it may read.
    OutsideRoot,
}

/// Why a file did not load. It displays as `file:line:column: path: cause`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{note}")]
pub struct LoadError {
    kind: ErrorKind,
    is_lfs_pointer: bool,
    // Boxed to keep every reader's `Result` small.
    note: Box<Warning>,
}

impl LoadError {
    /// An error about the whole of `file`. [`at`](Self::at) narrows it.
    pub(crate) fn new(kind: ErrorKind, file: impl Into<PathBuf>, cause: impl fmt::Display) -> Self {
        Self { kind, is_lfs_pointer: false, note: Box::new(Warning::new(file, cause)) }
    }

    /// An error of kind [`ErrorKind::Invalid`].
    pub(crate) fn invalid(file: impl Into<PathBuf>, cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Invalid, file, cause)
    }

    /// `file` did not parse as JSON, or as the JSON that was wanted.
    pub(crate) fn not_json(file: &Path, error: &serde_json::Error) -> Self {
        let kind = if error.is_data() { "" } else { "this is not valid JSON: " };
        Self::invalid(file, format!("{kind}{}", json_cause(error)))
            .at(Place::position(error.line(), error.column()))
    }

    /// `file` is the note that Git LFS leaves in place of a file.
    pub(super) fn lfs_pointer(file: &Path) -> Self {
        Self { is_lfs_pointer: true, ..Self::invalid(file, LFS_POINTER) }
    }

    /// This error, at a place in its file.
    pub(crate) fn at(mut self, place: impl Into<Place>) -> Self {
        self.note.place = place.into();
        self
    }

    /// This error, as the cause of one at the place in another file that named its file.
    pub(crate) fn within(self, file: impl Into<PathBuf>, place: impl Into<Place>) -> Self {
        let is_lfs_pointer = self.is_lfs_pointer;
        Self { is_lfs_pointer, ..Self::new(self.kind, file, self).at(place) }
    }

    /// What sort of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Whether the file is a Git LFS pointer, which `git lfs pull` would put right.
    pub fn is_lfs_pointer(&self) -> bool {
        self.is_lfs_pointer
    }

    /// The file at fault.
    pub fn file(&self) -> &Path {
        &self.note.file
    }

    /// Where in the file.
    pub fn place(&self) -> &Place {
        &self.note.place
    }

    /// What is wrong there.
    pub fn cause(&self) -> &str {
        &self.note.message
    }
}

/// Something in a file that loaded, but may not show as its author meant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// The file.
    pub file: PathBuf,
    /// Where in the file.
    pub place: Place,
    /// What was left out or changed.
    pub message: String,
}

impl Warning {
    /// A warning about the whole of `file`. [`at`](Self::at) narrows it.
    pub(crate) fn new(file: impl Into<PathBuf>, message: impl fmt::Display) -> Self {
        Self { file: file.into(), place: Place::default(), message: message.to_string() }
    }

    /// This warning, at a place in its file.
    pub(crate) fn at(self, place: impl Into<Place>) -> Self {
        Self { place: place.into(), ..self }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        for number in [self.place.line, self.place.column].into_iter().flatten() {
            write!(f, ":{number}")?;
        }
        if !self.place.path.is_empty() {
            write!(f, ": {}", self.place.path)?;
        }
        write!(f, ": {}", self.message)
    }
}

/// What is wrong with some JSON, without the position and the Rust types that serde names.
pub(crate) fn json_cause(error: &serde_json::Error) -> String {
    if error.is_eof() {
        let is_empty = (error.line(), error.column()) == (1, 0);
        return if is_empty { "the file is empty" } else { "the file ends too soon" }.to_owned();
    }
    let (message, position) = (error.to_string(), (error.line(), error.column()));
    let position = format!(" at line {} column {}", position.0, position.1);
    let cause = message.trim_end_matches(&position);
    let Some((found, wanted)) = cause.rsplit_once(", expected ") else { return cause.to_owned() };
    let wanted = match wanted {
        "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number that is not negative",
        "i32" | "i64" => "a whole number",
        "f32" | "f64" => "a number",
        _ if wanted.starts_with("struct ") => "an object",
        _ => wanted,
    };
    format!("{found}, expected {wanted}")
}
