//! From a shaded colour to what the target holds.

use super::channel::{encode, fourth_roots};
use super::number::{Real, Rgba, Vector, unit};
use crate::draw::{BlendEquation, BlendFactor, BlendOp, DrawList, State};

/// The last steps before blending.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::raster) struct Source {
    encodes: bool,
    premultiplies: bool,
}

impl Source {
    pub fn new(list: &DrawList, state: &State) -> Self {
        let encodes = list.target_space() != list.color_space();
        Self { encodes, premultiplies: state.premultiply }
    }

    /// What is blended for a shaded colour: from 0 to 1, in the target's space.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn color<R: Real>(self, shaded: Rgba<R>) -> Rgba<R> {
        let mut rgb = Vector::of(shaded);
        if self.encodes {
            rgb = encode(rgb.unit(), fourth_roots(rgb.unit())).times(1.0 / 255.0);
        }
        if self.premultiplies {
            rgb = rgb.scaled(shaded[3]);
        }
        rgb.unit().extend(unit(shaded[3]))
    }
}

/// The blended colour, not yet clamped, and whether the fragment shows: it has some alpha, or adds
/// some colour.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::raster) fn blend<R: Real>(
    color: BlendEquation,
    alpha: BlendEquation,
    source: &Rgba<R>,
    target: &Rgba<R>,
) -> (Rgba<R>, R::Mask) {
    let mut shows = source[3].above(0.0);
    let r = combine(color, source, target, 0, &mut shows);
    let g = combine(color, source, target, 1, &mut shows);
    let b = combine(color, source, target, 2, &mut shows);
    ([r, g, b, combine(alpha, source, target, 3, &mut shows)], shows)
}

/// Whether a fragment shows under exclusive or.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::raster) fn shows_in_xor<R: Real>([r, g, b, a]: Rgba<R>) -> R::Mask {
    (r + g + b + a).above(0.0)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn combine<R: Real>(
    equation: BlendEquation,
    source: &Rgba<R>,
    target: &Rgba<R>,
    channel: usize,
    shows: &mut R::Mask,
) -> R {
    let added = source[channel] * factor(equation.source, source, target, channel);
    let kept = target[channel] * factor(equation.destination, source, target, channel);
    // Scaled by its alpha, a fragment adds nothing unless that alpha already makes it show.
    if equation.source != BlendFactor::SourceAlpha && channel < 3 {
        *shows = *shows | added.above(0.0);
    }
    match equation.op {
        BlendOp::Add => added + kept,
        BlendOp::Subtract => added - kept,
        BlendOp::ReverseSubtract => kept - added,
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn factor<R: Real>(factor: BlendFactor, source: &Rgba<R>, target: &Rgba<R>, channel: usize) -> R {
    match factor {
        BlendFactor::Zero => source[3].constant(0.0),
        BlendFactor::One => source[3].constant(1.0),
        BlendFactor::Half => source[3].constant(0.5),
        BlendFactor::SourceColor => source[channel],
        BlendFactor::OneMinusSourceColor => source[channel].complement(),
        BlendFactor::SourceAlpha => source[3],
        BlendFactor::OneMinusSourceAlpha => source[3].complement(),
        BlendFactor::DestinationColor => target[channel],
        BlendFactor::OneMinusDestinationColor => target[channel].complement(),
        BlendFactor::DestinationAlpha => target[3],
        BlendFactor::OneMinusDestinationAlpha => target[3].complement(),
    }
}
