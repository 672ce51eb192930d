//! A first look through a bin, and what a tile is spared when one triangle covers it.

use super::bins::Job;
use super::chunk::{SurfaceRef, look_up, surface};
use super::history::Tests;
use super::lanes::{Isa, prefetch, put};
use super::place::{Place, STRIP_WIDTH, strip_height};
use super::record::Paint;
use super::tile::Painter;
use super::walk::Walk;
use crate::draw::DepthTest;
use crate::raster::frame::TILE_SIDE;
use crate::raster::shading::number::Real;

/// With fewer in every chunk, asking for specks costs more than it saves.
const MANY_SPECKS: u32 = 1000;

/// Whether a solid triangle covers a tile.
pub(super) enum Cover<'a> {
    None,
    /// So every colour and id of a cleared tile will be replaced.
    Shared,
    /// And it hides all the others.
    Sole(Walk<'a>, SurfaceRef),
}

impl<'a> Painter<'a> {
    /// Asks for the jobs' specks and, in a tile that an earlier wave left, for what they fall on.
    /// These miss the cache side by side, where drawing would wait for each in turn.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn warm<S: Isa>(&self, simd: S, is_cleared: bool) {
        let specks = |&Job { chunk, entry, .. }: &Job| match entry.specks {
            0 => &[][..],
            count => &self.chunks[chunk as usize].specks[entry.first.into()..][..count.into()],
        };
        if !self.chunks.iter().any(|chunk| chunk.speck_count >= MANY_SPECKS) {
            return;
        }
        for job in self.jobs {
            specks(job).chunks(4).for_each(|four| prefetch(simd, four.as_ptr(), false));
        }
        for job in self.jobs.iter().filter(|_| is_cleared) {
            for four in specks(job).chunks(4) {
                let ((block, _), tile) = (four[0].block_and_lane(), &*self.tile);
                prefetch(simd, &tile.depth[block], false);
                prefetch(simd, &tile.color[block], false);
                prefetch(simd, &tile.id[block], false);
            }
        }
    }

    /// Looks for a triangle that covers the tile among the solid ones that begin a bin. There the
    /// nearest wins whatever the order, so it hides earlier ones too.
    #[inline(never)]
    pub(super) fn survey(&mut self) -> Cover<'a> {
        if !self.jobs.iter().any(|job| self.chunks[job.chunk as usize].has_large) {
            return Cover::None;
        }
        // The two least depths that any of the triangles have.
        let (last, mut nearest, mut cover) = (self.last_pixel(), [f32::INFINITY; 2], None);
        for &Job { chunk, entry, .. } in self.jobs {
            if !self.context.program(entry.program).0.solid {
                return cover.map_or(Cover::None, |_| Cover::Shared);
            }
            let triangles = &self.chunks[chunk as usize].triangles;
            let triangle = triangles.get(usize::from(entry.first)).filter(|_| entry.specks == 0);
            let walk = triangle.map(|triangle| Walk::new(triangle, self.corner, self.sample));
            let Some((walk, [least, most])) =
                walk.filter(Walk::is_wide).and_then(|walk| Some((walk, walk.depth_range(last)?)))
            else {
                if cover.is_some() {
                    return Cover::Shared;
                }
                nearest = [f32::NEG_INFINITY; 2];
                continue;
            };
            nearest = [nearest[0].min(least), nearest[1].min(nearest[0].max(least))];
            if most < self.farthest && walk.covers(last) {
                (self.farthest, cover) = (most.at_least(0.0).next_up(), Some((walk, chunk)));
            }
        }
        match cover {
            Some((walk, chunk)) => match walk.triangle.paint {
                Paint::Shaded(index) if nearest[1] >= self.farthest && self.shaded.is_none() => {
                    Cover::Sole(walk, surface(chunk, index))
                }
                _ => Cover::Shared,
            },
            None => Cover::None,
        }
    }

    /// Draws a [`Cover::Sole`] on a tile that has not been cleared.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn draw_alone<S: Isa>(&mut self, simd: S, walk: &Walk<'_>, surface: SurfaceRef) {
        self.scratch.queue.program = look_up(self.chunks, surface).1.program;
        let (height, columns) = (strip_height::<S>(), (walk.last[0] / STRIP_WIDTH + 1) as usize);
        let depths = &mut self.tile.depth;
        walk.run_covered(
            simd,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |place, _, depth| put(depth.at_least(0.0), place.of_mut(simd, depths)),
        );
        for row in 0..walk.last[1] / height + 1 {
            if self.scratch.queue.room::<S>() < columns {
                self.flush(simd);
            }
            self.scratch.queue.push_row::<S>(surface, Place::at([0, row * height]), columns);
        }
        self.flush(simd);
    }

    /// Whether all of a triangle fails the depth test. One that is `solid` and covers the tile
    /// brings `farthest` nearer.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn hides(&mut self, walk: &Walk<'_>, tests: Tests, solid: bool) -> bool {
        let last = self.last_pixel();
        let range = walk.depth_range(last).filter(|_| tests.depth == DepthTest::Less);
        let Some([least, most]) = range else { return false };
        let is_hidden = least >= self.farthest;
        if most < self.farthest && solid && tests.are_usual() && walk.covers(last) {
            self.farthest = most.at_least(0.0);
        }
        is_hidden
    }

    /// The tile's bottom right pixel within the frame.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn last_pixel(&self) -> [i32; 2] {
        let (corner, last) = (self.corner, self.context.viewport.last);
        let end = |axis: usize| (corner[axis] + TILE_SIDE as i32 - 1).min(last[axis]);
        [end(0), end(1)]
    }
}
