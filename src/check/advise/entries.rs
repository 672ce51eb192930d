//! The entries of a scene file's two trees, and the nodes that each stands for.

use serde_json::{Map, Value, json};

use crate::draw::Name;
use crate::format::scene_file::expand_loaded;

pub(super) type Entry = Map<String, Value>;

/// The keys that make an entry stand for many nodes.
pub(super) const GENERATOR_KEYS: [&str; 4] = ["grid", "repeat", "scatter", "cycle"];
/// The lists of nodes in an entry, in the order in which they are built.
pub(super) const BELOW: [&str; 2] = ["stencil", "children"];
pub(super) const MODELS: &str = "models";
pub(super) const SPRITES: &str = "sprites";

/// How many copies an entry's generator makes, if it has one.
pub(super) fn copies(entry: &Entry) -> Option<usize> {
    let whole = |value: &Value| value.as_f64().map(|number| number as usize);
    let generator = GENERATOR_KEYS.iter().find_map(|&key| given(entry, key))?;
    let count = generator.get("count").unwrap_or(generator);
    let along_axes = || count.as_array()?.iter().map(whole).product();
    let all = whole(count).or_else(along_axes)?;
    Some(whole(&generator["total"]).map_or(all, |total| total.min(all)))
}

/// The value of a key, unless it is left out or `null`.
pub(super) fn given<'a>(entry: &'a Entry, key: &str) -> Option<&'a Value> {
    entry.get(key).filter(|value| !value.is_null())
}

/// The further values that an entry's copies take in turn.
pub(super) fn turns(entry: &Entry) -> impl Iterator<Item = &Entry> {
    items(entry.get("cycle")).filter_map(Value::as_object)
}

/// Whether the entry or any of its turns gives one of `keys`.
pub(super) fn mentions(entry: &Entry, keys: &[&str]) -> bool {
    turns(entry).chain([entry]).any(|values| keys.iter().any(|&key| values.contains_key(key)))
}

/// Changes an entry's own values, and then those of each of its turns.
pub(super) fn edit_with_turns(entry: &mut Entry, edit: &dyn Fn(&mut Entry)) {
    edit(entry);
    items_mut(entry.get_mut("cycle")).filter_map(Value::as_object_mut).for_each(edit);
}

pub(super) fn items(list: Option<&Value>) -> impl Iterator<Item = &Value> {
    list.and_then(Value::as_array).into_iter().flatten()
}

pub(super) fn items_mut(list: Option<&mut Value>) -> impl Iterator<Item = &mut Value> {
    list.and_then(Value::as_array_mut).into_iter().flatten()
}

/// The end of the name of each of an entry's nodes, given those of its parents.
pub(super) fn suffixes(entry: &Entry, outer: &[String]) -> Vec<String> {
    let Some(count) = copies(entry) else { return outer.to_vec() };
    outer.iter().flat_map(|outer| (0..count).map(move |at| format!("{outer}#{at}"))).collect()
}

/// The suffixes above the top of a tree.
pub(super) const TOP: &[String] = &[String::new()];

pub(super) fn names(entry: &Entry, suffixes: &[String]) -> Vec<Name> {
    let own = entry.get("name").and_then(Value::as_str).unwrap_or_default();
    suffixes.iter().map(|suffix| [own, suffix].concat().into()).collect()
}

/// The file's own list of `tree`, and that of each `add` step.
fn lists<'a>(file: &'a mut Value, tree: &'a str) -> impl Iterator<Item = &'a mut Value> {
    file.as_object_mut().into_iter().flatten().flat_map(move |(key, value)| match key.as_str() {
        "steps" => {
            let added = |step: &'a mut Value| step.get_mut("add")?.get_mut(tree);
            items_mut(Some(value)).filter_map(added).collect()
        }
        key => Vec::from_iter((key == tree).then_some(value)),
    })
}

