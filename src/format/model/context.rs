//! The state of one load: which files it may read, what it has spent, and what it warns about.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    fmt::Display,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    draw::{Image, Size},
    format::input::{
        ErrorKind, LoadError, LoadOptions, Place, Root, Warning, decode_image, folder_of, limits,
        measure_image,
    },
};

const MOST_WARNINGS: usize = 100;

/// What an image takes with its mipmaps.
pub(super) fn image_bytes(pixels: usize) -> u64 {
    pixels as u64 * 4 * 4 / 3
}

/// Shared by a model file and every file that it names.
pub(super) struct Context<'a> {
    pub options: &'a LoadOptions,
    root: Root,
    decoded_bytes: Cell<u64>,
    /// Those of them that are freed when the load ends.
    passing_bytes: Cell<u64>,
    /// Each distinct warning in order, and how many times it arose.
    warnings: RefCell<Vec<(Warning, usize)>>,
    notes: RefCell<Vec<Warning>>,
    images: RefCell<BTreeMap<PathBuf, Result<Arc<Image>, LoadError>>>,
}

impl<'a> Context<'a> {
    pub fn new(model: &Path, options: &'a LoadOptions) -> Result<Self, LoadError> {
        Ok(Self {
            options,
            root: Root::new(&*options.files, model, options.asset_root.as_deref())?,
            decoded_bytes: Cell::new(0),
            passing_bytes: Cell::new(0),
            warnings: RefCell::default(),
            notes: RefCell::default(),
            images: RefCell::default(),
        })
    }

    /// Where the model's links lead.
    pub fn root(&self) -> &Root {
        &self.root
    }

    /// The file that `reference`, written in `file`, means.
    pub fn find(&self, file: &Path, reference: &str) -> Result<PathBuf, LoadError> {
        self.root().find(&*self.options.files, folder_of(file), reference)
    }

    /// The frame's size, for a file that states one or none.
    pub fn size(&self, stated: Option<Size>) -> Size {
        self.options.size.or(stated).or(self.options.overrides.default_size).unwrap_or_default()
    }

    /// Whether `path` exists, and lies where the model may read.
    pub fn can_read(&self, path: &Path) -> bool {
        let files = &*self.options.files;
        self.root.admit(files, path).is_ok() && files.canonical(path).is_ok()
    }

    /// Reads a file that a model names.
    pub fn read_linked(&self, path: &Path) -> Result<Vec<u8>, LoadError> {
        self.root.admit(&*self.options.files, path)?;
        let bytes = self.options.read(path)?;
        self.spend_while_reading(bytes.len() as u64, path)?;
        Ok(bytes)
    }

    /// Reads and decodes an image file that a model names, once however often it is named.
    pub fn read_image(&self, path: &Path) -> Result<Arc<Image>, LoadError> {
        let mut images = self.images.borrow_mut();
        let load = || self.decode_image(&self.read_linked(path)?, path);
        images.entry(path.to_owned()).or_insert_with(load).clone()
    }

    /// Decodes an image that is, or lies inside, `file`.
    pub fn decode_image(&self, bytes: &[u8], file: &Path) -> Result<Arc<Image>, LoadError> {
        let size = measure_image(file, bytes)?;
        self.spend(image_bytes(size.pixels()), file, "")?;
        match &self.options.shared_images {
            Some(shared) => shared.decode(bytes),
            None => decode_image(bytes).map(Arc::new),
        }
        .map_err(|error| error.in_file(file))
    }

    /// Counts bytes that are about to be decoded. Nothing is ever given back, so the limit bounds
    /// time as well as memory.
    pub fn spend(&self, bytes: u64, file: &Path, place: impl Display) -> Result<(), LoadError> {
        self.check_room(bytes, file, place)?;
        self.decoded_bytes.set(self.decoded_bytes.get() + bytes);
        Ok(())
    }

    /// As [`spend`](Self::spend), for bytes that the model does not keep.
    pub fn spend_while_reading(&self, bytes: u64, file: &Path) -> Result<(), LoadError> {
        self.spend(bytes, file, "")?;
        self.passing_bytes.set(self.passing_bytes.get() + bytes);
        Ok(())
    }

    /// About the most that the loaded model keeps.
    pub fn kept_bytes(&self) -> u64 {
        self.decoded_bytes.get() - self.passing_bytes.get()
    }

    pub fn check_room(
        &self,
        bytes: u64,
        file: &Path,
        place: impl Display,
    ) -> Result<(), LoadError> {
        if bytes > self.bytes_left() {
            let limit = limits::DECODED_BYTES;
            let cause = format!("the model decodes to more than the limit of {limit} bytes");
            return Err(LoadError::new(ErrorKind::OverLimit, file, cause).at(place.to_string()));
        }
        Ok(())
    }

    pub fn bytes_left(&self) -> u64 {
        limits::DECODED_BYTES - self.decoded_bytes.get()
    }

    /// Records a warning. Repeats of one message in one file are counted, not listed.
    pub fn warn(&self, file: &Path, place: impl Into<Place>, message: impl Display) {
        let mut warnings = self.warnings.borrow_mut();
        let warning = Warning::new(file, message).at(place);
        let same =
            |(other, _): &(Warning, usize)| other.message == warning.message && other.file == file;
        match warnings.iter().position(same) {
            Some(earlier) => warnings[earlier].1 += 1,
            None if warnings.len() < MOST_WARNINGS => warnings.push((warning, 1)),
            None if warnings.len() > MOST_WARNINGS => {}
            None => warnings.push((Warning::new(file, "further warnings are not listed"), 1)),
        }
    }

    /// Records a choice that the user should know of, though nothing is wrong.
    pub fn note(&self, file: &Path, message: impl Display) {
        self.notes.borrow_mut().push(Warning::new(file, message));
    }

    pub fn take_notes(&self) -> Vec<Warning> {
        self.notes.take()
    }

    /// The warnings, in the order in which they first arose.
    pub fn into_warnings(self) -> Vec<Warning> {
        let with_count = |(mut warning, count): (Warning, usize)| {
            if count > 1 {
                warning.message += &format!(" (and {} more like it)", count - 1);
            }
            warning
        };
        self.warnings.into_inner().into_iter().map(with_count).collect()
    }
}
