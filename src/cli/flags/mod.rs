//! The flags that say how a scene is loaded, planned and drawn.

mod raster;
mod scene;

use std::fmt::Display;

use clap::builder::{PossibleValuesParser, TypedValueParser};

pub(super) use raster::{RasterFlags, hide_raster_flag};
pub(super) use scene::{FrameFlag, SceneFlags, in_frame};

/// The words for a flag's values.
pub(super) type Words<T> = &'static [(&'static str, T)];

pub(super) fn one_of<T: Copy + Send + Sync>(words: Words<T>) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(words.iter().map(|&(word, _)| word)).try_map(move |given| {
        let found = words.iter().find(|&&(word, _)| word == given);
        found.map(|&(_, value)| value).ok_or("it is not one of the possible values")
    })
}

pub(super) fn word<T: PartialEq>(words: Words<T>, value: Option<T>) -> Option<&'static str> {
    words.iter().find(|(_, meant)| Some(meant) == value.as_ref()).map(|&(word, _)| word)
}

/// `--name=value`, which holds even a value that starts with a dash.
pub(super) fn argument(name: &str, value: Option<impl Display>) -> Option<String> {
    value.map(|value| format!("--{name}={value}"))
}
