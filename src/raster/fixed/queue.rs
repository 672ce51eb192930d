//! A frame's visible triangles, projected and lit, which every band replays.
//!
//! Neighbouring triangles share their corners, which halves the memory that a smooth mesh takes.

use alloc::vec::Vec;
use core::ops::Range;

use super::interpolate::{Corners, are_equal};
use super::jet::Ink;
use super::number::{Each, each_index};
use super::scan::{FillRule, Point, Rect};
use crate::draw::{DepthTest, DrawCall, DrawList, Run};

#[derive(Clone, Copy)]
pub(super) struct Triangle {
    /// Where each corner's words start in the pool, clockwise. The first two are its [`Point`].
    pub corners: [u32; 3],
    pub id: u32,
    /// An index into the queue's pens, above the [`Paint`].
    tag: u32,
    /// The y of the first row that it may cover, and of the one after the last.
    pub rows: [u16; 2],
}

/// How a triangle is coloured, and so what follows each corner's point. Under the standard
/// convention that begins with its nearness, with the bias added and within ±2^29.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Paint {
    /// Opaque, and one pixel value throughout, which follows.
    Solid,
    /// Opaque, with a colour that is linear on the screen, which follows in two words.
    Smooth,
    /// Anything else. Where its [`Varyings`] start follows.
    General,
    /// Half of an upright rectangle of one colour. Where that starts follows.
    Blit,
    /// A triangle under the jet convention, which has its own layout.
    Jet,
    /// Half of a line or a point under it.
    JetStroke,
}

const PAINT_BITS: u32 = 3;

impl Paint {
    #[inline(always)]
    pub(super) fn rule(self) -> FillRule {
        match self {
            Self::Jet => FillRule::Jet,
            Self::JetStroke => FillRule::WholeTopLeft,
            _ => FillRule::TopLeft,
        }
    }
}

impl Triangle {
    /// `seen` is its box, within the frame.
    #[inline(always)]
    pub(super) fn new(corners: [u32; 3], id: u32, pen: u32, paint: Paint, seen: Rect) -> Self {
        let rows = [seen.top as u16, seen.bottom as u16];
        Self { corners, id, tag: pen << PAINT_BITS | paint as u32, rows }
    }

    #[inline(always)]
    pub(super) fn paint(&self) -> Paint {
        match self.tag & ((1 << PAINT_BITS) - 1) {
            0 => Paint::Solid,
            1 => Paint::Smooth,
            2 => Paint::General,
            3 => Paint::Blit,
            4 => Paint::Jet,
            _ => Paint::JetStroke,
        }
    }
}

/// What the triangles of one item share.
#[derive(Clone, Copy)]
pub(super) struct Pen {
    /// An index into the list's items.
    pub item: u32,
    /// An index into the list's states.
    pub state: u32,
    pub ink: Ink,
}

/// What a general triangle's fragments need. Only what its state uses is stored.
#[derive(Default)]
pub(super) struct Varyings {
    /// Each corner's 1/w, as a share of the largest.
    pub perspective: [i32; 3],
    pub colors: Corners<4>,
    pub uvs: Option<Scaled<2>>,
    /// Light; under Phong shading, normals.
    pub lit: Option<Corners<3>>,
    pub positions: Option<Scaled<3>>,
    pub fog: Option<Scaled<1>>,
}

/// An attribute whose format is its item's own.
#[derive(Clone, Copy)]
pub(super) struct Scaled<const N: usize> {
    pub corners: Corners<N>,
    pub bits: i32,
}

/// Steps from here up clear the stencil bits in their low byte.
pub(super) const CLEAR_STENCIL: u32 = 2 << 30;
/// Steps from here up set aside the depth under so many following ones, to test them against.
pub(super) const KEEP_DEPTH: u32 = 1 << 30;
/// What a vertex has in place of a start in the pool until a triangle stores it.
pub(super) const UNSTORED: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Queue {
    /// In order of id, so that each item is transformed once however the runs interleave, except
    /// for those that Jet's rules order.
    pub triangles: Vec<Triangle>,
    /// The drawing order: indices into `triangles`, [`KEEP_DEPTH`] and [`CLEAR_STENCIL`].
    pub steps: Vec<u32>,
    /// Whether the triangles are drawn as they were queued, with no steps.
    pub is_in_order: bool,
    /// Room for sorting: a rank above an index.
    pub keys: Vec<u64>,
    pub pens: Vec<Pen>,
    pub pool: Vec<i32>,
    /// For each id that the runs order and for the end, how many triangles come before it. Until
    /// then, Jet's sort borrows it.
    pub starts: Vec<u32>,
}

