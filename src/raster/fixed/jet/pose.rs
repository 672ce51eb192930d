//! One item's way into the camera's space.

use super::super::number::{Each, Vector, plane_normal, power_of_two, truncate, unit};
use super::super::parts::Job;
use super::super::transform::{NormalMatrix, Placement};
use super::UNIT;
use super::light::Lit;
use super::setting::{Setting, in_jet_axes};
use super::turn::{self, Matrix, Reading, Turns, distortion, float_dot, to_float, transposed};

pub(super) struct Pose<'a> {
    /// Acts on the mesh's quantised positions.
    pub matrix: Matrix<f32>,
    /// From the eye to the item, in the camera's space.
    pub origin: [f32; 3],
    /// Brings a scaled item's normals into the world at unit length, which Jet has no need of.
    unscaled: Option<NormalMatrix>,
    /// Acts on Q10 normals. A matt mesh has none: the light is brought into its space.
    pub normals_to_view: Option<Matrix<f32>>,
    pub lit: Lit<'a>,
}

impl<'a> Pose<'a> {
    /// `matt` is the diffuse factor of a mesh that has no highlights.
    pub(super) fn new(
        job: &Job<'a>,
        setting: &Setting,
        matt: Option<i32>,
        reading: Reading,
    ) -> Self {
        let (item, camera) = (job.item, &setting.rotation);
        // A mesh's z is negated on the way into Jet's axes. A mirrored item undoes that.
        let flip = |[x, y, z]: [f32; 3]| [x, y, if item.mirrored { z } else { -z }];
        let given = in_jet_axes(item.transform.matrix3).map(|[x, y, z]| flip([x, y, -z]));
        let distortion = distortion(&given);
        let model = match distortion < 1e-5 {
            true => to_float(&Turns::of_model(&given, reading).model_matrix()),
            false => given,
        };
        let after_camera = |model: &Matrix<f32>| {
            let columns = transposed(model);
            camera.map(|row| columns.map(|column| float_dot(row, column)))
        };
        let (model, is_rigid) = (model.map(flip), distortion < 0.05);
        let normals = if is_rigid { model } else { in_world() };
        let to_light = match matt.is_some() {
            true => {
                let q10 = normals.map(|row| row.map(|value| truncate(value * UNIT as f32)));
                turn::apply(&transposed(&q10), setting.lights.to_light)
            }
            false => setting.lights.to_light_in_view,
        };
        let offset = setting.offset(item);
        let finish = &job.pass.material.finish;
        let step = power_of_two(-job.mesh.formats.position) as f32;
        Self {
            matrix: after_camera(&model).map(|row| row.map(|value| value * step)),
            origin: camera.map(|row| float_dot(row, offset)),
            unscaled: (!is_rigid)
                .then(|| Placement::new(item, job.mesh).for_normals(item.mirrored)),
            normals_to_view: matt.is_none().then(|| after_camera(&normals)),
            lit: setting.lights.on(finish, matt.unwrap_or(finish.diffuse), to_light),
        }
    }

    #[inline(always)]
    pub(super) fn in_view(&self, position: Vector) -> [f32; 3] {
        let position = position.each(|value| value as f32);
        [0, 1, 2].each(|axis| float_dot(position, self.matrix[axis]) + self.origin[axis])
    }

    /// A vertex's Q10 normal, or else its triangle's, before `normals_to_view`.
    #[inline(always)]
    pub(super) fn normal(&self, job: &Job<'_>, vertex: u32, triangle: [u32; 3]) -> Vector {
        match (job.mesh.normal(vertex), &self.unscaled) {
            (Some(own), None) => own.each(|value| value / 16),
            (own, _) => self.derived_normal(job, own, triangle),
        }
    }

    fn derived_normal(&self, job: &Job<'_>, own: Option<Vector>, triangle: [u32; 3]) -> Vector {
        let plane = || plane_normal(triangle.each(|vertex| job.mesh.position(vertex)));
        let normal = own.unwrap_or_else(plane);
        let unit =
            self.unscaled.as_ref().map_or_else(|| unit(normal), |to_world| to_world.apply(normal));
        unit.each(|value| value / 64)
    }
}

/// From our world's axes into Jet's.
fn in_world() -> Matrix<f32> {
    [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, -1.0]]
}
