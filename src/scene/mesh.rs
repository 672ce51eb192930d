//! Meshes: named lists of parts, which never change once they are shared.

use alloc::{collections::BTreeMap, vec::Vec};

use glam::{Affine3, Vec3};

use super::{
    cut::{Cutter, Piece},
    error::SceneError,
    limits::Counts,
    material::{Material, identity},
    span::{Extent, Span},
    transform::Turn,
};
use crate::Arc;
use crate::draw::{Bounds, Color, Geometry, Name, Topology, Vertices};

/// Geometry with one material: one draw call, unless it is over a limit.
#[derive(Clone, Debug)]
pub struct Part {
    geometry: Arc<Geometry>,
    material: Option<Arc<Material>>,
    vertex_alpha: bool,
}

impl Part {
    /// A part. Without a material it draws with [`Material::default`], and all such parts count
    /// as having the same one. Any number of parts may share a geometry.
    pub fn new(
        geometry: impl Into<Arc<Geometry>>,
        material: impl Into<Option<Arc<Material>>>,
    ) -> Self {
        let geometry = geometry.into();
        let vertex_alpha = geometry.vertices.colors.iter().any(|color| color[3] < 1.0);
        Self { geometry, material: material.into(), vertex_alpha }
    }

    /// The same geometry, still shared, with another material.
    pub fn with_material(&self, material: impl Into<Option<Arc<Material>>>) -> Self {
        Self { material: material.into(), ..self.clone() }
    }

    /// The vertices and triangles.
    pub fn geometry(&self) -> &Arc<Geometry> {
        &self.geometry
    }

    /// The material.
    pub fn material(&self) -> Option<&Arc<Material>> {
        self.material.as_ref()
    }

    pub(super) fn span(&self, piece: Piece, triangle_offset: u32) -> Span {
        let Self { geometry, material, vertex_alpha } = self.clone();
        Span { geometry, material, piece, triangle_offset, vertex_alpha }
    }
}

/// A named list of parts. In an [`Arc`] it is frozen, and any number of models and placements
/// share it. Triangle indices count through all its parts.
#[derive(Clone, Debug)]
pub struct Mesh {
    name: Name,
    pub(super) parts: Vec<Part>,
    /// One entry for each triangle, or none.
    pub(super) baked_colors: Vec<Option<Color>>,
    pub(crate) spans: Vec<Span>,
    pub(crate) extent: Extent,
}

impl Mesh {
    /// A mesh of any number of parts.
    pub fn new(name: impl Into<Name>, parts: impl IntoIterator<Item = Part>) -> Self {
        let parts: Vec<Part> = parts.into_iter().collect();
        let extent = parts.iter().fold(Extent::default(), |all, part| {
            let counts = Piece::whole(&part.geometry).counts();
            all.union(Extent::new(part.geometry.bounds, counts, part.material()))
        });
        let mut mesh =
            Self { name: name.into(), parts, baked_colors: Vec::new(), spans: Vec::new(), extent };
        mesh.spans = mesh.plain_spans().collect();
        mesh
    }

    /// A mesh of one part.
    pub fn single(
        name: impl Into<Name>,
        geometry: impl Into<Arc<Geometry>>,
        material: impl Into<Option<Arc<Material>>>,
    ) -> Self {
        Self::new(name, [Part::new(geometry, material)])
    }

