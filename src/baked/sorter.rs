//! The order of a baked frame's single triangles, by the steps that planning takes.

use alloc::boxed::Box;
use core::mem::take;

use glam::Vec3;

use super::arrange::product;
use super::records::{Piece, Tables};
use crate::draw::{DepthOrder, DrawList, Rank};
use crate::plan::order::{Faces, Measure};
use crate::raster::fixed::Convention;

/// How the triangles of a part are ordered.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub rank: Rank,
    /// The distance that a batch's triangles count as being at.
    pub as_one: Option<f32>,
}

/// Whether any of a scene's triangles need sorting here. Jet's own order replaces ours.
pub(super) fn is_needed(tables: &Tables<'_>, order: DepthOrder, convention: Convention) -> bool {
    let any = |test: fn(Rank) -> bool| tables.calls.iter().any(|call| test(call.rank));
    (convention != Convention::Jet || order.between_calls || any(|rank| rank.batched))
        && (order.buckets.is_some() || any(|rank| rank.near_first.is_some()))
}

/// Gives the items' triangles their runs. It is a trait so that a firmware can leave it out.
pub(super) trait Sort: Send + Sync {
    fn begin(&mut self);

    /// An item, with its piece and whether it opens a call.
    fn add(
        &mut self,
        list: &mut DrawList,
        tables: &Tables<'_>,
        item: (u32, &Piece<'_>, bool),
        part: Part,
    ) -> Option<()>;

    fn end_mesh(&mut self, list: &mut DrawList);

    fn end_models(&mut self, list: &mut DrawList);
}

pub(super) fn new() -> Box<dyn Sort> {
    Box::<Sorter>::default()
}

#[derive(Default)]
struct Sorter {
    faces: Faces,
    /// Off once the sprites begin.
    active: bool,
    /// The part whose triangles wait to be sorted.
    waiting: Option<Part>,
    /// The object and placement that it belongs to, and whether its part is still open.
    mesh: (u32, Option<u32>),
    part_is_open: bool,
}

impl Sorter {
    fn end_part(&mut self, list: &mut DrawList) {
        let near_first = self.waiting.and_then(|part| part.rank.near_first);
        if let Some(near_first) = near_first.filter(|_| take(&mut self.part_is_open)) {
            self.faces.sort_group(near_first);
            if list.depth_order.buckets.is_none() {
                self.faces.draw_group(list);
            }
        }
    }
}

impl Sort for Sorter {
    fn begin(&mut self) {
        self.faces.reset();
        self.active = true;
    }

    fn add(
        &mut self,
        list: &mut DrawList,
        tables: &Tables<'_>,
        (item, piece, opens_call): (u32, &Piece<'_>, bool),
        part: Part,
    ) -> Option<()> {
        let DepthOrder { buckets, between_calls, .. } = list.depth_order;
        let mesh = (piece.object, piece.instance);
        if mesh != self.mesh || (part.rank.batched && !piece.continues_part) {
            self.end_mesh(list);
        } else if !piece.continues_part || (opens_call && buckets.is_none()) {
            self.end_part(list);
        }
        if !self.active || (buckets.is_none() && part.rank.near_first.is_none()) {
            list.push_run(item, piece.triangles.clone());
            return None;
        }
        (self.mesh, self.waiting, self.part_is_open) = (mesh, Some(part), true);
        let centers = tables.shapes.get(piece.shape)?.centers;
        let center = |triangle: u32| {
            let bytes = centers.get(triangle as usize).unwrap_or(&[0; 12]).as_chunks().0;
            Vec3::from_array([bytes[0], bytes[1], bytes[2]].map(f32::from_le_bytes))
        };
        let to_view = product(&list.view.world_to_view, &list.items[item as usize].transform);
        let paints = part.rank.batched || between_calls;
        let measure = if paints { Measure::FromEye } else { Measure::AlongAxis };
        self.faces.collect(item, piece.triangles.clone(), center, &to_view, measure);
        None
    }

    fn end_mesh(&mut self, list: &mut DrawList) {
        self.end_part(list);
        let DepthOrder { buckets, sort_triangles, .. } = list.depth_order;
        if let Some(Part { rank, as_one }) = self.waiting.take().filter(|_| buckets.is_some()) {
            if sort_triangles && as_one.is_none() {
                self.faces.sort_group(false);
            }
            self.faces.hold_group(rank.layer, rank.bias, as_one);
        }
    }

    fn end_models(&mut self, list: &mut DrawList) {
        self.end_mesh(list);
        if let Some((buckets, far)) = list.depth_order.buckets.filter(|_| self.active) {
            self.faces.paint(buckets, far, list);
        }
        self.active = false;
    }
}
