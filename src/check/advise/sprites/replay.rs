//! Makes a scene's steps act on the layered tree as they did on the original.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::layers::{Layering, is_handed_down, raise};
use super::outline::ROOT;
use crate::check::advise::entries::{SPRITES, all_equal};
use crate::check::advise::steps;

/// A branch, and an index among its names.
type Node = (usize, usize);

pub(super) fn rewrite_steps(file: &mut Value, layering: &Layering) {
    let Some(all) = file.get_mut("steps").and_then(Value::as_array_mut) else { return };
    let mut replay = Replay { layering, removed: BTreeSet::new() };
    for (at, step) in std::mem::take(all).into_iter().enumerate() {
        let new = steps::action(&step).and_then(|(kind, body)| match kind {
            "add" => replay.add(at, body),
            "set" | "reorder" | "remove" => replay.edit(at, kind, body),
            _ => None,
        });
        all.extend(new.unwrap_or_else(|| vec![step]));
    }
}

struct Replay<'a> {
    layering: &'a Layering,
    removed: BTreeSet<Node>,
}

impl Replay<'_> {
    /// One step for each layer of the parent that gets new nodes.
    fn add(&self, at: usize, body: &Value) -> Option<Vec<Value>> {
        let Layering { outline, fates, .. } = self.layering;
        let parent = outline.branches[*outline.added.get(&at)?.first()?].parent;
        let step = |layer: u32| {
            let added =
                self.layering.children(parent, fates[parent].split.then_some(layer), Some(at));
            let mut body = body.clone();
            if parent != ROOT {
                let name = outline.branches[parent].names.first()?;
                body["parent"] = self.layering.name_in(parent, layer, name).into();
            }
            body[SPRITES] = Some(added).filter(|added| !added.is_empty())?.into();
            Some(json!({ "add": body }))
        };
        Some(self.layering.layers_of(parent).filter_map(step).collect())
    }

    /// The step itself, with any `z` raised, and the same for the carriers of its nodes.
    fn edit(&mut self, at: usize, kind: &str, body: &Value) -> Option<Vec<Value>> {
        let (Layering { outline, fates, .. }, target) = (self.layering, steps::subject(body)?);
        let named = steps::resolve(&outline.by_name, target).map(|(_, &node)| node);
        let mut nodes: Vec<Node> = named.filter(|&node| self.exists(node, at)).collect();
        if !target.ends_with('*') {
            // Copies take a step in the order in which they were made.
            nodes.sort_unstable();
        }
        if kind == "remove" {
            self.removed.extend(nodes.iter().filter(|&&(branch, _)| !fates[branch].tied));
        }
        let raised = |&(branch, _): &Node| fates[branch].raised.get(&fates[branch].home);
        let reorders = kind == "reorder" || body.get("z").is_some();
        let is_split = nodes.iter().any(|&(branch, _)| fates[branch].split);
        if reorders && (is_split || !all_equal(nodes.iter().map(|node| Some(raised(node))))) {
            // Each becomes the latest arrival, so nodes and carriers have to take turns.
            let forms = nodes.iter().flat_map(|&(branch, copy)| {
                let name = &outline.branches[branch].names[copy];
                self.layering.layers_of(branch).map(move |layer| ((branch, layer), name))
            });
            return Some(
                forms.filter_map(|(form, name)| self.step(kind, body, form, name)).collect(),
            );
        }
        // One carrier can speak for all in its layer, so it should be one that cascades if any does.
        let mut carriers = BTreeMap::<u32, Vec<usize>>::new();
        for &(branch, _) in &nodes {
            let layers = self.layering.layers_of(branch).skip(1);
            layers.for_each(|layer| carriers.entry(layer).or_default().push(branch));
        }
        let cascades = |&branch: &usize| {
            (fates[branch].stance.cascade_opacity, fates[branch].stance.cascade_color)
        };
        let carriers = carriers
            .into_iter()
            .filter_map(|(layer, all)| Some((all.into_iter().max_by_key(cascades)?, layer)));
        let &(first, _) = nodes.first()?;
        let forms = [(first, fates[first].home)].into_iter().chain(carriers);
        Some(forms.filter_map(|form| self.step(kind, body, form, target)).collect())
    }

    /// A step for `name` in one of a branch's layers, unless it means nothing to a carrier.
    fn step(
        &self,
        kind: &str,
        body: &Value,
        (branch, layer): (usize, u32),
        name: &str,
    ) -> Option<Value> {
        let (fate, name) =
            (&self.layering.fates[branch], self.layering.name_in(branch, layer, name));
        let Some(mut body) = body.as_object().cloned() else { return Some(json!({ kind: name })) };
        if layer != fate.home {
            body.retain(|key, _| key == "node" || is_handed_down(key, fate.stance));
            (kind != "set" || body.len() > 1).then_some(())?;
        }
        body.insert("node".into(), name.into());
        raise(&mut body, fate.raised.get(&layer).copied().unwrap_or(0));
        Some(json!({ kind: body }))
    }

    fn exists(&self, node: Node, at: usize) -> bool {
        let outline = &self.layering.outline;
        let mut lineage = std::iter::successors(Some(node), |&node| outline.above(node));
        outline.branches[node.0].step.is_none_or(|step| step < at)
            && (self.removed.is_empty() || lineage.all(|node| !self.removed.contains(&node)))
    }
}
