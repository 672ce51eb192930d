//! One glTF file, whose buffers are read and decompressed when first needed.

use std::{
    cell::OnceCell,
    fmt::Display,
    ops::Range,
    path::{Path, PathBuf},
};

use super::{
    container, extensions,
    json::{self, Int},
    uri::{self, Target},
};
use crate::format::{
    input::{ErrorKind, LoadError},
    model::context::Context,
};

/// Methods take `at`, the place in the JSON to blame, which is formatted only on failure.
pub(super) struct File<'a> {
    pub context: &'a Context<'a>,
    pub path: PathBuf,
    pub json: json::Document,
    /// A `.glb`'s bytes, and the range of its binary chunk.
    glb: Option<(Vec<u8>, Range<usize>)>,
    buffers: Vec<OnceCell<Vec<u8>>>,
    decompressed_views: Vec<OnceCell<Vec<u8>>>,
}

impl<'a> File<'a> {
    pub fn parse(context: &'a Context<'a>, path: &Path, bytes: Vec<u8>) -> Result<Self, LoadError> {
        let (json, binary) = container::parse(context, path, &bytes)?;
        extensions::warn_about_used(context, path, &json.extensions_used);
        Ok(Self {
            context,
            path: path.to_owned(),
            glb: binary.map(|range| (bytes, range)),
            buffers: vec![OnceCell::new(); json.buffers.len()],
            decompressed_views: vec![OnceCell::new(); json.buffer_views.len()],
            json,
        })
    }

    pub fn invalid(&self, at: impl Display, cause: impl Display) -> LoadError {
        LoadError::invalid(&self.path, cause).at(at.to_string())
    }

    /// An error in an accessor or the like, as one at the place that uses it.
    pub fn placed_at(&self, at: impl Display, error: &LoadError) -> LoadError {
        let cause = format!("{}: {}", error.place().path, error.cause());
        LoadError::new(error.kind(), &self.path, cause).at(at.to_string())
    }

    pub fn over_limit(&self, at: impl Display, cause: impl Display) -> LoadError {
        LoadError::new(ErrorKind::OverLimit, &self.path, cause).at(at.to_string())
    }

    #[cfg(not(all(feature = "draco", feature = "meshopt")))]
    pub fn needs_feature(&self, at: impl Display, feature: &str) -> LoadError {
        let cause =
            format!("it is compressed, and refrast was built without its `{feature}` feature");
        LoadError::new(ErrorKind::Unsupported, &self.path, cause).at(at.to_string())
    }

    pub fn warn(&self, at: impl Display, message: impl Display) {
        self.context.warn(&self.path, at.to_string(), message);
    }

    /// Counts `count` values of type `T` against the limit on decoded bytes.
    pub fn spend<T>(&self, count: usize, at: impl Display) -> Result<(), LoadError> {
        self.context.spend((count as u64).saturating_mul(size_of::<T>() as u64), &self.path, at)
    }

    /// Follows an index into one of the document's arrays, whose items are each a `noun`.
    pub fn item<'t, T>(
        &self,
        items: &'t [T],
        noun: &str,
        index: Int,
        at: impl Display,
    ) -> Result<&'t T, LoadError> {
        items.get(index.get()).ok_or_else(|| {
            self.invalid(
                at,
                format_args!("there is no {noun} {index}: the file has {}", items.len()),
            )
        })
    }

    /// Checks that numbers too large for 32 bits have not become infinite.
    pub fn finite<const N: usize>(
        &self,
        numbers: [f32; N],
        at: impl Display,
    ) -> Result<[f32; N], LoadError> {
        match numbers.iter().all(|number| number.is_finite()) {
            true => Ok(numbers),
            false => Err(self.invalid(at, "a number is too large, or is not a number")),
        }
    }

    pub fn target(&self, uri: &str, at: impl Display) -> Result<Target, LoadError> {
        uri::target(self.context, &self.path, uri).map_err(|error| {
            match error.file() == self.path {
                true => error.at(at.to_string()),
                false => error.within(&self.path, at.to_string()),
            }
        })
    }

    /// A buffer view's bytes, and its stride if it states one.
    pub fn view(&self, index: Int, at: impl Display) -> Result<(&[u8], Option<usize>), LoadError> {
        let view = self.item(&self.json.buffer_views, "buffer view", index, at)?;
        let at = format_args!("bufferViews[{index}]");
        let bytes = match &view.extensions.meshopt {
            None => self.slice(view.buffer, view.byte_offset, view.byte_length, at)?,
            Some(stream) => get_or_try_init(&self.decompressed_views[index.get()], || {
                let packed =
                    self.slice(stream.buffer, stream.byte_offset, stream.byte_length, at)?;
                let length = u64::from(stream.count.0) * u64::from(stream.byte_stride.0);
                self.context.spend(length, &self.path, at)?;
                self.decompress(stream, packed, at)
            })?,
        };
        // Some exporters write a stride of 0 for tightly packed data.
        Ok((bytes, view.byte_stride.map(Int::get).filter(|&stride| stride > 0)))
    }

    #[cfg(feature = "meshopt")]
    fn decompress(
        &self,
        stream: &json::Meshopt,
        packed: &[u8],
        at: impl Display,
    ) -> Result<Vec<u8>, LoadError> {
        super::meshopt::decode(stream, packed).map_err(|cause| self.invalid(at, cause))
    }

    #[cfg(not(feature = "meshopt"))]
    fn decompress(
        &self,
        _: &json::Meshopt,
        _: &[u8],
        at: impl Display,
    ) -> Result<Vec<u8>, LoadError> {
        Err(self.needs_feature(at, "meshopt"))
    }

    fn slice(
        &self,
        buffer: Int,
        offset: Int,
        length: Int,
        at: impl Display + Copy,
    ) -> Result<&[u8], LoadError> {
        let bytes = self.buffer(buffer, at)?;
        bytes.get(offset.get()..).and_then(|rest| rest.get(..length.get())).ok_or_else(|| {
            let (end, size) = (u64::from(offset.0) + u64::from(length.0), bytes.len());
            self.invalid(at, format_args!("it ends at byte {end}, but buffer {buffer} has {size}"))
        })
    }

    fn buffer(&self, index: Int, at: impl Display) -> Result<&[u8], LoadError> {
        let buffer = self.item(&self.json.buffers, "buffer", index, at)?;
        let at = format_args!("buffers[{index}]");
        match (&buffer.uri, &self.glb) {
            (Some(uri), _) => {
                get_or_try_init(&self.buffers[index.get()], || match self.target(uri, at)? {
                    Target::Data(bytes) => Ok(bytes),
                    Target::File(path) => (self.context.read_linked(&path))
                        .map_err(|error| error.within(&self.path, at.to_string())),
                })
            }
            (None, Some((bytes, chunk))) if index.0 == 0 => Ok(&bytes[chunk.clone()]),
            (None, _) => Err(self.invalid(at, "it has no uri, and no binary chunk holds it")),
        }
    }
}

fn get_or_try_init(
    cell: &OnceCell<Vec<u8>>,
    read: impl FnOnce() -> Result<Vec<u8>, LoadError>,
) -> Result<&[u8], LoadError> {
    match cell.get() {
        Some(bytes) => Ok(bytes),
        None => read().map(|bytes| &cell.get_or_init(|| bytes)[..]),
    }
}
