//! What `advise` and `diff` say, as text, JSON and a page.

mod diff;
mod page;

use std::collections::BTreeSet;
use std::fmt;

use serde_json::{Value, json};

pub(crate) use self::diff::DiffReport;
pub(crate) use self::page::Page;
use super::review::{counted, grouped, some_names};
use crate::check::advise::{Action, Advice, Suggestion};

/// How many of an action's groups of objects the text shows.
const MOST_GROUPS: usize = 8;
const LINE_BYTES: usize = 96;

pub(crate) struct AdviceReport<'a>(pub &'a Advice);

impl AdviceReport<'_> {
    /// The draw calls of all the frames, before and after.
    fn totals(&self) -> [u64; 2] {
        [0, 1].map(|side| self.0.frames.iter().map(|(_, calls)| calls[side]).sum())
    }

    pub fn json(&self) -> Value {
        let frame = |(name, [before, after]): &(String, [u64; 2])| json!({ "name": name, "draw_calls": before, "after": after });
        let [before, after] = self.totals();
        json!({
            "version": 1,
            "draw_calls": before,
            "after": after,
            "suggestions": Value::from_iter(self.0.suggestions.iter().map(suggestion_json)),
            "frames": Value::from_iter(self.0.frames.iter().map(frame)),
        })
    }

    fn headline(&self) -> String {
        let ([before, after], frames) = (self.totals(), &self.0.frames);
        let mut line = counted(before, "draw call");
        if frames.len() > 1 {
            line += &format!(" over {}", counted(frames.len(), "frame"));
        }
        if after == before {
            return line + ". No way to have fewer with the same picture was found.";
        }
        line += &format!(" can be {}", grouped(after));
        let busiest = |side: usize| frames.iter().map(|(_, calls)| calls[side]).max().unwrap_or(0);
        match frames.len() {
            1 => line + ".",
            _ => format!(
                "{line}. The busiest frame has {}, and then {}.",
                grouped(busiest(0)),
                grouped(busiest(1))
            ),
        }
    }

    /// Under their headings, those that keep the picture and those that change it.
    fn sorts(&self) -> impl Iterator<Item = (&'static str, &[Suggestion])> {
        let all = &self.0.suggestions;
        let (safe, others) = all.split_at(all.partition_point(|one| one.pixels_changed == 0));
        let sorts = [
            ("With no pixel changed", safe),
            ("With pixels changed, and applied only under --accept KIND", others),
        ];
        sorts.into_iter().filter(|(_, suggestions)| !suggestions.is_empty())
    }

    fn scope(&self) -> String {
        let frames = match &self.0.frames[..] {
            [(name, _)] => format!("the frame {name:?}"),
            all => format!("these {} frames", grouped(all.len())),
        };
        format!(
            "Each figure comes from planning and drawing the changed scene. The proof covers \
             {frames}, and no other position, camera or moment."
        )
    }
}

impl fmt::Display for AdviceReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline())?;
        let mut number = 0;
        for (heading, suggestions) in self.sorts() {
            writeln!(f, "\n{heading}:")?;
            for suggestion in suggestions {
                number += 1;
                writeln!(f, "{number:>3}. {}", figures(suggestion))?;
                for (at, action) in suggestion.actions.iter().enumerate() {
                    let advice = [if at > 0 { "Then: " } else { "" }, &action.advice].concat();
                    writeln!(f, "{}", wrapped(&advice, 5))?;
                    object_lines(action).try_for_each(|line| writeln!(f, "       {line}"))?;
                }
            }
        }
        write!(f, "\n{}", wrapped(&self.scope(), 0))
    }
}

fn wrapped(text: &str, indent: usize) -> String {
    let mut lines = Vec::<String>::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < LINE_BYTES => line.extend([" ", word]),
            _ => lines.push(format!("{:indent$}{word}", "")),
        }
    }
    lines.join("\n")
}

fn suggestion_json(suggestion: &Suggestion) -> Value {
    let names = |names: &mut dyn Iterator<Item = &str>| Value::from_iter(names);
    let action = |action: &Action| {
        let groups = action.groups.iter().map(|(heading, own)| {
            json!({ "heading": heading, "objects": names(&mut own.iter().map(|name| &**name)) })
        });
        json!({ "kind": action.kind, "advice": action.advice, "groups": Value::from_iter(groups) })
    };
    let mut met = BTreeSet::new();
    let objects = suggestion.actions.iter().flat_map(Action::objects).map(|name| &**name);
    json!({
        "kind": suggestion.kind,
        "objects": names(&mut objects.filter(|&name| met.insert(name))),
        "saves": suggestion.saves,
        "pixels_changed": suggestion.pixels_changed,
        "largest_change": suggestion.largest_change,
        "bytes": suggestion.bytes,
        "applied": suggestion.applied,
        "actions": Value::from_iter(suggestion.actions.iter().map(action)),
    })
}

/// Such as "merge: saves 50 calls, costs 1,200 bytes".
fn figures(suggestion: &Suggestion) -> String {
    let &Suggestion { kind, saves, pixels_changed, largest_change, bytes, applied, .. } =
        suggestion;
    let mut line = format!("{kind}: saves {}", counted(saves, "call"));
    if bytes != 0 {
        let verb = if bytes > 0 { "costs" } else { "frees" };
        line += &format!(", {verb} {}", counted(bytes.unsigned_abs(), "byte"));
    }
    if pixels_changed > 0 {
        line += &format!(
            ", changes {} by up to {largest_change}/255",
            counted(pixels_changed, "pixel")
        );
        line += if applied { " (applied)" } else { "" };
    }
    line
}

fn object_lines(action: &Action) -> impl Iterator<Item = String> {
    let lines =
        action.groups.iter().take(MOST_GROUPS).map(|(heading, names)| match heading.as_str() {
            "" => some_names(names),
            _ => format!("{heading}: {}", some_names(names)),
        });
    let more = action.groups.len().saturating_sub(MOST_GROUPS);
    lines.chain((more > 0).then(|| format!("... and {} more, which --json lists", grouped(more))))
}
