//! The samples that a texture may give at a pixel: which levels are read, and how they mix.

use std::f64::consts::SQRT_2;

use glam::DVec2;

use super::{
    allowance::{HALF_FLOAT, LEVEL_FRACTION, LEVEL_LOGARITHM, SRGB_FILTER, TEXTURE_SCALE},
    interval::{Interval, Rgba, UNBOUNDED, hull, least, most},
    setup::Setup,
    weights::{Varying, Weights},
};
use crate::{
    check::oracle::guess::{Chain, DetailBand, Step, may_be_made_trilinear},
    draw::{Filter, Mipmaps, Texture},
};

/// A box that spans more texels than this along a side may give any of the texture's colours.
const MAX_TEXELS_ACROSS: f64 = 16.0;

pub(super) struct Sampler<'a> {
    setup: &'a Setup<'a>,
    texture: &'a Texture,
    min_filter: Filter,
    mipmaps: Mipmaps,
    /// The coordinates, in texels of the first level.
    across: Varying,
    down: Varying,
}

/// The sizes of the changes in the two coordinates over a pixel across, and over a pixel down.
type Derivatives = [[Interval; 2]; 2];

impl<'a> Sampler<'a> {
    pub fn new(setup: &'a Setup<'a>, texture: &'a Texture, uvs: [[Interval; 2]; 3]) -> Self {
        let size = texture.image.size();
        let axis = |axis: usize, side: u32| Varying::new(uvs.map(|uv| uv[axis] * f64::from(side)));
        let is_omitted = setup.guess.chain == Chain::Omitted && texture.mipmaps_optional;
        let (min_filter, mipmaps) = match setup.guess.is_trilinear {
            true if may_be_made_trilinear(texture) => (Filter::Bilinear, Mipmaps::Linear),
            _ if is_omitted => (texture.min_filter, Mipmaps::None),
            _ => (texture.min_filter, texture.mipmaps),
        };
        Self {
            setup,
            texture,
            min_filter,
            mipmaps,
            across: axis(0, size.width()),
            down: axis(1, size.height()),
        }
    }

    /// Adds a box around each sample that is possible.
    pub fn sample(&self, weights: &Weights, samples: &mut Vec<Rgba>) {
        let (min_filter, mag_filter) = (self.min_filter, self.texture.mag_filter);
        let mut at = [self.across.at(weights), self.down.at(weights)];
        if self.mipmaps == Mipmaps::None && min_filter == mag_filter {
            return self.read(0, min_filter, at, samples);
        }
        let [across, down] = [self.across, self.down].map(|axis| axis.paces(weights));
        let derivatives = [[across[0], down[0]], [across[1], down[1]]];
        let mut detail = self.detail(derivatives);
        let anisotropy = self.setup.survey.profile.anisotropy;
        if anisotropy > 1 && self.mipmaps != Mipmaps::None && detail.hi > 0.0 {
            // The filter is the vendor's: some mean of samples within the pixel's footprint.
            let ratio = self.elongation(weights, derivatives);
            detail.lo -= libm::log2(least(ratio, anisotropy.into())).ceil();
            let reach = [across, down].map(|[x, y]| 0.5 * (x.hi + y.hi));
            at = [0, 1].map(|axis| at[axis].widened(reach[axis]));
            let first = samples.len();
            self.read_levels(detail, at, samples);
            let all = samples.drain(first..).reduce(hull);
            return samples.extend(all);
        }
        self.read_levels(detail, at, samples);
    }

    /// One box around every sample that is possible.
    pub fn bounds(&self, weights: &Weights, scratch: &mut Vec<Rgba>) -> Rgba {
        let first = scratch.len();
        self.sample(weights, scratch);
        scratch.drain(first..).fold([Interval::EMPTY; 4], hull)
    }

    /// The level of detail: the logarithm of how many texels a pixel spans.
    fn detail(&self, [[ux, vx], [uy, vy]]: Derivatives) -> Interval {
        let length = |u: f64, v: f64| DVec2::new(u, v).length();
        let largest = most(most(ux.lo, vx.lo), most(uy.lo, vy.lo));
        let longest = most(length(ux.hi, vx.hi), length(uy.hi, vy.hi));
        let mipmapped = self.mipmaps != Mipmaps::None;
        let band = if mipmapped { self.setup.guess.detail } else { DetailBand::Specified };
        let (scale, error) = match band {
            DetailBand::Ideal => {
                let lo = most(length(ux.lo, vx.lo), length(uy.lo, vy.lo));
                (Interval { lo, hi: longest }, LEVEL_LOGARITHM)
            }
            DetailBand::Cheap => (Interval { lo: largest, hi: longest }, LEVEL_LOGARITHM * 2.0),
            DetailBand::Specified => {
                // Vulkan's band, which the conformance tests hold OpenGL to as well.
                let hi = SQRT_2
                    * match mipmapped {
                        true => most(ux.hi + vx.hi, uy.hi + vy.hi),
                        false => most(ux.hi, uy.hi) + most(vx.hi, vy.hi),
                    };
                let error = if mipmapped { LEVEL_FRACTION } else { Interval::ZERO };
                (Interval { lo: largest, hi }.blurred(TEXTURE_SCALE), error)
            }
        };
        scale.through(|scale| libm::log2(most(scale, 1.0 / UNBOUNDED))) + error
    }

