//! The part of planning that depends on where things stand: culling, billboards and order.
//!
//! Baking has fixed the states and the calls. The rules that are left are planning's own functions.

use alloc::{boxed::Box, vec::Vec};
use core::mem::take;

use glam::{Affine3, Vec3};

use super::frame::Staged;
use super::records::{Call, Object, Piece, Tables, Turn};
use super::sorter::{self, Part, Sort};
use crate::draw::{Bounds, DrawList, Item, Reason, Space, sort_keys};
use crate::plan::frustum::Frustum;
use crate::plan::order::{descending, key};
use crate::plan::sight::{Eye, facing, mirrors};
use crate::raster::fixed::{Convention, Error};
use crate::scene::{Billboard, Transform};

/// What an object takes of the heap.
pub(super) struct Pose {
    pub transform: Transform,
    pub visible: bool,
    pub cullable: bool,
    world: Affine3,
    /// Whether it and all above it are visible.
    shown: bool,
    culled: bool,
}

impl Pose {
    pub fn new(Object { transform, visible, .. }: Object<'_>) -> Self {
        let world = Affine3::IDENTITY;
        Self { transform, visible, cullable: true, world, shown: false, culled: false }
    }
}

/// What lasts from frame to frame.
#[derive(Default)]
pub(super) struct Arranger {
    pub poses: Vec<Pose>,
    /// The placements that have been moved, in order of owner and index.
    pub moved: Vec<((u32, u32), Affine3)>,
    /// For the turns and for their pieces, a rank above an index.
    turns: Vec<u64>,
    members: Vec<u64>,
    sorter: Option<Box<dyn Sort>>,
    /// Whether this frame uses it.
    sorts: bool,
}

impl Arranger {
    pub fn new(poses: Vec<Pose>, sorter: Option<Box<dyn Sort>>) -> Self {
        Self { poses, sorter, ..Self::default() }
    }

    /// Replaces the list's calls, items and runs.
    #[inline(never)]
    pub fn arrange(
        &mut self,
        staged: &mut Staged<'_>,
        convention: Convention,
    ) -> Result<(), Error> {
        self.sorts = sorter::is_needed(&staged.tables, staged.list.depth_order, convention);
        match &mut self.sorter {
            Some(sorter) => sorter.begin(),
            None if self.sorts => return Err(Error::NotLinked { part: "the code for sorting" }),
            None => {}
        }
        let eye = Eye::at(staged.list.view);
        self.pose(&staged.tables, &staged.list);
        self.order_turns(&staged.tables, &eye);
        staged.list.calls.clear();
        staged.list.items.clear();
        staged.list.runs.clear();
        staged.worn.clear();
        let mut open = None;
        for at in 0..self.turns.len() {
            let Some(turn) = staged.tables.turns.get(self.turns[at] as u32) else { continue };
            let center = self.order_pieces(&staged.tables, &turn, &eye);
            let as_one = center.map(|center| eye.view.distance(center));
            for at in 0..self.members.len() {
                self.add(staged, self.members[at] as u32, (&eye, as_one), &mut open);
            }
            self.sorter().into_iter().for_each(|sorter| sorter.end_mesh(&mut staged.list));
        }
        self.sorter().into_iter().for_each(|sorter| sorter.end_models(&mut staged.list));
        Ok(())
    }

    fn sorter(&mut self) -> Option<&mut Box<dyn Sort>> {
        self.sorter.as_mut().filter(|_| self.sorts)
    }

    fn pose(&mut self, tables: &Tables<'_>, list: &DrawList) {
        let frustum = Frustum::new(list.view, list.size);
        for (index, object) in tables.objects.iter().enumerate() {
            let (above, rest) = self.poses.split_at_mut(index);
            let (parent, pose) = (object.parent.map(|at| &above[at as usize]), &mut rest[0]);
            let local = pose.transform.matrix();
            pose.world = parent.map_or(local, |parent| product(&parent.world, &local));
            pose.shown = pose.visible && parent.is_none_or(|parent| parent.shown);
            pose.culled =
                object.bounds.filter(|_| pose.shown && pose.cullable).is_some_and(|own| {
                    frustum.excludes(own, &pose.world, placed(&pose.world, own.center()))
                });
        }
    }

