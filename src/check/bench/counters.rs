//! Exact counts of a frame's work. They are the same on every machine.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{draw::DrawList, raster::Work, scene::Scene};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Counters {
    pub draw_calls: u64,
    /// Calls whose state differs from that of the call before.
    pub state_changes: u64,
    /// Submitted, after frustum culling and before face culling.
    pub vertices: u64,
    pub triangles: u64,
    pub fragments_shaded: u64,
    pub mesh_bytes: u64,
    /// The images that the frame's states use, each once.
    pub texture_bytes: u64,
}

impl Counters {
    pub fn of(scene: &Scene, list: &DrawList, work: Work) -> Self {
        let calls = list.calls();
        let state = |call: usize| &list.states()[calls[call].state as usize];
        let textures = list.items().iter().filter_map(|item| list.texture(item));
        let images: BTreeMap<_, _> = textures
            .map(|texture| {
                (Arc::as_ptr(&texture.image), size_of_val(texture.image.pixels()) as u64)
            })
            .collect();
        Self {
            draw_calls: calls.len() as u64,
            state_changes: (1..calls.len())
                .filter(|&call| !state(call).is_same(state(call - 1)))
                .count() as u64,
            vertices: calls.iter().map(|call| u64::from(call.vertices)).sum(),
            triangles: calls.iter().map(|call| u64::from(call.triangles)).sum(),
            fragments_shaded: work.fragments_shaded,
            mesh_bytes: scene.mesh_bytes(),
            texture_bytes: images.values().sum(),
        }
    }

    /// Each counter with its name for a person.
    pub fn named(self) -> [(&'static str, u64); 7] {
        [
            ("draw calls", self.draw_calls),
            ("state changes", self.state_changes),
            ("vertices", self.vertices),
            ("triangles", self.triangles),
            ("fragments shaded", self.fragments_shaded),
            ("mesh bytes", self.mesh_bytes),
            ("texture bytes", self.texture_bytes),
        ]
    }
}
