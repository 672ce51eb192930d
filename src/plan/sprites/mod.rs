//! From the 2D node tree to draw calls, in Cocos2D's three steps.
//!
//! [`visit`] walks the tree and hands each node's triangles to the [`queue`], which merges them
//! into the open batch where it can. The queue is then sorted, and [`emit`] turns each batch into
//! a call. Merging never looks at the `batching` option: only the last step does, so switching it
//! off cannot change the order or the picture.

mod atlas;
mod emit;
mod error;
mod look;
mod mesher;
mod names;
mod queue;
mod visit;

pub use error::SpritePlanError;

use crate::Arc;
use crate::draw::{DrawList, Uniforms};
use crate::scene::sprite::SpriteTree;

/// Storage that planning reuses. Only the packed shapes and names carry over from frame to frame.
#[derive(Debug, Default)]
pub(crate) struct SpritePlanner {
    atlas: atlas::ShapeAtlas,
    queue: queue::Queue,
    levels: visit::Levels,
    names: names::SpareNames,
    no_uniforms: Arc<Uniforms>,
}

impl SpritePlanner {
    /// Keeps the sprites' names from a list that is about to be refilled.
    pub(crate) fn reclaim_names(&mut self, list: &mut DrawList) {
        self.names.reclaim(list);
    }

    /// Adds the tree's draw calls to `list`, whose size is already set. `max_vertices` is at
    /// least 3.
    pub(crate) fn append(
        &mut self,
        tree: &SpriteTree,
        culling: bool,
        batching: bool,
        max_vertices: u32,
        list: &mut DrawList,
    ) -> Result<(), SpritePlanError> {
        if tree.is_empty() {
            self.names.reset(0);
            return Ok(());
        }
        self.atlas.update(tree);
        self.queue.reset();
        let looks = look::Looks { tree, atlas: &self.atlas };
        let mesher =
            mesher::Mesher::new(&mut self.queue, &mut self.names, list, culling, max_vertices);
        visit::visit(looks, mesher, &mut self.levels)?;
        self.names.reset(self.queue.pieces.len());
        self.queue.sort();
        let (queue, no_uniforms) = (&self.queue, &self.no_uniforms);
        emit::Emitter { looks, queue, no_uniforms, batching, max_vertices }.emit(list);
        Ok(())
    }
}
