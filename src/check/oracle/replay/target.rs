//! The codes that a colour may be stored as, and blending with them.
//!
//! A [`ColorRange`] here holds the target's own codes: up to 31 or 63 for RGB565.

use super::{
    allowance::{Allowance, HALF_FLOAT, PRODUCT, SRGB_WHITE},
    interval::{Interval, Rgba},
    srgb::{self, CURVE, Curve},
};
use crate::{
    check::oracle::ColorRange,
    draw::{Blend, BlendEquation, BlendFactor, BlendOp, ColorSpace, DrawList},
};

/// An operand this near 0 or 1 makes a product that needs no rounding.
const WHOLE: f64 = 3e-5;

pub(super) struct Target {
    /// What it holds before anything is drawn.
    pub cleared: ColorRange,
    channels: [Channel; 4],
    has_alpha: bool,
    allowance: Allowance,
}

struct Channel {
    largest: u8,
    curve: Option<&'static Curve>,
    /// The value of each code.
    values: Vec<f64>,
}

/// The four inputs of one channel's blend equation.
#[derive(Clone, Copy)]
struct Operands {
    source: Interval,
    source_alpha: Interval,
    target: Interval,
    target_alpha: Interval,
}

impl Target {
    pub fn new(list: &DrawList, rgb565: bool, allowance: Allowance) -> Self {
        let space = list.target_space();
        let largest = if rgb565 { [31, 63, 31, 255] } else { [255; 4] };
        let channels = std::array::from_fn(|c| {
            let curve = (space == ColorSpace::Linear && c < 3).then(|| &*CURVE);
            let value = |code| match (f64::from(code) / f64::from(largest[c]), curve) {
                (share, None) => share,
                (_, Some(curve)) if !rgb565 => curve.decode(code),
                (share, Some(_)) => srgb::decode(share),
            };
            Channel { largest: largest[c], curve, values: (0..=largest[c]).map(value).collect() }
        });
        let cleared = ColorRange::only([0; 4]);
        let target = Self { cleared, channels, has_alpha: !rgb565, allowance };
        Self { cleared: target.background(list), ..target }
    }

    /// A backend may clear to the background's value, or to its 8-bit codes.
    fn background(&self, list: &DrawList) -> ColorRange {
        let (given, is_encoded) = (list.background(), list.target_space() != list.color_space());
        let exact =
            (if is_encoded { given.linear_to_srgb() } else { given }).premultiplied().to_array();
        let rounded = list.target_space().color(list.clear_codes()).to_array();
        self.store(&std::array::from_fn(|c| {
            Interval::from(exact[c]).including(rounded[c].into()).unit()
        }))
    }

    #[inline]
    pub fn store(&self, color: &Rgba) -> ColorRange {
        self.range(|c| self.channels[c].codes(color[c], self.allowance.store))
    }

    /// The values that a resolve may read from `stored`.
    pub fn value(&self, stored: ColorRange) -> Rgba {
        std::array::from_fn(|c| self.channels[c].load(stored.min[c], stored.max[c]))
    }

    /// The codes that the mean of several samples' values may be stored as. It may be taken in pairs,
    /// each of them rounded.
    pub fn resolve(&self, mean: &Rgba) -> ColorRange {
        let slack = self.allowance.store + PRODUCT;
        self.range(|c| self.channels[c].codes(mean[c].unit(), slack))
    }

    pub fn blend(&self, mode: Blend, source: &Rgba, stored: ColorRange) -> ColorRange {
        match mode {
            Blend::Replace => self.store(source),
            Blend::Xor => self.xor(self.store(source), stored),
            Blend::Equations { color, alpha } => {
                let load = |c: usize| self.channels[c].load(stored.min[c], stored.max[c]);
                let (source_alpha, target_alpha) = (self.blend_input(3, source[3]), load(3));
                // Even when it has been cut, alpha reaches an sRGB blend in half precision.
                let color_alpha = self.channels[0].blended(source_alpha);
                self.range(|c| {
                    let (equation, source, source_alpha) = match c {
                        3 => (alpha, source_alpha, source_alpha),
                        _ => (color, self.blend_input(c, source[c]), color_alpha),
                    };
                    let operands = Operands { source, source_alpha, target: load(c), target_alpha };
                    self.blend_channel(&self.channels[c], equation, operands)
                })
            }
        }
    }

    /// Whether a fragment leaves its id behind, if that is certain.
    pub fn shows(&self, mode: Blend, source: &Rgba, stored: ColorRange) -> Option<bool> {
        let load = |c: usize| self.channels[c].load(stored.min[c], stored.max[c]);
        let added = |c: usize| match mode {
            Blend::Replace => Interval::ONE,
            Blend::Equations { color, .. } if c < 3 => {
                let (source, source_alpha) = (source[c], source[3]);
                let operands =
                    Operands { source, source_alpha, target: load(c), target_alpha: load(3) };
                source.times_positive(operands.factor(color.source))
            }
            _ => source[c],
        };
        let total = added(0) + added(1) + added(2) + added(3);
        // In single precision, an alpha of 1 - t is 0 for any t within a few roundings of 1.
        let is_sure = total.lo > 1e-5;
        (is_sure || total.hi <= 0.0).then_some(is_sure)
    }

