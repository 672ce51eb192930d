//! What a backend did with each scene, as a review.

mod account;
mod totals;
mod words;

pub(crate) use account::Account;
pub(crate) use totals::Totals;
pub(crate) use words::symptom;

use super::review::{Outcome, Review, Standing};
use crate::check::backend::{Examiner, Input};

pub(crate) fn review(examiner: &Examiner, results: Vec<(Outcome, Totals)>) -> Review {
    let mut review = Review::default();
    let mut totals = Totals::default();
    for (outcome, checked) in results {
        review.outcomes.push(outcome);
        totals += checked;
    }
    let input = match examiner.hello().input {
        Input::DrawList => "draw lists",
        Input::Scene => "scenes",
    };
    review.facts = vec![
        ("Backend", format!("{}, given {input}", examiner.hello().name)),
        ("Profile", examiner.engine.to_string()),
    ];
    review.facts.extend(totals.facts());
    // With more shards than scenes, some have nothing to do and nothing to skip.
    let scenes = review.outcomes.len();
    if scenes > 0 && review.count(Standing::Skipped) == scenes {
        review.problems.push("nothing was checked: every scene was skipped".to_owned());
    } else if scenes > 0 && review.passed() {
        review.problems.extend(totals.why_no_pass());
    }
    let first_failure = review.outcomes.iter().find(|outcome| outcome.standing == Standing::Failed);
    review.commands = first_failure.map(|outcome| outcome.commands.clone()).unwrap_or_default();
    review
}

/// The review's facts, for the terminal.
pub(crate) fn preface(review: &Review) -> String {
    let lines = review.facts.iter().map(|(label, value)| format!("{label}: {value}"));
    lines.collect::<Vec<_>>().join("\n")
}
