//! Files that are not written yet, laid over those that are.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::format::input::{Files, LoadOptions};
use crate::format::output::real_path;

#[derive(Debug)]
struct Overlay {
    /// By real path.
    unwritten: BTreeMap<PathBuf, Arc<[u8]>>,
    below: Arc<dyn Files>,
}

/// `options`, under which `files` can be read as if they had been written.
pub(super) fn with_unwritten(options: &LoadOptions, files: &[(PathBuf, Arc<[u8]>)]) -> LoadOptions {
    let unwritten = files.iter().map(|(path, bytes)| (real_path(path), bytes.clone())).collect();
    let files = Arc::new(Overlay { unwritten, below: options.files.clone() });
    LoadOptions { files, ..options.clone() }
}

/// Everything goes by real paths, since one may climb out of a folder that is not there yet.
impl Files for Overlay {
    fn read(&self, path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
        let real = real_path(path);
        match self.unwritten.get(&real) {
            Some(bytes) if bytes.len() as u64 > max_bytes => {
                Err(io::ErrorKind::FileTooLarge.into())
            }
            Some(bytes) => Ok(bytes.to_vec()),
            None => self.below.read(&real, max_bytes),
        }
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        let real = real_path(path);
        let is_unwritten = self.unwritten.keys().any(|file| file.starts_with(&real));
        if is_unwritten { Ok(real) } else { self.below.canonical(&real) }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        self.below.list(&real_path(folder))
    }
}
