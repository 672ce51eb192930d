//! Which deferred surface is on top at each pixel of a tile, until it is shaded.

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u16x16};

use super::chunk::SurfaceRef;
use super::lanes::Isa;
use super::walk::Walk;
use crate::raster::frame::{BLOCKS_ACROSS, TilePlane};

/// The programs that can wait at once. One more has them all shaded first.
const MOST_PROGRAMS: usize = if cfg!(test) { 3 } else { 64 };
/// The low bits of a note.
const TAG_BITS: u32 = 8;
pub(super) const TAG_MASK: u32 = (1 << TAG_BITS) - 1;

/// A surface, above a tag for its program. Those that draw later are larger, and zero is none.
pub(super) type Note = u32;
/// For each row of blocks, a bit for each block.
pub(super) type Blocks = [u16; BLOCKS_ACROSS];

#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Waiting {
    pub notes: TilePlane<Note>,
    /// For each tag from 1 up, its program and where that may be waiting.
    programs: [u32; MOST_PROGRAMS],
    blocks: [Blocks; MOST_PROGRAMS],
    count: usize,
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn surface_of(note: Note) -> SurfaceRef {
    note >> TAG_BITS
}

impl Waiting {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The note for a surface that may come to wait anywhere in a triangle's box, unless there is
    /// no room for its program.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn admit<S: Isa>(
        &mut self,
        simd: S,
        walk: &Walk<'_>,
        surface: SurfaceRef,
        program: u32,
    ) -> Option<Note> {
        let known = self.programs[..self.count].iter().rposition(|&other| other == program);
        let index = known.unwrap_or(self.count);
        *self.programs.get_mut(index)? = program;
        self.count = self.count.max(index + 1);
        let (rows, none) = (u16x16::from_fn(simd, |row| row as u16), u16x16::splat(simd, 0));
        let (first, last) = (walk.first[1] as u16 / 4, walk.last[1] as u16 / 4);
        let marks = (rows - first).simd_le(last - first).select(none + walk.columns(), none);
        (u16x16::load_array(simd, self.blocks[index]) | marks).store_array(&mut self.blocks[index]);
        Some(surface << TAG_BITS | (index as u32 + 1))
    }

    /// Where anything may be waiting.
    pub fn blocks(&self) -> Blocks {
        let join = |all: Blocks, one: &Blocks| core::array::from_fn(|row| all[row] | one[row]);
        self.blocks[..self.count].iter().fold(Blocks::default(), join)
    }

    /// Gives up a tag, with its program and blocks. The caller clears its notes.
    pub fn pop(&mut self) -> Option<(u32, u32, Blocks)> {
        self.count = self.count.checked_sub(1)?;
        let blocks = core::mem::take(&mut self.blocks[self.count]);
        Some((self.count as u32 + 1, self.programs[self.count], blocks))
    }
}
