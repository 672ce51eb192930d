//! The terms of glTF's BRDF over intervals, each bounded over the forms that are in use.
//!
//! Throughout, `a2` is the roughness to the fourth power. A form is `None` where any will do.

use std::{f64::consts::PI, sync::LazyLock};

use crate::check::oracle::{
    Brdf,
    replay::interval::{Interval, least, most},
};

/// The cells along each side of the table of albedos.
const CELLS: usize = 16;
/// The relative error of an engine's own table, which is sampled and held in half precision.
const ALBEDO_ERROR: f64 = 0.02;
/// How far below its last cell the true albedo of the roughest surface lies.
const BEYOND_THE_TABLE: f64 = 0.88;

/// The hull of a term's value with some feature and without, for each that `form` allows.
pub(super) fn either(
    form: Option<bool>,
    with: impl FnOnce() -> Interval,
    without: impl FnOnce() -> Interval,
) -> Interval {
    match form {
        Some(true) => with(),
        Some(false) => without(),
        None => with().hull(without()),
    }
}

/// Schlick's (1 - cosine)^5, or its common approximation by a power of two.
pub(super) fn grazing(cosine: Interval) -> Interval {
    let rest = cosine.unit().complement();
    let exact = rest.through(|x| x * x * x * x * x);
    // The two differ by less than this everywhere, and by much less where they are small.
    Interval {
        lo: most(exact.lo - least(0.004, 0.1 * exact.lo), 0.0),
        hi: exact.hi + 0.0002 + least(0.0045, 0.03 * rest.hi),
    }
}

/// Pi times the GGX distribution, which rises with the cosine and has one peak in `a2`.
pub(super) fn distribution(cosine: Interval, a2: Interval) -> Interval {
    let at = |h2: f64, a2: f64| {
        let spread = 1.0 - h2 + a2 * h2;
        a2 / (spread * spread)
    };
    // Single precision cannot hold a cosine any nearer to 1.
    let h2 = cosine.unit().squared().widened(3e-7).unit();
    let peak = ((1.0 - h2.hi) / most(h2.hi, 1e-9)).clamp(a2.lo, a2.hi);
    Interval { lo: least(at(h2.lo, a2.lo), at(h2.lo, a2.hi)), hi: at(h2.hi, peak) }
}

/// The visibility term times N.L. It rises with N.L, and falls with N.V and with roughness.
pub(super) fn visibility(
    nl: Interval,
    nv: Interval,
    roughness: Interval,
    is_correlated: Option<bool>,
) -> Interval {
    let separable =
        |nl: f64, nv: f64, k: f64| 0.25 * nl / ((nl * (1.0 - k) + k) * (nv * (1.0 - k) + k));
    let hi = correlated(nl.hi, nv.lo, fourth(roughness.lo));
    // Schlick's form with the k for punctual lights is the darkest of the separable ones.
    let darkest = || separable(nl.lo, nv.hi, (roughness.hi + 1.0) * (roughness.hi + 1.0) / 8.0);
    let lo = correlated(nl.lo, nv.hi, fourth(roughness.hi));
    match is_correlated {
        Some(true) => Interval { lo, hi },
        _ => Interval { lo: least(lo, darkest()), hi },
    }
}

pub(super) fn fourth(roughness: f64) -> f64 {
    let alpha = roughness * roughness;
    alpha * alpha
}

fn correlated(nl: f64, nv: f64, a2: f64) -> f64 {
    let root = |cosine: f64| (a2 + (1.0 - a2) * cosine * cosine).sqrt();
    0.5 * nl / most(nv * root(nl) + nl * root(nv), 1e-6)
}

/// What multiple scattering adds to a highlight, as a share of it, for a surface that reflects all
/// light: 1/E - 1, where E is the albedo of single scattering.
pub(super) fn scattered(nv: Interval, roughness: Interval, brdf: &Brdf) -> Interval {
    let is_added = brdf.multiple_scattering;
    if brdf.own_scattering {
        // It rises with both.
        let gain = |nv: f64, a2: f64| 2.25 * a2 * nv / (a2 + (1.0 - a2) * nv * nv).sqrt();
        return Interval {
            lo: gain(nv.lo, fourth(roughness.lo)),
            hi: gain(nv.hi, fourth(roughness.hi)),
        };
    }
    if is_added == Some(false) {
        return Interval::ZERO;
    }
    // Between the cells' centres the table is bilinear, so its extremes are at the ends and there.
    let stops = |value: Interval| {
        let last = Interval { lo: 0.0, hi: (CELLS - 1) as f64 };
        let Interval { lo, hi } = (value * CELLS as f64 - Interval::point(0.5)).clamped(last);
        [lo, hi].into_iter().chain((lo as usize + 1..=hi as usize).map(|cell| cell as f64))
    };
    let albedos = stops(nv).flat_map(|row| stops(roughness).map(move |column| albedo(row, column)));
    let albedo = albedos.fold(Interval::EMPTY, Interval::including).blurred(ALBEDO_ERROR).unit();
    match is_added {
        Some(_) => albedo.through(|albedo| 1.0 / albedo - 1.0),
        None => Interval { lo: 0.0, hi: 1.0 / (albedo.lo * BEYOND_THE_TABLE) - 1.0 },
    }
}

fn albedo(row: f64, column: f64) -> f64 {
    static TABLE: LazyLock<[[f64; CELLS]; CELLS]> = LazyLock::new(|| {
        let center = |cell: usize| (cell as f64 + 0.5) / CELLS as f64;
        std::array::from_fn(|row| {
            std::array::from_fn(|column| integrated(center(row), center(column)))
        })
    });
    let (top, left) = ((row as usize).min(CELLS - 2), (column as usize).min(CELLS - 2));
    let along = |cells: &[f64; CELLS]| {
        cells[left] + (cells[left + 1] - cells[left]) * (column - left as f64)
    };
    let (upper, lower) = (along(&TABLE[top]), along(&TABLE[top + 1]));
    upper + (lower - upper) * (row - top as f64)
}

/// The albedo of single scattering, by the midpoint rule over the distribution of half vectors.
fn integrated(nv: f64, roughness: f64) -> f64 {
    const RINGS: u32 = 64;
    const SPOKES: u32 = 16;
    let (a2, aside) = (fourth(roughness), (1.0 - nv * nv).sqrt());
    let middle = |step: u32, steps: u32| (f64::from(step) + 0.5) / f64::from(steps);
    let turns: Vec<_> = (0..SPOKES).map(|spoke| libm::cos(PI * middle(spoke, SPOKES))).collect();
    let ring = |ring: u32| {
        // The cube crowds the rings towards the lobe's long tail.
        let t = middle(ring, RINGS);
        let tail = t * t * t;
        let nh = (tail / (a2 + (1.0 - a2) * tail)).sqrt();
        let reflected = |turn: &f64| {
            let vh = aside * (1.0 - nh * nh).sqrt() * turn + nv * nh;
            4.0 * correlated(most(2.0 * vh * nh - nv, 0.0), nv, a2) * vh / nh
        };
        3.0 * t * t * turns.iter().map(reflected).sum::<f64>()
    };
    (0..RINGS).map(ring).sum::<f64>() / f64::from(RINGS * SPOKES)
}
