//! The last shading pass: late tests, blending, and the stores.

use fearless_simd::prelude::*;

use super::history::History;
use super::lanes::{
    Floats, Ints, Isa, Mask, Words, floats, kernel, mask, put, small_to_float, splat, words,
};
use super::place::Place;
use super::queue::{Head, Rows, Slot};
use crate::draw::{Blend, BlendEquation, BlendFactor, ColorSpace, DepthTest, State};
use crate::raster::frame::Tile;
use crate::raster::shading::blend::{self, Source, shows_in_xor};
use crate::raster::shading::channel::{load, store};
use crate::raster::shading::number::{Rgba, Vector, unit};

pub(super) const PREMULTIPLIED: Blend =
    Blend::factors(BlendFactor::One, BlendFactor::OneMinusSourceAlpha);
const ALPHA: u32 = 0xff00_0000;

#[derive(Clone, Copy)]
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
    pub fn draw<S: Isa>(&self, simd: S, heads: &[Head], rows: &Rows, tile: &mut Tile) {
        // The common states are passed as constants, so that their branches and factors fold away.
        let (is_plain, slots) = (self.is_plain(), (heads, rows));
        match (self.state.blend, is_plain, self.alpha_is_one) {
            (Blend::Replace, true, true) => {
                kernel!(simd, self.plain().draw_with(simd, Blend::Replace, true, slots, tile))
            }
            (Blend::OVER, true, false) => {
                kernel!(simd, self.plain().draw_with(simd, Blend::OVER, false, slots, tile))
            }
            (PREMULTIPLIED, true, false) => {
                kernel!(simd, self.plain().draw_with(simd, PREMULTIPLIED, false, slots, tile))
            }
            (Blend::Replace, _, one) => {
                kernel!(simd, self.draw_with(simd, Blend::Replace, one, slots, tile))
            }
            (Blend::OVER, _, one) => {
                kernel!(simd, self.draw_with(simd, Blend::OVER, one, slots, tile))
            }
            (mode, _, one) => kernel!(simd, self.draw_with(simd, mode, one, slots, tile)),
        }
    }

    /// Whether colours are blended as they are, and depth is not written.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_plain(&self) -> bool {
        self.source == Source::default() && !self.writes_depth
    }

    /// An output that [`is_plain`](Self::is_plain), for the compiler to see.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn plain(&self) -> Self {
        Self { source: Source::default(), writes_depth: false, ..*self }
    }

    /// Sets the state's stencil bits. Earlier slots may have changed what the test sees.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn mark_stencil<S: Isa>(&self, simd: S, heads: &[Head], history: &mut History) {
        for head in heads {
            let (place, stencil) = (head.place(), self.state.stencil);
            let live = mask(simd, head.live) & history.stencil_passes(simd, place, stencil);
            let bits = place.of_mut(simd, &mut history.stencil);
            let stored = words(simd, bits);
            put(live.select(stored | u32::from(stencil.set), stored), bits);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn draw_with<S: Isa>(
        self,
        simd: S,
        mode: Blend,
        alpha_is_one: bool,
        (heads, rows): (&[Head], &Rows),
        tile: &mut Tile,
    ) {
        for (index, &head) in heads.iter().enumerate() {
            let slot = Slot { simd, index };
            self.put_slot(slot, mode, head, shaded_color(slot, rows, alpha_is_one), rows, tile);
        }
    }

    /// Draws a slot whose shaded colours are `color`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put_slot<S: Isa>(
        self,
        slot: Slot<S>,
        mode: Blend,
        head: Head,
        color: Rgba<Floats<S>>,
        rows: &Rows,
        tile: &mut Tile,
    ) {
        let (simd, place, ids) = (slot.simd, head.place(), slot.words(&rows.id));
        let mut live = mask(simd, head.live);
        if self.writes_depth {
            let depths = place.of_mut(simd, &mut tile.depth);
            let (depth, stored) = (slot.floats(&rows.depth), floats(simd, depths));
            // The early test could not see the slots that were queued before this one.
            if self.state.depth.test == DepthTest::Less {
                live &= depth.simd_lt(stored);
            }
            put(live.select(depth, stored), depths);
        }
        if mode != Blend::Replace {
            return self.put(simd, mode, Strip { place, live, ids }, color, tile);
        }
        let codes = pack::<S>(self.space, self.source.color(color));
        match self.writes_depth {
            true => Strip { place, live, ids }.store(simd, codes, live, tile),
            false => store_opaque(simd, &head, codes, ids, tile),
        }
    }

    /// Blends shaded colours into a strip.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn put<S: Isa>(
        self,
        simd: S,
        mode: Blend,
        strip: Strip<S>,
        color: Rgba<Floats<S>>,
        tile: &mut Tile,
    ) {
        strip.blend(simd, mode, self.space, self.source.color(color), tile);
    }
}

