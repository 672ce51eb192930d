//! The first shading pass: each fragment's attributes, from its triangle.

use super::chunk::{Chunk, look_up};
use super::lanes::{Floats, Isa, Mask, kernel, mask, splat, word};
use super::place::{Place, TILE_PIXELS};
use super::program::Program;
use super::queue::{Head, Patch, Row, Rows, Slot};
use super::record::{Mapped, Surface};
use super::walk::offsets;
use crate::draw::{Shading, State};
use crate::raster::shading::corners::Lit;
use crate::raster::shading::interpolate::{Slopes, Varying, Weights, falling, plane};
use crate::raster::shading::number::{Stored, unit};
use crate::raster::shading::texture::nearest_offset;
use crate::raster::triangle::SUBPIXELS;

/// The grid steps across and down from a tile's first pixel to each fourth [`Place`]. Offsets are
/// whole numbers below 2^24, so adding these is exact.
static STEPS: [[f32; 2]; TILE_PIXELS / 4] = {
    let (mut steps, mut index) = ([[0.0; 2]; TILE_PIXELS / 4], 0);
    while index < steps.len() {
        let [x, y] = Place(4 * index).pixel();
        steps[index] = [(x * SUBPIXELS) as f32, (y * SUBPIXELS) as f32];
        index += 1;
    }
    steps
};

/// What is interpolated: one triangle for all the lanes, or one for each.
#[derive(Clone, Copy)]
pub(super) struct Inputs<'a, T> {
    pub planes: Slopes<'a, T>,
    pub tint: &'a [f32; 4],
    pub colors: Option<&'a Varying<T, 4>>,
    pub uvs: &'a Varying<T, 2>,
    pub lit: Option<&'a Lit<T>>,
    pub mapped: Option<&'a Mapped<T>>,
}

/// The attributes that a program reads.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Attributes {
    alpha: bool,
    /// Where depth is written late, the grid steps from a pixel's centre to its sample.
    depth: Option<[i32; 2]>,
    pub uvs: bool,
    steps: bool,
    falling: bool,
    pub lit: bool,
    position: bool,
    pub mapped: bool,
    tangent: bool,
    more_sets: u8,
}

impl Attributes {
    /// Opaque vertex colours alone.
    const COLORED: Self = Self {
        alpha: false,
        depth: None,
        uvs: false,
        steps: false,
        falling: false,
        lit: false,
        position: false,
        mapped: false,
        tangent: false,
        more_sets: 0,
    };
    /// With those, the coordinates of a bilinear texture without mipmaps.
    const TEXTURED: Self = Self { uvs: true, ..Self::COLORED };
    const TRANSLUCENT: Self = Self { alpha: true, ..Self::TEXTURED };
    const MIPMAPPED: Self = Self { steps: true, ..Self::TEXTURED };

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(program: &Program, state: &State, sample: [i32; 2]) -> Self {
        Self {
            alpha: program.needs_alpha,
            depth: (state.depth.write && !program.deferred).then_some(sample),
            uvs: program.needs_uvs,
            steps: program.needs_steps,
            falling: program.needs_falling,
            lit: program.lit || program.fogged,
            position: matches!(state.surface.shading, Shading::Phong | Shading::Pbr),
            mapped: program.is_mapped(),
            tangent: program.has_tangents,
            more_sets: program.more_sets.len() as u8,
        }
    }

    /// Fills the slots of a queue, from a wave's chunks and a tile's top left pixel. Returns
    /// whether all its surfaces are white.
    #[inline(never)]
    pub fn fill_queue<S: Isa>(
        self,
        simd: S,
        tile: (&[Chunk], [i32; 2]),
        queued: (&[Head], &[Patch]),
        rows: &mut Rows,
    ) -> bool {
        // The commonest sets of attributes are passed as constants.
        match self {
            Self::COLORED => kernel!(simd, Self::COLORED.fill_all(simd, tile, queued, true, rows)),
            Self::TEXTURED => {
                kernel!(simd, Self::TEXTURED.fill_all(simd, tile, queued, true, rows))
            }
            Self::MIPMAPPED => {
                kernel!(simd, Self::MIPMAPPED.fill_all(simd, tile, queued, true, rows))
            }
            Self::TRANSLUCENT => {
                kernel!(simd, Self::TRANSLUCENT.fill_all(simd, tile, queued, true, rows))
            }
            _ => kernel!(simd, self.fill_all(simd, tile, queued, false, rows)),
        }
    }

