//! Telling from a file's content that refrast wrote it, and may write it again.

use std::{fs::File, io::Read, path::Path};

use super::png::{Compression, is_our_png};

/// Enough to hold any of the marks.
const HEAD_BYTES: u64 = 512;

/// The sorts of file that show who made them. One never replaces another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    Picture,
    Page,
    Junit,
    DrawCalls,
}

impl Sort {
    /// Going by how some bytes begin. Any PNG counts.
    pub fn of(bytes: impl Read) -> Option<Self> {
        let mut head = Vec::new();
        bytes.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
        let text = String::from_utf8_lossy(&head);
        let marks = [
            (Self::Picture, "\u{fffd}PNG", "IHDR"),
            (Self::Page, "<!DOCTYPE html><html lang=\"en\"><head>", "<title>refrast "),
            (Self::Junit, "<?xml ", "<testsuites name=\"refrast "),
            (Self::DrawCalls, "refrast draw calls, ", "version "),
        ];
        let found =
            marks.iter().find(|(_, start, mark)| text.starts_with(start) && text.contains(mark));
        found.map(|&(sort, ..)| sort)
    }

    /// `None` unless refrast made the file. A golden picture does not count, since only `bless`
    /// replaces those.
    pub fn of_our(file: &Path) -> Option<Self> {
        let sort = Self::of(File::open(file).ok()?)?;
        (sort != Self::Picture || is_our_png(file, Compression::Fast)).then_some(sort)
    }
}
