//! A review as one HTML file that needs no network and no other file.
//!
//! The markup holds everything, and reads well without scripts. The scripts only choose which
//! scene shows and turn each frame's pictures into a viewer.

mod frame;

use std::{cmp::Reverse, collections::BTreeMap};

use maud::{DOCTYPE, Markup, PreEscaped, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{
    outcome::{Outcome, Review, Standing},
    terminal::{counted, grouped, printable},
};

const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
const SCRIPTS: [&str; 5] = [
    include_str!("pictures.js"),
    include_str!("pane.js"),
    include_str!("readout.js"),
    include_str!("viewer.js"),
    include_str!("scenes.js"),
];
const KEYS: [(&[&str], &str); 9] = [
    (&["j", "k"], "scene"),
    (&["[", "]"], "frame"),
    (&["n", "p"], "fault"),
    (&["←↑↓→"], "pixel"),
    (&["⇧←"], "pan"),
    (&["+", "-", "0"], "zoom"),
    (&["1–4"], "view"),
    (&["m", "d"], "overlay"),
    (&["o"], "overview"),
];
/// How many causes head the overview.
const MOST_CAUSES: usize = 3;

impl Review {
    /// The page, with failures first, by kind.
    pub fn page(&self) -> String {
        let mut outcomes: Vec<&Outcome> = self.outcomes.iter().collect();
        outcomes.sort_by_key(|outcome| (outcome.standing, outcome.kind));
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    link rel="icon" href="data:,";
                    title { (self.title) ": " (self.totals()) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    (self.sidebar(&outcomes))
                    main {
                        (self.overview(&outcomes))
                        @for outcome in &outcomes { (scene(outcome)) }
                    }
                    script type="module" { (PreEscaped(SCRIPTS.concat())) }
                }
            }
        };
        printable(&page.into_string().replace("\r\n", "\n"))
    }

    fn sidebar(&self, outcomes: &[&Outcome]) -> Markup {
        html! {
            aside {
                a.run href="#overview" {
                    span.title { (self.title) (self.verdict()) }
                    span.bar aria-hidden="true" {
                        @for standing in Standing::ALL {
                            @if self.count(standing) > 0 {
                                i class=(class(standing)) style={ "flex:" (self.count(standing)) } {}
                            }
                        }
                    }
                    span.totals { (self.totals()) }
                }
                input #search type="search" placeholder="Filter by name or failure  ( / )"
                    aria-label="Filter scenes";
                nav aria-label="Scenes" {
                    @for group in outcomes.chunk_by(|a, b| (a.standing, a.kind) == (b.standing, b.kind)) {
                        section {
                            h3 { (heading(group[0])) }
                            @for outcome in group {
                                a class=(class(outcome.standing)) href={ "#" (anchor(outcome)) }
                                    title=(outcome.summary) { span { (path(&outcome.name)) } }
                            }
                        }
                    }
                }
                p.keys {
                    @for (keys, what) in KEYS { span { @for key in keys { kbd { (key) } } " " (what) } }
                }
            }
        }
    }

    fn verdict(&self) -> Markup {
        tag(if self.passed() { Standing::Passed } else { Standing::Failed })
    }

    fn overview(&self, outcomes: &[&Outcome]) -> Markup {
        let is_notable = |o: &&&Outcome| o.standing != Standing::Passed || !o.exhibits.is_empty();
        html! {
            article #overview tabindex="-1" {
                header { h1 { (self.title) } (self.verdict()) }
                (commonest_causes(outcomes))
                div.counts {
                    @for standing in Standing::ALL {
                        @if self.count(standing) > 0 {
                            p class=(class(standing)) {
                                b { (grouped(self.count(standing))) } " " (standing.after_count())
                            }
                        }
                    }
                }
                div.problems {
                    @for problem in self.errors.iter().chain(&self.problems) { p.problem { (problem) } }
                }
                div.cards { @for outcome in outcomes.iter().filter(is_notable) { (card(outcome)) } }
                (warnings(outcomes.iter().flat_map(|one| &one.warnings).chain(&self.warnings)))
                (commands(&self.commands))
                h2 { "This run" }
                dl {
                    @for (label, value) in &self.facts { dt { (label) } dd { (value) } }
                    dt { "refrast" } dd { (env!("CARGO_PKG_VERSION")) }
                }
            }
        }
    }
}

