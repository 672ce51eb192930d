//! `refrast render`.

use std::path::{Path, PathBuf};

use super::{
    batch::{SelectFlags, for_each_case},
    common::{Failure, Status, complain, guard, print, print_bytes, remark_on, warn, write_named},
    flags::{FrameFlag, RasterFlags, SceneFlags, in_frame},
};
use crate::{
    check::golden::{Case, Corpus, frame_stems},
    format::{
        output::{Change, Claim, Compression, Ledger, encode_png, encode_png_rows, real_path},
        scene_file::{self, Document, NamedFrame, Raster},
    },
    raster::{Rasterizer, fixed::ByteOrder},
    report::review::{View, counted},
};

/// Draw a scene, or every scene in a folder
#[derive(clap::Args)]
#[command(after_help = "Examples:
  refrast render level.glb -o level.png --size 1280x720
  refrast render corpus -o out/pictures
  refrast render scene.json -o calls.png --view draw-calls
  refrast render scene.json -o frame.rgb565 --format rgb565be --half-width")]
pub(super) struct Args {
    /// A .json, .gltf, .glb or .obj file, or a folder of them
    #[arg(value_name = "SCENE")]
    input: PathBuf,
    /// The file to write, or - for standard output; a folder when there are several pictures
    #[arg(long, short, value_name = "OUT")]
    output: PathBuf,
    /// Write every frame into the folder OUT, as SCENE@FRAME.png
    #[arg(long, conflicts_with = "frame")]
    all_frames: bool,
    /// Show how the frame was drawn, in place of its colours
    #[arg(long, conflicts_with = "format")]
    view: Option<View>,
    /// What to write; the raw formats imply --raster fixed
    #[arg(long, default_value = "png")]
    format: Format,
    #[command(flatten)]
    frame: FrameFlag,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    select: SelectFlags,
    #[command(flatten)]
    raster: RasterFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// RGB when the background is opaque, else RGBA
    Png,
    /// The stored buffer, top row first, low byte first
    #[value(name = "rgb565le")]
    Rgb565Le,
    /// The stored buffer, top row first, high byte first
    #[value(name = "rgb565be")]
    Rgb565Be,
}

pub(super) fn run(mut args: Args) -> Result<Status, Failure> {
    if args.format != Format::Png
        && *args.raster.raster.get_or_insert(Raster::Fixed) != Raster::Fixed
    {
        return Err(Failure::new("raw RGB565 comes only from --raster fixed"));
    }
    let corpus = args.select.corpus(&args.input);
    let names_folder = args.output.is_dir() || args.output.to_string_lossy().ends_with('/');
    // What is wrong with a lone file is for its reader to say.
    let is_chosen = args.input.is_dir() || !args.select.filter.is_empty();
    if let Some(reason) = corpus.iter().filter(|_| is_chosen).find_map(Corpus::why_empty) {
        Err(Failure::new(reason))
    } else if args.input.is_dir() || args.all_frames || names_folder {
        render_into_folder(&args, &corpus?)
    } else {
        render_one(&args)
    }
}

fn render_one(args: &Args) -> Result<Status, Failure> {
    let reel = args.scene.open(&args.input)?;
    args.raster.warn_of_unused(reel.document());
    let frame = args.frame.take(&args.input, &reel)?;
    let bytes = args.encode(&args.input, reel.document(), &frame, &args.raster)?;
    if args.output == Path::new("-") {
        print_bytes(&bytes)?;
    } else {
        let extension = args.output.extension();
        write_named(&args.output, &bytes)?;
        if args.format == Format::Png && extension.is_some_and(|e| !e.eq_ignore_ascii_case("png")) {
            warn(format_args!("{} is written as a PNG; see --format", args.output.display()));
        }
    }
    Ok(Status::Success)
}

/// A scene that fails does not stop the others.
fn render_into_folder(args: &Args, corpus: &Corpus) -> Result<Status, Failure> {
    if args.output == Path::new("-") {
        return Err(Failure::new("several pictures need a folder, not standard output"));
    }
    if real_path(&args.input) == real_path(&args.output) {
        let cause =
            "pictures need a folder of their own: among the scenes they could replace textures";
        return Err(Failure::new(cause));
    }
    let cases = corpus.cases();
    let raster = args.raster.for_one_of(cases.len());
    let ledger = (args.format != Format::Png).then(|| Ledger::open(&args.output));
    let draw = |case: &Case| args.draw_case(case, &raster, ledger.as_ref());
    let (mut changes, mut status) = (Vec::new(), Status::Success);
    for result in for_each_case(&cases, args.raster.threads, draw)? {
        match result {
            Ok((pictures, remarks)) => {
                remark_on(&remarks);
                changes.extend(pictures);
            }
            Err(failure) => {
                complain(failure);
                status = Status::BadInput;
            }
        }
    }
    let pictures = changes.len();
    changes.extend(ledger.filter(|_| pictures > 0).map(|list| list.close(guard())).transpose()?);
    guard().commit(changes)?;
    print(format_args!("wrote {} to {}", counted(pictures, "picture"), args.output.display()))?;
    Ok(status)
}

impl Args {
    /// Stages a scene's pictures. Raw ones are entered in `ledger`.
    fn draw_case(
        &self,
        case: &Case,
        raster: &RasterFlags,
        ledger: Option<&Ledger>,
    ) -> Result<(Vec<Change>, Document), Failure> {
        let reel = scene_file::open(case.path(), &self.scene.load_options())?;
        let stage = |frame: &NamedFrame, stem: &str| -> Result<Change, Failure> {
            let bytes = self.encode(case.path(), reel.document(), frame, raster)?;
            Ok(match ledger {
                Some(ledger) => ledger.write(guard(), &format!("{stem}.rgb565"), &bytes)?,
                None => {
                    guard().write(self.output.join(format!("{stem}.png")), bytes, Claim::Derived)?
                }
            })
        };
        let changes = if self.all_frames {
            let frames = reel.frames().zip(frame_stems(case.stem(), reel.frame_names()));
            frames.map(|(frame, stem)| stage(&frame?, &stem)).collect::<Result<_, _>>()?
        } else {
            vec![stage(&self.frame.take(case.path(), &reel)?, case.stem())?]
        };
        Ok((changes, Document { frames: Vec::new(), ..reel.into_document() }))
    }

    fn encode(
        &self,
        path: &Path,
        document: &Document,
        named: &NamedFrame,
        raster: &RasterFlags,
    ) -> Result<Vec<u8>, Failure> {
        let list = self.scene.plan(path, named)?;
        let mut renderer = raster.renderer(document);
        let frame = renderer.render(&list).map_err(|error| in_frame(path, named, error))?;
        if let Some(view) = self.view {
            return Ok(encode_png(&view.image(&list, frame), true, Compression::Fast));
        }
        Ok(match (self.format.byte_order(), raster.rasterizer(document)) {
            (Some(order), Rasterizer::Fixed(options)) => options.raw(&frame.to_image(), order),
            _ => encode_png_rows(frame.size(), frame.is_opaque(), Compression::Fast, &|y, row| {
                frame.read_row(y, row);
            }),
        })
    }
}

impl Format {
    fn byte_order(self) -> Option<ByteOrder> {
        match self {
            Self::Png => None,
            Self::Rgb565Le => Some(ByteOrder::Little),
            Self::Rgb565Be => Some(ByteOrder::Big),
        }
    }
}
