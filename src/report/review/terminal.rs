//! A review as lines of text.

use std::fmt;

use super::outcome::{Outcome, Review, Standing};
pub(crate) use crate::check::words::{counted, grouped, printable};

/// A tag, the name and the summary, with the cause and the details indented below.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<5} {}", self.standing.tag(), self.name)?;
        if !self.summary.is_empty() {
            write!(f, ": {}", self.summary)?;
        }
        let mut lines = self.cause.iter().chain(&self.details).flat_map(|detail| detail.lines());
        lines.try_for_each(|line| write!(f, "\n      {line}"))
    }
}

/// Every scene that did not simply pass, then the run's own problems and the totals.
impl fmt::Display for Review {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for outcome in &self.outcomes {
            if outcome.standing != Standing::Passed || !outcome.summary.is_empty() {
                writeln!(f, "{outcome}")?;
            }
        }
        for problem in &self.problems {
            writeln!(f, "{:<5} {problem}", Standing::Failed.tag())?;
        }
        f.write_str(&self.totals())?;
        self.commands.iter().try_for_each(|(purpose, line)| write!(f, "\n{purpose}: {line}"))
    }
}

impl Review {
    /// Such as "12 scenes: 2 failed, 10 passed".
    pub(super) fn totals(&self) -> String {
        let counts = Standing::ALL.map(|standing| (self.count(standing), standing.after_count()));
        let counts = counts.into_iter().filter(|&(count, _)| count > 0);
        let counts: Vec<_> = counts.map(|(n, words)| format!("{} {words}", grouped(n))).collect();
        let mut totals = counted(self.outcomes.len(), "scene");
        if !counts.is_empty() {
            totals += &format!(": {}", counts.join(", "));
        }
        let problems = self.problems.len() + self.errors.len();
        if problems > 0 {
            totals += &format!("; {}", counted(problems, "other problem"));
        }
        totals
    }
}
