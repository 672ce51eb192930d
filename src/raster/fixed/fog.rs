//! Fog at one fragment.

use super::number::{Each, ONE, clamp_unit, mul, quantise, saturate, sqrt_unit};
use super::rgb565::Rgba;
use super::transform::{Linear, distance_function};
use crate::draw::{self, DrawList, FogCurve, FogMode};

pub(super) struct Fog {
    /// The share of the way from the fog's start to its end, at a world point.
    pub share: Linear,
    /// A pointer, so that it is linked only with [`Fog::new`].
    apply: fn(&Self, i32, Rgba) -> Rgba,
    mode: FogMode,
    curve: FogCurve,
    color: [i32; 3],
    /// Where the window starts, and one over its width.
    window: Option<[i32; 2]>,
}

impl Fog {
    pub(super) fn new(fog: &draw::Fog, list: &DrawList) -> Self {
        let (start, end) = (f64::from(fog.start), f64::from(fog.end));
        let length = if start == end { f32::MIN_POSITIVE.into() } else { end - start };
        Self {
            share: (distance_function(list) - Linear::W * start) / length,
            apply: Self::fogged,
            mode: fog.mode,
            curve: fog.curve,
            color: [fog.color.r, fog.color.g, fog.color.b].each(|value| quantise(value, 16)),
            window: fog
                .window
                .map(|[from, to]| [from, 1.0 / (to - from)].each(|v| quantise(v, 16))),
        }
    }

    /// `share` is Q16, from 0 to 1.
    #[inline]
    pub(super) fn apply(&self, share: i32, color: Rgba) -> Rgba {
        (self.apply)(self, share, color)
    }

    fn fogged(&self, share: i32, [r, g, b, alpha]: Rgba) -> Rgba {
        let amount = match self.curve {
            FogCurve::Linear => share,
            FogCurve::Smooth => smooth_step(share),
            FogCurve::OutCircle => sqrt_unit(mul(share, 2 * ONE - share)),
            FogCurve::InCircle => ONE - sqrt_unit(mul(ONE - share, ONE + share)),
        };
        let amount = self.window.map_or(amount, |[from, per_width]| {
            smooth_step(clamp_unit(mul(amount - from, per_width)))
        });
        let tinted = |own: i32, tint: i32| {
            let channel = |value: i32, c: usize| {
                saturate(i64::from(mul(value, own)) + i64::from(mul(self.color[c], tint)))
            };
            [channel(r, 0), channel(g, 1), channel(b, 2), alpha]
        };
        match self.mode {
            FogMode::Mix => tinted(ONE - amount, amount),
            FogMode::Add => tinted(ONE, amount),
            FogMode::Subtract => tinted(ONE, -amount),
            FogMode::Fade => [r, g, b, alpha.min(ONE - amount)],
        }
    }
}

fn smooth_step(share: i32) -> i32 {
    mul(mul(share, share), 3 * ONE - 2 * share)
}
