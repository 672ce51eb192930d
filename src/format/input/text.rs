//! Bytes as text.

use std::{borrow::Cow, path::Path};

use encoding_rs::{Encoding, UTF_8};

use super::error::{LoadError, Place};

/// The text of `bytes`, which are in `encoding` unless a byte-order mark says UTF-8 or UTF-16, and
/// whether any of them made no sense and became U+FFFD.
pub(crate) fn decode<'a>(bytes: &'a [u8], encoding: &'static Encoding) -> (Cow<'a, str>, bool) {
    let (text, _, is_malformed) = encoding.decode(bytes);
    (text, is_malformed)
}

/// The text of `file`, without its byte-order mark. It must be UTF-8, or marked as UTF-16.
pub(crate) fn text_of<'a>(file: &Path, bytes: &'a [u8]) -> Result<Cow<'a, str>, LoadError> {
    let (text, is_malformed) = decode(bytes, UTF_8);
    if !is_malformed {
        return Ok(text);
    }
    let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
    let cause = "this is not UTF-8 text; save the file as UTF-8";
    Err(LoadError::invalid(file, cause).at(Place::line(before.split('\n').count())))
}

/// As [`text_of`], but what is malformed becomes U+FFFD.
pub(crate) fn lossy_text(bytes: &[u8]) -> Cow<'_, str> {
    decode(bytes, UTF_8).0
}
