//! How far each stage of a conforming pipeline may stray.
//!
//! `docs/allowances.md` has the source of each number, or the measurement behind it.

use glam::DVec2;

use super::interval::Interval;
use crate::check::oracle::{
    Profile, Rules,
    guess::{Guess, Rounding},
};

/// The relative error of one single-precision operation.
pub(super) const ROUNDING: f64 = 1.0 / (1 << 24) as f64;
/// The error of a vertex's way into clip space, as a share of the lengths that are summed.
pub(super) const TRANSFORM: f64 = 8.0 * ROUNDING;
/// The error of the viewport transform and of plane equations, as a share of the pixels spanned.
pub(super) const PLANE: f64 = 4.0 * ROUNDING;
/// The error of an interpolated depth in a 24-bit buffer.
const DEPTH: f64 = 4.0 * ROUNDING;
/// The relative error of an interpolated attribute.
pub(super) const ATTRIBUTE: f64 = 8.0 * ROUNDING;
/// The relative error of a shader's own arithmetic.
pub(super) const SHADER: f64 = 1e-5;
/// The relative error of a physically based shader's arithmetic, with its roots and powers.
pub(super) const BRDF: f64 = 2e-3;
/// The error of a unit vector in such a shader, which may take a flat normal from derivatives.
pub(super) const DIRECTION: f64 = 5e-4;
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
/// The error of a level of detail that has only 4 fractional bits, cut or rounded.
pub(super) const LEVEL_FRACTION: Interval = Interval { lo: -1.0 / 16.0, hi: 1.0 / 16.0 };
/// Its error where it has 8, and the logarithm of the squared scale is straight between powers of 2.
pub(super) const LEVEL_LOGARITHM: Interval = Interval { lo: -0.05, hi: 0.01 };
/// The error of a texel that a driver makes from the level before, in codes. llvmpipe rounds half
/// up twice, which can add exactly 1.
pub(super) const GENERATED_LEVEL: f64 = 1.001;
/// The error of rounding a product in a blend, or a mean of two samples, in codes.
pub(super) const PRODUCT: f64 = 0.5;
/// The error of a shader's own encoding to sRGB, in codes.
pub(super) const SRGB_ENCODE: f64 = 0.1;
/// The most that rounding is taken to move z near the far plane, as a share of the near plane's
/// distance. Beyond 1 it would throw whole surfaces out of view.
pub(super) const DEPTH_RANGE: f64 = 0.75;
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
    /// The further error of a blend whose products need rounding, in codes. If there is none, its
    /// operands are not rounded either.
    pub blend: f64,
    /// The error of an interpolated and stored depth.
    pub depth: f64,
    /// Half the width of a multisampled line, at most.
    pub line_half_width: f64,
    /// Whether a line may be a rectangle with one sample too, as under Vulkan's `strictLines`.
    pub strict_lines: bool,
    pub samples: SamplePlaces,
}

/// Where a pixel's samples are.
#[derive(Clone, Copy, Debug)]
pub(super) struct SamplePlaces {
    offsets: [DVec2; 4],
    count: usize,
    /// How far each may be from its offset, in pixels along each axis.
    pub doubt: f64,
    /// Whether each has the depth of the place with the opposite x.
    pub mirrors_depth: bool,
}

impl Allowance {
    pub fn new(profile: &Profile, guess: &Guess) -> Self {
        let step = |bits: u8| 1.0 / f64::from(1_u32 << bits);
        let pixel_step = step(guess.subpixel_bits);
        let (offsets, doubt) =
            guess.places().map_or(([DVec2::ZERO; 4], 0.0), |at| (at.offsets(), at.doubt()));
        let count = if guess.positions.is_some() { offsets.len() } else { 1 };
        let shared = Self {
            snap: pixel_step,
            unclipped_snap: if guess.subpixel_bits < 8 { 0.5 * pixel_step } else { 0.0 },
            top_left_grid: None,
            subtexel: step(guess.subtexel_bits),
            filter: match profile.rules {
                _ if guess.filters_finely => 0.5,
                Rules::D3d11 => 1.0,
                _ => 2.0,
            },
            store: match guess.rounding {
                Rounding::Once => 0.52,
                Rounding::Nearest => 0.6,
                // Just under 1, so that a value on a code keeps it.
                Rounding::Either => 0.99,
            },
            blend: if guess.rounding == Rounding::Once { 0.0 } else { PRODUCT },
            depth: DEPTH + if guess.depth_bits < 24 { step(guess.depth_bits) } else { 0.0 },
            line_half_width: 0.5,
            strict_lines: profile.rules == Rules::Vulkan,
            samples: SamplePlaces { offsets, count, doubt, mirrors_depth: guess.mirrors_depth },
        };
        match profile.rules {
            Rules::D3d11 => Self {
                snap: 0.6 * pixel_step,
                unclipped_snap: 0.0,
                top_left_grid: Some(1.0 / pixel_step),
                line_half_width: 0.7,
                ..shared
            },
            _ => shared,
        }
    }
}

impl SamplePlaces {
    /// From the pixel's centre, with y down.
    pub fn offsets(&self) -> &[DVec2] {
        &self.offsets[..self.count]
    }

    pub fn is_several(&self) -> bool {
        self.count > 1
    }

    /// How far any may be from the pixel's centre, along each axis.
    pub fn extent(&self) -> f64 {
        self.offsets().iter().fold(0.0, |far, at| at.abs().max_element().max(far)) + self.doubt
    }
}
