//! Writes layers into a scene file, changing as little of it as it can.
//!
//! A parent whose children are not already in the order of their layers adds a multiple of a
//! stride to each one's `z`, so that inside a layer the order stays what it was in every frame. A
//! child with descendants in several layers appears in each: as itself in its own, and elsewhere
//! as a carrier, an empty node with the same transform. What hangs from a carrier goes through the
//! same arithmetic as before, and so lands on the same pixels.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec2;
use serde_json::{Value, json};

use super::outline::{Outline, ROOT, wanderers};
use super::replay;
use super::scopes::Layers;
use super::survey::{Stance, Survey};
use crate::check::advise::Draft;
use crate::check::advise::entries::{self, Entry, GENERATOR_KEYS, SPRITES, all_equal};
use crate::check::advise::steps;
use crate::draw::Name;
use crate::format::scene_file::write::numbers;

/// What a node hands down to its children, besides its [`Stance`] and what it cascades.
const HANDED_DOWN: [&str; 7] =
    ["z", "visible", "position", "rotation", "scale", "skew", "parallax_ratio"];

/// What becomes of one branch of the outline.
#[derive(Clone, Default)]
pub(super) struct Fate {
    pub stance: Stance,
    own: Layers,
    /// It goes wherever its parent itself does.
    pub tied: bool,
    /// Steps change the order of its children.
    restless: bool,
    /// Those of itself and all below it, in its parent's scope.
    pub layers: BTreeSet<u32>,
    /// The layer that it is in itself.
    pub home: u32,
    /// Whether it has carriers, in all its layers but `home`.
    pub split: bool,
    /// What is added to its `z` in each layer.
    pub raised: BTreeMap<u32, i64>,
}

pub(super) struct Layering {
    pub outline: Outline,
    /// For each branch.
    pub fates: Vec<Fate>,
    /// How carriers' names start.
    stem: String,
}

/// Whether any node needed a carrier.
pub(super) fn write(draft: &mut Draft, survey: &Survey, layers: &[Layers]) -> Option<bool> {
    let (stem, wanderers) = (draft.fresh_name("layer"), wanderers(&draft.file));
    let seen = |name: &Name| survey.by_name.get(name).map(|&node| node as usize);
    let parents = steps::actions(&draft.file).filter_map(|(_, body)| body["parent"].as_str());
    let parents: BTreeSet<String> = parents.map(str::to_owned).collect();
    entries::separate(&mut draft.file, &|entry, names| {
        let (nodes, is_leaf) = (|| names.iter().map(seen), !entry.contains_key("children"));
        !names.iter().any(|name| parents.contains(&**name))
            && all_equal(names.iter().map(|name| Some(wanderers.contains(name))))
            && all_equal(nodes().map(|node| layers[node?].outer))
            && all_equal(nodes().map(|node| layers[node?].inner))
            && (is_leaf || all_equal(nodes().map(|node| Some(survey.nodes[node?].stance))))
    })?;

    let stride = stride(&draft.file);
    let outline = Outline::take_from(&mut draft.file);
    let fate = |names: &[Name]| {
        let nodes = || names.iter().filter_map(seen);
        let outer = nodes().find_map(|node| layers[node].outer);
        Fate {
            stance: nodes().next().map(|node| survey.nodes[node].stance).unwrap_or_default(),
            own: Layers { outer, inner: nodes().find_map(|node| layers[node].inner) },
            tied: names.iter().any(|name| wanderers.contains(name)),
            ..Fate::default()
        }
    };
    let mut fates: Vec<_> = outline.branches.iter().map(|branch| fate(&branch.names)).collect();
    (fates[ROOT].stance, fates[ROOT].own) = (survey.nodes[ROOT].stance, layers[ROOT]);
    let mut layering = Layering { outline, fates, stem };
    layering.note_steps(&draft.file);
    layering.decide(stride);

    let top = layering.children(ROOT, None, None);
    if let Some(list) = draft.file.get_mut(SPRITES) {
        *list = top.into();
    }
    replay::rewrite_steps(&mut draft.file, &layering);
    Some(layering.fates.iter().any(|fate| fate.split))
}

