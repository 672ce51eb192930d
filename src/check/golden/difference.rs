//! How two pictures, or two texts, differ.

use std::{fmt, time::Duration};

use crate::draw::{Image, Size};

/// How two pictures of one size differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PixelDifference {
    /// How many pixels differ in any channel.
    pub pixels: usize,
    /// The largest difference in a channel, out of 255.
    pub largest: u8,
    /// The first pixel that differs, in reading order.
    pub first: (u32, u32),
}

impl PixelDifference {
    /// `None` when the pictures are equal.
    pub(crate) fn between(expected: &Image, actual: &Image) -> Option<Self> {
        if expected == actual {
            return None;
        }
        let width = expected.size().width();
        let gaps = expected.pixels().iter().zip(actual.pixels()).map(|(&a, &b)| gap(a, b));
        (0..)
            .zip(gaps)
            .filter(|&(_, gap)| gap > 0)
            .map(|(at, largest)| Self { pixels: 1, largest, first: (at % width, at / width) })
            .reduce(|all, one| Self {
                pixels: all.pixels + 1,
                largest: all.largest.max(one.largest),
                first: all.first,
            })
    }
}

impl fmt::Display for PixelDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pixels, largest, first: (x, y) } = self;
        match pixels {
            1 => write!(f, "1 pixel differs, by {largest}/255, at ({x}, {y})"),
            _ => write!(f, "{pixels} pixels differ, by up to {largest}/255, first at ({x}, {y})"),
        }
    }
}

/// An opaque picture of where `actual` departs from `expected`: a dim grey where they agree, and
/// from yellow for the least difference to red for the greatest. Where sizes differ, the pictures
/// meet at the top left and a pixel that only one has is red.
pub(crate) fn difference_image(expected: &Image, actual: &Image) -> Image {
    let (a, b) = (expected.size(), actual.size());
    let both = Size::new(a.width().max(b.width()), a.height().max(b.height())).unwrap_or(b);
    Image::from_fn(both, |x, y| match (expected.get(x, y), actual.get(x, y)) {
        (Some(was), Some(is)) if was == is => {
            let [r, g, b, _] = is.map(u32::from);
            let grey = (16 + (2 * r + 5 * g + b) / 32) as u8;
            [grey, grey, grey, 255]
        }
        (Some(was), Some(is)) => {
            [255, 224u8.saturating_sub(gap(was, is).saturating_mul(2)), 0, 255]
        }
        _ => [255, 0, 0, 255],
    })
}

/// The lines of a unified diff: each starts with `-`, `+` or a space, or is `...` for lines that
/// are left out between two changes.
pub(crate) fn line_changes(expected: &str, actual: &str, context: usize) -> Vec<String> {
    let (expected, actual): (Vec<_>, Vec<_>) =
        (expected.lines().collect(), actual.lines().collect());
    // Past the time limit the diff is still true, but no longer the shortest.
    let mut config = similar::TextDiff::configure();
    let diff = config.timeout(Duration::from_secs(1)).diff_slices(&expected, &actual);
    let hunks = diff.grouped_ops(context).into_iter().map(|hunk| -> Vec<String> {
        let changes = hunk.iter().flat_map(|op| diff.iter_changes(op));
        changes.map(|change| format!("{}{}", change.tag(), change.value())).collect()
    });
    hunks.collect::<Vec<_>>().join(&"...".to_owned())
}

fn gap(a: [u8; 4], b: [u8; 4]) -> u8 {
    a.into_iter().zip(b).fold(0, |largest, (a, b)| largest.max(a.abs_diff(b)))
}
