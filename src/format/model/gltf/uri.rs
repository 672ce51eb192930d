//! What a buffer's or an image's `uri` points to.

use std::path::{Path, PathBuf};

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use percent_encoding::percent_decode_str;

use crate::format::{
    input::{ErrorKind, LoadError, lossy_text},
    model::context::Context,
};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

pub(super) enum Target {
    Data(Vec<u8>),
    File(PathBuf),
}

/// Interprets a `uri` written in `file`.
pub(super) fn target(context: &Context, file: &Path, uri: &str) -> Result<Target, LoadError> {
    match split_scheme(uri) {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("data") => {
            data(rest).map(Target::Data).map_err(|cause| LoadError::invalid(file, cause))
        }
        Some((scheme, _)) => {
            let cause = format!("\"{scheme}:\" addresses are not followed; use a relative path");
            Err(LoadError::new(ErrorKind::OutsideRoot, file, cause))
        }
        None => {
            let bytes: Vec<u8> = percent_decode_str(uri).collect();
            context.find(file, &lossy_text(&bytes)).map(Target::File)
        }
    }
}

/// One letter before the colon is a Windows drive, not a scheme.
fn split_scheme(uri: &str) -> Option<(&str, &str)> {
    let is_scheme = |text: &str| text.len() > 1 && text.bytes().all(|b| b.is_ascii_alphabetic());
    uri.split_once(':').filter(|(scheme, _)| is_scheme(scheme))
}

fn data(uri: &str) -> Result<Vec<u8>, String> {
    let (media_type, payload) = uri.split_once(',').ok_or("the data URI has no comma")?;
    let mut payload = std::borrow::Cow::from(percent_decode_str(payload));
    if !media_type.ends_with(";base64") {
        return Ok(payload.into_owned());
    }
    // Many encoders break their lines. Most payloads have no break, and are too large to copy idly.
    if payload.iter().any(u8::is_ascii_whitespace) {
        payload.to_mut().retain(|byte| !byte.is_ascii_whitespace());
    }
    BASE64.decode(payload).map_err(|error| format!("this is not base64: {error}"))
}
