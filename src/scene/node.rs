//! A model together with what merging and batching have done to it.

use alloc::{boxed::Box, collections::BTreeMap, vec::Vec};

use glam::Affine3;

#[cfg(feature = "hosted")]
use super::material::identity;
use super::{
    detail::Level,
    first_fit::FirstFit,
    framed::Framed,
    instance::Instances,
    left_behind::MergesBelow,
    limits::{Counts, Limit, Limits},
    look::Look,
    material::Material,
    merged::{Merged, MergedPart},
    mesh::Mesh,
    model::Model,
    span::{Extent, Span},
    tree::ModelId,
};
use crate::Arc;
use crate::draw::{Bounds, Color, Name, Topology};

/// A model together with what merging and batching have done to it.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub model: Model,
    /// Stands in for the model's mesh once it has received a merge.
    pub merged: Option<Arc<Merged>>,
    /// Present from the first successful add on, and from then the model's mesh never draws.
    pub batches: Option<Arc<Batches>>,
    pub membership: Option<Box<Membership>>,
    pub merged_away: bool,
    /// Its box from before its rotation was baked, until its geometry next changes.
    pub(super) before_bake: Option<Box<Framed>>,
    /// Whether automatic batching may have something to do for it, or below it.
    pub(super) unsettled: bool,
    /// Whether it is, or lies above, a static model that only an ancestor hides. The mark need not
    /// pass a model that is hidden itself.
    pub(super) waiting: bool,
    /// Once it is merged away, the receiver of its last part.
    pub(super) merged_into: Option<ModelId>,
    pub(super) merges_below: MergesBelow,
    /// Whether it has been said that changing it leaves merged geometry as it is.
    pub warned: bool,
}

/// The dynamic batches of one owner, one for each material.
#[derive(Clone, Debug, Default)]
pub(crate) struct Batches {
    pub list: Vec<Batch>,
    pub(super) by_material: BTreeMap<usize, usize>,
    /// All members together, hidden ones too.
    pub(super) load: Counts,
    pub(super) joined: u64,
    /// For an automatic batch, its key and position in [`Generated::dynamic`].
    pub(super) automatic: Option<(usize, usize)>,
}

