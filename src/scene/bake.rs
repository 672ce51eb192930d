//! Baking a scale or a rotation into an owner's geometry and placements.

use alloc::{boxed::Box, collections::BTreeMap, vec::Vec};

use glam::{Affine3, Mat3, Vec3};

use super::{
    error::SceneError,
    framed::Framed,
    instance::{Instances, Placement},
    material::identity,
    mesh::Mesh,
    model::Model,
    root::Scene,
    tree::ModelId,
};
use crate::Arc;

impl Model {
    /// Scales its mesh, its prototypes and the positions of its placements by `factor`.
    ///
    /// Each distinct mesh is copied once, so placements that shared a prototype still do, and
    /// other owners keep the original. The transform and the levels of detail stay as they are.
    pub fn bake_scale(&mut self, factor: f32) -> Result<(), SceneError> {
        if factor == 0.0 {
            let rule = "a baked scale must not be zero";
            return Err(SceneError::OutOfRange { name: self.name.clone(), rule });
        }
        if factor == 1.0 {
            return Ok(());
        }
        let mut copies: BTreeMap<usize, Arc<Mesh>> = BTreeMap::new();
        let mut scaled = |mesh: &Arc<Mesh>| -> Result<Arc<Mesh>, SceneError> {
            let key = identity(Some(mesh));
            if let Some(copy) = copies.get(&key) {
                return Ok(copy.clone());
            }
            let copy = Arc::new(mesh.transformed(Affine3::from_scale(Vec3::splat(factor)))?);
            Ok(copies.entry(key).or_insert(copy).clone())
        };
        let mesh = self.mesh.as_ref().map(&mut scaled).transpose()?;
        let mut instances = Instances::default();
        for mut placement in self.instances.iter() {
            placement.transform.translation *= factor;
            instances.push_scaled(Placement { mesh: scaled(&placement.mesh)?, ..placement })?;
        }
        (self.mesh, self.instances) = (mesh, instances);
        Ok(())
    }

    /// Moves its rotation into its mesh and placements, so that it looks the same unrotated.
    ///
    /// Prototypes stay shared. The levels of detail stay as they are.
    pub fn bake_rotation(&mut self) -> Result<(), SceneError> {
        if self.transform.rotation == Mat3::IDENTITY {
            return Ok(());
        }
        let turn = self.rotation_before_scale()?;
        let mesh = self.mesh.as_ref().map(|mesh| mesh.transformed(turn)).transpose()?;
        let mut instances = Instances::default();
        for placement in self.instances.iter() {
            instances
                .push_scaled(Placement { transform: turn * placement.transform, ..placement })?;
        }
        (self.mesh, self.instances) = (mesh.map(Arc::new), instances);
        self.transform.rotation = Mat3::IDENTITY;
        Ok(())
    }

    /// What, applied before the scale, does the same as the rotation after it.
    fn rotation_before_scale(&self) -> Result<Affine3, SceneError> {
        let scale = self.transform.scale;
        if scale == Vec3::splat(scale.x) {
            return Ok(Affine3::from_mat3(self.transform.rotation));
        }
        let turn = Mat3::from_diagonal(scale.recip()) * self.transform.matrix().matrix3;
        let singular = || SceneError::Singular(self.name.clone());
        turn.is_finite().then(|| Affine3::from_mat3(turn)).ok_or_else(singular)
    }
}

impl Scene {
    /// [`Model::bake_scale`] for a model in the scene.
    pub fn bake_scale(&mut self, id: ModelId, factor: f32) -> Result<(), SceneError> {
        let (index, mut model) = self.bakeable(id)?;
        model.bake_scale(factor)?;
        self.replace(index, model)
    }

    /// [`Model::bake_rotation`] for a model in the scene. Its children stay where they are.
    pub fn bake_rotation(&mut self, id: ModelId) -> Result<(), SceneError> {
        let (index, mut model) = self.bakeable(id)?;
        let turn = model.rotation_before_scale()?;
        model.bake_rotation()?;
        let mut children = Vec::new();
        for child in self.tree.children(index) {
            let mut turned = self.tree[child].model.clone();
            turned.transform.position = turn.matrix3 * turned.transform.position;
            turned.transform.rotation = turn.matrix3 * turned.transform.rotation;
            turned.check()?;
            children.push((child, turned));
        }
        let before = self.tree.pose(index).world;
        let bounds = self.tree[index].world_bounds(&before);
        self.replace(index, model)?;
        let world = self.tree.pose(index).world;
        if world != before && world.inverse().is_finite() {
            self.tree[index].before_bake = Some(Box::new(Framed { world, bounds }));
        }
        for (child, turned) in children {
            self.tree.replace(child, turned);
        }
        Ok(())
    }

    fn bakeable(&self, id: ModelId) -> Result<(u32, Model), SceneError> {
        let index = self.tree.index(id)?;
        let node = &self.tree[index];
        match node.merged {
            Some(_) => Err(SceneError::HoldsMerged(node.model.name.clone())),
            None => Ok((index, node.model.clone())),
        }
    }
}
