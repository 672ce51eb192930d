//! A stretch of the drawing order, set up and sorted into tiles.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;

use super::bins::{Bins, Entry, Job};
use super::context::Context;
use super::lanes::{Isa, gather};
use super::output::pack;
use super::record::{Mapped, Paint, Surface, Triangle};
use super::rectangle::Blit;
use crate::draw::{ColorSpace, Run};
use crate::raster::frame::TILE_SIDE;
use crate::raster::shading::corners::Lit;
use crate::raster::triangle::{GridPoint, edge, pixel_center};

/// The triangles in a chunk: as many as leave 16 bits enough to count its specks.
pub(super) const CHUNK_TRIANGLES: u32 = 2000;

/// A finished fragment of a tiny triangle.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Speck {
    /// From the top: its tile, then 8 bits of block and 4 of lane.
    address: u32,
    pub depth: f32,
    pub color: u32,
    pub id: u32,
}

impl Speck {
    fn tile(self) -> usize {
        self.address as usize >> 12
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pixel(self) -> usize {
        self.address as usize & 0xfff
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn block_and_lane(self) -> (usize, usize) {
        (self.pixel() / 16, self.pixel() % 16)
    }
}

/// Consecutive triangles of one item, and the specks that follow them.
pub(super) struct Stretch {
    entry: Entry,
    triangles: Range<usize>,
    specks: Range<u32>,
}

impl Stretch {
    /// Starts after all that the chunk holds.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(entry: Entry, chunk: &Chunk) -> Self {
        let (triangles, specks) = (chunk.triangles.len(), chunk.speck_count);
        Self { entry, triangles: triangles..triangles, specks: specks..specks }
    }

    /// Puts the specks up to `end` after the triangles so far, and before any others.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pass_specks(&mut self, end: u32, chunk: &mut Chunk) {
        if end != chunk.speck_count {
            chunk.speck_count = end;
            core::mem::replace(self, Self::new(self.entry, chunk)).finish(chunk);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn finish(mut self, chunk: &mut Chunk) {
        (self.triangles.end, self.specks.end) = (chunk.triangles.len(), chunk.speck_count);
        chunk.order.push(self);
    }
}

/// A surface of a wave: its chunk in the high half, and its index there in the low. So those that
/// draw later are larger.
pub(super) type SurfaceRef = u32;

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn surface(chunk: u32, index: u16) -> SurfaceRef {
    chunk << 16 | u32::from(index)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn look_up(chunks: &[Chunk], surface: SurfaceRef) -> (&Chunk, &Surface) {
    let chunk = &chunks[(surface >> 16) as usize];
    (chunk, &chunk.surfaces[(surface & 0xffff) as usize])
}

/// A place in the drawing order.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Cursor {
    pub run: usize,
    /// The triangles of that run that come before it.
    pub skip: u32,
}

impl Cursor {
    /// Moves past the next chunk's triangles, and returns them.
    pub fn advance(&mut self, runs: &[Run]) -> Range<Self> {
        let (start, mut room) = (*self, CHUNK_TRIANGLES);
        while let Some(run) = runs.get(self.run) {
            let left = run.triangles.len() as u32 - self.skip;
            if left > room {
                // A run that fits a chunk stays whole, so its vertices are projected once.
                self.skip += if left > CHUNK_TRIANGLES { room } else { 0 };
                break;
            }
            room -= left;
            *self = Self { run: self.run + 1, skip: 0 };
        }
        start..*self
    }
}

#[derive(Default)]
pub(super) struct Chunk {
    pub extent: Range<Cursor>,
    pub triangles: Vec<Triangle>,
    pub surfaces: Vec<Surface>,
    pub blits: Vec<Blit>,
    /// The plain triangles that have no codes yet, and their colours.
    pub plain: Vec<(usize, [f32; 4])>,
    pub lit: Vec<Lit<f32>>,
    pub mapped: Vec<Mapped<f32>>,
    /// Used up to `speck_count`. The rest is left from earlier frames, so it need not be zeroed.
    pub specks: Vec<Speck>,
    pub speck_count: u32,
    order: Vec<Stretch>,
    pub bins: Bins,
    /// Whether any of its triangles is large enough to cover a tile.
    pub has_large: bool,
}

impl Chunk {
    pub fn clear(&mut self) {
        self.triangles.clear();
        self.surfaces.clear();
        self.blits.clear();
        self.lit.clear();
        self.mapped.clear();
        self.order.clear();
        self.speck_count = 0;
    }

    /// Gives the `plain` triangles their codes, one to a lane.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn encode_plain<S: Isa>(&mut self, simd: S, space: ColorSpace) {
        for some in self.plain.chunks(S::LANES) {
            let [r, g, b, a] = gather(
                simd,
                #[cfg_attr(not(debug_assertions), inline(always))]
                |lane| bytemuck::cast(some[lane.min(some.len() - 1)].1),
            );
            let all = pack::<S>(space, [r.bitcast(), g.bitcast(), b.bitcast(), a.bitcast()]);
            for (&(triangle, _), &own) in some.iter().zip(all.as_slice()) {
                if let Paint::Plain { codes, .. } = &mut self.triangles[triangle].paint {
                    *codes = own;
                }
            }
        }
        self.plain.clear();
    }

    /// The chunk's part of each of its runs.
    pub fn runs<'a>(&self, runs: &'a [Run]) -> impl Iterator<Item = Run> + use<'a> {
        let Range { start, end } = self.extent;
        (start.run..end.run + usize::from(end.skip > 0)).map(move |index| {
            let Run { item, triangles: all } = &runs[index];
            let first = all.start + if index == start.run { start.skip } else { 0 };
            let last = if index == end.run { all.start + end.skip } else { all.end };
            Run { item: *item, triangles: first..last }
        })
    }

    pub fn bin(&mut self, tiles: usize, context: &Context<'_>) {
        let (tiles_across, reach) = (context.tiles_across, context.viewport.reach);
        let large = context.viewport.last.map(|last| last.min(TILE_SIDE as i32 - 1) as u16);
        self.has_large = false;
        for Stretch { entry, triangles, specks } in &self.order {
            for index in triangles.clone() {
                let entry = Entry { first: index as u16, ..*entry };
                let [first, last] = self.triangles[index].bounds;
                self.has_large |=
                    (last[0] >= first[0] + large[0]) & (last[1] >= first[1] + large[1]);
                for_each_tile(&self.triangles[index], reach, |[x, y]| {
                    self.bins.add(y * tiles_across + x, entry)
                });
            }
            let mut first = specks.start as u16;
            let specks = &self.specks[specks.start as usize..specks.end as usize];
            for same in specks.chunk_by(|a, b| a.tile() == b.tile()) {
                self.bins.add(same[0].tile(), Entry { first, specks: same.len() as u16, ..*entry });
                first += same.len() as u16;
            }
        }
        self.bins.sort(tiles);
    }
}

