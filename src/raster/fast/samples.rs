//! Four samples a pixel. Each is a tile of its own, and the four are resolved into the frame's.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::lanes::{Isa, Mask, Words, bits, floats, kernel, mask, put, splat, word, words};
use super::output::{pack_codes, unpack_codes};
use super::place::{MOST_STRIPS, Place};
use super::waiting::{Blocks, Note, Waiting};
use crate::draw::{ColorSpace, TriangleId};
use crate::raster::frame::{Tile, TilePlane};
use crate::raster::shading::channel;

pub(super) type SampleTiles = [Tile; 4];

/// The deferred surface that was last shaded at each pixel, and its colour and id. A fragment is
/// shaded at the pixel's centre, so those serve the surface's other samples too.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Shaded {
    notes: TilePlane<Note>,
    tile: Tile,
    /// The blocks that are being shaded, and the lanes of each of their strips.
    blocks: Blocks,
    lanes: [u16; MOST_STRIPS],
}

impl Shaded {
    pub fn forget(&mut self) {
        self.notes.as_flattened_mut().fill(Note::MAX);
    }

    /// Draws the waiting pixels that it knows, and expects the others.
    #[inline(never)]
    pub fn recall<S: Isa>(&mut self, simd: S, waiting: &mut Waiting, tile: &mut Tile) {
        self.blocks = waiting.blocks();
        kernel!(simd, {
            let (this, waiting, tile) = (&mut *self, &mut waiting.notes, &mut *tile);
            for (row, columns) in this.blocks.into_iter().enumerate() {
                Place::in_blocks::<S>(
                    row,
                    columns,
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    |place| {
                        let notes = words(simd, place.of(simd, waiting));
                        let last = words(simd, place.of(simd, &this.notes));
                        let (known, none) = (notes.simd_eq(last), notes.simd_eq(0));
                        copy(simd, place, known, &this.tile, tile);
                        put(known.select(word(simd, 0), notes), place.of_mut(simd, waiting));
                        put(none.select(last, notes), place.of_mut(simd, &mut this.notes));
                        this.lanes[place.0 / S::LANES % MOST_STRIPS] = !bits(known | none);
                    },
                );
            }
        });
    }

    /// Takes the pixels that it expected, now that they are drawn.
    #[inline(never)]
    pub fn keep<S: Isa>(&mut self, simd: S, tile: &Tile) {
        kernel!(simd, {
            let (this, tile) = (&mut *self, tile);
            for (row, columns) in this.blocks.into_iter().enumerate() {
                Place::in_blocks::<S>(
                    row,
                    columns,
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    |place| {
                        let lanes = this.lanes[place.0 / S::LANES % MOST_STRIPS] & S::ALL;
                        if lanes != 0 {
                            copy(simd, place, mask(simd, lanes), tile, &mut this.tile);
                        }
                    },
                );
            }
        });
    }
}

/// Copies the colours and ids of some lanes.
#[cfg_attr(not(debug_assertions), inline(always))]
fn copy<S: Isa>(simd: S, place: Place, lanes: Mask<S>, from: &Tile, to: &mut Tile) {
    for (from, to) in [(&from.color, &mut to.color), (&from.id, &mut to.id)] {
        let to = place.of_mut(simd, to);
        put(lanes.select(words(simd, place.of(simd, from)), words(simd, to)), to);
    }
}

/// Resolves the first `blocks` blocks.
#[inline(never)]
pub(super) fn resolve<S: Isa>(
    simd: S,
    space: ColorSpace,
    samples: &SampleTiles,
    blocks: usize,
    tile: &mut Tile,
) {
    kernel!(simd, {
        for strip in 0..blocks * 16 / S::LANES {
            let (place, zero) = (Place(strip * S::LANES), word(simd, 0));
            let (mut colors, mut ids) = ([zero; 4], [zero; 4]);
            for (i, sample) in samples.iter().enumerate() {
                (colors[i], ids[i]) = (
                    words(simd, place.of(simd, &sample.color)),
                    words(simd, place.of(simd, &sample.id)),
                );
            }
            let mut color = colors[0];
            if !are_equal::<S>(&colors) {
                let mut codes = [[splat(simd, 0.0); 4]; 4];
                for i in 0..4 {
                    codes[i] = unpack_codes::<S>(colors[i]);
                }
                color = pack_codes::<S>(channel::resolve(space, &codes));
            }
            put(color, place.of_mut(simd, &mut tile.color));
            let (mut id, mut depth) = (ids[0], floats(simd, place.of(simd, &samples[0].depth)));
            if !are_equal::<S>(&ids) {
                let mut most = votes(simd, &ids, 0);
                for i in 1..4 {
                    let (votes, own) = (votes(simd, &ids, i), place.of(simd, &samples[i].depth));
                    let wins = votes.simd_gt(most);
                    id = wins.select(ids[i], id);
                    depth = wins.select(floats(simd, own), depth);
                    most = most.max(votes);
                }
            }
            put(id, place.of_mut(simd, &mut tile.id));
            put(depth, place.of_mut(simd, &mut tile.depth));
        }
    });
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn are_equal<S: Isa>(&[a, b, c, d]: &[Words<S>; 4]) -> bool {
    (a ^ b | a ^ c | a ^ d).simd_eq(0).all_true()
}

/// How many samples hold the triangle of this one.
#[cfg_attr(not(debug_assertions), inline(always))]
fn votes<S: Isa>(simd: S, ids: &[Words<S>; 4], sample: usize) -> Words<S> {
    let zero = word(simd, 0);
    let mut votes = zero;
    for &other in ids {
        votes -= other.simd_eq(ids[sample]).to_vector().cast_unsigned();
    }
    ids[sample].simd_eq(TriangleId::NONE).select(zero, votes)
}
