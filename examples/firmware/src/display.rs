//! Stands where a panel's driver would.

use core::convert::Infallible;

use embedded_graphics_core::pixelcolor::Rgb565;
use embedded_graphics_core::prelude::*;
use embedded_graphics_core::primitives::Rectangle;
use refrast::baked::Hash;

pub const WIDTH: u32 = 320;
const HEIGHT: u32 = 240;

/// Keeps the hash of the pixels that it is sent, which `refrast bake` prints too.
#[derive(Default)]
pub struct HashingDisplay(Hash);

impl HashingDisplay {
    pub fn hash(&self) -> u32 {
        self.0.value()
    }
}

impl OriginDimensions for HashingDisplay {
    fn size(&self) -> Size {
        Size::new(WIDTH, HEIGHT)
    }
}

impl DrawTarget for HashingDisplay {
    type Color = Rgb565;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        pixels.into_iter().try_for_each(|Pixel(point, color)| {
            self.fill_contiguous(&Rectangle::new(point, Size::new(1, 1)), [color])
        })
    }

    fn fill_contiguous<I: IntoIterator<Item = Rgb565>>(
        &mut self,
        _: &Rectangle,
        colors: I,
    ) -> Result<(), Infallible> {
        colors.into_iter().for_each(|color| self.0.add(color.into_storage()));
        Ok(())
    }
}
