//! What a sprite node can draw.

use super::asset::{Filter, Mipmaps};
use super::value::{Color, NonNegative, Positive, Ref};
use crate::format::scene_file::json::{At, choice, object, one_of};
use crate::scene::sprite;

type Point = [f32; 2];

choice! {
    /// Where a shorter line lies in its label.
    Align(sprite::Align) {
        "left" => sprite::Align::Left,
        "center" => sprite::Align::Center,
        "right" => sprite::Align::Right,
    }
}

one_of! {
    /// A node's kind. A node without one is plain.
    enum Content: AtMostOne {
        /// Draws nothing and does not affect batching, as when no kind is given.
        "plain" => Plain(Empty),
        /// Draws nothing; each child follows it by the child's `parallax_ratio`.
        "parallax" => Parallax(Empty),
        /// A texture, a rectangle of one, or a sheet's frame.
        "sprite" => Sprite(Box<Sprite>),
        /// A rectangle in the node's colour.
        "color_rect" => ColorRect(ColorRect),
        /// A rectangle that fades from one colour to another.
        "gradient" => Gradient(Box<Gradient>),
        /// Text in a bitmap font. It batches like sprites.
        "bitmap_label" => BitmapLabel(Box<BitmapLabel>),
        /// Text in a TrueType font, in a texture of its own.
        "truetype_label" => TrueTypeLabel(Box<TrueTypeLabel>),
        /// Antialiased figures, painted in order.
        "shape" => Shape(At<Vec<Figure>>),
        /// Shows the node's children only where its `stencil` draws.
        "clip" => Clip(Clip),
        /// Your own triangles.
        "triangles" => Triangles(Box<Triangles>),
        /// A map made with Tiled, with its bottom left corner at the node's origin.
        "tile_map" => TileMap(Box<TileMap>),
        /// Draws nothing, and ends the open batch.
        "custom_command" => CustomCommand(Empty),
    }

    /// Where a figure lies.
    enum Outline: ExactlyOne {
        /// A circle.
        "circle" => Circle(Circle),
        /// Lines through the points and back to the first.
        "polygon" => Polygon(Vec<Point>),
        /// Lines through the points.
        "polyline" => Polyline(Vec<Point>),
        /// Lines and curves, starting at the origin.
        "path" => Path(Vec<PathStep>),
    }

    /// What a step of a path does.
    enum Segment: ExactlyOne {
        /// Starts a contour here.
        "move" => Move(Point),
        /// A line to here.
        "line" => Line(Point),
        /// A Bézier curve: a control point, then the end.
        "quadratic" => Quadratic([Point; 2]),
        /// A Bézier curve: two control points, then the end.
        "cubic" => Cubic([Point; 3]),
        /// A line back to the contour's start.
        "close" => Close(Empty),
    }

    /// What a sprite shows.
    enum Source: ExactlyOne {
        /// A texture's name.
        "texture" => Texture(Ref),
        /// A sheet's name.
        "sheet" => Sheet(Ref),
        /// A bitmap font's name, for the image that its first glyph lies in.
        "font" => Font(Ref),
    }
}

object! {
    /// An object with no keys.
    struct Empty {}

    /// A picture on a quad.
    struct Sprite includes(source: Option<Source>) {
        /// One of the sheet's frames. Without it, the sheet's whole image.
        frame: Option<Ref>,
        /// Part of the image: x and y from its top left corner, width and height, in texels.
        rect: Option<At<[f32; 4]>>,
        /// Whether the part is stored turned a quarter clockwise. Its size is as before the turn.
        rotated: Option<bool>,
        /// From the centre of the untrimmed picture to the centre of the part, y up.
        offset: Option<Point>,
        /// The size of the untrimmed picture.
        source_size: Option<[NonNegative; 2]>,
        /// Stretches the picture to this size, but not the node's children.
        size: Option<[NonNegative; 2]>,
        /// The left, top, right and bottom margins that keep their size when `size` stretches the
        /// picture, in texels. By default, those that the sheet gives.
        nine_slice: Option<At<[NonNegative; 4]>>,
        /// Mirrors the picture from left to right.
        flip_x: bool = false,
        /// Mirrors the picture from top to bottom.
        flip_y: bool = false,
    }

    /// A map made with Tiled.
    struct TileMap requires(file) {
        /// A .tmx or .tmj file, relative to the scene file.
        file: Ref,
        /// How its images are sampled. `nearest` by default.
        filter: Option<Filter>,
        /// How their smaller copies are used. `none` by default.
        mipmaps: Option<Mipmaps>,
    }

    /// A rectangle in the node's colour.
    struct ColorRect requires(size) {
        /// Width and height.
        size: [NonNegative; 2],
    }

    /// A linear gradient over a rectangle.
    struct Gradient requires(size, start, end) {
        /// Width and height.
        size: [NonNegative; 2],
        /// The colour on the side that `direction` points to.
        start: Color,
        /// The colour on the other side.
        end: Color,
        /// From `end` towards `start`. The default puts `start` at the bottom.
        direction: Point = [0.0, -1.0],
    }

    /// Text in a bitmap font.
    struct BitmapLabel requires(font, text) {
        /// A BMFont's name.
        font: Ref,
        /// The text. `\n` starts a line.
        text: At<String>,
        /// `left` by default.
        align: Align,
    }

    /// White text, which the node's colour tints.
    struct TrueTypeLabel requires(text) {
        /// A TrueType font's name. DejaVu Sans by default.
        font: Option<Ref>,
        /// The text. `\n` starts a line.
        text: At<String>,
        /// The font's size in pixels. 16 by default.
        size: Positive = Positive(16.0),
        /// `left` by default.
        align: Align,
    }

    /// An outline, filled and then stroked. With neither, it is filled with white.
    struct Figure includes(outline: Option<Outline>) {
        /// The colour inside.
        fill: Option<Color>,
        /// A line along the outline, with round ends and corners.
        stroke: Option<Stroke>,
    }

    /// A line along an outline.
    struct Stroke {
        /// White by default.
        color: Color,
        /// In pixels. 1 by default.
        width: NonNegative = NonNegative(1.0),
    }

    /// A circle.
    struct Circle requires(radius) {
        /// Its centre.
        center: Point = [0.0, 0.0],
        /// Its radius.
        radius: NonNegative,
    }

    /// One step of a path.
    struct PathStep includes(segment: Option<Segment>) {}

    /// The settings of a clipping node.
    struct Clip {
        /// Shows the children where the stencil does not draw.
        inverted: bool = false,
        /// Texels with at most this alpha are not part of the stencil.
        alpha_threshold: f32 = 0.5,
    }

    /// Triangles in the node's space.
    struct Triangles requires(positions) {
        /// x and y of each vertex.
        positions: At<Vec<Point>>,
        /// Three vertex indices for each triangle. By default, the vertices in threes.
        triangles: super::mesh::Triangles,
        /// Texture coordinates of each vertex, from the image's top left corner.
        uvs: At<Vec<Point>>,
        /// The colour of each vertex.
        colors: At<Vec<Color>>,
        /// A texture's name.
        texture: Option<Ref>,
    }
}
