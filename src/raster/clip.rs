//! Clipping to the near and far planes and the guard band, in double precision.
//!
//! Single precision will not do even for the corners: 50,000 units away, it cannot tell a near
//! plane at 0.001 from the eye. So they are worked out again from their positions.

use glam::{DMat4, DVec3, DVec4, Vec4};

use super::triangle::{Planes, Projected, Viewport, W_RANGE};
use crate::draw::{DrawList, Item, Projection, Space};

/// Six planes add at most six corners to a convex polygon; the rest is room for rounding.
const MAX_CORNERS: usize = 12;
/// Near, far, left, right, bottom and top.
const PLANES: usize = 6;

#[derive(Default)]
pub(super) struct Polygon<T> {
    corners: [T; MAX_CORNERS],
    count: usize,
}

impl<T: Copy + Default> FromIterator<T> for Polygon<T> {
    fn from_iter<I: IntoIterator<Item = T>>(corners: I) -> Self {
        let mut polygon = Self::default();
        corners.into_iter().for_each(|corner| polygon.push(corner));
        polygon
    }
}

impl<T: Copy> Polygon<T> {
    fn push(&mut self, corner: T) {
        if let Some(free) = self.corners.get_mut(self.count) {
            *free = corner;
            self.count += 1;
        }
    }

    pub fn corners(&self) -> &[T] {
        &self.corners[..self.count]
    }
}

/// A corner in clip space.
#[derive(Clone, Copy, Default)]
pub(super) struct Corner {
    clip: DVec4,
    /// For a vertex that needs no clipping, where its unclipped neighbours put it.
    held: Option<Projected>,
    /// For a line, its share of the way from the start to the end.
    pub along: f64,
}

/// The volume that the items of one space are clipped to.
#[derive(Clone, Copy)]
pub(super) struct Volume {
    viewport: Viewport,
    to_view: DMat4,
    to_clip: DMat4,
    /// Under perspective, a and b where z is a w + b.
    depth: Option<[f64; 2]>,
}

impl Volume {
    pub fn new(list: &DrawList, space: Space) -> Self {
        let (viewport, view) = (Viewport::new(list), list.view());
        if space == Space::Screen {
            let to_clip = list.to_clip(space).as_dmat4();
            return Self { viewport, to_view: DMat4::IDENTITY, to_clip, depth: None };
        }
        let to_clip = view.view_to_clip(list.size()).as_dmat4();
        let depth = matches!(view.projection, Projection::Perspective { .. })
            .then_some([-to_clip.z_axis.z, to_clip.w_axis.z]);
        Self { viewport, to_view: view.world_to_view.as_daffine3().into(), to_clip, depth }
    }

    pub fn viewport(&self) -> &Viewport {
        &self.viewport
    }

    /// An item's vertex at `position`, which single precision takes to `clip`. `None` if it is not
    /// finite.
    pub fn corner(&self, item: &Item, position: [f32; 3], clip: Vec4) -> Option<Corner> {
        let world = item.transform.as_daffine3().transform_point3(position.map(f64::from).into());
        let exact = self.to_clip * (self.to_view * world.extend(1.0));
        let held = self.viewport.holds(clip).then(|| self.viewport.project(clip));
        (clip.is_finite() && exact.is_finite()).then_some(Corner { clip: exact, held, along: 0.0 })
    }

    /// What is left of a triangle.
    pub fn cut_triangle(&self, corners: [Corner; 3]) -> Polygon<Corner> {
        (0..PLANES).fold(corners.into_iter().collect(), |polygon: Polygon<_>, plane| {
            let (corners, mut kept) = (polygon.corners(), Polygon::default());
            for (index, &from) in corners.iter().enumerate() {
                let to = corners[(index + 1) % corners.len()];
                let [start, end] = [from, to].map(|corner| self.distance(corner, plane));
                if start >= 0.0 {
                    kept.push(from);
                }
                if start > 0.0 && end < 0.0 {
                    kept.push(self.crossing(from, to, plane));
                } else if start < 0.0 && end > 0.0 {
                    kept.push(self.crossing(to, from, plane));
                }
            }
            kept
        })
    }

