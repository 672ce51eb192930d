//! The scene file that advice edits, and the files that go with it.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use serde_json::{Value, json, value::RawValue};

use super::entries::each_key;
use super::naming::Naming;
use super::{Advice, overlay, steps};
use crate::check::shrink::assets::{references, relative};
use crate::draw::Name;
use crate::format::input::{Choice, LoadError, LoadOptions, folder_of, resolve};
use crate::format::json_text::readable;
use crate::format::model::is_model;
use crate::format::output::real_path;
use crate::format::scene_file::{self, Reel};

#[derive(Clone)]
pub(super) struct Draft {
    /// Every entry in it has a name.
    pub file: Value,
    /// New files, such as packed sheets, by their paths from the scene.
    pub assets: Vec<(String, Arc<[u8]>)>,
    /// The model that earlier advice merges into.
    pub receiver: Option<String>,
    pub origin: Arc<Origin>,
}

/// A model file, and which of its scenes.
type Inclusion = (String, Option<String>);

/// The scene that advice was asked for.
pub(super) struct Origin {
    pub path: PathBuf,
    pub options: LoadOptions,
    pub naming: Naming,
    /// The nodes that each included file's animations move, once that has been asked.
    pub animated: Mutex<BTreeMap<Inclusion, Option<Vec<Name>>>>,
}

/// A scene and its new files, ready to be written.
pub(crate) struct Written {
    pub scene: (PathBuf, Arc<[u8]>),
    pub assets: Vec<(PathBuf, Arc<[u8]>)>,
}

impl Draft {
    /// A scene file as it is, or a model file included in one. It is known to load.
    pub fn of(path: &Path, options: &LoadOptions) -> Result<Self, LoadError> {
        let mut file = match is_model(path) {
            true => including(path, options),
            false => parsed(&options.read_text(path)?)
                .map_err(|error| LoadError::invalid(path, error))?,
        };
        let naming = Naming::apply(&mut file);
        let (path, options, animated) = (path.to_owned(), options.clone(), Mutex::default());
        let origin = Arc::new(Origin { path, options, naming, animated });
        Ok(Self { file, assets: Vec::new(), receiver: None, origin })
    }

    pub fn folder(&self) -> &Path {
        folder_of(&self.origin.path)
    }

    pub fn open(&self) -> Result<Reel, LoadError> {
        self.open_in_its_place(&self.file)
    }

    /// Loads another scene that names the same files.
    pub fn open_in_its_place(&self, file: &Value) -> Result<Reel, LoadError> {
        self.as_files(self.unwritten_path(), file.to_string()).open(&self.origin.options)
    }

    /// `wanted`, with underscores in front until no name starts with it and no step could mean it.
    pub fn fresh_name(&self, wanted: &str) -> String {
        let mut names = BTreeSet::new();
        each_key(&self.file, &mut |key, value| {
            names.extend(value.as_str().filter(|_| key == "name").map(str::to_owned));
        });
        let tables = ["sheets", "states", "meshes"].map(|table| self.file[table].as_object());
        names.extend(tables.into_iter().flatten().flat_map(|table| table.keys().cloned()));
        let targets = steps::actions(&self.file).flat_map(steps::targets);
        let starts: Vec<_> = targets.filter_map(|target| target.strip_suffix('*')).collect();
        let mut name = wanted.to_owned();
        while names.range(name.clone()..).next().is_some_and(|next| next.starts_with(&name))
            || starts.iter().any(|start| !start.is_empty() && name.starts_with(start))
                && !name.starts_with('_')
        {
            name.insert(0, '_');
        }
        name
    }

    fn unwritten_path(&self) -> PathBuf {
        self.origin.path.with_extension("advised.json")
    }

    fn as_files(&self, path: PathBuf, text: String) -> Written {
        // A sheet may have been packed again. Its image has the same stem.
        let is_named = |(name, _): &&(String, _)| {
            name.rsplit_once('.').is_some_and(|(stem, _)| text.contains(stem))
        };
        let beside =
            |(name, bytes): &(String, Arc<[u8]>)| (folder_of(&path).join(name), bytes.clone());
        let assets = self.assets.iter().filter(is_named).map(beside).collect();
        Written { scene: (path, text.into_bytes().into()), assets }
    }
}

impl Advice {
    /// The scene with the suggestions applied, as it belongs at `path` or else beside the original.
    pub fn written(&self, path: Option<&Path>) -> Written {
        let (draft, mut file) = (&self.draft, self.draft.file.clone());
        let path = path.map_or_else(|| draft.unwritten_path(), Path::to_owned);
        draft.origin.naming.remove(&mut file);
        let (from, to) = (real_path(draft.folder()), real_path(folder_of(&path)));
        for reference in references(&mut file).into_iter().filter(|_| from != to) {
            let is_new = draft.assets.iter().any(|(name, _)| name == reference);
            if !is_new && Path::new(reference).is_relative() {
                // Only the folder is resolved: a model file's neighbours are those of its link.
                let old = resolve(&from, reference);
                let old = real_path(folder_of(&old)).join(old.file_name().unwrap_or_default());
                *reference = relative(&to, &old);
            }
        }
        draft.as_files(path, readable(&file))
    }
}

impl Written {
    /// Loads the scene as it will load once it is written.
    pub fn open(&self, options: &LoadOptions) -> Result<Reel, LoadError> {
        let files: Vec<_> = self.assets.iter().chain([&self.scene]).cloned().collect();
        let path = real_path(folder_of(&self.scene.0));
        let path = path.join(self.scene.0.file_name().unwrap_or_default());
        scene_file::open(path, &overlay::with_unwritten(options, &files))
    }
}

/// A scene may nest twice as deep as serde_json reads at once, so a deep one is taken in parts.
fn parsed(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(text).or_else(|error| match text.trim_start().as_bytes().first() {
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(text)?;
            items.into_iter().map(|item| parsed(item.get())).collect()
        }
        Some(b'{') => {
            let keys: BTreeMap<String, &RawValue> = serde_json::from_str(text)?;
            keys.into_iter().map(|(key, value)| Ok((key, parsed(value.get())?))).collect()
        }
        _ => Err(error),
    })
}

/// The scene and the camera that were chosen are written in, since they decide what nodes it has.
fn including(path: &Path, options: &LoadOptions) -> Value {
    let mut level = json!({ "file": path.file_name().unwrap_or_default().to_string_lossy() });
    for (key, choice) in [("scene", &options.scene), ("camera", &options.camera)] {
        match choice {
            Some(Choice::Index(index)) => level[key] = json!(index),
            Some(Choice::Name(name)) => level[key] = json!(name),
            None => {}
        }
    }
    json!({ "version": 1, "models": [level] })
}
