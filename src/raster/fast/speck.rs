//! Triangles of a few pixels, drawn one to a lane in the geometry stage.
//!
//! A strip of lanes is wasted on a triangle that covers one of them. Here each lane is a triangle
//! instead, and each step shades the next pixel of them all. The finished fragments, called
//! specks, leave the tile nothing but the depth test. Several groups of lanes share a queue, so
//! that the passes of shading have more than a few slots to run over.

use core::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::ahead::Ahead;
use super::chunk::Speck;
use super::cull::{BATCH, Column, Outlines, Survivors, TINY_PIXELS};
use super::interpolate::{Attributes, Inputs};
use super::lanes::{
    Floats, Ints, Isa, Lanes, Mask, Words, bits, gather, int, kernel, lane_numbers, put, scatter,
    small_product, splat, word, words,
};
use super::output::{pack, shaded_color};
use super::place::Place;
use super::placed::Placed;
use super::queue::{CAPACITY, Head, MOST_SLOTS, Row, Rows, Slot};
use super::shade::Shade;
use super::vertex::Vertices;
use super::vertex_light::{Indices, Lighted, Lighter, at_corners, keep};
use crate::raster::frame::{BLOCK_SIDE, BLOCKS_ACROSS, TILE_SIDE};
use crate::raster::shading::interpolate::{Varying, plane, varying};
use crate::raster::shading::number::unit;
use crate::raster::triangle::SUBPIXELS;

/// The groups of triangles that are shaded together, at most.
const GROUPS: usize = 8;
/// A group takes as many steps as its largest triangle, so it is filled with triangles alike: those
/// with up to each of these counts of pixels.
const CLASSES: [u32; 6] = [1, 2, 4, 7, 12, TINY_PIXELS as u32];

/// One thread's reused buffers.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Scratch {
    /// A group's kth slot holds each of its triangles' kth fragment.
    rows: Rows,
    /// Each fragment's grid steps from its triangle's origin, its address, and its index among the
    /// chunk's specks.
    at: [Row; 2],
    addresses: Row<u32>,
    places: Row<u32>,
    groups: [Group; GROUPS],
    /// A slot's `surface` is an index into `groups`.
    heads: [Head; MOST_SLOTS],
    /// Each tiny triangle's [`coverage`] and how many pixels that has. For each group, the most
    /// pixels in a box.
    covered: Column,
    counts: Column,
    most: [u32; BATCH / 4],
    /// Those that cover any, in order of how many: each one's index in the batch, above a byte for
    /// its index among the tiny ones.
    sorted: Column,
}

const _: () = assert!(TINY_PIXELS * 16 <= CAPACITY && BATCH == 256);

/// The planes and attributes of each lane's triangle.
#[derive(Zeroable)]
#[repr(C, align(64))]
struct Group {
    planes: [[Lanes; 4]; 3],
    uvs: Varying<Lanes, 2>,
    colors: Varying<Lanes, 4>,
    lighted: Lighted,
}

/// The tiny triangles of one batch.
pub(super) struct Specks<'a> {
    pub placed: &'a Placed<'a>,
    pub survivors: &'a Survivors,
    pub vertices: &'a Vertices,
    pub lighter: Option<&'a Lighter<'a>>,
    /// Each of the batch's triangles' index in the item's geometry.
    pub numbers: &'a [u32],
}

