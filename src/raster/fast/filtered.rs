//! Opaque, unlit fragments that filter one level of a texture, in fewer passes than others take.

use fearless_simd::prelude::*;

use super::encoding;
use super::lanes::{Floats, Isa, kernel, mask, put, splat, words};
use super::output::{Output, pack, store_opaque};
use super::program::Program;
use super::queue::{Head, Rows, Slot};
use super::sampling::{Binding, LevelRange, every_slot};
use super::texels::Level;
use crate::draw::{ColorSpace, Filter};
use crate::raster::frame::Tile;
use crate::raster::shading::blend::Source;
use crate::raster::shading::number::Rgba;
use crate::raster::shading::texture::intensity;

/// The program's texture, if a queue can be drawn in this way.
#[inline]
pub(super) fn texture<'a>(
    program: &'a Program,
    output: &Output<'_>,
    [first, last]: LevelRange,
) -> Option<&'a Binding> {
    let is_alone =
        program.deferred && !(program.needs_texel_alpha || program.lit || program.fogged);
    program.texture.as_ref().filter(|binding| {
        (is_alone && output.is_plain() && first == last)
            && binding.texture.space(output.space) == output.space
            && !binding.is_always(Filter::Nearest)
    })
}

#[inline(never)]
pub(super) fn draw<S: Isa>(
    simd: S,
    (texture, number): (&Binding, u8),
    heads: &[Head],
    rows: &mut Rows,
    tile: &mut Tile,
) {
    texture.locate(simd, number, every_slot(heads), rows);
    let level = texture.levels.get(number.into());
    match level.is_stacked {
        true => kernel!(simd, in_gamma(simd, level.known(true), heads, rows, tile)),
        false => {
            kernel!(simd, in_light(simd, level.known(false), heads, rows, tile));
            encoding::finish(simd, heads, rows, true, tile);
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn in_gamma<S: Isa>(simd: S, level: Level<'_>, heads: &[Head], rows: &mut Rows, tile: &mut Tile) {
    let mut ahead = rows.ahead;
    for (index, &head) in heads.iter().enumerate() {
        let slot = Slot { simd, index };
        ahead.ask(simd, 1);
        let codes = pack::<S>(ColorSpace::Gamma, color(slot, level, rows));
        store_opaque(simd, head, codes, slot.words(&rows.id), tile);
    }
    rows.ahead = ahead;
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn in_light<S: Isa>(simd: S, level: Level<'_>, heads: &[Head], rows: &mut Rows, tile: &mut Tile) {
    let mut ahead = rows.ahead;
    for (index, &head) in heads.iter().enumerate() {
        let slot = Slot { simd, index };
        ahead.ask(simd, 1);
        encoding::begin(slot, color(slot, level, rows), rows);
        let (ids, stored) = (slot.words(&rows.id), head.place().of_mut(simd, &mut tile.id));
        match head.live == S::ALL {
            true => put(ids, stored),
            false => put(mask(simd, head.live).select(ids, words(simd, stored)), stored),
        }
    }
    rows.ahead = ahead;
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn color<S: Isa>(slot: Slot<S>, level: Level<'_>, rows: &Rows) -> Rgba<Floats<S>> {
    let (texels, mut color) = (rows.reads.texels(slot, level), [splat(slot.simd, 1.0); 4]);
    for (channel, value) in color[..3].iter_mut().enumerate() {
        *value =
            slot.floats(&rows.color[channel]) * intensity(texels.weighed(channel), channel, true);
    }
    Source::default().color(color)
}
