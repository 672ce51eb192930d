//! `refrast inspect`.

use std::{
    io::{BufRead, BufReader, Seek, Write},
    path::PathBuf,
};

use super::{
    advise,
    common::{Failure, Status, print, print_bytes},
    flags::{FrameFlag, RasterFlags, SceneFlags, hide_raster_flag},
};
use crate::{
    check::advise::Hint,
    format::output::spool,
    report::review::{FrameInspection, printable},
};

/// List each frame's draw calls, why each began, and what batching saved
#[derive(clap::Args)]
#[command(mut_args = hide_raster_flag)]
#[command(after_help = "Examples:
  refrast inspect level.glb
  refrast inspect scene.json --frame moved --json
  refrast inspect scene.json --no-batching")]
pub(super) struct Args {
    /// A .json, .gltf, .glb or .obj file
    #[arg(value_name = "SCENE")]
    input: PathBuf,
    /// Print JSON, with every object's name
    #[arg(long)]
    json: bool,
    /// Only this frame
    #[arg(long, value_name = "NAME")]
    frame: Option<String>,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    _raster: RasterFlags,
}

/// Each frame is dropped once it is described. Nothing is printed unless all of them can be planned.
pub(super) fn run(args: Args) -> Result<Status, Failure> {
    let reel = args.scene.open(&args.input)?;
    let chosen =
        args.frame.clone().map(|name| FrameFlag { frame: Some(name) }.take(&args.input, &reel));
    let all = reel.frames().take(if chosen.is_some() { 0 } else { usize::MAX });
    let frames = chosen.into_iter().chain(all.map(|frame| Ok(frame?)));

    let unbatched = SceneFlags { no_batching: true, ..args.scene.clone() };
    let (mut output, mut hint) = (spool(), Hint::default());
    let [start, between, end] = match args.json {
        true => ["{\n  \"version\": 1,\n  \"frames\": [\n    ", ",\n    ", "\n  ]\n}\n"],
        false => ["", "\n\n", "\n"],
    };
    for (index, frame) in frames.enumerate() {
        let frame = frame?;
        let calls_without_batching = unbatched.plan(&args.input, &frame)?.calls().len();
        let list = args.scene.plan(&args.input, &frame)?;
        let inspection =
            FrameInspection::new(&frame.name, &frame.scene, &list, calls_without_batching);
        let text = match args.json {
            true => serde_json::to_string_pretty(&inspection)?.replace('\n', "\n    "),
            false => printable(&inspection.to_string()),
        };
        write!(output, "{}{text}", if index == 0 { start } else { between })?;
        if !(args.json || args.scene.no_batching) {
            hint.look_at(&frame.scene, &list);
        }
    }
    output.write_all(end.as_bytes())?;
    output.rewind()?;
    let mut output = BufReader::new(output);
    while let bytes @ [_, ..] = output.fill_buf()? {
        let printed = print_bytes(bytes).map(|()| bytes.len())?;
        output.consume(printed);
    }
    let is_quick = hint.is_quick_to_prove(reel.frame_names().len());
    let proved = || is_quick.then(|| advise::saves_calls(&args.input, &reel, &args.scene))?;
    if hint.calls_are_alike && proved() != Some(false) {
        let command = advise::command(&args.input, &args.scene);
        print(format_args!("\nSome of these calls are alike. For ways to join them: {command}"))?;
    }
    Ok(Status::Success)
}