    /// A fragment's channel may be cut to the target's precision before it is blended.
    #[inline]
    fn blend_input(&self, c: usize, value: Interval) -> Interval {
        let channel = &self.channels[c];
        if self.allowance.blend == 0.0 {
            return channel.blended(value);
        }
        let (min, max) = channel.codes(value, self.allowance.store);
        channel.blended(value).hull(channel.load(min, max))
    }

    #[inline]
    fn blend_channel(
        &self,
        channel: &Channel,
        equation: BlendEquation,
        mut inputs: Operands,
    ) -> (u8, u8) {
        let (of_source, of_target) =
            (inputs.factor(equation.source), inputs.factor(equation.destination));
        let is_exact = (is_whole(of_source) || is_whole(inputs.source))
            && (is_whole(of_target) || is_whole(inputs.target));
        let mut slack = self.allowance.store;
        match channel.curve {
            None if !is_exact => slack += self.allowance.blend,
            // A code that is only decoded and encoded again comes back unchanged.
            Some(_)
                if !is_exact
                    || equation.source == BlendFactor::OneMinusDestinationColor
                    || of_source.hi * inputs.source.hi * of_target.hi > WHOLE =>
            {
                let Interval { lo, hi } = inputs.target;
                let above = if hi < 1.0 { srgb::decoding_error(hi) } else { SRGB_WHITE };
                inputs.target = Interval { lo: lo - srgb::decoding_error(lo), hi: hi + above };
            }
            _ => {}
        }
        // The result is linear in alpha, which is usually in both products. Taking alpha's two ends
        // in turn stops its uncertainty from counting twice.
        let at = |alpha: f64| {
            Operands { source_alpha: Interval::point(alpha), ..inputs }.combined(equation)
        };
        channel.codes(at(inputs.source_alpha.lo).hull(at(inputs.source_alpha.hi)).unit(), slack)
    }

    fn xor(&self, source: ColorRange, stored: ColorRange) -> ColorRange {
        self.range(|c| {
            if c == 3 {
                return (source.min[c].max(stored.min[c]), source.max[c].max(stored.max[c]));
            }
            if source.max[c] - source.min[c] > 16 || stored.max[c] - stored.min[c] > 16 {
                return (0, self.channels[c].largest);
            }
            (source.min[c]..=source.max[c])
                .flat_map(|a| (stored.min[c]..=stored.max[c]).map(move |b| a ^ b))
                .fold((u8::MAX, 0), |(min, max), code| (min.min(code), max.max(code)))
        })
    }

    #[inline]
    fn range(&self, codes: impl Fn(usize) -> (u8, u8)) -> ColorRange {
        let (r, g, b) = (codes(0), codes(1), codes(2));
        let a = if self.has_alpha { codes(3) } else { (255, 255) };
        ColorRange { min: [r.0, g.0, b.0, a.0], max: [r.1, g.1, b.1, a.1] }
    }
}

fn is_whole(value: Interval) -> bool {
    value.hi <= WHOLE || value.lo >= 1.0 - WHOLE
}

impl Channel {
    /// The least and the greatest code within `slack` codes of `value`, which lies in 0..=1.
    #[inline]
    fn codes(&self, value: Interval, slack: f64) -> (u8, u8) {
        let Interval { lo, hi } = match self.curve {
            Some(curve) => Interval { lo: curve.encode(value.lo), hi: curve.encode(value.hi) },
            None => value,
        };
        let (largest, steps) = (i32::from(self.largest), f64::from(self.largest));
        // A cast rounds down, so the least code is counted from the top.
        let min = largest - (steps - lo * steps + slack) as i32;
        (min.max(0) as u8, ((hi * steps + slack) as i32).min(largest) as u8)
    }

    /// `value` as an operand of this channel's blend, which for sRGB may be in half precision.
    #[inline]
    fn blended(&self, value: Interval) -> Interval {
        match self.curve {
            Some(_) if !is_whole(value) => value.blurred(HALF_FLOAT).unit(),
            _ => value,
        }
    }

    #[inline]
    fn load(&self, min: u8, max: u8) -> Interval {
        Interval { lo: self.values[usize::from(min)], hi: self.values[usize::from(max)] }
    }
}

impl Operands {
    #[inline]
    fn factor(&self, factor: BlendFactor) -> Interval {
        match factor {
            BlendFactor::Zero => Interval::ZERO,
            BlendFactor::One => Interval::ONE,
            // The constant may be cut to 8 bits too.
            BlendFactor::Half => Interval { lo: 127.0 / 255.0, hi: 128.0 / 255.0 },
            BlendFactor::SourceColor => self.source,
            BlendFactor::OneMinusSourceColor => self.source.complement(),
            BlendFactor::SourceAlpha => self.source_alpha,
            BlendFactor::OneMinusSourceAlpha => self.source_alpha.complement(),
            BlendFactor::DestinationColor => self.target,
            BlendFactor::OneMinusDestinationColor => self.target.complement(),
            BlendFactor::DestinationAlpha => self.target_alpha,
            BlendFactor::OneMinusDestinationAlpha => self.target_alpha.complement(),
        }
    }

    #[inline]
    fn combined(&self, equation: BlendEquation) -> Interval {
        let added = self.source.times_positive(self.factor(equation.source));
        let kept = self.target.times_positive(self.factor(equation.destination));
        match equation.op {
            BlendOp::Add => added + kept,
            BlendOp::Subtract => added - kept,
            BlendOp::ReverseSubtract => kept - added,
        }
    }
}
