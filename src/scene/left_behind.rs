//! Whether moving a model leaves merged geometry behind.
//!
//! The answer changes whenever a source or a receiver changes its place in the tree. So those edits
//! only mark the models above, and a subtree is searched once, when its top is next moved.

use alloc::vec::Vec;

use super::{
    node::Node,
    tree::{ModelId, Tree},
};

/// What is known of the merges below a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum MergesBelow {
    None,
    /// A source or a receiver has come or gone. Every ancestor has this mark too.
    Changed,
    /// Only an ancestor has been searched since then.
    Unknown,
    /// Every source's receiver moves with this model.
    Contained,
}

impl Node {
    /// Whether its place in the tree may decide if merged geometry is left behind.
    pub(super) fn has_part_in_merges(&self) -> bool {
        self.merged_away || self.merged.is_some() || self.merges_below != MergesBelow::None
    }
}

impl Tree {
    /// Notes that a source or a receiver has come or gone below `parent`.
    pub(super) fn mark_merges_changed(&mut self, mut parent: u32) {
        while parent > Self::GENERATED && self[parent].merges_below != MergesBelow::Changed {
            self[parent].merges_below = MergesBelow::Changed;
            parent = self.parent(parent);
        }
    }

    /// Whether a model below `top` is now drawn by one that does not move with it.
    pub(super) fn leaves_geometry_behind(&mut self, top: u32) -> bool {
        let is_open =
            |node: &Node| matches!(node.merges_below, MergesBelow::Changed | MergesBelow::Unknown);
        if !is_open(&self[top]) {
            return false;
        }
        let below: Vec<u32> = self.subtree_where(top, is_open).collect();
        let mut receivers: Vec<_> = below.iter().filter_map(|&at| self[at].merged_into).collect();
        receivers.sort_unstable();
        receivers.dedup();
        let is_outside = |mut receiver: ModelId| {
            // A receiver may have been removed since, or merged in its turn.
            while self.id(receiver.index()) == receiver && !self.is_within(receiver.index(), top) {
                let Some(next) = self[receiver.index()].merged_into else { return true };
                receiver = next;
            }
            false
        };
        if receivers.into_iter().any(is_outside) {
            return true;
        }
        for index in below {
            if self[index].merges_below == MergesBelow::Changed {
                self[index].merges_below = MergesBelow::Unknown;
            }
        }
        self[top].merges_below = MergesBelow::Contained;
        false
    }
}
