//! The light, fog and map attributes of the triangles that survive culling, one to a lane.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::chunk::Chunk;
use super::lanes::{Floats, Isa, Lanes, gather, kernel, mask, put, splat};
use super::placed::Placed;
use super::record::Mapped;
use crate::raster::shading::corners::{Corners, Lit, normal_map};
use crate::raster::shading::interpolate::{Varying, varying};
use crate::raster::shading::number::Vector;

/// The three vertex indices of each lane's triangle.
pub(super) type Indices = [[u32; 3]; 16];

/// The attributes of each lane's triangle.
#[derive(Zeroable)]
pub(super) struct Lighted {
    pub lit: Lit<Lanes>,
    pub mapped: Mapped<Lanes>,
}

/// Lights the triangles of one item.
pub(super) struct Lighter<'a> {
    placed: &'a Placed<'a>,
    corners: Corners<'a>,
}

impl<'a> Lighter<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(placed: &'a Placed<'a>) -> Self {
        Self { placed, corners: Corners::new(placed.context.list, placed.item) }
    }

    /// Appends the records of the chunk's surfaces from `first` on, and points those at them.
    pub fn light_records<S: Isa>(
        &self,
        simd: S,
        chunk: &mut Chunk,
        first: usize,
        group: &mut Lighted,
    ) {
        let Placed { item, program, .. } = *self.placed;
        for some in chunk.surfaces[first..].chunks_mut(S::LANES) {
            let (mut numbers, mut back) = ([item.triangles.start; 16], 0);
            for (lane, (number, triangle)) in numbers.iter_mut().zip(some.iter()).enumerate() {
                *number += triangle.id - item.first_id;
                back |= u16::from(!triangle.front) << lane;
            }
            let mut indices = Indices::default();
            self.placed.find_indices::<S>(&numbers, &mut indices);
            self.light(simd, &indices, back, group);
            let Lighted { lit, mapped } = &*group;
            for (lane, triangle) in (0..16).zip(some) {
                (triangle.lit, triangle.mapped) =
                    (chunk.lit.len() as u16, chunk.mapped.len() as u16);
                chunk.lit.push(Lit {
                    light: take(&lit.light, lane),
                    position: take(&lit.position, lane),
                });
                if program.is_mapped() {
                    let mut own =
                        Mapped { tangent: take(&mapped.tangent, lane), ..Zeroable::zeroed() };
                    (0..program.more_sets.len())
                        .for_each(|i| own.uvs[i] = take(&mapped.uvs[i], lane));
                    chunk.mapped.push(own);
                }
            }
        }
    }

    /// Lights each lane's triangle. Those in `back` show their backs.
    #[inline(never)]
    pub fn light<S: Isa>(&self, simd: S, indices: &Indices, back: u16, out: &mut Lighted) {
        kernel!(simd, {
            let Placed { geometry, state, program, .. } = *self.placed;
            let (vertices, mut normals) = (geometry.vertices(), None);
            if self.corners.is_smooth() {
                normals = Some(vectors(simd, &vertices.normals, indices));
            }
            let positions = vectors(simd, &vertices.positions, indices);
            let placed = self.corners.place(positions, normals, mask(simd, back));
            let Lit { light, position } = self.corners.light(&placed);
            keep::<S, _>(light, &mut out.lit.light);
            keep::<S, _>(position, &mut out.lit.position);
            for (&set, uvs) in program.more_sets.iter().zip(&mut out.mapped.uvs) {
                keep::<S, _>(varying(at_corners(simd, geometry.uv_set(set), indices)), uvs);
            }
            let tangents = match (normal_map(state), geometry.tangents()) {
                (None, _) => return,
                (Some(map), []) => {
                    let uvs = varying(at_corners(simd, geometry.uv_set(map.uv_set), indices));
                    placed.derived_tangents(map, &uvs)
                }
                (Some(_), given) => {
                    self.corners.given_tangents(&placed, at_corners(simd, given, indices))
                }
            };
            keep::<S, _>(tangents, &mut out.mapped.tangent);
        });
    }
}

/// An attribute at the corners of each lane's triangle. One that is absent is zero.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn at_corners<S: Isa, const N: usize>(
    simd: S,
    values: &[[f32; N]],
    indices: &Indices,
) -> [[Floats<S>; N]; 3] {
    let mut corners = [[splat(simd, 0.0); N]; 3];
    if values.is_empty() {
        return corners;
    }
    for (which, corner) in corners.iter_mut().enumerate() {
        let fields = gather(
            simd,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |lane| {
                let mut record = [0; 4];
                record[..N]
                    .copy_from_slice(bytemuck::cast_slice(&values[indices[lane][which] as usize]));
                record
            },
        );
        for (part, field) in corner.iter_mut().zip(fields) {
            *part = field.bitcast();
        }
    }
    corners
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn vectors<S: Isa>(simd: S, values: &[[f32; 3]], indices: &Indices) -> [Vector<Floats<S>>; 3] {
    let [a, b, c] = at_corners(simd, values, indices);
    [Vector(a), Vector(b), Vector(c)]
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn keep<S: Isa, const N: usize>(
    values: Varying<Floats<S>, N>,
    out: &mut Varying<Lanes, N>,
) {
    for (&value, lanes) in values.as_flattened().iter().zip(out.as_flattened_mut()) {
        put(value, lanes);
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn take<const N: usize>(group: &Varying<Lanes, N>, lane: usize) -> Varying<f32, N> {
    let mut values = [[0.0; N]; 3];
    for (value, row) in values.as_flattened_mut().iter_mut().zip(group.as_flattened()) {
        *value = row[lane];
    }
    values
}
