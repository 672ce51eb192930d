//! Vertices as integers, converted once for each geometry.
//!
//! They are little-endian bytes, so that a baked scene's can be read where they lie in flash.

use alloc::collections::{BTreeMap, btree_map::Entry};
use alloc::vec::Vec;
use core::ops::Range;

use super::number::{Each, ONE, Vector, dot, each_index, exponent_above_all, quantise, unit};
use super::rgb565::Rgba;
use crate::draw::{Geometry, Vertices};
use crate::{Arc, Weak};

/// Quantised positions lie within ±2^29.
pub(super) const POSITION_BITS: i32 = 29;

/// A value that no format here can hold.
pub(super) struct Unfit {
    pub what: &'static str,
    pub vertex: u32,
}

/// The fraction bits of a mesh's attributes: as many as each one's largest value leaves room for.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Formats {
    pub position: i32,
    /// From 12 to 24.
    pub uv: i32,
    /// From 7 to 14.
    pub color: i32,
}

/// Three vertices for each triangle.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Indices<'a> {
    Native(&'a [[u32; 3]]),
    Short(&'a [[u8; 6]]),
    Long(&'a [[u8; 12]]),
}

/// Some of a geometry's vertices, and all its triangles. An absent attribute is empty.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mesh<'a> {
    /// The geometry's index of the first vertex here.
    pub first: u32,
    pub formats: Formats,
    pub positions: &'a [[u8; 12]],
    /// How many vertices back each position has a twin, or 0. A cube's 24 vertices are 8 points.
    pub twins: &'a [u8],
    /// About unit length, in Q14.
    pub normals: &'a [[u8; 6]],
    pub uvs: &'a [[u8; 8]],
    pub colors: &'a [[u8; 8]],
    pub indices: Indices<'a>,
}

#[inline(always)]
fn words<const B: usize, const N: usize>(bytes: &[u8; B]) -> [i32; N] {
    each_index(
        #[inline(always)]
        |at| i32::from_le_bytes(bytes.as_chunks().0[at]),
    )
}

#[inline(always)]
fn halves<const B: usize, const N: usize>(bytes: &[u8; B]) -> [i32; N] {
    each_index(
        #[inline(always)]
        |at| i16::from_le_bytes(bytes.as_chunks().0[at]).into(),
    )
}

impl Mesh<'_> {
    /// Whether every value is within what the arithmetic takes for granted.
    pub(crate) fn is_sound(&self) -> bool {
        let Formats { position, uv, color } = self.formats;
        let count = self.positions.len();
        let within = |bytes: &[u8], bits: i32| {
            let mut values = bytes.as_chunks().0.iter().map(|&word| i32::from_le_bytes(word));
            values.all(|value| value.unsigned_abs() < 1 << bits)
        };
        (POSITION_BITS - 128..=POSITION_BITS + 126).contains(&position)
            && (12..=24).contains(&uv)
            && (7..=14).contains(&color)
            && self.twins.len() == count
            && [self.normals.len(), self.uvs.len(), self.colors.len()]
                .iter()
                .all(|&length| length == 0 || length == count)
            && within(self.positions.as_flattened(), POSITION_BITS)
            && within(self.uvs.as_flattened(), 30)
    }

    pub(crate) fn triangle_count(&self) -> usize {
        match self.indices {
            Indices::Native(all) => all.len(),
            Indices::Short(all) => all.len(),
            Indices::Long(all) => all.len(),
        }
    }

    #[inline(always)]
    pub(crate) fn triangle(&self, index: u32) -> [u32; 3] {
        match self.indices {
            Indices::Native(all) => all[index as usize],
            Indices::Short(all) => halves(&all[index as usize]).each(|at| (at as u16).into()),
            Indices::Long(all) => words(&all[index as usize]).each(|at| at as u32),
        }
    }

    /// Fills `results` with a function of each position in a range, which twins share.
    #[inline(always)]
    pub(super) fn map_positions<T: Copy + Default>(
        &self,
        vertices: &Range<u32>,
        results: &mut Vec<T>,
        f: impl Fn(Vector) -> T,
    ) {
        let places = self.place(vertices.start)..self.place(vertices.end);
        results.reserve_exact(places.len().saturating_sub(results.len()));
        results.resize(results.len().max(places.len()), T::default());
        let sources = self.positions[places.clone()].iter().zip(&self.twins[places]);
        for (index, (position, &back)) in sources.enumerate() {
            match index.checked_sub(back.into()) {
                Some(twin) if back > 0 => results[index] = results[twin],
                _ => results[index] = f(words(position)),
            }
        }
    }

    #[inline(always)]
    pub(crate) fn position(&self, vertex: u32) -> Vector {
        words(&self.positions[self.place(vertex)])
    }

    #[inline(always)]
    pub(super) fn normal(&self, vertex: u32) -> Option<Vector> {
        self.normals.get(self.place(vertex)).map(halves)
    }

    #[inline(always)]
    pub(super) fn uv(&self, vertex: u32) -> [i32; 2] {
        self.uvs.get(self.place(vertex)).map_or([0; 2], words)
    }

    #[inline(always)]
    pub(super) fn has_colors(&self) -> bool {
        !self.colors.is_empty()
    }

    #[inline]
    pub(super) fn color(&self, vertex: u32) -> Rgba {
        let widen = |color| halves(color).each(|value| value << (16 - self.formats.color));
        self.colors.get(self.place(vertex)).map_or([ONE; 4], widen)
    }

    #[inline(always)]
    fn place(&self, vertex: u32) -> usize {
        (vertex - self.first) as usize
    }
}

