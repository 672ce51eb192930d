//! Dynamic batches: who belongs to which.

use alloc::{boxed::Box, collections::BTreeMap, collections::BTreeSet, vec::Vec};

use super::{
    error::{SceneError, SceneWarning},
    limits::Counts,
    material::{Material, identity},
    node::{Batch, Membership, Mixed},
    root::Scene,
    tree::ModelId,
};
use crate::Arc;

impl Scene {
    /// Adds `models` to the dynamic batch that `owner` draws with `material`.
    ///
    /// A batch is one draw call. Members keep their transform, colour and vertex colours, take
    /// everything else from `material`, and are painted far to near without intersecting. All of
    /// one owner's batches share one set of [`limits`](Self::limits). From now on the owner's own
    /// mesh never draws.
    ///
    /// The owner itself and its present members are skipped, and a member of another owner moves.
    /// If any model does not fit, or would mix triangles, lines and points, none is added.
    pub fn batch_add(
        &mut self,
        owner: ModelId,
        material: impl Into<Option<Arc<Material>>>,
        models: &[ModelId],
    ) -> Result<(), SceneError> {
        let (owner, material) = (self.tree.index(owner)?, material.into());
        let mut held = self.tree[owner].batches.as_ref().map(|own| own.load).unwrap_or_default();
        let batches = self.tree[owner].batches.as_deref();
        let batch = batches
            .and_then(|own| Some(&own.list[*own.by_material.get(&identity(material.as_ref()))?]));
        let mut topology =
            batch.filter(|batch| !batch.members.is_empty()).and_then(|batch| batch.topology);
        let (mut joining, mut seen) = (Vec::new(), BTreeSet::from([owner]));
        for &id in models {
            let index = self.tree.index(id)?;
            if self.owner_of(index) == Some(owner) || !seen.insert(index) {
                continue;
            }
            let node = &self.tree[index];
            let (model, adding) = (node.model.name.clone(), node.load());
            if node.merged_away {
                return Err(SceneError::Merged(model));
            }
            if let Some(limit) = self.limits.passed_by(held + adding) {
                let owner = self.tree[owner].model.name.clone();
                return Err(SceneError::BatchFull { model, owner, adding, held, limit });
            }
            topology = match (topology, node.topology()) {
                (only, Ok(None)) | (None, Ok(only)) => only,
                (held, Ok(own)) if held == own => held,
                (_, Ok(_) | Err(Mixed)) => {
                    let owner = self.tree[owner].model.name.clone();
                    return Err(SceneError::MixedBatch { model, owner });
                }
            };
            held += adding;
            joining.push(index);
        }
        let node = &self.tree[owner];
        if node.merged.is_some() && node.batches.is_none() && !joining.is_empty() {
            self.warnings.push(SceneWarning::ReceiverUndrawn(node.model.name.clone()));
        }
        for index in joining {
            self.join_batch(owner, material.as_ref(), index);
        }
        self.reweigh(owner);
        Ok(())
    }

    /// Takes `models` out of the owner's batches, so that they draw alone again. Models that are
    /// not its members are skipped.
    pub fn batch_remove(&mut self, owner: ModelId, models: &[ModelId]) -> Result<(), SceneError> {
        let owner = self.tree.index(owner)?;
        let indices: Result<Vec<u32>, _> = models.iter().map(|&id| self.tree.index(id)).collect();
        for index in indices? {
            if self.owner_of(index) == Some(owner) {
                self.leave_batch(index);
            }
        }
        Ok(())
    }

    pub(super) fn owner_of(&self, index: u32) -> Option<u32> {
        self.tree[index].membership.as_ref().map(|member| member.owner)
    }

    pub(super) fn join_batch(&mut self, owner: u32, material: Option<&Arc<Material>>, index: u32) {
        self.leave_batch(index);
        let topology = self.tree[index].topology().unwrap_or_default();
        let batches = Arc::make_mut(self.tree[owner].batches.get_or_insert_default());
        let batch = *batches.by_material.entry(identity(material)).or_insert_with(|| {
            batches.list.push(Batch {
                material: material.cloned(),
                topology,
                members: BTreeMap::new(),
            });
            batches.list.len() - 1
        });
        batches.joined += 1;
        let ticket = batches.joined;
        let joined = &mut batches.list[batch];
        joined.topology = topology.or(joined.topology.filter(|_| !joined.members.is_empty()));
        joined.members.insert(ticket, index);
        let membership = Membership { owner, batch, ticket, load: Counts::default() };
        self.tree[index].membership = Some(Box::new(membership));
        self.reweigh(index);
    }

    pub(super) fn leave_batch(&mut self, index: u32) {
        let Some(member) = self.tree[index].membership.take() else { return };
        if let Some(batches) = &mut self.tree[member.owner].batches {
            Arc::make_mut(batches).list[member.batch].members.remove(&member.ticket);
        }
        self.shift_load(member.owner, member.load, Counts::default());
        self.unsettle(index);
    }

    /// Lets all of an owner's members go.
    pub(super) fn dissolve_batches(&mut self, owner: u32) {
        let Some(batches) = self.tree[owner].batches.take() else { return };
        for &member in batches.list.iter().flat_map(|batch| batch.members.values()) {
            self.tree[member].membership = None;
            self.unsettle(member);
        }
    }

    /// Brings a batch's load up to date after a member's geometry has changed. A batch that has
    /// outgrown the limits this way is drawn in several calls.
    pub(super) fn reweigh(&mut self, index: u32) {
        self.unsettle(index);
        if self.tree[index].membership.is_none() {
            return;
        }
        let load = self.tree[index].load();
        let Some(member) = &mut self.tree[index].membership else { return };
        let (owner, old) = (member.owner, core::mem::replace(&mut member.load, load));
        self.shift_load(owner, old, load);
    }

    fn shift_load(&mut self, owner: u32, less: Counts, more: Counts) {
        if less == more {
            return;
        }
        let Some(batches) = self.tree[owner].batches.as_mut().map(Arc::make_mut) else { return };
        batches.load = batches.load - less + more;
        if let Some((key, bin)) = batches.automatic {
            self.generated.dynamic.entry(key).or_default().set(bin, batches.load);
            self.generated.strained |= self.limits.passed_by(batches.load).is_some();
        }
    }
}
