//! What every job of one frame reads.

use glam::Mat4;

use super::program::{Program, Programs};
use crate::draw::{DrawList, Space, State};
use crate::raster::clip::Volume;
use crate::raster::triangle::Viewport;

pub(super) struct Context<'a> {
    pub list: &'a DrawList,
    pub programs: &'a Programs,
    pub viewport: Viewport,
    pub tiles_across: usize,
    pub clear_codes: [u8; 4],
    /// By [`Space`].
    to_clip: [Mat4; 2],
    volumes: [Volume; 2],
}

impl<'a> Context<'a> {
    pub fn new(list: &'a DrawList, programs: &'a Programs, tiles_across: usize) -> Self {
        Self {
            list,
            programs,
            viewport: Viewport::new(list),
            tiles_across,
            clear_codes: list.clear_codes(),
            to_clip: [Space::World, Space::Screen].map(|space| list.to_clip(space)),
            volumes: [Space::World, Space::Screen].map(|space| Volume::new(list, space)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn to_clip(&self, space: Space) -> &Mat4 {
        &self.to_clip[space as usize]
    }

    pub fn volume(&self, space: Space) -> &Volume {
        &self.volumes[space as usize]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn program(&self, index: u32) -> (&'a Program, &'a State) {
        let program = &self.programs.programs[index as usize];
        (program, &self.list.states()[program.state])
    }
}
