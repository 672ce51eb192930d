//! The codes that a pixel may have, from all that each of its samples may hold.

use super::{
    history::Paint,
    interval::{Interval, Rgba},
    painter::Painter,
    pixel::Sample,
};
use crate::check::oracle::ColorRange;

/// Beyond this many sums, the samples that remain count as their hulls.
const MAX_SUMS: usize = 48;

/// Storage that every pixel of a thread reuses.
#[derive(Default)]
pub(super) struct Resolver {
    resolved: Vec<ColorRange>,
    /// Each paint of the pixel's samples, once, with where its ranges are in `ranges`.
    paints: Vec<(Paint, std::ops::Range<usize>)>,
    ranges: Vec<ColorRange>,
    choices: Vec<ColorRange>,
    sums: Vec<Rgba>,
    next: Vec<Rgba>,
}

impl Resolver {
    /// Empty if a shader that refrast does not have may have coloured the pixel.
    #[inline]
    pub fn resolve(
        &mut self,
        samples: &[Sample],
        x: u16,
        y: u16,
        painter: &mut Painter<'_>,
    ) -> &[ColorRange] {
        self.resolved.clear();
        let mut histories = samples.iter().flat_map(|sample| &sample.histories);
        if histories.any(|history| history.paint == Paint::Unknown) {
            return &self.resolved;
        }
        if samples[1..].iter().all(|sample| holds_the_same(sample, &samples[0])) {
            for history in &samples[0].histories {
                painter.resolve(history.paint, x, y, &mut self.resolved);
            }
        } else {
            self.average(samples, x, y, painter);
        }
        &self.resolved
    }

    fn average(&mut self, samples: &[Sample], x: u16, y: u16, painter: &mut Painter<'_>) {
        let target = painter.target();
        self.paints.clear();
        self.ranges.clear();
        self.sums.clear();
        self.sums.push([Interval::ZERO; 4]);
        for (index, sample) in samples.iter().enumerate() {
            if samples[..index].iter().any(|earlier| holds_the_same(earlier, sample)) {
                continue;
            }
            let alike = samples[index + 1..].iter().filter(|s| holds_the_same(s, sample)).count();
            let share = (1 + alike) as f64 / samples.len() as f64;
            self.gather(sample, x, y, painter);
            if self.sums.len() * self.choices.len() > MAX_SUMS {
                let hull = self.choices.drain(..).reduce(ColorRange::hull);
                self.choices.extend(hull);
            }
            self.next.clear();
            for &choice in &self.choices {
                let value = target.value(choice);
                let added = |sum: &Rgba| std::array::from_fn(|c| sum[c] + value[c] * share);
                self.next.extend(self.sums.iter().map(added));
            }
            std::mem::swap(&mut self.sums, &mut self.next);
        }
        // A mean lies between the codes that it is taken from, however it is rounded.
        let Some(hull) = self.ranges.iter().copied().reduce(ColorRange::hull) else { return };
        let within =
            |codes: [u8; 4]| std::array::from_fn(|c| codes[c].clamp(hull.min[c], hull.max[c]));
        self.resolved.extend(self.sums.iter().map(|mean| {
            let ColorRange { min, max } = target.resolve(mean);
            ColorRange { min: within(min), max: within(max) }
        }));
    }

    /// Fills `choices` with what one sample may hold.
    fn gather(&mut self, sample: &Sample, x: u16, y: u16, painter: &mut Painter<'_>) {
        self.choices.clear();
        for history in &sample.histories {
            let known = self.paints.iter().find(|(paint, _)| *paint == history.paint);
            let found = known.map(|(_, found)| found.clone()).unwrap_or_else(|| {
                let first = self.ranges.len();
                painter.resolve(history.paint, x, y, &mut self.ranges);
                self.paints.push((history.paint, first..self.ranges.len()));
                first..self.ranges.len()
            });
            for &range in &self.ranges[found] {
                match self.choices.iter_mut().find(|choice| choice.is_like(range)) {
                    Some(choice) => *choice = choice.hull(range),
                    None => self.choices.push(range),
                }
            }
        }
    }
}

/// Whether two samples certainly hold one colour. A triangle is shaded once for the whole pixel.
#[inline]
fn holds_the_same(a: &Sample, b: &Sample) -> bool {
    matches!((&a.histories[..], &b.histories[..]), ([a], [b]) if a.paint == b.paint)
}
