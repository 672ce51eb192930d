//! Takes away keys that part calls: `group` and `global_order`.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::check::advise::entries::{self, Entry, SPRITES};
use crate::check::advise::{Action, Draft, Kind, Subject, steps};
use crate::draw::Name;

/// A group only matters to the global orders in it.
pub(in crate::check::advise) fn ungroup(subject: &Subject) -> Option<(Draft, Action)> {
    let file = &subject.draft.file;
    let steps_sort = entries::has_key(&file["steps"], "global_order");
    let is_idle = |entry: &Entry| {
        entry["group"] == true
            && !steps_sort
            && !entry.contains_key("global_order")
            && !entry.values().any(|value| entries::has_key(value, "global_order"))
    };
    let advice =
        "Take `group` off these nodes: they sort nothing, and no call crosses their edges.";
    without(subject, "group", &is_idle, (Kind::Ungroup, advice))
}

pub(in crate::check::advise) fn drop_global_order(subject: &Subject) -> Option<(Draft, Action)> {
    let advice = "Take `global_order` off these nodes: it parts them from their neighbours.";
    without(subject, "global_order", &|_| true, (Kind::DropGlobalOrder, advice))
}

fn without(
    subject: &Subject,
    key: &str,
    may_go: &dyn Fn(&Entry) -> bool,
    (kind, advice): (Kind, &str),
) -> Option<(Draft, Action)> {
    entries::has_key(&subject.draft.file, key).then_some(())?;
    let (mut draft, mut objects) = (subject.draft.clone(), Vec::new());
    let mut kept = set_by_steps(&draft.file, &[key]);
    kept.extend(subject.spared.iter().cloned());
    entries::edit_all(&mut draft.file, SPRITES, &mut |entry, names| {
        if entry.contains_key(key) && may_go(entry) && !names.iter().any(|name| kept.contains(name))
        {
            entries::edit_with_turns(entry, &|values| drop(values.remove(key)));
            objects.extend_from_slice(names);
        }
    });
    Some((draft, Action::new(kind, advice, [(String::new(), objects)])?))
}

/// Each `set` step that gives one of `keys`, by its index, with the sprite nodes that it may mean.
pub(super) fn setters<'a>(file: &'a Value, keys: &[&str]) -> Vec<(usize, &'a Value, Vec<Name>)> {
    let gives = |body: &Value| keys.iter().any(|&key| body.get(key).is_some());
    let found = steps::actions(file).enumerate();
    let mut found = found.filter(|(_, (kind, body))| *kind == "set" && gives(body)).peekable();
    let mut all = std::collections::BTreeMap::new();
    if found.peek().is_some() {
        entries::look_at_all(file, SPRITES, &mut |entry, suffixes| {
            all.extend(entries::names(entry, suffixes).into_iter().map(|name| (name, ())));
        });
    }
    let nodes = |body| steps::resolve(&all, steps::subject(body).unwrap_or_default());
    found
        .map(|(at, (_, body))| (at, body, nodes(body).map(|(name, ())| name.clone()).collect()))
        .collect()
}

/// The sprite nodes to which some step gives one of `keys`.
pub(super) fn set_by_steps(file: &Value, keys: &[&str]) -> BTreeSet<Name> {
    setters(file, keys).into_iter().flat_map(|(.., nodes)| nodes).collect()
}
