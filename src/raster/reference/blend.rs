//! Combining a fragment with the target, and a pixel's samples with each other.

use core::cmp::Reverse;

use crate::draw::{Blend, ColorSpace, TriangleId};
use crate::raster::frame::Pixel;
use crate::raster::shading::blend::{self, shows_in_xor};
use crate::raster::shading::channel::{self, codes, load};
use crate::raster::shading::number::unit;

/// The target's new codes, and whether the fragment shows.
pub(super) fn blend(
    mode: Blend,
    space: ColorSpace,
    source: [f32; 4],
    stored: [u8; 4],
) -> ([u8; 4], bool) {
    match mode {
        Blend::Replace => (codes(space, source), true),
        Blend::Xor => {
            let [r, g, b, a] = codes(space, source);
            ([r ^ stored[0], g ^ stored[1], b ^ stored[2], a.max(stored[3])], shows_in_xor(source))
        }
        Blend::Equations { color, alpha } => {
            let target = load(space, stored.map(f32::from));
            let (mixed, shows) = blend::blend(color, alpha, &source, &target);
            (codes(space, mixed.map(unit)), shows)
        }
    }
}

/// The mean colour, with the id and depth of the first sample of the triangle that holds most.
pub(super) fn resolve(space: ColorSpace, samples: [Pixel; 4]) -> Pixel {
    let votes =
        |id| samples.iter().filter(|other| other.id == id && id != TriangleId::NONE).count();
    let chosen = samples.iter().min_by_key(|sample| Reverse(votes(sample.id)));
    let color = channel::resolve(space, &samples.map(|sample| sample.color.map(f32::from)));
    Pixel { color: color.map(|code| code as u8), ..*chosen.unwrap_or(&samples[0]) }
}
