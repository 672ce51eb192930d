//! Every colour and pick that a build of Jet may leave at a pixel.
//!
//! A pixel's triangles are drawn again for each combination of their variants, and in each order
//! that an unstable sort may give those at one depth. That is a bound: the triangles of one frame
//! come from one build, and here each may come from any.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::super::error::Error;
use super::super::layout::Layout;
use super::super::queue::{Paint, Queue};
use super::super::replay::Replay;
use super::super::scan::{Rect, Scan};
use super::super::target::Scratch;
use super::builds::Build;
use super::doubt::Doubts;
use super::order::mean_depth;
use crate::draw::{DrawList, TriangleId};

/// A pixel with more drawings than this may have any colour.
const MOST_DRAWINGS: usize = 4096;
/// The rows that one thread takes at a time.
const BAND_ROWS: u32 = 16;

/// What may be at a pixel where that is in doubt.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    /// Stored values, or none where it may be any.
    pub pixels: Vec<u16>,
    pub picks: Vec<Option<TriangleId>>,
}

impl Build {
    /// The outcomes of the pixels that are in doubt, by the y and x of their samples.
    pub(crate) fn outcomes(&self, list: &DrawList) -> Result<BTreeMap<[u32; 2], Outcome>, Error> {
        let mut pipeline = self.pipeline();
        pipeline.assemblers.jet.doubts = Some(Doubts::default());
        let (layout, parts) = pipeline.prepare(list).map(|it| (it.layout, it.replay.parts))?;
        let doubts = &pipeline.assemblers.jet.doubts.take().unwrap_or_default();
        let (stage, queue) = (&pipeline.stage, &pipeline.queue);
        let tops: Vec<u32> = (0..layout.rows()).step_by(BAND_ROWS as usize).collect();
        let bands = tops.into_par_iter().flat_map_iter(|top| {
            let (replay, mut scratch) =
                (Replay { source: list, list, parts, stage, queue }, Scratch::default());
            scratch.load(list, stage);
            let mut band = Band { replay, layout, doubts, scratch, found: Vec::new() };
            band.explore(top..layout.rows().min(top + BAND_ROWS));
            band.found
        });
        Ok(bands.collect())
    }
}

fn add<T: PartialEq>(set: &mut Vec<T>, value: T) {
    if !set.contains(&value) {
        set.push(value);
    }
}

struct Band<'a> {
    replay: Replay<'a>,
    layout: Layout,
    doubts: &'a Doubts,
    scratch: Scratch,
    found: Vec<([u32; 2], Outcome)>,
}

