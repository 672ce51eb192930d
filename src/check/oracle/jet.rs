//! The colours that a build of Jet may show.
//!
//! Jet's equations are its own, so they come from the fixed-point rasterizer. Most pixels have one
//! colour on every build. The rasterizer lists those that do not, with all that each may have.

use std::collections::BTreeMap;

use super::{
    ColorRange, Verdict,
    model::{Allowed, Model, Region},
};
use crate::{
    draw::{DrawList, Image},
    raster::{
        Frame, RasterError,
        fixed::{self, Build, Outcome},
    },
};

const ANY_COLOR: ColorRange = ColorRange { min: [0, 0, 0, 255], max: [255; 4] };

/// How many of the builds that are nearest an image are tried in full.
const RIVALS: usize = 3;

pub(super) struct Jet {
    options: fixed::Options,
    likely: Frame,
    /// The same with every triangle, where skipping some is only assumed.
    otherwise: Option<Frame>,
    /// By y and x.
    doubtful: BTreeMap<[u32; 2], Outcome>,
}

impl Jet {
    /// With the assumptions that our own picture has.
    pub fn new(
        list: &DrawList,
        options: fixed::Options,
        ours: &Frame,
    ) -> Result<Self, RasterError> {
        Self::fitted(list, options, &ours.to_image())
    }

    /// With the build, one for the whole frame, that is nearest `image`.
    pub fn fitted(
        list: &DrawList,
        options: fixed::Options,
        image: &Image,
    ) -> Result<Self, RasterError> {
        let mut ranked = Vec::new();
        for build in Build::all(list, options) {
            let frame = build.draw(list)?;
            let misses = misses(&frame, image).count();
            if misses == 0 {
                return Self::of(list, options, build, frame);
            }
            ranked.push((misses, build, frame));
            ranked.sort_by_key(|&(misses, ..)| misses);
            ranked.truncate(RIVALS);
        }
        // A doubt about one model can make a wrong camera the nearest by chance.
        let (_, build, frame) = ranked.remove(0);
        let nearest = Self::of(list, options, build, frame)?;
        if !nearest.explains(image) {
            for (_, build, frame) in ranked {
                let rival = Self::of(list, options, build, frame)?;
                if rival.explains(image) {
                    return Ok(rival);
                }
            }
        }
        Ok(nearest)
    }

    fn of(
        list: &DrawList,
        options: fixed::Options,
        build: Build,
        likely: Frame,
    ) -> Result<Self, RasterError> {
        let skips = build.options.skip_zero_area != options.skip_zero_area.or(Some(false));
        let otherwise = skips.then(|| build.skipping(false).draw(list)).transpose()?;
        Ok(Self { options, likely, otherwise, doubtful: build.outcomes(list)? })
    }

    /// Whether some doubt accounts for each pixel that is not the likely one.
    fn explains(&self, image: &Image) -> bool {
        misses(&self.likely, image).all(|([x, y], theirs)| {
            let sample = self.options.sample_for(self.likely.size(), x, y);
            sample.and_then(|[x, y]| self.doubtful.get(&[y, x])).is_some_and(
                |Outcome { pixels, .. }| {
                    pixels.is_empty()
                        || pixels.iter().any(|&it| are_alike(&fixed::expand(it), theirs))
                },
            )
        })
    }
}

/// Whether two colours have the same top five bits of red, green and blue.
fn are_alike(ours: &[u8], theirs: &[u8; 4]) -> bool {
    (0..3).all(|c| ours[c] >> 3 == theirs[c] >> 3)
}

/// The pixels of an image that are not like a frame's.
fn misses<'a>(frame: &'a Frame, image: &'a Image) -> impl Iterator<Item = ([u32; 2], &'a [u8; 4])> {
    let width = image.size().width();
    let pixels = (0..)
        .zip(image.pixels())
        .map(move |(place, theirs): (u32, _)| ([place % width, place / width], theirs));
    pixels.filter(move |&([x, y], theirs)| !are_alike(&frame.get(x, y).color, theirs))
}

/// For each of `pixels`, every pick that some build leaves there.
#[cfg(feature = "cli")]
pub(super) fn picks(
    list: &DrawList,
    options: fixed::Options,
    pixels: &[[u32; 2]],
) -> Result<Vec<Vec<Option<crate::draw::TriangleId>>>, RasterError> {
    let mut picks = vec![Vec::new(); pixels.len()];
    for build in Build::all(list, options) {
        // Other cameras are many, and differ by more than their roundings do.
        let doubtful = if build.has_our_camera() { build.outcomes(list)? } else { BTreeMap::new() };
        let frame = build.draw(list)?;
        for (picks, &[x, y]) in picks.iter_mut().zip(pixels) {
            let sample = options.sample_for(list.size(), x, y);
            match sample.and_then(|[x, y]| doubtful.get(&[y, x])) {
                Some(outcome) => picks.extend(&outcome.picks),
                None => picks.push(frame.id(x, y)),
            }
        }
    }
    for picks in &mut picks {
        picks.sort();
        picks.dedup();
    }
    Ok(picks)
}

impl Model for Jet {
    fn visit(&self, band: Region, visitor: &mut dyn FnMut(u16, u16, Allowed<'_>)) {
        let mut ranges = Vec::new();
        for (column, row) in band.pixels() {
            let (x, y) = (column.into(), row.into());
            let (color, is_drawn) = (self.likely.get(x, y).color, self.likely.id(x, y).is_some());
            let sample = self.options.sample_for(self.likely.size(), x, y);
            ranges.clear();
            ranges.push(ColorRange::only(color));
            match sample.and_then(|[x, y]| self.doubtful.get(&[y, x])) {
                Some(outcome) if outcome.pixels.is_empty() => ranges[0] = ANY_COLOR,
                Some(outcome) => ranges.extend(outcome.pixels.iter().map(|&pixel| {
                    let [r, g, b] = fixed::expand(pixel);
                    ColorRange::only([r, g, b, u8::MAX])
                })),
                None => {}
            }
            // A pixel that only an assumption has emptied is no evidence for the image.
            let assumed_empty =
                !is_drawn && self.otherwise.as_ref().is_some_and(|frame| frame.id(x, y).is_some());
            let hull = ranges.iter().fold(ranges[0], |hull, &range| hull.hull(range));
            let is_weak = assumed_empty || hull.width() > Verdict::WEAK_RANGE;
            visitor(
                column,
                row,
                Allowed { ranges: &ranges, is_weak, is_drawn: is_drawn || is_weak },
            );
        }
    }
}
