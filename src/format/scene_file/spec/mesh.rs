//! Meshes.

use super::include::Pose;
use super::placing::Placing;
use super::value::{Color, Count, Either, NonNegative, Ref};
use crate::format::scene_file::json::{At, OneOrEach, choice, object, one_of};

/// Three vertex indices for each triangle.
pub type Triangles = Option<At<Vec<At<[u32; 3]>>>>;

choice! {
    /// How vertices make lines when they are taken in order: in twos, end to end, or in a ring.
    LineOrder(Joining) {
        "pairs" => Joining::Pairs,
        "strip" => Joining::Strip,
        "loop" => Joining::Loop,
    }
    /// Every vertex.
    AllPoints(()) {
        "all" => (),
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Joining {
    Pairs,
    Strip,
    Loop,
}

one_of! {
    /// Where a mesh's geometry comes from.
    enum Source: ExactlyOne {
        /// A box of 12 triangles and 24 vertices.
        "cube" => Cube(Cube),
        /// A sphere with its poles on the y axis.
        "sphere" => Sphere(Sphere),
        /// A floor that faces +y.
        "plane" => Plane(Plane),
        /// A rectangle of 2 triangles that faces +z.
        "quad" => Quad(Quad),
        /// A closed cylinder along the y axis.
        "cylinder" => Cylinder(Cylinder),
        /// A ring around the y axis.
        "torus" => Torus(Torus),
        /// A rectangle that faces +z, of exactly as many triangles and vertices as you ask for.
        "mosaic" => Mosaic(Mosaic),
        /// Your own vertices.
        "positions" => Positions(At<Vec<[f32; 3]>>),
        /// Several parts, each written like a mesh. Each is one draw call.
        "parts" => Parts(Vec<Mesh>),
        /// A glTF or OBJ file, relative to the scene file, flattened into one mesh.
        "file" => File(Ref),
        /// The name of another mesh, whose geometry is shared.
        "mesh" => Mesh(Ref),
    }
}

object! {
    /// A mesh, or one of its parts.
    struct Mesh includes(source: Option<Source>, pose: Pose) {
        /// A material's name. It replaces those of a `file` or `mesh`, and is the default of `parts`.
        material: Option<Ref>,
        /// Indices into `positions`, counter-clockwise from the front. By default, in threes.
        triangles: Triangles,
        /// In place of triangles, lines one pixel wide: two indices for each, or an order.
        lines: Option<At<Either<LineOrder, Vec<[At<u32>; 2]>>>>,
        /// In place of triangles, points one pixel wide: an index for each, or `all`.
        points: Option<At<Either<AllPoints, Vec<At<u32>>>>>,
        /// A normal for each vertex. Without any, each triangle is lit by its own plane.
        normals: Option<At<Vec<[f32; 3]>>>,
        /// Texture coordinates for each vertex, from the image's top left corner.
        uvs: Option<At<Vec<[f32; 2]>>>,
        /// Further sets of texture coordinates, which a material's textures count from 1.
        more_uvs: Option<At<Vec<At<Vec<[f32; 2]>>>>>,
        /// A tangent for each vertex, with 1 or -1 for its handedness, as in glTF.
        tangents: Option<At<Vec<[f32; 4]>>>,
        /// A colour for each vertex.
        colors: Option<At<Vec<Color>>>,
        /// Multiplies the texture coordinates, so that a texture repeats.
        uv_scale: Option<At<OneOrEach<f32, 2>>>,
        /// Added to the texture coordinates, after `uv_scale`.
        uv_offset: Option<At<[f32; 2]>>,
        /// A transform that is baked into the vertices.
        bake: Option<Box<Placing>>,
        /// For a whole mesh, a colour or `null` for each triangle. Such a triangle draws unlit.
        baked_colors: Option<At<Vec<Option<Color>>>>,
    }

    /// A box around the origin.
    struct Cube {
        /// One side, or the sides along x, y and z. 1 by default.
        size: OneOrEach<NonNegative, 3> = OneOrEach([NonNegative(1.0); 3]),
    }

    /// A sphere of 2 segments (rings - 1) triangles.
    struct Sphere {
        /// 0.5 by default.
        radius: NonNegative = NonNegative(0.5),
        /// Divisions around the y axis.
        segments: u32 = 24,
        /// Divisions from pole to pole.
        rings: u32 = 12,
    }

    /// A floor with 2 triangles in each cell.
    struct Plane {
        /// One side, or the sides along x and z. 1 by default.
        size: OneOrEach<NonNegative, 2> = OneOrEach([NonNegative(1.0); 2]),
        /// The cells along both sides, or along each. 1 by default.
        subdivisions: OneOrEach<u32, 2> = OneOrEach([1; 2]),
    }

    /// A rectangle. Its vertices are the bottom left, bottom right, top right and top left corners.
    struct Quad {
        /// One side, or the sides along x and y. 1 by default.
        size: OneOrEach<NonNegative, 2> = OneOrEach([NonNegative(1.0); 2]),
    }

    /// A cylinder of 4 segments triangles.
    struct Cylinder {
        /// 0.5 by default.
        radius: NonNegative = NonNegative(0.5),
        /// 1 by default.
        height: NonNegative = NonNegative(1.0),
        /// Divisions around the y axis.
        segments: u32 = 24,
    }

    /// A ring of 2 segments sides triangles.
    struct Torus {
        /// From the centre to the middle of the tube. 0.5 by default.
        radius: NonNegative = NonNegative(0.5),
        /// 0.2 by default.
        tube_radius: NonNegative = NonNegative(0.2),
        /// Divisions around the y axis.
        segments: u32 = 24,
        /// Divisions around the tube.
        sides: u32 = 12,
    }

    /// A near-square block of cells, filled from the bottom left with two triangles each.
    struct Mosaic {
        /// By default a third of `vertices`.
        triangles: Option<Count>,
        /// By default 3 for each triangle. Fewer are shared, and more are left unused.
        vertices: Option<Count>,
        /// One side, or the sides along x and y. 1 by default.
        size: OneOrEach<NonNegative, 2> = OneOrEach([NonNegative(1.0); 2]),
    }
}
