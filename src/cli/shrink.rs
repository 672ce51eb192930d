//! `refrast shrink`.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use indicatif::ProgressBar;

use super::{
    common::{Failure, Status, command_line, guard, print, warn},
    examine::{BackendFlags, seconds},
    flags::{FrameFlag, RasterFlags, SceneFlags, in_frame},
};
use crate::{
    check::{
        backend::{Examiner, Subject, Symptom, Trial},
        shrink::{self, Draft},
    },
    format::{
        output::Claim,
        scene_file::{self, NamedFrame, Reel},
    },
    report::{conformance, review::counted},
    scene::Scene,
};

/// Cut down a scene that a backend fails, for as long as it fails in the same way
#[derive(clap::Args)]
#[command(mut_arg("backend", |backend| backend.required(true)))]
#[command(after_help = "Examples:
  refrast shrink level.glb --backend ./my-backend -o small.json
  refrast shrink out/fuzz/seed-41.json --backend ./my-backend -o corpus/found/seams.json")]
pub(super) struct Args {
    /// A .json, .gltf, .glb or .obj file
    #[arg(value_name = "SCENE")]
    path: PathBuf,
    /// The scene file to write [default: shrunk.json]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Stop after this long, and write the smallest scene so far
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "300")]
    time_limit: Duration,
    #[command(flatten)]
    backend: BackendFlags,
    #[command(flatten)]
    frame: FrameFlag,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    raster: RasterFlags,
}

/// A backend, and the frames that it is given.
struct Trials<'a> {
    args: &'a Args,
    examiner: Examiner,
}

pub(super) fn run(args: Args) -> Result<Status, Failure> {
    let (started, file) = (Instant::now(), args.path.display());
    let (output, claim) = args.output();
    if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        return Err(Failure::new("the output is a scene file, so its name must end in .json"));
    }
    let trials = Trials { args: &args, examiner: args.backend.start(&args.scene)? };
    if !trials.examiner.hello().loads("json") {
        return Err(Failure::new("shrinking makes scene files, and the backend loads none"));
    }
    let reel = scene_file::open(&args.path, &trials.examiner.loading)?;
    reel.document().warnings.iter().for_each(warn);
    args.frame.take(&args.path, &reel)?;
    guard().check(output, claim)?;
    let Some((frame, symptom)) = trials.first(&args.path, &reel, None)? else {
        return Err(Failure::new(format_args!("the backend does not fail on {file}")));
    };
    let way = conformance::symptom(symptom);

    let mut draft = Draft::open(&args.path, &frame, &trials.examiner.loading)?;
    let (bar, mut tries) = (ProgressBar::new_spinner(), 0);
    let before = objects(&frame.scene);
    let mut after = before;
    let mut still_fails = |path: &Path| {
        tries += 1;
        bar.set_message(format!("try {tries}: {} left", counted(after, "object")));
        trials.objects_if_it_shows(path, symptom).inspect(|&left| after = left).is_some()
    };
    if !draft.passes(&mut still_fails) {
        let doubt = "either the backend is not repeatable, or the fault needs the original file";
        return Err(Failure::new(format_args!("a copy of {file} does not give {way}: {doubt}")));
    }
    let is_finished = draft.shrink(started.checked_add(args.time_limit), &mut still_fails);
    bar.finish_and_clear();
    if !is_finished {
        warn("time ran out; shrink the result again, or raise --time-limit");
    }
    let name = args.path.file_name().unwrap_or_default().display();
    draft.save(output, claim, guard(), &format!("Shrunk from {name}, keeping {way}."))?;

    let (output, seconds) = (output.display(), started.elapsed().as_secs_f32());
    let (before, after) = (counted(before, "object"), counted(after, "object"));
    print(format_args!("{file} gives {way}"))?;
    print(format_args!(
        "Shrank {before} to {after} in {tries} tries and {seconds:.1} s: {output}"
    ))?;
    let planning = SceneFlags {
        no_culling: args.scene.no_culling,
        no_batching: args.scene.no_batching,
        textures_per_call: args.scene.textures_per_call,
        asset_root: args.scene.asset_root.clone(),
        ..SceneFlags::default()
    };
    let flags = [args.backend.arguments(), planning.arguments(), args.raster.arguments()].concat();
    let again = ["conform".to_owned(), output.to_string()].into_iter().chain(flags);
    print(format_args!("Reproduce: {}", command_line(again)))?;
    Ok(Status::Success)
}

impl Args {
    /// Where the result goes. A file that the user did not name is replaced only if it is ours.
    fn output(&self) -> (&Path, Claim) {
        let default = Path::new("shrunk.json");
        match &self.output {
            Some(named) => (named, Claim::Named),
            None if shrink::is_unedited(default) => (default, Claim::Own),
            None => (default, Claim::Derived),
        }
    }
}

impl Trials<'_> {
    /// The first frame that fails, in the way `wanted` if there is one.
    fn first(
        &self,
        path: &Path,
        reel: &Reel,
        wanted: Option<Symptom>,
    ) -> Result<Option<(NamedFrame, Symptom)>, Failure> {
        let rasterizer = &self.args.raster.rasterizer(reel.document());
        let (name, chosen) = (&*self.args.path.to_string_lossy(), self.args.frame.frame.as_deref());
        let (mut skipped, mut any_drawn) = (None, false);
        for frame in reel.frames() {
            let frame = frame?;
            if chosen.is_some_and(|name| name != frame.name) {
                continue;
            }
            let subject =
                Subject { name, path, frame: &frame.name, scene: &frame.scene, rasterizer };
            let trial = self.examiner.examine(&subject).map_err(|e| in_frame(path, &frame, e))?;
            let mut symptoms = self.examiner.symptoms(&trial).into_iter();
            if let Some(symptom) = symptoms.find(|&found| wanted.is_none_or(|way| way == found)) {
                return Ok(Some((frame, symptom)));
            }
            match trial {
                Trial::Skipped(skip) => skipped = Some(skip.reason),
                _ => any_drawn = true,
            }
        }
        match skipped.filter(|_| !any_drawn) {
            Some(reason) => Err(Failure::new(format_args!("{name} was skipped: {reason}"))),
            None => Ok(None),
        }
    }

    fn objects_if_it_shows(&self, path: &Path, symptom: Symptom) -> Option<usize> {
        let options =
            SceneFlags { asset_root: self.args.scene.asset_root.clone(), ..SceneFlags::default() };
        let mut options = options.load_options();
        self.examiner.engine.apply(&mut options);
        let reel = scene_file::open(path, &options).ok()?;
        let (frame, _) = self.first(path, &reel, Some(symptom)).ok()??;
        Some(objects(&frame.scene))
    }
}

fn objects(scene: &Scene) -> usize {
    scene.models().map(|(_, model)| 1 + model.instances.len()).sum::<usize>() + scene.sprites.len()
}
