//! The default rasterizer: the reference's bytes, from binned tiles, SIMD and threads.
//!
//! The drawing order is cut into chunks, and the chunks into waves. The geometry stage sets a
//! chunk's triangles up and bins them; the tile stage draws one tile's share of a wave. Threads
//! take the tiles of one wave and the chunks of the next from shared queues. So memory is bounded
//! by two waves whatever the scene, and the cuts never depend on the number of threads.

mod ahead;
mod bins;
mod blit;
mod chunk;
mod context;
mod cull;
mod encoding;
mod history;
mod interpolate;
mod lanes;
mod occlusion;
mod opaque;
mod output;
mod place;
mod placed;
mod program;
mod queue;
mod record;
mod rectangle;
mod resolve;
mod samples;
mod sampling;
mod setup;
mod shade;
mod speck;
mod spots;
mod texels;
mod threads;
mod tile;
mod vertex;
mod vertex_light;
mod waiting;
mod walk;

use fearless_simd::{Level, Simd as _};

use self::ahead::Ahead;
use self::bins::Job;
use self::chunk::{Chunk, Cursor, list_jobs};
use self::context::Context;
use self::history::History;
use self::lanes::dispatch;
use self::program::Programs;
use self::samples::{SampleTiles, Shaded};
use self::threads::{Jobs, on_every_thread, takes_from_front};
use self::tile::Painter;
use super::frame::{Frame, TILE_SIDE, Tile, blocks_in};
use super::triangle::sample_offsets;
use super::work::{Stopwatch, Work};
use crate::draw::{DrawList, Samples};

/// The chunks in a wave. Each wave brings the frame through the cache again, and takes about 40 MB
/// at worst. Tests have short ones, so that they cross many quickly.
const WAVE_CHUNKS: usize = if cfg!(test) { 8 } else { 64 };

/// The next tile to be drawn is looked for among this many.
const TILES_AHEAD: isize = 16;

/// The storage that frames reuse, and the threads.
pub(super) struct Fast {
    programs: Programs,
    waves: [Vec<Chunk>; 2],
    progress: Vec<TileProgress>,
    /// The first belongs to the calling thread.
    workers: Vec<Worker>,
    pool: Option<rayon::ThreadPool>,
}

#[derive(Default)]
struct TileProgress {
    cleared: bool,
    /// For each sample.
    histories: [Option<Box<History>>; 4],
    /// With four samples, where a frame takes several waves.
    samples: Option<Box<SampleTiles>>,
}

/// Aligned so that two threads never write to one cache line.
#[repr(align(128))]
struct Worker {
    setup: setup::Scratch,
    tile: Box<tile::Scratch>,
    /// For a tile that one wave both begins and ends.
    samples: Option<Box<SampleTiles>>,
    shaded: Option<Box<Shaded>>,
    jobs: Vec<Job>,
    work: Work,
}

/// One wave's tiles and the next wave's chunks.
struct Round<'a> {
    context: &'a Context<'a>,
    level: Level,
    timed: bool,
    /// The wave to draw.
    ready: &'a [Chunk],
    is_last: bool,
    tiles: usize,
}

impl Fast {
    /// Where threads cannot be started, the caller's thread does all the work.
    pub fn new(threads: usize) -> Self {
        let helpers = rayon::ThreadPoolBuilder::new().num_threads(threads - 1);
        let pool = (threads > 1).then(|| helpers.build().ok()).flatten();
        let worker = |_| Worker {
            setup: Default::default(),
            tile: bytemuck::zeroed_box(),
            samples: None,
            shaded: None,
            jobs: Vec::new(),
            work: Work::default(),
        };
        Self {
            programs: Programs::default(),
            waves: Default::default(),
            progress: Vec::new(),
            workers: (0..if pool.is_some() { threads } else { 1 }).map(worker).collect(),
            pool,
        }
    }

    pub fn draw(&mut self, list: &DrawList, frame: &mut Frame, level: Level, timed: bool) -> Work {
        frame.reshape(list);
        self.programs.prepare(list);
        let (tiles, tiles_across) = (frame.tiles.len(), frame.tiles_across());
        self.progress.resize_with(tiles, TileProgress::default);
        for progress in &mut self.progress {
            progress.cleared = false;
            progress.histories.iter_mut().flatten().for_each(|history| history.current = false);
        }
        let context = &Context::new(list, &self.programs, tiles_across);
        let [mut ready, mut next] = self.waves.each_mut();
        let (mut cursor, mut ready_count) = (Cursor::default(), 0);
        loop {
            let next_count = cut_wave(next, &mut cursor, list);
            let is_last = next_count == 0;
            let round =
                Round { context, level, timed, ready: &ready[..ready_count], is_last, tiles };
            let to_draw = if ready_count > 0 || is_last { tiles } else { 0 };
            let all_tiles = frame.tiles[..to_draw].iter_mut().zip(&mut self.progress).enumerate();
            let jobs = (Jobs::new(all_tiles), Jobs::new(next[..next_count].iter_mut()));
            let pool = self.pool.as_ref().filter(|_| to_draw + next_count > 1);
            on_every_thread(pool, &mut self.workers, |thread, worker| {
                let ahead = if takes_from_front(thread) { 1 } else { -1 };
                while let Some((index, (tile, progress))) = jobs.0.take(thread) {
                    round.draw_tile(worker, (index, ahead), tile, progress);
                }
                // Chunks are small and even, so they come last, to fill the threads' idle ends.
                while let Some(chunk) = jobs.1.take(thread) {
                    round.set_up(worker, chunk);
                }
            });
            if is_last {
                frame.leave_blank(self.progress.iter().map(|progress| !progress.cleared));
                return self
                    .workers
                    .iter_mut()
                    .map(|worker| core::mem::take(&mut worker.work))
                    .sum();
            }
            core::mem::swap(&mut ready, &mut next);
            ready_count = next_count;
        }
    }
}

