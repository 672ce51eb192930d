//! The golden gate: every frame of every scene must give the pixels and the draw calls that were
//! blessed.
//!
//! This is the code behind `refrast test` and `refrast bless`, so a crate can gate a corpus from
//! its own `cargo test`:
//!
//! ```
//! use refrast::check::golden::{Corpus, Gate};
//!
//! # let home = tempfile::tempdir()?;
//! # let (scenes, snapshots) = (home.path().join("corpus"), home.path().join("snapshots"));
//! # std::fs::create_dir(&scenes)?;
//! # std::fs::write(scenes.join("empty.json"), r#"{"version": 1}"#)?;
//! let (corpus, gate) = (Corpus::discover(scenes)?, Gate::new(snapshots));
//! assert!(gate.test(&corpus).is_err(), "nothing is blessed yet");
//! gate.bless(&corpus)?;
//! assert_eq!(gate.test(&corpus)?, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! For a scene that is built in Rust, there is [`assert_scene`].

mod bless;
mod built;
mod calls;
mod corpus;
mod difference;
mod gate;
mod mismatch;
mod orphans;
mod record;
mod run;
mod store;

pub use built::assert_scene;
pub use corpus::{Case, Corpus, CorpusError, Shard, ShardError};
pub use gate::{Gate, GateError};
#[cfg(feature = "cli")]
pub(crate) use {
    bless::Accept,
    calls::name_ranges,
    difference::{PixelDifference, difference_image, line_changes},
    mismatch::{Fault, Mismatch},
    run::{Checked, FrameEvidence, Run},
    store::frame_stems,
};
