//! A file's nodes, and where an animation has them at one time.

use alloc::{collections::BTreeMap, vec::Vec};

use glam::{Affine3, Mat3};

use super::keys::Keys;
use crate::{Arc, scene::Transform};

/// Nodes that form a forest. Joints need not be models of any scene, so they are kept here.
pub(crate) type Rig = Arc<[RigNode]>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct RigNode {
    pub parent: Option<u32>,
    /// Its transform where no animation gives another.
    pub rest: Transform,
    pub visible_at_rest: bool,
}

/// What an animation does to each of the nodes that it drives.
pub(crate) type Animation = BTreeMap<u32, Channels>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Channels {
    pub translation: Option<Keys>,
    pub rotation: Option<Keys>,
    pub scale: Option<Keys>,
    pub weights: Option<Keys>,
    /// Zero hides the node and all below it.
    pub visible: Option<Keys>,
}

impl Channels {
    pub fn all(&self) -> impl Iterator<Item = &Keys> {
        let Self { translation, rotation, scale, weights, visible } = self;
        [translation, rotation, scale, weights, visible].into_iter().flatten()
    }
}

/// A rig at one time of one animation. Only the nodes that are asked about are worked out.
pub(crate) struct Moment {
    rig: Rig,
    animation: Arc<Animation>,
    seconds: f32,
    worlds: BTreeMap<u32, Affine3>,
}

impl Moment {
    pub fn new(rig: Rig, animation: Arc<Animation>, seconds: f32) -> Self {
        Self { rig, animation, seconds, worlds: BTreeMap::new() }
    }

    pub fn at_rest(rig: Rig) -> Self {
        Self::new(rig, Arc::default(), 0.0)
    }

    /// From a node to its parent.
    pub fn local(&self, node: u32) -> Transform {
        let (rest, seconds) = (self.rig[node as usize].rest, self.seconds);
        let Some(Channels { translation, rotation, scale, .. }) = self.animation.get(&node) else {
            return rest;
        };
        let turn = |keys: &Keys| Mat3::from_quat(keys.rotation(seconds));
        Transform {
            position: translation.as_ref().map_or(rest.position, |keys| keys.vector(seconds)),
            rotation: rotation.as_ref().map_or(rest.rotation, turn),
            scale: scale.as_ref().map_or(rest.scale, |keys| keys.vector(seconds)),
        }
    }

    /// From a node to the file's world.
    pub fn world(&mut self, node: u32) -> Affine3 {
        let lineage = core::iter::successors(Some(node), |&at| self.rig[at as usize].parent);
        let unknown: Vec<u32> = lineage.take_while(|at| !self.worlds.contains_key(at)).collect();
        for &at in unknown.iter().rev() {
            let above = self.rig[at as usize].parent.map(|parent| self.worlds[&parent]);
            self.worlds.insert(at, above.unwrap_or(Affine3::IDENTITY) * self.local(at).matrix());
        }
        self.worlds[&node]
    }

    pub fn is_visible(&self, node: u32) -> bool {
        match self.animation.get(&node).and_then(|channels| channels.visible.as_ref()) {
            Some(keys) => keys.numbers(self.seconds).all(|number| number != 0.0),
            None => self.rig[node as usize].visible_at_rest,
        }
    }

    /// A node's morph weights, if the animation gives them.
    pub fn weights(&self, node: u32) -> Option<Vec<f32>> {
        Some(self.animation.get(&node)?.weights.as_ref()?.numbers(self.seconds).collect())
    }
}
