//! Neighbouring samples drawn together, under a mask, where the processor has vectors.
//!
//! Spans are a few pixels long, so this removes the branch on their length, which took most of the
//! time. The pixels are the same, and a core without vectors links none of it.

use super::number::between;
use super::rgb565::from_codes;
use super::scan::{Scan, Stretch};
use super::target::Target;

pub(super) const LANES: usize =
    if cfg!(any(target_feature = "sse2", target_feature = "neon")) { 8 } else { 1 };

/// All ones in the lanes that are drawn.
pub(super) type Mask = [i16; LANES];

/// For each count, that many lanes.
const MASKS: [Mask; LANES + 1] = {
    let (mut masks, mut place) = ([[0; LANES]; LANES + 1], 0);
    while place < (LANES + 1) * LANES {
        masks[place / LANES][place % LANES] = -((place % LANES < place / LANES) as i16);
        place += 1;
    }
    masks
};

/// Whether a triangle can be drawn so. Lanes may run past a span, but not past the buffers' end.
#[inline(always)]
pub(super) fn suit(scan: &Scan, target: &Target<'_>) -> bool {
    let last_row = (scan.bounds.bottom - 1).max(0) as usize * target.window.stride;
    LANES > 1 && last_row + scan.bounds.right as usize + LANES <= target.color.len()
}

/// Calls `draw` with each group of a row's samples: what is left of the row, the group's place in
/// the buffers, and its mask. An empty row is one group too, which saves a branch.
#[inline(always)]
pub(super) fn for_each_group(
    mut rest: Stretch,
    stride: usize,
    mut draw: impl FnMut(&Stretch, usize, Mask),
) {
    loop {
        let mask = MASKS[between(rest.end - rest.start, 0, LANES as i32) as usize];
        draw(&rest, rest.row as usize * stride + rest.start as usize, mask);
        rest.start += LANES as i32;
        if rest.start >= rest.end {
            break;
        }
    }
}

#[inline(always)]
pub(super) fn group<T>(buffer: &mut [T], place: usize) -> Option<&mut [T; LANES]> {
    buffer.get_mut(place..)?.first_chunk_mut()
}

#[inline(always)]
pub(super) fn select(mask: Mask, new: [u16; LANES], mut old: [u16; LANES]) -> [u16; LANES] {
    for lane in 0..LANES {
        old[lane] ^= (old[lane] ^ new[lane]) & mask[lane] as u16;
    }
    old
}

/// The nearest RGB565 values to some texels, and their alphas.
#[inline(always)]
pub(super) fn nearest_pixels(texels: &[[u8; 4]; LANES]) -> ([u16; LANES], [u16; LANES]) {
    let words = each_lane(|lane| u32::from_le_bytes(texels[lane]));
    let low = each_lane(|lane| words[lane] as u16);
    let high = each_lane(|lane| (words[lane] >> 16) as u16);
    let codes = |lane: usize| [low[lane] as u8, (low[lane] >> 8) as u8, high[lane] as u8];
    (each_lane(|lane| from_codes(codes(lane))), each_lane(|lane| high[lane] >> 8))
}

/// A function of each lane's number. Unlike `array::from_fn`, it is always inlined.
#[inline(always)]
pub(super) fn each_lane<T: Copy + Default>(f: impl Fn(usize) -> T) -> [T; LANES] {
    let mut values = [T::default(); LANES];
    for (lane, value) in values.iter_mut().enumerate() {
        *value = f(lane);
    }
    values
}
