//! Values between a triangle's whole-pixel corners, stepped from pixel to pixel.
//!
//! Jet divides a weighted sum by twice the area at every pixel. That quotient is a multiple of one
//! over the area, so 32 fraction bits, raised by half such a step, truncate to the same whole
//! number while the area times the width plus the height is below 2^31: any triangle within a
//! 1024x1024 frame.

use super::super::lanes::{LANES, each_lane};
use super::super::number::{Each, truncate};
use super::super::scan::{Point, Stretch, Window, area};
use super::shade::Along;

/// What all the planes over one clockwise triangle share.
pub(super) struct Slopes {
    points: [Point; 3],
    window: Window,
    /// 2^63 over twice the area.
    per_area: u64,
    raise: u32,
}

impl Slopes {
    #[inline]
    pub(super) fn new(points @ [a, b, c]: [Point; 3], window: Window) -> Self {
        let per_area = (1 << 63) / area(points).max(1) as u64;
        // A larger triangle still needs whole values to stay whole.
        let reach = |to: Point| to.x.abs_diff(a.x) + to.y.abs_diff(a.y);
        Self {
            points,
            window,
            per_area,
            raise: ((per_area >> 32) as u32).max(reach(b).max(reach(c)) + 1),
        }
    }

    /// The plane through values within ±2^29.
    #[inline]
    pub(super) fn plane(&self, values: [i32; 3]) -> Plane {
        let slope = |rise: i64| ((i128::from(rise) * i128::from(self.per_area)) >> 31) as i64;
        let [per_x, per_y] = rises(self.points, values).each(slope);
        let first = (i64::from(values[0]) << 32) + i64::from(self.raise);
        let sum = Sum::new(first, [per_x, per_y], self.points[0], &self.window);
        Plane { sum, value: 0, to_ceiling: self.raise.wrapping_mul(2).wrapping_neg() }
    }
}

/// What a value times twice the area gains with each pixel across and down.
#[inline(always)]
fn rises([a, b, c]: [Point; 3], [first, second, third]: [i32; 3]) -> [i64; 2] {
    let times = |to: i32, side: i32| i64::from(to - first) * i64::from(side);
    [
        times(second, c.y - a.y) - times(third, b.y - a.y),
        times(third, b.x - a.x) - times(second, c.x - a.x),
    ]
}

/// A linear function of a window's columns and rows. It wraps, as a sliver's slopes may.
#[derive(Clone, Copy, Default)]
struct Sum {
    at_origin: i64,
    per_column: i64,
    per_row: i64,
}

impl Sum {
    #[inline(always)]
    fn new(value: i64, [per_x, per_y]: [i64; 2], at: Point, window: &Window) -> Self {
        let over_pixels = Self { at_origin: value, per_column: per_x, per_row: per_y };
        Self {
            at_origin: over_pixels.at(window.rect.left - at.x, window.rect.top - at.y),
            per_column: per_x << window.x_shift,
            per_row: per_y << window.y_shift,
        }
    }

