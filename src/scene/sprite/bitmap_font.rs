//! Bitmap fonts, and labels laid out in them.

use alloc::{collections::BTreeMap, vec::Vec};

use glam::{BVec2, Vec2};

use super::error::{A_SIZE, SpriteError, require};
use super::frame::{Quad, SpriteFrame, SpriteTexture};
use super::text::{Align, check_length};
use crate::Arc;

/// One character of a [`BitmapFont`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Glyph {
    /// The picture. An empty one, as for a space, draws nothing.
    pub frame: SpriteFrame,
    /// From the pen at the top of the line to the picture's top left corner, y down.
    pub offset: [i16; 2],
    /// How far the pen then moves.
    pub advance: i16,
}

impl Glyph {
    /// A glyph from its three parts.
    pub fn new(frame: SpriteFrame, offset: [i16; 2], advance: i16) -> Self {
        Self { frame, offset, advance }
    }
}

/// Glyphs that are regions of textures.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BitmapFont {
    /// The distance between lines.
    pub line_height: u16,
    /// The characters.
    pub glyphs: BTreeMap<char, Glyph>,
    /// What is added to the pen between two characters.
    pub kerning: BTreeMap<(char, char), i16>,
}

/// Text laid out in a [`BitmapFont`]. Each glyph draws as a sprite. Cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub struct BitmapLabel {
    pub(crate) glyphs: Arc<[PlacedGlyph]>,
    size: Vec2,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PlacedGlyph {
    /// The character's index in the text, which orders it among the label's children.
    pub z: i32,
    pub texture: SpriteTexture,
    pub quad: Quad,
}

impl BitmapLabel {
    /// Lays out `text`. Characters that the font lacks are skipped, and a final newline adds no
    /// line.
    pub fn new(font: &BitmapFont, text: &str, align: Align) -> Result<Self, SpriteError> {
        check_length(text)?;
        let line_height = f32::from(font.line_height);
        let height = text.lines().count() as f32 * line_height;
        let mut setter = Typesetter { font, glyphs: Vec::new(), previous: None, z: 0 };
        let mut lines = Vec::new();
        for (row, line) in text.lines().enumerate() {
            let first = setter.glyphs.len();
            let extent = setter.set_line(line, height - row as f32 * line_height)?;
            lines.push((first..setter.glyphs.len(), extent));
        }

        let furthest_pen = lines.iter().map(|(_, line)| line.furthest_pen).fold(0.0, f32::max);
        let overhang = lines.iter().rev().find_map(|(_, line)| line.overhang).unwrap_or(0.0);
        let mut glyphs = setter.glyphs;
        for (range, line) in lines {
            let indent = Vec2::X * align.indent(furthest_pen - line.furthest_pen);
            for PlacedGlyph { quad, .. } in &mut glyphs[range] {
                *quad = quad.moved(indent);
            }
        }
        Ok(Self { glyphs: glyphs.into(), size: Vec2::new(furthest_pen + overhang, height) })
    }

    /// The content size.
    pub fn size(&self) -> Vec2 {
        self.size
    }
}

struct Typesetter<'a> {
    font: &'a BitmapFont,
    glyphs: Vec<PlacedGlyph>,
    /// Kept from line to line, since Cocos2D kerns across a newline.
    previous: Option<char>,
    z: i32,
}

struct LineExtent {
    furthest_pen: f32,
    /// How much wider the last glyph is than its advance. `None` for a line without glyphs.
    overhang: Option<f32>,
}

impl Typesetter<'_> {
    fn set_line(&mut self, line: &str, top: f32) -> Result<LineExtent, SpriteError> {
        let mut extent = LineExtent { furthest_pen: 0.0, overhang: None };
        let mut pen = 0.0;
        for character in line.chars() {
            let z = self.z;
            self.z += 1;
            let Some(Glyph { frame, offset, advance }) = self.font.glyphs.get(&character) else {
                continue;
            };
            require(frame.is_valid(), &frame.texture.0.name, "a glyph's frame", A_SIZE)?;
            let pair = self.previous.replace(character).map(|previous| (previous, character));
            pen += f32::from(*pair.and_then(|pair| self.font.kerning.get(&pair)).unwrap_or(&0));

            if frame.size.min_element() > 0.0 {
                let [across, down] = offset.map(f32::from);
                let corner = Vec2::new(pen + across, top - down - frame.source_size.y);
                let quad = frame.quad(BVec2::FALSE).moved(corner);
                self.glyphs.push(PlacedGlyph { z, texture: frame.texture.clone(), quad });
            }
            pen += f32::from(*advance);
            extent.furthest_pen = extent.furthest_pen.max(pen);
            extent.overhang = Some((frame.source_size.x - f32::from(*advance)).max(0.0));
        }
        self.z += 1;
        Ok(extent)
    }
}
