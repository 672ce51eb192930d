//! How a target's codes appear in the image that is judged.

use super::{ColorRange, Profile, Rules, Verdict};
use crate::{
    draw::{Color, ColorSpace, DrawList},
    format::framebuffer::{pack_rgb565, unpack_rgb565},
    raster::{Frame, fixed::Field},
};

#[derive(Clone, Copy)]
pub(crate) struct Picture {
    pub space: ColorSpace,
    pub rgb565: bool,
    /// Whether alpha is ignored.
    pub is_opaque: bool,
    is_straight: bool,
    half_width: bool,
    field: Option<Field>,
}

impl Picture {
    pub fn new(list: &DrawList, profile: &Profile) -> Self {
        let is_fixed = match profile.rules {
            Rules::Exact => profile.fixed.is_some(),
            rules => rules == Rules::Jet,
        };
        let rgb565 = profile.rgb565 || is_fixed;
        let is_opaque = rgb565 || list.is_opaque();
        Self {
            space: list.target_space(),
            rgb565,
            is_opaque,
            is_straight: !is_opaque && !profile.premultiplied,
            half_width: profile.half_width,
            field: profile.field,
        }
    }

    pub fn is_checked(&self, x: u16, y: u16) -> bool {
        let is_odd = |place: u16| place % 2 == 1;
        !(self.half_width && is_odd(x))
            && self.field.is_none_or(|field| (field == Field::Odd) == is_odd(y))
    }

    /// An image's pixel without the bits that do not count.
    #[inline]
    pub fn seen(&self, color @ [r, g, b, _]: [u8; 4]) -> [u8; 4] {
        match (self.rgb565, self.is_opaque) {
            (true, _) => unpack_rgb565(pack_rgb565(color)),
            (false, true) => [r, g, b, u8::MAX],
            (false, false) => color,
        }
    }

    /// A pixel of one of our own frames, as the image would hold it.
    #[inline]
    pub fn of_frame(&self, frame: &Frame, x: u16, y: u16) -> [u8; 4] {
        let codes = frame.get(x.into(), y.into()).color;
        if self.is_straight { self.straight(codes) } else { self.seen(codes) }
    }

    /// Turns ranges of the target's codes into `shown`, and says whether one is too wide.
    #[inline]
    pub fn show(&self, stored: &[ColorRange], shown: &mut Vec<ColorRange>) -> bool {
        let mut is_weak = false;
        shown.clear();
        for range in stored {
            let range = ColorRange { min: self.widened(range.min), max: self.widened(range.max) };
            // One step of 5 bits is 8 codes or 9, so that two steps must not count as too wide.
            is_weak |= range.width() > Verdict::WEAK_RANGE + u8::from(self.rgb565);
            match self.is_straight {
                true => self.show_straight(range, shown),
                false => shown.push(range),
            }
        }
        is_weak
    }

    #[inline]
    fn widened(&self, codes @ [r, g, b, _]: [u8; 4]) -> [u8; 4] {
        self.seen(if self.rgb565 { [r << 3, g << 2, b << 3, 0] } else { codes })
    }

    fn show_straight(&self, ColorRange { min, max }: ColorRange, shown: &mut Vec<ColorRange>) {
        let with_alpha = |[r, g, b, _]: [u8; 4], alpha| [r, g, b, alpha];
        if min[3] == 0 {
            // There is nothing to divide by. A writer keeps such a pixel's colour or drops it.
            shown.push(ColorRange { min: with_alpha(min, 0), max: with_alpha(max, 0) });
            shown.push(ColorRange::only([0; 4]));
        }
        if max[3] > 0 {
            let least_alpha = min[3].max(1);
            let rounding = u8::from(least_alpha < u8::MAX);
            let least = self.straight(with_alpha(min, max[3])).map(|c| c.saturating_sub(rounding));
            let most =
                self.straight(with_alpha(max, least_alpha)).map(|c| c.saturating_add(rounding));
            shown.push(ColorRange {
                min: with_alpha(least, least_alpha),
                max: with_alpha(most, max[3]),
            });
        }
    }

    pub fn straight(&self, codes: [u8; 4]) -> [u8; 4] {
        if matches!(codes[3], 0 | u8::MAX) {
            return codes;
        }
        let Color { r, g, b, a } = self.space.color(codes);
        self.space.codes(Color::new(r / a, g / a, b / a, a))
    }
}
