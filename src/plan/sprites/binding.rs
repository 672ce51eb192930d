//! A node's render state: what it is, when two are the same object, and its pipeline state.

use super::atlas::ShapeAtlas;
use crate::Arc;
use crate::draw::{
    Color, ColorSpace, CustomShader, Name, Space, SpriteBreak, State, Stencil, Texture,
    TextureMode, Uniforms,
};
use crate::scene::sprite::{
    BlendMode, CheckedUniforms, Content, Entry, Node, RenderState, Shader, SpriteTexture,
    SpriteTree,
};

/// Something that draws: a node, or one glyph or tile of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Drawer {
    pub slot: u32,
    /// An index into a label's glyphs or a map's tiles.
    pub part: u32,
}

/// What the clipping nodes above a node do to it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Clipping {
    pub stencil: Stencil,
    /// The clipping node's threshold, for a node that is part of its stencil.
    pub stencil_threshold: Option<f32>,
}

/// Whose uniforms a state has, which decides what it can batch with.
#[derive(Clone, Copy)]
enum Owner<'t> {
    /// It has none, and is the one cached object for its blend mode, shader and texture.
    Cache,
    Node(&'t CheckedUniforms),
    Shared(&'t RenderState, &'t CheckedUniforms),
}

/// The render state of one [`Drawer`].
#[derive(Clone, Copy)]
pub(super) struct Binding<'t> {
    pub node: &'t Node,
    texture: Option<&'t SpriteTexture>,
    /// The texture is a TrueType label's, which no other node has, even a clone of the label.
    private_texture: bool,
    /// Its call may hold other textures.
    shares_call: bool,
    blend: BlendMode,
    shader: &'t Shader,
    owner: Owner<'t>,
    clipping: Clipping,
}

/// Finds the [`Binding`] of anything in a tree.
#[derive(Clone, Copy)]
pub(super) struct Bindings<'t> {
    pub tree: &'t SpriteTree,
    pub atlas: &'t ShapeAtlas,
    /// Where a call may hold several textures, the one that stands for none.
    pub white: Option<&'t SpriteTexture>,
    pub space: ColorSpace,
}

