//! Textures for sprites, and the regions of them that sprites show.

use alloc::{collections::BTreeMap, vec::Vec};

use glam::{BVec2, Vec2};

use super::error::is_size;
use super::mesh::{Borders, Polygon};
use crate::Arc;
use crate::draw::{ColorSpace, Image, Name, Texture};

/// A texture with premultiplied alpha.
///
/// Clones are the same texture, and only they batch with each other: two made from equal images
/// do not. `==` compares in the same way.
#[derive(Clone, Debug)]
pub struct SpriteTexture(pub(crate) Arc<Texture>);

impl SpriteTexture {
    /// Premultiplies a texture that has straight alpha, for a scene that works in `space`.
    pub fn new(mut texture: Texture, space: ColorSpace) -> Self {
        if texture.image.pixels().iter().any(|&[.., alpha]| alpha != u8::MAX) {
            texture.image = Arc::new(premultiply(Arc::unwrap_or_clone(texture.image), space));
        }
        Self(Arc::new(texture))
    }

    /// A texture whose texels are premultiplied already. A colour may exceed its alpha, and then
    /// adds light.
    pub fn premultiplied(texture: Texture) -> Self {
        Self(Arc::new(texture))
    }

    /// The premultiplied image and its sampler.
    pub fn texture(&self) -> &Texture {
        &self.0
    }

    /// Width and height in texels.
    pub fn size(&self) -> Vec2 {
        let size = self.0.image.size();
        Vec2::new(size.width() as f32, size.height() as f32)
    }
}

impl PartialEq for SpriteTexture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

fn premultiply(image: Image, space: ColorSpace) -> Image {
    match space {
        ColorSpace::Gamma => image.premultiplied(),
        // Sampling decodes sRGB, so it is the decoded value that must hold the product.
        ColorSpace::Linear => Image::from_fn(image.size(), |x, y| match image.get(x, y) {
            None | Some([.., 0]) => [0; 4],
            Some(opaque @ [.., u8::MAX]) => opaque,
            Some(codes) => space.codes(space.color(codes).premultiplied()),
        }),
    }
}

const FLIP_Y: Vec2 = Vec2::new(1.0, -1.0);

/// A picture inside a texture, which a packer may have trimmed and turned.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpriteFrame {
    /// The texture.
    pub texture: SpriteTexture,
    /// The region's top left corner, in texels from the texture's top left.
    pub origin: Vec2,
    /// The trimmed picture's size, before any rotation.
    pub size: Vec2,
    /// The picture is stored turned a quarter clockwise, so the region is `size.y` wide.
    pub rotated: bool,
    /// It is stored turned by a further half turn: with `rotated`, a quarter anticlockwise.
    pub upside_down: bool,
    /// From the centre of the untrimmed picture to the centre of the trimmed one, y up.
    pub offset: Vec2,
    /// The untrimmed picture's size.
    pub source_size: Vec2,
    /// The anchor of a node that shows it, unless the node is given another.
    pub pivot: Option<Vec2>,
    /// Unless all are zero, a sprite with a [`size`](super::Sprite::size) stretches in nine slices.
    pub borders: Borders,
    /// What is drawn in place of the rectangle, which may take in other pictures.
    pub polygon: Option<Arc<Polygon>>,
}

/// A rectangle in a node's space. Corners run bottom left, bottom right, top right, top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Quad {
    pub min: Vec2,
    pub max: Vec2,
    pub uvs: [Vec2; 4],
}

impl Quad {
    /// Shows a whole texture, upright.
    pub fn new(min: Vec2, size: Vec2) -> Self {
        Self { min, max: min + size, uvs: [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO] }
    }

    pub fn moved(self, by: Vec2) -> Self {
        Self { min: self.min + by, max: self.max + by, ..self }
    }

    pub fn corners(&self) -> [Vec2; 4] {
        [self.min, Vec2::new(self.max.x, self.min.y), self.max, Vec2::new(self.min.x, self.max.y)]
    }
}

impl SpriteFrame {
    /// The whole texture.
    pub fn whole(texture: &SpriteTexture) -> Self {
        Self::rect(texture, Vec2::ZERO, texture.size())
    }

