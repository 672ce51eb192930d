//! The colours along a row of one triangle. The common cases each have a type, and so a loop of
//! their own.

use super::super::fog::Fog;
use super::super::fragment::Pass;
use super::super::number::{Each, ONE, Vector};
use super::super::rgb565::{LEVELS, code_of_unit, join, load, split, store, unit_of_code};
use super::super::scan::Stretch;
use super::super::texture::Bitmap;
use super::UNIT;
use super::light::{Lit, Ramp};
use super::plane::{Gouraud, Plane, Slopes};
use crate::draw::{ColorSpace, Filter, Wrap};

/// Something that is stepped along each row.
pub(super) trait Along {
    type Value;

    fn start(&mut self, stretch: &Stretch);

    /// This sample's value. It then moves on to the next.
    fn next(&mut self) -> Self::Value;
}

/// A stored colour and an 8-bit alpha, or `None` for a hole.
pub(super) type Fragment = Option<(u16, u8)>;

/// The same everywhere.
pub(super) struct Even(pub u16, pub u8);

impl Along for Even {
    type Value = Fragment;

    #[inline(always)]
    fn start(&mut self, _: &Stretch) {}

    #[inline(always)]
    fn next(&mut self) -> Fragment {
        Some((self.0, self.1))
    }
}

/// One colour under a brightness that varies.
pub(super) struct Ramped<B> {
    pub pixel: u16,
    pub alpha: u8,
    pub ramp: Ramp,
    pub brightness: B,
}

impl<B: Along<Value = i32>> Along for Ramped<B> {
    type Value = Fragment;

    #[inline(always)]
    fn start(&mut self, stretch: &Stretch) {
        self.brightness.start(stretch);
    }

    #[inline(always)]
    fn next(&mut self) -> Fragment {
        Some((self.ramp.at(self.pixel, self.brightness.next()), self.alpha))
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

/// Texels, as they are.
pub(super) struct Textured<'a> {
    pub uv: Attribute<2>,
    pub bitmap: Bitmap<'a>,
    /// Texels with less alpha are holes.
    pub least_alpha: i32,
}

impl Along for Textured<'_> {
    type Value = Fragment;

    #[inline(always)]
    fn start(&mut self, stretch: &Stretch) {
        self.uv.start(stretch);
    }

    #[inline(always)]
    fn next(&mut self) -> Fragment {
        let ([mut u, mut v], Bitmap { storage, size, wrap, .. }) = (self.uv.next(), &self.bitmap);
        if (u | v) as u32 >= UNIT as u32 {
            (u, v) = (wrapped(u, wrap[0]), wrapped(v, wrap[1]));
        }
        let (u, v, width) = (u as u32, v as u32, size.width());
        let texel = match self.bitmap.mag_filter {
            Filter::Nearest => {
                storage.pixel((((v * size.height()) >> 10) * width + ((u * width) >> 10)) as usize)
            }
            Filter::Bilinear => filtered(&self.bitmap, u, v),
        };
        (i32::from(texel.1) >= self.least_alpha).then_some(texel)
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

pub(super) enum Brightness<'a> {
    Unlit,
    Flat(i32),
    Gouraud(Gouraud),
    Phong(Phong<'a>),
}

/// Any state, with those that Jet does not have.
pub(super) struct Whole<'a> {
    pub pass: Pass<'a>,
    pub pixel: u16,
    pub alpha: u8,
    pub opaque: bool,
    /// Q16 red, green, blue and alpha, in place of those two.
    pub colors: Option<Attribute<4>>,
    pub texture: Option<Textured<'a>>,
    pub ramp: Ramp,
    pub brightness: Brightness<'a>,
    /// With the depth that it goes by.
    pub fog: Option<(&'a Fog, Plane)>,
}

impl Along for Whole<'_> {
    type Value = Fragment;

    fn start(&mut self, stretch: &Stretch) {
        self.colors.iter_mut().for_each(|colors| colors.start(stretch));
        self.texture.iter_mut().for_each(|texture| texture.start(stretch));
        self.fog.iter_mut().for_each(|(_, depth)| depth.start(stretch));
        match &mut self.brightness {
            Brightness::Gouraud(gouraud) => gouraud.start(stretch),
            Brightness::Phong(phong) => phong.start(stretch),
            Brightness::Unlit | Brightness::Flat(_) => {}
        }
    }

    #[inline]
    fn next(&mut self) -> Fragment {
        let Pass { stage, material, .. } = self.pass;
        // Everything is stepped before a hole can end the work.
        let brightness = match &mut self.brightness {
            Brightness::Unlit => None,
            Brightness::Flat(brightness) => Some(*brightness),
            Brightness::Gouraud(gouraud) => Some(gouraud.next()),
            Brightness::Phong(phong) => Some(phong.next()),
        };
        let fog = self.fog.as_mut().map(|(fog, depth)| (*fog, depth.next()));
        let (mut pixel, mut alpha) = match self.colors.as_mut().map(Attribute::next) {
            Some([r, g, b, alpha]) => (store(ColorSpace::Gamma, [r, g, b]), code_of_unit(alpha)),
            None => (self.pixel, self.alpha.into()),
        };
        if let Some(texture) = &mut self.texture {
            let (texel, texel_alpha) = texture.next()?;
            pixel = if pixel == u16::MAX { texel } else { tinted(texel, pixel) };
            alpha = alpha * i32::from(texel_alpha) / 255;
        }
        if unit_of_code(alpha as u8) < material.alpha_cutoff {
            return None;
        }
        if self.opaque {
            alpha = 255;
        }
        if let Some(brightness) = brightness {
            pixel = self.ramp.at(pixel, brightness);
        }
        match fog {
            Some((_, depth)) if stage.jet.fog_only_fades => {
                alpha = alpha.min(stage.jet.alpha_through_fog(depth));
            }
            Some((fog, depth)) => {
                let ([r, g, b], share) =
                    (load(ColorSpace::Gamma, pixel), stage.jet.fog_share(depth, ONE));
                let [r, g, b, faded] = fog.apply(share, [r, g, b, unit_of_code(alpha as u8)]);
                (pixel, alpha) = (store(ColorSpace::Gamma, [r, g, b]), code_of_unit(faded));
            }
            None => {}
        }
        Some((pixel, alpha as u8))
    }
}

fn tinted(texel: u16, tint: u16) -> u16 {
    let (texel, tint) = (split(texel), split(tint));
    join([0, 1, 2].each(|c| (texel[c] * tint[c] + LEVELS[c] / 2) / LEVELS[c]))
}
