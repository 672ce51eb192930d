//! Joins pieces into draw calls where the rules allow, and says why where they do not.

use glam::Vec3;

use super::{
    cuts::Cuts,
    error::{self, PlanError},
    order::{Faces, Measure, center, layer},
    premultiply::PremultipliedSpans,
    room::Load,
    states::{Coat, States},
    writer::{Placed, Why, Writer},
};
use crate::Arc;
use crate::draw::{Bounds, DepthOrder, DrawList, ModelBreak, Rank, Reason, Topology, View};
use crate::scene::{
    Counts, DepthMode, Limit, Look, Material, Piece, Scene, Span, Style, TriangleSort,
};

/// Storage that outlives a frame.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    states: States,
    cuts: Cuts,
    faces: Faces,
    premultiplied: PremultipliedSpans,
}

/// What a span is to its model, which decides what it may share a call with.
#[derive(Clone, Copy)]
pub(super) enum Role<'a> {
    /// In the model's own part with this index, which a merge may have opened at a limit.
    Part { index: usize, opened_by: Option<Limit> },
    /// In the placement with this index.
    Placement { index: i32, look: &'a Look },
    /// In a member of the owner's batch with this index, which may follow a full one.
    Member { batch: usize, overflow: bool },
}

/// The open call, as its last piece left it.
#[derive(Clone, Copy)]
struct Open<'a> {
    /// The tree index of the model, or of the batch's owner.
    model: u32,
    role: Role<'a>,
    material: &'a Material,
    topology: Topology,
    /// What the limits count.
    load: Counts,
}

pub(super) struct Calls<'a> {
    scene: &'a Scene,
    batching: bool,
    jet_order: bool,
    writer: Writer,
    scratch: &'a mut Scratch,
    list: &'a mut DrawList,
    open: Option<Open<'a>>,
    /// The order for the triangles that wait in `scratch.faces` to end the current part.
    waiting: Option<TriangleSort>,
    sorted: u64,
    /// The place in tree order of the model that is being drawn.
    pub place: u32,
    /// In the transparent pass, the render order and the point that the next call sorted at.
    pub deferred: Option<(i32, Vec3)>,
}

impl<'a> Calls<'a> {
    pub fn new(
        scene: &'a Scene,
        super::Options { batching, jet_order, .. }: super::Options,
        writer: Writer,
        scratch: &'a mut Scratch,
        list: &'a mut DrawList,
    ) -> Self {
        scratch.states.reset();
        scratch.premultiplied.sweep();
        scratch.cuts.sweep();
        scratch.faces.reset();
        Self {
            scene,
            batching,
            jet_order,
            writer,
            scratch,
            list,
            open: None,
            waiting: None,
            sorted: 0,
            place: 0,
            deferred: None,
        }
    }

    /// Without a far plane, a painter's buckets end behind `models`, the box around the visible
    /// models, which culling does not change.
    pub fn finish(self, models: impl FnOnce() -> Bounds) {
        let Scene { depth, sort_triangles, .. } = *self.scene;
        let between_calls = depth == DepthMode::BetweenCalls;
        self.list.depth_order = DepthOrder { buckets: None, sort_triangles, between_calls };
        if let DepthMode::Painter { buckets } = depth {
            let View { world_to_view, near, far, .. } = self.list.view;
            let behind = || near.max(-models().transformed(&world_to_view).min.z);
            let far = if far.is_finite() { far } else { behind() };
            self.list.depth_order.buckets = Some((buckets, far));
            self.scratch.faces.paint(buckets, far, self.list);
        }
        self.writer.finish(self.list);
    }

    pub fn sorted_triangles(&self) -> u64 {
        self.sorted
    }

    /// Refuses a frame with this much in it that would not fit in memory.
    pub fn check_room(&self, load: Load) -> Result<(), PlanError> {
        load.check(self.list)
    }

