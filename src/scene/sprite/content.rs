//! What a node draws.

use glam::{BVec2, Vec2};

use super::bitmap_font::BitmapLabel;
use super::error::{A_SIZE, FINITE, SpriteError, is_size, require};
use super::frame::{Quad, SpriteFrame, SpriteTexture};
use super::tile_map::TileMap;
use crate::Arc;
use crate::draw::{Color, Geometry, Image};

/// What a node is. Every kind can have children.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Content {
    /// Draws nothing and has no effect on batching.
    Plain,
    /// Like `Plain`, but each child follows it by the child's
    /// [`parallax_ratio`](super::Node::parallax_ratio).
    Parallax,
    /// A textured quad.
    Sprite(Sprite),
    /// A rectangle of this size in the node's colour.
    ColorRect(Vec2),
    /// A rectangle that fades from one colour to another.
    Gradient(Gradient),
    /// Text in a bitmap font. The node's own blend mode, shader and uniforms do not reach the
    /// glyphs, as in Cocos2D. A shared state does.
    BitmapLabel(BitmapLabel),
    /// Text in a texture of its own.
    TrueTypeLabel(TrueTypeLabel),
    /// Antialiased vector figures.
    Shape(Shape),
    /// Shows its children only where its stencil draws.
    Clip(Clip),
    /// The caller's own triangles, which batch like a sprite's.
    Triangles(Triangles),
    /// Stands for the caller's own graphics code: it draws nothing and ends the open batch.
    CustomCommand,
    /// Layers of tiles, which batch like sprites.
    TileMap(TileMap),
}

impl Content {
    pub(crate) fn size(&self) -> Vec2 {
        match self {
            Self::Sprite(sprite) => sprite.size.unwrap_or(sprite.frame.source_size),
            Self::ColorRect(size) | Self::Gradient(Gradient { size, .. }) => *size,
            Self::BitmapLabel(label) => label.size(),
            Self::TrueTypeLabel(label) => label.size,
            Self::TileMap(map) => map.grid().size(),
            _ => Vec2::ZERO,
        }
    }

    pub(super) fn pivot(&self) -> Option<Vec2> {
        match self {
            Self::Sprite(sprite) => sprite.frame.pivot,
            _ => None,
        }
    }

    pub(super) fn check(&self, node: &str) -> Result<(), SpriteError> {
        require(is_size(self.size()), node, "size", A_SIZE)?;
        match self {
            Self::Sprite(sprite) => require(sprite.frame.is_valid(), node, "the frame", A_SIZE),
            Self::Gradient(Gradient { start, end, direction, .. }) => {
                require(start.is_finite() && end.is_finite(), node, "each colour", FINITE)?;
                let reach = direction.abs().element_sum();
                require(reach.is_finite() && reach > 0.0, node, "direction", "finite and not zero")
            }
            Self::Clip(clip) => {
                require(clip.alpha_threshold.is_finite(), node, "alpha_threshold", FINITE)
            }
            _ => Ok(()),
        }
    }
}

/// A frame of a texture on a quad.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sprite {
    /// The picture.
    pub frame: SpriteFrame,
    /// Stretches the untrimmed picture to this size, without scaling the node's children. The
    /// frame's [`borders`](SpriteFrame::borders) keep their size.
    pub size: Option<Vec2>,
    /// Mirrors the picture and its trim from left to right, but not the node's children.
    pub flip_x: bool,
    /// The same from top to bottom.
    pub flip_y: bool,
}

impl Sprite {
    /// The frame at its own size.
    pub fn new(frame: SpriteFrame) -> Self {
        Self { frame, size: None, flip_x: false, flip_y: false }
    }

    pub(crate) fn quad(&self) -> Quad {
        let quad = self.frame.quad(BVec2::new(self.flip_x, self.flip_y));
        Quad { min: self.stretched(quad.min), max: self.stretched(quad.max), ..quad }
    }

    /// Where a point of the untrimmed picture goes when all of it stretches evenly.
    pub(super) fn stretched(&self, point: Vec2) -> Vec2 {
        let (Some(size), source) = (self.size, self.frame.source_size) else { return point };
        Vec2::select(source.cmpgt(Vec2::ZERO), point / source * size, point)
    }
}

/// A linear gradient over a rectangle. The node's colour multiplies it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gradient {
    /// The rectangle's size.
    pub size: Vec2,
    /// The colour on the side that `direction` points to, with straight alpha.
    pub start: Color,
    /// The colour on the other side.
    pub end: Color,
    /// From `end` towards `start`, as if the rectangle were a square.
    pub direction: Vec2,
}

impl Gradient {
    /// A gradient with `start` at the bottom.
    pub fn new(size: Vec2, start: Color, end: Color) -> Self {
        Self { size, start, end, direction: Vec2::NEG_Y }
    }

    /// How far each of a quad's corners is from `start` (0) to `end` (1).
    pub(crate) fn corner_weights(&self) -> [f32; 4] {
        let along = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|c| -self.direction.dot(c));
        let least = along.into_iter().fold(0.0, f32::min);
        along.map(|distance| (distance - least) / self.direction.abs().element_sum())
    }
}

/// The settings of a clipping node. Its stencil is the nodes under
/// [`Parent::Stencil`](super::Parent::Stencil).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clip {
    /// Shows the children where the stencil does not draw.
    pub inverted: bool,
    /// Texels with at most this alpha are not part of the stencil. 0.5 by default.
    pub alpha_threshold: f32,
}

impl Default for Clip {
    fn default() -> Self {
        Self { inverted: false, alpha_threshold: 0.5 }
    }
}

/// Triangles in the node's space, which are never culled.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Triangles {
    /// Colours have straight alpha. Normals and z are ignored.
    pub geometry: Arc<Geometry>,
    /// With a texture they have a sprite's state, and without one a colour rectangle's.
    pub texture: Option<SpriteTexture>,
}

impl Triangles {
    /// Triangles from their two parts.
    pub fn new(geometry: impl Into<Arc<Geometry>>, texture: Option<SpriteTexture>) -> Self {
        Self { geometry: geometry.into(), texture }
    }
}

/// White text in a texture of its own, which the node's colour tints. Cheap to clone. Making one
/// needs the `std` feature.
#[derive(Clone, Debug, PartialEq)]
pub struct TrueTypeLabel {
    /// The texture and its bottom left corner, unless the text leaves no ink.
    pub(crate) ink: Option<(SpriteTexture, Vec2)>,
    pub(super) size: Vec2,
}

impl TrueTypeLabel {
    /// The content size: the longest line's advance by the height of all the lines, each rounded
    /// up to an even number.
    pub fn size(&self) -> Vec2 {
        self.size
    }
}

/// Vector figures, rasterized once at one texel a pixel. Shapes batch with each other and are
/// never culled. Cheap to clone. Making one needs the `std` feature.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    /// A premultiplied image with a clear border, and its bottom left corner, unless the figures
    /// leave no ink.
    pub(crate) ink: Option<(Arc<Image>, Vec2)>,
}
