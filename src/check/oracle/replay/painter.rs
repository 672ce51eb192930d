//! Shades any triangle at any pixel, setting it up again when it has left a small cache.

use super::{
    history::Paint,
    setup::Setup,
    shade::{Shader, Shades},
    target::Target,
};
use crate::check::oracle::ColorRange;

const CACHED_SHADERS: usize = 256;

pub(super) struct Painter<'a> {
    setup: &'a Setup<'a>,
    /// By entry, modulo their number.
    shaders: Vec<Option<(u32, Shader<'a>)>>,
    shades: Shades,
}

impl<'a> Painter<'a> {
    /// A painter for a region of so many pixels.
    pub fn new(setup: &'a Setup<'a>, pixels: usize) -> Self {
        let shaders = (0..pixels.next_power_of_two().min(CACHED_SHADERS)).map(|_| None).collect();
        Self { setup, shaders, shades: Shades::default() }
    }

    pub fn target(&self) -> &'a Target {
        &self.setup.target
    }

    pub fn shade(&mut self, entry: u32, x: u16, y: u16, shades: &mut Shades) {
        let place = entry as usize & (self.shaders.len() - 1);
        let slot = &mut self.shaders[place];
        if slot.as_ref().is_none_or(|(cached, _)| *cached != entry) {
            *slot = self.setup.shader(entry).map(|shader| (entry, shader));
        }
        match slot {
            Some((_, shader)) => shader.shade(x, y, shades),
            None => shades.colors.clear(),
        }
    }

    /// Adds each range of codes that `paint` may stand for at a pixel.
    #[inline]
    pub fn resolve(&mut self, paint: Paint, x: u16, y: u16, ranges: &mut Vec<ColorRange>) {
        match paint {
            Paint::Codes(codes) => ranges.push(codes),
            Paint::Unknown => ranges.push(ColorRange { min: [0; 4], max: [u8::MAX; 4] }),
            Paint::Deferred(entry) => {
                let mut shades = std::mem::take(&mut self.shades);
                self.shade(entry, x, y, &mut shades);
                ranges.extend(shades.colors.iter().map(|color| self.setup.target.store(color)));
                self.shades = shades;
            }
        }
    }

    /// One range around all that `paint` may stand for.
    pub fn hull(&mut self, paint: Paint, x: u16, y: u16) -> ColorRange {
        if let Paint::Codes(codes) = paint {
            return codes;
        }
        let mut ranges = Vec::new();
        self.resolve(paint, x, y, &mut ranges);
        ranges.into_iter().fold(ColorRange { min: [255; 4], max: [0; 4] }, ColorRange::hull)
    }
}
