//! Some finished rows of a frame.

use super::layout::Layout;
use super::options::ByteOrder;

/// Consecutive stored rows of a frame, in the caller's buffer.
///
/// With the `embedded-graphics` feature it is a `Drawable`, for any RGB565 display.
#[derive(Clone, Copy, Debug)]
pub struct Band<'a> {
    pub(super) layout: Layout,
    pub(super) first_row: u32,
    pub(super) pixels: &'a [u16],
    pub(super) depth: &'a [u16],
}

impl<'a> Band<'a> {
    /// The RGB565 pixels, top row first, with red in the top bits.
    pub fn pixels(&self) -> &'a [u16] {
        self.pixels
    }

    /// Each row's y in the frame, and its pixels. In a field, y goes up in twos.
    pub fn rows(&self) -> impl Iterator<Item = (u32, &'a [u16])> + use<'a> {
        let layout = self.layout;
        let ys = (self.first_row..).map(move |row| layout.y_of(row));
        ys.zip(self.pixels.chunks(layout.columns() as usize))
    }

    /// The pixels as bytes.
    pub fn bytes(&self, order: ByteOrder) -> impl Iterator<Item = u8> + use<'a> {
        self.pixels.iter().flat_map(move |&pixel| order.bytes(pixel))
    }

    /// Each pixel's depth code, from 0 (near) to 65,535 (far, or never written). Empty where the
    /// frame uses no depth buffer.
    pub fn depth(&self) -> &'a [u16] {
        self.depth
    }
}

#[cfg(feature = "embedded-graphics")]
mod display {
    use embedded_graphics_core::Drawable;
    use embedded_graphics_core::draw_target::DrawTarget;
    use embedded_graphics_core::geometry::{Point, Size};
    use embedded_graphics_core::pixelcolor::{Rgb565, raw::RawU16};
    use embedded_graphics_core::primitives::Rectangle;

    use super::Band;

    /// Pixels as they are.
    struct Whole<'a>(core::slice::Iter<'a, u16>);

    impl Iterator for Whole<'_> {
        type Item = u16;

        #[inline]
        fn next(&mut self) -> Option<u16> {
            self.0.next().copied()
        }

        #[inline]
        fn size_hint(&self) -> (usize, Option<usize>) {
            self.0.size_hint()
        }

        /// In steps of four, which a build for size would not take by itself.
        fn fold<B, F: FnMut(B, u16) -> B>(self, mut sum: B, mut add: F) -> B {
            let (fours, rest) = self.0.as_slice().as_chunks();
            for &[a, b, c, d] in fours {
                sum = add(sum, a);
                sum = add(sum, b);
                sum = add(sum, c);
                sum = add(sum, d);
            }
            rest.iter().copied().fold(sum, add)
        }
    }

    /// A half-width row's pixels, at each x of the frame.
    struct Doubled<'a> {
        row: &'a [u16],
        xs: core::ops::Range<usize>,
    }

    impl Iterator for Doubled<'_> {
        type Item = u16;

        #[inline]
        fn next(&mut self) -> Option<u16> {
            self.xs.next().map(|x| self.row[x / 2])
        }

        /// Reads each pair once, which is a third of the work.
        fn fold<B, F: FnMut(B, u16) -> B>(self, mut sum: B, mut add: F) -> B {
            let Self { row, xs } = self;
            if xs.start % 2 == 1 || xs.end % 2 == 1 {
                return xs.map(|x| row[x / 2]).fold(sum, add);
            }
            for &pixel in &row[xs.start / 2..xs.end / 2] {
                sum = add(sum, pixel);
                sum = add(sum, pixel);
            }
            sum
        }
    }

    /// Draws the band at its place in the frame. Half-width pixels are doubled, and a field leaves
    /// the other field's rows alone.
    impl Drawable for Band<'_> {
        type Color = Rgb565;
        type Output = ();

        fn draw<D: DrawTarget<Color = Rgb565>>(&self, display: &mut D) -> Result<(), D::Error> {
            let (layout, width) = (self.layout, self.layout.size.width());
            let columns = layout.columns() as usize;
            // One transfer for the whole band, unless its rows are apart.
            let transfer = if layout.y_shift == 0 { self.pixels.len() } else { columns };
            for (row, pixels) in (self.first_row..).zip(self.pixels.chunks(transfer)) {
                let corner = Point::new(0, layout.y_of(row) as i32);
                let area =
                    Rectangle::new(corner, Size::new(width, (pixels.len() / columns) as u32));
                let color = |pixel: u16| Rgb565::from(RawU16::new(pixel));
                if layout.x_shift == 0 {
                    display.fill_contiguous(&area, Whole(pixels.iter()).map(color))?;
                    continue;
                }
                let doubled =
                    pixels.chunks(columns).flat_map(|row| Doubled { row, xs: 0..width as usize });
                display.fill_contiguous(&area, doubled.map(color))?;
            }
            Ok(())
        }
    }
}