/// Gives the first chunks of `wave` their extents, and returns how many got one.
fn cut_wave(wave: &mut Vec<Chunk>, cursor: &mut Cursor, list: &DrawList) -> usize {
    wave.resize_with(WAVE_CHUNKS, Chunk::default);
    let extents = core::iter::from_fn(|| {
        (cursor.run < list.runs().len()).then(|| cursor.advance(list.runs()))
    });
    wave.iter_mut().zip(extents).map(|(chunk, extent)| chunk.extent = extent).count()
}

impl Round<'_> {
    fn set_up(&self, worker: &mut Worker, chunk: &mut Chunk) {
        let mut stopwatch = Stopwatch::start(self.timed);
        dispatch!(self.level, simd => setup::set_up(simd, self.context, chunk, &mut worker.setup));
        worker.work.fragments_shaded += u64::from(chunk.speck_count);
        worker.work.transform += stopwatch.lap();
        chunk.bin(self.tiles, self.context);
        worker.work.bin += stopwatch.lap();
    }

    fn is_empty(&self, tile: usize) -> bool {
        self.ready.iter().all(|chunk| chunk.bins.of(tile).is_empty())
    }

    fn draw_tile(
        &self,
        worker: &mut Worker,
        (index, ahead): (usize, isize),
        tile: &mut Tile,
        progress: &mut TileProgress,
    ) {
        let (context, samples) = (self.context, self.context.list.samples());
        // A tile is cleared when it is first drawn on, so that it is still in the cache. One that
        // never is stays blank.
        let must_end = self.is_last && progress.cleared && samples == Samples::Four;
        if self.is_empty(index) && !must_end {
            return;
        }
        let mut stopwatch = Stopwatch::start(self.timed);
        let clear = !core::mem::replace(&mut progress.cleared, true);
        let is_drawn = |tiles: &isize| {
            index
                .checked_add_signed(*tiles)
                .is_some_and(|next| next < self.tiles && !self.is_empty(next))
        };
        let next = (1..=TILES_AHEAD).map(|steps| steps * ahead).filter(|_| clear).find(is_drawn);
        worker.tile.queue.rows.ahead =
            next.map_or(Ahead::default(), |tiles| Ahead::of(tile, tiles));
        let corner = [index % context.tiles_across, index / context.tiles_across]
            .map(|tiles| tiles as i32 * TILE_SIDE as i32);
        list_jobs(self.ready, index, &mut worker.jobs);
        if samples == Samples::Four {
            worker.shaded.get_or_insert_with(bytemuck::zeroed_box).forget();
        }
        let mut paint = |tiles: &mut [Tile]| {
            let each =
                tiles.iter_mut().zip(sample_offsets(context.list)).zip(&mut progress.histories);
            for ((tile, sample), history) in each {
                let mut painter = Painter {
                    context,
                    chunks: self.ready,
                    jobs: &worker.jobs,
                    tile,
                    corner,
                    sample,
                    history,
                    shaded: worker.shaded.as_deref_mut().filter(|_| samples == Samples::Four),
                    scratch: &mut worker.tile,
                    farthest: 1.0,
                    fragments_shaded: 0,
                };
                dispatch!(self.level, simd => painter.paint(simd, clear));
                worker.work.fragments_shaded += painter.fragments_shaded;
            }
        };
        if samples == Samples::One {
            paint(core::slice::from_mut(tile));
        } else {
            let home =
                if clear && self.is_last { &mut worker.samples } else { &mut progress.samples };
            let four = &mut **home.get_or_insert_with(bytemuck::zeroed_box);
            paint(four);
            if self.is_last {
                let blocks = blocks_in((context.viewport.last[1] + 1 - corner[1]) as u32);
                let space = context.list.target_space();
                dispatch!(self.level, simd => samples::resolve(simd, space, four, blocks, tile));
            }
        }
        worker.work.raster += stopwatch.lap();
    }
}
