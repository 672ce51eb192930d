//! Sampling textures for the slots of a queue.
//!
//! Levels are read one at a time, from the finest, each by the slots that need it. Finding the
//! texels and weighing them are separate passes: together they make a chain of dependent steps too
//! long for the processor to overlap with the next slot's.

use std::sync::Arc;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use glam::Affine2;

use super::ahead::Ahead;
use super::lanes::{Isa, kernel, splat};
use super::queue::{Head, MOST_SLOTS, Row, Rows, Slot};
use super::spots::{self, Spots};
use super::texels::{Level, Levels};
use crate::draw::{Filter, MapRole, Texture};
use crate::raster::shading::number::mix;
use crate::raster::shading::texture::{BILINEAR_OFFSET, SUBTEXELS, Sampling, needs_steps};

/// The index in [`Rows::samples`] of the texture that is no map.
pub(super) const TEXTURE: usize = MapRole::ALL.len();
/// Texels are asked for this many slots before they are read.
const SLOTS_AHEAD: usize = 8;

/// A texture, and where a queue holds its coordinates.
pub(super) struct Binding {
    pub texture: Arc<Texture>,
    pub levels: Arc<Levels>,
    /// An index into [`Rows::coordinates`].
    pub set: usize,
    pub transform: Affine2,
    pub role: Option<MapRole>,
    /// Three, or four if shading reads its alpha.
    pub channels: usize,
}

/// What each fragment reads of one level.
#[derive(Zeroable)]
pub(super) struct Reads {
    /// The first texel, and the weights of those to the right and below.
    texel: Row<u32>,
    weights: [Row<i32>; 2],
}

impl Binding {
    pub fn is_always(&self, filter: Filter) -> bool {
        self.texture.min_filter == filter && self.texture.mag_filter == filter
    }

    /// Whether each fragment reads the same places in both.
    pub fn is_aligned_with(&self, other: &Self) -> bool {
        let layout = |Self { texture, set, transform, .. }: &Self| {
            (*set, *transform, Sampling::of(texture), texture.wrap_u, texture.wrap_v)
        };
        layout(self) == layout(other)
    }

    fn has_spots(&self) -> bool {
        self.role.is_some() || needs_steps(&self.texture)
    }

    /// Fills [`Rows::reads`] for some slots at one level.
    fn locate<S: Isa>(&self, simd: S, level: u8, slots: &[u8], rows: &mut Rows) {
        let (uv, offsets) = match self.has_spots() {
            true => (&rows.spots.uv, &rows.spots.offsets),
            false => (&rows.coordinates[0][0], &rows.nearest_offsets),
        };
        let offsets = Some(offsets).filter(|_| !self.is_always(Filter::Bilinear));
        rows.reads.locate(simd, self.levels.get(level.into()), slots, uv, offsets);
    }

    fn samples<'a>(&self, all: &'a mut [[Row; 4]]) -> &'a mut [Row; 4] {
        &mut all[self.role.map_or(TEXTURE, |role| role as usize)]
    }
}

/// The first and last levels that any slot reads.
pub(super) type LevelRange = [u8; 2];

fn every_slot(heads: &[Head]) -> &'static [u8] {
    static EVERY_SLOT: [u8; MOST_SLOTS] = {
        let (mut slots, mut index) = ([0; MOST_SLOTS], 0);
        while index < MOST_SLOTS {
            (slots[index], index) = (index as u8, index + 1);
        }
        slots
    };
    &EVERY_SLOT[..heads.len()]
}

/// Fills the [`Rows::samples`] of textures that are [aligned](Binding::is_aligned_with). Lanes
/// that are not live get any value.
#[inline(never)]
pub(super) fn sample<S: Isa>(simd: S, aligned: &[Binding], heads: &[Head], rows: &mut Rows) {
    let [first, last] = match aligned[0].has_spots() {
        true => spots::find(simd, &aligned[0], heads, rows),
        false => [0; 2],
    };
    let read = |number: u8, slots: &[u8], is_coarser: bool, rows: &mut Rows| {
        if slots.is_empty() {
            return;
        }
        aligned[0].locate(simd, number, slots, rows);
        let Rows { spots, reads, coarser, samples, ahead, .. } = rows;
        for binding in aligned {
            let (level, sample) = (binding.levels.get(number.into()), binding.samples(samples));
            let out = if is_coarser { &mut *coarser } else { &mut *sample };
            if binding.is_always(Filter::Nearest) && level.is_simple() {
                fetch(simd, level, slots, &reads.texel, out);
            } else {
                reads.filter(simd, (level, binding.channels), slots, out, ahead);
            }
            if is_coarser {
                merge(simd, (number, binding.channels), slots, spots, coarser, sample);
            }
        }
    };
    if first == last {
        return read(first, every_slot(heads), false, rows);
    }
    let [mut starting, mut continuing] = [[0; MOST_SLOTS]; 2];
    for number in first..=last {
        let (mut starts, mut continues) = (0, 0);
        for (index, &[first, last]) in (0..).zip(&rows.spots.ranges[..heads.len()]) {
            (starting[starts % MOST_SLOTS], continuing[continues % MOST_SLOTS]) = (index, index);
            starts += usize::from(first == number);
            continues += usize::from((first < number) & (number <= last));
        }
        read(number, &starting[..starts], false, rows);
        read(number, &continuing[..continues], true, rows);
    }
}

