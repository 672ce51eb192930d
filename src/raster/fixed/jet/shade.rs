//! The colours along a row of one triangle. Each layer works through a stretch of fragments in a
//! loop of its own, so that any mix of them takes little code.

use super::super::number::{Each, Vector};
use super::super::rgb565::{LEVELS, join, split, unit_of_code};
use super::super::scan::Stretch;
use super::super::texture::Bitmap;
use super::UNIT;
use super::light::{Lit, Ramp};
use super::plane::{Gouraud, Plane, Slopes};
use crate::draw::{Filter, Wrap};

/// Something that is stepped along each row.
pub(super) trait Along {
    type Value;

    fn start(&mut self, stretch: &Stretch);

    /// This sample's value. It then moves on to the next.
    fn next(&mut self) -> Self::Value;
}

#[derive(Clone, Copy)]
#[repr(align(4))]
pub(super) struct Fragment {
    pub pixel: u16,
    pub alpha: u8,
    pub is_hole: bool,
}

/// One step of the work on a row's fragments.
pub(super) trait Layer {
    /// Changes the next fragments of a row, or with `new_row` the first of that one.
    fn apply(&mut self, new_row: Option<&Stretch>, fragments: &mut [Fragment]);
}

/// What becomes of alpha once the texture is in it.
pub(super) struct Cutoff {
    /// Less makes a hole. It is Q16.
    pub least: i32,
    /// What is left is brought within these.
    pub range: [u8; 2],
}

impl Layer for Cutoff {
    fn apply(&mut self, _: Option<&Stretch>, fragments: &mut [Fragment]) {
        for Fragment { alpha, is_hole, .. } in fragments {
            *is_hole |= unit_of_code(*alpha) < self.least;
            *alpha = self.range[0].max(*alpha).min(self.range[1]);
        }
    }
}

pub(super) struct Lighting<B> {
    pub ramp: Ramp,
    pub brightness: B,
}

impl<B: Along<Value = i32>> Layer for Lighting<B> {
    fn apply(&mut self, new_row: Option<&Stretch>, fragments: &mut [Fragment]) {
        new_row.into_iter().for_each(|stretch| self.brightness.start(stretch));
        for Fragment { pixel, .. } in fragments {
            *pixel = self.ramp.at(*pixel, self.brightness.next());
        }
    }
}

impl Along for Gouraud {
    type Value = i32;

    #[inline(always)]
    fn start(&mut self, stretch: &Stretch) {
        Gouraud::start(self, stretch);
    }

    #[inline(always)]
    fn next(&mut self) -> i32 {
        Gouraud::next(self)
    }
}

/// Q10 values that are even on the screen or, with `per_depth`, in the world.
pub(super) struct Attribute<const N: usize> {
    pub planes: [Plane; N],
    pub per_depth: Option<Plane>,
    /// The least and the greatest value at a corner of `planes`.
    pub range: [i32; 2],
}

impl<const N: usize> Attribute<N> {
    /// `per_depth` is each corner's 2^20 over its depth, or any multiple of those.
    #[inline]
    pub(super) fn new(
        slopes: &Slopes,
        mut corners: [[i32; N]; 3],
        per_depth: Option<[i32; 3]>,
    ) -> Self {
        for (corner, factor) in corners.iter_mut().zip(per_depth.into_iter().flatten()) {
            let limit = 1 << 28;
            *corner = corner.each(|value| {
                (i64::from(value) * i64::from(factor) / i64::from(UNIT)).clamp(-limit, limit) as i32
            });
        }
        let mut planes = [Plane::default(); N];
        for (i, plane) in planes.iter_mut().enumerate() {
            *plane = slopes.plane(corners.each(|corner| corner[i]));
        }
        let values = corners.as_flattened().iter();
        let range =
            values.fold([i32::MAX, i32::MIN], |[least, most], &it| [it.min(least), it.max(most)]);
        Self { planes, per_depth: per_depth.map(|corners| slopes.plane(corners)), range }
    }
}

impl<const N: usize> Along for Attribute<N> {
    type Value = [i32; N];

    #[inline(always)]
    fn start(&mut self, stretch: &Stretch) {
        for plane in &mut self.planes {
            plane.start(stretch);
        }
        if let Some(plane) = &mut self.per_depth {
            plane.start(stretch);
        }
    }

    #[inline(always)]
    fn next(&mut self) -> [i32; N] {
        let mut values = [0; N];
        for (value, plane) in values.iter_mut().zip(&mut self.planes) {
            *value = plane.next();
        }
        let Some(per_depth) = &mut self.per_depth else { return values };
        let divisor = per_depth.next().max(1);
        values.each(
            #[inline(always)]
            |value| match value.checked_mul(UNIT) {
                Some(product) => product / divisor,
                None => (i64::from(value) * i64::from(UNIT) / i64::from(divisor)) as i32,
            },
        )
    }
}

