//! Things that a file defines once and refers to by name.

use std::collections::BTreeMap;

use crate::format::scene_file::json::{Result, excerpt, unknown};
use crate::format::scene_file::spec::value::Ref;

/// The textures, the materials, or the like.
pub struct Table<T> {
    what: &'static str,
    entries: BTreeMap<String, T>,
}

impl<T> Table<T> {
    pub fn new(what: &'static str) -> Self {
        Self { what, entries: BTreeMap::new() }
    }

    pub fn insert(&mut self, name: &Ref, value: T) -> Result<()> {
        match self.entries.insert(name.value.clone(), value) {
            Some(_) => {
                name.at.fail(format_args!("there is already a {} `{}`", self.what, excerpt(name)))
            }
            None => Ok(()),
        }
    }

    /// Adds an entry that the file did not define, unless its name is taken.
    pub fn offer(&mut self, name: String, value: T) {
        self.entries.entry(name).or_insert(value);
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.values_mut()
    }

    pub fn get(&self, name: &Ref) -> Result<&T> {
        self.entries.get(&name.value).ok_or_else(|| {
            name.at.fault(unknown(self.what, name, &mut self.entries.keys().map(String::as_str)))
        })
    }
}

impl<T: Clone> Table<T> {
    /// A clone of the entry that a key names, if the key is there.
    pub fn optional(&self, name: &Option<Ref>) -> Result<Option<T>> {
        name.as_ref().map(|name| self.get(name).cloned()).transpose()
    }
}
