//! What every set of rules comes down to: the colours that each pixel may have.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{ColorRange, PixelStatus};
use crate::draw::Size;

/// The rows that one thread takes at a time.
pub(super) const BAND_HEIGHT: u16 = 32;

/// Whether the image's pixel at (x, y) lies in one of some ranges, or is not judged.
pub(super) type Allows<'a> = dyn Fn(u16, u16, &[ColorRange]) -> bool + Sync + 'a;

pub(super) trait Model: Sync {
    /// Tells `visitor` of each pixel of `band`, in any order. `band` is one band high at most.
    fn visit(&self, band: Region, visitor: &mut dyn FnMut(u16, u16, Allowed<'_>));

    /// Amends the whole frame's statuses by the rules that bind several pixels together.
    fn reconsider(&self, _statuses: &mut [PixelStatus], _allows: &Allows<'_>) {}

    /// The colours that one pixel may have.
    fn ranges_at(&self, x: u16, y: u16) -> Vec<ColorRange> {
        let mut ranges = Vec::new();
        self.visit(Region::pixel(x, y), &mut |_, _, allowed| ranges = allowed.ranges.to_vec());
        ranges.sort();
        ranges.dedup();
        ranges
    }
}

/// The colours that each of `pixels` may have. Those that lie together are worked out together.
pub(super) fn ranges_of(model: &dyn Model, pixels: &[[u32; 2]]) -> Vec<Vec<ColorRange>> {
    let mut blocks = BTreeMap::<_, BTreeMap<_, Vec<ColorRange>>>::new();
    let keys = |&[x, y]: &[u32; 2]| ([y / 8, x / 8], (x as u16, y as u16));
    for (block, pixel) in pixels.iter().map(keys) {
        blocks.entry(block).or_default().insert(pixel, Vec::new());
    }
    blocks.par_iter_mut().for_each(|(_, wanted)| {
        let around = wanted.keys().map(|&(x, y)| Region::pixel(x, y)).reduce(Region::hull);
        let Some(around) = around else { return };
        model.visit(around, &mut |x, y, allowed| {
            wanted.entry((x, y)).and_modify(|ranges| {
                *ranges = allowed.ranges.to_vec();
                ranges.sort();
                ranges.dedup();
            });
        });
    });
    pixels.iter().map(keys).map(|(block, pixel)| blocks[&block][&pixel].clone()).collect()
}

/// The colours that a pixel may have, as the image would hold them.
pub(super) struct Allowed<'a> {
    /// Empty if nothing is known.
    pub ranges: &'a [ColorRange],
    pub is_weak: bool,
    pub is_drawn: bool,
}

/// A rectangle of pixels. `right` and `bottom` are just outside it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Region {
    pub left: u16,
    pub top: u16,
    pub right: u16,
    pub bottom: u16,
}

impl Region {
    pub fn pixel(x: u16, y: u16) -> Self {
        Self { left: x, top: y, right: x + 1, bottom: y + 1 }
    }

    pub fn all(size: Size) -> Self {
        Self { left: 0, top: 0, right: size.width() as u16, bottom: size.height() as u16 }
    }

    /// A frame's bands, from the top.
    pub fn bands(size: Size) -> impl IndexedParallelIterator<Item = Self> {
        let (right, height) = (size.width() as u16, size.height() as u16);
        let tops = (0..height).into_par_iter().step_by(BAND_HEIGHT.into()).with_max_len(1);
        tops.map(move |top| Self { left: 0, top, right, bottom: height.min(top + BAND_HEIGHT) })
    }

    pub fn width(self) -> usize {
        usize::from(self.right - self.left)
    }

    pub fn area(self) -> usize {
        self.width() * usize::from(self.bottom - self.top)
    }

    /// The part that is also in `other`, if there is any.
    #[inline]
    pub fn within(self, other: Self) -> Option<Self> {
        let (left, right) = (self.left.max(other.left), self.right.min(other.right));
        let (top, bottom) = (self.top.max(other.top), self.bottom.min(other.bottom));
        (left < right && top < bottom).then_some(Self { left, top, right, bottom })
    }

    /// The least region that holds both.
    pub fn hull(self, other: Self) -> Self {
        let (left, right) = (self.left.min(other.left), self.right.max(other.right));
        Self { left, top: self.top.min(other.top), right, bottom: self.bottom.max(other.bottom) }
    }

    /// In reading order.
    pub fn pixels(self) -> impl Iterator<Item = (u16, u16)> {
        (self.top..self.bottom).flat_map(move |y| (self.left..self.right).map(move |x| (x, y)))
    }
}
