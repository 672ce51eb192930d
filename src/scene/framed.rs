//! What the automatic camera remembers of geometry that an edit has moved into another space.
//!
//! A box grows each time that it is turned, so boxing the geometry afresh would move the camera,
//! though nothing in the scene has moved.

use glam::Affine3;

use crate::draw::Bounds;

/// A box in the world, as it was while its model had the transform `world`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Framed {
    pub world: Affine3,
    pub bounds: Bounds,
}

impl Framed {
    /// The box, now that its model has the transform `world`.
    pub fn under(&self, world: &Affine3) -> Bounds {
        if *world == self.world {
            return self.bounds;
        }
        let since = world.as_daffine3() * self.world.as_daffine3().inverse();
        self.bounds.transformed(&since.as_affine3())
    }
}
