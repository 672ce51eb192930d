//! The nodes, their order, and the edits to both.
//!
//! Nodes live in one array, so no walk, clone or drop recurses. Siblings are linked in drawing
//! order, which lets planning walk them in linear time, and a sorted index finds a node's place
//! among them in logarithmic time.

use alloc::{
    boxed::Box,
    collections::{BTreeMap, BTreeSet},
    vec,
    vec::Vec,
};
use core::ops::RangeInclusive;

use glam::Affine2;

use super::content::Content;
use super::error::SpriteError;
use super::node::Node;
use super::state::{CheckedUniforms, RenderState, StateId};
use crate::draw::{Name, Uniforms};

/// A node in a [`SpriteTree`] and in its clones. It stays valid until the node is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NodeId {
    slot: u32,
    /// The node's first arrival stamp, which tells it from later users of its slot.
    birth: u64,
}

/// Where a node hangs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Parent {
    /// At the top of the tree.
    Root,
    /// Among a node's children.
    Node(NodeId),
    /// In a clipping node's stencil, placed like a child. The stencil is all that its nodes cover.
    Stencil(NodeId),
}

impl From<NodeId> for Parent {
    fn from(id: NodeId) -> Self {
        Self::Node(id)
    }
}

impl Parent {
    fn node(self) -> Option<NodeId> {
        match self {
            Self::Root => None,
            Self::Node(id) | Self::Stencil(id) => Some(id),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    parent: Parent,
    z: i32,
    arrival: u64,
}

impl Place {
    fn all_under(parent: Parent) -> RangeInclusive<Self> {
        Self { parent, z: i32::MIN, arrival: 0 }..=Self { parent, z: i32::MAX, arrival: u64::MAX }
    }
}

/// A node, what follows from its fields, and its links, which are slots.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub node: Node,
    pub about_anchor: Affine2,
    /// `None` where the node has none.
    pub uniforms: Option<Box<CheckedUniforms>>,
    pub next_sibling: Option<u32>,
    pub first_child: Option<u32>,
    pub first_stencil: Option<u32>,
}

/// What only edits need. It is kept apart from the [`Entry`], which planning reads every frame.
#[derive(Clone, Copy, Debug)]
struct Standing {
    place: Place,
    birth: u64,
}

/// A scene's 2D nodes, and the render states that they share.
#[derive(Clone, Debug, Default)]
pub struct SpriteTree {
    slots: Vec<Option<Entry>>,
    /// For each slot. A free slot's is its last node's.
    standings: Vec<Standing>,
    free_slots: Vec<u32>,
    pub(crate) first_root: Option<u32>,
    order: BTreeMap<Place, NodeId>,
    names: BTreeMap<Name, NodeId>,
    shapes: BTreeSet<u32>,
    states: Vec<(RenderState, CheckedUniforms)>,
    arrivals: u64,
}

impl SpriteTree {
    /// How many nodes there are.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// The node with this name.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.names.get(name).copied()
    }

    /// A node's values.
    pub fn get(&self, id: NodeId) -> Option<&Node> {
        self.entry(id).ok().map(|entry| &entry.node)
    }

