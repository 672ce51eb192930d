//! `refrast bake`.

use std::path::{Path, PathBuf};

use super::{
    common::{Failure, Status, print, print_bytes, print_json, write_named},
    flags::{FrameFlag, RasterFlags, SceneFlags, in_frame},
};
use crate::{
    baked::{self, Blob, Contents},
    format::scene_file::Raster,
    raster::Rasterizer,
    report::review::counted,
};

/// Write a frame as a blob or as Rust source, which a firmware draws with no parser
#[derive(clap::Args)]
#[command(after_help = "Examples:
  refrast bake scene.json -o scene.bin
  refrast bake level.glb --size 320x240 -o src/level.rs")]
pub(super) struct Args {
    /// A .json, .gltf, .glb or .obj file
    #[arg(value_name = "SCENE")]
    path: PathBuf,
    /// The file to write, or - for standard output
    #[arg(long, short, value_name = "OUT")]
    output: PathBuf,
    /// What to write [default: rust if OUT ends in .rs, else blob]
    #[arg(long)]
    format: Option<Format>,
    /// Print what was baked as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    frame: FrameFlag,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    raster: RasterFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// Bytes for include_bytes! or a flash partition
    Blob,
    /// A module with the same bytes, and a function that opens them
    Rust,
}

pub(super) fn run(mut args: Args) -> Result<Status, Failure> {
    let to_stdout = args.output == Path::new("-");
    if to_stdout && args.json {
        return Err(Failure::new("--json and -o - cannot both have standard output"));
    }
    if args.scene.no_batching {
        return Err(Failure::new("a baked scene keeps its batches: leave out --no-batching"));
    }
    args.raster.raster.get_or_insert(Raster::Fixed);
    let reel = args.scene.open(&args.path)?;
    let Rasterizer::Fixed(options) = args.raster.rasterizer(reel.document()) else {
        return Err(Failure::new("a baked scene is drawn only by --raster fixed"));
    };
    let frame = args.frame.take(&args.path, &reel)?;
    let blob = baked::bake(&frame.scene, &options);
    let blob = blob.map_err(|error| in_frame(&args.path, &frame, error))?;

    let names_source = args.output.extension().is_some_and(|extension| extension == "rs");
    let source = args.format.map_or(names_source, |format| format == Format::Rust);
    let source = source.then(|| blob.rust_source());
    let bytes = source.as_ref().map_or(blob.bytes(), String::as_bytes);
    if to_stdout {
        print_bytes(bytes)?;
    } else {
        write_named(&args.output, bytes)?;
        tell(&args, &blob)?;
    }
    Ok(Status::Success)
}

fn tell(args: &Args, blob: &Blob) -> Result<(), Failure> {
    let Contents { objects, triangles, mesh_bytes, texture_bytes, frame_hash } = blob.contents();
    let (bytes, frame_hash) = (blob.bytes().len(), format!("{frame_hash:08x}"));
    if args.json {
        return print_json(&serde_json::json!({
            "version": 1,
            "format_version": baked::VERSION,
            "bytes": bytes,
            "mesh_bytes": mesh_bytes,
            "texture_bytes": texture_bytes,
            "objects": objects,
            "triangles": triangles,
            "frame_hash": frame_hash,
        }));
    }
    print(format_args!(
        "wrote {}: {} and {} in {bytes} bytes ({mesh_bytes} of meshes, {texture_bytes} of \
         textures); frame hash {frame_hash}",
        args.output.display(),
        counted(objects as usize, "object"),
        counted(triangles as usize, "triangle"),
    ))
}
