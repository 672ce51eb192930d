//! `refrast export`.

use std::path::PathBuf;

use super::{
    common::{Failure, Status, guard},
    flags::{FrameFlag, RasterFlags, SceneFlags, hide_raster_flag},
};
use crate::format::export;

/// Write a frame's draw list as JSON, a raw buffer and PNG textures, for another backend to draw
#[derive(clap::Args)]
#[command(mut_args = hide_raster_flag)]
#[command(after_help = "Examples:
  refrast export level.glb -o out/level
  refrast export scene.json --frame batched --size 1280x720 -o out/batched")]
pub(super) struct Args {
    /// A .json, .gltf, .glb or .obj file
    #[arg(value_name = "SCENE")]
    path: PathBuf,
    /// The folder for draw_list.json and the files that it names
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    frame: FrameFlag,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    _raster: RasterFlags,
}

pub(super) fn run(args: Args) -> Result<Status, Failure> {
    let frame = args.frame.take(&args.path, &args.scene.open(&args.path)?)?;
    export::write_guarded(&args.scene.plan(&args.path, &frame)?, &args.output, guard())?;
    Ok(Status::Success)
}
