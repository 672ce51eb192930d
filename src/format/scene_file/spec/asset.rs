//! Textures, sprite sheets and fonts.

use super::value::{Color, Count, Ref, Size};
use crate::draw;
use crate::format::scene_file::json::{At, Named, OneOrEach, choice, object, one_of};

choice! {
    /// How texels become a sample. `linear` is another name for `bilinear`.
    Filter(draw::Filter) {
        "bilinear" => draw::Filter::Bilinear,
        "nearest" => draw::Filter::Nearest,
        "linear" => draw::Filter::Bilinear,
    }
    /// How a minified sample uses the image's smaller copies: not at all, the nearest, or two.
    Mipmaps(draw::Mipmaps) {
        "none" => draw::Mipmaps::None,
        "nearest" => draw::Mipmaps::Nearest,
        "linear" => draw::Mipmaps::Linear,
    }
    /// The bits that a texel keeps.
    TexelFormat(Bits) {
        "rgba8" => Bits::Rgba8,
        "rgb565" => Bits::Rgb565,
    }
    /// What lies outside texture coordinates 0 to 1.
    Wrap(draw::Wrap) {
        "repeat" => draw::Wrap::Repeat,
        "clamp" => draw::Wrap::Clamp,
        "mirror" => draw::Wrap::Mirror,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bits {
    Rgba8,
    Rgb565,
}

one_of! {
    /// Where a texture's image comes from.
    enum Picture: ExactlyOne {
        /// An image file, relative to the scene file.
        "file" => File(Ref),
        /// Every pixel, row by row from the top left. Needs `size`.
        "pixels" => Pixels(At<Vec<Color>>),
        /// A checkerboard. Needs `size`.
        "checker" => Checker(Checker),
        /// Pixel art, one character a pixel.
        "art" => Art(Art),
    }
}

object! {
    /// An image and how it is sampled.
    struct Texture includes(picture: Option<Picture>, sampler: Sampler) {
        /// The image's size. A file or art has its own, which this has to match.
        size: Option<At<Size>>,
        /// `rgb565` rounds the texels to what a small display holds, and their alpha to 0 or 1.
        format: TexelFormat,
    }

    /// How a texture is sampled.
    struct Sampler {
        /// Sets both filters. `bilinear` by default.
        filter: Option<Filter>,
        /// The filter where a pixel spans more than one texel.
        min_filter: Option<Filter>,
        /// The filter everywhere else.
        mag_filter: Option<Filter>,
        /// `none` by default.
        mipmaps: Mipmaps,
        /// Lets a renderer that is being judged leave the mipmaps out, as glTF does.
        mipmaps_optional: bool = false,
        /// Sets both wrap modes. By default `repeat` on models and `clamp` on sprites.
        wrap: Option<Wrap>,
        /// The wrap mode across.
        wrap_u: Option<Wrap>,
        /// The wrap mode down.
        wrap_v: Option<Wrap>,
    }

    /// Cells of two colours.
    struct Checker {
        /// The top left cell's colour, then its neighbours'. White and black by default.
        colors: [Color; 2] = [Color::WHITE, Color::BLACK],
        /// A cell's size in texels: one number, or a width and a height. 1 by default.
        cell: OneOrEach<Count, 2> = OneOrEach([Count(1); 2]),
    }

    /// An image written as text.
    struct Art requires(palette, rows) {
        /// The colour of each character.
        palette: Named<Color>,
        /// Strings of equal length, from the top.
        rows: At<Vec<At<String>>>,
    }

    /// A sprite sheet.
    struct Sheet requires(file) {
        /// A plist, TexturePacker or Aseprite JSON, libGDX atlas or Starling XML file.
        file: Ref,
        /// How its images are sampled. By default as a libGDX atlas says, or else `bilinear`.
        filter: Option<Filter>,
        /// By default as a libGDX atlas says, or else `none`.
        mipmaps: Option<Mipmaps>,
    }

    /// A BMFont or TrueType font.
    struct Font requires(file) {
        /// A .ttf, .otf or .ttc file, or else a BMFont file, relative to the scene file.
        file: Ref,
        /// How a BMFont's images are sampled. `bilinear` by default.
        filter: Option<Filter>,
        /// The mipmaps of a BMFont's images. `none` by default.
        mipmaps: Option<Mipmaps>,
        /// A sheet that holds a BMFont's pages as frames.
        sheet: Option<Ref>,
        /// That sheet's frame, if it is not named after the page.
        frame: Option<Ref>,
    }
}

impl Sampler {
    /// `image` with this sampler, and `wrap` where it names no wrap mode.
    pub fn texture(
        &self,
        name: &str,
        image: std::sync::Arc<draw::Image>,
        wrap: draw::Wrap,
    ) -> draw::Texture {
        let filter = |own: Option<Filter>| own.or(self.filter).unwrap_or_default().0;
        let wrap = |own: Option<Wrap>| own.or(self.wrap).map_or(wrap, |chosen| chosen.0);
        draw::Texture {
            mag_filter: filter(self.mag_filter),
            wrap_v: wrap(self.wrap_v),
            mipmaps: self.mipmaps.0,
            mipmaps_optional: self.mipmaps_optional,
            ..draw::Texture::new(name, image, filter(self.min_filter), wrap(self.wrap_u))
        }
    }
}
