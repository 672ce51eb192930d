//! Hands the names in one frame's sources on to the next frame's.
//!
//! Cloning and dropping a name are atomic writes to memory of its own. At 100,000 sprites they
//! miss the cache and cost about 40% of planning. Moving a name never touches that memory.

use alloc::collections::VecDeque;

use crate::Arc;
use crate::draw::{DrawCall, DrawList, Name, Space};

/// The names of the last frame's patches, in the order of the visit.
#[derive(Debug, Default)]
pub(super) struct SpareNames(VecDeque<Name>);

impl SpareNames {
    /// Takes the sprites' sources, which follow the models', out of a list that is done with.
    /// Each of their items has one.
    pub fn reclaim(&mut self, list: &mut DrawList) {
        self.0.clear();
        let state = |call: &DrawCall| &list.states[call.state as usize];
        let calls = list.calls.partition_point(|call| state(call).space == Space::World);
        let items =
            list.calls.get(calls).map_or(list.items.len(), |call| call.items.start as usize);
        let first = list.sources.len().saturating_sub(list.items.len() - items);
        self.0.extend(list.sources.drain(first..).map(|source| source.object));
    }

    /// A clone of `name`: the next spare, if that is one.
    pub fn clone_of(&mut self, name: &Name) -> Name {
        self.0.pop_front().filter(|spare| Arc::ptr_eq(spare, name)).unwrap_or_else(|| name.clone())
    }

    /// Drops what was not used, and makes room to reclaim `patches` names without allocating.
    pub fn reset(&mut self, patches: usize) {
        self.0.clear();
        self.0.reserve(patches);
    }
}
