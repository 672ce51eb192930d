//! The steps that merge, batch, place and bake.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::budget::Cost;
use super::builder::Builder;
use crate::format::scene_file::json::{Offset, OrFault, Result};
use crate::format::scene_file::spec::{step, value::Ref};
use crate::scene::{Counts, Instances, Model, ModelId, SceneError};

impl Builder<'_> {
    pub fn merge(&mut self, spec: &step::Merge) -> Result<()> {
        let (receiver, sources) = (self.model(&spec.into)?, self.models(&spec.models)?);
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

    pub fn add_instances(&mut self, spec: &step::AddInstances) -> Result<()> {
        let (owner, mut instances) = self.instances_to_edit(&spec.owner)?;
        self.place_all(&spec.instances, &mut instances)?;
        self.scene.edit(owner, |model| model.instances = instances).or_fault(spec.at)
    }

    pub fn set_instance(&mut self, spec: &step::SetInstance) -> Result<()> {
        let (owner, mut instances) = self.instances_to_edit(&spec.instance.owner)?;
        let index = spec.instance.index.value as usize;
        let old = instances.get(index).map(|placement| placement.transform).unwrap_or_default();
        let transform = spec.placing.edited(old.into())?.matrix();
        instances.set_transform(index, transform).or_fault(spec.at)?;
        self.scene.edit(owner, |model| model.instances = instances).or_fault(spec.at)
    }

    pub fn remove_instance(&mut self, spec: &step::Instance) -> Result<()> {
        let (owner, mut instances) = self.instances_to_edit(&spec.owner)?;
        instances.remove(spec.index.value as usize).or_fault(spec.index.at)?;
        self.scene.edit(owner, |model| model.instances = instances).or_fault(spec.at)
    }

    /// Bakes a scale, or without one the rotation.
    pub fn bake(&mut self, name: &Ref, factor: Option<f32>) -> Result<()> {
        for id in self.models(std::slice::from_ref(name))? {
            self.spend_on_placements(id, name.at)?;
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
        self.budget.spend(Cost::Parts, mesh.parts().len() as u64, spec.at)?;
        self.library.meshes.insert(&spec.mesh, Arc::new(mesh.with_name(spec.mesh.as_str())))
    }

    /// An owner and its placements, which changing will copy.
    fn instances_to_edit(&mut self, owner: &Ref) -> Result<(ModelId, Instances)> {
        let id = self.model(owner)?;
        self.spend_on_placements(id, owner.at)?;
        Ok((id, self.scene.model(id).map(|model| model.instances.clone()).unwrap_or_default()))
    }

    fn spend_on_placements(&mut self, owner: ModelId, at: Offset) -> Result<()> {
        let placements = self.scene.model(owner).map_or(0, |model| model.instances.len());
        self.budget.spend(Cost::Edits, placements as u64, at)
    }
}

/// The geometry that a bake may copy: the model's mesh, and each prototype once.
fn stored_counts(model: &Model) -> Counts {
    let mut seen = BTreeSet::new();
    let prototypes = model.instances.iter().map(|placement| placement.mesh);
    let distinct = prototypes.filter(|mesh| seen.insert(Arc::as_ptr(mesh)));
    distinct.map(|mesh| mesh.counts()).sum::<Counts>() + model.own_counts()
}
