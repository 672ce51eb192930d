//! Opaque, untextured triangles, which are most of what a small display shows. Their loop steps a
//! few planes and does nothing else.

use super::depth::DepthPlane;
use super::interpolate::{Corners, Plane, Slopes, is_even};
use super::lanes::{self, LANES, Mask, for_each_group, group, select};
use super::number::{Each, ONE, between, each_index};
use super::rgb565::{LEVELS, Tone, store};
use super::scan::{Point, Scan};
use super::stage::Stage;
use super::target::Target;
use crate::draw::ColorSpace;

/// Smooth colours lie within ± this, so that 63 levels with 22 fraction bits fit a plane.
pub(super) const SMOOTH_LIMIT: i32 = 4 * ONE;

/// A smooth colour in two words.
#[inline(always)]
pub(super) fn pack([r, g, b]: [i32; 3]) -> [i32; 2] {
    [r << 10 | b >> 10 & 0x3ff, g << 10 | b & 0x3ff]
}

#[inline(always)]
pub(super) fn unpack([first, second]: [i32; 2]) -> [i32; 3] {
    [first >> 10, second >> 10, first << 22 >> 12 | second & 0x3ff]
}

pub(super) type Smooth = fn(&Opaque<'_>, &mut Target<'_>, Corners<3>);

/// [`Opaque::smooth`] in linear colour.
pub(super) fn smooth_in_light(opaque: &Opaque<'_>, target: &mut Target<'_>, colors: Corners<3>) {
    let finer = colors.each(|color| color.each(|value| value << 12));
    opaque.fill(target, finer, |color| store(Tone::LINEAR, color.each(|value| value >> 12)));
}

/// Gives a row's colours one value wherever its nearness, from the first on, passes the depth test.
#[inline(always)]
pub(super) fn fill_nearer(
    (colors, depths): (&mut [u16], &mut [u16]),
    pixel: u16,
    [mut near, step]: [i32; 2],
    code: impl Fn(i32) -> u16,
) {
    for (color, stored) in colors.iter_mut().zip(depths) {
        let code = code(near);
        if code < *stored {
            (*color, *stored) = (pixel, code);
        }
        near = near.wrapping_add(step);
    }
}

/// One such triangle.
pub(super) struct Opaque<'a> {
    pub id: u32,
    pub points: [Point; 3],
    pub nearness: [i32; 3],
    pub scan: &'a Scan,
    pub stage: &'a Stage,
    /// Whether depth is tested and written.
    pub uses_depth: bool,
}

