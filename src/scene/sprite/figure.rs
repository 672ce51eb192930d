//! Vector figures, and how they are painted into a [`Shape`].

use std::sync::Arc;

use glam::{Vec2, Vec4};
use tiny_skia::{LineCap, LineJoin, Path};

use super::content::Shape;
use super::coverage::{Pen, PixelBox, check_reach};
use super::error::{A_SIZE, FINITE, SpriteError, is_size, require};
use crate::draw::{Color, ColorSpace, Image, Size};

const SHAPE: &str = "the shape";
/// The most pixels in the boxes of all of a shape's fills and strokes together.
const MAX_PAINTED_PIXELS: u32 = 1 << 27;
const MAX_PATH_STEPS: u32 = 1 << 16;

/// One outline, filled and then stroked.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Figure {
    /// In the node's space.
    pub outline: Outline,
    /// The inside, by the non-zero rule, with straight alpha.
    pub fill: Option<Color>,
    /// A line along the outline.
    pub stroke: Option<Stroke>,
}

impl Figure {
    /// A figure from its three parts.
    pub fn new(outline: Outline, fill: Option<Color>, stroke: Option<Stroke>) -> Self {
        Self { outline, fill, stroke }
    }
}

/// A line with round ends and corners, centred on an outline.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stroke {
    /// With straight alpha.
    pub color: Color,
    /// In pixels.
    pub width: f32,
}

impl Stroke {
    /// A stroke from its two parts.
    pub fn new(color: Color, width: f32) -> Self {
        Self { color, width }
    }
}

/// Where a [`Figure`] lies.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Outline {
    /// A circle.
    Circle {
        /// Its centre.
        center: Vec2,
        /// Its radius.
        radius: f32,
    },
    /// Lines through the points and back to the first.
    Polygon(Vec<Vec2>),
    /// Lines through the points.
    Polyline(Vec<Vec2>),
    /// Lines and curves, in any number of contours.
    Path(Vec<PathStep>),
}

/// One step of an [`Outline::Path`], which starts at the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PathStep {
    /// Starts a contour.
    Move(Vec2),
    /// A line.
    Line(Vec2),
    /// A Bézier curve: a control point, then the end.
    Quadratic([Vec2; 2]),
    /// A Bézier curve: two control points, then the end.
    Cubic([Vec2; 3]),
    /// A line back to the contour's start.
    Close,
}

impl Outline {
    fn steps(&self) -> Result<Vec<PathStep>, SpriteError> {
        let through = |points: &[Vec2]| -> Vec<PathStep> {
            let start = points.first().copied().map(PathStep::Move);
            start.into_iter().chain(points.iter().skip(1).copied().map(PathStep::Line)).collect()
        };
        Ok(match *self {
            Self::Circle { center, radius } => {
                require(is_size(Vec2::splat(radius)), "shape", "a radius", A_SIZE)?;
                circle(center, radius)
            }
            Self::Polygon(ref points) => [through(points), vec![PathStep::Close]].concat(),
            Self::Polyline(ref points) => through(points),
            Self::Path(ref steps) => steps.clone(),
        })
    }

    fn path(&self) -> Result<Option<Path>, SpriteError> {
        let checked = |point: Vec2| check_reach(point, SHAPE).map(|()| point);
        let mut pen = Pen::new();
        for step in self.steps()? {
            match step {
                PathStep::Move(to) => pen.move_to(checked(to)?),
                PathStep::Line(to) => pen.line_to(checked(to)?),
                PathStep::Quadratic([a, to]) => pen.quad_to(checked(a)?, checked(to)?),
                PathStep::Cubic([a, b, to]) => pen.cubic_to(checked(a)?, checked(b)?, checked(to)?),
                PathStep::Close => pen.close(),
            }
            if pen.len() > MAX_PATH_STEPS as usize {
                let (what, limit) = ("an outline", MAX_PATH_STEPS);
                return Err(SpriteError::TooLarge { what, limit, unit: "line segments" });
            }
        }
        Ok(pen.finish())
    }
}

/// Eight cubic arcs, which stray from the circle by 4 millionths of its radius.
fn circle(center: Vec2, radius: f32) -> Vec<PathStep> {
    /// 4/3 tan(45°/4).
    const HANDLE: f32 = 0.265_216_5;
    let (x, d) = (Vec2::X * radius, Vec2::splat(core::f32::consts::FRAC_1_SQRT_2) * radius);
    let spokes = [x, d, x.perp(), d.perp(), -x, -d, -x.perp(), -d.perp(), x];
    let arcs = spokes.iter().zip(&spokes[1..]).map(|(&from, &to)| {
        let points = [from + from.perp() * HANDLE, to - to.perp() * HANDLE, to];
        PathStep::Cubic(points.map(|point| center + point))
    });
    [PathStep::Move(center + x)].into_iter().chain(arcs).chain([PathStep::Close]).collect()
}

