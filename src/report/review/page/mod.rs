//! A review as one HTML file that needs no network and no other file.
//!
//! The markup holds everything, and reads well without scripts. The scripts only choose which
//! scene shows and turn each frame's pictures into a viewer.

mod frame;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{
    outcome::{Outcome, Review, Standing},
    terminal::{grouped, printable},
};

const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
const SCRIPTS: [&str; 4] = [
    include_str!("pictures.js"),
    include_str!("pane.js"),
    include_str!("viewer.js"),
    include_str!("scenes.js"),
];

impl Review {
    /// The page, with failures first.
    pub fn page(&self) -> String {
        let mut outcomes: Vec<&Outcome> = self.outcomes.iter().collect();
        outcomes.sort_by_key(|outcome| outcome.standing);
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
                        @for (index, outcome) in outcomes.iter().enumerate() {
                            (scene(index, outcome))
                        }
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
                input #search type="search" placeholder="Filter scenes" aria-label="Filter scenes";
                nav {
                    @for (index, outcome) in outcomes.iter().enumerate() {
                        a class=(class(outcome.standing)) href={ "#scene-" (index) }
                            title=(outcome.standing.after_count()) { span { (path(&outcome.name)) } }
                    }
                }
                p.keys {
                    span { kbd { "j" } kbd { "k" } " scene" }
                    span { kbd { "1" } "–" kbd { "4" } " view" }
                    span { kbd { "+" } kbd { "-" } kbd { "0" } " zoom" }
                }
            }
        }
    }

    fn verdict(&self) -> Markup {
        tag(if self.passed() { Standing::Passed } else { Standing::Failed })
    }

    fn overview(&self, outcomes: &[&Outcome]) -> Markup {
        let notable = outcomes.iter().enumerate();
        let notable =
            notable.filter(|(_, o)| o.standing != Standing::Passed || !o.exhibits.is_empty());
        html! {
            article #overview {
                header { h1 { (self.title) } (self.verdict()) }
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
                div.cards { @for (index, outcome) in notable { (card(index, outcome)) } }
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

/// A script fills in the picture, so that the file holds it once.
fn card(index: usize, outcome: &Outcome) -> Markup {
    html! {
        a.card href={ "#scene-" (index) } {
            span.preview { (tag(outcome.standing)) }
            span.name { (path(&outcome.name)) }
            span.summary { (outcome.summary) }
        }
    }
}

fn scene(index: usize, outcome: &Outcome) -> Markup {
    html! {
        article.scene id={ "scene-" (index) } {
            header { h1 { (path(&outcome.name)) } (tag(outcome.standing)) }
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
