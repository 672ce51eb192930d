//! Opaque, unlit fragments of a bilinear texture, in fewer passes than other states take.

use fearless_simd::prelude::*;

use super::chunk::Chunk;
use super::encoding;
use super::interpolate::Attributes;
use super::lanes::{Floats, Isa, kernel, mask, put, splat, words};
use super::output::Output;
use super::queue::{Head, Patch, Rows, Slot};
use super::sampling::{fetch_located, locate};
use super::texels::Level;
use crate::draw::{Blend, ColorSpace, Filter};
use crate::raster::frame::Tile;
use crate::raster::shading::blend::Source;
use crate::raster::shading::number::Rgba;
use crate::raster::shading::texture::intensity;

/// Interpolates, and finds each fragment's texels in a [simple](super::sampling::Binding::simple)
/// texture's level.
#[inline(never)]
pub(super) fn prepare<S: Isa>(
    simd: S,
    level: Level<'_>,
    (chunks, corner): (&[Chunk], [i32; 2]),
    queued: (&[Head], &[Patch]),
    rows: &mut Rows,
) {
    kernel!(simd, {
        Attributes::TEXTURED.fill_all(
            simd,
            (chunks, corner),
            queued,
            rows,
            #[cfg_attr(not(debug_assertions), inline(always))]
            move |slot, rows| locate(slot, level, Filter::Bilinear, rows),
        )
    });
}

/// Filters the texels, and draws the fragments.
#[inline(never)]
pub(super) fn draw<S: Isa>(
    simd: S,
    level: Level<'_>,
    output: &Output<'_>,
    heads: &[Head],
    rows: &mut Rows,
    (tile, ahead): (&mut Tile, isize),
) {
    let output = output.plain();
    if output.space == ColorSpace::Gamma {
        return kernel!(simd, {
            let (level, output) = (level, Output { space: ColorSpace::Gamma, ..output });
            for (index, &head) in heads.iter().enumerate() {
                let slot = Slot { simd, index };
                head.place().prefetch(simd, tile, ahead);
                output.put_slot(slot, Blend::Replace, head, color(slot, level, rows), rows, tile);
            }
        });
    }
    kernel!(simd, {
        let (level, source) = (level, Source::default());
        for (index, &head) in heads.iter().enumerate() {
            let slot = Slot { simd, index };
            head.place().prefetch(simd, tile, ahead);
            encoding::begin(slot, source.color(color(slot, level, rows)), rows);
            let ids = head.place().of_mut(simd, &mut tile.id);
            put(mask(simd, head.live).select(slot.words(&rows.id), words(simd, ids)), ids);
        }
    });
    encoding::finish(simd, heads, rows, tile);
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn color<S: Isa>(slot: Slot<S>, level: Level<'_>, rows: &Rows) -> Rgba<Floats<S>> {
    let (texels, mut color) = (fetch_located(slot, level, rows), [splat(slot.simd, 1.0); 4]);
    for (channel, value) in color[..3].iter_mut().enumerate() {
        *value =
            slot.floats(&rows.color[channel]) * intensity(texels.weighed(channel), channel, true);
    }
    color
}