/// Replaces the codes and ids of a slot's live lanes.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn store_opaque<S: Isa>(
    simd: S,
    head: &Head,
    codes: Words<S>,
    ids: Words<S>,
    tile: &mut Tile,
) {
    let place = head.place();
    if head.live == S::ALL {
        // Unlike a load, a store need not wait for memory.
        put(codes, place.of_mut(simd, &mut tile.color));
        put(ids, place.of_mut(simd, &mut tile.id));
    } else {
        let live = mask(simd, head.live);
        Strip { place, live, ids }.store(simd, codes, live, tile);
    }
}

/// Fragments that have passed their tests.
#[derive(Clone, Copy)]
pub(super) struct Strip<S: Isa> {
    pub place: Place,
    pub live: Mask<S>,
    pub ids: Words<S>,
}

impl<S: Isa> Strip<S> {
    /// Blends colours from 0 to 1 into it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn blend(
        self,
        simd: S,
        mode: Blend,
        space: ColorSpace,
        source: Rgba<Floats<S>>,
        tile: &mut Tile,
    ) {
        if self.may_change(mode, source) {
            let stored = words(simd, self.place.of(simd, &tile.color));
            let (codes, shows) = blend(simd, mode, space, source, stored);
            self.store(simd, codes, shows, tile);
        }
    }

    /// Every code survives being decoded and encoded, so a clear fragment changes nothing.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn may_change(self, mode: Blend, source: Rgba<Floats<S>>) -> bool {
        match mode {
            Blend::OVER => (self.live & source[3].simd_gt(0.0)).any_true(),
            PREMULTIPLIED => (self.live & shows_in_xor(source)).any_true(),
            _ => true,
        }
    }

    /// Stores the live lanes' codes, and the ids of those that show.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn store(self, simd: S, codes: Words<S>, shows: Mask<S>, tile: &mut Tile) {
        let colors = self.place.of_mut(simd, &mut tile.color);
        put(self.live.select(codes, words(simd, colors)), colors);
        self.store_ids(simd, shows, tile);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn store_ids(self, simd: S, shows: Mask<S>, tile: &mut Tile) {
        let ids = self.place.of_mut(simd, &mut tile.id);
        put((self.live & shows).select(self.ids, words(simd, ids)), ids);
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn shaded_color<S: Isa>(
    slot: Slot<S>,
    rows: &Rows,
    alpha_is_one: bool,
) -> Rgba<Floats<S>> {
    let [r, g, b, a] = slot.all(&rows.color);
    [r, g, b, if alpha_is_one { splat(slot.simd, 1.0) } else { a }]
}

/// The target's new codes, and the lanes in which the fragment shows.
#[cfg_attr(not(debug_assertions), inline(always))]
fn blend<S: Isa>(
    simd: S,
    mode: Blend,
    space: ColorSpace,
    source: Rgba<Floats<S>>,
    stored: Words<S>,
) -> (Words<S>, Mask<S>) {
    match mode {
        Blend::Replace => (pack::<S>(space, source), Mask::<S>::splat(simd, true)),
        Blend::Xor => {
            let codes = pack::<S>(space, source);
            let alpha = (codes & ALPHA).max(stored & ALPHA);
            ((codes ^ stored) & !ALPHA | alpha, shows_in_xor(source))
        }
        Blend::Equations { color, alpha } => {
            let (mixed, shows) = mixed::<S>([color, alpha], space, source, stored);
            (pack::<S>(space, mixed), shows)
        }
    }
}

/// The target's new colour under the equations for colour and for alpha, and the lanes in which the
/// fragment shows.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn mixed<S: Isa>(
    [color, alpha]: [BlendEquation; 2],
    space: ColorSpace,
    source: Rgba<Floats<S>>,
    stored: Words<S>,
) -> (Rgba<Floats<S>>, Mask<S>) {
    let (mixed, shows) =
        blend::blend(color, alpha, &source, &load(space, unpack_codes::<S>(stored)));
    // Mixing two values from 0 to 1 can pass 1 by rounding, but never by half a code.
    if (Blend::Equations { color, alpha }) == Blend::OVER {
        return (mixed, shows);
    }
    (Vector::of(mixed).unit().extend(unit(mixed[3])), shows)
}

/// The codes for channels that are already clamped.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn pack<S: Isa>(space: ColorSpace, color: Rgba<Floats<S>>) -> Words<S> {
    pack_codes::<S>(store(space, color))
}

/// The whole parts of four codes, red in the lowest byte.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn pack_codes<S: Isa>([r, g, b, a]: Rgba<Floats<S>>) -> Words<S> {
    let [r, g, b, a]: [Ints<S>; 4] = [r.to_int(), g.to_int(), b.to_int(), a.to_int()];
    (r | g << 8 | b << 16 | a << 24).cast_unsigned()
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn unpack_codes<S: Isa>(stored: Words<S>) -> Rgba<Floats<S>> {
    [
        small_to_float::<S>(stored & 0xff),
        small_to_float::<S>(stored >> 8 & 0xff),
        small_to_float::<S>(stored >> 16 & 0xff),
        small_to_float::<S>(stored >> 24),
    ]
}