    /// Transparent turns of one render order go from far to near. The others stay where they are.
    fn order_turns(&mut self, tables: &Tables<'_>, eye: &Eye) {
        let (mut turns, mut start, mut tier) = (take(&mut self.turns), 0, None);
        turns.clear();
        for (index, turn) in (0..).zip(tables.turns.iter()) {
            let render_order = turn.deferred.map(|(render_order, _)| render_order);
            if render_order != tier {
                sort_keys(&mut turns[start..]);
                (start, tier) = (turns.len(), render_order);
            }
            let rank = turn.deferred.and_then(|(_, point)| {
                let Some(point) = point else { return self.order_pieces(tables, &turn, eye) };
                let own = || Some(tables.pieces.get(turn.pieces.start)?.object);
                Some(placed(&self.poses[turn.batch_owner.or_else(own)? as usize].world, point))
            });
            turns.push(key(rank.map_or(0, |point| descending(eye.view.distance(point))), index));
        }
        sort_keys(&mut turns[start..]);
        self.turns = turns;
    }

    /// Lists a turn's pieces. A batch's go from far to near, and it gives their middle.
    #[inline(never)]
    fn order_pieces(&mut self, tables: &Tables<'_>, turn: &Turn, eye: &Eye) -> Option<Vec3> {
        self.members.clear();
        let Some(owner) = turn.batch_owner else {
            turn.pieces.clone().for_each(|index| self.members.push(index.into()));
            return None;
        };
        let mut centers = Bounds::EMPTY;
        for index in turn.pieces.clone().filter(|_| self.poses[owner as usize].shown) {
            let member = tables.pieces.get(index)?.object;
            let pose = &self.poses[member as usize];
            if pose.shown {
                let center = placed(&pose.world, tables.objects.get(member)?.center);
                centers = centers.union(Bounds { min: center, max: center });
                let distance = pose.world.translation.distance_squared(eye.position);
                self.members.push(key(descending(distance), index));
            }
        }
        sort_keys(&mut self.members);
        Some(centers.center())
    }

    /// Adds a piece to the list if it shows. `open` is the baked call that the list ends with.
    fn add(
        &mut self,
        staged: &mut Staged<'_>,
        index: u32,
        (eye, as_one): (&Eye, Option<f32>),
        open: &mut Option<u32>,
    ) -> Option<()> {
        let Staged { tables, list, worn, .. } = staged;
        let piece = tables.pieces.get(index)?;
        let Call { state, clear_stencil, rank } = tables.calls.get(piece.call)?;
        let pose = &self.poses[piece.object as usize];
        let shows = pose.shown && !(pose.culled && piece.billboard == Billboard::Off);
        let opens = *open != Some(piece.call) && (shows || clear_stencil != 0);
        if opens {
            *open = Some(piece.call);
            let call = list.begin_call(state, Reason::First);
            (call.clear_stencil, call.rank) = (clear_stencil, rank);
        }
        if !shows {
            return None;
        }
        let transform = self.transform(&piece, &pose.world, eye);
        let item = Item {
            geometry: None,
            texture: None,
            transform,
            color: piece.color,
            triangles: piece.triangles.clone(),
            vertices: piece.vertices.clone(),
            mirrored: mirrors(&transform),
            call: 0,
            model: piece.object,
            source: index,
            instance: piece.instance.map_or(-1, |index| index as i32),
            first_id: 0,
        };
        let item = list.push_item(item, 0);
        worn.push(piece.texture.unwrap_or(u32::MAX));
        let Some(sorter) = self.sorter() else {
            list.push_run(item, piece.triangles);
            return Some(());
        };
        if list.states[state as usize].space == Space::Screen {
            sorter.end_models(list);
        }
        sorter.add(list, tables, (item, &piece, opens), Part { rank, as_one })
    }

    fn transform(&self, piece: &Piece<'_>, world: &Affine3, eye: &Eye) -> Affine3 {
        let owner = match piece.billboard {
            Billboard::Off => *world,
            mode => facing(world, mode, eye),
        };
        let Some((baked, index)) = piece.placement.as_ref().zip(piece.instance) else {
            return owner;
        };
        let moved = self.moved.binary_search_by_key(&(piece.object, index), |&(key, _)| key);
        product(&owner, moved.map_or(baked, |at| &self.moved[at].1))
    }
}

// Without floating-point hardware each of these is a long run of calls, so there is one copy.

#[inline(never)]
pub(super) fn product(outer: &Affine3, inner: &Affine3) -> Affine3 {
    *outer * *inner
}

#[inline(never)]
fn placed(world: &Affine3, point: Vec3) -> Vec3 {
    world.transform_point3(point)
}
