//! Faces, which index each attribute separately, as geometry with one index a vertex.

use std::{collections::BTreeMap, path::Path};

use glam::{DVec3, Vec3};

use super::{
    parse::{Corner, Element, Face, Obj},
    polygon,
};
use crate::{
    draw::{Geometry, Vertices},
    format::input::{LoadError, Place},
};

/// Where a vertex's normal comes from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Normal {
    /// Nowhere: the whole part is flat.
    None,
    /// The file's list.
    Given(u32),
    /// The faces of this smoothing group that meet at the position.
    Smooth(u32),
    /// This face of the part.
    Face(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Vertex {
    position: u32,
    uv: Option<u32>,
    normal: Normal,
}

/// The sum of face normals, weighted by area, by position and smoothing group. It spans the whole
/// file, so that a change of material leaves no crease.
pub(super) struct SmoothNormals(BTreeMap<(u32, u32), Vec3>);

/// Checks every index, and sums the normals that the file leaves to be computed.
pub(super) fn prepare(file: &Path, obj: &Obj) -> Result<SmoothNormals, LoadError> {
    let (mut sums, mut points) = (BTreeMap::<_, DVec3>::new(), Vec::new());
    for face in obj.parts.values().flatten() {
        let corners = &obj.corners[face.corners.clone()];
        for corner in corners {
            let check = |index: Option<u32>, count: usize, what: &str| match index {
                Some(index) if index as usize >= count => {
                    let cause = format!("there is no {what} {}: the file has {count}", index + 1);
                    Err(LoadError::invalid(file, cause).at(Place::line(face.line)))
                }
                _ => Ok(()),
            };
            check(Some(corner.position), obj.positions.len(), "vertex")?;
            check(corner.uv, obj.uvs.len(), "texture coordinate")?;
            check(corner.normal, obj.normals.len(), "normal")?;
        }
        if face.smoothing_group != 0 && corners.iter().any(|corner| corner.normal.is_none()) {
            let normal = polygon::normal(outline(obj, face, &mut points));
            for corner in corners {
                *sums.entry((corner.position, face.smoothing_group)).or_default() += normal;
            }
        }
    }
    Ok(SmoothNormals(sums.into_iter().map(|(key, sum)| (key, unit(sum))).collect()))
}

fn unit(normal: DVec3) -> Vec3 {
    normal.normalize_or_zero().as_vec3()
}

fn outline<'a>(obj: &Obj, face: &Face, points: &'a mut Vec<DVec3>) -> &'a [DVec3] {
    let point = |corner: &Corner| Vec3::from(obj.positions[corner.position as usize]).as_dvec3();
    points.clear();
    points.extend(obj.corners[face.corners.clone()].iter().map(point));
    points
}

/// One part's geometry. `place_uv` applies its texture's offset and scale.
pub(super) fn build(
    file: &Path,
    obj: &Obj,
    smooth: &SmoothNormals,
    (element, faces): (Element, &[Face]),
    place_uv: impl Fn([f32; 2]) -> [f32; 2],
) -> Result<Geometry, LoadError> {
    let (vertices, indices) = weld(obj, smooth, element, faces);
    let (mut triangles, mut face_normals) = (Vec::new(), Vec::new());
    let (mut points, mut cut, mut first) = (Vec::new(), Vec::new(), 0);
    for face in faces.iter().filter(|_| element == Element::Polygon) {
        let points = outline(obj, face, &mut points);
        polygon::triangulate(points, &mut cut);
        triangles.extend(cut.iter().map(|corners| corners.map(|corner| indices[first + corner])));
        face_normals.push(unit(polygon::normal(points)));
        first += points.len();
    }
    let normal = |vertex: &Vertex| match vertex.normal {
        Normal::None => None,
        Normal::Given(index) => Some(obj.normals[index as usize]),
        Normal::Smooth(group) => Some(smooth.0[&(vertex.position, group)].into()),
        Normal::Face(face) => Some(face_normals[face as usize].into()),
    };
    let uv = |vertex: &Vertex| place_uv(vertex.uv.map_or([0.0; 2], |uv| obj.uvs[uv as usize]));
    let color =
        |vertex: &Vertex| obj.colors.get(vertex.position as usize)?.map(|[r, g, b]| [r, g, b, 1.0]);
    let mut attributes = Vertices {
        positions: vertices.iter().map(|vertex| obj.positions[vertex.position as usize]).collect(),
        normals: vertices.iter().filter_map(normal).collect(),
        ..Vertices::default()
    };
    if vertices.iter().any(|vertex| vertex.uv.is_some()) {
        attributes.uvs = vertices.iter().map(uv).collect();
    }
    if vertices.iter().any(|vertex| color(vertex).is_some()) {
        attributes.colors = vertices.iter().map(|v| color(v).unwrap_or([1.0; 4])).collect();
    }
    let geometry = match element {
        Element::Polygon => Geometry::new(attributes, triangles),
        Element::Polyline => Geometry::lines(attributes, &segments(faces, &indices)),
        Element::Points => Geometry::points(attributes, &indices),
    };
    geometry.map_err(|error| LoadError::invalid(file, error))
}

/// `indices` has the corners of each of `polylines` in turn.
fn segments(polylines: &[Face], mut indices: &[u32]) -> Vec<[u32; 2]> {
    let corners = polylines.iter().filter_map(|line| indices.split_off(..line.corners.len()));
    corners.flat_map(|corners| corners.windows(2).map(|ends| [ends[0], ends[1]])).collect()
}

/// The distinct vertices of `faces`, and the index among them of each corner in turn.
fn weld(
    obj: &Obj,
    smooth: &SmoothNormals,
    element: Element,
    faces: &[Face],
) -> (Vec<Vertex>, Vec<u32>) {
    let corners_of = |face: &Face| &obj.corners[face.corners.clone()];
    let is_flat = |face: &Face| {
        face.smoothing_group == 0 && corners_of(face).iter().all(|corner| corner.normal.is_none())
    };
    let all_flat = element != Element::Polygon || faces.iter().all(is_flat);
    let mut corners = Vec::new();
    for (face, number) in faces.iter().zip(0..) {
        for &Corner { position, uv, normal } in corners_of(face) {
            let normal = match (normal, face.smoothing_group) {
                _ if all_flat => Normal::None,
                (Some(index), _) => Normal::Given(index),
                (None, 0) => Normal::Face(number),
                // The two sides of a sheet cancel each other.
                (None, group) if smooth.0[&(position, group)] == Vec3::ZERO => Normal::Face(number),
                (None, group) => Normal::Smooth(group),
            };
            corners.push((Vertex { position, uv, normal }, corners.len() as u32));
        }
    }
    corners.sort_unstable();
    let (mut vertices, mut indices) = (Vec::new(), vec![0; corners.len()]);
    for (vertex, corner) in corners {
        if vertices.last() != Some(&vertex) {
            vertices.push(vertex);
        }
        indices[corner as usize] = vertices.len() as u32 - 1;
    }
    (vertices, indices)
}
