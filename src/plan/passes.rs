//! The order of a frame's parts: opaque ones in tree order, then transparent ones far to near.
//!
//! The first pass only notes which models have transparent parts, and the second visits those
//! again. So a million transparent placements wait as one entry.
//!
//! A model's way from here to the writer is inlined by force: copying its records from function
//! to function otherwise takes longer than the work on them.

use alloc::vec::Vec;

use glam::{Affine3, Vec3};

use super::{
    calls::{Calls, Role},
    error::PlanError,
    order::descending,
    room::Load,
    sight::{Eye, Sight},
    states::Coat,
    writer::Placed,
};
use crate::Arc;
use crate::draw::{Bounds, Color, Name, SceneStats};
use crate::scene::{
    Batch, Billboard, Counts, DepthMode, Instances, Material, Node, Poses, Scene, Span,
    TransparentOrder,
};

/// Storage that outlives a frame.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    fallback: Material,
    deferred: Vec<Deferred>,
    /// Distance, order of joining and tree index.
    members: Vec<(u32, u64, u32)>,
}

/// With more triangles than this, a frame is counted before it is planned.
const COUNTED_FROM_TRIANGLES: u64 = 1 << 18;

/// What is left to the second pass. It sorts by its fields, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Deferred {
    render_order: i32,
    far_first: u32,
    /// The model's place in the tree.
    place: u32,
    share: Share,
}

/// The share of a model that sorts as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Share {
    All,
    Part(usize),
    Placements,
    Batch(usize),
}

#[derive(Clone, Copy)]
enum Pass {
    /// Draws what is opaque, and defers the rest.
    Opaque,
    /// Draws what is transparent in this share and has this render order.
    Transparent { render_order: i32, share: Share },
    /// Draws all, since a painter's sort follows.
    Only,
}

impl Pass {
    #[inline(always)]
    fn takes(self, wanted: Share) -> bool {
        !matches!(self, Self::Transparent { share, .. } if share != Share::All && share != wanted)
    }
}

