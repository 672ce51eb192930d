//! Telling from a file's content that refrast wrote it, and may write it again.

use std::{fs::File, io::Read, path::Path};

use super::png::{Compression, is_our_png};

/// Enough to hold any of the marks.
const HEAD_BYTES: u64 = 512;
/// How each kind of text begins, and what follows soon after: a report, JUnit, and draw calls.
const TEXT_MARKS: [(&str, &str); 3] = [
    ("<!DOCTYPE html><html lang=\"en\"><head>", "<title>refrast "),
    ("<?xml ", "<testsuites name=\"refrast "),
    ("refrast draw calls, ", "version "),
];

/// A golden picture does not count: only `bless` replaces those.
pub(super) fn is_made_by_refrast(path: &Path) -> bool {
    let mut head = Vec::new();
    if File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)).is_err() {
        return false;
    }
    let text = String::from_utf8_lossy(&head);
    TEXT_MARKS.iter().any(|(start, mark)| text.starts_with(start) && text.contains(mark))
        || is_our_png(path, Compression::Fast)
}
