//! The model tree: an arena with sibling links, so that no walk recurses and no move searches.

use alloc::vec::Vec;
use core::{
    iter::successors,
    ops::{Index, IndexMut},
};

use glam::Affine3;

use super::{
    error::SceneError,
    model::Model,
    node::Node,
    paged::{Names, Paged},
    transform::Transform,
};
use crate::draw::{Bounds, Name};

/// A model in a scene, and in that scene's clones. It stops working when the model is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModelId {
    index: u32,
    generation: u32,
}

impl ModelId {
    /// Its index in the tree.
    pub(crate) fn index(self) -> u32 {
        self.index
    }
}

const NONE: u32 = u32::MAX;

/// Owners can share placements, so a small scene can hold any number. Past as many as a frame can
/// draw, each owner's own box stands in for theirs.
const MOST_BOXED_SINGLY: usize = 1 << 23;

#[derive(Clone, Copy, Debug)]
struct Links {
    parent: u32,
    first_child: u32,
    last_child: u32,
    previous: u32,
    next: u32,
    /// How many times the slot has been vacated.
    generation: u32,
}

const UNLINKED: Links = Links {
    parent: NONE,
    first_child: NONE,
    last_child: NONE,
    previous: NONE,
    next: NONE,
    generation: 0,
};

/// Where a model is in the world, and whether it and all its ancestors are visible.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pose {
    pub world: Affine3,
    pub visible: bool,
}

/// The poses of one frame.
#[derive(Debug, Default)]
pub(crate) struct Poses {
    /// By tree index.
    pub by_index: Vec<Pose>,
    /// The visible models in drawing order.
    pub order: Vec<u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct Tree {
    nodes: Paged<Node, 32>,
    links: Paged<Links, 256>,
    names: Names<u32>,
    vacant: Vec<u32>,
    known: KnownPoses,
    epoch: u64,
}

/// Poses that edits have asked for, each with the `epoch` in which it held. Without them, merging
/// a deep chain would walk it once for every link.
#[derive(Debug, Default)]
struct KnownPoses(Vec<(u64, Pose)>);

/// A clone starts with none, since most are only drawn.
impl Clone for KnownPoses {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Default for Tree {
    fn default() -> Self {
        let nodes = core::iter::repeat_n(Node::new(Model::new("")), 2).collect();
        let links = [UNLINKED; 2].into_iter().collect();
        let (names, vacant, known) = Default::default();
        Self { nodes, links, names, vacant, known, epoch: 1 }
    }
}

impl Tree {
    /// The parent of the user's top-level models.
    pub const ROOT: u32 = 0;
    /// The parent of the models that automatic batching makes. They draw after the user's.
    pub const GENERATED: u32 = 1;

    pub fn find(&self, name: &str) -> Option<ModelId> {
        self.names.get(name).map(|&index| self.id(index))
    }

    pub fn named(&self) -> usize {
        self.names.len()
    }

    pub fn id(&self, index: u32) -> ModelId {
        ModelId { index, generation: self.links(index).generation }
    }

    pub fn index(&self, id: ModelId) -> Result<u32, SceneError> {
        let here = |links: &Links| {
            links.generation == id.generation && ![NONE, Self::GENERATED].contains(&links.parent)
        };
        let found = self.links.get(id.index as usize).is_some_and(here);
        found.then_some(id.index).ok_or(SceneError::UnknownModel)
    }

    pub fn index_or_root(&self, id: Option<ModelId>) -> Result<u32, SceneError> {
        id.map_or(Ok(Self::ROOT), |id| self.index(id))
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter()
    }

    pub fn parent(&self, index: u32) -> u32 {
        self.links(index).parent
    }

    pub fn is_generated(&self, index: u32) -> bool {
        self.parent(index) == Self::GENERATED
    }

    pub fn children(&self, index: u32) -> impl Iterator<Item = u32> {
        successors(some(self.links(index).first_child), |&child| some(self.links(child).next))
    }

    /// `top` and all below it, depth first, parents first.
    pub fn subtree(&self, top: u32) -> impl Iterator<Item = u32> {
        successors(Some(top), move |&index| self.after(index, top, true))
    }

    /// The same, without what lies below a model that `enter` refuses.
    pub fn subtree_where(
        &self,
        top: u32,
        enter: impl Fn(&Node) -> bool,
    ) -> impl Iterator<Item = u32> {
        successors(Some(top), move |&index| self.after(index, top, enter(&self[index])))
    }

