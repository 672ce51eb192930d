//! Putting one material in the place of another, wherever it is used.

use alloc::{collections::BTreeMap, vec::Vec};

use super::{
    detail::{Level, Lod},
    instance::{Instances, TriangleMaterials},
    look::Look,
    material::{Material, identity},
    merged::Merged,
    mesh::{Mesh, Part},
    model::Model,
    node::{Batches, Node},
    root::Scene,
    span::Extent,
    tree::Tree,
};
use crate::Arc;

impl Scene {
    /// Puts `edited` in the place of a shared material in every mesh, placement, table, level of
    /// detail, merge and batch of the scene, and returns it. What was shared stays shared.
    pub fn edit_material(&mut self, old: &Arc<Material>, edited: Material) -> Arc<Material> {
        let new = Arc::new(edited);
        self.swap(&mut Swap::new([(old.clone(), new.clone())]));
        new
    }

    /// The new materials must not be in the scene yet, or two of its batches would have one key.
    pub(crate) fn swap(&mut self, swap: &mut Swap) {
        let tree = &mut self.tree;
        let all: Vec<u32> = tree.subtree(Tree::ROOT).chain(tree.subtree(Tree::GENERATED)).collect();
        for index in all {
            // Writing to a node copies its page from the scene's clones, so most are only read.
            let Node { model, merged, batches, .. } = &tree[index];
            let model = swap.model(model);
            let merged = merged.as_deref().and_then(|merged| swap.merged(merged));
            let batches = batches.as_deref().and_then(|batches| swap.batches(batches));
            if let Some(model) = model {
                tree[index].model = model;
            }
            if let Some(merged) = merged {
                tree[index].merged = Some(Arc::new(merged));
            }
            if let Some(batches) = batches {
                tree[index].batches = Some(Arc::new(batches));
            }
        }
        rekey(&mut self.generated.receivers, |key| swap.key(key));
        rekey(&mut self.generated.dynamic, |key| swap.key_with_topology(key));
    }
}

/// Some materials and their replacements. Each method gives `None` for what uses none of them.
#[derive(Default)]
pub(crate) struct Swap {
    materials: Memo<Arc<Material>>,
    meshes: Memo<Arc<Mesh>>,
    tables: Memo<TriangleMaterials>,
    lods: Memo<Arc<Lod>>,
    /// By the address of their looks, which lists that differ may share.
    lists: BTreeMap<usize, Vec<(Instances, Option<Instances>)>>,
    /// About how many parts, entries and placements it has gone through.
    pub effort: u64,
}

/// What each shared thing became, by its address. Keeping it keeps that from being used again.
type Memo<T> = BTreeMap<usize, (T, Option<T>)>;

impl Swap {
    pub fn new(pairs: impl IntoIterator<Item = (Arc<Material>, Arc<Material>)>) -> Self {
        let entries = pairs.into_iter().map(|(old, new)| (identity(Some(&old)), (old, Some(new))));
        Self { materials: entries.collect(), ..Self::default() }
    }

    pub fn model(&mut self, model: &Model) -> Option<Model> {
        self.effort += 1;
        let mesh = model.mesh.as_ref().and_then(|mesh| self.mesh(mesh));
        let instances = self.instances(&model.instances);
        let lod = model.lod.as_ref().and_then(|lod| self.lod(lod));
        (mesh.is_some() || instances.is_some() || lod.is_some()).then(|| {
            let old = model.clone();
            let instances = instances.unwrap_or(old.instances);
            Model { mesh: mesh.or(old.mesh), instances, lod: lod.or(old.lod), ..old }
        })
    }

    pub fn mesh(&mut self, mesh: &Arc<Mesh>) -> Option<Arc<Mesh>> {
        if let Some((_, known)) = self.meshes.get(&identity(Some(mesh))) {
            return known.clone();
        }
        self.effort += mesh.parts.len() as u64;
        let part = |part: &Part| Some(part.with_material(self.material(part.material())?));
        let new = changed(&mesh.parts, part).and_then(|parts| {
            self.effort += mesh.baked_colors.len() as u64;
            match Mesh::new(mesh.name().clone(), parts) {
                plain if mesh.baked_colors.is_empty() => Some(plain),
                plain => plain.with_baked_colors(mesh.baked_colors.clone()).ok(),
            }
        });
        remember(&mut self.meshes, mesh, new.map(Arc::new))
    }

    fn material(&self, material: Option<&Arc<Material>>) -> Option<Arc<Material>> {
        self.materials.get(&identity(material))?.1.clone()
    }

    fn key(&self, identity_of_old: usize) -> usize {
        let new = self.materials.get(&identity_of_old);
        new.map_or(identity_of_old, |(_, new)| identity(new.as_ref()))
    }

