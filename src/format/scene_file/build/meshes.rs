//! Meshes and their parts.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::budget::{Cost, geometry_bytes, shape_bytes};
use super::builder::{Builder, NamedBy};
use super::topology::lines_or_points;
use crate::draw::{Geometry, GeometryError, Topology, Vertices};
use crate::format::model::load_mesh;
use crate::format::scene_file::json::{At, Offset, OrFault, Result};
use crate::format::scene_file::spec::include::Pose;
use crate::format::scene_file::spec::mesh::{self, Source, Triangles};
use crate::format::scene_file::spec::value::{Color, Ref};
use crate::scene::{Counts, Material, Mesh, Part, primitive};

const MAX_UV_SET: usize = 15;

impl Builder<'_> {
    pub fn define_mesh(&mut self, name: &Ref, spec: &mesh::Mesh) -> Result<()> {
        let mut mesh = Mesh::new(name.as_str(), self.parts(spec, None)?);
        if let Some(colors) = &spec.baked_colors {
            let triangles = colors.len() as u64;
            self.spend_geometry(Counts { triangles, vertices: 3 * triangles }, colors.at)?;
            let baked = colors.iter().map(|color| color.map(|color| color.in_space(self.space())));
            mesh = mesh.with_baked_colors(baked.collect()).or_fault(colors.at)?;
        }
        self.library.meshes.insert(name, Arc::new(mesh))
    }

    pub fn spend_geometry(&mut self, counts: Counts, at: Offset) -> Result<()> {
        self.budget.spend(Cost::Bytes, geometry_bytes(counts), at)
    }

    /// Vertex colours in the working space.
    pub fn vertex_colors(&self, colors: &[Color]) -> Vec<[f32; 4]> {
        colors.iter().map(|color| color.in_space(self.space()).to_array()).collect()
    }

    /// The reader's limit on nesting bounds the recursion.
    fn parts(&mut self, spec: &mesh::Mesh, outer: Option<&Arc<Material>>) -> Result<Vec<Part>> {
        let material = self.library.materials.optional(&spec.material)?.or_else(|| outer.cloned());
        check_keys(spec)?;
        let mut parts = match &spec.source {
            Some(Source::Parts(specs)) => {
                let mut parts = Vec::new();
                for part in specs {
                    if let Some(colors) = &part.baked_colors {
                        return colors.at.fail("`baked_colors` goes on the mesh, not on a part");
                    }
                    parts.append(&mut self.parts(part, material.as_ref())?);
                }
                parts
            }
            Some(Source::File(file)) => self.model_file(file, &spec.pose)?.parts().to_vec(),
            Some(Source::Mesh(name)) => self.library.meshes.get(name)?.parts().to_vec(),
            _ => vec![Part::new(self.geometry(spec)?, None)],
        };
        if let Some(material) = &material
            && !matches!(spec.source, Some(Source::Parts(_)))
        {
            for part in &mut parts {
                *part = self.dressed(part, material, spec.at)?;
            }
        }
        self.budget.spend_parts(parts.len() as u64, spec.at)?;
        let Some(bake) = &spec.bake else { return Ok(parts) };
        let mesh = Mesh::new("bake", parts);
        self.budget.spend(Cost::Bytes, stored_bytes(&mesh), bake.at)?;
        let transform = bake.transform(bake.pose(), self.terms)?;
        let baked = mesh.transformed(transform.matrix()).or_fault(bake.at)?;
        Ok(baked.parts().to_vec())
    }

    fn model_file(&mut self, file: &Ref, pose: &Pose) -> Result<Arc<Mesh>> {
        let (path, options) = (self.path(file)?, self.options_for(pose));
        let mut poses = self.library.model_files.get(&path).into_iter().flatten();
        if let Some((_, mesh)) = poses.find(|(pose, _)| *pose == options.overrides) {
            return Ok(mesh.clone());
        }
        let (mesh, warnings) = load_mesh(&path, self.space(), &options).named_by(file)?;
        self.budget.spend(Cost::Bytes, stored_bytes(&mesh), file.at)?;
        self.spend_textures_of(&mesh, file.at)?;
        self.warnings.pass_on(warnings);
        let mesh = Arc::new(mesh);
        self.library.model_files.entry(path).or_default().push((options.overrides, mesh.clone()));
        Ok(mesh)
    }

    /// A shape or the file's own vertices, with the attributes that are given beside it.
    fn geometry(&mut self, spec: &mesh::Mesh) -> Result<Geometry> {
        let terms = self.terms;
        let (mut vertices, (topology, triangles)) = match &spec.source {
            Some(Source::Positions(positions)) => {
                let triples = match lines_or_points(spec, positions.len() as u32)? {
                    Some(triples) => triples,
                    None => {
                        let given = indices(&spec.triangles, positions)?.into_iter();
                        (Topology::Triangles, given.map(|own| terms.triangle(own)).collect())
                    }
                };
                let (vertices, triangles) = (positions.len() as u64, triples.1.len() as u64);
                self.spend_geometry(Counts { triangles, vertices }, spec.at)?;
                let positions = positions.iter().map(|&position| terms.vector(position).to_array());
                (positions.collect::<Vec<_>>().into(), triples)
            }
            _ => {
                let Geometry { vertices, triangles, .. } = self.shape(spec)?;
                (vertices, (Topology::Triangles, triangles))
            }
        };
        let count = vertices.positions.len();
        if let Some(normals) = &spec.normals {
            let normal = |own: &[f32; 3]| terms.vector(own.map(|x| terms.fraction(x))).to_array();
            vertices.normals = one_each(normals, count)?.iter().map(normal).collect();
        }
        if let Some(uvs) = &spec.uvs {
            let uv = |own: &[f32; 2]| own.map(|x| terms.fraction(x));
            vertices.uvs = one_each(uvs, count)?.iter().map(uv).collect();
        }
        if let Some(colors) = &spec.colors {
            vertices.colors = self.vertex_colors(one_each(colors, count)?);
        }
        if spec.uv_scale.is_some() || spec.uv_offset.is_some() {
            let scale = spec.uv_scale.map_or(Vec2::ONE, |scale| scale.0.into());
            let offset = spec.uv_offset.map_or(Vec2::ZERO, |offset| offset.value.into());
            for uv in &mut vertices.uvs {
                *uv = (Vec2::from(*uv) * scale + offset).into();
            }
        }
        let mut geometry = checked_geometry(vertices, triangles, &spec.triangles, spec.at)?;
        geometry.topology = topology;
        if let Some(tangents) = &spec.tangents {
            let handedness = if terms.is_jet() { -1.0 } else { 1.0 };
            let tangent =
                |&[x, y, z, w]: &[f32; 4]| [x, y, terms.vector([x, y, z]).z, w * handedness];
            let all = one_each(tangents, count)?.iter().map(tangent).collect();
            geometry = geometry.with_tangents(all).or_fault(tangents.at)?;
        }
        for (set, uvs) in (1..).zip(spec.more_uvs.iter().flat_map(|sets| sets.iter())) {
            if set > MAX_UV_SET {
                return uvs
                    .at
                    .over_limit(format_args!("`more_uvs` holds at most {MAX_UV_SET} sets"));
            }
            geometry = geometry.with_uv_set(one_each(uvs, count)?.to_vec()).or_fault(uvs.at)?;
        }
        Ok(geometry)
    }

    fn shape(&mut self, spec: &mesh::Mesh) -> Result<Geometry> {
        self.budget.spend(Cost::Bytes, shape_bytes(shape_counts(spec)), spec.at)?;
        match &spec.source {
            Some(Source::Cube(cube)) => {
                primitive::cube(Vec3::from(cube.size.0.map(|side| side.0))).or_fault(cube.at)
            }
            Some(Source::Sphere(ball)) => {
                primitive::sphere(ball.radius.0, ball.segments, ball.rings).or_fault(ball.at)
            }
            Some(Source::Plane(plane)) => {
                let (size, cells) = (plane.size.0.map(|side| side.0), plane.subdivisions.0);
                primitive::plane(size.into(), cells).or_fault(plane.at)
            }
            Some(Source::Cylinder(can)) => {
                primitive::cylinder(can.radius.0, can.height.0, can.segments).or_fault(can.at)
            }
            Some(Source::Torus(ring)) => {
                primitive::torus(ring.radius.0, ring.tube_radius.0, ring.segments, ring.sides)
                    .or_fault(ring.at)
            }
            Some(Source::Quad(spec)) => quad(spec.size.0.map(|side| side.0)).or_fault(spec.at),
            Some(Source::Mosaic(mosaic)) => mosaic.geometry(),
            _ => spec.at.fail("the mesh has no geometry"),
        }
    }
}

