//! A triangle on a device that takes each corner to the nearest step of a coarse grid.
//!
//! A sixteenth of a pixel is too much doubt for small triangles, so the steps are worked out. Only
//! a corner that lies about half way between two of them leaves a choice.

use glam::{DVec2, DVec4};

use super::{allowance::PLANE, interval::Interval, lens::Corners};
use crate::draw::Size;

/// The most coordinates whose two steps are followed apart.
const MAX_OPEN: usize = 4;
/// A triangle higher than this, in pixels, hardly changes when a corner moves by a step.
const SMALL: f64 = 2.0;

pub(super) enum Snapped {
    /// `None` if it certainly has no area.
    One(Option<Corners>),
    /// It is exactly one of these.
    AnyOf(Vec<Option<Corners>>),
}

/// For each corner, across and down, the steps that it may go to.
type Steps = [[Interval; 2]; 3];

/// `corners.snap` is the grid's step, and each corner may be off by `times` its usual error.
pub(super) fn snapped(corners: &Corners, size: Size, times: f64) -> Snapped {
    let (step, frame) = (corners.snap, DVec2::new(size.width().into(), size.height().into()));
    let is_inside = |p: &DVec4| {
        let at = DVec2::new(p.x, p.y);
        p.z > 0.0 && p.z < p.w && at.min(frame * p.w - at).min_element() >= 0.0
    };
    if !corners.points.iter().all(is_inside) {
        return Snapped::One(Some(Corners { snap: 0.5 * step, ..*corners }));
    }
    let steps = corners.points.map(|p| {
        let error = times * corners.errors.across / p.w + PLANE * frame.element_sum();
        [p.x, p.y]
            .map(|place| Interval::around(place / p.w, error).through(|at| (at / step).round()))
    });
    let widths = || steps.as_flattened().iter().map(|steps| steps.width());
    let open = widths().filter(|&width| width > 0.0).count();
    if !(1..=MAX_OPEN).contains(&open)
        || widths().any(|width| width > 1.0)
        || height(&steps) * step > SMALL
    {
        return Snapped::One(placed(corners, &steps));
    }
    let chosen = |mut choice: usize| {
        let mut steps = steps;
        for open in steps.as_flattened_mut().iter_mut().filter(|steps| steps.width() > 0.0) {
            *open = Interval::point(if choice.is_multiple_of(2) { open.lo } else { open.hi });
            choice /= 2;
        }
        placed(corners, &steps)
    };
    Snapped::AnyOf((0..1 << open).map(chosen).collect())
}

/// The least of the triangle's heights, in steps.
fn height(steps: &Steps) -> f64 {
    let [a, b, c] = steps.map(|[x, y]| DVec2::new(x.lo, y.lo));
    (b - a).perp_dot(c - a).abs() / a.distance(b).max(b.distance(c)).max(c.distance(a)).max(1.0)
}

/// The corners in the middle of their steps, with the rest as doubt.
fn placed(corners: &Corners, steps: &Steps) -> Option<Corners> {
    let (step, mut corners) = (corners.snap, *corners);
    let doubt = steps.as_flattened().iter().map(|steps| steps.width()).fold(0.0, f64::max);
    for (point, [x, y]) in corners.points.iter_mut().zip(steps) {
        (point.x, point.y) = (x.middle() * step * point.w, y.middle() * step * point.w);
    }
    (corners.snap, corners.errors.across) = (0.5 * step * doubt, 0.0);
    let [a, b, c] = steps.map(|[x, y]| DVec2::new(x.lo, y.lo));
    (doubt > 0.0 || (b - a).perp_dot(c - a) != 0.0).then_some(corners)
}