    /// Every node, sorted by name.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.names.values().filter_map(|&id| Some((id, self.get(id)?)))
    }

    /// Where a node hangs.
    pub fn parent(&self, id: NodeId) -> Option<Parent> {
        self.place(id).ok().map(|place| place.parent)
    }

    /// The nodes directly under `parent`, in drawing order.
    pub fn children(&self, parent: impl Into<Parent>) -> impl Iterator<Item = NodeId> {
        self.order.range(Place::all_under(parent.into())).map(|(_, &id)| id)
    }

    /// Adds a node, last among its siblings of equal `z`.
    pub fn add(&mut self, parent: impl Into<Parent>, node: Node) -> Result<NodeId, SpriteError> {
        let parent = parent.into();
        self.check_parent(parent)?;
        self.check_name_is_free(&node.name)?;
        let uniforms = self.check_node(&node)?;

        let place = self.arrive(parent, node.z);
        let standing = Standing { place, birth: place.arrival };
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.standings.push(standing);
            self.slots.len() as u32 - 1
        });
        let id = NodeId { slot, birth: standing.birth };
        self.standings[slot as usize] = standing;
        self.names.insert(node.name.clone(), id);
        self.index_shape(slot, &node.content);
        self.slots[slot as usize] = Some(Entry {
            about_anchor: node.transform_about_anchor(),
            node,
            uniforms,
            next_sibling: None,
            first_child: None,
            first_stencil: None,
        });
        self.link(id, place)?;
        Ok(id)
    }

    /// Removes a node and all below it.
    pub fn remove(&mut self, id: NodeId) -> Result<(), SpriteError> {
        self.unlink(id)?;
        let mut doomed = vec![id];
        while let Some(id) = doomed.pop() {
            doomed.extend(self.children(id).chain(self.children(Parent::Stencil(id))));
            if let Some(entry) = self.slots[id.slot as usize].take() {
                self.order.remove(&self.standings[id.slot as usize].place);
                self.names.remove(&entry.node.name);
                self.shapes.remove(&id.slot);
                self.free_slots.push(id.slot);
            }
        }
        Ok(())
    }

    /// Moves a node and all below it, last among its new siblings of equal `z`. It keeps its own
    /// values, and so moves on screen with its new parent.
    pub fn reparent(&mut self, id: NodeId, parent: impl Into<Parent>) -> Result<(), SpriteError> {
        let (parent, node) = (parent.into(), &self.entry(id)?.node);
        self.check_parent(parent)?;
        let above = core::iter::successors(parent.node(), |&up| self.parent(up)?.node());
        // A way up to the node is no longer than its subtree is large, so a chain is quick to build
        // from either end.
        if above.zip(self.subtree(id.slot)).any(|(ancestor, _)| ancestor == id) {
            return Err(SpriteError::Cycle(node.name.clone()));
        }
        self.move_to(id, parent, node.z)
    }

    /// Sets a node's `z` and puts it last among its siblings of that `z`, even if the value is
    /// the same as before.
    pub fn set_z(&mut self, id: NodeId, z: i32) -> Result<(), SpriteError> {
        self.move_to(id, self.place(id)?.parent, z)
    }

    /// Changes a node's values. If the result is refused, the node stays as it was. A change of
    /// `z` acts like [`set_z`](Self::set_z).
    pub fn edit(&mut self, id: NodeId, change: impl FnOnce(&mut Node)) -> Result<(), SpriteError> {
        let old = self.entry(id)?;
        let (mut node, old_name, old_z) = (old.node.clone(), old.node.name.clone(), old.node.z);
        change(&mut node);
        if old.first_stencil.is_some() && !matches!(node.content, Content::Clip(_)) {
            return Err(SpriteError::NotAClip(node.name));
        }
        let uniforms = self.check_node(&node)?;
        if node.name != old_name {
            self.check_name_is_free(&node.name)?;
            self.names.remove(&old_name);
            self.names.insert(node.name.clone(), id);
        }
        if node.z != old_z {
            self.set_z(id, node.z)?;
        }
        self.index_shape(id.slot, &node.content);
        let entry = self.entry_mut(id)?;
        entry.about_anchor = node.transform_about_anchor();
        (entry.node, entry.uniforms) = (node, uniforms);
        Ok(())
    }

    /// Adds a state for nodes to share through [`Node::state`].
    pub fn add_state(&mut self, state: RenderState) -> Result<StateId, SpriteError> {
        let uniforms = CheckedUniforms::new(&state.name, state.shader.as_ref(), &state.uniforms)?;
        self.states.push((state, uniforms));
        Ok(StateId(self.states.len() - 1))
    }

    /// A shared state's values.
    pub fn state(&self, id: StateId) -> Option<&RenderState> {
        self.shared(id).map(|(state, _)| state)
    }

    /// Changes the uniforms of a state that did not copy them. Draw lists that were planned
    /// before keep the old values.
    pub fn edit_uniforms(
        &mut self,
        id: StateId,
        change: impl FnOnce(&mut Uniforms),
    ) -> Result<(), SpriteError> {
        let (state, checked) = self.states.get_mut(id.0).ok_or(SpriteError::NoSuchState)?;
        if state.copy_uniforms {
            return Err(SpriteError::ImmutableState(state.name.clone()));
        }
        let mut uniforms = state.uniforms.clone();
        change(&mut uniforms);
        *checked = CheckedUniforms::new(&state.name, state.shader.as_ref(), &uniforms)?;
        state.uniforms = uniforms;
        Ok(())
    }

    pub(crate) fn shared(&self, id: StateId) -> Option<&(RenderState, CheckedUniforms)> {
        self.states.get(id.0)
    }

    pub(crate) fn at(&self, slot: u32) -> Option<&Entry> {
        self.slots.get(slot as usize)?.as_ref()
    }

    /// The slots of the shapes, in ascending order.
    pub(crate) fn shapes(&self) -> impl Iterator<Item = u32> {
        self.shapes.iter().copied()
    }

    /// The slots of `top` and all below it, stencils included.
    fn subtree(&self, top: u32) -> impl Iterator<Item = u32> {
        let mut pending = vec![top];
        core::iter::from_fn(move || {
            let slot = pending.pop()?;
            let Entry { next_sibling, first_child, first_stencil, .. } = *self.at(slot)?;
            let beside = next_sibling.filter(|_| slot != top);
            pending.extend([beside, first_child, first_stencil].into_iter().flatten());
            Some(slot)
        })
    }

    fn index_shape(&mut self, slot: u32, content: &Content) {
        match content {
            Content::Shape(_) => self.shapes.insert(slot),
            _ => self.shapes.remove(&slot),
        };
    }

    fn entry(&self, id: NodeId) -> Result<&Entry, SpriteError> {
        self.at(id.slot).filter(|_| self.is_latest_in_slot(id)).ok_or(SpriteError::NoSuchNode)
    }

    fn entry_mut(&mut self, id: NodeId) -> Result<&mut Entry, SpriteError> {
        let is_latest = self.is_latest_in_slot(id);
        let entry = self.slots.get_mut(id.slot as usize).and_then(Option::as_mut);
        entry.filter(|_| is_latest).ok_or(SpriteError::NoSuchNode)
    }

    fn is_latest_in_slot(&self, id: NodeId) -> bool {
        self.standings.get(id.slot as usize).is_some_and(|standing| standing.birth == id.birth)
    }

    fn place(&self, id: NodeId) -> Result<Place, SpriteError> {
        self.entry(id).map(|_| self.standings[id.slot as usize].place)
    }

    fn check_name_is_free(&self, name: &Name) -> Result<(), SpriteError> {
        self.find(name).map_or(Ok(()), |_| Err(SpriteError::DuplicateName(name.clone())))
    }

    fn check_parent(&self, parent: Parent) -> Result<(), SpriteError> {
        let Some(id) = parent.node() else { return Ok(()) };
        let node = &self.entry(id)?.node;
        if parent == Parent::Stencil(id) && !matches!(node.content, Content::Clip(_)) {
            return Err(SpriteError::NotAClip(node.name.clone()));
        }
        Ok(())
    }

    fn check_node(&self, node: &Node) -> Result<Option<Box<CheckedUniforms>>, SpriteError> {
        node.check()?;
        if node.state.is_some_and(|state| self.shared(state).is_none()) {
            return Err(SpriteError::NoSuchState);
        }
        if node.uniforms.is_empty() {
            return Ok(None);
        }
        Ok(Some(Box::new(CheckedUniforms::new(&node.name, node.shader.as_ref(), &node.uniforms)?)))
    }

    fn arrive(&mut self, parent: Parent, z: i32) -> Place {
        self.arrivals += 1;
        Place { parent, z, arrival: self.arrivals }
    }

    fn move_to(&mut self, id: NodeId, parent: Parent, z: i32) -> Result<(), SpriteError> {
        self.unlink(id)?;
        let place = self.arrive(parent, z);
        self.link(id, place)
    }

    fn link(&mut self, id: NodeId, place: Place) -> Result<(), SpriteError> {
        let next_sibling = self.link_to(place)?.replace(id.slot);
        let entry = self.entry_mut(id)?;
        (entry.node.z, entry.next_sibling) = (place.z, next_sibling);
        self.standings[id.slot as usize].place = place;
        self.order.insert(place, id);
        Ok(())
    }

    fn unlink(&mut self, id: NodeId) -> Result<(), SpriteError> {
        let (place, next_sibling) = (self.place(id)?, self.entry(id)?.next_sibling);
        *self.link_to(place)? = next_sibling;
        self.order.remove(&place);
        Ok(())
    }

    /// The link that leads to `place`: the sibling's before it, or else the parent's.
    fn link_to(&mut self, place: Place) -> Result<&mut Option<u32>, SpriteError> {
        let before = self.order.range(*Place::all_under(place.parent).start()..place).next_back();
        Ok(match (before, place.parent) {
            (Some((_, &sibling)), _) => &mut self.entry_mut(sibling)?.next_sibling,
            (None, Parent::Root) => &mut self.first_root,
            (None, Parent::Node(id)) => &mut self.entry_mut(id)?.first_child,
            (None, Parent::Stencil(id)) => &mut self.entry_mut(id)?.first_stencil,
        })
    }
}
