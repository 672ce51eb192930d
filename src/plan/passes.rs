//! The order of a frame's parts: opaque ones in tree order, then transparent ones far to near.
//!
//! The first pass only notes which models have transparent parts, and the second visits those
//! again. So a million transparent placements wait as one entry.
//!
//! A model's way from here to the writer is inlined by force: copying its records from function
//! to function otherwise takes longer than the work on them.

use alloc::vec::Vec;

use glam::Affine3;

use super::{
    calls::{Calls, Role},
    error::PlanError,
    order::descending,
    sight::{Eye, Sight},
    states::Coat,
    writer::Placed,
};
use crate::Arc;
use crate::draw::{Bounds, Name, SceneStats};
use crate::scene::{Batch, Billboard, Counts, DepthMode, Material, Node, Poses, Scene, Span};

/// Storage that outlives a frame.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    fallback: Material,
    /// Render order, distance and place in the tree, which is the order that they sort in.
    deferred: Vec<(i32, u32, u32)>,
    /// Distance, order of joining and tree index.
    members: Vec<(u32, u64, u32)>,
}

#[derive(Clone, Copy)]
enum Pass {
    /// Draws what is opaque, and defers the rest of the model at this place in the tree.
    Opaque { place: u32 },
    /// Draws what is transparent and has this render order.
    Transparent { render_order: i32 },
    /// Draws all, since a painter's sort follows.
    Only,
}

struct Passes<'a, 'c> {
    scene: &'a Scene,
    poses: &'a Poses,
    eye: &'a Eye,
    fallback: &'a Material,
    deferred: &'c mut Vec<(i32, u32, u32)>,
    members: &'c mut Vec<(u32, u64, u32)>,
    calls: &'c mut Calls<'a>,
}

/// Draws all the scene's models, and totals those that are visible.
pub(super) fn draw<'a>(
    scene: &'a Scene,
    poses: &'a Poses,
    eye: &'a Eye,
    scratch: &'a mut Scratch,
    calls: &mut Calls<'a>,
) -> Result<SceneStats, PlanError> {
    let Scratch { fallback, deferred, members } = scratch;
    deferred.clear();
    let mut passes = Passes { scene, poses, eye, fallback, deferred, members, calls };
    let painter = matches!(scene.depth, DepthMode::Painter { .. });
    let mut total = Counts::default();
    for (place, &index) in (0..).zip(&poses.order) {
        let node = &scene.tree[index];
        if scene.tree.shows(node, poses) {
            total += node.content(None).shown();
        }
        passes.node(index, if painter { Pass::Only } else { Pass::Opaque { place } })?;
    }
    passes.deferred.sort_unstable();
    passes.deferred.dedup();
    for at in 0..passes.deferred.len() {
        let (render_order, _, place) = passes.deferred[at];
        passes.node(poses.order[place as usize], Pass::Transparent { render_order })?;
    }
    Ok(SceneStats { triangles: total.triangles, vertices: total.vertices })
}

