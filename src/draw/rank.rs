//! What planning sorted by, for a consumer that has to sort again: Jet orders triangles after it
//! has clipped them, and a baked scene's objects move.

use glam::Vec3;

/// Where a painter's sort puts a model's triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Layer {
    Background,
    #[default]
    Ordinary,
    /// Ordinary, and its whole bucket is sorted exactly.
    Precise,
    Overlay,
}

/// What gave a model's draw call its place in the order.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rank {
    /// The tree index of the model, or of the batch's owner.
    pub model: u32,
    /// That model's place in tree order.
    pub place: u32,
    pub layer: Layer,
    /// How much nearer it sorts, in world units.
    pub bias: f32,
    pub batched: bool,
    /// For a transparent call, its render order and the point of the model's space that it sorts at.
    pub deferred: Option<(i32, Vec3)>,
    /// Where a part's triangles are sorted among themselves, whether the nearest come first.
    pub near_first: Option<bool>,
}

/// How a whole frame's triangles were ordered.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct DepthOrder {
    /// Under a painter's sort, how many buckets there are and the distance at which they end.
    pub buckets: Option<(u32, f32)>,
    pub sort_triangles: bool,
    pub between_calls: bool,
}

impl super::DrawList {
    /// Whether Jet's own order can replace this one. It has no dynamic batches, and no depth test
    /// between calls.
    pub(crate) fn suits_jet_order(&self) -> bool {
        !self.depth_order.between_calls && self.calls.iter().all(|call| !call.rank.batched)
    }
}
