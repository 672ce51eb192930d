//! The colours along a row, a group of lanes at a time. They equal those of `shade`.

use super::super::lanes::{LANES, Mask, each_lane, nearest_pixels};
use super::super::number::{Each, between};
use super::super::scan::Stretch;
use super::super::texture::{Bitmap, Storage};
use super::UNIT;
use super::light::{Lit, Ramp};
use super::plane::PlaneLanes;
use super::shade::{Along, Phong, Textured};
use super::turn::float_dot;
use crate::draw::{Facing, Filter, Size, Wrap};

pub(super) type Pixels = [u16; LANES];

#[derive(Clone, Copy)]
pub(super) struct Group {
    pub pixels: Pixels,
    /// Unless all are opaque, each texel's alpha, and the lanes that are no holes.
    pub texels: Option<([u16; LANES], Mask)>,
}

impl Along for Pixels {
    type Value = Group;

    #[inline(always)]
    fn start(&mut self, _: &Stretch) {}

    #[inline(always)]
    fn next(&mut self) -> Group {
        Group { pixels: *self, texels: None }
    }
}

/// Colours under a brightness.
pub(super) struct Smooth<S, B> {
    pub colors: S,
    pub ramp: Ramp,
    pub brightness: B,
}

impl<S: Along<Value = Group>, B: Along<Value = [i16; LANES]>> Along for Smooth<S, B> {
    type Value = Group;

    #[inline(always)]
    fn start(&mut self, stretch: &Stretch) {
        self.colors.start(stretch);
        self.brightness.start(stretch);
    }

    #[inline(always)]
    fn next(&mut self) -> Group {
        let group = self.colors.next();
        Group { pixels: self.ramp.at_lanes(group.pixels, self.brightness.next()), ..group }
    }
}

/// A Phong brightness. Its whole numbers stay below 2^24, so single precision holds them exactly.
pub(super) struct PhongLanes<'a> {
    normal: [PlaneLanes; 3],
    lit: Lit<'a>,
}

impl<'a> PhongLanes<'a> {
    #[inline(always)]
    pub(super) fn new(Phong { normal, lit }: &Phong<'a>) -> Option<Self> {
        let suits = normal.per_depth.is_none()
            && normal.range.iter().all(|value| value.abs() < 2 * UNIT)
            && matches!(lit.finish.facing, Facing::Seen | Facing::Normal);
        suits.then(|| Self { normal: normal.planes.each(PlaneLanes::new), lit: *lit })
    }
}

impl Along for PhongLanes<'_> {
    type Value = [i16; LANES];

    #[inline(always)]
    fn start(&mut self, stretch: &Stretch) {
        self.normal.iter_mut().for_each(|plane| plane.start(stretch));
    }

    #[inline(always)]
    fn next(&mut self) -> [i16; LANES] {
        let [x, y, z] = &mut self.normal;
        let (x, y, z) = (x.next_signed(), y.next_signed(), z.next_signed());
        let [facing, toward] = shares([&x, &y, &z], self.lit.to_light);
        each_lane(|lane| self.lit.of_shares(facing[lane] as u16, toward[lane] as u16) as i16)
    }
}

/// Each normal's shares toward the light and toward the camera.
#[inline(never)]
fn shares([x, y, z]: [&[i32; LANES]; 3], to_light: [i32; 3]) -> [[i32; LANES]; 2] {
    let (to_light, mut shares) = (to_light.each(|it| it as f32), [[0; LANES]; 2]);
    for lane in 0..LANES {
        let normal = [x[lane], y[lane], z[lane]].each(|value| value as f32);
        let length = whole_root(float_dot(normal, normal));
        let normal = normal.each(|it| floor(it.abs() * UNIT as f32 / length).copysign(it));
        shares[0][lane] = whole(within(float_dot(normal, to_light), 0.0, 1_048_575.0)) >> 12;
        shares[1][lane] = whole(within(-normal[2], 0.0, 1023.0)) >> 2;
    }
    shares
}

/// Nearest texels.
pub(super) struct Texels<'a> {
    uv: [PlaneLanes; 2],
    per_depth: Option<PlaneLanes>,
    /// What is kept of each coordinate before it is clamped.
    kept_bits: [i32; 2],
    bitmap: Bitmap<'a>,
    least_alpha: i16,
}

impl<'a> Texels<'a> {
    /// `None` where the texture or its coordinates need more than lanes do.
    #[inline(always)]
    pub(super) fn new(&Textured { ref uv, bitmap, least_alpha }: &Textured<'a>) -> Option<Self> {
        let limit = if uv.per_depth.is_some() { 1 << 13 } else { 1 << 28 };
        let suits = bitmap.mag_filter == Filter::Nearest
            && !bitmap.wrap.contains(&Wrap::Mirror)
            && uv.range[0] >= 0
            && uv.range[1] < limit;
        suits.then(|| Self {
            uv: uv.planes.each(PlaneLanes::new),
            per_depth: uv.per_depth.map(PlaneLanes::new),
            kept_bits: bitmap.wrap.each(|wrap| if wrap == Wrap::Repeat { UNIT - 1 } else { -1 }),
            bitmap,
            least_alpha: least_alpha as i16,
        })
    }
}

