//! Triangles of a few pixels, drawn one to a lane in the geometry stage.
//!
//! A strip of lanes is wasted on a triangle that covers one of them. Here each lane is a triangle
//! instead, and each step shades the next pixel of them all. The finished fragments, called
//! specks, leave the tile nothing but the depth test.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::chunk::Speck;
use super::cull::{Outlines, Survivors, TINY_PIXELS};
use super::interpolate::{Attributes, Inputs};
use super::lanes::{
    Floats, Ints, Isa, Lanes, Mask, Words, bits, int, kernel, lane_numbers, put, scatter, splat,
    word, words,
};
use super::output::{pack, shaded_color};
use super::placed::Placed;
use super::queue::{CAPACITY, Head, Rows, Slot};
use super::shade::Shade;
use super::vertex_light::{Lighted, Lighter, at_corners, keep};
use crate::raster::frame::{BLOCK_SIDE, BLOCKS_ACROSS, TILE_SIDE};
use crate::raster::shading::interpolate::{Varying, plane, varying};
use crate::raster::shading::number::unit;
use crate::raster::triangle::SUBPIXELS;

/// One thread's reused buffers.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Scratch {
    /// Slot k holds each triangle's kth fragment. Its `id` row holds their addresses.
    rows: Rows,
    group: Group,
    heads: [Head; TINY_PIXELS],
}