    /// What is left of a line.
    pub fn cut_line(&self, from: Corner, to: Corner) -> Option<[Corner; 2]> {
        (0..PLANES).try_fold([from, Corner { along: 1.0, ..to }], |[from, to], plane| {
            match [from, to].map(|end| self.distance(end, plane) >= 0.0) {
                [true, true] => Some([from, to]),
                [true, false] => Some([from, self.crossing(from, to, plane)]),
                [false, true] => Some([self.crossing(to, from, plane), to]),
                [false, false] => None,
            }
        })
    }

    /// Positive inside. A held vertex is never cut off, or a crack would open beside it.
    fn distance(&self, Corner { clip, held, .. }: Corner, plane: usize) -> f64 {
        let distance = match plane {
            0 => clip.z,
            1 => clip.w - clip.z,
            _ => {
                let (axis, side) = Self::side(plane);
                f64::from(self.viewport.guard[axis]) * clip.w - side * clip[axis]
            }
        };
        if held.is_some() { distance.max(0.0) } else { distance }
    }

    fn side(plane: usize) -> (usize, f64) {
        (plane / 2 - 1, if plane.is_multiple_of(2) { -1.0 } else { 1.0 })
    }

    /// Always from the inside out, so that both triangles on an edge get the same point. It is
    /// then put exactly on the plane, which rounding misses by far on a very long edge.
    fn crossing(&self, inside: Corner, outside: Corner, plane: usize) -> Corner {
        let near = self.distance(inside, plane);
        let share = near / (near - self.distance(outside, plane));
        let mut clip = inside.clip + (outside.clip - inside.clip) * share;
        if let Some([a, b]) = self.depth {
            clip.w = if plane == 0 { -b / a } else { clip.w.max(-b / a) };
        }
        match plane {
            0 => clip.z = 0.0,
            1 => clip.z = clip.w,
            _ => {
                let (axis, side) = Self::side(plane);
                clip[axis] = side * f64::from(self.viewport.guard[axis]) * clip.w;
            }
        }
        Corner { clip, held: None, along: inside.along + (outside.along - inside.along) * share }
    }

    /// Projects a corner that clipping has kept, after undoing any rounding past the band.
    pub fn snap(&self, corner: Corner) -> Option<Projected> {
        corner.held.or_else(|| {
            let mut clip = corner.clip.as_vec4();
            for axis in 0..2 {
                let limit = self.viewport.guard[axis] * clip.w;
                clip[axis] = clip[axis].max(-limit).min(limit);
            }
            (W_RANGE[0]..=W_RANGE[1]).contains(&clip.w).then(|| self.viewport.project(clip))
        })
    }

    /// A whole triangle's planes about the frame's centre, and whether it runs clockwise on the
    /// screen. So no attribute is ever cut, and the new corners' rounding cannot shift a texture.
    pub fn planes(&self, corners: [Corner; 3]) -> Option<(Planes, bool)> {
        let ([half_x, half_y], clip) = (self.viewport.half.map(f64::from), corners.map(|c| c.clip));
        let [a, b, c] = clip.map(|v| DVec3::new(v.x * half_x, -v.y * half_y, v.w));
        let determinant = a.dot(b.cross(c));
        if determinant == 0.0 {
            return None;
        }
        let [first, second, third] =
            [b.cross(c), c.cross(a), a.cross(b)].map(|row| row / determinant);
        let inverse_w = first + second + third;
        let depth = match self.depth {
            Some([a, b]) => DVec3::Z * a + inverse_w * b,
            None => first * clip[0].z + second * clip[1].z + third * clip[2].z,
        };
        let rows = [depth, inverse_w, second, third].map(|row| row.as_vec3());
        let planes = Planes {
            per_x: rows.map(|row| row.x),
            per_y: rows.map(|row| row.y),
            at_origin: rows.map(|row| row.z),
            origin: self.viewport.half.map(|steps| steps as i32),
        };
        Some((planes, determinant > 0.0))
    }
}
