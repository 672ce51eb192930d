//! What a tile is spared when one triangle covers it.

use super::history::Tests;
use super::tile::Painter;
use super::walk::Walk;
use crate::draw::DepthTest;
use crate::raster::frame::TILE_SIDE;
use crate::raster::shading::number::Real;

impl Painter<'_> {
    /// Whether the bin's first triangle replaces every colour and id of a cleared tile. Left to the
    /// shading, those writes wait for memory while there is other work to do.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn first_covers_all(&self, bin: usize) -> bool {
        let mut firsts =
            self.chunks.iter().filter_map(|chunk| Some((chunk, chunk.bins.of(bin).first()?)));
        firsts.next().is_some_and(|(chunk, entry)| {
            let (program, state) = self.context.program(entry.program);
            entry.specks == 0 && program.deferred && Tests::new(state, entry.call).are_usual() && {
                let walk =
                    Walk::new(&chunk.triangles[usize::from(entry.first)], self.corner, self.sample);
                let last = self.last_pixel();
                walk.covers(last) && walk.depth_range(last).is_some_and(|[_, most]| most < 1.0)
            }
        })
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
    fn last_pixel(&self) -> [i32; 2] {
        let (corner, last) = (self.corner, self.context.viewport.last);
        [0, 1].map(|axis| (corner[axis] + TILE_SIDE as i32 - 1).min(last[axis]))
    }
}
