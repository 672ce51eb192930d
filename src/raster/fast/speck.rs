//! Triangles of a few pixels, drawn sixteen at a time in the geometry stage.
//!
//! A block of lanes is wasted on a triangle that covers one of them. Here each lane is a triangle
//! instead, and each step shades the next pixel of all sixteen. The finished fragments, called
//! specks, leave the tile nothing but the depth test.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::chunk::Speck;
use super::cull::{Outlines, ProjectedMesh, TINY_PIXELS};
use super::interpolate::{Attributes, Inputs};
use super::lanes::{Floats, Ints, Lanes, Mask, Words, bits, floats, kernel, scatter, splat, words};
use super::output::{fragment_color, pack};
use super::placed::Placed;
use super::queue::Slot;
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
    slots: [Slot; TINY_PIXELS],
    group: Group,
}

/// The planes and attributes of sixteen triangles.
#[derive(Zeroable)]
#[repr(C, align(64))]
struct Group {
    planes: [[Lanes; 4]; 3],
    uvs: Varying<Lanes, 2>,
    colors: Varying<Lanes, 4>,
    lighted: Lighted,
}

/// The tiny triangles of one item.
pub(super) struct Specks<'a> {
    pub placed: &'a Placed<'a>,
    pub mesh: ProjectedMesh<'a>,
    /// Each of the mesh's triangles' index in the item's geometry.
    pub numbers: &'a [u32],
}

impl Specks<'_> {
    /// Appends the specks of the `tiny` triangles to `out`, which is used up to `ends.last()`. For
    /// each triangle, it appends to `ends` how much of `out` is used after it.
    #[inline(never)]
    pub fn draw<S: Simd>(
        &self,
        simd: S,
        tiny: &[u32],
        scratch: &mut Scratch,
        out: &mut Vec<Speck>,
        ends: &mut Vec<u32>,
    ) {
        kernel!(simd, {
            let (placed, list) = (self.placed, self.placed.context.list);
            let attributes = Attributes::new(placed.program, placed.state);
            let shade = Shade::new(list, placed.program, placed.state);
            let lighter = attributes.lit.then(|| Lighter::new(placed));
            for some in tiny.chunks(16) {
                let (mut numbers, mut triangles) = ([0; 16], [[0; 3]; 16]);
                for lane in 0..16 {
                    let index = some[lane.min(some.len() - 1)] as usize;
                    (numbers[lane], triangles[lane]) =
                        (self.numbers[index], self.mesh.triangles[index]);
                }
                let outlines = self.mesh.outlines(simd, &triangles, &placed.context.viewport);
                let present = Words::from_fn(simd, |lane| lane as u32).simd_lt(some.len() as u32);
                let covered = present.select(coverage(&outlines), Words::splat(simd, 0));
                let Scratch { slots, group } = scratch;
                group.set_planes(&outlines, placed.state.depth.bias.offset);
                let (indices, vertices) = (placed.indices(&numbers), placed.geometry.vertices());
                if !vertices.colors.is_empty() {
                    keep(varying(at_corners(simd, &vertices.colors, &indices)), &mut group.colors);
                }
                if attributes.uvs {
                    keep(varying(at_corners(simd, &vertices.uvs, &indices)), &mut group.uvs);
                }
                if let Some(lighter) = &lighter {
                    let back = outlines.area.simd_gt(0) ^ Mask::splat(simd, placed.item.mirrored);
                    lighter.light(simd, &indices, bits(back), &mut group.lighted);
                }
                let used = self.interpolate(&attributes, group, &outlines, covered, slots);
                shade.run(simd, &mut slots[..used], [0, 0]);

                let counts = covered.count_ones();
                let start = ends.last().copied().unwrap_or(0);
                let group_ends = running_total(counts) + start;
                ends.extend_from_slice(&group_ends.as_slice()[..some.len()]);
                // Lanes without a fragment write to one spare place after the rest.
                let spare = group_ends[15];
                if out.len() <= spare as usize {
                    out.resize(spare as usize + 1, Speck::zeroed());
                }
                let out = &mut out[..];
                let ids = words(simd, &numbers) + placed.item.id(0).0;
                for (k, slot) in (0..).zip(&slots[..used]) {
                    let places = group_ends - counts + k;
                    let color = pack(
                        list.target_space(),
                        fragment_color(
                            simd,
                            slot,
                            placed.program.source,
                            shade.leaves_alpha_at_one(),
                        ),
                    );
                    let fields =
                        [words(simd, &slot.id), floats(simd, &slot.depth).bitcast(), color, ids];
                    let places =
                        places.simd_lt(group_ends).select(places, Words::splat(simd, spare));
                    scatter(
                        fields,
                        #[cfg_attr(not(debug_assertions), inline(always))]
                        |lane, speck| out[places[lane] as usize] = bytemuck::cast(speck),
                    );
                }
            }
        });
    }

    /// Fills a slot for each set bit of `covered`, lowest first, and returns how many it used.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn interpolate<S: Simd>(
        &self,
        attributes: &Attributes,
        group: &Group,
        outlines: &Outlines<S>,
        mut covered: Words<S>,
        slots: &mut [Slot],
    ) -> usize {
        let placed = self.placed;
        let [per_x, per_y, at_origin] = &group.planes;
        let inputs = Inputs {
            planes: [per_x, per_y, at_origin],
            tint: placed.item.color.to_array(),
            colors: (!placed.geometry.vertices().colors.is_empty()).then_some(&group.colors),
            uvs: &group.uvs,
            lit: attributes.lit.then_some(&group.lighted.lit),
            mapped: attributes.mapped.then_some(&group.lighted.mapped),
        };
        let falling = attributes.falling(covered.simd, &inputs);
        let (width, origin) = (outlines.pixels[0], outlines.corners[0].point);
        let per_width = 1.0 / width.to_float::<Floats<S>>();
        let used = covered.count_ones().reduce_max() as usize;
        for slot in &mut slots[..used] {
            let rest = covered & (covered - 1);
            // A power of two's exponent is its bit's index. The sign, which bit 31 sets, is dropped.
            let lowest: Floats<S> = (covered ^ rest).cast_signed().to_float();
            let index = ((lowest.to_bits() >> 23 & 0xff).cast_signed() - 127).max(0);
            let row: Ints<S> = ((index.to_float::<Floats<S>>() + 0.5) * per_width).to_int();
            let (x, y) = (outlines.first[0] + index - row * width, outlines.first[1] + row);
            let at = [(center(x) - origin[0]).to_float(), (center(y) - origin[1]).to_float()];
            attributes.fill(&inputs, at, slot, None);
            (slot.live, slot.falling) = (bits(covered.simd_ne(0)), falling);
            unit(plane(inputs.planes, 0, at)).store_array(&mut slot.depth);
            address(x, y, placed.context.tiles_across).store_array(&mut slot.id);
            covered = rest;
        }
        used
    }
}