    /// An automatic batch's key, whose lowest bits are its topology.
    fn key_with_topology(&self, key: usize) -> usize {
        let topology = key % 4;
        self.key(key - topology) + topology
    }

    fn table(&mut self, table: &TriangleMaterials) -> Option<TriangleMaterials> {
        if let Some((_, known)) = self.tables.get(&identity(Some(table))) {
            return known.clone();
        }
        self.effort += table.len() as u64;
        let new = changed(table, |entry| self.material(entry.as_ref()).map(Some));
        remember(&mut self.tables, table, new.map(Into::into))
    }

    fn lod(&mut self, lod: &Arc<Lod>) -> Option<Arc<Lod>> {
        if let Some((_, known)) = self.lods.get(&identity(Some(lod))) {
            return known.clone();
        }
        let levels = changed(&lod.levels, |level| {
            let old = level.as_ref()?;
            let mesh = old.mesh.as_ref().and_then(|mesh| self.mesh(mesh));
            let instances = self.instances(&old.instances);
            (mesh.is_some() || instances.is_some()).then(|| {
                let instances = instances.unwrap_or_else(|| old.instances.clone());
                Some(Level::new(mesh.or(old.mesh.clone()), instances))
            })
        });
        remember(&mut self.lods, lod, levels.map(|levels| Arc::new(Lod { levels, ..**lod })))
    }

    fn instances(&mut self, old: &Instances) -> Option<Instances> {
        let key = old.looks().first().map(|look| core::ptr::from_ref(look).addr())?;
        let mut alike = self.lists.get(&key).into_iter().flatten();
        if let Some((_, known)) = alike.find(|(other, _)| other.is_same(old)) {
            return known.clone();
        }
        let mut new = old.clone();
        new.change_looks(|look| {
            self.effort += 1;
            let (mesh, material) = (self.mesh(&look.mesh), self.material(look.material.as_ref()));
            let table = look.table.as_ref().and_then(|table| self.table(table));
            (mesh.is_some() || material.is_some() || table.is_some()).then(|| {
                let mesh = mesh.unwrap_or_else(|| look.mesh.clone());
                Look::new(mesh, material.or(look.material.clone()), table.or(look.table.clone()))
            })
        });
        let new = (!new.is_same(old)).then_some(new);
        self.effort += new.as_ref().map_or(0, |new| new.len() as u64);
        self.lists.entry(key).or_default().push((old.clone(), new.clone()));
        new
    }

    fn merged(&mut self, old: &Merged) -> Option<Merged> {
        self.effort += old.parts.len() as u64;
        old.parts.iter().find_map(|part| self.material(part.material()))?;
        let mut new = old.clone();
        let Extent { bounds, counts, .. } = old.extent;
        new.extent = Extent::new(bounds, counts, None);
        for span in new.parts.iter_mut().flat_map(|part| &mut part.spans) {
            span.material = self.material(span.material.as_ref()).or(span.material.take());
            let flags = Extent::new(bounds, Default::default(), span.material.as_ref());
            new.extent = new.extent.union(flags);
        }
        rekey(&mut new.room, |(material, topology)| (self.key(material), topology));
        Some(new)
    }

    fn batches(&mut self, old: &Batches) -> Option<Batches> {
        old.list.iter().find_map(|batch| self.material(batch.material.as_ref()))?;
        let mut new = old.clone();
        for batch in &mut new.list {
            self.effort += batch.members.len() as u64;
            batch.material = self.material(batch.material.as_ref()).or(batch.material.take());
        }
        rekey(&mut new.by_material, |key| self.key(key));
        new.automatic = old.automatic.map(|(key, bin)| (self.key_with_topology(key), bin));
        Some(new)
    }
}

/// A copy of `all` with what `change` gives, unless it gives nothing for any.
fn changed<T: Clone>(all: &[T], mut change: impl FnMut(&T) -> Option<T>) -> Option<Vec<T>> {
    let mut copy = None;
    for (index, old) in all.iter().enumerate() {
        if let Some(new) = change(old) {
            copy.get_or_insert_with(|| all.to_vec())[index] = new;
        }
    }
    copy
}

fn remember<T: ?Sized>(
    memo: &mut Memo<Arc<T>>,
    old: &Arc<T>,
    new: Option<Arc<T>>,
) -> Option<Arc<T>> {
    memo.insert(identity(Some(old)), (old.clone(), new.clone()));
    new
}

fn rekey<K: Ord + Copy, V>(map: &mut BTreeMap<K, V>, new_key: impl Fn(K) -> K) {
    let moved: Vec<K> = map.keys().copied().filter(|&key| new_key(key) != key).collect();
    for key in moved {
        if let Some(value) = map.remove(&key) {
            map.insert(new_key(key), value);
        }
    }
}
