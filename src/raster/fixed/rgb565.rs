//! Between Q16 working colours, 8-bit codes and stored pixels.

use super::number::{Each, ONE, clamp_unit};
use crate::draw::ColorSpace;

/// Red, green, blue and alpha in Q16, in the list's working space.
pub(super) type Rgba = [i32; 4];

/// The largest stored red, green and blue.
pub(super) const LEVELS: [i32; 3] = [31, 63, 31];

/// Red, green and blue codes from a stored pixel. Each channel's top bits are repeated below it,
/// so that white stays white.
///
/// ```
/// assert_eq!(refrast::raster::fixed::expand(0xf810), [255, 0, 132]);
/// ```
#[inline(always)]
pub const fn expand(pixel: u16) -> [u8; 3] {
    // Times 33/4 repeats five bits, and times 65/16 six.
    let (r, g, b) = (pixel >> 11, pixel >> 5 & 63, pixel & 31);
    [((r * 33) >> 2) as u8, ((g * 65) >> 4) as u8, ((b * 33) >> 2) as u8]
}

#[inline(always)]
pub(super) fn split(pixel: u16) -> [i32; 3] {
    [pixel >> 11, pixel >> 5 & 63, pixel & 31].each(i32::from)
}

/// Each channel must be within its [`LEVELS`].
#[inline(always)]
pub(super) fn join([r, g, b]: [i32; 3]) -> u16 {
    (r << 11 | g << 5 | b) as u16
}

/// The nearest pixel to 8-bit codes. It undoes [`expand`].
#[inline(always)]
pub(crate) fn from_codes([r, g, b]: [u8; 3]) -> u16 {
    // Equal to rounding code × 31 / 255 and code × 63 / 255, and within 16 bits.
    let five = |code: u8| (u16::from(code) * 249 + 1014) >> 11;
    five(r) << 11 | ((u16::from(g) * 253 + 505) >> 10) << 5 | five(b)
}

/// `code` / 255.
#[inline(always)]
pub(super) fn unit_of_code(code: u8) -> i32 {
    i32::from(code) * 257 + i32::from(code >> 7)
}

/// The nearest 8-bit code to a share, without any curve.
#[inline(always)]
pub(super) fn code_of_unit(value: i32) -> i32 {
    (clamp_unit(value) * 255 + ONE / 2) >> 16
}

/// The working value of a red, green or blue code.
#[inline(always)]
pub(super) fn decode(space: ColorSpace, code: u8) -> i32 {
    match space {
        ColorSpace::Gamma => unit_of_code(code),
        ColorSpace::Linear => i32::from(SRGB_TO_LINEAR[usize::from(code)]) + i32::from(code == 255),
    }
}

/// A colour space that can be encoded. Only linear colour's has a table, or links it.
#[derive(Clone, Copy, Default)]
pub(super) struct Tone(Option<&'static [u8; 2049]>);

impl Tone {
    pub(super) const GAMMA: Self = Self(None);
    pub(super) const LINEAR: Self = Self(Some(&LINEAR_TO_SRGB));

    #[inline(always)]
    pub(super) fn space(self) -> ColorSpace {
        if self.0.is_some() { ColorSpace::Linear } else { ColorSpace::Gamma }
    }

    /// In linear colour, the nearest sRGB codes to light, which is clamped first.
    #[inline(always)]
    pub(super) fn encode(self, rgb: [i32; 3]) -> Option<[u8; 3]> {
        self.0.map(|table| rgb.each(|value| table[(clamp_unit(value) + 16) as usize >> 5]))
    }
}

/// The nearest pixel to a working colour, which is clamped first.
#[inline]
pub(super) fn store(tone: Tone, rgb: [i32; 3]) -> u16 {
    match tone.encode(rgb) {
        Some(codes) => from_codes(codes),
        None => join([0, 1, 2].each(|c| (clamp_unit(rgb[c]) * LEVELS[c] + ONE / 2) >> 16)),
    }
}

/// The working colour of a pixel. [`store`] undoes it, so a blend that changes nothing never
/// drifts.
#[inline]
pub(super) fn load(tone: Tone, pixel: u16) -> [i32; 3] {
    expand(pixel).each(|code| decode(tone.space(), code))
}

/// Q16, with 1 held as 65,535.
static SRGB_TO_LINEAR: [u16; 256] = {
    let (mut table, mut code) = ([0; 256], 0);
    while code < table.len() {
        table[code] = (srgb_to_linear(code as f64 / 255.0) * 65_536.0 + 0.5) as u16;
        code += 1;
    }
    table
};

/// The nearest code to each multiple of 1/2,048. The darkest RGB565 step is 2.5 entries wide.
static LINEAR_TO_SRGB: [u8; 2049] = {
    let (mut table, mut index, mut code) = ([255; 2049], 0, 0);
    while code < 255 {
        let limit = srgb_to_linear((code as f64 + 0.5) / 255.0) * 2048.0;
        while (index as f64) < limit {
            table[index] = code;
            index += 1;
        }
        code += 1;
    }
    table
};

/// For the tables, at compile time, where there is no `pow`: x^2.4 is x^2 times its own fifth root.
const fn srgb_to_linear(value: f64) -> f64 {
    if value <= 0.04045 {
        return value / 12.92;
    }
    let base = (value + 0.055) / 1.055;
    let (square, mut root, mut steps) = (base * base, 1.0, 0);
    while steps < 16 {
        root = (4.0 * root + square / (root * root * root * root)) / 5.0;
        steps += 1;
    }
    square * root
}
