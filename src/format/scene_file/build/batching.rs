//! The steps that merge, batch and bake.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::budget::{Cost, PLACEMENT_BYTES, geometry_bytes, merge_bytes};
use super::builder::Builder;
use crate::format::scene_file::json::{OrFault, Result};
use crate::format::scene_file::spec::{step, value::Ref};
use crate::scene::{Counts, Model, SceneError};

impl Builder<'_> {
    pub fn merge(&mut self, spec: &step::Merge) -> Result<()> {
        let (receiver, sources) = (self.model(&spec.into)?, self.models(&spec.models)?);
        let is_new = self.scene.merged_parts(receiver).next().is_none();
        let copied =
            sources.iter().filter(|&&id| id != receiver).chain(is_new.then_some(&receiver));
        for &id in copied.filter(|&&id| !self.scene.is_merged(id)) {
            let held = geometry_bytes(self.scene.merged_parts(id).map(|(_, counts)| counts).sum());
            let own = self.scene.model(id).map_or(0, merge_bytes);
            self.budget.spend(Cost::Bytes, own.saturating_add(held), spec.at)?;
        }
        self.scene.merge(receiver, &sources).or_fault(spec.at)
    }

    pub fn batch_add(&mut self, spec: &step::BatchAdd) -> Result<()> {
        let owner = self.model(&spec.owner)?;
        let material = self.replacing_material(&spec.material)?.or_else(|| {
            self.scene.model(owner)?.mesh.as_ref()?.parts().first()?.material().cloned()
        });
        let members = self.models(&spec.models)?;
        self.scene.batch_add(owner, material, &members).or_fault(spec.at)
    }

    pub fn batch_remove(&mut self, spec: &step::BatchRemove) -> Result<()> {
        let (owner, members) = (self.model(&spec.owner)?, self.models(&spec.models)?);
        self.scene.batch_remove(owner, &members).or_fault(spec.at)
    }

    /// Bakes a scale, or without one the rotation.
    pub fn bake(&mut self, name: &Ref, factor: Option<f32>) -> Result<()> {
        for id in self.models(std::slice::from_ref(name))? {
            let placements = self.placements_of(id);
            self.budget.spend(Cost::Edits, placements, name.at)?;
            self.budget.spend(Cost::Bytes, placements * PLACEMENT_BYTES, name.at)?;
            let counts = self.scene.model(id).map(stored_counts).unwrap_or_default();
            self.spend_geometry(counts, name.at)?;
            match factor {
                Some(factor) => self.scene.bake_scale(id, factor),
                None => self.scene.bake_rotation(id),
            }
            .or_fault(name.at)?;
        }
        Ok(())
    }

    pub fn freeze(&mut self, spec: &step::Freeze) -> Result<()> {
        let id = self.model(&spec.node)?;
        let model = self.scene.model(id).cloned();
        let model = model.ok_or(SceneError::UnknownModel).or_fault(spec.node.at)?;
        if self.scene.merged_parts(id).next().is_some() {
            return Err(SceneError::HoldsMerged(model.name)).or_fault(spec.node.at);
        }
        let mesh = Arc::unwrap_or_clone(model.freeze().or_fault(spec.node.at)?);
        self.budget.spend_parts(mesh.parts().len() as u64, spec.at)?;
        self.library.meshes.insert(&spec.mesh, Arc::new(mesh.with_name(spec.mesh.as_str())))
    }
}

/// The geometry that a bake may copy: the model's mesh, and each prototype once.
fn stored_counts(model: &Model) -> Counts {
    let mut seen = BTreeSet::new();
    let prototypes = model.instances.iter().map(|placement| placement.mesh);
    let distinct = prototypes.filter(|mesh| seen.insert(Arc::as_ptr(mesh)));
    distinct.map(|mesh| mesh.counts()).sum::<Counts>() + model.own_counts()
}
