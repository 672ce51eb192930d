//! The middle shading passes: texture, alpha tests, light and fog, or a caller's shader.

use super::lanes::{Floats, Isa, bits, kernel, splat};
use super::place::{LANE_X, LANE_Y};
use super::program::Program;
use super::queue::{Head, Row, Rows, Slot};
use super::sampling::{Binding, fetch_located, locate};
use super::texels::Level;
use crate::draw::{CustomShader, DrawList, Filter, MapRole, State};
use crate::raster::sample::{Sampler, run_shader};
use crate::raster::shading::fragment::{Maps, Point, Shader};
use crate::raster::shading::interpolate::Coordinates;
use crate::raster::shading::number::Vector;
use crate::raster::shading::texture::intensity;

pub(super) struct Shade<'a> {
    list: &'a DrawList,
    program: &'a Program,
    state: &'a State,
    shader: Shader<'a>,
}

impl<'a> Shade<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(list: &'a DrawList, program: &'a Program, state: &'a State) -> Self {
        Self { list, program, state, shader: Shader::new(list, state) }
    }

    /// Leaves each slot with its final colours, and with discarded lanes no longer live.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn run<S: Isa>(&self, simd: S, heads: &mut [Head], rows: &mut Rows, tile_corner: [i32; 2]) {
        let (program, state) = (self.program, self.state);
        if let Some(shader) = &state.shader {
            return self.run_custom(simd, shader, heads, rows, tile_corner);
        }
        match &program.texture {
            Some(texture) => self.apply_texture(simd, texture, heads, rows),
            None if self.shader.discards_texel(1.0) == Some(true) => {
                heads.iter_mut().for_each(|head| head.live = 0);
            }
            None => {}
        }
        if program.lit || program.fogged || state.alpha_cutoff.is_some() {
            self.finish(simd, heads, rows);
        }
    }

    /// Whether `run` leaves the alpha unset, for the output to take as 1.
    pub fn leaves_alpha_at_one(&self) -> bool {
        self.state.force_opaque && self.state.shader.is_none() && !self.program.fogged
    }

    #[inline(never)]
    fn apply_texture<S: Isa>(
        &self,
        simd: S,
        texture: &Binding,
        heads: &mut [Head],
        rows: &mut Rows,
    ) {
        let Some((level, filter)) = texture.simple() else {
            texture.find_spots(simd, heads.len(), false, rows);
            texture.sample(
                simd,
                heads,
                &rows.spots,
                self.program.needs_texel_alpha,
                &mut rows.sample,
            );
            return kernel!(simd, {
                for (index, head) in heads.iter_mut().enumerate() {
                    let slot = Slot { simd, index };
                    self.modulate(
                        slot,
                        head,
                        &mut rows.color,
                        #[cfg_attr(not(debug_assertions), inline(always))]
                        |channel| slot.floats(&rows.sample[channel]),
                    );
                }
            });
        };
        kernel!(simd, {
            let level = level;
            for index in 0..heads.len() {
                locate(Slot { simd, index }, level, filter, rows);
            }
        });
        match (filter, self.program.needs_texel_alpha) {
            (Filter::Nearest, _) => kernel!(simd, {
                for (index, head) in heads.iter_mut().enumerate() {
                    let slot = Slot { simd, index };
                    let texels = level.fetch(simd, slot.lanes(&rows.texel));
                    self.modulate(
                        slot,
                        head,
                        &mut rows.color,
                        #[cfg_attr(not(debug_assertions), inline(always))]
                        |channel| texels.channel(channel),
                    );
                }
            }),
            (Filter::Bilinear, true) => kernel!(simd, self.filter(simd, level, heads, rows, true)),
            (Filter::Bilinear, false) => {
                kernel!(simd, self.filter(simd, level, heads, rows, false))
            }
        }
    }

    /// Applies a simple bilinear texture.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn filter<S: Isa>(
        &self,
        simd: S,
        level: Level<'_>,
        heads: &mut [Head],
        rows: &mut Rows,
        has_alpha: bool,
    ) {
        for (index, head) in heads.iter_mut().enumerate() {
            let slot = Slot { simd, index };
            let texels = fetch_located(slot, level, rows);
            let sample = {
                #[cfg_attr(not(debug_assertions), inline(always))]
                |channel| intensity(texels.weighed(channel), channel, true)
            };
            match has_alpha {
                true => self.modulate(slot, head, &mut rows.color, sample),
                false => modulate_rgb(slot, &mut rows.color, sample),
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn modulate<S: Isa>(
        &self,
        slot: Slot<S>,
        head: &mut Head,
        color: &mut [Row; 4],
        sample: impl Fn(usize) -> Floats<S>,
    ) {
        if self.program.needs_texel_alpha {
            let alpha = sample(3);
            multiply(slot, &mut color[3], alpha);
            if let Some(discarded) = self.shader.discards_texel(alpha) {
                head.live &= !bits(discarded);
            }
            if self.shader.texel_channel(0) == 3 {
                return modulate_rgb(slot, color, |_| alpha);
            }
        }
        modulate_rgb(slot, color, sample);
    }

    /// The alpha cutoff, light and fog.
    #[inline(never)]
    fn finish<S: Isa>(&self, simd: S, heads: &mut [Head], rows: &mut Rows) {
        for (role, map) in &self.program.maps {
            map.find_spots(simd, heads.len(), true, rows);
            map.sample(
                simd,
                heads,
                &rows.spots,
                *role == MapRole::Specular,
                &mut rows.maps[*role as usize],
            );
        }
        kernel!(simd, {
            let mut maps: Maps<Floats<S>> = Default::default();
            for (index, head) in heads.iter_mut().enumerate() {
                let slot = Slot { simd, index };
                let color = slot.all(&rows.color);
                if let Some(discarded) = self.shader.discards_color(color[3]) {
                    head.live &= !bits(discarded);
                }
                if head.live == 0 || !(self.program.lit || self.program.fogged) {
                    continue;
                }
                for &(role, _) in &self.program.maps {
                    maps[role as usize] = Some(slot.all(&rows.maps[role as usize]));
                }
                let position = slot.all(&rows.position);
                let point = Point {
                    light: Vector(slot.all(&rows.light)),
                    position: Vector::of(position),
                    distance: position[3],
                    tangent: match self.program.has_tangents {
                        true => slot.all(&rows.tangent),
                        false => [splat(simd, 0.0); 4],
                    },
                };
                slot.put_all(self.shader.finish(color, &point, &maps), &mut rows.color);
            }
        });
    }

    /// A caller's shader is ordinary Rust, so it runs a lane at a time.
    #[inline(never)]
    fn run_custom<S: Isa>(
        &self,
        simd: S,
        shader: &CustomShader,
        heads: &mut [Head],
        rows: &mut Rows,
        [left, top]: [i32; 2],
    ) {
        for (index, head) in heads.iter_mut().enumerate() {
            let (slot, [x, y], live) = (Slot { simd, index }, head.place().pixel(), head.live);
            for lane in (0..S::LANES).filter(|lane| live >> lane & 1 == 1) {
                let value = |row: &Row| slot.lanes(row)[lane];
                let [uv, per_x, per_y] =
                    rows.coordinates[0].each_ref().map(|[u, v]| [value(u), value(v)]);
                let sampler = self.program.texture.as_ref().map(|Binding { texture, .. }| {
                    let at = Coordinates { uv, steps: [per_x, per_y] };
                    let falling = rows.nearest_offsets.each_ref().map(|row| value(row) < 0.0);
                    Sampler::new(texture, self.list.color_space(), &at, falling)
                });
                let pixel =
                    [left + x + LANE_X[lane], top + y + LANE_Y[lane]].map(i32::cast_unsigned);
                match run_shader(shader, sampler, pixel, rows.color.each_ref().map(value), uv) {
                    Some(color) => {
                        (0..4).for_each(|i| slot.lanes_mut(&mut rows.color[i])[lane] = color[i])
                    }
                    None => head.live &= !(1 << lane),
                }
            }
        }
    }
}

/// One channel at a time, and not in a loop, so that all stays in sixteen registers.
#[cfg_attr(not(debug_assertions), inline(always))]
fn modulate_rgb<S: Isa>(
    slot: Slot<S>,
    [r, g, b, _]: &mut [Row; 4],
    sample: impl Fn(usize) -> Floats<S>,
) {
    multiply(slot, r, sample(0));
    multiply(slot, g, sample(1));
    multiply(slot, b, sample(2));
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn multiply<S: Isa>(slot: Slot<S>, row: &mut Row, by: Floats<S>) {
    slot.put(slot.floats(row) * by, row);
}
