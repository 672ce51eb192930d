//! `refrast advise`.

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    common::{Failure, Status, command_line, guard, print, print_json_value, remark_on, warn},
    diff::{PAGE, easel},
    flags::{RasterFlags, SceneFlags},
};
use crate::{
    check::{
        advise::{Advice, Kind, Request, advise},
        diff::{Easel, compare},
    },
    format::{
        input::{LoadOptions, extension},
        output::Claim,
        scene_file::{self, Reel},
    },
    report::advice::{AdviceReport, DiffReport, Page},
};

/// Find ways to have fewer draw calls, and prove that the picture stays the same
#[derive(clap::Args)]
#[command(after_help = "Examples:
  refrast advise town.json
  refrast advise level.glb -o batched.json --report out/advice
  refrast advise town.json -o packed.json --accept pack")]
pub(super) struct Args {
    /// A .json, .gltf, .glb or .obj file
    #[arg(value_name = "SCENE")]
    input: PathBuf,
    /// Write a scene with every suggestion that changes no pixel; new sheets go in assets/ beside it
    #[arg(short, long, value_name = "OUT.json")]
    output: Option<PathBuf>,
    /// Apply this kind of suggestion even if it changes pixels
    #[arg(long, value_name = "KIND", value_enum, value_delimiter = ',')]
    accept: Vec<Kind>,
    /// Write DIR/index.html, with the frames before and after, coloured by draw call
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    /// Print JSON, with every object's name
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    raster: RasterFlags,
}

pub(super) fn run(args: Args) -> Result<Status, Failure> {
    let load = &LoadOptions { shared_images: Some(Arc::default()), ..args.scene.load_options() };
    let reel = scene_file::open(&args.input, load)?;
    remark_on(reel.document());
    args.raster.warn_of_unused(reel.document());
    if let Some(output) = &args.output {
        guard().check(output, Claim::Named)?;
        if extension(output) != "json" {
            let output = output.display();
            return Err(Failure::new(format_args!("{output}: a scene file's name ends in .json")));
        }
    }
    let request = Request {
        path: &args.input,
        load,
        reel: &reel,
        plan: args.scene.plan_options(),
        rasterizer: args.raster.rasterizer(reel.document()),
        accepted: &args.accept,
    };
    let advice = advise(&request, args.easels(&reel))?;
    for (kind, error) in &advice.refusals {
        warn(format_args!("a suggestion to {kind} could not be tried: {error}"));
    }
    if args.output.is_some() || args.report.is_some() {
        args.write(&reel, load, &advice)?;
    }
    let report = AdviceReport(&advice);
    if args.json {
        print_json_value(&report.json())?;
        return Ok(Status::Success);
    }
    print(&report)?;
    match &args.output {
        Some(output) => print(format_args!("wrote {}", output.display()))?,
        None if advice.suggestions.iter().any(|one| one.applied) => {
            print("To have a scene with all that changes no pixel applied, add -o OUT.json.")?;
        }
        None => {}
    }
    args.report
        .iter()
        .try_for_each(|folder| print(format_args!("wrote {}", folder.join(PAGE).display())))?;
    Ok(Status::Success)
}

impl Args {
    fn easels(&self, reel: &Reel) -> [Easel; 2] {
        [(); 2].map(|()| easel(&self.input, reel, &self.scene, &self.raster))
    }

    /// Compares the very text that it writes with the original, byte for byte, before it does.
    fn write(&self, original: &Reel, load: &LoadOptions, advice: &Advice) -> Result<(), Failure> {
        let written = advice.written(self.output.as_deref());
        let changed = written.open(load)?;
        let mut page =
            self.report.as_ref().map(|_| Page::new(["Before", "After"].map(String::from)));
        let frames =
            compare([original, &changed], &mut self.easels(original), &mut |frame, sides| {
                page.iter_mut().for_each(|page| page.add(frame, sides));
            })?;
        let calls =
            frames.iter().map(|frame| frame.sides[1].as_ref().map(|side| side.draw_calls as u64));
        if DiffReport(&frames).pixels_changed() != advice.pixels_changed
            || !calls.eq(advice.frames.iter().map(|(_, [_, after])| Some(*after)))
        {
            let scene = self.input.display();
            return Err(Failure::new(format_args!(
                "{scene}: the changed scene does not draw as it was measured to, so nothing was written"
            )));
        }

        let mut changes = Vec::new();
        if self.output.is_some() {
            // One that an earlier run wrote, and this one has read, is there already.
            let is_new = |(path, bytes): &&(PathBuf, Arc<[u8]>)| {
                !std::fs::read(path).is_ok_and(|old| *old == **bytes)
            };
            for (path, bytes) in written.assets.iter().filter(is_new) {
                changes.push(guard().write(path, bytes, Claim::Derived)?);
            }
            changes.push(guard().write(&written.scene.0, &written.scene.1, Claim::Named)?);
        }
        if let Some((folder, page)) = self.report.as_ref().zip(page) {
            let text = page.of_advice(&self.input.to_string_lossy(), &AdviceReport(advice));
            changes.push(guard().write(folder.join(PAGE), text, Claim::Derived)?);
        }
        Ok(guard().commit(changes)?)
    }
}

/// Whether advice would save a call with no pixel changed, unless it cannot be had.
pub(super) fn saves_calls(input: &Path, reel: &Reel, scene: &SceneFlags) -> Option<bool> {
    let raster = RasterFlags { threads: Some(NonZeroUsize::MIN), ..RasterFlags::default() };
    let request = Request {
        path: input,
        load: &scene.load_options(),
        reel,
        plan: scene.plan_options(),
        rasterizer: raster.rasterizer(reel.document()),
        accepted: &[],
    };
    let advice = advise(&request, [(); 2].map(|()| easel(input, reel, scene, &raster))).ok()?;
    Some(advice.suggestions.iter().any(|one| one.applied))
}

/// The command that advises on a scene, under the flags that it was inspected with.
pub(super) fn command(input: &Path, flags: &SceneFlags) -> String {
    let flags = flags.arguments().into_iter().map(Into::into);
    command_line(["advise".into(), input.as_os_str().to_owned()].into_iter().chain(flags))
}
