//! A corner's colour, as an engine that holds it in 8 bits may have it.

use super::{
    interval::{Interval, Rgba},
    srgb::{decode, encode},
};
use crate::{
    check::oracle::Engine,
    draw::{Blend, BlendFactor, Color, ColorSpace, Space, State},
};

/// A value this near a code, in codes, may have been on either side of it.
const ON_A_CODE: f64 = 1e-3;

/// A vertex's colour, if it has one, times its item's.
pub(super) fn corner_color(
    vertex: Option<[f32; 4]>,
    item: Color,
    space: ColorSpace,
    state: &State,
    engine: &Engine,
) -> Rgba {
    let own = vertex.map_or([Interval::ONE; 4], |color| match state.space {
        Space::World if engine.eight_bit_vertex_colors => std::array::from_fn(|c| match space {
            ColorSpace::Gamma if c < 3 => either_code(decode(color[c].into())).through(encode),
            _ => either_code(color[c].into()),
        }),
        _ => color.map(Interval::from),
    });
    let color: Rgba = std::array::from_fn(|c| own[c] * f64::from(item.to_array()[c]));
    if state.space == Space::World || !engine.eight_bit_tints {
        return color;
    }
    let opacity = color[3].lo;
    let cut = Interval::point((opacity * 255.0 + ON_A_CODE).floor() / 255.0);
    let cut = if opacity < 1.0 {
        cut.including((opacity * 255.0 - ON_A_CODE).floor() / 255.0)
    } else {
        cut
    };
    let is_straight = state.premultiply
        || matches!(state.blend, Blend::Equations { color, .. } if color.source == BlendFactor::SourceAlpha);
    std::array::from_fn(|c| match c {
        3 => cut.at_least(0.0),
        _ if is_straight || opacity <= 0.0 => either_code(color[c].lo),
        _ => either_code(color[c].lo / opacity) * cut.at_least(0.0),
    })
}

/// The 8-bit codes on either side of a value, or the one that it is on.
fn either_code(value: f64) -> Interval {
    let code = value * 255.0;
    Interval::between((code + ON_A_CODE).floor(), (code - ON_A_CODE).ceil()) * (1.0 / 255.0)
}