impl<'a> Passes<'a, '_> {
    fn node(&mut self, index: u32, pass: Pass) -> Result<(), PlanError> {
        let node = &self.scene.tree[index];
        if node.membership.is_none()
            && let Some(sight) = self.sight(index, false)?
            && !sight.culled
        {
            self.model(&sight, pass)?;
        }
        if let Some(batches) = &node.batches {
            for (number, batch) in batches.list.iter().enumerate() {
                let role = Role::Member { batch: number, overflow: batches.is_overflow() };
                self.batch(index, batch, role, pass)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn model(&mut self, sight: &Sight<'a>, pass: Pass) -> Result<(), PlanError> {
        let (content, style) = (&sight.content, &sight.model.style);
        for (index, (spans, opened_by)) in content.parts().enumerate() {
            let vertex_alpha = spans.iter().any(|span| span.vertex_alpha);
            for span in spans {
                if let Some(coat) = self.coat(sight, span, vertex_alpha, pass) {
                    let placed = self.place(sight, &coat, content.mesh_name, None)?;
                    let role = Role::Part { index, opened_by };
                    self.calls.draw(sight.index, role, &coat, span, &placed)?;
                }
            }
            self.calls.end_part();
        }
        self.calls.end_mesh(style, None);
        match content.instances {
            Some(_) => self.placements(sight, pass),
            None => Ok(()),
        }
    }

    #[inline(never)]
    fn placements(&mut self, sight: &Sight<'a>, pass: Pass) -> Result<(), PlanError> {
        for (index, (transform, look)) in (0..).zip(sight.content.placements()) {
            for span in &look.spans {
                if let Some(coat) = self.coat(sight, span, span.vertex_alpha, pass) {
                    let placed =
                        self.place(sight, &coat, look.mesh.name(), Some((index, transform)))?;
                    let role = Role::Placement { index, look };
                    self.calls.draw(sight.index, role, &coat, span, &placed)?;
                    self.calls.end_part();
                }
            }
            self.calls.end_mesh(&sight.model.style, None);
        }
        Ok(())
    }

    /// How a model wears a span's material, if this pass draws it.
    #[inline(always)]
    fn coat(
        &mut self,
        sight: &Sight<'a>,
        span: &'a Span,
        vertex_alpha: bool,
        pass: Pass,
    ) -> Option<Coat<'a>> {
        let style = &sight.model.style;
        let coat = Coat {
            material: self.material(&span.material),
            style,
            alpha: sight.model.color.a,
            fade: sight.fade,
            vertex_alpha,
            batched: false,
            distance: if style.depth_bias == 0.0 {
                0.0
            } else {
                self.eye.view.distance(sight.center)
            },
        };
        self.admits(&coat, sight.world, pass).then_some(coat)
    }

    /// Whether this pass draws `coat`. The first pass notes what it leaves to the second.
    #[inline(always)]
    fn admits(&mut self, coat: &Coat<'_>, world: &Affine3, pass: Pass) -> bool {
        let own_order = coat.material.render_order;
        match pass {
            _ if !coat.material.visible => false,
            Pass::Opaque { place } if coat.is_transparent() => {
                let entry =
                    (own_order, descending(self.eye.view.distance(world.translation)), place);
                if self.deferred.last() != Some(&entry) {
                    self.deferred.push(entry);
                }
                false
            }
            Pass::Transparent { render_order } => {
                coat.is_transparent() && own_order == render_order
            }
            Pass::Opaque { .. } | Pass::Only => true,
        }
    }

    #[inline(always)]
    fn place(
        &self,
        sight: &Sight<'a>,
        coat: &Coat<'_>,
        mesh: &'a Name,
        placement: Option<(i32, &Affine3)>,
    ) -> Result<Placed<'a>, PlanError> {
        let object = &sight.model.name;
        let owner = sight.transform(coat.material.billboard, self.eye.position);
        let (instance, transform) =
            placement.map_or((-1, owner), |(at, local)| (at, owner * *local));
        let color = coat.tint(sight.model.color, sight.fade);
        // Looking at the model has already checked its own world transform.
        let checked = placement.is_none() && coat.material.billboard == Billboard::Off;
        if color.is_finite() && (checked || transform.is_finite()) {
            Ok(Placed { object, mesh, instance, transform, color })
        } else if coat.material.is_finite() {
            Err(PlanError::Overflow(object.clone()))
        } else {
            Err(PlanError::Material(coat.material.name.clone()))
        }
    }

    #[inline(never)]
    fn batch(
        &mut self,
        owner: u32,
        batch: &'a Batch,
        role: Role<'a>,
        pass: Pass,
    ) -> Result<(), PlanError> {
        let coat = self.gather(&self.scene.tree[owner], batch)?;
        if self.members.is_empty() || !self.admits(&coat, self.world(owner), pass) {
            return Ok(());
        }
        self.members.sort_unstable();
        for at in 0..self.members.len() {
            let Some(sight) = self.sight(self.members[at].2, true)? else { continue };
            let content = &sight.content;
            for (spans, _) in content.parts() {
                let placed = self.place(&sight, &coat, content.mesh_name, None)?;
                self.member_part(owner, role, &coat, spans, &placed)?;
            }
            for (index, (transform, look)) in (0..).zip(content.placements()) {
                let placed =
                    self.place(&sight, &coat, look.mesh.name(), Some((index, transform)))?;
                for span in look.spans.chunks(1) {
                    self.member_part(owner, role, &coat, span, &placed)?;
                }
            }
        }
        Ok(())
    }

    /// Lists the members that the frame draws, and works out the one coat that they all wear.
    /// Culled members count towards the coat, or culling would move the batch in the drawing order.
    fn gather(&mut self, owner: &'a Node, batch: &'a Batch) -> Result<Coat<'a>, PlanError> {
        let material = self.material(&batch.material);
        let (mut alpha, mut fade, mut vertex_alpha) = (1_f32, 1_f32, false);
        let mut centers = Bounds::EMPTY;
        self.members.clear();
        for (&ticket, &index) in &batch.members {
            let Some(sight) = self.sight(index, material.billboard != Billboard::Off)? else {
                continue;
            };
            let distance = sight.world.translation.distance_squared(self.eye.position);
            if !sight.culled {
                self.members.push((descending(distance), ticket, index));
            }
            (alpha, fade) = (alpha.min(sight.model.color.a), fade.min(sight.fade));
            vertex_alpha |= sight.content.spans().any(|span| span.vertex_alpha);
            centers = centers.union(Bounds::around([sight.center]));
        }
        let (style, distance) = (&owner.model.style, self.eye.view.distance(centers.center()));
        Ok(Coat { material, style, alpha, fade, vertex_alpha, batched: true, distance })
    }

    #[inline(never)]
    fn member_part(
        &mut self,
        owner: u32,
        role: Role<'a>,
        coat: &Coat<'a>,
        spans: &[Span],
        placed: &Placed<'_>,
    ) -> Result<(), PlanError> {
        for span in spans.iter().filter(|span| span.is_visible()) {
            self.calls.draw(owner, role, coat, span, placed)?;
        }
        self.calls.end_part();
        self.calls.end_mesh(coat.style, Some(coat.distance));
        Ok(())
    }

    #[inline(always)]
    fn sight(&self, index: u32, uncullable: bool) -> Result<Option<Sight<'a>>, PlanError> {
        let (node, pose) = (&self.scene.tree[index], &self.poses.by_index[index as usize]);
        if !(pose.visible && node.model.mesh_visible) {
            return Ok(None);
        }
        self.eye.sight(index, node, &pose.world, uncullable)
    }

    fn world(&self, index: u32) -> &'a Affine3 {
        &self.poses.by_index[index as usize].world
    }

    fn material(&self, material: &'a Option<Arc<Material>>) -> &'a Material {
        material.as_deref().unwrap_or(self.fallback)
    }
}
