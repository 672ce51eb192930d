//! Frees nodes of the uniforms that keep them from batching.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::keys::{set_by_steps, setters};
use crate::check::advise::entries::{self, Entry, SPRITES, all_equal, given, mentions};
use crate::check::advise::{Action, Draft, Kind, Subject, steps};
use crate::draw::{Color, ColorSpace, Name};
use crate::format::scene_file::{hex_codes, write::channels};

/// The keys that a shared state stands in for.
const OWN_STYLE: [&str; 3] = ["blend", "shader", "uniforms"];
const STYLE: [&str; 4] = ["blend", "shader", "uniforms", "state"];
const COLORING: [&str; 7] =
    ["blend", "shader", "uniforms", "state", "color", "cascade_color", "cascade_opacity"];

/// The states that no step changes.
struct Steady(Entry);

impl Steady {
    fn of(file: &Value) -> Self {
        let mut states = file["states"].as_object().cloned().unwrap_or_default();
        for (_, body) in steps::actions(file).filter(|(kind, _)| *kind == "set_uniforms") {
            states.remove(body["state"].as_str().unwrap_or_default());
        }
        Self(states)
    }

    /// An entry's blend mode, shader, uniforms and any texture that its state gives it.
    fn style(&self, entry: &Entry) -> Option<Entry> {
        let mut style = match given(entry, "state") {
            Some(state) => self.0.get(state.as_str()?)?.as_object()?.clone(),
            // Its own do not reach its glyphs.
            None if entry.contains_key("bitmap_label") => return None,
            None => {
                let own = OWN_STYLE.iter().filter_map(|&key| entry.get_key_value(key));
                own.map(|(key, value)| (key.clone(), value.clone())).collect()
            }
        };
        style
            .retain(|key, value| key != "copy_uniforms" && !value.is_null() && *value != json!({}));
        Some(style)
    }

    /// The same, if the entry could say it without uniforms or a state, by changing its colour.
    fn tinted_style(&self, entry: &Entry) -> Option<Entry> {
        let (style, is_label) = (self.style(entry)?, entry.contains_key("bitmap_label"));
        let is_on = |key| entry.get(key) == Some(&Value::Bool(true));
        let cascades = is_label || is_on("cascade_color") || is_on("cascade_opacity");
        let needs_state = style.contains_key("texture")
            || style.get("shader").is_some_and(Value::is_object)
            || (is_label && style.keys().any(|key| key != "uniforms"));
        let is_barred = needs_state
            || (cascades && entry.contains_key("children"))
            || entries::turns(entry).any(|turn| mentions(turn, &COLORING));
        (!is_barred && style.get("uniforms").is_none_or(is_tint)).then_some(style)
    }
}

/// A draft in which each entry's nodes have one style, and are all spared or none.
fn separated(subject: &Subject, keys: &[&str], kept: &BTreeSet<Name>) -> Option<Draft> {
    let file = &subject.draft.file;
    (entries::has_key(file, "uniforms") || entries::has_key(file, "state")).then_some(())?;
    let mut draft = subject.draft.clone();
    entries::separate(&mut draft.file, &|entry, names| {
        let varies = entries::turns(entry).any(|turn| mentions(turn, keys));
        !mentions(entry, &["uniforms", "state"])
            || (!varies && all_equal(names.iter().map(|name| Some(kept.contains(name)))))
    })?;
    Some(draft)
}

pub(in crate::check::advise) fn tint_to_color(subject: &Subject) -> Option<(Draft, Action)> {
    let mut draft = separated(subject, &COLORING, subject.spared)?;
    let steady = Steady::of(&draft.file);
    let space = subject.reel.document().frame(None)?.scene.color_space;
    let mut chosen = Recolorable::default();
    entries::look_at_all(&draft.file, SPRITES, &mut |entry, suffixes| {
        let names = entries::names(entry, suffixes);
        let is_spared = names.iter().any(|name| subject.spared.contains(name));
        if !is_spared && steady.tinted_style(entry).is_some() {
            let about = (chosen.entries.len(), entry.contains_key("color"));
            chosen.nodes.extend(names.iter().map(|name| (name.clone(), about)));
            chosen.entries.push(names);
        }
    });
    let (retinting, retinted) = chosen.settle_steps(&draft.file);

    let mut objects = Vec::new();
    entries::edit_all(&mut draft.file, SPRITES, &mut |entry, names| {
        let is_chosen = names.iter().all(|name| chosen.nodes.contains_key(name));
        let matters = mentions(entry, &["uniforms", "state"])
            || names.iter().any(|name| retinted.contains(name));
        if let Some(style) = steady.tinted_style(entry).filter(|_| is_chosen && matters) {
            entry.remove("state");
            entry.extend(style);
            fold_tint(entry, space);
            objects.extend_from_slice(names);
        }
    });
    for at in retinting {
        fold_tint(draft.file["steps"][at]["set"].as_object_mut()?, space);
    }
    let advice =
        "Give these nodes a `color` in place of a `tint` or a state: a colour never breaks a call.";
    Some((draft, Action::new(Kind::TintToColor, advice, [(String::new(), objects)])?))
}

/// The nodes whose tint, if they have one, could be a colour.
#[derive(Default)]
struct Recolorable {
    /// Each one's index into `entries`, and whether it has a colour already.
    nodes: BTreeMap<Name, (usize, bool)>,
    entries: Vec<Vec<Name>>,
}

