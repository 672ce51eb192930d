//! Text as outlines. Each character is one unhinted glyph, set from left to right with the font's
//! `kern` table. There is no shaping.

use glam::Vec2;
use skrifa::{
    FontRef, GlyphId, MetadataProvider, OutlineGlyphCollection,
    charmap::Charmap,
    instance::{LocationRef, Size},
    metrics::Metrics,
    outline::{DrawSettings, OutlinePen, pen::PathStyle},
    raw::{TableProvider, tables::kern::SubtableKind},
};
use tiny_skia::Path;

use super::LABEL;
use crate::scene::sprite::{
    Align, SpriteError,
    coverage::{Pen, check_reach},
};

const MAX_PATH_STEPS: u32 = 1 << 22;

/// A damaged `kern` table can claim billions.
const MAX_KERNING_TABLES: usize = 64;

pub(super) fn default_font() -> &'static [u8] {
    dejavu::sans::regular()
}

pub(super) struct Face<'a> {
    font: FontRef<'a>,
    /// In font units.
    metrics: Metrics,
    characters: Charmap<'a>,
    outlines: OutlineGlyphCollection<'a>,
}

impl<'a> Face<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, SpriteError> {
        let unusable = |cause: &str| SpriteError::Typeface(cause.into());
        let font = FontRef::from_index(bytes, 0)
            .map_err(|_| unusable("it does not start with a list of tables"))?;
        let metrics = font.metrics(Size::unscaled(), LocationRef::default());
        if metrics.units_per_em == 0 || metrics.glyph_count == 0 || font.hhea().is_err() {
            return Err(unusable("its head, hhea or maxp table is missing or damaged"));
        }
        let outlines = font.outline_glyphs();
        if outlines.format().is_none() {
            return Err(unusable("it has no glyph outlines"));
        }
        Ok(Self { metrics, characters: font.charmap(), outlines, font })
    }

    pub fn has(&self, character: char) -> bool {
        self.characters.map(character).is_some()
    }

    /// The outline of `text` with an em of `size` pixels, and its content size.
    pub fn set(
        &self,
        text: &str,
        size: f32,
        align: Align,
    ) -> Result<(Option<Path>, Vec2), SpriteError> {
        let Metrics { units_per_em, ascent, descent, leading, .. } = self.metrics;
        let scale = size / f32::from(units_per_em);
        let [ascent, descent, gap] = [ascent, descent, leading].map(|units| units * scale);
        let line_height = (ascent - descent + gap).round().max(1.0);

        let kerning = self.kerning_tables();
        let lines: Vec<_> = text.lines().map(|line| self.line(line, &kerning, scale)).collect();
        let width = lines.iter().map(|line| line.width).fold(0.0, f32::max).ceil();
        // With even sides, a label that is centred on a pixel's corner stays sharp.
        let size = (Vec2::new(width, lines.len() as f32 * line_height) / 2.0).ceil() * 2.0;
        check_reach(size, LABEL)?;

        let mut tracer = Tracer { pen: Pen::new(), origin: Vec2::ZERO, scale };
        for (row, line) in lines.iter().enumerate() {
            let baseline = size.y - row as f32 * line_height - ascent.round();
            tracer.trace(self, line, Vec2::new(align.indent(width - line.width), baseline))?;
        }
        Ok((tracer.pen.finish(), size))
    }

    fn line(&self, text: &str, kerning: &[SubtableKind<'_>], scale: f32) -> Line {
        let advances = self.font.glyph_metrics(Size::unscaled(), LocationRef::default());
        let mut line = Line { glyphs: Vec::new(), width: 0.0 };
        let spaced = text.chars().map(|c| if c == '\t' { ' ' } else { c });
        for character in spaced.filter(|character| !character.is_control()) {
            let glyph = self.characters.map(character).unwrap_or(GlyphId::NOTDEF);
            if let Some(&(previous, _)) = line.glyphs.last() {
                let units = kerning.iter().find_map(|table| kern(table, previous, glyph));
                line.width += units.unwrap_or(0) as f32 * scale;
            }
            line.glyphs.push((glyph, line.width));
            line.width += advances.advance_width(glyph).unwrap_or(0.0) * scale;
        }
        line
    }

    fn kerning_tables(&self) -> Vec<SubtableKind<'a>> {
        let Ok(kern) = self.font.kern() else { return Vec::new() };
        (kern.subtables().take(MAX_KERNING_TABLES).flatten())
            .filter(|table| table.is_horizontal() && !table.is_variable())
            .filter(|table| !table.is_cross_stream())
            .filter_map(|table| table.kind().ok())
            .collect()
    }
}

struct Line {
    /// Each glyph, with the pen's distance along the line.
    glyphs: Vec<(GlyphId, f32)>,
    width: f32,
}

fn kern(table: &SubtableKind<'_>, left: GlyphId, right: GlyphId) -> Option<i32> {
    match table {
        SubtableKind::Format0(pairs) => pairs.kerning(left, right),
        SubtableKind::Format1(_) => None,
        SubtableKind::Format2(classes) => classes.kerning(left, right),
        SubtableKind::Format3(classes) => classes.kerning(left, right),
    }
}

/// Takes outlines from font units into the label's space.
struct Tracer {
    pen: Pen,
    origin: Vec2,
    scale: f32,
}

impl Tracer {
    fn trace(&mut self, face: &Face<'_>, line: &Line, start: Vec2) -> Result<(), SpriteError> {
        for &(glyph, distance) in &line.glyphs {
            self.origin = start + Vec2::X * distance;
            // This style keeps the midpoints between control points exact. A damaged glyph is blank.
            let settings = DrawSettings::unhinted(Size::unscaled(), LocationRef::default())
                .with_path_style(PathStyle::HarfBuzz);
            _ = face.outlines.get(glyph).map(|outline| outline.draw(settings, self));
            if self.is_full() {
                let (what, limit) = (LABEL, MAX_PATH_STEPS);
                return Err(SpriteError::TooLarge { what, limit, unit: "line segments" });
            }
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.pen.len() > MAX_PATH_STEPS as usize
    }

    fn place(&self, x: f32, y: f32) -> Vec2 {
        self.origin + Vec2::new(x, y) * self.scale
    }
}

// The parser cannot be stopped inside a glyph, so a full tracer ignores the rest.
impl OutlinePen for Tracer {
    fn move_to(&mut self, x: f32, y: f32) {
        if !self.is_full() {
            self.pen.move_to(self.place(x, y));
        }
    }

    fn line_to(&mut self, x: f32, y: f32) {
        if !self.is_full() {
            self.pen.line_to(self.place(x, y));
        }
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        if !self.is_full() {
            self.pen.quad_to(self.place(x1, y1), self.place(x, y));
        }
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        if !self.is_full() {
            self.pen.cubic_to(self.place(x1, y1), self.place(x2, y2), self.place(x, y));
        }
    }

    fn close(&mut self) {
        self.pen.close();
    }
}