/// A [`Mesh`]'s vertices on the heap.
#[derive(Default)]
pub(super) struct Quantised {
    first: u32,
    formats: Formats,
    positions: Vec<[u8; 4]>,
    twins: Vec<u8>,
    normals: Vec<[u8; 2]>,
    uvs: Vec<[u8; 4]>,
    colors: Vec<[u8; 2]>,
}

impl Quantised {
    pub(super) fn with<'a>(&'a self, indices: Indices<'a>) -> Mesh<'a> {
        Mesh {
            first: self.first,
            formats: self.formats,
            positions: self.positions.as_flattened().as_chunks().0,
            twins: &self.twins,
            normals: self.normals.as_flattened().as_chunks().0,
            uvs: self.uvs.as_flattened().as_chunks().0,
            colors: self.colors.as_flattened().as_chunks().0,
            indices,
        }
    }

    fn fill(&mut self, all: &Vertices, range: Range<u32>, positions: Limits) -> Result<(), Unfit> {
        const UVS: Limits =
            Limits { least: 6, most: 18, what: "texture coordinates beyond ±262,144" };
        const COLORS: Limits = Limits { least: 1, most: 8, what: "a vertex colour beyond ±256" };
        let formats = Formats {
            position: POSITION_BITS - positions.exponent(&all.positions, &range)?,
            uv: 30 - UVS.exponent(&all.uvs, &range)?,
            color: 15 - COLORS.exponent(&all.colors, &range)?,
        };
        (self.first, self.formats) = (range.start, formats);
        refill(&mut self.positions, part(&all.positions, &range), |position| {
            position.each(|value| quantise(value, formats.position).to_le_bytes())
        });
        self.twins.clear();
        self.twins.resize(range.len(), 0);
        refill(&mut self.uvs, part(&all.uvs, &range), |uv| {
            uv.each(|value| quantise(value, formats.uv).to_le_bytes())
        });
        let half = |value: i32| (value.min(i16::MAX.into()) as i16).to_le_bytes();
        refill(&mut self.colors, part(&all.colors, &range), |color| {
            color.each(|value| half(quantise(value, formats.color)))
        });
        refill(&mut self.normals, part(&all.normals, &range), |normal| q14(normal).each(half));
        Ok(())
    }

