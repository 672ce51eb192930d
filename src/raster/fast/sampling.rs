//! Sampling a texture for the slots of a queue.

use std::sync::Arc;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use glam::Affine2;

use super::lanes::{Floats, Ints, Isa, bits, kernel, splat};
use super::queue::{Head, Row, Rows, Slot};
use super::texels::{Bilinear, Level, Levels};
use crate::draw::{Filter, Texture};
use crate::raster::shading::interpolate::Coordinates;
use crate::raster::shading::number::mix;
use crate::raster::shading::texture::{BILINEAR_OFFSET, Detail, Sampling, intensity, needs_steps};

/// What the nearest filter adds to the position in a map, whichever way its coordinates run.
const MAP_OFFSET: f32 = 0.5;

/// A texture, and where a queue holds its coordinates.
pub(super) struct Binding {
    pub texture: Arc<Texture>,
    pub levels: Arc<Levels>,
    /// An index into [`Rows::coordinates`].
    pub set: usize,
    pub transform: Affine2,
}

/// Where each fragment samples a texture, at any level.
#[derive(Zeroable)]
pub(super) struct Spots {
    uv: [Row; 2],
    /// What its filter adds to a position, which also tells the filters apart.
    offsets: [Row; 2],
    level: Row<i32>,
    /// The share of the next level.
    share: Row,
}

impl Binding {
    /// The one level and filter that every pixel reads, if its wrapping is simple too.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn simple(&self) -> Option<(Level<'_>, Filter)> {
        let level = if needs_steps(&self.texture) { return None } else { self.levels.get(0) };
        level.sides.iter().all(|side| side.is_simple()).then_some((level, self.texture.mag_filter))
    }

    /// The first step of sampling in any way.
    #[inline(never)]
    pub fn find_spots<S: Isa>(&self, simd: S, count: usize, is_map: bool, rows: &mut Rows) {
        kernel!(simd, {
            let ([uv, per_x, per_y], spots) = (&rows.coordinates[self.set], &mut rows.spots);
            let (transform, sampler) = (self.transform, Sampling::of(&self.texture));
            for index in 0..count {
                let slot = Slot { simd, index };
                let at =
                    Coordinates { uv: slot.all(uv), steps: [slot.all(per_x), slot.all(per_y)] }
                        .transformed(&transform);
                let Detail { bilinear, level, share } = Detail::new(sampler, &at);
                for (nearest, row) in rows.nearest_offsets.iter().zip(&mut spots.offsets) {
                    let nearest =
                        if is_map { splat(simd, MAP_OFFSET) } else { slot.floats(nearest) };
                    slot.put(bilinear.select(splat(simd, BILINEAR_OFFSET), nearest), row);
                }
                slot.put_all(at.uv, &mut spots.uv);
                slot.put(level.to_int::<Ints<S>>(), &mut spots.level);
                slot.put(share, &mut spots.share);
            }
        });
    }

    /// The second step. Lanes that are not live get any value.
    #[inline(never)]
    pub fn sample<S: Isa>(
        &self,
        simd: S,
        heads: &[Head],
        spots: &Spots,
        has_alpha: bool,
        out: &mut [Row; 4],
    ) {
        match has_alpha {
            true => kernel!(simd, self.sample_channels::<S, 4>(simd, heads, spots, out)),
            false => kernel!(simd, self.sample_channels::<S, 3>(simd, heads, spots, out)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sample_channels<S: Isa, const N: usize>(
        &self,
        simd: S,
        heads: &[Head],
        spots: &Spots,
        out: &mut [Row; 4],
    ) {
        for (index, head) in heads.iter().enumerate() {
            let (slot, mut left) = (Slot { simd, index }, head.live);
            let (share, mut color) = (slot.floats(&spots.share), [splat(simd, 0.0); N]);
            // Lanes mostly share their first level, so each level is read in all of them.
            while left != 0 {
                let number = slot.lanes(&spots.level)[left.trailing_zeros() as usize % S::LANES];
                let lanes = slot.ints(&spots.level).simd_eq(number);
                let mut weighed = spots.weighed::<S, N>(slot, self.levels.get(number as usize));
                if bits(lanes & share.simd_gt(0.0)) & left != 0 {
                    let next = spots.weighed::<S, N>(slot, self.levels.get(number as usize + 1));
                    for channel in 0..N {
                        weighed[channel] = mix(weighed[channel], next[channel], share);
                    }
                }
                for channel in 0..N {
                    color[channel] = lanes.select(weighed[channel], color[channel]);
                }
                left &= !bits(lanes);
            }
            for (channel, row) in out[..N].iter_mut().enumerate() {
                slot.put(intensity(color[channel], channel, true), row);
            }
        }
    }
}

impl Spots {
    /// The first `N` channels of a slot's samples at one level.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn weighed<S: Isa, const N: usize>(&self, slot: Slot<S>, level: Level<'_>) -> [Floats<S>; N] {
        let (simd, [u, v], offsets) = (slot.simd, slot.all(&self.uv), slot.all(&self.offsets));
        let bilinear = offsets[0].simd_eq(BILINEAR_OFFSET);
        let across = level.sides[0].locate(simd, u, offsets[0], bilinear);
        let down = level.sides[1].locate(simd, v, offsets[1], bilinear);
        let indices = level.index::<S>(across.low, down.low);
        let texels = level.fetch_four(simd, indices.as_slice(), [across.weight, down.weight]);
        let mut color = [u; N];
        for (channel, value) in color.iter_mut().enumerate() {
            *value = texels.weighed(channel);
        }
        color
    }
}

/// Gives a slot the texel indices and weights of a [simple](Binding::simple) texture.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn locate<S: Isa>(slot: Slot<S>, level: Level<'_>, filter: Filter, rows: &mut Rows) {
    let [u, v] = slot.all(&rows.coordinates[0][0]);
    let offsets = match filter {
        Filter::Nearest => slot.all(&rows.nearest_offsets),
        Filter::Bilinear => [splat(slot.simd, BILINEAR_OFFSET); 2],
    };
    let across = level.sides[0].locate_simply::<S>(u, offsets[0]);
    let down = level.sides[1].locate_simply::<S>(v, offsets[1]);
    slot.put(level.index::<S>(across.low, down.low), &mut rows.texel);
    if filter == Filter::Bilinear {
        slot.put(across.weight, &mut rows.weights[0]);
        slot.put(down.weight, &mut rows.weights[1]);
    }
}

/// The texels that [`locate`] has found for the bilinear filter.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn fetch_located<S: Isa>(slot: Slot<S>, level: Level<'_>, rows: &Rows) -> Bilinear<S> {
    let weights = [slot.ints(&rows.weights[0]), slot.ints(&rows.weights[1])];
    level.fetch_four(slot.simd, slot.lanes(&rows.texel), weights)
}