    /// Whether `index` is `top` or lies below it.
    pub fn is_within(&self, index: u32, top: u32) -> bool {
        // A way up to `top` is no longer than its subtree is large, so a chain is quick to build
        // from either end.
        self.lineage(index).zip(self.subtree(top)).any(|(above, _)| above == top)
    }

    /// Sets a flag on a model and its ancestors, up to the first that already has it.
    pub fn mark_lineage(&mut self, mut index: u32, flag: impl Fn(&mut Node) -> &mut bool) {
        while index > Self::GENERATED && !core::mem::replace(flag(&mut self[index]), true) {
            index = self.parent(index);
        }
    }

    /// About the bytes that this holds and `earlier`, a clone of it, does not share.
    #[cfg(feature = "hosted")]
    pub fn bytes_apart_from(&self, earlier: &Self) -> usize {
        let changed = self.nodes.changed_since(&earlier.nodes);
        let held = changed.map(|(at, node)| node.bytes_apart_from(earlier.nodes.get(at)));
        held.sum::<usize>()
            + self.nodes.bytes_apart_from(&earlier.nodes)
            + self.links.bytes_apart_from(&earlier.links)
            + self.names.bytes_apart_from(&earlier.names)
            + size_of_val(&self.vacant[..])
    }

    pub fn check_free(&self, name: &Name) -> Result<(), SceneError> {
        if self.names.get(name).is_some() {
            return Err(SceneError::DuplicateName(name.clone()));
        }
        Ok(())
    }

    pub fn insert(&mut self, node: Node, parent: u32) -> u32 {
        let index = self.vacant.pop().unwrap_or(self.nodes.len() as u32);
        if parent != Self::GENERATED {
            self.names.insert(node.model.name.clone(), index);
        }
        if (index as usize) < self.nodes.len() {
            self[index] = node;
        } else {
            self.nodes.push(node);
            self.links.push(UNLINKED);
        }
        self.attach(index, parent, NONE);
        index
    }

    /// Swaps in a changed model, whose name is its old one or a free one.
    pub fn replace(&mut self, index: u32, model: Model) {
        let old = core::mem::replace(&mut self[index].model, model);
        if old.name != self[index].model.name {
            self.names.remove(&old.name);
            self.names.insert(self[index].model.name.clone(), index);
        }
        self.forget_poses(index);
    }

    pub fn set_transform(&mut self, index: u32, transform: Transform) {
        self[index].model.transform = transform;
        self.forget_poses(index);
    }

    /// A model's parent and next sibling.
    pub fn place(&self, index: u32) -> (u32, Option<u32>) {
        (self.parent(index), some(self.links(index).next))
    }

    pub fn reparent(&mut self, index: u32, (parent, next): (u32, Option<u32>)) {
        self.detach(index);
        self.attach(index, parent, next.unwrap_or(NONE));
    }

    /// Frees a model whose children are gone.
    pub fn remove_leaf(&mut self, index: u32) -> Model {
        self.detach(index);
        let generation = self.links(index).generation.wrapping_add(1);
        *self.links_mut(index) = Links { generation, ..UNLINKED };
        self.vacant.push(index);
        let blank = self[Self::ROOT].clone();
        let model = core::mem::replace(&mut self[index], blank).model;
        self.names.remove(&model.name);
        model
    }

    /// One model's pose, remembered until an edit could change it.
    pub fn pose(&mut self, index: u32) -> Pose {
        self.known.0.resize(self.nodes.len(), (0, Pose::default()));
        let stale = |index: &u32| self.known.0[*index as usize].0 != self.epoch;
        let path: Vec<u32> = self.lineage(index).take_while(stale).collect();
        for &index in path.iter().rev() {
            let pose = self.pose_under(index, |parent| self.known.0[parent as usize].1);
            self.known.0[index as usize] = (self.epoch, pose);
        }
        self.known.0[index as usize].1
    }

    pub fn uncached_world(&self, index: u32) -> Affine3 {
        let path: Vec<u32> = self.lineage(index).collect();
        path.iter().rfold(Pose::default(), |above, &index| self.pose_under(index, |_| above)).world
    }