struct Passes<'a, 'c> {
    scene: &'a Scene,
    poses: &'a Poses,
    eye: &'a Eye,
    fallback: &'a Material,
    deferred: &'c mut Vec<Deferred>,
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
    let (mut total, mut counted) = (Counts::default(), false);
    for (place, &index) in (0..).zip(&poses.order) {
        let node = &scene.tree[index];
        if scene.tree.shows(node, poses) {
            total += node.content(None).shown();
        }
        if !counted && (total.triangles > COUNTED_FROM_TRIANGLES || node.model.lod.is_some()) {
            passes.calls.check_room(Load::of_models(scene, poses, eye)?)?;
            counted = true;
        }
        passes.calls.place = place;
        passes.node(index, if painter { Pass::Only } else { Pass::Opaque })?;
    }
    passes.deferred.sort_unstable();
    passes.deferred.dedup();
    for at in 0..passes.deferred.len() {
        let Deferred { render_order, place, share, .. } = passes.deferred[at];
        passes.calls.place = place;
        passes.node(poses.order[place as usize], Pass::Transparent { render_order, share })?;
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
                if pass.takes(Share::Batch(number)) {
                    self.batch(index, number, batch, role, pass)?;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn model(&mut self, sight: &Sight<'a>, pass: Pass) -> Result<(), PlanError> {
        let (content, style) = (&sight.content, &sight.model.style);
        let (mut index, end) = match pass {
            Pass::Transparent { share: Share::Part(index), .. } => (index, index + 1),
            Pass::Transparent { share: Share::Placements | Share::Batch(_), .. } => (0, 0),
            _ => (0, usize::MAX),
        };
        while let Some((spans, opened_by)) = content.part(index).filter(|_| index < end) {
            let vertex_alpha = spans.iter().any(|span| span.vertex_alpha);
            let center = || {
                let boxes = spans.iter().map(|span| span.geometry.bounds);
                boxes.fold(Bounds::EMPTY, Bounds::union).center()
            };
            for span in spans {
                let coat = self.coat(sight, span, vertex_alpha);
                if self.admits(&coat, sight.world, pass, Share::Part(index), center) {
                    let placed = self.place(sight, &coat, content.mesh_name, None)?;
                    let role = Role::Part { index, opened_by };
                    self.calls.draw(sight.index, role, &coat, span, &placed)?;
                }
            }
            self.calls.end_part();
            index += 1;
        }
        self.calls.end_mesh(style, None);
        match content.instances {
            Some(instances) if pass.takes(Share::Placements) => {
                self.placements(sight, instances, pass)
            }
            _ => Ok(()),
        }
    }

    #[inline(never)]
    fn placements(
        &mut self,
        sight: &Sight<'a>,
        instances: &'a Instances,
        pass: Pass,
    ) -> Result<(), PlanError> {
        let (translucent, center) =
            (instances.is_translucent(), instances.extent().bounds.center());
        for (index, (transform, color, look)) in (0..).zip(instances.records()) {
            for span in &look.spans {
                let coat = self.coat(sight, span, span.vertex_alpha || translucent);
                if self.admits(&coat, sight.world, pass, Share::Placements, || center) {
                    let placed = self.place(
                        sight,
                        &coat,
                        look.mesh.name(),
                        Some((index, transform, color)),
                    )?;
                    let role = Role::Placement { index, look };
                    self.calls.draw(sight.index, role, &coat, span, &placed)?;
                    self.calls.end_part();
                }
            }
            self.calls.end_mesh(&sight.model.style, None);
        }
        Ok(())
    }

    /// How a model wears a span's material.
    #[inline(always)]
    fn coat(&self, sight: &Sight<'a>, span: &'a Span, vertex_alpha: bool) -> Coat<'a> {
        let style = &sight.model.style;
        Coat {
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
        }
    }

    /// Whether this pass draws `coat`. The first pass notes what it leaves to the second. `center`
    /// is that of the model's `share`, in the space that `world` leads from.
    #[inline(always)]
    fn admits(
        &mut self,
        coat: &Coat<'_>,
        world: &Affine3,
        pass: Pass,
        share: Share,
        center: impl Fn() -> Vec3,
    ) -> bool {
        let render_order = coat.material.render_order;
        let sorts_at = || match self.scene.transparent_order {
            TransparentOrder::ModelOrigin => (Share::All, Vec3::ZERO),
            TransparentOrder::PartCenter => (share, center()),
        };
        match pass {
            _ if !coat.material.visible => false,
            Pass::Opaque if coat.is_transparent() => {
                let (share, point) = sorts_at();
                let far_first = descending(self.eye.view.distance(world.transform_point3(point)));
                let entry = Deferred { render_order, far_first, place: self.calls.place, share };
                if self.deferred.last() != Some(&entry) {
                    self.deferred.push(entry);
                }
                false
            }
            Pass::Transparent { render_order: wanted, .. } => {
                self.calls.deferred = Some((render_order, sorts_at().1));
                coat.is_transparent() && render_order == wanted
            }
            Pass::Opaque | Pass::Only => true,
        }
    }

    #[inline(always)]
    fn place(
        &self,
        sight: &Sight<'a>,
        coat: &Coat<'_>,
        mesh: &'a Name,
        placement: Option<(i32, &Affine3, Color)>,
    ) -> Result<Placed<'a>, PlanError> {
        let object = &sight.model.name;
        let owner = sight.transform(coat.material.billboard, self.eye);
        let (instance, transform, color) = match placement {
            Some((at, local, color)) => (at, owner * *local, sight.model.color * color),
            None => (-1, owner, sight.model.color),
        };
        let color = coat.tint(color, sight.fade);
        // Looking at the model has already checked its own world transform.
        let checked = placement.is_none() && coat.material.billboard == Billboard::Off;
        if color.is_finite() && (checked || transform.is_finite()) {
            Ok(Placed { model: sight.index, object, mesh, instance, transform, color })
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
        number: usize,
        batch: &'a Batch,
        role: Role<'a>,
        pass: Pass,
    ) -> Result<(), PlanError> {
        let (coat, center) = self.gather(&self.scene.tree[owner], batch)?;
        let world = match self.scene.transparent_order {
            TransparentOrder::ModelOrigin => self.world(owner),
            TransparentOrder::PartCenter => &Affine3::IDENTITY,
        };
        if self.members.is_empty()
            || !self.admits(&coat, world, pass, Share::Batch(number), || center)
        {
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
            for (index, (transform, color, look)) in (0..).zip(content.placements()) {
                let placed =
                    self.place(&sight, &coat, look.mesh.name(), Some((index, transform, color)))?;
                for span in look.spans.chunks(1) {
                    self.member_part(owner, role, &coat, span, &placed)?;
                }
            }
        }
        Ok(())
    }

    /// Lists the members that the frame draws, and works out the one coat that they all wear and
    /// their centre. Culled members count towards the coat, or culling would move the batch in the drawing order.
    fn gather(&mut self, owner: &'a Node, batch: &'a Batch) -> Result<(Coat<'a>, Vec3), PlanError> {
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
            vertex_alpha |= sight.content.instances.is_some_and(Instances::is_translucent);
            centers = centers.union(Bounds::around([sight.center]));
        }
        let (style, distance) = (&owner.model.style, self.eye.view.distance(centers.center()));
        Ok((
            Coat { material, style, alpha, fade, vertex_alpha, batched: true, distance },
            centers.center(),
        ))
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
