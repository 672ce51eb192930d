//! One frame, put to a backend and judged.

use std::{
    collections::BTreeSet,
    fmt,
    path::Path,
    sync::{Mutex, PoisonError},
};

use super::{
    calls::{self, CallCheck, CallFault},
    error::{BackendError, Cause},
    nearest::{self, Nearest},
    picks::{self, WrongPick},
    process::Silence,
    protocol::{Hello, Input, ReportedCall, Settings},
    session::{self, Answer, Backend, Job},
};
use crate::{
    check::oracle::{self, Decision, DeviceTraits, EngineProfile, Profile, Verdict},
    draw::{BlendSpace, DrawList, Image},
    format::{
        export::{self, Feature},
        input::{Choice, Exposure, LoadError, LoadOptions, extension},
    },
    plan::{self, PlanError},
    raster::{Rasterizer, Renderer, fixed},
    scene::{AutoBatch, Scene},
};

/// A frame of a scene file.
pub(crate) struct Subject<'a> {
    /// The scene's name in reports.
    pub name: &'a str,
    pub path: &'a Path,
    pub frame: &'a str,
    pub scene: &'a Scene,
    pub rasterizer: &'a Rasterizer,
}

/// How a frame came out.
pub(crate) enum Trial {
    Skipped(Skip),
    Broke(BackendError),
    Judged(Box<Judged>),
}

/// Why a frame was not judged.
pub(crate) struct Skip {
    pub reason: String,
    /// Whether the hello foretold it. A run may have only so many of the others.
    pub is_declared: bool,
}

impl Trial {
    fn unforeseen_skip(reason: impl fmt::Display) -> Self {
        Self::Skipped(Skip { reason: reason.to_string(), is_declared: false })
    }
}

/// A frame that the backend drew, and all that was found about it.
pub(crate) struct Judged {
    pub list: DrawList,
    /// What the scene asked for, and the backend was spared.
    pub without: BTreeSet<Feature>,
    pub image: Image,
    pub profile: Profile,
    pub verdict: Verdict,
    /// `None` if the backend reported no draw calls.
    pub calls: Option<(CallCheck, Vec<ReportedCall>)>,
    pub checked_picks: usize,
    pub wrong_picks: Vec<WrongPick>,
}

/// The way in which a frame fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symptom {
    Crash,
    Hang,
    Nonsense,
    Error,
    IllegalPixels,
    WrongCalls(CallFault),
    WrongPicks,
    MoreCalls,
    NoCalls,
}

/// A backend, and the terms on which it is judged. Threads may share it: the backend draws one
/// frame at a time while others are planned and judged.
pub(crate) struct Examiner {
    backend: Mutex<Backend>,
    hello: Hello,
    pub engine: EngineProfile,
    /// What scenes are loaded with: the caller's options, and where those are silent the engine's.
    pub loading: LoadOptions,
    pub planning: plan::Options,
    /// Whether draw calls must be reported, and be no more than are needed.
    pub exact_calls: bool,
}

impl Examiner {
    /// `profile` and `device` replace what the backend declares.
    pub fn new(
        backend: Backend,
        profile: Option<&str>,
        device: &DeviceTraits,
        mut loading: LoadOptions,
    ) -> Result<Self, LoadError> {
        let mut hello = backend.hello().clone();
        let name = profile.or(hello.profile.as_deref());
        let mut engine =
            name.map(|name| EngineProfile::load(name, &loading)).transpose()?.unwrap_or_default();
        engine.profile = engine.profile.with_device(&hello.device()).with_device(device);
        let textures = &mut loading.overrides.textures_per_call;
        *textures = textures.or(hello.textures_per_call);
        engine.apply(&mut loading);
        // An engine that is said to blend encoded values need not say so again.
        let mut own = LoadOptions::default();
        engine.apply(&mut own);
        if own.overrides.blend_space == Some(BlendSpace::Encoded) {
            hello.supports.insert(Feature::EncodedBlending);
        }
        let (backend, planning) = (Mutex::new(backend), plan::Options::default());
        Ok(Self { backend, hello, engine, loading, planning, exact_calls: false })
    }

    pub fn hello(&self) -> &Hello {
        &self.hello
    }

