//! Position, orientation and scale, as models, placements, meshes and the camera give them.

use glam::{DQuat, Mat3, Vec3};

use super::generator::Pose;
use super::jet::Terms;
use crate::format::scene_file::json::{At, OneOrEach, Result, object};
use crate::scene::{Transform, rotation_degrees};

object! {
    /// Scale, then `basis`, `quaternion` and `rotation`, then position.
    struct Placing includes(turn: Orientation) {
        /// The origin, in the parent's space.
        position: Option<[f32; 3]>,
        /// One factor, or one for each axis.
        scale: Option<OneOrEach<f32, 3>>,
    }

    /// Three ways to turn. Those that are given apply in the order `basis`, `quaternion`, `rotation`.
    struct Orientation {
        /// Degrees about the fixed X, then Y, then Z axes.
        rotation: Option<[f32; 3]>,
        /// x, y, z and w, as in glTF. It is normalised.
        quaternion: Option<At<[f32; 4]>>,
        /// Three rows, acting on column vectors.
        basis: Option<[[f32; 3]; 3]>,
    }
}

impl Orientation {
    pub fn is_given(&self) -> bool {
        self.rotation.is_some() || self.quaternion.is_some() || self.basis.is_some()
    }

    fn matrix(&self) -> Result<Mat3> {
        self.matrix_with(rotation_degrees(self.rotation.unwrap_or_default().into()))
    }

    /// The matrix of a camera, in the scene's axes.
    pub fn camera_matrix(&self, terms: Terms) -> Result<Mat3> {
        let rotation = terms.camera_rotation(self.rotation.unwrap_or_default().into());
        self.matrix_with(rotation).map(|matrix| terms.matrix(matrix))
    }

    /// The whole matrix, given that of `rotation`.
    fn matrix_with(&self, mut matrix: Mat3) -> Result<Mat3> {
        if let Some(At { value, at }) = self.quaternion {
            let quaternion = DQuat::from_array(value.map(f64::from));
            if quaternion.length() == 0.0 {
                return at.fail("a quaternion must not be all zeros");
            }
            matrix *= glam::DMat3::from_quat(quaternion.normalize()).as_mat3();
        }
        Ok(self.basis.map_or(matrix, |rows| matrix * Mat3::from_cols_array_2d(&rows).transpose()))
    }
}

impl Placing {
    /// These values, with `other`'s for the keys that they leave out.
    pub fn or(&self, other: &Self) -> Self {
        let (own, fallback) = (&self.turn, &other.turn);
        let turn = Orientation {
            at: own.at,
            rotation: own.rotation.or(fallback.rotation),
            quaternion: own.quaternion.or(fallback.quaternion),
            basis: own.basis.or(fallback.basis),
        };
        let (position, scale) = (self.position.or(other.position), self.scale.or(other.scale));
        Self { at: self.at, position, scale, turn }
    }

    /// The values that a generator starts from.
    pub fn pose(&self) -> Pose {
        Pose {
            position: self.position.unwrap_or_default().into(),
            degrees: self.turn.rotation.unwrap_or_default().into(),
            scale: self.scale.map_or(Vec3::ONE, |scale| scale.0.into()),
        }
    }

    /// The transform in the scene's axes, with `pose` in place of [`Self::pose`].
    pub fn transform(&self, pose: Pose, terms: Terms) -> Result<Transform> {
        let Pose { position, degrees, scale } = pose;
        let rotation = self.turn.matrix_with(rotation_degrees(degrees))?;
        Ok(terms.transform(Transform { position, rotation, scale }))
    }

    /// These values as changes. Any way to turn replaces the whole orientation.
    pub fn edit(&self) -> Result<TransformEdit> {
        Ok(TransformEdit {
            position: self.position.map(Vec3::from),
            rotation: self.turn.is_given().then(|| self.turn.matrix()).transpose()?,
            scale: self.scale.map(|scale| scale.0.into()),
        })
    }
}

/// The parts of a transform that a step replaces.
pub struct TransformEdit {
    position: Option<Vec3>,
    rotation: Option<Mat3>,
    scale: Option<Vec3>,
}

impl TransformEdit {
    pub fn apply(&self, transform: &mut Transform, terms: Terms) {
        transform.position = self.position.map_or(transform.position, |own| terms.vector(own));
        transform.rotation = self.rotation.map_or(transform.rotation, |own| terms.matrix(own));
        transform.scale = self.scale.unwrap_or(transform.scale);
    }
}
