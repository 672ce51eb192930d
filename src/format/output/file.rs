//! Replacing a file in one step.

use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

/// A file could not be written. Whatever was at its path is unchanged.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
#[non_exhaustive]
pub struct WriteError {
    /// The file.
    pub path: PathBuf,
    /// What the system said.
    pub cause: io::Error,
}

impl WriteError {
    pub(crate) fn new(path: &Path, cause: io::Error) -> Self {
        Self { path: path.to_owned(), cause }
    }
}

/// Writes `bytes` to `path`, creating its folder. A reader, or an interrupted run, sees the old
/// file or the new one and never a part.
///
/// A symbolic link at `path` is replaced, not followed. A pipe or a device is written to directly.
pub(crate) fn write_whole(
    path: impl AsRef<Path>,
    bytes: impl AsRef<[u8]>,
) -> Result<(), WriteError> {
    let path = path.as_ref();
    write_whole_from(path, &mut bytes.as_ref()).map_err(|cause| WriteError::new(path, cause))
}

pub(super) fn write_whole_from(path: &Path, source: &mut dyn Read) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return io::copy(source, &mut fs::File::create(path)?).map(drop);
    }
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    if !folder.exists() {
        fs::create_dir_all(folder)?;
    }
    // Opened as an ordinary file, since a temporary one would be private to its owner.
    let mut draft = tempfile::Builder::new()
        .prefix(".refrast-")
        .suffix(".tmp")
        .make_in(folder, |draft| fs::File::create_new(draft))?;
    io::copy(source, draft.as_file_mut())?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.persist(path)?;
    Ok(())
}
