//! Automatic subdivision: large triangles near the camera are cut up. Light is worked out at the
//! vertices, so that shows, and the engine's textures warp less.

use std::{array, sync::Arc};

use glam::Vec3;
use serde::Deserialize;

use crate::{
    draw::{Geometry, GeometryError, Topology},
    format::{input::LoadError, model::gltf::file::File},
    scene::{Mesh, ModelId, Part, Scene},
};

/// About what a new triangle takes, with its share of the new vertices.
type NewTriangle = [u8; 64];

/// One triangle then becomes more than the limit on decoded bytes allows.
const MOST_HALVINGS: u32 = 14;

/// The file's settings. Lengths are in each model's own space.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Subdivision {
    #[serde(rename = "t3dAutoSubdivisionLevels__")]
    bands: Vec<Band>,
    #[serde(rename = "t3dMaxAutoSubdivisionCount__")]
    most_halvings: f32,
}

/// The longest edge that a triangle may keep, within some distance of the camera.
#[derive(Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Band {
    distance: f32,
    maximum_triangle_size: f32,
}

impl Default for Band {
    fn default() -> Self {
        Self { distance: 40.0, maximum_triangle_size: 0.0 }
    }
}

impl Subdivision {
    /// Gives a model a mesh of its own, cut up for a camera at `eye`, if any triangle needs that.
    pub fn apply(
        &self,
        file: &File,
        eye: Vec3,
        id: ModelId,
        scene: &mut Scene,
    ) -> Result<(), LoadError> {
        let mesh = scene.model(id).and_then(|model| model.mesh.clone());
        let Some((mesh, world)) = mesh.zip(scene.world_transform(id).ok()) else { return Ok(()) };
        let Some(to_model) = world.matrix3.as_dmat3().try_inverse() else { return Ok(()) };
        let eye = (to_model * (eye - world.translation).as_dvec3()).as_vec3();
        let (at, mut parts) = ("t3dAutoSubdivisionLevels__", mesh.parts().to_vec());
        let mut is_cut = false;
        for part in parts.iter_mut().filter(|p| p.geometry().topology() == Topology::Triangles) {
            let geometry = part.geometry();
            file.spend::<u8>(geometry.triangles().len().saturating_mul(self.bands.len()), at)?;
            let point = |vertex: u32| Vec3::from(geometry.vertices().positions[vertex as usize]);
            let all = geometry.triangles().iter();
            let halvings: Vec<u32> = all.map(|ends| self.halvings(ends.map(point), eye)).collect();
            if halvings.iter().any(|&times| times > 0) {
                let count = halvings.iter().map(|times| 1 << (2 * times));
                file.spend::<NewTriangle>(count.fold(0, usize::saturating_add), at)?;
                file.spend::<u8>(geometry.bytes(), at)?;
                let pieces = cut(geometry, &halvings).map_err(|error| file.invalid(at, error))?;
                (*part, is_cut) = (Part::new(pieces, part.material().cloned()), true);
            }
        }
        if !is_cut {
            return Ok(());
        }
        let mesh = Arc::new(Mesh::new(mesh.name().clone(), parts));
        scene.edit(id, |model| model.mesh = Some(mesh)).map_err(|error| file.invalid(at, error))
    }

    /// How often a triangle's edges are halved, by the narrowest band that reaches it.
    fn halvings(&self, [a, b, c]: [Vec3; 3], eye: Vec3) -> u32 {
        let distance = distance_from_origin([a - eye, b - eye, c - eye]);
        let reaching = self.bands.iter().filter(|band| distance < band.distance);
        let Some(band) = reaching.min_by(|x, y| x.distance.total_cmp(&y.distance)) else {
            return 0;
        };
        let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
        let most = (self.most_halvings as u32).min(MOST_HALVINGS);
        let fits = |&times: &u32| longest / (1 << times) as f32 <= band.maximum_triangle_size;
        (0..most).find(fits).unwrap_or(most)
    }
}

/// To the triangle's nearest point.
fn distance_from_origin([a, b, c]: [Vec3; 3]) -> f32 {
    let (edges, normal) = ([(a, b), (b, c), (c, a)], (b - a).cross(c - a).normalize_or_zero());
    if edges.iter().all(|(from, to)| from.cross(*to).dot(normal) > 0.0) {
        return a.dot(normal).abs();
    }
    let to_edge = |(from, to): (Vec3, Vec3)| {
        let along = to - from;
        let share = -from.dot(along) / along.length_squared().max(f32::MIN_POSITIVE);
        (from + along * share.clamp(0.0, 1.0)).length()
    };
    edges.into_iter().map(to_edge).fold(f32::INFINITY, f32::min)
}

/// Quarters each triangle as often as `halvings` says. A level's geometry has no other attributes.
fn cut(geometry: &Geometry, halvings: &[u32]) -> Result<Geometry, GeometryError> {
    let (mut vertices, mut triangles) = (geometry.vertices().clone(), Vec::new());
    let mut midpoint = |ends: [u32; 2]| {
        push_mean(&mut vertices.positions, ends);
        push_mean(&mut vertices.normals, ends);
        push_mean(&mut vertices.uvs, ends);
        push_mean(&mut vertices.colors, ends);
        vertices.positions.len() as u32 - 1
    };
    let mut pending: Vec<_> =
        geometry.triangles().iter().copied().zip(halvings.iter().copied()).rev().collect();
    while let Some(([a, b, c], times)) = pending.pop() {
        let Some(times) = times.checked_sub(1) else {
            triangles.push([a, b, c]);
            continue;
        };
        let [ab, bc, ca] = [[a, b], [b, c], [c, a]].map(&mut midpoint);
        pending.extend([[ab, bc, ca], [ca, bc, c], [ab, b, bc], [a, ab, ca]].map(|t| (t, times)));
    }
    Geometry::new(vertices, triangles)
}

/// Does nothing to an attribute that the geometry lacks.
fn push_mean<const N: usize>(values: &mut Vec<[f32; N]>, [from, to]: [u32; 2]) {
    if let (Some(&from), Some(&to)) = (values.get(from as usize), values.get(to as usize)) {
        values.push(array::from_fn(|lane| from[lane].midpoint(to[lane])));
    }
}
