//! The values that an attribute may take at a pixel.

use glam::DVec2;

use super::{
    allowance::ATTRIBUTE,
    interval::{Interval, Interval3, UNBOUNDED, most},
};

/// How a triangle's three corners mix at a pixel.
pub(super) enum Weights {
    Near(Slopes),
    /// On a line: the second corner's weight, and the most that it changes over one pixel.
    Along {
        share: Interval,
        per_pixel: f64,
    },
    /// In any way, and beyond the corners' range by this many times that range.
    Anywhere {
        extrapolation: f64,
    },
}

/// The perspective-correct weights of the second and third corners, and how they change.
pub(super) struct Slopes {
    pub shares: [f64; 2],
    /// Each share's change across and down.
    pub per_pixel: [DVec2; 2],
    /// How far to follow those slopes, in pixels along each axis, to cover every legal sample.
    pub reach: f64,
    /// The relative error of the interpolation itself.
    pub rounding: f64,
    /// The relative change of 1/w over a step of one pixel along each axis.
    pub foreshortening: f64,
    /// The relative change that moving the corners can make to any slope.
    pub distortion: f64,
}

/// One attribute at a triangle's three corners.
#[derive(Clone, Copy)]
pub(super) struct Varying {
    first: f64,
    steps: [f64; 2],
    /// The uncertainty of the corners' own values.
    radius: f64,
}

impl Varying {
    pub fn new([a, b, c]: [Interval; 3]) -> Self {
        let first = a.middle();
        let radius = 0.5 * most(a.width(), most(b.width(), c.width()));
        Self { first, steps: [b.middle() - first, c.middle() - first], radius }
    }

    pub fn of_vectors(corners: [Interval3; 3]) -> [Self; 3] {
        std::array::from_fn(|axis| Self::new(corners.map(|corner| corner.0[axis])))
    }

    pub fn vector_at(axes: &[Self; 3], weights: &Weights) -> Interval3 {
        Interval3(axes.each_ref().map(|axis| axis.at(weights)))
    }

    #[inline]
    pub fn at(&self, weights: &Weights) -> Interval {
        let Self { first, steps: [second, third], radius } = *self;
        match weights {
            Weights::Near(near) => {
                let (a, b) = (second * near.shares[0], third * near.shares[1]);
                let moved = self.slopes(near).abs().element_sum() * near.reach;
                let rounded = (first.abs() + a.abs() + b.abs()) * near.rounding;
                Interval::around(first + a + b, moved + rounded + radius)
            }
            Weights::Along { share, .. } => {
                let rounded = (first.abs() + second.abs()) * ATTRIBUTE;
                (Interval::point(first) + *share * second).widened(rounded + radius)
            }
            Weights::Anywhere { extrapolation } => {
                let corners =
                    Interval::point(first) + Interval::between(second, third).including(0.0);
                corners.widened(corners.width() * extrapolation + radius).blurred(ATTRIBUTE)
            }
        }
    }

    /// The changes over one pixel across and over one down, as a backend may find them from any two
    /// neighbours in a 2x2 block. `None` if they cannot be bounded.
    pub fn changes(&self, weights: &Weights) -> Option<[Interval; 2]> {
        match weights {
            Weights::Near(near) if near.foreshortening < 0.4 && near.distortion < 0.4 => {
                // Within the block 1/w changes by `foreshortening` at most, and the value by `sum`.
                let (slopes, kept) = (self.slopes(near), 1.0 - near.foreshortening);
                let sum = slopes.abs().element_sum() / kept;
                let distorted = sum * near.distortion / (1.0 - near.distortion);
                let rounded = 2.0 * self.at(weights).magnitude() * near.rounding;
                Some(slopes.to_array().map(|slope| {
                    let bent = (slope.abs() + sum) * near.foreshortening;
                    Interval::around(slope, (bent + distorted) / kept + rounded)
                }))
            }
            Weights::Along { per_pixel, .. } => {
                Some([Interval::around(0.0, self.steps[0].abs() * per_pixel); 2])
            }
            _ => (self.steps == [0.0; 2]).then_some([Interval::ZERO; 2]),
        }
    }

    /// The sizes of those changes.
    pub fn paces(&self, weights: &Weights) -> [Interval; 2] {
        let any = [Interval { lo: 0.0, hi: UNBOUNDED }; 2];
        self.changes(weights).map_or(any, |changes| changes.map(Interval::abs))
    }

    fn slopes(&self, near: &Slopes) -> DVec2 {
        near.per_pixel[0] * self.steps[0] + near.per_pixel[1] * self.steps[1]
    }
}
