//! Adding, changing, moving and removing models.

use alloc::vec::Vec;

use glam::Vec3;

use super::{
    error::{SceneError, SceneWarning},
    instance::{Instances, Placement},
    material::identity,
    model::Model,
    node::Node,
    root::Scene,
    transform::Transform,
    tree::ModelId,
};
use crate::draw::{Color, Name};

impl Scene {
    /// Adds a model as the last child of `parent`, or last at the top of the tree.
    ///
    /// Its [`auto_batch`](Model::auto_batch) mode takes effect at once, so place it first.
    pub fn add(&mut self, model: Model, parent: Option<ModelId>) -> Result<ModelId, SceneError> {
        let parent = self.tree.index_or_root(parent)?;
        self.insert(Node::new(model), parent)
    }

    /// Adds a copy of a model, without its children, as its last sibling.
    ///
    /// The copy shares meshes, prototypes and tables, and has placements of its own. It has any
    /// geometry that was merged into the original, and is in none of its batches.
    pub fn copy(&mut self, id: ModelId, name: impl Into<Name>) -> Result<ModelId, SceneError> {
        self.copy_with(id, |model| model.name = name.into())
    }

    /// Like [`copy`](Self::copy), but changes the copy before it is added, and so before
    /// automatic batching sees it. `change` must give it a name of its own.
    pub fn copy_with(
        &mut self,
        id: ModelId,
        change: impl FnOnce(&mut Model),
    ) -> Result<ModelId, SceneError> {
        let index = self.tree.index(id)?;
        let original = &self.tree[index];
        let mut model = original.model.clone();
        change(&mut model);
        changes_mesh(original, &model)?;
        let copy = Node { merged: original.merged.clone(), ..Node::new(model) };
        self.insert(copy, self.tree.parent(index))
    }

    /// Changes any of a model's fields. If the result is refused, the model stays as it was.
    ///
    /// A new [`auto_batch`](Model::auto_batch) mode waits until the model's place in the tree next
    /// changes.
    pub fn edit(&mut self, id: ModelId, change: impl FnOnce(&mut Model)) -> Result<(), SceneError> {
        let index = self.tree.index(id)?;
        let mut model = self.tree[index].model.clone();
        change(&mut model);
        self.replace(index, model)
    }

    /// Changes a model's transform alone, which is quicker than [`edit`](Self::edit).
    pub fn edit_transform(
        &mut self,
        id: ModelId,
        change: impl FnOnce(&mut Transform),
    ) -> Result<(), SceneError> {
        let index = self.tree.index(id)?;
        let old = &self.tree[index].model;
        let mut transform = old.transform;
        change(&mut transform);
        if !transform.matrix().is_finite() {
            return Err(SceneError::NotFinite { name: old.name.clone(), what: "transform" });
        }
        if transform != old.transform {
            self.warn_if_merged(index, true);
        }
        self.tree.set_transform(index, transform);
        self.unsettle(index);
        Ok(())
    }

    /// Moves a model within its parent.
    pub fn set_position(&mut self, id: ModelId, position: Vec3) -> Result<(), SceneError> {
        self.edit_transform(id, |transform| transform.position = position)
    }

    /// Recolours a model.
    pub fn set_color(&mut self, id: ModelId, color: Color) -> Result<(), SceneError> {
        self.edit(id, |model| model.color = color)
    }

    /// Shows or hides a model and its subtree.
    pub fn set_visible(&mut self, id: ModelId, visible: bool) -> Result<(), SceneError> {
        self.edit(id, |model| model.visible = visible)
    }

    /// Adds a rigid placement to an owner, and returns its index.
    pub fn add_instance(&mut self, id: ModelId, placement: Placement) -> Result<usize, SceneError> {
        self.edit_instances(id, |instances| instances.push(placement))
    }

    /// Changes an owner's placements in place. Steps that succeed before an error stay.
    pub fn edit_instances<T>(
        &mut self,
        id: ModelId,
        change: impl FnOnce(&mut Instances) -> Result<T, SceneError>,
    ) -> Result<T, SceneError> {
        let index = self.tree.index(id)?;
        let result = change(&mut self.tree[index].model.instances);
        self.tree[index].before_bake = None;
        self.reweigh(index);
        if result.is_ok() {
            self.warn_if_merged(index, false);
        }
        result
    }

