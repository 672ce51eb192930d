//! From clip space to a triangle on the sub-pixel grid: projection, coverage and interpolation.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec4};

use super::shading::interpolate::{Slopes, plane};
use super::shading::number::unit;
use crate::draw::{Cull, DrawList, Item};

/// Grid steps in a pixel.
pub(super) const SUBPIXELS: i32 = 256;
/// How far from the frame's centre a vertex may lie without clipping, in pixels. It keeps the
/// difference of two grid coordinates within 2^23, which an `f32` holds exactly.
const GUARD_PIXELS: u32 = 16_384;
/// A vertex with w outside this range goes to the clipper, so 1/w is always finite and normal.
pub(super) const W_RANGE: [f32; 2] = [1e-30, 1e30];

/// A position on the sub-pixel grid, from the frame's top left corner.
pub(super) type GridPoint = [i32; 2];

/// The grid position of a pixel's centre.
#[inline(always)]
pub(super) fn pixel_center(pixel: i32) -> i32 {
    pixel * SUBPIXELS + SUBPIXELS / 2
}

/// The grid steps from a pixel's centre to each of its samples.
pub(super) fn sample_offsets(list: &DrawList) -> impl Iterator<Item = [i32; 2]> + use<> {
    let steps = |sixteenths: u8| i32::from(sixteenths) * (SUBPIXELS / 16) - SUBPIXELS / 2;
    list.sample_positions().map(move |position| position.map(steps))
}

#[inline(always)]
pub(super) fn to_clip(matrix: &Mat4, [x, y, z]: [f32; 3]) -> Vec4 {
    matrix.x_axis * x + matrix.y_axis * y + matrix.z_axis * z + matrix.w_axis
}

/// The mapping from clip space onto a frame.
#[derive(Clone, Copy)]
pub(super) struct Viewport {
    /// Half the frame, in grid steps.
    pub half: [f32; 2],
    /// The guard band, in multiples of w. Powers of two, so testing against it is exact.
    pub guard: [f32; 2],
    /// The last column and row of pixels.
    pub last: [i32; 2],
    /// How far a sample lies from its pixel's centre at most, along either axis, in grid steps.
    pub reach: i32,
}

/// A vertex on the grid.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Projected {
    pub point: GridPoint,
    pub depth: f32,
    pub inverse_w: f32,
}

impl Viewport {
    pub fn new(list: &DrawList) -> Self {
        let sides = [list.size().width(), list.size().height()];
        Self {
            half: sides.map(|side| (side as i32 * SUBPIXELS / 2) as f32),
            guard: sides.map(|side| (2 * GUARD_PIXELS / side.next_power_of_two()) as f32),
            last: sides.map(|side| side as i32 - 1),
            reach: sample_offsets(list).flatten().fold(0, |most, at| at.abs().max(most)),
        }
    }

    /// Whether a vertex needs no clipping.
    pub fn holds(&self, clip: Vec4) -> bool {
        (W_RANGE[0]..=W_RANGE[1]).contains(&clip.w)
            && (0.0..=clip.w).contains(&clip.z)
            && clip.x.abs() <= self.guard[0] * clip.w
            && clip.y.abs() <= self.guard[1] * clip.w
    }

    /// A bit for each clipping plane that a vertex lies beyond.
    pub fn beyond(&self, clip: Vec4) -> u8 {
        let ([x, y, z, w], [across, up]) = (clip.to_array(), self.guard.map(|side| side * clip.w));
        let sides = [z < 0.0, z > w, x < -across, x > across, y < -up, y > up];
        sides.iter().fold(0, |bits, &side| bits << 1 | u8::from(side))
    }

    /// Projects a vertex that lies within the guard band.
    pub fn project(&self, clip: Vec4) -> Projected {
        let inverse_w = 1.0 / clip.w;
        let x = self.half[0] + clip.x * inverse_w * self.half[0];
        let y = self.half[1] - clip.y * inverse_w * self.half[1];
        let point = [x, y].map(|steps| steps.round_ties_even() as i32);
        Projected { point, depth: clip.z * inverse_w, inverse_w }
    }

