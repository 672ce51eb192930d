//! The last shading pass: late tests, blending, and the stores.

use fearless_simd::prelude::*;

use super::history::History;
use super::lanes::{
    Floats, Ints, Mask, Words, floats, kernel, mask, rows, small_to_float, splat, words,
};
use super::queue::Slot;
use crate::draw::{Blend, BlendFactor, ColorSpace, DepthTest, State};
use crate::raster::frame::Tile;
use crate::raster::shading::blend::{self, Source, shows_in_xor};
use crate::raster::shading::channel::{load, store};
use crate::raster::shading::number::{Rgba, Vector, unit};

const PREMULTIPLIED: Blend = Blend::factors(BlendFactor::One, BlendFactor::OneMinusSourceAlpha);
const ALPHA: u32 = 0xff00_0000;

pub(super) struct Output<'a> {
    pub state: &'a State,
    /// The target's.
    pub space: ColorSpace,
    pub source: Source,
    /// The slots' alpha was never worked out, and is 1.
    pub alpha_is_one: bool,
    /// Depth waited for the alpha tests and is still to be written.
    pub writes_depth: bool,
}

impl Output<'_> {
    #[inline(never)]
    pub fn draw<S: Simd>(&self, simd: S, slots: &[Slot], tile: &mut Tile) {
        // The common blends are passed as constants, so that their factors fold away.
        kernel!(
            simd,
            match self.state.blend {
                Blend::Replace => self.draw_with(simd, Blend::Replace, slots, tile),
                Blend::OVER => self.draw_with(simd, Blend::OVER, slots, tile),
                PREMULTIPLIED => self.draw_with(simd, PREMULTIPLIED, slots, tile),
                other => self.draw_with(simd, other, slots, tile),
            }
        );
    }

    /// Sets the state's stencil bits. Earlier slots may have changed what the test sees.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn mark_stencil<S: Simd>(&self, simd: S, slots: &[Slot], history: &mut History) {
        for slot in slots {
            let block = usize::from(slot.block);
            let live =
                mask(simd, slot.live) & history.stencil_passes(simd, block, self.state.stencil);
            let stored = words(simd, &history.stencil[block]);
            live.select(stored | u32::from(self.state.stencil.set), stored)
                .store_array(&mut history.stencil[block]);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn draw_with<S: Simd>(&self, simd: S, mode: Blend, slots: &[Slot], tile: &mut Tile) {
        for slot in slots {
            let (block, mut live) = (usize::from(slot.block), mask(simd, slot.live));
            if self.writes_depth {
                let (depth, stored) = (floats(simd, &slot.depth), floats(simd, &tile.depth[block]));
                // The early test could not see the slots that were queued before this one.
                if self.state.depth.test == DepthTest::Less {
                    live &= depth.simd_lt(stored);
                }
                live.select(depth, stored).store_array(&mut tile.depth[block]);
            }
            let source = fragment_color(simd, slot, self.source, self.alpha_is_one);
            if mode == Blend::Replace && slot.live == u16::MAX && !self.writes_depth {
                pack(self.space, source).store_array(&mut tile.color[block]);
                tile.id[block] = slot.id;
                continue;
            }
            // Every code survives being decoded and encoded, so this would change nothing.
            if mode == Blend::OVER && !(live & source[3].simd_gt(0.0)).any_true() {
                continue;
            }
            let stored = words(simd, &tile.color[block]);
            let (codes, shows) = blend(mode, self.space, source, stored);
            live.select(codes, stored).store_array(&mut tile.color[block]);
            let ids = (live & shows).select(words(simd, &slot.id), words(simd, &tile.id[block]));
            ids.store_array(&mut tile.id[block]);
        }
    }
}

/// A slot's colours, as they are blended.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn fragment_color<S: Simd>(
    simd: S,
    slot: &Slot,
    source: Source,
    alpha_is_one: bool,
) -> Rgba<Floats<S>> {
    let [r, g, b, a] = rows(simd, &slot.color);
    source.color([r, g, b, if alpha_is_one { splat(simd, 1.0) } else { a }])
}

/// The target's new codes, and the lanes in which the fragment shows.
#[cfg_attr(not(debug_assertions), inline(always))]
fn blend<S: Simd>(
    mode: Blend,
    space: ColorSpace,
    source: Rgba<Floats<S>>,
    stored: Words<S>,
) -> (Words<S>, Mask<S>) {
    match mode {
        Blend::Replace => (pack(space, source), Mask::splat(stored.simd, true)),
        Blend::Xor => {
            let codes = pack(space, source);
            let alpha = (codes & ALPHA).max(stored & ALPHA);
            ((codes ^ stored) & !ALPHA | alpha, shows_in_xor(source))
        }
        Blend::Equations { color, alpha } => {
            let target = load(space, unpack_codes(stored));
            let (mut mixed, shows) = blend::blend(color, alpha, &source, &target);
            // Mixing two values from 0 to 1 can pass 1 by rounding, but never by half a code.
            if mode != Blend::OVER {
                mixed = Vector::of(mixed).unit().extend(unit(mixed[3]));
            }
            (pack(space, mixed), shows)
        }
    }
}

/// The codes for channels that are already clamped.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn pack<S: Simd>(space: ColorSpace, color: Rgba<Floats<S>>) -> Words<S> {
    pack_codes(store(space, color))
}

/// The whole parts of four codes, red in the lowest byte.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn pack_codes<S: Simd>([r, g, b, a]: Rgba<Floats<S>>) -> Words<S> {
    let [r, g, b, a]: [Ints<S>; 4] = [r.to_int(), g.to_int(), b.to_int(), a.to_int()];
    (r | g << 8 | b << 16 | a << 24).cast_unsigned()
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn unpack_codes<S: Simd>(stored: Words<S>) -> Rgba<Floats<S>> {
    [
        small_to_float(stored & 0xff),
        small_to_float(stored >> 8 & 0xff),
        small_to_float(stored >> 16 & 0xff),
        small_to_float(stored >> 24),
    ]
}
