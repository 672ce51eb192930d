//! The spelling of the draw list's and the rasterizer's own types. Any change needs a new
//! [`VERSION`](super::VERSION).

#[cfg(feature = "hosted")]
use alloc::vec::Vec;
use core::ops::Range;

use glam::{Affine3, Mat3, Vec3};

use super::wire::{Reader, Wire, fields, spelt_as, variants};
use crate::draw::{
    Blend, BlendEquation, BlendFactor, BlendOp, BlendSpace, Bounds, Color, ColorSpace, Cone, Cull,
    Depth, DepthBias, DepthOrder, DepthTest, Facing, Falloff, Filter, Fog, FogCurve, FogMode,
    Layer, Light, Projection, Rank, Shading, Size, Space, State, Stencil, Surface, TextureMode,
    Topology, View, Wrap,
};
use crate::raster::fixed::{
    Bitmap, Convention, Field, Formats, Indices, Mesh, Options, Storage, Texturing, TriangleDepth,
};
use crate::scene::{Billboard, Transform};

spelt_as! {
    Vec3: ([f32; 2], f32) = |v| ([v.x, v.y], v.z),
        |([x, y], z)| Some(Vec3::new(x, y, z)).filter(|v| v.is_finite());
    Size: [u32; 2] = |size| [size.width(), size.height()], |[w, h]| Size::new(w, h).ok();
}

impl Wire<'_> for Color {
    #[inline(never)]
    fn get(reader: &mut Reader<'_>) -> Self {
        let (Vec3 { x, y, z }, alpha): (_, f32) = Wire::get(reader);
        reader.require(alpha.is_finite());
        Self::new(x, y, z, alpha)
    }

    #[cfg(feature = "hosted")]
    fn put(&self, out: &mut Vec<u8>) {
        (Vec3::new(self.r, self.g, self.b), self.a).put(out);
    }
}

fields! {
    Range<u32> { start, end }
    Mat3 { x_axis, y_axis, z_axis }
    Affine3 { matrix3, translation }
    Transform { position, rotation, scale }
    Bounds { min, max }
    View { world_to_view, projection, near, far }
    Cone { direction, cos_inner, cos_outer }
    Fog { mode, color, start, end, curve, window }
    DepthOrder { buckets, sort_triangles, between_calls }
    Rank { place, layer, bias, batched, near_first; Rank::default() }
    Surface { shading, facing, diffuse, specular, shininess, emissive }
    DepthBias { distance, offset }
    Depth { test, write, bias }
    Stencil { mask, value, set }
    BlendEquation { source, destination, op }
    State {
        space, topology, cull, texture_mode, surface, fogged, texel_alpha_threshold, alpha_cutoff,
        force_opaque, premultiply, depth, stencil, blend; State::default()
    }
    Options {
        convention, depth_buffer, texturing, screen_door, triangle_depth, half_width, field,
        skip_zero_area
    }
    Formats { position, uv, color }
    Mesh<'a> { first, formats, positions, twins, normals, uvs, colors, indices }
    Bitmap<'a> { storage, size, space, min_filter, mag_filter, wrap }
}

variants! {
    ColorSpace: Gamma, Linear;
    BlendSpace: Linear, Encoded;
    Projection: Perspective { fov_y_degrees }, Orthographic { height };
    Light: Ambient { color }, Sky { above, below }, Directional { color, direction },
        Point { color, position, falloff, cone };
    Falloff: None, InverseSquare { range }, Soft, SoftBounded { range }, Bounded { range };
    FogMode: Mix, Add, Subtract, Fade;
    FogCurve: Linear, Smooth, OutCircle, InCircle;
    Layer: Ordinary, Background, Precise, Overlay;
    Billboard: Off, Yaw, Full;
    Space: World, Screen;
    Topology: Triangles, Lines, Points;
    Cull: None, Back, Front;
    TextureMode: Modulate, AlphaOnly;
    Shading: Unlit, Flat, Gouraud, Phong, Pbr;
    Facing: Seen, Normal, Both, Light;
    DepthTest: Off, Less, LessThanEarlierCalls;
    Blend: Replace, Equations { color, alpha }, Xor;
    BlendOp: Add, Subtract, ReverseSubtract;
    BlendFactor: Zero, One, Half, SourceColor, OneMinusSourceColor, SourceAlpha,
        OneMinusSourceAlpha, DestinationColor, OneMinusDestinationColor, DestinationAlpha,
        OneMinusDestinationAlpha;
    Filter: Nearest, Bilinear;
    Wrap: Repeat, Clamp, Mirror;
    Convention: Standard, Jet;
    Texturing: Perspective, Affine;
    TriangleDepth: PerPixel, Mean, Farthest;
    Field: Even, Odd;
}

impl<'a> Wire<'a> for Storage<'a> {
    fn get(reader: &mut Reader<'a>) -> Self {
        match reader.tag(3) {
            0 => Self::Rgba8(Wire::get(reader)),
            1 => Self::Rgb565 { pixels: Wire::get(reader), key: Wire::get(reader) },
            _ => Self::Indexed { indices: Wire::get(reader), palette: Wire::get(reader) },
        }
    }

    #[cfg(feature = "hosted")]
    fn put(&self, out: &mut Vec<u8>) {
        match *self {
            Self::Rgba8(texels) => (0_u8, texels).put(out),
            Self::Rgb565 { pixels, key } => (1_u8, (pixels, key)).put(out),
            Self::Indexed { indices, palette } => (2_u8, (indices, palette)).put(out),
        }
    }
}

impl<'a> Wire<'a> for Indices<'a> {
    fn get(reader: &mut Reader<'a>) -> Self {
        match reader.tag(2) {
            0 => Self::Short(Wire::get(reader)),
            _ => Self::Long(Wire::get(reader)),
        }
    }

    #[cfg(feature = "hosted")]
    fn put(&self, out: &mut Vec<u8>) {
        match *self {
            Self::Short(triangles) => (0_u8, triangles).put(out),
            Self::Long(triangles) => (1_u8, triangles).put(out),
            Self::Native(triangles) => {
                let indices = triangles.as_flattened();
                let is_long = indices.iter().any(|&index| index > u16::MAX.into());
                let width = if is_long { 4 } else { 2 };
                let spelt = indices.iter().flat_map(|at| at.to_le_bytes().into_iter().take(width));
                (u8::from(is_long), &spelt.collect::<Vec<u8>>()[..]).put(out);
            }
        }
    }
}
