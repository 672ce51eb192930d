//! Bringing what will be written next into the cache.

use super::lanes::{Isa, prefetch};
use crate::raster::frame::Tile;

const LINE_BYTES: usize = 64;

/// The addresses that have not been asked for yet. A frame is larger than a core's cache, and a
/// tile's stores come in bursts, so loops that only compute ask for a little in each turn.
#[derive(Default, bytemuck::Zeroable)]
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

    /// The next `steps` steps of `STEP` bytes or, once all is asked for, some that are near anyway.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take<const STEP: usize>(&mut self, steps: usize) -> Steps<STEP> {
        let first = if self.next < self.end { self.next } else { core::ptr::from_ref(self).addr() };
        self.next = self.end.min(self.next + steps * STEP);
        Steps(first)
    }
}

/// Memory that a loop asks for, a step in each turn.
#[derive(Clone, Copy)]
pub(super) struct Steps<const STEP: usize>(usize);

impl<const STEP: usize> Steps<STEP> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn ask<S: Isa>(self, simd: S, step: usize) {
        for line in 0..STEP.div_ceil(LINE_BYTES) {
            let address = self.0 + step * STEP + line * LINE_BYTES;
            prefetch(simd, core::ptr::without_provenance::<u8>(address), false);
        }
    }
}
