//! Counts what a file asks for before anything is built, so that too much is refused at once.
//!
//! It counts no more than building will, and leaves whatever is faulty for building to report.

use std::collections::{BTreeMap, BTreeSet};

use super::automatic::Automatic;
use super::budget::{Budget, Cost, SPAN_BYTES, shape_bytes};
use super::copies::Copies;
use super::mesh_order::sources_first;
use super::meshes::shape_counts;
use super::textures::mipmap_bytes;
use crate::format::scene_file::json::{At, Offset, Read, Reader, Result, excerpt};
use crate::format::scene_file::source::Source;
use crate::format::scene_file::spec::asset::{Picture, Texture};
use crate::format::scene_file::spec::generator::Generator;
use crate::format::scene_file::spec::mesh::{self, Mesh};
use crate::format::scene_file::spec::model::{Model, ModelValues, Placements};
use crate::format::scene_file::spec::sprite::SpriteNode;
use crate::format::scene_file::spec::step::{Action, Step};
use crate::format::scene_file::spec::value::Ref;
use crate::scene::AutoBatch;

pub fn count(source: &Source, automatic: &Automatic<'_>) -> Result<()> {
    let Source { spec, text, .. } = source;
    let (budget, meshes, groups, frames) = Default::default();
    let mut census = Census { text, automatic, budget, meshes, groups, frames };
    spec.textures.0.iter().try_for_each(|(_, texture)| census.texture(texture))?;
    for (name, mesh) in sources_first(&spec.meshes)? {
        let weight = census.mesh(mesh)?;
        census.meshes.insert(name, weight);
    }
    census.trees(&spec.models, &spec.sprites)?;
    spec.steps.iter().try_for_each(|step| census.step(step))
}

/// An entry of either tree.
pub trait Entry: Sized {
    fn name(&self) -> Option<&Ref>;
    fn copies(&self) -> u64;
    fn below(&self) -> impl Iterator<Item = &Self>;
}

impl Entry for Model {
    fn name(&self) -> Option<&Ref> {
        self.name.as_ref()
    }

    fn copies(&self) -> u64 {
        copies(&self.generator, &self.cycle)
    }

    fn below(&self) -> impl Iterator<Item = &Self> {
        self.children.iter()
    }
}

impl Entry for SpriteNode {
    fn name(&self) -> Option<&Ref> {
        self.name.as_ref()
    }

    fn copies(&self) -> u64 {
        copies(&self.generator, &self.cycle)
    }

    fn below(&self) -> impl Iterator<Item = &Self> {
        self.stencil.iter().chain(&self.children)
    }
}

/// How many nodes an entry makes, its children's copies included. The reader's limit on nesting
/// bounds the recursion, here and below.
pub fn nodes_made(entry: &impl Entry) -> u64 {
    entry.copies().saturating_mul(entry.below().map(nodes_made).fold(1, u64::saturating_add))
}

fn copies<Values>(generator: &Option<Generator>, cycle: &At<Vec<Values>>) -> u64 {
    Copies::of(generator, cycle).map_or(0, |copies| copies.count)
}

/// What a mesh holds.
#[derive(Clone, Copy, Default)]
struct Weight {
    parts: u64,
    bytes: u64,
}

struct Census<'a> {
    text: &'a str,
    automatic: &'a Automatic<'a>,
    budget: Budget,
    meshes: BTreeMap<&'a str, Weight>,
    /// How many nodes each name stands for, until a step removes any.
    groups: BTreeMap<&'a str, u64>,
    frames: BTreeSet<&'a str>,
}

impl<'a> Census<'a> {
    fn texture(&mut self, spec: &Texture) -> Result<()> {
        let (Some(Picture::Checker(_)), Some(size)) = (&spec.picture, spec.size) else {
            return Ok(());
        };
        let bytes = size.0.pixels() as u64 * 4 + mipmap_bytes(size.0, spec.sampler.mipmaps.0);
        self.budget.spend(Cost::Bytes, bytes, spec.at)
    }

    fn mesh(&mut self, spec: &Mesh) -> Result<Weight> {
        let weight = match &spec.source {
            Some(mesh::Source::Parts(parts)) => {
                parts.iter().try_fold(Weight::default(), |all, part| {
                    let Weight { parts, bytes } = self.mesh(part)?;
                    Ok(Weight { parts: all.parts + parts, bytes: all.bytes + bytes })
                })?
            }
            Some(mesh::Source::Mesh(name)) => self.weight(Some(name)),
            Some(mesh::Source::File(_)) => Weight::default(),
            Some(mesh::Source::Positions(all)) => {
                Weight { parts: 1, bytes: size_of_val(&all[..]) as u64 }
            }
            _ => {
                let bytes = shape_bytes(shape_counts(spec));
                self.budget.spend(Cost::Bytes, bytes, spec.at)?;
                Weight { parts: 1, bytes }
            }
        };
        self.budget.spend_parts(weight.parts, spec.at)?;
        if let Some(bake) = &spec.bake {
            self.budget.spend(Cost::Bytes, weight.bytes, bake.at)?;
        }
        Ok(weight)
    }

