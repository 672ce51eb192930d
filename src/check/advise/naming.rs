//! Working names for the nodes that a scene leaves unnamed.
//!
//! Loading numbers those nodes as it meets them, so moving one would rename others. While the
//! draft is edited each such entry is called `sprite@3` or the like, and advice is translated back.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::entries::{BELOW, Entry, MODELS, SPRITES, copies, each_key, given, items_mut};
use super::steps;
use crate::draw::Name;

#[derive(Debug, Default)]
pub(super) struct Naming {
    /// No name in the scene has it.
    mark: String,
    entries: usize,
    /// The name that loading gives each node with a working name.
    numbered: BTreeMap<String, Name>,
    next_number: u64,
    /// The scene's own names that loading has to pass over.
    taken: BTreeSet<String>,
}

impl Naming {
    /// Names every entry of `file`.
    pub fn apply(file: &mut Value) -> Self {
        let mut naming = Self { mark: "@".into(), ..Self::default() };
        each_key(file, &mut |key, value| {
            while key == "name" && value.as_str().is_some_and(|name| name.contains(&naming.mark)) {
                naming.mark.push('@');
            }
        });
        naming.name_trees(file);
        for step in items_mut(file.get_mut("steps")) {
            step.get_mut("add").into_iter().for_each(|added| naming.name_trees(added));
            if let Some(Value::Object(copy)) = step.get_mut("copy") {
                naming.name_entry(copy, "model", "");
            }
        }
        let working: BTreeMap<&str, &String> =
            naming.numbered.iter().map(|(working, numbered)| (&**numbered, working)).collect();
        steps::retarget(file, &|target| match target {
            "model" | "sprite" if naming.taken.is_empty() => {
                Some(format!("{target}{}*", naming.mark))
            }
            _ => working.get(target).map(|&name| name.clone()),
        });
        naming
    }

    /// What the scene itself calls a node.
    pub fn shown(&self, name: &Name) -> Name {
        self.numbered.get(&**name).unwrap_or(name).clone()
    }

    /// Takes out the working names that no step needs.
    pub fn remove(&self, file: &mut Value) {
        let targets = steps::actions(file).flat_map(steps::targets);
        let stem = |target: &str| target.split('#').next().unwrap_or_default().to_owned();
        let (starts, stems): (BTreeSet<_>, _) = targets.map(stem).partition(|t| t.ends_with('*'));
        let is_spare = |name: &str| {
            name.contains(&self.mark)
                && !stems.contains(name)
                && !starts.iter().any(|start| name.starts_with(start.trim_end_matches('*')))
        };
        let mut pending = vec![file];
        while let Some(value) = pending.pop() {
            match value {
                Value::Array(items) => pending.extend(items),
                Value::Object(keys) => {
                    keys.retain(|key, name| key != "name" || !name.as_str().is_some_and(is_spare));
                    pending.extend(keys.values_mut());
                }
                _ => {}
            }
        }
    }

    fn name_trees(&mut self, holder: &mut Value) {
        self.name_list(holder.get_mut(MODELS), "model", "");
        self.name_list(holder.get_mut(SPRITES), "sprite", "");
    }

    fn name_list(&mut self, list: Option<&mut Value>, kind: &str, outer: &str) {
        for entry in items_mut(list).filter_map(Value::as_object_mut) {
            match copies(entry) {
                Some(count) => {
                    (0..count)
                        .for_each(|at| self.name_entry(entry, kind, &format!("{outer}#{at}")));
                }
                None => self.name_entry(entry, kind, outer),
            }
        }
    }

    /// Meets one of an entry's nodes, and then those below it, as loading does.
    fn name_entry(&mut self, entry: &mut Entry, kind: &str, suffix: &str) {
        if given(entry, "name").is_none() {
            let name = format!("{kind}{}{}", self.mark, self.entries);
            entry.insert("name".into(), name.into());
            self.entries += 1;
        }
        let own = entry["name"].as_str().unwrap_or_default();
        if own.contains(&self.mark) {
            let numbers = (self.next_number..).map(|number| (number, format!("{kind}#{number}")));
            if let Some((number, name)) = { numbers }.find(|(_, name)| !self.taken.contains(name)) {
                self.numbered.insert([own, suffix].concat(), name.into());
                self.next_number = number + 1;
            }
        } else if matches!(own.split('#').next(), Some("model" | "sprite")) {
            self.taken.insert([own, suffix].concat());
        }
        BELOW.iter().for_each(|&key| self.name_list(entry.get_mut(key), kind, suffix));
    }
}
