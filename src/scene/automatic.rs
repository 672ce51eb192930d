//! Automatic batching, which runs whenever a model's place in the tree changes.

use alloc::{boxed::Box, vec::Vec};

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
        let concerned = |&index: &u32| {
            let node = &self.tree[index];
            !node.merged_away
                && (node.model.auto_batch != AutoBatch::Off || node.membership.is_some())
        };
        let models: Vec<u32> = self.tree.subtree(top).filter(concerned).collect();
        let mut total = self.merged_counts;
        for &index in &models {
            if let Some(world) = self.static_pose(index) {
                total = check_source(&self.tree[index], world.as_daffine3(), total)?;
            }
        }
        let mut cutter = Cutter::default();
        for index in models {
            match self.static_pose(index) {
                Some(world) => {
                    self.absorb(index, world.as_daffine3(), &mut cutter, |scene, span| {
                        scene.static_receiver(span.material.as_ref())
                    });
                    self.mark_ancestors(index);
                }
                None => self.seat(index),
            }
        }
        Ok(())
    }

    /// Where a model is, if it is to be merged now. A hidden one waits, since merging would show it.
    fn static_pose(&mut self, index: u32) -> Option<Affine3> {
        let model = &self.tree[index].model;
        let wanted = model.auto_batch == AutoBatch::Static && model.mesh_visible;
        if !wanted || !self.has_triangles(index) || self.batched_by_hand(index) {
            return None;
        }
        let pose = self.tree.pose(index);
        pose.visible.then_some(pose.world)
    }

    fn mark_ancestors(&mut self, mut index: u32) {
        loop {
            index = self.tree.parent(index);
            if index == Tree::ROOT || core::mem::replace(&mut self.tree[index].above_merged, true) {
                return;
            }
        }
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
        let key = identity(material.as_ref());
        let wanted = node.model.auto_batch == AutoBatch::Dynamic
            && load.triangles > 0
            && self.limits.passed_by(load).is_none();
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
            self.tree[owner].batches = Some(Box::new(batches));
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
