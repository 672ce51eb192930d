//! Where goldens lie, and reading them back.
//!
//! The scene `a/b.json` has `a/b.calls.txt`, and either `a/b.png` or one `a/b@FRAME.png` for each
//! of several frames.

use std::{collections::BTreeSet, path::Path};

use super::{difference::PixelDifference, mismatch::Fault};
use crate::{
    draw::Image,
    format::input::{LoadError, LoadOptions},
};

pub(super) const PICTURE: &str = ".png";
pub(super) const CALLS: &str = ".calls.txt";
/// Leaves room for the scene's own name within a file system's 255 bytes.
const LONGEST_FRAME_NAME: usize = 48;

/// For each of a scene's frames, a relative path without a suffix.
///
/// A frame's name is anyone's text, so only its lower-case letters and digits reach the path. Where
/// that leaves two alike, the later one also gets its number, after a character that no name keeps.
pub(crate) fn frame_stems(scene_stem: &str, frames: &[impl AsRef<str>]) -> Vec<String> {
    if frames.len() == 1 {
        return vec![scene_stem.to_owned()];
    }
    let mut taken = BTreeSet::from([String::new()]);
    let stem = |(number, name): (usize, &str)| {
        let keep = |c: char| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' };
        let plain: String = name.chars().take(LONGEST_FRAME_NAME).map(keep).collect();
        let plain = plain.trim_matches('-').to_ascii_lowercase();
        let mark = if taken.insert(plain.clone()) { String::new() } else { format!("~{number}") };
        format!("{scene_stem}@{plain}{mark}")
    };
    (1..).zip(frames.iter().map(AsRef::as_ref)).map(stem).collect()
}

/// The blessed picture, if it can be read, and what is wrong with `actual`.
pub(super) fn compare_picture(golden: &Path, actual: &Image) -> (Option<Image>, Option<Fault>) {
    match read(golden, LoadOptions::read_image) {
        Err(fault) => (None, Some(fault)),
        Ok(expected) if expected.size() != actual.size() => {
            let fault = Fault::Size { expected: expected.size(), actual: actual.size() };
            (Some(expected), Some(fault))
        }
        Ok(expected) => {
            let fault = PixelDifference::between(&expected, actual).map(Fault::Pixels);
            (Some(expected), fault)
        }
    }
}

pub(super) fn read<T>(
    golden: &Path,
    reader: impl Fn(&LoadOptions, &Path) -> Result<T, LoadError>,
) -> Result<T, Fault> {
    reader(&LoadOptions::default(), golden).map_err(|error| match golden.exists() {
        true if error.is_lfs_pointer() => Fault::LfsPointer(error.cause().to_owned()),
        true => Fault::Unreadable(error.cause().to_owned()),
        false => Fault::Missing,
    })
}
