//! `refrast conform`.

use std::path::{Path, PathBuf};

use super::{
    batch::{ReportFlags, SelectFlags, for_each_case},
    common::{Failure, Status, print, reading},
    examine::{BackendFlags, Examination},
    flags::{RasterFlags, SceneFlags},
};
use crate::{
    check::{backend::KnownFailures, golden::Corpus},
    report::{
        conformance,
        review::{Review, Standing},
    },
};

/// Run another backend over a corpus, and check its pixels, draw calls and picks
#[derive(clap::Args)]
#[command(mut_arg("backend", |backend| backend.required(true)))]
#[command(after_help = "Examples:
  refrast conform --backend 'python3 examples/opengl/backend.py' --report out/report
  refrast conform corpus --backend ./my-backend --known-failures known.txt --shard 1/4")]
pub(super) struct Args {
    /// A folder of scenes, or one scene
    #[arg(default_value = "corpus")]
    corpus: PathBuf,
    /// Scenes that are expected to fail, one path in the corpus on each line
    #[arg(long, value_name = "FILE")]
    known_failures: Option<PathBuf>,
    #[command(flatten)]
    backend: BackendFlags,
    #[command(flatten)]
    select: SelectFlags,
    #[command(flatten)]
    reports: ReportFlags,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    raster: RasterFlags,
}

pub(super) fn run(args: Args) -> Result<Status, Failure> {
    args.reports.run("refrast conform", || review(&args))
}

fn review(args: &Args) -> Result<Review, Failure> {
    let corpus = args.select.corpus(&args.corpus)?;
    let known = args
        .known_failures
        .as_deref()
        .map(|file| KnownFailures::read(file, &reading()))
        .transpose()?;
    let mut run = Examination::start(&args.backend, &args.scene, &args.raster)?;
    run.known = known.unwrap_or_default();
    run.wants_exhibits = args.reports.wants_exhibits();

    let results = for_each_case(&corpus.cases(), args.raster.threads, |case| {
        let (mut outcome, totals) = run.scene(case.name(), case.path());
        if matches!(outcome.standing, Standing::Failed | Standing::KnownFailure) {
            outcome.commands = run.commands(case.path());
        }
        (outcome, totals)
    })?;
    let mut review = run.review(results);
    review.facts.push(("Corpus", args.corpus.display().to_string()));
    review.problems.extend(corpus.why_empty());
    if let Some(file) = args.known_failures.as_deref().filter(|_| args.corpus.is_dir()) {
        review.problems.extend(stale_entries(&run.known, file, &args.corpus)?);
    }
    drop(run);
    print(conformance::preface(&review))?;
    Ok(review)
}

/// An entry that names no scene would excuse whatever took that name later.
fn stale_entries(known: &KnownFailures, file: &Path, root: &Path) -> Result<Vec<String>, Failure> {
    let everything = Corpus::discover(root)?;
    let cases = everything.cases();
    let stale = known.entries().filter(|(name, _)| cases.iter().all(|case| case.name() != *name));
    let (file, root) = (file.display(), root.display());
    Ok(stale
        .map(|(name, line)| format!("{file}:{line}: there is no scene {name:?} in {root}"))
        .collect())
}
