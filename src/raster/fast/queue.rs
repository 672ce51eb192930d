//! Blocks of fragments that wait to be shaded with one program.
//!
//! Shading runs as passes over the whole queue. Each pass is a short loop whose branches depend
//! on the state alone, so one copy of the code serves every state at nearly the speed of a kernel
//! made for it.

use bytemuck::Zeroable;

use super::chunk::SurfaceRef;
use super::lanes::Lanes;
use super::record::MORE_SETS;

/// Blocks in the queue. The attributes of an unlit state take 24 KB of the first-level cache.
const SLOTS: usize = 32;

/// The fragments of one block, which may come from several triangles.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Slot {
    pub color: [Lanes; 4],
    pub id: [u32; 16],
    pub depth: Lanes,
    /// Under a simple texture, the first texel of each sample and the weights of the others.
    pub texel: [u32; 16],
    pub weights: [[i32; 16]; 2],
    pub light: [Lanes; 3],
    pub position: [Lanes; 4],
    pub tangent: [Lanes; 4],
    /// For each set, u and v, and their change for a grid step across and for one down.
    pub coordinates: [[[Lanes; 2]; 3]; 1 + MORE_SETS],
    /// The surface of its first lanes. Any others come as [`Patch`]s.
    pub surface: SurfaceRef,
    /// The block's index in its tile.
    pub block: u8,
    /// A bit for each lane that holds a fragment.
    pub live: u16,
    /// A bit for each lane in which u falls going right and down, and likewise for v.
    pub falling: [u16; 2],
}

/// Further lanes of a slot, and the surface that they belong to.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Patch {
    pub surface: SurfaceRef,
    pub slot: u8,
    pub lanes: u16,
}

#[derive(Zeroable)]
pub(super) struct Queue {
    slots: [Slot; SLOTS],
    /// A slot's patchs have no lane in common, so there are at most sixteen.
    patchs: [Patch; SLOTS * 16],
    slot_count: usize,
    patch_count: usize,
    pub program: u32,
}

impl Queue {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_empty(&self) -> bool {
        self.slot_count == 0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_full(&self) -> bool {
        self.slot_count >= SLOTS
    }

    /// Opens a slot, in a queue that is not full.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push(&mut self, surface: SurfaceRef, block: usize, lanes: u16) {
        let slot = &mut self.slots[self.slot_count % SLOTS];
        (slot.surface, slot.block, slot.live) = (surface, block as u8, lanes);
        self.slot_count += 1;
    }

    /// Opens a slot for as many blocks and lanes as there is room for, and returns how many.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn extend(&mut self, surface: SurfaceRef, blocks: &[[u16; 2]]) -> usize {
        let count = blocks.len().min(SLOTS - self.slot_count);
        for (slot, &[block, lanes]) in self.slots[self.slot_count..].iter_mut().zip(blocks) {
            (slot.surface, slot.block, slot.live) = (surface, block as u8, lanes);
        }
        self.slot_count += count;
        count
    }

    /// Adds lanes to the slot that was opened last.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn join(&mut self, surface: SurfaceRef, lanes: u16) {
        let slot = (self.slot_count - 1) % SLOTS;
        self.slots[slot].live |= lanes;
        self.patchs[self.patch_count % (SLOTS * 16)] = Patch { surface, slot: slot as u8, lanes };
        self.patch_count += 1;
    }

    /// Empties the queue, and returns what it held.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take(&mut self) -> (&mut [Slot], &[Patch]) {
        let (slots, patchs) =
            (core::mem::take(&mut self.slot_count), core::mem::take(&mut self.patch_count));
        (&mut self.slots[..slots], &self.patchs[..patchs])
    }
}
