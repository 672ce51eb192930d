//! A triangle's coverage, depth and interpolation weights at a pixel.
//!
//! All three rest on one fact. If a rasterizer moves each corner by at most r, however it clips and
//! snaps, then what it shows at a point is what the exact triangle has somewhere within r of that
//! point. So the exact triangle is examined over a small square around each pixel's centre.

use glam::{DVec2, DVec3};

use super::{
    allowance::{ATTRIBUTE, Allowance, PLANE, ROUNDING, SamplePlaces},
    footprint::Footprint,
    interval::{Interval, UNBOUNDED, least, most},
    lens::{Corners, Errors},
    weights::{Slopes, Weights},
};
use crate::{
    check::oracle::{hash::mix, model::Region},
    draw::Size,
};

/// The depths that pass against a cleared buffer.
const FURTHEST: Interval = Interval { lo: 0.0, hi: 1.0 - ROUNDING };

/// Whether a triangle covers a pixel's centre, when it is not certain that it does not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Coverage {
    Certain,
    /// It does if the centre falls on this side of an edge, which other triangles may share.
    OnSide(Side),
    /// It may, for reasons that are tied to no other triangle.
    Possible,
}

/// One side of an edge: the edge's identity, with the side in the lowest bit. Never zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Side(pub u64);

impl Side {
    pub fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// A function that is linear on the screen: its slopes across and down, and its value at the origin.
#[derive(Clone, Copy)]
struct Plane(DVec3);

impl Plane {
    fn at(self, point: DVec2) -> f64 {
        self.0.x * point.x + self.0.y * point.y + self.0.z
    }

    /// The most that it changes over a step of 1 along each axis.
    fn steepness(self) -> f64 {
        self.0.x.abs() + self.0.y.abs()
    }

    fn slopes(self) -> DVec2 {
        self.0.truncate()
    }
}

/// What a depth is wanted for.
#[derive(Clone, Copy, PartialEq)]
enum Asked {
    Value,
    /// Its value at a point that the triangle may not cover.
    Elsewhere,
    /// Whether the point lies between the near and far planes.
    Range,
}

pub(super) struct Outline {
    pub footprint: Footprint,
    /// For the edge opposite each corner: positive inside, and that corner's weight over w once it
    /// is multiplied by `scale`. The origin is the centre of the footprint's first pixel.
    edges: [Plane; 3],
    /// How much of each may be won or lost at a sample, anywhere.
    margins: [f64; 3],
    /// Each corner's w.
    distances: [f64; 3],
    samples: SamplePlaces,
    depth_error: f64,
    scale: f64,
    clockwise: bool,
    nearness: Plane,
    depth: Plane,
    /// The further reach of snapping a corner that is behind the eye. Its weight on the screen is
    /// negative, so the weights' sizes add up to more than 1.
    leverage: Plane,
    errors: Errors,
    /// How far rounding in a plane equation may shift it, in pixels.
    plane_shift: f64,
    identities: [u64; 3],
    /// The corners in grid steps and the steps in a pixel, where the rules leave no choice.
    snapped: Option<([[i64; 2]; 3], i64)>,
}

impl Outline {
    pub fn new(
        corners: &Corners,
        identities: [u64; 3],
        footprint: Footprint,
        size: Size,
        allowance: &Allowance,
    ) -> Self {
        let origin = DVec2::new(footprint.pixels.left.into(), footprint.pixels.top.into()) + 0.5;
        let [a, b, c] =
            corners.points.map(|p| DVec3::new(p.x - origin.x * p.w, p.y - origin.y * p.w, p.w));
        let determinant = a.dot(b.cross(c));
        let clockwise = determinant > 0.0;
        let edges = [b.cross(c), c.cross(a), a.cross(b)].map(|e| if clockwise { e } else { -e });
        let scale = 1.0 / most(determinant.abs(), f64::MIN_POSITIVE);
        let plane =
            |[p, q, r]: [f64; 3]| Plane((edges[0] * p + edges[1] * q + edges[2] * r) * scale);
        Self {
            edges: edges.map(Plane),
            margins: edges
                .map(|edge| Plane(edge).steepness() * (footprint.reach + allowance.samples.doubt)),
            distances: corners.points.map(|point| point.w),
            samples: allowance.samples,
            depth_error: allowance.depth,
            scale,
            clockwise,
            nearness: plane([1.0; 3]),
            depth: plane(corners.points.map(|point| point.z)),
            leverage: plane(
                corners.points.map(|p| most(-p.w, 0.0) * 2.0 * allowance.unclipped_snap),
            ),
            errors: corners.errors,
            plane_shift: PLANE * f64::from(size.width() + size.height()),
            identities,
            snapped: allowance
                .top_left_grid
                .filter(|_| allowance.samples.doubt == 0.0)
                .and_then(|steps| snap(corners, &footprint, steps)),
            footprint,
        }
    }

    /// Equal for two triangles only if any backend gives them the same depth everywhere.
    pub fn identity(&self) -> u64 {
        self.identities.into_iter().fold(0, mix)
    }

