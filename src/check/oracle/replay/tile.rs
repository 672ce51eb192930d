//! Replays the draw list over one tile.

use glam::DVec2;

use super::{
    history::{Depth, History},
    interval::Interval,
    lens::Lens,
    outline::Coverage,
    painter::Painter,
    pixel::{Fragment, Sample, Scratch, Stroke},
    setup::{Setup, Shape},
};
use crate::check::oracle::{hash::mix, model::Region};

/// Which pixels lines and points cover, where there is one sample in each.
#[derive(Clone, Copy)]
pub(super) enum Lines {
    Ideal,
    /// Any that they may stray to.
    Straying,
    /// The same, but for one entry, whose coverage is given.
    Decided {
        entry: u32,
        is_covered: bool,
    },
}

pub(super) struct Tile<'a> {
    setup: &'a Setup<'a>,
    lines: Lines,
    follows_picks: bool,
    region: Region,
    /// Pixel after pixel, in reading order.
    pub samples: Vec<Sample>,
    pub painter: Painter<'a>,
    scratch: Scratch,
}

impl<'a> Tile<'a> {
    /// A tile for the parts of `whole`.
    pub fn new(setup: &'a Setup<'a>, whole: Region, lines: Lines, follows_picks: bool) -> Self {
        let (painter, scratch) = (Painter::new(setup, whole.area()), Scratch::default());
        let lines = if setup.allowance.samples.is_several() { Lines::Ideal } else { lines };
        Self { setup, lines, follows_picks, region: whole, samples: Vec::new(), painter, scratch }
    }

    /// Clears the tile to stand for `region`, and draws those of `entries` that reach it.
    pub fn replay(&mut self, region: Region, entries: &[u32]) {
        let (survey, count) = (self.setup.survey, self.setup.allowance.samples.offsets().len());
        let cleared = History::cleared(self.setup.target.cleared);
        self.region = region;
        self.samples.resize_with(region.area() * count, Sample::default);
        self.samples.iter_mut().for_each(|sample| sample.reset(cleared));
        let mut stencil_clears = &survey.stencil_clears[..];
        let mut current: Option<(u32, Lens<'_>)> = None;
        for &index in entries {
            let entry = survey.entries[index as usize];
            let Some(part) = entry.pixels.within(region) else { continue };
            current.take_if(|(item, _)| *item != entry.item);
            let (_, lens) = current.get_or_insert_with(|| (entry.item, survey.lens(entry.item)));
            let due = stencil_clears.iter().take_while(|(call, _)| *call <= lens.item.call).count();
            self.clear_stencil(stencil_clears[..due].iter().fold(0, |all, (_, bits)| all | bits));
            stencil_clears = &stencil_clears[due..];
            self.draw(index, lens, entry.triangle, part);
        }
    }

    fn clear_stencil(&mut self, bits: u8) {
        if bits != 0 {
            let histories = self.samples.iter_mut().flat_map(|sample| &mut sample.histories);
            histories.for_each(|history| history.clear_stencil(bits));
        }
    }

    fn draw(&mut self, entry: u32, lens: &Lens<'_>, triangle: u32, part: Region) {
        let (setup, survey) = (self.setup, self.setup.survey);
        let Some(shape) = setup.shape(lens, triangle) else { return };
        let Some(part) = shape.pixels().within(part).filter(|&part| !shape.misses(part)) else {
            return;
        };
        let (item, state) = (lens.item, survey.list.state(lens.item));
        let pick = self.follows_picks.then(|| item.id(triangle).0);
        let stroke = Stroke::new(setup, entry, state, item.call, pick);
        let bias = lens.depth_offset(state);
        let owner = mix(shape.identity(), bias.to_bits()) | 1;
        let (Region { left, top, .. }, width) = (self.region, self.region.width());
        let offsets = setup.allowance.samples.offsets();
        for (x, y) in part.pixels() {
            let first = (usize::from(y - top) * width + usize::from(x - left)) * offsets.len();
            for (sample, &offset) in self.samples[first..].iter_mut().zip(offsets) {
                let Some((coverage, depth)) = self.lines.at(entry, &shape, x, y, offset) else {
                    continue;
                };
                let Interval { lo, hi } = (depth - Interval::point(bias)).unit();
                let depth = Depth { lo: lo as f32, hi: hi as f32, owner };
                let fragment = Fragment { x, y, coverage, depth };
                sample.draw(&stroke, fragment, &mut self.painter, &mut self.scratch);
            }
        }
    }
}

impl Lines {
    #[inline]
    fn at(
        self,
        drawn: u32,
        shape: &Shape,
        x: u16,
        y: u16,
        offset: DVec2,
    ) -> Option<(Coverage, Interval)> {
        match (self, shape) {
            (Self::Ideal, _) | (_, Shape::Triangle(_) | Shape::AnyOf { .. }) => {
                shape.at(x, y, offset)
            }
            (Self::Decided { entry, is_covered }, Shape::Segment(segment)) if entry == drawn => {
                segment.fragment(x, y, true).filter(|_| is_covered)
            }
            (_, Shape::Segment(segment)) => {
                segment.may_stray_to(x, y).then(|| segment.fragment(x, y, false))?
            }
        }
    }
}
