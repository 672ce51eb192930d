//! The sRGB curve, from tables.

use std::sync::LazyLock;

use super::allowance::SRGB_DECODE;

/// With this many straight pieces, the encoding is within 0.005 of a code.
const PIECES: usize = 4096;

pub(super) struct Curve {
    decoded: [f64; 256],
    encoded: Vec<f64>,
}

pub(super) static CURVE: LazyLock<Curve> = LazyLock::new(|| Curve {
    decoded: std::array::from_fn(|code| decode(code as f64 / 255.0)),
    encoded: (0..PIECES + 2).map(|piece| encode(piece as f64 / PIECES as f64)).collect(),
});

impl Curve {
    #[inline]
    pub fn decode(&self, code: u8) -> f64 {
        self.decoded[usize::from(code)]
    }

    /// `linear` is from 0 to 1, and so is the result.
    #[inline]
    pub fn encode(&self, linear: f64) -> f64 {
        let place = linear * PIECES as f64;
        let piece = (place as usize).min(PIECES);
        let (from, to) = (self.encoded[piece], self.encoded[piece + 1]);
        from + (to - from) * (place - piece as f64)
    }
}

/// How far a backend's decoding may be from `linear`, which is a decoded code or a weighted mean of
/// several. The bound is concave and lies above the curve's slope, so it holds for means too.
pub(super) fn decoding_error(linear: f64) -> f64 {
    if linear <= 0.0 || linear >= 1.0 {
        return 0.0;
    }
    SRGB_DECODE * code_step(linear)
}

/// The most that one code is worth near `linear`.
pub(super) fn code_step(linear: f64) -> f64 {
    (0.08 + 2.2 * linear.abs().sqrt()) * (1.0 / 255.0)
}

pub(super) fn decode(value: f64) -> f64 {
    if value <= 0.04045 { value / 12.92 } else { libm::pow((value + 0.055) / 1.055, 2.4) }
}

pub(super) fn encode(linear: f64) -> f64 {
    if linear <= 0.003_130_8 {
        linear * 12.92
    } else {
        1.055 * libm::pow(linear, 1.0 / 2.4) - 0.055
    }
}
