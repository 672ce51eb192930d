//! A draw list as files that any language can read. `docs/export.md` defines them.
//!
//! What a person may want to read (states, calls, lights) is JSON. What grows with the scene
//! (vertices, items, drawing order) is in one little-endian buffer, ready for upload.

mod describe;
mod earlier;
mod feature;
mod tables;
mod textures;

use std::{
    io,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

#[cfg(feature = "cli")]
pub(crate) use {
    describe::{blend_space, color_space, shading},
    tables::stretches,
};
pub(crate) use {earlier::checksum, feature::Feature};

use crate::{
    draw::DrawList,
    format::{
        json_text,
        output::{self, Claim, Guard, WriteError},
    },
};

/// The version of the files. It rises only when a reader of the last version would go wrong.
const VERSION: u32 = 1;

/// The name of the JSON file, which names all the others.
pub(crate) const MANIFEST: &str = "draw_list.json";

const BUFFER: &str = "buffer.bin";

/// A file of an export could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct ExportError {
    path: PathBuf,
    cause: io::Error,
}

impl From<WriteError> for ExportError {
    fn from(WriteError { path, cause }: WriteError) -> Self {
        Self { path, cause }
    }
}

/// Writes `list` into `folder`, which is made if need be. It takes the place of an earlier export
/// there, and refuses to replace any other file.
///
/// `draw_list.json` is written last, so a folder that has one holds a whole export.
///
/// ```
/// use refrast::{draw::DrawList, format::export};
///
/// let folder = tempfile::tempdir()?;
/// export::write(&DrawList::default(), folder.path())?;
/// let manifest = std::fs::read(folder.path().join("draw_list.json"))?;
/// let manifest: serde_json::Value = serde_json::from_slice(&manifest)?;
/// assert_eq!(manifest["size"], serde_json::json!([640, 480]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write(list: &DrawList, folder: &Path) -> Result<(), ExportError> {
    write_guarded(list, folder, &Guard::default())
}

/// As [`write`], and never over a file that `guard` has seen read.
pub(crate) fn write_guarded(
    list: &DrawList,
    folder: &Path,
    guard: &Guard,
) -> Result<(), ExportError> {
    let mut earlier = earlier::files(folder);
    // An older manifest must not come to describe a newer buffer.
    let old_manifest =
        earlier.contains(MANIFEST).then(|| guard.remove(folder.join(MANIFEST), Claim::Own));
    let mut changes = Vec::from_iter(old_manifest);
    let mut stage = |name: &str, bytes: &[u8]| {
        let claim = if earlier.remove(name) { Claim::Own } else { Claim::Derived };
        guard.write(folder.join(name), bytes, claim).map(|change| changes.push(change))
    };
    let mut checksums = serde_json::Map::new();
    let mut manifest = encode(list, |name, bytes| {
        checksums.insert(name.to_owned(), checksum(bytes).into());
        stage(name, bytes)
    })?;
    manifest["checksums"] = checksums.into();
    stage(MANIFEST, lay_out(&manifest).as_bytes())?;
    changes.extend(earlier.iter().map(|unused| guard.remove(folder.join(unused), Claim::Own)));
    Ok(guard.commit(changes)?)
}

/// As [`write`], into an empty scratch folder, where waiting for the disk would be wasted.
#[cfg(feature = "cli")]
pub(crate) fn write_scratch(list: &DrawList, folder: &Path) -> io::Result<()> {
    let put = |name: &str, bytes: &[u8]| std::fs::write(folder.join(name), bytes);
    put(MANIFEST, lay_out(&encode(list, put)?).as_bytes())
}

/// Hands each file but the manifest to `put`, and returns the manifest.
fn encode<E>(
    list: &DrawList,
    mut put: impl FnMut(&str, &[u8]) -> Result<(), E>,
) -> Result<Value, E> {
    let mut textures = textures::Textures::new(list.color_space());
    let states = describe::States::of(list, &mut textures);
    let tables = tables::Tables::of(list, &mut textures);
    for (index, image) in textures.images.iter().enumerate() {
        let png = output::encode_png(image, false, output::Compression::Fast);
        put(&textures::image_file(index), &png)?;
    }
    put(BUFFER, &tables.bytes)?;
    Ok(manifest(list, states, textures, tables))
}

fn manifest(
    list: &DrawList,
    states: describe::States,
    textures: textures::Textures,
    tables: tables::Tables,
) -> Value {
    let calls = list.calls().iter().map(|call| describe::call(call, &states));
    json!({
        "version": VERSION,
        "size": [list.size().width(), list.size().height()],
        "color_space": describe::color_space(list.color_space()),
        "blend_space": describe::blend_space(list.blend_space()),
        "samples": list.samples().count(),
        "clear": list.clear_codes(),
        "features": Feature::needed_by(list),
        "view": describe::view(list),
        "lights": list.lights().iter().map(describe::light).collect::<Value>(),
        "fog": list.fog().map(describe::fog),
        "buffer": BUFFER,
        "items": tables.items,
        "item_textures": tables.item_textures,
        "runs": tables.runs,
        "sources": tables.sources,
        "geometries": tables.geometries,
        "textures": textures.records,
        "states": states.records,
        "calls": calls.collect::<Value>(),
        "names": tables.names,
    })
}

/// One line for each key, and for each record of a list: compact, yet fit for `diff` and `grep`.
fn lay_out(manifest: &Value) -> String {
    let entries = manifest.as_object().into_iter().flat_map(json_text::entries).map(
        |(key, value)| match value {
            Value::Array(records) if records.first().is_some_and(Value::is_object) => {
                let lines: Vec<_> = records.iter().map(Value::to_string).collect();
                format!("\"{key}\": [\n {}\n]", lines.join(",\n "))
            }
            _ => format!("\"{key}\": {value}"),
        },
    );
    format!("{{\n{}\n}}\n", entries.collect::<Vec<_>>().join(",\n"))
}
