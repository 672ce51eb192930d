//! A folder's list of the files that refrast wrote there and that have no room for a mark.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use super::{
    file::WriteError,
    guard::{Change, Claim, Guard},
};

const FILE: &str = ".refrast-made";

/// A fingerprint of each file, by its path in the folder.
pub(crate) struct Ledger {
    folder: PathBuf,
    files: Mutex<BTreeMap<String, u64>>,
}

impl Ledger {
    /// One that is missing or damaged vouches for nothing.
    pub fn open(folder: &Path) -> Self {
        let read = || serde_json::from_slice(&fs::read(folder.join(FILE)).ok()?).ok();
        Self { folder: folder.to_owned(), files: Mutex::new(read().unwrap_or_default()) }
    }

    /// Stages a file, which replaces only what the ledger says that refrast left there.
    pub fn write(&self, guard: &Guard, name: &str, bytes: &[u8]) -> Result<Change, WriteError> {
        let path = self.folder.join(name);
        let old = path.is_file().then(|| fs::read(&path).ok()).flatten();
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        let noted = files.insert(name.to_owned(), fingerprint(bytes));
        let is_ours = old.is_some_and(|old| Some(fingerprint(&old)) == noted);
        guard.write(path, bytes, if is_ours { Claim::Own } else { Claim::Derived })
    }

    /// Stages the ledger itself.
    pub fn close(self, guard: &Guard) -> Result<Change, WriteError> {
        let files = self.files.into_inner().unwrap_or_else(PoisonError::into_inner);
        guard.write(self.folder.join(FILE), serde_json::json!(files).to_string(), Claim::Own)
    }
}

/// FNV-1a, since the standard library's hash may change between releases.
fn fingerprint(bytes: &[u8]) -> u64 {
    let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, step)
}