/// A brightness from a normal that is brought back to unit length at each pixel.
pub(super) struct Phong<'a> {
    pub normal: Attribute<3>,
    pub lit: Lit<'a>,
}

impl Along for Phong<'_> {
    type Value = i32;

    #[inline(always)]
    fn start(&mut self, stretch: &Stretch) {
        self.normal.start(stretch);
    }

    #[inline(always)]
    fn next(&mut self) -> i32 {
        let normal @ [x, y, z]: Vector =
            self.normal.next().each(|value| value.clamp(-16_383, 16_383));
        let length = root_near_unit((x * x + y * y + z * z) as u32) as i32;
        self.lit.brightness(normal.each(|value| value * UNIT / length))
    }
}

/// The square root, rounded down but at least 1. Newton's steps from a guess of 1,024 never fall
/// below it, and the second is nearly always right for a normal's squared length.
#[inline(always)]
fn root_near_unit(square: u32) -> u32 {
    let (square, mut root) = (square.max(1), (UNIT as u32 + (square >> 10)) / 2);
    loop {
        root = (root + square / root) / 2;
        if root < 1 << 16 && root * root <= square {
            return root;
        }
    }
}

/// Texels, which multiply the colour.
pub(super) struct Textured<'a> {
    pub uv: Attribute<2>,
    pub bitmap: Bitmap<'a>,
    /// Texels with less alpha are holes.
    pub least_alpha: i32,
}

impl Layer for Textured<'_> {
    fn apply(&mut self, new_row: Option<&Stretch>, fragments: &mut [Fragment]) {
        new_row.into_iter().for_each(|stretch| self.uv.start(stretch));
        for Fragment { pixel, alpha, is_hole } in fragments {
            let (texel, own) = self.next();
            *is_hole = i32::from(own) < self.least_alpha;
            *pixel = if *pixel == u16::MAX { texel } else { tinted(texel, *pixel) };
            if own < u8::MAX {
                *alpha = (u16::from(*alpha) * u16::from(own) / 255) as u8;
            }
        }
    }
}

impl Textured<'_> {
    #[inline(always)]
    fn next(&mut self) -> (u16, u8) {
        let ([mut u, mut v], Bitmap { storage, size, wrap, .. }) = (self.uv.next(), &self.bitmap);
        if (u | v) as u32 >= UNIT as u32 {
            (u, v) = (wrapped(u, wrap[0]), wrapped(v, wrap[1]));
        }
        let (u, v, width) = (u as u32, v as u32, size.width());
        match self.bitmap.mag_filter {
            Filter::Nearest => {
                storage.pixel((((v * size.height()) >> 10) * width + ((u * width) >> 10)) as usize)
            }
            Filter::Bilinear => filtered(&self.bitmap, u, v),
        }
    }
}

#[inline(always)]
fn wrapped(coordinate: i32, wrap: Wrap) -> i32 {
    match wrap {
        Wrap::Clamp => coordinate.clamp(0, UNIT - 1),
        Wrap::Mirror if coordinate & UNIT != 0 => !coordinate & (UNIT - 1),
        Wrap::Repeat | Wrap::Mirror => coordinate & (UNIT - 1),
    }
}

/// The coordinates run from the first texel's middle to the last one's, so nothing wraps.
#[inline(never)]
fn filtered(bitmap: &Bitmap<'_>, u: u32, v: u32) -> (u16, u8) {
    let (width, unit) = (bitmap.size.width(), UNIT as u32);
    let taps = |coordinate: u32, count: u32| {
        let (texel, share) = ((coordinate * (count - 1)) / unit, (coordinate * (count - 1)) % unit);
        [(texel, unit - share), ((texel + 1).min(count - 1), share)]
    };
    let mut sums = [0; 4];
    for (y, down) in taps(v, bitmap.size.height()) {
        for (x, across) in taps(u, width) {
            let (pixel, alpha) = bitmap.storage.pixel((y * width + x) as usize);
            let ([r, g, b], weight) = (split(pixel), (across * down) as i32);
            for (sum, value) in sums.iter_mut().zip([r, g, b, alpha.into()]) {
                *sum += value * weight;
            }
        }
    }
    let [r, g, b, alpha] = sums.each(|sum| sum >> 20);
    (join([r, g, b]), alpha as u8)
}

#[inline(never)]
fn tinted(texel: u16, tint: u16) -> u16 {
    let (texel, tint) = (split(texel), split(tint));
    join([0, 1, 2].each(|c| (texel[c] * tint[c] + LEVELS[c] / 2) / LEVELS[c]))
}
