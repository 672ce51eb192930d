//! The choice of rasterizer, and the fixed-point one's options.

use crate::format::scene_file::json::{choice, object};
use crate::raster::fixed::{self, Convention, Field, Texturing, TriangleDepth};

/// The rasterizer that a scene asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Raster {
    /// Tiles, SIMD and threads.
    #[default]
    Fast,
    /// The short one that defines the rules.
    Reference,
    /// Integers and RGB565.
    Fixed,
}

choice! {
    /// A rasterizer.
    Rasterizer(Raster) {
        "fast" => Raster::Fast,
        "reference" => Raster::Reference,
        "fixed" => Raster::Fixed,
    }
    /// Whose rules decide coverage, depth, blending and light.
    FixedConvention(Convention) {
        "standard" => Convention::Standard,
        "jet" => Convention::Jet,
    }
    /// How values vary across a triangle.
    FixedTexturing(Texturing) {
        "perspective" => Texturing::Perspective,
        "affine" => Texturing::Affine,
    }
    /// The depth that a triangle's fragments have.
    FixedTriangleDepth(TriangleDepth) {
        "per_pixel" => TriangleDepth::PerPixel,
        "mean" => TriangleDepth::Mean,
        "farthest" => TriangleDepth::Farthest,
    }
    /// The rows of an interlaced frame, counted from 0 at the top.
    FixedField(Field) {
        "even" => Field::Even,
        "odd" => Field::Odd,
    }
}

object! {
    /// Options of the fixed-point rasterizer. The others ignore them.
    struct Fixed {
        /// `standard` (the default) has sub-pixel vertices and the top-left rule; `jet` has Jet's rules.
        convention: FixedConvention,
        /// Whether there is a 16-bit depth buffer.
        depth_buffer: bool = true,
        /// `perspective` (the default) or `affine`.
        texturing: FixedTexturing,
        /// Replaces source-over blending with a 4x4 stipple.
        screen_door: bool = false,
        /// A depth for each pixel (the default), or one for each triangle.
        triangle_depth: FixedTriangleDepth,
        /// Samples and stores even columns only.
        half_width: bool = false,
        /// Samples and stores every other row only.
        field: Option<FixedField>,
        /// Under `jet`, drops triangles whose box collapses. Absent, the `jet` profile accepts either.
        skip_zero_area: Option<bool>,
    }
}

impl Fixed {
    pub fn options(&self) -> fixed::Options {
        fixed::Options {
            convention: self.convention.0,
            depth_buffer: self.depth_buffer,
            texturing: self.texturing.0,
            screen_door: self.screen_door,
            triangle_depth: self.triangle_depth.0,
            half_width: self.half_width,
            field: self.field.map(|field| field.0),
            skip_zero_area: self.skip_zero_area,
        }
    }
}
