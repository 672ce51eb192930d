//! A line's or a point's coverage, depth and interpolation weights at a pixel.
//!
//! Coverage here is the ideal: the diamond rule, or the parallelogram that equals it between the
//! ends. [`slack`](super::slack) allows for the other algorithms that the specifications permit.

use glam::{DVec2, DVec4, Vec2Swizzles};

use super::{
    allowance::{Allowance, PLANE},
    footprint::{centers_within, view_planes},
    interval::{Interval, UNBOUNDED, least, most},
    lens::Corners,
    outline::Coverage,
    weights::Weights,
};
use crate::{
    check::oracle::{hash::mix, model::Region},
    draw::Size,
};

/// How far from a line a legal fragment's centre may be, along either axis: half a pixel to the
/// ideal fragment, and one more.
const SLACK: f64 = 1.5;

pub(super) struct Segment {
    pub pixels: Region,
    pub identity: u64,
    is_point: bool,
    /// Whether x and y have changed places in `start` and `step`, so that x is the major axis.
    is_steep: bool,
    /// One end of the part in view, in pixels, and the way to the other.
    start: DVec2,
    step: DVec2,
    ends: [End; 2],
    /// How far any of its points may be moved, in pixels along each axis.
    reach: f64,
    depth_error: f64,
    /// The frame's last pixel, if the frame cuts it, so that it may end in the outermost pixels.
    cut_by: Option<[u16; 2]>,
    /// Half its width, where it may be a rectangle.
    half_width: Option<f64>,
    is_multisampled: bool,
    sample_doubt: f64,
}

#[derive(Clone, Copy)]
struct End {
    /// The weight of the line's second vertex.
    share: f64,
    nearness: f64,
    depth: f64,
}

/// Pixels of which exactly one has a fragment of a line or a point.
pub(super) struct Bundle {
    /// The likeliest first.
    pub pixels: Vec<(u16, u16)>,
    /// Whether even the ideal coverage leaves a choice.
    pub is_tie: bool,
}

impl Segment {
    /// `None` if no conforming rasterizer draws any of it.
    pub fn new(
        corners: &Corners,
        identities: [u64; 3],
        is_point: bool,
        size: Size,
        allowance: &Allowance,
    ) -> Option<Self> {
        let frame = DVec2::new(size.width().into(), size.height().into());
        let ([a, b, _], errors) = (corners.points, corners.errors);
        let shares = in_view([a, b], corners, frame)?;
        let [(start, first), (end, last)] = [shares.lo, shares.hi].map(|share| {
            let point = a + (b - a) * share;
            let nearness = 1.0 / most(point.w, 1.0 / UNBOUNDED);
            (
                DVec2::new(point.x, point.y) * nearness,
                End { share, nearness, depth: point.z * nearness },
            )
        });
        let nearness = most(first.nearness, last.nearness);
        let reach = corners.snap + PLANE * (frame.x + frame.y) + errors.across * nearness;
        let around =
            |a, b, side| centers_within(Interval::between(a, b).widened(SLACK + 3.0 * reach), side);
        let (left, right) = around(start.x, end.x, size.width())?;
        let (top, bottom) = around(start.y, end.y, size.height())?;
        let is_inside = |at: DVec2| at.min(frame - at).min_element() > reach;
        let is_steep = (end - start).y.abs() > (end - start).x.abs();
        let turned = |at: DVec2| if is_steep { at.yx() } else { at };
        Some(Self {
            pixels: Region { left, top, right, bottom },
            identity: identities.into_iter().fold(1, mix),
            is_point,
            is_steep,
            start: turned(start),
            step: turned(end - start),
            ends: [first, last],
            reach,
            depth_error: errors.depth * nearness + allowance.depth,
            cut_by: (!is_inside(start) || !is_inside(end))
                .then(|| [size.width(), size.height()].map(|side| side as u16 - 1)),
            half_width: (allowance.samples.is_several() || allowance.strict_lines)
                .then_some(allowance.line_half_width),
            is_multisampled: allowance.samples.is_several(),
            sample_doubt: allowance.samples.doubt,
        })
    }

    /// From `start` to a place near a pixel's centre, with the major axis first.
    fn local(&self, x: u16, y: u16, offset: DVec2) -> DVec2 {
        let at = DVec2::new(x.into(), y.into()) + 0.5 + offset;
        (if self.is_steep { at.yx() } else { at }) - self.start
    }

