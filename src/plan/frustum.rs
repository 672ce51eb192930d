//! Whether a box can reach the frame.

use glam::{Affine3, Vec2, Vec3};

use crate::draw::{Bounds, Projection, Size, View};

/// What the camera sees. At distance d it reaches `base + slope d` to each side.
pub(crate) struct Frustum {
    view: View,
    base: Vec2,
    slope: Vec2,
}

impl Frustum {
    pub fn new(view: View, size: Size) -> Self {
        let lens = view.view_to_clip(size);
        // A pixel wider all round, since a rasterizer may snap a vertex by that much.
        let spare = 1.0 + 2.0 / Vec2::new(size.width() as f32, size.height() as f32);
        let reach = spare / Vec2::new(lens.x_axis.x, lens.y_axis.y);
        match view.projection {
            Projection::Perspective { .. } => Self { view, base: Vec2::ZERO, slope: reach },
            Projection::Orthographic { .. } => Self { view, base: reach, slope: Vec2::ZERO },
        }
    }

    /// Whether `bounds`, placed by `world` with its middle at `center`, lies wholly beyond one of
    /// the six planes. In doubt it says no.
    #[inline(always)]
    pub fn excludes(&self, bounds: Bounds, world: &Affine3, center: Vec3) -> bool {
        let seen = self.view.world_to_view.transform_point3(center);
        let distance = -seen.z;
        let aside = seen.truncate().abs() - self.base - self.slope * distance;
        let beyond = [aside.x, aside.y, self.view.near - distance, distance - self.view.far];
        beyond.iter().any(|&by| by > 0.0) && self.clears(bounds, world, seen, beyond)
    }

    /// Whether the middle is `beyond` some plane by more than the box reaches towards it.
    fn clears(&self, bounds: Bounds, world: &Affine3, seen: Vec3, beyond: [f32; 4]) -> bool {
        let to_view = &self.view.world_to_view;
        let along_axes = (to_view.matrix3 * world.matrix3).transpose();
        let half = bounds.max * 0.5 - bounds.min * 0.5;
        // Rounding grows with the coordinates that were added up, even where they cancel.
        let sizes = world.matrix3.abs() * bounds.min.abs().max(bounds.max.abs())
            + world.translation.abs()
            + to_view.translation.abs();
        let rounding = sizes.element_sum() * 2e-6;
        let normals = [
            Vec3::new(1_f32.copysign(seen.x), 0.0, self.slope.x),
            Vec3::new(0.0, 1_f32.copysign(seen.y), self.slope.y),
            Vec3::Z,
            Vec3::NEG_Z,
        ];
        normals.iter().zip(beyond).any(|(&normal, by)| {
            by > (along_axes * normal).abs().dot(half) + rounding * (1.0 + normal.z.abs())
        })
    }
}
