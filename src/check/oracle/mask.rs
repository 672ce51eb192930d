//! The parts of an image that are left out.

use crate::draw::{Image, Size};

/// Pixels that the oracle does not judge, such as a frame counter's. They are reported as
/// unchecked, and those that are drawn count towards an inconclusive verdict.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mask {
    rectangles: Vec<([u32; 2], Size)>,
    images: Vec<Image>,
}

impl Mask {
    /// Also leaves out the rectangle whose top left pixel is (x, y).
    #[must_use]
    pub fn with_rectangle(mut self, x: u32, y: u32, size: Size) -> Self {
        self.rectangles.push(([x, y], size));
        self
    }

    /// Also leaves out each pixel where `image` is neither black nor wholly transparent.
    #[must_use]
    pub fn with_image(mut self, image: Image) -> Self {
        self.images.push(image);
        self
    }

    /// Whether (x, y) from the top left is left out.
    #[inline]
    pub fn covers(&self, x: u32, y: u32) -> bool {
        let holds = |&([left, top], size): &([u32; 2], Size)| {
            x >= left && y >= top && size.contains(x - left, y - top)
        };
        let is_marked = |[r, g, b, a]: [u8; 4]| a > 0 && r | g | b > 0;
        self.rectangles.iter().any(holds)
            || self.images.iter().any(|image| image.get(x, y).is_some_and(is_marked))
    }
}
