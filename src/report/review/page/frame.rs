//! One frame's part of the page.

use base64::{Engine, engine::general_purpose::STANDARD};
use maud::{Markup, html};
use serde_json::json;

use crate::{
    check::golden::line_changes,
    report::review::{
        exhibit::{Exhibit, Mark, Owners, Picture},
        terminal::{counted, printable},
        view::false_color,
    },
};

/// More lines of difference than anyone reads, and few enough to keep the page quick.
const MOST_LINES: usize = 2000;

pub(super) fn section(exhibit: &Exhibit) -> Markup {
    let pictures = [
        ("Expected", &exhibit.expected),
        ("Actual", &exhibit.actual),
        ("Difference", &exhibit.difference),
    ];
    html! {
        section.frame {
            @if !exhibit.frame.is_empty() { h2 { "Frame " code { (exhibit.frame) } } }
            @for note in &exhibit.notes { p.note { (note) } }
            @if exhibit.expected.is_some() || exhibit.actual.is_some() {
                div.pictures {
                    @for (label, picture) in pictures {
                        @if let Some(picture) = picture { (figure(label, picture)) }
                    }
                    @for (mark, mask) in &exhibit.marks { (overlay(*mark, mask)) }
                    @if let Some(owners) = &exhibit.owners { (owner_map(owners)) }
                    @if let Some(allowed) = &exhibit.allowed {
                        img hidden data-allowed alt="" src=(data_url(&allowed.color_png));
                    }
                }
            }
            @if let Some((expected, actual)) = &exhibit.calls { (call_changes(expected, actual)) }
        }
    }
}

fn figure(label: &str, picture: &Picture) -> Markup {
    html! {
        figure data-picture=(label.to_lowercase()) {
            figcaption { (label) }
            img src=(data_url(&picture.color_png)) alt=(label)
                width=(picture.size.width()) height=(picture.size.height());
            @if let Some(alpha) = &picture.alpha_png { img hidden src=(data_url(alpha)) alt=""; }
        }
    }
}

fn overlay(mark: Mark, mask: &Picture) -> Markup {
    let (kind, label) = match mark {
        Mark::Changed => ("changed", "Changed pixels"),
        Mark::Illegal => ("illegal", "Illegal pixels"),
        Mark::WeaklyChecked => ("weak", "Weakly checked"),
        Mark::Unchecked => ("unchecked", "Unchecked"),
    };
    html! { img hidden data-mark=(kind) alt=(label) src=(data_url(&mask.color_png)); }
}

fn owner_map(owners: &Owners) -> Markup {
    // The page spells out control characters last, in a way that JSON does not allow.
    let calls = (0..).zip(&owners.reasons).map(|(call, why)| (false_color(call), printable(why)));
    let named = owners.table.iter().map(|(name, instance, call)| (printable(name), instance, call));
    let (calls, named) = (Vec::from_iter(calls), Vec::from_iter(named));
    let table = json!({ "picture": owners.picture, "owners": named, "calls": calls });
    html! { img hidden data-owners=(table) alt="" src=(data_url(&owners.map.color_png)); }
}

fn call_changes(expected: &str, actual: &str) -> Markup {
    let lines = line_changes(expected, actual, 3);
    html! {
        h2 { "Draw calls" }
        @if lines.is_empty() { p.note { "The two lists are the same." } } @else {
            div.calls tabindex="0" {
                p.legend { span.removed { "− expected" } span.added { "+ actual" } }
                @for line in lines.iter().take(MOST_LINES) {
                    @match line.split_at_checked(1) {
                        Some(("-", text)) => del { (text) },
                        Some(("+", text)) => ins { (text) },
                        Some((" ", text)) => span { (text) },
                        _ => span.gap { "⋯" },
                    }
                }
                @if lines.len() > MOST_LINES {
                    span.gap { "and " (counted(lines.len() - MOST_LINES, "more line")) }
                }
            }
        }
    }
}

fn data_url(png: &[u8]) -> String {
    format!("data:image/png;base64,{}", STANDARD.encode(png))
}
