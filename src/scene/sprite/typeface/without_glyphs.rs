//! Takes the place of `glyphs` in a build without the `truetype` feature, and refuses every font.

use std::{convert::Infallible, marker::PhantomData};

use glam::Vec2;
use tiny_skia::Path;

use crate::scene::sprite::{Align, SpriteError};

pub(super) fn default_font() -> &'static [u8] {
    &[]
}

pub(super) struct Face<'a>(Infallible, PhantomData<&'a [u8]>);

impl<'a> Face<'a> {
    pub fn parse(_: &'a [u8]) -> Result<Self, SpriteError> {
        Err(SpriteError::Typeface("refrast was built without its `truetype` feature".into()))
    }

    pub fn has(&self, _: char) -> bool {
        match self.0 {}
    }

    pub fn set(&self, _: &str, _: f32, _: Align) -> Result<(Option<Path>, Vec2), SpriteError> {
        match self.0 {}
    }
}
