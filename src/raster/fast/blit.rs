//! Drawing a [`Blit`].
//!
//! Two triangles fill about 70% of the lanes that a small sprite touches, and interpolate
//! coordinates only to find the next texel. Where that is certain, rows of texels are read instead.

use fearless_simd::prelude::*;

use super::encoding;
use super::lanes::{
    Floats, Isa, bits, floats, in_each_word, int, kernel, put, shuffle, splat, word, words,
};
use super::output::{Output, PREMULTIPLIED, Strip, mixed};
use super::place::{Place, STRIP_WIDTH, ramp, strip_height};
use super::queue::{CAPACITY, Head, MOST_SLOTS, Rows, Slot};
use super::rectangle::Blit;
use super::texels::{Level, Nearest, Texel};
use super::tile::{Painter, Scratch};
use super::walk::Walk;
use crate::draw::{Blend, ColorSpace, DepthTest};
use crate::raster::frame::{TILE_SIDE, Tile};
use crate::raster::shading::number::{Rgba, unit};
use crate::raster::shading::texture::intensity;

const SIDE: usize = TILE_SIDE as usize;

/// A scaled sprite's part of a tile, with a texel for each pixel.
pub(super) type Staged = [[Texel; SIDE]; SIDE];

/// A blit in one tile.
#[derive(Clone, Copy)]
struct Part<'a> {
    walk: &'a Walk<'a>,
    blit: &'a Blit,
    /// From the texel for the first lane of its first row. Lanes beyond the rectangle get any.
    texels: &'a [Texel],
    stride: usize,
    is_stacked: bool,
    /// Nearer than everything, if it is not tested.
    depth: f32,
}

/// [`Part::texels`] and [`Part::stride`].
#[inline]
fn texels<'a>(
    &Walk { tile_corner, first, last, .. }: &Walk<'_>,
    blit: &Blit,
    level: Level<'a>,
    staged: &'a mut Staged,
) -> (&'a [Texel], usize) {
    let texel = |axis: usize, at: i32| blit.axes[axis].texel(at + tile_corner[axis]);
    let before = first[0] % STRIP_WIDTH;
    if blit.axes[0].is_unscaled() && blit.axes[1].is_unscaled() {
        let from_first = level.texels_from([texel(0, first[0]) - before, texel(1, first[1])]);
        return (from_first, level.stride() as usize);
    }
    let mut columns = [0; SIDE];
    let columns = &mut columns[..(last[0] - first[0] + 1) as usize];
    (first[0]..).zip(&mut *columns).for_each(|(x, column)| *column = texel(0, x) as u16);
    for (row, y) in (first[1]..last[1] + 1).enumerate() {
        if row > 0 && texel(1, y) == texel(1, y - 1) {
            let (above, rest) = staged.split_at_mut(row);
            let used = ..before as usize + columns.len();
            rest[0][used].copy_from_slice(&above[row - 1][used]);
            continue;
        }
        let source = level.texels_from([0, texel(1, y)]);
        let copies = staged[row][before as usize..].iter_mut().zip(&*columns);
        copies.for_each(|(copy, &column)| *copy = source[usize::from(column)]);
    }
    (staged.as_flattened(), SIDE)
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
        let (Scratch { queue, staged, .. }, tile) = (&mut *self.scratch, &mut *self.tile);
        let level = binding.levels.get(0);
        let (texels, stride) = texels(walk, blit, level, staged);
        let part = Part { walk, blit, texels, stride, is_stacked: level.is_stacked, depth };
        let (space, source) = (list.target_space(), program.source);
        let output = Output { state, space, source, alpha_is_one: false, writes_depth: false };
        // Such colours need no clamping.
        let is_plain = output.is_plain()
            && level.is_stacked == (space == ColorSpace::Gamma)
            && blit.tint.iter().all(|part| (0.0..=1.0).contains(part));
        let is_whole = space == ColorSpace::Gamma && blit.tint == [1.0; 4];
        let drawn = match (state.blend, is_plain.then_some(space), is_whole) {
            (Blend::OVER, Some(_), true) => kernel!(simd, part.blend_codes(simd, true, tile)),
            (PREMULTIPLIED, Some(_), true) => kernel!(simd, part.blend_codes(simd, false, tile)),
            (Blend::OVER, Some(ColorSpace::Gamma), _) => {
                kernel!(simd, part.blend_gamma(simd, Blend::OVER, tile))
            }
            (PREMULTIPLIED, Some(ColorSpace::Gamma), _) => {
                kernel!(simd, part.blend_gamma(simd, PREMULTIPLIED, tile))
            }
            (Blend::OVER, Some(ColorSpace::Linear), _) => {
                kernel!(simd, part.blend_light(simd, Blend::OVER, &mut queue.rows, tile))
            }
            (PREMULTIPLIED, Some(ColorSpace::Linear), _) => {
                kernel!(simd, part.blend_light(simd, PREMULTIPLIED, &mut queue.rows, tile))
            }
            (Blend::OVER, ..) => kernel!(simd, part.blend(simd, Blend::OVER, output, tile)),
            (mode, ..) => kernel!(simd, part.blend(simd, mode, output, tile)),
        };
        self.fragments_shaded += u64::from(drawn);
    }
}

