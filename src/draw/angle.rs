//! Sines, cosines and tangents for cameras and rotations.
//!
//! `libm`'s reduce any angle exactly, which takes 5 KiB of a firmware's flash. An angle in turns is
//! reduced by a subtraction, and a short series then comes within a few last places.

use core::f64::consts::TAU;

/// One over n (n + 1): the ratio of two neighbouring terms of a series, but for -x².
const RATIOS: [f64; 18] = {
    let (mut ratios, mut n) = ([0.0; 18], 1);
    while n <= ratios.len() {
        ratios[n - 1] = 1.0 / (n * (n + 1)) as f64;
        n += 1;
    }
    ratios
};

/// The sine and cosine of a share of a whole turn, exact at every quarter.
pub(crate) fn sin_cos_turns(turns: f64) -> (f64, f64) {
    let quarters = libm::round(turns * 4.0);
    let radians = (turns - quarters / 4.0) * TAU;
    let (square, mut sin, mut cos) = (radians * radians, 1.0, 1.0);
    for [for_cos, for_sin] in RATIOS.as_chunks().0.iter().rev() {
        (sin, cos) = (1.0 - square * for_sin * sin, 1.0 - square * for_cos * cos);
    }
    sin *= radians;
    match (quarters as i64).rem_euclid(4) {
        0 => (sin, cos),
        1 => (cos, -sin),
        2 => (-sin, -cos),
        _ => (-cos, sin),
    }
}

/// The tangent of an angle that is within a quarter turn of zero.
pub(crate) fn tan(radians: f64) -> f64 {
    let (sin, cos) = sin_cos_turns(radians / TAU);
    sin / cos
}

#[cfg(test)]
mod tests {
    use super::{TAU, sin_cos_turns, tan};

    #[test]
    fn they_agree_with_libm() {
        for tenths in -3600..=3600_i32 {
            let turns = f64::from(tenths) / 3600.0;
            let ((sin, cos), exact) = (sin_cos_turns(turns), libm::sincos(turns * TAU));
            assert!((sin - exact.0).abs().max((cos - exact.1).abs()) < 1e-15, "{tenths}");
            if tenths.abs() < 900 {
                assert_eq!(tan(turns * TAU) as f32, libm::tan(turns * TAU) as f32, "{tenths}");
            }
        }
        assert_eq!([0.25, 0.5].map(sin_cos_turns), [(1.0, 0.0), (0.0, -1.0)]);
    }
}
