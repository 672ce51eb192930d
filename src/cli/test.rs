//! `refrast test`.

use std::{
    path::{Path, PathBuf},
    time::Instant,
};

use super::{
    batch::{ReportFlags, for_each_case},
    common::{Failure, Status, guard, warn},
    gate::GateFlags,
};
use crate::{
    check::golden::{Case, Checked, Gate, Run},
    report::review::{GoldenExhibits, Outcome, Review, Standing},
};

/// Compare every scene's pixels and draw calls with its goldens
#[derive(clap::Args)]
#[command(after_help = "Examples:
  refrast test
  refrast test --filter sprites/ --report out/report
  refrast test --shard 2/4 --junit out/junit.xml
  refrast test --simd scalar")]
pub(super) struct Args {
    /// Where to leave actual and difference pictures [default: with the report, or out/failures]
    #[arg(long, value_name = "DIR")]
    failures: Option<PathBuf>,
    #[command(flatten)]
    goldens: GateFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

pub(super) fn run(args: Args) -> Result<Status, Failure> {
    args.reports.run("refrast test", || args.review())
}

impl Args {
    fn review(&self) -> Result<Review, Failure> {
        let Self { goldens, reports, .. } = self;
        let corpus = goldens.select.corpus(&goldens.corpus)?;
        let failures = self.failures.as_deref().or(reports.report.as_deref());
        let gate =
            goldens.gate(&corpus).with_failures(failures.unwrap_or(Path::new("out/failures")));
        let run = gate.run(&corpus, guard().clone())?;
        let results =
            for_each_case(&corpus.cases(), goldens.raster.threads, |case| self.test(&run, case))?;
        let (outcomes, mut checked): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        outcomes.iter().flat_map(|outcome| &outcome.warnings).for_each(warn);

        let orphans = run.orphans(&corpus, checked.iter().map(Option::as_ref))?;
        let mut review = Review { outcomes, ..Review::default() };
        review.errors.extend(run.commit(checked.iter_mut().flatten()).err().map(|e| e.to_string()));
        review.problems.extend(corpus.why_empty());
        review.problems.extend(orphans.iter().map(|orphan| Gate::orphaned(orphan)));
        review.facts = vec![
            ("Command", goldens.line_for_selection("test", None)),
            ("Corpus", goldens.corpus.display().to_string()),
            ("Goldens", goldens.snapshots().display().to_string()),
        ];
        let any = |holds: fn(&Checked) -> bool| checked.iter().flatten().any(holds);
        let bless = |flag| goldens.line_for_selection("bless", flag);
        if any(Checked::lacks_lfs_files) {
            review.commands.push(("Fetch the goldens", "git lfs pull".to_owned()));
        } else if corpus.why_empty().is_none() {
            // Accepting everything would hide a regression among the changes of the rules.
            if any(Checked::predates_the_rules) {
                review.commands.push(("Upgrade", bless(Some("--upgrade"))));
            } else if review.count(Standing::Failed) > 0 {
                review.commands.push(("Accept all", bless(None)));
            }
            if !orphans.is_empty() {
                review.commands.push(("Accept and prune", bless(Some("--prune"))));
            }
        }
        Ok(review)
    }

    fn test(&self, run: &Run, case: &Case) -> (Outcome, Option<Checked>) {
        let started = Instant::now();
        let mut exhibits = GoldenExhibits::default();
        let result = run.test_case(case, &mut |frame| {
            if self.reports.wants_exhibits() {
                exhibits.add(frame);
            }
        });
        let line = |command, flag| self.goldens.line_for_case(command, case, flag);
        let mut outcome = match &result {
            Ok(checked) => exhibits.outcome(case.name(), checked),
            Err(error) => Outcome::new(case.name(), Standing::Error, error.to_string()),
        };
        if outcome.standing.fails_the_run() {
            outcome.commands.push(("Reproduce", line("test", None)));
        }
        let is_acceptable = |one: &&Checked| !one.mismatches.is_empty() && !one.lacks_lfs_files();
        if let Some(checked) = result.as_ref().ok().filter(is_acceptable) {
            let upgrade = self.goldens.line_for_selection("bless", Some("--upgrade"));
            outcome.details.extend(checked.note_on_rules(&upgrade));
            outcome.details.extend(checked.notes.iter().map(|note| format!("note: {note}")));
            // A renamed frame leaves its old picture behind, and the filter spares all others.
            outcome.commands.push(("Accept", line("bless", Some("--prune"))));
        }
        outcome.duration = started.elapsed();
        (outcome, result.ok())
    }
}
