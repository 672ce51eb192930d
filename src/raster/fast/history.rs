//! The stencil and depth tests, and what a tile remembers from call to call for them.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::lanes::{Floats, Ints, Isa, Mask, floats, put, words};
use super::place::Place;
use crate::draw::{DepthTest, State, Stencil};
use crate::raster::frame::{TILE_BLOCKS, Tile, TilePlane};
use crate::raster::shading::number::{Real, unit};

#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct History {
    pub stencil: TilePlane<u32>,
    /// For each block, its depth before the call in `calls`.
    before_call: TilePlane<f32>,
    calls: [u32; TILE_BLOCKS],
    /// How many of the frame's stencil clears have been applied.
    clears_done: usize,
    /// False until the first use in a frame.
    pub current: bool,
}

impl History {
    /// Applies the stencil clears of all calls up to `call`.
    pub fn catch_up(&mut self, clears: &[(u32, u8)], call: u32) {
        let mut cleared = 0;
        if !core::mem::replace(&mut self.current, true) {
            self.calls.fill(u32::MAX);
            (self.clears_done, cleared) = (0, u32::MAX);
        }
        for &(_, bits) in clears[self.clears_done..].iter().take_while(|&&(at, _)| at <= call) {
            cleared |= u32::from(bits);
            self.clears_done += 1;
        }
        if cleared != 0 {
            self.stencil.as_flattened_mut().iter_mut().for_each(|bits| *bits &= !cleared);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn stencil_passes<S: Isa>(&self, simd: S, place: Place, test: Stencil) -> Mask<S> {
        (words(simd, place.of(simd, &self.stencil)) & u32::from(test.mask))
            .simd_eq(u32::from(test.value))
    }

    /// The depths from before `call`, which are right for `block`, given those of now.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn depth_before(&mut self, block: usize, call: u32, now: &TilePlane<f32>) -> &TilePlane<f32> {
        if core::mem::replace(&mut self.calls[block], call) != call {
            self.before_call[block] = now[block];
        }
        &self.before_call
    }
}

/// One call's tests. A call that needs a `History` must have been given one.
#[derive(Clone, Copy)]
pub(super) struct Tests {
    pub depth: DepthTest,
    pub write: bool,
    /// `None` where every fragment passes.
    stencil: Option<Stencil>,
    call: u32,
}

impl Tests {
    pub const USUAL: Self = Self { depth: DepthTest::Less, write: true, stencil: None, call: 0 };
    pub const OFF: Self = Self { depth: DepthTest::Off, ..Self::USUAL };

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(state: &State) -> Self {
        let stencil = Some(state.stencil).filter(|stencil| stencil.mask | stencil.value != 0);
        Self { depth: state.depth.test, write: state.depth.write, stencil, call: 0 }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn in_call(self, call: u32) -> Self {
        Self { call, ..self }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn are_usual(self) -> bool {
        self.depth == DepthTest::Less && self.write && self.stencil.is_none()
    }

    /// The depth test, if there is no stencil test.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn depth_alone(self) -> Option<DepthTest> {
        self.stencil.is_none().then_some(self.depth)
    }

    /// The depths that a block's fragments must be less than, if they are tested.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn depth_to_beat<'a>(
        self,
        tile: &'a Tile,
        history: &'a mut Option<Box<History>>,
        block: usize,
    ) -> Option<&'a TilePlane<f32>> {
        match self.depth {
            DepthTest::Off => None,
            DepthTest::Less => Some(&tile.depth),
            DepthTest::LessThanEarlierCalls => {
                Some(history.as_mut()?.depth_before(block, self.call, &tile.depth))
            }
        }
    }

    /// The lanes of a strip that pass both tests.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pass<S: Isa>(
        self,
        simd: S,
        tile: &Tile,
        history: &mut Option<Box<History>>,
        place: Place,
        depth: Floats<S>,
    ) -> Mask<S> {
        let passed = match self.depth_to_beat(tile, history, place.block()) {
            Some(depths) => depth.simd_lt(floats(simd, place.of(simd, depths))),
            None => Mask::<S>::splat(simd, true),
        };
        match (self.stencil, history) {
            (Some(stencil), Some(history)) => passed & history.stencil_passes(simd, place, stencil),
            _ => passed,
        }
    }

    /// Tests the lanes of a strip that are not negative in `inside`, and writes the depth of those
    /// that pass if the call does. Returns the others.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn stop<S: Isa>(
        self,
        simd: S,
        tile: &mut Tile,
        history: &mut Option<Box<History>>,
        place: Place,
        (inside, depth): (Ints<S>, Floats<S>),
    ) -> Mask<S> {
        let stored = floats(simd, place.of(simd, &tile.depth));
        if self.are_usual() {
            // Depths from +0 up are in the order of their bits, and none that is stored is over 1.
            // A minimum saves a masked store, which is slow on many processors.
            let offered = depth.at_least(0.0).to_bits() | (inside & i32::MIN).cast_unsigned();
            let nearest = offered.min(stored.to_bits());
            put(Floats::<S>::from_bits(nearest), place.of_mut(simd, &mut tile.depth));
            return nearest.simd_eq(stored.to_bits());
        }
        let live = inside.simd_gt(-1) & self.pass(simd, tile, history, place, unit(depth));
        if self.write {
            put(live.select(unit(depth), stored), place.of_mut(simd, &mut tile.depth));
        }
        !live
    }
}