    /// The same mesh under another name.
    pub fn with_name(self, name: impl Into<Name>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Gives triangles a colour of their own, with one entry for each triangle. Such a triangle
    /// draws unlit and untextured, unless a placement replaces its material.
    pub fn with_baked_colors(mut self, colors: Vec<Option<Color>>) -> Result<Self, SceneError> {
        self.check_table("baked colours", colors.len())?;
        if !colors.iter().flatten().all(|color| color.is_finite()) {
            return Err(SceneError::NotFinite { name: self.name, what: "baked colour" });
        }
        let (mut spans, mut cutter) = (Vec::new(), Cutter::default());
        for plain in self.plain_spans() {
            let own = &colors[plain.triangle_offset as usize..][..plain.piece.triangles.len()];
            let baked = own.iter().any(Option::is_some).then(|| baked_part(&plain, own));
            let mut start = 0;
            for run in own.chunk_by(|a, b| a.is_some() == b.is_some()) {
                let triangles = start..start + run.len() as u32;
                start = triangles.end;
                let span = match (&baked, run[0]) {
                    (Some(part), Some(_)) => part.span(plain.piece.clone(), plain.triangle_offset),
                    _ => plain.clone(),
                };
                spans.push(Span { piece: cutter.measure(&span.geometry, triangles), ..span });
            }
        }
        (self.spans, self.baked_colors) = (spans, colors);
        Ok(self)
    }

    /// A copy with `transform` baked into its vertices. Normals and tangents follow, and a mirror keeps the
    /// outside outside.
    pub fn transformed(&self, transform: Affine3) -> Result<Self, SceneError> {
        if !transform.is_finite() {
            return Err(SceneError::NotFinite { name: self.name.clone(), what: "baked transform" });
        }
        let mut copies: BTreeMap<usize, Arc<Geometry>> = BTreeMap::new();
        let mut parts = self.parts.clone();
        for part in &mut parts {
            let key = identity(Some(&part.geometry));
            part.geometry = match copies.get(&key) {
                Some(copy) => copy.clone(),
                None => Arc::new(transformed(&part.geometry, transform)?),
            };
            copies.insert(key, part.geometry.clone());
        }
        let mesh = Self::new(self.name.clone(), parts);
        if self.baked_colors.is_empty() {
            return Ok(mesh);
        }
        mesh.with_baked_colors(self.baked_colors.clone())
    }

    /// The name that picks give.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// The parts, in drawing order.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The triangles and vertices of all parts.
    pub fn counts(&self) -> Counts {
        self.extent.counts
    }

    /// The box around all parts.
    pub fn bounds(&self) -> Bounds {
        self.extent.bounds
    }

    /// One span for each part that has triangles, ignoring baked colours.
    pub(super) fn plain_spans(&self) -> impl Iterator<Item = Span> {
        let drawn = self.parts.iter().filter(|part| !part.geometry.triangles.is_empty());
        drawn.scan(0_u32, |offset, part| {
            let span = part.span(Piece::whole(&part.geometry), *offset);
            *offset = offset.wrapping_add(span.piece.triangles.end);
            Some(span)
        })
    }

    /// Every geometry that the mesh keeps, some more than once.
    pub(super) fn geometries(&self) -> impl Iterator<Item = &Arc<Geometry>> {
        self.parts.iter().map(Part::geometry).chain(self.spans.iter().map(|span| &span.geometry))
    }

    pub(super) fn check_table(&self, what: &'static str, entries: usize) -> Result<(), SceneError> {
        match self.counts().triangles {
            triangles if triangles == entries as u64 => Ok(()),
            triangles => {
                Err(SceneError::TableLength { mesh: self.name.clone(), what, triangles, entries })
            }
        }
    }
}

/// The same triangles with three vertices each, so that vertex colours can carry baked ones.
fn baked_part(plain: &Span, colors: &[Option<Color>]) -> Part {
    let source = &plain.geometry;
    let corners = source.triangles.iter().flatten();
    let positions = corners.map(|&corner| source.vertices.positions[corner as usize]).collect();
    let opaque = |color: &Option<Color>| Color { a: 1.0, ..color.unwrap_or(Color::WHITE) };
    let colors = colors.iter().flat_map(|color| [opaque(color).to_array(); 3]).collect();
    let own = match source.topology {
        Topology::Triangles => [0, 1, 2],
        Topology::Lines => [0, 1, 1],
        Topology::Points => [0; 3],
    };
    let geometry = Geometry {
        vertices: Vertices { positions, colors, ..Vertices::default() },
        triangles: (0..plain.piece.triangles.end)
            .map(|t| own.map(|corner| 3 * t + corner))
            .collect(),
        topology: source.topology,
        bounds: source.bounds,
        ..Geometry::default()
    };
    let Material { cull, sort, billboard, fogless, visible, .. } =
        plain.material.as_deref().cloned().unwrap_or_default();
    let unlit = Material::unlit("baked colours", Color::WHITE);
    Part::new(geometry, Arc::new(Material { cull, sort, billboard, fogless, visible, ..unlit }))
}

fn transformed(geometry: &Geometry, transform: Affine3) -> Result<Geometry, SceneError> {
    let turn = Turn::of(transform.matrix3.as_dmat3());
    let mut vertices = geometry.vertices.clone();
    for position in &mut vertices.positions {
        *position = transform.transform_point3(Vec3::from(*position)).into();
    }
    for normal in &mut vertices.normals {
        *normal = turn.normal(*normal);
    }
    let triangles = geometry.triangles.iter().map(|&corners| turn.corners(corners)).collect();
    let tangents = geometry.tangents.iter().map(|&tangent| turn.tangent(tangent)).collect();
    let (topology, more_uvs) = (geometry.topology, geometry.more_uvs.clone());
    Ok(Geometry { topology, tangents, more_uvs, ..Geometry::new(vertices, triangles)? })
}
