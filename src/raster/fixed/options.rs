//! The switches that an embedded engine would fix when it is built.

/// How the fixed-point rasterizer draws.
///
/// ```
/// use refrast::raster::fixed::{Convention, Options};
///
/// let mut options = Options::default();
/// options.convention = Convention::Jet;
/// options.screen_door = true;
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Whose rules decide coverage, depth, blending and light.
    pub convention: Convention,
    /// Whether there is a 16-bit depth buffer. Without one, a list that tests depth is refused.
    /// On by default.
    pub depth_buffer: bool,
    /// How values are interpolated across a triangle.
    pub texturing: Texturing,
    /// Replaces source-over blending with a 4x4 stipple.
    pub screen_door: bool,
    /// Whether depth varies across a triangle.
    pub triangle_depth: TriangleDepth,
    /// Samples and stores even columns only.
    pub half_width: bool,
    /// Samples and stores every other row only.
    pub field: Option<Field>,
    /// Under the jet convention, whether triangles are dropped whose box is less than an aligned
    /// pair of pixels wide or high: Jet's `SKIP_ZERO_AREA_TRIANGLES`. With `None` they are drawn,
    /// and the oracle accepts either.
    pub skip_zero_area: Option<bool>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            convention: Convention::default(),
            depth_buffer: true,
            texturing: Texturing::default(),
            screen_door: false,
            triangle_depth: TriangleDepth::default(),
            half_width: false,
            field: None,
            skip_zero_area: None,
        }
    }
}

/// A set of rasterization rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Convention {
    /// The reference rasterizer's rules in integers: sub-pixel vertices and the top-left rule.
    #[default]
    Standard,
    /// The Jet engine's: its number formats, whole-pixel vertices, inclusive edges, and its order,
    /// depth, blend, texture and lighting equations.
    Jet,
}

/// How texture coordinates, colours and normals vary across a triangle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Texturing {
    /// Evenly in the world, which costs a division at each pixel.
    #[default]
    Perspective,
    /// Evenly on the screen.
    Affine,
}

/// The depth that a triangle's fragments test, store and take fog by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TriangleDepth {
    /// Each pixel has its own.
    #[default]
    PerPixel,
    /// One for the triangle: its corners' mean distance. Jet's `FAST_Z`.
    Mean,
    /// One for the triangle: its farthest corner's distance. Jet's `LAZY_Z`.
    Farthest,
}

/// The rows of an interlaced frame, counted from 0 at the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// Rows 0, 2, 4 and so on.
    Even,
    /// Rows 1, 3, 5 and so on.
    Odd,
}

impl Field {
    /// The field of a frame, counted from 0. As in Jet, even frames draw odd rows.
    pub const fn of_frame(frame: u32) -> Self {
        if frame.is_multiple_of(2) { Self::Odd } else { Self::Even }
    }
}

/// The order of an RGB565 pixel's two bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    /// Low byte first, as in most processors' memory.
    Little,
    /// High byte first, as SPI displays take it.
    Big,
}

impl ByteOrder {
    /// A pixel's bytes in this order.
    pub const fn bytes(self, pixel: u16) -> [u8; 2] {
        match self {
            Self::Little => pixel.to_le_bytes(),
            Self::Big => pixel.to_be_bytes(),
        }
    }
}