    /// Draws a span of the model, or for the batch owner, with the tree index `model`.
    #[inline(always)]
    pub fn draw(
        &mut self,
        model: u32,
        role: Role<'a>,
        coat: &Coat<'a>,
        span: &Span,
        placed: &Placed<'_>,
    ) -> Result<(), PlanError> {
        let Self { scene, scratch, list, .. } = self;
        let state =
            scratch.states.index(coat, &span.geometry, scene, &list.view, &mut list.states)?;
        let copy;
        let span = if span.vertex_alpha && coat.multiplies_with_alpha() {
            copy = scratch.premultiplied.of(span);
            &copy
        } else {
            span
        };
        let cuts = scratch.cuts.of(span, scene.limits, self.batching);
        let pieces = cuts.as_deref().unwrap_or(core::slice::from_ref(&span.piece));
        for piece in pieces {
            let (material, topology) = (coat.material, span.geometry.topology);
            let next = Open { model, role, material, topology, load: piece.counts() };
            self.open_call(next, coat, state, piece, pieces.len() == 1);
            let item = self.writer.push_item(span, piece, placed);
            error::check_items(u64::from(item) + 1)?;
            error::check_triangles(self.writer.triangles)?;
            self.order(item, coat, span, piece, placed)?;
        }
        Ok(())
    }

    /// Ends a part, or a span of a placement: its triangles are sorted among themselves.
    #[inline(always)]
    pub fn end_part(&mut self) {
        if let Some(sort) = self.waiting.take() {
            self.scratch.faces.sort_group(sort == TriangleSort::FrontToBack);
            if !self.is_painter() {
                self.scratch.faces.draw_group(self.list);
            }
        }
    }

    /// Ends a model's own mesh, a placement or, with the distance that it sorts at, a part of a
    /// batch's member.
    #[inline(always)]
    pub fn end_mesh(&mut self, style: &Style, as_one: Option<f32>) {
        if self.is_painter() {
            if self.scene.sort_triangles && as_one.is_none() {
                self.scratch.faces.sort_group(false);
            }
            self.scratch.faces.hold_group(layer(style), style.depth_bias, as_one);
        }
    }

    fn is_painter(&self) -> bool {
        matches!(self.scene.depth, DepthMode::Painter { .. })
    }

    /// Makes sure that the open call is one that `next` can go into.
    #[inline(always)]
    fn open_call(
        &mut self,
        mut next: Open<'a>,
        coat: &Coat<'_>,
        state: u32,
        piece: &Piece,
        whole: bool,
    ) {
        let instanced = whole
            && self.batching
            && self.scene.depth != DepthMode::BetweenCalls
            && matches!(next.role, Role::Placement { look, .. } if look.spans.len() == 1);
        let why = match (&self.open, piece.cut_by) {
            (None, _) => Some(Why::Other(Reason::First)),
            (Some(_), Some(limit)) => Some(over(limit, next.role)),
            (Some(open), None) => self.parting(open, &next, whole),
        };
        match (why, &self.open) {
            (None, Some(open)) if !instanced => next.load += open.load,
            (None, _) => {}
            (Some(why), _) => {
                // No triangle may be sorted into another call, except by the painter's buckets.
                if !self.is_painter() {
                    self.end_part();
                }
                let rank = Rank {
                    model: next.model,
                    place: self.place,
                    layer: layer(coat.style),
                    bias: coat.style.depth_bias,
                    batched: coat.batched,
                    deferred: self.deferred,
                    near_first: self
                        .triangle_sort(coat)
                        .map(|sort| sort == TriangleSort::FrontToBack),
                };
                self.writer.begin_call(state, why, instanced, rank);
            }
        }
        self.open = Some(next);
    }

