//! Holds an image against a model, and gathers the evidence.

use std::{cmp::Reverse, collections::BTreeMap};

use rayon::prelude::*;

use super::{
    ColorRange, Decision, DeviceTraits, Finding, Mask, PixelStatus, Verdict, hints,
    model::{Model, Region},
    picture::Picture,
};
use crate::{
    draw::{DrawList, Image, TriangleId},
    raster::Frame,
};

pub(super) struct Judge<'a> {
    pub list: &'a DrawList,
    pub image: &'a Image,
    pub mask: &'a Mask,
    /// Our own rendering, which names what should be seen.
    pub frame: &'a Frame,
    pub picture: Picture,
}

#[derive(Clone, Copy)]
struct Outcome {
    status: PixelStatus,
    is_drawn: bool,
}

impl Judge<'_> {
    pub fn verdict(&self, model: &dyn Model) -> Verdict {
        self.with_evidence(self.tally(model), model)
    }

    /// The decision and the counts, without findings or hints.
    pub fn tally(&self, model: &dyn Model) -> Verdict {
        let size = self.list.size();
        let (mut statuses, is_drawn): (Vec<_>, Vec<_>) = Region::bands(size)
            .flat_map_iter(|region| self.band(region, model))
            .map(|outcome| (outcome.status, outcome.is_drawn))
            .unzip();
        model.reconsider(&mut statuses, &|x, y, ranges| self.allows(x, y, ranges));
        let mut verdict = Verdict {
            decision: Decision::Pass,
            illegal_pixels: 0,
            legal_differences: 0,
            weakly_checked: 0,
            drawn_pixels: 0,
            sharply_checked: 0,
            unchecked_pixels: 0,
            assumed: DeviceTraits::default(),
            findings: Vec::new(),
            hints: Vec::new(),
            guess: None,
            size,
            statuses: Vec::new(),
        };
        let (mut stored, mut drawn_unchecked) = (0, 0);
        for (((x, y), &status), is_drawn) in Region::all(size).pixels().zip(&statuses).zip(is_drawn)
        {
            if !self.picture.is_checked(x, y) {
                continue;
            }
            stored += 1;
            verdict.drawn_pixels += u64::from(is_drawn);
            match status {
                PixelStatus::Illegal => verdict.illegal_pixels += 1,
                PixelStatus::WeaklyChecked => verdict.weakly_checked += 1,
                PixelStatus::Legal => verdict.sharply_checked += u64::from(is_drawn),
                PixelStatus::Unchecked => {
                    verdict.unchecked_pixels += 1;
                    drawn_unchecked += u64::from(is_drawn);
                }
            }
            let is_legal = matches!(status, PixelStatus::Legal | PixelStatus::WeaklyChecked);
            verdict.legal_differences +=
                u64::from(is_legal && self.seen(x, y) != self.picture.of_frame(self.frame, x, y));
        }
        let is_thin = (verdict.weakly_checked + drawn_unchecked) * 2 > verdict.drawn_pixels
            || verdict.unchecked_pixels == stored && stored > 0;
        let decision = match verdict.illegal_pixels {
            0 if is_thin => Decision::Inconclusive,
            0 => Decision::Pass,
            _ => Decision::Fail,
        };
        Verdict { decision, statuses, ..verdict }
    }

    /// Adds the findings and the hints to what [`Judge::tally`] gave for `model`.
    pub fn with_evidence(&self, verdict: Verdict, model: &dyn Model) -> Verdict {
        let findings = self.findings(&verdict.statuses, model);
        let is_checked =
            |x: u16, y: u16| verdict.status(x.into(), y.into()) != PixelStatus::Unchecked;
        let hints = hints::explaining(&findings, self.image, self.picture, &is_checked, model);
        Verdict { findings, hints, ..verdict }
    }

    /// Whether a pixel that may have `ranges` is anything but illegal.
    pub fn allows(&self, x: u16, y: u16, ranges: &[ColorRange]) -> bool {
        self.is_left_out(x, y, ranges) || ranges.iter().any(|range| range.contains(self.seen(x, y)))
    }

    fn is_left_out(&self, x: u16, y: u16, ranges: &[ColorRange]) -> bool {
        ranges.is_empty() || !self.picture.is_checked(x, y) || self.mask.covers(x.into(), y.into())
    }

    #[inline]
    fn seen(&self, x: u16, y: u16) -> [u8; 4] {
        let place = usize::from(y) * self.image.size().width() as usize + usize::from(x);
        self.picture.seen(self.image.pixels()[place])
    }

    fn band(&self, region: Region, model: &dyn Model) -> Vec<Outcome> {
        let mut band =
            vec![Outcome { status: PixelStatus::Unchecked, is_drawn: false }; region.area()];
        // Only the replay follows stand-ins through what is drawn over them.
        let has_stand_ins = self.list.states().iter().any(|state| state.stands_in_for.is_some());
        model.visit(region, &mut |x, y, allowed| {
            let status = match allowed.ranges {
                ranges if self.is_left_out(x, y, ranges) => PixelStatus::Unchecked,
                _ if has_stand_ins && self.shows_stand_in(x, y) => PixelStatus::Unchecked,
                ranges if !self.allows(x, y, ranges) => PixelStatus::Illegal,
                _ if allowed.is_weak => PixelStatus::WeaklyChecked,
                _ => PixelStatus::Legal,
            };
            let place = usize::from(y - region.top) * region.width() + usize::from(x);
            band[place] = Outcome { status, is_drawn: allowed.is_drawn };
        });
        band
    }

    fn shows_stand_in(&self, x: u16, y: u16) -> bool {
        let shown = self.frame.id(x.into(), y.into()).and_then(|id| self.list.locate(id));
        shown.is_some_and(|(item, _)| self.list.state(item).stands_in_for.is_some())
    }

    fn findings(&self, statuses: &[PixelStatus], model: &dyn Model) -> Vec<Finding> {
        let width = self.list.size().width();
        let mut groups = BTreeMap::<Option<TriangleId>, (u64, u32)>::new();
        for (place, _) in (0..).zip(statuses).filter(|(_, status)| **status == PixelStatus::Illegal)
        {
            groups.entry(self.frame.id(place % width, place / width)).or_insert((0, place)).0 += 1;
        }
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_by_key(|&(_, (pixels, first))| (Reverse(pixels), first));
        groups.truncate(Verdict::MAX_FINDINGS);
        let finding = |(id, (pixels, first)): (Option<TriangleId>, (u64, u32))| {
            let (x, y) = (first % width, first / width);
            Finding {
                source: id.and_then(|id| self.list.provenance(id)),
                pixels,
                pixel: [x, y],
                seen: self.seen(x as u16, y as u16),
                allowed: model.ranges_at(x as u16, y as u16),
            }
        };
        groups.into_par_iter().map(finding).collect()
    }
}
