//! Holds an image against a model, and gathers the evidence.

use std::{cmp::Reverse, collections::BTreeMap};

use rayon::prelude::*;

use super::{
    Decision, Finding, PixelStatus, Verdict, hints,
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
    /// Our own rendering, which names what should be seen.
    pub frame: &'a Frame,
    pub picture: Picture,
    pub model: &'a dyn Model,
}

struct Band {
    statuses: Vec<PixelStatus>,
    legal_differences: u64,
    drawn: u64,
    sharp: u64,
}

impl Judge<'_> {
    pub fn verdict(&self) -> Verdict {
        let size = self.list.size();
        let bands: Vec<_> = Region::bands(size).map(|region| self.band(region)).collect();
        let statuses: Vec<_> = bands.iter().flat_map(|band| &band.statuses).copied().collect();
        let count = |wanted| statuses.iter().filter(|&&status| status == wanted).count() as u64;
        let (illegal_pixels, weakly_checked) =
            (count(PixelStatus::Illegal), count(PixelStatus::WeaklyChecked));
        let drawn_pixels = bands.iter().map(|band| band.drawn).sum();
        let findings = self.findings(&statuses);
        Verdict {
            decision: match illegal_pixels {
                0 if weakly_checked * 2 > drawn_pixels => Decision::Inconclusive,
                0 => Decision::Pass,
                _ => Decision::Fail,
            },
            illegal_pixels,
            legal_differences: bands.iter().map(|band| band.legal_differences).sum(),
            weakly_checked,
            drawn_pixels,
            sharply_checked: bands.iter().map(|band| band.sharp).sum(),
            assumed: Default::default(),
            hints: hints::explaining(&findings, self.image, self.picture, self.model),
            findings,
            size,
            statuses,
        }
    }

    fn band(&self, region: Region) -> Band {
        let statuses = vec![PixelStatus::Unchecked; region.area()];
        let mut band = Band { statuses, legal_differences: 0, drawn: 0, sharp: 0 };
        let colors = &self.image.pixels()[usize::from(region.top) * region.width()..];
        self.model.visit(region, &mut |x, y, allowed| {
            if !self.picture.is_checked(x, y) {
                return;
            }
            let place = usize::from(y - region.top) * region.width() + usize::from(x);
            let seen = self.picture.seen(colors[place]);
            let is_legal = allowed.ranges.iter().any(|range| range.contains(seen));
            band.statuses[place] = match (is_legal, allowed.is_weak) {
                (false, _) => PixelStatus::Illegal,
                (true, true) => PixelStatus::WeaklyChecked,
                (true, false) => PixelStatus::Legal,
            };
            band.drawn += u64::from(allowed.is_drawn);
            band.sharp += u64::from(allowed.is_drawn && is_legal && !allowed.is_weak);
            band.legal_differences +=
                u64::from(is_legal && seen != self.picture.of_frame(self.frame, x, y));
        });
        band
    }

    fn findings(&self, statuses: &[PixelStatus]) -> Vec<Finding> {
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
                seen: self.picture.seen(self.image.pixels()[first as usize]),
                allowed: self.model.ranges_at(x as u16, y as u16),
            }
        };
        groups.into_par_iter().map(finding).collect()
    }
}
