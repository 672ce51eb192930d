//! `refrast diff`.

use std::path::{Path, PathBuf};

use super::{
    common::{Failure, Status, guard, print, print_json_value},
    flags::{RasterFlags, SceneFlags},
};
use crate::{
    check::diff::{Easel, compare},
    format::{output::Claim, scene_file::Reel},
    report::advice::{DiffReport, Page},
};

/// The page's name in the folder of a report.
pub(super) const PAGE: &str = "index.html";

/// Compare two scenes' pixels and draw calls, in every frame
#[derive(clap::Args)]
#[command(after_help = "Examples:
  refrast diff town.json layered.json
  refrast diff level.glb merged.json --report out/diff

Exit status: 0 the pixels are the same, 1 they differ, 2 bad input or usage.")]
pub(super) struct Args {
    /// A .json, .gltf, .glb or .obj file
    #[arg(value_name = "A")]
    first: PathBuf,
    /// Another
    #[arg(value_name = "B")]
    second: PathBuf,
    /// Write DIR/index.html, with the frames side by side, coloured by draw call
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    raster: RasterFlags,
}

pub(super) fn run(args: Args) -> Result<Status, Failure> {
    let (paths, scene) = ([&args.first, &args.second], &args.scene);
    let reels = [&scene.open(paths[0])?, &scene.open(paths[1])?];
    args.raster.warn_of_unused(reels[0].document());
    let mut easels = [0, 1].map(|at| easel(paths[at], reels[at], scene, &args.raster));
    let labels = paths.map(|path| path.display().to_string());
    let mut page = args.report.as_ref().map(|folder| (folder.join(PAGE), Page::new(labels)));
    let frames = compare(reels, &mut easels, &mut |frame, sides| {
        page.iter_mut().for_each(|(_, page)| page.add(frame, sides));
    })?;
    let report = DiffReport(&frames);
    if let Some((path, page)) = page {
        guard().write_now(path, page.of_diff(&report), Claim::Derived)?;
    }
    if args.json { print_json_value(&report.json()) } else { print(&report) }?;
    Ok(Status::of_check(report.pixels_changed() == 0))
}

/// Draws a scene as it and the flags ask.
pub(super) fn easel(path: &Path, reel: &Reel, scene: &SceneFlags, raster: &RasterFlags) -> Easel {
    Easel::new(path.display(), scene.plan_options(), raster.renderer(reel.document()))
}
