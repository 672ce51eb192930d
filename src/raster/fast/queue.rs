//! Fragments that wait to be shaded with one program.
//!
//! Shading runs as passes over the whole queue. Each pass is a short loop whose branches depend
//! on the state alone, so one copy of the code serves every state at nearly the speed of a kernel
//! made for it.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::ahead::Ahead;
use super::chunk::SurfaceRef;
use super::lanes::{Floats, Ints, Isa, Mask, Words, bits, floats, ints, put, splat, word, words};
use super::place::Place;
use super::record::MORE_SETS;
use super::sampling::Reads;
use super::spots::Spots;
use super::waiting::{Note, TAG_MASK, surface_of};
use crate::draw::MapRole;
use crate::raster::frame::TilePlane;

/// The fragments that there is room for. The rows of an unlit state take 24 KB of the first-level
/// cache.
pub(super) const CAPACITY: usize = 512;
/// Where a loop has two steps, the second works this many slots behind, so as not to wait.
pub(super) const LAG: usize = 3;
/// As many of the narrowest vectors.
pub(super) const MOST_SLOTS: usize = CAPACITY / 4;

/// One attribute of every fragment. A spare line keeps rows from sharing the cache's sets.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Row<T = f32>([T; CAPACITY], [T; 16]);

/// One vector of fragments, which may come from several triangles.
#[derive(Clone, Copy)]
pub(super) struct Slot<S> {
    pub simd: S,
    pub index: usize,
}

/// What a slot's lanes share.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Head {
    /// The surface of its first lanes. Any others come as [`Patch`]es.
    pub surface: SurfaceRef,
    place: u16,
    /// A bit for each lane that holds a fragment.
    pub live: u16,
}

/// Further lanes of a slot, and the surface that they belong to.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Patch {
    pub surface: SurfaceRef,
    pub slot: u16,
    pub lanes: u16,
}

#[derive(Zeroable)]
#[repr(C)]
pub(super) struct Rows {
    pub color: [Row; 4],
    pub id: Row<u32>,
    pub depth: Row,
    /// What the nearest filter adds to a position along u, and along v.
    pub nearest_offsets: [Row; 2],
    /// The roots of red, green and blue, on their way to an sRGB target.
    pub roots: [Row; 3],
    pub light: [Row; 3],
    pub position: [Row; 4],
    pub tangent: [Row; 4],
    /// For each set, u and v, and their change for a grid step across and for one down.
    pub coordinates: [[[Row; 2]; 3]; 1 + MORE_SETS],
    pub spots: Spots,
    pub reads: Reads,
    /// The weighed samples of each map, and then of the texture.
    pub samples: [[Row; 4]; MapRole::ALL.len() + 1],
    /// A sample that is still to be mixed with a finer level's.
    pub coarser: [Row; 4],
    pub ahead: Ahead,
}

#[derive(Zeroable)]
pub(super) struct Queue {
    pub rows: Rows,
    heads: [Head; MOST_SLOTS],
    /// A slot's patches have no lane in common.
    patches: [Patch; CAPACITY],
    slot_count: usize,
    patch_count: usize,
    pub program: u32,
    /// The blocks in the boxes of the triangles that were not deferred.
    pub blocks: usize,
    /// The live lanes that have been queued since this was last taken.
    pub fragments: u64,
}

impl Head {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(surface: SurfaceRef, place: Place, live: u16) -> Self {
        Self { surface, place: place.0 as u16, live }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn place(self) -> Place {
        Place(usize::from(self.place))
    }
}

impl<S: Isa> Slot<S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn among(simd: S, indices: &[u8]) -> impl Iterator<Item = Self> {
        indices.iter().map(move |&index| Self { simd, index: index.into() })
    }

