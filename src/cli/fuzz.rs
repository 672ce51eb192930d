//! `refrast fuzz`.

use std::{fs, num::NonZeroU32, path::PathBuf};

use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::{
    batch::{ReportFlags, progress_bar},
    common::{Failure, Status, guard, print},
    examine::{BackendFlags, Examination},
    flags::{RasterFlags, SceneFlags},
};
use crate::{
    check::{backend::Scratch, generate},
    format::{json_text, output::Claim},
    report::{
        conformance,
        review::{Review, counted},
    },
};

/// Make seeded random scenes and put them to a backend, keeping those that it fails
#[derive(clap::Args)]
#[command(after_help = "Examples:
  refrast fuzz --backend ./my-backend --count 500
  refrast fuzz --backend ./my-backend --seed 41 --count 1 --report out/report
  refrast fuzz --count 20 -o random     (with no backend, it just writes the scenes)")]
pub(super) struct Args {
    /// The first scene's seed; the next has the next seed
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    /// How many scenes to make
    #[arg(long, value_name = "N", default_value = "100")]
    count: NonZeroU32,
    /// The folder for the scenes, each as seed-N.json
    #[arg(long, short, value_name = "DIR", default_value = "out/fuzz")]
    output: PathBuf,
    /// Keep the scenes that pass too
    #[arg(long)]
    keep: bool,
    #[command(flatten)]
    backend: BackendFlags,
    #[command(flatten)]
    reports: ReportFlags,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    raster: RasterFlags,
}

pub(super) fn run(args: Args) -> Result<Status, Failure> {
    if args.backend.backend.is_some()
        || args.reports.report.is_some()
        || args.reports.junit.is_some()
    {
        return args.reports.run("refrast fuzz", || review(&args));
    }
    args.check_output()?;
    for seed in args.seeds() {
        let text = json_text::readable(&generate::scene(seed, |_| true));
        guard().write_now(args.output.join(file_name(seed)), text, Claim::Own)?;
    }
    print(format_args!("Wrote {} to {}", counted(args.count, "scene"), args.output.display()))?;
    Ok(Status::Success)
}

fn review(args: &Args) -> Result<Review, Failure> {
    if args.backend.backend.is_none() {
        return Err(Failure::new("without --backend there is nothing to report"));
    }
    args.check_output()?;
    let mut run = Examination::start(&args.backend, &args.scene, &args.raster)?;
    run.wants_exhibits = args.reports.wants_exhibits();
    run.warns = false;
    let (scratch, bar) = (Scratch::new()?, progress_bar(args.count.get() as usize));
    let one = |index| {
        let seed = args.seed_at(index);
        let (name, text) =
            (file_name(seed), json_text::readable(&generate::scene(seed, |f| run.has(f))));
        let (tried, kept) = (scratch.path().join(&name), args.output.join(&name));
        fs::write(&tried, &text)?;
        let (mut outcome, totals) = run.scene(&name, &tried);
        fs::remove_file(&tried)?;
        let fails = outcome.standing.fails_the_run();
        if fails {
            outcome.commands = run.commands(&kept);
        }
        guard().commit(vec![match fails || args.keep {
            true => guard().write(&kept, text, Claim::Own)?,
            false => guard().remove(&kept, Claim::Own),
        }])?;
        bar.inc(1);
        Ok((outcome, totals))
    };
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(args.raster.threads.map_or(0, usize::from));
    let results: Result<_, Failure> =
        pool.build()?.install(|| (0..args.count.get()).into_par_iter().map(one).collect());
    bar.finish_and_clear();
    let mut review = run.review(results?);
    review
        .facts
        .push(("Seeds", format!("{} to {}", args.seed, args.seed_at(args.count.get() - 1))));
    drop(run);
    print(conformance::preface(&review))?;
    Ok(review)
}

fn file_name(seed: u64) -> String {
    format!("seed-{seed}.json")
}

impl Args {
    fn seed_at(&self, index: u32) -> u64 {
        self.seed.wrapping_add(index.into())
    }

    fn seeds(&self) -> impl Iterator<Item = u64> {
        (0..self.count.get()).map(|index| self.seed_at(index))
    }

    /// Refuses at the start, since a failure that could not be kept would be lost.
    fn check_output(&self) -> Result<(), Failure> {
        for seed in self.seeds() {
            let path = self.output.join(file_name(seed));
            if !fs::read_to_string(&path).is_ok_and(|text| generate::is_scene(&text, seed)) {
                guard().check(&path, Claim::Derived)?;
            }
        }
        Ok(())
    }
}
