//! Where on the screen a triangle may reach.

use glam::{DVec2, DVec3, DVec4};

use super::{
    allowance::{Allowance, GUARD_BAND, PLANE},
    interval::{Interval, UNBOUNDED, least, most},
    lens::{Corners, Errors},
};
use crate::{
    check::oracle::model::Region,
    draw::{Cull, Size},
};

/// The part of a triangle that is in view.
pub(super) struct Footprint {
    /// The pixels whose centres it may cover.
    pub pixels: Region,
    /// How far any of its points may be moved, in pixels along each axis.
    pub reach: f64,
    /// The part of `reach` that does not shrink with distance.
    pub fixed_reach: f64,
    /// The largest 1/w.
    pub nearness: f64,
    pub depths: Interval,
    /// Whether it lies within the frame, so that no backend clips it.
    pub is_whole: bool,
    /// Whether the near or the far plane may cut it.
    pub meets_depth_limits: bool,
    /// Whether a corner lies on the frame's border, so that clipping may leave a sliver along an
    /// edge. OpenGL asks only that a clipped polygon's values be some mixture of its corners'.
    pub may_splinter: bool,
    /// Whether its front is seen, if that is certain.
    pub front: Option<bool>,
    /// Set if it is so thin that snapping may turn it over. Its attributes then lie within their
    /// corners' range, extended on each side by this many times that range.
    pub sliver: Option<f64>,
}

/// A triangle cut by up to six planes.
#[derive(Clone, Copy)]
struct Polygon {
    points: [DVec4; 9],
    len: usize,
}

impl Footprint {
    /// `None` if no conforming rasterizer draws any of the triangle.
    pub fn new(
        corners: &Corners,
        size: Size,
        allowance: &Allowance,
        cull: Cull,
        mirrored: bool,
    ) -> Option<Self> {
        let (frame, Corners { points, errors, snap }) =
            (DVec2::new(size.width().into(), size.height().into()), corners);
        if !points.iter().all(|point| point.is_finite()) {
            return None;
        }
        let meets_depth_limits = points.iter().any(|p| least(p.z, p.w - p.z) <= errors.depth);
        let is_whole = !meets_depth_limits
            && points
                .iter()
                .all(|p| least(p.x, p.y) >= 0.0 && p.x <= frame.x * p.w && p.y <= frame.y * p.w);
        let clipped;
        let outline = if is_whole {
            &points[..]
        } else {
            clipped = Polygon::in_view(corners, frame)?;
            &clipped.points[..clipped.len]
        };
        let measures = Measures::of(outline);
        let spanned = if is_whole { 0.0 } else { guard_band_used(points) };
        let fixed_reach = snap + PLANE * most(frame.x + frame.y, spanned);
        let reach = fixed_reach + errors.across * measures.nearness;
        let is_thinner =
            |reach: f64| measures.area.abs() <= reach * (measures.perimeter + 8.0 * reach);
        // The part in view of a huge triangle says nothing of how far its corners may move.
        let is_thin = is_thinner(reach)
            && (is_whole || is_thinner(2.0 * fixed_reach) || may_turn_over(corners));
        // With y down, a counter-clockwise triangle has a negative area.
        let front = match cull {
            _ if !is_thin => Some((measures.area < 0.0) != mirrored),
            Cull::None => None,
            Cull::Back | Cull::Front => Some(cull == Cull::Back),
        };
        if matches!((cull, front), (Cull::Back, Some(false)) | (Cull::Front, Some(true))) {
            return None;
        }
        let around = reach + allowance.samples.extent();
        let (left, right) = centers_within(measures.x.widened(around), size.width())?;
        let (top, bottom) = centers_within(measures.y.widened(around), size.height())?;
        Some(Self {
            pixels: Region { left, top, right, bottom },
            reach,
            fixed_reach,
            nearness: measures.nearness,
            depths: measures.depths,
            is_whole,
            meets_depth_limits,
            may_splinter: allowance.top_left_grid.is_none()
                && points.iter().any(|&point| is_on_border(point, frame, least(reach, 1.0))),
            front,
            sliver: is_thin.then(|| measures.extrapolation(reach, *snap, allowance)),
        })
    }
}

/// Whether rounding could change any corner's weight by half or more.
fn may_turn_over(Corners { points, errors, .. }: &Corners) -> bool {
    let [a, b, c] = points.map(|point| DVec3::new(point.x, point.y, point.w));
    let edges = [b.cross(c), c.cross(a), a.cross(b)];
    let steepness: f64 = edges.iter().map(|edge| edge.x.abs() + edge.y.abs()).sum();
    2.0 * steepness * errors.across >= a.dot(edges[0]).abs()
}

