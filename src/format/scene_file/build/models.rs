//! Models and their levels of detail.

use std::sync::Arc;

use super::budget::{Cost, automatic_merge_bytes};
use super::builder::Builder;
use super::copies::{Copies, assign};
use super::count::nodes_made;
use super::names::Node;
use crate::draw::Color;
use crate::format::scene_file::json::{Offset, OrFault, Result};
use crate::format::scene_file::spec::generator::Turning;
use crate::format::scene_file::spec::model::{self, ModelValues};
use crate::scene::{AutoBatch, Fade, Instances, Level, Lod, Mesh, Model, ModelId};

impl Builder<'_> {
    /// Adds models with all their copies and children, if there is room for them all.
    pub fn add_models(&mut self, specs: &[model::Model], parent: Option<ModelId>) -> Result<()> {
        for spec in specs {
            self.budget.spend_nodes(nodes_made(spec), spec.at)?;
        }
        specs.iter().try_for_each(|spec| self.spend_on_files(spec, 1))?;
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
            let mode = turn.and_then(|turn| turn.auto_batch).or(spec.values.auto_batch);
            self.include(spec, mode.map(|mode| mode.0), &suffix, id)?;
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
        let auto_batch = self.automatic.mode_of(&name, None, AutoBatch::Off);
        let mut model = Model { auto_batch, ..Model::new(name.clone()) };
        for values in [&spec.values].into_iter().chain(turn) {
            self.changes(values)?.apply(&mut model);
        }
        let placing = turn.unwrap_or(&spec.values).placing.or(&spec.values.placing);
        let copies = Copies::of(&spec.generator, &spec.cycle)?;
        let pose = copies.pose(index, placing.pose(), Turning::CounterClockwise)?;
        model.transform = placing.transform(pose, self.terms)?;
        self.budget.spend(Cost::Bytes, automatic_merge_bytes(&model), spec.at)?;
        let id = self.scene.add(model, parent).or_fault(spec.at)?;
        self.note_added(&name, Node::Model(id), spec.at)?;
        Ok(id)
    }

    pub fn note_added(&mut self, name: &str, node: Node, at: Offset) -> Result<()> {
        self.pass_on_warnings(at);
        self.spend_on_sprite_assets(at)?;
        self.budget.spend(Cost::Bytes, self.names.added(name, node), at)
    }

    /// Gives the scene's new warnings the place that caused them.
    pub fn pass_on_warnings(&mut self, at: Offset) {
        for warning in self.scene.take_warnings() {
            self.warnings.add(at, warning);
        }
    }

    pub fn changes<'v>(&mut self, values: &'v ModelValues) -> Result<Changes<'v>> {
        let mesh = values.mesh.0.as_ref().map(|name| self.library.meshes.optional(name));
        let instances = values.instances.as_ref().map(|list| self.instances(list)).transpose()?;
        let lod = |lod: &Option<Box<model::Lod>>| lod.as_ref().map(|lod| self.lod(lod)).transpose();
        let lod = values.lod.0.as_ref().map(lod).transpose()?;
        let color = values.color.map(|color| color.in_space(self.space()));
        let depth_bias = values.depth_bias.map(|bias| bias * self.bias_step());
        Ok(Changes { values, mesh: mesh.transpose()?, instances, lod, color, depth_bias })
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
}

/// A model's values with their names resolved, to be given to any number of models.
pub struct Changes<'v> {
    values: &'v ModelValues,
    mesh: Option<Option<Arc<Mesh>>>,
    instances: Option<Instances>,
    lod: Option<Option<Arc<Lod>>>,
    color: Option<Color>,
    depth_bias: Option<f32>,
}

impl Changes<'_> {
    /// Sets all that is given, but for the transform.
    pub fn apply(&self, model: &mut Model) {
        let values = self.values;
        assign(&mut model.mesh, self.mesh.clone());
        assign(&mut model.instances, self.instances.clone());
        assign(&mut model.lod, self.lod.clone());
        assign(&mut model.color, self.color);
        let fade = |fade: &Option<model::Fade>| {
            fade.as_ref().map(|fade| Fade { near: fade.near, far: fade.far })
        };
        assign(&mut model.fade_in, values.fade_in.0.as_ref().map(fade));
        assign(&mut model.fade_out, values.fade_out.0.as_ref().map(fade));
        assign(&mut model.visible, values.visible);
        assign(&mut model.mesh_visible, values.mesh_visible);
        assign(&mut model.auto_batch, values.auto_batch.map(|mode| mode.0));
        let style = &mut model.style;
        assign(&mut style.cull, values.cull.0.map(|cull| cull.map(|cull| cull.0)));
        assign(&mut style.blend, values.blend.0.map(|blend| blend.map(|blend| blend.0)));
        assign(&mut style.depth_test, values.depth_test);
        assign(&mut style.depth_write, values.depth_write);
        assign(&mut style.depth_bias, self.depth_bias);
        assign(&mut style.precise_sort, values.precise_sort);
        assign(&mut style.billboard, values.billboard.map(|billboard| billboard.0));
    }

    pub fn may_change_merging(&self) -> bool {
        self.values.auto_batch.is_some() || self.mesh.is_some() || self.instances.is_some()
    }
}