    /// Why `next` cannot join the open call, if it cannot.
    #[inline(always)]
    fn parting(&self, open: &Open<'a>, next: &Open<'a>, whole: bool) -> Option<Why<'a>> {
        let same_model = open.model == next.model;
        let same_material = core::ptr::eq(open.material, next.material);
        let rule = match (open.role, next.role) {
            _ if same_model && same_material && open.topology != next.topology => {
                ModelBreak::TopologyDiffers
            }
            (Role::Part { index: a, .. }, Role::Part { index: b, .. })
            | (Role::Member { batch: a, .. }, Role::Member { batch: b, .. })
                if same_model && a == b =>
            {
                let passed = self.scene.limits.passed_by(open.load + next.load);
                return passed.map(|limit| over(limit, next.role)).or(self.unless_batching());
            }
            (_, Role::Part { opened_by: Some(limit), .. }) => return Some(over(limit, next.role)),
            (_, Role::Member { overflow: true, .. }) => ModelBreak::BatchFull,
            _ if !same_material => {
                return Some(Why::Materials(&open.material.name, &next.material.name));
            }
            (_, Role::Member { .. }) => ModelBreak::DynamicBatch,
            _ if !same_model => ModelBreak::SeparateModel,
            (_, Role::Part { .. }) => ModelBreak::SeparatePart,
            (Role::Placement { index: a, look: before }, Role::Placement { index: b, look }) => {
                if !Arc::ptr_eq(&before.mesh, &look.mesh) {
                    ModelBreak::PrototypeDiffers
                } else if !whole || before.spans.len() > 1 || look.spans.len() > 1 {
                    ModelBreak::PrototypeInPieces
                } else if a + 1 != b {
                    ModelBreak::NotConsecutive
                } else if self.scene.depth == DepthMode::BetweenCalls {
                    ModelBreak::DepthBetweenCalls
                } else {
                    return self.unless_batching();
                }
            }
            (_, Role::Placement { .. }) => ModelBreak::Placements,
        };
        Some(Why::Other(Reason::Model(rule)))
    }

    fn unless_batching(&self) -> Option<Why<'a>> {
        (!self.batching).then_some(Why::Other(Reason::BatchingOff))
    }

    /// Whether a call's own triangles do not hide each other, so that only their order can.
    #[inline(always)]
    fn paints(&self, coat: &Coat<'_>) -> bool {
        coat.batched || self.scene.depth == DepthMode::BetweenCalls
    }

    /// How a part's triangles are sorted among themselves, if they are.
    #[inline(always)]
    fn triangle_sort(&self, coat: &Coat<'_>) -> Option<TriangleSort> {
        let sorts = self.paints(coat) || (self.scene.sort_triangles && !self.is_painter());
        Some(coat.material.sort).filter(|&sort| sorts && sort != TriangleSort::None)
    }

    /// Puts an item's triangles in the drawing order, or aside to be sorted.
    #[inline(always)]
    fn order(
        &mut self,
        item: u32,
        coat: &Coat<'_>,
        span: &Span,
        piece: &Piece,
        placed: &Placed<'_>,
    ) -> Result<(), PlanError> {
        self.waiting = self.triangle_sort(coat);
        if self.jet_order || (self.waiting.is_none() && !self.is_painter()) {
            self.list.push_run(item, piece.triangles.clone());
            return Ok(());
        }
        self.sorted += piece.counts().triangles;
        error::check_sorted(self.sorted)?;
        let to_view = self.list.view.world_to_view * placed.transform;
        let measure = if self.paints(coat) { Measure::FromEye } else { Measure::AlongAxis };
        let center = |triangle| center(&span.geometry, triangle);
        self.scratch.faces.collect(item, piece.triangles.clone(), center, &to_view, measure);
        Ok(())
    }
}

fn over(limit: Limit, role: Role<'_>) -> Why<'static> {
    Why::Other(Reason::Model(match (role, limit) {
        (Role::Member { .. }, _) => ModelBreak::BatchFull,
        (_, Limit::Triangles(most)) => ModelBreak::TriangleLimit(most),
        (_, Limit::Vertices(most)) => ModelBreak::VertexLimit(most),
    }))
}
