//! An RGB565 copy of the texture that a band's sprites keep using, so that they are plain copies.
//!
//! It is made once they have drawn as many pixels as it has texels, so it never doubles the work. A
//! core without vectors has no memory to spare, and makes none.

use alloc::vec::Vec;

use super::lanes::LANES;
use super::rgb565::from_codes;
use super::texture::Storage;

#[derive(Default)]
pub(super) struct Stamp {
    /// The address and the length of the texels, which stand for them while one band is drawn.
    source: (usize, usize),
    drawn_pixels: usize,
    /// Empty until it is made, and for a texture that is not opaque throughout.
    pixels: Vec<[u8; 2]>,
}

impl Stamp {
    pub(super) fn forget(&mut self) {
        self.source = (0, 0);
    }

    /// What to draw the next `count` pixels of a texture from.
    #[inline]
    pub(super) fn storage<'a>(&'a mut self, own: Storage<'a>, count: usize) -> Storage<'a> {
        let (Storage::Rgba8(texels), true) = (own, LANES > 1) else { return own };
        let source = (texels.as_ptr().addr(), texels.len());
        if source != self.source {
            (self.source, self.drawn_pixels) = (source, 0);
            self.pixels.clear();
        }
        let before = self.drawn_pixels;
        self.drawn_pixels = before.saturating_add(count);
        if (before..self.drawn_pixels).contains(&texels.len())
            && texels.iter().all(|texel| texel[3] == u8::MAX)
        {
            let pixel = |&[r, g, b, _]: &[u8; 4]| from_codes([r, g, b]).to_le_bytes();
            self.pixels.extend(texels.iter().map(pixel));
        }
        if self.pixels.is_empty() {
            own
        } else {
            Storage::Rgb565 { pixels: &self.pixels, key: None }
        }
    }
}
