//! Drawing a [`Blit`].
//!
//! Two triangles fill about 70% of the lanes that a small sprite touches, and interpolate
//! coordinates only to find the next texel. Where that is certain, rows of texels are read instead.

use fearless_simd::prelude::*;

use super::encoding;
use super::lanes::{Floats, Isa, bits, floats, int, kernel, put, shuffle, splat, word, words};
use super::output::{Output, PREMULTIPLIED, Strip, mixed};
use super::place::{Place, STRIP_WIDTH, ramp, strip_height};
use super::queue::Queue;
use super::rectangle::Blit;
use super::texels::{BEFORE_RUN, Level, Nearest};
use super::tile::Painter;
use super::walk::Walk;
use crate::draw::{Blend, ColorSpace, DepthTest};
use crate::raster::frame::{BLOCKS_ACROSS, Tile};
use crate::raster::shading::blend::Source;
use crate::raster::shading::number::{Rgba, unit};

/// A blit in one tile.
#[derive(Clone, Copy)]
struct Part<'a> {
    walk: Walk<'a>,
    blit: Blit,
    level: Level<'a>,
    /// Nearer than everything, if it is not tested.
    depth: f32,
}

impl Painter<'_> {
    #[inline(never)]
    pub(super) fn blit<S: Isa>(&mut self, simd: S, walk: &Walk<'_>, blit: &Blit, program: u32) {
        let ((program, state), list) = (self.context.program(program), self.context.list);
        let Some(binding) = &program.texture else { return };
        if !self.scratch.queue.is_empty() {
            self.flush(simd);
        }
        let depth =
            if state.depth.test == DepthTest::Off { -1.0 } else { unit(walk.triangle.depth[2]) };
        let (part, tile) = (
            Part { walk: *walk, blit: *blit, level: binding.levels.get(0), depth },
            &mut *self.tile,
        );
        let (space, source) = (list.target_space(), program.source);
        let output = Output { state, space, source, alpha_is_one: false, writes_depth: false };
        let is_whole = list.color_space() == ColorSpace::Gamma && blit.tint == [1.0; 4];
        let (queue, gamma) =
            (&mut self.scratch.queue, Output { space: ColorSpace::Gamma, ..output.plain() });
        let drawn = match (state.blend, output.is_plain().then_some(space), is_whole) {
            (Blend::OVER, Some(_), true) => kernel!(simd, part.blend_codes(simd, true, tile)),
            (PREMULTIPLIED, Some(_), true) => kernel!(simd, part.blend_codes(simd, false, tile)),
            (PREMULTIPLIED, Some(ColorSpace::Gamma), _) => {
                kernel!(simd, part.blend(simd, PREMULTIPLIED, gamma, tile))
            }
            (Blend::OVER, Some(ColorSpace::Linear), _) => {
                kernel!(simd, part.blend_light(simd, Blend::OVER, queue, tile))
            }
            (PREMULTIPLIED, Some(ColorSpace::Linear), _) => {
                kernel!(simd, part.blend_light(simd, PREMULTIPLIED, queue, tile))
            }
            (Blend::OVER, ..) => kernel!(simd, part.blend(simd, Blend::OVER, output, tile)),
            (mode, ..) => kernel!(simd, part.blend(simd, mode, output, tile)),
        };
        self.fragments_shaded += u64::from(drawn);
    }
}