impl Recolorable {
    /// A step that gives a tint alone can give a colour, if all its nodes can take it. Any other
    /// that colours or styles a node rules out its entry. Returns the former, and their nodes.
    fn settle_steps(&mut self, file: &Value) -> (Vec<usize>, BTreeSet<Name>) {
        let mut steps = setters(file, &COLORING);
        loop {
            let is_clear = |(_, body, nodes): &(usize, &Value, Vec<Name>)| {
                COLORING.iter().all(|&key| key == "uniforms" || body.get(key).is_none())
                    && is_tint(&body["uniforms"])
                    && nodes.iter().all(|name| matches!(self.nodes.get(name), Some((_, false))))
            };
            let unclear: Vec<_> = steps.extract_if(.., |step| !is_clear(step)).collect();
            if unclear.is_empty() {
                let indices = steps.iter().map(|&(at, ..)| at).collect();
                return (indices, steps.into_iter().flat_map(|(.., nodes)| nodes).collect());
            }
            for name in unclear.iter().flat_map(|(.., nodes)| nodes) {
                let copies = self.nodes.get(name).map(|&(entry, _)| &self.entries[entry]);
                copies.into_iter().flatten().for_each(|name| _ = self.nodes.remove(name));
            }
        }
    }
}

/// Whether uniforms are a tint and nothing else.
fn is_tint(uniforms: &Value) -> bool {
    uniforms.as_object().is_some_and(|all| all.len() == 1 && given(all, "tint").is_some())
}

fn fold_tint(values: &mut Entry, space: ColorSpace) {
    let Some(mut uniforms) = values.remove("uniforms") else { return };
    let tint = uniforms["tint"].take();
    let product =
        given(values, "color").and_then(|own| Some(color(own, space)? * color(&tint, space)?));
    values.insert("color".into(), product.map_or(tint, |product| channels(product.to_array())));
}

fn color(value: &Value, space: ColorSpace) -> Option<Color> {
    let channel = |at: usize| value[at].as_f64().map(|channel| channel as f32);
    match value.as_str() {
        Some(hex) => Some(space.color(hex_codes(hex)?)),
        None => Some(Color::new(channel(0)?, channel(1)?, channel(2)?, channel(3).unwrap_or(1.0))),
    }
}

/// The nodes that have one style.
#[derive(Default)]
struct Sharers {
    style: Entry,
    nodes: Vec<Name>,
    /// The states that they have now, with `None` for uniforms of a node's own.
    states: BTreeSet<Option<String>>,
}

pub(in crate::check::advise) fn share_uniforms(subject: &Subject) -> Option<(Draft, Action)> {
    let mut kept = set_by_steps(&subject.draft.file, &STYLE);
    kept.extend(subject.spared.iter().cloned());
    let mut draft = separated(subject, &STYLE, &kept)?;
    let (steady, stem) = (Steady::of(&draft.file), draft.fresh_name("shared"));
    let style = |entry: &Entry, names: &[Name]| {
        let is_free = !names.iter().any(|name| kept.contains(name));
        steady.style(entry).filter(|style| {
            is_free && (style.contains_key("uniforms") || given(entry, "state").is_some())
        })
    };
    let mut by_style = BTreeMap::<String, Sharers>::new();
    entries::look_at_all(&draft.file, SPRITES, &mut |entry, suffixes| {
        let names = entries::names(entry, suffixes);
        if let Some(style) = style(entry, &names) {
            let sharers = by_style.entry(canonical(&style.clone().into())).or_default();
            sharers.states.insert(entry.get("state").and_then(Value::as_str).map(str::to_owned));
            sharers.nodes.extend(names);
            sharers.style = style;
        }
    });

    let (mut state_of, mut groups) = (BTreeMap::new(), Vec::new());
    for (key, Sharers { style, nodes, states }) in by_style {
        let old = states.iter().flatten().next();
        let batches = old.is_some_and(|old| steady.0[old]["copy_uniforms"] != false);
        if nodes.len() > 1 && !(batches && states.len() == 1) {
            let name = old.cloned().unwrap_or_else(|| format!("{stem}{}", groups.len() + 1));
            draft.file["states"][&name] = style.into();
            groups.push((format!("state {name}"), nodes));
            state_of.insert(key, name);
        }
    }
    entries::edit_all(&mut draft.file, SPRITES, &mut |entry, names| {
        if let Some(state) =
            style(entry, names).and_then(|own| state_of.get(&canonical(&own.into())))
        {
            entry.retain(|key, _| !OWN_STYLE.contains(&key.as_str()));
            entry.insert("state".into(), state.as_str().into());
        }
    });
    let advice =
        "Give nodes with equal uniforms one shared state that copies them, so that they batch.";
    Some((draft, Action::new(Kind::ShareUniforms, advice, groups)?))
}

/// The same text for values that differ only in the order of keys, or as `1` and `1.0` do.
fn canonical(value: &Value) -> String {
    match value {
        Value::Number(number) => number.as_f64().unwrap_or_default().to_string(),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(canonical).collect::<Vec<_>>().join(","))
        }
        Value::Object(keys) => {
            let sorted: BTreeMap<_, _> =
                keys.iter().map(|(key, value)| (key, canonical(value))).collect();
            json!(sorted).to_string()
        }
        other => other.to_string(),
    }
}
