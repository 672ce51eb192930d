//! The pipeline state of a draw call. `docs/arithmetic.md` gives the order in which it applies.

use glam::Vec3;

use super::{CustomShader, MapRole, Name, Pbr, Texture, Topology};
use crate::Arc;

/// Everything that decides how a draw call's triangles become pixels.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct State {
    /// Which camera sees the triangles.
    pub space: Space,
    /// What the geometry's index triples draw.
    pub topology: Topology,
    /// Which faces are dropped. Lines and points have none.
    pub cull: Cull,
    /// The texture of every item that has none of its own: see
    /// [`DrawList::texture`](super::DrawList::texture).
    pub texture: Option<Arc<Texture>>,
    /// How its sample combines with the colour.
    pub texture_mode: TextureMode,
    /// How the triangles take light.
    pub surface: Surface,
    /// The material under [`Shading::Pbr`], which without one has [`Pbr::default`].
    pub pbr: Option<Arc<Pbr>>,
    /// Whether the list's fog applies.
    pub fogged: bool,
    /// Replaces texturing, lighting, fog and the two alpha tests.
    pub shader: Option<CustomShader>,
    /// The name of a shader that refrast does not have, which the rest of the state stands in for.
    pub stands_in_for: Option<Name>,
    /// Discards fragments whose texture sample has at most this alpha.
    pub texel_alpha_threshold: Option<f32>,
    /// Discards fragments whose colour has less than this alpha, before fog.
    pub alpha_cutoff: Option<f32>,
    /// Sets alpha to 1 after the alpha tests and before fog.
    pub force_opaque: bool,
    /// Multiplies red, green and blue by alpha after fog, and so before they are clamped.
    pub premultiply: bool,
    /// The depth test.
    pub depth: Depth,
    /// The stencil test.
    pub stencil: Stencil,
    /// How a fragment combines with the target.
    pub blend: Blend,
}

impl State {
    /// The surface for a renderer without physically based shading, which takes the nearest Phong
    /// one.
    pub fn surface_without_pbr(&self) -> Surface {
        match self.surface.shading {
            Shading::Pbr => self.surface.reshaded(Shading::Phong, self.pbr.as_deref()),
            _ => self.surface,
        }
    }

    /// Equality with images compared by identity, as a GPU would, and never by their pixels.
    #[cfg(feature = "hosted")]
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let image =
            |state: &Self| state.texture.as_ref().map(|texture| Arc::as_ptr(&texture.image));
        image(self) == image(other) && self == other
    }
}

/// What an item's transform leads into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Space {
    /// The world, seen by the list's view.
    #[default]
    World,
    /// Pixels from the bottom left corner, y up. z is ignored.
    Screen,
}

/// Which faces are dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cull {
    /// Both sides draw.
    #[default]
    None,
    /// Back faces are dropped.
    Back,
    /// Front faces are dropped.
    Front,
}

/// How a texture sample T combines with the colour C.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextureMode {
    /// C T, channel by channel.
    #[default]
    Modulate,
    /// C times the alpha of T.
    AlphaOnly,
}

/// Where light is computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shading {
    /// Nowhere: the colour shows as it is.
    #[default]
    Unlit,
    /// Once for each triangle, at its centre, from its plane.
    Flat,
    /// At each vertex.
    Gouraud,
    /// At each pixel, with highlights.
    Phong,
    /// At each pixel, by glTF's metallic-roughness model: see [`Pbr`].
    Pbr,
}

/// Which side of a surface takes light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Facing {
    /// The side that is seen: a back face's normal is reversed, as in glTF.
    #[default]
    Seen,
    /// The side that the normal points to, whichever is seen.
    Normal,
    /// Both sides alike.
    Both,
    /// The surface counts as facing every light.
    Light,
}

/// How a surface takes light. An unlit surface uses none of the other fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// Where light is computed.
    pub shading: Shading,
    /// Which side takes it.
    pub facing: Facing,
    /// Scales directional and point light.
    pub diffuse: f32,
    /// The strength of highlights, under Phong shading.
    pub specular: f32,
    /// The exponent of highlights: larger is tighter.
    pub shininess: u16,
    /// Red, green and blue, added after lighting.
    pub emissive: Vec3,
}

impl Surface {
    /// A matt surface.
    pub const fn new(shading: Shading) -> Self {
        let (facing, emissive) = (Facing::Seen, Vec3::ZERO);
        Self { shading, facing, diffuse: 1.0, specular: 0.0, shininess: 32, emissive }
    }

