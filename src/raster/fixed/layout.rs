//! Which of a frame's pixels are sampled, and where they are stored.

use alloc::vec::Vec;
use core::ops::Range;

use super::options::{ByteOrder, Field, Options};
use super::rgb565;
use super::scan::{Rect, Window};
use crate::draw::{Image, Size};

impl Options {
    /// The stored columns and rows of a frame. Half width and fields each halve one of them.
    pub fn stored_size(&self, size: Size) -> [u32; 2] {
        let layout = Layout::new(self, size);
        [layout.columns(), layout.rows()]
    }

    /// The sampled pixel that stands in for one of a frame's. Half width moves x down to even, and
    /// a field moves y to its next row.
    #[cfg(feature = "hosted")]
    pub(crate) fn sample_for(&self, size: Size, x: u32, y: u32) -> Option<[u32; 2]> {
        let layout = Layout::new(self, size);
        let row = size.contains(x, y).then(|| layout.row_for(y))??;
        Some([x >> layout.x_shift << layout.x_shift, layout.y_of(row)])
    }

    /// The stored pixels of a frame's image as raw RGB565: two bytes a pixel, top row first, with
    /// no padding. An image that the fixed-point rasterizer drew comes back exactly.
    pub fn raw(&self, image: &Image, order: ByteOrder) -> Vec<u8> {
        let layout = Layout::new(self, image.size());
        let rows = image.pixels().chunks(image.size().width() as usize);
        rows.skip(layout.first_y as usize)
            .step_by(1 << layout.y_shift)
            .flat_map(|row| row.iter().step_by(1 << layout.x_shift))
            .flat_map(|&[r, g, b, _]| order.bytes(rgb565::from_codes([r, g, b])))
            .collect()
    }
}

/// x and y count the frame's pixels; columns and rows count the stored ones.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub size: Size,
    /// 1 at half width.
    pub x_shift: u32,
    /// 1 in a field.
    pub y_shift: u32,
    first_y: u32,
}

impl Layout {
    pub(super) fn new(options: &Options, size: Size) -> Self {
        Self {
            size,
            x_shift: options.half_width.into(),
            y_shift: options.field.is_some().into(),
            first_y: (options.field == Some(Field::Odd)).into(),
        }
    }

    pub(super) fn columns(self) -> u32 {
        (self.size.width() + self.x_shift) >> self.x_shift
    }

    pub(super) fn rows(self) -> u32 {
        (self.size.height() - self.first_y + self.y_shift) >> self.y_shift
    }

    pub(super) fn y_of(self, row: u32) -> u32 {
        (row << self.y_shift) + self.first_y
    }

    /// The row that stands in for `y`: its own, else the next below, else the last. The odd field
    /// of a frame one pixel high has none.
    pub(super) fn row_for(self, y: u32) -> Option<u32> {
        let row = (y + self.y_shift - self.first_y) >> self.y_shift;
        Some(row.min(self.rows().checked_sub(1)?))
    }

    /// The window onto some stored pixels. Neither range is empty.
    pub(super) fn window(self, columns: Range<u32>, rows: Range<u32>) -> Window {
        let rect = Rect {
            left: (columns.start << self.x_shift) as i32,
            top: self.y_of(rows.start) as i32,
            right: ((columns.end - 1) << self.x_shift) as i32 + 1,
            bottom: self.y_of(rows.end - 1) as i32 + 1,
        };
        let (stride, x_shift, y_shift) = (columns.len(), self.x_shift, self.y_shift);
        Window { rect, stride, x_shift, y_shift }
    }
}
