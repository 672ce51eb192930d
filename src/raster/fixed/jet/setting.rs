//! A frame's camera, lights and fog, in Jet's formats.

use glam::Mat3;

use super::super::number::{Each, between, truncate};
use super::super::scan::{Point, Rect};
use super::light::Lights;
use super::turn::{Matrix, Turns, to_float};
use crate::draw::angle::tan;
use crate::draw::{DrawList, FogCurve, FogMode, Item, Projection, Size, View};

/// Screen coordinates stop here, far past where Jet's own arithmetic overflows.
const SCREEN_LIMIT: i32 = 1 << 22;
/// Depths stop here, so that three can be summed.
pub(super) const DEPTH_LIMIT: i32 = 1 << 28;

#[derive(Clone, Default)]
pub(in super::super) struct Setting {
    pub(super) rotation: Matrix<f32>,
    pub(super) eye: [f32; 3],
    pub(super) lens: Lens,
    pub(super) lights: Lights,
    /// Where the fog starts and ends, as depths.
    pub(super) fog: [i32; 2],
    /// Whether it is the kind that Jet has.
    pub(super) fog_only_fades: bool,
}

impl Setting {
    pub(in super::super) fn new(list: &DrawList, camera: Option<Turns>) -> Self {
        let view = list.view();
        let likely = || Turns::of_camera(&in_jet_axes(view.world_to_view.matrix3));
        let (turns, lens) = (camera.unwrap_or_else(likely), Lens::new(view, list.size()));
        // The list has the eye only through its matrix, a rounding away from where it was put.
        let eye = view.eye();
        let slack = eye.abs().max_element() * 1e-6;
        let settled = |value: f32| match libm::roundf(value) {
            whole if (whole - value).abs() <= slack => whole,
            _ => value,
        };
        let fog = list.fog();
        Self {
            rotation: to_float(&turns.camera_matrix()),
            eye: [eye.x, eye.y, -eye.z].map(settled),
            lights: Lights::new(list, &turns),
            fog: fog.map_or([0; 2], |fog| [fog.start, fog.end].each(|at| lens.depth(at))),
            fog_only_fades: fog.is_some_and(|fog| {
                (fog.mode, fog.curve, fog.window) == (FogMode::Fade, FogCurve::Linear, None)
            }),
            lens,
        }
    }

    /// From the eye to an item's origin.
    pub(super) fn offset(&self, item: &Item) -> [f32; 3] {
        let [x, y, z] = item.transform.translation.to_array();
        [x - self.eye[0], y - self.eye[1], -z - self.eye[2]]
    }

    /// A light that Jet's equation has no term for.
    pub(in super::super) fn unsupported_light(&self) -> Option<&'static str> {
        self.lights.unsupported
    }

    /// The most alpha that Jet's fog leaves at a depth.
    #[inline]
    pub(super) fn alpha_through_fog(&self, depth: i32) -> i32 {
        255 - self.fog_share(depth, 255)
    }

    /// How far a depth is into the fog, out of `whole`.
    #[inline]
    pub(super) fn fog_share(&self, depth: i32, whole: i32) -> i32 {
        match self.fog {
            [_, end] if depth >= end => whole,
            [start, _] if depth <= start => 0,
            [start, end] => match (depth - start).checked_mul(whole) {
                Some(product) => product / (end - start),
                None => {
                    (i64::from(depth - start) * i64::from(whole) / i64::from(end - start)) as i32
                }
            },
        }
    }
}

/// The rows of the same linear map, where z is negated before and after it.
pub(super) fn in_jet_axes(matrix: Mat3) -> Matrix<f32> {
    let [[a, b, c], [d, e, f], [g, h, i]] = matrix.transpose().to_cols_array_2d();
    [[a, b, -c], [d, e, -f], [-g, -h, i]]
}

/// A vertex as the camera has it.
#[derive(Clone, Copy, Default)]
pub(super) struct Seen {
    pub view: [f32; 3],
    pub point: Point,
    pub depth: i32,
    /// Whether it is nearer than the near plane.
    pub behind: bool,
}

/// From the camera's space onto the frame.
#[derive(Clone, Copy, Default)]
pub(super) struct Lens {
    /// Whether Jet could have this camera, so that a unit of the world is one of Jet's. A scene on
    /// a smaller scale would have only a few positions, so it keeps its fractions.
    pub whole: bool,
    pub perspective: bool,
    /// Pixels for a unit, at a distance of one under perspective.
    pub focal: f32,
    /// Steps of depth in a unit.
    pub steps: f32,
    pub near: f32,
    pub far_depth: i32,
    pub center: Point,
    pub frame: Rect,
}

impl Lens {
    fn new(view: &View, size: Size) -> Self {
        let View { near, far, projection, .. } = *view;
        let is_whole = |distance: f32| f32::from(truncate(distance) as u16) == distance;
        let whole = is_whole(near) && is_whole(far) && near >= 1.0 && far >= 256.0;
        let reach = if far.is_finite() { far } else { near * 4096.0 };
        let (right, bottom) = (size.width() as i32, size.height() as i32);
        let lens = Self {
            whole,
            perspective: matches!(projection, Projection::Perspective { .. }),
            focal: match projection {
                Projection::Perspective { fov_y_degrees } => focal_length(fov_y_degrees, size),
                Projection::Orthographic { height } => bottom as f32 / height,
            },
            steps: if whole { 1.0 } else { f32::from(u16::MAX) / reach },
            near,
            far_depth: DEPTH_LIMIT,
            center: Point { x: right / 2, y: bottom / 2 },
            frame: Rect { left: 0, top: 0, right, bottom },
        };
        Self { far_depth: lens.depth(far), ..lens }
    }

    /// A distance in steps.
    #[inline]
    pub(super) fn depth(&self, distance: f32) -> i32 {
        truncate(distance * self.steps).clamp(-DEPTH_LIMIT, DEPTH_LIMIT)
    }

    #[inline(always)]
    pub(super) fn see(&self, mut view: [f32; 3]) -> Seen {
        let depth = if self.whole {
            let [x, y, z] = view.each(truncate);
            let z = if z == 0 { 1 } else { z };
            view = [x, y, z].each(|value| value as f32);
            between(z, -DEPTH_LIMIT, DEPTH_LIMIT)
        } else {
            self.depth(view[2])
        };
        let [x, y, z] = view;
        let scale = if self.perspective { self.focal / z } else { self.focal };
        let [x, y] =
            [x, y].each(|value| between(truncate(value * scale), -SCREEN_LIMIT, SCREEN_LIMIT));
        let point = Point { x: self.center.x + x, y: self.center.y - y };
        Seen { view, point, depth, behind: z < self.near }
    }
}

/// A vertical field of view in single precision is a few roundings from what Jet was given: a
/// focal length, or a horizontal angle. Where either is a round number, it is taken exactly.
fn focal_length(fov_y_degrees: f32, size: Size) -> f32 {
    let tangent = |degrees: f32| tan(f64::from(degrees * (core::f32::consts::PI / 360.0)));
    let focal = f64::from(size.height()) / 2.0 / tan(f64::from(fov_y_degrees).to_radians() / 2.0);
    let (focal, half_width) = (focal as f32, (size.width() / 2) as f32);
    let tenths = libm::roundf(libm::atanf(half_width / focal) * (3600.0 / core::f32::consts::PI));
    let candidates = [half_width / tangent(tenths / 10.0) as f32, libm::roundf(focal)];
    candidates.into_iter().find(|round| (round - focal).abs() <= focal * 1e-6).unwrap_or(focal)
}
