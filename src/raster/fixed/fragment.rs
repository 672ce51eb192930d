//! The whole pipeline, one fragment at a time, in the reference rasterizer's order.

use core::ops::Range;

use super::blend::Mixed;
use super::cells::{Cell, Cells};
use super::depth::{DepthPlane, FAR};
use super::interpolate::{Slopes, Walk, Weigher, Weights, is_even, mix};
use super::light::Place;
use super::number::{Each, ONE, Vector, clamp_unit, mul, scale, shift, unit};
use super::opaque::fill_nearer;
use super::queue::{Scaled, Varyings};
use super::rgb565::{Rgba, store, unit_of_code};
use super::scan::{Point, Scan, Stretch, Window};
use super::stage::{Material, Stage};
use super::target::Target;
use super::texture::{Bitmap, Sampler};
use crate::draw::{ColorSpace, DepthTest, Filter, Shading, Space, State, TextureMode};

/// A state's share of the work on a fragment.
#[derive(Clone, Copy)]
pub(super) struct Pass<'a> {
    pub stage: &'a Stage,
    pub state: &'a State,
    pub material: &'a Material,
}

/// A fragment that is ready to be blended.
#[derive(Clone, Copy)]
pub(super) enum Shaded {
    /// An alpha test discards it.
    Discarded,
    /// It replaces the pixel with this value.
    Opaque(u16),
    /// From 0 to 1, in the target's space.
    Blended(Rgba),
}

impl Pass<'_> {
    /// A colour times its texel. `None` where an alpha test discards it.
    #[inline]
    pub(super) fn textured(&self, color: Rgba, texel: Option<Rgba>) -> Option<Rgba> {
        let color = texel.map_or(color, |texel| match self.state.texture_mode {
            TextureMode::Modulate => [0, 1, 2, 3].each(|c| scale(color[c], texel[c])),
            TextureMode::AlphaOnly => color.each(|value| scale(value, texel[3])),
        });
        let ([r, g, b, alpha], material) = (color, self.material);
        let kept = texel.map_or(ONE, |texel| texel[3]) > material.texel_alpha_threshold
            && alpha >= material.alpha_cutoff;
        kept.then_some([r, g, b, if self.state.force_opaque { ONE } else { alpha }])
    }

    /// What follows fog.
    #[inline]
    pub(super) fn finish(&self, [r, g, b, alpha]: Rgba) -> Shaded {
        let (stage, mut rgb) = (self.stage, [r, g, b]);
        if stage.target_tone.space() == ColorSpace::Gamma
            && let Some(codes) = stage.tone.encode(rgb)
        {
            rgb = codes.each(unit_of_code);
        }
        if self.state.premultiply {
            rgb = rgb.each(|value| mul(value, alpha));
        }
        match alpha >= ONE && self.material.mixer.covers() {
            true => Shaded::Opaque(store(stage.target_tone, rgb)),
            false => Shaded::Blended([rgb[0], rgb[1], rgb[2], alpha].each(clamp_unit)),
        }
    }

    /// `None` where the fragment leaves the pixel and its depth alone.
    #[inline(always)]
    pub(super) fn blend(&self, shaded: &Shaded, stored: u16, at: [i32; 2]) -> Option<Mixed> {
        match *shaded {
            Shaded::Discarded => None,
            Shaded::Opaque(pixel) => Some(Mixed { pixel, shows: true }),
            Shaded::Blended(color) => {
                let Stage { target_tone, extras, .. } = self.stage;
                self.material.mixer.mix((*target_tone, extras.solve), color, stored, at)
            }
        }
    }
}

/// A texel's fragments are all alike, so it is shaded once for each run of them.
struct Texels<'a> {
    general: &'a General<'a>,
    sampler: &'a Sampler<'a>,
    uvs: &'a Scaled<2>,
    last: usize,
}

impl Texels<'_> {
    fn place(&self, walk: &Walk<'_>) -> usize {
        self.sampler.nearest(mix(&self.uvs.corners, walk.weights().shares))
    }

    fn shade(&mut self, place: usize, kept: &mut Shaded) {
        if place != core::mem::replace(&mut self.last, place) {
            *kept = self.general.shade(&Weights::default(), Some(self.sampler.bitmap.color(place)));
        }
    }

    /// Shades the texel at a pixel, and gives the positions that surely share it.
    #[inline(never)]
    fn enter(
        &mut self,
        cells: &Cells,
        position: [u32; 2],
        at: [i32; 2],
        kept: &mut Shaded,
    ) -> Cell {
        let (place, cell) = match cells.find(position) {
            Some((texel, cell)) => (self.sampler.place(texel), cell),
            None => (self.place(&self.general.weigher.along(at, 0)), Cell::default()),
        };
        self.shade(place, kept);
        cell
    }
}

/// A triangle with any state.
pub(super) struct General<'a> {
    id: u32,
    points: [Point; 3],
    pass: Pass<'a>,
    varyings: Varyings,
    weigher: Weigher,
    depth: Option<DepthPlane>,
    sampler: Option<Sampler<'a>>,
    one_color: bool,
}

