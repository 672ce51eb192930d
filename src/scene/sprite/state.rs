//! Blend modes, shaders, uniforms, and the render states that nodes can share.

use core::fmt;

use super::error::{FINITE, SpriteError, require};
use super::frame::SpriteTexture;
use crate::Arc;
use crate::draw::{Blend, BlendEquation, BlendFactor, Color, FragmentShader, Name, Uniforms};

/// How a node's fragments combine with the target. Modes with equal equations are one mode.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub enum BlendMode {
    /// The fragment replaces the target.
    Disabled,
    /// Source alpha and one minus source alpha.
    Alpha,
    /// One and one minus source alpha.
    #[default]
    PremultipliedAlpha,
    /// One and one.
    Add,
    /// Destination colour and zero.
    Multiply,
    /// Any factors.
    Custom {
        /// For red, green and blue.
        color: BlendEquation,
        /// For alpha.
        alpha: BlendEquation,
    },
}

impl BlendMode {
    pub(crate) fn blend(self) -> Blend {
        use BlendFactor::{DestinationColor, One, OneMinusSourceAlpha, SourceAlpha, Zero};
        const REPLACE: BlendEquation = BlendEquation::add(One, Zero);
        match self {
            Self::Disabled | Self::Custom { color: REPLACE, alpha: REPLACE } => Blend::Replace,
            Self::Alpha => Blend::factors(SourceAlpha, OneMinusSourceAlpha),
            Self::PremultipliedAlpha => Blend::factors(One, OneMinusSourceAlpha),
            Self::Add => Blend::factors(One, One),
            Self::Multiply => Blend::factors(DestinationColor, Zero),
            Self::Custom { color, alpha } => Blend::Equations { color, alpha },
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Disabled => "disabled",
            Self::Alpha => "alpha",
            Self::PremultipliedAlpha => "premultiplied_alpha",
            Self::Add => "add",
            Self::Multiply => "multiply",
            Self::Custom { .. } => "custom",
        }
    }
}

impl PartialEq for BlendMode {
    fn eq(&self, other: &Self) -> bool {
        self.blend() == other.blend()
    }
}

/// How the vertex colour C and the texel T become a fragment.
///
/// Every shader multiplies C by the uniform `tint`: red, green, blue and, optionally, straight
/// alpha. Built-in shaders that read T discard a fragment where its alpha is at most the uniform
/// `alpha_threshold`.
#[derive(Clone)]
#[non_exhaustive]
pub enum Shader {
    /// C.
    PositionColor,
    /// C T.
    PositionTextureColor,
    /// C times the alpha of T.
    PositionTextureA8Color,
    /// C T, with an `alpha_threshold` of 0 unless the uniforms give one.
    PositionTextureColorAlphaTest,
    /// The caller's own. Nodes batch only if they share the `Arc`.
    Custom(Arc<dyn FragmentShader>),
    /// An engine's own, which refrast knows only by name.
    Named(Arc<NamedShader>),
}

/// A shader that refrast does not have. Draw calls count as if it did, pictures show another in
/// its place, and the oracle leaves its pixels unchecked.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NamedShader {
    /// Nodes batch only if their shaders' names and stand-ins are equal.
    pub name: Name,
    /// What draws it.
    pub stand_in: Shader,
}

impl Shader {
    /// A [`NamedShader`].
    pub fn named(name: impl Into<Name>, stand_in: Self) -> Self {
        Self::Named(Arc::new(NamedShader { name: name.into(), stand_in: stand_in.drawn().clone() }))
    }

    /// The shader that pictures show.
    pub(crate) fn drawn(&self) -> &Self {
        match self {
            Self::Named(named) => named.stand_in.drawn(),
            other => other,
        }
    }

    pub(crate) fn name(&self) -> &str {
        match self {
            Self::PositionColor => "position_color",
            Self::PositionTextureColor => "position_texture_color",
            Self::PositionTextureA8Color => "position_texture_a8_color",
            Self::PositionTextureColorAlphaTest => "position_texture_color_alpha_test",
            Self::Custom(program) => program.name(),
            Self::Named(named) => &named.name,
        }
    }
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Custom(a), Self::Custom(b)) => Arc::ptr_eq(a, b),
            (Self::Named(a), Self::Named(b)) => a == b,
            _ => core::mem::discriminant(self) == core::mem::discriminant(other),
        }
    }
}

impl fmt::Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A [`RenderState`] in a [`SpriteTree`](super::SpriteTree).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateId(pub(super) usize);

/// A blend mode, a shader and uniforms that several nodes can share.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RenderState {
    /// The name that reasons and errors use.
    pub name: Name,
    /// Replaces the texture of each node but a shape. With `None`, each keeps its own.
    pub texture: Option<SpriteTexture>,
    /// The blend mode.
    pub blend: BlendMode,
    /// With `None`, a node's content chooses.
    pub shader: Option<Shader>,
    /// Values for the shader.
    pub uniforms: Uniforms,
    /// If true, the default, the state batches and its uniforms never change. If false, they can
    /// be edited and it never batches, even with itself.
    pub copy_uniforms: bool,
}

impl RenderState {
    /// An immutable state with the default blend mode and no texture, shader or uniforms.
    pub fn new(name: impl Into<Name>) -> Self {
        Self {
            name: name.into(),
            texture: None,
            blend: BlendMode::default(),
            shader: None,
            uniforms: Uniforms::new(),
            copy_uniforms: true,
        }
    }
}

/// Uniforms, with those that refrast itself reads taken out once, so planning looks nothing up.
#[derive(Clone, Debug)]
pub(crate) struct CheckedUniforms {
    pub all: Arc<Uniforms>,
    /// Premultiplied.
    pub tint: Color,
    pub alpha_threshold: Option<f32>,
}

impl CheckedUniforms {
    pub(super) fn new(
        owner: &str,
        shader: Option<&Shader>,
        uniforms: &Uniforms,
    ) -> Result<Self, SpriteError> {
        // An engine's shader may mean something else by the names that built-in ones read.
        let is_free = matches!(shader, Some(Shader::Named(_)));
        let (mut tint, mut alpha_threshold) = (Color::WHITE, None);
        for (name, values) in uniforms {
            require(values.iter().all(|value| value.is_finite()), owner, name, FINITE)?;
            match (&**name, &values[..]) {
                ("tint", &[r, g, b]) => tint = Color::rgb(r, g, b),
                ("tint", &[r, g, b, a]) => tint = Color::new(r, g, b, a).premultiplied(),
                ("tint", _) => require(is_free, owner, name, "three or four numbers")?,
                ("alpha_threshold", &[threshold]) => alpha_threshold = Some(threshold),
                ("alpha_threshold", _) => require(is_free, owner, name, "one number")?,
                _ => {}
            }
        }
        require(tint.is_finite(), owner, "tint", FINITE)?;
        Ok(Self { all: Arc::new(uniforms.clone()), tint, alpha_threshold })
    }
}
