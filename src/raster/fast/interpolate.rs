//! The first shading pass: each fragment's attributes, from its triangle.

use fearless_simd::prelude::*;

use super::chunk::{Chunk, look_up};
use super::lanes::{
    Floats, Ints, LANE_X, LANE_Y, Lanes, Mask, Words, bits, floats, kernel, mask, splat, words,
};
use super::program::Program;
use super::queue::{Patch, Slot};
use super::record::{Mapped, Surface};
use crate::draw::{Shading, State};
use crate::raster::frame::{BLOCK_SIDE, BLOCKS_ACROSS};
use crate::raster::shading::corners::Lit;
use crate::raster::shading::interpolate::{Slopes, Varying, Weights, falling, plane};
use crate::raster::shading::number::{Stored, unit};
use crate::raster::triangle::{GridPoint, SUBPIXELS, pixel_center};

/// The grid steps from a tile's first block to each of a row. Offsets are whole numbers below 2^24,
/// so adding these is exact.
static BLOCK_STEPS: [f32; BLOCKS_ACROSS] = {
    let (mut steps, mut block) = ([0.0; BLOCKS_ACROSS], 0);
    while block < BLOCKS_ACROSS {
        steps[block] = (block as i32 * BLOCK_SIDE as i32 * SUBPIXELS) as f32;
        block += 1;
    }
    steps
};

/// The top left pixel of a block, in the tile whose top left pixel is `corner`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn block_corner(corner: [i32; 2], block: usize) -> [i32; 2] {
    let offset = |blocks: usize| blocks as i32 * BLOCK_SIDE as i32;
    [corner[0] + offset(block % BLOCKS_ACROSS), corner[1] + offset(block / BLOCKS_ACROSS)]
}

/// The grid steps from `origin` to each pixel centre of a block.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn offsets<S: Simd>(simd: S, origin: GridPoint, pixel: [i32; 2]) -> [Floats<S>; 2] {
    let x = Ints::load_array(simd, LANE_X) * SUBPIXELS + (pixel_center(pixel[0]) - origin[0]);
    let y = Ints::load_array(simd, LANE_Y) * SUBPIXELS + (pixel_center(pixel[1]) - origin[1]);
    [x.to_float(), y.to_float()]
}

