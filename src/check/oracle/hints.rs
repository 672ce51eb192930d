//! Looks for a mistake in storing or reading back that would explain a whole failure.

use rayon::prelude::*;

use super::{
    ColorRange, Finding, Hint,
    model::{Model, Region},
    picture::Picture,
};
use crate::{
    draw::{Color, ColorSpace, Image},
    format::framebuffer::{pack_rgb565, unpack_rgb565},
};

/// Pixels spread over the frame, on which most suspects fail without a second pass.
const PROBES: u32 = 32;

const PLACES: [Hint; 3] = [Hint::FlippedVertically, Hint::FlippedHorizontally, Hint::TurnedHalfWay];
const ORDERS: [Hint; 3] = [Hint::RedAndBlueSwapped, Hint::BytesSwapped, Hint::AlphaFirst];
const TONES: [Hint; 4] =
    [Hint::SrgbEncoded, Hint::SrgbDecoded, Hint::Premultiplied, Hint::NotPremultiplied];

/// At most one mistake of each kind.
#[derive(Clone, Copy, Default)]
struct Suspect {
    place: Option<Hint>,
    order: Option<Hint>,
    tone: Option<Hint>,
}

/// The fewest mistakes under which no pixel would be illegal.
pub(super) fn explaining(
    findings: &[Finding],
    image: &Image,
    picture: Picture,
    is_checked: &(dyn Fn(u16, u16) -> bool + Sync),
    model: &dyn Model,
) -> Vec<Hint> {
    // A gap in a line has a colour that its pixel alone may have, so any harmless mistake would fit.
    let needs_no_mistake = |Finding { pixel: [x, y], allowed, .. }: &Finding| {
        Suspect::default().explains(image, &picture, *x as u16, *y as u16, allowed)
    };
    if findings.iter().all(needs_no_mistake) {
        return Vec::new();
    }
    let narrow = |suspects: &mut Vec<Suspect>, x, y, ranges: &[ColorRange]| {
        if is_checked(x, y) {
            suspects.retain(|suspect| suspect.explains(image, &picture, x, y, ranges));
        }
    };
    let (mut suspects, size) = (Suspect::all(&picture), image.size());
    for Finding { pixel: [x, y], allowed, .. } in findings {
        narrow(&mut suspects, *x as u16, *y as u16, allowed);
    }
    for probe in 0..PROBES {
        let x = (size.width() * (probe * 13 % PROBES) / PROBES) as u16;
        let y = (size.height() * probe / PROBES) as u16;
        if suspects.is_empty() {
            return Vec::new();
        }
        narrow(&mut suspects, x, y, &model.ranges_at(x, y));
    }
    // A band that clears every suspect ends the search.
    let by_band: Option<Vec<Vec<_>>> = Region::bands(size)
        .map(|band| {
            let mut left = suspects.clone();
            model.visit(band, &mut |x, y, allowed| narrow(&mut left, x, y, allowed.ranges));
            (!left.is_empty()).then(|| left.iter().map(Suspect::hints).collect())
        })
        .collect();
    let holds = |hints: &Vec<Hint>| {
        by_band.as_ref().is_some_and(|all| all.iter().all(|left| left.contains(hints)))
    };
    suspects.iter().map(Suspect::hints).filter(holds).min_by_key(Vec::len).unwrap_or_default()
}

impl Suspect {
    fn all(picture: &Picture) -> Vec<Self> {
        fn or_none(hints: &[Hint]) -> impl Iterator<Item = Option<Hint>> {
            std::iter::once(None).chain(hints.iter().copied().map(Some))
        }
        let orders = if picture.rgb565 { &ORDERS[..2] } else { &ORDERS };
        let tones = if picture.is_opaque { &TONES[..2] } else { &TONES };
        let mut suspects = Vec::new();
        for tone in or_none(tones) {
            for place in or_none(&PLACES) {
                suspects.extend(or_none(orders).map(|order| Self { place, order, tone }));
            }
        }
        // The first is no mistake at all.
        suspects.split_off(1)
    }

    fn hints(&self) -> Vec<Hint> {
        [self.place, self.order, self.tone].into_iter().flatten().collect()
    }

    fn explains(
        &self,
        image: &Image,
        picture: &Picture,
        x: u16,
        y: u16,
        ranges: &[ColorRange],
    ) -> bool {
        let (x, y, size) = (u32::from(x), u32::from(y), image.size());
        let (far_x, far_y) = (size.width() - 1 - x, size.height() - 1 - y);
        let (x, y) = match self.place {
            Some(Hint::FlippedVertically) => (x, far_y),
            Some(Hint::FlippedHorizontally) => (far_x, y),
            Some(_) => (far_x, far_y),
            None => (x, y),
        };
        image.get(x, y).is_some_and(|stored| {
            let seen = picture.seen(self.reordered(stored, picture));
            ranges.iter().any(|&range| self.toned(range, picture).contains(seen))
        })
    }

    fn reordered(&self, color @ [a, b, c, d]: [u8; 4], picture: &Picture) -> [u8; 4] {
        match self.order {
            Some(Hint::RedAndBlueSwapped) => [c, b, a, d],
            Some(Hint::BytesSwapped) if picture.rgb565 => {
                unpack_rgb565(pack_rgb565(color).swap_bytes())
            }
            Some(Hint::BytesSwapped) => [d, c, b, a],
            Some(_) => [b, c, d, a],
            None => color,
        }
    }

    /// These conversions lose precision, so the allowed colours go forwards through them.
    fn toned(&self, range: ColorRange, picture: &Picture) -> ColorRange {
        let Some(tone) = self.tone else { return range };
        let convert = |codes: [u8; 4]| match tone {
            Hint::SrgbEncoded => ColorSpace::Linear.codes(ColorSpace::Gamma.color(codes)),
            Hint::SrgbDecoded => ColorSpace::Gamma.codes(ColorSpace::Linear.color(codes)),
            Hint::Premultiplied => {
                picture.space.codes(Color::premultiplied(picture.space.color(codes)))
            }
            _ => picture.straight(codes),
        };
        // The backend converted a value that had not yet been rounded.
        let step = if picture.rgb565 { 8 } else { 1 };
        let (min, max) =
            (range.min.map(|c| c.saturating_sub(step)), range.max.map(|c| c.saturating_add(step)));
        let ends = [range.min[3], range.max[3]].map(|alpha| {
            let [min, max] = [min, max].map(|[r, g, b, _]| convert([r, g, b, alpha]));
            ColorRange { min: picture.seen(min), max: picture.seen(max) }
        });
        ends[0].hull(ends[1])
    }
}
