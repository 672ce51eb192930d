//! The camera.

use glam::{Affine3, Vec3};

use crate::draw::{Bounds, Projection, Size};
use crate::format::scene_file::json::{At, Result};
use crate::format::scene_file::spec::jet::Terms;
use crate::format::scene_file::spec::setting::{self, Lens};
use crate::scene::Camera;

const USUAL_FOV_DEGREES: f32 = 60.0;
/// Jet's near and far planes.
const JET_PLANES: [f32; 2] = [128.0, 1024.0];

/// Fills in whatever the file leaves out so that the models are seen, or else as Jet does.
pub fn camera(spec: &setting::Camera, bounds: Bounds, size: Size, terms: Terms) -> Result<Camera> {
    let target = spec.look_at.map_or(Vec3::ZERO, |point| terms.vector(point.value));
    let radius = Some(reach(bounds, target)).filter(|&radius| radius > 0.0).unwrap_or(1.0);
    // The half height that leaves a margin around the models, in a frame of any shape.
    let narrowing = size.aspect().min(1.0);
    let (projection, distance) = match &spec.lens {
        Some(Lens::Orthographic(lens)) => {
            let height = lens.height.map_or(2.1 * radius / narrowing, |height| height.0);
            (Projection::Orthographic { height }, 2.0 * radius)
        }
        lens => {
            let fov_y_degrees = fov_y(lens, size, terms)?;
            let slope = libm::tanf(fov_y_degrees.to_radians() / 2.0).max(1e-6) * narrowing;
            let distance = 1.05 * radius * (1.0 + slope * slope).sqrt() / slope;
            (Projection::Perspective { fov_y_degrees }, distance)
        }
    };
    let mut camera = Camera::new(pose(spec, target, distance, terms)?, projection);
    let eye = camera.pose.translation;
    let gap = if spec.position.is_none() { distance - radius } else { f32::INFINITY };
    let [jet_near, jet_far] = JET_PLANES.map(|distance| terms.is_jet().then_some(distance));
    let far = spec.far.map(|far| far.0).or(jet_far);
    camera.near = spec.near.or(jet_near).unwrap_or_else(|| {
        [gap / 2.0, far.unwrap_or(f32::INFINITY) / 10.0].into_iter().fold(0.1, f32::min)
    });
    camera.far = far.unwrap_or_else(|| {
        let needed = reach(bounds, eye).max(camera.near);
        let mut powers = std::iter::successors(Some(100.0_f32), |far| Some(far * 10.0)).take(37);
        powers.find(|&far| far > needed).unwrap_or(f32::MAX)
    });
    camera.view().map_err(|why| spec.at.fault(format_args!("the camera is unusable: {why}")))?;
    Ok(camera)
}

fn fov_y(lens: &Option<Lens>, size: Size, terms: Terms) -> Result<f32> {
    let given =
        if let Some(Lens::Perspective(own)) = lens { (own.fov_x, own.fov_y) } else { (None, None) };
    let fov_x = match given {
        (Some(At { at, .. }), Some(_)) => return at.fail("`fov_x` and `fov_y` exclude each other"),
        (Some(At { value, .. }), None) if value > 0.0 && value < 180.0 => value,
        (Some(At { at, .. }), None) => return at.fail("expected a number between 0 and 180"),
        (None, None) if terms.is_jet() => USUAL_FOV_DEGREES,
        (None, fov_y) => return Ok(fov_y.unwrap_or(USUAL_FOV_DEGREES)),
    };
    // Jet halves the width in whole pixels.
    let width = if terms.is_jet() { (size.width() & !1).max(1) } else { size.width() };
    let slope = libm::tan(f64::from(fov_x).to_radians() / 2.0) / f64::from(width);
    Ok((2.0 * libm::atan(slope * f64::from(size.height()))).to_degrees() as f32)
}

fn pose(spec: &setting::Camera, target: Vec3, distance: f32, terms: Terms) -> Result<Affine3> {
    let position = spec.position.map(|position| terms.vector(position));
    // Jet's camera stands at the origin, and turns only if it is told to.
    let position = position.or(terms.is_jet().then_some(Vec3::ZERO));
    if spec.turn.is_given() || (terms.is_jet() && spec.look_at.is_none()) {
        if let (Some(look_at), Some(_)) = (spec.look_at, position) {
            return look_at.at.fail("with a `position`, give `look_at` or a rotation, not both");
        }
        let axes = spec.turn.camera_matrix(terms)?;
        let position = position.unwrap_or(target + axes.z_axis.normalize_or_zero() * distance);
        return Ok(Affine3::from_mat3_translation(axes, position));
    }
    let position = position.unwrap_or(target + Vec3::Z * distance);
    let target = match spec.look_at {
        Some(look_at) if position == target => {
            return look_at.at.fail("the camera cannot look at its own position");
        }
        None if position == target => Vec3::NEG_Z,
        _ => target,
    };
    Ok(Camera::look_at_with_up(
        position,
        target,
        terms.vector(spec.up),
        Camera::default().projection,
    )
    .pose)
}

/// The distance from `point` to the farthest corner of `bounds`.
fn reach(bounds: Bounds, point: Vec3) -> f32 {
    if bounds.is_empty() {
        return 0.0;
    }
    (bounds.max - point).abs().max((bounds.min - point).abs()).as_dvec3().length() as f32
}
