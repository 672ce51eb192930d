//! The colours along a row, a group of lanes at a time. They equal those of `shade`.

use super::super::lanes::{LANES, Mask, each_lane, nearest_pixels};
use super::super::number::Each;
use super::super::scan::Stretch;
use super::super::texture::{Bitmap, Storage};
use super::UNIT;
use super::light::Ramp;
use super::plane::{GouraudLanes, PlaneLanes};
use super::shade::{Along, Brightness, Textured};
use crate::draw::{Filter, Wrap};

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

/// Colours under a Gouraud brightness.
pub(super) struct Smooth<S> {
    pub colors: S,
    pub ramp: Ramp,
    pub brightness: GouraudLanes,
}

impl<S: Along<Value = Group>> Along for Smooth<S> {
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

impl Brightness<'_> {
    /// `None` for one that does not step evenly.
    #[inline(always)]
    pub(super) fn in_lanes(&self) -> Option<GouraudLanes> {
        match self {
            Self::Flat(brightness) => Some(GouraudLanes::even(*brightness)),
            Self::Gouraud(gouraud) => Some(GouraudLanes::new(*gouraud)),
            Self::Unlit | Self::Phong(_) => None,
        }
    }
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
            && uv.all_bits < limit;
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
        let texel = |coordinate: i32, axis: usize, count: u32| {
            let within = (coordinate & self.kept_bits[axis]).clamp(-0x8000, 0x7fff) as i16;
            let share = (within.clamp(0, UNIT as i16 - 1) as u16) << 6;
            ((u32::from(share) * u32::from(count as u16)) >> 16) as u16
        };
        let Bitmap { storage, size, .. } = &self.bitmap;
        let (xs, ys) =
            (u.each(|u| texel(u, 0, size.width())), v.each(|v| texel(v, 1, size.height())));
        let place =
            |lane: usize| (u32::from(ys[lane]) * size.width() + u32::from(xs[lane])) as usize;
        let (pixels, alphas) = match storage {
            Storage::Rgba8(texels) => nearest_pixels(&each_lane(|lane| texels[place(lane)])),
            _ => packed_texels(storage, each_lane(place)),
        };
        let opaque =
            alphas.iter().fold(255, |all, alpha| all & alpha) == 255 && self.least_alpha <= 255;
        let kept = || alphas.each(|alpha| -i16::from(alpha as i16 >= self.least_alpha));
        Group { pixels, texels: (!opaque).then(|| (alphas, kept())) }
    }
}

#[inline(never)]
fn packed_texels(storage: &Storage<'_>, places: [usize; LANES]) -> (Pixels, [u16; LANES]) {
    let texels = places.each(|place| storage.pixel(place));
    (texels.each(|texel| texel.0), texels.each(|texel| texel.1.into()))
}

/// `value` times 1,024 over `divisor`, rounded down, since vectors divide no integers. It is exact
/// for a value from 0 to 2^13: the true quotient is then more than a rounding short of the next.
#[inline(always)]
fn quotient(value: i32, divisor: i32) -> i32 {
    const WHOLE: f32 = (1 << 23) as f32;
    let exact = value as f32 * UNIT as f32 / divisor.max(1) as f32;
    let nearest = exact + WHOLE;
    (nearest.to_bits().wrapping_sub(WHOLE.to_bits() + u32::from(nearest - WHOLE > exact))) as i32
}
