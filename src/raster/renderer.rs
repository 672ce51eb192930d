//! One front for the three rasterizers.

use super::fast::Fast;
use super::work::{Stopwatch, Work};
use super::{Frame, Simd, fixed, reference};
use crate::draw::DrawList;

/// Which rasterizer draws.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Rasterizer {
    /// Tiles, SIMD and threads. It gives the same bytes as `Reference`.
    #[default]
    Fast,
    /// Short and scalar. It defines the rules.
    Reference,
    /// Integers alone, to RGB565.
    Fixed(fixed::Options),
}

/// Why a draw list was not drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RasterError {
    /// The fixed-point rasterizer cannot draw something in it.
    #[error(transparent)]
    Fixed(#[from] fixed::Error),
}

/// Draws lists into a frame that it keeps and reuses.
///
/// ```
/// use refrast::{draw::DrawList, raster::{Rasterizer, Renderer}};
///
/// let mut renderer = Renderer::new(Rasterizer::Fast).with_threads(2);
/// let frame = renderer.render(&DrawList::default())?;
/// assert_eq!(frame.color(0, 0), Some([0, 0, 0, 255]));
/// # Ok::<(), refrast::raster::RasterError>(())
/// ```
pub struct Renderer {
    rasterizer: Rasterizer,
    threads: usize,
    simd: Simd,
    frame: Frame,
    timed: bool,
    work: Work,
    /// Each is made on first use, once the settings are known.
    fast: Option<Fast>,
    fixed: Option<fixed::FrameDrawer>,
}

impl Renderer {
    /// The most threads that a renderer uses.
    pub(crate) const MAX_THREADS: usize = 256;

    /// A renderer with all the machine's threads and its widest SIMD.
    pub fn new(rasterizer: Rasterizer) -> Self {
        let (simd, frame) = (Simd::default(), Frame::new());
        let (timed, work) = (false, Work::default());
        Self { rasterizer, threads: 1, simd, frame, timed, work, fast: None, fixed: None }
            .with_threads(0)
    }

    /// Sets how many threads `Fast` uses, the caller's included. Zero means the machine's.
    #[must_use]
    pub fn with_threads(mut self, threads: usize) -> Self {
        let machine = || std::thread::available_parallelism().map_or(1, usize::from);
        self.threads = if threads == 0 { machine() } else { threads }.min(Self::MAX_THREADS);
        self.fast = None;
        self
    }

    /// Sets the instruction set that `Fast` uses.
    #[must_use]
    pub fn with_simd(mut self, simd: Simd) -> Self {
        self.simd = simd;
        self
    }

    /// Has [`work`](Self::work) report the time of each stage.
    #[must_use]
    pub fn with_timing(mut self) -> Self {
        self.timed = true;
        self
    }

    /// The rasterizer that it was made with.
    pub fn rasterizer(&self) -> Rasterizer {
        self.rasterizer.clone()
    }

    /// The threads that the rasterizer uses.
    pub fn threads(&self) -> usize {
        if self.rasterizer == Rasterizer::Fast { self.threads } else { 1 }
    }

    /// The instruction set that the rasterizer uses, if it chooses one.
    pub fn simd(&self) -> Option<Simd> {
        (self.rasterizer == Rasterizer::Fast).then_some(self.simd)
    }

    /// What the last frame cost.
    pub fn work(&self) -> Work {
        self.work
    }

    /// Clears the frame and draws `list` into it.
    pub fn render(&mut self, list: &DrawList) -> Result<&Frame, RasterError> {
        let mut stopwatch = Stopwatch::start(self.timed);
        let mut serial = |fragments_shaded| Work {
            fragments_shaded,
            raster: stopwatch.lap(),
            ..Work::default()
        };
        self.work = match &self.rasterizer {
            Rasterizer::Fast => {
                let fast = self.fast.get_or_insert_with(|| Fast::new(self.threads));
                fast.draw(list, &mut self.frame, self.simd.level, self.timed)
            }
            Rasterizer::Reference => serial(reference::draw(list, &mut self.frame)),
            Rasterizer::Fixed(options) => {
                let drawer = self.fixed.get_or_insert_with(|| fixed::FrameDrawer::new(*options));
                let fragments_shaded = drawer.draw(list, &mut self.frame)?;
                self.frame.make_opaque();
                serial(fragments_shaded)
            }
        };
        Ok(&self.frame)
    }
}

impl Default for Renderer {
    fn default() -> Self {
        Self::new(Rasterizer::default())
    }
}
