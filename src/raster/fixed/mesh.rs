//! Vertices as integers, converted once for each geometry.

use alloc::collections::{BTreeMap, btree_map::Entry};
use alloc::vec::Vec;
use core::ops::Range;

use super::number::{Each, ONE, Vector, exponent_above_all, quantise, unit};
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

/// Some of a geometry's vertices. Each attribute has as many fraction bits as its largest value
/// leaves room for. Indices stay in the geometry.
#[derive(Default)]
pub(super) struct Mesh {
    /// The geometry's index of the first vertex here.
    first: u32,
    positions: Vec<Vector>,
    /// How many vertices back each position has a twin, or 0. A cube's 24 vertices are 8 points.
    twins: Vec<u8>,
    /// Unit length, in Q14.
    normals: Vec<[i16; 3]>,
    uvs: Vec<[i32; 2]>,
    colors: Vec<[i16; 4]>,
    pub position_bits: i32,
    /// From 12 to 24.
    pub uv_bits: i32,
    /// From 7 to 14.
    color_bits: i32,
}

impl Mesh {
    /// Takes the vertices of this frame's sprites, and keeps its storage.
    pub(super) fn fill_with_sprites(
        &mut self,
        all: &Vertices,
        range: Range<u32>,
    ) -> Result<(), Unfit> {
        // One format for any batch on the screen, so that batching cannot change a rounding.
        let what = "a corner more than 2,097,152 pixels from the origin";
        self.fill(all, range, Limits { least: 14, most: 21, what })
    }

    fn fill(&mut self, all: &Vertices, range: Range<u32>, positions: Limits) -> Result<(), Unfit> {
        const UVS: Limits =
            Limits { least: 6, most: 18, what: "texture coordinates beyond ±262,144" };
        const COLORS: Limits = Limits { least: 1, most: 8, what: "a vertex colour beyond ±256" };
        self.first = range.start;
        self.position_bits = POSITION_BITS - positions.exponent(&all.positions, &range)?;
        self.uv_bits = 30 - UVS.exponent(&all.uvs, &range)?;
        self.color_bits = 15 - COLORS.exponent(&all.colors, &range)?;
        refill(&mut self.positions, part(&all.positions, &range), |position| {
            position.each(|value| quantise(value, self.position_bits))
        });
        self.twins.clear();
        self.twins.resize(self.positions.len(), 0);
        refill(&mut self.uvs, part(&all.uvs, &range), |uv| {
            uv.each(|value| quantise(value, self.uv_bits))
        });
        refill(&mut self.colors, part(&all.colors, &range), |color| {
            color.each(|value| quantise(value, self.color_bits).min(i16::MAX.into()) as i16)
        });
        refill(&mut self.normals, part(&all.normals, &range), |normal| {
            let bits = POSITION_BITS - exponent_above_all(&[normal]);
            unit(normal.each(|value| quantise(value, bits))).each(|value| ((value + 2) >> 2) as i16)
        });
        Ok(())
    }

    fn find_twins(&mut self) {
        const REACH: usize = 24;
        for (place, (twin, position)) in self.twins.iter_mut().zip(&self.positions).enumerate() {
            let mut earlier = self.positions[place.saturating_sub(REACH)..place].iter().rev();
            *twin = earlier.position(|other| other == position).map_or(0, |back| back as u8 + 1);
        }
    }

    /// Fills `results` with a function of each position in a range, which twins share.
    #[inline]
    pub(super) fn map_positions<T: Copy + Default>(
        &self,
        vertices: &Range<u32>,
        results: &mut Vec<T>,
        f: impl Fn(Vector) -> T,
    ) {
        let places = self.place(vertices.start)..self.place(vertices.end);
        results.resize(results.len().max(places.len()), T::default());
        let sources = self.positions[places.clone()].iter().zip(&self.twins[places]);
        for (index, (&position, &back)) in sources.enumerate() {
            match index.checked_sub(back.into()) {
                Some(twin) if back > 0 => results[index] = results[twin],
                _ => results[index] = f(position),
            }
        }
    }

    #[inline]
    pub(super) fn position(&self, vertex: u32) -> Vector {
        self.positions[self.place(vertex)]
    }

    #[inline]
    pub(super) fn normal(&self, vertex: u32) -> Option<Vector> {
        self.normals.get(self.place(vertex)).map(|normal| normal.each(i32::from))
    }

    #[inline]
    pub(super) fn uv(&self, vertex: u32) -> [i32; 2] {
        self.uvs.get(self.place(vertex)).copied().unwrap_or_default()
    }

    #[inline]
    pub(super) fn has_colors(&self) -> bool {
        !self.colors.is_empty()
    }

    #[inline]
    pub(super) fn color(&self, vertex: u32) -> Rgba {
        let widen =
            |color: &[i16; 4]| color.each(|value| i32::from(value) << (16 - self.color_bits));
        self.colors.get(self.place(vertex)).map_or([ONE; 4], widen)
    }

    fn place(&self, vertex: u32) -> usize {
        (vertex - self.first) as usize
    }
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

fn refill<T: Copy, U>(target: &mut Vec<U>, source: &[T], convert: impl Fn(T) -> U) {
    target.clear();
    target.extend(source.iter().copied().map(convert));
}

/// The meshes of the geometries drawn so far. Each lasts as long as its geometry.
#[derive(Default)]
pub(super) struct MeshCache {
    /// By the geometry's address, which the weak pointer keeps from being used again.
    meshes: BTreeMap<usize, (Weak<Geometry>, Mesh)>,
}

impl MeshCache {
    pub(super) fn forget_dropped(&mut self) {
        self.meshes.retain(|_, (geometry, _)| geometry.strong_count() > 0);
    }

    pub(super) fn get(&mut self, geometry: &Arc<Geometry>) -> Result<&Mesh, Unfit> {
        match self.meshes.entry(Arc::as_ptr(geometry).addr()) {
            Entry::Occupied(entry) => Ok(&entry.into_mut().1),
            Entry::Vacant(entry) => {
                let (vertices, mut mesh) = (geometry.vertices(), Mesh::default());
                let any_size =
                    Limits { least: -126, most: 128, what: "a position that is not finite" };
                mesh.fill(vertices, 0..vertices.positions.len() as u32, any_size)?;
                mesh.find_twins();
                Ok(&entry.insert((Arc::downgrade(geometry), mesh)).1)
            }
        }
    }
}