    /// If they `fit_registers`, a triangle's attributes are loaded once for its run of slots.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fill_all<S: Isa>(
        self,
        simd: S,
        (chunks, corner): (&[Chunk], [i32; 2]),
        (heads, patches): (&[Head], &[Patch]),
        fit_registers: bool,
        rows: &mut Rows,
    ) -> bool {
        let mut is_white = true;
        // Among small triangles, the end of each one's slots would be a mispredicted branch.
        let in_runs =
            if fit_registers && 4 * patches.len() <= heads.len() { heads.len() } else { 0 };
        let (mut index, ahead) = (0, rows.ahead.take::<32>(heads.len()));
        while let Some(first) = heads[..in_runs].get(index) {
            let (chunk, surface) = look_up(chunks, first.surface);
            let Surface { planes, uvs, tint, .. } = *surface;
            is_white &= surface.is_white;
            // Copies cannot change while the rows are written, so they can stay in registers.
            let inputs = Inputs {
                planes: planes.slopes(),
                uvs: &uvs,
                tint: &tint,
                ..self.inputs(chunk, surface)
            };
            let (id, at) = (surface.id, offsets(simd, planes.origin, corner));
            let same = heads[index..].iter().take_while(|head| head.surface == first.surface);
            for &head in same {
                ahead.ask(simd, index);
                self.fill_strip(Slot { simd, index }, &inputs, id, at, head, rows, None);
                index += 1;
            }
        }
        let mut fill = {
            #[cfg_attr(not(debug_assertions), inline(always))]
            |index: usize, surface, lanes| {
                let (chunk, surface) = look_up(chunks, surface);
                is_white &= surface.is_white;
                let (inputs, at) =
                    (self.inputs(chunk, surface), offsets(simd, surface.planes.origin, corner));
                self.fill_strip(
                    Slot { simd, index },
                    &inputs,
                    surface.id,
                    at,
                    heads[index],
                    rows,
                    lanes,
                );
            }
        };
        for (index, head) in heads.iter().enumerate().skip(in_runs) {
            ahead.ask(simd, index);
            fill(index, head.surface, None);
        }
        for patch in patches {
            fill(patch.slot.into(), patch.surface, Some(mask(simd, patch.lanes)));
        }
        is_white
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn inputs<'c>(&self, chunk: &'c Chunk, surface: &'c Surface) -> Inputs<'c, f32> {
        Inputs {
            planes: surface.planes.slopes(),
            tint: &surface.tint,
            colors: surface.has_colors.then_some(&surface.colors),
            uvs: &surface.uvs,
            lit: self.lit.then(|| &chunk.lit[usize::from(surface.lit)]),
            mapped: self.mapped.then(|| &chunk.mapped[usize::from(surface.mapped)]),
        }
    }

    /// `[x, y]` are the offsets of the tile's first strip.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[expect(clippy::too_many_arguments, reason = "each changes at its own rate")]
    fn fill_strip<S: Isa>(
        &self,
        slot: Slot<S>,
        inputs: &Inputs<'_, f32>,
        id: u32,
        [x, y]: [Floats<S>; 2],
        head: Head,
        rows: &mut Rows,
        lanes: Option<Mask<S>>,
    ) {
        let [across, down] = STEPS[head.place().0 % TILE_PIXELS / 4];
        let at = [x + across, y + down];
        self.fill(slot, inputs, at, rows, lanes);
        if let Some([right, down]) = self.depth {
            let at = [at[0] + right as f32, at[1] + down as f32];
            slot.patch(lanes, unit(plane(inputs.planes, 0, at)), &mut rows.depth);
        }
        slot.patch(lanes, word(slot.simd, id), &mut rows.id);
    }

    /// Writes the attributes at the offsets `at` into `lanes` of a slot, or into all of them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fill<S: Isa, T: Stored<Floats<S>>>(
        &self,
        slot: Slot<S>,
        inputs: &Inputs<'_, T>,
        at: [Floats<S>; 2],
        rows: &mut Rows,
        lanes: Option<Mask<S>>,
    ) {
        let weights = Weights::new(inputs.planes, at);
        let channels = &mut rows.color[..if self.alpha { 4 } else { 3 }];
        if let Some(colors) = inputs.colors {
            for (i, row) in channels.iter_mut().enumerate() {
                slot.patch(lanes, weights.part(colors, i) * inputs.tint[i], row);
            }
        } else {
            for (row, &tint) in channels.iter_mut().zip(inputs.tint) {
                slot.patch(lanes, splat(slot.simd, tint), row);
            }
        }
        let [first_set, more_sets @ ..] = &mut rows.coordinates;
        if self.uvs {
            self.fill_set(slot, inputs.planes, &weights, inputs.uvs, first_set, lanes);
        }
        if self.falling {
            let [u, v] = falling(at[0], inputs.planes, inputs.uvs);
            let offsets = [nearest_offset(at[0], u), nearest_offset(at[0], v)];
            slot.patch_all(lanes, offsets, &mut rows.nearest_offsets);
        }
        if let Some(lit) = inputs.lit {
            slot.patch_all(lanes, weights.mix(&lit.light), &mut rows.light);
            if self.position {
                slot.patch_all(lanes, weights.mix(&lit.position), &mut rows.position);
            } else {
                slot.patch(lanes, weights.part(&lit.position, 3), &mut rows.position[3]);
            }
        }
        if let Some(mapped) = inputs.mapped {
            if self.tangent {
                slot.patch_all(lanes, weights.mix(&mapped.tangent), &mut rows.tangent);
            }
            for (uvs, set) in mapped.uvs[..usize::from(self.more_sets)].iter().zip(more_sets) {
                self.fill_set(slot, inputs.planes, &weights, uvs, set, lanes);
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fill_set<S: Isa, T: Stored<Floats<S>>>(
        &self,
        slot: Slot<S>,
        planes: Slopes<'_, T>,
        weights: &Weights<Floats<S>>,
        uvs: &Varying<T, 2>,
        [uv, per_x, per_y]: &mut [[Row; 2]; 3],
        lanes: Option<Mask<S>>,
    ) {
        if !self.steps {
            return slot.patch_all(lanes, weights.mix(uvs), uv);
        }
        let at = weights.coordinates(planes, uvs);
        slot.patch_all(lanes, at.uv, uv);
        slot.patch_all(lanes, at.steps[0], per_x);
        slot.patch_all(lanes, at.steps[1], per_y);
    }
}
