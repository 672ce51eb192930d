//! Rotations as Jet has them: three angles, whose sines and cosines are truncated to Q10.
//!
//! A draw list holds exact matrices, so the sines are read back from those.

use super::super::number::{Each, Vector, truncate};
use super::UNIT;

/// Rows that act on column vectors.
pub(super) type Matrix<T> = [[T; 3]; 3];

pub(super) const IDENTITY: Matrix<i32> = [[UNIT, 0, 0], [0, UNIT, 0], [0, 0, UNIT]];

/// Below this cosine of the middle angle, the other two turn about one axis.
const LOCKED: f32 = 1e-3;

/// What a matrix does not tell about the sines behind it.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    /// Whether a model's middle angle is more than a quarter turn from zero. Half a turn more of
    /// each of the others then gives the same matrix.
    pub overturned: bool,
    /// The last angle's sine and cosine, where the first could stand in for it.
    pub split: [f32; 2],
}

impl Reading {
    pub(super) const LIKELY: Self = Self { overturned: false, split: [0.0, 1.0] };
}

/// A sine as Jet's table of whole degrees has it. A half lies on the truncation's edge, and is 511
/// or -512 there.
fn q10(value: f32) -> i32 {
    let fine = truncate(value * (UNIT << 10) as f32);
    match (fine + 512) >> 10 {
        whole if (fine - (whole << 10)).abs() > 1 => fine / 1024,
        512 => 511,
        whole => whole,
    }
}

/// A turn about each axis.
#[derive(Clone, Copy, PartialEq)]
pub(in super::super) struct Turns([Matrix<i32>; 3]);

impl Turns {
    /// From a model's rotation, which is about x, then y, then z.
    pub(super) fn of_model(m: &Matrix<f32>, reading: Reading) -> Self {
        let cosine = libm::sqrtf(m[2][1] * m[2][1] + m[2][2] * m[2][2]);
        let (x, z) = match reading.split {
            z @ [sin, cos] if cosine < LOCKED => {
                ([sin * m[0][2] - cos * m[1][2], cos * m[1][1] - sin * m[0][1]], z)
            }
            _ => ([m[2][1], m[2][2]].each(|v| v / cosine), [m[1][0], m[0][0]].each(|v| v / cosine)),
        };
        let turned = |value: f32| if reading.overturned { -value } else { value };
        Self::new([x.each(turned), [-m[2][0], turned(cosine)], z.each(turned)])
    }

    /// From the world into a camera's space, which is about y, then x, then z.
    pub(super) fn of_camera(m: &Matrix<f32>) -> Self {
        let cosine = libm::sqrtf(m[2][0] * m[2][0] + m[2][2] * m[2][2]);
        let (y, z) = match cosine < LOCKED {
            true => ([m[0][2], m[0][0]], [0.0, 1.0]),
            false => {
                ([-m[2][0], m[2][2]].each(|v| v / cosine), [-m[0][1], m[1][1]].each(|v| v / cosine))
            }
        };
        Self::new([[m[2][1], cosine], y, z])
    }

    fn new(sines: [[f32; 2]; 3]) -> Self {
        Self::of_sines(sines.map(|pair| pair.map(q10)))
    }

    /// From each axis's sine and cosine.
    pub(super) fn of_sines(sines: [[i32; 2]; 3]) -> Self {
        let mut turns = [IDENTITY; 3];
        for (axis, turn) in turns.iter_mut().enumerate() {
            let ([sin, cos], from, to) = (sines[axis], (axis + 1) % 3, (axis + 2) % 3);
            (turn[from][from], turn[from][to], turn[to][from], turn[to][to]) =
                (cos, -sin, sin, cos);
        }
        Self(turns)
    }

    pub(super) fn model_matrix(&self) -> Matrix<i32> {
        let [x, y, z] = &self.0;
        product(z, &product(y, x))
    }

    pub(super) fn camera_matrix(&self) -> Matrix<i32> {
        let [x, y, z] = &self.0;
        product(z, &product(x, y))
    }