const _: () = assert!(TINY_PIXELS * 16 <= CAPACITY);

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
        kernel!(simd, {
            let (placed, list) = (self.placed, self.placed.context.list);
            let attributes = Attributes::new(placed.program, placed.state, [0; 2]);
            let shade = Shade::new(list, placed.program, placed.state);
            let (source, alpha_is_one) = (placed.program.source, shade.leaves_alpha_at_one());
            let tint = placed.item.color.to_array();
            let lighter = attributes.lit.then(|| Lighter::new(placed));
            let (triangles, vertices) = (placed.geometry.triangles(), placed.geometry.vertices());
            let (mut numbers, mut indices) = ([0; 16], [[0; 16]; 3]);
            let (first, mut end) = (ends.len(), ends.last().copied().unwrap_or(0));
            ends.resize(first + self.survivors.tiny().len() + S::LANES, 0);
            for (number, some) in self.survivors.tiny().chunks(S::LANES).enumerate() {
                // Spare lanes keep the triangles of the group before.
                for (lane, &index) in some.iter().enumerate() {
                    numbers[lane] = self.numbers[index as usize];
                    [indices[0][lane], indices[1][lane], indices[2][lane]] =
                        triangles[numbers[lane] as usize];
                }
                let outlines =
                    self.survivors.tiny_outlines(simd, number * S::LANES, &placed.context.viewport);
                let covered =
                    coverage(simd, &outlines, lane_numbers(simd).simd_lt(some.len() as u32));
                let Scratch { rows, group, heads } = scratch;
                group.set_planes(simd, &outlines, placed.state.depth.bias.offset);
                if !vertices.colors.is_empty() {
                    keep::<S, _>(
                        varying(at_corners(simd, &vertices.colors, &indices)),
                        &mut group.colors,
                    );
                }
                if attributes.uvs {
                    keep::<S, _>(
                        varying(at_corners(simd, &vertices.uvs, &indices)),
                        &mut group.uvs,
                    );
                }
                if let Some(lighter) = &lighter {
                    let back =
                        outlines.area.simd_gt(0) ^ Mask::<S>::splat(simd, placed.item.mirrored);
                    lighter.light(simd, &indices, bits(back), &mut group.lighted);
                }
                let counts = covered.count_ones();
                let heads = &mut heads[..counts.reduce_max() as usize];
                self.interpolate((&attributes, &tint), group, &outlines, covered, heads, rows);
                shade.run(simd, heads, rows, [0, 0]);

                let group_ends = running_total::<S>(counts) + end;
                put(group_ends, &mut ends[first + number * S::LANES..]);
                // Lanes without a fragment write to one spare place after the rest.
                end = group_ends[S::LANES - 1];
                if out.len() <= end as usize {
                    out.resize(end as usize + 1, Speck::zeroed());
                }
                let out = &mut out[..];
                let ids = words(simd, &numbers) + placed.item.id(0).0;
                for index in 0..heads.len() {
                    let (slot, places) = (Slot { simd, index }, group_ends - counts + index as u32);
                    let color = source.color(shaded_color(slot, rows, alpha_is_one));
                    let (color, depth) =
                        (pack::<S>(list.target_space(), color), slot.floats(&rows.depth));
                    let places = places.simd_lt(group_ends).select(places, word(simd, end));
                    scatter(
                        simd,
                        [slot.words(&rows.id), depth.bitcast(), color, ids],
                        #[cfg_attr(not(debug_assertions), inline(always))]
                        |lane, speck| out[places[lane] as usize] = bytemuck::cast(speck),
                    );
                }
            }
        });
    }

    /// Fills a slot for each set bit of `covered`, lowest first.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn interpolate<S: Isa>(
        &self,
        (attributes, tint): (&Attributes, &[f32; 4]),
        group: &Group,
        outlines: &Outlines<S>,
        mut covered: Words<S>,
        heads: &mut [Head],
        rows: &mut Rows,
    ) {
        let (placed, simd) = (self.placed, covered.token());
        let [per_x, per_y, at_origin] = &group.planes;
        let inputs = Inputs {
            planes: [per_x, per_y, at_origin],
            tint,
            colors: (!placed.geometry.vertices().colors.is_empty()).then_some(&group.colors),
            uvs: &group.uvs,
            lit: attributes.lit.then_some(&group.lighted.lit),
            mapped: attributes.mapped.then_some(&group.lighted.mapped),
        };
        let (width, origin) = (outlines.pixels[0], outlines.corners[0].point);
        let per_width = splat(simd, 1.0) / width.to_float::<Floats<S>>();
        for (index, head) in heads.iter_mut().enumerate() {
            let slot = Slot { simd, index };
            let rest = covered & (covered - 1);
            // A power of two's exponent is its bit's index. The sign, which bit 31 sets, is dropped.
            let lowest: Floats<S> = (covered ^ rest).cast_signed().to_float();
            let index = ((lowest.to_bits() >> 23 & 0xff).cast_signed() - 127).max(0);
            let row: Ints<S> = ((index.to_float::<Floats<S>>() + 0.5) * per_width).to_int();
            let (x, y) = (outlines.first[0] + index - row * width, outlines.first[1] + row);
            let at =
                [(center::<S>(x) - origin[0]).to_float(), (center::<S>(y) - origin[1]).to_float()];
            attributes.fill(slot, &inputs, at, rows, None);
            head.live = bits(covered.simd_ne(0));
            slot.put(unit(plane::<Floats<S>, _>(inputs.planes, 0, at)), &mut rows.depth);
            slot.put(address::<S>(x, y, placed.context.tiles_across), &mut rows.id);
            covered = rest;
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

/// A bit for each covered pixel of each `present` triangle's box, in reading order.
#[cfg_attr(not(debug_assertions), inline(always))]
fn coverage<S: Isa>(simd: S, outlines: &Outlines<S>, present: Mask<S>) -> Words<S> {
    let Outlines { corners: [a, b, c], area, first, pixels: [width, height], .. } = *outlines;
    let (zero, clockwise) = (int(simd, 0), area.simd_gt(0));
    let second =
        [clockwise.select(b.point[0], c.point[0]), clockwise.select(b.point[1], c.point[1])];
    let third =
        [clockwise.select(c.point[0], b.point[0]), clockwise.select(c.point[1], b.point[1])];
    let points = [a.point, second, third];
    let (mut edges, mut right, mut next_row) = ([zero; 3], [zero; 3], [zero; 3]);
    for i in 0..3 {
        let (from, to) = (points[i], points[(i + 1) % 3]);
        let (per_x, per_y) = (from[1] - to[1], to[0] - from[0]);
        let top_or_left = per_x.simd_gt(0) | per_x.simd_eq(0) & per_y.simd_gt(0);
        let value =
            per_x * (center::<S>(first[0]) - from[0]) + per_y * (center::<S>(first[1]) - from[1]);
        edges[i] = top_or_left.select(value, value - 1) >> 8;
        (right[i], next_row[i]) = (per_x, per_y - per_x * (width - 1));
    }
    let (pixels, mut covered, mut row_end) =
        (present.select(width * height, zero), zero, width - 1);
    for index in 0..pixels.reduce_max() {
        let inside = (edges[0] | edges[1] | edges[2]).simd_ge(0) & pixels.simd_gt(index);
        covered = inside.select(covered | 1 << index, covered);
        let wraps = row_end.simd_eq(index);
        row_end = wraps.select(row_end + width, row_end);
        for i in 0..3 {
            edges[i] += wraps.select(next_row[i], right[i]);
        }
    }
    covered.cast_unsigned()
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn center<S: Isa>(pixel: Ints<S>) -> Ints<S> {
    pixel * SUBPIXELS + SUBPIXELS / 2
}

/// `Speck::address`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn address<S: Isa>(x: Ints<S>, y: Ints<S>, tiles_across: usize) -> Words<S> {
    const { assert!(TILE_SIDE == 64 && BLOCK_SIDE == 4 && BLOCKS_ACROSS == 16) };
    let tile = (y >> 6) * tiles_across as i32 + (x >> 6);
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
