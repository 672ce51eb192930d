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
        let builds = Build::all(list, options);
        let (mut build, mut likely) = (builds[0], builds[0].draw(list)?);
        let mut most = matches(&likely, image);
        for other in &builds[1..] {
            if most == image.size().pixels() {
                break;
            }
            let frame = other.draw(list)?;
            let matching = matches(&frame, image);
            if matching > most {
                (build, likely, most) = (*other, frame, matching);
            }
        }
        let skips = build.options.skip_zero_area != options.skip_zero_area.or(Some(false));
        let otherwise = skips.then(|| build.skipping(false).draw(list)).transpose()?;
        Ok(Self { options, likely, otherwise, doubtful: build.outcomes(list)? })
    }
}

/// How many of an image's pixels have a frame's top five bits in each channel.
fn matches(frame: &Frame, image: &Image) -> usize {
    let width = image.size().width();
    let alike = |(place, theirs): &(u32, &[u8; 4])| {
        let ours = frame.get(place % width, place / width).color;
        (0..3).all(|c| ours[c] >> 3 == theirs[c] >> 3)
    };
    (0..).zip(image.pixels()).filter(alike).count()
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