    fn find_twins(&mut self) {
        const REACH: usize = 24;
        let positions = self.positions.as_chunks::<3>().0;
        for (place, (twin, position)) in self.twins.iter_mut().zip(positions).enumerate() {
            let mut earlier = positions[place.saturating_sub(REACH)..place].iter().rev();
            *twin = earlier.position(|other| other == position).map_or(0, |back| back as u8 + 1);
        }
    }
}

/// A normal of any length at unit length. One that is in Jet's Q10 and within 1% of that is kept
/// as it is, since Jet lights it so.
fn q14(normal: [f32; 3]) -> Vector {
    let fine = normal.each(|value| quantise(value, 24));
    let near_unit = (dot(fine, fine) >> 32).abs_diff(1 << 16) < 1300;
    if near_unit && fine.iter().all(|value| value.trailing_zeros() >= 14) {
        return fine.each(|value| value >> 10);
    }
    let bits = POSITION_BITS - exponent_above_all(&[normal]);
    unit(normal.each(|value| quantise(value, bits))).each(|value| (value + 2) >> 2)
}

/// The powers of two that an attribute's format may reach.
struct Limits {
    least: i32,
    most: i32,
    what: &'static str,
}

impl Limits {
    fn exponent<const N: usize>(&self, all: &[[f32; N]], range: &Range<u32>) -> Result<i32, Unfit> {
        let values = part(all, range);
        let exponent = exponent_above_all(values);
        if exponent <= self.most {
            return Ok(exponent.max(self.least));
        }
        let fitting = values.iter().take_while(|&&value| exponent_above_all(&[value]) <= self.most);
        Err(Unfit { what: self.what, vertex: range.start + fitting.count() as u32 })
    }
}

/// An absent attribute has no values in any range.
fn part<'a, T>(all: &'a [T], range: &Range<u32>) -> &'a [T] {
    all.get(range.start as usize..range.end as usize).unwrap_or_default()
}

fn refill<T: Copy, U, const N: usize>(
    target: &mut Vec<U>,
    source: &[T],
    convert: impl Fn(T) -> [U; N],
) {
    target.clear();
    target.reserve_exact(source.len() * N);
    source.iter().for_each(|&value| target.extend(convert(value)));
}

/// The meshes of the geometries drawn so far. Each lasts as long as its geometry.
#[derive(Default)]
pub(crate) struct MeshCache {
    /// By the geometry's address, which the weak pointer keeps from being used again.
    meshes: BTreeMap<usize, (Weak<Geometry>, Quantised)>,
    sprites: Quantised,
}

impl MeshCache {
    pub(super) fn forget_dropped(&mut self) {
        self.meshes.retain(|_, (geometry, _)| geometry.strong_count() > 0);
    }

    pub(super) fn get(&mut self, geometry: &Arc<Geometry>) -> Result<&Quantised, Unfit> {
        match self.meshes.entry(Arc::as_ptr(geometry).addr()) {
            Entry::Occupied(entry) => Ok(&entry.into_mut().1),
            Entry::Vacant(entry) => {
                let (vertices, mut mesh) = (geometry.vertices(), Quantised::default());
                let any_size =
                    Limits { least: -126, most: 128, what: "a position that is not finite" };
                mesh.fill(vertices, 0..vertices.positions.len() as u32, any_size)?;
                mesh.find_twins();
                Ok(&entry.insert((Arc::downgrade(geometry), mesh)).1)
            }
        }
    }

    /// Some of this frame's sprite vertices, which last until the next call.
    pub(super) fn sprites(
        &mut self,
        all: &Vertices,
        range: Range<u32>,
    ) -> Result<&Quantised, Unfit> {
        // One format for any batch on the screen, so that batching cannot change a rounding.
        let what = "a corner more than 2,097,152 pixels from the origin";
        self.sprites.fill(all, range, Limits { least: 14, most: 21, what })?;
        Ok(&self.sprites)
    }
}
