//! What a conforming driver may choose for itself.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::format::framebuffer::{UnknownName, by_name};

/// A device's traits, as a backend declares them or a verdict assumes them.
///
/// A trait that is declared is held strictly. One that is not may have any legal value, which is
/// the same for the whole frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DeviceTraits {
    /// `GL_SUBPIXEL_BITS`, or Vulkan's `subPixelPrecisionBits`: 4 or more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subpixel_bits: Option<u8>,
    /// Vulkan's `subTexelPrecisionBits`: 4 or more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subtexel_bits: Option<u8>,
    /// The depth buffer's bits: 16 or more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth_bits: Option<u8>,
    /// Where a pixel's four samples lie.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample_positions: Option<SamplePositions>,
    /// Where the smaller levels of a mipmapped texture come from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mip_chain: Option<MipChain>,
    /// The most anisotropy that a mipmapped texture is filtered with. An application has to ask
    /// for any, so without this there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anisotropy: Option<u8>,
}

/// Where a pixel's four samples lie, in the image as it is judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SamplePositions {
    /// Vulkan's standard positions, which are refrast's.
    Standard,
    /// The same upside down, as in a target whose first row is the bottom one.
    Flipped,
    /// One in each quarter of the pixel, on a grid of sixteenths, and the same in every pixel.
    Unknown,
}

/// Where the smaller levels of a mipmapped texture come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MipChain {
    /// They are refrast's own, as the export has them.
    Exported,
    /// The driver made them.
    Generated,
    /// There are none where the scene's file makes them optional, as glTF does.
    Omitted,
    /// The driver made them, and they are filtered trilinearly wherever the scene's file only advises
    /// a filter, as glTF does, and magnifies smoothly.
    Trilinear,
}

impl fmt::Display for SamplePositions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Standard => "standard",
            Self::Flipped => "flipped",
            Self::Unknown => "unknown",
        })
    }
}

impl FromStr for SamplePositions {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        by_name(&[Self::Standard, Self::Flipped, Self::Unknown], text)
    }
}

impl fmt::Display for MipChain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Exported => "exported",
            Self::Generated => "generated",
            Self::Omitted => "omitted",
            Self::Trilinear => "trilinear",
        })
    }
}

impl FromStr for MipChain {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        by_name(&[Self::Exported, Self::Generated, Self::Omitted, Self::Trilinear], text)
    }
}
