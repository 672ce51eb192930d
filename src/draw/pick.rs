//! From a triangle in the draw list back to what the user made.

use alloc::{collections::BTreeSet, vec::Vec};

use glam::{DVec3, Vec3};

use super::{DrawList, Item, Name, Projection, Space, Topology, TriangleId};

/// Where a triangle came from. For merged and batched geometry it names the source model.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Provenance {
    /// The model, the owner of a placement, or the sprite node.
    pub object: Name,
    /// The mesh, prototype or chosen level of detail. `None` for a sprite node.
    pub mesh: Option<Name>,
    /// The placement's index in its owner. `None` for ordinary geometry.
    pub instance: Option<u32>,
    /// The triangle's original index, counted through all the mesh's parts.
    pub triangle: u32,
    /// An index into [`DrawList::calls`].
    pub draw_call: u32,
}

/// What is drawn at a pixel.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// The triangle that is seen.
    pub source: Provenance,
    /// Its distance along the camera's axis at the pixel's centre. `None` for a sprite node.
    pub distance: Option<f32>,
}

impl DrawList {
    /// The item that an id belongs to, and the triangle's index in that item's geometry.
    pub(crate) fn locate(&self, id: TriangleId) -> Option<(&Item, u32)> {
        let after = self.items.partition_point(|item| item.first_id <= id.0);
        let item = &self.items[after.checked_sub(1)?];
        let triangle = item.triangles.start.checked_add(id.0 - item.first_id)?;
        item.triangles.contains(&triangle).then_some((item, triangle))
    }

    /// Where the triangle with this id came from.
    pub fn provenance(&self, id: TriangleId) -> Option<Provenance> {
        self.locate(id).map(|(item, triangle)| self.provenance_in(item, triangle))
    }

    /// Describes the triangle that a frame of this list holds at pixel (x, y).
    pub fn pick(&self, id: TriangleId, x: u32, y: u32) -> Option<Pick> {
        let (item, triangle) = self.locate(id)?;
        let in_world = self.state(item).space == Space::World;
        Some(Pick {
            source: self.provenance_in(item, triangle),
            distance: in_world.then(|| self.distance_at(item, triangle, x, y)),
        })
    }

    /// The source models or sprite nodes of each call, each once, in drawing order.
    pub fn objects_by_call(&self) -> Vec<Vec<Name>> {
        let mut objects = alloc::vec![Vec::new(); self.calls.len()];
        let mut seen = BTreeSet::new();
        for run in &self.runs {
            let item = &self.items[run.item as usize];
            let origins = &self.geometry(item).origins;
            let first = origins.partition_point(|origin| origin.start <= run.triangles.start);
            let later = origins[first..].iter().take_while(|o| o.start < run.triangles.end);
            let opening = match first.checked_sub(1) {
                Some(origin) => &origins[origin].object,
                None => &self.sources[item.source as usize].object,
            };
            for name in core::iter::once(opening).chain(later.map(|origin| &origin.object)) {
                if seen.insert((item.call, name)) {
                    objects[item.call as usize].push(name.clone());
                }
            }
        }
        objects
    }

    fn provenance_in(&self, item: &Item, triangle: u32) -> Provenance {
        let origins = &self.geometry(item).origins;
        let after = origins.partition_point(|origin| origin.start <= triangle);
        if let Some(origin) = origins[..after].last() {
            return Provenance {
                object: origin.object.clone(),
                mesh: Some(origin.mesh.clone()),
                instance: origin.instance,
                triangle: origin.first_triangle + (triangle - origin.start),
                draw_call: item.call,
            };
        }
        let source = &self.sources[item.source as usize];
        Provenance {
            object: source.object.clone(),
            mesh: source.mesh.clone(),
            instance: u32::try_from(item.instance).ok(),
            triangle: triangle.wrapping_add(source.triangle_offset),
            draw_call: item.call,
        }
    }

    /// Meets the pixel's ray with the triangle's plane, so it needs no depth buffer.
    fn distance_at(&self, item: &Item, triangle: u32, x: u32, y: u32) -> f32 {
        let geometry = self.geometry(item);
        let to_view = self.view.world_to_view.as_daffine3() * item.transform.as_daffine3();
        let [a, b, c] = geometry.triangles[triangle as usize].map(|index| {
            let position = Vec3::from(geometry.vertices.positions[index as usize]);
            to_view.transform_point3(position.as_dvec3())
        });
        let lens = self.view.view_to_clip(self.size).as_dmat4();
        let ndc = |pixel: u32, side: u32| (2.0 * f64::from(pixel) + 1.0) / f64::from(side) - 1.0;
        let across = DVec3::new(
            ndc(x, self.size.width()) / lens.x_axis.x,
            -ndc(y, self.size.height()) / lens.y_axis.y,
            0.0,
        );
        let (start, step) = match self.view.projection {
            Projection::Perspective { .. } => (DVec3::ZERO, across + DVec3::NEG_Z),
            Projection::Orthographic { .. } => (across, DVec3::NEG_Z),
        };
        let normal = match self.state(item).topology {
            Topology::Triangles => (b - a).cross(c - a),
            // Of the planes through a line, the one that faces the ray most squarely.
            Topology::Lines | Topology::Points => (b - a).cross(step).cross(b - a),
        };
        let distance = normal.dot(a - start) / normal.dot(step);
        // Snapping can give a triangle that is seen edge on a pixel whose ray misses it. This also
        // gives a point, which has no plane, its own distance.
        let (nearest, farthest) = (-a.z.max(b.z).max(c.z), -a.z.min(b.z).min(c.z));
        distance.max(nearest).min(farthest) as f32
    }
}