    /// Makes a model the last child of `parent`, or last at the top of the tree. It keeps its
    /// transform, which is now relative to the new parent. Automatic batching runs over its
    /// whole subtree.
    pub fn reparent(&mut self, id: ModelId, parent: Option<ModelId>) -> Result<(), SceneError> {
        let (index, parent) = (self.tree.index(id)?, self.tree.index_or_root(parent)?);
        if self.tree.is_within(parent, index) {
            let [model, parent] = [index, parent].map(|at| self.tree[at].model.name.clone());
            return Err(SceneError::Cycle { model, parent });
        }
        let before = self.tree[index].has_part_in_merges().then(|| self.tree.pose(index).world);
        let place = self.tree.place(index);
        self.tree.reparent(index, (parent, None));
        self.auto_batch(index).inspect_err(|_| self.tree.reparent(index, place))?;
        if before.is_some() {
            self.tree.mark_merges_changed(place.0);
            self.tree.mark_merges_changed(parent);
        }
        self.pass_up_waiting(index);
        if before.is_some_and(|before| before != self.tree.pose(index).world) {
            self.warn_if_merged(index, true);
        }
        Ok(())
    }

    /// Removes a model with its subtree, and hands it back. They leave their batches, and the
    /// members of theirs draw alone again. Geometry that was merged elsewhere stays there.
    pub fn remove(&mut self, id: ModelId) -> Result<Model, SceneError> {
        let top = self.tree.index(id)?;
        let below: Vec<u32> = self.tree.subtree(top).skip(1).collect();
        for &index in below.iter().rev() {
            self.remove_leaf(index);
        }
        Ok(self.remove_leaf(top))
    }

    fn remove_leaf(&mut self, index: u32) -> Model {
        self.leave_batch(index);
        self.dissolve_batches(index);
        self.tree.remove_leaf(index)
    }

    fn insert(&mut self, node: Node, parent: u32) -> Result<ModelId, SceneError> {
        node.model.check()?;
        self.tree.check_free(&node.model.name)?;
        let index = self.tree.insert(Node { unsettled: true, ..node }, parent);
        self.auto_batch(index).inspect_err(|_| drop(self.tree.remove_leaf(index)))?;
        Ok(self.tree.id(index))
    }

    pub(super) fn replace(&mut self, index: u32, model: Model) -> Result<(), SceneError> {
        model.check()?;
        let node = &self.tree[index];
        let old = &node.model;
        if model.name != old.name {
            self.tree.check_free(&model.name)?;
        }
        let new_mesh = changes_mesh(node, &model)?;
        let new_geometry = new_mesh || !model.instances.is_same(&old.instances);
        let inherited = (model.transform, model.visible) != (old.transform, old.visible);
        let looks = |m: &Model| (m.color, m.mesh_visible, m.style);
        if new_mesh || inherited || looks(&model) != looks(old) {
            self.warn_if_merged(index, inherited);
        }
        if new_geometry {
            self.tree[index].before_bake = None;
        }
        self.tree.replace(index, model);
        self.pass_up_waiting(index);
        self.reweigh(index);
        // Another mesh may mean another first material, and so another automatic batch.
        if new_mesh && self.owner_of(index).is_some() {
            self.seat(index);
        }
        Ok(())
    }

    /// `inherited` says that the change is one that children would follow.
    fn warn_if_merged(&mut self, index: u32, inherited: bool) {
        let Node { warned, merged_away, .. } = self.tree[index];
        let warning = match (warned, merged_away) {
            (false, true) => SceneWarning::MergedSourceChanged,
            (false, false) if inherited && self.tree.leaves_geometry_behind(index) => {
                SceneWarning::MergedDescendantsStay
            }
            _ => return,
        };
        let node = &mut self.tree[index];
        node.warned = true;
        self.warnings.push(warning(node.model.name.clone()));
    }
}

/// Whether `model` has another mesh than `node`, which is refused once geometry is merged into it.
fn changes_mesh(node: &Node, model: &Model) -> Result<bool, SceneError> {
    let changes = identity(model.mesh.as_ref()) != identity(node.model.mesh.as_ref());
    if changes && node.merged.is_some() {
        return Err(SceneError::HoldsMerged(node.model.name.clone()));
    }
    Ok(changes)
}
