//! The tile stage: one tile's triangles of one wave, in order.
//!
//! A plain triangle writes its pixels at once. A deferred one writes only depth and a note of
//! itself: those pixels are shaded once, when the wave ends or a triangle needs their colour. Any
//! other triangle goes straight to the queue.

use core::hint::select_unpredictable;

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u16x16};

use super::bins::Entry;
use super::chunk::{Chunk, Speck, SurfaceRef, surface};
use super::context::Context;
use super::history::{History, Tests};
use super::lanes::{Isa, bits, int, kernel, put, word, words};
use super::occlusion::Cover;
use super::place::{Place, TILE_PIXELS};
use super::queue::Queue;
use super::record::Paint;
use super::walk::Walk;
use crate::draw::DepthTest;
use crate::raster::frame::{BLOCKS_ACROSS, Tile, TilePlane};
use crate::raster::shading::number::unit;

/// A tile holds this many of the narrowest strips.
const MOST_STRIPS: usize = TILE_PIXELS / 4;

/// One thread's reused buffers. They are empty between tiles.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Scratch {
    /// For each pixel, one more than the deferred surface that is on top there, or zero.
    pub waiting: TilePlane<SurfaceRef>,
    /// For each row of blocks, a bit for each block in which something may be waiting.
    pub dirty: [u16; BLOCKS_ACROSS],
    /// The places and lanes of one triangle that pass its early tests.
    found: [[u16; 2]; MOST_STRIPS],
    pub queue: Queue,
}

impl Scratch {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_dirty(&self) -> bool {
        self.dirty.iter().fold(0, |all, row| all | row) != 0
    }

    /// Notes that something may be waiting anywhere in a triangle's box.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn mark<S: Isa>(&mut self, simd: S, walk: &Walk<'_>) {
        let (rows, none) = (u16x16::from_fn(simd, |row| row as u16), u16x16::splat(simd, 0));
        let (first, last) = (walk.first[1] as u16 / 4, walk.last[1] as u16 / 4);
        let marks = (rows - first).simd_le(last - first).select(none + walk.columns(), none);
        (u16x16::load_array(simd, self.dirty) | marks).store_array(&mut self.dirty);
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
    /// How many tiles further on in memory the next one to be drawn lies.
    pub ahead: isize,
    pub history: &'a mut Option<Box<History>>,
    pub scratch: &'a mut Scratch,
    /// No pixel of the tile is farther than this.
    pub farthest: f32,
    pub fragments_shaded: u64,
}

