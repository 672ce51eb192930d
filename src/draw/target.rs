//! How a frame's pixels are sampled and blended.

use super::{ColorSpace, DrawList};

/// How many places in a pixel have a colour, a depth and a stencil value of their own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Samples {
    /// The centre alone.
    #[default]
    One,
    /// Four, at the standard positions of Vulkan and Direct3D.
    Four,
}

impl Samples {
    /// The setting with this many samples, if there is one.
    pub const fn new(count: u32) -> Option<Self> {
        match count {
            1 => Some(Self::One),
            4 => Some(Self::Four),
            _ => None,
        }
    }

    /// The standard pattern, in sixteenths of a pixel from its first corner.
    pub const fn positions(self) -> &'static [[u8; 2]] {
        match self {
            Self::One => &[[8, 8]],
            Self::Four => &[[6, 2], [14, 6], [2, 10], [10, 14]],
        }
    }

    /// How many there are.
    pub const fn count(self) -> u32 {
        self.positions().len() as u32
    }
}

/// What blending and resolving act on in the linear colour space. The gamma space ignores it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BlendSpace {
    /// Light, as in an sRGB target.
    #[default]
    Linear,
    /// sRGB codes, as in a WebGL canvas: a fragment is encoded before it is blended. As there, the
    /// pattern of samples counts from the bottom.
    Encoded,
}

impl DrawList {
    /// Where the samples lie, in sixteenths of a pixel from its top left corner.
    pub fn sample_positions(&self) -> impl ExactSizeIterator<Item = [u8; 2]> + use<> {
        let is_canvas = self.target_space() != self.color_space;
        self.samples.positions().iter().map(move |&[x, y]| [x, if is_canvas { 16 - y } else { y }])
    }

    /// The space in which the target's codes are blended, resolved and premultiplied.
    pub fn target_space(&self) -> ColorSpace {
        match self.blend_space {
            BlendSpace::Linear => self.color_space,
            BlendSpace::Encoded => ColorSpace::Gamma,
        }
    }
}