/// Each links to the first scene that it explains.
fn commonest_causes(outcomes: &[&Outcome]) -> Markup {
    let mut scenes = BTreeMap::<&str, Vec<&Outcome>>::new();
    for outcome in outcomes.iter().filter(|outcome| outcome.standing.fails_the_run()) {
        outcome.cause.iter().for_each(|cause| scenes.entry(cause).or_default().push(outcome));
    }
    let mut causes = Vec::from_iter(scenes);
    causes.sort_by_key(|(_, scenes)| Reverse(scenes.len()));
    html! {
        @for (cause, scenes) in causes.iter().take(MOST_CAUSES) {
            a.cause href={ "#" (anchor(scenes[0])) } {
                (cause) " " small { (counted(scenes.len(), "scene")) }
            }
        }
    }
}

/// A script fills in the picture, so that the file holds it once.
fn card(outcome: &Outcome) -> Markup {
    html! {
        a.card href={ "#" (anchor(outcome)) } {
            span.preview { (tag(outcome.standing)) }
            span.name { (path(&outcome.name)) }
            @if let Some(cause) = &outcome.cause { span.why { (cause) } }
            span.summary { (outcome.summary) }
        }
    }
}

fn scene(outcome: &Outcome) -> Markup {
    html! {
        article.scene id=(anchor(outcome)) tabindex="-1" data-kind=(heading(outcome)) {
            header { h1 { (path(&outcome.name)) } (tag(outcome.standing)) }
            @if let Some(cause) = &outcome.cause { p.cause { (cause) } }
            p.summary {
                @if outcome.summary.is_empty() { "The scene " (outcome.standing.after_count()) "." }
                (outcome.summary)
            }
            @for exhibit in &outcome.exhibits { (frame::section(exhibit)) }
            @if !outcome.details.is_empty() {
                h2 { "Details" }
                pre.details { (outcome.details.join("\n")) }
            }
            (warnings(outcome.warnings.iter()))
            (commands(&outcome.commands))
        }
    }
}

fn warnings<'a>(warnings: impl Iterator<Item = &'a String>) -> Markup {
    let mut warnings = warnings.peekable();
    html! {
        @if warnings.peek().is_some() {
            h2 { "Warnings" }
            div.problems { @for warning in warnings { p.warning { (warning) } } }
        }
    }
}

fn commands(commands: &[(&str, String)]) -> Markup {
    html! {
        @if !commands.is_empty() { h2 { "Commands" } }
        @for (purpose, line) in commands {
            p.command { span { (purpose) } code { (line) } button type="button" { "Copy" } }
        }
    }
}

/// By name, so that a link or a reload finds the same scene after another run.
fn anchor(outcome: &Outcome) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    format!("scene-{}", utf8_percent_encode(&outcome.name, ESCAPED))
}

fn heading(outcome: &Outcome) -> String {
    match outcome.kind {
        "" => outcome.standing.after_count().to_owned(),
        kind => format!("{}: {kind}", outcome.standing.after_count()),
    }
}

fn path(name: &str) -> Markup {
    let (folder, file) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
    html! { span.folder { (folder) } wbr; (file) }
}

fn tag(standing: Standing) -> Markup {
    html! { span class={ "tag " (class(standing)) } { (standing.tag()) } }
}

fn class(standing: Standing) -> String {
    standing.tag().to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cause_heads_the_page_the_card_and_the_scene() {
        let failure = |name, cause: &str| Outcome {
            cause: Some(cause.to_owned()),
            ..Outcome::new(name, Standing::Failed, "9 illegal pixels")
        };
        let outcomes =
            vec![failure("a", "it is <shifted>"), failure("b", "MSAA"), failure("c", "MSAA")];
        let page = Review { outcomes, ..Review::default() }.page();
        let parts = [
            r##"</header><a class="cause" href="#scene-b">MSAA <small>2 scenes"##,
            r#"<span class="why">it is &lt;shifted&gt;</span><span class="summary">"#,
            r#"</header><p class="cause">it is &lt;shifted&gt;</p><p class="summary">"#,
        ];
        parts.iter().for_each(|part| assert!(page.contains(part), "{part}"));
    }
}
