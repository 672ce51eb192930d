//! Combining a fragment with a stored pixel. The target has no alpha channel, so its alpha is 1.

use super::number::{Each, ONE, scale};
use super::options::{Convention, Field, Options};
use super::rgb565::{LEVELS, Rgba, Tone, code_of_unit, join, load, split, store};
use crate::draw::{Blend, BlendEquation, BlendFactor, BlendOp, Space, State};

const OVER: BlendEquation =
    BlendEquation::add(BlendFactor::SourceAlpha, BlendFactor::OneMinusSourceAlpha);
const PREMULTIPLIED_OVER: BlendEquation =
    BlendEquation::add(BlendFactor::One, BlendFactor::OneMinusSourceAlpha);
const ADD: BlendEquation = BlendEquation::add(BlendFactor::SourceAlpha, BlendFactor::One);
const PREMULTIPLIED_ADD: BlendEquation = BlendEquation::add(BlendFactor::One, BlendFactor::One);

/// Bayer's ordered dither, by y and then x.
const STIPPLE: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

/// The least 8-bit alpha that the screen door lets through at a pixel.
#[inline(always)]
pub(super) const fn stipple_threshold([x, y]: [i32; 2]) -> i32 {
    15 * (STIPPLE[(y & 3) as usize][(x & 3) as usize] as i32 + 1)
}

#[inline(always)]
pub(super) fn stipple_shows(alpha: i32, at: [i32; 2]) -> bool {
    alpha >= stipple_threshold(at)
}

/// The sum of two pixels, channel by channel and saturated.
#[inline(always)]
pub(super) fn saturating_sum(a: u16, b: u16) -> u16 {
    let (a, b) = (split(a), split(b));
    join([0, 1, 2].each(|c| (a[c] + b[c]).min(LEVELS[c])))
}

/// A state's blend, as the options have it drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mixer {
    Replace,
    Over {
        premultiplied: bool,
    },
    Equation(BlendEquation),
    Xor,
    ScreenDoor {
        premultiplied: bool,
    },
    /// Jet's sprites divide by 255, and are never stippled.
    JetSpriteOver {
        premultiplied: bool,
    },
    /// They add their whole colour at any alpha but 0.
    JetSpriteAdd {
        premultiplied: bool,
    },
}

/// What a fragment leaves at its pixel.
#[derive(Clone, Copy)]
pub(super) struct Mixed {
    pub pixel: u16,
    /// Whether it has some alpha or adds some colour, and so can be picked.
    pub shows: bool,
}

impl Mixer {
    /// A triangle's additive blend.
    pub(super) const ADD: Self = Self::Equation(ADD);

    pub(super) fn new(state: &State, options: &Options) -> Self {
        let jet_sprite = options.convention == Convention::Jet && state.space == Space::Screen;
        let color = match state.blend {
            Blend::Replace => return Self::Replace,
            Blend::Xor => return Self::Xor,
            Blend::Equations { color, .. } => color,
        };
        let premultiplied = color.source == BlendFactor::One;
        match color {
            OVER | PREMULTIPLIED_OVER if jet_sprite => Self::JetSpriteOver { premultiplied },
            OVER | PREMULTIPLIED_OVER if options.screen_door => Self::ScreenDoor { premultiplied },
            OVER | PREMULTIPLIED_OVER => Self::Over { premultiplied },
            ADD | PREMULTIPLIED_ADD if jet_sprite => Self::JetSpriteAdd { premultiplied },
            _ => Self::Equation(color),
        }
    }

    /// Whether a fragment with an alpha of 1 simply replaces the pixel.
    #[inline(always)]
    pub(super) fn covers(self) -> bool {
        !matches!(self, Self::Equation(_) | Self::Xor | Self::JetSpriteAdd { .. })
    }

