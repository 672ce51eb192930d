//! Sets up any triangle, line or point of a frame, under one guess at the device.

use glam::DVec2;

use super::{
    allowance::Allowance,
    footprint::Footprint,
    grid::{Snapped, snapped},
    interval::Interval,
    lens::{Corners, Lens},
    outline::{Coverage, Outline},
    segment::Segment,
    shade::Shader,
    survey::{Entry, Survey},
    target::Target,
    weights::Weights,
};
use crate::{
    check::oracle::{guess::Guess, model::Region},
    draw::Topology,
};

pub(super) struct Setup<'a> {
    pub survey: &'a Survey<'a>,
    pub guess: Guess,
    pub allowance: Allowance,
    pub target: Target,
}

/// What an entry covers.
#[expect(
    clippy::large_enum_variant,
    reason = "nearly all are triangles, and none is kept for long"
)]
pub(super) enum Shape {
    Triangle(Outline),
    /// Any one of these triangles, of which there is at least one, or perhaps none.
    AnyOf {
        outlines: Vec<Outline>,
        may_be_none: bool,
    },
    /// A line, or a point.
    Segment(Segment),
}

impl<'a> Setup<'a> {
    pub fn new(survey: &'a Survey<'a>, guess: Guess) -> Self {
        let (list, profile) = (survey.list, &survey.profile);
        let allowance = Allowance::new(profile, &guess);
        Self { survey, guess, allowance, target: Target::new(list, profile.rgb565, allowance) }
    }

    /// The pixels that one of an item's triangles may reach, if there are any.
    pub fn reach(&self, lens: &Lens<'_>, triangle: u32) -> Option<Region> {
        if self.survey.list.state(lens.item).topology != Topology::Triangles {
            return self.shape(lens, triangle).map(|shape| shape.pixels());
        }
        let Footprint { pixels, sliver, .. } =
            self.footprint(lens, &self.corners(lens, triangle)?)?;
        (sliver.is_none() || !lens.collapses(triangle)).then_some(pixels)
    }

    fn corners(&self, lens: &Lens<'_>, triangle: u32) -> Option<Corners> {
        lens.corners(triangle, self.allowance.snap)
    }

    fn footprint(&self, lens: &Lens<'_>, corners: &Corners) -> Option<Footprint> {
        let list = self.survey.list;
        let cull = list.state(lens.item).cull;
        Footprint::new(corners, list.size(), &self.allowance, cull, lens.item.mirrored)
    }

    /// `None` if it draws nothing under this guess.
    pub fn shape(&self, lens: &Lens<'_>, triangle: u32) -> Option<Shape> {
        let (list, allowance) = (self.survey.list, &self.allowance);
        let (corners, identities) = (self.corners(lens, triangle)?, lens.identities(triangle));
        let topology = list.state(lens.item).topology;
        if topology != Topology::Triangles {
            let is_point = topology == Topology::Points;
            return Segment::new(&corners, identities, is_point, list.size(), allowance)
                .map(Shape::Segment);
        }
        let outline = |corners: Option<Corners>| {
            let footprint = self.footprint(lens, &corners?)?;
            Some(Outline::new(&corners?, identities, footprint, list.size(), allowance))
        };
        match self.guess.snaps_to_nearest.map(|times| snapped(&corners, list.size(), times.into()))
        {
            None => outline(Some(corners)).map(Shape::Triangle),
            Some(Snapped::One(corners)) => outline(corners).map(Shape::Triangle),
            Some(Snapped::AnyOf(choices)) => {
                let outlines: Vec<_> = choices.iter().copied().filter_map(outline).collect();
                let may_be_none = outlines.len() < choices.len();
                (!outlines.is_empty()).then_some(Shape::AnyOf { outlines, may_be_none })
            }
        }
    }

    pub fn shader(&self, entry: u32) -> Option<Shader<'_>> {
        let Entry { item, triangle, .. } = self.survey.entries[entry as usize];
        let lens = self.survey.lens(item);
        Some(Shader::new(self, &lens, triangle, self.shape(&lens, triangle)?))
    }
}

impl Shape {
    pub fn pixels(&self) -> Region {
        match self {
            Self::Triangle(outline) => outline.footprint.pixels,
            Self::AnyOf { outlines, .. } => outlines
                .iter()
                .fold(outlines[0].footprint.pixels, |all, one| all.hull(one.footprint.pixels)),
            Self::Segment(segment) => segment.pixels,
        }
    }

    /// Equal for two shapes only if any backend gives them the same depth everywhere.
    pub fn identity(&self) -> u64 {
        match self {
            Self::Triangle(outline) => outline.identity(),
            Self::AnyOf { outlines, .. } => outlines[0].identity(),
            Self::Segment(segment) => segment.identity,
        }
    }

    /// Whether its front is seen, if that is certain.
    pub fn front(&self) -> Option<bool> {
        match self {
            Self::Triangle(outline) => outline.footprint.front,
            Self::AnyOf { outlines, .. } => (outlines[0].footprint.front)
                .filter(|&front| outlines.iter().all(|one| one.footprint.front == Some(front))),
            Self::Segment(_) => Some(true),
        }
    }

    /// Whether it certainly leaves out all of `region`, which lies within its pixels.
    pub fn misses(&self, region: Region) -> bool {
        match self {
            Self::Triangle(outline) => outline.misses(region),
            Self::AnyOf { .. } => false,
            Self::Segment(segment) => segment.misses(region),
        }
    }

    /// The coverage and the depth at a sample, which lies `offset` from the centre of one of its
    /// pixels. `None` if it is not covered.
    #[inline]
    pub fn at(&self, x: u16, y: u16, offset: DVec2) -> Option<(Coverage, Interval)> {
        match self {
            Self::Triangle(outline) => outline.at(x, y, offset),
            Self::AnyOf { outlines, may_be_none } => {
                let mut each =
                    outlines.iter().map(|one| one.reaches(x, y).then(|| one.at(x, y, offset))?);
                let first = each.next()?.map(|(coverage, depth)| {
                    (if *may_be_none { Coverage::Possible } else { coverage }, depth)
                });
                each.fold(first, |all, one| match (all, one) {
                    (Some((a, near)), Some((b, far))) => {
                        Some((if a == b { a } else { Coverage::Possible }, near.hull(far)))
                    }
                    _ => all.or(one).map(|(_, depth)| (Coverage::Possible, depth)),
                })
            }
            Self::Segment(segment) => segment.at(x, y, offset),
        }
    }

    /// Tells `visitor` of each way in which the corners' attributes may mix at the centre of one of
    /// its pixels.
    #[inline]
    pub fn weights(&self, x: u16, y: u16, visitor: &mut dyn FnMut(&Weights)) {
        match self {
            Self::Triangle(outline) => visitor(&outline.weights(x, y)),
            Self::AnyOf { outlines, .. } => {
                let touching = outlines.iter().filter(|one| one.touches(x, y));
                touching.for_each(|one| visitor(&one.weights(x, y)));
            }
            Self::Segment(segment) => visitor(&segment.weights(x, y)),
        }
    }
}
