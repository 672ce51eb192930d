//! The user's choice among a file's scenes, cameras or animations.

use std::{fmt::Write, path::Path};

use crate::format::input::{Choice, LoadError};

/// The position of the first candidate, given as an index and names, that `choice` means.
pub(super) fn find<const N: usize>(
    file: &Path,
    noun: &str,
    choice: &Choice,
    candidates: &[(usize, [Option<&str>; N])],
) -> Result<usize, LoadError> {
    const LISTED: usize = 20;
    let found = candidates.iter().position(|(index, names)| match choice {
        Choice::Index(wanted) => index == wanted,
        Choice::Name(wanted) => names.contains(&Some(wanted)),
    });
    found.ok_or_else(|| {
        let mut cause = format!("there is no {noun} {choice}");
        for (position, (index, names)) in candidates.iter().enumerate().take(LISTED) {
            _ = write!(cause, "{} {index}", if position == 0 { "; choose from" } else { "," });
            if let Some(name) = names.iter().flatten().next() {
                _ = write!(cause, " ({name:?})");
            }
        }
        cause += if candidates.len() > LISTED { ", ..." } else { "" };
        LoadError::invalid(file, cause)
    })
}
