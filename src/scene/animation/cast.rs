//! The models of a scene that a file's animations can change, and posing them.

use alloc::{
    collections::{BTreeMap, BTreeSet},
    vec::Vec,
};

use glam::Vec3;

use super::{
    deform::Deformer,
    rig::{Animation, Moment, Rig},
};
use crate::{
    Arc,
    scene::{Instances, Mesh, Model, ModelId, Part, Placement, Scene, SceneError, Transform},
};

/// Which of a node's properties any of the file's animations has keys for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Driven {
    pub translation: bool,
    pub rotation: bool,
    pub scale: bool,
    pub weights: bool,
    pub visible: bool,
}

/// What a model has of a node.
#[derive(Clone, Debug)]
pub(crate) struct Actor {
    pub node: u32,
    pub driven: Driven,
    /// Added to the node's position, for a copy in a collection.
    pub offset: Vec3,
    /// The model that draws the node's mesh, which is nearly always this one, and its shape.
    pub mesh: Option<(ModelId, Deformer)>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Cast {
    pub rig: Rig,
    pub actors: BTreeMap<ModelId, Actor>,
    /// The model of each driven node, leaving out copies.
    pub by_node: BTreeMap<u32, ModelId>,
}

/// The node that could not be posed, and why.
pub(crate) type PoseError = (u32, SceneError);

impl Cast {
    /// The same cast among copies of its models.
    pub fn moved_to(&self, copy_of: impl Fn(ModelId) -> ModelId) -> Self {
        let actor = |(&id, actor): (&ModelId, &Actor)| {
            let mesh = actor.mesh.clone().map(|(holder, deformer)| (copy_of(holder), deformer));
            (copy_of(id), Actor { mesh, ..*actor })
        };
        Self {
            rig: self.rig.clone(),
            actors: self.actors.iter().map(actor).collect(),
            by_node: self.by_node.iter().map(|(&node, &id)| (node, copy_of(id))).collect(),
        }
    }

    /// The models that posing can change.
    pub fn changed(&self) -> BTreeSet<ModelId> {
        let holders = self.actors.values().filter_map(|actor| Some(actor.mesh.as_ref()?.0));
        self.actors.keys().copied().chain(holders).collect()
    }

    /// The vertices that posing all of it deforms.
    pub fn vertices(&self) -> u64 {
        let deformers = self.actors.values().filter_map(|actor| actor.mesh.as_ref());
        deformers.map(|(_, deformer)| deformer.rest.counts().vertices).sum()
    }

    /// Poses the actors at or below `top` with the joints of their skins, or else all of them.
    /// What only other animations drive returns to rest, so no earlier pose shows through.
    pub fn pose(
        &self,
        scene: &mut Scene,
        top: Option<ModelId>,
        animation: Arc<Animation>,
        seconds: f32,
    ) -> Result<(), PoseError> {
        let mut moment = Moment::new(self.rig.clone(), animation, seconds);
        let (mut moves, mut meshes) = (Vec::new(), Vec::new());
        for id in self.chosen(scene, top) {
            let actor = &self.actors[&id];
            if let Some(model) = scene.model(id) {
                let transform = actor.transform(model.transform, &moment);
                let visible = match actor.driven.visible {
                    true => moment.is_visible(actor.node),
                    false => model.visible,
                };
                if (transform, visible) != (model.transform, model.visible) {
                    moves.push((actor, id, (transform, visible)));
                }
            }
            if let Some((holder, deformer)) = &actor.mesh
                && let Some(model) = scene.model(*holder)
            {
                let mesh = deformer.mesh(actor.node, &mut moment);
                let mesh = mesh.map(|mesh| with_materials_of(model, mesh));
                meshes.push((actor, *holder, mesh.map_err(|error| (actor.node, error.into()))?));
            }
        }
        for (actor, id, posed) in moves {
            let edit = scene.edit(id, |model| (model.transform, model.visible) = posed);
            edit.map_err(|error| (actor.node, error))?;
        }
        for (actor, id, mesh) in meshes {
            reshape(scene, id, Arc::new(mesh)).map_err(|error| (actor.node, error))?;
        }
        Ok(())
    }

    fn chosen(&self, scene: &Scene, top: Option<ModelId>) -> BTreeSet<ModelId> {
        let Some(top) = top else { return self.actors.keys().copied().collect() };
        let below = scene.tree.index(top).into_iter().flat_map(|top| scene.tree.subtree(top));
        let mut chosen = BTreeSet::new();
        for (&id, actor) in below.filter_map(|at| self.actors.get_key_value(&scene.tree.id(at))) {
            chosen.insert(id);
            let skin = actor.mesh.as_ref().and_then(|(_, deformer)| deformer.skin.as_deref());
            let joints = skin.unwrap_or_default().iter();
            chosen.extend(joints.filter_map(|(node, _)| self.by_node.get(node)));
        }
        chosen
    }
}

impl Actor {
    /// `now`, with the driven properties replaced.
    fn transform(&self, now: Transform, moment: &Moment) -> Transform {
        let (Driven { translation, rotation, scale, .. }, keyed) =
            (self.driven, moment.local(self.node));
        Transform {
            position: if translation { keyed.position + self.offset } else { now.position },
            rotation: if rotation { keyed.rotation } else { now.rotation },
            scale: if scale { keyed.scale } else { now.scale },
        }
    }
}

/// A posed mesh with the materials that edits have since given its model.
fn with_materials_of(model: &Model, posed: Mesh) -> Mesh {
    let worn = model.mesh.as_deref().map_or(&[][..], Mesh::parts);
    if worn.len() != posed.parts().len() {
        return posed;
    }
    let dress = |(part, worn): (&Part, &Part)| part.with_material(worn.material().cloned());
    Mesh::new(posed.name().clone(), posed.parts().iter().zip(worn).map(dress))
}

/// Gives a model this mesh or, if it has none of its own, gives it to the model's placements.
fn reshape(scene: &mut Scene, id: ModelId, mesh: Arc<Mesh>) -> Result<(), SceneError> {
    let Some(Model { mesh: None, instances, .. }) = scene.model(id) else {
        return scene.edit(id, |model| model.mesh = Some(mesh));
    };
    let mut reshaped = Instances::default();
    for placement in instances.iter() {
        reshaped.push_scaled(Placement { mesh: mesh.clone(), ..placement })?;
    }
    scene.edit_instances(id, |instances| {
        *instances = reshaped;
        Ok(())
    })
}
