//! What the geometry stage leaves of a triangle for the tiles.

use bytemuck::Zeroable;

use crate::draw::MapRole;
use crate::raster::shading::interpolate::Varying;
use crate::raster::triangle::{GridPoint, Planes};

/// What finding a triangle's pixels takes. It is one cache line, since a tile meets its triangles
/// in no order that the processor can foresee.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Triangle {
    /// Clockwise.
    pub points: [GridPoint; 3],
    /// The first and last pixels that it may cover.
    pub bounds: [[u16; 2]; 2],
    /// The depth's change for each grid step across and down, and its value at `origin`.
    pub depth: [f32; 3],
    pub origin: GridPoint,
    pub paint: Paint,
}

const _: () = assert!(size_of::<Triangle>() == 64);

#[derive(Clone, Copy)]
pub(super) enum Paint {
    /// It replaces each pixel's codes with these, so it needs no shading.
    Plain { codes: u32, id: u32 },
    /// An index into the chunk's `surfaces`.
    Shaded(u16),
    /// It stands for a rectangle, and this is an index into the chunk's `blits`.
    Blit(u16),
}

/// What shading a triangle takes.
#[derive(Clone, Copy)]
pub(super) struct Surface {
    pub program: u32,
    pub planes: Planes,
    pub id: u32,
    /// An index into the chunk's `lit`, if the program is lit or fogged.
    pub lit: u16,
    /// An index into its `mapped`, if the program has such records.
    pub mapped: u16,
    pub front: bool,
    pub has_colors: bool,
    /// Its red, green and blue are 1 throughout.
    pub is_white: bool,
    pub tint: [f32; 4],
    pub uvs: Varying<f32, 2>,
    pub colors: Varying<f32, 4>,
}

/// The most sets of coordinates that a program reads besides the first: one for each map.
pub(super) const MORE_SETS: usize = MapRole::ALL.len();

/// The further attributes that a triangle's maps read.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Mapped<T> {
    pub tangent: Varying<T, 4>,
    /// For each of the program's `more_sets`.
    pub uvs: [Varying<T, 2>; MORE_SETS],
}
