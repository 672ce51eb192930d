//! Runs steps, and those of them that change the trees.

use super::budget::{Cost, automatic_merge_bytes};
use super::builder::Builder;
use super::copies::assign;
use super::names::Node;
use crate::format::scene_file::json::{Offset, OrFault, Read, Reader, Result};
use crate::format::scene_file::spec::model::{ModelEdit, Move};
use crate::format::scene_file::spec::sprite::SpriteEdit;
use crate::format::scene_file::spec::step::{self, Action, Destination, Step, Subject};
use crate::format::scene_file::spec::value::{Either, Ref};
use crate::scene::sprite::{NodeId, Parent};
use crate::scene::{Model, ModelId, SceneError};

impl<'a> Builder<'a> {
    pub fn run_step(&mut self, step: &'a Step) -> Result<()> {
        // Letting go of what copies shared saves the step from copying it to change it.
        self.shared = Default::default();
        match &step.action {
            Some(Action::Set(edit)) => self.set(edit.at),
            Some(Action::SetScene(settings)) => self.set_settings(settings),
            Some(Action::SetMaterial(spec)) => self.set_material(spec),
            Some(Action::SetUniforms(spec)) => self.edit_state(spec),
            Some(Action::Animate(spec)) => self.animate(spec),
            Some(Action::Add(spec)) => self.add(spec),
            Some(Action::Remove(node)) => self.remove(subject(node)),
            Some(Action::Reparent(spec)) => self.reparent(spec),
            Some(Action::Reorder(spec)) => self.reorder(spec),
            Some(Action::Copy(spec)) => self.copy(spec),
            Some(Action::Merge(spec)) => self.merge(spec),
            Some(Action::BatchAdd(spec)) => self.batch_add(spec),
            Some(Action::BatchRemove(spec)) => self.batch_remove(spec),
            Some(Action::AddInstances(spec)) => self.add_instances(spec),
            Some(Action::SetInstance(spec)) => self.set_instance(spec),
            Some(Action::RemoveInstance(spec)) => self.remove_instance(spec),
            Some(Action::BakeScale(spec)) => self.bake(&spec.target.node, Some(spec.factor)),
            Some(Action::BakeRotation(node)) => self.bake(subject(node), None),
            Some(Action::Freeze(spec)) => self.freeze(spec),
            Some(Action::Frame(_)) | None => Ok(()),
        }?;
        self.pass_on_warnings(step.at);
        self.spend_on_sprite_assets(step.at)
    }

    /// Reads the edit at `at` with the keys of the tree that its node is in.
    fn set(&mut self, at: Offset) -> Result<()> {
        let reader = || Reader::new(self.text, at);
        let mut finder = reader();
        if !finder.seek_key("node")? {
            return at.fail("the key `node` is missing");
        }
        let name = Ref::read(&mut finder)?;
        let (mut model_edit, mut sprite_edit) = (reader(), reader());
        let nodes = self.nodes(&name)?;
        if let Some(Node::Sprite(_)) = nodes.first() {
            let edit = SpriteEdit::read(&mut sprite_edit)?;
            self.spend_further_ink(&edit, nodes.len())?;
            nodes.iter().try_for_each(|node| self.edit_sprite(node.sprite(&name)?, &edit))
        } else if let Some(Ok(only)) = (nodes.len() > 1).then(|| Move::read(&mut reader())) {
            let (placing, terms) = (only.placing.edit()?, self.terms);
            nodes.iter().try_for_each(|node| {
                let change = |transform: &mut _| placing.apply(transform, terms);
                self.scene.edit_transform(node.model(&name)?, change).or_fault(at)
            })
        } else {
            self.edit_models(&nodes, &ModelEdit::read(&mut model_edit)?)
        }
    }

    fn edit_models(&mut self, nodes: &[Node], edit: &ModelEdit) -> Result<()> {
        let (changes, placing) = (self.changes(&edit.values)?, edit.values.placing.edit()?);
        for node in nodes {
            let id = node.model(&edit.node)?;
            let fresh = |name| self.names.fresh(&self.scene, Some(name), "", "model");
            let name = edit.name.as_ref().map(fresh).transpose()?;
            let change = |model: &mut Model| {
                changes.apply(model);
                placing.apply(&mut model.transform, self.terms);
                assign(&mut model.name, name);
            };
            self.scene.edit(id, change).or_fault(edit.at)?;
            // It is merged when its place in the tree next changes.
            if changes.may_change_merging()
                && let Some(model) = self.scene.model(id).filter(|_| !self.scene.is_merged(id))
            {
                self.budget.spend(Cost::Bytes, automatic_merge_bytes(model), edit.at)?;
            }
        }
        Ok(())
    }

