//! Which files in a folder an earlier export made, and a new one may replace.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use serde::{Deserialize, de::IgnoredAny};

use super::{BUFFER, MANIFEST, textures::image_file};
use crate::format::input::LoadOptions;

/// Enough of a manifest to tell it from another program's file.
#[derive(Deserialize)]
struct Manifest {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(rename = "runs")]
    _runs: IgnoredAny,
    #[serde(rename = "calls")]
    _calls: IgnoredAny,
    textures: Vec<Texture>,
    checksums: Option<BTreeMap<String, String>>,
}

#[derive(Deserialize)]
struct Texture {
    image: String,
}

/// The names of the manifest, and of the files that it names and nobody has changed since.
pub(super) fn files(folder: &Path) -> BTreeSet<String> {
    let read = |name: &str| LoadOptions::default().read(&folder.join(name)).ok();
    let manifest = read(MANIFEST).and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let Some(Manifest { textures, checksums, .. }) = manifest else { return BTreeSet::new() };
    // Names are never taken from the manifest, which could lead out of the folder.
    let images = match &checksums {
        Some(sums) => sums.len().saturating_sub(1),
        None => textures.iter().map(|texture| &texture.image).collect::<BTreeSet<_>>().len(),
    };
    let is_unchanged = |name: &String| match (&checksums, folder.join(name).is_file()) {
        (Some(sums), true) => {
            read(name).is_some_and(|file| sums.get(name) == Some(&checksum(&file)))
        }
        _ => true,
    };
    let named = (0..images).map(image_file).chain([BUFFER.into()]);
    named.filter(is_unchanged).chain([MANIFEST.into()]).collect()
}

/// 64-bit FNV-1a, in hexadecimal. It shows an edit, and is no defence against a forger.
pub(crate) fn checksum(bytes: &[u8]) -> String {
    let step = |sum: u64, &byte: &u8| (sum ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.iter().fold(0xcbf2_9ce4_8422_2325, step))
}
