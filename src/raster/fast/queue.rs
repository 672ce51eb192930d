//! Fragments that wait to be shaded with one program.
//!
//! Shading runs as passes over the whole queue. Each pass is a short loop whose branches depend
//! on the state alone, so one copy of the code serves every state at nearly the speed of a kernel
//! made for it.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::chunk::SurfaceRef;
use super::lanes::{Floats, Ints, Isa, Mask, Words, floats, ints, put, splat, words};
use super::place::Place;
use super::record::MORE_SETS;
use super::sampling::Spots;
use crate::draw::MapRole;

/// The fragments that there is room for. The rows of an unlit state take 20 KB of the first-level
/// cache.
pub(super) const CAPACITY: usize = 512;
/// As many of the narrowest vectors.
const MOST_SLOTS: usize = CAPACITY / 4;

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
    /// Under a simple texture, the first texel of each sample and the weights of the others.
    pub texel: Row<u32>,
    pub weights: [Row<i32>; 2],
    /// What the nearest filter adds to a position along u, and along v.
    pub nearest_offsets: [Row; 2],
    /// The fourth roots of red, green and blue, on their way to an sRGB target.
    pub roots: [Row; 3],
    pub light: [Row; 3],
    pub position: [Row; 4],
    pub tangent: [Row; 4],
    /// For each set, u and v, and their change for a grid step across and for one down.
    pub coordinates: [[[Row; 2]; 3]; 1 + MORE_SETS],
    pub spots: Spots,
    /// The samples of a texture that is not simple, and of each map.
    pub sample: [Row; 4],
    pub maps: [[Row; 4]; MapRole::ALL.len()],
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
    /// The live lanes that have been queued since this was last taken.
    pub fragments: u64,
}

impl Head {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn place(self) -> Place {
        Place(usize::from(self.place))
    }
}

impl<S: Isa> Slot<S> {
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

    /// Opens a slot, in a queue that has room.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push<S>(&mut self, simd: S, surface: SurfaceRef, place: Place, live: u16) -> Slot<S> {
        let index = self.slot_count % MOST_SLOTS;
        self.heads[index] = Head { surface, place: place.0 as u16, live };
        self.slot_count += 1;
        self.fragments += u64::from(live.count_ones());
        Slot { simd, index }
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

    /// Adds lanes to the slot that was opened last.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn join(&mut self, surface: SurfaceRef, lanes: u16) {
        let slot = (self.slot_count - 1) % MOST_SLOTS;
        self.heads[slot].live |= lanes;
        self.patches[self.patch_count % CAPACITY] = Patch { surface, slot: slot as u16, lanes };
        self.patch_count += 1;
        self.fragments += u64::from(lanes.count_ones());
    }

    /// Empties the queue, and returns what it held.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take(&mut self) -> (&mut [Head], &[Patch], &mut Rows) {
        let (slots, patches) =
            (core::mem::take(&mut self.slot_count), core::mem::take(&mut self.patch_count));
        (&mut self.heads[..slots], &self.patches[..patches], &mut self.rows)
    }
}