    /// How far `at` is past the nearer end along the major axis, which is negative between the
    /// ends, and how far it is from the line along the minor one.
    fn beyond_and_beside(&self, at: DVec2) -> (f64, f64) {
        let slope = if self.step.x == 0.0 { 0.0 } else { self.step.y / self.step.x };
        ((at.x - 0.5 * self.step.x).abs() - 0.5 * self.step.x.abs(), at.y - slope * at.x)
    }

    /// Snapping moves a line along both axes, and may change which is the major one.
    fn doubt(&self) -> f64 {
        3.0 * self.reach + 2.0 * self.sample_doubt
    }

    pub fn misses(&self, Region { left, top, right, bottom }: Region) -> bool {
        let corners = [(left, top), (right - 1, top), (left, bottom - 1), (right - 1, bottom - 1)];
        let beside = corners.map(|(x, y)| self.beyond_and_beside(self.local(x, y, DVec2::ZERO)).1);
        let most = SLACK + 1.0 + self.doubt();
        beside.iter().all(|&offset| offset > most) || beside.iter().all(|&offset| offset < -most)
    }

    pub fn at(&self, x: u16, y: u16, offset: DVec2) -> Option<(Coverage, Interval)> {
        let (at, doubt) = (self.local(x, y, offset), self.doubt());
        let (beyond, beside) = self.beyond_and_beside(at);
        // How far outside the least and the most that may be covered it lies.
        let (outside_least, outside_most) = match self.half_width {
            _ if self.is_point => (at.abs().max_element() - 0.5, at.abs().max_element() - 0.5),
            None => (most(beside.abs() - 0.5, beyond + 0.5), most(beside.abs(), beyond) - 0.5),
            // Vulkan may draw the parallelogram in place of the rectangle. Their ends differ too.
            Some(half_width) => {
                let stretch = self.step.length() / most(self.step.x.abs(), f64::MIN_POSITIVE);
                let stretch = if self.step.x.abs() > doubt { stretch } else { 2.0 };
                let widest = most(beside.abs() - half_width * stretch, beyond - half_width);
                (most(beside.abs() - 0.5, beyond + 0.5), widest)
            }
        };
        let doubt = if self.is_point { self.reach + self.sample_doubt } else { doubt };
        (outside_most <= doubt).then_some(())?;
        self.fragment(x, y, outside_least < -doubt)
    }

    /// Whether it may be a slanting rectangle that covers a pixel's centre. One column can have two such.
    pub fn may_span(&self, (x, y): (u16, u16)) -> bool {
        self.half_width.is_some() && self.step.y != 0.0 && self.at(x, y, DVec2::ZERO).is_some()
    }

    /// Whether it may be a slanting rectangle that snapping has made narrower than a pixel, so that
    /// it passes between two centres.
    pub fn may_narrow(&self) -> bool {
        let slants = self.step.y.abs() > self.reach;
        let is_near_one = self.step.length() < (1.0 + self.doubt()) * self.step.x.abs();
        self.half_width.is_some() && slants && is_near_one
    }

    /// Whether the slack of the specifications lets it have a fragment at a pixel.
    pub fn may_stray_to(&self, x: u16, y: u16) -> bool {
        let (beyond, beside) = self.beyond_and_beside(self.local(x, y, DVec2::ZERO));
        match self.is_point {
            true => self.at(x, y, DVec2::ZERO).is_some(),
            false => most(beyond, beside.abs()) <= SLACK + self.doubt(),
        }
    }

    /// What a fragment at a pixel would be. `None` if it is beyond the near or the far plane.
    pub fn fragment(&self, x: u16, y: u16, is_certain: bool) -> Option<(Coverage, Interval)> {
        let [first, last] = self.ends.map(|end| end.depth);
        let progress = self.progress(x, y);
        let depth =
            progress.through(|share| first + (last - first) * share).widened(self.depth_error);
        let is_outermost =
            |[right, bottom]: [u16; 2]| x == 0 || y == 0 || x == right || y == bottom;
        let is_certain = is_certain && !self.cut_by.is_some_and(is_outermost);
        match is_certain && depth.lo >= 0.0 && depth.hi <= 1.0 {
            true => Some((Coverage::Certain, depth)),
            false => (depth.hi >= 0.0 && depth.lo <= 1.0).then_some((Coverage::Possible, depth)),
        }
    }

    /// The most that the share of the way along changes over one pixel.
    fn per_pixel(&self) -> f64 {
        let length = self.step.x.abs() - 2.0 * self.reach;
        if self.is_point { 0.0 } else { 1.0 / most(length, 1.0 / UNBOUNDED.sqrt()) }
    }