impl Part<'_> {
    /// Blends codes over codes in 16-bit lanes. The exact result is a whole number over 255, at
    /// least 1/510 from a half, so the floats of the rules round to the same code.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn blend_codes<S: Isa>(self, simd: S, is_straight: bool, tile: &mut Tile) -> u32 {
        /// Red with green, and blue with alpha, from their bytes; and back.
        const WIDEN: [u32; 2] = [0x0101_0000, 0x0303_0202];
        const NARROW: u32 = 0x0200_0200;
        let order =
            |first: u32| [first, first + 0x0404_0404, first + 0x0808_0808, first + 0x0c0c_0c0c];
        self.for_each_strip(
            simd,
            tile,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |tile, Strip { place, live, ids }, texels| {
                let seen = live.select(word(simd, 0x00ff_00ff), word(simd, 0));
                let mut source = [texels.0[0] & seen, texels.0[1] & seen];
                let alpha: S::u16s = shuffle(simd, source[1], order(0x0302_0302)).bitcast();
                let unseen =
                    if is_straight { source[1] >> 16 } else { source[0] | source[1] }.simd_eq(0);
                let colors = place.of_mut(simd, &mut tile.color);
                for (half, source) in source.iter_mut().enumerate() {
                    let target =
                        shuffle(simd, words(simd, colors), order(WIDEN[half])) & 0x00ff_00ff;
                    let mut sum = target.bitcast::<S::u16s>() * (alpha ^ 255) + 128;
                    if is_straight {
                        sum += (*source | (half as u32 * 0x00ff_0000)).bitcast::<S::u16s>() * alpha;
                    }
                    let mut codes = (sum + (sum >> 8)) >> 8;
                    if !is_straight {
                        codes = (codes + source.bitcast::<S::u16s>()).min(255);
                    }
                    *source = shuffle(simd, codes.bitcast(), order(NARROW));
                }
                put(source[0] & 0xffff | source[1] & 0xffff_0000, colors);
                let stored = place.of_mut(simd, &mut tile.id);
                put(unseen.select(words(simd, stored), ids), stored);
            },
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn blend<S: Isa>(self, simd: S, mode: Blend, output: Output<'_>, tile: &mut Tile) -> u32 {
        self.for_each_strip(
            simd,
            tile,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |tile, strip, texels| output.put(simd, mode, strip, self.color(texels), tile),
        )
    }

    /// Blends by equations in linear colour. No strip comes twice, so encoding can wait.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn blend_light<S: Isa>(self, simd: S, mode: Blend, queue: &mut Queue, tile: &mut Tile) -> u32 {
        let Blend::Equations { color, alpha } = mode else { return 0 };
        let finish = |queue: &mut Queue, tile: &mut Tile| {
            let (heads, _, rows) = queue.take();
            encoding::finish(simd, heads, rows, tile);
        };
        let drawn = self.for_each_strip(
            simd,
            tile,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |tile, strip, texels| {
                let source = Source::default().color(self.color(texels));
                if strip.may_change(mode, source) {
                    let stored = words(simd, strip.place.of(simd, &tile.color));
                    let (mixed, shows) =
                        mixed::<S>([color, alpha], ColorSpace::Linear, source, stored);
                    strip.store_ids(simd, shows, tile);
                    encoding::begin(
                        queue.push(simd, 0, strip.place, bits(strip.live)),
                        mixed,
                        &mut queue.rows,
                    );
                    if queue.room::<S>() == 0 {
                        finish(queue, tile);
                    }
                }
            },
        );
        finish(queue, tile);
        queue.fragments = 0;
        drawn
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn color<S: Isa>(&self, texels: Nearest<S>) -> Rgba<Floats<S>> {
        let [r, g, b, a] = self.blit.tint;
        [texels.channel(0) * r, texels.channel(1) * g, texels.channel(2) * b, texels.channel(3) * a]
    }

    /// Returns how many fragments pass the depth test.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn for_each_strip<S: Isa>(
        self,
        simd: S,
        tile: &mut Tile,
        mut visit: impl FnMut(&mut Tile, Strip<S>, Nearest<S>),
    ) -> u32 {
        let Self { walk, blit, level, depth } = self;
        let (Walk { triangle, tile_corner, first, last, .. }, height) = (walk, strip_height::<S>());
        let (diagonal, depth) =
            (walk.edge(triangle.points[0], triangle.points[1]), splat(simd, depth));
        let (left, mut top) = (first[0] & -STRIP_WIDTH, first[1] & -height);
        let (columns, mut drawn) = ((last[0] - left) as usize / STRIP_WIDTH as usize + 1, 0);
        let ([own, other], sides) = (blit.ids, ramp(simd, diagonal.slope));
        // Lanes beyond the rectangle may read any texel near it.
        let texel = {
            #[cfg_attr(not(debug_assertions), inline(always))]
            |axis: usize, at: i32| {
                blit.axes[axis].texel(at.max(first[axis]).min(last[axis]) + tile_corner[axis])
            }
        };
        let start = (texel(0, left) + left - first[0] + BEFORE_RUN) as usize;
        let (is_unscaled, mut scaled) = (blit.axes[0].is_unscaled(), [[0; 4]; BLOCKS_ACROSS]);
        if !is_unscaled {
            for (x, index) in (left..).zip(scaled[..columns].as_flattened_mut()) {
                *index = (texel(0, x) + BEFORE_RUN) as u16;
            }
        }
        while top <= last[1] {
            let y = ramp(simd, [0, 1]) + top;
            let beyond_rows = (y - first[1]) | (int(simd, last[1]) - y);
            let (mut x, mut side) = (ramp(simd, [1, 0]) + left, sides + diagonal.at([left, top]));
            let runs = level.runs::<S>(
                #[cfg_attr(not(debug_assertions), inline(always))]
                |row| texel(1, top + row),
            );
            let mut place = Place::at([left, top]);
            for (column, &four) in scaled[..columns].iter().enumerate() {
                let inside = (beyond_rows | (x - first[0]) | (int(simd, last[0]) - x)).simd_gt(-1);
                let live = inside & depth.simd_lt(floats(simd, place.of(simd, &tile.depth)));
                let ids = side.simd_lt(0).select(word(simd, other), word(simd, own));
                let texels = match is_unscaled {
                    true => Nearest::along(simd, &runs, start + 4 * column),
                    false => Nearest::among(simd, &runs, four),
                };
                drawn += bits(live).count_ones();
                visit(tile, Strip { place, live, ids }, texels);
                (place, x, side) =
                    (place.right(), x + STRIP_WIDTH, side + diagonal.slope[0] * STRIP_WIDTH);
            }
            top += height;
        }
        drawn
    }
}
