//! How the images of a sheet, font or map are sampled.

use crate::draw::{Filter, Image, Mipmaps, Texture, Wrap};

/// What a caller asks for. What it leaves open is as the file says, or else bilinear (nearest for
/// a tile map) without mipmaps. A [`Filter`] converts to this.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sampling {
    /// The filter.
    pub filter: Option<Filter>,
    /// How a minified sample uses the image's smaller copies.
    pub mipmaps: Option<Mipmaps>,
}

impl From<Filter> for Sampling {
    fn from(filter: Filter) -> Self {
        Self { filter: Some(filter), mipmaps: None }
    }
}

impl Sampling {
    pub(super) fn over(self, default: Sampler) -> Sampler {
        Sampler {
            min_filter: self.filter.unwrap_or(default.min_filter),
            mag_filter: self.filter.unwrap_or(default.mag_filter),
            mipmaps: self.mipmaps.unwrap_or(default.mipmaps),
        }
    }
}

/// [`Sampling`] with nothing left open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Sampler {
    pub min_filter: Filter,
    pub mag_filter: Filter,
    pub mipmaps: Mipmaps,
}

impl Sampler {
    pub const BILINEAR: Self = Self::plain(Filter::Bilinear);

    pub const fn plain(filter: Filter) -> Self {
        Self { min_filter: filter, mag_filter: filter, mipmaps: Mipmaps::None }
    }

    pub fn texture(self, name: &str, image: Image) -> Texture {
        let Self { min_filter, mag_filter, mipmaps } = self;
        let mut texture = Texture::new(name, image, min_filter, Wrap::Clamp);
        (texture.mag_filter, texture.mipmaps) = (mag_filter, mipmaps);
        texture
    }
}
