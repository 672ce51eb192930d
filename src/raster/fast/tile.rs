//! The tile stage: one tile's triangles of one wave, in order.
//!
//! A plain triangle writes its pixels at once. A deferred one writes only depth and a note of
//! itself: those pixels are shaded once, when the wave ends or a triangle needs their colour. Any
//! other triangle goes straight to the queue.

use core::hint::select_unpredictable;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::bins::{Entry, Job};
use super::blit::Staged;
use super::chunk::{Chunk, Speck, SurfaceRef, surface};
use super::context::Context;
use super::history::{History, Tests};
use super::lanes::{Isa, bits, int, kernel, prefetch, put, word, words};
use super::occlusion::Cover;
use super::place::{MOST_STRIPS, Place, TILE_PIXELS};
use super::queue::{CAPACITY, Queue};
use super::record::{Paint, Surface, Triangle};
use super::samples::Shaded;
use super::waiting::Waiting;
use super::walk::Walk;
use crate::draw::DepthTest;
use crate::raster::frame::{Tile, TilePlane};
use crate::raster::shading::number::unit;

/// A triangle is asked for this many jobs before it is drawn.
const JOBS_AHEAD: usize = 4;

/// One thread's reused buffers. They are empty between tiles.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Scratch {
    pub waiting: Waiting,
    /// The places and lanes of one triangle that pass its early tests.
    found: [[u16; 2]; MOST_STRIPS],
    pub queue: Queue,
    pub staged: Staged,
}

pub(super) struct Painter<'a> {
    pub context: &'a Context<'a>,
    pub chunks: &'a [Chunk],
    pub jobs: &'a [Job],
    pub tile: &'a mut Tile,
    /// The tile's top left pixel.
    pub corner: [i32; 2],
    /// The grid steps from each pixel's centre to the sample that `tile` holds.
    pub sample: [i32; 2],
    pub history: &'a mut Option<Box<History>>,
    /// With four samples.
    pub shaded: Option<&'a mut Shaded>,
    pub scratch: &'a mut Scratch,
    /// No pixel of the tile is farther than this.
    pub farthest: f32,
    pub fragments_shaded: u64,
}