    pub fn examine(&self, subject: &Subject<'_>) -> Result<Trial, PlanError> {
        let asked = self.loading.overrides.textures_per_call;
        let frame = nearest::plan(subject.scene, &self.planning, &self.hello, asked)?;
        let list = &frame.list;
        // A GPU's rules have no fixed-point options, so to it such a scene is like any other.
        let fixed = if let Rasterizer::Fixed(own) = *subject.rasterizer
            && let Rasterizer::Fixed(judged) = self.profile_for(Some(own)).rasterizer()
        {
            Some(judged)
        } else {
            None
        };
        let submissions = (self.hello.input == Input::Scene).then(|| {
            let mut submissions = calls::unjoined(list);
            if !self.hello.has(Feature::ItemTextures) {
                calls::textures_into_states(&mut submissions);
            }
            submissions
        });
        if let Some(reason) = self.why_not(submissions.as_ref().unwrap_or(list), subject) {
            return Ok(Trial::Skipped(Skip { reason, is_declared: true }));
        }
        let pixels = self.pick_pixels(list);
        let job = Job {
            name: subject.name,
            scene: subject.path,
            frame: subject.frame,
            planning: &self.planning,
            fixed,
            list: submissions.as_ref().unwrap_or(list),
            picks: &pixels,
            settings: self.settings(subject.scene, &frame),
        };
        let answer = self.backend.lock().unwrap_or_else(PoisonError::into_inner).draw(&job);
        let (image, reply) = match answer {
            Ok(Answer::Drawn(image, reply)) => (image, reply),
            Ok(Answer::Skipped(reason)) => return Ok(Trial::unforeseen_skip(reason)),
            Err(error) => return Ok(Trial::Broke(error)),
        };
        let (Nearest { list, without, .. }, profile) = (frame, self.profile_for(fixed));
        let verdict = match oracle::verify(&list, &image, &profile) {
            Ok(verdict) => verdict,
            Err(unjudgeable) => return Ok(Trial::unforeseen_skip(unjudgeable)),
        };
        let calls = reply.draw_calls.map(|calls| (calls::check(&list, &calls), calls));
        let device = profile.with_device(&verdict.assumed);
        let (checked_picks, wrong_picks) = picks::check(&list, &device, &pixels, reply.picks);
        let judged =
            Judged { list, without, image, profile, verdict, calls, checked_picks, wrong_picks };
        Ok(Trial::Judged(Box::new(judged)))
    }

    /// Every way in which the trial failed, the plainest first.
    pub fn symptoms(&self, trial: &Trial) -> Vec<Symptom> {
        let judged = match trial {
            Trial::Skipped(_) => return Vec::new(),
            Trial::Broke(error) => return vec![breakdown(&error.cause)],
            Trial::Judged(judged) => judged,
        };
        let pixels = (judged.verdict.decision == Decision::Fail).then_some(Symptom::IllegalPixels);
        let calls = match &judged.calls {
            Some((CallCheck::Wrong { fault, .. }, _)) => Some(Symptom::WrongCalls(*fault)),
            Some((CallCheck::MoreCalls { .. }, _)) if self.exact_calls => Some(Symptom::MoreCalls),
            None if self.exact_calls && !judged.list.calls().is_empty() => Some(Symptom::NoCalls),
            _ => None,
        };
        let picks = (!judged.wrong_picks.is_empty()).then_some(Symptom::WrongPicks);
        [pixels, calls, picks].into_iter().flatten().collect()
    }

    fn settings<'a>(&self, scene: &Scene, frame: &'a Nearest) -> Settings<'a> {
        let Nearest { list, without, textures_per_call } = frame;
        let spelt = |choice: &Choice| match choice {
            Choice::Index(index) => (*index).into(),
            Choice::Name(name) => name.as_str().into(),
        };
        Settings {
            samples: list.samples().count(),
            blend_space: export::blend_space(list.blend_space()),
            clear: list.clear_codes(),
            mipmaps: scene.mipmaps && self.hello.has(Feature::Mipmaps),
            shading: scene.shading.map(export::shading),
            textures_per_call: *textures_per_call,
            time: self.loading.overrides.time_seconds,
            animation: self.loading.overrides.animation.as_ref().map(spelt),
            gltf_scene: self.loading.scene.as_ref().map(spelt),
            auto_batch: self.loading.overrides.auto_batch.map(|mode| match mode {
                AutoBatch::Off => "off",
                AutoBatch::Static => "static",
                AutoBatch::Dynamic => "dynamic",
            }),
            exposure: match self.loading.overrides.exposure {
                Some(Exposure::Factor(factor)) => Some(factor),
                _ => None,
            },
            without,
        }
    }

    fn profile_for(&self, fixed: Option<fixed::Options>) -> Profile {
        let profile = Profile { fixed, ..self.engine.profile };
        session::layout(&self.hello, fixed).map_or(profile, |layout| profile.with_layout(&layout))
    }

    fn pick_pixels(&self, list: &DrawList) -> Vec<[u32; 2]> {
        let mut renderer = Renderer::new(Rasterizer::Fast).with_threads(1);
        let frame = self.hello.picks.then(|| renderer.render(list).ok()).flatten();
        frame.map(picks::choose).unwrap_or_default()
    }

    /// What the frame needs that the backend has said it lacks.
    fn why_not(&self, list: &DrawList, subject: &Subject<'_>) -> Option<String> {
        let (size, format) = (list.size(), extension(subject.path));
        if !self.hello.loads(&format) {
            return Some(format!("it loads no .{format} files"));
        }
        if let Some([width, height]) = self.hello.max_size
            && (size.width() > width || size.height() > height)
        {
            return Some(format!("{size} is larger than {width}x{height}"));
        }
        let mut needed = Feature::needed_by(list);
        needed.extend(
            matches!(subject.rasterizer, Rasterizer::Fixed(_)).then_some(Feature::FixedPoint),
        );
        needed.retain(|&feature| !self.hello.has(feature));
        (!needed.is_empty()).then(|| format!("needs {}", Feature::listing(&needed)))
    }
}

fn breakdown(cause: &Cause) -> Symptom {
    match cause {
        Cause::Silent { silence: Silence::TimedOut(_), .. } => Symptom::Hang,
        Cause::Silent { silence: Silence::Endless, .. } | Cause::Nonsense(_) => Symptom::Nonsense,
        Cause::Silent { .. } | Cause::Start { .. } => Symptom::Crash,
        Cause::Reported(_) | Cause::Files(_) => Symptom::Error,
    }
}