/// An area to fill with a premultiplied colour.
struct Layer {
    path: Path,
    color: Vec4,
    pixels: PixelBox,
}

impl Shape {
    /// Paints `figures` in order, for a scene that works in `space`.
    ///
    /// ```
    /// use refrast::draw::{Color, ColorSpace};
    /// use refrast::glam::Vec2;
    /// use refrast::scene::sprite::{Content, Figure, Node, Outline, Shape};
    ///
    /// let circle = Outline::Circle { center: Vec2::ZERO, radius: 8.0 };
    /// let shape = Shape::new(&[Figure::new(circle, Some(Color::WHITE), None)], ColorSpace::Gamma)?;
    /// let dot = Node::new("dot", Content::Shape(shape));
    /// # Ok::<(), refrast::scene::sprite::SpriteError>(())
    /// ```
    pub fn new(figures: &[Figure], space: ColorSpace) -> Result<Self, SpriteError> {
        let layers = layers(figures)?;
        let Some(canvas) = canvas(&layers)? else { return Ok(Self::default()) };
        let mut colors = vec![Vec4::ZERO; canvas.size.pixels()];
        for layer in &layers {
            layer.paint(canvas, &mut colors);
        }
        let image = Image::from_fn(canvas.size, |x, y| {
            let color = colors[(y * canvas.size.width() + x) as usize];
            if color == Vec4::ZERO { [0; 4] } else { space.codes(color.to_array().into()) }
        });
        Ok(Self { ink: Some((Arc::new(image), canvas.corner)) })
    }

    /// The size of the image that [`new`](Self::new) would paint.
    pub(crate) fn ink_size(figures: &[Figure]) -> Result<Option<Size>, SpriteError> {
        Ok(canvas(&layers(figures)?)?.map(|canvas| canvas.size))
    }
}

fn canvas(layers: &[Layer]) -> Result<Option<PixelBox>, SpriteError> {
    PixelBox::around(layers.iter().map(|layer| &layer.path), SHAPE)
}

fn layers(figures: &[Figure]) -> Result<Vec<Layer>, SpriteError> {
    let (mut layers, mut painted) = (Vec::new(), 0);
    for figure in figures {
        let Some(path) = figure.outline.path()? else { continue };
        let stroked = figure.stroke.map(|stroke| stroke.area(&path)).transpose()?.flatten();
        for (path, color) in figure.fill.map(|fill| (path, fill)).into_iter().chain(stroked) {
            require(color.is_finite(), "shape", "each colour", FINITE)?;
            let Some(pixels) = PixelBox::around([&path], SHAPE)? else { continue };
            painted += pixels.size.pixels();
            if painted > MAX_PAINTED_PIXELS as usize {
                let limit = MAX_PAINTED_PIXELS;
                return Err(SpriteError::TooLarge { what: SHAPE, limit, unit: "painted pixels" });
            }
            let color = Color::from(color.to_array().map(|channel| channel.clamp(0.0, 1.0)));
            layers.push(Layer { path, color: color.premultiplied().to_array().into(), pixels });
        }
    }
    Ok(layers)
}

impl Stroke {
    fn area(self, path: &Path) -> Result<Option<(Path, Color)>, SpriteError> {
        require(is_size(Vec2::splat(self.width)), "shape", "a stroke's width", A_SIZE)?;
        check_reach(Vec2::splat(self.width), SHAPE)?;
        let (line_cap, line_join) = (LineCap::Round, LineJoin::Round);
        let pen =
            tiny_skia::Stroke { width: self.width, line_cap, line_join, ..Default::default() };
        Ok(path.stroke(&pen, 1.0).map(|area| (area, self.color)))
    }
}

impl Layer {
    fn paint(&self, canvas: PixelBox, colors: &mut [Vec4]) {
        let inset = (self.pixels.top_left() - canvas.top_left()).abs();
        let rows = colors.chunks_exact_mut(canvas.size.width() as usize).skip(inset.y as usize);
        let coverage = self.pixels.coverage(&self.path);
        for (row, covered) in rows.zip(coverage.chunks_exact(self.pixels.size.width() as usize)) {
            for (color, &covered) in row.iter_mut().skip(inset.x as usize).zip(covered) {
                let source = self.color * (f32::from(covered) / 255.0);
                *color = source + *color * (1.0 - source.w);
            }
        }
    }
}
