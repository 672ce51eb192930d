//! The geometry stage: from a chunk's runs to the triangles and specks that tiles draw.

use core::ops::Range;

use super::bins::Entry;
use super::chunk::{Chunk, Stretch};
use super::context::Context;
use super::cull::{BATCH, ProjectedMesh, Survivors, TINY};
use super::lanes::{Isa, kernel};
use super::placed::Placed;
use super::speck::{self, Specks};
use super::vertex::{Vertices, project};
use super::vertex_light::{Lighted, Lighter};
use crate::draw::{Samples, Stencil, Topology};
use crate::raster::triangle::shows_front;

/// Fewer tiny triangles than this in an item cost less one at a time than as a group of lanes.
const FEWEST_SPECKLED: usize = 4;

/// One thread's reused buffers.
pub(super) struct Scratch {
    vertices: VertexScratch,
    /// Indices into the geometry's triangles, in drawing order.
    numbers: Vec<u32>,
    survivors: Box<Survivors>,
    specks: Box<speck::Scratch>,
    lighted: Box<Lighted>,
    /// How many of the chunk's specks come before the first tiny triangle, and after each.
    speck_ends: Vec<u32>,
}

struct VertexScratch {
    projected: Box<Vertices>,
    /// For scattered triangles: three positions each, and indices that count through them.
    loose_positions: Vec<[f32; 3]>,
    loose_triangles: Vec<[u32; 3]>,
}

impl Default for Scratch {
    fn default() -> Self {
        let (loose_positions, loose_triangles, numbers, speck_ends) = Default::default();
        let vertices =
            VertexScratch { projected: bytemuck::zeroed_box(), loose_positions, loose_triangles };
        let (survivors, specks, lighted) =
            (bytemuck::zeroed_box(), bytemuck::zeroed_box(), bytemuck::zeroed_box());
        Self { vertices, numbers, survivors, specks, lighted, speck_ends }
    }
}

#[inline(never)]
pub(super) fn set_up<S: Isa>(
    simd: S,
    context: &Context<'_>,
    chunk: &mut Chunk,
    scratch: &mut Scratch,
) {
    kernel!(simd, {
        chunk.clear();
        let mut runs = chunk.runs(context.list.runs()).peekable();
        while let Some(run) = runs.next() {
            scratch.numbers.clear();
            scratch.numbers.extend(run.triangles.clone());
            while let Some(more) = runs.next_if(|next| next.item == run.item) {
                scratch.numbers.extend(more.triangles);
            }
            scratch.set_up_item(simd, &Placed::new(context, run.item), run.triangles, chunk);
        }
        chunk.encode_plain(simd, context.list.target_space());
    });
}

