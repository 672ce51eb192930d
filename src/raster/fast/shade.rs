//! The middle shading passes: texture, alpha tests, light and fog, or a caller's shader.

use fearless_simd::prelude::*;

use super::interpolate::block_corner;
use super::lanes::{Floats, Ints, LANE_X, LANE_Y, bits, floats, kernel, rows, splat, store_rows};
use super::program::Program;
use super::queue::Slot;
use super::sampling::{Binding, locate_simply};
use crate::draw::{CustomShader, DrawList, Filter, State};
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
    pub fn run<S: Simd>(&self, simd: S, slots: &mut [Slot], tile_corner: [i32; 2]) {
        let (program, state) = (self.program, self.state);
        if let Some(shader) = &state.shader {
            return self.run_custom(shader, slots, tile_corner);
        }
        match &program.texture {
            Some(texture) => self.apply_texture(simd, texture, slots),
            None if self.shader.discards_texel(1.0) == Some(true) => {
                slots.iter_mut().for_each(|slot| slot.live = 0);
            }
            None => {}
        }
        if program.lit || program.fogged || state.alpha_cutoff.is_some() {
            self.finish(simd, slots);
        }
    }

    /// Whether `run` leaves the alpha unset, for the output to take as 1.
    pub fn leaves_alpha_at_one(&self) -> bool {
        self.state.force_opaque && self.state.shader.is_none() && !self.program.fogged
    }

    #[inline(never)]
    fn apply_texture<S: Simd>(&self, simd: S, texture: &Binding, slots: &mut [Slot]) {
        let Some((level, filter)) = texture.simple() else {
            return kernel!(simd, {
                for slot in slots {
                    let sample = texture.sample(simd, slot, slot.falling);
                    self.modulate(
                        slot,
                        #[cfg_attr(not(debug_assertions), inline(always))]
                        |channel| sample[channel],
                    );
                }
            });
        };
        locate_simply(simd, level, filter, slots);
        match filter {
            Filter::Nearest => kernel!(simd, {
                for slot in slots {
                    let texels = level.fetch(simd, &slot.texel);
                    self.modulate(
                        slot,
                        #[cfg_attr(not(debug_assertions), inline(always))]
                        |channel| texels.channel(channel),
                    );
                }
            }),
            Filter::Bilinear => kernel!(simd, {
                for slot in slots {
                    let [across, down] = &slot.weights;
                    let weights =
                        [Ints::load_array_ref(simd, across), Ints::load_array_ref(simd, down)];
                    let texels = level.fetch_four(&slot.texel, weights);
                    self.modulate(
                        slot,
                        #[cfg_attr(not(debug_assertions), inline(always))]
                        |channel| intensity(texels.weighed(channel), channel, true),
                    );
                }
            }),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn modulate<S: Simd>(&self, slot: &mut Slot, sample: impl Fn(usize) -> Floats<S>) {
        let [r, g, b, a] = &mut slot.color;
        if self.program.needs_texel_alpha {
            let alpha = sample(3);
            multiply(a, alpha);
            if let Some(discarded) = self.shader.discards_texel(alpha) {
                slot.live &= !bits(discarded);
            }
            if self.shader.texel_channel(0) == 3 {
                multiply(r, alpha);
                multiply(g, alpha);
                return multiply(b, alpha);
            }
        }
        // One channel at a time, and not in a loop, so that all stays in sixteen registers.
        multiply(r, sample(0));
        multiply(g, sample(1));
        multiply(b, sample(2));
    }

    /// The alpha cutoff, light and fog.
    #[inline(never)]
    fn finish<S: Simd>(&self, simd: S, slots: &mut [Slot]) {
        kernel!(simd, {
            let mut maps: Maps<Floats<S>> = Default::default();
            for slot in slots {
                let color = rows(simd, &slot.color);
                if let Some(discarded) = self.shader.discards_color(color[3]) {
                    slot.live &= !bits(discarded);
                }
                if slot.live == 0 || !(self.program.lit || self.program.fogged) {
                    continue;
                }
                for (role, map) in &self.program.maps {
                    maps[*role as usize] = Some(map.sample(simd, slot, [0; 2]));
                }
                let position = rows(simd, &slot.position);
                let point = Point {
                    light: Vector(rows(simd, &slot.light)),
                    position: Vector::of(position),
                    distance: position[3],
                    tangent: match self.program.has_tangents {
                        true => rows(simd, &slot.tangent),
                        false => [splat(simd, 0.0); 4],
                    },
                };
                store_rows(self.shader.finish(color, &point, &maps), &mut slot.color);
            }
        });
    }

    /// A caller's shader is ordinary Rust, so it runs a lane at a time.
    #[inline(never)]
    fn run_custom(&self, shader: &CustomShader, slots: &mut [Slot], tile_corner: [i32; 2]) {
        for slot in slots {
            let (corner, live) = (block_corner(tile_corner, usize::from(slot.block)), slot.live);
            for lane in (0..16).filter(|lane| live >> lane & 1 == 1) {
                let [uv, per_x, per_y] =
                    slot.coordinates[0].each_ref().map(|[u, v]| [u[lane], v[lane]]);
                let sampler = self.program.texture.as_ref().map(|Binding { texture, .. }| {
                    let at = Coordinates { uv, steps: [per_x, per_y] };
                    let falling = slot.falling.map(|lanes| lanes >> lane & 1 == 1);
                    Sampler::new(texture, self.list.color_space(), &at, falling)
                });
                let pixel =
                    [corner[0] + LANE_X[lane], corner[1] + LANE_Y[lane]].map(i32::cast_unsigned);
                let color = slot.color.each_ref().map(|row| row[lane]);
                match run_shader(shader, sampler, pixel, color, uv) {
                    Some(color) => (0..4).for_each(|i| slot.color[i][lane] = color[i]),
                    None => slot.live &= !(1 << lane),
                }
            }
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn multiply<S: Simd>(row: &mut [f32; 16], by: Floats<S>) {
    (floats(by.simd, row) * by).store_array(row);
}