    /// The least 8-bit alpha that changes any sampled pixel. The odd field's rows open last.
    #[inline(always)]
    pub(super) fn least_alpha(self, options: &Options) -> i32 {
        let odd = i32::from(options.field == Some(Field::Odd));
        match self {
            Self::Over { .. } => 1,
            Self::ScreenDoor { .. } => {
                stipple_threshold([odd & i32::from(!options.half_width), odd])
            }
            _ => 0,
        }
    }

    /// `source` is from 0 to 1. `None` where the stipple leaves a hole.
    pub(super) fn mix(
        self,
        (tone, solve): (Tone, Option<Solve>),
        source: Rgba,
        stored: u16,
        at: [i32; 2],
    ) -> Option<Mixed> {
        let [r, g, b, alpha] = source;
        let rgb = [r, g, b];
        let straight = |premultiplied: bool| match premultiplied && (4..ONE).contains(&alpha) {
            true => store(tone, rgb.each(|value| (value << 14) / (alpha >> 2))),
            false => store(tone, rgb),
        };
        let opaque = |pixel| Mixed { pixel, shows: true };
        Some(match self {
            Self::Replace => opaque(straight(false)),
            Self::Over { .. } if alpha == ONE => opaque(straight(false)),
            Self::Over { premultiplied } => {
                let added = if premultiplied { rgb } else { rgb.each(|value| scale(value, alpha)) };
                let target = load(tone, stored);
                let mixed = [0, 1, 2].each(|c| added[c] + scale(target[c], ONE - alpha));
                let shows = alpha | added[0] | added[1] | added[2] != 0;
                Mixed { pixel: store(tone, mixed), shows }
            }
            Self::Equation(equation) => solve?(equation, tone, source, stored),
            Self::Xor => Mixed { pixel: straight(false) ^ stored, shows: source != [0; 4] },
            Self::ScreenDoor { premultiplied } => {
                stipple_shows(code_of_unit(alpha), at).then(|| opaque(straight(premultiplied)))?
            }
            Self::JetSpriteOver { premultiplied } => {
                let code = code_of_unit(alpha);
                let (source, target) = (split(straight(premultiplied)), split(stored));
                let level = |c: usize| (source[c] * code + target[c] * (255 - code)) / 255;
                Mixed { pixel: join([0, 1, 2].each(level)), shows: code > 0 }
            }
            Self::JetSpriteAdd { premultiplied } => match code_of_unit(alpha) {
                0 => Mixed { pixel: stored, shows: false },
                _ => opaque(saturating_sum(straight(premultiplied), stored)),
            },
        })
    }
}

pub(super) type Solve = fn(BlendEquation, Tone, Rgba, u16) -> Mixed;

pub(super) fn solve(
    equation: BlendEquation,
    tone: Tone,
    [r, g, b, alpha]: Rgba,
    stored: u16,
) -> Mixed {
    let (source, target) = ([r, g, b], load(tone, stored));
    let weighted = |color: [i32; 3], factor| {
        let shares = match factor {
            BlendFactor::Zero | BlendFactor::OneMinusDestinationAlpha => return [0; 3],
            BlendFactor::One | BlendFactor::DestinationAlpha => return color,
            BlendFactor::Half => [ONE / 2; 3],
            BlendFactor::SourceColor => source,
            BlendFactor::OneMinusSourceColor => source.each(|value| ONE - value),
            BlendFactor::SourceAlpha => [alpha; 3],
            BlendFactor::OneMinusSourceAlpha => [ONE - alpha; 3],
            BlendFactor::DestinationColor => target,
            BlendFactor::OneMinusDestinationColor => target.each(|value| ONE - value),
        };
        [0, 1, 2].each(|c| scale(color[c], shares[c]))
    };
    let (added, kept) = (weighted(source, equation.source), weighted(target, equation.destination));
    let mixed = [0, 1, 2].each(|c| match equation.op {
        BlendOp::Add => added[c] + kept[c],
        BlendOp::Subtract => added[c] - kept[c],
        BlendOp::ReverseSubtract => kept[c] - added[c],
    });
    Mixed { pixel: store(tone, mixed), shows: alpha > 0 || added != [0; 3] }
}
