//! What a caller tells every reader, and reading under it.

use std::{
    convert::Infallible,
    fmt, io,
    path::{Path, PathBuf},
    str::FromStr,
    sync::Arc,
};

use super::{
    error::{ErrorKind, LoadError},
    files::{Disk, Files, Observed},
    image::{decode_image, measure_image},
    limits,
    overrides::Overrides,
    shared_images::SharedImages,
    signature::is_lfs_pointer,
    text::text_of,
};
use crate::draw::{ColorSpace, Image, Size};

/// How to load a file. The default reads from the disk and overrides nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadOptions {
    /// Replaces the scene's size.
    pub size: Option<Size>,
    /// Replaces the scene's colour space.
    pub color_space: Option<ColorSpace>,
    /// Replaces the scene's other settings.
    pub overrides: Overrides,
    /// A folder tree that model files may read from, besides their own.
    pub asset_root: Option<PathBuf>,
    /// Which of a glTF file's scenes to load, in place of its default one.
    pub scene: Option<Choice>,
    /// Which of a glTF file's cameras to look through, in place of its first.
    pub camera: Option<Choice>,
    /// Where files come from.
    pub files: Arc<dyn Files>,
    /// With this, model files take their images from earlier loads that are still held.
    pub(crate) shared_images: Option<Arc<SharedImages>>,
}

impl Default for LoadOptions {
    fn default() -> Self {
        Self::with_files(Disk)
    }
}

impl LoadOptions {
    /// The default options, reading from `files`.
    pub fn with_files(files: impl Files + 'static) -> Self {
        let files = Arc::new(files);
        Self {
            size: None,
            color_space: None,
            overrides: Overrides::default(),
            asset_root: None,
            scene: None,
            camera: None,
            files,
            shared_images: None,
        }
    }

    /// These options, with `on_read` told the path of each file that is about to be read.
    #[must_use]
    pub fn observed(self, on_read: impl Fn(&Path) + Send + Sync + 'static) -> Self {
        Self { files: Arc::new(Observed { files: self.files, on_read }), ..self }
    }

    /// A whole file, of at most [`limits::FILE_BYTES`]. A Git LFS pointer is an error.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>, LoadError> {
        self.read_at_most(path, limits::FILE_BYTES)
    }

    /// A file of at most [`limits::TEXT_BYTES`], in UTF-8 or, with a byte-order mark, UTF-16.
    pub fn read_text(&self, path: &Path) -> Result<String, LoadError> {
        text_of(path, &self.read_at_most(path, limits::TEXT_BYTES)?).map(String::from)
    }

    /// A PNG, JPEG, WebP, BMP or TGA file.
    pub fn read_image(&self, path: &Path) -> Result<Image, LoadError> {
        let bytes = self.read(path)?;
        measure_image(path, &bytes)?;
        decode_image(&bytes).map_err(|error| error.in_file(path))
    }

    pub(crate) fn read_at_most(&self, path: &Path, max_bytes: u64) -> Result<Vec<u8>, LoadError> {
        let bytes = self.files.read(path, max_bytes).map_err(|error| match error.kind() {
            io::ErrorKind::FileTooLarge => {
                let cause = format!("the file is larger than the limit of {max_bytes} bytes");
                LoadError::new(ErrorKind::OverLimit, path, cause)
            }
            io::ErrorKind::NotFound => LoadError::new(ErrorKind::Unreadable, path, "no such file"),
            _ => LoadError::new(ErrorKind::Unreadable, path, format!("cannot be read: {error}")),
        })?;
        if is_lfs_pointer(&bytes) { Err(LoadError::lfs_pointer(path)) } else { Ok(bytes) }
    }
}

/// One of several things in a file. As text, a whole number is an index and all else a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    /// By its position, from 0.
    Index(usize),
    /// By its name.
    Name(String),
}

impl FromStr for Choice {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(text.parse().map_or_else(|_| Self::Name(text.to_owned()), Self::Index))
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index(index) => write!(f, "{index}"),
            Self::Name(name) => write!(f, "{name:?}"),
        }
    }
}
