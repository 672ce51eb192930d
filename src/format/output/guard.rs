//! Keeps a run from destroying what it read, and what refrast did not make.
//!
//! A scene late in a run may read the file that an early one would replace. So a change is first
//! only staged, and a commit checks all its changes before it carries out any.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use tempfile::SpooledTempFile;

use super::{
    file::{WriteError, write_whole_from},
    made::Sort,
};
use crate::format::input::LoadOptions;

/// Staged bytes past this many wait in a temporary file.
const SPOOL_MEMORY_BYTES: usize = 1 << 20;

/// What one run has read, and the bytes that it means to write. Clones share both.
#[derive(Clone, Debug)]
pub(crate) struct Guard {
    inputs: Arc<Mutex<BTreeMap<Identity, PathBuf>>>,
    staged: Arc<Mutex<SpooledTempFile>>,
}

/// By what right a file that is already there is replaced or removed. None covers an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Claim {
    /// The user gave this very path. A symbolic link is followed, as a shell would.
    Named,
    /// refrast chose the name, so the file must show that refrast wrote it, or hold the same bytes.
    Derived,
    /// The caller has shown that the file is refrast's.
    Own,
}

/// A write or a removal that has not happened yet.
#[derive(Debug)]
#[must_use = "nothing changes until it is committed"]
pub(crate) struct Change {
    path: PathBuf,
    claim: Claim,
    /// Where the new bytes lie among the staged ones. `None` removes the file.
    bytes: Option<Range<u64>>,
}

impl Change {
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Default for Guard {
    fn default() -> Self {
        Self { inputs: Arc::default(), staged: Arc::new(Mutex::new(spool())) }
    }
}

impl Guard {
    /// Counts a file as an input of the run.
    pub fn protect(&self, path: &Path) {
        if let Some(identity) = identity(path) {
            lock(&self.inputs).insert(identity, path.to_owned());
        }
    }

    /// The same options, under which every file that is read counts as an input.
    pub fn watching(&self, options: LoadOptions) -> LoadOptions {
        let guard = self.clone();
        options.observed(move |path| guard.protect(path))
    }

    /// The path by which the run read this file, if it did.
    pub fn read_as(&self, path: &Path) -> Option<PathBuf> {
        let file = identity(path)?;
        let spelt = lock(&self.inputs).get(&file)?.clone();
        // A scratch file may since have gone, and left its identity to another.
        (identity(&spelt) == Some(file)).then_some(spelt)
    }

    /// Refuses now what a commit would refuse, going by what has been read so far.
    #[cfg(feature = "cli")]
    pub fn check(&self, path: &Path, claim: Claim) -> Result<(), WriteError> {
        self.admit(&Change { path: path.to_owned(), claim, bytes: None })
    }

    /// Stages a file.
    pub fn write(
        &self,
        path: impl AsRef<Path>,
        bytes: impl AsRef<[u8]>,
        claim: Claim,
    ) -> Result<Change, WriteError> {
        self.write_from(path.as_ref(), &mut bytes.as_ref(), claim)
    }

    /// Stages a file that may be too long to hold in memory.
    pub fn write_from(
        &self,
        path: &Path,
        source: &mut dyn Read,
        claim: Claim,
    ) -> Result<Change, WriteError> {
        let mut staged = lock(&self.staged);
        let bytes = staged
            .seek(SeekFrom::End(0))
            .and_then(|start| Ok(start..start + io::copy(source, &mut *staged)?));
        let bytes = bytes.map_err(|cause| {
            let cause = format!("it cannot wait in {}: {cause}", std::env::temp_dir().display());
            WriteError::new(path, io::Error::other(cause))
        })?;
        Ok(Change { path: path.to_owned(), claim, bytes: Some(bytes) })
    }

    /// Stages a removal. A file that is not there, or that may not be touched, is no error.
    pub fn remove(&self, path: impl Into<PathBuf>, claim: Claim) -> Change {
        Change { path: path.into(), claim, bytes: None }
    }

    /// Stages and commits one file.
    #[cfg(feature = "cli")]
    pub fn write_now(
        &self,
        path: impl AsRef<Path>,
        bytes: impl AsRef<[u8]>,
        claim: Claim,
    ) -> Result<(), WriteError> {
        // These bytes fit in memory, so they need no temporary folder.
        let staged = Arc::new(Mutex::new(SpooledTempFile::new(usize::MAX)));
        let alone = Self { staged, ..self.clone() };
        alone.commit(vec![alone.write(path, bytes, claim)?])
    }

