//! Where a vector's pixels lie in a tile.

use super::lanes::{Ints, Isa, ints};
use crate::raster::frame::{BLOCK_SIDE, BLOCKS_ACROSS, TILE_BLOCKS, TILE_SIDE, TilePlane};

/// Each lane's column and row, from its vector's first pixel.
pub(super) const LANE_X: [i32; 16] = [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3];
pub(super) const LANE_Y: [i32; 16] = [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3];
/// The pixels across a strip.
pub(super) const STRIP_WIDTH: i32 = BLOCK_SIDE as i32;
pub(super) const TILE_PIXELS: usize = TILE_BLOCKS * 16;
/// A tile holds this many of the narrowest strips.
pub(super) const MOST_STRIPS: usize = TILE_PIXELS / 4;

const _: () = assert!(TILE_SIDE == 64 && BLOCK_SIDE == 4 && BLOCKS_ACROSS == 16);

/// The rows of pixels in a strip, which is as much of a block as one vector holds.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) const fn strip_height<S: Isa>() -> i32 {
    S::LANES as i32 / STRIP_WIDTH
}

/// For each lane, how much something changes from the strip's first pixel.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn ramp<S: Isa>(simd: S, [per_x, per_y]: [i32; 2]) -> Ints<S> {
    ints(simd, &LANE_X) * per_x + ints(simd, &LANE_Y) * per_y
}

/// A strip of a tile, as the index of its first pixel in the tile's planes.
#[derive(Clone, Copy)]
pub(super) struct Place(pub usize);

impl Place {
    /// The strip whose first pixel is this far from the tile's corner.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn at([x, y]: [i32; 2]) -> Self {
        Self(((y & 60) << 6 | (x & 60) << 2 | (y & 3) << 2) as usize)
    }

    /// Calls `visit` with each strip of those blocks of a row that have a bit in `columns`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn in_blocks<S: Isa>(row: usize, mut columns: u16, mut visit: impl FnMut(Self)) {
        while columns != 0 {
            let block = row * BLOCKS_ACROSS + columns.trailing_zeros() as usize;
            for strip in 0..16 / S::LANES {
                visit(Self(block * 16 + strip * S::LANES));
            }
            columns &= columns - 1;
        }
    }

    /// The reverse of [`at`](Self::at).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn pixel(self) -> [i32; 2] {
        let index = self.0 as i32;
        [index >> 2 & 60, index >> 6 & 60 | index >> 2 & 3]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn block(self) -> usize {
        self.0 / 16 % TILE_BLOCKS
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn right(self) -> Self {
        Self(self.0 + 16)
    }

    /// Its lanes of a plane. The mask changes nothing, but spares a bounds check.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of<S: Isa, T>(self, _: S, plane: &TilePlane<T>) -> &[T] {
        &plane.as_flattened()[self.0 & (TILE_PIXELS - S::LANES)..][..S::LANES]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of_mut<S: Isa, T>(self, _: S, plane: &mut TilePlane<T>) -> &mut [T] {
        &mut plane.as_flattened_mut()[self.0 & (TILE_PIXELS - S::LANES)..][..S::LANES]
    }
}
