//! Keeps a scene's paths true as it moves from folder to folder.

use std::{
    collections::BTreeSet,
    fs,
    path::{Component, Path, PathBuf},
};

use serde_json::Value;

use super::ShrinkError;
use crate::format::{
    input::{LoadOptions, folder_of, resolve},
    output::{Change, Claim, Guard},
};

/// Makes every path absolute. They lead from `folder`.
pub(super) fn anchor(scene: &mut Value, folder: &Path) -> Result<(), ShrinkError> {
    for reference in references(scene) {
        let path = resolve(folder, reference);
        // Only the folder is resolved: a model file's neighbours are those of its link.
        let path = real_folder(&path)?.join(path.file_name().unwrap_or_default());
        *reference = path.to_string_lossy().into_owned();
    }
    Ok(())
}

/// Makes every path lead from `file`. What lies in `scratch` is staged for `assets` beside it.
pub(super) fn relocate(
    scene: &mut Value,
    scratch: &Path,
    file: &Path,
    guard: &Guard,
) -> Result<Vec<Change>, ShrinkError> {
    let folder = Path::new(".").join(folder_of(file));
    fs::create_dir_all(&folder).map_err(|cause| ShrinkError::Path { path: folder, cause })?;
    let (home, scratch) = (real_folder(file)?, real_folder(&scratch.join("file"))?);
    let mut copies = BTreeSet::new();
    for reference in references(scene) {
        let mut path = PathBuf::from(&*reference);
        if let Ok(name) = path.strip_prefix(&scratch) {
            let stem = file.file_stem().unwrap_or_default().display();
            let copy = home.join("assets").join(format!("{stem}-{}", name.display()));
            copies.insert((path, copy.clone()));
            path = copy;
        }
        *reference = relative(&home, &path);
    }
    let stage = |(from, to): (PathBuf, _)| {
        Ok(guard.write(to, LoadOptions::default().read(&from)?, Claim::Derived)?)
    };
    copies.into_iter().map(stage).collect()
}

fn real_folder(file: &Path) -> Result<PathBuf, ShrinkError> {
    let path = Path::new(".").join(folder_of(file));
    fs::canonicalize(&path).map_err(|cause| ShrinkError::Path { path, cause })
}

/// The path that leads from the folder `from` to `to`. Both are absolute.
pub(crate) fn relative(from: &Path, to: &Path) -> String {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return to.to_string_lossy().into_owned();
    }
    let ups = from.components().skip(shared).map(|_| Component::ParentDir);
    let parts =
        ups.chain(to.components().skip(shared)).map(|part| part.as_os_str().to_string_lossy());
    parts.collect::<Vec<_>>().join("/")
}

/// The value of every `file` key.
pub(crate) fn references(scene: &mut Value) -> Vec<&mut String> {
    let (mut pending, mut found) = (vec![scene], Vec::new());
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(keys) => {
                for (key, value) in keys {
                    match value {
                        Value::String(path) => found.extend((key == "file").then_some(path)),
                        other => pending.push(other),
                    }
                }
            }
            _ => {}
        }
    }
    found
}
