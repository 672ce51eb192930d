//! What the oracle says about an image.

use std::fmt;

use super::{DeviceTraits, guess::Guess};
use crate::draw::{Provenance, Size};

/// Whether an image is a legal rendering.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// No pixel is illegal.
    Pass,
    /// At least one pixel is.
    Fail,
    /// None is, but more than half of those drawn are weakly checked or unchecked.
    Inconclusive,
}

/// What the oracle found at one pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PixelStatus {
    /// The profile's half width or field leaves it out, or a mask does, or its shader is unknown.
    Unchecked,
    /// Its colour is allowed.
    Legal,
    /// Its colour is allowed, but so is a range too wide to say much.
    WeaklyChecked,
    /// No conforming rasterizer gives its colour.
    Illegal,
}

/// All colours that lie between two, channel by channel, as 8-bit red, green, blue and alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ColorRange {
    /// The least of each channel.
    pub min: [u8; 4],
    /// The greatest of each channel.
    pub max: [u8; 4],
}

/// The illegal pixels where one triangle, or the background, should be seen.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// What refrast draws there. `None` for the background.
    pub source: Option<Provenance>,
    /// How many pixels there are.
    pub pixels: u64,
    /// The first of them in reading order, from the top left.
    pub pixel: [u32; 2],
    /// That pixel's colour in the image.
    pub seen: [u8; 4],
    /// The colours that it may have.
    pub allowed: Vec<ColorRange>,
}

/// A mistake in storing or reading back an image that would explain every illegal pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hint {
    /// The rows are in the opposite order.
    FlippedVertically,
    /// The columns are in the opposite order.
    FlippedHorizontally,
    /// Both are.
    TurnedHalfWay,
    /// Red and blue have changed places.
    RedAndBlueSwapped,
    /// Each pixel's bytes are in the opposite order.
    BytesSwapped,
    /// Alpha comes before the colour.
    AlphaFirst,
    /// The colours went through the sRGB encoding once too often.
    SrgbEncoded,
    /// The colours lack one sRGB encoding.
    SrgbDecoded,
    /// The colours are multiplied by alpha once too often.
    Premultiplied,
    /// The colours have straight alpha where they should be premultiplied.
    NotPremultiplied,
}

impl Hint {
    /// The word that JSON gives for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::FlippedVertically => "flipped_vertically",
            Self::FlippedHorizontally => "flipped_horizontally",
            Self::TurnedHalfWay => "turned_half_way",
            Self::RedAndBlueSwapped => "red_and_blue_swapped",
            Self::BytesSwapped => "bytes_swapped",
            Self::AlphaFirst => "alpha_first",
            Self::SrgbEncoded => "srgb_encoded",
            Self::SrgbDecoded => "srgb_decoded",
            Self::Premultiplied => "premultiplied",
            Self::NotPremultiplied => "not_premultiplied",
        }
    }
}

/// The oracle's decision, with its evidence. It prints as `refrast verify` does.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// Pass, fail or inconclusive.
    pub decision: Decision,
    /// Pixels that no conforming rasterizer gives.
    pub illegal_pixels: u64,
    /// Pixels that differ from refrast's own, and are allowed to.
    pub legal_differences: u64,
    /// Legal pixels whose allowed range is wider than [`Verdict::WEAK_RANGE`] on some channel.
    pub weakly_checked: u64,
    /// Checked pixels that some triangle may have coloured.
    pub drawn_pixels: u64,
    /// Drawn pixels that are legal, and neither weakly checked nor left unchecked.
    pub sharply_checked: u64,
    /// Pixels that a mask leaves out, or that a shader which refrast does not have may have coloured.
    pub unchecked_pixels: u64,
    /// The undeclared traits that bear on this frame. Their values are the strictest that the image
    /// fits or, if it fits none, the most lenient.
    pub assumed: DeviceTraits,
    /// The illegal pixels by triangle: the [`Verdict::MAX_FINDINGS`] largest groups, largest first.
    pub findings: Vec<Finding>,
    /// Mistakes that together would explain the whole failure. Empty if none would.
    pub hints: Vec<Hint>,
    /// The device that it was reached under, where the rules are a GPU's.
    pub(super) guess: Option<Guess>,
    pub(super) size: Size,
    pub(super) statuses: Vec<PixelStatus>,
}

impl Verdict {
    /// The widest range, in 8-bit codes, that still counts as a firm check. Within it, no colour is
    /// more than 8 from the middle.
    pub const WEAK_RANGE: u8 = 16;
    /// The most findings that a verdict lists.
    pub const MAX_FINDINGS: usize = 100;

    /// Whether the decision is [`Decision::Pass`].
    pub fn passed(&self) -> bool {
        self.decision == Decision::Pass
    }

    /// What was found at (x, y) from the top left. Outside the image, nothing is checked.
    pub fn status(&self, x: u32, y: u32) -> PixelStatus {
        match self.size.contains(x, y) {
            true => self.statuses[(y * self.size.width() + x) as usize],
            false => PixelStatus::Unchecked,
        }
    }
}

impl ColorRange {
    /// Whether `color` is in the range.
    pub fn contains(&self, color: [u8; 4]) -> bool {
        (0..4).all(|c| self.min[c] <= color[c] && color[c] <= self.max[c])
    }

    pub(super) fn only(color: [u8; 4]) -> Self {
        Self { min: color, max: color }
    }

    pub(super) fn hull(self, other: Self) -> Self {
        Self {
            min: std::array::from_fn(|c| self.min[c].min(other.min[c])),
            max: std::array::from_fn(|c| self.max[c].max(other.max[c])),
        }
    }

    /// Whether the hull of the two is at most one code wider than the wider of them.
    #[inline]
    pub(super) fn is_like(self, other: Self) -> bool {
        let (hull, width) = (self.hull(other), |range: Self, c: usize| range.max[c] - range.min[c]);
        (0..4).all(|c| width(hull, c) - width(self, c).max(width(other, c)) <= 1)
    }

    /// The width of the widest channel.
    pub(super) fn width(self) -> u8 {
        (0..4).fold(0, |widest, c| widest.max(self.max[c] - self.min[c]))
    }
}

/// `#rrggbb`, with alpha after it unless that is 255.
pub(crate) fn hex([r, g, b, a]: [u8; 4]) -> String {
    match a {
        255 => format!("#{r:02x}{g:02x}{b:02x}"),
        _ => format!("#{r:02x}{g:02x}{b:02x}{a:02x}"),
    }
}

impl fmt::Display for ColorRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.min == self.max {
            true => f.write_str(&hex(self.min)),
            false => write!(f, "{} to {}", hex(self.min), hex(self.max)),
        }
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Inconclusive => "inconclusive",
        })
    }
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::FlippedVertically => "the image is upside down",
            Self::FlippedHorizontally => "the image is mirrored left to right",
            Self::TurnedHalfWay => "the image is turned through 180 degrees",
            Self::RedAndBlueSwapped => "red and blue are swapped",
            Self::BytesSwapped => "each pixel's bytes are swapped",
            Self::AlphaFirst => "alpha is stored before the colour",
            Self::SrgbEncoded => "the colours were encoded to sRGB once too often",
            Self::SrgbDecoded => "the colours lack an encoding to sRGB",
            Self::Premultiplied => "the colours were premultiplied by alpha once too often",
            Self::NotPremultiplied => "the colours are not premultiplied by alpha",
        })
    }
}
