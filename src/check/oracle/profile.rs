//! Whose rules an image is judged by, and what kind of target it came from.

use std::{fmt, str::FromStr};

use super::{DeviceTraits, Engine, MipChain, SamplePositions};
use crate::{
    format::framebuffer::{Layout, PixelFormat, UnknownName, by_name},
    raster::{
        Rasterizer,
        fixed::{self, Convention, Field},
    },
};

/// A set of rules. `docs/allowances.md` gives each one's numbers and where they come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rules {
    /// `gl`: OpenGL and OpenGL ES.
    #[default]
    Gl,
    /// `vulkan`: Vulkan.
    Vulkan,
    /// `d3d11`: Direct3D 11 and 12.
    D3d11,
    /// `exact`: refrast's own pixels, bit for bit.
    Exact,
    /// `jet`: the colours that some build of the Jet engine may leave at each pixel.
    Jet,
}

/// Rules, and what they need to know about the backend.
///
/// ```
/// use refrast::check::oracle::{Profile, Rules};
///
/// let mut profile = Profile::new(Rules::Vulkan);
/// profile.subpixel_bits = 4;
/// assert_eq!("gl".parse(), Ok(Profile::default()));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// Whose rules apply.
    pub rules: Rules,
    /// The device's sub-pixel precision: `GL_SUBPIXEL_BITS`, or Vulkan's `subPixelPrecisionBits`.
    /// [`Profile::UNDECLARED`] by default. A device with more than 8 is judged as if it had 8.
    pub subpixel_bits: u8,
    /// The device's sub-texel precision: Vulkan's `subTexelPrecisionBits`. Likewise.
    pub subtexel_bits: u8,
    /// The depth buffer's bits. [`Profile::UNDECLARED`] by default.
    pub depth_bits: u8,
    /// Where a pixel's four samples lie, if that is declared.
    pub sample_positions: Option<SamplePositions>,
    /// Where the smaller levels of a mipmapped texture come from, if that is declared.
    pub mip_chain: Option<MipChain>,
    /// The most anisotropy that a mipmapped texture is filtered with. 1, which is none, by default.
    pub anisotropy: u8,
    /// The design choices of the engine that drew the image.
    pub engine: Engine,
    /// Makes `exact` compare with the fixed-point rasterizer, and gives `jet` its options.
    pub fixed: Option<fixed::Options>,
    /// Whether the target is RGB565, so that only the top bits of the image's channels count.
    pub rgb565: bool,
    /// Whether the image holds the target's own premultiplied colours. Otherwise it has straight
    /// alpha, as a PNG does. Under an opaque background the two are the same and alpha is ignored.
    pub premultiplied: bool,
    /// Whether only the even columns are checked.
    pub half_width: bool,
    /// The rows that are checked, if not all are.
    pub field: Option<Field>,
}

impl Profile {
    /// In place of a number of bits: the device may have any that the rules allow.
    pub const UNDECLARED: u8 = 0;

    /// These rules, for a whole 8-bit image with straight alpha.
    pub const fn new(rules: Rules) -> Self {
        Self {
            rules,
            subpixel_bits: Self::UNDECLARED,
            subtexel_bits: Self::UNDECLARED,
            depth_bits: Self::UNDECLARED,
            sample_positions: None,
            mip_chain: None,
            anisotropy: 1,
            engine: Engine::OWN,
            fixed: None,
            rgb565: false,
            premultiplied: false,
            half_width: false,
            field: None,
        }
    }

    /// The same, with each trait that `device` declares held strictly.
    #[must_use]
    pub fn with_device(self, device: &DeviceTraits) -> Self {
        Self {
            subpixel_bits: device.subpixel_bits.unwrap_or(self.subpixel_bits),
            subtexel_bits: device.subtexel_bits.unwrap_or(self.subtexel_bits),
            depth_bits: device.depth_bits.unwrap_or(self.depth_bits),
            sample_positions: device.sample_positions.or(self.sample_positions),
            mip_chain: device.mip_chain.or(self.mip_chain),
            anisotropy: device.anisotropy.unwrap_or(self.anisotropy),
            ..self
        }
    }

    /// What a golden that `rasterizer` drew under older rules is judged by. refrast's precision has
    /// not changed, but it may have left out the mipmaps that glTF makes optional.
    pub fn for_older_golden(rasterizer: &Rasterizer) -> Self {
        let own = Self {
            subpixel_bits: 8,
            subtexel_bits: 8,
            depth_bits: 24,
            sample_positions: Some(SamplePositions::Standard),
            ..Self::default()
        };
        let Rasterizer::Fixed(options) = *rasterizer else { return own };
        let own = Self { half_width: options.half_width, field: options.field, ..own };
        match options.convention {
            Convention::Jet => Self { rules: Rules::Jet, fixed: Some(options), ..own },
            _ => Self { rgb565: true, ..own },
        }
    }

    /// The same rules, for an image that [`Layout::decode`] made from a raw framebuffer.
    #[must_use]
    pub fn with_layout(self, layout: &Layout) -> Self {
        let rgb565 = matches!(layout.format, PixelFormat::Rgb565Le | PixelFormat::Rgb565Be);
        let (half_width, field) = (layout.half_width, layout.field);
        Self { rgb565, premultiplied: true, half_width, field, ..self }
    }

    pub(super) fn jet_options(&self) -> fixed::Options {
        fixed::Options { convention: Convention::Jet, ..self.fixed.unwrap_or_default() }
    }

    /// The rasterizer whose picture the image should resemble.
    pub(crate) fn rasterizer(&self) -> Rasterizer {
        match (self.rules, self.fixed) {
            (Rules::Exact, Some(options)) => Rasterizer::Fixed(options),
            (Rules::Jet, _) => Rasterizer::Fixed(self.jet_options()),
            _ => Rasterizer::Fast,
        }
    }
}

impl Default for Profile {
    fn default() -> Self {
        Self::new(Rules::default())
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Gl => "gl",
            Self::Vulkan => "vulkan",
            Self::D3d11 => "d3d11",
            Self::Exact => "exact",
            Self::Jet => "jet",
        })
    }
}

impl FromStr for Rules {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        by_name(&[Self::Gl, Self::Vulkan, Self::D3d11, Self::Exact, Self::Jet], text)
    }
}

impl FromStr for Profile {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        text.parse().map(Self::new)
    }
}
