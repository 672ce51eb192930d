//! `refrast bench`.

use std::{num::NonZeroU32, path::PathBuf, time::Instant};

use serde::Serialize;

use super::{
    batch::SelectFlags,
    common::{Failure, Status, complain, guard, print, print_json, reading, warn, write_named},
    flags::{FrameFlag, RasterFlags, SceneFlags, in_frame},
};
use crate::{
    check::{
        bench::{Baseline, FrameCounters, Measurement, Subject, forget_peak_memory},
        golden::Case,
    },
    format::output::{Claim, real_path},
    report::bench::BenchResult,
};

/// Time a scene's frames by stage, count their work, and compare with a baseline
#[derive(clap::Args)]
#[command(after_help = "Examples:
  refrast bench level.glb --size 1280x720
  refrast bench corpus --save baseline.json
  refrast bench corpus --frames 1 --baseline baseline.json    fail if any counter has risen")]
pub(super) struct Args {
    /// A .json, .gltf, .glb or .obj file, or a folder of them
    #[arg(value_name = "SCENE")]
    input: PathBuf,
    /// How many frames to time, after two that warm up
    #[arg(long, value_name = "N", default_value = "30")]
    frames: NonZeroU32,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Write the results to FILE, as a baseline
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Compare with a saved baseline, and fail if a counter has risen in any frame
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Also fail if the median time has risen by more than this
    #[arg(long, value_name = "PERCENT", requires = "baseline")]
    max_slowdown: Option<u32>,
    #[command(flatten)]
    select: SelectFlags,
    #[command(flatten)]
    frame: FrameFlag,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    raster: RasterFlags,
}

#[derive(Serialize)]
struct Output<'a> {
    version: u32,
    #[serde(flatten)]
    only: Option<&'a BenchResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scenes: Option<&'a [BenchResult]>,
}

pub(super) fn run(args: Args) -> Result<Status, Failure> {
    // To name the baseline twice is to ask for it to be brought up to date.
    let [old, new] = [&args.baseline, &args.save].map(|path| path.as_deref().map(real_path));
    let is_update = old.is_some() && old == new;
    let options = if is_update { Default::default() } else { reading() };
    let baseline =
        args.baseline.as_deref().map(|path| Baseline::read(path, &options)).transpose()?;
    let corpus = args.select.corpus(&args.input)?;
    args.save.iter().try_for_each(|path| guard().check(path, Claim::Named))?;
    if let Some(reason) = corpus.why_empty() {
        return Err(Failure::new(reason));
    }
    let (mut results, mut any_bad) = (Vec::new(), false);
    for case in corpus.cases() {
        match compare(&args, case, baseline.as_ref()) {
            Ok(result) => {
                if !args.json {
                    print(&result)?;
                }
                results.push(result);
            }
            Err(failure) if !args.input.is_dir() => return Err(failure),
            Err(failure) => {
                complain(failure);
                any_bad = true;
            }
        }
    }
    let saved = Baseline::new(results.iter().map(|result| result.measurement.clone()).collect());
    if args.json {
        let only = results.first().filter(|_| !args.input.is_dir());
        print_json(&Output {
            version: saved.version,
            only,
            scenes: only.is_none().then_some(&results),
        })?;
    }
    if any_bad {
        // A baseline without those scenes would fail them later.
        return Ok(Status::BadInput);
    }
    let passed = results.iter().flat_map(|result| &result.baseline).all(|one| one.passed);
    match &args.save {
        Some(path) if is_update && !passed => {
            warn(format_args!("{} is left as it was, since this run fails it", path.display()));
        }
        Some(path) => {
            let saved = match baseline {
                Some(old) if is_update => old.updated(saved),
                _ => saved,
            };
            write_named(path, (serde_json::to_string_pretty(&saved)? + "\n").as_bytes())?;
        }
        None => {}
    }
    Ok(Status::of_check(passed))
}

fn compare(args: &Args, case: &Case, baseline: Option<&Baseline>) -> Result<BenchResult, Failure> {
    let measurement = measure(args, case)?;
    if baseline.is_some_and(|saved| saved.gates_one_frame_of(&measurement)) {
        let scene = case.name();
        warn(format_args!("{scene}: the baseline has only one of its frames; save it again"));
    }
    let comparison = baseline.map(|saved| saved.compare(&measurement, args.max_slowdown));
    Ok(BenchResult { measurement, baseline: comparison.transpose()? })
}

fn measure(args: &Args, case: &Case) -> Result<Measurement, Failure> {
    forget_peak_memory();
    let start = Instant::now();
    let reel = args.scene.open(case.path())?;
    let (document, named) = (reel.document(), &args.frame.take(case.path(), &reel)?);
    let load_time = start.elapsed();
    args.raster.warn_of_unused(document);
    let subject = Subject {
        name: case.name(),
        frame: &named.name,
        scene: &named.scene,
        options: args.scene.plan_options(),
        rasterizer: args.raster.rasterizer(document),
        load_time,
    };
    let measured = subject.measure(args.raster.renderer(document), args.frames);
    let mut measured = measured.map_err(|error| in_frame(case.path(), named, error))?;
    if args.frame.frame.is_none() {
        let mut renderer = args.raster.renderer(document);
        let others = reel.frames().take(reel.frame_names().len() - 1).map(|other| {
            let other = other?;
            let counters = FrameCounters::of(&other, &subject.options, &mut renderer);
            counters.map_err(|error| in_frame(case.path(), &other, error))
        });
        measured.other_frames = Some(others.collect::<Result<_, _>>()?);
    }
    Ok(measured)
}