/// Gives `edit` each entry of `tree` with the names of its nodes, parents first.
pub(super) fn edit_all(file: &mut Value, tree: &str, edit: &mut dyn FnMut(&mut Entry, &[Name])) {
    lists(file, tree).for_each(|list| edit_list(list, TOP, edit));
}

/// The reader's limit on nesting bounds this and the other recursions here.
fn edit_list(list: &mut Value, outer: &[String], edit: &mut dyn FnMut(&mut Entry, &[Name])) {
    for entry in items_mut(Some(list)).filter_map(Value::as_object_mut) {
        let suffixes = suffixes(entry, outer);
        let names = names(entry, &suffixes);
        edit(entry, &names);
        if let Some(children) = entry.get_mut("children") {
            edit_list(children, &suffixes, edit);
        }
    }
}

/// Shows `look` each entry of a list and all below it, with its suffixes.
pub(super) fn look_through(
    list: Option<&Value>,
    outer: &[String],
    look: &mut dyn FnMut(&Entry, &[String]),
) {
    for entry in items(list).filter_map(Value::as_object) {
        let suffixes = suffixes(entry, outer);
        look(entry, &suffixes);
        look_through(entry.get("children"), &suffixes, look);
    }
}

/// The same for the whole of `tree`, with what steps add.
pub(super) fn look_at_all(file: &Value, tree: &str, look: &mut dyn FnMut(&Entry, &[String])) {
    let added = items(file.get("steps")).map(|step| step["add"].get(tree));
    [file.get(tree)].into_iter().chain(added).for_each(|list| look_through(list, TOP, look));
}

/// Writes out the copies of each generator of sprites whose nodes cannot all be edited as one.
/// `agree` is asked of the generator's entry and of each below it.
pub(super) fn separate(file: &mut Value, agree: &dyn Fn(&Entry, &[Name]) -> bool) -> Option<()> {
    lists(file, SPRITES).try_for_each(|list| separate_in(list, agree))
}

fn separate_in(list: &mut Value, agree: &dyn Fn(&Entry, &[Name]) -> bool) -> Option<()> {
    let list = list.as_array_mut()?;
    for mut entry in std::mem::take(list) {
        if copies(entry.as_object()?).is_none() {
            entry.get_mut("children").map_or(Some(()), |below| separate_in(below, agree))?;
            list.push(entry);
            continue;
        }
        let (mut alone, mut all_agree) = (json!({ SPRITES: [entry] }), true);
        look_through(alone.get(SPRITES), TOP, &mut |entry, suffixes| {
            all_agree = all_agree && agree(entry, &names(entry, suffixes));
        });
        if !all_agree {
            alone = expand_loaded(&alone.to_string())?;
        }
        list.append(alone[SPRITES].as_array_mut()?);
    }
    Some(())
}

/// Whether all that have a value have the same one.
pub(super) fn all_equal<T: PartialEq>(values: impl IntoIterator<Item = Option<T>>) -> bool {
    let mut values = values.into_iter().flatten();
    values.next().is_none_or(|first| values.all(|value| value == first))
}

/// Shows `look` each key and its value, however deep in `value`.
pub(super) fn each_key(value: &Value, look: &mut dyn FnMut(&str, &Value)) {
    items(Some(value)).for_each(|item| each_key(item, look));
    for (key, inner) in value.as_object().into_iter().flatten() {
        look(key, inner);
        each_key(inner, look);
    }
}

/// The same, to change the values.
pub(super) fn edit_each_key(value: &mut Value, edit: &mut dyn FnMut(&str, &mut Value)) {
    items_mut(Some(value)).for_each(|item| edit_each_key(item, edit));
    for (key, inner) in value.as_object_mut().into_iter().flatten() {
        edit(key, inner);
        edit_each_key(inner, edit);
    }
}

/// Whether `key` is anywhere in the file.
pub(super) fn has_key(file: &Value, key: &str) -> bool {
    let mut found = false;
    each_key(file, &mut |own, _| found |= own == key);
    found
}