    /// The most that the footprint's length may be over its width.
    fn elongation(&self, weights: &Weights, [[ux, vx], [uy, vy]]: Derivatives) -> f64 {
        let (Some(u), Some(v)) = (self.across.changes(weights), self.down.changes(weights)) else {
            return UNBOUNDED;
        };
        let area = (u[0] * v[1] - u[1] * v[0]).abs().lo;
        let squared = most(ux.hi * ux.hi + vx.hi * vx.hi, uy.hi * uy.hi + vy.hi * vy.hi);
        most(squared / most(area, 1.0 / UNBOUNDED), 1.0)
    }

    fn read_levels(&self, detail: Interval, at: [Interval; 2], samples: &mut Vec<Rgba>) {
        let (min_filter, mag_filter) = (self.min_filter, self.texture.mag_filter);
        // Before version 3 of OpenGL ES, this pair of filters changed over half a level later.
        let is_late = (self.mipmaps != Mipmaps::None
            && self.setup.guess.detail == DetailBand::Specified)
            && (min_filter, mag_filter) == (Filter::Nearest, Filter::Bilinear);
        if detail.lo <= if is_late { 0.5 } else { 0.0 } {
            self.read(0, mag_filter, at, samples);
        }
        if detail.hi <= 0.0 {
            return;
        }
        let last = (self.texture.level_count() - 1) as f64;
        let Interval { lo, hi } = detail.clamped(Interval { lo: 0.0, hi: last });
        match self.mipmaps {
            Mipmaps::None => self.read(0, min_filter, at, samples),
            Mipmaps::Nearest => {
                for level in (lo + 0.499) as usize..=(hi + 0.5) as usize {
                    self.read(level, min_filter, at, samples);
                }
            }
            _ => {
                let mixed = self.between_levels(Interval { lo, hi }, at, samples);
                samples.push(mixed);
            }
        }
    }

    /// The mixture is linear between two whole levels, so its extremes lie at the ends of each
    /// stretch of `detail`.
    fn between_levels(&self, detail: Interval, at: [Interval; 2], scratch: &mut Vec<Rgba>) -> Rgba {
        // A sliver may sample anywhere, which no coarser level can add to.
        let widest = most(at[0].width(), at[1].width());
        if widest > 2.0 * MAX_TEXELS_ACROSS * f64::from(1_u32 << detail.lo as u32) {
            return self.setup.survey.textures.anything(self.texture);
        }
        let mut read = |level: usize| {
            let first = scratch.len();
            self.read(level, self.min_filter, at, scratch);
            scratch.drain(first..).fold([Interval::EMPTY; 4], hull)
        };
        let mut level = detail.lo as usize;
        let mut finer = read(level);
        if detail.hi <= level as f64 {
            return finer;
        }
        let is_decoded = self.setup.survey.textures.curve(self.texture).is_some();
        let mut all = [Interval::EMPTY; 4];
        while (level as f64) < detail.hi {
            let (coarser, shares) =
                (read(level + 1), (detail - Interval::point(level as f64)).unit());
            all = hull(
                all,
                std::array::from_fn(|c| {
                    let mixed = |share: f64| finer[c] * (1.0 - share) + coarser[c] * share;
                    let (mixed, both) =
                        (mixed(shares.lo).hull(mixed(shares.hi)), finer[c].hull(coarser[c]));
                    let rounded = match is_decoded && c < 3 {
                        true => mixed.blurred(HALF_FLOAT).widened(0.5 * SRGB_FILTER * both.width()),
                        false => mixed.widened(0.5 * self.setup.allowance.filter / 255.0),
                    };
                    rounded.clamped(both)
                }),
            );
            (level, finer) = (level + 1, coarser);
        }
        all
    }

    fn read(&self, level: usize, filter: Filter, at: [Interval; 2], samples: &mut Vec<Rgba>) {
        let Setup { survey, guess, allowance, .. } = self.setup;
        let level = survey.textures.level(self.texture, guess.chain, level);
        let (first, own) = (self.texture.image.size(), level.least.size());
        let scaled = |axis: Interval, own: u32, first: u32| {
            let (axis, step) = (axis * (f64::from(own) / f64::from(first)), allowance.subtexel);
            let added = match guess.subtexel_step {
                None => return axis.widened(step),
                Some(Step::Nearest) => 0.5,
                Some(Step::Below) => 0.0,
            };
            axis.widened(step / 16.0).through(|at| (at / step + added).floor() * step)
        };
        let at = [
            scaled(at[0], own.width(), first.width()),
            scaled(at[1], own.height(), first.height()),
        ];
        match at.iter().all(|axis| axis.width() <= MAX_TEXELS_ACROSS && axis.magnitude() < 1e9) {
            true => level.sample(filter, at, allowance.filter, samples),
            false => samples.push(survey.textures.anything(self.texture)),
        }
    }
}
