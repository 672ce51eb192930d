//! Vertices and triangles, checked once and then shared.

use alloc::vec::Vec;

use glam::{Affine3, Vec3};

use super::Name;

/// Vertex attributes, one array each. All but `positions` may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vertices {
    /// Positions in the mesh's own space.
    pub positions: Vec<[f32; 3]>,
    /// Normals of any length. Without them, each triangle is lit by its own plane.
    pub normals: Vec<[f32; 3]>,
    /// Texture coordinates, with (0, 0) at the image's top left corner. Zero when absent.
    pub uvs: Vec<[f32; 2]>,
    /// Colours in the working space. White when absent.
    pub colors: Vec<[f32; 4]>,
}

impl From<Vec<[f32; 3]>> for Vertices {
    fn from(positions: Vec<[f32; 3]>) -> Self {
        Self { positions, ..Self::default() }
    }
}

/// Why vertices and triangles do not make a [`Geometry`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GeometryError {
    /// An attribute is neither absent nor given for every vertex.
    #[error("there are {positions} positions but {found} {attribute}")]
    #[non_exhaustive]
    Length {
        /// The attribute's name.
        attribute: &'static str,
        /// How many values it has.
        found: usize,
        /// How many it needs.
        positions: usize,
    },
    /// A value is infinite or not a number.
    #[error("vertex {vertex} has {attribute} that are not finite")]
    #[non_exhaustive]
    NotFinite {
        /// The attribute's name.
        attribute: &'static str,
        /// The first such vertex.
        vertex: usize,
    },
    /// A triangle names a vertex that does not exist.
    #[error("triangle {triangle} uses vertex {index}, but there are only {positions} vertices")]
    #[non_exhaustive]
    Index {
        /// The first such triangle.
        triangle: usize,
        /// The vertex that it names.
        index: u32,
        /// How many vertices there are.
        positions: usize,
    },
}

/// What a geometry's index triples draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Topology {
    /// Triangles.
    #[default]
    Triangles,
    /// Lines one pixel wide. The line from a to b is stored as `[a, b, b]`.
    Lines,
    /// Points one pixel wide. The point at a is stored as `[a, a, a]`.
    Points,
}

/// Indexed triangles, lines or points, all of which count and are picked as triangles. Every value is finite and every index is in range.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Geometry {
    pub(crate) vertices: Vertices,
    pub(crate) triangles: Vec<[u32; 3]>,
    pub(crate) topology: Topology,
    /// One for each vertex, or none.
    pub(crate) tangents: Vec<[f32; 4]>,
    /// Sets 1 and up, each with one entry for each vertex, or none.
    pub(crate) more_uvs: Vec<Vec<[f32; 2]>>,
    pub(crate) bounds: Bounds,
    /// For merged geometry, where its triangles came from, in ascending order of `start`.
    /// Triangles before the first entry belong to the item that draws them.
    pub(crate) origins: Vec<Origin>,
}

/// The source of a stretch of merged triangles, which lasts until the next one starts.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Origin {
    /// The stretch's first triangle in the merged geometry.
    pub start: u32,
    pub object: Name,
    pub mesh: Name,
    pub instance: Option<u32>,
    /// That triangle's index in the source mesh.
    pub first_triangle: u32,
}

impl Geometry {
    /// Checks `vertices` and `triangles`. Front faces are counter-clockwise.
    pub fn new(
        vertices: impl Into<Vertices>,
        triangles: Vec<[u32; 3]>,
    ) -> Result<Self, GeometryError> {
        let vertices = vertices.into();
        let positions = vertices.positions.len();
        check_attribute("positions", &vertices.positions, positions)?;
        check_attribute("normals", &vertices.normals, positions)?;
        check_attribute("uvs", &vertices.uvs, positions)?;
        check_attribute("colors", &vertices.colors, positions)?;
        for (triangle, corners) in triangles.iter().enumerate() {
            if let Some(&index) = corners.iter().find(|&&index| index as usize >= positions) {
                return Err(GeometryError::Index { triangle, index, positions });
            }
        }
        let bounds = Bounds::around(vertices.positions.iter().map(|&p| Vec3::from(p)));
        Ok(Self { vertices, triangles, bounds, ..Self::default() })
    }

