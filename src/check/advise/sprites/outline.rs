//! The sprite entries of a scene file as one tree, with those that steps add under their parents.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::check::advise::entries::{self, Entry, SPRITES, TOP, items_mut};
use crate::check::advise::steps;
use crate::draw::Name;

/// The top of the tree, which has no entry.
pub(super) const ROOT: usize = 0;

#[derive(Default)]
pub(super) struct Branch {
    /// Without its children.
    pub entry: Entry,
    pub names: Vec<Name>,
    pub parent: usize,
    /// In the order of their arrival.
    pub children: Vec<usize>,
    /// The index of the step that adds it, or an entry above it.
    pub step: Option<usize>,
}

pub(super) struct Outline {
    /// Parents come before their children.
    pub branches: Vec<Branch>,
    /// Each node's branch, and its index among that one's names.
    pub by_name: BTreeMap<Name, (usize, usize)>,
    /// The branches that each step adds.
    pub added: BTreeMap<usize, Vec<usize>>,
}

impl Outline {
    /// Takes the entries out of `file`. Those of stencils stay, and those with an unknown parent.
    pub fn take_from(file: &mut Value) -> Self {
        let root = Branch::default();
        let (by_name, added) = Default::default();
        let mut outline = Self { branches: vec![root], by_name, added };
        outline.take_list(file.get_mut(SPRITES), ROOT, TOP, None);
        for (at, step) in items_mut(file.get_mut("steps")).enumerate() {
            let Some(add) = step.get_mut("add").filter(|add| add["stencil"] != true) else {
                continue;
            };
            if let Some(parent) = outline.destination(add).filter(|_| add.get(SPRITES).is_some()) {
                let added = outline.take_list(add.get_mut(SPRITES), parent, TOP, Some(at));
                outline.added.insert(at, added);
            }
        }
        outline
    }

    /// The branch that an `add` or a `reparent` step puts nodes under.
    pub fn destination(&self, step: &Value) -> Option<usize> {
        let Some(parent) = step["parent"].as_str() else { return Some(ROOT) };
        steps::resolve(&self.by_name, parent).next().map(|(_, &(branch, _))| branch)
    }

    /// The node above one, unless that is the root.
    pub fn above(&self, (branch, copy): (usize, usize)) -> Option<(usize, usize)> {
        let own = &self.branches[branch];
        let parents = self.branches[own.parent].names.len();
        (own.parent != ROOT).then(|| (own.parent, copy * parents / own.names.len()))
    }

    fn take_list(
        &mut self,
        list: Option<&mut Value>,
        parent: usize,
        outer: &[String],
        step: Option<usize>,
    ) -> Vec<usize> {
        let list = list.and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default();
        let mut taken = Vec::new();
        for value in list {
            let Value::Object(mut entry) = value else { continue };
            let (index, suffixes) = (self.branches.len(), entries::suffixes(&entry, outer));
            let names = entries::names(&entry, &suffixes);
            self.by_name.extend(names.iter().cloned().zip((0..).map(|copy| (index, copy))));
            let mut below = entry.remove("children");
            let children = Vec::new();
            self.branches.push(Branch { entry, names, parent, children, step });
            self.branches[parent].children.push(index);
            self.take_list(below.as_mut(), index, &suffixes, step);
            taken.push(index);
        }
        taken
    }
}

/// The nodes that change their parent or their name, or whose name is used again. Each stays in
/// the layer of whichever parent it has, so its steps need no change.
pub(super) fn wanderers(file: &Value) -> BTreeSet<Name> {
    let (mut all, mut found) = (BTreeMap::new(), BTreeSet::new());
    if steps::actions(file).next().is_none() {
        return found;
    }
    entries::look_at_all(file, SPRITES, &mut |entry, suffixes| {
        for name in entries::names(entry, suffixes) {
            found.extend(all.insert(name.clone(), ()).map(|()| name));
        }
    });
    for (kind, body) in steps::actions(file) {
        let new_name = body["name"].as_str().filter(|_| kind == "set");
        if let Some(target) =
            steps::subject(body).filter(|_| kind == "reparent" || new_name.is_some())
        {
            found.extend(steps::resolve(&all, target).map(|(name, ())| name.clone()));
            found.extend(new_name.map(Name::from));
        }
    }
    found
}
