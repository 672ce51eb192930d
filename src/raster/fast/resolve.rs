//! Shading what a tile's triangles have left waiting or queued.

use fearless_simd::prelude::*;

use super::chunk::look_up;
use super::interpolate::{Attributes, block_corner};
use super::lanes::{LANE_X, LANE_Y, bits, kernel, words};
use super::output::Output;
use super::shade::Shade;
use super::tile::{Painter, Scratch};
use crate::raster::frame::{BLOCKS_ACROSS, TILE_SIDE};

impl Painter<'_> {
    /// Shades the pixels that deferred triangles have left waiting.
    #[inline(never)]
    pub(super) fn resolve<S: Simd>(&mut self, simd: S) {
        kernel!(simd, {
            // A note whose program is the queue's. Neighbouring blocks mostly have the same one.
            let mut latest = u32::MAX;
            for row in 0..BLOCKS_ACROSS {
                let mut columns = core::mem::take(&mut self.scratch.dirty[row]);
                while columns != 0 {
                    let block = row * BLOCKS_ACROSS + columns.trailing_zeros() as usize;
                    columns &= columns - 1;
                    let Scratch { waiting, queue, .. } = self.scratch;
                    if words(simd, &waiting[block]).simd_eq(latest).all_true() && !queue.is_full() {
                        queue.push(latest - 1, block, u16::MAX);
                    } else {
                        latest = self.resolve_block(simd, block, latest);
                    }
                    self.scratch.waiting[block] = [0; 16];
                }
            }
            self.flush(simd);
        });
    }

    /// Queues a block's pixels, and returns the last note among them, or else `latest`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn resolve_block<S: Simd>(&mut self, simd: S, block: usize, mut latest: u32) -> u32 {
        let notes = words(simd, &self.scratch.waiting[block]);
        let mut left = !bits(notes.simd_eq(0));
        let mut opened = false;
        while left != 0 {
            latest = self.scratch.waiting[block][left.trailing_zeros() as usize % 16];
            let lanes = bits(notes.simd_eq(latest));
            left &= !lanes;
            let program = look_up(self.chunks, latest - 1).1.program;
            if program != self.scratch.queue.program || (!opened && self.scratch.queue.is_full()) {
                self.flush(simd);
                (self.scratch.queue.program, opened) = (program, false);
            }
            if opened {
                self.scratch.queue.join(latest - 1, lanes);
            } else {
                self.scratch.queue.push(latest - 1, block, lanes);
            }
            opened = true;
        }
        latest
    }

    /// Shades the queue and draws it into the tile.
    #[inline(never)]
    pub(super) fn flush<S: Simd>(&mut self, simd: S) {
        if self.scratch.queue.is_empty() {
            return;
        }
        kernel!(simd, {
            let (list, corner, last) = (self.context.list, self.corner, self.context.viewport.last);
            let (program, state) = self.context.program(self.scratch.queue.program);
            let (slots, patches) = self.scratch.queue.take();
            let overhangs =
                (0..2).any(|i| last[i] - corner[i] < TILE_SIDE as i32 && last[i] % 4 != 3);
            for slot in slots.iter_mut() {
                if overhangs {
                    slot.live &=
                        lanes_in_frame(block_corner(corner, usize::from(slot.block)), last);
                }
                self.fragments_shaded += u64::from(slot.live.count_ones());
            }
            Attributes::new(program, state).fill_queue(simd, self.chunks, corner, slots, patches);
            let shade = Shade::new(list, program, state);
            shade.run(simd, slots, corner);
            let output = Output {
                state,
                space: list.target_space(),
                source: program.source,
                alpha_is_one: shade.leaves_alpha_at_one(),
                writes_depth: state.depth.write && !program.deferred,
            };
            match self.history {
                Some(history) if state.stencil.set != 0 => {
                    output.mark_stencil(simd, slots, history)
                }
                _ => output.draw(simd, slots, self.tile),
            }
        });
    }
}

fn lanes_in_frame(corner: [i32; 2], last: [i32; 2]) -> u16 {
    let inside =
        |lane: &usize| corner[0] + LANE_X[*lane] <= last[0] && corner[1] + LANE_Y[*lane] <= last[1];
    (0..16).filter(inside).map(|lane| 1 << lane).sum()
}
