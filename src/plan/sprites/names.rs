//! Hands the names in one frame's sources on to the next frame's.
//!
//! Cloning and dropping a name are atomic writes to memory of its own. At 100,000 sprites they
//! miss the cache and cost about 40% of planning. Moving a name never touches that memory.

use alloc::collections::VecDeque;

use crate::Arc;
use crate::draw::{DrawList, Name};

/// The names of the last frame's pieces, in the order of the visit.
#[derive(Debug, Default)]
pub(super) struct SpareNames(VecDeque<Name>);

impl SpareNames {
    /// Takes the sprites' sources, which follow the models', out of a list that is done with.
    pub fn reclaim(&mut self, list: &mut DrawList) {
        self.0.clear();
        let first = list.sources.partition_point(|source| source.mesh.is_some());
        self.0.extend(list.sources.drain(first..).map(|source| source.object));
    }

    /// A clone of `name`: the next spare, if that is one.
    pub fn clone_of(&mut self, name: &Name) -> Name {
        self.0.pop_front().filter(|spare| Arc::ptr_eq(spare, name)).unwrap_or_else(|| name.clone())
    }

    /// Drops what was not used, and makes room to reclaim `pieces` names without allocating.
    pub fn reset(&mut self, pieces: usize) {
        self.0.clear();
        self.0.reserve(pieces);
    }
}
