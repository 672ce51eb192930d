//! Turns the sorted batches into draw calls, and says why each began.

use glam::Affine3;

use super::look::{Look, Looks};
use super::queue::{Barrier, Batch, Piece, Queue};
use crate::Arc;
use crate::draw::{Color, DrawList, Item, Name, Reason, SpriteBreak, Uniforms};

/// A batch, with its place in the visit and its state.
struct Call<'a> {
    visited: u32,
    batch: &'a Batch,
    look: Look<'a>,
}

pub(super) struct Emitter<'a> {
    pub looks: Looks<'a>,
    pub queue: &'a Queue,
    pub no_uniforms: &'a Arc<Uniforms>,
    pub batching: bool,
    pub max_vertices: u32,
}

impl Emitter<'_> {
    pub fn emit(&self, list: &mut DrawList) {
        let mut previous = None;
        for scheduled in &self.queue.schedule {
            let batch = &self.queue.batches[scheduled.batch as usize];
            let Some(entry) = self.looks.tree.at(batch.first.slot) else { continue };
            let look = self.looks.of(entry, batch.first, batch.clipping);
            let call = Call { visited: scheduled.batch, batch, look };
            let rule = previous.map_or(SpriteBreak::AfterModels, |before| self.why(&before, &call));

            let state = list.states.len() as u32;
            list.states.push(look.state(self.no_uniforms));
            list.begin_call(state, Reason::Sprite(rule)).clear_stencil = scheduled.clear_stencil;
            for index in batch.pieces.clone() {
                if !self.batching && index != batch.pieces.start {
                    list.begin_call(state, Reason::BatchingOff);
                }
                push_item(&self.queue.pieces[index as usize], look.tint(), list);
            }
            previous = Some(call);
        }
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
        match before.look.difference(&call.look) {
            Some(difference) => difference,
            None if from != to => SpriteBreak::GlobalOrder { from, to },
            None if !visited_in_turn => SpriteBreak::SortedTogether,
            None => SpriteBreak::VertexLimit(self.max_vertices),
        }
    }

    fn name(&self, slot: u32) -> Name {
        self.looks.tree.at(slot).map(|entry| entry.node.name.clone()).unwrap_or_default()
    }
}

fn push_item(piece: &Piece, color: Color, list: &mut DrawList) {
    let item = Item {
        geometry: None,
        texture: None,
        transform: Affine3::IDENTITY,
        color,
        triangles: piece.triangles.clone(),
        vertices: piece.vertices.clone(),
        mirrored: false,
        call: 0,
        source: piece.source,
        model: u32::MAX,
        instance: -1,
        first_id: 0,
    };
    let item = list.push_item(item, piece.vertices.len() as u32);
    list.push_run(item, piece.triangles.clone());
}
