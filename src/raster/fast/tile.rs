//! The tile stage: one tile's triangles of one wave, in order.
//!
//! A plain triangle writes its pixels at once. A deferred one writes only depth and a note of
//! itself: those pixels are shaded once, when the wave ends or a triangle needs their colour. Any
//! other triangle goes straight to the queue.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::bins::Entry;
use super::chunk::{Chunk, Speck, SurfaceRef, surface};
use super::context::Context;
use super::history::{History, Tests};
use super::lanes::{Words, bits, kernel, words};
use super::queue::Queue;
use super::record::{Paint, Triangle};
use super::walk::Walk;
use crate::draw::DepthTest;
use crate::raster::frame::{BLOCKS_ACROSS, TILE_BLOCKS, Tile, TilePlane};
use crate::raster::shading::number::unit;

/// One thread's reused buffers. They are empty between tiles.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Scratch {
    /// For each pixel, one more than the deferred surface that is on top there, or zero.
    pub waiting: TilePlane<SurfaceRef>,
    /// For each row of blocks, a bit for each block in which something may be waiting.
    pub dirty: [u16; BLOCKS_ACROSS],
    /// The blocks and lanes of one triangle that pass its early tests.
    found: [[u16; 2]; TILE_BLOCKS],
    pub queue: Queue,
}

impl Scratch {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_dirty(&self) -> bool {
        self.dirty.iter().fold(0, |all, row| all | row) != 0
    }
}

pub(super) struct Painter<'a> {
    pub context: &'a Context<'a>,
    pub chunks: &'a [Chunk],
    pub tile: &'a mut Tile,
    /// The tile's top left pixel.
    pub corner: [i32; 2],
    /// The grid steps from each pixel's centre to the sample that `tile` holds.
    pub sample: [i32; 2],
    pub history: &'a mut Option<Box<History>>,
    pub scratch: &'a mut Scratch,
    /// No pixel of the tile is farther than this.
    pub farthest: f32,
    pub fragments_shaded: u64,
}

