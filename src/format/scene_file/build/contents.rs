//! Sheets, fonts, and what sprite nodes draw.

use glam::Vec2;

use super::budget::Cost;
use super::builder::{Builder, Font, NamedBy};
use super::copies::assign;
use super::meshes::{checked_geometry, indices, one_each};
use crate::draw::Vertices;
use crate::format::input::extension;
use crate::format::scene_file::json::{At, Offset, OrFault, Result, excerpt, unknown};
use crate::format::scene_file::spec::asset;
use crate::format::scene_file::spec::content::{self as spec, Segment, Source};
use crate::format::scene_file::spec::value::{Color, NonNegative, Ref};
use crate::format::sprite_assets::Sampling;
use crate::scene::sprite::{
    BitmapFont, BitmapLabel, Borders, Clip, Content, Figure, Gradient, Outline, PathStep, Shape,
    Sprite, SpriteFrame, SpriteSheet, Stroke, Triangles, TrueTypeLabel, Typeface,
};

/// A laid-out glyph, rounded up.
const GLYPH_BYTES: u64 = 96;

impl Builder<'_> {
    pub fn define_sheet(&mut self, name: &Ref, spec: &asset::Sheet) -> Result<()> {
        let path = self.path(&spec.file)?;
        let sheet = self
            .library
            .sprite_assets
            .sheet(&path, sampling(spec.filter, spec.mipmaps))
            .named_by(&spec.file)?;
        self.library.sheets.insert(name, sheet)
    }

    pub fn define_font(&mut self, name: &Ref, spec: &asset::Font) -> Result<()> {
        let path = self.path(&spec.file)?;
        let is_truetype = matches!(extension(&path).as_str(), "ttf" | "otf" | "ttc");
        let (sheets, assets) = (&self.library.sheets, &mut self.library.sprite_assets);
        let font = match (&spec.sheet, &spec.frame) {
            (None, Some(frame)) => return frame.at.fail("`frame` goes with `sheet`"),
            (None, None) if is_truetype => assets.typeface(&path).map(Font::TrueType),
            (None, None) => {
                assets.bitmap_font(&path, sampling(spec.filter, spec.mipmaps)).map(Font::Bitmap)
            }
            (Some(sheet), _) if is_truetype => {
                return sheet.at.fail("a TrueType font has no pages to lie in a sheet");
            }
            (Some(sheet), _) if spec.filter.is_some() || spec.mipmaps.is_some() => {
                return sheet.at.fail("a font in a sheet is sampled as the sheet says");
            }
            (Some(sheet), None) => {
                assets.bitmap_font_on_sheet(&path, sheets.get(sheet)?).map(Font::Bitmap)
            }
            (Some(sheet), Some(frame)) => {
                let page = frame_in(sheets.get(sheet)?, frame)?;
                assets.bitmap_font_on_frame(&path, page).map(Font::Bitmap)
            }
        };
        self.library.fonts.insert(name, font.named_by(&spec.file)?)
    }

    /// What the node or edit at `at` draws. A generator's copies share it, but for a TrueType
    /// label, which has to have a texture of its own. Its ink has been charged to the budget.
    pub fn content(&mut self, spec: &spec::Content, at: Offset) -> Result<Content> {
        if let Some(content) = self.shared.contents.get(&at) {
            return Ok(content.clone());
        }
        let content = match spec {
            spec::Content::Plain(_) => Content::Plain,
            spec::Content::Parallax(_) => Content::Parallax,
            spec::Content::CustomCommand(_) => Content::CustomCommand,
            spec::Content::ColorRect(rect) => Content::ColorRect(size(rect.size)),
            spec::Content::Clip(clip) => Content::Clip(Clip {
                inverted: clip.inverted,
                alpha_threshold: clip.alpha_threshold,
            }),
            spec::Content::Gradient(gradient) => Content::Gradient(Gradient {
                size: size(gradient.size),
                start: gradient.start.in_space(self.space()),
                end: gradient.end.in_space(self.space()),
                direction: gradient.direction.into(),
            }),
            spec::Content::Sprite(sprite) => Content::Sprite(Sprite {
                frame: self.sprite_frame(sprite)?,
                size: sprite.size.map(size),
                flip_x: sprite.flip_x,
                flip_y: sprite.flip_y,
            }),
            spec::Content::BitmapLabel(label) => Content::BitmapLabel(self.bitmap_label(label)?),
            spec::Content::Shape(figures) => Content::Shape(self.vector_shape(figures)?),
            spec::Content::Triangles(triangles) => Content::Triangles(self.triangles(triangles)?),
            spec::Content::TileMap(map) => {
                let (path, sampling) = (self.path(&map.file)?, sampling(map.filter, map.mipmaps));
                Content::TileMap(
                    self.library.sprite_assets.tile_map(&path, sampling).named_by(&map.file)?,
                )
            }
            spec::Content::TrueTypeLabel(label) => {
                return self.truetype_label(label).map(Content::TrueTypeLabel);
            }
        };
        Ok(self.shared.contents.entry(at).or_insert(content).clone())
    }

    fn sprite_frame(&mut self, spec: &spec::Sprite) -> Result<SpriteFrame> {
        let mut frame = match (&spec.source, &spec.frame) {
            (Some(Source::Sheet(sheet)), Some(name)) => {
                frame_in(self.library.sheets.get(sheet)?, name)?.clone()
            }
            (_, Some(name)) => return name.at.fail("`frame` goes with `sheet`"),
            (Some(Source::Sheet(name)), _) => {
                SpriteFrame::whole(self.library.sheets.get(name)?.texture())
            }
            (Some(Source::Texture(name)), _) => SpriteFrame::whole(&self.sprite_texture(name)?),
            (Some(Source::Font(name)), _) => match self.bitmap_font(name)?.glyphs.values().next() {
                Some(glyph) => SpriteFrame::whole(&glyph.frame.texture),
                None => return name.at.fail("the font has no glyphs"),
            },
            (None, _) => return spec.at.fail("the sprite has no picture"),
        };
        if let Some(At { value: [x, y, width, height], at }) = spec.rect {
            if spec.frame.is_some() {
                return at.fail("`rect` and `frame` exclude each other");
            }
            frame = SpriteFrame::rect(&frame.texture, Vec2::new(x, y), Vec2::new(width, height));
        }
        assign(&mut frame.rotated, spec.rotated);
        assign(&mut frame.offset, spec.offset.map(Vec2::from));
        assign(&mut frame.source_size, spec.source_size.map(size));
        if let Some(At { value: sides, at }) = spec.nine_slice {
            let [left, top, right, bottom] = sides.map(|side| side.0);
            if Vec2::new(left + right, top + bottom).cmpgt(frame.source_size).any() {
                let Vec2 { x, y } = frame.source_size;
                return at
                    .fail(format_args!("the margins do not fit in the picture, which is {x}x{y}"));
            }
            frame.borders = Borders { left, top, right, bottom };
        }
        Ok(frame)
    }

    fn bitmap_font(&self, name: &Ref) -> Result<&BitmapFont> {
        match self.library.fonts.get(name)? {
            Font::Bitmap(font) => Ok(font),
            Font::TrueType(_) => name.at.fail("this is a TrueType font: use a `truetype_label`"),
        }
    }

    fn bitmap_label(&mut self, spec: &spec::BitmapLabel) -> Result<BitmapLabel> {
        self.budget.spend(Cost::Bytes, spec.text.len() as u64 * GLYPH_BYTES, spec.at)?;
        let font = self.bitmap_font(&spec.font)?;
        let label = BitmapLabel::new(font, &spec.text, spec.align.0).or_fault(spec.text.at)?;
        if let Some(lacking) = lacking(&spec.text, &|c| font.glyphs.contains_key(&c)) {
            self.warnings.add(spec.text.at, format_args!("the font lacks `{lacking}`: left out"));
        }
        Ok(label)
    }

    pub fn typeface(&self, spec: &spec::TrueTypeLabel) -> Result<Typeface> {
        let Some(name) = &spec.font else { return Ok(Typeface::default()) };
        match self.library.fonts.get(name)? {
            Font::TrueType(typeface) => Ok(typeface.clone()),
            Font::Bitmap(_) => name.at.fail("this is a BMFont: use a `bitmap_label`"),
        }
    }

    fn truetype_label(&mut self, spec: &spec::TrueTypeLabel) -> Result<TrueTypeLabel> {
        let typeface = self.typeface(spec)?;
        let label = TrueTypeLabel::new(&typeface, &spec.text, spec.size.0, spec.align.0);
        let label = label.or_fault(spec.at)?;
        if let Some(lacking) = lacking(&spec.text, &|c| typeface.has(c)) {
            let message =
                format_args!("the font lacks `{lacking}`: its \"missing\" glyph is drawn");
            self.warnings.add(spec.text.at, message);
        }
        Ok(label)
    }

    fn vector_shape(&self, specs: &At<Vec<spec::Figure>>) -> Result<Shape> {
        Shape::new(&self.figures(specs), self.space()).or_fault(specs.at)
    }

    pub fn figures(&self, specs: &[spec::Figure]) -> Vec<Figure> {
        let space = self.space();
        let figures = specs.iter().filter_map(|figure| {
            let stroke = figure.stroke.as_ref();
            let stroke = stroke.map(|line| Stroke::new(line.color.in_space(space), line.width.0));
            let fill = figure.fill.or(stroke.is_none().then_some(Color::WHITE));
            let fill = fill.map(|color| color.in_space(space));
            Some(Figure::new(outline(figure.outline.as_ref()?), fill, stroke))
        });
        figures.collect()
    }

    fn triangles(&mut self, spec: &spec::Triangles) -> Result<Triangles> {
        let count = spec.positions.len();
        let vertices = Vertices {
            positions: spec.positions.iter().map(|&[x, y]| [x, y, 0.0]).collect(),
            normals: Vec::new(),
            uvs: one_each(&spec.uvs, count)?.to_vec(),
            colors: self.vertex_colors(one_each(&spec.colors, count)?),
        };
        let triangles = indices(&spec.triangles, &spec.positions)?;
        let geometry = checked_geometry(vertices, triangles, &spec.triangles, spec.at)?;
        let texture = spec.texture.as_ref().map(|name| self.sprite_texture(name)).transpose()?;
        Ok(Triangles::new(geometry, texture))
    }
}

