//! Sprites that are more than a quad: polygon frames, and frames stretched in nine slices.

use alloc::vec::Vec;

use glam::{BVec2, Vec2};

use super::content::Sprite;
use super::error::{SpriteError, require};

/// The triangles that a packer cut around a picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Polygon {
    corners: Vec<[Vec2; 2]>,
    triangles: Vec<[u32; 3]>,
}

impl Polygon {
    /// Each corner is a place in the untrimmed picture and one in the texture, both in texels from
    /// the top left.
    pub fn new(corners: Vec<[Vec2; 2]>, triangles: Vec<[u32; 3]>) -> Result<Self, SpriteError> {
        let is_finite = corners.as_flattened().iter().all(|place| place.is_finite());
        require(is_finite, "polygon", "each corner", "finite")?;
        let in_range = triangles.as_flattened().iter().all(|&at| (at as usize) < corners.len());
        require(in_range, "polygon", "each index", "that of a corner")?;
        Ok(Self { corners, triangles })
    }

    /// Each corner's place in the untrimmed picture, and in the texture.
    pub fn corners(&self) -> &[[Vec2; 2]] {
        &self.corners
    }

    /// Three corners for each triangle.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }
}

/// The margins of an untrimmed picture that keep their size when it is stretched, in texels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Borders {
    /// At the left.
    pub left: f32,
    /// At the top.
    pub top: f32,
    /// At the right.
    pub right: f32,
    /// At the bottom.
    pub bottom: f32,
}

impl Borders {
    /// The margins around a middle whose top left corner is `origin`, in a picture of size `whole`.
    pub fn around(origin: Vec2, size: Vec2, whole: Vec2) -> Self {
        let far = whole - origin - size;
        Self { left: origin.x, top: origin.y, right: far.x, bottom: far.y }
    }

    /// The margins at the bottom left, and those at the top right.
    pub(super) fn sides(self) -> [Vec2; 2] {
        [Vec2::new(self.left, self.bottom), Vec2::new(self.right, self.top)]
    }
}

/// Two triangles for each cell of a grid of four by four vertices, split as a quad is.
const SLICES: [[u32; 3]; 18] = {
    let (mut triangles, mut cell) = ([[0; 3]; 18], 0);
    while cell < 9 {
        let corner = (cell / 3 * 4 + cell % 3) as u32;
        triangles[2 * cell] = [corner, corner + 1, corner + 5];
        triangles[2 * cell + 1] = [corner, corner + 5, corner + 4];
        cell += 1;
    }
    triangles
};

/// A sprite's triangles in its node's space.
pub(crate) struct SpriteMesh<'a> {
    sprite: &'a Sprite,
    size: Vec2,
    form: Form<'a>,
}

enum Form<'a> {
    Polygon(&'a Polygon),
    /// The four lines across and up: in the node's space, and in the trimmed picture from 0 to 1.
    Slices([Vec2; 4], [Vec2; 4]),
}

impl<'a> SpriteMesh<'a> {
    /// `None` if the sprite is one quad.
    pub fn of(sprite: &'a Sprite) -> Option<Self> {
        let form = match sprite.size {
            Some(size) if sprite.frame.borders != Borders::default() => slices(sprite, size),
            _ => Form::Polygon(sprite.frame.polygon.as_deref()?),
        };
        Some(Self { sprite, size: sprite.size.unwrap_or(sprite.frame.source_size), form })
    }

    pub fn vertices(&self) -> usize {
        match self.form {
            Form::Polygon(polygon) => polygon.corners.len(),
            Form::Slices(..) => 16,
        }
    }

    pub fn triangles(&self) -> &'a [[u32; 3]] {
        match self.form {
            Form::Polygon(polygon) => &polygon.triangles,
            Form::Slices(..) => &SLICES,
        }
    }

    /// A vertex's position and texture coordinates.
    pub fn vertex(&self, index: usize) -> (Vec2, Vec2) {
        let Sprite { frame, flip_x, flip_y, .. } = self.sprite;
        let (position, uv) = match self.form {
            Form::Polygon(polygon) => {
                let [place, texel] = polygon.corners[index];
                let upright = Vec2::new(place.x, frame.source_size.y - place.y);
                (self.sprite.stretched(upright), texel / frame.texture.size())
            }
            Form::Slices(lines, shares) => {
                let at = |lines: [Vec2; 4]| Vec2::new(lines[index % 4].x, lines[index / 4].y);
                (at(lines), frame.uv(Vec2::new(at(shares).x, 1.0 - at(shares).y)))
            }
        };
        (Vec2::select(BVec2::new(*flip_x, *flip_y), self.size - position, position), uv)
    }
}

fn slices(sprite: &Sprite, size: Vec2) -> Form<'_> {
    let (frame, [near, far]) = (&sprite.frame, sprite.frame.borders.sides());
    let trimmed = frame.quad(BVec2::FALSE);
    let (mut lines, mut shares) = ([Vec2::ZERO; 4], [Vec2::ZERO; 4]);
    for axis in 0..2 {
        let (whole, length) = (frame.source_size[axis], size[axis]);
        let near = near[axis].min(whole);
        let far = far[axis].min(whole - near);
        // Margins that do not fit shrink together.
        let squeeze = if near + far > length { length / (near + far) } else { 1.0 };
        let from = [0.0, near, whole - far, whole];
        let to = [0.0, near * squeeze, length - far * squeeze, length];
        let (least, most) = (trimmed.min[axis], trimmed.max[axis]);
        for line in 0..4 {
            // A line in the trimmed margin moves to where the picture begins.
            let kept = from[line].max(least).min(most);
            let slice = (0..3).find(|&slice| from[slice] < kept && kept <= from[slice + 1]);
            lines[line][axis] = match slice {
                Some(at) if kept != from[line] => {
                    to[at] + (kept - from[at]) * ((to[at + 1] - to[at]) / (from[at + 1] - from[at]))
                }
                _ => to[line],
            };
            shares[line][axis] = if most > least { (kept - least) / (most - least) } else { 0.0 };
        }
    }
    Form::Slices(lines, shares)
}
