//! One frame of a baked scene, as the rasterizer and as the firmware see it.

use alloc::vec::Vec;
use core::fmt;

use super::records::{Piece, Tables};
use super::scene::ObjectId;
use crate::draw::{DrawList, Name};
use crate::raster::fixed::{
    Band, Bitmap, Error, Mesh, MeshCache, Parts, Pipeline, Prepared, Source,
};

/// A draw list whose items draw from a blob. Each one's `source` is the index of its piece.
pub(super) struct Staged<'a> {
    pub tables: Tables<'a>,
    pub list: DrawList,
    pub textures: Vec<Bitmap<'a>>,
    /// For each item, an index into `textures`, or one past them.
    pub worn: Vec<u32>,
}

impl<'a> Staged<'a> {
    fn piece(&self, item: usize) -> Option<Piece<'a>> {
        self.tables.pieces.get(self.list.items[item].source)
    }

    fn hit(&self, piece: &Piece<'a>, triangle: u32) -> Option<Hit<'a>> {
        let (object, shape) = (ObjectId(piece.object), self.tables.shapes.get(piece.shape)?);
        let origins = shape.origins.iter().take_while(|origin| origin.start <= triangle);
        Some(match origins.last() {
            Some(origin) => Hit {
                object,
                name: origin.object,
                mesh: Some(origin.mesh),
                instance: origin.instance,
                triangle: origin.first_triangle.wrapping_add(triangle - origin.start),
            },
            None => Hit {
                object,
                name: self.tables.objects.get(piece.object)?.name,
                mesh: piece.mesh_name,
                instance: piece.instance,
                triangle: triangle.wrapping_add(piece.triangle_offset),
            },
        })
    }
}

impl Source for Staged<'_> {
    fn list(&self) -> &DrawList {
        &self.list
    }

    fn mesh<'a>(&'a self, item: usize, _: &'a mut MeshCache) -> Result<Mesh<'a>, Error> {
        let shape = self.piece(item).and_then(|piece| self.tables.shapes.get(piece.shape));
        let missing = || Error::OutOfRange { object: Name::default(), what: "no mesh" };
        shape.map(|shape| shape.mesh).ok_or_else(missing)
    }

    fn texture(&self, item: usize) -> Option<Bitmap<'_>> {
        self.textures.get(self.worn[item] as usize).copied()
    }

    fn object(&self, item: usize, triangle: u32) -> Name {
        let hit = self.piece(item).and_then(|piece| self.hit(&piece, triangle));
        hit.map_or("", |hit| hit.name).into()
    }
}

/// A baked scene's frame, whose triangles are ready to be drawn.
pub struct Frame<'a> {
    staged: &'a Staged<'a>,
    prepared: Prepared<'a>,
}

/// What shows at a pixel. It names what [`Provenance`](crate::draw::Provenance) would.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit<'a> {
    /// The object that moves it.
    pub object: ObjectId,
    /// That object's name or, in a merged mesh, the name of the model that it came from.
    pub name: &'a str,
    /// The mesh's name. A sprite node has none.
    pub mesh: Option<&'a str>,
    /// The placement's index in its owner.
    pub instance: Option<u32>,
    /// The triangle's index in the mesh.
    pub triangle: u32,
}

impl<'a> Frame<'a> {
    pub(super) fn new(
        staged: &'a Staged<'a>,
        pipeline: &'a mut Pipeline,
        parts: Parts,
    ) -> Result<Self, Error> {
        Ok(Self { staged, prepared: pipeline.prepare_from(staged, parts)? })
    }

    /// Draws the next rows, as [`Prepared::next_band`] does.
    pub fn next_band<'b>(&'b mut self, buffer: &'b mut [u16]) -> Result<Option<Band<'b>>, Error> {
        self.prepared.next_band(buffer)
    }

    /// What shows at a pixel, counted from the top left. It allocates nothing, and otherwise works as
    /// [`Prepared::pick`] does.
    pub fn pick(&mut self, x: u32, y: u32) -> Option<Hit<'a>> {
        let (item, triangle) = self.staged.list.locate(self.prepared.id_at(x, y)?.0)?;
        self.staged.hit(&self.staged.tables.pieces.get(item.source)?, triangle)
    }

    /// The triangles left after clipping and culling, which every band goes through.
    pub fn queued_triangles(&self) -> usize {
        self.prepared.queued_triangles()
    }
}

impl fmt::Debug for Frame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.prepared.fmt(f)
    }
}
