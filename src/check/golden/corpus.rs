//! Finding the scenes in a folder, and choosing among them.

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    fmt, io,
    path::{Path, PathBuf},
    str::FromStr,
};

use walkdir::WalkDir;

pub(super) const SCENE_EXTENSIONS: [&str; 4] = ["json", "gltf", "glb", "obj"];

/// The scenes under a folder, in order of their names.
///
/// Every `.json`, `.gltf`, `.glb` and `.obj` file is a scene, unless it lies under a folder named
/// `assets`. The `._` files and `__MACOSX` folders that macOS leaves are not.
#[derive(Clone, Debug)]
pub struct Corpus {
    root: PathBuf,
    cases: Vec<Case>,
    filters: Vec<String>,
    shard: Option<Shard>,
}

/// One scene file of a corpus.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    name: String,
    path: PathBuf,
    stem: String,
}

/// A folder could not be searched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CorpusError {
    /// A file or a folder could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    #[non_exhaustive]
    Unreadable {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A path cannot be shown in a report or matched by a filter.
    #[error("the name of {} is not UTF-8", .0.display())]
    NotUtf8(PathBuf),
}

impl Corpus {
    /// Finds the scenes under `root`. A single file is a corpus of one.
    pub fn discover(root: impl AsRef<Path>) -> Result<Self, CorpusError> {
        let root = root.as_ref();
        let files = files_under(root, Links::Followed, |path| path == root || is_scene(path))?;
        // A single file's goldens keep the names that they have among its neighbours'.
        let stems = output_stems(files.keys().chain(&scenes_beside(root)));
        let cases = files.into_iter().zip(stems);
        let cases = cases.map(|((name, path), stem)| Case { name, path, stem }).collect();
        Ok(Self { root: root.to_owned(), cases, filters: Vec::new(), shard: None })
    }

    /// Selects only scenes whose name matches this pattern, or that of an earlier call.
    ///
    /// A pattern matches anywhere in a name. `*` stands for any text, `\*` for a star, a first `^`
    /// for the start of the name and a last `$` for its end. A pattern may also start with the
    /// corpus's own path, as a shell completes it. One that matches no scene fails the gate.
    pub fn filter(mut self, pattern: impl Into<String>) -> Self {
        let pattern: String = pattern.into();
        let root = format!("{}/", self.root.to_string_lossy().trim_end_matches('/'));
        let within = pattern.strip_prefix(&root).map(|rest| format!("^{rest}"));
        self.filters.push(within.unwrap_or(pattern));
        self
    }

    /// Selects only one share of the scenes that the filters leave.
    pub fn shard(mut self, shard: Shard) -> Self {
        self.shard = Some(shard);
        self
    }

    /// The folder that was searched.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The selected scenes.
    pub fn cases(&self) -> Vec<&Case> {
        let Shard { index, count } = self.shard.unwrap_or(Shard { index: 1, count: 1 });
        self.matching().skip(index - 1).step_by(count).collect()
    }

    /// Says so if the corpus, or any one filter, gives no scene. A run that leaves out what it was
    /// asked for must not pass.
    pub(crate) fn why_empty(&self) -> Option<String> {
        let root = self.root.display();
        if self.cases.is_empty() {
            return Some(format!("there is no scene in {root}"));
        }
        let is_idle = |pattern: &&str| !self.cases.iter().any(|case| matches(pattern, &case.name));
        let idle: Vec<_> = self.filters.iter().map(String::as_str).filter(is_idle).collect();
        (!idle.is_empty()).then(|| format!("no scene in {root} matches {}", idle.join(" or ")))
    }

    /// Every scene, selected or not.
    pub(super) fn all_cases(&self) -> &[Case] {
        &self.cases
    }

    pub(super) fn passes_filters(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|pattern| matches(pattern, name))
    }

    fn matching(&self) -> impl Iterator<Item = &Case> {
        self.cases.iter().filter(|case| self.passes_filters(&case.name))
    }
}

impl Case {
    /// The scene's path in the corpus, with `/` between its parts.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The scene file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A filter that selects this scene alone.
    #[cfg(feature = "cli")]
    pub(crate) fn pattern(&self) -> String {
        format!("^{}$", self.name.replace('*', "\\*"))
    }

    /// A relative path, less any suffix, for what is made from this scene. It stays inside the
    /// folder that it is joined to, has no `@` in its last part, and is no other scene's.
    pub(crate) fn stem(&self) -> &str {
        &self.stem
    }
}

/// What a search does with a symbolic link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Links {
    Followed,
    Ignored,
}