/// What is interpolated: one triangle for all the lanes, or one for each.
#[derive(Clone, Copy)]
pub(super) struct Inputs<'a, T> {
    pub planes: Slopes<'a, T>,
    pub tint: [f32; 4],
    pub colors: Option<&'a Varying<T, 4>>,
    pub uvs: &'a Varying<T, 2>,
    pub lit: Option<&'a Lit<T>>,
    pub mapped: Option<&'a Mapped<T>>,
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn write<S: Simd>(lanes: Option<Mask<S>>, value: Floats<S>, row: &mut Lanes) {
    match lanes {
        Some(lanes) => lanes.select(value, floats(value.simd, row)).store_array(row),
        None => value.store_array(row),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn write_rows<S: Simd, const N: usize>(
    lanes: Option<Mask<S>>,
    values: [Floats<S>; N],
    rows: &mut [Lanes; N],
) {
    for (&value, row) in values.iter().zip(rows) {
        write(lanes, value, row);
    }
}

/// The attributes that a program reads.
#[derive(Clone, Copy)]
pub(super) struct Attributes {
    alpha: bool,
    depth: bool,
    pub uvs: bool,
    steps: bool,
    falling: bool,
    pub lit: bool,
    position: bool,
    pub mapped: bool,
    tangent: bool,
    more_sets: usize,
}

impl Attributes {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(program: &Program, state: &State) -> Self {
        Self {
            alpha: program.needs_alpha,
            depth: state.depth.write && !program.deferred,
            uvs: program.needs_uvs,
            steps: program.needs_steps,
            falling: program.needs_falling,
            lit: program.lit || program.fogged,
            position: matches!(state.surface.shading, Shading::Phong | Shading::Pbr),
            mapped: program.is_mapped(),
            tangent: program.has_tangents,
            more_sets: program.more_sets.len(),
        }
    }

    /// Fills the slots of a queue, in the tile whose top left pixel is `corner`.
    #[inline(never)]
    pub fn fill_queue<S: Simd>(
        self,
        simd: S,
        chunks: &[Chunk],
        corner: [i32; 2],
        slots: &mut [Slot],
        patches: &[Patch],
    ) {
        kernel!(simd, {
            for same in slots.chunk_by_mut(|a, b| a.surface == b.surface) {
                let (chunk, surface) = look_up(chunks, same[0].surface);
                let (inputs, at) =
                    (self.inputs(chunk, surface), offsets(simd, surface.planes.origin, corner));
                // The commonest sets of attributes are passed as constants.
                let few = Self { depth: false, steps: false, ..self };
                let unlit = Inputs { lit: None, mapped: None, ..inputs };
                match (self.depth || self.steps || self.lit, self.uvs, surface.has_colors) {
                    (false, true, false) => {
                        let inputs = Inputs { colors: None, ..unlit };
                        Self { uvs: true, ..few }.fill_blocks(&inputs, surface.id, at, same, None);
                    }
                    (false, false, true) => {
                        let inputs = Inputs { colors: Some(&surface.colors), ..unlit };
                        Self { uvs: false, ..few }.fill_blocks(&inputs, surface.id, at, same, None);
                    }
                    _ => self.fill_blocks(&inputs, surface.id, at, same, None),
                }
            }
            for patch in patches {
                let (chunk, surface) = look_up(chunks, patch.surface);
                let (inputs, at) =
                    (self.inputs(chunk, surface), offsets(simd, surface.planes.origin, corner));
                let slot = core::slice::from_mut(&mut slots[usize::from(patch.slot)]);
                self.fill_blocks(&inputs, surface.id, at, slot, Some(mask(simd, patch.lanes)));
            }
        });
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn inputs<'c>(&self, chunk: &'c Chunk, surface: &'c Surface) -> Inputs<'c, f32> {
        Inputs {
            planes: surface.planes.slopes(),
            tint: surface.tint,
            colors: surface.has_colors.then_some(&surface.colors),
            uvs: &surface.uvs,
            lit: self.lit.then(|| &chunk.lit[usize::from(surface.lit)]),
            mapped: self.mapped.then(|| &chunk.mapped[usize::from(surface.mapped)]),
        }
    }

    /// `[x, y]` are the offsets of the tile's first block.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fill_blocks<S: Simd>(
        &self,
        inputs: &Inputs<'_, f32>,
        id: u32,
        [x, y]: [Floats<S>; 2],
        slots: &mut [Slot],
        lanes: Option<Mask<S>>,
    ) {
        let (simd, id) = (x.simd, Words::splat(x.simd, id));
        let falling = self.falling(simd, inputs);
        for slot in slots {
            let block = usize::from(slot.block);
            let at =
                [x + BLOCK_STEPS[block % BLOCKS_ACROSS], y + BLOCK_STEPS[block / BLOCKS_ACROSS]];
            self.fill(inputs, at, slot, lanes);
            if self.depth {
                write(lanes, unit(plane(inputs.planes, 0, at)), &mut slot.depth);
            }
            let Some(lanes) = lanes else {
                id.store_array(&mut slot.id);
                slot.falling = falling;
                continue;
            };
            lanes.select(id, words(simd, &slot.id)).store_array(&mut slot.id);
            for (own, new) in slot.falling.iter_mut().zip(falling) {
                *own = *own & !bits(lanes) | new & bits(lanes);
            }
        }
    }

    /// [`Slot::falling`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn falling<S: Simd, T: Stored<Floats<S>>>(
        &self,
        simd: S,
        inputs: &Inputs<'_, T>,
    ) -> [u16; 2] {
        if !self.falling {
            return [0; 2];
        }
        let [u, v] = falling(splat(simd, 0.0), inputs.planes, inputs.uvs);
        [bits(u), bits(v)]
    }

    /// Writes the attributes at the offsets `at` into `lanes` of a slot, or into all of them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fill<S: Simd, T: Stored<Floats<S>>>(
        &self,
        inputs: &Inputs<'_, T>,
        at: [Floats<S>; 2],
        slot: &mut Slot,
        lanes: Option<Mask<S>>,
    ) {
        let weights = Weights::new(inputs.planes, at);
        if let Some(colors) = inputs.colors {
            for (i, row) in slot.color.iter_mut().enumerate() {
                if i < 3 || self.alpha {
                    write(lanes, weights.part(colors, i) * inputs.tint[i], row);
                }
            }
        } else {
            for (row, &tint) in slot.color.iter_mut().zip(&inputs.tint) {
                write(lanes, splat(at[0].simd, tint), row);
            }
        }
        let [first_set, more_sets @ ..] = &mut slot.coordinates;
        if self.uvs {
            self.fill_set(inputs.planes, &weights, inputs.uvs, first_set, lanes);
        }
        if let Some(lit) = inputs.lit {
            write_rows(lanes, weights.mix(&lit.light), &mut slot.light);
            if self.position {
                write_rows(lanes, weights.mix(&lit.position), &mut slot.position);
            } else {
                write(lanes, weights.part(&lit.position, 3), &mut slot.position[3]);
            }
        }
        if let Some(mapped) = inputs.mapped {
            if self.tangent {
                write_rows(lanes, weights.mix(&mapped.tangent), &mut slot.tangent);
            }
            for (uvs, set) in mapped.uvs[..self.more_sets].iter().zip(more_sets) {
                self.fill_set(inputs.planes, &weights, uvs, set, lanes);
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fill_set<S: Simd, T: Stored<Floats<S>>>(
        &self,
        planes: Slopes<'_, T>,
        weights: &Weights<Floats<S>>,
        uvs: &Varying<T, 2>,
        [uv, per_x, per_y]: &mut [[Lanes; 2]; 3],
        lanes: Option<Mask<S>>,
    ) {
        if !self.steps {
            return write_rows(lanes, weights.mix(uvs), uv);
        }
        let at = weights.coordinates(planes, uvs);
        write_rows(lanes, at.uv, uv);
        write_rows(lanes, at.steps[0], per_x);
        write_rows(lanes, at.steps[1], per_y);
    }
}