    /// Walks the visible part of the tree.
    pub fn pose_visible(&self, poses: &mut Poses) {
        poses.order.clear();
        poses.by_index.resize(self.nodes.len(), Pose::default());
        poses.by_index.iter_mut().for_each(|pose| pose.visible = false);
        for top in [Self::ROOT, Self::GENERATED] {
            let mut next = self.after(top, top, true);
            while let Some(index) = next {
                let pose = self.pose_under(index, |parent| poses.by_index[parent as usize]);
                poses.by_index[index as usize] = pose;
                if pose.visible {
                    poses.order.push(index);
                }
                next = self.after(index, top, pose.visible);
            }
        }
    }

    /// Whether a visible model's own mesh and placements show. A member is hidden with its owner,
    /// and with its batch's material.
    #[inline]
    pub fn shows(&self, node: &Node, poses: &Poses) -> bool {
        node.model.mesh_visible
            && node.membership.as_ref().is_none_or(|member| {
                let batches = self[member.owner].batches.as_ref();
                let material = batches.and_then(|own| own.list[member.batch].material.as_ref());
                poses.by_index[member.owner as usize].visible
                    && material.is_none_or(|material| material.visible)
            })
    }

    /// The box around all that shows, in world space.
    pub fn bounds(&self, poses: &Poses) -> Bounds {
        let shown = poses.order.iter().filter(|&&index| self.shows(&self[index], poses));
        let placements = shown.clone().map(|&index| self[index].model.instances.len());
        let placements = placements.fold(0, usize::saturating_add);
        shown.fold(Bounds::EMPTY, |all, &index| {
            let (node, world) = (&self[index], &poses.by_index[index as usize].world);
            all.union(if placements <= MOST_BOXED_SINGLY {
                node.world_bounds(world)
            } else {
                node.content(None).extent().bounds.transformed(world)
            })
        })
    }

    #[inline]
    fn pose_under(&self, index: u32, pose_of: impl FnOnce(u32) -> Pose) -> Pose {
        let model = &self[index].model;
        let (local, visible) = (model.transform.matrix(), model.visible);
        match self.parent(index) {
            Self::ROOT | Self::GENERATED => Pose { world: local, visible },
            parent => {
                let above = pose_of(parent);
                Pose { world: above.world * local, visible: above.visible && visible }
            }
        }
    }

    /// A model and then its ancestors, without the root.
    fn lineage(&self, index: u32) -> impl Iterator<Item = u32> {
        let up = successors(Some(index), |&index| some(self.parent(index)));
        up.take_while(|&index| index > Self::GENERATED)
    }

    #[inline]
    fn after(&self, mut index: u32, top: u32, descend: bool) -> Option<u32> {
        if let Some(child) = some(self.links(index).first_child).filter(|_| descend) {
            return Some(child);
        }
        while index != top {
            match self.links(index) {
                Links { next: NONE, parent, .. } => index = *parent,
                links => return Some(links.next),
            }
        }
        None
    }

    fn attach(&mut self, index: u32, parent: u32, next: u32) {
        let previous = match next {
            NONE => core::mem::replace(&mut self.links_mut(parent).last_child, index),
            _ => core::mem::replace(&mut self.links_mut(next).previous, index),
        };
        match previous {
            NONE => self.links_mut(parent).first_child = index,
            _ => self.links_mut(previous).next = index,
        }
        *self.links_mut(index) = Links { parent, previous, next, ..*self.links(index) };
        self.forget_poses(index);
    }

    fn detach(&mut self, index: u32) {
        let Links { parent, previous, next, .. } = *self.links(index);
        match previous {
            NONE => self.links_mut(parent).first_child = next,
            _ => self.links_mut(previous).next = next,
        }
        match next {
            NONE => self.links_mut(parent).last_child = previous,
            _ => self.links_mut(next).previous = previous,
        }
    }

    fn forget_poses(&mut self, index: u32) {
        if self.links(index).first_child != NONE {
            self.epoch += 1;
        } else if let Some((epoch, _)) = self.known.0.get_mut(index as usize) {
            *epoch = 0;
        }
    }

    fn links(&self, index: u32) -> &Links {
        &self.links[index as usize]
    }

    fn links_mut(&mut self, index: u32) -> &mut Links {
        &mut self.links[index as usize]
    }
}

fn some(index: u32) -> Option<u32> {
    (index != NONE).then_some(index)
}

impl Index<u32> for Tree {
    type Output = Node;

    #[inline]
    fn index(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }
}

impl IndexMut<u32> for Tree {
    fn index_mut(&mut self, index: u32) -> &mut Node {
        &mut self.nodes[index as usize]
    }
}
