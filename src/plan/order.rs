//! The order of single triangles: inside a part, and over the frame under a painter's sort.
//!
//! Sorting works on a list of indices, never on a geometry. Every key is made unique by the
//! triangle's place, so an unstable sort, which does not allocate, gives a stable order.

use alloc::vec::Vec;
use core::ops::Range;

use glam::{Affine3, Vec3};

use crate::draw::{DrawList, Geometry, Layer, sort_keys};
use crate::scene::Style;

/// Sorts as the numbers do, from the largest down.
pub(crate) fn descending(value: f32) -> u32 {
    // Adding zero turns -0 into 0. A NaN's sign depends on the processor, so it gets one place.
    match (value + 0.0).to_bits() {
        _ if value.is_nan() => 0,
        negative if negative >> 31 == 1 => negative,
        positive => (u32::MAX >> 1) - positive,
    }
}

/// Where a painter's sort puts the triangles of a model with this style.
pub(super) fn layer(style: &Style) -> Layer {
    match style {
        Style { depth_write: false, .. } => Layer::Background,
        Style { depth_test: false, .. } => Layer::Overlay,
        Style { precise_sort: true, .. } => Layer::Precise,
        _ => Layer::Ordinary,
    }
}

/// The point that a triangle is sorted by.
#[inline]
pub(crate) fn center(geometry: &Geometry, triangle: u32) -> Vec3 {
    let [a, b, c] = geometry.triangles[triangle as usize]
        .map(|corner| Vec3::from(geometry.vertices.positions[corner as usize]));
    (a + b + c) / 3.0
}

#[derive(Clone, Copy, Debug)]
struct Face {
    /// The distance that it is being sorted by.
    depth: f32,
    item: u32,
    triangle: u32,
    layer: Layer,
}

/// What distance a triangle's centre is sorted by.
#[derive(Clone, Copy)]
pub(crate) enum Measure {
    /// Tetra3D's: from the camera's position.
    FromEye,
    /// Jet's: along the camera's axis.
    AlongAxis,
}

/// Triangles that wait for their place in the drawing order.
#[derive(Debug, Default)]
pub(crate) struct Faces {
    faces: Vec<Face>,
    /// Those from here on belong to the part or placement that is being drawn.
    group: usize,
    /// A sort key above an index into `faces`.
    keys: Vec<u64>,
    spare: Vec<Face>,
    /// For each slot of the painter's sort, where its next face goes and whether it is precise.
    slots: Vec<(u32, bool)>,
}

impl Faces {
    pub fn reset(&mut self) {
        self.faces.clear();
        self.group = 0;
    }

    /// Adds an item's triangles to the current group.
    pub fn collect(
        &mut self,
        item: u32,
        triangles: Range<u32>,
        center: impl Fn(u32) -> Vec3,
        to_view: &Affine3,
        measure: Measure,
    ) {
        self.faces.extend(triangles.map(|triangle| {
            let center = to_view.transform_point3(center(triangle));
            let depth = match measure {
                Measure::FromEye => center.length_squared(),
                Measure::AlongAxis => -center.z,
            };
            Face { depth, item, triangle, layer: Layer::Ordinary }
        }));
    }

    /// Sorts the current group stably, farthest first unless `near_first`.
    pub fn sort_group(&mut self, near_first: bool) {
        let (group, flip) = (&mut self.faces[self.group..], if near_first { u32::MAX } else { 0 });
        self.keys.clear();
        self.keys
            .extend((0..).zip(&*group).map(|(at, face)| key(descending(face.depth) ^ flip, at)));
        sort_keys(&mut self.keys);
        self.spare.clear();
        self.spare.extend(self.keys.iter().map(|&key| group[key as u32 as usize]));
        group.copy_from_slice(&self.spare);
    }

    /// Draws the current group next.
    pub fn draw_group(&mut self, list: &mut DrawList) {
        for Face { item, triangle, .. } in self.faces.drain(self.group..) {
            list.push_run(item, triangle..triangle + 1);
        }
    }

    /// Leaves the current group for the painter's sort. With `as_one`, all its triangles count as
    /// being at that distance.
    pub fn hold_group(&mut self, layer: Layer, bias: f32, as_one: Option<f32>) {
        for face in &mut self.faces[self.group..] {
            (face.depth, face.layer) = (as_one.unwrap_or(face.depth) - bias, layer);
        }
        self.group = self.faces.len();
    }

    /// Draws all that was held: the background, the buckets from far to near, and the overlay.
    /// The buckets end at the distance `far`.
    pub fn paint(&mut self, buckets: u32, far: f32, list: &mut DrawList) {
        let slot_of = Self::slot_finder(buckets, list.view.near, far);
        self.slots.clear();
        self.slots.resize(buckets as usize + 2, (0, false));
        for face in &self.faces {
            let (count, precise) = &mut self.slots[slot_of(face)];
            (*count, *precise) = (*count + 1, *precise || face.layer == Layer::Precise);
        }
        let mut start = 0;
        for (next, _) in &mut self.slots {
            start += core::mem::replace(next, start);
        }
        self.keys.clear();
        self.keys.resize(self.faces.len(), 0);
        for (at, face) in (0..).zip(&self.faces) {
            let (next, _) = &mut self.slots[slot_of(face)];
            self.keys[*next as usize] = key(descending(face.depth), at);
            *next += 1;
        }
        let mut start = 0;
        for &(end, precise) in &self.slots {
            if precise {
                sort_keys(&mut self.keys[start..end as usize]);
            }
            start = end as usize;
        }
        for &key in &self.keys {
            let Face { item, triangle, .. } = self.faces[key as u32 as usize];
            list.push_run(item, triangle..triangle + 1);
        }
    }

    /// Slots are in drawing order: the background, then the buckets, then the overlay.
    fn slot_finder(buckets: u32, near: f32, far: f32) -> impl Fn(&Face) -> usize {
        let (near, span) = (f64::from(near), f64::from(far) - f64::from(near));
        move |face| match face.layer {
            Layer::Background => 0,
            Layer::Overlay => buckets as usize + 1,
            Layer::Ordinary | Layer::Precise => {
                let bucket = (f64::from(buckets) * (f64::from(face.depth) - near) / span) as u32;
                (buckets - bucket.min(buckets - 1)) as usize
            }
        }
    }
}

pub(crate) fn key(rank: u32, index: u32) -> u64 {
    u64::from(rank) << 32 | u64::from(index)
}
