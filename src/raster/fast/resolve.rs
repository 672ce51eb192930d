//! Shading what a tile's triangles have left waiting or queued.

use fearless_simd::prelude::*;

use super::chunk::look_up;
use super::filtered;
use super::interpolate::Attributes;
use super::lanes::{Isa, bits, kernel, mask, put, word, words};
use super::output::Output;
use super::place::{LANE_X, LANE_Y, Place};
use super::sampling::Binding;
use super::shade::Shade;
use super::tile::{Painter, Scratch};
use crate::raster::frame::{BLOCKS_ACROSS, TILE_SIDE};

/// Where programs meet, changing from one to the other in each strip would leave the queue all but
/// empty. So this many get a sweep of the tile each, and the rest share one.
const OWN_SWEEPS: usize = 3;

/// One pass over a tile's waiting pixels.
struct Sweep {
    /// A note whose program is the queue's. Neighbouring strips mostly have the same one.
    latest: u32,
    /// Whether it leaves the pixels of all programs but its first.
    is_choosy: bool,
}

impl Sweep {
    const NO_NOTE: u32 = u32::MAX;
}

impl Painter<'_> {
    /// Shades the pixels that deferred triangles have left waiting.
    #[inline(never)]
    pub(super) fn resolve<S: Isa>(&mut self, simd: S) {
        kernel!(simd, {
            let mut sweeps = 0;
            while self.scratch.is_dirty() {
                let mut sweep = Sweep { latest: Sweep::NO_NOTE, is_choosy: sweeps < OWN_SWEEPS };
                for row in 0..BLOCKS_ACROSS {
                    let mut columns = core::mem::take(&mut self.scratch.dirty[row]);
                    while columns != 0 {
                        let block = row * BLOCKS_ACROSS + columns.trailing_zeros() as usize;
                        columns &= columns - 1;
                        self.resolve_block(simd, block, &mut sweep);
                    }
                }
                self.flush(simd);
                sweeps += 1;
            }
        });
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn resolve_block<S: Isa>(&mut self, simd: S, block: usize, sweep: &mut Sweep) {
        if self.scratch.queue.room::<S>() < 16 / S::LANES {
            self.flush(simd);
        }
        let Scratch { waiting, queue, .. } = self.scratch;
        let mut others = word(simd, 0);
        for strip in Place::in_block::<S>(block) {
            others |= words(simd, strip.of(simd, waiting)) ^ sweep.latest;
        }
        if others.simd_eq(0).all_true() {
            for strip in Place::in_block::<S>(block) {
                queue.push(simd, sweep.latest - 1, strip, S::ALL);
                put(word(simd, 0), strip.of_mut(simd, waiting));
            }
        } else {
            for strip in Place::in_block::<S>(block) {
                self.resolve_strip(simd, strip, sweep);
            }
        }
    }

    /// Queues a strip's pixels, but for those that the sweep leaves.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn resolve_strip<S: Isa>(&mut self, simd: S, place: Place, sweep: &mut Sweep) {
        let notes = words(simd, place.of(simd, &self.scratch.waiting));
        let (mut left, mut kept, mut opened) = (!bits(notes.simd_eq(0)) & S::ALL, 0, false);
        while left != 0 {
            let note =
                place.of(simd, &self.scratch.waiting)[left.trailing_zeros() as usize % S::LANES];
            let lanes = bits(notes.simd_eq(note));
            left &= !lanes;
            let program = look_up(self.chunks, note - 1).1.program;
            if program != self.scratch.queue.program {
                if sweep.is_choosy && sweep.latest != Sweep::NO_NOTE {
                    kept |= lanes;
                    continue;
                }
                self.flush(simd);
                (self.scratch.queue.program, opened) = (program, false);
            }
            if opened {
                self.scratch.queue.join(note - 1, lanes);
            } else {
                self.scratch.queue.push(simd, note - 1, place, lanes);
            }
            (sweep.latest, opened) = (note, true);
        }
        put(
            mask(simd, kept).select(notes, word(simd, 0)),
            place.of_mut(simd, &mut self.scratch.waiting),
        );
        self.scratch.dirty[place.block() / BLOCKS_ACROSS] |=
            u16::from(kept != 0) << (place.block() % BLOCKS_ACROSS);
    }

    /// Shades the queue and draws it into the tile.
    #[inline(never)]
    pub(super) fn flush<S: Isa>(&mut self, simd: S) {
        if self.scratch.queue.is_empty() {
            return;
        }
        kernel!(simd, {
            let (list, corner, last) = (self.context.list, self.corner, self.context.viewport.last);
            let (program, state) = self.context.program(self.scratch.queue.program);
            self.fragments_shaded += core::mem::take(&mut self.scratch.queue.fragments);
            let (heads, patches, rows) = self.scratch.queue.take();
            let last = [last[0] - corner[0], last[1] - corner[1]];
            if last.iter().any(|&last| last < TILE_SIDE as i32 && last % 4 != 3) {
                for head in heads.iter_mut() {
                    let beyond = head.live & !lanes_up_to(head.place(), last);
                    head.live &= !beyond;
                    self.fragments_shaded -= u64::from(beyond.count_ones());
                }
            }
            let shade = Shade::new(list, program, state);
            let output = Output {
                state,
                space: list.target_space(),
                source: program.source,
                alpha_is_one: shade.leaves_alpha_at_one(),
                writes_depth: state.depth.write && !program.deferred,
            };
            let (attributes, tile) =
                (Attributes::new(program, state, self.sample), (self.chunks, corner));
            if attributes == Attributes::TEXTURED
                && (program.deferred && !program.needs_texel_alpha && output.is_plain())
                && let Some((level, _)) = program.texture.as_ref().and_then(Binding::simple)
            {
                filtered::prepare(simd, level, tile, (heads, patches), rows);
                return filtered::draw(simd, level, &output, heads, rows, (self.tile, self.ahead));
            }
            attributes.fill_queue(simd, tile, (heads, patches), rows);
            shade.run(simd, heads, rows, corner);
            match self.history {
                Some(history) if state.stencil.set != 0 => {
                    output.mark_stencil(simd, heads, history)
                }
                _ => output.draw(simd, heads, rows, self.tile),
            }
        });
    }
}

/// The lanes of a strip that lie no further right or down than the tile's pixel `last`.
fn lanes_up_to(place: Place, last: [i32; 2]) -> u16 {
    let [x, y] = place.pixel();
    let inside = |lane: &usize| x + LANE_X[*lane] <= last[0] && y + LANE_Y[*lane] <= last[1];
    (0..16).filter(inside).map(|lane| 1 << lane).sum()
}