impl Opaque<'_> {
    #[inline(never)]
    pub(super) fn solid(&self, target: &mut Target<'_>, pixel: u16) {
        self.fill(target, [[]; 3], |[]| pixel);
    }

    pub(super) fn smooth(&self, target: &mut Target<'_>, colors: Corners<3>) {
        if is_even(&colors) {
            return self.solid(target, store(self.stage.tone, colors[0]));
        }
        if let Some(linear) = self.stage.extras.linear
            && self.stage.tone.space() == ColorSpace::Linear
        {
            return (linear.smooth)(self, target, colors);
        }
        // Scaled and offset at the corners, so that each pixel only has to truncate.
        let levels = colors.each(|color| [0, 1, 2].each(|c| (color[c] * LEVELS[c] + ONE / 2) << 6));
        self.fill(
            target,
            levels,
            #[inline(always)]
            |[r, g, b]| {
                let level = |value: i32, c: usize| match LANES {
                    1 => between(value >> 22, 0, LEVELS[c]) as u16,
                    _ => ((value >> 22) as i16).clamp(0, LEVELS[c] as i16) as u16,
                };
                level(r, 0) << 11 | level(g, 1) << 5 | level(b, 2)
            },
        );
    }

    #[inline(always)]
    fn fill<const N: usize>(
        &self,
        target: &mut Target<'_>,
        corners: Corners<N>,
        pixel: impl Fn([i32; N]) -> u16,
    ) {
        let [a, b, c] = corners;
        let slopes = (N > 0 || self.uses_depth).then(|| Slopes::new(self.points, target.window));
        let (planes, depth) = match &slopes {
            Some(slopes) => {
                let depth = || DepthPlane::new(self.stage.depth_format, slopes, self.nearness);
                (each_index(|i| slopes.plane([a[i], b[i], c[i]])), self.uses_depth.then(depth))
            }
            None => ([Plane::default(); N], None),
        };
        if lanes::suit(self.scan, target) {
            self.fill_in_lanes(target, planes, depth, pixel);
        } else if target.ids.is_empty() && depth.as_ref().is_none_or(|it| it.even_codes().is_some())
        {
            self.fill_singly(target, planes, depth, pixel);
        } else {
            self.mark(target, depth, &|x, y| pixel(each_index(|i| planes[i].at(x, y))));
        }
    }

    #[inline(always)]
    fn fill_in_lanes<const N: usize>(
        &self,
        target: &mut Target<'_>,
        planes: [Plane; N],
        depth: Option<DepthPlane>,
        pixel: impl Fn([i32; N]) -> u16,
    ) {
        let mut brush = Brush { values: [Lanes::new(Plane::default()); N], pixel, id: self.id };
        for (values, plane) in brush.values.iter_mut().zip(planes) {
            *values = Lanes::new(plane);
        }
        let Some(plane) = depth else { return brush.draw(self.scan, target, &()) };
        let nearness = Lanes::new(plane.nearness);
        match plane.even_codes() {
            Some(code) => brush.draw(self.scan, target, &Tested { nearness, code }),
            None => brush.draw(self.scan, target, &Tested { nearness, code: |v| plane.code(v) }),
        }
    }

    /// Without vectors, each value is stepped from one sample to the next.
    #[inline(never)]
    fn fill_singly<const N: usize>(
        &self,
        target: &mut Target<'_>,
        planes: [Plane; N],
        depth: Option<DepthPlane>,
        pixel: impl Fn([i32; N]) -> u16,
    ) {
        let even_code = depth.as_ref().and_then(DepthPlane::even_codes);
        let nearness = depth.as_ref().map(|depth| depth.nearness).unwrap_or_default();
        self.scan.for_each_stretch(|stretch| {
            let places = stretch.places(target.window.stride);
            let mut values: [i32; N] = each_index(|i| planes[i].at(stretch.start, stretch.row));
            let advance = |values: &mut [i32; N]| {
                *values = each_index(
                    #[inline(always)]
                    |i| values[i].wrapping_add(planes[i].step()),
                );
            };
            let Some(code) = &even_code else {
                for color in &mut target.color[places] {
                    *color = pixel(values);
                    advance(&mut values);
                }
                return;
            };
            let mut near = nearness.at(stretch.start, stretch.row);
            for (color, stored) in
                target.color[places.clone()].iter_mut().zip(&mut target.depth[places])
            {
                let code = code(near);
                if code < *stored {
                    (*color, *stored) = (pixel(values), code);
                }
                near = near.wrapping_add(nearness.step());
                advance(&mut values);
            }
        });
    }

    /// The same for what is rare: a pick, or depth codes that are not evenly spaced.
    #[inline(never)]
    fn mark(
        &self,
        target: &mut Target<'_>,
        depth: Option<DepthPlane>,
        pixel: &dyn Fn(i32, i32) -> u16,
    ) {
        self.scan.for_each_stretch(|stretch| {
            for (column, place) in (stretch.start..).zip(stretch.places(target.window.stride)) {
                if let Some(depth) = &depth {
                    let code = depth.code(depth.nearness.at(column, stretch.row));
                    if code >= target.depth[place] {
                        continue;
                    }
                    target.depth[place] = code;
                }
                target.color[place] = pixel(column, stretch.row);
                target.fragments += 1;
                target.mark(place, self.id);
            }
        });
    }
}

