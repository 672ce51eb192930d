//! The size of a frame, and the camera as a rasterizer sees it.

use core::{fmt, str::FromStr};

use glam::{Affine3, Mat4, Vec3, Vec4};

/// A width and a height in pixels, each from 1 to [`Size::MAX_SIDE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    width: u32,
    height: u32,
}

/// Why two numbers, or some text, are not a [`Size`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SizeError {
    /// A side is zero or too long, or there are too many pixels.
    #[error(
        "{0}x{1} is not a usable size: each side is from 1 to {side}, with at most {pixels} pixels",
        side = Size::MAX_SIDE,
        pixels = Size::MAX_PIXELS
    )]
    OutOfRange(u32, u32),
    /// The text is not two numbers with an `x` between them.
    #[error("a size is written WIDTHxHEIGHT, such as 640x480")]
    Syntax,
}

impl Size {
    /// The longest side of a frame or a texture.
    pub const MAX_SIDE: u32 = 16_384;
    /// The most pixels in a frame or a texture: 8192x8192.
    pub const MAX_PIXELS: usize = 1 << 26;

    /// Checks a width and a height against the limits.
    pub const fn new(width: u32, height: u32) -> Result<Self, SizeError> {
        let size = Self { width, height };
        let sides = width > 0 && height > 0 && width <= Self::MAX_SIDE && height <= Self::MAX_SIDE;
        if sides && size.pixels() <= Self::MAX_PIXELS {
            Ok(size)
        } else {
            Err(SizeError::OutOfRange(width, height))
        }
    }

    /// The width in pixels.
    pub const fn width(self) -> u32 {
        self.width
    }

    /// The height in pixels.
    pub const fn height(self) -> u32 {
        self.height
    }

    /// Width times height.
    pub const fn pixels(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// Whether (x, y) is a pixel.
    pub const fn contains(self, x: u32, y: u32) -> bool {
        x < self.width && y < self.height
    }

    pub(crate) fn aspect(self) -> f32 {
        self.width as f32 / self.height as f32
    }
}

/// 640x480.
impl Default for Size {
    fn default() -> Self {
        Self { width: 640, height: 480 }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Size {
    type Err = SizeError;

    fn from_str(text: &str) -> Result<Self, SizeError> {
        let (width, height) = text.split_once(['x', 'X']).ok_or(SizeError::Syntax)?;
        let side = |digits: &str| digits.parse().map_err(|_| SizeError::Syntax);
        Self::new(side(width)?, side(height)?)
    }
}

/// A camera's lens. It fixes the vertical extent; the frame's shape gives the horizontal one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Distant things look smaller.
    Perspective {
        /// The full vertical field of view.
        fov_y_degrees: f32,
    },
    /// Parallel lines stay parallel.
    Orthographic {
        /// The full height seen, in world units.
        height: f32,
    },
}

/// A resolved camera. In view space it looks along -z with y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// A rigid transform from the world to view space.
    pub world_to_view: Affine3,
    /// The lens.
    pub projection: Projection,
    /// The distance of the near plane.
    pub near: f32,
    /// The distance of the far plane. It may be infinite under perspective.
    pub far: f32,
}

impl View {
    /// The camera's position in the world.
    pub fn eye(&self) -> Vec3 {
        -(self.world_to_view.matrix3.transpose() * self.world_to_view.translation)
    }

    /// How far a world point lies in front of the camera, along its axis.
    pub fn distance(&self, world: Vec3) -> f32 {
        -self.world_to_view.transform_point3(world).z
    }

    /// View space to clip space, where y is up and depth runs from 0 (near) to w (far).
    pub fn view_to_clip(&self, size: Size) -> Mat4 {
        let (near, far) = (f64::from(self.near), f64::from(self.far));
        let (scale, z_axis, w_axis) = match self.projection {
            Projection::Perspective { fov_y_degrees } => {
                let depth = if far.is_finite() { far / (near - far) } else { -1.0 };
                let focal = 1.0 / super::angle::tan(f64::from(fov_y_degrees).to_radians() / 2.0);
                (focal, [depth, -1.0], [depth * near, 0.0])
            }
            Projection::Orthographic { height } => {
                let depth = 1.0 / (near - far);
                (2.0 / f64::from(height), [depth, 0.0], [depth * near, 1.0])
            }
        };
        let across = scale * f64::from(size.height) / f64::from(size.width);
        let column = |[z, w]: [f64; 2]| Vec4::new(0.0, 0.0, z as f32, w as f32);
        let (x_axis, y_axis) = (Vec4::X * across as f32, Vec4::Y * scale as f32);
        Mat4::from_cols(x_axis, y_axis, column(z_axis), column(w_axis))
    }
}

impl Default for View {
    fn default() -> Self {
        Self {
            world_to_view: Affine3::IDENTITY,
            projection: Projection::Perspective { fov_y_degrees: 60.0 },
            near: 0.1,
            far: 100.0,
        }
    }
}