/// About what a mesh's shape makes. Other sources make nothing.
pub fn shape_counts(spec: &mesh::Mesh) -> Counts {
    let cells = |across: u32, down: u32| {
        let cells = u64::from(across) * u64::from(down);
        // A primitive refuses a size that is over its own limit, so that much is all it can cost.
        let cells = cells.min(primitive::MAX_TRIANGLES.into());
        Counts { triangles: 2 * cells, vertices: cells }
    };
    match &spec.source {
        Some(Source::Cube(_)) => Counts { triangles: 12, vertices: 24 },
        Some(Source::Quad(_)) => Counts { triangles: 2, vertices: 4 },
        Some(Source::Sphere(ball)) => cells(ball.segments, ball.rings.saturating_sub(1)),
        Some(Source::Plane(plane)) => cells(plane.subdivisions.0[0], plane.subdivisions.0[1]),
        Some(Source::Cylinder(can)) => {
            cells(can.segments, 2) + Counts { triangles: 0, ..cells(can.segments, 2) }
        }
        Some(Source::Torus(ring)) => cells(ring.segments, ring.sides),
        Some(Source::Mosaic(mosaic)) => {
            let (triangles, vertices) = mosaic.counts().unwrap_or_default();
            Counts { triangles: triangles.into(), vertices: vertices.into() }
        }
        _ => Counts::default(),
    }
}

