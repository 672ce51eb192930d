//! Merges models that never move.

use std::collections::BTreeMap;

use serde_json::json;

use super::census::Census;
use super::{by_material, materials_of};
use crate::check::advise::entries::MODELS;
use crate::check::advise::{Action, Draft, Kind, Subject, steps};
use crate::draw::Name;
use crate::scene::{AUTO_OPAQUE_FROM, Counts, Node, identity};

/// What the candidates have of one material.
#[derive(Default)]
struct Share {
    /// The calls of those that some frame draws.
    calls: usize,
    /// An upper bound on the geometry of all of them.
    counts: Counts,
}

pub(in crate::check::advise) fn merge(subject: &Subject) -> Option<(Draft, Action)> {
    let census = Census::of(subject)?;
    let (scene, limits) = (&census.scene, census.scene.limits);
    // A merge would sort a translucent model no more, and one that fills its calls gains nothing.
    let suits = |node: &&Node| {
        let room = u64::from(limits.triangles()) * materials_of(node).len() as u64;
        node.model.color.a >= AUTO_OPAQUE_FROM && node.model.counts().triangles < room
    };
    let candidates: Vec<_> =
        census.still.iter().filter_map(|&id| census.node(id)).filter(suits).collect();
    let is_drawn = |node: &Node| census.drawn.contains(&node.model.name);

    let mut shares = BTreeMap::<usize, Share>::new();
    let receiver = subject.draft.receiver.as_ref().and_then(|name| scene.find(name));
    for (material, counts) in receiver.into_iter().flat_map(|id| scene.merged_parts(id)) {
        shares.insert(identity(material), Share { calls: 1, counts });
    }
    for node in &candidates {
        let mut materials: Vec<_> = materials_of(node).into_iter().map(identity).collect();
        materials.sort_unstable();
        for uses in materials.chunk_by(|a, b| a == b) {
            let share = shares.entry(uses[0]).or_default();
            share.calls += if is_drawn(node) { uses.len() } else { 0 };
            share.counts += node.model.counts();
        }
    }
    // What no frame shows comes along only where it cannot open a call.
    let gains = |node: &&Node| {
        let mut own = materials_of(node).into_iter().map(|material| &shares[&identity(material)]);
        match is_drawn(node) {
            true => own.any(|share| share.calls > 1),
            false => own.all(|share| share.calls > 1 && limits.passed_by(share.counts).is_none()),
        }
    };
    let chosen: Vec<_> = candidates.into_iter().filter(gains).collect();
    let parts = chosen.iter().flat_map(|node| {
        materials_of(node).into_iter().map(|material| (&node.model.name, material))
    });
    let into = subject.draft.receiver.clone().unwrap_or_else(|| subject.draft.fresh_name("merged"));
    let advice = format!(
        "Merge these models into `{into}`, which draws one call for each material. No step or animation moves them."
    );
    let action = Action::new(Kind::Merge, advice, by_material(parts))?;

    let mut draft = subject.draft.clone();
    if draft.receiver.replace(into.clone()).is_none() {
        steps::list_in(&mut draft.file, MODELS)?.push(json!({ "name": into }));
    }
    let names: Vec<Name> = chosen.iter().map(|node| node.model.name.clone()).collect();
    let step =
        json!({ "merge": { "into": into, "models": steps::shortened(&names, &census.by_name) } });
    steps::end_prelude_with(&mut draft.file, vec![step]);
    Some((draft, action))
}
