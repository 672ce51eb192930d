//! A scene whose frames are made one at a time.

use std::fmt;

use super::build::{Player, frame_names, play};
use super::document::{Document, NamedFrame};
use super::source::Source;
use crate::format::input::LoadError;

/// A scene whose frames are made as they are asked for, so that its memory does not grow with
/// their number. All its steps have run once, so its errors and warnings are known.
pub struct Reel {
    document: Document,
    names: Vec<String>,
    /// Only a scene with several frames has to be played again.
    source: Option<Box<Source>>,
}

impl Reel {
    pub(super) fn of(source: Source) -> Result<Self, LoadError> {
        let names = frame_names(&source.spec);
        let document = play(&source, names.len() - 1).map_err(|fault| source.located(fault))?;
        Ok(Self { document, source: (names.len() > 1).then(|| Box::new(source)), names })
    }

    pub(super) fn still(document: Document) -> Self {
        let names = document.frames.iter().map(|frame| frame.name.clone()).collect();
        Self { document, names, source: None }
    }

    /// The scene's options and warnings, with its last frame alone.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// The same, to keep.
    pub fn into_document(self) -> Document {
        self.document
    }

    /// The names of all the frames, in order. There is at least one.
    pub fn frame_names(&self) -> &[String] {
        &self.names
    }

    /// Every frame, in order. Frames that are dropped before the next is asked for cost nothing.
    ///
    /// The files that the scene names are read again, which can fail if they have changed. So can
    /// a camera that goes by the models. An error ends the frames.
    pub fn frames(&self) -> impl Iterator<Item = Result<NamedFrame, LoadError>> + '_ {
        self.frames_from(0)
    }

    /// The frame with this name, or without a name the last one, which is at hand.
    pub fn frame(&self, name: Option<&str>) -> Result<Option<NamedFrame>, LoadError> {
        let index = self.names.iter().rposition(|own| name.is_none_or(|name| own == name));
        index.and_then(|index| self.frames_from(index).next()).transpose()
    }

    fn frames_from(&self, first: usize) -> impl Iterator<Item = Result<NamedFrame, LoadError>> {
        let (mut player, mut failed) = (None, false);
        (first..self.names.len()).map_while(move |index| {
            let frame = match &self.source {
                _ if failed => return None,
                Some(source) if index + 1 < self.names.len() => {
                    let started = player.take().map_or_else(|| Player::start(source), Ok);
                    let frame = started.and_then(|started| player.insert(started).frame(index));
                    frame.map_err(|fault| source.located(fault))
                }
                _ => Ok(self.document.frames.last()?.clone()),
            };
            failed = frame.is_err();
            Some(frame)
        })
    }
}

impl fmt::Debug for Reel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reel").field("frames", &self.names).finish_non_exhaustive()
    }
}