    /// A direction in a camera's space, truncated after each turn.
    pub(super) fn in_view(&self, direction: Vector) -> Vector {
        let [x, y, z] = &self.0;
        [y, x, z].into_iter().fold(direction, |direction, turn| apply(turn, direction))
    }
}

pub(super) fn apply(matrix: &Matrix<i32>, [x, y, z]: Vector) -> Vector {
    matrix.map(|row| (row[0] * x + row[1] * y + row[2] * z) / UNIT)
}

pub(super) fn transposed<T: Copy>(m: &Matrix<T>) -> Matrix<T> {
    [0, 1, 2].each(|column| m.each(|row| row[column]))
}

fn product(left: &Matrix<i32>, right: &Matrix<i32>) -> Matrix<i32> {
    let columns = transposed(right);
    left.map(|row| apply(&columns, row))
}

pub(super) fn to_float(matrix: &Matrix<i32>) -> Matrix<f32> {
    matrix.map(|row| row.map(|value| value as f32 * (1.0 / UNIT as f32)))
}

/// Summed from the left, as Jet does.
#[inline]
pub(super) fn float_dot([a, b, c]: [f32; 3], [x, y, z]: [f32; 3]) -> f32 {
    a * x + b * y + c * z
}

/// How far a matrix is from a rotation or a reflection.
pub(super) fn distortion(m: &Matrix<f32>) -> f32 {
    let pairs = [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)];
    let errors = pairs.iter().map(|&(a, b)| (float_dot(m[a], m[b]) - f32::from(a == b)).abs());
    errors.sum()
}

/// The Q10 vector behind a unit one. Jet's are up to four short of 1,024 long, and if a vector of
/// whole numbers about that long points exactly this way, it is the one.
pub(super) fn q10_direction(unit: [f32; 3]) -> Vector {
    let largest = unit.iter().fold(0.0, |largest, value| value.abs().max(largest));
    let likely = truncate(largest * 1023.6 + 0.5);
    let nearest = |value: f32| truncate(value + 0.5_f32.copysign(value));
    let exact = [0, -1, 1, -2, 2, -3].iter().find_map(|step| {
        let scaled = unit.each(|value| value / largest * (likely + step) as f32);
        let is_whole = scaled.iter().all(|&value| (value - nearest(value) as f32).abs() < 2e-3);
        is_whole.then(|| scaled.each(nearest))
    });
    exact.unwrap_or_else(|| unit.each(|value| truncate(value * UNIT as f32)))
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::scene::rotation_degrees;

    fn table(degrees: i32) -> i32 {
        (libm::sin(f64::from(degrees.rem_euclid(360)) * core::f64::consts::PI / 180.0) * 1024.0)
            as i32
    }

    #[test]
    fn every_whole_degree_is_read_back_from_a_matrix() {
        for degrees in 0..360 {
            let overturned = degrees >= 179;
            let angles = [degrees, degrees % 179 - 89 + 180 * i32::from(overturned), 7 * degrees];
            let reading = Reading { overturned, ..Reading::LIKELY };
            let matrix = rotation_degrees(Vec3::from(angles.map(|angle| angle as f32)));
            let turns = Turns::of_model(&matrix.transpose().to_cols_array_2d(), reading);
            for (axis, angle) in angles.into_iter().enumerate() {
                let row = turns.0[axis][(axis + 2) % 3];
                let found = [row[(axis + 1) % 3], row[(axis + 2) % 3]];
                assert_eq!(found, [table(angle), table(angle + 90)], "{angles:?}");
            }
        }
    }

    #[test]
    fn every_light_is_read_back_from_its_unit_direction() {
        for (azimuth, elevation) in (0..360).flat_map(|a| (-90..=90).map(move |e| (a, e))) {
            let level = |turn: i32| (table(elevation + 90) * table(turn)) >> 10;
            let light = [level(azimuth + 90), table(elevation), level(azimuth)];
            let unit = glam::DVec3::from(light.map(f64::from)).normalize().as_vec3();
            assert_eq!(q10_direction(unit.into()), light, "{azimuth} and {elevation}");
        }
    }
}