/// The bytes of a mesh's geometry, as if no two of its parts shared any.
fn stored_bytes(mesh: &Mesh) -> u64 {
    mesh.parts().iter().map(|part| part.geometry().bytes() as u64).sum()
}

/// Refuses keys that the mesh's source would ignore.
fn check_keys(spec: &mesh::Mesh) -> Result<()> {
    if let Some(at) = spec.pose.first_key()
        && !matches!(spec.source, Some(Source::File(_)))
    {
        return at.fail("this key goes with a `file`");
    }
    let indices = [
        spec.triangles.as_ref().map(|triangles| ("triangles", triangles.at)),
        spec.lines.as_ref().map(|lines| ("lines", lines.at)),
        spec.points.as_ref().map(|points| ("points", points.at)),
    ];
    let mut indices = indices.into_iter().flatten();
    if let Some((key, at)) = indices.next() {
        if !matches!(spec.source, Some(Source::Positions(_))) {
            return at.fail(format_args!("`{key}` goes with `positions`"));
        }
        if let Some((other, at)) = indices.next() {
            return at.fail(format_args!("`{other}` and `{key}` exclude each other"));
        }
    }
    let attributes = [
        spec.normals.as_ref().map(|normals| normals.at),
        spec.uvs.as_ref().map(|uvs| uvs.at),
        spec.colors.as_ref().map(|colors| colors.at),
        spec.more_uvs.as_ref().map(|sets| sets.at),
        spec.tangents.as_ref().map(|tangents| tangents.at),
        spec.uv_scale.map(|scale| scale.at),
        spec.uv_offset.map(|offset| offset.at),
    ];
    match (&spec.source, attributes.into_iter().flatten().next()) {
        (Some(Source::Parts(_) | Source::File(_) | Source::Mesh(_)), Some(at)) => {
            at.fail("vertex attributes go with `positions` or a shape")
        }
        _ => Ok(()),
    }
}

fn quad([width, height]: [f32; 2]) -> std::result::Result<Geometry, GeometryError> {
    let uvs = vec![[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
    let positions = uvs.iter().map(|[u, v]| [(u - 0.5) * width, (0.5 - v) * height, 0.0]).collect();
    let vertices = Vertices { positions, normals: vec![[0.0, 0.0, 1.0]; 4], uvs, colors: vec![] };
    Geometry::new(vertices, vec![[0, 1, 2], [0, 2, 3]])
}

/// An attribute's values, if there is one for each vertex or none at all.
pub fn one_each<T>(values: &At<Vec<T>>, vertices: usize) -> Result<&[T]> {
    match values.len() {
        found if found == vertices || found == 0 => Ok(values),
        found => values
            .at
            .fail(format_args!("expected one for each of {vertices} vertices, found {found}")),
    }
}

/// The triangles that are given, or else the positions in threes.
pub fn indices<T>(given: &Triangles, positions: &At<Vec<T>>) -> Result<Vec<[u32; 3]>> {
    match (given, positions.len() as u32) {
        (Some(triangles), _) => Ok(triangles.iter().map(|corners| corners.value).collect()),
        (None, count) if count.is_multiple_of(3) => {
            Ok((0..count).step_by(3).map(|first| [first, first + 1, first + 2]).collect())
        }
        (None, count) => positions.at.fail(format_args!(
            "without `triangles` the positions go in threes, but there are {count}"
        )),
    }
}

/// A geometry, or the fault of the very triangle that is wrong.
pub fn checked_geometry(
    vertices: Vertices,
    triangles: Vec<[u32; 3]>,
    given: &Triangles,
    at: Offset,
) -> Result<Geometry> {
    Geometry::new(vertices, triangles).map_err(|error| match (&error, given) {
        (GeometryError::Index { triangle, .. }, Some(given)) => {
            given.get(*triangle).map_or(at, |corners| corners.at).fault(error)
        }
        _ => at.fault(error),
    })
}