/// A plane, at neighbouring samples at once.
#[derive(Clone, Copy)]
struct Lanes {
    plane: Plane,
    offsets: [i32; LANES],
}

impl Lanes {
    #[inline(always)]
    fn new(plane: Plane) -> Self {
        Self { plane, offsets: plane.offsets() }
    }

    #[inline(always)]
    fn at(&self, [column, row]: [i32; 2]) -> [i32; LANES] {
        let first = self.plane.at(column, row);
        self.offsets.each(|offset| first.wrapping_add(offset))
    }
}

/// A depth test, or `()` for none.
trait Test {
    /// Narrows the mask to the samples that pass, and stores their depth.
    fn apply(&self, depth: &mut [u16], place: usize, sample: [i32; 2], mask: Mask) -> Mask;
}

impl Test for () {
    #[inline(always)]
    fn apply(&self, _: &mut [u16], _: usize, _: [i32; 2], mask: Mask) -> Mask {
        mask
    }
}

struct Tested<F> {
    code: F,
    nearness: Lanes,
}

impl<F: Fn(i32) -> u16> Test for Tested<F> {
    #[inline(always)]
    fn apply(&self, depth: &mut [u16], place: usize, sample: [i32; 2], mut mask: Mask) -> Mask {
        let Some(stored) = group(depth, place) else { return mask };
        let (codes, before) = (self.nearness.at(sample).each(&self.code), *stored);
        for lane in 0..LANES {
            mask[lane] &= -i16::from(codes[lane] < before[lane]);
        }
        *stored = select(mask, codes, before);
        mask
    }
}

struct Brush<const N: usize, F> {
    values: [Lanes; N],
    pixel: F,
    id: u32,
}

impl<const N: usize, F: Fn([i32; N]) -> u16> Brush<N, F> {
    #[inline(always)]
    fn draw(&self, scan: &Scan, target: &mut Target<'_>, test: &impl Test) {
        match target.ids.is_empty() {
            true => self.draw_spans::<false>(scan, target, test),
            false => self.draw_spans::<true>(scan, target, test),
        }
    }

    /// Not inlined, so that the lanes stay vectors in memory and the loop keeps its registers.
    #[inline(never)]
    fn draw_spans<const IDS: bool>(&self, scan: &Scan, target: &mut Target<'_>, test: &impl Test) {
        let (color, depth, ids) = (&mut *target.color, &mut *target.depth, &mut *target.ids);
        let (stride, mut fragments) = (target.window.stride, [0_i32; LANES]);
        scan.for_each_row(
            #[inline(always)]
            |stretch| {
                for_each_group(
                    stretch,
                    stride,
                    #[inline(always)]
                    |rest, place, mask| {
                        let sample = [rest.start, rest.row];
                        let mask = test.apply(depth, place, sample, mask);
                        if let Some(color) = group(color, place) {
                            *color = select(mask, self.pixels(sample), *color);
                        }
                        if IDS && let Some(ids) = group(ids, place) {
                            let (mask, mut stored) = (mask.each(i32::from), *ids);
                            for lane in 0..LANES {
                                stored[lane] ^= (stored[lane] ^ self.id) & mask[lane] as u32;
                                fragments[lane] = fragments[lane].wrapping_sub(mask[lane]);
                            }
                            *ids = stored;
                        }
                    },
                );
            },
        );
        target.fragments += fragments.iter().sum::<i32>() as u64;
    }

    #[inline(always)]
    fn pixels(&self, sample: [i32; 2]) -> [u16; LANES] {
        let (mut values, mut pixels) = ([[0; LANES]; N], [0; LANES]);
        for (values, lanes) in values.iter_mut().zip(&self.values) {
            *values = lanes.at(sample);
        }
        for (lane, pixel) in pixels.iter_mut().enumerate() {
            let mut inputs = [0; N];
            for (input, values) in inputs.iter_mut().zip(&values) {
                *input = values[lane];
            }
            *pixel = (self.pixel)(inputs);
        }
        pixels
    }
}
