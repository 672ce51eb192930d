//! Shades any triangle at any pixel, setting it up again when it has left a small cache.

use super::{
    history::Paint,
    setup::Setup,
    shade::{Shader, Shades},
    target::Target,
};
use crate::check::oracle::ColorRange;

const CACHED_SHADERS: usize = 256;
const ANY: ColorRange = ColorRange { min: [0; 4], max: [u8::MAX; 4] };

pub(super) struct Painter<'a> {
    setup: &'a Setup<'a>,
    /// By entry, modulo their number.
    shaders: Vec<Option<(u32, Shader<'a>)>>,
    shades: Shades,
    /// The latest entry and pixel to be resolved, which a pixel's samples often share.
    resolved: Option<(u32, u16, u16)>,
    ranges: Vec<ColorRange>,
}

impl<'a> Painter<'a> {
    /// A painter for a region of so many pixels.
    pub fn new(setup: &'a Setup<'a>, pixels: usize) -> Self {
        let shaders = (0..pixels.next_power_of_two().min(CACHED_SHADERS)).map(|_| None).collect();
        Self { setup, shaders, shades: Shades::default(), resolved: None, ranges: Vec::new() }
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
            Paint::Unknown => ranges.push(ANY),
            Paint::Deferred(entry) => ranges.extend_from_slice(self.stored(entry, x, y)),
        }
    }

    /// One range around all that `paint` may stand for.
    pub fn hull(&mut self, paint: Paint, x: u16, y: u16) -> ColorRange {
        match paint {
            Paint::Codes(codes) => codes,
            Paint::Unknown => ANY,
            Paint::Deferred(entry) => {
                self.stored(entry, x, y).iter().copied().reduce(ColorRange::hull).unwrap_or(ANY)
            }
        }
    }

    fn stored(&mut self, entry: u32, x: u16, y: u16) -> &[ColorRange] {
        if self.resolved.replace((entry, x, y)) != self.resolved {
            let mut shades = std::mem::take(&mut self.shades);
            self.shade(entry, x, y, &mut shades);
            self.ranges.clear();
            self.ranges.extend(shades.colors.iter().map(|color| self.setup.target.store(color)));
            self.shades = shades;
        }
        &self.ranges
    }
}
