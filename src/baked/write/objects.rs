//! The models and sprite nodes that a blob keeps.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3, Vec3};

use super::super::records::Object;
use super::super::wire::Recorder;
use crate::draw::{DrawList, Item, Name};
use crate::plan::PlanError;
use crate::plan::sight::Eye;
use crate::scene::sprite::{NodeId, Parent, SpriteTree};
use crate::scene::{Billboard, Instances, Poses, Scene, Transform};

/// The scene with what is hidden shown, so that a firmware can show it, from the same camera.
///
/// A hidden member would change its batch's state, and a hidden stencil what is clipped.
pub(super) fn revealed(scene: &Scene) -> Scene {
    let mut revealed = scene.clone();
    revealed.camera = Some(scene.effective_camera());
    for (id, _) in scene.models().filter(|&(id, model)| !model.visible && !scene.is_batched(id)) {
        revealed.tree[id.index()].model.visible = true;
    }
    let tree = &scene.sprites;
    for (id, _) in tree.nodes().filter(|(_, node)| !node.visible) {
        if !lineage(tree, id).any(|id| matches!(tree.parent(id), Some(Parent::Stencil(_)))) {
            // A node that has passed its checks passes them when it is visible too.
            _ = revealed.sprites.edit(id, |node| node.visible = true);
        }
    }
    revealed
}

fn lineage(tree: &SpriteTree, id: NodeId) -> impl Iterator<Item = NodeId> {
    std::iter::successors(Some(id), |&id| match tree.parent(id)? {
        Parent::Node(parent) | Parent::Stencil(parent) => Some(parent),
        Parent::Root => None,
    })
}

#[derive(Default)]
pub(super) struct Objects {
    pub records: Recorder,
    /// By their index in the tree.
    pub models: BTreeMap<u32, Model>,
    pub sprites: BTreeMap<Name, u32>,
}

/// A model that is kept, as planning saw it.
pub(super) struct Model {
    pub object: u32,
    pub world: Affine3,
    /// Those of the level of detail that was chosen.
    pub instances: Option<Instances>,
    /// Each way in which its materials turn it.
    pub billboards: Vec<Billboard>,
}

impl Objects {
    /// Those that `list`, which is `revealed`'s, draws, and all above them.
    pub fn of(scene: &Scene, revealed: &Scene, list: &DrawList) -> Result<Self, PlanError> {
        let mut objects = Self::default();
        objects.add_models(scene, revealed, list)?;
        for item in list.items().iter().filter(|item| item.geometry.is_none()) {
            objects.add_sprite(&scene.sprites, &list.sources[item.source as usize].object);
        }
        Ok(objects)
    }

    pub fn index_of(&self, list: &DrawList, item: &Item) -> u32 {
        match item.geometry {
            Some(_) => self.models[&item.model].object,
            None => self.sprites[&list.sources[item.source as usize].object],
        }
    }

    fn add_models(
        &mut self,
        scene: &Scene,
        revealed: &Scene,
        list: &DrawList,
    ) -> Result<(), PlanError> {
        let (tree, mut poses) = (&revealed.tree, Poses::default());
        tree.pose_visible(&mut poses);
        let items = list.items().iter().filter(|item| item.geometry.is_some());
        let owner = |item: &Item| list.calls()[item.call as usize].rank.model;
        let mut kept: BTreeSet<u32> = items.flat_map(|item| [item.model, owner(item)]).collect();
        for &index in poses.order.iter().rev() {
            if kept.contains(&index) {
                kept.insert(tree.parent(index));
            }
        }
        let eye = Eye::new(revealed, list.view, false);
        for &index in poses.order.iter().filter(|index| kept.contains(index)) {
            let (node, world) = (&tree[index], poses.by_index[index as usize].world);
            let sight = eye.sight(index, node, &world, false)?;
            let content = sight.map_or(node.content(None), |sight| sight.content);
            let own = node.content(None).extent();
            let (bounds, turns) = (own.bounds.union(content.extent().bounds), own.billboard);
            let turns = turns || content.extent().billboard;
            let object = self.records.push(&Object {
                name: &node.model.name,
                parent: self.models.get(&tree.parent(index)).map(|parent| parent.object),
                visible: scene.tree[index].model.visible,
                transform: node.model.transform,
                center: own.bounds.center(),
                bounds: Some(bounds)
                    .filter(|all| !turns && all.min.is_finite() && all.max.is_finite()),
            });
            let materials = content.spans().map(|span| span.material.as_ref());
            let mut billboards: Vec<_> =
                materials.map(|own| own.map_or(Billboard::Off, |own| own.billboard)).collect();
            billboards.dedup();
            let instances = content.instances.cloned();
            self.models.insert(index, Model { object, world, instances, billboards });
        }
        Ok(())
    }

    fn add_sprite(&mut self, tree: &SpriteTree, name: &Name) {
        let nodes = tree.find(name).into_iter().flat_map(|id| lineage(tree, id));
        let mut new = Vec::new();
        let mut parent = None;
        for node in nodes.filter_map(|id| tree.get(id)) {
            parent = self.sprites.get(&node.name).copied();
            if parent.is_some() {
                break;
            }
            new.push(node);
        }
        for node in new.into_iter().rev() {
            let index = self.records.push(&Object {
                name: &node.name,
                parent,
                visible: node.visible,
                transform: Transform::IDENTITY,
                center: Vec3::ZERO,
                bounds: None,
            });
            self.sprites.insert(node.name.clone(), index);
            parent = Some(index);
        }
    }
}