impl Painter<'_> {
    /// Draws the jobs, after clearing the tile if asked.
    #[inline(never)]
    pub fn paint<S: Isa>(&mut self, simd: S, clear: bool) {
        kernel!(simd, {
            let rows = (self.context.viewport.last[1] + 1 - self.corner[1]) as u32;
            self.warm(simd, !clear);
            match (self.survey(), clear) {
                (_, false) => {}
                (Cover::Sole(walk, surface), _) => return self.draw_alone(simd, &walk, surface),
                (Cover::Shared, _) => self.tile.clear_depth(rows),
                (Cover::None, _) => self.tile.clear(self.context.clear_codes, rows),
            }
            let mut last: Option<Entry> = None;
            for (index, job @ &Job { entry, .. }) in self.jobs.iter().enumerate() {
                let later = self.jobs[(index + JOBS_AHEAD).min(self.jobs.len() - 1)].address;
                prefetch(simd, core::ptr::without_provenance::<u8>(later), true);
                self.scratch.queue.rows.ahead.take::<192>(1).ask(simd, 0);
                let (chunk, first) = (&self.chunks[job.chunk as usize], usize::from(entry.first));
                let program = &self.context.programs.programs[entry.program as usize];
                let changed = last.replace(entry).is_none_or(|last| {
                    last.program != entry.program
                        || (program.tracks_calls && last.call != entry.call)
                });
                if changed && !(program.solid && self.scratch.queue.is_empty()) {
                    self.begin(simd, entry);
                }
                if entry.specks != 0 {
                    let specks = &chunk.specks[first..][..usize::from(entry.specks)];
                    self.draw_specks(specks, program.tests.in_call(entry.call));
                    continue;
                }
                let triangle = &chunk.triangles[first];
                let walk = &Walk::new(triangle, self.corner, self.sample);
                // The commonest cases are passed as constants, so that their branches fold away.
                match (triangle.paint, program.solid && !walk.is_wide()) {
                    (Paint::Plain { codes, id }, true) => {
                        self.fill(simd, (walk, false), [codes, id], Tests::USUAL)
                    }
                    (Paint::Shaded(index), true) => {
                        self.defer(simd, (walk, false), job, index, Tests::USUAL)
                    }
                    (Paint::Blit(_), _) => {
                        self.ask_for_blit(simd, index + 2);
                        self.draw_other(simd, triangle, job)
                    }
                    _ => self.draw_other(simd, triangle, job),
                }
            }
            self.flush(simd);
            self.resolve(simd);
        });
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn ask_for_blit<S: Isa>(&self, simd: S, job: usize) {
        if let Some(&Job { chunk, entry, .. }) = self.jobs.get(job)
            && let chunk = &self.chunks[chunk as usize]
            && let Some(&Triangle { paint: Paint::Blit(index), .. }) =
                chunk.triangles.get(usize::from(entry.first))
        {
            prefetch(simd, chunk.blits.as_ptr().wrapping_add(index.into()), true);
        }
    }

    /// Draws a triangle that is wide, or not solid.
    #[inline(never)]
    fn draw_other<S: Isa>(&mut self, simd: S, triangle: &Triangle, job: &Job) {
        let (program, chunk) =
            (self.context.program(job.entry.program).0, &self.chunks[job.chunk as usize]);
        let (walk, tests) =
            (&Walk::new(triangle, self.corner, self.sample), program.tests.in_call(job.entry.call));
        let is_wide = walk.is_wide();
        if is_wide
            && (program.solid || self.farthest < 1.0)
            && self.hides(walk, tests, program.solid)
        {
            return;
        }
        match (triangle.paint, program.solid) {
            (Paint::Plain { codes, id }, true) => {
                kernel!(simd, self.fill(simd, (walk, true), [codes, id], Tests::USUAL))
            }
            (Paint::Plain { codes, id }, false) => {
                kernel!(simd, self.fill(simd, (walk, is_wide), [codes, id], tests))
            }
            (Paint::Shaded(index), true) => {
                kernel!(simd, self.defer(simd, (walk, true), job, index, Tests::USUAL))
            }
            (Paint::Shaded(index), false) if program.deferred => {
                kernel!(simd, self.defer(simd, (walk, is_wide), job, index, tests))
            }
            (Paint::Shaded(index), false) => {
                self.enqueue(simd, walk, surface(job.chunk, index), tests)
            }
            (Paint::Blit(index), _) => {
                self.blit(simd, walk, &chunk.blits[usize::from(index)], job.entry.program)
            }
        }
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
        if tests.are_usual() && self.scratch.waiting.is_empty() {
            let [color, depth, id] = self.tile.planes_and_gaps();
            for speck in specks {
                // Depths are in the order of their bits. One that fails lands in the gap.
                let (pixel, bits) = (speck.pixel(), speck.depth.to_bits());
                let at = select_unpredictable(bits < depth[pixel], pixel, TILE_PIXELS);
                (color[at], depth[at], id[at]) = (speck.color, bits, speck.id);
            }
            return;
        }
        let (tile, waiting) = (&mut *self.tile, &mut self.scratch.waiting.notes);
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
            *select_unpredictable(passes, &mut waiting[block][lane], &mut spare) = 0;
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fill<S: Isa>(
        &mut self,
        simd: S,
        (walk, is_wide): (&Walk<'_>, bool),
        [codes, id]: [u32; 2],
        tests: Tests,
    ) {
        let (tile, waiting, history) =
            (&mut *self.tile, &mut self.scratch.waiting, &mut *self.history);
        let (any_waiting, mut missed, mut strips) = (!waiting.is_empty(), int(simd, 0), 0);
        walk.run(
            simd,
            is_wide,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |place, inside, depth| {
                let stopped = tests.stop(simd, tile, history, place, (inside, depth));
                (missed, strips) = (missed - stopped.to_vector(), strips + 1);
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
                    store(0, &mut waiting.notes);
                }
            },
        );
        self.fragments_shaded += strips * S::LANES as u64 - missed.reduce_sum() as u64;
    }

    /// `index` is that of its surface, in the job's chunk.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn defer<S: Isa>(
        &mut self,
        simd: S,
        (walk, is_wide): (&Walk<'_>, bool),
        job: &Job,
        index: u16,
        tests: Tests,
    ) {
        let record = self.chunks[job.chunk as usize].surfaces.as_ptr().wrapping_add(index.into());
        for byte in (0..size_of::<Surface>()).step_by(64) {
            prefetch(simd, record.wrapping_byte_add(byte), false);
        }
        let (surface, program) = (surface(job.chunk, index), job.entry.program);
        let note = loop {
            match self.scratch.waiting.admit(simd, walk, surface, program) {
                Some(note) => break word(simd, note),
                None => self.resolve(simd),
            }
        };
        let is_covered = is_wide && tests.are_usual() && walk.covers(self.last_pixel());
        let (tile, notes, history) =
            (&mut *self.tile, &mut self.scratch.waiting.notes, &mut *self.history);
        let visit = {
            #[cfg_attr(not(debug_assertions), inline(always))]
            |place: Place, inside, depth| {
                let stopped = tests.stop(simd, tile, history, place, (inside, depth));
                let notes = place.of_mut(simd, notes);
                put(stopped.select(word(simd, 0), note).max(words(simd, notes)), notes);
            }
        };
        if is_covered { walk.run_covered(simd, visit) } else { walk.run(simd, is_wide, visit) }
    }

    #[inline(never)]
    fn enqueue<S: Isa>(&mut self, simd: S, walk: &Walk<'_>, surface: SurfaceRef, tests: Tests) {
        // An early test misses what is queued, so the count of fragments depends on when the queue
        // is drawn. That goes by blocks, which are the same for every width of vector.
        let blocks = walk.blocks();
        if self.scratch.queue.blocks + blocks > CAPACITY / 16 {
            self.flush(simd);
        }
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
        self.scratch.queue.blocks += if count > 0 { blocks } else { 0 };
    }

    /// Lists the lanes that pass the tests in `found`, and returns how many strips have some.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find<S: Isa>(&mut self, simd: S, walk: &Walk<'_>, tests: Tests) -> usize {
        let (tile, history, found) = (&*self.tile, &mut *self.history, &mut self.scratch.found);
        let mut count = 0;
        walk.run(
            simd,
            walk.is_wide(),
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