/// The wanted files under `root` and outside any `assets` folder, by their paths from `root`.
pub(super) fn files_under(
    root: &Path,
    links: Links,
    is_wanted: impl Fn(&Path) -> bool,
) -> Result<BTreeMap<String, PathBuf>, CorpusError> {
    let walk = WalkDir::new(root)
        .follow_links(links == Links::Followed)
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !is_passed_over(entry.file_name()));
    let mut files = BTreeMap::new();
    let is_stray_link = |path: &Path| path != root && !path.exists() && !is_wanted(path);
    for entry in walk {
        if entry.as_ref().is_err_and(|error| error.path().is_some_and(is_stray_link)) {
            continue;
        }
        let entry = entry.map_err(|error| CorpusError::Unreadable {
            path: error.path().unwrap_or(root).to_owned(),
            cause: error.into_io_error().unwrap_or_else(|| io::Error::other("it links to itself")),
        })?;
        if entry.file_type().is_file() && is_wanted(entry.path()) {
            let depth = entry.depth().max(1);
            let path = entry.into_path();
            let parts = path.iter().skip(path.iter().count() - depth).map(|part| part.to_str());
            let parts: Option<Vec<&str>> = parts.collect();
            let name = parts.ok_or_else(|| CorpusError::NotUtf8(path.clone()))?.join("/");
            files.insert(name, path);
        }
    }
    Ok(files)
}

fn is_passed_over(name: &OsStr) -> bool {
    name == "assets" || name == "__MACOSX" || name.as_encoded_bytes().starts_with(b"._")
}

fn is_scene(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    SCENE_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// The names of the other scenes in a file's folder. A folder has none.
fn scenes_beside(file: &Path) -> Vec<String> {
    let entries = file.is_file().then(|| file.with_file_name(".").read_dir().ok()).flatten();
    let names = entries.into_iter().flatten().flatten().map(|entry| entry.file_name());
    let names = names.filter(|name| !is_passed_over(name));
    let others = names.filter(|name| Some(&**name) != file.file_name() && is_scene(name.as_ref()));
    others.filter_map(|name| name.into_string().ok()).collect()
}

/// Each name without its extension, or with it where another scene could be meant.
fn output_stems<'a>(names: impl Iterator<Item = &'a String> + Clone) -> Vec<String> {
    let bare = |name: &'a str| match name.rsplit_once('.') {
        Some((bare, _)) if !bare.ends_with(['/', '.']) && !bare.is_empty() => bare,
        _ => name,
    };
    // Some file systems ignore case.
    let mut claims = BTreeMap::<String, usize>::new();
    for claim in names.clone().flat_map(|name| [name, bare(name)]) {
        *claims.entry(claim.to_lowercase()).or_default() += 1;
    }
    let stem = |name: &'a String| {
        let is_alone = claims.get(&bare(name).to_lowercase()) == Some(&1);
        escaped(if is_alone { bare(name) } else { name })
    };
    names.map(stem).collect()
}

/// A path whose last part has no `@`, which is kept for frames.
pub(super) fn escaped(stem: &str) -> String {
    let (folder, file) = stem.split_at(stem.rfind('/').map_or(0, |slash| slash + 1));
    format!("{folder}{}", file.replace('%', "%25").replace('@', "%40"))
}

fn matches(pattern: &str, name: &str) -> bool {
    // No name holds a NUL, so one can stand for a plain star while the pattern is split.
    let (pattern, name) = (pattern.replace("\\*", "\0"), &*name.replace('*', "\0"));
    let pattern = pattern.strip_prefix('^').map_or_else(|| format!("*{pattern}"), String::from);
    let pattern = pattern.strip_suffix('$').map_or_else(|| format!("{pattern}*"), String::from);
    let mut pieces = pattern.split('*');
    let rest = pieces.next().and_then(|first| name.strip_prefix(first));
    let Some(last) = pieces.next_back() else {
        return rest == Some("");
    };
    rest.and_then(|rest| pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)))
        .is_some_and(|rest| rest.ends_with(last))
}

/// One of several equal shares of a corpus, written `I/N` and counted from 1. Scenes are dealt
/// out in turn, so that each share gets some of every folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

/// Two numbers, or some text, do not name a [`Shard`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a shard is written I/N with I from 1 to N, such as 2/4")]
#[non_exhaustive]
pub struct ShardError;

impl Shard {
    /// Share `index` of `count`.
    pub fn new(index: usize, count: usize) -> Result<Self, ShardError> {
        (1..=count).contains(&index).then_some(Self { index, count }).ok_or(ShardError)
    }
}

impl FromStr for Shard {
    type Err = ShardError;

    fn from_str(text: &str) -> Result<Self, ShardError> {
        let (index, count) = text.split_once('/').ok_or(ShardError)?;
        Self::new(index.parse().map_err(|_| ShardError)?, count.parse().map_err(|_| ShardError)?)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