    /// The share of the way along on the screen: by the major axis, or by projecting the centre,
    /// and beyond the ends or not.
    fn progress(&self, x: u16, y: u16) -> Interval {
        if self.step == DVec2::ZERO {
            return Interval::UNIT.widened(self.per_pixel());
        }
        let at = self.local(x, y, DVec2::ZERO);
        let progress =
            Interval::between(at.x / self.step.x, at.dot(self.step) / self.step.length_squared());
        let moved = 2.0 * self.reach * (1.0 + 2.0 * (progress - progress.unit()).abs().lo);
        // Depth is each sample's own, and attributes may be taken anywhere in the pixel.
        let off_center = if self.is_multisampled { 0.75 } else { 0.0 };
        progress.hull(progress.unit()).widened((moved + off_center) * self.per_pixel())
    }

    pub fn weights(&self, x: u16, y: u16) -> Weights {
        let (progress, [first, last]) = (self.progress(x, y), self.ends);
        let nearness = |share: f64| first.nearness + (last.nearness - first.nearness) * share;
        let around = progress.widened(2.0 * self.per_pixel()).through(nearness);
        if progress.through(nearness).lo <= 0.0 {
            return Weights::Anywhere { extrapolation: UNBOUNDED };
        }
        let length = last.share - first.share;
        let steepest = length * first.nearness * last.nearness / (around.lo * around.lo);
        Weights::Along {
            share: progress.through(|s| first.share + length * s * last.nearness / nearness(s)),
            per_pixel: if around.lo > 0.0 { steepest * self.per_pixel() } else { UNBOUNDED },
        }
    }

    /// The pixels that it may stray to, a column of the major axis at a time. A column that need
    /// not have a fragment, as at an end, has no bundle and is given as its pixels alone.
    pub fn columns(&self) -> impl Iterator<Item = Result<Bundle, Vec<(u16, u16)>>> {
        let Region { left, top, right, bottom } = self.pixels;
        let (majors, minors) =
            if self.is_steep { (top..bottom, left..right) } else { (left..right, top..bottom) };
        let pixel = |major, minor| if self.is_steep { (minor, major) } else { (major, minor) };
        let place = |(x, y)| self.beyond_and_beside(self.local(x, y, DVec2::ZERO));
        let majors = if self.is_point { 0..1 } else { majors };
        majors.map(move |major| {
            let mut pixels: Vec<_> = if self.is_point {
                self.pixels.pixels().collect()
            } else {
                let ideal = f64::from(minors.start) - place(pixel(major, minors.start)).1;
                let near = (-2..=3).map(|step| ideal as i32 + step);
                let near = near.filter_map(|minor| u16::try_from(minor).ok());
                near.filter(|minor| minors.contains(minor))
                    .map(|minor| pixel(major, minor))
                    .collect()
            };
            pixels.retain(|&(x, y)| self.may_stray_to(x, y));
            pixels.sort_by(|&a, &b| place(a).1.abs().total_cmp(&place(b).1.abs()));
            let is_sure = |&(x, y): &(u16, u16)| {
                matches!(self.fragment(x, y, true), Some((Coverage::Certain, _)))
                    && (self.is_point || place((x, y)).0 < -SLACK - self.doubt())
            };
            let is_whole = self.doubt() < 0.5 && pixels.len() >= if self.is_point { 1 } else { 3 };
            if !is_whole || !pixels.iter().all(is_sure) {
                return Err(pixels);
            }
            let (x, y) = pixels[0];
            let is_tie = !matches!(self.at(x, y, DVec2::ZERO), Some((Coverage::Certain, _)));
            Ok(Bundle { pixels, is_tie })
        })
    }
}

/// The shares of the way from one end to the other between which a line may be in view.
fn in_view([a, b]: [DVec4; 2], corners: &Corners, frame: DVec2) -> Option<Interval> {
    let mut shares = Interval::UNIT;
    (a.is_finite() && b.is_finite()).then_some(())?;
    for (plane, margin) in view_planes(corners, frame, 2.0 * SLACK) {
        let (from, to) = (plane.dot(a) + margin, plane.dot(b) + margin);
        match (from < 0.0, to < 0.0) {
            (true, true) => return None,
            (true, false) => shares.lo = most(shares.lo, from / (from - to)),
            (false, true) => shares.hi = least(shares.hi, from / (from - to)),
            (false, false) => {}
        }
    }
    (shares.lo <= shares.hi).then_some(shares)
}
