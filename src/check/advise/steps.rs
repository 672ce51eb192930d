//! What a scene file's steps do, and to which nodes.

use std::collections::BTreeMap;
use std::ops::Bound;

use serde_json::{Value, json};

use super::entries::{items, items_mut};
use crate::draw::Name;

/// The keys of a step whose values name nodes.
const TARGET_KEYS: [&str; 5] = ["node", "into", "owner", "parent", "models"];

/// Each step's one key, and its value.
pub(super) fn actions(file: &Value) -> impl Iterator<Item = (&str, &Value)> {
    items(file.get("steps")).filter_map(action)
}

pub(super) fn action(step: &Value) -> Option<(&str, &Value)> {
    step.as_object()?.iter().next().map(|(kind, body)| (kind.as_str(), body))
}

/// The node that a step acts on, which some steps give bare.
pub(super) fn subject(body: &Value) -> Option<&str> {
    body.get("node").unwrap_or(body).as_str()
}

/// Every name of a node in a step, but for new names.
pub(super) fn targets<'a>(
    (kind, body): (&str, &'a Value),
) -> impl Iterator<Item = &'a str> + use<'a> {
    let keyed = TARGET_KEYS.into_iter().filter_map(|key| body.get(key));
    let keyed = keyed.flat_map(|value| items(Some(value)).chain([value]));
    keyed.chain((kind != "frame").then_some(body)).filter_map(Value::as_str)
}

/// Replaces each of those for which `new` has another.
pub(super) fn retarget(file: &mut Value, new: &dyn Fn(&str) -> Option<String>) {
    let replace = |target: &mut Value| {
        if let Some(new) = target.as_str().and_then(new) {
            *target = new.into();
        }
    };
    let steps = items_mut(file.get_mut("steps")).filter_map(Value::as_object_mut).flatten();
    for (_, body) in steps.filter(|(kind, _)| *kind != "frame") {
        replace(body);
        for key in TARGET_KEYS {
            body.get_mut(key).map(replace);
            items_mut(body.get_mut(key)).for_each(replace);
        }
    }
}

/// Those of `nodes` that a step's name stands for.
pub(super) fn resolve<'a, T>(
    nodes: &'a BTreeMap<Name, T>,
    target: &str,
) -> impl Iterator<Item = (&'a Name, &'a T)> + use<'a, T> {
    let (start, most) = match target.strip_suffix('*') {
        _ if nodes.contains_key(target) => (target.to_owned(), 1),
        Some(start) => (start.to_owned(), usize::MAX),
        None => (format!("{target}#"), usize::MAX),
    };
    let from = nodes.range::<str, _>((Bound::Included(start.as_str()), Bound::Unbounded));
    from.take_while(move |(name, _)| name.starts_with(&start)).take(most)
}

/// The same nodes for a step's list: `tile` in place of all its copies, where those are in order.
pub(super) fn shortened<T>(names: &[Name], nodes: &BTreeMap<Name, T>) -> Vec<String> {
    let stem = |name: &'_ Name| name.split_once('#').map(|(stem, _)| stem.to_owned());
    let words = |run: &[Name]| {
        let is_all = |stem: &String| {
            !nodes.contains_key(stem.as_str())
                && resolve(nodes, stem).take(run.len() + 1).count() == run.len()
        };
        match stem(&run[0]).filter(is_all) {
            Some(stem) => vec![stem],
            None => run.iter().map(ToString::to_string).collect(),
        }
    };
    names.chunk_by(|a, b| stem(a) == stem(b)).flat_map(words).collect()
}

/// How many steps come before the first frame.
pub(super) fn prelude(file: &Value) -> usize {
    actions(file).take_while(|(kind, _)| *kind != "frame").count()
}

/// Adds steps that run last before the first frame.
pub(super) fn end_prelude_with(file: &mut Value, new: Vec<Value>) {
    let at = prelude(file);
    if !new.is_empty() {
        list_in(file, "steps").map(|steps| steps.splice(at..at, new).count());
    }
}

/// One of the file's top-level lists, which is made if it is missing.
pub(super) fn list_in<'a>(file: &'a mut Value, key: &str) -> Option<&'a mut Vec<Value>> {
    file.as_object_mut()?.entry(key).or_insert_with(|| json!([])).as_array_mut()
}