    /// The first and last pixels whose samples may lie in the box around `points`, within the frame.
    #[inline(always)]
    pub fn pixel_bounds(&self, [a, b, c]: [GridPoint; 3]) -> [[i32; 2]; 2] {
        let inset = SUBPIXELS / 2 - self.reach;
        let first = |i: usize| ((a[i].min(b[i]).min(c[i]) + inset - 1) >> 8).max(0);
        let last = |i: usize| ((a[i].max(b[i]).max(c[i]) - inset) >> 8).min(self.last[i]);
        [[first(0), first(1)], [last(0), last(1)]]
    }
}

/// Twice the area of a triangle: positive when it runs clockwise on the screen.
#[inline(always)]
pub(super) fn signed_area([a, b, c]: [GridPoint; 3]) -> i64 {
    i64::from(b[0] - a[0]) * i64::from(c[1] - a[1])
        - i64::from(c[0] - a[0]) * i64::from(b[1] - a[1])
}

/// Whether a triangle that runs this way on the screen shows its front, unless it is culled.
#[inline(always)]
pub(super) fn shows_front(clockwise: bool, item: &Item, cull: Cull) -> Option<bool> {
    let front = clockwise == item.mirrored;
    (cull != if front { Cull::Front } else { Cull::Back }).then_some(front)
}

/// The edge function of `from` to `to` at `point`, on a clockwise triangle. The point is covered
/// where it is not negative. Only top and left edges own the points that lie on them.
#[inline(always)]
pub(super) fn edge(from: GridPoint, to: GridPoint, point: GridPoint) -> i64 {
    let top_or_left = (to[1] < from[1]) | ((to[1] == from[1]) & (to[0] > from[0]));
    signed_area([from, to, point]) - i64::from(!top_or_left)
}

/// The four quantities that are linear on the screen: depth, 1/w, and the weights of the second
/// and third vertices over w.
#[derive(Clone, Copy)]
pub(super) struct Planes {
    /// Their change for each grid step across.
    pub per_x: [f32; 4],
    /// Their change for each grid step down.
    pub per_y: [f32; 4],
    /// Their values at `origin`.
    pub at_origin: [f32; 4],
    pub origin: GridPoint,
}

impl Planes {
    /// The planes through three projected vertices, whose `signed_area` is not zero.
    #[inline(always)]
    pub fn through([a, b, c]: [Projected; 3], area: i64) -> Self {
        let per_area = 1.0 / area as f32;
        let slope = |steps: i32| steps as f32 * per_area;
        let first = Vec4::new(a.depth, a.inverse_w, 0.0, 0.0);
        let second = Vec4::new(b.depth, b.inverse_w, b.inverse_w, 0.0) - first;
        let third = Vec4::new(c.depth, c.inverse_w, 0.0, c.inverse_w) - first;
        let (origin, b, c) = (a.point, b.point, c.point);
        Self {
            per_x: (second * slope(c[1] - origin[1]) + third * slope(origin[1] - b[1])).to_array(),
            per_y: (second * slope(origin[0] - c[0]) + third * slope(b[0] - origin[0])).to_array(),
            at_origin: first.to_array(),
            origin,
        }
    }

    /// The planes with depth brought nearer by `offset`.
    #[inline(always)]
    pub fn biased(mut self, offset: f32) -> Self {
        self.at_origin[0] -= offset;
        self
    }

    #[inline(always)]
    pub fn slopes(&self) -> Slopes<'_, f32> {
        [&self.per_x, &self.per_y, &self.at_origin]
    }

    /// The grid steps from their origin to a point.
    pub fn steps_to(&self, point: GridPoint) -> [f32; 2] {
        [0, 1].map(|axis| (point[axis] - self.origin[axis]) as f32)
    }

    pub fn depth_at(&self, point: GridPoint) -> f32 {
        unit(plane(self.slopes(), 0, self.steps_to(point)))
    }
}
