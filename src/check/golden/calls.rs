//! The text in which a scene's draw calls are blessed.
//!
//! It is made to be read in a diff. Calls are not numbered, so that one more call is one more
//! entry, and names that count upwards are folded into a range.

use std::{collections::BTreeSet, fmt::Write};

use crate::draw::{DrawList, Name};

const LINE_WIDTH: usize = 100;
/// What readers call a node that has no name, before its number.
const UNNAMED: [&str; 3] = ["model#", "sprite#", "node#"];
/// More names than any frame draws, which bounds what a damaged range can cost.
const MOST_NAMES: usize = 1 << 22;

/// One frame's part of the file.
pub(super) fn describe(frame: &str, list: &DrawList) -> String {
    let mut text = format!("frame {}: calls {}", quoted(frame), list.calls().len());
    for (call, objects) in list.calls().iter().zip(list.objects_by_call()) {
        let instanced = if call.instanced { ", instanced" } else { "" };
        let reason = call.reason.to_string().replace(char::is_control, "\u{fffd}");
        let (triangles, vertices) = (call.triangles, call.vertices);
        let _ =
            write!(text, "\n  triangles {triangles}, vertices {vertices}{instanced} ({reason})");
        text += &wrapped(&name_ranges(&objects));
    }
    text
}

/// How many calls a frame's part lists.
pub(super) fn count(part: &str) -> usize {
    part.matches("\n  triangles ").count()
}

/// Whether two frames' parts list the same calls. A node that draws nothing still takes a number
/// from the unnamed ones after it, so their numbers count only for their order.
pub(super) fn agree(blessed: &str, actual: &str) -> bool {
    blessed == actual
        || UNNAMED.iter().any(|kind| actual.contains(kind))
            && renumbered(blessed).is_some_and(|words| Some(words) == renumbered(actual))
}

/// A part's words, with ranges written out and each unnamed node's number replaced by its rank.
fn renumbered(part: &str) -> Option<Vec<String>> {
    let words: Vec<_> = part.split_whitespace().flat_map(unfolded).take(MOST_NAMES).collect();
    let numbers = words.iter().filter_map(|word| unnamed(word)).map(|(kind, n, _)| (kind, n));
    let numbers = Vec::from_iter(BTreeSet::from_iter(numbers));
    let ranked = |word: &String| match unnamed(word) {
        Some((kind, n, rest)) => {
            format!("{kind}{}{rest}", numbers.partition_point(|&k| k < (kind, n)))
        }
        None => word.clone(),
    };
    (words.len() < MOST_NAMES).then(|| words.iter().map(ranked).collect())
}

/// The names that one of [`name_ranges`]' words stands for.
fn unfolded(word: &str) -> Box<dyn Iterator<Item = String> + '_> {
    let range = || {
        let (before, rest) = word.split_once('{')?;
        let (numbers, after) = rest.split_once('}')?;
        let (first, last) = numbers.split_once("..")?;
        Some((before, first.parse::<u64>().ok()?..=last.parse().ok()?, after))
    };
    match range() {
        Some((before, numbers, after)) => {
            Box::new(numbers.map(move |n| format!("{before}{n}{after}")))
        }
        None => Box::new(std::iter::once(word.to_owned())),
    }
}

/// A word that holds an unnamed node's name, split around its number.
fn unnamed(word: &str) -> Option<(&str, u64, &str)> {
    let starts_name = |&(at, _): &(usize, &str)| !word[..at].ends_with(char::is_alphanumeric);
    let (at, kind) = UNNAMED.iter().find_map(|kind| word.match_indices(kind).find(starts_name))?;
    let (before, rest) = word.split_at(at + kind.len());
    let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((before, rest[..rest.len() - after.len()].parse().ok()?, after))
}

/// Indented lines of words, each after a newline.
fn wrapped(words: &[String]) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < LINE_WIDTH => *line += &format!(" {word}"),
            _ => lines.push(format!("    {word}")),
        }
    }
    lines.into_iter().map(|line| format!("\n{line}")).collect()
}

/// The names, with each run such as `tile7 tile8 tile9` folded to `tile{7..9}`. No two lists give
/// the same words.
pub(crate) fn name_ranges(names: &[Name]) -> Vec<String> {
    let follows = |a: &Name, b: &Name| match (numbered(a), numbered(b)) {
        (Some((before, n, after)), Some(next)) => next == (before, n + 1, after),
        _ => false,
    };
    let words = |run: &[Name]| match run.first().and_then(|name| numbered(name)) {
        Some((before, first, after)) if run.len() > 2 => {
            vec![format!("{before}{{{first}..{}}}{after}", first + run.len() as u64 - 1)]
        }
        _ => run.iter().map(|name| quoted(name)).collect(),
    };
    names.chunk_by(follows).flat_map(words).collect()
}

/// A plain name, split around its last number.
fn numbered(name: &str) -> Option<(&str, u64, &str)> {
    let end = name.rfind(|c: char| c.is_ascii_digit())? + 1;
    let start = name[..end].trim_end_matches(|c: char| c.is_ascii_digit()).len();
    let number: u32 = name[start..end].parse().ok()?;
    // Leading zeros stay with the text before the number.
    let start = end - number.to_string().len();
    is_plain(name).then(|| (&name[..start], u64::from(number), &name[end..]))
}

fn is_plain(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_graphic() && !matches!(c, '"' | '{' | '}');
    !name.is_empty() && name.chars().all(is_plain)
}

/// As it is, or else as a JSON string.
pub(super) fn quoted(name: &str) -> String {
    if is_plain(name) { name.to_owned() } else { serde_json::Value::from(name).to_string() }
}

pub(super) fn unquoted(word: &str) -> Option<String> {
    if is_plain(word) { Some(word.to_owned()) } else { serde_json::from_str(word).ok() }
}
