//! What the fixed-point rasterizer refuses.

use crate::draw::Name;

/// Why the fixed-point rasterizer cannot draw a list.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A state has a custom fragment shader.
    #[error(
        "\"{object}\" uses the custom shader \"{shader}\", which works in floating point: \
         the fixed-point rasterizer cannot run it"
    )]
    #[non_exhaustive]
    CustomShader {
        /// The first object that uses it.
        object: Name,
        /// The shader's name.
        shader: Name,
    },
    /// A state tests depth, and there is no buffer to test against.
    #[error(
        "\"{object}\" tests depth, but the fixed-point depth buffer is off: \
         turn `depth_buffer` on, or set the scene's `depth` to `painter`"
    )]
    #[non_exhaustive]
    NoDepthBuffer {
        /// The first object that needs one.
        object: Name,
    },
    /// A value does not fit its number format.
    #[error("\"{object}\" has {what}, which the fixed-point rasterizer cannot hold")]
    #[non_exhaustive]
    OutOfRange {
        /// The first such object.
        object: Name,
        /// The value and its limit.
        what: &'static str,
    },
    /// The list has more triangles than [`MAX_TRIANGLES`].
    #[error(
        "the frame has {found} triangles, and the fixed-point rasterizer takes at most {}",
        MAX_TRIANGLES
    )]
    #[non_exhaustive]
    TooManyTriangles {
        /// How many it has.
        found: u64,
    },
    /// Jet's equations are for stored RGB565 values, and the list is in the linear colour space.
    #[error(
        "the jet convention works on stored colours, but the scene is in linear colour: \
         use `--color-space gamma`, or the standard convention"
    )]
    JetLinearColor,
    /// Jet's lighting equation has no term for one of the lights.
    #[error(
        "\"{object}\" is lit by {light}, but the jet convention has only ambient light and one \
         directional light: use the standard convention"
    )]
    #[non_exhaustive]
    JetLight {
        /// The first lit object.
        object: Name,
        /// The kind of light.
        light: &'static str,
    },
    /// The list asks for more than one sample in a pixel.
    #[error(
        "the scene asks for multisampling, with {samples} samples a pixel, and the fixed-point \
         rasterizer takes one: use `--samples 1`"
    )]
    #[non_exhaustive]
    Multisampling {
        /// How many it asks for.
        samples: u32,
    },
    /// A baked scene was opened without a part of the rasterizer that the frame needs.
    #[error("the frame needs {part}, which the `Parts` that the scene was opened with leave out")]
    #[non_exhaustive]
    NotLinked {
        /// That part.
        part: &'static str,
    },
    /// The caller's buffer is shorter than a row.
    #[error("a band's buffer needs at least {needed} pixels, one row, but it has {found}")]
    #[non_exhaustive]
    BufferTooSmall {
        /// The pixels in a stored row.
        needed: usize,
        /// The buffer's length.
        found: usize,
    },
}

/// The most triangles in one frame, before face culling and clipping.
pub const MAX_TRIANGLES: u32 = 1 << 23;
