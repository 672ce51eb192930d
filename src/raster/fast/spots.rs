//! The first step of sampling a map or a mipmapped texture: each fragment's levels and filter.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::lanes::{Ints, Isa, int, kernel, mask, splat};
use super::queue::{Head, MOST_SLOTS, Row, Rows, Slot};
use super::sampling::{Binding, LevelRange};
use crate::draw::Filter;
use crate::raster::shading::interpolate::Coordinates;
use crate::raster::shading::texture::{BILINEAR_OFFSET, Detail, Sampling};

/// What the nearest filter adds to the position in a map, whichever way its coordinates run.
const MAP_OFFSET: f32 = 0.5;
/// More than any texture has.
const NO_LEVEL: i32 = u8::MAX as i32;

/// Where each fragment samples a texture, at any level.
#[derive(Zeroable)]
pub(super) struct Spots {
    pub uv: [Row; 2],
    /// What its filter adds to a position, which also tells the filters apart. Unset if the texture
    /// is always bilinear.
    pub offsets: [Row; 2],
    /// Its first level, and the share of the next. Unset in a slot that is wholly magnified.
    pub level: Row<i32>,
    pub share: Row,
    /// The first and last levels that each slot's live lanes read.
    pub ranges: [LevelRange; MOST_SLOTS],
}

/// Fills [`Rows::spots`].
#[inline(never)]
pub(super) fn find<S: Isa>(
    simd: S,
    binding: &Binding,
    heads: &[Head],
    rows: &mut Rows,
) -> LevelRange {
    kernel!(simd, {
        let ([uv, per_x, per_y], spots) = (&rows.coordinates[binding.set], &mut rows.spots);
        let (transform, sampling) = (binding.transform, Sampling::of(&binding.texture));
        let (is_map, has_offsets) = (binding.role.is_some(), !binding.is_always(Filter::Bilinear));
        let magnified = Detail::new(sampling, splat(simd, 1.0));
        let [mut first, mut last] = [u8::MAX, 0];
        for (index, head) in heads.iter().enumerate() {
            let slot = Slot { simd, index };
            let at = Coordinates { uv: slot.all(uv), steps: [slot.all(per_x), slot.all(per_y)] }
                .transformed(&transform);
            slot.put_all(at.uv, &mut spots.uv);
            let (squared_step, mut bilinear, mut range) =
                (sampling.squared_step(&at), magnified.bilinear, [0; 2]);
            if squared_step.simd_gt(1.0).any_true() {
                let detail = Detail::new(sampling, squared_step);
                let (level, live): (Ints<S>, _) = (detail.level.to_int(), mask(simd, head.live));
                let further = level - detail.share.simd_gt(0.0).to_vector();
                range = [
                    live.select(level, int(simd, NO_LEVEL)).reduce_min() as u8,
                    live.select(further, int(simd, 0)).reduce_max() as u8,
                ];
                slot.put(level, &mut spots.level);
                slot.put(detail.share, &mut spots.share);
                bilinear = detail.bilinear;
            }
            spots.ranges[index % MOST_SLOTS] = range;
            (first, last) = (first.min(range[0]), last.max(range[1]));
            if has_offsets {
                for (nearest, row) in rows.nearest_offsets.iter().zip(&mut spots.offsets) {
                    let nearest =
                        if is_map { splat(simd, MAP_OFFSET) } else { slot.floats(nearest) };
                    slot.put(bilinear.select(splat(simd, BILINEAR_OFFSET), nearest), row);
                }
            }
        }
        [first, last]
    })
}
