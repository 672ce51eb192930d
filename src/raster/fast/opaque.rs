//! The last pass for opaque fragments that are a colour times a texture's sample, and no more.

use super::lanes::{Floats, Isa, kernel, splat};
use super::output::{pack, pack_codes, store_opaque};
use super::queue::{Head, LAG, Rows, Slot};
use super::sampling::TEXTURE;
use crate::draw::ColorSpace;
use crate::raster::frame::Tile;
use crate::raster::shading::blend::Source;
use crate::raster::shading::channel::{fourth_roots, store_light};
use crate::raster::shading::number::{Rgba, Vector};
use crate::raster::shading::texture::intensity;

#[inline(never)]
pub(super) fn draw<S: Isa>(
    simd: S,
    (space, is_white): (ColorSpace, bool),
    heads: &[Head],
    rows: &mut Rows,
    tile: &mut Tile,
) {
    match space {
        ColorSpace::Gamma if is_white => kernel!(simd, in_gamma(simd, true, heads, rows, tile)),
        ColorSpace::Gamma => kernel!(simd, in_gamma(simd, false, heads, rows, tile)),
        ColorSpace::Linear => kernel!(simd, in_light(simd, heads, rows, tile)),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn in_gamma<S: Isa>(simd: S, is_white: bool, heads: &[Head], rows: &Rows, tile: &mut Tile) {
    for (index, head) in heads.iter().enumerate() {
        let slot = Slot { simd, index };
        // A sample can pass 1 by rounding, but never by half a code.
        let color = if is_white { texel(slot, rows) } else { color(slot, rows) };
        let codes = pack::<S>(ColorSpace::Gamma, color);
        store_opaque(simd, head, codes, slot.words(&rows.id), tile);
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn in_light<S: Isa>(simd: S, heads: &[Head], rows: &mut Rows, tile: &mut Tile) {
    for turn in 0..heads.len() + LAG {
        if turn < heads.len() {
            let slot = Slot { simd, index: turn };
            let color = color(slot, rows);
            slot.put_all(color, &mut rows.color);
            slot.put_all(fourth_roots(Vector::of(color)).0, &mut rows.roots);
        }
        let slot = Slot { simd, index: turn.wrapping_sub(LAG) };
        if let Some(head) = heads.get(slot.index) {
            let color = Vector::of(slot.all(&rows.color)).extend(splat(simd, 1.0));
            let codes = pack_codes::<S>(store_light(color, Vector(slot.all(&rows.roots))));
            store_opaque(simd, head, codes, slot.words(&rows.id), tile);
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn color<S: Isa>(slot: Slot<S>, rows: &Rows) -> Rgba<Floats<S>> {
    let texel = texel(slot, rows);
    let rgb = Vector::of(slot.all(&rows.color)) * Vector::of(texel);
    Source::default().color(rgb.extend(texel[3]))
}

/// The sample, made opaque.
#[cfg_attr(not(debug_assertions), inline(always))]
fn texel<S: Isa>(slot: Slot<S>, rows: &Rows) -> Rgba<Floats<S>> {
    let mut texel = [splat(slot.simd, 1.0); 4];
    for (channel, value) in texel[..3].iter_mut().enumerate() {
        *value = intensity(slot.floats(&rows.samples[TEXTURE][channel]), channel, true);
    }
    texel
}
