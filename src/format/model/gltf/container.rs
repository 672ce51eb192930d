//! From a file's bytes to its JSON document and its binary chunk.

use std::{ops::Range, path::Path};

use serde::de::DeserializeOwned;

use super::{extensions, json};
use crate::format::{
    input::{ErrorKind, LoadError, Place, extension, identify, json_cause, limits, text_of},
    model::context::Context,
};

/// Parses a `.gltf` or `.glb` file, told apart by content. The range is a `.glb`'s binary chunk.
pub(super) fn parse(
    context: &Context,
    path: &Path,
    bytes: &[u8],
) -> Result<(json::Document, Option<Range<usize>>), LoadError> {
    let refusal = |wanted, found: Option<&str>| {
        let why = found.map_or("it lacks the header".to_owned(), |what| format!("it is {what}"));
        LoadError::invalid(path, format!("this is not {wanted}: {why}"))
    };
    let is_glb = extension(path) == "glb";
    let (text, binary) = match bytes.starts_with(b"glTF") {
        true => split_glb(path, bytes)?,
        false if is_glb && !bytes.trim_ascii_start().starts_with(b"{") => {
            return Err(refusal("a GLB file", identify(bytes)));
        }
        false if identify(bytes).is_some() => return Err(refusal("glTF", identify(bytes))),
        false => (bytes, None),
    };
    if text.len() as u64 > limits::TEXT_BYTES {
        let cause = format!("the JSON is larger than the limit of {} bytes", limits::TEXT_BYTES);
        return Err(LoadError::new(ErrorKind::OverLimit, path, cause));
    }
    context.spend_while_reading(parsed_bytes(text), path)?;
    let text = text_of(path, text)?;
    // Some exporters pad the JSON chunk with zeros, not spaces.
    let text = text.trim_end_matches('\0');
    match serde_json::from_str::<json::Document>(text) {
        Ok(document) => {
            check_header(path, document.asset.as_ref(), &document.extensions_required)?;
            Ok((document, binary))
        }
        Err(error) => {
            // Another version of glTF, or an extension, is the better explanation.
            if let Ok(header) = serde_json::from_str::<json::Header>(text) {
                check_header(path, Some(&header.asset), &header.extensions_required)?;
            }
            Err(locate::<json::Document>(path, text, &error))
        }
    }
}

/// About the most that JSON takes once it is parsed, which can be a hundred times its text.
fn parsed_bytes(text: &[u8]) -> u64 {
    let cost = |byte: &u8| match byte {
        b'{' => 512,
        b'"' | b'[' => 24,
        b',' => 8,
        _ => 1,
    };
    text.iter().map(cost).sum()
}

fn check_header(
    path: &Path,
    asset: Option<&json::Asset>,
    required: &[String],
) -> Result<(), LoadError> {
    let json::Asset { version, min_version } = match asset {
        Some(asset) => asset,
        None => return Err(LoadError::invalid(path, "this is not glTF: it has no \"asset\"")),
    };
    if version.split('.').next() != Some("2") {
        return Err(wrong_version(path, version).at("asset.version"));
    }
    if let Some(least) = min_version.as_deref().filter(|least| !matches!(*least, "2" | "2.0")) {
        let cause = format!("the file needs a reader of glTF {least}, and refrast reads 2.0");
        return Err(LoadError::new(ErrorKind::Unsupported, path, cause).at("asset.minVersion"));
    }
    extensions::check_required(path, required)
}

fn wrong_version(path: &Path, version: impl std::fmt::Display) -> LoadError {
    let cause = format!("this is glTF {version}, and only glTF 2 is supported");
    LoadError::new(ErrorKind::Unsupported, path, cause)
}

/// Parses again to learn the path to the fault, which is too slow to track on the first pass.
fn locate<T: DeserializeOwned>(file: &Path, text: &str, error: &serde_json::Error) -> LoadError {
    let again =
        serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(text));
    let path = again.err().filter(|_| !error.is_eof()).map(|again| again.path().to_string());
    // `.` is the whole document, and `?` a key that could not be read.
    let path = path.as_deref().unwrap_or_default().trim_end_matches(['.', '?']);
    let place = Place::position(error.line(), error.column());
    let kind = if error.is_data() { "" } else { "this is not valid JSON: " };
    LoadError::invalid(file, format!("{kind}{}", json_cause(error))).at(place.with_path(path))
}

fn split_glb<'a>(
    path: &Path,
    bytes: &'a [u8],
) -> Result<(&'a [u8], Option<Range<usize>>), LoadError> {
    let cut_short = |needed: u64| {
        let cause = format!("the file is cut short: it has {} bytes of {needed}", bytes.len());
        LoadError::invalid(path, cause)
    };
    let word = |at: usize| match bytes.get(at..).and_then(<[u8]>::first_chunk) {
        Some(&word) => Ok(u32::from_le_bytes(word)),
        None => Err(cut_short(at as u64 + 4)),
    };
    let chunk = |at: usize| match at as u64 + 8 + u64::from(word(at)?) {
        end if end > bytes.len() as u64 => Err(cut_short(end)),
        end => Ok((word(at + 4)?.to_le_bytes(), at + 8..end as usize)),
    };
    match (word(4)?, word(8)?) {
        (2, length) if length as usize > bytes.len() => Err(cut_short(length.into())),
        (2, length) => {
            let (kind, text) = chunk(12)?;
            if &kind != b"JSON" {
                return Err(LoadError::invalid(path, "the first chunk is not JSON").at("byte 16"));
            }
            let second = (text.end + 8 <= length as usize).then(|| chunk(text.end)).transpose()?;
            let binary = second.filter(|(kind, _)| kind == b"BIN\0").map(|(_, range)| range);
            Ok((&bytes[text], binary))
        }
        (version, _) => Err(wrong_version(path, version)),
    }
}
