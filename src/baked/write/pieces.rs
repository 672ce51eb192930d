//! A draw list's items, taken out of the world and sorted into turns.

use std::collections::BTreeMap;

use glam::{Affine3, Vec3};

use super::super::records::{Call, Piece, Turn};
use super::super::wire::Recorder;
use super::assets::{Assets, Use};
use super::objects::Objects;
use crate::draw::{DrawList, Item, Rank};
use crate::plan::sight::{Eye, facing};
use crate::scene::{Billboard, Scene, TransparentOrder};

#[derive(Default)]
pub(super) struct Pieces {
    pub calls: Recorder,
    pub pieces: Recorder,
    pub turns: Recorder,
}

/// A model's place in a dynamic batch.
#[derive(Clone, Copy)]
struct Member {
    batch: usize,
    ticket: u64,
    billboard: Billboard,
}

struct Baker<'a> {
    list: &'a DrawList,
    scene: &'a Scene,
    objects: &'a Objects,
    /// By index in the tree.
    members: BTreeMap<u32, Member>,
    eye: Eye,
}

impl Pieces {
    pub fn of(list: &DrawList, scene: &Scene, objects: &Objects, assets: &Assets) -> Self {
        let (members, eye) = (members(scene), Eye::at(list.view));
        let (baker, mut all) = (Baker { list, scene, objects, members, eye }, Self::default());
        for call in list.calls() {
            let state = assets.uses.get(call.items.start as usize).map_or(0, |used| used.state);
            all.calls.push(&Call { state, clear_stencil: call.clear_stencil, rank: call.rank });
        }
        let items = list.items().iter().zip(&assets.uses);
        let mut items: Vec<_> = items.filter(|(item, _)| !item.triangles.is_empty()).collect();
        let same_turn = |a: &Item, b: &Item| baker.turn_of(a) == baker.turn_of(b);
        let mut turns: Vec<_> = items.chunk_by_mut(|a, b| same_turn(a.0, b.0)).collect();
        // The device sorts stably by distance, so each order here is the one that breaks ties.
        turns.sort_by_key(|turn| {
            let (first, rank) = (turn[0].0, baker.rank(turn[0].0));
            (first.geometry.is_none(), rank.deferred.map(|(order, _)| (order, rank.place)))
        });
        for turn in turns {
            turn.sort_by_key(|(item, _)| baker.member(item).map(|member| member.ticket));
            let (start, mut before) = (all.pieces.len(), None);
            for &(item, used) in &*turn {
                all.pieces.push(&baker.piece(item, before.replace(item), used));
            }
            let Rank { model, batched, deferred, .. } = baker.rank(turn[0].0);
            let by_members = batched && scene.transparent_order == TransparentOrder::PartCenter;
            all.turns.push(&Turn {
                pieces: start..all.pieces.len(),
                batch_owner: batched.then(|| objects.models[&model].object),
                deferred: deferred.map(|(order, point)| (order, (!by_members).then_some(point))),
            });
        }
        all
    }
}

fn members(scene: &Scene) -> BTreeMap<u32, Member> {
    let mut members = BTreeMap::new();
    for batches in scene.tree.nodes().filter_map(|node| node.batches.as_ref()) {
        for (batch, own) in batches.list.iter().enumerate() {
            let billboard = own.material.as_ref().map_or(Billboard::Off, |own| own.billboard);
            let all = own.members.iter();
            members.extend(all.map(|(&ticket, &at)| (at, Member { batch, ticket, billboard })));
        }
    }
    members
}

impl<'a> Baker<'a> {
    fn rank(&self, item: &Item) -> Rank {
        self.list.calls()[item.call as usize].rank
    }

    fn member(&self, item: &Item) -> Option<Member> {
        self.members.get(&item.model).copied()
    }

    /// What the items of one turn have in common.
    fn turn_of(&self, item: &Item) -> (bool, u32, Option<(i32, Vec3)>, Option<usize>) {
        let Rank { model, deferred, .. } = self.rank(item);
        (item.geometry.is_none(), model, deferred, self.member(item).map(|member| member.batch))
    }

    fn piece(&self, item: &Item, before: Option<&Item>, used: &Use) -> Piece<'a> {
        let source = &self.list.sources[item.source as usize];
        let instance = u32::try_from(item.instance).ok();
        let (placement, billboard) = self.placing(item, instance).unwrap_or_default();
        // A sprite's shape holds its own vertices and triangles alone.
        let (triangle, vertex) = match item.geometry {
            Some(_) => (0, 0),
            None => (item.triangles.start, item.vertices.start),
        };
        Piece {
            object: self.objects.index_of(self.list, item),
            call: item.call,
            shape: used.shape,
            texture: used.texture,
            triangles: item.triangles.start - triangle..item.triangles.end - triangle,
            vertices: item.vertices.start - vertex..item.vertices.end - vertex,
            color: item.color,
            billboard,
            instance,
            placement,
            continues_part: before.is_some_and(|before| self.is_one_part(before, item)),
            mesh_name: source.mesh.as_deref(),
            triangle_offset: source.triangle_offset.wrapping_add(triangle),
        }
    }

    /// A model's item's placement, and the way of facing the camera that gave its transform.
    fn placing(&self, item: &Item, instance: Option<u32>) -> Option<(Option<Affine3>, Billboard)> {
        let model = self.objects.models.get(&item.model)?;
        let placement = model.instances.as_ref().zip(instance);
        let placement = placement.and_then(|(all, index)| Some(all.get(index as usize)?.transform));
        let gives = |mode: &Billboard| {
            let owner = facing(&model.world, *mode, &self.eye);
            *mode != Billboard::Off && placement.map_or(owner, |own| owner * own) == item.transform
        };
        let billboard = match (self.scene.tree[item.model].model.style.billboard, self.member(item))
        {
            (Billboard::Off, Some(member)) => member.billboard,
            (Billboard::Off, None) => {
                model.billboards.iter().copied().find(gives).unwrap_or_default()
            }
            (own, _) => own,
        };
        Some((placement, billboard))
    }

    /// Whether two items in a row are spans of one merged part, or cuts of one span.
    fn is_one_part(&self, before: &Item, item: &Item) -> bool {
        if item.geometry.is_none() || (before.model, before.instance) != (item.model, item.instance)
        {
            return false;
        }
        let Some(merged) = &self.scene.tree[item.model].merged else {
            return std::ptr::eq(self.list.geometry(before), self.list.geometry(item))
                && before.triangles.end == item.triangles.start
                && before.call != item.call;
        };
        let part_of = |item: &Item| {
            let holds = |span: &crate::scene::Span| {
                std::ptr::eq(&*span.geometry, self.list.geometry(item))
                    && span.piece.triangles.contains(&item.triangles.start)
            };
            merged.parts.iter().position(|part| part.spans.iter().any(holds))
        };
        item.instance < 0 && part_of(before) == part_of(item)
    }
}