impl Painter<'_> {
    /// Draws the triangles in bin number `bin` of each chunk, after clearing the tile if asked.
    #[inline(never)]
    pub fn paint<S: Simd>(&mut self, simd: S, bin: usize, clear: bool) {
        kernel!(simd, {
            if clear {
                let rows = self.context.viewport.last[1] + 1 - self.corner[1];
                if self.first_covers_all(bin) {
                    self.tile.clear_depth(rows as u32);
                } else {
                    self.tile.clear(self.context.clear_codes, rows as u32);
                }
            }
            self.warm(bin);
            let mut last: Option<Entry> = None;
            for (number, chunk) in self.chunks.iter().enumerate() {
                for &entry in chunk.bins.of(bin) {
                    let (program, state) = self.context.program(entry.program);
                    let changed = last.replace(entry).is_none_or(|last| {
                        last.program != entry.program
                            || (program.tracks_calls && last.call != entry.call)
                    });
                    if changed {
                        self.begin(simd, entry);
                    }
                    let (tests, first) = (Tests::new(state, entry.call), usize::from(entry.first));
                    if entry.specks != 0 {
                        self.draw_specks(
                            &chunk.specks[first..][..usize::from(entry.specks)],
                            tests,
                        );
                        continue;
                    }
                    let triangle = &chunk.triangles[first];
                    self.draw_triangle(simd, triangle, number as u32, program.deferred, tests);
                }
            }
            self.flush(simd);
            self.resolve(simd);
        });
    }

    /// Draws a triangle of the wave's chunk with this number.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn draw_triangle<S: Simd>(
        &mut self,
        simd: S,
        triangle: &Triangle,
        chunk: u32,
        deferred: bool,
        tests: Tests,
    ) {
        let walk = &Walk::new(triangle, self.corner, self.sample);
        if walk.is_wide() && self.hides(walk, tests, deferred) {
            return;
        }
        // The commonest tests are passed as a constant, so that their branches fold away.
        match (triangle.paint, deferred, tests.are_usual()) {
            (Paint::Shaded(index), false, _) => {
                self.enqueue(simd, walk, surface(chunk, index), tests)
            }
            (paint, _, true) => self.replace(simd, walk, paint, chunk, Tests::USUAL),
            (paint, _, false) => self.replace_unusually(simd, walk, paint, chunk, tests),
        }
    }

    #[inline(never)]
    fn replace_unusually<S: Simd>(
        &mut self,
        simd: S,
        walk: &Walk<'_>,
        paint: Paint,
        chunk: u32,
        tests: Tests,
    ) {
        kernel!(simd, self.replace(simd, walk, paint, chunk, tests));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn replace<S: Simd>(
        &mut self,
        simd: S,
        walk: &Walk<'_>,
        paint: Paint,
        chunk: u32,
        tests: Tests,
    ) {
        match paint {
            Paint::Plain { codes, id } => self.fill(simd, walk, [codes, id], tests),
            Paint::Shaded(index) => self.defer(simd, walk, surface(chunk, index), tests),
        }
    }

    /// Reads a word from each cache line of the bin's triangles. These loads miss side by side,
    /// where drawing would wait for each in turn.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn warm(&self, bin: usize) {
        let mut sum = 0;
        for chunk in self.chunks {
            for entry in chunk.bins.of(bin).iter().filter(|entry| entry.specks == 0) {
                if let Paint::Shaded(index) = chunk.triangles[usize::from(entry.first)].paint {
                    let surface = &chunk.surfaces[usize::from(index)];
                    sum ^= surface.planes.per_x[0].to_bits()
                        ^ surface.colors[0][0].to_bits()
                        ^ surface.id;
                }
            }
        }
        core::hint::black_box(sum);
    }

    /// Finishes whatever a triangle with a new program or call must not overtake.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn begin<S: Simd>(&mut self, simd: S, entry: Entry) {
        let (program, state) = self.context.program(entry.program);
        if state.depth.write && state.depth.test != DepthTest::Less {
            self.farthest = 1.0;
        }
        if !self.scratch.queue.is_empty() {
            self.flush(simd);
        }
        if !program.deferred {
            self.resolve(simd);
            self.scratch.queue.program = entry.program;
        }
        if program.tracks_calls {
            let history = self.history.get_or_insert_with(bytemuck::zeroed_box);
            history.catch_up(&self.context.programs.stencil_clears, entry.call);
        }
    }

    #[inline(never)]
    fn draw_specks(&mut self, specks: &[Speck], tests: Tests) {
        match (tests.are_usual(), self.scratch.is_dirty()) {
            (true, false) => self.draw_specks_with(specks, Tests::USUAL, false),
            _ => self.draw_specks_with(specks, tests, true),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn draw_specks_with(&mut self, specks: &[Speck], tests: Tests, any_waiting: bool) {
        let (tile, waiting) = (&mut *self.tile, &mut self.scratch.waiting);
        for speck in specks {
            let (block, lane) = speck.block_and_lane();
            let passes = tests
                .depth_to_beat(tile, self.history, block)
                .is_none_or(|depths| speck.depth < depths[lane]);
            // Whether a speck passes is a coin toss to the branch predictor.
            let keep = u32::from(passes).wrapping_sub(1);
            let merge = |old: u32, new: u32| old & keep | new & !keep;
            if tests.write {
                let depth = &mut tile.depth[block][lane];
                *depth = f32::from_bits(merge(depth.to_bits(), speck.depth.to_bits()));
            }
            tile.color[block][lane] = merge(tile.color[block][lane], speck.color);
            tile.id[block][lane] = merge(tile.id[block][lane], speck.id);
            if any_waiting {
                waiting[block][lane] &= keep;
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fill<S: Simd>(&mut self, simd: S, walk: &Walk<'_>, [codes, id]: [u32; 2], tests: Tests) {
        let (tile, scratch, history) = (&mut *self.tile, &mut *self.scratch, &mut *self.history);
        let (zero, any_waiting) = (Words::splat(simd, 0), scratch.is_dirty());
        let (codes, id, mut drawn) = (Words::splat(simd, codes), Words::splat(simd, id), zero);
        walk.run(
            simd,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |block, inside, depth| {
                let stopped = tests.stop(tile, history, block, inside, depth);
                drawn += stopped.to_vector().cast_unsigned() + 1;
                let (color, ids) = (&mut tile.color[block], &mut tile.id[block]);
                stopped.select(words(simd, color), codes).store_array(color);
                stopped.select(words(simd, ids), id).store_array(ids);
                if any_waiting {
                    let waiting = &mut scratch.waiting[block];
                    stopped.select(words(simd, waiting), zero).store_array(waiting);
                }
            },
        );
        self.fragments_shaded += u64::from(drawn.reduce_sum());
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn defer<S: Simd>(&mut self, simd: S, walk: &Walk<'_>, surface: SurfaceRef, tests: Tests) {
        let columns = ((1_u32 << walk.columns.end) - (1 << walk.columns.start)) as u16;
        let (tile, scratch, history) = (&mut *self.tile, &mut *self.scratch, &mut *self.history);
        for row in walk.rows.clone() {
            scratch.dirty[row % BLOCKS_ACROSS] |= columns;
        }
        let (zero, note) = (Words::splat(simd, 0), Words::splat(simd, surface + 1));
        walk.run(
            simd,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |block, inside, depth| {
                let stopped = tests.stop(tile, history, block, inside, depth);
                let waiting = &mut scratch.waiting[block];
                stopped.select(zero, note).max(words(simd, waiting)).store_array(waiting);
            },
        );
    }

    #[inline(never)]
    fn enqueue<S: Simd>(&mut self, simd: S, walk: &Walk<'_>, surface: SurfaceRef, tests: Tests) {
        // Blocks are listed first, so that the walk keeps its vectors in registers.
        let count = match tests.depth_alone() {
            Some(DepthTest::Off) => kernel!(simd, self.find(simd, walk, Tests::OFF)),
            Some(DepthTest::Less) => kernel!(simd, self.find(simd, walk, Tests::USUAL)),
            _ => kernel!(simd, self.find(simd, walk, tests)),
        };
        let mut queued = 0;
        while queued < count {
            if self.scratch.queue.is_full() {
                self.flush(simd);
            }
            queued += self.scratch.queue.extend(surface, &self.scratch.found[queued..count]);
        }
    }

    /// Lists the lanes that pass the tests in `found`, and returns how many blocks have some.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find<S: Simd>(&mut self, simd: S, walk: &Walk<'_>, tests: Tests) -> usize {
        let (tile, history, found) = (&*self.tile, &mut *self.history, &mut self.scratch.found);
        let mut count = 0;
        walk.run(
            simd,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |block, inside, depth| {
                let failed = !tests.pass(tile, history, block, unit(depth));
                let lanes = !bits((inside | failed.to_vector()).simd_lt(0));
                found[count % TILE_BLOCKS] = [block as u16, lanes];
                count += usize::from(lanes != 0);
            },
        );
        count
    }
}