    /// This surface under another shading. Only [`Shading::Pbr`] reads an emissive map, and
    /// without its map the whole surface would glow.
    pub(crate) fn reshaded(self, shading: Shading, pbr: Option<&Pbr>) -> Self {
        let mapped = pbr.is_some_and(|pbr| pbr.map(MapRole::Emissive).is_some());
        let emissive = if mapped && shading != Shading::Pbr { Vec3::ZERO } else { self.emissive };
        Self { shading, emissive, ..self }
    }
}

impl Default for Surface {
    fn default() -> Self {
        Self::new(Shading::Unlit)
    }
}

/// A draw call's use of the depth buffer. The default ignores it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Depth {
    /// Which fragments pass.
    pub test: DepthTest,
    /// Whether those that pass store their depth.
    pub write: bool,
    /// Brings fragments nearer, for the test and the write.
    pub bias: DepthBias,
}

/// Which fragments pass the depth test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DepthTest {
    /// All.
    #[default]
    Off,
    /// Those nearer than the stored depth.
    Less,
    /// Those nearer than the depth that earlier draw calls left. The call's own fragments do not
    /// hide each other, and the last to pass gives the depth. Such a call's runs are consecutive.
    LessThanEarlierCalls,
}

/// One depth bias, in the units of each kind of depth buffer. Positive is nearer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DepthBias {
    /// In world units along the camera's axis, as the scene gives it.
    pub distance: f32,
    /// In depth from 0 to 1: what `distance` comes to at the model's centre.
    pub offset: f32,
}

/// A draw call's use of the 8-bit stencil buffer. The default ignores it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stencil {
    /// A fragment passes where `stored & mask == value`.
    pub mask: u8,
    /// See `mask`.
    pub value: u8,
    /// Unless zero, fragments that pass every test set these bits and write nothing else.
    pub set: u8,
}

/// How a fragment combines with the target. Both are clamped to 0..=1 first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blend {
    /// The fragment replaces the target.
    #[default]
    Replace,
    /// OpenGL's separate blend equations.
    Equations {
        /// For red, green and blue.
        color: BlendEquation,
        /// For alpha.
        alpha: BlendEquation,
    },
    /// Exclusive or of the stored red, green and blue codes. The larger alpha is kept.
    Xor,
}

impl Blend {
    /// Source over destination, for a fragment with straight alpha.
    pub const OVER: Self = Self::Equations {
        color: BlendEquation::add(BlendFactor::SourceAlpha, BlendFactor::OneMinusSourceAlpha),
        alpha: BlendEquation::add(BlendFactor::One, BlendFactor::OneMinusSourceAlpha),
    };

    /// One sum for all four channels.
    pub const fn factors(source: BlendFactor, destination: BlendFactor) -> Self {
        let equation = BlendEquation::add(source, destination);
        Self::Equations { color: equation, alpha: equation }
    }
}

/// The fragment and the target, each times a factor, and then combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlendEquation {
    /// The fragment's factor.
    pub source: BlendFactor,
    /// The target's factor.
    pub destination: BlendFactor,
    /// How the two products combine.
    pub op: BlendOp,
}

impl BlendEquation {
    /// The sum of the two products.
    pub const fn add(source: BlendFactor, destination: BlendFactor) -> Self {
        Self { source, destination, op: BlendOp::Add }
    }
}

/// How a blend equation combines its two products.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BlendOp {
    /// Source plus destination.
    Add,
    /// Source minus destination.
    Subtract,
    /// Destination minus source.
    ReverseSubtract,
}

/// What a blend equation multiplies by. In the alpha equation, "colour" means alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BlendFactor {
    /// 0.
    Zero,
    /// 1.
    One,
    /// 0.5, which a GPU takes as a constant blend colour.
    Half,
    /// The fragment's colour.
    SourceColor,
    /// 1 minus the fragment's colour.
    OneMinusSourceColor,
    /// The fragment's alpha.
    SourceAlpha,
    /// 1 minus the fragment's alpha.
    OneMinusSourceAlpha,
    /// The target's colour.
    DestinationColor,
    /// 1 minus the target's colour.
    OneMinusDestinationColor,
    /// The target's alpha.
    DestinationAlpha,
    /// 1 minus the target's alpha.
    OneMinusDestinationAlpha,
}
