//! Sprite nodes and their render states.

use super::content::Content;
use super::generator::Generator;
use super::value::{Color, Either, NonNegative, Ref, Share, Uniform};
use crate::draw;
use crate::format::scene_file::json::{At, Edit, Named, OneOrEach, choice, object};
use crate::scene::sprite::{self, BlendMode};

/// `null` removes a value.
pub type Uniforms = Named<Option<Uniform>>;
pub type AnyShader = Either<Shader, Box<NamedShader>>;
pub type Blend = Either<SpriteBlend, Box<CustomBlend>>;

choice! {
    /// A named blend mode.
    SpriteBlend(BlendMode) {
        "premultiplied_alpha" => BlendMode::PremultipliedAlpha,
        "alpha" => BlendMode::Alpha,
        "add" => BlendMode::Add,
        "multiply" => BlendMode::Multiply,
        "disabled" => BlendMode::Disabled,
    }
    /// What a blend equation multiplies by.
    BlendFactor(draw::BlendFactor) {
        "zero" => draw::BlendFactor::Zero,
        "one" => draw::BlendFactor::One,
        "half" => draw::BlendFactor::Half,
        "source_color" => draw::BlendFactor::SourceColor,
        "one_minus_source_color" => draw::BlendFactor::OneMinusSourceColor,
        "source_alpha" => draw::BlendFactor::SourceAlpha,
        "one_minus_source_alpha" => draw::BlendFactor::OneMinusSourceAlpha,
        "destination_color" => draw::BlendFactor::DestinationColor,
        "one_minus_destination_color" => draw::BlendFactor::OneMinusDestinationColor,
        "destination_alpha" => draw::BlendFactor::DestinationAlpha,
        "one_minus_destination_alpha" => draw::BlendFactor::OneMinusDestinationAlpha,
    }
    /// How a blend equation combines its two products.
    BlendOp(draw::BlendOp) {
        "add" => draw::BlendOp::Add,
        "subtract" => draw::BlendOp::Subtract,
        "reverse_subtract" => draw::BlendOp::ReverseSubtract,
    }
    /// A built-in shader.
    Shader(fn() -> sprite::Shader) {
        "position_color" => (|| sprite::Shader::PositionColor) as fn() -> _,
        "position_texture_color" => || sprite::Shader::PositionTextureColor,
        "position_texture_a8_color" => || sprite::Shader::PositionTextureA8Color,
        "position_texture_color_alpha_test" => || sprite::Shader::PositionTextureColorAlphaTest,
    }
}

object! {
    /// A node of the 2D tree. Lengths are pixels, from the bottom left.
    struct SpriteNode includes(values: SpriteValues, generator: Option<Generator>) {
        /// Unique among models and sprite nodes. Copies are named `name#0`, `name#1` and so on.
        name: Option<Ref>,
        /// Nodes that are placed from the corner of this one's content.
        children: Vec<SpriteNode>,
        /// For a `clip`, the nodes that make up its stencil.
        stencil: Vec<SpriteNode>,
        /// Further values for a generator's copies, used in turn.
        cycle: At<Vec<SpriteValues>>,
    }

    /// Changes to a sprite node. What is left out stays as it is.
    struct SpriteEdit requires(node) includes(values: SpriteValues) {
        /// The node's name, or that of a generator's entry for all its copies.
        node: Ref,
        /// A new name.
        name: Option<Ref>,
    }

    /// A sprite node's own values.
    struct SpriteValues includes(content: Option<Content>) {
        /// Siblings draw in ascending order of this. Below 0, a node draws before its parent.
        z: Option<i32>,
        /// `false` hides the node and all below it.
        visible: Option<bool>,
        /// Where the anchor lies.
        position: Option<[f32; 2]>,
        /// A fraction of the content size. A frame's pivot, the centre for other sprites and labels,
        /// and else the corner.
        anchor: Option<[f32; 2]>,
        /// The size that `anchor` is a fraction of, if not the content's own.
        content_size: Edit<[NonNegative; 2]>,
        /// Degrees clockwise, or separate angles for the y axis and the x axis.
        rotation: Option<OneOrEach<f32, 2>>,
        /// One factor, or one for x and one for y.
        scale: Option<OneOrEach<f32, 2>>,
        /// Degrees of skew along x and along y.
        skew: Option<[f32; 2]>,
        /// Under a `parallax` node, the share of its movement that this node follows.
        parallax_ratio: Option<OneOrEach<f32, 2>>,
        /// Multiplies the content.
        color: Option<Color>,
        /// Multiplies the colour's alpha.
        opacity: Option<Share>,
        /// Multiplies the node's colour into all below it.
        cascade_color: Option<bool>,
        /// Multiplies the node's opacity into all below it.
        cascade_opacity: Option<bool>,
        /// Draw calls are sorted by this, stably, after they have been merged.
        global_order: Option<i32>,
        /// Makes the node and all below it sort among themselves and batch with nothing else.
        group: Option<bool>,
        /// A named blend mode, `premultiplied_alpha` by default, or custom factors.
        blend: Option<Blend>,
        /// A built-in shader, or one of your own. By default the content chooses.
        shader: Edit<AnyShader>,
        /// Values such as `tint` and `alpha_threshold`. A node that has any never batches.
        uniforms: Edit<Uniforms>,
        /// A shared state's name, in place of `blend`, `shader` and `uniforms`.
        state: Edit<Ref>,
    }

    /// A render state that sprite nodes can share.
    struct State {
        /// A texture's name. It replaces each node's own.
        texture: Option<Ref>,
        /// A named blend mode, `premultiplied_alpha` by default, or custom factors.
        blend: Blend,
        /// A built-in shader, or one of your own. By default each node's content chooses.
        shader: Option<AnyShader>,
        /// Values such as `tint` and `alpha_threshold`.
        uniforms: Uniforms,
        /// If true the state batches and never changes. If false it can change and never batches.
        copy_uniforms: bool = true,
    }

    /// A shader of your own, with any uniforms. The oracle does not check its pixels.
    struct NamedShader requires(name, stand_in) {
        /// Nodes batch only if their shaders have the same name.
        name: Ref,
        /// The built-in shader that pictures show in its place.
        stand_in: Option<Shader>,
    }

    /// OpenGL's blend equations. Alpha has the colour's settings unless it is given its own.
    struct CustomBlend {
        /// The fragment's factor. `one` by default.
        source: BlendFactor = BlendFactor(draw::BlendFactor::One),
        /// The target's factor. `zero` by default.
        destination: BlendFactor,
        /// `add` by default.
        op: BlendOp,
        /// The fragment's factor for alpha.
        alpha_source: Option<BlendFactor>,
        /// The target's factor for alpha.
        alpha_destination: Option<BlendFactor>,
        /// The operation for alpha.
        alpha_op: Option<BlendOp>,
    }
}

impl CustomBlend {
    /// The equations for colour and for alpha.
    pub fn equations(&self) -> (draw::BlendEquation, draw::BlendEquation) {
        let equation = |source: BlendFactor, destination: BlendFactor, op: BlendOp| {
            draw::BlendEquation { source: source.0, destination: destination.0, op: op.0 }
        };
        let alpha = equation(
            self.alpha_source.unwrap_or(self.source),
            self.alpha_destination.unwrap_or(self.destination),
            self.alpha_op.unwrap_or(self.op),
        );
        (equation(self.source, self.destination, self.op), alpha)
    }
}
