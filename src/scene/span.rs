//! The unit that planning draws: consecutive triangles of one geometry with one material.

use super::{
    cut::Piece,
    limits::Counts,
    material::{Billboard, Material},
};
use crate::Arc;
use crate::draw::{Bounds, Geometry};

/// Consecutive triangles of one geometry with one material. Tables and baked colours are resolved
/// into spans when they are set, so that no frame looks at single triangles for them.
#[derive(Clone, Debug)]
pub(crate) struct Span {
    pub geometry: Arc<Geometry>,
    pub material: Option<Arc<Material>>,
    pub piece: Piece,
    /// What to add, wrapping, to a triangle's index in the geometry to get its index in the mesh.
    pub triangle_offset: u32,
    /// Whether some vertex of the geometry has alpha below 1.
    pub vertex_alpha: bool,
}

impl Span {
    /// Whether its material draws.
    pub fn is_visible(&self) -> bool {
        self.material.as_ref().is_none_or(|material| material.visible)
    }
}

/// What culling and statistics need to know about some spans.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extent {
    pub bounds: Bounds,
    pub counts: Counts,
    /// Whether some material turns to the camera, and so may leave the bounds.
    pub billboard: bool,
    /// Whether some material is hidden.
    pub hides: bool,
}

impl Extent {
    pub fn new(bounds: Bounds, counts: Counts, material: Option<&Arc<Material>>) -> Self {
        let billboard = material.is_some_and(|material| material.billboard != Billboard::Off);
        let hides = material.is_some_and(|material| !material.visible);
        Self { bounds, counts, billboard, hides }
    }

    /// Its counts, without those of its `spans` whose material is hidden.
    #[inline(always)]
    pub fn shown<'a>(&self, spans: impl IntoIterator<Item = &'a Span>) -> Counts {
        if !self.hides {
            return self.counts;
        }
        let visible = spans.into_iter().filter(|span| span.is_visible());
        // Spans of one part may each count a vertex that is stored once.
        visible.map(|span| span.piece.counts()).sum::<Counts>().min(self.counts)
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(other.bounds),
            counts: self.counts + other.counts,
            billboard: self.billboard || other.billboard,
            hides: self.hides || other.hides,
        }
    }
}