/// More than any two `z` in the file, or one and 0, are apart.
fn stride(file: &Value) -> i64 {
    let (mut least, mut most) = (0, 0);
    entries::each_key(file, &mut |key, value| {
        let z = z_in(value).filter(|_| key == "z").unwrap_or(0);
        (least, most) = (z.min(least), z.max(most));
    });
    most.saturating_sub(least).saturating_add(1)
}

fn z_in(value: &Value) -> Option<i64> {
    value.as_f64().map(|z| z as i64)
}

/// Adds to the `z` that `values` give, if they give one.
pub(super) fn raise(values: &mut Entry, by: i64) {
    if let Some(z) = values.get("z").and_then(z_in) {
        values["z"] = z.saturating_add(by).into();
    }
}

impl Layering {
    fn note_steps(&mut self, file: &Value) {
        let Self { outline, fates, .. } = self;
        for (kind, body) in steps::actions(file) {
            let reorders = matches!(kind, "reorder" | "reparent") || body.get("z").is_some();
            let target = steps::subject(body).filter(|_| reorders);
            for (_, &(branch, _)) in target.iter().flat_map(|t| steps::resolve(&outline.by_name, t))
            {
                fates[outline.branches[branch].parent].restless = true;
            }
            if let Some(parent) = outline.destination(body).filter(|_| kind == "reparent") {
                fates[parent].restless = true;
            }
        }
        for (index, branch) in outline.branches.iter().enumerate().skip(1) {
            let above = &fates[branch.parent];
            fates[index].tied |= above.tied && !above.stance.fence;
            let varies = entries::turns(&branch.entry).any(|turn| turn.contains_key("z"));
            fates[branch.parent].restless |= varies || fates[index].tied;
        }
    }

    fn decide(&mut self, stride: i64) {
        for index in (1..self.fates.len()).rev() {
            let mut layers = BTreeSet::from_iter(self.fates[index].own.outer);
            if !self.fates[index].stance.fence {
                layers.extend(self.layers_below(index));
            }
            if !self.fates[index].tied {
                self.fates[index].layers = layers;
            }
        }
        for index in 0..self.fates.len() {
            let (fate, children) =
                (&self.fates[index], self.outline.branches[index].children.clone());
            let own = if fate.stance.fence { fate.own.inner } else { fate.own.outer };
            let all: Vec<u32> =
                BTreeSet::from_iter(self.layers_below(index).chain(own)).into_iter().collect();
            let (is_split, home) = (fate.split, fate.home);
            let is_host = !is_split && all.len() > 1 && !self.is_in_order(index, own);
            let rank = |layer: u32| all.partition_point(|&lower| lower < layer) as i64;
            let base = own.map_or(0, rank);
            for child in children {
                let fate = &mut self.fates[child];
                let first = fate.layers.first().copied();
                fate.home = fate.own.outer.filter(|_| !fate.tied).or(first).unwrap_or(home);
                fate.split = (is_split || is_host) && fate.layers.len() > 1;
                let raised = fate
                    .layers
                    .iter()
                    .map(|&layer| (layer, (rank(layer) - base).saturating_mul(stride)));
                fate.raised = raised.filter(|&(_, by)| is_host && by != 0).collect();
            }
        }
    }

    fn layers_below(&self, index: usize) -> impl Iterator<Item = u32> {
        let children = self.outline.branches[index].children.iter();
        children.flat_map(|&child| &self.fates[child].layers).copied()
    }

    /// Whether a node and its children are drawn in the order of their layers as they are.
    fn is_in_order(&self, index: usize, own: Option<u32>) -> bool {
        let mut spans = Vec::from_iter(own.map(|layer| (0, layer, layer)));
        for &child in &self.outline.branches[index].children {
            let (entry, layers) = (&self.outline.branches[child].entry, &self.fates[child].layers);
            let Some((&first, &last)) = layers.first().zip(layers.last()) else { continue };
            if first < last && entries::copies(entry).is_some_and(|count| count > 1) {
                return false;
            }
            spans.push((entry.get("z").and_then(z_in).unwrap_or(0), first, last));
        }
        spans.sort_by_key(|&(z, ..)| z);
        !self.fates[index].restless && spans.windows(2).all(|pair| pair[0].2 <= pair[1].1)
    }

