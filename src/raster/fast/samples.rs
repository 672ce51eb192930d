//! Four samples a pixel. Each is a tile of its own, and the four are resolved into the frame's.

use fearless_simd::prelude::*;

use super::lanes::{Floats, Words, kernel, splat, words};
use super::output::{pack_codes, unpack_codes};
use crate::draw::{ColorSpace, TriangleId};
use crate::raster::frame::Tile;
use crate::raster::shading::channel;

pub(super) type SampleTiles = [Tile; 4];

/// Resolves the first `blocks` blocks.
#[inline(never)]
pub(super) fn resolve<S: Simd>(
    simd: S,
    space: ColorSpace,
    samples: &SampleTiles,
    blocks: usize,
    tile: &mut Tile,
) {
    kernel!(simd, {
        for block in 0..blocks {
            let zero = Words::splat(simd, 0);
            let (mut colors, mut ids) = ([zero; 4], [zero; 4]);
            for (i, sample) in samples.iter().enumerate() {
                (colors[i], ids[i]) =
                    (words(simd, &sample.color[block]), words(simd, &sample.id[block]));
            }
            let mut color = colors[0];
            if !are_equal(&colors) {
                let mut codes = [[splat(simd, 0.0); 4]; 4];
                for i in 0..4 {
                    codes[i] = unpack_codes(colors[i]);
                }
                color = pack_codes(channel::resolve(space, &codes));
            }
            color.store_array(&mut tile.color[block]);
            let (mut id, mut depth) =
                (ids[0], Floats::load_array_ref(simd, &samples[0].depth[block]));
            if !are_equal(&ids) {
                let mut most = votes(&ids, 0);
                for i in 1..4 {
                    let (votes, own) = (votes(&ids, i), &samples[i].depth[block]);
                    let wins = votes.simd_gt(most);
                    id = wins.select(ids[i], id);
                    depth = wins.select(Floats::load_array_ref(simd, own), depth);
                    most = most.max(votes);
                }
            }
            id.store_array(&mut tile.id[block]);
            depth.store_array(&mut tile.depth[block]);
        }
    });
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn are_equal<S: Simd>(&[a, b, c, d]: &[Words<S>; 4]) -> bool {
    (a ^ b | a ^ c | a ^ d).simd_eq(0).all_true()
}

/// How many samples hold the triangle of this one.
#[cfg_attr(not(debug_assertions), inline(always))]
fn votes<S: Simd>(ids: &[Words<S>; 4], sample: usize) -> Words<S> {
    let zero = Words::splat(ids[0].simd, 0);
    let mut votes = zero;
    for &other in ids {
        votes -= other.simd_eq(ids[sample]).to_vector().cast_unsigned();
    }
    ids[sample].simd_eq(TriangleId::NONE).select(zero, votes)
}
