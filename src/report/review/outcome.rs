//! What a check found, in terms that suit any check.

use std::time::Duration;

use super::exhibit::Exhibit;

/// One run of a check.
#[derive(Debug, Default)]
pub(crate) struct Review {
    /// The command, such as `refrast test`.
    pub title: String,
    /// What the run was made with, as labels and values: the corpus, the backend, the profile.
    pub facts: Vec<(&'static str, String)>,
    /// One for each scene, in corpus order.
    pub outcomes: Vec<Outcome>,
    /// Failures that belong to no scene: an orphaned golden, a run that checked nothing.
    pub problems: Vec<String>,
    /// What ended the run early, or kept it from writing its results.
    pub errors: Vec<String>,
    /// Those that no outcome holds.
    pub warnings: Vec<String>,
    /// Commands that act on the whole run, each after its purpose.
    pub commands: Vec<(&'static str, String)>,
}

/// How a scene came out. The order is that of the report: worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    /// The scene could not be checked, because it is bad input.
    Error,
    /// The check failed.
    Failed,
    /// The check failed, as it is listed to. The run still passes.
    KnownFailure,
    /// The scene was not checked.
    Skipped,
    /// The check passed.
    Passed,
}

/// What a check found in one scene.
#[derive(Debug)]
pub(crate) struct Outcome {
    /// The scene's path in the corpus.
    pub name: String,
    pub standing: Standing,
    /// What sort of failure it is, in a few words such as "illegal pixels". The page groups by it.
    pub kind: &'static str,
    /// What most likely went wrong, where that is known. Everything shows it first.
    pub cause: Option<String>,
    /// One line that says what was found. It may be empty for a pass.
    pub summary: String,
    /// Further lines, shown under the summary in a fixed-width font.
    pub details: Vec<String>,
    /// What may not show as the scene's author meant. The terminal has had these already.
    pub warnings: Vec<String>,
    /// The frames that are worth a look. Only the page shows them.
    pub exhibits: Vec<Exhibit>,
    /// Shell commands, each after its purpose, such as "Reproduce".
    pub commands: Vec<(&'static str, String)>,
    /// Only JUnit shows it.
    pub duration: Duration,
}

impl Outcome {
    pub fn new(name: impl Into<String>, standing: Standing, summary: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            standing,
            kind: "",
            cause: None,
            summary: summary.into(),
            details: Vec::new(),
            warnings: Vec::new(),
            exhibits: Vec::new(),
            commands: Vec::new(),
            duration: Duration::ZERO,
        }
    }
}

impl Standing {
    pub const ALL: [Self; 5] =
        [Self::Error, Self::Failed, Self::KnownFailure, Self::Skipped, Self::Passed];

    pub fn fails_the_run(self) -> bool {
        self <= Self::Failed
    }

    /// The word in front of a scene's name.
    pub fn tag(self) -> &'static str {
        match self {
            Self::Error => "ERROR",
            Self::Failed => "FAIL",
            Self::KnownFailure => "KNOWN",
            Self::Skipped => "SKIP",
            Self::Passed => "PASS",
        }
    }

    /// The words after a count of scenes.
    pub fn after_count(self) -> &'static str {
        match self {
            Self::Error => "could not be checked",
            Self::Failed => "failed",
            Self::KnownFailure => "failed as known",
            Self::Skipped => "skipped",
            Self::Passed => "passed",
        }
    }
}

impl Review {
    pub fn count(&self, standing: Standing) -> usize {
        self.outcomes.iter().filter(|outcome| outcome.standing == standing).count()
    }

    pub fn passed(&self) -> bool {
        self.problems.is_empty()
            && self.errors.is_empty()
            && !self.outcomes.iter().any(|o| o.standing.fails_the_run())
    }
}
