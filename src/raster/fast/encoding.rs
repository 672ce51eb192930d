//! Storing colours in an sRGB target, in two steps.
//!
//! The curve begins with six square roots, which keep one unit of the processor busy while the
//! rest idle. So a pass that has other work takes three, and a second pass does what is left.

use fearless_simd::prelude::*;

use super::lanes::{Floats, Isa, kernel, mask, put, words};
use super::output::pack_codes;
use super::queue::{Head, LAG, Rows, Slot};
use crate::raster::frame::Tile;
use crate::raster::shading::channel::{square_roots, store_light};
use crate::raster::shading::number::{Rgba, Vector};

/// Leaves a slot with colours from 0 to 1, and their roots.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn begin<S: Isa>(slot: Slot<S>, color: Rgba<Floats<S>>, rows: &mut Rows) {
    slot.put_all(color, &mut rows.color);
    slot.put_all(square_roots(Vector::of(color)).0, &mut rows.roots);
}

/// Stores the codes of the slots' live lanes.
#[inline(never)]
pub(super) fn finish<S: Isa>(simd: S, heads: &[Head], rows: &mut Rows, tile: &mut Tile) {
    kernel!(simd, {
        let (heads, rows, tile) = (heads, &mut *rows, &mut *tile);
        for turn in 0..heads.len() + LAG {
            if turn < heads.len() {
                let slot = Slot { simd, index: turn };
                slot.put_all(square_roots(Vector(slot.all(&rows.roots))).0, &mut rows.roots);
            }
            let slot = Slot { simd, index: turn.wrapping_sub(LAG) };
            if let Some(head) = heads.get(slot.index) {
                let (color, roots) = (slot.all(&rows.color), Vector(slot.all(&rows.roots)));
                let codes = pack_codes::<S>(store_light(color, roots));
                let colors = head.place().of_mut(simd, &mut tile.color);
                put(mask(simd, head.live).select(codes, words(simd, colors)), colors);
            }
        }
    });
}