impl Reads {
    #[inline(never)]
    fn filter<S: Isa>(
        &self,
        simd: S,
        (level, channels): (Level<'_>, usize),
        slots: &[u8],
        out: &mut [Row; 4],
        ahead: &mut Ahead,
    ) {
        match (level.is_stacked, channels) {
            (true, 3) => {
                kernel!(simd, self.weigh(simd, level.known(true), slots, &mut out[..3], ahead))
            }
            (true, _) => kernel!(simd, self.weigh(simd, level.known(true), slots, out, ahead)),
            (false, 3) => {
                kernel!(simd, self.weigh(simd, level.known(false), slots, &mut out[..3], ahead))
            }
            (false, _) => kernel!(simd, self.weigh(simd, level.known(false), slots, out, ahead)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn weigh<S: Isa>(
        &self,
        simd: S,
        level: Level<'_>,
        slots: &[u8],
        out: &mut [Row],
        ahead: &mut Ahead,
    ) {
        let (ahead, pairs, is_large) =
            (ahead.take::<64>(slots.len()), level.pairs(), level.is_large());
        for (step, slot) in Slot::among(simd, slots).enumerate() {
            ahead.ask(simd, step);
            if is_large {
                level.prefetch(
                    simd,
                    Slot { simd, index: slot.index + SLOTS_AHEAD }.lanes(&self.texel),
                );
            }
            let weights = [slot.ints(&self.weights[0]), slot.ints(&self.weights[1])];
            let texels = pairs.fetch(simd, slot.lanes(&self.texel), weights);
            for (channel, row) in out.iter_mut().enumerate() {
                slot.put(texels.weighed(channel), row);
            }
        }
    }

    /// Without `offsets`, every lane is bilinear.
    #[inline(never)]
    fn locate<S: Isa>(
        &mut self,
        simd: S,
        level: Level<'_>,
        slots: &[u8],
        uv: &[Row; 2],
        offsets: Option<&[Row; 2]>,
    ) {
        if offsets.is_none() && level.is_simple() {
            return kernel!(simd, {
                let (level, offset) = (level, splat(simd, BILINEAR_OFFSET));
                for slot in Slot::among(simd, slots) {
                    let across = level.sides[0].locate_simply::<S>(slot.floats(&uv[0]), offset);
                    let down = level.sides[1].locate_simply::<S>(slot.floats(&uv[1]), offset);
                    slot.put(level.index(simd, across.low, down.low), &mut self.texel);
                    slot.put(across.weight, &mut self.weights[0]);
                    slot.put(down.weight, &mut self.weights[1]);
                }
            });
        }
        kernel!(simd, {
            let level = &{ level };
            for slot in Slot::among(simd, slots) {
                let offsets = match offsets {
                    Some(offsets) => slot.all(offsets),
                    None => [splat(simd, BILINEAR_OFFSET); 2],
                };
                let ([u, v], bilinear) = (slot.all(uv), offsets[0].simd_eq(BILINEAR_OFFSET));
                let across = level.sides[0].locate(simd, u, offsets[0], bilinear);
                let down = level.sides[1].locate(simd, v, offsets[1], bilinear);
                slot.put(level.index(simd, across.low, down.low), &mut self.texel);
                slot.put(across.weight, &mut self.weights[0]);
                slot.put(down.weight, &mut self.weights[1]);
            }
        });
    }
}

/// Reads the first texels, which have all the weight.
#[inline(never)]
fn fetch<S: Isa>(simd: S, level: Level<'_>, slots: &[u8], texel: &Row<u32>, out: &mut [Row; 4]) {
    kernel!(simd, {
        let level = &{ level };
        for slot in Slot::among(simd, slots) {
            let texels = level.fetch(simd, slot.lanes(texel)).wide(level.is_stacked);
            for (wide, row) in texels.into_iter().zip(&mut *out) {
                slot.put(wide * (SUBTEXELS * SUBTEXELS) as f32, row);
            }
        }
    });
}

/// Mixes level `number` into the lanes that began with the one before, and gives it to those that
/// begin with it.
#[inline(never)]
fn merge<S: Isa>(
    simd: S,
    (number, channels): (u8, usize),
    slots: &[u8],
    spots: &Spots,
    coarser: &[Row; 4],
    sample: &mut [Row; 4],
) {
    kernel!(simd, {
        let (number, channels, sample) = (i32::from(number), channels, &mut *sample);
        for slot in Slot::among(simd, slots) {
            let level = slot.ints(&spots.level);
            let begins = level.simd_eq(number);
            let share =
                level.simd_eq(number - 1).select(slot.floats(&spots.share), splat(simd, 0.0));
            for (channel, row) in sample.iter_mut().enumerate() {
                if channel < channels {
                    let next = slot.floats(&coarser[channel]);
                    slot.put(begins.select(next, mix(slot.floats(row), next, share)), row);
                }
            }
        }
    });
}
