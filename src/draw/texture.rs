//! Images, and how they are sampled.

use alloc::vec::Vec;
use core::fmt;

use super::{ColorSpace, Name, Size};
use crate::Arc;

#[cfg(feature = "hosted")]
#[path = "mip.rs"]
mod mip;

/// 8-bit RGBA pixels, top row first.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    size: Size,
    pixels: Vec<[u8; 4]>,
    #[cfg(feature = "hosted")]
    chains: mip::Chains,
}

/// The number of pixels does not fit the size.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a {size} image needs {} pixels, not {found}", size.pixels())]
pub struct ImageError {
    size: Size,
    found: usize,
}

impl Image {
    fn of(size: Size, pixels: Vec<[u8; 4]>) -> Self {
        Self {
            size,
            pixels,
            #[cfg(feature = "hosted")]
            chains: mip::Chains::default(),
        }
    }

    /// An image from its rows, top first.
    pub fn new(size: Size, pixels: Vec<[u8; 4]>) -> Result<Self, ImageError> {
        match pixels.len() {
            found if found != size.pixels() => Err(ImageError { size, found }),
            _ => Ok(Self::of(size, pixels)),
        }
    }

    /// An image whose pixel at (x, y) is `pixel(x, y)`.
    pub fn from_fn(size: Size, mut pixel: impl FnMut(u32, u32) -> [u8; 4]) -> Self {
        let mut pixels = Vec::with_capacity(size.pixels());
        for y in 0..size.height() {
            pixels.extend((0..size.width()).map(|x| pixel(x, y)));
        }
        Self::of(size, pixels)
    }

    /// An image whose row y is filled in by `fill(y, row)`.
    #[cfg(feature = "hosted")]
    pub(crate) fn from_rows(size: Size, mut fill: impl FnMut(u32, &mut [[u8; 4]])) -> Self {
        let mut pixels = alloc::vec![[0; 4]; size.pixels()];
        (0..).zip(pixels.chunks_mut(size.width() as usize)).for_each(|(y, row)| fill(y, row));
        Self::of(size, pixels)
    }

    /// Width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// All pixels, top row first.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// The pixel at (x, y) from the top left, if there is one.
    pub fn get(&self, x: u32, y: u32) -> Option<[u8; 4]> {
        self.size.contains(x, y).then(|| self.pixels[(y * self.size.width() + x) as usize])
    }

    /// The image with each colour multiplied by its alpha, rounded to nearest.
    pub fn premultiplied(mut self) -> Self {
        for [r, g, b, a] in &mut self.pixels {
            for channel in [r, g, b] {
                *channel = ((u16::from(*channel) * u16::from(*a) + 127) / 255) as u8;
            }
        }
        Self::of(self.size, self.pixels)
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({})", self.size)
    }
}

/// How texels become a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// The texel under the sample.
    Nearest,
    /// The four nearest texels, weighted by distance.
    Bilinear,
}

/// What lies outside the range 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// The edge texel.
    Clamp,
    /// The image again, flipped every other time.
    Mirror,
}

/// How a minified sample uses the image's smaller copies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mipmaps {
    /// It reads the image alone.
    #[default]
    None,
    /// It reads the level whose texels are nearest to a pixel in size.
    Nearest,
    /// It mixes the two levels on either side.
    Linear,
}

/// What a texture's red, green and blue stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Texels {
    /// Colours, which the linear colour space decodes from sRGB.
    #[default]
    Color,
    /// Other numbers, such as normals, which are never decoded.
    Data,
}

/// An image and its sampler.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// The name that reasons and exports use.
    pub name: Name,
    /// The texels.
    pub image: Arc<Image>,
    /// What they stand for.
    pub texels: Texels,
    /// The filter where a pixel spans more than one texel.
    pub min_filter: Filter,
    /// The filter everywhere else.
    pub mag_filter: Filter,
    /// Wrapping across.
    pub wrap_u: Wrap,
    /// Wrapping down.
    pub wrap_v: Wrap,
    /// How a minified sample uses the image's smaller copies.
    pub mipmaps: Mipmaps,
    /// The source lets a renderer leave the mipmaps out, as glTF does.
    pub mipmaps_optional: bool,
    /// The source asked for mipmaps, and `min_filter` is the base filter that stands in for them.
    pub mipmaps_dropped: bool,
}

impl Texture {
    /// A texture with one filter and one wrap mode throughout.
    pub fn new(
        name: impl Into<Name>,
        image: impl Into<Arc<Image>>,
        filter: Filter,
        wrap: Wrap,
    ) -> Self {
        Self {
            name: name.into(),
            image: image.into(),
            min_filter: filter,
            mag_filter: filter,
            wrap_u: wrap,
            wrap_v: wrap,
            texels: Texels::Color,
            mipmaps: Mipmaps::None,
            mipmaps_optional: false,
            mipmaps_dropped: false,
        }
    }

    /// The space that its codes are read in, in a scene that works in `scene`.
    pub fn space(&self, scene: ColorSpace) -> ColorSpace {
        match self.texels {
            Texels::Color => scene,
            Texels::Data => ColorSpace::Gamma,
        }
    }
}