    /// Carries out the changes in order, or none of them if a write is refused.
    pub fn commit(&self, mut changes: Vec<Change>) -> Result<(), WriteError> {
        changes.retain(|change| change.bytes.is_some() || self.admit(change).is_ok());
        let mut written = BTreeSet::new();
        for change in changes.iter().filter(|change| change.bytes.is_some()) {
            self.admit(change)?;
            if !written.insert(&change.path) {
                return Err(refusal(&change.path, "two outputs have this one name"));
            }
        }
        changes.iter().try_for_each(|change| self.carry_out(change))
    }

    fn admit(&self, change: &Change) -> Result<(), WriteError> {
        let Change { path, claim, .. } = change;
        // Writing `new/../old` would make `new`, and so come to mean `old`.
        let file = &in_real_folder(path);
        if let Some(spelt) = self.read_as(file) {
            let alias =
                if spelt == *path { String::new() } else { format!(" as {}", spelt.display()) };
            return Err(refusal(path, format!("this run reads it{alias}; choose another output")));
        }
        let is_free = || file.symlink_metadata().is_err();
        let is_ours =
            || file.is_file() && (self.succeeds(change, file) || self.repeats(change, file));
        if *claim == Claim::Derived && !is_free() && !is_ours() {
            let cause = "a file that refrast did not make, or that was edited since, is there; \
                         move it, or choose another folder";
            return Err(refusal(path, cause));
        }
        Ok(())
    }

    /// Whether refrast made `file`, as an earlier output of the same sort.
    fn succeeds(&self, change: &Change, file: &Path) -> bool {
        let sort = |bytes| self.with_staged(bytes, |new| Ok(Sort::of(new))).ok().flatten();
        Sort::of_our(file).is_some_and(|old| change.bytes.iter().all(|new| sort(new) == Some(old)))
    }

    /// Whether `file` already holds what the change would put there.
    fn repeats(&self, change: &Change, file: &Path) -> bool {
        let Some(bytes) = &change.bytes else { return false };
        let compare = |new: &mut dyn Read| {
            let old = io::BufReader::new(fs::File::open(file)?).bytes();
            Ok(old.map(Result::ok).eq(io::BufReader::new(new).bytes().map(Result::ok)))
        };
        fs::metadata(file).is_ok_and(|old| old.len() == bytes.end - bytes.start)
            && self.with_staged(bytes, compare).unwrap_or(false)
    }

    fn carry_out(&self, Change { path, claim, bytes }: &Change) -> Result<(), WriteError> {
        let done = match bytes {
            Some(bytes) => {
                let is_followed = *claim == Claim::Named && path.is_symlink();
                let target = is_followed.then(|| fs::canonicalize(path).ok()).flatten();
                let target = target.as_deref().unwrap_or(path);
                self.with_staged(bytes, |new| write_whole_from(target, new))
            }
            None if path.symlink_metadata().is_ok() => fs::remove_file(path),
            None => Ok(()),
        };
        done.map_err(|cause| WriteError::new(path, cause))
    }

    fn with_staged<T>(
        &self,
        bytes: &Range<u64>,
        work: impl FnOnce(&mut dyn Read) -> io::Result<T>,
    ) -> io::Result<T> {
        let staged = &mut *lock(&self.staged);
        staged.seek(SeekFrom::Start(bytes.start))?;
        work(&mut staged.take(bytes.end - bytes.start))
    }
}

/// Bytes that stay in memory while they are few.
pub(crate) fn spool() -> SpooledTempFile {
    SpooledTempFile::new(SPOOL_MEMORY_BYTES)
}

/// The one name of a file or a folder, which need not exist yet.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let whole = in_real_folder(path);
    fs::canonicalize(&whole).unwrap_or(whole)
}

/// The same, but a link at its end is not followed.
fn in_real_folder(path: &Path) -> PathBuf {
    let (mut whole, path) = (PathBuf::new(), Path::new(".").join(path));
    for part in std::path::absolute(&path).unwrap_or(path).components() {
        whole = fs::canonicalize(&whole).unwrap_or(whole);
        match part {
            std::path::Component::ParentDir => drop(whole.pop()),
            part => whole.push(part),
        }
    }
    whole
}

fn refusal(path: &Path, cause: impl Into<String>) -> WriteError {
    WriteError::new(path, io::Error::new(io::ErrorKind::AlreadyExists, cause.into()))
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The same for every name of one file. A `same_file::Handle` would keep each input open.
#[cfg(unix)]
type Identity = (u64, u64);
#[cfg(not(unix))]
type Identity = PathBuf;

/// `None` for all but a regular file, since writing to a pipe or a device replaces nothing.
fn identity(path: &Path) -> Option<Identity> {
    let _file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        Some((_file.dev(), _file.ino()))
    }
    #[cfg(not(unix))]
    fs::canonicalize(path).ok()
}
