//! What `conform`, `fuzz` and `shrink` share: starting a backend, and putting scenes to it.

use std::{
    ffi::OsString,
    path::Path,
    sync::atomic::{AtomicUsize, Ordering},
    time::{Duration, Instant},
};

use super::{
    common::{Failure, command_line, guard, remark_on},
    flags::{RasterFlags, SceneFlags, argument, in_frame},
    verify::flags::DeviceFlags,
};
use crate::{
    check::backend::{Backend, CommandLine, Examiner, KnownFailures, Subject},
    format::{export::Feature, scene_file},
    report::{
        conformance::{self, Account, Totals},
        review::{Outcome, Review, Standing},
    },
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// After this many scenes in a row without an answer, the rest would only repeat the wait.
const MOST_BREAKDOWNS: usize = 3;

/// Which backend to run, and how to judge it.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Backend")]
pub(super) struct BackendFlags {
    /// The backend's command line, split as a shell would and run without one
    #[arg(long, value_name = "CMD")]
    pub backend: Option<CommandLine>,
    /// How long to wait for each answer [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "backend")]
    timeout: Option<Duration>,
    /// Replace the rules that the backend declares: gl, vulkan, d3d11, exact, jet, three, pixi,
    /// tetra3d, or a JSON file
    #[arg(long, value_name = "NAME", requires = "backend")]
    profile: Option<String>,
    /// Fail frames whose draw calls are not reported, or are more than are needed
    #[arg(long, requires = "backend")]
    exact_calls: bool,
    #[command(flatten)]
    device: DeviceFlags,
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("it is not a number of seconds above 0")
}

impl BackendFlags {
    pub fn start(&self, scene: &SceneFlags) -> Result<Examiner, Failure> {
        let command = self.backend.as_ref().ok_or_else(|| Failure::new("--backend is needed"))?;
        command.words().for_each(|word| guard().protect(Path::new(word)));
        let backend = Backend::start(command, self.timeout.unwrap_or(DEFAULT_TIMEOUT))?;
        let (profile, device) = (self.profile.as_deref(), self.device.traits());
        let mut examiner = Examiner::new(backend, profile, &device, scene.load_options())?;
        examiner.planning = scene.plan_options();
        examiner.exact_calls = self.exact_calls;
        Ok(examiner)
    }

    /// The flags that were given, to repeat in another command line.
    pub fn arguments(&self) -> Vec<String> {
        let backend = self.backend.iter().flat_map(|line| ["--backend".into(), line.to_string()]);
        let rest = [
            argument("timeout", self.timeout.map(|timeout| timeout.as_secs_f64())),
            argument("profile", self.profile.as_ref()),
            self.exact_calls.then(|| "--exact-calls".into()),
        ];
        backend.chain(rest.into_iter().flatten()).chain(self.device.arguments()).collect()
    }
}

/// A run of many scenes past one backend.
pub(super) struct Examination<'a> {
    examiner: Examiner,
    raster: &'a RasterFlags,
    arguments: Vec<String>,
    breakdowns: AtomicUsize,
    pub known: KnownFailures,
    pub wants_exhibits: bool,
    /// Whether the scenes' warnings are shown. A random scene has no author to mean otherwise.
    pub warns: bool,
}

impl<'a> Examination<'a> {
    pub fn start(
        backend: &BackendFlags,
        scene: &SceneFlags,
        raster: &'a RasterFlags,
    ) -> Result<Self, Failure> {
        Ok(Self {
            examiner: backend.start(scene)?,
            raster,
            arguments: [backend.arguments(), scene.arguments(), raster.arguments()].concat(),
            breakdowns: AtomicUsize::new(0),
            known: KnownFailures::default(),
            wants_exhibits: false,
            warns: true,
        })
    }

    /// Whether the backend takes frames with this feature.
    pub fn has(&self, feature: Feature) -> bool {
        self.examiner.hello().has(feature)
    }

    /// Puts every frame of a scene to the backend.
    pub fn scene(&self, name: &str, path: &Path) -> (Outcome, Totals) {
        if self.has_given_up() {
            let why = "not run, as the backend keeps breaking down";
            return (Outcome::new(name, Standing::Skipped, why), Totals::default());
        }
        let started = Instant::now();
        let account = match self.frames(name, path) {
            Ok(account) => account,
            Err(bad) => {
                return (Outcome::new(name, Standing::Error, bad.to_string()), Totals::default());
            }
        };
        let is_known = self.known.contains(name);
        if account.broke_down && !is_known {
            self.breakdowns.fetch_add(1, Ordering::Relaxed);
        } else if account.totals.frames > 0 && !self.has_given_up() {
            self.breakdowns.store(0, Ordering::Relaxed);
        }
        let totals = account.totals.clone();
        let mut outcome = account.into_outcome(name, is_known);
        outcome.duration = started.elapsed();
        (outcome, totals)
    }

    /// The commands that repeat a scene's check, and that cut the scene down.
    pub fn commands(&self, path: &Path) -> Vec<(&'static str, String)> {
        let line = |command: &str, last: &[&str]| {
            let rest = self.arguments.iter().map(String::as_str).chain(last.iter().copied());
            command_line([command.into(), path.into()].into_iter().chain(rest.map(OsString::from)))
        };
        let mut commands = vec![("Reproduce", line("conform", &[]))];
        if self.examiner.hello().loads("json") {
            commands.push(("Shrink", line("shrink", &[])));
        }
        commands
    }

    pub fn review(&self, results: Vec<(Outcome, Totals)>) -> Review {
        let mut review = conformance::review(&self.examiner, results);
        if self.has_given_up() {
            let problem = format!("the backend broke down on {MOST_BREAKDOWNS} scenes in a row");
            review.problems.push(problem);
        }
        review
    }

    fn has_given_up(&self) -> bool {
        self.breakdowns.load(Ordering::Relaxed) >= MOST_BREAKDOWNS
    }

    fn frames(&self, name: &str, path: &Path) -> Result<Account, Failure> {
        let reel = scene_file::open(path, &self.examiner.loading)?;
        if self.warns {
            remark_on(reel.document());
        }
        let rasterizer = &self.raster.rasterizer(reel.document());
        let mut account = Account::new(reel.frame_names().len(), self.wants_exhibits);
        for frame in reel.frames() {
            let frame = &frame?;
            let subject =
                Subject { name, path, frame: &frame.name, scene: &frame.scene, rasterizer };
            let trial = self.examiner.examine(&subject).map_err(|e| in_frame(path, frame, e))?;
            account.add(&frame.name, &trial, &self.examiner.symptoms(&trial));
            if account.broke_down {
                break;
            }
        }
        Ok(account)
    }
}
