//! Where a model stands in its parent.

use glam::{Affine3, DMat3, DVec3, Mat3, Quat, Vec3};

use crate::draw::angle::sin_cos_turns;

/// Scale, then rotation, then translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// The origin, in the parent's space.
    pub position: Vec3,
    /// The rotation. It is a matrix so that quarter turns are exact, and any other matrix works.
    pub rotation: Mat3,
    /// The scale along each of the model's own axes.
    pub scale: Vec3,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self =
        Self { position: Vec3::ZERO, rotation: Mat3::IDENTITY, scale: Vec3::ONE };

    /// From the three parts that glTF gives.
    pub fn new(position: Vec3, rotation: Quat, scale: Vec3) -> Self {
        Self { position, rotation: Mat3::from_quat(rotation), scale }
    }

    /// The whole transform as one matrix.
    pub fn matrix(&self) -> Affine3 {
        let Mat3 { x_axis, y_axis, z_axis } = self.rotation;
        let Vec3 { x, y, z } = self.scale;
        Affine3::from_cols(x_axis * x, y_axis * y, z_axis * z, self.position)
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// Keeps the matrix exactly, shear included: all but its translation goes into `rotation`.
impl From<Affine3> for Transform {
    fn from(matrix: Affine3) -> Self {
        Self { position: matrix.translation, rotation: matrix.matrix3, scale: Vec3::ONE }
    }
}

/// Turns about the fixed X, then Y, then Z axes. Quarter turns are exact.
///
/// ```
/// use refrast::{glam::Vec3, scene::rotation_degrees};
///
/// assert_eq!(rotation_degrees(Vec3::new(90.0, 90.0, 0.0)) * Vec3::Y, Vec3::X);
/// ```
pub fn rotation_degrees(angles: Vec3) -> Mat3 {
    let [(sx, cx), (sy, cy), (sz, cz)] =
        angles.to_array().map(|degrees| sin_cos_turns(within_a_turn(degrees) / 360.0));
    let x = DMat3::from_cols_array(&[1.0, 0.0, 0.0, 0.0, cx, sx, 0.0, -sx, cx]);
    let y = DMat3::from_cols_array(&[cy, 0.0, -sy, 0.0, 1.0, 0.0, sy, 0.0, cy]);
    let z = DMat3::from_cols_array(&[cz, sz, 0.0, -sz, cz, 0.0, 0.0, 0.0, 1.0]);
    (z * y * x).as_mat3()
}

/// Exactly `degrees % 360.0`, whose general routine would take 3 KiB of a firmware's flash.
fn within_a_turn(degrees: f32) -> f64 {
    let (mut rest, mut turns) = (f64::from(degrees.abs()), 360.0);
    while turns <= rest && turns < f64::from(f32::MAX) {
        turns *= 2.0;
    }
    while turns > 360.0 {
        turns /= 2.0;
        rest -= if rest >= turns { turns } else { 0.0 };
    }
    rest.copysign(degrees.into())
}

/// What a transform does to normals, tangents and winding.
pub(super) struct Turn {
    matrix: DMat3,
    /// The inverse transpose, up to a positive factor. Unlike it, this exists for a flattening.
    normals: DMat3,
    pub mirrors: bool,
}

impl Turn {
    pub fn of(matrix: DMat3) -> Self {
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = matrix;
        let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let mirrors = matrix.determinant() < 0.0;
        Self { matrix, normals: if mirrors { -cofactors } else { cofactors }, mirrors }
    }

    pub fn normal(&self, normal: [f32; 3]) -> [f32; 3] {
        (self.normals * DVec3::from(normal.map(f64::from))).normalize_or_zero().as_vec3().into()
    }

    /// A mirror turns the normal crossed with the tangent round, which the sign makes up for.
    pub fn tangent(&self, [x, y, z, sign]: [f32; 4]) -> [f32; 4] {
        let turned = (self.matrix * Vec3::new(x, y, z).as_dvec3()).normalize_or_zero();
        turned.as_vec3().extend(if self.mirrors { -sign } else { sign }).into()
    }

    pub fn corners(&self, [a, b, c]: [u32; 3]) -> [u32; 3] {
        if self.mirrors { [a, c, b] } else { [a, b, c] }
    }
}