impl Scratch {
    /// Sets up the triangles in `numbers`, which begin with `first_run`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_up_item<S: Isa>(
        &mut self,
        simd: S,
        placed: &Placed<'_>,
        first_run: Range<u32>,
        chunk: &mut Chunk,
    ) {
        let entry =
            Entry { program: placed.program_index, call: placed.item.call, first: 0, specks: 0 };
        let (first_surface, mut stretch) = (chunk.surfaces.len(), Stretch::new(entry, chunk));
        if placed.state.topology == Topology::Triangles {
            self.set_up_triangles(simd, placed, first_run, &mut stretch, chunk);
        } else {
            self.numbers.iter().for_each(|&number| placed.set_up_outline(number, chunk));
        }
        stretch.finish(chunk);
        if (placed.program.lit || placed.program.fogged) && chunk.surfaces.len() > first_surface {
            Lighter::new(placed).light_records(simd, chunk, first_surface, &mut self.lighted);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_up_triangles<S: Isa>(
        &mut self,
        simd: S,
        placed: &Placed<'_>,
        first_run: Range<u32>,
        stretch: &mut Stretch,
        chunk: &mut Chunk,
    ) {
        let Placed { context, item, state, program, .. } = *placed;
        let mesh = self.vertices.project(simd, placed, first_run, &self.numbers);
        let drawn =
            [false, true].map(|clockwise| shows_front(clockwise, item, state.cull).is_some());
        let may_speckle = program.deferred
            && state.stencil == Stencil::default()
            && context.list.samples() == Samples::One;
        for (triangles, numbers) in mesh.triangles.chunks(BATCH).zip(self.numbers.chunks(BATCH)) {
            let (mesh, survivors) = (ProjectedMesh { triangles, ..mesh }, &mut *self.survivors);
            survivors.find(simd, mesh, &context.viewport, drawn);
            let (mut left, tiny_count) = (survivors.all(), survivors.tiny_count());
            let speckled = may_speckle && tiny_count >= FEWEST_SPECKLED;
            self.speck_ends.clear();
            self.speck_ends.push(chunk.speck_count);
            let mut tiny_passed = 0;
            if speckled {
                let lighter = (program.lit || program.fogged).then(|| Lighter::new(placed));
                let specks = Specks {
                    placed,
                    survivors,
                    vertices: mesh.vertices,
                    lighter: lighter.as_ref(),
                    numbers,
                };
                specks.draw(simd, &mut self.specks, &mut chunk.specks, &mut self.speck_ends);
                if tiny_count == left.len() {
                    (left, tiny_passed) = (&[], tiny_count);
                }
            }
            while let Some(&survivor) = left.split_off_first() {
                if speckled && survivor & TINY != 0 {
                    tiny_passed += 1;
                    continue;
                }
                stretch.pass_specks(self.speck_ends[tiny_passed], chunk);
                let index = (survivor & !TINY) as usize;
                if program.blits
                    && let Some(next) = left.first().map(|next| (next & !TINY) as usize)
                    && let corners = [mesh.corners(index), mesh.corners(next)]
                    && placed.set_up_blit(corners, [numbers[index], numbers[next]], chunk).is_some()
                {
                    left = &left[1..];
                } else {
                    placed.set_up(mesh.corners(index), numbers[index], chunk);
                }
            }
            stretch.pass_specks(self.speck_ends[tiny_passed], chunk);
        }
    }
}

impl VertexScratch {
    /// Projects the vertices of the triangles in `numbers`, which begin with `first_run`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn project<'a, S: Isa>(
        &'a mut self,
        simd: S,
        placed: &Placed<'a>,
        first_run: Range<u32>,
        numbers: &[u32],
    ) -> ProjectedMesh<'a> {
        let (all_positions, all_triangles) =
            (&placed.geometry.vertices().positions, placed.geometry.triangles());
        let mut triangles = &all_triangles[first_run.start as usize..first_run.end as usize];
        let mut used = placed.item.vertices.clone();
        if first_run != placed.item.triangles {
            let indices = triangles.as_flattened().iter();
            let (low, high) =
                indices.fold((u32::MAX, 0), |(low, high), &i| (low.min(i), high.max(i)));
            used = low..high + 1;
        }
        let mut positions = &all_positions[used.start as usize..used.end as usize];
        if numbers.len() > triangles.len() || positions.len() > 3 * numbers.len() {
            self.loose_positions.resize(3 * numbers.len(), [0.0; 3]);
            for (corners, &number) in
                self.loose_positions.as_chunks_mut::<3>().0.iter_mut().zip(numbers)
            {
                *corners =
                    all_triangles[number as usize].map(|index| all_positions[index as usize]);
            }
            let missing = self.loose_triangles.len() as u32..numbers.len() as u32;
            self.loose_triangles.extend(missing.map(|k| [3 * k, 3 * k + 1, 3 * k + 2]));
            (positions, triangles, used.start) =
                (&self.loose_positions, &self.loose_triangles[..numbers.len()], 0);
        }
        project(simd, positions, &placed.matrix, &placed.context.viewport, &mut self.projected);
        ProjectedMesh { triangles, vertices: &self.projected, first_index: used.start }
    }
}