    fn local(&self, x: u16, y: u16) -> DVec2 {
        let Region { left, top, .. } = self.footprint.pixels;
        DVec2::new((x - left).into(), (y - top).into())
    }

    /// Whether a pixel is one of the footprint's.
    pub fn reaches(&self, x: u16, y: u16) -> bool {
        self.footprint.pixels.within(Region::pixel(x, y)).is_some()
    }

    /// Whether it may cover any sample of a pixel.
    pub fn touches(&self, x: u16, y: u16) -> bool {
        self.reaches(x, y) && self.samples.offsets().iter().any(|&at| self.at(x, y, at).is_some())
    }

    /// Whether one edge certainly leaves out all of `region`, which lies within the footprint.
    pub fn misses(&self, region: Region) -> bool {
        let first = self.local(region.left, region.top) - self.samples.extent();
        let last = self.local(region.right - 1, region.bottom - 1) + self.samples.extent();
        self.edges.iter().zip(self.margins).any(|(edge, margin)| {
            edge.at(DVec2::select(edge.slopes().cmpgt(DVec2::ZERO), last, first)) < -margin
        })
    }

    /// The coverage and the depth at a sample of a pixel of the footprint. `None` if it is not
    /// covered.
    #[inline]
    pub fn at(&self, x: u16, y: u16, offset: DVec2) -> Option<(Coverage, Interval)> {
        let point = self.local(x, y) + offset;
        let ([a, b, c], [p, q, r]) = (self.edges, self.margins);
        let (a, b, c) = (a.at(point), b.at(point), c.at(point));
        if (a < -p) | (b < -q) | (c < -r) {
            return None;
        }
        let coverage = match (a <= p) | (b <= q) | (c <= r) {
            true => self.near_edges([a, b, c], point)?,
            false => Coverage::Certain,
        };
        let depth = self.depth(point, Asked::Value);
        let stored = match self.samples.mirrors_depth {
            true => self.depth(point - DVec2::X * (2.0 * offset.x), Asked::Elsewhere),
            false => depth,
        };
        if self.footprint.meets_depth_limits && (depth.lo < 0.0 || depth.hi > 1.0) {
            let within = self.depth(point, Asked::Range);
            if within.lo >= 0.0 && within.hi < FURTHEST.hi {
                return Some((coverage, stored.clamped(FURTHEST)));
            }
            return (within.hi >= 0.0 && within.lo <= 1.0).then_some((Coverage::Possible, stored));
        }
        Some((coverage, stored))
    }

    /// The margins near one point, which far from the eye are less than elsewhere.
    fn margins_at(&self, point: DVec2) -> [f64; 3] {
        if self.footprint.is_whole || self.footprint.sliver.is_some() {
            return self.margins;
        }
        let reach =
            self.footprint.fixed_reach + self.errors.across * self.nearness_and_reach(point).0;
        self.edges.map(|edge| edge.steepness() * (reach + self.samples.doubt))
    }

    fn near_edges(&self, values: [f64; 3], point: DVec2) -> Option<Coverage> {
        if let (Some((corners, steps)), None) = (self.snapped, self.footprint.sliver) {
            let Region { left, top, .. } = self.footprint.pixels;
            let at = (point + DVec2::new(left.into(), top.into()) + 0.5) * steps as f64;
            return covers_by_top_left(corners, self.clockwise, at.to_array().map(|at| at as i64))
                .then_some(Coverage::Certain);
        }
        let margins = self.margins_at(point);
        (0..3).all(|edge| values[edge] >= -margins[edge]).then_some(())?;
        let near = std::array::from_fn(|edge| values[edge] <= margins[edge]);
        let [a, b, c] = self.identities;
        let (from, to) = match near {
            _ if self.footprint.sliver.is_some() => return Some(Coverage::Possible),
            [false, false, false] => return Some(Coverage::Certain),
            [true, false, false] => (b, c),
            [false, true, false] => (c, a),
            [false, false, true] => (a, b),
            _ => return Some(Coverage::Possible),
        };
        let edge = mix(mix(0, from.min(to)), from.max(to)) & !1 | 2;
        Some(Coverage::OnSide(Side(edge | u64::from((from < to) == self.clockwise))))
    }

    /// The largest 1/w near a point, and how far the triangle may have been moved there.
    fn nearness_and_reach(&self, point: DVec2) -> (f64, f64) {
        let Footprint { reach, fixed_reach, nearness: nearest, .. } = self.footprint;
        let (here, steepness) = (self.nearness.at(point), self.nearness.steepness());
        let mut nearness = least(here + steepness * (reach + self.samples.doubt), nearest);
        // The reach grows with the nearness and the nearness with the reach, but less than in step.
        let feedback = steepness * self.errors.across;
        if feedback < 1.0 {
            let settled =
                (here + steepness * (fixed_reach + self.samples.doubt)) / (1.0 - feedback);
            nearness = least(nearness, settled);
        }
        let nearness = most(nearness, 0.0);
        (nearness, fixed_reach + self.errors.across * nearness + most(self.leverage.at(point), 0.0))
    }

