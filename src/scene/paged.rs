//! Collections whose clones share all that neither has changed, so that keeping a scene for each
//! frame costs what the frames' steps touched, and not a copy of the scene.

use alloc::{collections::BTreeMap, vec::Vec};
use core::ops::{Index, IndexMut};

use crate::Arc;
use crate::draw::Name;

/// A vector in pages of `N`, each of which is copied when a clone first changes it.
#[derive(Clone, Debug)]
pub(crate) struct Paged<T, const N: usize> {
    pages: Vec<Arc<Vec<T>>>,
    len: usize,
}

impl<T: Clone, const N: usize> Paged<T, N> {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<&T> {
        self.pages.get(index / N)?.get(index % N)
    }

    pub fn push(&mut self, value: T) {
        if self.len == self.pages.len() * N {
            self.pages.push(Arc::default());
        }
        Arc::make_mut(&mut self.pages[self.len / N]).push(value);
        self.len += 1;
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.pages.iter().flat_map(|page| page.iter())
    }

    /// The values, with their indices, on the pages that `earlier` does not share.
    #[cfg(feature = "hosted")]
    pub fn changed_since(&self, earlier: &Self) -> impl Iterator<Item = (usize, &T)> {
        let shared =
            |at: usize, page| earlier.pages.get(at).is_some_and(|old| Arc::ptr_eq(old, page));
        let own = self.pages.iter().enumerate().filter(move |&(at, page)| !shared(at, page));
        own.flat_map(|(at, page)| (at * N..).zip(page.iter()))
    }

    /// The bytes that this holds and `earlier` does not share, without what its values point to.
    #[cfg(feature = "hosted")]
    pub fn bytes_apart_from(&self, earlier: &Self) -> usize {
        size_of_val(&self.pages[..]) + self.changed_since(earlier).count() * size_of::<T>()
    }
}

impl<T, const N: usize> Default for Paged<T, N> {
    fn default() -> Self {
        Self { pages: Vec::new(), len: 0 }
    }
}

impl<T: Clone, const N: usize> FromIterator<T> for Paged<T, N> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut all = Self::default();
        values.into_iter().for_each(|value| all.push(value));
        all
    }
}

impl<T, const N: usize> Index<usize> for Paged<T, N> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        &self.pages[index / N][index % N]
    }
}

impl<T: Clone, const N: usize> IndexMut<usize> for Paged<T, N> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut Arc::make_mut(&mut self.pages[index / N])[index % N]
    }
}

const SHARDS: usize = 32;

/// A map from names, in shards that are each copied when a clone first changes them.
#[derive(Clone, Debug)]
pub(crate) struct Names<T> {
    shards: [Option<Arc<BTreeMap<Name, T>>>; SHARDS],
}

impl<T: Clone> Names<T> {
    pub fn len(&self) -> usize {
        self.shards.iter().flatten().map(|shard| shard.len()).sum()
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        self.shards[shard_of(name)].as_ref()?.get(name)
    }

    pub fn insert(&mut self, name: Name, value: T) {
        Arc::make_mut(self.shards[shard_of(&name)].get_or_insert_default()).insert(name, value);
    }

    pub fn remove(&mut self, name: &str) {
        if let Some(shard) = &mut self.shards[shard_of(name)] {
            Arc::make_mut(shard).remove(name);
        }
    }

    /// About the bytes that this holds and `earlier` does not share.
    #[cfg(feature = "hosted")]
    pub fn bytes_apart_from(&self, earlier: &Self) -> usize {
        let own = self.shards.iter().zip(&earlier.shards).filter_map(|(shard, old)| {
            shard.as_ref().filter(|shard| !old.as_ref().is_some_and(|old| Arc::ptr_eq(old, shard)))
        });
        // A tree's nodes are at least half full.
        own.map(|shard| 2 * shard.len() * size_of::<(Name, T)>()).sum()
    }
}

impl<T> Default for Names<T> {
    fn default() -> Self {
        Self { shards: [const { None }; SHARDS] }
    }
}

fn shard_of(name: &str) -> usize {
    name.bytes().fold(0_usize, |sum, byte| sum.wrapping_mul(11).wrapping_add(byte.into())) % SHARDS
}
