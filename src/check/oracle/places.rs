//! Where a pixel's four samples may lie.

use glam::DVec2;

use crate::draw::Samples;

/// For each sample, a square of the points on a grid of sixteenths of a pixel, which is the grid
/// that Direct3D and Vulkan place samples on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Places {
    /// Each square's first point, from the pixel's top left corner.
    first: [[u8; 2]; 4],
    /// The points along a square's side.
    side: u8,
}

impl Places {
    pub const QUARTERS: Self = Self { first: [[0, 0], [8, 0], [0, 8], [8, 8]], side: 8 };

    pub fn standard() -> Self {
        Self { first: std::array::from_fn(|sample| Samples::Four.positions()[sample]), side: 1 }
    }

    /// Upside down.
    pub fn flipped(self) -> Self {
        Self { first: self.first.map(|[x, y]| [x, 17 - self.side - y]), ..self }
    }

    pub fn is_exact(self) -> bool {
        self.side == 1
    }

    /// Every way of keeping one quarter of each square.
    pub fn quartered(self) -> impl Iterator<Item = Self> {
        let side = self.side / 2;
        (0..=u8::MAX).map(move |bits| {
            let moved = |sample: usize| {
                [0, 1]
                    .map(|axis| self.first[sample][axis] + (bits >> (2 * sample + axis) & 1) * side)
            };
            Self { first: std::array::from_fn(moved), side }
        })
    }

    /// The middle of each square, in pixels from the pixel's centre with y down.
    pub fn offsets(self) -> [DVec2; 4] {
        self.first.map(|[x, y]| DVec2::new(x.into(), y.into()) / 16.0 + self.doubt() - 0.5)
    }

    /// How far each sample may be from its offset, along each axis.
    pub fn doubt(self) -> f64 {
        f64::from(self.side - 1) / 32.0
    }
}
