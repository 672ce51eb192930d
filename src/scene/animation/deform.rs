//! Morphing and then skinning a mesh, into a new one.

use alloc::vec::Vec;

use glam::{Affine3, DMat3, Mat3, Vec3};

use super::rig::Moment;
use crate::{
    Arc,
    draw::{Geometry, GeometryError, Topology},
    scene::{Mesh, Part},
};

/// What a weight of 1 adds to each vertex. Any of the lists may be empty.
#[derive(Debug, Default)]
pub(crate) struct MorphTarget {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub tangents: Vec<[f32; 3]>,
    pub uv_sets: Vec<Vec<[f32; 2]>>,
    pub colors: Vec<[f32; 4]>,
}

/// For each vertex, four joints of a skin and their weights.
pub(crate) type Influences = Vec<[(u32, f32); 4]>;

/// How one part's vertices can move.
#[derive(Debug, Default)]
pub(crate) struct Pliable {
    pub targets: Vec<MorphTarget>,
    pub influences: Vec<Influences>,
}

/// Each joint's node, and the transform from the mesh to that node when they were bound.
pub(crate) type Skin = Arc<[(u32, Affine3)]>;

/// How one node shapes its mesh.
#[derive(Clone, Debug)]
pub(crate) struct Deformer {
    pub rest: Arc<Mesh>,
    /// One for each part. Every joint that has any weight is in `skin`.
    pub parts: Arc<[Pliable]>,
    /// The morph weights where no animation gives others.
    pub weights: Arc<[f32]>,
    pub skin: Option<Skin>,
    /// Whether the mesh is drawn under its node's transform, which a skin then has to undo.
    /// Otherwise it is drawn in the file's world.
    pub under_node: bool,
}

impl Deformer {
    /// The mesh of `node` at that moment.
    pub fn mesh(&self, node: u32, moment: &mut Moment) -> Result<Mesh, GeometryError> {
        let animated = moment.weights(node);
        let weights = animated.as_deref().unwrap_or(&self.weights);
        let joints = self.skin.as_ref().map_or_else(Vec::new, |skin| {
            let undo =
                if self.under_node { moment.world(node).inverse() } else { Affine3::IDENTITY };
            skin.iter().map(|&(joint, bind)| undo * moment.world(joint) * bind).collect()
        });
        // A mesh that its joints mirror still shows its outside.
        let mirrored = joints.iter().filter(|joint| joint.matrix3.determinant() < 0.0).count();
        let is_mirrored = mirrored * 2 > joints.len();
        let for_normals: Vec<Mat3> = joints.iter().map(normal_matrix).collect();
        let shape = |(part, pliable): (&Part, &Pliable)| {
            let mut geometry = Geometry::clone(part.geometry());
            morph(&mut geometry, &pliable.targets, weights);
            if !pliable.influences.is_empty() {
                skin(&mut geometry, &pliable.influences, &joints, &for_normals);
                if is_mirrored && geometry.topology == Topology::Triangles {
                    geometry.triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
                }
            }
            Ok(Part::new(checked(geometry)?, part.material().cloned()))
        };
        let parts: Result<Vec<Part>, GeometryError> =
            self.rest.parts().iter().zip(&*self.parts).map(shape).collect();
        Ok(Mesh::new(self.rest.name().clone(), parts?))
    }
}

fn morph(geometry: &mut Geometry, targets: &[MorphTarget], weights: &[f32]) {
    let Geometry { vertices, tangents, more_uvs, .. } = geometry;
    let mut recoloured = false;
    for (target, &weight) in targets.iter().zip(weights).filter(|&(_, &weight)| weight != 0.0) {
        add(&mut vertices.positions, &target.positions, weight);
        add(&mut vertices.normals, &target.normals, weight);
        add(tangents, &target.tangents, weight);
        add(&mut vertices.colors, &target.colors, weight);
        let uv_sets = core::iter::once(&mut vertices.uvs).chain(&mut *more_uvs);
        uv_sets.zip(&target.uv_sets).for_each(|(uvs, changes)| add(uvs, changes, weight));
        recoloured |= !target.colors.is_empty();
    }
    if recoloured {
        let channels = vertices.colors.as_flattened_mut();
        channels.iter_mut().for_each(|channel| *channel = channel.clamp(0.0, 1.0));
    }
}

fn add<const N: usize, const M: usize>(values: &mut [[f32; N]], changes: &[[f32; M]], weight: f32) {
    for (value, change) in values.iter_mut().zip(changes) {
        value.iter_mut().zip(change).for_each(|(number, change)| *number += change * weight);
    }
}

/// The inverse transpose. A joint that flattens space leaves the normals to the others.
fn normal_matrix(joint: &Affine3) -> Mat3 {
    let inverse = joint.matrix3.as_dmat3().try_inverse().unwrap_or(DMat3::ZERO);
    Some(inverse.transpose().as_mat3()).filter(Mat3::is_finite).unwrap_or(Mat3::ZERO)
}

/// Normals are blended after each joint has turned them, as engines do it.
fn skin(
    geometry: &mut Geometry,
    influences: &[Influences],
    joints: &[Affine3],
    for_normals: &[Mat3],
) {
    let Geometry { vertices, tangents, .. } = geometry;
    for (vertex, position) in vertices.positions.iter_mut().enumerate() {
        let (mut blend, mut turn, mut total) = (Affine3::ZERO, Mat3::ZERO, 0.0);
        for (joint, weight) in influences.iter().flat_map(|set| set[vertex]) {
            if weight != 0.0 {
                blend.matrix3 += joints[joint as usize].matrix3 * weight;
                blend.translation += joints[joint as usize].translation * weight;
                turn += for_normals[joint as usize] * weight;
                total += weight;
            }
        }
        // Quantized weights seldom add up to exactly 1. A vertex with none stays where it is.
        if total == 0.0 {
            continue;
        }
        *position = (blend.transform_point3(Vec3::from(*position)) / total).into();
        let Some(normal) = vertices.normals.get_mut(vertex) else { continue };
        let turned = (turn * Vec3::from(*normal)).as_dvec3().try_normalize();
        *normal = turned.map_or(*normal, |turned| turned.as_vec3().into());
        if let Some([x, y, z, side]) = tangents.get_mut(vertex) {
            [*x, *y, *z] = (blend.matrix3 * Vec3::new(*x, *y, *z)).normalize_or_zero().into();
            *side = if blend.matrix3.determinant() < 0.0 { -*side } else { *side };
        }
    }
}

/// The same geometry with its bounds made afresh, unless a value is no longer finite.
fn checked(geometry: Geometry) -> Result<Geometry, GeometryError> {
    let Geometry { vertices, triangles, topology, tangents, more_uvs, .. } = geometry;
    let geometry = Geometry { topology, ..Geometry::new(vertices, triangles)? };
    more_uvs.into_iter().try_fold(geometry.with_tangents(tangents)?, Geometry::with_uv_set)
}
