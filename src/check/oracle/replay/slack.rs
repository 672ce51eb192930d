//! The rules for lines and points that no single pixel can check.
//!
//! A line's fragment may be one pixel from the ideal one, but each column of its major axis still
//! has exactly one. So a column is looked at as a whole where a pixel of it is not as the ideal
//! has it, and where the ideal is a tie, so that a line between two rows cannot go missing.

use rayon::prelude::*;

use super::{
    Replay,
    segment::{Bundle, Segment},
    setup::Shape,
    tile::Lines,
};
use crate::{
    check::oracle::{PixelStatus, model::Allows},
    draw::Topology,
};

type Pixels = Vec<(u16, u16)>;

impl Replay<'_> {
    pub(super) fn reconsider_lines(&self, statuses: &mut [PixelStatus], allows: &Allows<'_>) {
        let survey = self.setup.survey;
        let is_thin = |state: &crate::draw::State| state.topology != Topology::Triangles;
        if self.setup.allowance.samples.is_several() || !survey.list.states().iter().any(is_thin) {
            return;
        }
        let width = survey.list.size().width() as usize;
        let place = |(x, y): (u16, u16)| usize::from(y) * width + usize::from(x);
        let is_illegal = |pixel| statuses[place(pixel)] == PixelStatus::Illegal;
        let (mut strays, broken): (Pixels, Pixels) = (0..survey.entries.len() as u32)
            .into_par_iter()
            .filter(|&entry| {
                is_thin(survey.list.state(survey.item(survey.entries[entry as usize].item)))
            })
            .map(|entry| self.doubtful_pixels(entry, &is_illegal, allows))
            .reduce(Default::default, |a, b| ([a.0, b.0].concat(), [a.1, b.1].concat()));
        strays.sort_unstable();
        strays.dedup();
        let is_allowed = |&(x, y): &_| allows(x, y, &self.probe(&survey.probe(x, y)));
        let pardoned: Pixels = strays.into_par_iter().filter(is_allowed).collect();
        pardoned.into_iter().for_each(|pixel| statuses[place(pixel)] = PixelStatus::Legal);
        broken.into_iter().for_each(|pixel| statuses[place(pixel)] = PixelStatus::Illegal);
    }

    /// The illegal pixels that one line may have strayed to or from, and those that show it broken.
    fn doubtful_pixels(
        &self,
        entry: u32,
        is_illegal: &(dyn Fn((u16, u16)) -> bool + Sync),
        allows: &Allows<'_>,
    ) -> (Pixels, Pixels) {
        let (survey, mut strays, mut broken) = (self.setup.survey, Vec::new(), Vec::new());
        let found = survey.entries[entry as usize];
        let Some(Shape::Segment(segment)) =
            self.setup.shape(&survey.lens(found.item), found.triangle)
        else {
            return (strays, broken);
        };
        for column in segment.columns() {
            let (Ok(Bundle { pixels, .. }) | Err(pixels)) = &column;
            let illegal: Pixels = pixels.iter().copied().filter(|&p| is_illegal(p)).collect();
            let is_in_doubt = |bundle: &&Bundle| bundle.is_tie || !illegal.is_empty();
            match column.as_ref().ok().filter(is_in_doubt) {
                Some(bundle) if !self.is_unbroken(entry, &segment, bundle, allows) => {
                    broken.extend(if illegal.is_empty() { &pixels[..1] } else { &illegal[..] });
                }
                _ => strays.extend(illegal),
            }
        }
        (strays, broken)
    }

    /// Whether one pixel of `bundle` has a fragment. A rectangle may span two, or pass between them.
    fn is_unbroken(
        &self,
        entry: u32,
        segment: &Segment,
        bundle: &Bundle,
        allows: &Allows<'_>,
    ) -> bool {
        let probes: Vec<_> =
            bundle.pixels.iter().map(|&(x, y)| self.setup.survey.probe(x, y)).collect();
        let fits = |at: usize, is_covered: bool| {
            let probe = &probes[at];
            allows(probe.x, probe.y, &self.probe_with(probe, Lines::Decided { entry, is_covered }))
        };
        let needing: Vec<_> = (0..probes.len()).filter(|&at| !fits(at, false)).collect();
        match needing[..] {
            [] if bundle.is_tie && segment.may_narrow() => true,
            [] => (0..probes.len()).any(|at| fits(at, true)),
            [only] => fits(only, true),
            [a, b] => {
                [a, b].iter().all(|&at| segment.may_span(bundle.pixels[at]) && fits(at, true))
            }
            _ => false,
        }
    }
}