impl Painter<'_> {
    /// Draws the triangles in bin number `bin` of each chunk, after clearing the tile if asked.
    #[inline(never)]
    pub fn paint<S: Isa>(&mut self, simd: S, bin: usize, clear: bool) {
        kernel!(simd, {
            self.warm(bin, !clear);
            let rows = (self.context.viewport.last[1] + 1 - self.corner[1]) as u32;
            match (self.survey(bin), clear) {
                (_, false) => {}
                (Cover::Sole(walk, surface), _) => return self.draw_alone(simd, &walk, surface),
                (Cover::Shared, _) => self.tile.clear_depth(rows),
                (Cover::None, _) => self.tile.clear(self.context.clear_codes, rows),
            }
            let mut last: Option<Entry> = None;
            for (number, chunk) in self.chunks.iter().enumerate() {
                for &entry in chunk.bins.of(bin) {
                    let program = &self.context.programs.programs[entry.program as usize];
                    let changed = last.replace(entry).is_none_or(|last| {
                        last.program != entry.program
                            || (program.tracks_calls && last.call != entry.call)
                    });
                    if changed && !(program.solid && self.scratch.queue.is_empty()) {
                        self.begin(simd, entry);
                    }
                    let (tests, first) =
                        (program.tests.in_call(entry.call), usize::from(entry.first));
                    if entry.specks != 0 {
                        self.draw_specks(
                            &chunk.specks[first..][..usize::from(entry.specks)],
                            tests,
                        );
                        continue;
                    }
                    let walk = &Walk::new(&chunk.triangles[first], self.corner, self.sample);
                    if walk.is_wide() && self.hides(walk, tests, program.deferred) {
                        continue;
                    }
                    // The commonest tests are passed as a constant, so that their branches fold away.
                    match (walk.triangle.paint, program.solid) {
                        (Paint::Plain { codes, id }, true) => {
                            self.fill(simd, walk, [codes, id], Tests::USUAL)
                        }
                        (Paint::Shaded(index), true) => {
                            self.defer(simd, walk, surface(number as u32, index), Tests::USUAL)
                        }
                        (Paint::Blit(index), _) => {
                            self.blit(simd, walk, &chunk.blits[usize::from(index)], entry.program)
                        }
                        (Paint::Shaded(index), _) if !program.deferred => {
                            self.enqueue(simd, walk, surface(number as u32, index), tests)
                        }
                        _ => self.replace_unusually(simd, walk, number as u32, tests),
                    }
                }
            }
            self.flush(simd);
            self.resolve(simd);
        });
    }

    /// Draws a deferred triangle of the wave's chunk with this number.
    #[inline(never)]
    fn replace_unusually<S: Isa>(&mut self, simd: S, walk: &Walk<'_>, chunk: u32, tests: Tests) {
        kernel!(
            simd,
            match walk.triangle.paint {
                Paint::Plain { codes, id } => self.fill(simd, walk, [codes, id], tests),
                Paint::Shaded(index) => self.defer(simd, walk, surface(chunk, index), tests),
                Paint::Blit(_) => {}
            }
        );
    }

    /// Finishes whatever a triangle with a new program or call must not overtake.
    #[inline(never)]
    fn begin<S: Isa>(&mut self, simd: S, entry: Entry) {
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
        let (mut spare, mut spare_depth) = (0, 0.0);
        for speck in specks {
            let (block, lane) = speck.block_and_lane();
            let passes = tests
                .depth_to_beat(tile, self.history, block)
                .is_none_or(|depths| speck.depth < depths[block][lane]);
            // Whether a speck passes is a coin toss to the branch predictor.
            if tests.write {
                *select_unpredictable(passes, &mut tile.depth[block][lane], &mut spare_depth) =
                    speck.depth;
            }
            *select_unpredictable(passes, &mut tile.color[block][lane], &mut spare) = speck.color;
            *select_unpredictable(passes, &mut tile.id[block][lane], &mut spare) = speck.id;
            if any_waiting {
                *select_unpredictable(passes, &mut waiting[block][lane], &mut spare) = 0;
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fill<S: Isa>(&mut self, simd: S, walk: &Walk<'_>, [codes, id]: [u32; 2], tests: Tests) {
        let (tile, scratch, history) = (&mut *self.tile, &mut *self.scratch, &mut *self.history);
        let (any_waiting, mut drawn) = (scratch.is_dirty(), int(simd, 0));
        walk.run(
            simd,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |place, inside, depth| {
                let stopped = tests.stop(simd, tile, history, place, (inside, depth));
                drawn += stopped.to_vector() + 1;
                let store = {
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    |value, plane: &mut TilePlane<u32>| {
                        let lanes = place.of_mut(simd, plane);
                        put(stopped.select(words(simd, lanes), word(simd, value)), lanes);
                    }
                };
                store(codes, &mut tile.color);
                store(id, &mut tile.id);
                if any_waiting {
                    store(0, &mut scratch.waiting);
                }
            },
        );
        self.fragments_shaded += drawn.reduce_sum() as u64;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn defer<S: Isa>(&mut self, simd: S, walk: &Walk<'_>, surface: SurfaceRef, tests: Tests) {
        let is_covered = tests.are_usual() && walk.is_wide() && walk.covers(self.last_pixel());
        let (tile, scratch, history) = (&mut *self.tile, &mut *self.scratch, &mut *self.history);
        scratch.mark(simd, walk);
        let (zero, note) = (word(simd, 0), word(simd, surface + 1));
        let visit = {
            #[cfg_attr(not(debug_assertions), inline(always))]
            |place: Place, inside, depth| {
                let stopped = tests.stop(simd, tile, history, place, (inside, depth));
                let waiting = place.of_mut(simd, &mut scratch.waiting);
                put(stopped.select(zero, note).max(words(simd, waiting)), waiting);
            }
        };
        if is_covered { walk.run_covered(simd, visit) } else { walk.run(simd, visit) }
    }

    #[inline(never)]
    fn enqueue<S: Isa>(&mut self, simd: S, walk: &Walk<'_>, surface: SurfaceRef, tests: Tests) {
        // Strips are listed first, so that the walk keeps its vectors in registers.
        let count = match tests.depth_alone() {
            Some(DepthTest::Off) => kernel!(simd, self.find(simd, walk, Tests::OFF)),
            Some(DepthTest::Less) => kernel!(simd, self.find(simd, walk, Tests::USUAL)),
            _ => kernel!(simd, self.find(simd, walk, tests)),
        };
        let mut queued = 0;
        while queued < count {
            if self.scratch.queue.room::<S>() == 0 {
                self.flush(simd);
            }
            queued += self.scratch.queue.extend::<S>(surface, &self.scratch.found[queued..count]);
        }
    }

    /// Lists the lanes that pass the tests in `found`, and returns how many strips have some.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find<S: Isa>(&mut self, simd: S, walk: &Walk<'_>, tests: Tests) -> usize {
        let (tile, history, found) = (&*self.tile, &mut *self.history, &mut self.scratch.found);
        let mut count = 0;
        walk.run(
            simd,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |place, inside, depth| {
                let failed = !tests.pass(simd, tile, history, place, unit(depth));
                let lanes = !bits((inside | failed.to_vector()).simd_lt(0)) & S::ALL;
                found[count % MOST_STRIPS] = [place.0 as u16, lanes];
                count += usize::from(lanes != 0);
            },
        );
        count
    }
}
