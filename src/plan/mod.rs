//! From a scene to a draw list: culling, levels of detail, order, and joining into calls.
//!
//! Planning runs once a frame, on one thread. Its cost follows the number of parts and
//! placements, and only sorting looks at single triangles.
//!
//! ```
//! use refrast::draw::DrawList;
//! use refrast::glam::Vec3;
//! use refrast::plan::{Options, Planner};
//! use refrast::scene::{Mesh, Model, Scene, primitive};
//!
//! let mut scene = Scene::default();
//! let mesh = Mesh::single("box", primitive::cube(Vec3::ONE)?, None);
//! let model = scene.add(Model::new("box").with_mesh(mesh), None)?;
//!
//! let (mut planner, mut list) = (Planner::default(), DrawList::default());
//! for x in [0.0, 0.5, 1.0] {
//!     scene.set_position(model, Vec3::X * x)?;
//!     planner.plan(&scene, &Options::default(), &mut list)?;
//!     assert_eq!(list.calls()[0].triangles, 12);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod calls;
mod cuts;
mod error;
pub(crate) mod frustum;
mod memo;
mod mipmaps;
pub(crate) mod order;
mod passes;
mod premultiply;
mod room;
pub(crate) mod sight;
mod sprites;
mod stage;
mod states;
mod writer;

pub use error::PlanError;
pub use sprites::SpritePlanError;

use crate::draw::DrawList;
use crate::scene::{Poses, Scene};

/// Which of planning's savings are on. Culling and batching are by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Leaves out what the camera cannot see. The picture stays the same, except that a culled
    /// model with [`precise_sort`](crate::scene::Style::precise_sort) touches no bucket.
    pub culling: bool,
    /// When off, every part, placement and sprite is a draw call of its own, a merge's sources
    /// included. Members keep their batch's material and order, and owners stay undrawn.
    pub batching: bool,
    /// Leaves single triangles unsorted wherever the fixed-point rasterizer's jet convention would
    /// sort them again. The list is then for that convention alone.
    pub jet_order: bool,
}

impl Options {
    /// The defaults.
    pub const fn new() -> Self {
        Self { culling: true, batching: true, jet_order: false }
    }

    /// Sets [`culling`](Self::culling).
    #[must_use]
    pub const fn with_culling(self, culling: bool) -> Self {
        Self { culling, ..self }
    }

    /// Sets [`batching`](Self::batching).
    #[must_use]
    pub const fn with_batching(self, batching: bool) -> Self {
        Self { batching, ..self }
    }

    /// Sets [`jet_order`](Self::jet_order).
    #[must_use]
    pub const fn with_jet_order(self, jet_order: bool) -> Self {
        Self { jet_order, ..self }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

/// Storage that planning reuses, so that a frame like the last allocates nothing. What it has
/// planned before never changes a result.
#[derive(Debug, Default)]
pub struct Planner {
    poses: Poses,
    calls: calls::Scratch,
    passes: passes::Scratch,
    sprites: sprites::SpritePlanner,
}

impl Planner {
    /// Replaces the contents of `list` with one frame of `scene`. An error leaves it empty.
    pub fn plan(
        &mut self,
        scene: &Scene,
        options: &Options,
        list: &mut DrawList,
    ) -> Result<(), PlanError> {
        self.fill(scene, *options, list).inspect_err(|_| list.clear())
    }

    fn fill(
        &mut self,
        scene: &Scene,
        options: Options,
        list: &mut DrawList,
    ) -> Result<(), PlanError> {
        self.sprites.reclaim_names(list);
        let writer = writer::Writer::reusing(list);
        scene.tree.pose_visible(&mut self.poses);
        stage::set(scene, &self.poses, list)?;
        room::Load::default().check(list)?;

        let eye = sight::Eye::new(scene, list.view, options.culling);
        let mut calls = calls::Calls::new(scene, options, writer, &mut self.calls, list);
        let stats = passes::draw(scene, &self.poses, &eye, &mut self.passes, &mut calls)?;
        let sorted_triangles = calls.sorted_triangles();
        calls.finish(|| scene.tree.bounds(&self.poses));
        if options.jet_order && !list.suits_jet_order() {
            return self.fill(scene, options.with_jet_order(false), list);
        }
        list.stats = stats;

        self.sprites.plan(scene, options, list)?;
        let (items, sprite_vertices) = (list.items.len(), list.stream.vertices.positions.len());
        room::Load {
            items: items as u64,
            sorted_triangles,
            sprite_vertices: sprite_vertices as u64,
        }
        .check(list)?;
        error::check_triangles(list.calls.iter().map(|call| u64::from(call.triangles)).sum())
    }
}

/// Plans one frame with a fresh [`Planner`].
pub fn draw_list(scene: &Scene, options: &Options) -> Result<DrawList, PlanError> {
    let mut list = DrawList::default();
    Planner::default().plan(scene, options, &mut list)?;
    Ok(list)
}
