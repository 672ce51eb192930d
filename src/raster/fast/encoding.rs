//! Storing colours in an sRGB target, in two steps.
//!
//! The curve begins with six square roots, which keep one unit of the processor busy while the
//! rest idle. So a pass that has other work takes three, and a second pass does what is left.

use fearless_simd::prelude::*;

use super::lanes::{Floats, Isa, kernel, mask, put, splat, words};
use super::output::pack_codes;
use super::queue::{Head, Rows, Slot};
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
pub(super) fn finish<S: Isa>(
    simd: S,
    heads: &[Head],
    rows: &Rows,
    is_opaque: bool,
    tile: &mut Tile,
) {
    match is_opaque {
        true => kernel!(simd, store(simd, heads, rows, true, tile)),
        false => kernel!(simd, store(simd, heads, rows, false, tile)),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn store<S: Isa>(simd: S, heads: &[Head], rows: &Rows, is_opaque: bool, tile: &mut Tile) {
    for (index, head) in heads.iter().enumerate() {
        let slot = Slot { simd, index };
        let ([r, g, b, a], roots) = (slot.all(&rows.color), Vector(slot.all(&rows.roots)));
        let color = [r, g, b, if is_opaque { splat(simd, 1.0) } else { a }];
        let mut codes = pack_codes::<S>(store_light(color, square_roots(roots)));
        let colors = head.place().of_mut(simd, &mut tile.color);
        if !is_opaque || head.live != S::ALL {
            codes = mask(simd, head.live).select(codes, words(simd, colors));
        }
        put(codes, colors);
    }
}
