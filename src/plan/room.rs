//! Whether a frame fits in memory, counted before any of it is planned.

use super::{error::PlanError, sight::Eye};
use crate::draw::DrawList;
use crate::scene::{DepthMode, Poses, Scene, TriangleSort};

/// What planning, drawing and writing one frame may take. `docs/limits.md` has the whole sum.
const FRAME_BYTES: u64 = 2 << 30;
/// Colour, depth, id and stencil.
const SAMPLE_BYTES: u64 = 13;
/// The finished picture, and then its file or another picture to compare it with.
const PIXEL_BYTES: u64 = 12;
/// An item with a run, a source and a call of its own.
const ITEM_BYTES: u64 = 240;
/// A triangle while it is sorted, and its run.
const SORTED_BYTES: u64 = 48;
/// A vertex of the list's stream, with its share of a triangle and of an item.
const SPRITE_VERTEX_BYTES: u64 = 112;

/// What a frame holds besides its pixels.
#[derive(Clone, Copy, Default)]
pub(super) struct Load {
    pub items: u64,
    pub sorted_triangles: u64,
    pub sprite_vertices: u64,
}

impl Load {
    /// What the models that the camera sees will make, or as many as it takes not to fit.
    pub fn of_models(scene: &Scene, poses: &Poses, eye: &Eye) -> Result<Self, PlanError> {
        let (mut load, mut triangles) = (Self::default(), 0_u64);
        let painter = matches!(scene.depth, DepthMode::Painter { .. });
        let sorts_all = scene.depth != DepthMode::PerPixel || scene.sort_triangles;
        for &index in &poses.order {
            let (node, world) = (&scene.tree[index], &poses.by_index[index as usize].world);
            let Some(sight) = eye.sight(index, node, world, false)? else { continue };
            if sight.culled || !scene.tree.shows(node, poses) {
                continue;
            }
            let own = sight.content.parts().map(|(spans, _)| spans);
            let placed = sight.content.placements().map(|(.., look)| &look.spans[..]);
            for span in own.chain(placed).flatten().filter(|span| span.is_visible()) {
                let count = span.piece.counts().triangles;
                let sort = span.material.as_ref().map(|material| material.sort);
                let asks = sort != Some(TriangleSort::None);
                if painter || (asks && (sorts_all || node.membership.is_some())) {
                    load.sorted_triangles += count;
                }
                load.items += count.div_ceil(scene.limits.triangles().into());
                triangles += count;
                if load.items > FRAME_BYTES / ITEM_BYTES {
                    return Ok(load);
                }
            }
        }
        super::error::check_triangles(triangles).map(|()| load)
    }

    pub fn check(self, list: &DrawList) -> Result<(), PlanError> {
        let pixel = PIXEL_BYTES + SAMPLE_BYTES * u64::from(list.samples.count());
        // Storage grows by doubling, and a cap on address space counts what is not yet used.
        let shares = [
            (list.size.pixels() as u64 * pixel, "pixels and samples"),
            (self.items.next_power_of_two() * ITEM_BYTES, "parts and placements"),
            (self.sorted_triangles.next_power_of_two() * SORTED_BYTES, "sorted triangles"),
            (self.sprite_vertices.next_power_of_two() * SPRITE_VERTEX_BYTES, "sprites' vertices"),
        ];
        match shares.into_iter().max() {
            Some((_, mostly)) if shares.iter().map(|share| share.0).sum::<u64>() > FRAME_BYTES => {
                Err(PlanError::OutOfRoom { mostly, most_bytes: FRAME_BYTES })
            }
            _ => Ok(()),
        }
    }
}