impl<'t> Bindings<'t> {
    pub fn of(self, entry: &'t Entry, drawer: Drawer, clipping: Clipping) -> Binding<'t> {
        let node = &entry.node;
        let texture = self.own_texture(&node.content, drawer);
        let is_label = matches!(node.content, Content::TrueTypeLabel(_));
        let shared = node.state.and_then(|id| self.tree.shared(id));
        let (blend, shader, owner) = match (shared, &node.content) {
            (Some((state, uniforms)), _) => {
                (state.blend, state.shader.as_ref(), Owner::Shared(state, uniforms))
            }
            (None, Content::BitmapLabel(_)) => (BlendMode::default(), None, Owner::Cache),
            (None, _) => {
                let owner = entry.uniforms.as_deref().map_or(Owner::Cache, Owner::Node);
                (node.blend, node.shader.as_ref(), owner)
            }
        };
        // A shape's texture coordinates mean nothing outside the atlas.
        let replacement = shared
            .and_then(|(state, _)| state.texture.as_ref())
            .filter(|_| !matches!(node.content, Content::Shape(_)));
        let (texture, private_texture) =
            (replacement.or(texture), is_label && replacement.is_none());
        // A batcher that holds several textures has one shader for all plain things, as in PixiJS.
        // In linear light, a label's coverage would be decoded as if it were a colour.
        let is_plain = shader.is_none() && matches!(owner, Owner::Cache);
        let white = self.white.filter(|_| is_plain && clipping.stencil_threshold.is_none());
        let texture = texture.or(white);
        let needs_own_shader = white.is_none() || self.space != ColorSpace::Gamma;
        let shader = shader.unwrap_or(match texture {
            None => &Shader::PositionColor,
            Some(_) if private_texture && needs_own_shader => &Shader::PositionTextureA8Color,
            Some(_) => &Shader::PositionTextureColor,
        });
        let shares_call = self.white.is_some() && texture.is_some();
        Binding { node, texture, private_texture, shares_call, blend, shader, owner, clipping }
    }

    fn own_texture(self, content: &'t Content, drawer: Drawer) -> Option<&'t SpriteTexture> {
        match content {
            Content::Sprite(sprite) => Some(&sprite.frame.texture),
            Content::BitmapLabel(label) => Some(&label.glyphs.get(drawer.part as usize)?.texture),
            Content::TrueTypeLabel(label) => Some(&label.ink.as_ref()?.0),
            Content::Shape(_) => Some(&self.atlas.frame(drawer.slot)?.texture),
            Content::Triangles(triangles) => triangles.texture.as_ref(),
            Content::TileMap(map) => Some(&map.tiles().get(drawer.part as usize)?.frame.texture),
            _ => None,
        }
    }
}

impl<'t> Binding<'t> {
    /// Why `next` has another state object, or `None` if it has this one. Both are in one group,
    /// and so are clipped alike. Textures that one call may hold are no difference.
    pub fn difference(&self, next: &Self) -> Option<SpriteBreak> {
        if next.clipping.stencil_threshold.is_some() {
            return Some(SpriteBreak::Stencil(next.node.name.clone()));
        }
        let texture = (self.texture != next.texture || next.private_texture)
            && !(self.shares_call && next.shares_call);
        let (blend, shader) = (self.blend != next.blend, self.shader != next.shader);
        if texture || blend || shader {
            return Some(SpriteBreak::State {
                texture: texture.then(|| [self.texture_name(), next.texture_name()]),
                blend: blend.then(|| [self.blend.name(), next.blend.name()]),
                shader,
            });
        }
        match (self.owner, next.owner) {
            (Owner::Cache, Owner::Cache) => None,
            (_, Owner::Node(_)) => Some(SpriteBreak::CustomUniforms(next.node.name.clone())),
            (Owner::Node(_), _) => Some(SpriteBreak::CustomUniforms(self.node.name.clone())),
            (_, Owner::Shared(state, _)) | (Owner::Shared(state, _), _) if !state.copy_uniforms => {
                Some(SpriteBreak::MutableState(state.name.clone()))
            }
            _ if self.node.state == next.node.state => None,
            (_, Owner::Shared(state, _)) | (Owner::Shared(state, _), _) => {
                Some(SpriteBreak::SharedState(state.name.clone()))
            }
        }
    }

    /// The texture that it binds, whether or not its shader reads it.
    pub fn texture(&self) -> Option<&'t Arc<Texture>> {
        self.texture.map(|texture| &texture.0)
    }

    pub fn tint(&self) -> Color {
        self.uniforms().map_or(Color::WHITE, |uniforms| uniforms.tint)
    }

    pub fn state(&self, no_uniforms: &Arc<Uniforms>) -> State {
        let mut state = State {
            space: Space::Screen,
            texture: self.texture().cloned(),
            texel_alpha_threshold: self.uniforms().and_then(|uniforms| uniforms.alpha_threshold),
            stencil: self.clipping.stencil,
            blend: self.blend.blend(),
            ..State::default()
        };
        if let (None, Shader::Named(named)) = (self.clipping.stencil_threshold, self.shader) {
            state.stands_in_for = Some(named.name.clone());
        }
        match (self.clipping.stencil_threshold, self.shader.drawn()) {
            (Some(threshold), _) => state.texel_alpha_threshold = Some(threshold),
            (None, Shader::PositionColor) => {
                (state.texture, state.texel_alpha_threshold) = (None, None);
            }
            (None, Shader::PositionTextureColor | Shader::Named(_)) => {}
            (None, Shader::PositionTextureA8Color) => state.texture_mode = TextureMode::AlphaOnly,
            (None, Shader::PositionTextureColorAlphaTest) => {
                state.texel_alpha_threshold.get_or_insert(0.0);
            }
            (None, Shader::Custom(program)) => {
                let uniforms = self.uniforms().map_or(no_uniforms, |own| &own.all).clone();
                state.shader = Some(CustomShader { program: program.clone(), uniforms });
                state.texel_alpha_threshold = None;
            }
        }
        state
    }

    fn uniforms(&self) -> Option<&CheckedUniforms> {
        match self.owner {
            Owner::Cache => None,
            Owner::Node(uniforms) | Owner::Shared(_, uniforms) => Some(uniforms),
        }
    }

    fn texture_name(&self) -> Option<Name> {
        let texture = self.texture?.texture();
        Some(if self.private_texture { &self.node.name } else { &texture.name }.clone())
    }
}