impl Group {
    /// `Planes::through`, for each lane.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_planes<S: Simd>(&mut self, outlines: &Outlines<S>, depth_offset: f32) {
        let [a, b, c] = &outlines.corners;
        let (zero, per_area) =
            (splat(a.depth.simd, 0.0), 1.0 / outlines.area.to_float::<Floats<S>>());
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
                ((second[i] - first[i]) * slopes[0] + (third[i] - first[i]) * slopes[1])
                    .store_array(row);
            }
        }
        self.planes[2] = [*(a.depth - depth_offset), *a.inverse_w, *zero, *zero];
    }
}

/// A bit for each covered pixel of each triangle's box, in reading order.
#[cfg_attr(not(debug_assertions), inline(always))]
fn coverage<S: Simd>(outlines: &Outlines<S>) -> Words<S> {
    let Outlines { corners: [a, b, c], area, first, pixels: [width, height], .. } = *outlines;
    let (zero, clockwise) = (Ints::splat(area.simd, 0), area.simd_gt(0));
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
        let value = per_x * (center(first[0]) - from[0]) + per_y * (center(first[1]) - from[1]);
        edges[i] = top_or_left.select(value, value - 1) >> 8;
        (right[i], next_row[i]) = (per_x, per_y - per_x * (width - 1));
    }
    let (pixels, mut covered, mut row_end) = (width * height, zero, width - 1);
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
fn center<S: Simd>(pixel: Ints<S>) -> Ints<S> {
    pixel * SUBPIXELS + SUBPIXELS / 2
}

/// `Speck::address`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn address<S: Simd>(x: Ints<S>, y: Ints<S>, tiles_across: usize) -> Words<S> {
    const { assert!(TILE_SIDE == 64 && BLOCK_SIDE == 4 && BLOCKS_ACROSS == 16) };
    let tile = (y >> 6) * tiles_across as i32 + (x >> 6);
    (tile << 12 | (y & 60) << 6 | (x & 60) << 2 | (y & 3) << 2 | x & 3).cast_unsigned()
}

/// Each lane's sum with all the lanes before it.
#[cfg_attr(not(debug_assertions), inline(always))]
fn running_total<S: Simd>(mut values: Words<S>) -> Words<S> {
    values += values.shift_elements_right::<1>(0);
    values += values.shift_elements_right::<2>(0);
    values += values.shift_elements_right::<4>(0);
    values + values.shift_elements_right::<8>(0)
}
