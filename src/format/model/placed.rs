//! Every visible mesh of a scene, where it stands in the world.

use std::sync::Arc;

use glam::Affine3;

use crate::{
    draw::Color,
    scene::{Mesh, ModelId, Scene},
};

pub(super) struct Placed {
    pub mesh: Arc<Mesh>,
    pub world: Affine3,
    pub color: Color,
}

/// In tree order.
pub(super) fn placements(scene: &Scene) -> Vec<Placed> {
    let mut placed = Vec::new();
    // The ancestors of the model in hand, each with its world transform and whether it shows.
    let mut lineage: Vec<(ModelId, Affine3, bool)> = Vec::new();
    for (id, model) in scene.models() {
        while lineage.pop_if(|(above, ..)| Some(*above) != scene.parent(id)).is_some() {}
        let (_, above, shown) = lineage.last().copied().unwrap_or((id, Affine3::IDENTITY, true));
        let (world, shown) = (above * model.transform.matrix(), shown && model.visible);
        lineage.push((id, world, shown));
        if shown && model.mesh_visible {
            let own = model.mesh.clone().map(|mesh| Placed { mesh, world, color: model.color });
            let instances = model.instances.iter().map(|one| Placed {
                mesh: one.mesh,
                world: world * one.transform,
                color: model.color * one.color,
            });
            placed.extend(own.into_iter().chain(instances));
        }
    }
    placed
}
