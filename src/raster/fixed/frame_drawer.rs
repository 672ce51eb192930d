//! The fixed-point rasterizer behind `Renderer`: its pixels as an ordinary frame of the scene's
//! size, so that pictures, picks and goldens work as they do for the others.

use super::error::Error;
use super::number::Each;
use super::options::Options;
use super::pipeline::Pipeline;
use super::rgb565::expand;
use crate::draw::{DrawList, TriangleId};
use crate::raster::frame::{BLOCK_SIDE, BLOCKS_ACROSS, Frame, TILE_SIDE};

/// A frame larger than this is drawn in bands, which bounds the memory beside the frame's own.
const BAND_PIXELS: u32 = 1 << 18;
const SIDE: usize = BLOCK_SIDE as usize;

pub(crate) struct FrameDrawer {
    pipeline: Pipeline,
    colors: Vec<u16>,
    ids: Vec<u32>,
    /// The rows of one line of blocks.
    strip: [Row; SIDE],
}

impl From<Pipeline> for FrameDrawer {
    fn from(pipeline: Pipeline) -> Self {
        Self { pipeline, colors: Vec::new(), ids: Vec::new(), strip: Default::default() }
    }
}

impl FrameDrawer {
    pub(crate) fn new(options: Options) -> Self {
        Pipeline::new(options).into()
    }

    /// Returns how many fragments were shaded.
    pub(crate) fn draw(&mut self, list: &DrawList, frame: &mut Frame) -> Result<u64, Error> {
        let mut prepared = self.pipeline.prepare(list)?;
        let (layout, stage) = (prepared.layout, prepared.replay.stage);
        let (columns, rows) = (layout.columns(), layout.rows());
        let (band_rows, width) = ((BAND_PIXELS / columns).min(rows).max(1), columns as usize);
        frame.reshape(list);
        self.colors.resize(band_rows as usize * width, 0);
        self.ids.resize(self.colors.len(), 0);
        self.strip.iter_mut().for_each(|row| row.reset(list.size().width(), stage.background));
        let (mut fragments, mut drawn, height) = (0, 0..0, list.size().height());
        for y in 0..height {
            if let Some(row) = layout.row_for(y) {
                if !drawn.contains(&row) {
                    drawn = row..(row + band_rows).min(rows);
                    let count = drawn.len() * width;
                    let (colors, ids) = (&mut self.colors[..count], &mut self.ids[..count]);
                    fragments += prepared.draw(0..columns, drawn.clone(), colors, ids);
                }
                let start = (row - drawn.start) as usize * width;
                let (places, row) = (start..start + width, &mut self.strip[y as usize % SIDE]);
                let depth = prepared.scratch.depth.get(places.clone()).unwrap_or_default();
                widen(&mut row.colors, &self.colors[places.clone()], layout.x_shift, opaque_codes);
                widen(&mut row.ids, &self.ids[places], layout.x_shift, |id| id);
                widen(&mut row.depth, depth, layout.x_shift, |code| {
                    stage.depth_format.to_float(code)
                });
            }
            if y as usize % SIDE == SIDE - 1 || y == height - 1 {
                copy_strip(&self.strip, frame, y);
            }
        }
        Ok(fragments)
    }
}

/// Copies whole blocks, since pixel by pixel this would take longer than the drawing.
fn copy_strip(strip: &[Row; SIDE], frame: &mut Frame, y: u32) {
    let (across, tile_row) = (frame.tiles_across(), (y / TILE_SIDE) as usize);
    let first_block = (y % TILE_SIDE / BLOCK_SIDE) as usize * BLOCKS_ACROSS;
    let blocks = first_block..first_block + BLOCKS_ACROSS;
    for (index, tile) in frame.tiles[tile_row * across..][..across].iter_mut().enumerate() {
        let x = index * TILE_SIDE as usize;
        interleave(&mut tile.color[blocks.clone()], strip.each_ref().map(|row| &row.colors[x..]));
        interleave(&mut tile.depth[blocks.clone()], strip.each_ref().map(|row| &row.depth[x..]));
        interleave(&mut tile.id[blocks.clone()], strip.each_ref().map(|row| &row.ids[x..]));
    }
}

#[inline]
fn interleave<T: Copy>(blocks: &mut [[T; SIDE * SIDE]], rows: [&[T]; SIDE]) {
    let [a, b, c, d] = rows.each(|row| row.as_chunks::<SIDE>().0);
    for ((((block, a), b), c), d) in blocks.iter_mut().zip(a).zip(b).zip(c).zip(d) {
        block.copy_from_slice([*a, *b, *c, *d].as_flattened());
    }
}

/// One row as a frame holds it, padded to whole blocks.
#[derive(Default)]
struct Row {
    colors: Vec<u32>,
    depth: Vec<f32>,
    ids: Vec<u32>,
}

impl Row {
    fn reset(&mut self, width: u32, background: u16) {
        fn fill<T: Clone>(values: &mut Vec<T>, count: u32, value: T) {
            values.clear();
            values.resize(count as usize, value);
        }
        let width = width.next_multiple_of(BLOCK_SIDE);
        fill(&mut self.colors, width, opaque_codes(background));
        fill(&mut self.depth, width, 1.0);
        fill(&mut self.ids, width, TriangleId::NONE);
    }
}

#[inline]
fn opaque_codes(pixel: u16) -> u32 {
    let [r, g, b] = expand(pixel).each(u16::from);
    u32::from(r | g << 8) | u32::from(b | 0xff00) << 16
}

#[inline]
fn widen<S: Copy, T: Copy>(row: &mut [T], stored: &[S], x_shift: u32, convert: impl Fn(S) -> T) {
    match x_shift {
        0 => row.iter_mut().zip(stored).for_each(|(slot, &value)| *slot = convert(value)),
        _ => row.chunks_mut(2).zip(stored).for_each(|(pair, &value)| pair.fill(convert(value))),
    }
}