impl Specks<'_> {
    /// Appends the specks of the triangles to `out`, which is used up to `ends.last()`. For
    /// each triangle, it appends to `ends` how much of `out` is used after it, and then some spares.
    #[inline(never)]
    pub fn draw<S: Isa>(
        &self,
        simd: S,
        scratch: &mut Scratch,
        out: &mut Vec<Speck>,
        ends: &mut Vec<u32>,
    ) {
        let (count, first) = (self.survivors.tiny_count(), ends.len() - 1);
        ends.resize(first + 1 + count.next_multiple_of(S::LANES), 0);
        let ends = &mut ends[first..];
        let sorted = kernel!(simd, {
            let most = self.cover(simd, scratch, ends);
            self.sort(simd, most, scratch)
        });
        // Lanes without a fragment write to one spare place after the rest.
        let spare = ends[count];
        if out.len() <= spare as usize {
            out.resize(spare as usize + 1, Speck::zeroed());
        }
        scratch.rows.ahead = Ahead::over(&out[spare as usize..]);
        let (placed, mut next) = (self.placed, 0);
        let shade = Shade::new(placed.context.list, placed.program, placed.state);
        while next < sorted {
            kernel!(simd, {
                let slots;
                (slots, next) = self.open_slots(simd, next..sorted, scratch, (ends, spare));
                self.interpolate(simd, slots, scratch);
                let (heads, rows) = (&mut scratch.heads[..slots], &mut scratch.rows);
                shade.run(simd, heads, rows, [0, 0]);
                self.store(simd, slots, shade.leaves_alpha_at_one(), scratch, out);
            });
        }
    }

    /// Fills `covered`, `counts`, and all of `ends` after the first. Returns the largest count.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cover<S: Isa>(&self, simd: S, scratch: &mut Scratch, ends: &mut [u32]) -> u32 {
        let (count, viewport) = (self.survivors.tiny_count(), self.placed.context.viewport);
        let starts = (0..count).step_by(S::LANES);
        // A loop whose length is known early is cheap to mispredict.
        for (start, most) in starts.clone().zip(&mut scratch.most) {
            let [width, height] = self.survivors.tiny_outlines(simd, start, &viewport).pixels;
            let present = lane_numbers(simd).cast_signed().simd_lt((count - start) as i32);
            let pixels = present.select(small_product::<S>(width, height), int(simd, 0));
            put(pixels.cast_unsigned(), &mut scratch.counts[start % BATCH..]);
            *most = pixels.reduce_max() as u32;
        }
        for (start, &most) in starts.clone().zip(&scratch.most) {
            let outlines = self.survivors.tiny_outlines(simd, start, &viewport);
            let pixels = words(simd, &scratch.counts[start % BATCH..]).cast_signed();
            put(coverage(simd, &outlines, pixels, most), &mut scratch.covered[start % BATCH..]);
        }
        let (mut end, mut most) = (ends[0], word(simd, 0));
        for start in starts {
            let counts = words(simd, &scratch.covered[start % BATCH..]).count_ones();
            let totals = running_total::<S>(counts);
            put(counts, &mut scratch.counts[start % BATCH..]);
            put(totals + end, &mut ends[1 + start..]);
            (end, most) = (end + totals[S::LANES - 1], most.max(counts));
        }
        most.reduce_max()
    }

    /// Fills `sorted`, and returns its length. A vector of zeros follows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sort<S: Isa>(&self, simd: S, most: u32, scratch: &mut Scratch) -> usize {
        let (mut length, mut above) = (0, 0);
        for limit in CLASSES {
            if above >= most {
                break;
            }
            for start in (0..self.survivors.tiny_count()).step_by(S::LANES) {
                let counts = words(simd, &scratch.counts[start % BATCH..]).cast_signed();
                let alike = counts.simd_gt(above as i32) & counts.simd_lt(limit as i32 + 1);
                let both =
                    self.survivors.tiny(simd, start) << 8 | (lane_numbers(simd) + start as u32);
                put(both.compress(alike), &mut scratch.sorted[length..]);
                length += bits(alike).count_ones() as usize;
            }
            above = limit;
        }
        put(word(simd, 0), &mut scratch.sorted[length..]);
        length
    }

    /// Fills `groups` from the first of these `sorted` triangles, and opens a slot for each bit that
    /// they cover, lowest first. Returns how many slots, and where it stopped.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open_slots<S: Isa>(
        &self,
        simd: S,
        mut left: Range<usize>,
        scratch: &mut Scratch,
        (ends, spare): (&[u32], u32),
    ) -> (usize, usize) {
        let (context, mut slot) = (self.placed.context, Slot { simd, index: 0 });
        for number in 0..GROUPS {
            let Some(some) =
                scratch.sorted.get(left.start..left.start + S::LANES).filter(|_| !left.is_empty())
            else {
                break;
            };
            let (tiny, index) = (
                |lane: usize| some[lane] as u8 as usize,
                |lane: usize| (some[lane] >> 8) as u8 as usize,
            );
            let [covered, mut places, numbers, counts] = gather(
                simd,
                #[cfg_attr(not(debug_assertions), inline(always))]
                |lane| {
                    [
                        scratch.covered[tiny(lane)],
                        ends[tiny(lane)],
                        self.numbers[index(lane)],
                        scratch.counts[tiny(lane)],
                    ]
                },
            );
            let present = lane_numbers(simd).cast_signed().simd_lt(left.len() as i32);
            let mut covered = present.select(covered, word(simd, 0));
            let steps = present.select(counts, word(simd, 0)).reduce_max() as usize;
            if slot.index + steps > CAPACITY / S::LANES {
                break;
            }
            let corners = self.survivors.corners(simd, self.vertices, index);
            let outlines = Outlines::new(simd, corners, &context.viewport);
            self.load(simd, &outlines, numbers, &mut scratch.groups[number]);
            let (width, origin) = (outlines.pixels[0], outlines.corners[0].point);
            let per_width = splat(simd, 1.0) / width.to_float::<Floats<S>>();
            for _ in 0..steps {
                let (rest, none) = (covered & (covered - 1), covered.simd_eq(0));
                // A power of two's exponent is its bit's index. Bit 31 also sets the sign.
                let lowest: Floats<S> = (covered ^ rest).cast_signed().to_float();
                let index = ((lowest.to_bits() >> 23 & 0xff).cast_signed() - 127).max(0);
                let row: Ints<S> = ((index.to_float::<Floats<S>>() + 0.5) * per_width).to_int();
                let column = index - small_product::<S>(row, width);
                let (x, y) = (outlines.first[0] + column, outlines.first[1] + row);
                slot.put((center::<S>(x) - origin[0]).to_float::<Floats<S>>(), &mut scratch.at[0]);
                slot.put((center::<S>(y) - origin[1]).to_float::<Floats<S>>(), &mut scratch.at[1]);
                slot.put(address(simd, x, y, context.tiles_across), &mut scratch.addresses);
                slot.put(none.select(word(simd, spare), places), &mut scratch.places);
                slot.put(numbers + self.placed.item.id(0).0, &mut scratch.rows.id);
                scratch.heads[slot.index % MOST_SLOTS] =
                    Head::new(number as u32, Place(0), !bits(none) & S::ALL);
                (covered, places, slot.index) = (rest, places + 1, slot.index + 1);
            }
            left.start += S::LANES;
        }
        (slot.index, left.start)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn load<S: Isa>(&self, simd: S, outlines: &Outlines<S>, numbers: Words<S>, group: &mut Group) {
        let (placed, program, vertices) =
            (self.placed, self.placed.program, self.placed.geometry.vertices());
        let indices = &mut Indices::default();
        placed.find_indices::<S>(numbers.as_slice(), indices);
        group.set_planes(simd, outlines, placed.state.depth.bias.offset);
        if !vertices.colors.is_empty() {
            keep::<S, _>(varying(at_corners(simd, &vertices.colors, indices)), &mut group.colors);
        }
        if program.needs_uvs {
            keep::<S, _>(varying(at_corners(simd, &vertices.uvs, indices)), &mut group.uvs);
        }
        if let Some(lighter) = self.lighter {
            let back = outlines.area.simd_gt(0) ^ Mask::<S>::splat(simd, placed.item.mirrored);
            lighter.light(simd, indices, bits(back), &mut group.lighted);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn interpolate<S: Isa>(&self, simd: S, slots: usize, scratch: &mut Scratch) {
        let placed = self.placed;
        let attributes = Attributes::new(placed.program, placed.state, [0; 2]);
        let (tint, has_colors) =
            (placed.item.color.to_array(), !placed.geometry.vertices().colors.is_empty());
        let ahead = scratch.rows.ahead.take::<128>(slots);
        for (index, head) in scratch.heads[..slots].iter().enumerate() {
            let (slot, group) =
                (Slot { simd, index }, &scratch.groups[head.surface as usize % GROUPS]);
            let ([per_x, per_y, at_origin], at) = (&group.planes, slot.all(&scratch.at));
            let inputs = Inputs {
                planes: [per_x, per_y, at_origin],
                tint: &tint,
                colors: has_colors.then_some(&group.colors),
                uvs: &group.uvs,
                lit: attributes.lit.then_some(&group.lighted.lit),
                mapped: attributes.mapped.then_some(&group.lighted.mapped),
            };
            slot.put(unit(plane::<Floats<S>, _>(inputs.planes, 0, at)), &mut scratch.rows.depth);
            attributes.fill(slot, &inputs, at, &mut scratch.rows, None);
            ahead.ask(simd, index);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn store<S: Isa>(
        &self,
        simd: S,
        slots: usize,
        alpha_is_one: bool,
        scratch: &mut Scratch,
        out: &mut [Speck],
    ) {
        let (source, space) = (self.placed.program.source, self.placed.context.list.target_space());
        let Scratch { rows, addresses, places, .. } = scratch;
        for index in 0..slots {
            let slot = Slot { simd, index };
            let codes = pack::<S>(space, source.color(shaded_color(slot, rows, alpha_is_one)));
            slot.put(codes.bitcast::<Floats<S>>(), &mut rows.color[0]);
        }
        for index in 0..slots {
            let slot = Slot { simd, index };
            let (depths, codes) = (slot.floats(&rows.depth), slot.floats(&rows.color[0]));
            scatter(
                simd,
                [slot.words(addresses), depths.bitcast(), codes.bitcast(), slot.words(&rows.id)],
                #[cfg_attr(not(debug_assertions), inline(always))]
                |lane, speck| out[slot.lanes(places)[lane] as usize] = bytemuck::cast(speck),
            );
        }
    }
}

impl Group {
    /// `Planes::through`, for each lane.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_planes<S: Isa>(&mut self, simd: S, outlines: &Outlines<S>, depth_offset: f32) {
        let [a, b, c] = &outlines.corners;
        let (zero, per_area) =
            (splat(simd, 0.0), splat(simd, 1.0) / outlines.area.to_float::<Floats<S>>());
        let first = [a.depth, a.inverse_w, zero, zero];
        let second = [b.depth, b.inverse_w, b.inverse_w, zero];
        let third = [c.depth, c.inverse_w, zero, c.inverse_w];
        let steps = [
            [c.point[1] - a.point[1], a.point[1] - b.point[1]],
            [a.point[0] - c.point[0], b.point[0] - a.point[0]],
        ];
        for (axis, [of_second, of_third]) in steps.iter().enumerate() {
            let slopes = [
                of_second.to_float::<Floats<S>>() * per_area,
                of_third.to_float::<Floats<S>>() * per_area,
            ];
            for (i, row) in self.planes[axis].iter_mut().enumerate() {
                put((second[i] - first[i]) * slopes[0] + (third[i] - first[i]) * slopes[1], row);
            }
        }
        // The weights at the first corner stay zero.
        put(a.depth - depth_offset, &mut self.planes[2][0]);
        put(a.inverse_w, &mut self.planes[2][1]);
    }
}

/// A bit for each covered pixel of each triangle's box, in reading order. The boxes have so many
/// `pixels`, and none more than `most`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn coverage<S: Isa>(simd: S, outlines: &Outlines<S>, pixels: Ints<S>, most: u32) -> Words<S> {
    let Outlines { corners: [a, b, c], area, first, pixels: [width, _], .. } = *outlines;
    // Reversing a triangle negates its edges. One that is tiny is narrow, so they fit 16 bits.
    let (zero, reversed) = (int(simd, 0), area >> 31);
    let (points, start) =
        ([a.point, b.point, c.point], [center::<S>(first[0]), center::<S>(first[1])]);
    let (mut edges, mut right, mut next_row) = ([zero; 3], [zero; 3], [zero; 3]);
    let to_next_row = pair::<S>(int(simd, 1) - width, int(simd, 1));
    for i in 0..3 {
        let (from, to) = (points[i], points[(i + 1) % 3]);
        let per_x = ((from[1] - to[1]) ^ reversed) - reversed;
        let per_y = ((to[0] - from[0]) ^ reversed) - reversed;
        let (slopes, offsets) =
            (pair::<S>(per_x, per_y), pair::<S>(start[0] - from[0], start[1] - from[1]));
        // The sign of `per_x` or, on a level edge, of `per_y`.
        let is_right_or_bottom = ((per_x << 16) + per_y) >> 31;
        edges[i] = (slopes.pairwise_dot_product(offsets) + is_right_or_bottom) >> 8;
        (right[i], next_row[i]) = (per_x, slopes.pairwise_dot_product(to_next_row));
    }
    let (mut outside, mut left_in_row) = (word(simd, 0), width);
    for _ in 0..most {
        outside = outside >> 1 | ((edges[0] | edges[1] | edges[2]) & i32::MIN).cast_unsigned();
        let wraps = left_in_row.simd_eq(1).to_vector();
        left_in_row = left_in_row - 1 + (width & wraps);
        for i in 0..3 {
            edges[i] += right[i] + ((next_row[i] - right[i]) & wraps);
        }
    }
    let in_box = word(simd, u32::MAX) >> (int(simd, 32) - pixels.max(1)).cast_unsigned();
    pixels.simd_gt(0).select(!(outside >> (32 - most)) & in_box, word(simd, 0))
}

/// Two numbers in the halves of each lane.
#[cfg_attr(not(debug_assertions), inline(always))]
fn pair<S: Isa>(low: Ints<S>, high: Ints<S>) -> S::i16s {
    (low & 0xffff | high << 16).bitcast()
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn center<S: Isa>(pixel: Ints<S>) -> Ints<S> {
    pixel * SUBPIXELS + SUBPIXELS / 2
}

/// `Speck::address`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn address<S: Isa>(simd: S, x: Ints<S>, y: Ints<S>, tiles_across: usize) -> Words<S> {
    const { assert!(TILE_SIDE == 64 && BLOCK_SIDE == 4 && BLOCKS_ACROSS == 16) };
    let tile = small_product::<S>(y >> 6, int(simd, tiles_across as i32)) + (x >> 6);
    (tile << 12 | (y & 60) << 6 | (x & 60) << 2 | (y & 3) << 2 | x & 3).cast_unsigned()
}

/// Each lane's sum with all the lanes before it.
#[cfg_attr(not(debug_assertions), inline(always))]
fn running_total<S: Isa>(mut values: Words<S>) -> Words<S> {
    values += values.shift_elements_right::<1>(0);
    values += values.shift_elements_right::<2>(0);
    values += values.shift_elements_right::<4>(0);
    values + values.shift_elements_right::<8>(0)
}
