//! The samples that one level of a texture may give for a box of coordinates.

use super::{
    allowance::{HALF_FLOAT, ROUNDING, SRGB_FILTER},
    interval::{Interval, Rgba, hull, least, most},
    srgb::{Curve, code_step, decoding_error},
};
use crate::draw::{Filter, Image, Texture, Wrap};

/// Beyond this many different texels, nearest filtering gives their hull.
const MAX_CHOICES: usize = 9;

type Texel = [f64; 4];

pub(super) struct Level<'a> {
    /// The least and the greatest that each texel may be. Unless a driver made them, they are one.
    pub least: &'a Image,
    pub greatest: &'a Image,
    /// How far beyond those it may be, in codes.
    pub doubt: f64,
    pub texture: &'a Texture,
    /// The curve that red, green and blue are decoded by, if any.
    pub curve: Option<&'static Curve>,
}

impl Level<'_> {
    /// Adds a box around each sample that is possible. The coordinates are in the level's texels,
    /// and `error` is the filter's own, in codes.
    pub fn sample(
        &self,
        filter: Filter,
        [s, t]: [Interval; 2],
        error: f64,
        samples: &mut Vec<Rgba>,
    ) {
        if filter == Filter::Nearest {
            return self.nearest(s, t, samples);
        }
        let (s, t) = (s - Interval::point(0.5), t - Interval::point(0.5));
        let low = self.bilinear(self.least, s, t, error);
        samples.push(match std::ptr::eq(self.least, self.greatest) {
            true => low,
            false => hull(low, self.bilinear(self.greatest, s, t, error)),
        });
    }

    fn nearest(&self, s: Interval, t: Interval, samples: &mut Vec<Rgba>) {
        let first = samples.len();
        for row in floor(t.lo)..=floor(t.hi) {
            for column in floor(s.lo)..=floor(s.hi) {
                let (column, row) = (self.column(column), self.row(row));
                let [lo, hi] =
                    [self.least, self.greatest].map(|image| self.fetch(image, column, row));
                let sample =
                    self.decoded(std::array::from_fn(|c| Interval { lo: lo[c], hi: hi[c] }));
                if !samples[first..].contains(&sample) {
                    samples.push(sample);
                }
            }
        }
        if samples.len() - first > MAX_CHOICES {
            let all = samples.drain(first..).reduce(hull);
            samples.extend(all);
        }
    }

    /// Between four texel centres the filter is bilinear, so its extremes lie at the corners of
    /// each piece of the box. Rounding never takes a sample outside the texels that it mixes.
    fn bilinear(&self, image: &Image, s: Interval, t: Interval, error: f64) -> Rgba {
        let (mut mixed, mut texels) = ([Interval::EMPTY; 4], [Interval::EMPTY; 4]);
        for row in floor(t.lo)..=floor(t.hi) {
            let (top, bottom) = (self.row(row), self.row(row + 1));
            let down = (t - Interval::point(row as f64)).unit();
            for column in floor(s.lo)..=floor(s.hi) {
                let (left, right) = (self.column(column), self.column(column + 1));
                let across = (s - Interval::point(column as f64)).unit();
                let (a, b) = (self.fetch(image, left, top), self.fetch(image, right, top));
                let (p, q) = (self.fetch(image, left, bottom), self.fetch(image, right, bottom));
                for c in 0..4 {
                    let along = |share: f64| {
                        let upper = a[c] + (b[c] - a[c]) * share;
                        let lower = p[c] + (q[c] - p[c]) * share;
                        down.through(|share| upper + (lower - upper) * share)
                    };
                    mixed[c] = mixed[c].hull(along(across.lo)).hull(along(across.hi));
                    let four = Interval::between(a[c], b[c]).hull(Interval::between(p[c], q[c]));
                    texels[c] = texels[c].hull(four);
                }
            }
        }
        self.decoded(std::array::from_fn(|c| {
            let rounded = match self.curve {
                Some(_) if c < 3 => {
                    mixed[c].blurred(HALF_FLOAT).widened(SRGB_FILTER * texels[c].width())
                }
                _ => mixed[c].widened(error / 255.0),
            };
            rounded.clamped(texels[c])
        }))
    }

    /// Adds the error of turning codes into values. The codes 0 and 255 have none.
    #[inline]
    pub fn decoded(&self, sample: Rgba) -> Rgba {
        std::array::from_fn(|c| {
            let sample = match self.curve {
                _ if self.doubt == 0.0 => sample[c],
                Some(_) if c < 3 => sample[c].widened(self.doubt * code_step(sample[c].hi)).unit(),
                _ => sample[c].widened(self.doubt / 255.0).unit(),
            };
            let Interval { lo, hi } = sample;
            match self.curve {
                Some(_) if c < 3 => Interval {
                    lo: most(lo - decoding_error(lo), 0.0),
                    hi: least(hi + decoding_error(hi), 1.0),
                },
                _ if lo >= 1.0 => Interval::ONE,
                _ => sample.blurred(4.0 * ROUNDING),
            }
        })
    }

    #[inline]
    fn fetch(&self, image: &Image, column: usize, row: usize) -> Texel {
        self.value(image.pixels()[row * image.size().width() as usize + column])
    }

    #[inline]
    pub fn value(&self, [r, g, b, a]: [u8; 4]) -> Texel {
        let plain = |code: u8| f64::from(code) * (1.0 / 255.0);
        match self.curve {
            Some(curve) => [curve.decode(r), curve.decode(g), curve.decode(b), plain(a)],
            None => [plain(r), plain(g), plain(b), plain(a)],
        }
    }

    fn column(&self, index: i64) -> usize {
        wrapped(index, self.least.size().width(), self.texture.wrap_u)
    }

    fn row(&self, index: i64) -> usize {
        wrapped(index, self.least.size().height(), self.texture.wrap_v)
    }
}

/// Without SSE4, `f64::floor` is a library call.
fn floor(value: f64) -> i64 {
    let truncated = value as i64;
    truncated - i64::from(value < truncated as f64)
}

/// `index` fits 32 bits, where division is quicker.
#[inline]
fn wrapped(index: i64, side: u32, wrap: Wrap) -> usize {
    let (index, side) = (index as i32, side as i32);
    let inside = match wrap {
        _ if (0..side).contains(&index) => index,
        Wrap::Repeat => index.rem_euclid(side),
        Wrap::Clamp => index.clamp(0, side - 1),
        Wrap::Mirror => {
            let place = index.rem_euclid(2 * side);
            place.min(2 * side - 1 - place)
        }
    };
    inside as usize
}
