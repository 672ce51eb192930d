//! The screen door, the depth test and the blend, a group of lanes at a time.

use super::super::blend::{Mixer, stipple_threshold};
use super::super::lanes::{LANES, Mask, each_lane, for_each_group, group, select};
use super::super::number::{Each, between};
use super::super::rgb565::split;
use super::super::scan::Scan;
use super::super::target::Target;
use super::plane::PlaneLanes;
use super::shade::Along;
use super::wide_shade::{Group, Pixels};

/// The screen door's thresholds, at full and at half width, by a group's y and x.
static THRESHOLDS: [[[Mask; 4]; 4]; 2] = {
    let (mut all, mut at) = ([[[[0; LANES]; 4]; 4]; 2], 0);
    while at < 32 * LANES {
        let (shift, y, x, lane) = (at % 2, at / 2 % 4, at / 8 % 4, at / 32);
        all[shift][y][x][lane] = stipple_threshold([(x + (lane << shift)) as i32, y as i32]) as i16;
        at += 1;
    }
    all
};

/// An ordinary depth test that also writes.
pub(super) struct Tested {
    pub depths: PlaneLanes,
    pub bias: i32,
}

/// How a triangle's colours meet what is stored.
pub(super) struct Brush {
    /// `Replace`, `Over` or `ScreenDoor`.
    pub mixer: Mixer,
    pub alpha: u8,
    pub test: Option<Tested>,
}

impl Brush {
    #[inline(always)]
    pub(super) fn draw(
        self,
        shade: impl Along<Value = Group>,
        scan: &Scan,
        target: &mut Target<'_>,
    ) {
        match self.test {
            None => self.draw_rows::<false>(shade, scan, target),
            Some(_) => self.draw_rows::<true>(shade, scan, target),
        }
    }

    #[inline(never)]
    fn draw_rows<const TESTED: bool>(
        self,
        mut shade: impl Along<Value = Group>,
        scan: &Scan,
        target: &mut Target<'_>,
    ) {
        let (window, colors, codes) = (target.window, &mut *target.color, &mut *target.depth);
        let Self { mixer, alpha, mut test } = self;
        let (stipples, blends) =
            (matches!(mixer, Mixer::ScreenDoor { .. }), matches!(mixer, Mixer::Over { .. }));
        let (alphas, translucent) = ([u16::from(alpha); LANES], alpha < u8::MAX);
        let thresholds = &THRESHOLDS[window.x_shift as usize & 1];
        scan.for_each_row(
            #[inline(always)]
            |stretch| {
                shade.start(&stretch);
                if TESTED && let Some(test) = &mut test {
                    test.depths.start(&stretch);
                }
                for_each_group(
                    stretch,
                    window.stride,
                    #[inline(always)]
                    |rest, place, mut mask| {
                        let Group { mut pixels, texels } = shade.next();
                        let (mut alphas, translucent) = (alphas, translucent || texels.is_some());
                        if let Some((own, kept)) = texels {
                            alphas = each_lane(|i| alphas[i] * own[i] / 255);
                            mask = each_lane(|i| mask[i] & kept[i]);
                        }
                        if translucent && stipples {
                            let [x, y] = window.pixel(rest.start, rest.row);
                            let least = thresholds[y as usize & 3][x as usize & 3];
                            mask =
                                each_lane(|i| mask[i] & -i16::from(least[i] <= alphas[i] as i16));
                        }
                        if TESTED
                            && let Some((test, codes)) = test.as_mut().zip(group(codes, place))
                        {
                            mask = test.apply(codes, mask);
                        }
                        let Some(stored) = group(colors, place) else { return };
                        let behind = *stored;
                        if translucent && blends {
                            pixels = each_lane(|i| over(pixels[i], alphas[i], behind[i]));
                        }
                        *stored = select(mask, pixels, behind);
                    },
                );
            },
        );
    }
}

impl Tested {
    /// Narrows the mask to the samples that pass, and stores their depth.
    #[inline(always)]
    fn apply(&mut self, stored: &mut Pixels, mask: Mask) -> Mask {
        // Offset, since vectors saturate and compare signed numbers.
        let depths = self.depths.next();
        let offset = |depth: i32| between(depth.wrapping_sub(self.bias + 0x8000), -0x8000, 0x7fff);
        let (codes, before) = (depths.each(|depth| offset(depth) as i16), *stored);
        let passes = |i: usize| codes[i].max(i16::MIN + 1) <= (before[i] ^ 0x8000) as i16;
        let mask = each_lane(|i| mask[i] & -i16::from(passes(i)));
        *stored = select(mask, codes.each(|code| code as u16 ^ 0x8000), before);
        mask
    }
}

/// Jet's source-over, in 16 bits.
#[inline(always)]
pub(super) fn over(source: u16, alpha: u16, stored: u16) -> u16 {
    let (source, stored, alpha) = (split(source), split(stored), alpha + ((alpha + 1) >> 8));
    let level = |c: usize| (source[c] as u16 * alpha + stored[c] as u16 * (256 - alpha)) >> 8;
    level(0) << 11 | level(1) << 5 | level(2)
}