impl Queue {
    pub(super) fn clear(&mut self) {
        self.triangles.clear();
        self.steps.clear();
        self.pens.clear();
        self.pool.clear();
    }

    /// Makes room for this many smooth triangles with a corner of their own each, and a few others.
    pub(super) fn reserve(&mut self, triangles: usize) {
        self.clear();
        self.triangles.reserve_exact(triangles);
        self.pool.reserve_exact(triangles * 13 / 2);
    }

    /// One for each triangle that there is room for.
    pub(super) fn reserve_steps(&mut self) {
        self.steps.reserve_exact(self.triangles.capacity().saturating_sub(self.steps.len()));
    }

    pub(super) fn add_pen(&mut self, pen: Pen) -> u32 {
        self.pens.push(pen);
        self.pens.len() as u32 - 1
    }

    #[inline(always)]
    pub(super) fn pen(&self, triangle: &Triangle) -> &Pen {
        &self.pens[(triangle.tag >> PAINT_BITS) as usize]
    }

    /// Adds steps for the list's runs, but for those of the calls before `first_call`, whose
    /// triangles are the first `ordered`.
    pub(super) fn follow_runs(&mut self, list: &DrawList, first_call: usize, ordered: usize) {
        let Some(first_id) = list.calls().get(first_call).map(|call| ids_of(list, call).start)
        else {
            return;
        };
        self.reserve_steps();
        let end = list.calls().last().map_or(0, |call| ids_of(list, call).end);
        self.starts.clear();
        // A few runs are found by searching, which saves a table of every id.
        if list.runs().len() > (end - first_id) as usize / 16 {
            self.starts.reserve((end - first_id) as usize + 1);
            for (at, triangle) in (0..).zip(&self.triangles).skip(ordered) {
                self.starts.resize((triangle.id - first_id) as usize + 1, at);
            }
            self.starts.resize((end - first_id) as usize + 1, self.triangles.len() as u32);
        }
        let start = |queue: &Self, id: u32| match queue.starts.get((id - first_id) as usize) {
            Some(&start) => start,
            None => (ordered + queue.triangles[ordered..].partition_point(|it| it.id < id)) as u32,
        };
        let queued = |queue: &Self, ids: Range<u32>| start(queue, ids.start)..start(queue, ids.end);
        let mut calls_begun = first_call;
        for run in list.runs() {
            let item = &list.items()[run.item as usize];
            if (item.call as usize) < first_call {
                continue;
            }
            for call in list.calls().get(calls_begun..=item.call as usize).unwrap_or_default() {
                calls_begun += 1;
                self.begin_call(list, call, queued(self, ids_of(list, call)).len());
            }
            let ids = item.id(run.triangles.start).0..item.id(run.triangles.end).0;
            let steps = queued(self, ids);
            self.steps.extend(steps);
        }
    }

    /// Adds the steps that come before a call's triangles, of which `queued` follow.
    fn begin_call(&mut self, list: &DrawList, call: &DrawCall, queued: usize) {
        if call.clear_stencil != 0 {
            self.steps.push(CLEAR_STENCIL | u32::from(call.clear_stencil));
        }
        if list.states()[call.state as usize].depth.test == DepthTest::LessThanEarlierCalls {
            self.steps.push(KEEP_DEPTH | queued as u32);
        }
    }

    #[inline(always)]
    pub(super) fn store(&mut self, words: &[i32]) -> u32 {
        let start = self.pool.len();
        if self.pool.capacity() - start < words.len() {
            self.grow(words.len());
        }
        self.pool.extend_from_slice(words);
        start as u32
    }

    /// By a quarter, where doubling would waste much of a small heap.
    #[cold]
    fn grow(&mut self, words: usize) {
        self.pool.reserve_exact(words + self.pool.len() / 4 + 64);
    }