fn frame_in<'a>(sheet: &'a SpriteSheet, name: &Ref) -> Result<&'a SpriteFrame> {
    let mut names = sheet.frames().map(|(name, _)| name);
    sheet.frame(name).ok_or_else(|| name.at.fault(unknown("frame", name, &mut names)))
}

fn sampling(filter: Option<asset::Filter>, mipmaps: Option<asset::Mipmaps>) -> Sampling {
    Sampling { filter: filter.map(|filter| filter.0), mipmaps: mipmaps.map(|mipmaps| mipmaps.0) }
}

pub fn size([width, height]: [NonNegative; 2]) -> Vec2 {
    Vec2::new(width.0, height.0)
}

/// The characters of `text` that a font does not have, if there are any.
fn lacking(text: &str, has: &dyn Fn(char) -> bool) -> Option<String> {
    let mut characters: Vec<char> = text.chars().filter(|c| !matches!(c, '\n' | '\r')).collect();
    characters.sort_unstable();
    characters.dedup();
    let lacking: String = characters.into_iter().filter(|&c| !has(c)).collect();
    (!lacking.is_empty()).then(|| excerpt(&lacking))
}

fn outline(spec: &spec::Outline) -> Outline {
    let points = |points: &[[f32; 2]]| points.iter().copied().map(Vec2::from).collect();
    let step = |segment: &Segment| match *segment {
        Segment::Move(to) => PathStep::Move(to.into()),
        Segment::Line(to) => PathStep::Line(to.into()),
        Segment::Quadratic(points) => PathStep::Quadratic(points.map(Vec2::from)),
        Segment::Cubic(points) => PathStep::Cubic(points.map(Vec2::from)),
        Segment::Close(_) => PathStep::Close,
    };
    match spec {
        spec::Outline::Circle(circle) => {
            Outline::Circle { center: circle.center.into(), radius: circle.radius.0 }
        }
        spec::Outline::Polygon(corners) => Outline::Polygon(points(corners)),
        spec::Outline::Polyline(corners) => Outline::Polyline(points(corners)),
        spec::Outline::Path(steps) => {
            Outline::Path(steps.iter().filter_map(|s| s.segment.as_ref()).map(step).collect())
        }
    }
}
