//! Placements, and the steps that change them.

use super::budget::{COLOR_BYTES, Cost, PLACEMENT_BYTES, SPAN_BYTES};
use super::builder::Builder;
use super::copies::Copies;
use crate::format::scene_file::json::{At, Offset, OrFault, Result};
use crate::format::scene_file::spec::generator::Turning;
use crate::format::scene_file::spec::model::{self, Overrides, PlacementValues, Placements};
use crate::format::scene_file::spec::placing::Placing;
use crate::format::scene_file::spec::{step, value::Ref};
use crate::scene::{Instances, ModelId, Placement, SceneError, Transform};

/// Passing over this many placements, or pages of them, takes about as long as editing one node.
const PASSES_PER_EDIT: u64 = 16;

impl Builder<'_> {
    pub fn add_instances(&mut self, spec: &step::AddInstances) -> Result<()> {
        let owner = self.owner_to_edit(&spec.owner)?;
        // They are taken out of the scene, so that adding to them copies none.
        let taken = self.scene.edit_instances(owner, |own| Ok(std::mem::take(own)));
        let mut instances = taken.or_fault(spec.at)?;
        self.place_all(&spec.instances, &mut instances)?;
        let put_back =
            self.scene.edit_instances(owner, |own| Ok(std::mem::replace(own, instances)));
        put_back.map(drop).or_fault(spec.at)
    }

    pub fn set_instance(&mut self, spec: &step::SetInstance) -> Result<()> {
        let owner = self.owner_to_edit(&spec.instance.owner)?;
        let (index, edit) = (spec.instance.index.value as usize, spec.placing.edit()?);
        let instances = self.scene.model(owner).map(|model| &model.instances);
        let missing =
            SceneError::UnknownPlacement { index, placements: instances.map_or(0, Instances::len) };
        let old = instances.and_then(|all| all.get(index));
        let mut placement = old.ok_or(missing).or_fault(spec.at)?;
        let mut transform = Transform::from(placement.transform);
        edit.apply(&mut transform, self.terms);
        let overrides = &spec.overrides;
        let dressed = overrides.material.0.is_some() || overrides.triangle_materials.0.is_some();
        if dressed {
            self.dress(&mut placement, [overrides; 2], spec.at)?;
        }
        let change = |instances: &mut Instances| {
            if dressed {
                instances.set_materials(index, placement.material, placement.triangle_materials)?;
            }
            instances.set_transform(index, transform.matrix())
        };
        self.scene.edit_instances(owner, change).or_fault(spec.at)
    }

    pub fn remove_instance(&mut self, spec: &step::Instance) -> Result<()> {
        let owner = self.owner_to_edit(&spec.owner)?;
        let index = spec.index.value as usize;
        let work = self.scene.model(owner).map_or(0, |model| model.instances.removal_work(index));
        self.budget.spend(Cost::Edits, work as u64 / PASSES_PER_EDIT, spec.at)?;
        let remove = |instances: &mut Instances| instances.remove(index);
        self.scene.edit_instances(owner, remove).map(drop).or_fault(spec.index.at)
    }

    pub fn placements_of(&self, owner: ModelId) -> u64 {
        self.scene.model(owner).map_or(0, |model| model.instances.len() as u64)
    }

    /// An owner may share its placements with others until it is first edited.
    fn owner_to_edit(&mut self, name: &Ref) -> Result<ModelId> {
        let owner = self.model(name)?;
        self.budget.spend(Cost::Edits, 1, name.at)?;
        if self.edited_owners.insert(owner) {
            self.budget.spend(Cost::Bytes, self.placements_of(owner) * PLACEMENT_BYTES, name.at)?;
        }
        Ok(owner)
    }

    pub fn instances(&mut self, specs: &Placements) -> Result<Instances> {
        if let Some(instances) = self.shared.instances.get(&specs.at) {
            return Ok(instances.clone());
        }
        let mut instances = Instances::default();
        self.place_all(specs, &mut instances)?;
        Ok(self.shared.instances.entry(specs.at).or_insert(instances).clone())
    }

    /// Appends placements with all their copies, if there is room for them all.
    fn place_all(&mut self, specs: &Placements, instances: &mut Instances) -> Result<()> {
        for spec in specs.iter() {
            let copies = Copies::of(&spec.generator, &spec.cycle)?;
            self.budget.spend_placements(copies.count, spec.at)?;
        }
        specs.iter().try_for_each(|spec| self.place(spec, instances))
    }

    fn place(&mut self, spec: &model::Placement, instances: &mut Instances) -> Result<()> {
        let copies = Copies::of(&spec.generator, &spec.cycle)?;
        if spec.cycle.iter().chain([&spec.values]).any(|values| values.color.is_some()) {
            self.budget.spend(Cost::Bytes, copies.count * COLOR_BYTES, spec.at)?;
        }
        let turns =
            if spec.cycle.is_empty() { std::slice::from_ref(&spec.values) } else { &spec.cycle };
        let patterns = turns.iter().map(|turn| self.pattern(turn, spec));
        let patterns = patterns.collect::<Result<Vec<_>>>()?;
        for ((index, _), pattern) in copies.iter().zip(patterns.iter().cycle()) {
            let Pattern { placement, placing, allow_scale } = pattern;
            let pose = copies.pose(index, placing.pose(), Turning::CounterClockwise)?;
            let transform = placing.transform(pose, self.terms)?.matrix();
            let placement = Placement { transform, ..placement.clone() };
            let push = if *allow_scale { Instances::push_scaled } else { Instances::push };
            push(instances, placement).map_err(|error| match error {
                SceneError::NotRigid(_) => spec.at.fault(format_args!(
                    "{error}, with the mesh's `bake` key or a `bake_scale` step, \
                     or set `allow_scale`"
                )),
                _ => spec.at.fault(error),
            })?;
        }
        Ok(())
    }

    /// Resolves an entry's names once, with `turn`'s values in place of its own.
    fn pattern(&mut self, turn: &PlacementValues, spec: &model::Placement) -> Result<Pattern> {
        let own = &spec.values;
        let mesh = turn.mesh.as_ref().or(own.mesh.as_ref());
        let mesh = mesh.ok_or_else(|| spec.at.fault("the key `mesh` is missing"))?;
        let mut placement =
            Placement::new(self.library.meshes.get(mesh)?.clone(), Default::default());
        if let Some(color) = turn.color.or(own.color) {
            placement.color = color.in_space(self.space());
        }
        self.dress(&mut placement, [&turn.overrides, &own.overrides], spec.at)?;
        let allow_scale = turn.allow_scale.or(own.allow_scale).unwrap_or(false);
        Ok(Pattern { placement, placing: turn.placing.or(&own.placing), allow_scale })
    }

    /// Gives a placement the material and the table of the first of `specs` that has each.
    fn dress(
        &mut self,
        placement: &mut Placement,
        specs: [&Overrides; 2],
        at: Offset,
    ) -> Result<()> {
        if let Some(material) = specs.iter().find_map(|spec| spec.material.0.as_ref()) {
            placement.material = self.replacing_material(material)?;
        }
        if let Some(table) = specs.iter().find_map(|spec| spec.triangle_materials.0.as_ref()) {
            let entries = |table: &At<Vec<_>>| {
                table.iter().map(|name| self.replacing_material(name)).collect::<Result<_>>()
            };
            placement.triangle_materials = table.as_ref().map(entries).transpose()?;
        }
        let entries = placement.triangle_materials.as_ref().map_or(0, |table| table.len());
        let spans = placement.mesh.parts().len() + entries;
        self.budget.spend(Cost::Bytes, spans as u64 * SPAN_BYTES, at)
    }
}

/// A placement that only lacks its copy's transform.
struct Pattern {
    placement: Placement,
    placing: Placing,
    allow_scale: bool,
}
