//! The middle shading passes: texture, alpha tests, light and fog, or a caller's shader.

use super::lanes::{Floats, Isa, bits, kernel, splat};
use super::place::{LANE_X, LANE_Y};
use super::program::Program;
use super::queue::{Head, Row, Rows, Slot};
use super::sampling::{Binding, TEXTURE, sample};
use crate::draw::{CustomShader, DrawList, State};
use crate::raster::sample::{Sampler, run_shader};
use crate::raster::shading::fragment::{Maps, Point, Shader};
use crate::raster::shading::interpolate::Coordinates;
use crate::raster::shading::number::{Rgba, Vector};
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
        sample(simd, core::slice::from_ref(texture), heads, rows);
        kernel!(simd, {
            let (color, texels) = (&mut rows.color, &rows.samples[TEXTURE]);
            if !self.program.needs_texel_alpha {
                for index in 0..heads.len() {
                    let slot = Slot { simd, index };
                    modulate(slot, color, intensities(slot, texels));
                }
                return;
            }
            for (index, head) in heads.iter_mut().enumerate() {
                let slot = Slot { simd, index };
                let texel @ [.., alpha] = intensities(slot, texels);
                slot.put(slot.floats(&color[3]) * alpha, &mut color[3]);
                if let Some(discarded) = self.shader.discards_texel(alpha) {
                    head.live &= !bits(discarded);
                }
                modulate(
                    slot,
                    color,
                    if self.shader.texel_channel(0) == 3 { [alpha; 4] } else { texel },
                );
            }
        });
    }

    /// The alpha cutoff, light and fog.
    #[inline(never)]
    fn finish<S: Isa>(&self, simd: S, heads: &mut [Head], rows: &mut Rows) {
        for aligned in &self.program.maps {
            sample(simd, aligned, heads, rows);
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
                for role in self.program.maps.iter().flatten().filter_map(|map| map.role) {
                    maps[role as usize] = Some(intensities(slot, &rows.samples[role as usize]));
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

/// A weighed sample's channels, from 0 to 1.
#[cfg_attr(not(debug_assertions), inline(always))]
fn intensities<S: Isa>(slot: Slot<S>, sample: &[Row; 4]) -> Rgba<Floats<S>> {
    let mut channels = slot.all(sample);
    for (index, channel) in channels.iter_mut().enumerate() {
        *channel = intensity(*channel, index, true);
    }
    channels
}

/// Multiplies red, green and blue.
#[cfg_attr(not(debug_assertions), inline(always))]
fn modulate<S: Isa>(slot: Slot<S>, color: &mut [Row; 4], texel: Rgba<Floats<S>>) {
    for (row, by) in color[..3].iter_mut().zip(texel) {
        slot.put(slot.floats(row) * by, row);
    }
}