    /// The entries for those of a branch's children that `step` adds, or that come with the
    /// branch. Of a split branch, only those in one layer.
    pub fn children(&self, index: usize, layer: Option<u32>, step: Option<usize>) -> Vec<Value> {
        let all = match step.and_then(|step| self.outline.added.get(&step)) {
            Some(added) if self.outline.branches[index].step != step => added,
            _ => &self.outline.branches[index].children,
        };
        let mut forms = Vec::new();
        for &child in all.iter().filter(|&&child| self.outline.branches[child].step == step) {
            let own = self.layers_of(child).filter(|&own| layer.is_none_or(|only| only == own));
            forms.extend(own.map(|own| self.entry(child, own).into()));
        }
        forms
    }

    /// The layers in which a branch appears.
    pub fn layers_of(&self, index: usize) -> impl Iterator<Item = u32> {
        let fate = &self.fates[index];
        let carriers = fate.layers.iter().filter(|&&layer| fate.split && layer != fate.home);
        [fate.home].into_iter().chain(carriers.copied())
    }

    /// A node's name, or a step's name for several, in one of the branch's layers.
    pub fn name_in(&self, index: usize, layer: u32, name: &str) -> String {
        match layer == self.fates[index].home {
            true => name.to_owned(),
            false => format!("{}{layer}:{name}", self.stem),
        }
    }

    fn entry(&self, index: usize, layer: u32) -> Entry {
        let (branch, fate) = (&self.outline.branches[index], &self.fates[index]);
        let mut entry =
            if layer == fate.home { branch.entry.clone() } else { self.carrier(index, layer) };
        if let Some(&by) = fate.raised.get(&layer) {
            entry.entry("z").and_modify(|z| *z = z_in(z).unwrap_or(0).into()).or_insert(json!(0));
            entries::edit_with_turns(&mut entry, &|values| raise(values, by));
        }
        let children = self.children(index, fate.split.then_some(layer), branch.step);
        if !children.is_empty() {
            entry.insert("children".into(), children.into());
        }
        entry
    }

    fn carrier(&self, index: usize, layer: u32) -> Entry {
        let (own, stance) = (&self.outline.branches[index].entry, self.fates[index].stance);
        let name = self.name_in(index, layer, own["name"].as_str().unwrap_or_default());
        let kept = own.iter().filter(|(key, _)| {
            is_handed_down(key, stance) || GENERATOR_KEYS.contains(&key.as_str())
        });
        let mut entry = Entry::from_iter([("name".to_owned(), name.into())]);
        entry.extend(kept.map(|(key, value)| (key.clone(), value.clone())));
        for turn in entries::items_mut(entry.get_mut("cycle")).filter_map(Value::as_object_mut) {
            turn.retain(|key, _| is_handed_down(key, stance));
        }
        if entries::turns(&entry).all(Entry::is_empty) {
            entry.remove("cycle");
        }
        let is_anchored = stance.anchor * stance.size != Vec2::ZERO;
        let implied = [
            ("anchor", is_anchored, numbers(stance.anchor)),
            ("content_size", is_anchored, numbers(stance.size)),
            ("cascade_color", stance.cascade_color, json!(true)),
            ("cascade_opacity", stance.cascade_opacity, json!(true)),
            ("parallax", stance.parallax, json!({})),
        ];
        let implied = implied.into_iter().filter(|&(_, applies, _)| applies);
        entry.extend(implied.map(|(key, _, value)| (key.to_owned(), value)));
        entry
    }
}

/// Whether a carrier needs a key of the node that it follows.
pub(super) fn is_handed_down(key: &str, stance: Stance) -> bool {
    match key {
        // A colour's alpha counts as opacity.
        "color" => stance.cascade_color || stance.cascade_opacity,
        "opacity" => stance.cascade_opacity,
        _ => HANDED_DOWN.contains(&key),
    }
}
