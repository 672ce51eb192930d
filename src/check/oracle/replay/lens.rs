//! An item's vertices in clip space, exactly, and how far single precision may take them.

use glam::{DMat4, DVec3, DVec4, Vec3};

use super::{
    allowance::{DEPTH_RANGE, TRANSFORM},
    interval::{Interval, UNBOUNDED},
};
use crate::{
    check::oracle::{Engine, hash::mix},
    draw::{DrawList, Item, Projection, Space, State},
};

/// The camera of one [`Space`].
#[derive(Clone, Copy)]
pub(super) struct Camera {
    /// To clip space scaled so that x/w and y/w are pixels from the top left.
    to_pixels: DMat4,
    /// A length that is summed into every vertex: the eye's distance from the origin.
    own_length: f64,
    /// What an error of one unit does to x and y, to z and to w.
    gain: Errors,
    /// The error of adding the projection's constant to z.
    z_error: f64,
    /// The most of the error in depth that can take a point past the far plane.
    far_error: f64,
    flattening: Option<Flattening>,
}

/// How an engine that interpolates on the screen takes its corners there.
#[derive(Clone, Copy)]
struct Flattening {
    /// From the world to the distance along the camera's axis.
    to_distance: DVec4,
    /// The distances whose depths are 0 and 1.
    range: Interval,
    /// The distances within which a triangle needs a corner, if triangles are never cut.
    uncut_within: Option<Interval>,
    /// The w that a corner behind the eye then takes.
    w_behind: f64,
    center: DVec4,
}

/// Errors in clip space. Each counts for less by the w of the place where it is seen.
#[derive(Clone, Copy, Default)]
pub(super) struct Errors {
    /// In pixels times w, with the effect of the error in w.
    pub across: f64,
    /// In depth times w, likewise.
    pub depth: f64,
    /// The same, for deciding whether a point is within the near and far planes.
    pub depth_range: f64,
}

impl Camera {
    pub fn new(list: &DrawList, space: Space, engine: &Engine) -> Self {
        let (width, height) = (f64::from(list.size().width()), f64::from(list.size().height()));
        let viewport = DMat4::from_cols(
            DVec4::X * (width / 2.0),
            DVec4::Y * (-height / 2.0),
            DVec4::Z,
            DVec4::new(width / 2.0, height / 2.0, 0.0, 1.0),
        );
        let longest = width.max(height);
        match space {
            Space::World => {
                let (view, lens) = (list.view(), list.view().view_to_clip(list.size()).as_dmat4());
                let w_gain = lens.z_axis.w.abs();
                let is_perspective = matches!(view.projection, Projection::Perspective { .. });
                let (near, far) = (f64::from(view.near), f64::from(view.far).min(1e9));
                let scale =
                    if engine.shrinks_by_near && is_perspective { 1.0 - near / far } else { 1.0 };
                let shrunk = DMat4::from_scale(DVec3::new(scale, scale, 1.0));
                let to_view = DMat4::from(view.world_to_view.as_daffine3());
                let planes = Interval { lo: near, hi: far };
                Self {
                    to_pixels: viewport * shrunk * lens * to_view,
                    far_error: if is_perspective { DEPTH_RANGE * near } else { UNBOUNDED },
                    flattening: engine.affine.then(|| Flattening {
                        to_distance: -to_view.row(2),
                        range: planes.widened(if engine.unclipped {
                            0.04 * planes.width()
                        } else {
                            0.0
                        }),
                        uncut_within: engine.unclipped.then_some(planes),
                        w_behind: 0.0005 * (1.0 / near - 1.0 / far),
                        center: viewport.w_axis,
                    }),
                    own_length: view.world_to_view.translation.as_dvec3().length(),
                    gain: Errors {
                        across: (lens.y_axis.y.abs() * height + w_gain * longest) / 2.0,
                        depth: lens.z_axis.z.abs() + w_gain,
                        ..Errors::default()
                    },
                    z_error: lens.w_axis.z.abs() * TRANSFORM,
                }
            }
            Space::Screen => Self {
                to_pixels: DMat4::from_cols(
                    DVec4::X,
                    DVec4::NEG_Y,
                    DVec4::ZERO,
                    DVec4::new(0.0, height, 0.5, 1.0),
                ),
                own_length: 0.0,
                gain: Errors { across: 1.0, ..Errors::default() },
                far_error: UNBOUNDED,
                flattening: None,
                z_error: 0.0,
            },
        }
    }
}

/// One item, seen by its camera.
pub(super) struct Lens<'a> {
    pub item: &'a Item,
    positions: &'a [[f32; 3]],
    triangles: &'a [[u32; 3]],
    camera: &'a Camera,
    to_pixels: DMat4,
    axis_lengths: DVec3,
    own_length: f64,
    /// Equal for two items only if a backend would do the same sums for them.
    identity: u64,
}

/// A triangle in clip space.
#[derive(Clone, Copy)]
pub(super) struct Corners {
    pub points: [DVec4; 3],
    /// The largest of the three corners' errors.
    pub errors: Errors,
    /// How far snapping may yet move each, in pixels along each axis.
    pub snap: f64,
}

