//! `refrast pick`.

use std::{
    io::{self, Read},
    path::{Path, PathBuf},
};

use serde::Serialize;

use super::{
    common::{Failure, Status, print, print_json, reading},
    flags::{FrameFlag, RasterFlags, SceneFlags, in_frame},
};
use crate::{
    draw::{Name, Pick, Size},
    format::input::{LoadError, Place, text_of},
};

/// Say what is drawn at one pixel or at many
#[derive(clap::Args)]
#[command(after_help = "Examples:
  refrast pick scene.json 160 120
  refrast pick scene.json 10 10 20 20 30 30 --json
  refrast pick scene.json --points touches.txt --json")]
pub(super) struct Args {
    /// A .json, .gltf, .glb or .obj file
    #[arg(value_name = "SCENE")]
    input: PathBuf,
    /// Pixels from the top left, as any number of pairs
    #[arg(value_name = "X Y", required_unless_present = "points", allow_negative_numbers = true)]
    coordinates: Vec<i64>,
    /// Read more pixels from FILE, or - for standard input: one "X Y" or "X,Y" on each line
    #[arg(long, value_name = "FILE")]
    points: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    frame: FrameFlag,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    raster: RasterFlags,
}

#[derive(Serialize)]
struct Answer {
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pixel: Option<[u32; 2]>,
    hit: bool,
    #[serde(flatten)]
    found: Option<Hit>,
}

#[derive(Serialize)]
struct Hit {
    object: Name,
    mesh: Option<Name>,
    instance: i64,
    triangle: u32,
    draw_call: u32,
    depth: Option<f32>,
}

#[derive(Serialize)]
struct Answers {
    version: u32,
    picks: Vec<Answer>,
}

pub(super) fn run(args: Args) -> Result<Status, Failure> {
    let (pairs, odd) = args.coordinates.as_chunks();
    if let [x] = odd {
        return Err(Failure::new(format_args!("a pixel is X and Y, but {x} has no Y after it")));
    }
    let listed = args.points.as_deref().map(read_points).transpose()?;
    let reel = args.scene.open(&args.input)?;
    args.raster.warn_of_unused(reel.document());
    let named = &args.frame.take(&args.input, &reel)?;
    let list = args.scene.plan(&args.input, named)?;
    let points = pairs.iter().chain(listed.iter().flatten());
    let pixels: Vec<_> =
        points.map(|&point| pixel_in(list.size(), point)).collect::<Result<_, _>>()?;
    let mut renderer = args.raster.renderer(reel.document());
    let frame = renderer.render(&list).map_err(|error| in_frame(&args.input, named, error))?;
    let picks = pixels.iter().map(|&[x, y]| ([x, y], frame.pick(&list, x, y)));
    if args.json {
        let mut picks: Vec<_> = picks.map(|(pixel, pick)| answer(pixel, pick)).collect();
        match picks.pop_if(|_| listed.is_none() && pairs.len() == 1) {
            Some(only) => print_json(&Answer { version: Some(1), pixel: None, ..only })?,
            None => print_json(&Answers { version: 1, picks })?,
        }
    } else {
        picks.map(|(pixel, pick)| sentence(pixel, pick)).try_for_each(print)?;
    }
    Ok(Status::Success)
}

fn pixel_in(size: Size, [x, y]: [i64; 2]) -> Result<[u32; 2], Failure> {
    match (u32::try_from(x), u32::try_from(y)) {
        (Ok(x), Ok(y)) if size.contains(x, y) => Ok([x, y]),
        _ => Err(Failure::new(format_args!("({x}, {y}) is outside the {size} frame"))),
    }
}

fn read_points(path: &Path) -> Result<Vec<[i64; 2]>, Failure> {
    let text = match path.to_str() {
        Some("-") => {
            let mut bytes = Vec::new();
            io::stdin().read_to_end(&mut bytes)?;
            text_of(path, &bytes)?.into_owned()
        }
        _ => reading().read_text(path)?,
    };
    let point = |(number, line): (usize, &str)| {
        let pair = line.split_once(',').or_else(|| line.split_once(char::is_whitespace));
        let point = pair.and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
        let cause = "a line is two whole numbers, X and Y";
        point.ok_or_else(|| LoadError::invalid(path, cause).at(Place::line(number)).into())
    };
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines.map(str::trim)).filter(|(_, line)| !line.is_empty()).map(point).collect()
}

fn answer(pixel: [u32; 2], pick: Option<Pick>) -> Answer {
    let found = pick.map(|Pick { source, distance }| Hit {
        object: source.object,
        mesh: source.mesh,
        instance: source.instance.map_or(-1, i64::from),
        triangle: source.triangle,
        draw_call: source.draw_call,
        depth: distance,
    });
    Answer { version: None, pixel: Some(pixel), hit: found.is_some(), found }
}

fn sentence([x, y]: [u32; 2], pick: Option<Pick>) -> String {
    let Some(Pick { source, distance }) = pick else {
        return format!("({x}, {y}): nothing");
    };
    let parts = [
        Some(format!("{:?}", source.object)),
        source.instance.map(|instance| format!("instance {instance}")),
        source.mesh.map(|mesh| format!("mesh {mesh:?}")),
        Some(format!("triangle {}, draw call {}", source.triangle, source.draw_call)),
        distance.map(|distance| format!("depth {distance}")),
    ];
    format!("({x}, {y}): {}", parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}
