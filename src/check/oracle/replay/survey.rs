//! What every guess at a frame shares: the triangles that may reach a pixel, in drawing order.
//!
//! Only their places are kept. Setting one up again costs less than the memory to remember it.

use rayon::prelude::*;

use super::{
    chain::{Memory, Textures},
    lens::{Camera, Lens},
    setup::Setup,
};
use crate::{
    check::oracle::{
        Profile, TransparentOrder,
        guess::Guess,
        model::{BAND_HEIGHT, Region},
    },
    draw::{Blend, Cull, DepthTest, DrawList, Item, Run, Space},
};

/// A triangle, a line or a point.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub item: u32,
    pub triangle: u32,
    pub pixels: Region,
}

pub(in crate::check::oracle) struct Survey<'a> {
    pub(super) list: &'a DrawList,
    pub(super) profile: Profile,
    pub(super) entries: Vec<Entry>,
    /// For each band of rows, the entries that reach it.
    bands: Vec<Vec<u32>>,
    /// Each call that clears stencil bits, with the bits.
    pub(super) stencil_clears: Vec<(u32, u8)>,
    pub(super) textures: Textures<'a>,
    world: Camera,
    screen: Camera,
}

/// One pixel, ready to be replayed under many guesses.
pub(in crate::check::oracle) struct Probe {
    pub x: u16,
    pub y: u16,
    pub(super) entries: Vec<u32>,
}

impl<'a> Survey<'a> {
    /// `widest` lets triangles reach as far as any later guess will.
    pub fn new(list: &'a DrawList, profile: &Profile, widest: Guess, memory: &Memory) -> Self {
        let clears = (0..).zip(list.calls()).map(|(index, call)| (index, call.clear_stencil));
        let mut survey = Self {
            list,
            profile: *profile,
            entries: Vec::new(),
            bands: vec![Vec::new(); list.size().height().div_ceil(BAND_HEIGHT.into()) as usize],
            stencil_clears: clears.filter(|&(_, bits)| bits != 0).collect(),
            textures: Textures::new(list, memory),
            world: Camera::new(list, Space::World, &profile.engine),
            screen: Camera::new(list, Space::Screen, &profile.engine),
        };
        let setup = Setup::new(&survey, widest);
        let mut entries: Vec<_> =
            list.runs().par_iter().flat_map_iter(|run| entries_of(&setup, run)).collect();
        survey.order_as_the_engine_does(&mut entries);
        for (index, Entry { pixels, .. }) in (0..).zip(&entries) {
            for band in pixels.top / BAND_HEIGHT..=(pixels.bottom - 1) / BAND_HEIGHT {
                survey.bands[usize::from(band)].push(index);
            }
        }
        Self { entries, ..survey }
    }

    pub fn probe(&self, x: u16, y: u16) -> Probe {
        let pixel = Region::pixel(x, y);
        let reaches = |index: &u32| self.entries[*index as usize].pixels.within(pixel).is_some();
        Probe { x, y, entries: self.band(y).iter().copied().filter(reaches).collect() }
    }

    /// The entries that reach the band that holds row `y`.
    pub(super) fn band(&self, y: u16) -> &[u32] {
        &self.bands[usize::from(y / BAND_HEIGHT)]
    }

    pub(super) fn item(&self, index: u32) -> &'a Item {
        &self.list.items()[index as usize]
    }

    pub(super) fn lens(&self, item: u32) -> Lens<'_> {
        let item = self.item(item);
        let camera = match self.list.state(item).space {
            Space::World => &self.world,
            Space::Screen => &self.screen,
        };
        Lens::new(self.list, item, camera)
    }

    fn order_as_the_engine_does(&self, entries: &mut [Entry]) {
        let (list, engine) = (self.list, &self.profile.engine);
        if engine.transparent_order == TransparentOrder::Scene && !engine.back_faces_first {
            return;
        }
        let is_transparent = |entry: &Entry| {
            let state = list.state(self.item(entry.item));
            state.blend != Blend::Replace
                && state.depth.test != DepthTest::Off
                && !state.depth.write
        };
        let distance = |entry: &Entry| {
            let item = self.item(entry.item);
            let place = match engine.transparent_order {
                TransparentOrder::Scene => return 0.0,
                TransparentOrder::Origin => glam::Vec3::ZERO,
                TransparentOrder::Center => list.geometry(item).bounds().center(),
            };
            list.view().distance(item.transform.transform_point3(place))
        };
        let stretches = entries.chunk_by_mut(|a, b| is_transparent(a) == is_transparent(b));
        for parts in stretches.filter(|stretch| is_transparent(&stretch[0])) {
            parts.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
            for part in parts.chunk_by_mut(|a, b| a.item == b.item) {
                let lens = self.lens(part[0].item);
                if engine.back_faces_first && list.state(lens.item).cull == Cull::None {
                    part.sort_by_cached_key(|entry| lens.shows_front(entry.triangle));
                }
            }
        }
    }
}

fn entries_of(setup: &Setup<'_>, run: &Run) -> impl Iterator<Item = Entry> {
    let (item, lens) = (run.item, setup.survey.lens(run.item));
    (run.triangles.clone()).filter_map(move |triangle| {
        Some(Entry { item, triangle, pixels: setup.reach(&lens, triangle)? })
    })
}
