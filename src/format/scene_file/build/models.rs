//! Models, placements and levels of detail.

use std::sync::Arc;

use super::budget::Cost;
use super::builder::Builder;
use super::copies::{Copies, assign};
use super::names::Node;
use crate::format::scene_file::json::{Offset, OrFault, Result};
use crate::format::scene_file::spec::generator::Turning;
use crate::format::scene_file::spec::model::{self, ModelValues, PlacementValues, Placements};
use crate::format::scene_file::spec::placing::Placing;
use crate::scene::{Fade, Instances, Level, Lod, Model, ModelId, Placement, SceneError};

/// A run of triangles with one material, as each distinct look of a placement keeps them.
const SPAN_BYTES: u64 = 64;

impl Builder<'_> {
    /// Adds models with all their copies and children, if there is room for them all.
    pub fn add_models(&mut self, specs: &[model::Model], parent: Option<ModelId>) -> Result<()> {
        for spec in specs {
            self.budget.spend_nodes(count(spec)?, spec.at)?;
        }
        specs.iter().try_for_each(|spec| self.add_model(spec, parent, ""))
    }

    /// The reader's limit on nesting bounds the recursion.
    fn add_model(
        &mut self,
        spec: &model::Model,
        parent: Option<ModelId>,
        outer: &str,
    ) -> Result<()> {
        let copies = Copies::of(&spec.generator, &spec.cycle)?;
        if let (Some(name), Some(_)) = (&spec.name, &spec.generator) {
            self.names.reserve(&self.scene, name, outer)?;
        }
        for (index, turn) in copies.iter() {
            let suffix = copies.suffix(index, outer);
            let id = self.add_one_model(spec, (index, turn), &suffix, parent)?;
            for child in &spec.children {
                self.add_model(child, Some(id), &suffix)?;
            }
        }
        Ok(())
    }

    fn add_one_model(
        &mut self,
        spec: &model::Model,
        (index, turn): (u32, Option<&ModelValues>),
        suffix: &str,
        parent: Option<ModelId>,
    ) -> Result<ModelId> {
        let name = self.names.fresh(&self.scene, spec.name.as_ref(), suffix, "model")?;
        let auto_batch = self.automatic.mode_of(&name);
        let mut model = Model { auto_batch, ..Model::new(name.clone()) };
        for values in [&spec.values].into_iter().chain(turn) {
            self.set_model_values(&mut model, values)?;
        }
        let placing = turn.unwrap_or(&spec.values).placing.or(&spec.values.placing);
        let copies = Copies::of(&spec.generator, &spec.cycle)?;
        let pose = copies.pose(index, placing.pose(), Turning::CounterClockwise)?;
        model.transform = placing.transform(pose)?;
        let id = self.scene.add(model, parent).or_fault(spec.at)?;
        self.note_added(&name, Node::Model(id), spec.at)?;
        Ok(id)
    }

    pub fn note_added(&mut self, name: &str, node: Node, at: Offset) -> Result<()> {
        self.pass_on_warnings(at);
        self.budget.spend(Cost::Bytes, self.names.added(name, node), at)
    }

    /// Gives the scene's new warnings the place that caused them.
    pub fn pass_on_warnings(&mut self, at: Offset) {
        for warning in self.scene.take_warnings() {
            self.warnings.add(at, warning);
        }
    }

    /// Sets all that `values` give, but for the transform.
    pub fn set_model_values(&mut self, model: &mut Model, values: &ModelValues) -> Result<()> {
        if let Some(mesh) = &values.mesh.0 {
            model.mesh = self.library.meshes.optional(mesh)?;
        }
        if let Some(placements) = &values.instances {
            model.instances = self.instances(placements)?;
        }
        if let Some(lod) = &values.lod.0 {
            model.lod = lod.as_deref().map(|lod| self.lod(lod)).transpose()?;
        }
        let fade = |fade: &Option<model::Fade>| {
            fade.as_ref().map(|fade| Fade { near: fade.near, far: fade.far })
        };
        assign(&mut model.fade_in, values.fade_in.0.as_ref().map(fade));
        assign(&mut model.fade_out, values.fade_out.0.as_ref().map(fade));
        assign(&mut model.color, values.color.map(|color| color.in_space(self.space())));
        assign(&mut model.visible, values.visible);
        assign(&mut model.mesh_visible, values.mesh_visible);
        assign(&mut model.auto_batch, values.auto_batch.map(|mode| mode.0));
        let style = &mut model.style;
        assign(&mut style.cull, values.cull.0.map(|cull| cull.map(|cull| cull.0)));
        assign(&mut style.blend, values.blend.0.map(|blend| blend.map(|blend| blend.0)));
        assign(&mut style.depth_test, values.depth_test);
        assign(&mut style.depth_write, values.depth_write);
        assign(&mut style.depth_bias, values.depth_bias);
        assign(&mut style.precise_sort, values.precise_sort);
        assign(&mut style.billboard, values.billboard.map(|billboard| billboard.0));
        Ok(())
    }

    fn lod(&mut self, spec: &model::Lod) -> Result<Arc<Lod>> {
        if let Some(lod) = self.shared.lods.get(&spec.at) {
            return Ok(lod.clone());
        }
        let mut level = |level: &model::Level| {
            let instances =
                level.instances.as_ref().map(|list| self.instances(list)).transpose()?;
            Ok(Level::new(
                self.library.meshes.optional(&level.mesh)?,
                instances.unwrap_or_default(),
            ))
        };
        let levels = spec.levels.iter().map(|entry| entry.as_ref().map(&mut level).transpose());
        let levels = levels.collect::<Result<_>>()?;
        let lod = Lod { step: spec.step.0, bias: spec.bias, levels, vanish: spec.vanish };
        Ok(self.shared.lods.entry(spec.at).or_insert(Arc::new(lod)).clone())
    }

    fn instances(&mut self, specs: &Placements) -> Result<Instances> {
        if let Some(instances) = self.shared.instances.get(&specs.at) {
            return Ok(instances.clone());
        }
        let mut instances = Instances::default();
        self.place_all(specs, &mut instances)?;
        Ok(self.shared.instances.entry(specs.at).or_insert(instances).clone())
    }

    /// Appends placements with all their copies, if there is room for them all.
    pub fn place_all(&mut self, specs: &Placements, instances: &mut Instances) -> Result<()> {
        for spec in specs.iter() {
            let copies = Copies::of(&spec.generator, &spec.cycle)?;
            self.budget.spend(Cost::Placements, copies.count, spec.at)?;
        }
        specs.iter().try_for_each(|spec| self.place(spec, instances))
    }

    fn place(&mut self, spec: &model::Placement, instances: &mut Instances) -> Result<()> {
        let copies = Copies::of(&spec.generator, &spec.cycle)?;
        let turns =
            if spec.cycle.is_empty() { std::slice::from_ref(&spec.values) } else { &spec.cycle };
        let patterns = turns.iter().map(|turn| self.pattern(turn, spec));
        let patterns = patterns.collect::<Result<Vec<_>>>()?;
        for ((index, _), pattern) in copies.iter().zip(patterns.iter().cycle()) {
            let Pattern { placement, placing, allow_scale } = pattern;
            let pose = copies.pose(index, placing.pose(), Turning::CounterClockwise)?;
            let transform = placing.transform(pose)?.matrix();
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
        if let Some(material) = turn.material.0.as_ref().or(own.material.0.as_ref()) {
            placement.material = self.replacing_material(material)?;
        }
        let mut spans = placement.mesh.parts().len();
        let table = turn.triangle_materials.0.as_ref().or(own.triangle_materials.0.as_ref());
        if let Some(Some(table)) = table {
            let entries = table.iter().map(|name| self.replacing_material(name));
            placement.triangle_materials = Some(entries.collect::<Result<_>>()?);
            spans += table.len();
        }
        self.budget.spend(Cost::Bytes, spans as u64 * SPAN_BYTES, spec.at)?;
        let allow_scale = turn.allow_scale.or(own.allow_scale).unwrap_or(false);
        Ok(Pattern { placement, placing: turn.placing.or(&own.placing), allow_scale })
    }
}

/// A placement that only lacks its copy's transform.
struct Pattern {
    placement: Placement,
    placing: Placing,
    allow_scale: bool,
}

/// How many models an entry makes, its children's copies included.
fn count(spec: &model::Model) -> Result<u64> {
    let below =
        spec.children.iter().try_fold(1_u64, |all, child| Ok(all.saturating_add(count(child)?)))?;
    Ok(Copies::of(&spec.generator, &spec.cycle)?.count.saturating_mul(below))
}