    fn edit_sprite(&mut self, id: NodeId, edit: &SpriteEdit) -> Result<()> {
        let Some(mut node) = self.scene.sprites.get(id).cloned() else { return Ok(()) };
        if let Some(content) = &edit.values.content {
            node.set_content(self.content(content, edit.at)?);
        }
        self.set_sprite_values(&mut node, &edit.values, edit.at)?;
        if edit.name.is_some() {
            node.name = self.names.fresh(&self.scene, edit.name.as_ref(), "", "sprite")?;
        }
        self.scene.sprites.edit(id, |old| *old = node).or_fault(edit.at)?;
        // Even the same z puts a node last among its equals.
        edit.values.z.map_or(Ok(()), |z| self.scene.sprites.set_z(id, z)).or_fault(edit.at)
    }

    fn edit_state(&mut self, spec: &step::SetUniforms) -> Result<()> {
        let id = *self.library.states.get(&spec.state)?;
        let state = self.scene.sprites.state(id);
        let mut uniforms = state.map(|state| state.uniforms.clone()).unwrap_or_default();
        self.set_uniforms(&mut uniforms, &spec.uniforms)?;
        self.scene.sprites.edit_uniforms(id, |old| *old = uniforms).or_fault(spec.at)
    }

    fn add(&mut self, spec: &step::Add) -> Result<()> {
        if !spec.models.is_empty() {
            self.add_models(&spec.models, self.model_parent(&spec.destination)?)?;
        }
        if !spec.sprites.is_empty() {
            self.add_sprites(&spec.sprites, self.sprite_parent(&spec.destination)?)?;
        }
        Ok(())
    }

    fn remove(&mut self, name: &Ref) -> Result<()> {
        for node in self.nodes(name)? {
            match node {
                // It lay below an earlier one.
                _ if !node.exists(&self.scene) => {}
                Node::Model(id) => drop(self.scene.remove(id).or_fault(name.at)?),
                Node::Sprite(id) => self.scene.sprites.remove(id).or_fault(name.at)?,
            }
        }
        Ok(())
    }

    fn reparent(&mut self, spec: &step::Reparent) -> Result<()> {
        for node in self.nodes(&spec.target.node)? {
            match node {
                Node::Model(id) => {
                    let parent = self.model_parent(&spec.destination)?;
                    self.scene.reparent(id, parent).or_fault(spec.at)?;
                }
                Node::Sprite(id) => {
                    let parent = self.sprite_parent(&spec.destination)?;
                    self.scene.sprites.reparent(id, parent).or_fault(spec.at)?;
                }
            }
        }
        Ok(())
    }

    fn reorder(&mut self, spec: &step::Reorder) -> Result<()> {
        for node in self.nodes(&spec.target.node)? {
            match (node, spec.z) {
                (Node::Model(_), Some(z)) => return z.at.fail("only a sprite node has a `z`"),
                (Node::Model(id), None) => {
                    self.scene.reparent(id, self.scene.parent(id)).or_fault(spec.at)?;
                }
                (Node::Sprite(id), z) => {
                    let own = self.scene.sprites.get(id).map_or(0, |node| node.z);
                    self.scene.sprites.set_z(id, z.map_or(own, |z| z.value)).or_fault(spec.at)?;
                }
            }
        }
        Ok(())
    }

    fn copy(&mut self, spec: &ModelEdit) -> Result<()> {
        let original = self.model(&spec.node)?;
        self.budget.spend_nodes(1, spec.at)?;
        let name = self.names.fresh(&self.scene, spec.name.as_ref(), "", "model")?;
        let model = self.scene.model(original).cloned();
        let model = model.ok_or(SceneError::UnknownModel).or_fault(spec.at)?;
        let mut model = Model { name: name.clone(), ..model };
        self.changes(&spec.values)?.apply(&mut model);
        spec.values.placing.edit()?.apply(&mut model.transform, self.terms);
        self.budget.spend(Cost::Bytes, automatic_merge_bytes(&model), spec.at)?;
        let id = self.scene.copy_with(original, |copy| *copy = model).or_fault(spec.at)?;
        self.note_added(&name, Node::Model(id), spec.at)
    }

    fn model_parent(&self, destination: &Destination) -> Result<Option<ModelId>> {
        if destination.stencil.value {
            return destination.stencil.at.fail("a model cannot be part of a stencil");
        }
        destination.parent.as_ref().map(|name| self.model(name)).transpose()
    }

    fn sprite_parent(&self, Destination { parent, stencil, .. }: &Destination) -> Result<Parent> {
        let id = parent.as_ref().map(|name| self.names.one(&self.scene, name)?.sprite(name));
        match (id.transpose()?, stencil.value) {
            (Some(id), true) => Ok(Parent::Stencil(id)),
            (Some(id), false) => Ok(Parent::Node(id)),
            (None, true) => stencil.at.fail("a stencil needs a `parent`"),
            (None, false) => Ok(Parent::Root),
        }
    }
}

fn subject(subject: &Subject) -> &Ref {
    match subject {
        Either::Short(name) => name,
        Either::Full(target) => &target.node,
    }
}