impl Band<'_> {
    fn explore(&mut self, rows: core::ops::Range<u32>) {
        let (queue, columns) = (self.replay.queue, self.layout.columns());
        let window = self.layout.window(0..columns, rows.clone());
        // For each sample, the places among the steps of the triangles that cover it.
        let mut covers = vec![Vec::new(); rows.len() * window.stride];
        let mut barriers = Vec::new();
        for (at, &step) in queue.steps.iter().enumerate() {
            let Some(triangle) = queue.triangles.get(step as usize) else {
                barriers.push(at);
                continue;
            };
            if let Some(scan) = Scan::new(queue.points(triangle), triangle.paint().rule(), &window)
            {
                scan.for_each_stretch(|stretch| {
                    covers[stretch.places(window.stride)]
                        .iter_mut()
                        .for_each(|cover| cover.push(at));
                });
            }
        }
        for (row, covers) in rows.zip(covers.chunks(window.stride)) {
            let mut start = 0;
            for alike in covers.chunk_by(|a, b| a == b) {
                let columns = start..start + alike.len() as u32;
                start = columns.end;
                self.explore_alike(&alike[0], &barriers, columns, row);
            }
        }
    }

    /// Some neighbouring samples that the same triangles cover.
    fn explore_alike(
        &mut self,
        cover: &[usize],
        barriers: &[usize],
        columns: core::ops::Range<u32>,
        row: u32,
    ) {
        let queue = self.replay.queue;
        let steps: Vec<u32> = cover.iter().map(|&at| queue.steps[at]).collect();
        let id = |step: &u32| queue.triangles[*step as usize].id;
        let undefined = steps.iter().any(|step| self.doubts.undefined.contains(&id(step)));
        let drawings = if undefined { None } else { self.drawings(&steps) };
        if drawings.as_ref().is_some_and(|drawings| drawings.len() == 1) {
            return;
        }
        let window = self.layout.window(columns.clone(), row..row + 1);
        let (mut colors, mut ids) = (vec![0; columns.len()], vec![0; columns.len()]);
        let mut results = vec![Outcome::default(); columns.len()];
        if drawings.is_none() {
            let picks = steps.iter().map(|step| TriangleId::from_stored(id(step))).chain([None]);
            results.fill(Outcome { pixels: Vec::new(), picks: picks.collect() });
        }
        for drawing in drawings.iter().flatten() {
            // A tie changes places only within a call, so no barrier lies between.
            let (mut steps, mut barriers) = (Vec::new(), barriers.iter().peekable());
            for &(at, step) in drawing {
                while let Some(&barrier) = barriers.next_if(|&&barrier| barrier < cover[at]) {
                    steps.push(queue.steps[barrier]);
                }
                steps.push(step);
            }
            self.replay.draw(&steps, &mut self.scratch.target(window, &mut colors, &mut ids));
            for (results, (&color, &id)) in results.iter_mut().zip(colors.iter().zip(&ids)) {
                add(&mut results.pixels, color);
                add(&mut results.picks, TriangleId::from_stored(id));
            }
        }
        let Rect { left, top, .. } = window.rect;
        for (x, outcome) in (left as u32..).step_by(1 << window.x_shift).zip(results) {
            self.found.push(([top as u32, x], outcome));
        }
    }

    /// Each sequence that may be drawn of these triangles, as their places here and their steps.
    /// `None` where there are too many.
    fn drawings(&self, steps: &[u32]) -> Option<Vec<Vec<(usize, u32)>>> {
        let queue = self.replay.queue;
        let tag = |step: u32| {
            let triangle = &queue.triangles[step as usize];
            (triangle.id, queue.pen(triangle).ink.variant)
        };
        let mut here = BTreeMap::<u32, Vec<u16>>::new();
        for (id, variant) in steps.iter().map(|&step| tag(step)) {
            if self.doubts.variants.contains_key(&id) {
                add(here.entry(id).or_default(), variant);
            }
        }
        let mut drawings: Vec<Vec<_>> = vec![steps.iter().copied().enumerate().collect()];
        for (id, mut variants) in here {
            // All that miss the pixel are alike.
            if variants.len() < self.doubts.variants[&id].into() {
                variants.push(u16::MAX);
            }
            let choose = |drawing: &Vec<(usize, u32)>, variant: u16| {
                let kept = |&(_, step): &(usize, u32)| tag(step).0 != id || tag(step).1 == variant;
                drawing.iter().copied().filter(kept).collect()
            };
            (drawings.len() * variants.len() <= MOST_DRAWINGS).then_some(())?;
            drawings =
                drawings.iter().flat_map(|it| variants.iter().map(|&v| choose(it, v))).collect();
        }
        if self.replay.list.depth_order.sort_triangles {
            self.add_ties(queue, &mut drawings)?;
        }
        Some(drawings)
    }

    /// Adds every order of each mesh's triangles that have one depth, by swapping neighbours.
    fn add_ties(&self, queue: &Queue, drawings: &mut Vec<Vec<(usize, u32)>>) -> Option<()> {
        let key = |step: u32| {
            let triangle = &queue.triangles[step as usize];
            let item = &self.replay.list.items()[queue.pen(triangle).item as usize];
            (triangle.paint() == Paint::Jet)
                .then(|| (item.model, item.instance, mean_depth(queue, triangle)))
        };
        let mut next = 0;
        while let Some(drawing) = drawings.get(next).cloned() {
            for at in 1..drawing.len() {
                let (before, after) = (drawing[at - 1].1, drawing[at].1);
                if key(before).is_some() && key(before) == key(after) {
                    let mut swapped = drawing.clone();
                    (swapped[at - 1].1, swapped[at].1) = (after, before);
                    if !drawings.contains(&swapped) {
                        drawings.push(swapped);
                    }
                }
            }
            next += 1;
            (drawings.len() <= MOST_DRAWINGS).then_some(())?;
        }
        Some(())
    }
}