    /// Stores a corner, unless `last`, where its vertex was last stored, has the same words.
    #[inline(always)]
    pub(super) fn share<const N: usize>(&mut self, words: [i32; N], last: &mut u32) -> u32 {
        let stored = self.pool.get(*last as usize..).and_then(<[i32]>::first_chunk::<N>);
        if stored.is_none_or(|stored| !are_equal(stored, &words)) {
            *last = self.store(&words);
        }
        *last
    }

    /// Some words of each corner, after the first `skipped`.
    #[inline(always)]
    pub(super) fn words<const N: usize>(&self, triangle: &Triangle, skipped: usize) -> Corners<N> {
        let [a, b, c] = triangle.corners.each(|corner| corner as usize + skipped);
        [self.chunk(a), self.chunk(b), self.chunk(c)]
    }

    #[inline(always)]
    pub(super) fn chunk<const N: usize>(&self, start: usize) -> [i32; N] {
        let words = &self.pool[start..start + N];
        each_index(
            #[inline(always)]
            |at| words[at],
        )
    }

    #[inline(always)]
    pub(super) fn points(&self, triangle: &Triangle) -> [Point; 3] {
        self.words(triangle, 0).each(|[x, y]| Point { x, y })
    }

    pub(super) fn store_varyings(&mut self, varyings: &Varyings) -> u32 {
        let Varyings { perspective, colors, uvs, lit, positions, fog } = varyings;
        let start = self.store(perspective);
        self.store(colors.as_flattened());
        let present = [uvs.is_some(), lit.is_some(), positions.is_some(), fog.is_some()];
        self.pool.push(i32::from_ne_bytes(present.each(u8::from)));
        self.store_scaled(uvs);
        if let Some(lit) = lit {
            self.store(lit.as_flattened());
        }
        self.store_scaled(positions);
        self.store_scaled(fog);
        start
    }

    pub(super) fn varyings(&self, start: usize) -> Varyings {
        let mut reader = Reader(&self.pool[start..]);
        let (perspective, colors) = (reader.corners().each(|[share]| share), reader.corners());
        let [uvs, lit, positions, fog] = reader.value().to_ne_bytes().each(|present| present != 0);
        Varyings {
            perspective,
            colors,
            uvs: uvs.then(|| reader.scaled()),
            lit: lit.then(|| reader.corners()),
            positions: positions.then(|| reader.scaled()),
            fog: fog.then(|| reader.scaled()),
        }
    }

    fn store_scaled<const N: usize>(&mut self, scaled: &Option<Scaled<N>>) {
        if let Some(Scaled { corners, bits }) = scaled {
            self.store(corners.as_flattened());
            self.pool.push(*bits);
        }
    }
}

/// Whether each item is drawn whole and in turn, with nothing to do between calls.
pub(super) fn is_in_order(list: &DrawList) -> bool {
    let (items, runs) = (list.items(), list.runs());
    let is_whole = |(index, run): (usize, &Run)| {
        run.item as usize == index && run.triangles == items[index].triangles
    };
    let needs_steps = |call: &DrawCall| {
        call.clear_stencil != 0
            || list.states()[call.state as usize].depth.test == DepthTest::LessThanEarlierCalls
    };
    runs.len() == items.len()
        && runs.iter().enumerate().all(is_whole)
        && !list.calls().iter().any(needs_steps)
}

/// The ids of a call's triangles.
fn ids_of(list: &DrawList, call: &DrawCall) -> Range<u32> {
    let before = list.items()[..call.items.start as usize].last();
    let first = before.map_or(0, |item| item.id(item.triangles.end).0);
    first..first + call.triangles
}

/// Takes values from the pool in the order in which they were stored.
struct Reader<'a>(&'a [i32]);

impl Reader<'_> {
    fn value(&mut self) -> i32 {
        self.0.split_off_first().copied().unwrap_or_default()
    }

    #[inline]
    fn corners<const N: usize>(&mut self) -> Corners<N> {
        let (mut corners, (values, rest)) = ([[0; N]; 3], self.0.split_at(3 * N));
        corners.as_flattened_mut().copy_from_slice(values);
        self.0 = rest;
        corners
    }

    fn scaled<const N: usize>(&mut self) -> Scaled<N> {
        Scaled { corners: self.corners(), bits: self.value() }
    }
}
