//! The flags that `test` and `bless` share, so that one can repeat the other's.

use std::path::{Path, PathBuf};

use super::{
    batch::SelectFlags,
    common::command_line,
    flags::{RasterFlags, SceneFlags, argument},
};
use crate::check::golden::{Case, Corpus, Gate};

const CORPUS: &str = "corpus";
const SNAPSHOTS: &str = "snapshots";

#[derive(clap::Args)]
pub(super) struct GateFlags {
    /// The folder of scenes, or one scene
    #[arg(default_value = CORPUS)]
    pub corpus: PathBuf,
    /// The folder of goldens, which mirrors the corpus [default: snapshots]
    #[arg(long, value_name = "DIR")]
    snapshots: Option<PathBuf>,
    #[command(flatten)]
    pub select: SelectFlags,
    #[command(flatten)]
    pub scene: SceneFlags,
    #[command(flatten)]
    pub raster: RasterFlags,
}

impl GateFlags {
    /// By default, a part of `corpus` has its goldens in the same part of `snapshots`.
    pub fn snapshots(&self) -> PathBuf {
        self.snapshots.clone().unwrap_or_else(|| {
            let folder =
                self.corpus.parent().filter(|_| self.corpus.is_file()).unwrap_or(&self.corpus);
            let part = part_of_corpus(folder).unwrap_or_default();
            Path::new(SNAPSHOTS).iter().chain(&part).collect()
        })
    }

    pub fn gate(&self, corpus: &Corpus) -> Gate {
        let raster = self.raster.for_one_of(corpus.cases().len());
        Gate::new(self.snapshots())
            .with_options(self.scene.load_options(), self.scene.plan_options())
            .with_renderer(move |document| raster.renderer(document))
    }

    /// A line that runs `command` on the same goldens, drawn in the same way.
    fn line(&self, command: &str, more: impl IntoIterator<Item = String>) -> String {
        let mut words = vec![command.to_owned()];
        if self.corpus != Path::new(CORPUS) {
            let path = self.corpus.display().to_string();
            words.push(if path.starts_with('-') { format!("./{path}") } else { path });
        }
        words.extend(argument("snapshots", self.snapshots.as_deref().map(Path::display)));
        words.extend(self.scene.arguments().into_iter().chain(self.raster.arguments()).chain(more));
        command_line(words)
    }

    /// The same for one scene.
    pub fn line_for_case(&self, command: &str, case: &Case, flag: Option<&str>) -> String {
        let rest = [argument("filter", Some(case.pattern())), flag.map(String::from)];
        self.line(command, rest.into_iter().flatten())
    }

    /// The same for the scenes that this run took.
    pub fn line_for_selection(&self, command: &str, flag: Option<&str>) -> String {
        let filters = self.select.filter.iter().map(|pattern| argument("filter", Some(pattern)));
        let rest = [argument("shard", self.select.shard), flag.map(String::from)];
        self.line(command, filters.chain(rest).flatten())
    }
}

/// The path to `folder` from `corpus`, however it is spelt. The plain spelling comes first, since a
/// part may be a link to somewhere else.
fn part_of_corpus(folder: &Path) -> Option<PathBuf> {
    let spelt = folder.strip_prefix(".").unwrap_or(folder).strip_prefix(CORPUS).ok();
    if let Some(part) = spelt.filter(|part| part.iter().all(|name| name != "..")) {
        return Some(part.to_owned());
    }
    let (folder, corpus) = (folder.canonicalize().ok()?, Path::new(CORPUS).canonicalize().ok()?);
    folder.strip_prefix(corpus).ok().map(Path::to_owned)
}
