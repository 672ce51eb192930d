//! The buffers that one band is drawn into.

use alloc::vec::Vec;

use super::depth::FAR;
use super::scan::Window;
use super::stage::Stage;
use super::stamp::Stamp;
use crate::draw::{DepthTest, DrawList};

/// Every buffer has a value for each of the window's samples, or is empty because nothing uses it.
pub(super) struct Target<'a> {
    pub window: Window,
    pub color: &'a mut [u16],
    pub ids: &'a mut [u32],
    pub depth: &'a mut [u16],
    /// The depth that earlier draw calls left.
    pub earlier_depth: &'a mut [u16],
    pub stencil: &'a mut [u8],
    pub stamp: &'a mut Stamp,
    /// Fragments that passed the stencil and depth tests. Only exact where there are ids.
    pub fragments: u64,
}

impl Target<'_> {
    /// Notes which triangle shows at a place, if ids are kept.
    #[inline(always)]
    pub(super) fn mark(&mut self, place: usize, id: u32) {
        if let Some(stored) = self.ids.get_mut(place) {
            *stored = id;
        }
    }
}

/// The buffers that the caller never supplies. They are as large as one band.
#[derive(Default)]
pub(super) struct Scratch {
    pub depth: Vec<u16>,
    earlier_depth: Vec<u16>,
    stencil: Vec<u8>,
    stamp: Stamp,
    needs_depth: bool,
    needs_earlier_depth: bool,
    needs_stencil: bool,
}

impl Scratch {
    /// Notes which buffers a frame uses.
    pub(super) fn load(&mut self, list: &DrawList, stage: &Stage) {
        let states = || list.states().iter();
        self.needs_depth = stage.materials.iter().any(|material| material.uses_depth);
        self.needs_earlier_depth =
            states().any(|state| state.depth.test == DepthTest::LessThanEarlierCalls);
        self.needs_stencil = states().any(|state| state.stencil.set != 0);
    }

    /// A target over `color` and `ids`, with the other buffers cleared.
    pub(super) fn target<'a>(
        &'a mut self,
        window: Window,
        color: &'a mut [u16],
        ids: &'a mut [u32],
    ) -> Target<'a> {
        let count = |needed: bool| if needed { color.len() } else { 0 };
        self.stamp.forget();
        Target {
            stamp: &mut self.stamp,
            depth: cleared(&mut self.depth, count(self.needs_depth), FAR),
            earlier_depth: cleared(&mut self.earlier_depth, count(self.needs_earlier_depth), FAR),
            stencil: cleared(&mut self.stencil, count(self.needs_stencil), 0),
            window,
            color,
            ids,
            fragments: 0,
        }
    }
}

/// `slice::fill` in steps of eight, which a build for size would not take by itself.
#[inline(always)]
pub(super) fn fill<T: Copy>(buffer: &mut [T], value: T) {
    let (eights, rest) = buffer.as_chunks_mut();
    for [a, b, c, d, e, f, g, h] in eights {
        [*a, *b, *c, *d, *e, *f, *g, *h] = [value, value, value, value, value, value, value, value];
    }
    rest.fill(value);
}

fn cleared<T: Copy>(buffer: &mut Vec<T>, count: usize, value: T) -> &mut [T] {
    buffer.truncate(count);
    fill(buffer, value);
    buffer.reserve_exact(count - buffer.len());
    buffer.resize(count, value);
    buffer
}
