//! A small copy of the image, against which a number is fitted by many quick drawings.

use crate::{
    check::cause::{
        drawing::{Drawing, distance},
        evidence::Evidence,
    },
    draw::{Samples, Size, Space},
};

pub(super) struct Thumbnail<'a> {
    evidence: &'a Evidence<'a>,
    size: Size,
    colors: Vec<[u8; 4]>,
}

impl<'a> Thumbnail<'a> {
    /// It has about `pixels` pixels, unless sprites tie the list to its size.
    pub fn new(evidence: &'a Evidence<'a>, drawing: &Drawing, pixels: usize) -> Self {
        let (whole, picture) = (evidence.image.size(), drawing.seen());
        let has_sprites = drawing.list.states().iter().any(|state| state.space == Space::Screen);
        let side = if has_sprites { 1 } else { (whole.pixels() / pixels).isqrt().max(1) as u32 };
        let size = Size::new(whole.width() / side, whole.height() / side).unwrap_or(whole);
        let span = |at: u32, small: u32, large: u32| at * large / small..(at + 1) * large / small;
        let mean = |x: u32, y: u32| {
            let (columns, rows) =
                (span(x, size.width(), whole.width()), span(y, size.height(), whole.height()));
            let (count, mut sums) = ((columns.len() * rows.len()) as u32, [0; 4]);
            for pixel in rows.flat_map(|y| columns.clone().map(move |x| [x, y])) {
                let color = picture.seen(evidence.image.pixels()[evidence.place(pixel)]);
                sums = std::array::from_fn(|channel| sums[channel] + u32::from(color[channel]));
            }
            sums.map(|sum| ((sum + count / 2) / count) as u8)
        };
        let colors = (0..size.height()).flat_map(|y| (0..size.width()).map(move |x| mean(x, y)));
        Self { evidence, size, colors: colors.collect() }
    }

    /// How far a drawing's picture is from it. One that does not exist is as far as can be.
    pub fn distance(&self, drawing: Option<Drawing>) -> u64 {
        let Some(mut drawing) = drawing else { return u64::MAX };
        if std::mem::replace(&mut drawing.list.size, self.size) != self.size {
            drawing.list.samples = Samples::Four;
        }
        self.evidence.colors(&drawing).map_or(u64::MAX, |colors| {
            colors.iter().zip(&self.colors).map(|(&ours, &theirs)| distance(ours, theirs)).sum()
        })
    }
}