/// The view's planes, each with a margin that keeps all that may be drawn within `border` pixels
/// of the frame.
pub(super) fn view_planes(corners: &Corners, frame: DVec2, border: f64) -> [(DVec4, f64); 6] {
    let Errors { across, depth_range, .. } = corners.errors;
    [
        (DVec4::Z, depth_range),
        (DVec4::W - DVec4::Z, depth_range),
        (DVec4::X + DVec4::W * border, across),
        (DVec4::Y + DVec4::W * border, across),
        (DVec4::W * (frame.x + border) - DVec4::X, across),
        (DVec4::W * (frame.y + border) - DVec4::Y, across),
    ]
}

fn is_on_border(point: DVec4, frame: DVec2, reach: f64) -> bool {
    let at = DVec2::new(point.x, point.y);
    at.abs().min((at - frame * point.w).abs()).min_element() <= reach * point.w
}

/// How far from the frame's corner a backend that does not clip the triangle has to reckon.
fn guard_band_used(points: &[DVec4; 3]) -> f64 {
    let distance = |p: &DVec4| if p.w > 0.0 { (p.x.abs() + p.y.abs()) / p.w } else { 0.0 };
    least(points.iter().map(distance).fold(0.0, most), GUARD_BAND)
}

/// The first pixel whose centre is in `span`, and one past the last.
pub(super) fn centers_within(span: Interval, side: u32) -> Option<(u16, u16)> {
    let Interval { lo, hi } = span.clamped(Interval { lo: 0.0, hi: side.into() });
    // Both are positive, so a cast rounds down.
    let (before, end) = ((lo + 0.5) as u16, (hi + 0.5) as u16);
    let first = before - u16::from(f64::from(before) == lo + 0.5);
    (first < end).then_some((first, end))
}

/// The measures of a convex outline on the screen.
struct Measures {
    x: Interval,
    y: Interval,
    depths: Interval,
    nearness: f64,
    /// Twice the signed area.
    area: f64,
    /// Across plus down, over every edge.
    perimeter: f64,
}

impl Measures {
    fn of(outline: &[DVec4]) -> Self {
        let (x, y, depths) = (Interval::EMPTY, Interval::EMPTY, Interval::EMPTY);
        let mut measures = Self { x, y, depths, nearness: 0.0, area: 0.0, perimeter: 0.0 };
        let (mut first, mut previous) = (None, DVec2::ZERO);
        for point in outline {
            let nearness = 1.0 / most(point.w, 1.0 / UNBOUNDED);
            let at = DVec2::new(point.x, point.y) * nearness;
            (measures.x, measures.y) = (measures.x.including(at.x), measures.y.including(at.y));
            measures.depths = measures.depths.including(point.z * nearness);
            measures.nearness = most(measures.nearness, nearness);
            let offset = at - *first.get_or_insert(at);
            measures.area += previous.perp_dot(offset);
            measures.perimeter += (offset - previous).abs().element_sum();
            previous = offset;
        }
        measures.perimeter += previous.abs().element_sum();
        measures
    }

    /// A backend that takes coverage from snapped positions and attributes from unsnapped ones
    /// extrapolates, by the snap over what rounding leaves of the triangle's height.
    fn extrapolation(&self, reach: f64, snap: f64, allowance: &Allowance) -> f64 {
        if allowance.top_left_grid.is_some() {
            return 0.0;
        }
        let least_area = self.area.abs() - (reach - snap) * self.perimeter;
        if least_area > 0.0 { snap * self.perimeter / least_area } else { UNBOUNDED }
    }
}

impl Polygon {
    /// Cuts by the view's planes, each moved out far enough to keep all that may be drawn.
    fn in_view(corners: &Corners, frame: DVec2) -> Option<Self> {
        let mut polygon = Self { points: [DVec4::ZERO; 9], len: 3 };
        polygon.points[..3].copy_from_slice(&corners.points);
        for (plane, margin) in view_planes(corners, frame, 1.0) {
            polygon = polygon.cut(|point| plane.dot(point) + margin)?;
        }
        Some(polygon)
    }

    fn cut(&self, distance: impl Fn(DVec4) -> f64) -> Option<Self> {
        let mut kept = Self { len: 0, ..*self };
        let mut from = self.points[self.len - 1];
        for &to in &self.points[..self.len] {
            let (before, after) = (distance(from), distance(to));
            if (before < 0.0) != (after < 0.0) {
                kept.push(from + (to - from) * (before / (before - after)));
            }
            if after >= 0.0 {
                kept.push(to);
            }
            from = to;
        }
        (kept.len > 0).then_some(kept)
    }

    /// Only rounding in a polygon without area could make too many points.
    fn push(&mut self, point: DVec4) {
        if let Some(slot) = self.points.get_mut(self.len) {
            *slot = point;
            self.len += 1;
        }
    }
}