impl Part<'_> {
    /// Blends stacked codes over codes in 16-bit lanes. The exact result is a whole number over 255, at
    /// least 1/510 from a half, so the floats of the rules round to the same code.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn blend_codes<S: Isa>(self, simd: S, is_straight: bool, tile: &mut Tile) -> u32 {
        /// Red with green, and blue with alpha, from their bytes; and back.
        const WIDEN: [u32; 2] = [0x0101_0000, 0x0303_0202];
        const NARROW: u32 = 0x0200_0200;
        self.for_each_strip(
            simd,
            tile,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |tile, Strip { place, live, ids }, Nearest([low, high])| {
                let source = [low & 0x00ff_00ff, high & 0x00ff_00ff];
                let alpha: S::u16s = shuffle(simd, source[1], in_each_word(0x0302_0302)).bitcast();
                let seen = if is_straight { alpha.bitcast() } else { source[0] | source[1] };
                let shows = live & seen.cast_signed().simd_gt(0);
                let colors = place.of_mut(simd, &mut tile.color);
                let (stored, mut halves) = (words(simd, colors), source);
                for (half, source) in halves.iter_mut().enumerate() {
                    let target = shuffle(simd, stored, in_each_word(WIDEN[half])) & 0x00ff_00ff;
                    let mut sum = target.bitcast::<S::u16s>() * (alpha ^ 255) + 128;
                    if is_straight {
                        sum += (*source | (half as u32 * 0x00ff_0000)).bitcast::<S::u16s>() * alpha;
                    }
                    let mut codes = (sum + (sum >> 8)) >> 8;
                    if !is_straight {
                        codes = (codes + source.bitcast::<S::u16s>()).min(255);
                    }
                    *source = shuffle(simd, codes.bitcast(), in_each_word(NARROW));
                }
                put(shows.select(halves[0] & 0xffff | halves[1] & 0xffff_0000, stored), colors);
                let stored = place.of_mut(simd, &mut tile.id);
                put(shows.select(ids, words(simd, stored)), stored);
            },
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn blend_gamma<S: Isa>(self, simd: S, mode: Blend, tile: &mut Tile) -> u32 {
        let tint = self.blit.tint;
        self.for_each_strip(
            simd,
            tile,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |tile, strip, texels| {
                strip.blend(simd, mode, ColorSpace::Gamma, tinted(texels, true, tint), tile)
            },
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn blend<S: Isa>(self, simd: S, mode: Blend, output: Output<'_>, tile: &mut Tile) -> u32 {
        let tint = self.blit.tint;
        self.for_each_strip(
            simd,
            tile,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |tile, strip, texels| {
                output.put(simd, mode, strip, tinted(texels, self.is_stacked, tint), tile)
            },
        )
    }

    /// Blends by equations in linear colour. No strip comes twice, so encoding can wait.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn blend_light<S: Isa>(self, simd: S, mode: Blend, rows: &mut Rows, tile: &mut Tile) -> u32 {
        let Blend::Equations { color, alpha } = mode else { return 0 };
        let (tint, mut count) = (self.blit.tint, 0);
        let mut heads = [Head::new(0, Place(0), 0); MOST_SLOTS];
        let drawn = self.for_each_strip(
            simd,
            tile,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |tile, strip, texels| {
                // Unlike a colour, a texel's alpha is there in time for the branch.
                let alphas = (texels.0[1] ^ i32::MIN.cast_unsigned()) >> 16;
                if mode == Blend::OVER && !(strip.live & alphas.cast_signed().simd_gt(0)).any_true()
                {
                    return;
                }
                let source = tinted(texels, false, tint);
                if mode == Blend::OVER || strip.may_change(mode, source) {
                    let stored = words(simd, strip.place.of(simd, &tile.color));
                    let (mixed, shows) =
                        mixed::<S>([color, alpha], ColorSpace::Linear, source, stored);
                    strip.store_ids(simd, shows, tile);
                    encoding::begin(Slot { simd, index: count }, mixed, rows);
                    heads[count % MOST_SLOTS] = Head::new(0, strip.place, bits(strip.live));
                    count += 1;
                    if count == CAPACITY / S::LANES {
                        encoding::finish(simd, &heads[..core::mem::take(&mut count)], rows, tile);
                    }
                }
            },
        );
        encoding::finish(simd, &heads[..count], rows, tile);
        drawn
    }

    /// Returns how many fragments pass the depth test.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn for_each_strip<S: Isa>(
        self,
        simd: S,
        tile: &mut Tile,
        mut visit: impl FnMut(&mut Tile, Strip<S>, Nearest<S>),
    ) -> u32 {
        let Self { walk, blit, texels, stride, depth, .. } = self;
        let (&Walk { triangle, first, last, .. }, height) = (walk, strip_height::<S>());
        let (diagonal, depth) =
            (walk.edge(triangle.points[0], triangle.points[1]), splat(simd, depth));
        let (left, mut top) = (first[0] & -STRIP_WIDTH, first[1] & -height);
        let (columns, mut drawn) = ((last[0] - left) as usize / 4 + 1, int(simd, 0));
        let [own, other] = blit.ids;
        let mut sides = ramp(simd, diagonal.slope) + diagonal.at([left, top]);
        // Counted from the least integer, one comparison finds the pixels within a range.
        let from_first = |axis: usize, at: i32| (at - first[axis]).wrapping_add(i32::MIN);
        let (ends, mut y) = (
            [from_first(0, last[0] + 1), from_first(1, last[1] + 1)],
            ramp(simd, [0, 1]) + from_first(1, top),
        );
        while top <= last[1] {
            let mut rows: [&[[Texel; 4]]; 4] = [&[]; 4];
            for (y, row) in (top..).zip(&mut rows[..height as usize]) {
                let start = (y.max(first[1]).min(last[1]) - first[1]) as usize * stride;
                *row = &texels[start..].as_chunks().0[..columns];
            }
            let end = y.simd_lt(ends[1]).select(int(simd, ends[0]), int(simd, i32::MIN));
            let (mut x, mut side) = (ramp(simd, [1, 0]) + from_first(0, left), sides);
            let mut place = Place::at([left, top]);
            #[expect(clippy::needless_range_loop, reason = "it indexes each row")]
            for column in 0..columns {
                let live =
                    x.simd_lt(end) & depth.simd_lt(floats(simd, place.of(simd, &tile.depth)));
                let ids = side.simd_lt(0).select(word(simd, other), word(simd, own));
                let texels = Nearest::of_rows(
                    simd,
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    |row| &rows[row][column],
                );
                drawn -= live.to_vector();
                visit(tile, Strip { place, live, ids }, texels);
                (place, x, side) =
                    (place.right(), x + STRIP_WIDTH, side + diagonal.slope[0] * STRIP_WIDTH);
            }
            (top, y, sides) = (top + height, y + height, sides + diagonal.slope[1] * height);
        }
        drawn.reduce_sum() as u32
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn tinted<S: Isa>(texels: Nearest<S>, is_stacked: bool, tint: [f32; 4]) -> Rgba<Floats<S>> {
    let mut color = texels.wide(is_stacked);
    for (channel, value) in color.iter_mut().enumerate() {
        *value = intensity(*value, channel, false) * tint[channel];
    }
    color
}
