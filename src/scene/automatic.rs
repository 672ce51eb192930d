//! Automatic batching, which runs whenever a model's place in the tree changes.

use alloc::vec::Vec;

use glam::Affine3;

use super::{
    cut::Cutter,
    error::SceneError,
    material::{Material, identity},
    merge::check_source,
    model::{AutoBatch, Model},
    node::{Batches, Node},
    root::Scene,
    tree::Tree,
};
use crate::Arc;

impl Scene {
    /// Batches `top` and all below it as their modes ask. On an error nothing has changed.
    pub(super) fn auto_batch(&mut self, top: u32) -> Result<(), SceneError> {
        let generated = &mut self.generated;
        generated.strained |= generated.limits.is_some_and(|old| old != self.limits);
        // Passing over what is settled keeps a chain that grows from the bottom up linear.
        let all = generated.strained;
        let may_show = self.tree[top].waiting && self.tree.pose(top).visible;
        let open =
            |node: &Node| all || node.unsettled || may_show && node.waiting && node.model.visible;
        let visited: Vec<u32> =
            self.tree.subtree_where(top, open).filter(|&index| open(&self.tree[index])).collect();
        let models: Vec<u32> =
            visited.iter().copied().filter(|&index| is_concerned(&self.tree[index])).collect();
        let mut total = self.merged_counts;
        for &index in &models {
            if let Some(world) = self.static_pose(index) {
                total = check_source(&self.tree[index], world.as_daffine3(), total)?;
            }
        }
        let mut cutter = Cutter::default();
        for &index in &models {
            match self.static_pose(index) {
                Some(world) => {
                    self.absorb(index, world.as_daffine3(), &mut cutter, |scene, span| {
                        scene.static_receiver(span.material.as_ref())
                    });
                }
                None => self.seat(index),
            }
        }
        for index in visited {
            let node = &mut self.tree[index];
            (node.unsettled, node.waiting) = (false, node.waiting && !may_show);
        }
        for index in models {
            // One that only an ancestor hides still waits. Any other needs an edit of its own first.
            if self.is_ready_to_merge(index) {
                self.tree.mark_lineage(index, |node| &mut node.waiting);
            }
        }
        Ok(())
    }

    /// Has automatic batching look at a model again when its place in the tree next changes.
    pub(super) fn unsettle(&mut self, index: u32) {
        if is_concerned(&self.tree[index]) {
            self.tree.mark_lineage(index, |node| &mut node.unsettled);
        }
    }

    /// Tells a model's ancestors of what waits in its subtree, once it has moved or been shown.
    pub(super) fn pass_up_waiting(&mut self, index: u32) {
        if self.tree[index].waiting {
            self.tree.mark_lineage(self.tree.parent(index), |node| &mut node.waiting);
        }
    }

    /// Where a model is, if it is to be merged now. A hidden one waits, since merging would show it.
    fn static_pose(&mut self, index: u32) -> Option<Affine3> {
        if !self.is_ready_to_merge(index) {
            return None;
        }
        let pose = self.tree.pose(index);
        pose.visible.then_some(pose.world)
    }

    /// Whether nothing of a model's own keeps it from being merged.
    fn is_ready_to_merge(&self, index: u32) -> bool {
        let model = &self.tree[index].model;
        model.auto_batch == AutoBatch::Static
            && model.visible
            && model.mesh_visible
            && self.has_triangles(index)
            && !self.batched_by_hand(index)
    }

    fn batched_by_hand(&self, index: u32) -> bool {
        self.owner_of(index).is_some_and(|owner| !self.tree.is_generated(owner))
    }

    fn static_receiver(&mut self, material: Option<&Arc<Material>>) -> u32 {
        *self.generated.receivers.entry(identity(material)).or_insert_with(|| {
            self.tree.insert(Node::new(Model::new("automatic merge")), Tree::GENERATED)
        })
    }

    /// Puts a model into the first automatic dynamic batch with room, or takes it out of one.
    pub(super) fn seat(&mut self, index: u32) {
        if self.batched_by_hand(index) {
            return;
        }
        let node = &self.tree[index];
        let load = node.load();
        let material = node.content(None).spans().next().and_then(|span| span.material.clone());
        let topology = node.topology();
        // An address is a multiple of 4, which leaves room for the topology.
        let key = identity(material.as_ref())
            + topology.as_ref().map_or(0, |only| only.unwrap_or_default() as usize);
        let wanted = node.model.auto_batch == AutoBatch::Dynamic
            && topology.is_ok()
            && load.triangles > 0
            && self.limits.passed_by(load).is_none();
        self.generated.limits.get_or_insert(self.limits);
        if wanted && self.is_seated(index, key) {
            return;
        }
        self.leave_batch(index);
        if !wanted {
            return;
        }
        let room = self.generated.dynamic.entry(key).or_default();
        let owner = room.find(load, self.limits).map(|bin| room.label(bin)).unwrap_or_else(|| {
            let owner = self.tree.insert(Node::new(Model::new("automatic batch")), Tree::GENERATED);
            let batches =
                Batches { automatic: Some((key, room.open(owner))), ..Batches::default() };
            self.tree[owner].batches = Some(Arc::new(batches));
            owner
        });
        self.join_batch(owner, material.as_ref(), index);
    }

    /// Whether a model is in an automatic batch with this key that is within the limits.
    fn is_seated(&self, index: u32, key: usize) -> bool {
        let batches = self.owner_of(index).and_then(|owner| self.tree[owner].batches.as_deref());
        batches.is_some_and(|batches| {
            batches.automatic.is_some_and(|(own, _)| own == key)
                && self.limits.passed_by(batches.load).is_none()
        })
    }
}

/// Whether automatic batching could do anything with a model.
fn is_concerned(node: &Node) -> bool {
    !node.merged_away && (node.model.auto_batch != AutoBatch::Off || node.membership.is_some())
}
