//! What the commands that work through a corpus share: selection, progress and reports.

mod reports;

use std::{num::NonZeroUsize, path::Path};

use indicatif::{ProgressBar, ProgressStyle};
use rayon::iter::{IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator};
pub(super) use reports::{ReportFlags, exit_on_usage};

use super::common::{Failure, guard};
use crate::{
    check::golden::{Case, Corpus, Shard},
    raster::Renderer,
};

/// Which of a corpus's scenes to take.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Choosing scenes")]
pub(super) struct SelectFlags {
    /// Only scenes whose path in the corpus contains PATTERN (* is any text, \* a star, ^ the
    /// start, $ the end); may be repeated
    #[arg(long, short, value_name = "PATTERN")]
    pub filter: Vec<String>,
    /// Only share I of N, counted from 1
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
}

impl SelectFlags {
    /// Every scene that is found counts as read, whether or not it is taken.
    pub fn corpus(&self, root: &Path) -> Result<Corpus, Failure> {
        let whole = Corpus::discover(root)?;
        whole.cases().iter().for_each(|case| guard().protect(case.path()));
        let filtered = self.filter.iter().fold(whole, Corpus::filter);
        Ok(self.shard.into_iter().fold(filtered, Corpus::shard))
    }
}

/// A bar on standard error, if that is a terminal. Wrap any printing in its `suspend`.
pub(super) fn progress_bar(length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}");
    ProgressBar::new(length as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(indicatif::ProgressFinish::AndClear)
}

/// Does `work` for each scene, on `threads` threads and under a progress bar. Results keep the
/// scenes' order.
pub(super) fn for_each_case<T: Send>(
    cases: &[&Case],
    threads: Option<NonZeroUsize>,
    work: impl Fn(&Case) -> T + Sync,
) -> Result<Vec<T>, Failure> {
    let bar = progress_bar(cases.len());
    let threads = threads.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads.min(cases.len()).clamp(1, Renderer::MAX_THREADS));
    let one = |case: &&Case| {
        bar.set_message(case.name().escape_debug().to_string());
        let result = work(case);
        bar.inc(1);
        result
    };
    Ok(pool.build()?.install(|| cases.par_iter().with_max_len(1).map(one).collect()))
}