/// Replaces `jobs` with what the chunks have for one tile, in order.
pub(super) fn list_jobs(chunks: &[Chunk], tile: usize, jobs: &mut Vec<Job>) {
    jobs.clear();
    for (number, chunk) in (0..).zip(chunks) {
        jobs.extend(chunk.bins.of(tile).iter().map(|&entry| {
            let address = match entry.specks {
                0 => chunk.triangles.as_ptr().wrapping_add(entry.first.into()).addr(),
                _ => chunk.specks.as_ptr().wrapping_add(entry.first.into()).addr(),
            };
            Job { chunk: number, entry, address }
        }));
    }
}

#[inline]
fn for_each_tile(triangle: &Triangle, reach: i32, mut visit: impl FnMut([usize; 2])) {
    let tile = |[x, y]: [u16; 2]| [x, y].map(|at| usize::from(at) / TILE_SIDE as usize);
    let (first, last) = (tile(triangle.bounds[0]), tile(triangle.bounds[1]));
    if first == last {
        return visit(first);
    }
    let touches_all =
        first[0] == last[0] || first[1] == last[1] || matches!(triangle.paint, Paint::Blit(_));
    for y in first[1]..last[1] + 1 {
        for x in first[0]..last[0] + 1 {
            if touches_all || may_touch(triangle.points, [x, y], reach) {
                visit([x, y]);
            }
        }
    }
}

/// False if the tile's samples, which `reach` beyond its pixels' centres, all lie outside one edge.
fn may_touch([a, b, c]: [GridPoint; 3], tile: [usize; 2], reach: i32) -> bool {
    let side = TILE_SIDE as i32;
    let corner = |axis: usize, far| match far {
        true => pixel_center(tile[axis] as i32 * side + side - 1) + reach,
        false => pixel_center(tile[axis] as i32 * side) - reach,
    };
    [(a, b), (b, c), (c, a)].into_iter().all(|(from, to)| {
        edge(from, to, [corner(0, to[1] < from[1]), corner(1, to[0] > from[0])]) >= 0
    })
}
