//! An MTL texture statement: some options, and then a file name that may hold spaces.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::statements::Statement;
use crate::{
    draw::Image,
    format::{
        input::{ErrorKind, LoadError, Place, encoding_hint, folder_of, is_absolute},
        model::context::Context,
    },
};

#[derive(Clone)]
pub(super) struct Map {
    pub name: String,
    pub offset: [f32; 2],
    pub scale: [f32; 2],
    pub clamp: bool,
    /// `-mm`: a texel counts as the first number plus itself times the second.
    pub levels: [f32; 2],
    /// `-imfchan`: which of `r`, `g`, `b`, `m` (alpha) and `l` (luminance) a mask lies in.
    pub channel: Option<char>,
    library: PathBuf,
    place: Place,
}

impl Map {
    pub fn parse(statement: &Statement) -> Self {
        let (mut offset, mut scale, mut clamp) = ([0.0; 2], [1.0; 2], false);
        let (mut levels, mut channel, mut rest) = ([0.0, 1.0], None, statement.rest);
        loop {
            let (option, after) = first_word(rest);
            rest = match option {
                "-o" => take_numbers(after, &mut offset),
                "-s" => take_numbers(after, &mut scale),
                "-mm" => take_numbers(after, &mut levels),
                "-t" | "-bm" | "-boost" | "-texres" => take_numbers(after, &mut [0.0; 2]),
                "-blendu" | "-blendv" | "-cc" | "-clamp" | "-imfchan" | "-type" | "-colorspace" => {
                    let (value, after) = first_word(after);
                    clamp |= (option, value) == ("-clamp", "on");
                    channel = value.chars().next().filter(|_| option == "-imfchan").or(channel);
                    after
                }
                _ => break,
            };
        }
        let name = rest.trim_matches('"').to_owned();
        let (library, place) = (statement.file.to_owned(), statement.place());
        Self { name, offset, scale, clamp, levels, channel, library, place }
    }

    /// The image and its file, or `None` with a warning if it is missing or in another format.
    pub fn load(&self, context: &Context) -> Result<Option<(PathBuf, Arc<Image>)>, LoadError> {
        let path = linked_path(context, &self.library, &self.name);
        match path.and_then(|path| context.read_image(&path).map(|image| (path, image))) {
            Ok(found) => Ok(Some(found)),
            Err(error)
                if matches!(error.kind(), ErrorKind::Unreadable | ErrorKind::Unsupported) =>
            {
                let hint = encoding_hint(&self.name);
                self.warn(context, &format!("the texture is left out: {error}{hint}"));
                Ok(None)
            }
            Err(error) => Err(error.within(&self.library, self.place.clone())),
        }
    }

    pub fn warn(&self, context: &Context, message: &str) {
        context.warn(&self.library, self.place.clone(), message);
    }
}

/// The file that `name` means in `file`. An absolute path that leads to nothing here is the
/// author's, so its file is missing rather than forbidden.
pub(super) fn linked_path(
    context: &Context,
    file: &Path,
    name: &str,
) -> Result<PathBuf, LoadError> {
    let path = context.find(file, name)?;
    Ok(match path.file_name() {
        Some(last) if is_absolute(name) && !context.can_read(&path) => folder_of(file).join(last),
        _ => path,
    })
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
    (word, rest.trim_start())
}

/// Takes up to three numbers, keeps the first two, and leaves a last word to be the file name.
fn take_numbers<'a>(mut text: &'a str, kept: &mut [f32; 2]) -> &'a str {
    for index in 0..3 {
        let (word, rest) = first_word(text);
        let number = word.parse::<f32>().ok().filter(|n| n.is_finite() && !rest.is_empty());
        let Some(number) = number else { break };
        if let Some(slot) = kept.get_mut(index) {
            *slot = number;
        }
        text = rest;
    }
    text
}