impl Along for Texels<'_> {
    type Value = Group;

    #[inline(always)]
    fn start(&mut self, stretch: &Stretch) {
        self.uv[0].start(stretch);
        self.uv[1].start(stretch);
        if let Some(per_depth) = &mut self.per_depth {
            per_depth.start(stretch);
        }
    }

    #[inline(always)]
    fn next(&mut self) -> Group {
        let (mut u, mut v) = (self.uv[0].next(), self.uv[1].next());
        if let Some(per_depth) = &mut self.per_depth {
            let divisors = per_depth.next();
            u = each_lane(|lane| quotient(u[lane], divisors[lane]));
            v = each_lane(|lane| quotient(v[lane], divisors[lane]));
        }
        let places = places(&u, &v, self.kept_bits, self.bitmap.size);
        let (pixels, alphas) = match &self.bitmap.storage {
            Storage::Rgba8(texels) => wide_texels(texels, &places),
            storage => packed_texels(storage, &places),
        };
        let opaque =
            alphas.iter().fold(255, |all, alpha| all & alpha) == 255 && self.least_alpha <= 255;
        let kept = || alphas.each(|alpha| -i16::from(alpha as i16 >= self.least_alpha));
        Group { pixels, texels: (!opaque).then(|| (alphas, kept())) }
    }
}

// These are not inlined, since the compiler makes vectors of what ends in memory.

#[inline(never)]
fn places(u: &[i32; LANES], v: &[i32; LANES], kept_bits: [i32; 2], size: Size) -> [u32; LANES] {
    let texel = |coordinate: i32, count: u16| {
        let narrow = between(coordinate, -0x8000, 0x7fff) as i16;
        let share = (between(narrow, 0, UNIT as i16 - 1) as u16) << 6;
        u32::from(((u32::from(share) * u32::from(count)) >> 16) as u16)
    };
    let (width, height) = (size.width() as u16, size.height() as u16);
    each_lane(|lane| {
        texel(v[lane] & kept_bits[1], height) * u32::from(width)
            + texel(u[lane] & kept_bits[0], width)
    })
}

#[inline(never)]
fn wide_texels(texels: &[[u8; 4]], places: &[u32; LANES]) -> (Pixels, [u16; LANES]) {
    nearest_pixels(&each_lane(|lane| texels[places[lane] as usize]))
}

#[inline(never)]
fn packed_texels(storage: &Storage<'_>, places: &[u32; LANES]) -> (Pixels, [u16; LANES]) {
    let texels = places.each(|place| storage.pixel(place as usize));
    (texels.each(|texel| texel.0), texels.each(|texel| texel.1.into()))
}

// Vectors divide no integers, and a cast would check each lane's range.

/// Added to a smaller number that is not negative, it leaves the nearest whole one in the low bits.
const WHOLE: f32 = (1 << 23) as f32;

#[inline(always)]
fn whole(value: f32) -> i32 {
    (value + WHOLE).to_bits().wrapping_sub(WHOLE.to_bits()) as i32
}

#[inline(always)]
fn floor(value: f32) -> f32 {
    let nearest = value + WHOLE - WHOLE;
    nearest - if nearest > value { 1.0 } else { 0.0 }
}

#[inline(always)]
fn within(value: f32, least: f32, most: f32) -> f32 {
    let value = if value > least { value } else { least };
    if value < most { value } else { most }
}

/// `value` times 1,024 over `divisor`, rounded down. It is exact for a value from 0 to 2^13: the
/// true quotient is then more than a rounding short of the next.
#[inline(always)]
fn quotient(value: i32, divisor: i32) -> i32 {
    whole(floor(value as f32 * UNIT as f32 / within(divisor as f32, 1.0, f32::MAX)))
}

/// The square root of a whole number below 2^24, rounded down but at least 1.
#[inline(always)]
fn whole_root(square: f32) -> f32 {
    let square = within(square, 1.0, 2.0 * WHOLE);
    // Halving the exponent is within 7%, and two of Newton's steps within one part in 500,000.
    let guess = f32::from_bits((square.to_bits() >> 1) + (1.0_f32.to_bits() >> 1));
    let step = |root: f32| (root + square / root) * 0.5;
    let nearest = step(step(guess)) + WHOLE - WHOLE;
    nearest - if nearest * nearest > square { 1.0 } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::{quotient, whole_root};

    #[test]
    fn single_precision_gives_the_integers_results() {
        for root in 2..4096_i32 {
            let roots = [-1, 0].map(|less| whole_root((root * root + less) as f32) as i32);
            assert_eq!(roots, [root - 1, root]);
            for value in (0..8192).step_by(97).chain([root - 1, root, 8191]) {
                assert_eq!(quotient(value, root), value * 1024 / root, "{value} over {root}");
            }
        }
    }
}
