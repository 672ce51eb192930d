//! Measures the oracle in both directions, and prints the tables of `docs/oracle.md`.

mod causes;
mod drivers;
mod faults;
#[path = "../../tests/oracle/generated.rs"]
mod generated;
#[path = "../../tests/oracle/gpu/mod.rs"]
mod gpu;
#[path = "../../tests/random/mod.rs"]
mod random;
mod rivals;
#[path = "../../tests/oracle/variants.rs"]
mod variants;

use std::{error::Error, path::PathBuf, process::ExitCode};

use clap::Parser;
use rayon::prelude::*;
use refrast::{
    check::{
        golden::{Corpus, Shard},
        oracle::Rules,
    },
    draw,
};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// Exits with 1 if a legal image is rejected, or under 99% of the visible faults are caught.
#[derive(Parser)]
enum Study {
    Drivers(drivers::Args),
    /// Judge randomised legal rasterizers on generated scenes
    Variants {
        #[arg(default_value_t = 5_000)]
        scenes: u64,
    },
    /// Inject every fault into every scene of a corpus, and compare with other ways to catch them
    Faults {
        #[arg(default_value = "corpus")]
        corpus: PathBuf,
        /// Take one part of the corpus, for a quicker look
        #[arg(long, value_name = "I/N", default_value = "1/1")]
        shard: Shard,
        /// gl, vulkan or d3d11
        #[arg(long, default_value_t)]
        profile: Rules,
    },
    /// Inject the same faults, and see how often the right cause is given. Exits with 1 under 80%
    Causes {
        #[arg(default_value = "corpus")]
        corpus: PathBuf,
        /// Take one part of the corpus, for a quicker look
        #[arg(long, value_name = "I/N", default_value = "1/1")]
        shard: Shard,
    },
}

fn main() -> Result<ExitCode> {
    let holds = match Study::parse() {
        Study::Drivers(args) => drivers::run(&args)?,
        Study::Variants { scenes } => {
            let rejected: Vec<_> = (0..scenes)
                .into_par_iter()
                .filter_map(|seed| variants::check(seed).err())
                .collect();
            rejected.iter().for_each(|evidence| println!("{evidence}"));
            println!("{} of {scenes} scenes had a legal image rejected", rejected.len());
            rejected.is_empty()
        }
        Study::Causes { corpus, shard } => {
            causes::run(&Corpus::discover(corpus)?.shard(shard), Rules::Gl)?
        }
        Study::Faults { corpus, shard, profile } => {
            faults::run(&Corpus::discover(corpus)?.shard(shard), profile)?
        }
    };
    Ok(if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn percent(part: u64, whole: u64) -> String {
    format!("{:.2}%", 100.0 * part as f64 / whole.max(1) as f64)
}
