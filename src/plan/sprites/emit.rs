//! Turns the sorted batches into draw calls, and says why each began.

use glam::Affine3;

use super::Settings;
use super::binding::{Binding, Bindings};
use super::queue::{Barrier, Batch, Patch, Queue};
use crate::Arc;
use crate::draw::{Color, DrawList, Item, Name, Reason, SpriteBreak, Texture, Uniforms};
use crate::plan::mipmaps::BaseFilters;

/// A batch, with its place in the visit and its state.
struct Call<'a> {
    visited: u32,
    batch: &'a Batch,
    binding: Binding<'a>,
}

pub(super) struct Emitter<'a> {
    pub bindings: Bindings<'a>,
    pub queue: &'a Queue,
    pub no_uniforms: &'a Arc<Uniforms>,
    pub without_mipmaps: &'a mut BaseFilters,
    pub settings: Settings,
}

impl Emitter<'_> {
    pub fn emit(&mut self, list: &mut DrawList) {
        let mut previous = None;
        for scheduled in &self.queue.schedule {
            let batch = &self.queue.batches[scheduled.batch as usize];
            let Some(entry) = self.bindings.tree.at(batch.first.slot) else { continue };
            let binding = self.bindings.of(entry, batch.first, batch.clipping);
            let call = Call { visited: scheduled.batch, batch, binding };
            let rule = previous.map_or(SpriteBreak::AfterModels, |before| self.why(&before, &call));

            let state = list.states.len() as u32;
            let mut pipeline = binding.state(self.no_uniforms);
            let first_texture = pipeline.texture.take();
            pipeline.texture = first_texture.as_ref().map(|texture| self.as_drawn(texture));
            list.states.push(pipeline);
            list.begin_call(state, Reason::Sprite(rule)).clear_stencil = scheduled.clear_stencil;
            for index in batch.patches.clone() {
                if !self.settings.options.batching && index != batch.patches.start {
                    list.begin_call(state, Reason::BatchingOff);
                }
                let patch = &self.queue.patches[index as usize];
                let texture = first_texture
                    .as_ref()
                    .and_then(|first| self.other_texture(patch, batch, first));
                push_item(patch, texture, binding.tint(), list);
            }
            previous = Some(call);
        }
    }

    /// The texture of `patch`, unless it is the one that its call began with.
    fn other_texture(
        &mut self,
        patch: &Patch,
        batch: &Batch,
        first: &Arc<Texture>,
    ) -> Option<Arc<Texture>> {
        if self.settings.max_textures == 1 {
            return None;
        }
        let entry = self.bindings.tree.at(patch.drawer.slot)?;
        let own = self.bindings.of(entry, patch.drawer, batch.clipping).texture()?;
        (!Arc::ptr_eq(own, first)).then(|| self.as_drawn(own))
    }

    fn as_drawn(&mut self, texture: &Arc<Texture>) -> Arc<Texture> {
        if self.settings.mipmaps { texture.clone() } else { self.without_mipmaps.texture(texture) }
    }

    fn why(&self, before: &Call<'_>, call: &Call<'_>) -> SpriteBreak {
        let (earlier, batch) = (before.batch, call.batch);
        let visited_in_turn = before.visited + 1 == call.visited;
        let barrier = if earlier.group == batch.group {
            batch.barrier.filter(|_| visited_in_turn)
        } else {
            // The group that was opened later cannot hold the other, so its edge lies between.
            self.queue.group_node(earlier.group.max(batch.group)).map(Barrier::Group)
        };
        match barrier {
            Some(Barrier::Group(slot)) => return SpriteBreak::Group(self.name(slot)),
            Some(Barrier::CustomCommand(slot)) => {
                return SpriteBreak::CustomCommand(self.name(slot));
            }
            None => {}
        }
        let (from, to) = (earlier.global_order, batch.global_order);
        match before.binding.difference(&call.binding) {
            Some(difference) => difference,
            None if from != to => SpriteBreak::GlobalOrder { from, to },
            None if !visited_in_turn => SpriteBreak::SortedTogether,
            None if batch.needs_texture => SpriteBreak::TextureLimit(self.settings.max_textures),
            None => SpriteBreak::VertexLimit(self.settings.max_vertices),
        }
    }

    fn name(&self, slot: u32) -> Name {
        self.bindings.tree.at(slot).map(|entry| entry.node.name.clone()).unwrap_or_default()
    }
}

fn push_item(patch: &Patch, texture: Option<Arc<Texture>>, color: Color, list: &mut DrawList) {
    let item = Item {
        geometry: None,
        texture,
        transform: Affine3::IDENTITY,
        color,
        triangles: patch.triangles.clone(),
        vertices: patch.vertices.clone(),
        mirrored: false,
        call: 0,
        source: patch.source,
        model: u32::MAX,
        instance: patch.instance,
        first_id: 0,
    };
    let item = list.push_item(item, patch.vertices.len() as u32);
    list.push_run(item, patch.triangles.clone());
}