    /// The mask changes nothing, but spares a bounds check.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn start(self) -> usize {
        (self.index * S::LANES) & (CAPACITY - S::LANES)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lanes<T>(self, row: &Row<T>) -> &[T] {
        &row.0[self.start()..][..S::LANES]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lanes_mut<T>(self, row: &mut Row<T>) -> &mut [T] {
        &mut row.0[self.start()..][..S::LANES]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn floats(self, row: &Row) -> Floats<S> {
        floats(self.simd, self.lanes(row))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn ints(self, row: &Row<i32>) -> Ints<S> {
        ints(self.simd, self.lanes(row))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn words(self, row: &Row<u32>) -> Words<S> {
        words(self.simd, self.lanes(row))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn all<const N: usize>(self, rows: &[Row; N]) -> [Floats<S>; N] {
        let mut values = [splat(self.simd, 0.0); N];
        for (value, row) in values.iter_mut().zip(rows) {
            *value = self.floats(row);
        }
        values
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn put<V: SimdBase<S>>(self, value: V, row: &mut Row<V::Element>) {
        put(value, self.lanes_mut(row));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn put_all<const N: usize>(self, values: [Floats<S>; N], rows: &mut [Row; N]) {
        self.patch_all(None, values, rows);
    }

    /// Stores some of the lanes, or all.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn patch<V>(self, lanes: Option<Mask<S>>, value: V, row: &mut Row<V::Element>)
    where
        V: SimdBase<S, Mask = Mask<S>>,
        Mask<S>: Select<V>,
    {
        match lanes {
            Some(lanes) => {
                self.put(lanes.select(value, V::from_slice(self.simd, self.lanes(row))), row)
            }
            None => self.put(value, row),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn patch_all<const N: usize>(
        self,
        lanes: Option<Mask<S>>,
        values: [Floats<S>; N],
        rows: &mut [Row; N],
    ) {
        for (&value, row) in values.iter().zip(rows) {
            self.patch(lanes, value, row);
        }
    }
}

impl Queue {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_empty(&self) -> bool {
        self.slot_count == 0
    }

    /// How many more slots there is room for.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn room<S: Isa>(&self) -> usize {
        CAPACITY / S::LANES - self.slot_count
    }

    /// Opens a slot for as many places and lanes as there is room for, and returns how many.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn extend<S: Isa>(&mut self, surface: SurfaceRef, strips: &[[u16; 2]]) -> usize {
        let count = strips.len().min(self.room::<S>());
        for (head, &[place, live]) in self.heads[self.slot_count..][..count].iter_mut().zip(strips)
        {
            *head = Head { surface, place, live };
            self.fragments += u64::from(live.count_ones());
        }
        self.slot_count += count;
        count
    }

    /// Opens a full slot for each of the `count` strips from `first` rightwards.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push_row<S: Isa>(&mut self, surface: SurfaceRef, first: Place, count: usize) {
        let mut place = first;
        for head in &mut self.heads[self.slot_count..][..count] {
            *head = Head { surface, place: place.0 as u16, live: S::ALL };
            place = place.right();
        }
        self.slot_count += count;
        self.fragments += (count * S::LANES) as u64;
    }

    /// Takes the notes with this `tag` from some blocks of a row, for which there is room. Where
    /// triangles meet a branch is a coin toss, so each patch is written and only then counted.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take_waiting<S: Isa>(
        &mut self,
        simd: S,
        waiting: &mut TilePlane<Note>,
        tag: u32,
        (row, columns): (usize, u16),
    ) {
        let (mut slots, mut patches, mut fragments) = (self.slot_count, self.patch_count, 0);
        // The last note to fill a strip.
        let mut whole = Note::MAX;
        Place::in_blocks::<S>(
            row,
            columns,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |place| {
                let lanes = place.of_mut(simd, waiting);
                let notes = words(simd, lanes);
                if notes.simd_eq(whole).all_true() {
                    put(word(simd, 0), lanes);
                    self.heads[slots % MOST_SLOTS] = Head::new(surface_of(whole), place, S::ALL);
                    (slots, fragments) = (slots + 1, fragments + S::LANES as u32);
                    return;
                }
                let tagged = (notes & TAG_MASK).simd_eq(tag);
                let live = bits(tagged);
                if live == 0 {
                    return;
                }
                let first = lanes[live.trailing_zeros() as usize % S::LANES];
                let others = live & !bits(notes.simd_eq(first));
                put(tagged.select(word(simd, 0), notes), lanes);
                Slot { simd, index: slots }.put(notes, &mut self.rows.id);
                self.heads[slots % MOST_SLOTS] =
                    Head { surface: surface_of(first), place: place.0 as u16, live };
                self.patches[patches % CAPACITY] =
                    Patch { surface: 0, slot: slots as u16, lanes: others };
                slots += 1;
                if others == 0 && live == S::ALL {
                    whole = first;
                }
                patches += usize::from(others != 0);
                fragments += live.count_ones();
            },
        );
        (self.slot_count, self.patch_count) = (slots, patches);
        self.fragments += u64::from(fragments);
    }

    /// Gives each surface its own patch, after [`take_waiting`](Self::take_waiting).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn split_patches<S: Isa>(&mut self, simd: S) {
        let (mut index, mut count) = (0, self.patch_count);
        while index < count {
            let patch = &mut self.patches[index % CAPACITY];
            let notes = Slot { simd, index: patch.slot.into() }.lanes(&self.rows.id);
            let first = notes[patch.lanes.trailing_zeros() as usize % S::LANES];
            let others = patch.lanes & !bits(words(simd, notes).simd_eq(first));
            *patch = Patch { surface: surface_of(first), lanes: patch.lanes & !others, ..*patch };
            self.patches[count % CAPACITY] = Patch { lanes: others, ..*patch };
            (index, count) = (index + 1, count + usize::from(others != 0));
        }
        self.patch_count = count;
    }

    /// Empties the queue, and returns what it held.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take(&mut self) -> (&mut [Head], &[Patch], &mut Rows) {
        self.blocks = 0;
        let (slots, patches) =
            (core::mem::take(&mut self.slot_count), core::mem::take(&mut self.patch_count));
        (&mut self.heads[..slots], &self.patches[..patches], &mut self.rows)
    }
}
