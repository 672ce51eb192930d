//! Bytes as text.

use std::{borrow::Cow, fmt::Write, path::Path};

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

/// For formats that name no encoding: their bytes as they are, or as UTF-8 if a byte-order mark
/// says what they are.
pub(crate) fn unmarked(bytes: &[u8]) -> Cow<'_, [u8]> {
    match Encoding::for_bom(bytes) {
        Some(_) => lossy_text(bytes).into_owned().into_bytes().into(),
        None => bytes.into(),
    }
}

/// `bytes` with each one that is not UTF-8 written as in `%E9`, so that names in an unknown code
/// page stay distinct, and [`Root::find`](super::Root::find) can get the bytes back.
pub(crate) fn escaped(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map(Cow::from).unwrap_or_else(|_| {
        let mut text = String::new();
        for chunk in bytes.utf8_chunks() {
            text += chunk.valid();
            chunk.invalid().iter().for_each(|byte| _ = write!(text, "%{byte:02X}"));
        }
        text.into()
    })
}

/// What to add to a message that says that an [`escaped`] name matches nothing.
pub(crate) fn encoding_hint(name: &str) -> &'static str {
    match percent_encoding::percent_decode_str(name).decode_utf8() {
        Ok(_) => "",
        Err(_) => " (the name is not UTF-8; save the file as UTF-8)",
    }
}