    #[inline(always)]
    fn at(&self, column: i32, row: i32) -> i64 {
        self.at_origin
            .wrapping_add(self.per_column.wrapping_mul(column.into()))
            .wrapping_add(self.per_row.wrapping_mul(row.into()))
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Plane {
    sum: Sum,
    value: i64,
    /// What turns rounding down into rounding up.
    to_ceiling: u32,
}

impl Plane {
    pub(super) fn even(value: i32) -> Self {
        let sum = Sum { at_origin: i64::from(value) << 32, ..Sum::default() };
        Self { sum, value: 0, to_ceiling: 0 }
    }

    #[inline(always)]
    pub(super) fn start(&mut self, stretch: &Stretch) {
        self.value = self.sum.at(stretch.start, stretch.row);
    }

    /// This sample's value, truncated toward zero. It then moves on to the next.
    #[inline(always)]
    pub(super) fn next(&mut self) -> i32 {
        let value = self.value;
        self.value = value.wrapping_add(self.sum.per_column);
        let rounding = self.to_ceiling & (value >> 63) as u32;
        (value.wrapping_add(rounding.into()) >> 32) as i32
    }
}

/// A plane, a group of lanes at a time.
#[derive(Clone, Copy)]
pub(super) struct PlaneLanes {
    plane: Plane,
    offsets: [i64; LANES],
}

impl PlaneLanes {
    #[inline(always)]
    pub(super) fn new(plane: Plane) -> Self {
        Self { plane, offsets: each_lane(|lane| plane.sum.per_column.wrapping_mul(lane as i64)) }
    }

    #[inline(always)]
    pub(super) fn start(&mut self, stretch: &Stretch) {
        self.plane.start(stretch);
    }

    /// Values that are not negative.
    #[inline(always)]
    pub(super) fn next(&mut self) -> [i32; LANES] {
        self.next_sums().each(|sum| (sum >> 32) as i32)
    }

    #[inline(always)]
    pub(super) fn next_signed(&mut self) -> [i32; LANES] {
        let to_ceiling = i64::from(self.plane.to_ceiling);
        self.next_sums().each(|sum| (sum.wrapping_add(to_ceiling & (sum >> 63)) >> 32) as i32)
    }

    #[inline(always)]
    fn next_sums(&mut self) -> [i64; LANES] {
        let value = self.plane.value;
        self.plane.value = value.wrapping_add(self.plane.sum.per_column.wrapping_mul(LANES as i64));
        self.offsets.each(|offset| value.wrapping_add(offset))
    }
}

/// A Gouraud brightness. Jet starts each row from a single-precision quotient, at the first sample
/// that it draws, and steps from there in Q16.
#[derive(Clone, Copy)]
pub(super) struct Gouraud {
    sum: Sum,
    /// 2^16 over twice the area.
    scale: f32,
    step: i32,
    /// The window's column at the frame's left edge.
    edge: i32,
    value: i32,
}

impl Gouraud {
    #[inline]
    pub(super) fn new(points: [Point; 3], values: [i32; 3], window: &Window) -> Self {
        let area = area(points);
        let sum = Sum::new(area * i64::from(values[0]), rises(points, values), points[0], window);
        let scale = 65_536.0 / to_float(area);
        let step = truncate(to_float(sum.per_column) * scale);
        Self { sum, scale, step, edge: window.column_from(0), value: 0 }
    }

    #[inline(always)]
    pub(super) fn even(value: i32) -> Self {
        let sum = Sum { at_origin: value.into(), ..Sum::default() };
        Self { sum, scale: 65_536.0, step: 0, edge: 0, value: 0 }
    }

    #[inline(always)]
    pub(super) fn start(&mut self, stretch: &Stretch) {
        let first = stretch.uncut_start.max(self.edge);
        let value = truncate(to_float(self.sum.at(first, stretch.row)) * self.scale);
        self.value = value.wrapping_add(self.step.wrapping_mul(stretch.start - first));
    }

    #[inline(always)]
    pub(super) fn next(&mut self) -> i32 {
        let value = self.value;
        self.value = value.wrapping_add(self.step);
        value >> 16
    }
}

/// The same, a group of lanes at a time.
pub(super) struct GouraudLanes {
    gouraud: Gouraud,
    offsets: [i32; LANES],
}

impl GouraudLanes {
    #[inline(always)]
    pub(super) fn new(gouraud: Gouraud) -> Self {
        Self { gouraud, offsets: each_lane(|lane| gouraud.step.wrapping_mul(lane as i32)) }
    }
}

impl Along for GouraudLanes {
    type Value = [i16; LANES];

    #[inline(always)]
    fn start(&mut self, stretch: &Stretch) {
        self.gouraud.start(stretch);
    }

    #[inline(always)]
    fn next(&mut self) -> [i16; LANES] {
        let value = self.gouraud.value;
        self.gouraud.value = value.wrapping_add(self.gouraud.step.wrapping_mul(LANES as i32));
        self.offsets.each(|offset| (value.wrapping_add(offset) >> 16) as i16)
    }
}

/// From 32 bits where it can be, which without floating point is half the work.
#[inline(always)]
fn to_float(value: i64) -> f32 {
    // Out of line, or the compiler would fold the two casts into the wider.
    #[cold]
    #[inline(never)]
    fn wide(value: i64) -> f32 {
        value as f32
    }
    i32::try_from(value).map_or_else(|_| wide(value), |narrow| narrow as f32)
}
