//! The rules that part one sprite node's draw call from the call before it.

use core::fmt;

use super::{Name, model_break::Grouped};

/// Why a sprite node's draw call did not join the one before it. Where several rules apply, it is
/// the first in this list.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SpriteBreak {
    /// Sprites draw over the models, with a camera of their own.
    AfterModels,
    /// The group of this node, or of this clipping node, begins or ends between the two calls.
    Group(Name),
    /// This custom command lies between the two calls.
    CustomCommand(Name),
    /// This node is part of a stencil, which gives it uniforms of its own.
    Stencil(Name),
    /// The calls differ in one or more of texture, blend mode and shader.
    #[non_exhaustive]
    State {
        /// The earlier call's texture and this one's, if they are not the same one.
        texture: Option<[Option<Name>; 2]>,
        /// The earlier call's blend mode and this one's, if they differ.
        blend: Option<[&'static str; 2]>,
        /// Whether the shaders are not the same one.
        shader: bool,
    },
    /// This node has uniforms of its own.
    CustomUniforms(Name),
    /// This shared state did not copy its uniforms.
    MutableState(Name),
    /// Only one of the two calls uses this shared state, with its custom uniforms.
    SharedState(Name),
    /// The global orders differ.
    #[non_exhaustive]
    GlobalOrder {
        /// The earlier call's.
        from: i32,
        /// This call's.
        to: i32,
    },
    /// Only sorting by global order made the two calls neighbours, and merging is over by then.
    SortedTogether,
    /// One call would have more than this many vertices.
    VertexLimit(u32),
    /// One call would have more than this many textures, which is more than one.
    TextureLimit(u32),
}

impl fmt::Display for SpriteBreak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AfterModels => f.write_str("sprites follow the models"),
            Self::Group(node) => write!(f, "group: {node} begins or ends"),
            Self::CustomCommand(node) => write!(f, "custom command: {node}"),
            Self::Stencil(node) => write!(f, "custom uniforms: {node} is part of a stencil"),
            Self::State { texture, blend, shader } => {
                let mut comma = "";
                if let Some(names) = texture {
                    let [from, to] = names.each_ref().map(|name| name.as_deref().unwrap_or("none"));
                    write!(f, "texture: {from} -> {to}")?;
                    comma = ", ";
                }
                if let Some([from, to]) = blend {
                    write!(f, "{comma}blend mode: {from} -> {to}")?;
                    comma = ", ";
                }
                if *shader { write!(f, "{comma}shader") } else { Ok(()) }
            }
            Self::CustomUniforms(node) => write!(f, "custom uniforms: {node} has its own"),
            Self::MutableState(state) => write!(f, "mutable state: {state}"),
            Self::SharedState(state) => {
                write!(f, "custom uniforms: only one of the two calls shares the state {state}")
            }
            Self::GlobalOrder { from, to } => write!(f, "global order: {from} -> {to}"),
            Self::SortedTogether => f.write_str("global order: neighbours only after sorting"),
            Self::TextureLimit(limit) => write!(f, "texture limit: {limit}"),
            Self::VertexLimit(limit) => write!(f, "vertex limit: {}", Grouped((*limit).into())),
        }
    }
}
