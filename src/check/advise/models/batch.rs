//! Puts models of one material into dynamic batches, where they can still move.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::census::{drawing_alone, is_plain};
use super::{heading, materials_of};
use crate::check::advise::entries::{self, MODELS};
use crate::check::advise::{Action, Draft, Kind, Subject, steps};
use crate::draw::Name;
use crate::scene::identity;

pub(in crate::check::advise) fn batch(subject: &Subject) -> Option<(Draft, Action)> {
    entries::has_key(&subject.draft.file, MODELS).then_some(())?;
    let (mut chosen, mut barred) = (BTreeMap::<Name, String>::new(), subject.spared.clone());
    let mut at_first = None::<BTreeMap<Name, ()>>;
    subject.each_frame(&mut |scene, list| {
        at_first.get_or_insert_with(|| {
            scene.models().map(|(_, model)| (model.name.clone(), ())).collect()
        });
        let mut calls = BTreeMap::<usize, Vec<_>>::new();
        for node in drawing_alone(scene, list) {
            // A member takes the material of its first part for all of them.
            let materials = materials_of(node);
            let is_one = materials.windows(2).all(|pair| identity(pair[0]) == identity(pair[1]));
            match materials.first().filter(|_| {
                is_one && is_plain(node) && scene.limits.passed_by(node.model.counts()).is_none()
            }) {
                Some(&material) => {
                    calls.entry(identity(material)).or_default().push((&node.model.name, material))
                }
                None => drop(barred.insert(node.model.name.clone())),
            }
        }
        for calls in calls.values_mut() {
            calls.retain(|(name, _)| !barred.contains(*name));
            for &(name, material) in calls.iter().filter(|_| calls.len() > 1) {
                chosen.entry(name.clone()).or_insert_with(|| heading(material));
            }
        }
    })?;
    let at_first = at_first?;
    // Automatic batching leaves alone what a step merges or batches.
    let by_hand = steps::actions(&subject.draft.file)
        .filter(|(kind, _)| matches!(*kind, "merge" | "batch_add"));
    for target in by_hand.flat_map(steps::targets) {
        barred.extend(steps::resolve(&chosen, target).map(|(name, _)| name.clone()));
    }
    chosen.retain(|name, _| !barred.contains(name));
    (!chosen.is_empty()).then_some(())?;

    let (mut draft, mut members, mut keyed) = (subject.draft.clone(), Vec::new(), BTreeSet::new());
    entries::edit_all(&mut draft.file, MODELS, &mut |entry, names| {
        // Copies that no frame draws may come along. On a file's holder, the key is for its nodes.
        if names.iter().any(|name| chosen.contains_key(name))
            && !names.iter().any(|name| barred.contains(name))
            && !entries::mentions(entry, &["file", "auto_batch"])
        {
            entry.insert("auto_batch".into(), "dynamic".into());
            members.extend(names.iter().filter(|&name| chosen.contains_key(name)).cloned());
            keyed.extend(names.iter().cloned());
        }
    });
    let rest = chosen.keys().filter(|&name| !keyed.contains(name) && at_first.contains_key(name));
    let rest: Vec<Name> = rest.cloned().collect();
    // The mode acts when a model's place in the tree changes.
    let join = |node: String| {
        [
            json!({ "set": { "node": node, "auto_batch": "dynamic" } }),
            json!({ "reorder": { "node": node } }),
        ]
    };
    steps::end_prelude_with(
        &mut draft.file,
        steps::shortened(&rest, &at_first).into_iter().flat_map(join).collect(),
    );

    let mut groups = BTreeMap::<String, Vec<Name>>::new();
    for name in members.into_iter().chain(rest) {
        groups.entry(chosen[&name].clone()).or_default().push(name);
    }
    let advice = "Batch these models dynamically, with `\"auto_batch\": \"dynamic\"`. They can still move, but no longer intersect each other.";
    Some((draft, Action::new(Kind::Batch, advice, groups)?))
}
