//! Which files among the goldens are a corpus's own, though no scene or frame gives them now.
//!
//! Orphans get deleted, and the folder may also hold another corpus's goldens and anyone's
//! pictures. So a file is an orphan only where something shows whose it is.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use walkdir::WalkDir;

use super::{
    corpus::{Case, Corpus, CorpusError, Links, SCENE_EXTENSIONS, files_under},
    record::{Header, Record},
    store::{CALLS, PICTURE, frame_stems},
};
use crate::format::{
    input::folder_of,
    output::{Compression, is_our_png, real_path},
};

/// How far below the project another corpus is looked for.
const SEARCH_DEPTH: usize = 3;

/// The orphans in `snapshots`. `claims` has the frame stems of each scene that was rendered. Any
/// other scene of the corpus keeps all that might be its own.
pub(super) fn orphans(
    snapshots: &Path,
    corpus: &Corpus,
    claims: &BTreeMap<&str, BTreeSet<&str>>,
) -> Result<Vec<PathBuf>, CorpusError> {
    if !snapshots.exists() {
        return Ok(Vec::new());
    }
    let scenes: BTreeSet<&str> = corpus.all_cases().iter().map(Case::stem).collect();
    let is_golden = |path: &Path| split(&path.to_string_lossy()).is_some();
    // The search must not leave the folder.
    let files = files_under(snapshots, Links::Ignored, is_golden)?;
    let mut unclaimed = BTreeMap::<&str, Vec<&str>>::new();
    for name in files.keys() {
        let Some((scene, picture)) = split(name) else { continue };
        let is_unclaimed = match claims.get(scene) {
            Some(frames) => picture.is_some_and(|stem| !frames.contains(stem)),
            None => {
                !scenes.contains(scene) && corpus.root().is_dir() && corpus.passes_filters(name)
            }
        };
        if is_unclaimed {
            unclaimed.entry(scene).or_default().push(name);
        }
    }
    let owners = Owners { snapshots, root: real_path(corpus.root()), neighbours: OnceCell::new() };
    let mut orphans = Vec::new();
    for (scene, names) in unclaimed {
        let record = Record::read(&snapshots.join(format!("{scene}{CALLS}"))).ok();
        let header = record.as_ref().map(|record| &record.header);
        if !claims.contains_key(scene) && owners.is_anothers(scene, header) {
            continue;
        }
        let frames = record.iter().flat_map(|record| frame_stems(scene, &record.frame_names()));
        let listed: BTreeSet<_> = frames.map(|stem| stem + PICTURE).collect();
        let is_ours = |name: &&str| match name.ends_with(CALLS) {
            true => record.is_some(),
            false => listed.contains(*name) || is_our_png(&files[*name], Compression::Tight),
        };
        orphans.extend(names.into_iter().filter(is_ours).map(|name| files[name].clone()));
    }
    Ok(orphans)
}

/// A golden's name as its scene's stem and, for a picture, its own.
fn split(name: &str) -> Option<(&str, Option<&str>)> {
    let Some(stem) = name.strip_suffix(PICTURE) else {
        return Some((name.strip_suffix(CALLS)?, None));
    };
    let scene = stem.rsplit_once('@').filter(|(_, frame)| !frame.contains('/'));
    Some((scene.map_or(stem, |(scene, _)| scene), Some(stem)))
}

struct Owners<'a> {
    snapshots: &'a Path,
    root: PathBuf,
    neighbours: OnceCell<BTreeSet<PathBuf>>,
}

impl Owners<'_> {
    /// Whether goldens that no scene of this corpus gives came from elsewhere.
    fn is_anothers(&self, stem: &str, header: Option<&Header>) -> bool {
        let folder = folder_of(Path::new(stem));
        match header {
            Some(Header { scene: Some(scene), .. }) => {
                let scene = real_path(&self.snapshots.join(folder).join(scene));
                let home = folder_of(&scene);
                if home == real_path(&self.root.join(folder)) {
                    return false;
                }
                let root = home.ancestors().nth(folder.iter().count());
                // A path that leads nowhere means that the corpus or its goldens were moved.
                scene.exists()
                    || home.ends_with(folder) && root.is_some_and(Path::is_dir)
                    || self.has_scene_nearby(stem)
            }
            Some(header) if header.is_built_in_rust() => true,
            _ => self.has_scene_nearby(stem),
        }
    }

    /// Whether some other folder of the project, taken as a corpus, would give these goldens.
    fn has_scene_nearby(&self, stem: &str) -> bool {
        let stem = stem.replace("%40", "@").replace("%25", "%");
        let suffixes = SCENE_EXTENSIONS.iter().flat_map(|e| [e.to_string(), e.to_uppercase()]);
        let names: Vec<_> = suffixes.map(|e| format!("{stem}.{e}")).chain([stem.clone()]).collect();
        let gives = |folder: &PathBuf| names.iter().any(|name| folder.join(name).is_file());
        self.neighbours.get_or_init(|| self.find_neighbours()).iter().any(gives)
    }

    fn find_neighbours(&self) -> BTreeSet<PathBuf> {
        let snapshots = real_path(self.snapshots);
        let here = Some(real_path(Path::new("."))).filter(|here| snapshots.starts_with(here));
        let starts = [snapshots.parent(), self.root.parent(), here.as_deref()];
        let is_searched = |entry: &walkdir::DirEntry| {
            let is_hidden = entry.depth() > 0 && entry.file_name().as_encoded_bytes()[0] == b'.';
            entry.path().is_dir() && !is_hidden && real_path(entry.path()) != self.root
        };
        let walks = BTreeSet::from_iter(starts.into_iter().flatten()).into_iter().map(WalkDir::new);
        let entries =
            walks.flat_map(|w| w.max_depth(SEARCH_DEPTH).into_iter().filter_entry(is_searched));
        entries.flatten().map(walkdir::DirEntry::into_path).collect()
    }
}