    fn weight(&self, mesh: Option<&Ref>) -> Weight {
        mesh.and_then(|name| self.meshes.get(name.as_str())).copied().unwrap_or_default()
    }

    fn trees(&mut self, models: &'a [Model], sprites: &'a [SpriteNode]) -> Result<()> {
        for model in models {
            self.budget.spend_nodes(nodes_made(model), model.at)?;
            self.note_groups(model, 1);
        }
        for sprite in sprites {
            self.budget.spend_nodes(nodes_made(sprite), sprite.at)?;
            self.note_groups(sprite, 1);
        }
        models.iter().try_for_each(|model| self.model(model, 1))
    }

    fn note_groups(&mut self, entry: &'a impl Entry, parents: u64) {
        let nodes = parents.saturating_mul(entry.copies());
        self.groups.extend(entry.name().map(|name| (name.as_str(), nodes)));
        entry.below().for_each(|child| self.note_groups(child, nodes));
    }

    /// Counts placements, and what automatic batching will merge.
    fn model(&mut self, spec: &Model, parents: u64) -> Result<()> {
        let (own, copies) = (&spec.values, spec.copies());
        if copies == 0 {
            return Ok(());
        }
        self.placements_in(own)?;
        let turns = if spec.cycle.is_empty() { std::slice::from_ref(own) } else { &spec.cycle };
        for (index, turn) in (0..copies).zip(turns) {
            if !spec.cycle.is_empty() {
                self.placements_in(turn)?;
            }
            let given = turn.auto_batch.or(own.auto_batch).map(|mode| mode.0);
            let name = spec.name.as_ref().map_or("", |name| name.as_str());
            if given.unwrap_or_else(|| self.automatic.mode_of(name, None, AutoBatch::Off))
                == AutoBatch::Static
            {
                let models = (copies - index).div_ceil(turns.len() as u64) * parents;
                let bytes = self.merge_bytes(turn, own).saturating_mul(models);
                self.budget.spend(Cost::Bytes, bytes, spec.at)?;
            }
        }
        spec.children.iter().try_for_each(|child| self.model(child, parents * copies))
    }

    fn merge_bytes(&self, turn: &ModelValues, own: &ModelValues) -> u64 {
        let bytes = |mesh| {
            let Weight { parts, bytes } = self.weight(mesh);
            bytes.saturating_add(parts.min(1) * SPAN_BYTES)
        };
        let mesh = turn.mesh.0.as_ref().or(own.mesh.0.as_ref()).and_then(Option::as_ref);
        let lists = turn.instances.as_ref().or(own.instances.as_ref());
        let placed = lists.into_iter().flat_map(|list| list.iter()).map(|entry| {
            let meshes = entry.cycle.iter().chain([&entry.values]).filter_map(|v| v.mesh.as_ref());
            let least = meshes.map(|mesh| bytes(Some(mesh))).min().unwrap_or(0);
            least.saturating_mul(copies(&entry.generator, &entry.cycle))
        });
        placed.fold(bytes(mesh), u64::saturating_add)
    }

    fn placements_in(&mut self, values: &ModelValues) -> Result<()> {
        let lod = values.lod.0.iter().flatten();
        let levels = lod.flat_map(|lod| lod.levels.iter().flatten());
        let lists = levels.flat_map(|level| &level.instances).chain(&values.instances);
        lists.into_iter().try_for_each(|list| self.placements(list))
    }

    fn placements(&mut self, list: &Placements) -> Result<()> {
        list.iter().try_for_each(|spec| {
            self.budget.spend_placements(copies(&spec.generator, &spec.cycle), spec.at)
        })
    }

    fn step(&mut self, step: &'a Step) -> Result<()> {
        match &step.action {
            Some(Action::Frame(name)) => self.frame(name),
            Some(Action::Add(add)) => self.trees(&add.models, &add.sprites),
            Some(Action::AddInstances(add)) => self.placements(&add.instances),
            Some(Action::Copy(copy)) => self.placements_in(&copy.values),
            Some(Action::Set(edit)) => self.subject_at(edit.at).map_or(Ok(()), |n| self.touch(&n)),
            Some(Action::Reparent(spec)) => self.touch(&spec.target.node),
            Some(Action::Reorder(spec)) => self.touch(&spec.target.node),
            Some(Action::Remove(_)) => {
                self.groups.clear();
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn frame(&mut self, name: &'a Ref) -> Result<()> {
        if name.is_empty() {
            return name.at.fail("a frame's name must not be empty");
        }
        if !self.frames.insert(name) {
            return name.at.fail(format_args!("there is already a frame `{}`", excerpt(name)));
        }
        self.budget.spend(Cost::Frames, 1, name.at)
    }

    fn subject_at(&self, edit: Offset) -> Option<Ref> {
        let mut reader = Reader::new(self.text, edit);
        reader.seek_key("node").ok()?.then(|| Ref::read(&mut reader).ok())?
    }

    fn touch(&mut self, name: &Ref) -> Result<()> {
        self.budget.spend(Cost::Edits, self.groups.get(name.as_str()).map_or(1, |&n| n), name.at)
    }
}
