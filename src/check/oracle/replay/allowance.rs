//! How far each stage of a conforming pipeline may stray.
//!
//! `docs/oracle.md` has the source of each number, or the measurement behind it.

use crate::check::oracle::{Profile, Rules};

/// The relative error of one single-precision operation.
pub(super) const ROUNDING: f64 = 1.0 / (1 << 24) as f64;
/// The error of a vertex's way into clip space, as a share of the lengths that are summed.
pub(super) const TRANSFORM: f64 = 8.0 * ROUNDING;
/// The error of the viewport transform and of plane equations, as a share of the pixels spanned.
pub(super) const PLANE: f64 = 4.0 * ROUNDING;
/// The error of an interpolated depth in a 24-bit buffer.
pub(super) const DEPTH: f64 = 4.0 * ROUNDING;
/// The relative error of an interpolated attribute.
pub(super) const ATTRIBUTE: f64 = 8.0 * ROUNDING;
/// The relative error of a shader's own arithmetic.
pub(super) const SHADER: f64 = 1e-5;
/// The error of decoding sRGB, in codes.
pub(super) const SRGB_DECODE: f64 = 0.5;
/// How far above 1 a polynomial may decode a stored 255. It shows when something is subtracted.
pub(super) const SRGB_WHITE: f64 = 2e-4;
/// The relative error of filtering and blending in half precision, as sRGB formats may.
pub(super) const HALF_FLOAT: f64 = 1.0 / 1024.0;
/// The further error of a bilinear sample of sRGB texels, as a share of their range in linear light.
pub(super) const SRGB_FILTER: f64 = 1.0 / 128.0;
/// The relative error of the scale that chooses between minifying and magnifying.
pub(super) const TEXTURE_SCALE: f64 = 0.05;
/// The widest guard band, in pixels from the frame's corner.
pub(super) const GUARD_BAND: f64 = 32_768.0;

/// The numbers in which profiles differ.
#[derive(Clone, Copy, Debug)]
pub(super) struct Allowance {
    /// How far snapping moves a vertex, in pixels along each axis.
    pub snap: f64,
    /// How far snapping may move a corner behind the eye, for a backend that takes its planes from
    /// the corners before clipping. Only a device with a coarse grid has been seen to.
    pub unclipped_snap: f64,
    /// The steps in a pixel, if vertices snap to them and ties follow the top-left rule. Otherwise
    /// either triangle may own an edge, and attributes may come from unsnapped positions.
    pub top_left_grid: Option<f64>,
    /// How far a sample moves, in texels along each axis.
    pub subtexel: f64,
    /// The error of a bilinear sample of 8-bit texels, in codes.
    pub filter: f64,
    /// The error of turning a value into a code, in codes.
    pub store: f64,
    /// The further error of a blend whose products need rounding, in codes.
    pub blend: f64,
}

impl Allowance {
    pub fn new(profile: &Profile) -> Self {
        let step = |bits: u8| 1.0 / f64::from(1_u32 << if bits == 0 { 8 } else { bits.min(8) });
        let (pixel_step, subtexel) = (step(profile.subpixel_bits), step(profile.subtexel_bits));
        match profile.rules {
            Rules::D3d11 => Self {
                snap: 0.6 * pixel_step,
                unclipped_snap: 0.0,
                top_left_grid: Some(1.0 / pixel_step),
                subtexel,
                filter: 1.0,
                store: 0.6,
                blend: 0.5,
            },
            _ => Self {
                snap: pixel_step,
                unclipped_snap: if (1..8).contains(&profile.subpixel_bits) {
                    0.5 * pixel_step
                } else {
                    0.0
                },
                top_left_grid: None,
                subtexel,
                filter: 2.0,
                // Either adjacent code. Just under 1, so that a value on a code keeps that code.
                store: 0.99,
                blend: 0.5,
            },
        }
    }
}
