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
        fixed::{self, FrameDrawer, Outcome},
    },
};

const ANY_COLOR: ColorRange = ColorRange { min: [0, 0, 0, 255], max: [255; 4] };

pub(super) struct Jet {
    options: fixed::Options,
    likely: Frame,
    /// The same under the other `skip_zero_area`, where that is not declared.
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

    /// An undeclared `skip_zero_area` gets the value, for the whole frame, that is nearer `image`.
    pub fn fitted(
        list: &DrawList,
        options: fixed::Options,
        image: &Image,
    ) -> Result<Self, RasterError> {
        let draw = |skip| {
            let (options, mut frame) =
                (fixed::Options { skip_zero_area: Some(skip), ..options }, Frame::new());
            FrameDrawer::new(options).draw(list, &mut frame).map(|_| (options, frame))
        };
        let (mut likely, mut otherwise) = (draw(options.skip_zero_area.unwrap_or(false))?, None);
        if options.skip_zero_area.is_none() {
            let mut skipping = draw(true)?;
            if matches(&skipping.1, image) > matches(&likely.1, image) {
                std::mem::swap(&mut likely, &mut skipping);
            }
            otherwise = Some(skipping.1);
        }
        let (options, likely) = likely;
        Ok(Self { options, likely, otherwise, doubtful: fixed::outcomes(list, options)? })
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
    let skips = [false, true]
        .into_iter()
        .filter(|&skip| options.skip_zero_area.is_none_or(|it| it == skip));
    for options in skips.map(|skip| fixed::Options { skip_zero_area: Some(skip), ..options }) {
        let (doubtful, mut frame) = (fixed::outcomes(list, options)?, Frame::new());
        FrameDrawer::new(options).draw(list, &mut frame)?;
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
