//! Shading what a tile's triangles have left waiting or queued.

use super::interpolate::Attributes;
use super::lanes::{Isa, kernel};
use super::opaque;
use super::output::Output;
use super::place::{LANE_X, LANE_Y, Place};
use super::sampling::sample;
use super::shade::Shade;
use super::tile::{Painter, Scratch};
use crate::raster::frame::TILE_SIDE;

impl Painter<'_> {
    /// Shades the pixels that deferred triangles have left waiting, one program after another.
    #[inline(never)]
    pub(super) fn resolve<S: Isa>(&mut self, simd: S) {
        if self.scratch.waiting.is_empty() {
            return;
        }
        if let Some(shaded) = &mut self.shaded {
            shaded.recall(simd, &mut self.scratch.waiting, self.tile);
        }
        kernel!(simd, {
            while let Some((tag, program, blocks)) = self.scratch.waiting.pop() {
                self.scratch.queue.program = program;
                let mut row = 0;
                while row < blocks.len() {
                    let Scratch { waiting, queue, .. } = self.scratch;
                    while let Some(&columns) = blocks.get(row)
                        && queue.room::<S>() * S::LANES >= 16 * columns.count_ones() as usize
                    {
                        queue.take_waiting(simd, &mut waiting.notes, tag, (row, columns));
                        row += 1;
                    }
                    queue.split_patches(simd);
                    self.flush(simd);
                }
            }
        });
        if let Some(shaded) = &mut self.shaded {
            shaded.keep(simd, self.tile);
        }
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
            let attributes = Attributes::new(program, state, self.sample);
            let is_white =
                attributes.fill_queue(simd, (self.chunks, corner), (heads, patches), rows);
            if let Some(texture) = &program.texture
                && (program.deferred && output.is_plain())
                && !(program.needs_texel_alpha || program.lit || program.fogged)
            {
                sample(simd, core::slice::from_ref(texture), heads, rows);
                return opaque::draw(simd, (output.space, is_white), heads, rows, self.tile);
            }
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
