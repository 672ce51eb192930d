//! Four samples a pixel. Each is a tile of its own, and the four are resolved into the frame's.

use fearless_simd::prelude::*;

use super::lanes::{Isa, Words, floats, kernel, put, splat, word, words};
use super::output::{pack_codes, unpack_codes};
use super::place::Place;
use crate::draw::{ColorSpace, TriangleId};
use crate::raster::frame::Tile;
use crate::raster::shading::channel;

pub(super) type SampleTiles = [Tile; 4];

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
