//! Steps: edits that run in order, and the frames that are captured between them.

use super::include::Animate;
use super::material::Material;
use super::model::{Model, ModelEdit, Overrides, Placements};
use super::placing::Placing;
use super::setting::Settings;
use super::sprite::{SpriteEdit, SpriteNode, Uniforms};
use super::value::{Either, Ref};
use crate::format::scene_file::json::{At, Deferred, object, one_of};

/// A node's name, bare or as `{"node": name}`.
pub type Subject = Either<Ref, Target>;

one_of! {
    /// What a step does.
    enum Action: ExactlyOne {
        /// Captures the scene as it stands, under this name.
        "frame" => Frame(Ref),
        /// Changes a model or a sprite node.
        "set" => Set(Deferred<Either<ModelEdit, SpriteEdit>>),
        /// Changes the camera, the lights or another setting.
        "set_scene" => SetScene(Box<Settings>),
        /// Changes a material, wherever it is used.
        "set_material" => SetMaterial(Box<SetMaterial>),
        /// Changes the uniforms of a state that does not copy them.
        "set_uniforms" => SetUniforms(SetUniforms),
        /// Poses the nodes of included glTF files.
        "animate" => Animate(Animate),
        /// Adds models or sprite nodes.
        "add" => Add(Add),
        /// Removes a model or a sprite node, with all below it.
        "remove" => Remove(Subject),
        /// Makes a node the last child of another. It keeps its own transform.
        "reparent" => Reparent(Reparent),
        /// Puts a node last among its siblings, or among those of its `z`.
        "reorder" => Reorder(Reorder),
        /// Adds a copy of a model, without its children, as its last sibling.
        "copy" => Copy(Box<ModelEdit>),
        /// Copies models' geometry into another model, for good.
        "merge" => Merge(Merge),
        /// Adds models to an owner's dynamic batch.
        "batch_add" => BatchAdd(BatchAdd),
        /// Takes models out of an owner's dynamic batches.
        "batch_remove" => BatchRemove(BatchRemove),
        /// Adds placements to an owner.
        "add_instances" => AddInstances(AddInstances),
        /// Moves or turns one placement, or changes its materials.
        "set_instance" => SetInstance(Box<SetInstance>),
        /// Removes one placement. Later ones move down by one.
        "remove_instance" => RemoveInstance(Instance),
        /// Scales a model's mesh, its prototypes and the positions of its placements.
        "bake_scale" => BakeScale(BakeScale),
        /// Moves a model's rotation into its mesh and placements.
        "bake_rotation" => BakeRotation(Subject),
        /// Gives a model's mesh, as it stands, a name for later steps to place it by.
        "freeze" => Freeze(Freeze),
    }
}

object! {
    /// One step.
    struct Step includes(action: Option<Action>) {}

    /// The node that a step acts on.
    struct Target requires(node) {
        /// A node's name, or that of a generator's entry for all its copies.
        node: Ref,
    }

    /// New values for a material. What is left out stays as it is.
    struct SetMaterial requires(material) includes(values: Material) {
        /// The material's name.
        material: Ref,
    }

    /// New values for a state's uniforms.
    struct SetUniforms requires(state, uniforms) {
        /// The state's name.
        state: Ref,
        /// The values that change. `null` removes one.
        uniforms: Uniforms,
    }

    /// Where nodes go.
    struct Destination {
        /// The parent's name. Without one, the top of the tree.
        parent: Option<Ref>,
        /// Puts sprite nodes in the parent's stencil rather than among its children.
        stencil: At<bool>,
    }

    /// New nodes.
    struct Add includes(destination: Destination) {
        /// New models.
        models: Vec<Model>,
        /// New sprite nodes.
        sprites: Vec<SpriteNode>,
    }

    /// A move to another parent.
    struct Reparent includes(target: Target, destination: Destination) {}

    /// A move among siblings.
    struct Reorder includes(target: Target) {
        /// A sprite node's new `z`.
        z: Option<At<i32>>,
    }

    /// A static merge.
    struct Merge requires(into, models) {
        /// The receiver's name.
        into: Ref,
        /// The sources' names, in order.
        models: Vec<Ref>,
    }

    /// An addition to a dynamic batch. If any model does not fit, it is an error.
    struct BatchAdd requires(owner, models) {
        /// The owner's name.
        owner: Ref,
        /// The batch's material. By default, that of the first part of the owner's mesh.
        material: Option<Ref>,
        /// The new members' names.
        models: Vec<Ref>,
    }

    /// A removal from an owner's dynamic batches.
    struct BatchRemove requires(owner, models) {
        /// The owner's name.
        owner: Ref,
        /// The members' names.
        models: Vec<Ref>,
    }

    /// New placements.
    struct AddInstances requires(owner, instances) {
        /// The owner's name.
        owner: Ref,
        /// They draw after the owner's others.
        instances: Placements,
    }

    /// One of an owner's placements.
    struct Instance requires(owner, index) {
        /// The owner's name.
        owner: Ref,
        /// The placement's index, from 0.
        index: At<u32>,
    }

    /// A placement's new position, orientation or materials. What is left out stays as it is.
    struct SetInstance includes(instance: Instance, placing: Placing, overrides: Overrides) {}

    /// A scale to bake.
    struct BakeScale requires(factor) includes(target: Target) {
        /// The factor, which must not be 0.
        factor: f32,
    }

    /// A model to freeze. It must have no placements.
    struct Freeze requires(node, mesh) {
        /// The model's name.
        node: Ref,
        /// The new mesh name.
        mesh: Ref,
    }
}

impl Step {
    /// The name of the frame that this step captures, if it captures one.
    pub fn frame(&self) -> Option<&Ref> {
        match &self.action {
            Some(Action::Frame(name)) => Some(name),
            _ => None,
        }
    }
}
