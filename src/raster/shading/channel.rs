//! Colour channels between floats and the target's codes.
//!
//! The target's sRGB curve is a pair of polynomials and not a table, because lanes can evaluate a
//! polynomial and cannot look a table up. They are minimax fits, weighted by 8-bit steps.

use super::number::{Real, Rgba, Vector};
use crate::draw::ColorSpace;

/// The sRGB code for a linear value, from its fourth root; highest power first. Within 0.002 of
/// a step.
const ENCODE: [f32; 6] = [-17.377_82, 73.832_04, -147.259_84, 320.129_36, 41.316_3, -15.641_707];
/// The linear value for an sRGB code over 255; highest power first. Within 0.012 of a step.
const DECODE: [f32; 6] =
    [0.085_595_034, -0.303_304_97, 0.663_701_7, 0.520_616_65, 0.032_571_863, 0.000_924_222_35];
/// The curve is a straight line up to this linear value, which lies between codes 10 and 11.
const DARK_LINEAR: f32 = 0.003_130_8;
const DARK_CODE: f32 = 10.5;
/// Codes for each unit of linear value along that line.
const DARK_SLOPE: f32 = 12.92 * 255.0;

/// The three channels go in step, since each alone is one long chain of dependent operations.
#[cfg_attr(not(debug_assertions), inline(always))]
fn polynomial<R: Real>(coefficients: [f32; 6], x: Vector<R>) -> [R; 3] {
    let mut sum = Vector([x.0[0].constant(coefficients[0]); 3]);
    for &coefficient in &coefficients[1..] {
        sum = sum * x + Vector([x.0[0].constant(coefficient); 3]);
    }
    sum.0
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::raster) fn square_roots<R: Real>(Vector([r, g, b]): Vector<R>) -> Vector<R> {
    Vector([r.sqrt(), g.sqrt(), b.sqrt()])
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::raster) fn fourth_roots<R: Real>(rgb: Vector<R>) -> Vector<R> {
    square_roots(square_roots(rgb))
}

/// The sRGB codes, not rounded, for linear values from 0 to 1 and their [`fourth_roots`].
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn encode<R: Real>(Vector(rgb): Vector<R>, roots: Vector<R>) -> Vector<R> {
    let mut codes = polynomial(ENCODE, roots);
    if R::any_below(rgb, DARK_LINEAR) {
        for i in 0..3 {
            codes[i] = R::select(rgb[i].below(DARK_LINEAR), rgb[i] * DARK_SLOPE, codes[i]);
        }
    }
    Vector(codes)
}

/// For a colour from 0 to 1, numbers whose whole parts are the codes that the target stores.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::raster) fn store<R: Real>(space: ColorSpace, color: Rgba<R>) -> Rgba<R> {
    match space {
        ColorSpace::Gamma => rounding(Vector::of(color).times(255.0), color[3]),
        ColorSpace::Linear => store_light(color, fourth_roots(Vector::of(color))),
    }
}

/// [`store`] in linear colour, given the [`fourth_roots`].
#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::raster) fn store_light<R: Real>(color: Rgba<R>, roots: Vector<R>) -> Rgba<R> {
    rounding(encode(Vector::of(color), roots), color[3])
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn rounding<R: Real>(Vector([r, g, b]): Vector<R>, alpha: R) -> Rgba<R> {
    [r + 0.5, g + 0.5, b + 0.5, alpha * 255.0 + 0.5]
}

/// The colour that the target's codes stand for.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::raster) fn load<R: Real>(space: ColorSpace, codes: Rgba<R>) -> Rgba<R> {
    let mut rgb = Vector::of(codes).times(1.0 / 255.0).0;
    if space == ColorSpace::Linear {
        rgb = polynomial(DECODE, Vector(rgb));
        if R::any_below(Vector::of(codes).0, DARK_CODE) {
            for i in 0..3 {
                rgb[i] =
                    R::select(codes[i].below(DARK_CODE), codes[i] * (1.0 / DARK_SLOPE), rgb[i]);
            }
        }
    }
    Vector(rgb).extend(codes[3] * (1.0 / 255.0))
}

/// As [`store`], for the mean of four samples' codes.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::raster) fn resolve<R: Real>(space: ColorSpace, samples: &[Rgba<R>; 4]) -> Rgba<R> {
    let [a, b, c, d] = *samples;
    let mut codes = a;
    for i in 0..4 {
        codes[i] = (a[i] + b[i] + c[i] + d[i]) * 0.25 + 0.5;
    }
    if space == ColorSpace::Gamma {
        return codes;
    }
    let [a, b] = [Vector::of(load(space, a)), Vector::of(load(space, b))];
    let [c, d] = [Vector::of(load(space, c)), Vector::of(load(space, d))];
    let light = ((a + b) + (c + d)).times(0.25).unit();
    Vector::of(store(space, light.extend(codes[3]))).extend(codes[3])
}

/// [`store`] for one colour.
#[inline]
pub(in crate::raster) fn codes(space: ColorSpace, color: Rgba<f32>) -> [u8; 4] {
    store(space, color).map(|code| code as u8)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draw::Color;

    #[test]
    fn every_code_survives_the_target_a_texture_and_resolving() {
        for space in [ColorSpace::Gamma, ColorSpace::Linear] {
            for code in 0..=u8::MAX {
                let stored = [f32::from(code); 4];
                let texel = f32::from(space.wide_codes()[usize::from(code)]) * (1.0 / 65_535.0);
                assert_eq!(codes(space, load(space, stored)), [code; 4]);
                assert_eq!(codes(space, space.color([code; 4]).to_array()), [code; 4]);
                assert_eq!(codes(space, [texel; 4])[0], code);
                assert_eq!(resolve(space, &[stored; 4]).map(f32::floor), stored);
            }
        }
    }

    #[test]
    fn the_polynomials_stay_within_their_stated_error() {
        let exact_code = |linear| Color::rgb(linear, 0.0, 0.0).linear_to_srgb().r * 255.0;
        for step in 0..=10_000 {
            let linear = step as f32 / 10_000.0;
            let light = Vector([linear; 3]);
            assert!((encode(light, fourth_roots(light)).0[0] - exact_code(linear)).abs() < 0.002);
        }
        for code in (0..=u8::MAX).map(f32::from) {
            assert!((exact_code(load(ColorSpace::Linear, [code; 4])[0]) - code).abs() < 0.012);
        }
    }
}
