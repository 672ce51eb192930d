//! A triangle's attributes at a pixel, and how fast they change there.

use glam::Affine2;

use super::number::{Real, Stored};

/// An attribute as its value at the first corner, and its change to the second and to the third.
/// So one that is the same at all three comes back exactly.
pub(in crate::raster) type Varying<T, const N: usize> = [[T; N]; 3];

#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::raster) fn varying<R: Real, const N: usize>(
    [a, mut b, mut c]: [[R; N]; 3],
) -> Varying<R, N> {
    for i in 0..N {
        (b[i], c[i]) = (b[i] - a[i], c[i] - a[i]);
    }
    [a, b, c]
}

/// An attribute of a triangle of a geometry. One that is absent is zero.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::raster) fn attribute<const N: usize>(
    values: &[[f32; N]],
    [a, b, c]: [u32; 3],
) -> Varying<f32, N> {
    if values.is_empty() {
        return [[0.0; N]; 3];
    }
    varying([values[a as usize], values[b as usize], values[c as usize]])
}

/// The `per_x`, `per_y` and `at_origin` of a triangle's planes.
pub(in crate::raster) type Slopes<'a, T> = [&'a [T; 4]; 3];

/// One of the four planes, at these grid steps from their origin.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::raster) fn plane<R: Real, T: Stored<R>>(
    [per_x, per_y, at_origin]: Slopes<'_, T>,
    which: usize,
    [x, y]: [R; 2],
) -> R {
    x * per_x[which].read(x) + y * per_y[which].read(x) + at_origin[which].read(x)
}

/// The perspective-correct weights of the second and third corners at a pixel.
pub(in crate::raster) struct Weights<R> {
    second: R,
    third: R,
    w: R,
}

impl<R: Real> Weights<R> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new<T: Stored<R>>(planes: Slopes<'_, T>, at: [R; 2]) -> Self {
        let w = plane(planes, 1, at).inverse();
        Self { second: plane(planes, 2, at) * w, third: plane(planes, 3, at) * w, w }
    }

    /// One part of an attribute.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn part<T: Stored<R>, const N: usize>(&self, [a, b, c]: &Varying<T, N>, i: usize) -> R {
        a[i].read(self.w) + b[i].read(self.w) * self.second + c[i].read(self.w) * self.third
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn mix<T: Stored<R>, const N: usize>(&self, attribute: &Varying<T, N>) -> [R; N] {
        let mut parts = [self.w; N];
        for (i, part) in parts.iter_mut().enumerate() {
            *part = self.part(attribute, i);
        }
        parts
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn coordinates<T: Stored<R>>(
        &self,
        planes: Slopes<'_, T>,
        uvs @ [a, b, c]: &Varying<T, 2>,
    ) -> Coordinates<R> {
        let (uv, w) = (self.mix(uvs), self.w);
        let mut steps = [uv; 2];
        for (step, [_, of_w, of_second, of_third]) in steps.iter_mut().zip(planes) {
            for i in 0..2 {
                let change = b[i].read(w) * of_second.read(w) + c[i].read(w) * of_third.read(w);
                step[i] = (change - (uv[i] - a[i].read(w)) * of_w.read(w)) * w;
            }
        }
        Coordinates { uv, steps }
    }
}

/// Whether u, and whether v, falls as a triangle goes right and down.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(in crate::raster) fn falling<R: Real, T: Stored<R>>(
    like: R,
    [per_x, per_y, _]: Slopes<'_, T>,
    [_, b, c]: &Varying<T, 2>,
) -> [R::Mask; 2] {
    let second = per_x[2].read(like) + per_y[2].read(like);
    let third = per_x[3].read(like) + per_y[3].read(like);
    [
        (b[0].read(like) * second + c[0].read(like) * third).below(0.0),
        (b[1].read(like) * second + c[1].read(like) * third).below(0.0),
    ]
}

/// Texture coordinates at a pixel.
#[derive(Clone, Copy)]
pub(in crate::raster) struct Coordinates<R> {
    pub uv: [R; 2],
    /// Their change for a grid step across, and for one down.
    pub steps: [[R; 2]; 2],
}

impl<R: Real> Coordinates<R> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn transformed(self, transform: &Affine2) -> Self {
        if *transform == Affine2::IDENTITY {
            return self;
        }
        let [u, v] = turned(transform, self.uv);
        Self {
            uv: [u + transform.translation.x, v + transform.translation.y],
            steps: [turned(transform, self.steps[0]), turned(transform, self.steps[1])],
        }
    }
}

/// A change of coordinates, after a map's transform.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn turned<R: Real>(transform: &Affine2, [u, v]: [R; 2]) -> [R; 2] {
    let (x_axis, y_axis) = (transform.matrix2.x_axis, transform.matrix2.y_axis);
    [u * x_axis.x + v * y_axis.x, u * x_axis.y + v * y_axis.y]
}
