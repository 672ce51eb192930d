//! The 16-bit depth buffer's two formats.
//!
//! Triangles interpolate a 27-bit nearness, which is linear on the screen. The buffer stores a
//! code that grows with distance.

use super::clip::NEARNESS_BITS;
use super::interpolate::{Plane, Slopes};
use super::number::between;
use super::options::Convention;
use crate::draw::{Projection, View};

/// What the buffer is cleared to.
pub(super) const FAR: u16 = u16::MAX;

const NEAREST: i32 = (1 << NEARNESS_BITS) - 1;
const DROPPED_BITS: u32 = NEARNESS_BITS - u16::BITS;
const MANTISSA_BITS: u32 = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum DepthFormat {
    /// Under perspective, nearness crowds toward 0, and its top 16 bits would make distant surfaces
    /// fight. A 4-bit exponent and a 12-bit mantissa resolve one part in 4,096 of any distance.
    #[default]
    Floating,
    /// Equal steps, as an orthographic view and the jet convention have.
    Even,
}

impl DepthFormat {
    pub(super) fn new(convention: Convention, view: &View) -> Self {
        match (convention, view.projection) {
            (Convention::Standard, Projection::Perspective { .. }) => Self::Floating,
            _ => Self::Even,
        }
    }

    /// From 0 (near) to 1 (far).
    #[cfg(feature = "hosted")]
    #[inline(always)]
    pub(super) fn to_float(self, code: u16) -> f32 {
        if self != Self::Floating {
            return f32::from(code) / f32::from(FAR);
        }
        // A code with an exponent is the top of an `f32` whose exponent has another bias.
        let rebiased = (u32::from(!code) << (23 - MANTISSA_BITS)) + ((126 + MANTISSA_BITS) << 23);
        let nearness =
            if !code >> MANTISSA_BITS == 0 { f32::from(!code) } else { f32::from_bits(rebiased) };
        1.0 - nearness / (1 << NEARNESS_BITS) as f32
    }

    /// How codes are made from nearnesses close to this one, which is in range.
    #[inline(always)]
    fn segment(self, nearness: i32) -> Segment {
        if self != Self::Floating {
            return Segment { base: 0, shift: DROPPED_BITS };
        }
        let exponent = (nearness as u32 | 1 << MANTISSA_BITS).ilog2() - MANTISSA_BITS;
        Segment { base: (exponent << MANTISSA_BITS) as u16, shift: exponent }
    }
}

/// A stretch of nearness over which codes are evenly spaced.
#[derive(Clone, Copy, PartialEq)]
struct Segment {
    base: u16,
    shift: u32,
}

impl Segment {
    #[inline(always)]
    fn code(self, nearness: i32, fraction_bits: u32) -> u16 {
        !self.base.wrapping_add((nearness >> (self.shift + fraction_bits)) as u16)
    }
}

/// The depth codes over one triangle.
pub(super) struct DepthPlane {
    format: DepthFormat,
    pub nearness: Plane,
    /// As many as the largest corner leaves room for, so that distant triangles lose no precision.
    fraction_bits: u32,
    segment: Option<Segment>,
}

impl DepthPlane {
    #[inline]
    pub(super) fn new(format: DepthFormat, slopes: &Slopes, [a, b, c]: [i32; 3]) -> Self {
        let (least, most) = (a.min(b).min(c), a.max(b).max(c));
        let fraction_bits = (most.max(-least) | 1 << 14).leading_zeros() - 2;
        // More than a plane's error over the largest triangle.
        let margin = 1 << 16 >> fraction_bits;
        let (least, most) = (least - margin, most + margin);
        let segment = format.segment(least);
        let holds_all = least >= 0 && most <= NEAREST && segment == format.segment(most);
        let nearness = slopes.plane([a << fraction_bits, b << fraction_bits, c << fraction_bits]);
        Self { format, nearness, fraction_bits, segment: holds_all.then_some(segment) }
    }

    /// The code for a value of `nearness`.
    #[inline(always)]
    pub(super) fn code(&self, nearness: i32) -> u16 {
        let nearness = between(nearness >> self.fraction_bits, 0, NEAREST);
        self.format.segment(nearness).code(nearness, 0)
    }

    /// The same by one shift, if one segment holds the whole triangle, as it nearly always does.
    #[inline(always)]
    pub(super) fn even_codes(&self) -> Option<impl Fn(i32) -> u16 + use<>> {
        let (segment, fraction_bits) = (self.segment?, self.fraction_bits);
        Some(move |nearness| segment.code(nearness, fraction_bits))
    }
}
