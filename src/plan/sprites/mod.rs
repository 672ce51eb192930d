//! From the 2D node tree to draw calls, in Cocos2D's three steps.
//!
//! [`visit`] walks the tree and hands each node's triangles to the [`queue`], which merges them
//! into the open batch where it can. The queue is then sorted, and [`emit`] turns each batch into
//! a call. Merging never looks at the `batching` option: only the last step does, so switching it
//! off cannot change the order or the picture.

mod atlas;
mod binding;
mod emit;
mod error;
mod mesher;
mod names;
mod queue;
mod visit;

pub use error::SpritePlanError;

use alloc::vec::Vec;

use super::{Options, mipmaps::BaseFilters};
use crate::Arc;
use crate::draw::{DrawList, Filter, Image, Size, Texture, Uniforms, Wrap};
use crate::scene::Scene;
use crate::scene::sprite::SpriteTexture;

/// Storage that planning reuses. Only the packed shapes and names carry over from frame to frame.
#[derive(Debug, Default)]
pub(crate) struct SpritePlanner {
    atlas: atlas::ShapeAtlas,
    queue: queue::Queue,
    levels: visit::Levels,
    names: names::SpareNames,
    no_uniforms: Arc<Uniforms>,
    /// The addresses of the textures of the open batch.
    open_textures: Vec<usize>,
    white: Option<SpriteTexture>,
    without_mipmaps: BaseFilters,
}

/// What decides the calls, besides the tree.
#[derive(Clone, Copy)]
struct Settings {
    options: Options,
    /// At least 3.
    max_vertices: u32,
    max_textures: u32,
    mipmaps: bool,
}

impl SpritePlanner {
    /// Keeps the sprites' names from a list that is about to be refilled.
    pub(crate) fn reclaim_names(&mut self, list: &mut DrawList) {
        self.names.reclaim(list);
    }

    /// Adds the draw calls of the scene's sprites to `list`, whose size is already set.
    pub(crate) fn plan(
        &mut self,
        scene: &Scene,
        options: Options,
        list: &mut DrawList,
    ) -> Result<(), SpritePlanError> {
        let (tree, max_vertices, max_textures) =
            (&scene.sprites, scene.limits.sprite_vertices(), scene.limits.textures());
        let settings = Settings { options, max_vertices, max_textures, mipmaps: scene.mipmaps };
        self.without_mipmaps.sweep();
        if tree.is_empty() {
            self.names.reset(0);
            return Ok(());
        }
        self.atlas.update(tree);
        self.queue.reset();
        let white = (settings.max_textures > 1).then(|| &*self.white.get_or_insert_with(white));
        let bindings =
            binding::Bindings { tree, atlas: &self.atlas, white, space: list.color_space };
        let (queue, names) = (&mut self.queue, &mut self.names);
        let mesher = mesher::Mesher::new(queue, names, &mut self.open_textures, list, settings);
        visit::visit(bindings, mesher, &mut self.levels)?;
        self.names.reset(self.queue.patches.len());
        self.queue.sort();
        let (queue, no_uniforms) = (&self.queue, &self.no_uniforms);
        let without_mipmaps = &mut self.without_mipmaps;
        emit::Emitter { bindings, queue, no_uniforms, without_mipmaps, settings }.emit(list);
        Ok(())
    }
}

fn white() -> SpriteTexture {
    let image = Image::from_fn(Size::new(1, 1).unwrap_or_default(), |_, _| [u8::MAX; 4]);
    SpriteTexture::premultiplied(Texture::new("white", image, Filter::Nearest, Wrap::Clamp))
}
