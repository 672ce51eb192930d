//! The edits that must know what refers to what.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

const TABLES: [&str; 6] = ["meshes", "materials", "states", "textures", "sheets", "fonts"];
const NODE_LISTS: [&str; 5] = ["models", "sprites", "children", "stencil", "instances"];
/// A part's lists with an entry for each vertex. So has each list in `more_uvs`.
pub(super) const ATTRIBUTES: [&str; 5] = ["positions", "normals", "uvs", "colors", "tangents"];
/// A part's lists of indices, of which it has one.
pub(super) const PRIMITIVES: [&str; 3] = ["triangles", "lines", "points"];

/// `value` and everything inside it.
fn all(value: &Value) -> impl Iterator<Item = &Value> {
    let mut pending = vec![value];
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        pending.extend(next.as_array().into_iter().flatten());
        pending.extend(next.as_object().into_iter().flat_map(|keys| keys.values()));
        Some(next)
    })
}

/// The models, placements and sprite nodes that are written out.
pub(super) fn entries(scene: &Value) -> usize {
    let lists = all(scene).flat_map(|value| NODE_LISTS.map(|list| value[list].as_array()));
    lists.flatten().flatten().filter(|entry| entry.is_object()).count()
}

fn node_names(scene: &Value) -> BTreeSet<&str> {
    all(scene).filter_map(|value| value["name"].as_str()).collect()
}

/// Whether `name` is one of `names`, one of its copies (`name#0`), or stands for copies among them.
fn finds(names: &BTreeSet<&str>, name: &str) -> bool {
    let copies = format!("{name}#");
    names.contains(name)
        || name.match_indices('#').any(|(at, _)| names.contains(&name[..at]))
        || names.range(copies.as_str()..).next().is_some_and(|next| next.starts_with(&copies))
}

/// Takes the nodes that `before` has and `after` lacks out of `after`'s steps.
pub(super) fn mend_steps(before: &Value, after: &mut Value) {
    if after["steps"].as_array().is_none_or(Vec::is_empty) {
        return;
    }
    let had = node_names(before);
    let kept = node_names(after);
    let has: BTreeSet<_> = had.iter().copied().filter(|name| kept.contains(name)).collect();
    let is_gone =
        |v: &Value| v.as_str().is_some_and(|name| finds(&had, name) && !finds(&has, name));
    let Some(steps) = after["steps"].as_array_mut() else { return };
    steps.retain_mut(|step| {
        let action = step.as_object_mut().and_then(|step| step.iter_mut().next());
        let Some((_, action)) = action.filter(|(kind, _)| *kind != "frame") else { return true };
        if let Some(Value::Array(models)) = action.get_mut("models") {
            models.retain(|model| !is_gone(model));
        }
        !is_gone(action)
            && !["node", "into", "owner", "parent"].iter().any(|&key| is_gone(&action[key]))
    });
}

/// The scene without the meshes, materials and so on that nothing names.
pub(super) fn without_unused(mut scene: Value) -> Value {
    // A table is named only from the tables before it.
    for table in TABLES {
        let named: BTreeSet<_> = all(&scene).filter_map(Value::as_str).map(str::to_owned).collect();
        if let Some(Value::Object(entries)) = scene.get_mut(table) {
            entries.retain(|name, _| named.contains(name));
        }
    }
    scene
}

/// Keeps only the vertices of a part that its triangles, lines or points use.
pub(super) fn drop_unused_vertices(part: &mut Value) {
    let indices = PRIMITIVES.iter().flat_map(|&key| all(&part[key]));
    let used: BTreeSet<_> = indices.filter_map(Value::as_u64).collect();
    let numbers: BTreeMap<u64, u64> = used.iter().copied().zip(0..).collect();
    let thin = |values: &mut Value| {
        *values = used.iter().filter_map(|&old| values.get(old as usize).cloned()).collect();
    };
    for (key, value) in part.as_object_mut().into_iter().flatten() {
        match key.as_str() {
            "more_uvs" => value.as_array_mut().into_iter().flatten().for_each(thin),
            key if ATTRIBUTES.contains(&key) => thin(value),
            key if PRIMITIVES.contains(&key) => renumber(value, &numbers),
            _ => {}
        }
    }
}

fn renumber(indices: &mut Value, numbers: &BTreeMap<u64, u64>) {
    match indices {
        Value::Array(inner) => inner.iter_mut().for_each(|index| renumber(index, numbers)),
        index => *index = index.as_u64().and_then(|old| numbers.get(&old).copied()).into(),
    }
}
