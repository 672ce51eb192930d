//! A folder of goldens, and what can be done with it.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use super::{
    bless::Accept,
    corpus::{Case, Corpus},
    mismatch::Mismatch,
    run::{Checked, Run},
};
use crate::{
    format::{
        input::LoadOptions,
        output::{Guard, real_path},
        scene_file::Document,
    },
    plan,
    raster::Renderer,
};

/// A folder of goldens, and how the scenes that are held against it are drawn.
pub struct Gate {
    pub(super) snapshots: PathBuf,
    pub(super) failures: Option<PathBuf>,
    pub(super) load: LoadOptions,
    pub(super) plan: plan::Options,
    pub(super) renderer: Box<dyn Fn(&Document) -> Renderer + Send + Sync>,
}

/// Why a corpus did not pass, or was not blessed, in lines for a person. `Debug` gives the same
/// lines, so that they are readable when a test fails.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct GateError(String);

impl Gate {
    /// A gate whose goldens lie under `snapshots`, and which draws each scene as its file asks.
    pub fn new(snapshots: impl Into<PathBuf>) -> Self {
        Self {
            snapshots: snapshots.into(),
            failures: None,
            load: LoadOptions::default(),
            plan: plan::Options::default(),
            renderer: Box::new(|document| Renderer::new(document.rasterizer()).with_threads(1)),
        }
    }

    /// Makes [`test`](Self::test) leave the actual and difference pictures of each failure under
    /// `folder`.
    #[must_use]
    pub fn with_failures(self, folder: impl Into<PathBuf>) -> Self {
        Self { failures: Some(folder.into()), ..self }
    }

    /// Sets how scenes are loaded and planned.
    #[must_use]
    pub fn with_options(self, load: LoadOptions, plan: plan::Options) -> Self {
        Self { load, plan, ..self }
    }

    /// Sets what draws each scene.
    #[must_use]
    pub fn with_renderer(
        self,
        renderer: impl Fn(&Document) -> Renderer + Send + Sync + 'static,
    ) -> Self {
        Self { renderer: Box::new(renderer), ..self }
    }

    /// Holds the selected scenes against their goldens, in parallel, and gives how many passed.
    ///
    /// It fails on any difference, on a scene that cannot be drawn, on a missing or an orphaned
    /// golden, and on an empty corpus. It never writes a golden.
    pub fn test(&self, corpus: &Corpus) -> Result<usize, GateError> {
        let run = self.run(corpus, Guard::default())?;
        let mut results = each(corpus, |case| run.test_case(case, &mut |_| {}))?;
        let mut lines = Vec::new();
        for result in &results {
            match result {
                Ok(checked) => {
                    lines.extend(checked.mismatches.iter().map(Mismatch::to_string));
                    lines.extend(checked.note_on_rules("refrast bless --upgrade"));
                }
                Err(error) => lines.push(error.to_string()),
            }
        }
        let orphans = run.orphans(corpus, results.iter().map(|result| result.as_ref().ok()))?;
        lines.extend(orphans.iter().map(|orphan| Self::orphaned(orphan)));
        lines.extend(run.commit(results.iter_mut().flatten()).err().map(|error| error.0));
        if lines.is_empty() { Ok(results.len()) } else { Err(GateError(lines.join("\n"))) }
    }

    /// Writes the selected scenes' goldens that are missing or differ, and gives their paths. It
    /// removes nothing.
    pub fn bless(&self, corpus: &Corpus) -> Result<Vec<PathBuf>, GateError> {
        self.write(corpus, Accept::Any)
    }

    /// As [`bless`](Self::bless), but only for goldens of older rules whose draw calls are the same
    /// and whose pictures the oracle accepts as renderings of today's scene.
    ///
    /// Having written those, it fails if other scenes differ, and gives the likely reasons.
    pub fn upgrade(&self, corpus: &Corpus) -> Result<Vec<PathBuf>, GateError> {
        self.write(corpus, Accept::Upgrades)
    }

    fn write(&self, corpus: &Corpus, accept: Accept) -> Result<Vec<PathBuf>, GateError> {
        let run = self.run(corpus, Guard::default())?;
        let mut results = each(corpus, |case| run.bless_case(case, accept))?;
        let changes = results.iter().flatten().flat_map(|checked| &checked.changes);
        let written = changes.map(|change| change.path().to_owned()).collect();
        run.commit(results.iter_mut().flatten())?;
        let line = |(case, result): (&Case, Result<Checked, GateError>)| match result {
            Ok(checked) => checked.objection.map(|cause| format!("{}: {cause}", case.name())),
            Err(error) => Some(error.0),
        };
        let lines: Vec<_> = corpus.cases().into_iter().zip(results).filter_map(line).collect();
        if lines.is_empty() { Ok(written) } else { Err(GateError(lines.join("\n"))) }
    }

    /// Refuses folders in which our files could not be told from the user's, or from each other.
    pub(crate) fn run(&self, corpus: &Corpus, guard: Guard) -> Result<Run<'_>, GateError> {
        let snapshots = real_path(&self.snapshots);
        let inner =
            [("the corpus", Some(corpus.root())), ("the failures", self.failures.as_deref())];
        for (what, path) in inner {
            if path.is_some_and(|path| real_path(path).starts_with(&snapshots)) {
                let snapshots = self.snapshots.display();
                let cause =
                    format!("goldens need a folder of their own, but {snapshots} holds {what}");
                return Err(GateError(cause));
            }
        }
        Ok(Run { gate: self, guard })
    }

    pub(crate) fn orphaned(golden: &Path) -> String {
        format!("{}: the golden is an orphan; no scene or frame gives it", golden.display())
    }
}

fn each<T: Send>(corpus: &Corpus, work: impl Fn(&Case) -> T + Sync) -> Result<Vec<T>, GateError> {
    match corpus.why_empty() {
        Some(reason) => Err(GateError(reason)),
        None => Ok(corpus.cases().par_iter().map(|case| work(case)).collect()),
    }
}

impl GateError {
    pub(super) fn new(cause: impl fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

impl fmt::Debug for GateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gate").field("snapshots", &self.snapshots).finish_non_exhaustive()
    }
}
