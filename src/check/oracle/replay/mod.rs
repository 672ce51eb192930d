//! Works out every colour that a conforming GPU may leave at each pixel.
//!
//! The draw list is replayed with intervals in place of numbers. Where a test could go either way
//! (an edge, a depth tie, an alpha cutoff, the choice of a texel), the pixel's history forks, so
//! that red or blue never admits purple. This code shares nothing with the rasterizers, and so it
//! checks them too.

mod allowance;
mod chain;
mod footprint;
mod grid;
mod history;
mod interval;
mod lens;
mod level;
mod light;
mod outline;
mod painter;
mod pbr;
mod pixel;
mod resolve;
mod segment;
mod setup;
mod shade;
mod slack;
mod srgb;
mod survey;
mod target;
mod texel;
mod tile;
mod tint;
mod weights;

pub(crate) use chain::Memory;
pub(super) use survey::{Probe, Survey};

use self::{
    resolve::Resolver,
    setup::Setup,
    tile::{Lines, Tile},
};
use super::{
    ColorRange, PixelStatus,
    guess::Guess,
    model::{Allowed, Allows, Model, Region},
    picture::Picture,
};

/// With a band's height, this keeps a tile's histories in the second-level cache.
const TILE_WIDTH: u16 = 32;

/// A frame, under one guess at the device.
pub(super) struct Replay<'a> {
    setup: Setup<'a>,
    picture: Picture,
}

impl<'a> Replay<'a> {
    pub fn new(survey: &'a Survey<'a>, guess: Guess) -> Self {
        survey.textures.prepare(guess.chain);
        Self {
            setup: Setup::new(survey, guess),
            picture: Picture::new(survey.list, &survey.profile),
        }
    }

    /// The colours that a pixel may have, wherever lines may stray.
    pub fn probe(&self, probe: &Probe) -> Vec<ColorRange> {
        self.probe_with(probe, Lines::Straying)
    }

    fn probe_with(&self, probe: &Probe, lines: Lines) -> Vec<ColorRange> {
        let (pixel, mut ranges) = (Region::pixel(probe.x, probe.y), Vec::new());
        self.visit_with(pixel, &probe.entries, lines, &mut |_, _, allowed| {
            ranges = allowed.ranges.to_vec();
        });
        ranges
    }

    /// The triangles that a pick at any sample may name, or `None` if there are too many to follow.
    #[cfg(feature = "cli")]
    pub fn picks(&self, probe: &Probe) -> Option<Vec<Option<crate::draw::TriangleId>>> {
        let pixel = Region::pixel(probe.x, probe.y);
        let mut tile = Tile::new(&self.setup, pixel, Lines::Straying, true);
        tile.replay(pixel, &probe.entries);
        let histories = tile.samples.iter().flat_map(|sample| &sample.histories);
        histories.map(|history| history.pick.map(crate::draw::TriangleId::from_stored)).collect()
    }

    fn visit_with(
        &self,
        band: Region,
        entries: &[u32],
        lines: Lines,
        visitor: &mut dyn FnMut(u16, u16, Allowed<'_>),
    ) {
        let mut tile = Tile::new(&self.setup, band, lines, false);
        let (mut resolver, mut shown) = (Resolver::default(), Vec::new());
        let count = self.setup.allowance.samples.offsets().len();
        for left in (band.left..band.right).step_by(TILE_WIDTH.into()) {
            let region = Region { left, right: band.right.min(left + TILE_WIDTH), ..band };
            tile.replay(region, entries);
            for ((x, y), samples) in region.pixels().zip(tile.samples.chunks(count)) {
                let stored = resolver.resolve(samples, x, y, &mut tile.painter);
                let is_weak = self.picture.show(stored, &mut shown);
                let is_drawn = samples.iter().any(|sample| sample.is_drawn);
                visitor(x, y, Allowed { ranges: &shown, is_weak, is_drawn });
            }
        }
    }
}

impl Model for Replay<'_> {
    fn visit(&self, band: Region, visitor: &mut dyn FnMut(u16, u16, Allowed<'_>)) {
        self.visit_with(band, self.setup.survey.band(band.top), Lines::Ideal, visitor);
    }

    fn reconsider(&self, statuses: &mut [PixelStatus], allows: &Allows<'_>) {
        self.reconsider_lines(statuses, allows);
    }
}
