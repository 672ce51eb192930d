//! Where bytes come from.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    fmt, fs,
    io::{self, Read},
    path::{Component, Path, PathBuf},
    sync::Arc,
};

/// A source of files. Every reader goes through one.
pub trait Files: fmt::Debug + Send + Sync {
    /// The whole file. One longer than `max_bytes` is [`io::ErrorKind::FileTooLarge`].
    fn read(&self, path: &Path, max_bytes: u64) -> io::Result<Vec<u8>>;

    /// The one name of a file or folder, with `.`, `..` and links resolved.
    fn canonical(&self, path: &Path) -> io::Result<PathBuf>;

    /// The names in a folder, in any order. Without them, a file that another names is found only
    /// by its exact spelling.
    fn list(&self, _folder: &Path) -> io::Result<Vec<OsString>> {
        Ok(Vec::new())
    }
}

/// The file system. It reads regular files only, since a pipe or a device may never end.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        if metadata.len() > max_bytes {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(metadata.len() as usize)?;
        fs::File::open(path)?.take(max_bytes).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
    }
}

/// Other files, and someone to tell of each one that is asked for.
pub(super) struct Observed<F> {
    pub files: Arc<dyn Files>,
    pub on_read: F,
}

impl<F> fmt::Debug for Observed<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.files.fmt(f)
    }
}

impl<F: Fn(&Path) + Send + Sync> Files for Observed<F> {
    fn read(&self, path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
        (self.on_read)(path);
        self.files.read(path, max_bytes)
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        self.files.canonical(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        self.files.list(folder)
    }
}

/// Files held in memory, for WebAssembly and for tests. Relative paths start at its root.
///
/// ```
/// use refrast::format::input::{LoadOptions, MemoryFiles};
///
/// let options = LoadOptions::with_files(MemoryFiles::default().with("a/note.txt", "hello"));
/// assert_eq!(options.read_text("a/b/../note.txt".as_ref())?, "hello");
/// # Ok::<(), refrast::format::input::LoadError>(())
/// ```
#[derive(Clone, Default)]
pub struct MemoryFiles(BTreeMap<PathBuf, Vec<u8>>);

impl MemoryFiles {
    /// Adds or replaces a file.
    pub fn insert(&mut self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) {
        self.0.insert(from_root(path.as_ref()), bytes.into());
    }

    /// These files and one more.
    pub fn with(mut self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) -> Self {
        self.insert(path, bytes);
        self
    }
}

impl fmt::Debug for MemoryFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.keys()).finish()
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
        match self.0.get(&from_root(path)) {
            None => Err(io::ErrorKind::NotFound.into()),
            Some(bytes) if bytes.len() as u64 > max_bytes => {
                Err(io::ErrorKind::FileTooLarge.into())
            }
            Some(bytes) => Ok(bytes.clone()),
        }
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        let path = from_root(path);
        // Whatever lies in a folder sorts directly after it.
        match self.0.range(path.clone()..).next() {
            Some((file, _)) if file.starts_with(&path) => Ok(path),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        let folder = from_root(folder);
        let inside =
            self.0.range(folder.clone()..).map_while(|(f, _)| f.strip_prefix(&folder).ok());
        let mut names: Vec<_> = inside.filter_map(|path| path.iter().next()).collect();
        names.dedup();
        Ok(names.into_iter().map(OsString::from).collect())
    }
}

/// `path` as an absolute one, with `.` and `..` resolved by their spelling alone.
fn from_root(path: &Path) -> PathBuf {
    let mut whole = PathBuf::from("/");
    for component in path.components() {
        match component {
            Component::ParentDir => drop(whole.pop()),
            Component::CurDir => {}
            other => whole.push(other),
        }
    }
    whole
}

/// The folder that holds `file`. Empty for a bare name, so that joining adds no `./`.
pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// The path that `reference`, written with either kind of slash in a file in `folder`, means.
#[cfg(feature = "cli")]
pub(crate) fn resolve(folder: &Path, reference: &str) -> PathBuf {
    folder.join(reference.replace('\\', "/"))
}

/// A path's extension in lower case, or an empty string.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