    #[inline]
    fn depth(&self, point: DVec2, asked: Asked) -> Interval {
        let may_be_outside = asked == Asked::Elsewhere;
        let error = if asked == Asked::Range { self.errors.depth_range } else { self.errors.depth };
        if let Some(extrapolation) = self.footprint.sliver {
            let extrapolation = if may_be_outside { UNBOUNDED } else { extrapolation };
            let Footprint { depths, nearness, .. } = self.footprint;
            let depths = depths.widened(error * nearness + self.depth_error);
            return depths.widened(depths.width() * extrapolation);
        }
        let (nearness, reach) = self.nearness_and_reach(point);
        // Clipping comes before snapping, so a huge floor cannot be levered out of view.
        let reach =
            if asked == Asked::Range { reach - most(self.leverage.at(point), 0.0) } else { reach };
        let radius = self.depth.steepness() * (reach + self.samples.doubt) + error * nearness;
        let is_outside = may_be_outside && self.edges.iter().any(|edge| edge.at(point) < 0.0);
        let radius = if is_outside { radius * self.magnification(point, reach) } else { radius };
        Interval::around(self.depth.at(point), radius + self.depth_error)
    }

    /// How much further than its corners the triangle's plane may have moved at `point`, which
    /// with several samples may lie outside it: the sum of the sizes of the corners' weights on the
    /// screen.
    fn magnification(&self, point: DVec2, reach: f64) -> f64 {
        if self.distances.iter().any(|&w| w <= 0.0) {
            return 2.0;
        }
        let summed = |measure: &dyn Fn(Plane) -> f64| {
            (0..3).map(|i| measure(self.edges[i]) * self.distances[i]).sum::<f64>() * self.scale
        };
        let kept = 1.0 - reach * summed(&Plane::steepness);
        if kept > 0.0 { summed(&|edge| edge.at(point).abs()) / kept } else { UNBOUNDED }
    }

    /// How the corners' attributes mix at the centre of a pixel of the footprint.
    pub fn weights(&self, x: u16, y: u16) -> Weights {
        if let Some(extrapolation) = self.footprint.sliver {
            let extrapolation = if self.samples.is_several() { UNBOUNDED } else { extrapolation };
            return Weights::Anywhere { extrapolation };
        }
        let point = self.local(x, y);
        let (nearness, moved) = (self.nearness.at(point), self.nearness_and_reach(point).1);
        let is_near = |edge: &Plane| edge.at(point) <= edge.steepness() * moved;
        let is_near = self.edges.iter().any(is_near);
        let is_outside = is_near && self.samples.is_several();
        let magnification = if is_outside { self.magnification(point, moved) } else { 1.0 };
        if self.footprint.may_splinter && is_near {
            return Weights::Anywhere { extrapolation: magnification - 1.0 };
        }
        let reach = moved * magnification;
        let steepness = self.nearness.steepness();
        if nearness <= 2.0 * steepness * reach {
            // The square reaches too near the horizon to be bounded.
            return Weights::Anywhere { extrapolation: UNBOUNDED };
        }
        let (w, [_, second, third]) = (1.0 / nearness, self.edges);
        let shares = [second, third].map(|edge| edge.at(point) * self.scale * w);
        let slope = |edge: Plane, share: f64| {
            (edge.slopes() * self.scale - self.nearness.slopes() * share) * w
        };
        Weights::Near(Slopes {
            shares,
            per_pixel: [slope(second, shares[0]), slope(third, shares[1])],
            reach: reach / (1.0 - steepness * w * reach),
            rounding: ATTRIBUTE + self.plane_shift * steepness * w,
            foreshortening: steepness * w,
            distortion: moved
                * self.edges.iter().map(|edge| edge.steepness()).sum::<f64>()
                * (self.scale * w),
        })
    }
}

/// The corners on a grid of `steps` a pixel, if each can only go to one place.
fn snap(corners: &Corners, footprint: &Footprint, steps: f64) -> Option<([[i64; 2]; 3], i64)> {
    let only_step = |pixels: f64| {
        let Interval { lo, hi } = Interval::around(pixels, footprint.reach) * steps;
        (footprint.is_whole && lo.ceil() == hi.floor()).then_some(hi.floor() as i64)
    };
    let [a, b, c] = corners.points.map(|p| Some([only_step(p.x / p.w)?, only_step(p.y / p.w)?]));
    Some(([a?, b?, c?], steps as i64))
}

fn covers_by_top_left([a, b, c]: [[i64; 2]; 3], clockwise: bool, [x, y]: [i64; 2]) -> bool {
    let edges = if clockwise { [(a, b), (b, c), (c, a)] } else { [(a, c), (c, b), (b, a)] };
    edges.into_iter().all(|(from, to)| {
        let (across, down) = (to[0] - from[0], to[1] - from[1]);
        let side = across * (y - from[1]) - down * (x - from[0]);
        side > 0 || side == 0 && (down < 0 || down == 0 && across > 0)
    })
}
