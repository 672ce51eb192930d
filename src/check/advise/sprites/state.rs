//! Tells sprites' states apart in a way that holds from one loading of a scene to the next.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use crate::check::advise::proof::hash;
use crate::draw::{Blend, DrawList, Item, Name, Texture};
use crate::scene::sprite::{Content, Node, Shader, SpriteTree};

/// A texture, by its name, its texels and its filters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct TextureKey(u64);

/// All that has to be equal, but for the texture, for two nodes to share a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Family(u32);

#[derive(PartialEq)]
struct Traits {
    blend: Blend,
    shader: Option<Shader>,
    textured: bool,
    global_order: i32,
}

#[derive(Default)]
pub(super) struct States {
    /// By address, which holding the texture keeps from being used again.
    textures: BTreeMap<usize, (Arc<Texture>, TextureKey)>,
    /// By the name of the shared state.
    families: BTreeMap<Option<Name>, Vec<(Traits, Family)>>,
    count: u32,
}

impl States {
    pub fn texture(&mut self, texture: &Arc<Texture>) -> TextureKey {
        let identify = || {
            let mut hasher = DefaultHasher::new();
            let filters = [texture.min_filter, texture.mag_filter].map(|filter| filter as u8);
            (&texture.name, hash(&texture.image), filters).hash(&mut hasher);
            (texture.clone(), TextureKey(hasher.finish()))
        };
        self.textures.entry(Arc::as_ptr(texture).addr()).or_insert_with(identify).1
    }

    /// Lets go of the textures that only this holds, such as those of labels that are gone.
    pub fn sweep(&mut self) {
        self.textures.retain(|_, (texture, _)| Arc::strong_count(texture) > 1);
    }

    /// The state of one of a node's items, or `None` if it never batches.
    pub fn of(
        &mut self,
        (tree, node): (&SpriteTree, &Node),
        (list, item): (&DrawList, &Item),
        textures_per_call: u32,
    ) -> Option<(Family, Option<TextureKey>)> {
        let shared = node.state.and_then(|id| tree.state(id));
        let is_label = matches!(node.content, Content::BitmapLabel(_));
        let has_private_texture = matches!(node.content, Content::TrueTypeLabel(_))
            && shared.is_none_or(|state| state.texture.is_none());
        if shared.is_some_and(|state| !state.copy_uniforms)
            || (!node.uniforms.is_empty() && !is_label)
            || (has_private_texture && textures_per_call == 1)
        {
            return None;
        }
        let texture = list.texture(item).map(|texture| self.texture(texture));
        let usual =
            if texture.is_some() { Shader::PositionTextureColor } else { Shader::PositionColor };
        let traits = Traits {
            blend: list.state(item).blend,
            shader: node.shader.clone().filter(|shader| !is_label && *shader != usual),
            textured: texture.is_some(),
            global_order: if node.group { 0 } else { node.global_order },
        };
        let known = self.families.entry(shared.map(|state| state.name.clone())).or_default();
        let found = known.iter().find(|(known, _)| *known == traits).map(|&(_, family)| family);
        let family = found.unwrap_or_else(|| {
            self.count += 1;
            known.push((traits, Family(self.count)));
            Family(self.count)
        });
        Some((family, texture))
    }
}