    /// A rectangle whose top left corner is `origin` texels from the texture's top left. Beyond
    /// the texture's edges it wraps as the texture says.
    pub fn rect(texture: &SpriteTexture, origin: Vec2, size: Vec2) -> Self {
        Self {
            texture: texture.clone(),
            origin,
            size,
            rotated: false,
            upside_down: false,
            offset: Vec2::ZERO,
            source_size: size,
            pivot: None,
            borders: Borders::default(),
            polygon: None,
        }
    }

    /// This frame as what is left of a picture of `source_size`, `corner` from its top left.
    #[must_use]
    pub fn trimmed(self, corner: Vec2, source_size: Vec2) -> Self {
        let offset = (corner + (self.size - source_size) * 0.5) * FLIP_Y + Vec2::ZERO;
        Self { offset, source_size, ..self }
    }

    /// A rectangle of the untrimmed picture, `origin` from its top left corner. What lies outside
    /// the trimmed picture is clear.
    pub fn part(&self, origin: Vec2, size: Vec2) -> Self {
        let corner = self.offset * FLIP_Y + (self.source_size - self.size) * 0.5;
        let [min, max] =
            [origin, origin + size].map(|p| (p - corner).max(Vec2::ZERO).min(self.size));
        let stored = self.turned(min, self.size).min(self.turned(max, self.size));
        let Self { rotated, upside_down, .. } = *self;
        Self { rotated, upside_down, ..Self::rect(&self.texture, self.origin + stored, max - min) }
            .trimmed(corner + min - origin, size)
    }

    /// Where a point of an upright picture of `size` is stored, both from the top left.
    fn turned(&self, point: Vec2, size: Vec2) -> Vec2 {
        let point = if self.upside_down { size - point } else { point };
        if self.rotated { Vec2::new(size.y - point.y, point.x) } else { point }
    }

    /// The texture coordinates of a point of the trimmed picture, from 0 at its top left to 1.
    pub(super) fn uv(&self, upright: Vec2) -> Vec2 {
        (self.origin + self.turned(upright, Vec2::ONE) * self.stored_size()) / self.texture.size()
    }

    /// The size of the region in the texture.
    fn stored_size(&self) -> Vec2 {
        if self.rotated { Vec2::new(self.size.y, self.size.x) } else { self.size }
    }

    #[cfg(feature = "hosted")]
    pub(crate) fn lies_in_texture(&self) -> bool {
        let far_corner = self.origin + self.stored_size();
        self.origin.min_element() >= 0.0 && far_corner.cmple(self.texture.size()).all()
    }

    pub(crate) fn is_valid(&self) -> bool {
        let places = self.origin.is_finite() && self.offset.is_finite();
        let [near, far] = self.borders.sides();
        places && [self.size, self.source_size, near, far].into_iter().all(is_size)
    }

    /// The trimmed picture, placed in the untrimmed one.
    pub(crate) fn quad(&self, flip: BVec2) -> Quad {
        let offset = Vec2::select(flip, -self.offset, self.offset);
        let mut quad = Quad::new(offset + (self.source_size - self.size) * 0.5, self.size);
        quad.uvs = quad.uvs.map(|upright| self.uv(Vec2::select(flip, 1.0 - upright, upright)));
        quad
    }
}

/// Named frames in one or more textures.
#[derive(Clone, Debug)]
pub struct SpriteSheet {
    /// At least one.
    pages: Vec<SpriteTexture>,
    frames: Arc<BTreeMap<Name, SpriteFrame>>,
}

impl SpriteSheet {
    #[cfg(feature = "hosted")]
    pub(crate) fn new(
        pages: Vec<SpriteTexture>,
        frames: BTreeMap<Name, SpriteFrame>,
    ) -> Option<Self> {
        (!pages.is_empty()).then(|| Self { pages, frames: Arc::new(frames) })
    }

    /// The first page, which in most sheets is the only one.
    pub fn texture(&self) -> &SpriteTexture {
        &self.pages[0]
    }

    /// The textures that the frames lie in.
    pub fn pages(&self) -> &[SpriteTexture] {
        &self.pages
    }

    /// The frame with this name or alias.
    pub fn frame(&self, name: &str) -> Option<&SpriteFrame> {
        self.frames.get(name)
    }

    /// Every name and alias with its frame, sorted by name.
    pub fn frames(&self) -> impl Iterator<Item = (&str, &SpriteFrame)> {
        self.frames.iter().map(|(name, frame)| (&**name, frame))
    }
}
