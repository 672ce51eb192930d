//! Bringing what will be written next into the cache.

use super::lanes::{Isa, prefetch};
use crate::raster::frame::Tile;

const LINE_BYTES: usize = 64;

/// The addresses that have not been asked for yet. A frame is larger than a core's cache, and a
/// tile's stores come in bursts, so loops that only compute ask for a line in each turn.
#[derive(Clone, Copy, Default, bytemuck::Zeroable)]
pub(super) struct Ahead {
    next: usize,
    end: usize,
}

impl Ahead {
    pub fn over<T>(values: &[T]) -> Self {
        let range = values.as_ptr_range();
        Self { next: range.start.addr(), end: range.end.addr() }
    }

    /// The tile that lies this many `tiles` further on in memory.
    pub fn of(tile: &Tile, tiles: isize) -> Self {
        let next = core::ptr::from_ref(tile).wrapping_offset(tiles).addr();
        Self { next, end: next + size_of::<Tile>() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn ask<S: Isa>(&mut self, simd: S, lines: usize) {
        if self.next < self.end {
            for line in 0..lines {
                prefetch(
                    simd,
                    core::ptr::without_provenance::<u8>(self.next + line * LINE_BYTES),
                    false,
                );
            }
            self.next += lines * LINE_BYTES;
        }
    }
}