    /// Checks `vertices` and the two ends of each line.
    pub fn lines(vertices: impl Into<Vertices>, lines: &[[u32; 2]]) -> Result<Self, GeometryError> {
        let triples = lines.iter().map(|&[from, to]| [from, to, to]).collect();
        Ok(Self { topology: Topology::Lines, ..Self::new(vertices, triples)? })
    }

    /// Checks `vertices` and the vertex of each point.
    pub fn points(vertices: impl Into<Vertices>, points: &[u32]) -> Result<Self, GeometryError> {
        let triples = points.iter().map(|&at| [at; 3]).collect();
        Ok(Self { topology: Topology::Points, ..Self::new(vertices, triples)? })
    }

    /// Gives each vertex a tangent for normal maps, as in glTF: w is 1 or -1, and the bitangent is
    /// the normal crossed with x, y and z, times w.
    pub fn with_tangents(self, tangents: Vec<[f32; 4]>) -> Result<Self, GeometryError> {
        check_attribute("tangents", &tangents, self.vertices.positions.len())?;
        Ok(Self { tangents, ..self })
    }

    /// Adds the next set of texture coordinates. The first to be added is set 1.
    pub fn with_uv_set(mut self, uvs: Vec<[f32; 2]>) -> Result<Self, GeometryError> {
        check_attribute("uvs", &uvs, self.vertices.positions.len())?;
        self.more_uvs.push(uvs);
        Ok(self)
    }

    /// What the index triples draw.
    pub fn topology(&self) -> Topology {
        self.topology
    }

    /// Each vertex's tangent. Without them, a normal map uses each triangle's own.
    pub fn tangents(&self) -> &[[f32; 4]] {
        &self.tangents
    }

    /// How many sets of texture coordinates there are, counting [`Vertices::uvs`].
    pub fn uv_sets(&self) -> usize {
        1 + self.more_uvs.len()
    }

    /// A set of texture coordinates, where set 0 is [`Vertices::uvs`]. An absent set is empty, and
    /// samples as zero.
    pub fn uv_set(&self, set: u8) -> &[[f32; 2]] {
        match set.checked_sub(1) {
            None => &self.vertices.uvs,
            Some(more) => self.more_uvs.get(usize::from(more)).map_or(&[], Vec::as_slice),
        }
    }

    /// The vertex attributes.
    pub fn vertices(&self) -> &Vertices {
        &self.vertices
    }

    /// Three vertex indices for each triangle.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The box around all positions.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The bytes that vertices and triangles take.
    pub fn bytes(&self) -> usize {
        let Vertices { positions, normals, uvs, colors } = &self.vertices;
        size_of_val(&positions[..])
            + size_of_val(&normals[..])
            + size_of_val(&uvs[..])
            + size_of_val(&colors[..])
            + size_of_val(&self.tangents[..])
            + self.more_uvs.iter().map(|set| size_of_val(&set[..])).sum::<usize>()
            + size_of_val(&self.triangles[..])
    }
}

fn check_attribute<const N: usize>(
    attribute: &'static str,
    values: &[[f32; N]],
    positions: usize,
) -> Result<(), GeometryError> {
    if !values.is_empty() && values.len() != positions {
        return Err(GeometryError::Length { attribute, found: values.len(), positions });
    }
    match values.iter().position(|value| !value.iter().all(|x| x.is_finite())) {
        Some(vertex) => Err(GeometryError::NotFinite { attribute, vertex }),
        None => Ok(()),
    }
}

/// An axis-aligned box, which may be empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Bounds {
    /// The box around nothing.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub(crate) fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, p| all.union(Self { min: p, max: p }))
    }

    /// Whether the box holds no point.
    pub fn is_empty(self) -> bool {
        self.min.x > self.max.x
    }

    /// The middle of the box, or the origin for an empty one.
    pub fn center(self) -> Vec3 {
        if self.is_empty() { Vec3::ZERO } else { self.min * 0.5 + self.max * 0.5 }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The box around this one's transformed corners.
    pub(crate) fn transformed(self, transform: &Affine3) -> Self {
        if self.is_empty() {
            return self;
        }
        let center = transform.transform_point3(self.center());
        let reach = transform.matrix3.abs() * (self.max * 0.5 - self.min * 0.5);
        Self { min: center - reach, max: center + reach }
    }
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}
