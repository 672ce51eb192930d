//! The public way in: prepare a frame once, then take its bands and picks.

use core::fmt;
use core::ops::Range;

use super::band::Band;
use super::error::{Error, MAX_TRIANGLES};
use super::layout::Layout;
use super::options::Options;
use super::parts::{Assemblers, Parts};
use super::queue::Queue;
use super::replay::Replay;
use super::source::Source;
use super::stage::Stage;
use super::target::Scratch;
use crate::draw::{DrawList, Pick, TriangleId};

/// The fixed-point rasterizer. It keeps its storage and its quantised meshes from frame to frame,
/// so it allocates only for a new mesh or a frame larger than any before.
///
/// ```
/// use refrast::draw::DrawList;
/// use refrast::raster::fixed::{Options, Pipeline};
///
/// let list = DrawList::default(); // 640x480. Planning a scene fills it.
/// let mut pipeline = Pipeline::new(Options::default());
/// let mut buffer = [0_u16; 640 * 16];
///
/// let mut frame = pipeline.prepare(&list)?;
/// let mut rows = 0;
/// while let Some(band) = frame.next_band(&mut buffer)? {
///     rows += band.rows().count(); // Or send `band.pixels()` to the display.
/// }
/// assert_eq!(rows, 480);
/// assert_eq!(frame.pick(320, 240), None);
/// # Ok::<(), refrast::raster::fixed::Error>(())
/// ```
#[derive(Default)]
pub struct Pipeline {
    pub(super) stage: Stage,
    pub(super) assemblers: Assemblers,
    pub(super) queue: Queue,
    scratch: Scratch,
}

impl Pipeline {
    /// A pipeline that has allocated nothing yet.
    pub fn new(options: Options) -> Self {
        Self { stage: Stage { options, ..Stage::default() }, ..Self::default() }
    }

    /// The options for the next frame. An interlaced display changes `field` every time.
    pub fn options_mut(&mut self) -> &mut Options {
        &mut self.stage.options
    }

    /// Makes room for frames that show up to this many opaque, untextured triangles, so that the
    /// queue need not grow as things come into view. It counts on meshes that share their vertices.
    pub fn reserve(&mut self, triangles: u32) {
        self.queue.reserve(triangles.min(MAX_TRIANGLES) as usize);
    }

    /// Transforms, clips, culls and lights the list's triangles. No pixel is drawn yet.
    pub fn prepare<'a>(&'a mut self, list: &'a DrawList) -> Result<Prepared<'a>, Error> {
        self.assemblers.meshes.forget_dropped();
        self.prepare_from(list, Parts::ALL)
    }

    pub(crate) fn prepare_from<'a>(
        &'a mut self,
        source: &'a dyn Source,
        parts: Parts,
    ) -> Result<Prepared<'a>, Error> {
        let list = source.list();
        self.assemblers.assemble(source, parts, &mut self.stage, &mut self.queue)?;
        self.scratch.load(list, &self.stage);
        Ok(Prepared {
            layout: Layout::new(&self.stage.options, list.size()),
            replay: Replay { source, list, parts, stage: &self.stage, queue: &self.queue },
            scratch: &mut self.scratch,
            next_row: 0,
        })
    }
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pipeline").field(&self.stage.options).finish()
    }
}

/// A frame whose triangles are ready to be drawn.
pub struct Prepared<'a> {
    pub(super) layout: Layout,
    pub(super) replay: Replay<'a>,
    pub(super) scratch: &'a mut Scratch,
    next_row: u32,
}

#[cfg(target_has_atomic = "ptr")]
const _: () = {
    const fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(Pipeline, Prepared<'_>)>();
};

impl Prepared<'_> {
    /// Draws the next rows, as many as fit in `buffer`, or gives `None` once all are drawn.
    ///
    /// The pixels do not depend on how the frame is divided. Each call may bring another buffer,
    /// so one can be on its way to the display while the next is drawn.
    pub fn next_band<'b>(&'b mut self, buffer: &'b mut [u16]) -> Result<Option<Band<'b>>, Error> {
        let (layout, first_row, columns) = (self.layout, self.next_row, self.layout.columns());
        let (needed, found) = (columns as usize, buffer.len());
        if found < needed {
            return Err(Error::BufferTooSmall { needed, found });
        }
        let rows = (found / needed).min((layout.rows() - first_row) as usize);
        if rows == 0 {
            return Ok(None);
        }
        self.next_row += rows as u32;
        let pixels = &mut buffer[..rows * needed];
        self.draw(0..columns, first_row..self.next_row, pixels, &mut []);
        Ok(Some(Band { layout, first_row, pixels, depth: &self.scratch.depth }))
    }

    /// What shows at a pixel of the frame, counted from the top left at the scene's full size.
    ///
    /// It draws that one pixel again, so it needs no id buffer, and works before, between and after
    /// the bands. Half width moves x down to even, and a field moves y to its next row.
    pub fn pick(&mut self, x: u32, y: u32) -> Option<Pick> {
        let (id, [x, y]) = self.id_at(x, y)?;
        self.replay.list.pick(id, x, y)
    }

    /// The triangle that shows at a pixel, and the sampled pixel that stood in for it.
    pub(crate) fn id_at(&mut self, x: u32, y: u32) -> Option<(TriangleId, [u32; 2])> {
        let layout = self.layout;
        if !layout.size.contains(x, y) {
            return None;
        }
        let (column, row, mut id) = (x >> layout.x_shift, layout.row_for(y)?, [0]);
        self.draw(column..column + 1, row..row + 1, &mut [0], &mut id);
        Some((TriangleId::from_stored(id[0])?, [column << layout.x_shift, layout.y_of(row)]))
    }

    /// The triangles left after clipping and culling, which every band goes through.
    pub fn queued_triangles(&self) -> usize {
        self.replay.queue.triangles.len()
    }

    /// Draws some stored pixels, and counts the fragments that were shaded.
    pub(super) fn draw(
        &mut self,
        columns: Range<u32>,
        rows: Range<u32>,
        color: &mut [u16],
        ids: &mut [u32],
    ) -> u64 {
        let mut target = self.scratch.target(self.layout.window(columns, rows), color, ids);
        self.replay.draw(&self.replay.queue.steps, &mut target);
        target.fragments
    }
}

impl fmt::Debug for Prepared<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Prepared({}, {} triangles)", self.layout.size, self.queued_triangles())
    }
}
