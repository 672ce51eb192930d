//! Where a frame's meshes and textures come from: a draw list's own, or a baked scene's.

use super::error::Error;
use super::mesh::{Indices, Mesh, MeshCache, Unfit};
use super::texture::{Bitmap, Storage};
use crate::draw::{DrawList, Name};

/// `Sync` wherever a draw list is, so that a prepared frame can go to another thread.
#[cfg(target_has_atomic = "ptr")]
use core::marker::Sync as Shared;
#[cfg(not(target_has_atomic = "ptr"))]
pub(crate) trait Shared {}
#[cfg(not(target_has_atomic = "ptr"))]
impl<T> Shared for T {}

/// A draw list, and what its items draw. An item is given by its index.
pub(crate) trait Source: Shared {
    fn list(&self) -> &DrawList;

    fn mesh<'a>(&'a self, item: usize, cache: &'a mut MeshCache) -> Result<Mesh<'a>, Error>;

    fn texture(&self, item: usize) -> Option<Bitmap<'_>>;

    /// The object that one of an item's triangles belongs to.
    fn object(&self, item: usize, triangle: u32) -> Name;
}

impl Source for DrawList {
    fn list(&self) -> &DrawList {
        self
    }

    fn mesh<'a>(&'a self, index: usize, cache: &'a mut MeshCache) -> Result<Mesh<'a>, Error> {
        let item = &self.items()[index];
        let geometry = self.geometry(item);
        let quantised = match &item.geometry {
            Some(shared) => cache.get(shared),
            None => cache.sprites(geometry.vertices(), item.vertices.clone()),
        };
        // Names the object that has the vertex, which in a merged mesh may not be the first.
        let refusal = |Unfit { what, vertex }| {
            let mut triangles = item.triangles.clone();
            let user = triangles.find(|&at| geometry.triangles()[at as usize].contains(&vertex));
            let object = self.object(index, user.unwrap_or(item.triangles.start));
            Error::OutOfRange { object, what }
        };
        Ok(quantised.map_err(refusal)?.with(Indices::Native(geometry.triangles())))
    }

    fn texture(&self, item: usize) -> Option<Bitmap<'_>> {
        let texture = DrawList::texture(self, &self.items()[item])?;
        Some(Bitmap {
            storage: Storage::Rgba8(texture.image.pixels()),
            size: texture.image.size(),
            space: texture.space(self.color_space()),
            min_filter: texture.min_filter,
            mag_filter: texture.mag_filter,
            wrap: [texture.wrap_u, texture.wrap_v],
        })
    }

    fn object(&self, item: usize, triangle: u32) -> Name {
        let source = self.provenance(self.items()[item].id(triangle));
        source.map(|source| source.object).unwrap_or_default()
    }
}
