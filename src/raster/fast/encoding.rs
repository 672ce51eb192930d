//! Storing colours in an sRGB target, in two steps.
//!
//! The curve begins with six square roots, which keep one unit of the processor busy while the
//! rest idle. So a pass that has other work takes the roots, and a second pass does what is left.

use super::lanes::{Floats, Isa, kernel, mask, put, words};
use super::output::pack_codes;
use super::queue::{Head, Rows, Slot};
use crate::raster::frame::Tile;
use crate::raster::shading::channel::{fourth_roots, store_light};
use crate::raster::shading::number::{Rgba, Vector};
use fearless_simd::prelude::*;

/// Leaves a slot with colours from 0 to 1, and their roots.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn begin<S: Isa>(slot: Slot<S>, color: Rgba<Floats<S>>, rows: &mut Rows) {
    slot.put_all(color, &mut rows.color);
    slot.put_all(fourth_roots(Vector::of(color)).0, &mut rows.roots);
}

/// Stores the codes of the slots' live lanes.
#[inline(never)]
pub(super) fn finish<S: Isa>(simd: S, heads: &[Head], rows: &Rows, tile: &mut Tile) {
    kernel!(simd, {
        for (index, head) in heads.iter().enumerate() {
            let slot = Slot { simd, index };
            let codes =
                pack_codes::<S>(store_light(slot.all(&rows.color), Vector(slot.all(&rows.roots))));
            let colors = head.place().of_mut(simd, &mut tile.color);
            put(mask(simd, head.live).select(codes, words(simd, colors)), colors);
        }
    });
}
