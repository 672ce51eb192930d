//! Sampling a texture in a slot's sixteen lanes.

use std::sync::Arc;

use fearless_simd::prelude::*;
use glam::Affine2;

use super::lanes::{Floats, Ints, Mask, floats, kernel, mask, splat};
use super::queue::Slot;
use super::texels::{Level, Levels};
use crate::draw::{Filter, Texture};
use crate::raster::shading::interpolate::Coordinates;
use crate::raster::shading::number::{Rgba, mix};
use crate::raster::shading::texture::{
    BILINEAR_OFFSET, Detail, intensity, nearest_offset, needs_steps,
};

/// A texture, and where a slot holds its coordinates.
pub(super) struct Binding {
    pub texture: Arc<Texture>,
    pub levels: Arc<Levels>,
    /// An index into [`Slot::coordinates`].
    pub set: usize,
    pub transform: Affine2,
}

impl Binding {
    /// The one level and filter that every pixel reads, if its wrapping is simple too.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn simple(&self) -> Option<(&Level, Filter)> {
        let level = if needs_steps(&self.texture) { return None } else { self.levels.get(0) };
        level.sides.iter().all(|side| side.is_simple()).then_some((level, self.texture.mag_filter))
    }

    /// Samples in any way. Lanes that are not live get any value.
    #[inline(never)]
    pub fn sample<S: Simd>(&self, simd: S, slot: &Slot, falling: [u16; 2]) -> Rgba<Floats<S>> {
        kernel!(simd, {
            let [uv, per_x, per_y] = &slot.coordinates[self.set];
            let at =
                Coordinates { uv: pair(simd, uv), steps: [pair(simd, per_x), pair(simd, per_y)] }
                    .transformed(&self.transform);
            let Detail { bilinear, level, share } = Detail::new(&self.texture, &at);
            let (zero, live) = (splat(simd, 0.0), mask(simd, slot.live));
            let offsets = [offset(simd, bilinear, falling[0]), offset(simd, bilinear, falling[1])];
            let first: Ints<S> = level.to_int();
            let last = share.simd_gt(0.0).select(first + 1, first);
            let lowest = live.select(first, Ints::splat(simd, i32::MAX)).reduce_min();
            let highest = live.select(last, Ints::splat(simd, 0)).reduce_max();
            // A block mostly needs one or two levels, so each is read in all the lanes.
            let mut color = [zero; 4];
            for number in lowest..highest + 1 {
                let (is_first, is_last) = (first.simd_eq(number), last.simd_eq(number));
                if !(live & (is_first | is_last)).any_true() {
                    continue;
                }
                let level = self.levels.get(number as usize);
                let across = level.sides[0].locate(at.uv[0], offsets[0], bilinear);
                let down = level.sides[1].locate(at.uv[1], offsets[1], bilinear);
                let indices = level.index(across.low, down.low).to_array();
                let texels = level.fetch_four(&indices, [across.weight, down.weight]);
                for (channel, so_far) in color.iter_mut().enumerate() {
                    let weighed = texels.weighed(channel);
                    let mixed = is_last.select(mix(*so_far, weighed, share), *so_far);
                    *so_far = is_first.select(weighed, mixed);
                }
            }
            for (channel, value) in color.iter_mut().enumerate() {
                *value = intensity(*value, channel, true);
            }
            color
        })
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn pair<S: Simd>(simd: S, [u, v]: &[[f32; 16]; 2]) -> [Floats<S>; 2] {
    [floats(simd, u), floats(simd, v)]
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn offset<S: Simd>(simd: S, bilinear: Mask<S>, falling: u16) -> Floats<S> {
    let offset = splat(simd, BILINEAR_OFFSET);
    bilinear.select(offset, nearest_offset(offset, mask(simd, falling)))
}

/// Gives each slot the texel indices and weights of a [simple](Binding::simple) texture.
#[inline(never)]
pub(super) fn locate_simply<S: Simd>(simd: S, level: &Level, filter: Filter, slots: &mut [Slot]) {
    kernel!(simd, {
        let (sides, centered) = (level.sides, splat(simd, BILINEAR_OFFSET));
        for slot in slots {
            let ([u, v], mut offsets) = (pair(simd, &slot.coordinates[0][0]), [centered; 2]);
            if filter == Filter::Nearest {
                offsets[0] = nearest_offset(u, mask(simd, slot.falling[0]));
                offsets[1] = nearest_offset(v, mask(simd, slot.falling[1]));
            }
            let across = sides[0].locate_simply(u, offsets[0]);
            let down = sides[1].locate_simply(v, offsets[1]);
            level.index(across.low, down.low).store_array(&mut slot.texel);
            if filter == Filter::Bilinear {
                across.weight.store_array(&mut slot.weights[0]);
                down.weight.store_array(&mut slot.weights[1]);
            }
        }
    });
}
