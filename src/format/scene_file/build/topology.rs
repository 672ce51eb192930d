//! Lines and points in place of triangles.

use crate::draw::Topology;
use crate::format::scene_file::json::{At, Result};
use crate::format::scene_file::spec::mesh::{Joining, Mesh};
use crate::format::scene_file::spec::value::Either;

/// A mesh's lines or points as the triples that a geometry stores, if it has either.
pub fn lines_or_points(spec: &Mesh, vertices: u32) -> Result<Option<(Topology, Vec<[u32; 3]>)>> {
    let index = |&At { value, at }: &At<u32>| match value < vertices {
        true => Ok(value),
        false => at.fail(format_args!("there is no vertex {value}: the mesh has {vertices}")),
    };
    let line = |from, to| [from, to, to];
    if let Some(lines) = &spec.lines {
        let triples = match &lines.value {
            Either::Full(ends) => {
                ends.iter().map(|[a, b]| Ok(line(index(a)?, index(b)?))).collect::<Result<_>>()?
            }
            Either::Short(order) => {
                let (starts, step) = match order.0 {
                    Joining::Pairs if !vertices.is_multiple_of(2) => {
                        return lines
                            .at
                            .fail(format_args!("{vertices} positions do not make pairs"));
                    }
                    Joining::Pairs => (vertices, 2),
                    Joining::Loop if vertices > 2 => (vertices, 1),
                    Joining::Strip | Joining::Loop => (vertices.saturating_sub(1), 1),
                };
                (0..starts).step_by(step).map(|from| line(from, (from + 1) % vertices)).collect()
            }
        };
        return Ok(Some((Topology::Lines, triples)));
    }
    let Some(points) = &spec.points else { return Ok(None) };
    let triples = match &points.value {
        Either::Short(_) => (0..vertices).map(|at| [at; 3]).collect(),
        Either::Full(chosen) => {
            chosen.iter().map(|at| Ok([index(at)?; 3])).collect::<Result<_>>()?
        }
    };
    Ok(Some((Topology::Points, triples)))
}