impl Batches {
    /// Whether this automatic batch was opened because those before it had no room.
    pub fn is_overflow(&self) -> bool {
        self.automatic.is_some_and(|(_, bin)| bin > 0)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Batch {
    pub material: Option<Arc<Material>>,
    /// What its members draw, once one draws anything.
    pub(super) topology: Option<Topology>,
    /// Tree indices, in order of joining.
    pub members: BTreeMap<u64, u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct Membership {
    pub owner: u32,
    pub(super) batch: usize,
    pub(super) ticket: u64,
    pub(super) load: Counts,
}

/// The models that automatic batching has made, by material.
#[derive(Clone, Debug, Default)]
pub(super) struct Generated {
    pub receivers: BTreeMap<usize, u32>,
    pub dynamic: BTreeMap<usize, FirstFit>,
    /// The limits that models have been seated under.
    pub limits: Option<Limits>,
    /// Whether a batch has ever been over them, so that a seated model may have to move.
    pub strained: bool,
}

/// What a model draws at one level of detail.
#[derive(Clone, Copy)]
pub(crate) struct Content<'a> {
    /// The name that picks give for the own geometry.
    pub mesh_name: &'a Name,
    spans: &'a [Span],
    merged: &'a [MergedPart],
    own: Option<&'a Extent>,
    pub instances: Option<&'a Instances>,
}

impl<'a> Content<'a> {
    /// The spans of each draw call of the own geometry, and the limit that opened it.
    pub fn parts(&self) -> impl Iterator<Item = (&'a [Span], Option<Limit>)> + use<'a> {
        let plain = self.spans.iter().map(|span| (core::slice::from_ref(span), None));
        plain.chain(self.merged.iter().map(|part| (&part.spans[..], part.opened_by)))
    }

    /// The same for the one with this index.
    pub fn part(&self, index: usize) -> Option<(&'a [Span], Option<Limit>)> {
        let merged = self.merged.get(index).map(|part| (&part.spans[..], part.opened_by));
        merged.or_else(|| Some((core::slice::from_ref(self.spans.get(index)?), None)))
    }

    /// Each placement's transform, colour and look, in order.
    pub fn placements(&self) -> impl Iterator<Item = (&'a Affine3, Color, &'a Look)> + use<'a> {
        self.instances.into_iter().flat_map(Instances::records)
    }

    /// The spans of the own geometry, and then those of each distinct placement.
    pub fn spans(&self) -> impl Iterator<Item = &'a Span> + use<'a> {
        let looks = self.instances.into_iter().flat_map(Instances::looks);
        self.parts().flat_map(|(spans, _)| spans).chain(looks.flat_map(|look| &look.spans))
    }

    #[inline(always)]
    pub fn counts(&self) -> Counts {
        let own = self.own.map(|own| own.counts).unwrap_or_default();
        self.instances.map_or(own, |instances| own + instances.counts())
    }

    /// The counts without parts whose material is hidden.
    #[inline(always)]
    pub fn shown(&self) -> Counts {
        let own = self.own.map(|own| own.shown(self.parts().flat_map(|(spans, _)| spans)));
        own.unwrap_or_default() + self.instances.map(Instances::shown).unwrap_or_default()
    }

    /// What its spans add up to in one call, where each counts the vertices that it uses.
    fn load(&self) -> Counts {
        let own = self.parts().flat_map(|(spans, _)| spans).map(|span| span.piece.counts());
        let own = if self.merged.is_empty() {
            own.sum()
        } else {
            self.own.map(|own| own.counts).unwrap_or_default()
        };
        own + self.instances.map(Instances::load).unwrap_or_default()
    }

    #[inline(always)]
    pub fn extent(&self) -> Extent {
        let own = self.own.copied().unwrap_or_default();
        self.instances.map_or(own, |instances| own.union(instances.extent()))
    }
}

/// A model draws more than one of triangles, lines and points.
pub(super) struct Mixed;

impl Node {
    pub fn new(model: Model) -> Self {
        let (merged, batches, membership, before_bake) = (None, None, None, None);
        let (merged_away, unsettled, waiting, warned) = (false, false, false, false);
        Self {
            model,
            merged,
            batches,
            membership,
            merged_away,
            before_bake,
            unsettled,
            waiting,
            merged_into: None,
            merges_below: MergesBelow::None,
            warned,
        }
    }

    /// The box around it in the world, with each placement boxed as a child model would be.
    pub(super) fn world_bounds(&self, world: &Affine3) -> Bounds {
        let content = self.content(None);
        let own = match (content.own, &self.merged, &self.before_bake) {
            (Some(_), Some(merged), _) => merged.world_bounds(world),
            (_, None, Some(before)) if self.batches.is_none() && !self.merged_away => {
                return before.under(world);
            }
            (own, ..) => own.map_or(Bounds::EMPTY, |own| own.bounds.transformed(world)),
        };
        content.placements().fold(own, |all, (placed, _, look)| {
            all.union(look.mesh.bounds().transformed(&(*world * *placed)))
        })
    }

    /// What it draws at any level, or `None` for nothing. A mixture is an error.
    pub(super) fn topology(&self) -> Result<Option<Topology>, Mixed> {
        let contents = self.levels().map(Some).chain([None]).map(|level| self.content(level));
        let mut all =
            contents.flat_map(|content| content.spans()).map(|span| span.geometry.topology);
        let first = all.next();
        if all.all(|other| Some(other) == first) { Ok(first) } else { Err(Mixed) }
    }

    /// About the bytes that it points to and that `earlier`, a clone of it, does not share.
    #[cfg(feature = "hosted")]
    pub(super) fn bytes_apart_from(&self, earlier: Option<&Self>) -> usize {
        let blank = Self::new(Model::new(""));
        let earlier = earlier.unwrap_or(&blank);
        let members = match &self.batches {
            Some(own) if identity(Some(own)) != identity(earlier.batches.as_ref()) => {
                own.list.iter().map(|batch| batch.members.len()).sum()
            }
            _ => 0,
        };
        let merged =
            self.merged.as_ref().map(|own| own.bytes_apart_from(earlier.merged.as_deref()));
        2 * members * size_of::<(u64, u32)>()
            + merged.unwrap_or(0)
            + self.model.instances.bytes_apart_from(&earlier.model.instances)
    }

    /// What it draws at `level`, or at full detail.
    #[inline(always)]
    pub fn content<'a>(&'a self, level: Option<&'a Level>) -> Content<'a> {
        let (mesh, merged, instances) = match level {
            Some(level) => (level.mesh.as_deref(), None, &level.instances),
            None => (self.model.mesh.as_deref(), self.merged.as_deref(), &self.model.instances),
        };
        let mut content = Content {
            mesh_name: mesh.map_or(&self.model.name, Mesh::name),
            spans: &[],
            merged: &[],
            own: None,
            instances: (!instances.is_empty() && !self.merged_away).then_some(instances),
        };
        match (merged, mesh) {
            _ if self.merged_away || self.batches.is_some() => {}
            (Some(merged), _) => {
                (content.merged, content.own) = (&merged.parts, Some(&merged.extent))
            }
            (None, Some(mesh)) => (content.spans, content.own) = (&mesh.spans, Some(&mesh.extent)),
            (None, None) => {}
        }
        content
    }

    /// The most that it can put into a batch in any frame.
    pub(super) fn load(&self) -> Counts {
        let full = self.content(None).load();
        self.levels().map(|level| self.content(Some(level)).load()).fold(full, Counts::max)
    }

    /// Every mesh that it keeps alive, some more than once.
    pub(super) fn meshes(&self) -> impl Iterator<Item = &Arc<Mesh>> {
        let levels = self.levels().map(|level| (&level.mesh, &level.instances));
        levels.chain([(&self.model.mesh, &self.model.instances)]).flat_map(|(mesh, instances)| {
            mesh.iter().chain(instances.looks().iter().map(|look| &look.mesh))
        })
    }

    fn levels(&self) -> impl Iterator<Item = &Level> {
        self.model.lod.iter().flat_map(|lod| lod.levels.iter().flatten())
    }
}
