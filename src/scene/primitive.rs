//! Simple shapes, centred on the origin, with normals and texture coordinates.

use alloc::vec::Vec;

use glam::{Vec2, Vec3};

use crate::draw::angle::sin_cos_turns;
use crate::draw::{Geometry, GeometryError, Grouped, Vertices};

/// The most triangles in one primitive.
pub(crate) const MAX_TRIANGLES: u32 = 1 << 23;

/// Why numbers do not describe a shape.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PrimitiveError {
    /// A length is negative or not finite.
    #[error("{0} must be finite and not negative")]
    Length(&'static str),
    /// A count is less than the second field.
    #[error("{0} must be at least {1}")]
    TooFew(&'static str, u32),
    /// There would be more triangles than a primitive may have.
    #[error("a primitive may have at most {} triangles", Grouped(MAX_TRIANGLES.into()))]
    TooMany,
    /// The lengths add up to more than can be stored.
    #[error(transparent)]
    Geometry(#[from] GeometryError),
}

type Built = Result<Geometry, PrimitiveError>;

/// A box of 12 triangles and 24 vertices. Each face shows the whole texture. The faces come in
/// the order +z, -z, +x, -x, +y, -y.
pub fn cube(size: Vec3) -> Built {
    check_lengths("size", &size.to_array())?;
    let [x, y, z] = Vec3::AXES;
    let mut shape = Shape::default();
    for (normal, up) in [(z, y), (-z, y), (x, y), (-x, y), (y, -z), (-y, z)] {
        shape.grid(1, 1, |u, v| {
            let across = up.cross(normal) * (u as f32 - 0.5) + up * (0.5 - v as f32);
            ((normal * 0.5 + across) * size, normal)
        });
    }
    shape.finish()
}

/// A floor that faces +y and spans `size` in x and z, with two triangles in each of its cells.
pub fn plane(size: Vec2, [columns, rows]: [u32; 2]) -> Built {
    check_lengths("size", &size.to_array())?;
    check_counts([("subdivisions", columns, 1), ("subdivisions", rows, 1)])?;
    let mut shape = Shape::default();
    shape.grid(columns, rows, |u, v| {
        (Vec3::new((u - 0.5) as f32 * size.x, 0.0, (v - 0.5) as f32 * size.y), Vec3::Y)
    });
    shape.finish()
}

/// A [`plane`] of exactly this many triangles. Its cells form a near square, whose last row may
/// stop short.
pub fn plane_of(size: Vec2, triangles: u32) -> Built {
    if triangles == 0 {
        return Err(PrimitiveError::TooFew("triangles", 1));
    }
    let cells = triangles.div_ceil(2);
    let columns = (cells - 1).isqrt() + 1;
    let Geometry { mut vertices, triangles: mut all, .. } =
        plane(size, [columns, cells.div_ceil(columns)])?;
    all.truncate(triangles as usize);
    let used = all.as_flattened().iter().max().map_or(0, |&last| last as usize + 1);
    vertices.positions.truncate(used);
    vertices.normals.truncate(used);
    vertices.uvs.truncate(used);
    Ok(Geometry::new(vertices, all)?)
}

/// A sphere of `segments` around the y axis and `rings` from pole to pole, in
/// `2 segments (rings - 1)` triangles.
pub fn sphere(radius: f32, segments: u32, rings: u32) -> Built {
    check_lengths("radius", &[radius])?;
    check_counts([("segments", segments, 3), ("rings", rings, 2)])?;
    let mut shape = Shape::default();
    shape.grid(segments, rings, |u, v| {
        let (out, up) = sin_cos_turns(v / 2.0);
        let normal = outward(u) * out as f32 + Vec3::Y * up as f32;
        (normal * radius, normal)
    });
    // At a pole, one triangle of each cell has no area.
    let (row, last_row) = (2 * segments, 2 * segments * (rings - 1));
    let flat = |at: u32| if at % 2 == 1 { at < row } else { at >= last_row };
    let mut indices = 0..;
    shape.triangles.retain(|_| !indices.next().is_some_and(flat));
    shape.finish()
}

/// A closed cylinder along the y axis, in `4 segments` triangles.
pub fn cylinder(radius: f32, height: f32, segments: u32) -> Built {
    check_lengths("radius", &[radius])?;
    check_lengths("height", &[height])?;
    check_counts([("segments", segments, 3), ("rows", 2, 2)])?;
    let mut shape = Shape::default();
    shape.grid(segments, 1, |u, v| {
        (outward(u) * radius + Vec3::Y * ((0.5 - v) as f32 * height), outward(u))
    });
    for side in [1.0, -1.0] {
        let (normal, hub) = (Vec3::Y * side, shape.vertices.positions.len() as u32);
        shape.vertex(normal * (height / 2.0), normal, [0.5, 0.5]);
        for step in 0..segments {
            let out = outward(f64::from(step) / f64::from(segments));
            let uv = [0.5 + out.x / 2.0, 0.5 + side * out.z / 2.0];
            shape.vertex(out * radius + normal * (height / 2.0), normal, uv);
            let (this, next) = (hub + 1 + step, hub + 1 + (step + 1) % segments);
            shape.triangles.push(if side > 0.0 { [hub, this, next] } else { [hub, next, this] });
        }
    }
    shape.finish()
}

/// A ring around the y axis, in `2 segments sides` triangles. `radius` reaches the middle of the
/// tube.
pub fn torus(radius: f32, tube_radius: f32, segments: u32, sides: u32) -> Built {
    check_lengths("radius", &[radius, tube_radius])?;
    check_counts([("segments", segments, 3), ("sides", sides, 3)])?;
    let mut shape = Shape::default();
    shape.grid(segments, sides, |u, v| {
        let (out, up) = sin_cos_turns(v);
        let normal = outward(u) * out as f32 + Vec3::Y * up as f32;
        (outward(u) * radius + normal * tube_radius, normal)
    });
    shape.finish()
}

/// The level direction a share of the way round the y axis. The seam is at the back.
fn outward(turns: f64) -> Vec3 {
    let (sin, cos) = sin_cos_turns(turns);
    Vec3::new(-sin as f32, 0.0, -cos as f32)
}

fn check_lengths(what: &'static str, lengths: &[f32]) -> Result<(), PrimitiveError> {
    let usable = lengths.iter().all(|length| length.is_finite() && *length >= 0.0);
    usable.then_some(()).ok_or(PrimitiveError::Length(what))
}

/// Checks the two sides of a grid, each given as a name, a count and the least that makes sense.
fn check_counts(sides: [(&'static str, u32, u32); 2]) -> Result<(), PrimitiveError> {
    if let Some(&(what, _, least)) = sides.iter().find(|(_, count, least)| count < least) {
        return Err(PrimitiveError::TooFew(what, least));
    }
    let cells = u64::from(sides[0].1) * u64::from(sides[1].1);
    (cells <= u64::from(MAX_TRIANGLES / 2)).then_some(()).ok_or(PrimitiveError::TooMany)
}

#[derive(Default)]
struct Shape {
    vertices: Vertices,
    triangles: Vec<[u32; 3]>,
}

impl Shape {
    fn vertex(&mut self, position: Vec3, normal: Vec3, uv: [f32; 2]) {
        self.vertices.positions.push(position.into());
        self.vertices.normals.push(normal.into());
        self.vertices.uvs.push(uv);
    }

    /// Adds a sheet whose position and normal are `surface(u, v)`. Seen from the front, u runs to
    /// the right and v down.
    fn grid(&mut self, columns: u32, rows: u32, surface: impl Fn(f64, f64) -> (Vec3, Vec3)) {
        let base = self.vertices.positions.len() as u32;
        for row in 0..=rows {
            for column in 0..=columns {
                let u = f64::from(column) / f64::from(columns);
                let v = f64::from(row) / f64::from(rows);
                let (position, normal) = surface(u, v);
                self.vertex(position, normal, [u as f32, v as f32]);
                if row < rows && column < columns {
                    let top = base + row * (columns + 1) + column;
                    let bottom = top + columns + 1;
                    self.triangles.extend([[top, bottom, bottom + 1], [top, bottom + 1, top + 1]]);
                }
            }
        }
    }

    fn finish(self) -> Built {
        Ok(Geometry::new(self.vertices, self.triangles)?)
    }
}
