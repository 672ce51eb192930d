//! A first look through a bin, and what a tile is spared when one triangle covers it.

use super::chunk::{SurfaceRef, look_up, surface};
use super::history::Tests;
use super::lanes::{Isa, put};
use super::place::{Place, STRIP_WIDTH, strip_height};
use super::record::Paint;
use super::tile::Painter;
use super::walk::Walk;
use crate::draw::DepthTest;
use crate::raster::frame::TILE_SIDE;
use crate::raster::shading::number::Real;

/// Whether a solid triangle covers a tile.
pub(super) enum Cover<'a> {
    None,
    /// So every colour and id of a cleared tile will be replaced.
    Shared,
    /// And it hides all the others.
    Sole(Walk<'a>, SurfaceRef),
}

impl<'a> Painter<'a> {
    /// Reads a word from the cache lines that a bin will need. These loads miss side by side, where
    /// drawing would wait for each in turn.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn warm(&self, bin: usize, is_cleared: bool) {
        let mut sum = 0;
        for chunk in self.chunks {
            for entry in chunk.bins.of(bin) {
                let first = usize::from(entry.first);
                if entry.specks == 0 {
                    sum ^= match chunk.triangles[first].paint {
                        Paint::Plain { id, .. } => id,
                        Paint::Shaded(index) => {
                            let surface = &chunk.surfaces[usize::from(index)];
                            surface.planes.per_x[0].to_bits()
                                ^ surface.colors[0][0].to_bits()
                                ^ surface.id
                        }
                        Paint::Blit(index) => chunk.blits[usize::from(index)].ids[0],
                    };
                } else if is_cleared {
                    for four in chunk.specks[first..][..usize::from(entry.specks)].chunks(4) {
                        let ((block, _), tile) = (four[0].block_and_lane(), &*self.tile);
                        sum ^= tile.depth[block][0].to_bits()
                            ^ tile.color[block][0]
                            ^ tile.id[block][0];
                    }
                }
            }
        }
        core::hint::black_box(sum);
    }

    /// Looks for a triangle that covers the tile among the solid ones that begin a bin. There the
    /// nearest wins whatever the order, so it hides earlier ones too.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn survey(&mut self, bin: usize) -> Cover<'a> {
        // The two least depths that any of the triangles have.
        let (last, mut nearest, mut cover) = (self.last_pixel(), [f32::INFINITY; 2], None);
        for (number, chunk) in (0..).zip(self.chunks) {
            for entry in chunk.bins.of(bin) {
                if !self.context.program(entry.program).0.solid {
                    return cover.map_or(Cover::None, |_| Cover::Shared);
                }
                let triangle =
                    chunk.triangles.get(usize::from(entry.first)).filter(|_| entry.specks == 0);
                let walk = triangle.map(|triangle| Walk::new(triangle, self.corner, self.sample));
                let Some((walk, [least, most])) = walk
                    .filter(Walk::is_wide)
                    .and_then(|walk| Some((walk, walk.depth_range(last)?)))
                else {
                    nearest = [f32::NEG_INFINITY; 2];
                    continue;
                };
                nearest = [nearest[0].min(least), nearest[1].min(nearest[0].max(least))];
                if most < self.farthest && walk.covers(last) {
                    (self.farthest, cover) = (most.at_least(0.0).next_up(), Some((walk, number)));
                }
            }
        }
        match cover {
            Some((walk, chunk)) => match walk.triangle.paint {
                Paint::Shaded(index) if nearest[1] >= self.farthest => {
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
        [0, 1].map(|axis| (corner[axis] + TILE_SIDE as i32 - 1).min(last[axis]))
    }
}
