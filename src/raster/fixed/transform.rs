//! An item's matrices, turned into integer rows.
//!
//! This is the floating-point work that remains: it is done once for each item, in `f64` so that no
//! product of `f32` inputs can overflow. Each result gets as many fraction bits as its largest
//! possible value over the mesh leaves room for, so applying a row cannot overflow either.

use glam::{DMat3, DMat4, DVec3, DVec4};

use super::clip::{ClipPoint, GUARD_BITS};
use super::mesh::{Mesh, POSITION_BITS};
use super::number::{
    Each, Vector, dot, exponent_above, narrow, power_of_two, truncate_shifted, unit,
};
use crate::draw::{DrawList, Item, Space};

/// A linear function of a point: the factors of x, y and z, and a constant.
pub(super) type Linear = DVec4;

/// The functions that give a [`ClipPoint`] from a point in `space`.
pub(super) fn clip_functions(list: &DrawList, space: Space) -> [Linear; 4] {
    let per_guard = power_of_two(-(GUARD_BITS as i32));
    let [half_width, half_height] =
        [list.size().width(), list.size().height()].each(|side| f64::from(side) / 2.0 * per_guard);
    match space {
        Space::World => {
            let lens = list.view().view_to_clip(list.size()).as_dmat4();
            let matrix = lens * DMat4::from(list.view().world_to_view.as_daffine3());
            let [x, y, z, w] = [0, 1, 2, 3].each(|row| matrix.row(row));
            [x * half_width, y * -half_height, w - z, w]
        }
        Space::Screen => [
            DVec4::new(per_guard, 0.0, 0.0, -half_width),
            DVec4::new(0.0, -per_guard, 0.0, half_height),
            DVec4::W * 0.5,
            DVec4::W,
        ],
    }
}

/// The distance of a world point along the camera's axis.
pub(super) fn distance_function(list: &DrawList) -> Linear {
    -DMat4::from(list.view().world_to_view.as_daffine3()).row(2)
}

/// From an item's quantised positions into its state's space.
pub(super) struct Placement {
    axes: [DVec3; 3],
    origin: DVec3,
}

impl Placement {
    /// The transform is finite.
    pub(super) fn new(item: &Item, mesh: &Mesh<'_>) -> Self {
        let (matrix, step) = (item.transform.matrix3, power_of_two(-mesh.formats.position));
        let axes =
            [matrix.x_axis, matrix.y_axis, matrix.z_axis].each(|axis| axis.as_dvec3() * step);
        Self { axes, origin: item.transform.translation.as_dvec3() }
    }

    /// Rows whose results lie within ±2^`range_bits`, with at most `most_bits` fraction bits.
    #[inline]
    pub(super) fn rows<const N: usize>(
        &self,
        functions: &[Linear; N],
        range_bits: i32,
        most_bits: i32,
    ) -> Rows<N> {
        let local = functions.each(|function| {
            let factors = function.truncate();
            let [x, y, z] = self.axes.each(|axis| factors.dot(axis));
            DVec4::new(x, y, z, factors.dot(self.origin) + function.w)
        });
        let reach = |function: &Linear| {
            function.truncate().abs().element_sum() * power_of_two(POSITION_BITS) + function.w.abs()
        };
        let exponent = local.iter().map(|function| exponent_above(reach(function))).max();
        let bits = (range_bits - exponent.unwrap_or(0)).min(most_bits);
        Rows { rows: local.each(|function| Row::new(function, bits)), bits }
    }

    #[inline]
    pub(super) fn to_clip(&self, functions: &[Linear; 4]) -> Rows<4> {
        self.rows(functions, 58, f64::MAX_EXP - 1)
    }

    /// One value that varies over the item, as an `i32`.
    pub(super) fn gauge(&self, function: Linear) -> Rows<1> {
        self.rows(&[function], POSITION_BITS, 24)
    }

    /// The cofactor matrix, which unlike the inverse exists for a flattened item too.
    pub(super) fn for_normals(&self, mirrored: bool) -> NormalMatrix {
        let [x, y, z] = self.axes;
        let rows =
            DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)).transpose().to_cols_array_2d();
        let exponent = rows.as_flattened().iter().map(|&value| exponent_above(value)).max();
        let (left, sign) = (30 - exponent.unwrap_or(0), if mirrored { -1 } else { 1 });
        let mut matrix = NormalMatrix::default();
        for (entry, &value) in matrix.0.as_flattened_mut().iter_mut().zip(rows.as_flattened()) {
            *entry = truncate_shifted(value, left) as i32 * sign;
        }
        matrix
    }
}

#[derive(Clone, Copy, Default)]
struct Row {
    /// Within ±2^30.
    factors: Vector,
    shift: u32,
    constant: i64,
}

impl Row {
    /// A function that is not finite gives zero.
    #[inline]
    fn new(function: Linear, bits: i32) -> Self {
        if !function.is_finite() {
            return Self::default();
        }
        let factors = function.truncate().to_array();
        let [x, y, z] = factors.each(exponent_above);
        let shift = (30 - x.max(y).max(z) - bits).clamp(0, 62);
        Self {
            factors: factors.each(|factor| truncate_shifted(factor, bits + shift) as i32),
            shift: shift as u32,
            constant: truncate_shifted(function.w, bits),
        }
    }

    #[inline(always)]
    fn at(&self, position: Vector) -> i64 {
        (dot(self.factors, position) >> self.shift) + self.constant
    }
}

/// Linear functions of a quantised position, in one number format.
#[derive(Clone, Copy)]
pub(super) struct Rows<const N: usize> {
    rows: [Row; N],
    /// The results' fraction bits.
    pub bits: i32,
}

impl<const N: usize> Rows<N> {
    /// For rows whose range fits an `i32`.
    pub(super) fn at(&self, position: Vector) -> [i32; N] {
        self.rows.each(|row| row.at(position) as i32)
    }
}

impl<const N: usize> Default for Rows<N> {
    fn default() -> Self {
        Self { rows: [Row::default(); N], bits: 0 }
    }
}

impl Rows<4> {
    #[inline]
    pub(super) fn clip_point(&self, position: Vector) -> ClipPoint {
        let [x, y, nearness, w] = &self.rows;
        ClipPoint([x.at(position), y.at(position), nearness.at(position), w.at(position)])
    }
}

/// Turns an item's normals into the world.
#[derive(Default)]
pub(super) struct NormalMatrix([Vector; 3]);

impl NormalMatrix {
    /// A Q16 unit vector, from a normal of any length.
    #[inline]
    pub(super) fn apply(&self, normal: Vector) -> Vector {
        unit(narrow(self.0.each(|row| dot(row, normal))))
    }
}
