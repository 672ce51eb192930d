//! TrueType and OpenType fonts, and how text in them becomes a [`TrueTypeLabel`].

#[cfg_attr(not(feature = "truetype"), path = "without_glyphs.rs")]
mod glyphs;

use std::{borrow::Cow, fmt, sync::Arc};

use glam::Vec2;
use tiny_skia::Path;

use self::glyphs::Face;
use super::content::TrueTypeLabel;
use super::coverage::PixelBox;
use super::error::{SpriteError, require};
use super::frame::SpriteTexture;
use super::text::{Align, check_length};
use crate::draw::{Filter, Image, Size, Texture, Wrap};

const LABEL: &str = "the label";

/// A TrueType or OpenType font. The default is DejaVu Sans. Cheap to clone.
#[derive(Clone)]
pub struct Typeface(Arc<Cow<'static, [u8]>>);

impl Typeface {
    /// The font in a `.ttf` or `.otf` file's bytes, or the first font of a collection.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, SpriteError> {
        let typeface = Self(Arc::new(bytes.into()));
        typeface.face()?;
        Ok(typeface)
    }

    /// Whether the font has a glyph for `character`. Any other draws as the font's "missing" glyph.
    pub fn has(&self, character: char) -> bool {
        self.face().is_ok_and(|face| face.has(character))
    }

    fn face(&self) -> Result<Face<'_>, SpriteError> {
        Face::parse(&self.0)
    }
}

impl Default for Typeface {
    fn default() -> Self {
        Self(Arc::new(glyphs::default_font().into()))
    }
}

impl fmt::Debug for Typeface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Typeface({} bytes)", self.0.len())
    }
}

impl TrueTypeLabel {
    /// Rasterizes `text` with an em of `size` pixels. A final newline adds no line.
    ///
    /// ```
    /// use refrast::scene::sprite::{Align, TrueTypeLabel, Typeface};
    ///
    /// let label = TrueTypeLabel::new(&Typeface::default(), "Game\nover", 16.0, Align::Center)?;
    /// assert_eq!(label.size().y, 38.0);
    /// # Ok::<(), refrast::scene::sprite::SpriteError>(())
    /// ```
    pub fn new(
        typeface: &Typeface,
        text: &str,
        size: f32,
        align: Align,
    ) -> Result<Self, SpriteError> {
        let (outline, size) = Self::outline(typeface, text, size, align)?;
        Ok(Self { ink: outline.map(|(path, pixels)| paint(&path, pixels)), size })
    }

    /// The size of the texture that [`new`](Self::new) would paint.
    pub(crate) fn ink_size(
        typeface: &Typeface,
        text: &str,
        size: f32,
        align: Align,
    ) -> Result<Option<Size>, SpriteError> {
        let (outline, _) = Self::outline(typeface, text, size, align)?;
        Ok(outline.map(|(_, pixels)| pixels.size))
    }

    /// The glyphs' outline with its box, unless the text leaves no ink, and the content size.
    fn outline(
        typeface: &Typeface,
        text: &str,
        size: f32,
        align: Align,
    ) -> Result<(Option<(Path, PixelBox)>, Vec2), SpriteError> {
        check_length(text)?;
        require(size.is_finite() && size > 0.0, "label", "the font size", "finite and above 0")?;
        let (path, size) = typeface.face()?.set(text, size, align)?;
        let pixels = PixelBox::around(&path, LABEL)?;
        Ok((path.zip(pixels), size))
    }
}

/// The texture of `path`, and its bottom left corner.
fn paint(path: &Path, pixels: PixelBox) -> (SpriteTexture, Vec2) {
    let (coverage, width) = (pixels.coverage(path), pixels.size.width());
    let image = Image::from_fn(pixels.size, |x, y| [coverage[(y * width + x) as usize]; 4]);
    let texture = Texture::new("label", image, Filter::Bilinear, Wrap::Clamp);
    (SpriteTexture(Arc::new(texture)), pixels.corner)
}