impl<'a> General<'a> {
    pub(super) fn new(
        (id, points, nearness): (u32, [Point; 3], [i32; 3]),
        window: Window,
        pass: Pass<'a>,
        varyings: Varyings,
        bitmap: Option<Bitmap<'a>>,
    ) -> Self {
        let Pass { stage, state, material } = pass;
        let depth = || DepthPlane::new(stage.depth_format, &Slopes::new(points, window), nearness);
        let weigher = Weigher::new(points, varyings.perspective);
        let sampler = bitmap.zip(varyings.uvs).map(|(bitmap, uvs)| {
            let falling = [0, 1].each(|axis| weigher.falls(uvs.corners.each(|uv| uv[axis])));
            Sampler::new(bitmap, uvs.bits, falling, stage.is_flat || state.space == Space::Screen)
        });
        let (depth, one_color) = (material.uses_depth.then(depth), is_even(&varyings.colors));
        Self { id, points, pass, weigher, depth, sampler, one_color, varyings }
    }

    /// Chooses the loop that shades least.
    pub(super) fn draw(&self, scan: &Scan, target: &mut Target<'_>) {
        let Varyings { uvs, lit, positions, fog, .. } = &self.varyings;
        let only_texels_vary = self.one_color
            && positions.is_none()
            && lit.as_ref().is_none_or(is_even)
            && fog.as_ref().is_none_or(|fog| is_even(&fog.corners));
        let is_nearest = |sampler: &Sampler<'_>| {
            [sampler.bitmap.min_filter, sampler.bitmap.mag_filter] == [Filter::Nearest; 2]
        };
        let anywhere = Weights::default();
        match self.sampler.as_ref().zip(uvs.as_ref()) {
            None if only_texels_vary => {
                let shaded = self.shade(&anywhere, None);
                self.fill(scan, target, &mut |_, kept| *kept = shaded);
            }
            Some((sampler, uvs)) if only_texels_vary && is_nearest(sampler) => {
                let mut texels = Texels { general: self, sampler, uvs, last: usize::MAX };
                let (place, shares) = ((self.points, target.window), self.varyings.perspective);
                let bare = self.pass.material.plain && target.ids.is_empty();
                match bare.then(|| Cells::new(place, shares, &uvs.corners, sampler)).flatten() {
                    Some(cells) => self.fill_cells(scan, target, &cells, &mut texels),
                    None => self.fill(scan, target, &mut |walk, kept| {
                        texels.shade(texels.place(walk), kept);
                    }),
                }
            }
            textured => self.fill(scan, target, &mut |walk, kept| {
                let weights = walk.weights();
                let texel = textured.map(|(sampler, uvs)| match self.pass.stage.extras.bilinear {
                    Some(sample) => sample(&self.weigher, sampler, uvs, &weights),
                    None => {
                        sampler.bitmap.color(sampler.nearest(mix(&uvs.corners, weights.shares)))
                    }
                });
                *kept = self.shade(&weights, texel);
            }),
        }
    }

    /// For a plain material, where only nearest texels vary.
    #[inline(never)]
    fn fill_cells(
        &self,
        scan: &Scan,
        target: &mut Target<'_>,
        cells: &Cells,
        texels: &mut Texels<'_>,
    ) {
        let (window, mut shaded, mut cell) = (target.window, Shaded::Discarded, Cell::default());
        let nearness = self.depth.as_ref().map(|depth| depth.nearness).unwrap_or_default();
        let even_code = self.depth.as_ref().and_then(DepthPlane::even_codes);
        scan.for_each_stretch(|stretch| {
            let (mut column, [mut values, steps]) = (stretch.start, cells.along(&stretch));
            while column < stretch.end {
                let (position, at) = (Cells::position(values), window.pixel(column, stretch.row));
                if !cell.holds(position) {
                    cell = texels.enter(cells, position, at, &mut shaded);
                }
                let count = cell.run(values, steps, stretch.end - column);
                let places =
                    Stretch { start: column, end: column + count, ..stretch }.places(window.stride);
                let near = [nearness.at(column, stretch.row), nearness.step()];
                match (shaded, &self.depth) {
                    (Shaded::Opaque(pixel), None) => target.color[places].fill(pixel),
                    (Shaded::Opaque(pixel), Some(depth)) => {
                        let buffers =
                            (&mut target.color[places.clone()], &mut target.depth[places]);
                        match &even_code {
                            Some(code) => fill_nearer(buffers, pixel, near, code),
                            None => fill_nearer(buffers, pixel, near, |it| depth.code(it)),
                        }
                    }
                    _ => self.blend_run(&shaded, places, (at, near[0]), target),
                }
                values = [0, 1, 2].each(|i| values[i].wrapping_add(steps[i].wrapping_mul(count)));
                column += count;
            }
        });
    }

    /// Neighbouring fragments of one shade, under a plain material, from the first one's pixel and
    /// nearness.
    #[inline(never)]
    fn blend_run(
        &self,
        shaded: &Shaded,
        places: Range<usize>,
        (mut at, mut near): ([i32; 2], i32),
        target: &mut Target<'_>,
    ) {
        for place in places {
            let code = self.depth.as_ref().map(|depth| depth.code(near));
            if code.is_none_or(|code| code < target.depth[place])
                && let Some(mixed) = self.pass.blend(shaded, target.color[place], at)
            {
                target.color[place] = mixed.pixel;
                code.into_iter().for_each(|code| target.depth[place] = code);
            }
            near = near.wrapping_add(self.depth.as_ref().map_or(0, |depth| depth.nearness.step()));
            at[0] += 1 << target.window.x_shift;
        }
    }

    /// `shade` brings the last fragment's shade up to date.
    #[inline(never)]
    fn fill(
        &self,
        scan: &Scan,
        target: &mut Target<'_>,
        shade: &mut dyn FnMut(&Walk<'_>, &mut Shaded),
    ) {
        let (Pass { state, material, .. }, window) = (self.pass, target.window);
        let (stencil, mut shaded) = (state.stencil, Shaded::Discarded);
        let nearness = self.depth.as_ref().map(|depth| depth.nearness).unwrap_or_default();
        scan.for_each_stretch(|stretch| {
            let mut at = window.pixel(stretch.start, stretch.row);
            let mut walk = self.weigher.along(at, window.x_shift);
            let mut near = nearness.at(stretch.start, stretch.row);
            for place in stretch.places(window.stride) {
                let code = self.depth.as_ref().map_or(FAR, |depth| depth.code(near));
                let passes = match state.depth.test {
                    DepthTest::Off => true,
                    DepthTest::Less => code < target.depth[place],
                    DepthTest::LessThanEarlierCalls => code < target.earlier_depth[place],
                };
                if passes && target.stencil.get(place).unwrap_or(&0) & stencil.mask == stencil.value
                {
                    target.fragments += 1;
                    shade(&walk, &mut shaded);
                    if stencil.set != 0 {
                        if !matches!(shaded, Shaded::Discarded) {
                            target.stencil[place] |= stencil.set;
                        }
                    } else if let Some(mixed) = self.pass.blend(&shaded, target.color[place], at) {
                        target.color[place] = mixed.pixel;
                        if material.writes_depth {
                            target.depth[place] = code;
                        }
                        if mixed.shows {
                            target.mark(place, self.id);
                        }
                    }
                }
                walk.advance();
                near = near.wrapping_add(nearness.step());
                at[0] += 1 << window.x_shift;
            }
        });
    }

    fn shade(&self, weights: &Weights, texel: Option<Rgba>) -> Shaded {
        let (colors, stage) = (&self.varyings.colors, self.pass.stage);
        let color = if self.one_color { colors[0] } else { mix(colors, weights.shares) };
        let Some([r, g, b, alpha]) = self.pass.textured(color, texel) else {
            return Shaded::Discarded;
        };
        let [r, g, b] = match &self.varyings.lit {
            Some(lit) => self.light([r, g, b], mix(lit, weights.shares), weights),
            None => [r, g, b],
        };
        let mut color = [r, g, b, alpha];
        if let Some((fog, shares)) = stage.fog.as_ref().zip(self.varyings.fog.as_ref()) {
            let [share] = mix(&shares.corners, weights.shares);
            let share = shift(share.into(), 16 - shares.bits).clamp(0, ONE.into());
            color = fog.apply(share as i32, color);
        }
        self.pass.finish(color)
    }

    /// `lit` is [`Varyings::lit`] at the fragment.
    #[inline]
    fn light(&self, color: Vector, lit: Vector, weights: &Weights) -> Vector {
        let Pass { stage, material, .. } = self.pass;
        let Some(phong) = stage.extras.phong.filter(|_| material.shading == Shading::Phong) else {
            return material.finish.lit(color, lit);
        };
        let place = |positions: &Scaled<3>| Place {
            position: mix(&positions.corners, weights.shares),
            bits: positions.bits,
        };
        let place = self.varyings.positions.as_ref().map(place).unwrap_or_default();
        phong(&stage.lights, &material.finish, place, unit(lit), color)
    }
}

pub(super) type Sample = fn(&Weigher, &Sampler<'_>, &Scaled<2>, &Weights) -> Rgba;

/// A texel by whichever filter applies.
pub(super) fn sample(
    weigher: &Weigher,
    sampler: &Sampler<'_>,
    uvs: &Scaled<2>,
    weights: &Weights,
) -> Rgba {
    let (uv, bitmap) = (mix(&uvs.corners, weights.shares), &sampler.bitmap);
    let minifies = bitmap.min_filter != bitmap.mag_filter
        && weigher.minifies(weights, uvs.corners.each(|corner| sampler.offset(uv, corner)));
    sampler.sample(if minifies { bitmap.min_filter } else { bitmap.mag_filter }, uv)
}