impl Flattening {
    /// The same corners with w of 1, and depth in proportion to distance.
    fn apply(&self, corners: Corners, world: [DVec3; 3], error: f64) -> Option<Corners> {
        let distances = world.map(|point| self.to_distance.dot(point.extend(1.0)));
        let mut points = corners.points;
        match self.uncut_within {
            Some(Interval { lo, hi }) if distances.iter().all(|d| !(lo..hi).contains(d)) => {
                return None;
            }
            None if points.iter().any(|point| point.w <= 0.0) => return Some(corners),
            _ => {}
        }
        let (mut across, depth) = (0.0_f64, error / self.range.width());
        for (point, distance) in points.iter_mut().zip(distances) {
            let w = if point.w > 0.0 { point.w } else { self.w_behind };
            let from_center = (*point - self.center * point.w) / w;
            // The error in w counts for more, the further out a corner is.
            let leverage =
                (from_center.x.abs() + from_center.y.abs()) / (self.center.x + self.center.y);
            across = across.max(
                corners.errors.across / w * if point.w > 0.0 { leverage.max(1.0) } else { 1.0 },
            );
            let z = (distance - self.range.lo) / self.range.width();
            let z = if self.uncut_within.is_some() { z.clamp(1e-4, 1.0 - 1e-4) } else { z };
            *point = DVec4::new(from_center.x, from_center.y, z, 0.0) + self.center;
        }
        Some(Corners { points, errors: Errors { across, depth, depth_range: depth }, ..corners })
    }
}

impl<'a> Lens<'a> {
    pub fn new(list: &'a DrawList, item: &'a Item, camera: &'a Camera) -> Self {
        let (transform, geometry) = (item.transform.as_daffine3(), list.geometry(item));
        let axes = transform.matrix3;
        let route =
            [list.state(item).space as u64, list.calls()[item.call as usize].instanced.into()];
        Self {
            item,
            positions: &geometry.vertices().positions,
            triangles: geometry.triangles(),
            camera,
            to_pixels: camera.to_pixels * DMat4::from(transform),
            axis_lengths: DVec3::new(
                axes.x_axis.length(),
                axes.y_axis.length(),
                axes.z_axis.length(),
            ),
            own_length: camera.own_length + transform.translation.length(),
            identity: mix_floats(route.into_iter().fold(1, mix), &item.transform.to_cols_array()),
        }
    }

    pub fn positions(&self, triangle: u32) -> [[f32; 3]; 3] {
        self.triangles[triangle as usize].map(|index| self.positions[index as usize])
    }

    /// How far a position may be moved by rounding, in the world or in view space.
    pub fn error(&self, position: [f32; 3]) -> f64 {
        let summed = self.axis_lengths.dot(Vec3::from(position).as_dvec3().abs()) + self.own_length;
        summed * TRANSFORM
    }

    /// `None` if the engine drops the triangle whole.
    pub fn corners(&self, triangle: u32, snap: f64) -> Option<Corners> {
        let positions = self.positions(triangle);
        let error = positions.iter().fold(0.0, |largest, &p| self.error(p).max(largest));
        let Camera { gain, z_error, far_error, flattening, .. } = self.camera;
        let (across, depth) = (error * gain.across, error * gain.depth + z_error);
        let positions = positions.map(|position| Vec3::from(position).as_dvec3());
        let corners = Corners {
            points: positions.map(|position| self.to_pixels * position.extend(1.0)),
            errors: Errors { across, depth, depth_range: depth.min(*far_error) },
            snap,
        };
        let Some(flattening) = flattening else { return Some(corners) };
        let transform = self.item.transform.as_daffine3();
        flattening.apply(corners, positions.map(|p| transform.transform_point3(p)), error)
    }

    /// What a state's bias takes from the depth.
    pub fn depth_offset(&self, state: &State) -> f64 {
        let bias = state.depth.bias;
        self.camera
            .flattening
            .map_or(bias.offset.into(), |flat| f64::from(bias.distance) / flat.range.width())
    }

    /// Whether the exact triangle's front is seen.
    pub fn shows_front(&self, triangle: u32) -> bool {
        let [a, b, c] = self.positions(triangle).map(|position| {
            let point = self.to_pixels * Vec3::from(position).as_dvec3().extend(1.0);
            DVec3::new(point.x, point.y, point.w)
        });
        (a.dot(b.cross(c)) < 0.0) != self.item.mirrored
    }

    /// Whether any backend finds no area in the triangle, because it does the same sums for two of
    /// the corners, or for the rows or the columns of all three.
    pub fn collapses(&self, triangle: u32) -> bool {
        let [a, b, c] = self.positions(triangle).map(Vec3::from);
        let spread = ((b - a).abs() + (c - a).abs()).as_dvec3();
        let in_world = self.item.transform.matrix3.as_dmat3().abs() * spread;
        let moved = self.camera.to_pixels.abs() * in_world.extend(0.0);
        a == b || b == c || c == a || moved.w == 0.0 && (moved.x == 0.0 || moved.y == 0.0)
    }

    /// A number for each corner. Two that are equal land on the same spot in any backend.
    pub fn identities(&self, triangle: u32) -> [u64; 3] {
        self.positions(triangle).map(|position| mix_floats(self.identity, &position))
    }
}

fn mix_floats(hash: u64, values: &[f32]) -> u64 {
    // Adding zero makes -0 and 0 the same.
    values.iter().fold(hash, |hash, value| mix(hash, (value + 0.0).to_bits().into()))
}
