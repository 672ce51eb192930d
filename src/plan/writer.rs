//! Writes calls, items and sources over those of the frame before.
//!
//! Each holds shared pointers, and counting references costs more than all the rest of planning a
//! plain model. So an entry that already holds the right pointers keeps them.

use alloc::vec::Vec;
use core::mem::take;

use glam::Affine3;

use super::sight::mirrors;
use crate::Arc;
use crate::draw::{Color, DrawCall, DrawList, Item, ModelBreak, Name, Rank, Reason, Source};
use crate::scene::{Piece, Span};

/// How many sources back a placement looks for its own, so that parts of a prototype share them.
const SOURCES_SEARCHED: usize = 8;

/// A reason whose names are still borrowed.
pub(super) enum Why<'a> {
    Materials(&'a Name, &'a Name),
    Other(Reason),
}

/// All that an item takes from its model or placement.
pub(super) struct Placed<'a> {
    /// The model's tree index.
    pub model: u32,
    pub object: &'a Name,
    pub mesh: &'a Name,
    /// The placement's index, or -1.
    pub instance: i32,
    pub transform: Affine3,
    pub color: Color,
}

/// Entries from `len` on are left over from the frame before.
struct Refill<T> {
    entries: Vec<T>,
    len: usize,
}

impl<T> Refill<T> {
    fn new(entries: &mut Vec<T>) -> Self {
        Self { entries: take(entries), len: 0 }
    }

    /// The next entry, which is a left-over or else `blank()`.
    #[inline(always)]
    fn next(&mut self, blank: impl FnOnce() -> T) -> &mut T {
        if self.len == self.entries.len() {
            self.entries.push(blank());
        }
        self.len += 1;
        &mut self.entries[self.len - 1]
    }

    fn finish(mut self) -> Vec<T> {
        self.entries.truncate(self.len);
        self.entries
    }
}

pub(super) struct Writer {
    calls: Refill<DrawCall>,
    items: Refill<Item>,
    sources: Refill<Source>,
    /// The triangles of all items so far.
    pub triangles: u64,
}

impl Writer {
    /// Takes the list's entries, and leaves it empty.
    pub fn reusing(list: &mut DrawList) -> Self {
        let (calls, items) = (Refill::new(&mut list.calls), Refill::new(&mut list.items));
        let sources = Refill::new(&mut list.sources);
        list.clear();
        Self { calls, items, sources, triangles: 0 }
    }

    pub fn finish(self, list: &mut DrawList) {
        list.calls = self.calls.finish();
        list.items = self.items.finish();
        list.sources = self.sources.finish();
    }

    #[inline(always)]
    pub fn begin_call(&mut self, state: u32, why: Why<'_>, instanced: bool, rank: Rank) {
        let first = self.items.len as u32;
        let fresh = || DrawCall {
            state,
            items: first..first,
            reason: Reason::First,
            triangles: 0,
            vertices: 0,
            instanced,
            clear_stencil: 0,
            rank,
        };
        let call = self.calls.next(fresh);
        (call.state, call.items, call.instanced) = (state, first..first, instanced);
        (call.triangles, call.vertices, call.clear_stencil, call.rank) = (0, 0, 0, rank);
        match (why, &call.reason) {
            (Why::Materials(a, b), Reason::Model(ModelBreak::MaterialDiffers(old_a, old_b)))
                if Arc::ptr_eq(a, old_a) && Arc::ptr_eq(b, old_b) => {}
            (Why::Materials(a, b), _) => {
                call.reason = Reason::Model(ModelBreak::MaterialDiffers(a.clone(), b.clone()));
            }
            (Why::Other(reason), _) => call.reason = reason,
        }
    }

    /// Adds an item to the open call, and returns its index.
    #[inline(always)]
    pub fn push_item(&mut self, span: &Span, piece: &Piece, placed: &Placed<'_>) -> u32 {
        let (index, call) = (self.items.len as u32, self.calls.len as u32 - 1);
        let source = self.source(placed, span.triangle_offset);
        let item = self.items.next(blank_item);
        if !item.geometry.as_ref().is_some_and(|old| Arc::ptr_eq(old, &span.geometry)) {
            item.geometry = Some(span.geometry.clone());
        }
        (item.texture, item.model) = (None, placed.model);
        // Field by field: moving a freshly built item stalls on its mixed-width stores.
        (item.transform, item.color) = (placed.transform, placed.color);
        (item.triangles, item.vertices) = (piece.triangles.clone(), piece.vertices.clone());
        (item.mirrored, item.instance) = (mirrors(&placed.transform), placed.instance);
        (item.call, item.source, item.first_id) = (call, source, self.triangles as u32);

        let triangles = piece.triangles.end - piece.triangles.start;
        self.triangles += u64::from(triangles);
        let call = &mut self.calls.entries[call as usize];
        call.items.end = index + 1;
        call.triangles = call.triangles.saturating_add(triangles);
        call.vertices = call.vertices.saturating_add(piece.vertex_count);
        index
    }

    #[inline(always)]
    fn source(&mut self, placed: &Placed<'_>, triangle_offset: u32) -> u32 {
        let Placed { object, mesh, .. } = *placed;
        let matches = |source: &Source| {
            Arc::ptr_eq(&source.object, object)
                && source.mesh.as_ref().is_some_and(|own| Arc::ptr_eq(own, mesh))
                && source.triangle_offset == triangle_offset
        };
        if placed.instance > 0 {
            let mut recent = (0..self.sources.len).rev().take(SOURCES_SEARCHED);
            if let Some(index) = recent.find(|&index| matches(&self.sources.entries[index])) {
                return index as u32;
            }
        }
        let fresh = || Source { object: object.clone(), mesh: Some(mesh.clone()), triangle_offset };
        let source = self.sources.next(fresh);
        if !matches(source) {
            *source = fresh();
        }
        self.sources.len as u32 - 1
    }
}

fn blank_item() -> Item {
    Item {
        geometry: None,
        texture: None,
        transform: Affine3::IDENTITY,
        color: Color::WHITE,
        triangles: 0..0,
        vertices: 0..0,
        mirrored: false,
        call: 0,
        model: 0,
        source: 0,
        instance: -1,
        first_id: 0,
    }
}
