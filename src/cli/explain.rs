//! `refrast explain`.

use std::path::PathBuf;

use super::{
    batch::ReportFlags,
    common::{Failure, Status, print, print_json_value, warn},
    verify::flags::JudgeFlags,
};
use crate::{
    check::oracle,
    raster::Rasterizer,
    report::{
        review::{Outcome, Review, Standing},
        verdict::PixelStory,
    },
};

/// List every fragment at a pixel, and why it was kept or dropped
#[derive(clap::Args)]
#[command(
    after_help = "It takes every flag of verify, and lists the colours that verify then allows.

Examples:
  refrast explain scene.json 160 120
  refrast explain model.glb 141 88 --image canvas.png --profile three --samples 4
  refrast explain scene.glb 141 88 --size 1280x720 --profile d3d11 --json"
)]
pub(super) struct Args {
    /// A .json, .gltf, .glb or .obj file
    #[arg(value_name = "SCENE")]
    input: PathBuf,
    /// Pixels from the left
    #[arg(allow_negative_numbers = true)]
    x: i64,
    /// Pixels from the top
    #[arg(allow_negative_numbers = true)]
    y: i64,
    /// Judge this image as verify does, and say how the pixel fares
    #[arg(long, value_name = "IMAGE")]
    image: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    judging: JudgeFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

pub(super) fn run(args: Args) -> Result<Status, Failure> {
    args.reports.run_quietly("refrast explain", || {
        let hearing = args.judging.hear(&args.input, args.image.as_deref())?;
        if matches!(hearing.rasterizer, Rasterizer::Fixed(_)) || hearing.profile.fixed.is_some() {
            warn("explain cannot follow the fixed-point rasterizer, so the fragments are `reference`'s");
        }
        let list = &hearing.list;
        let [x, y] = [args.x, args.y].map(|place| u32::try_from(place).unwrap_or(u32::MAX));
        let mut story = PixelStory::new(list, x, y).ok_or_else(|| {
            Failure::new(format_args!("({}, {}) is outside the {} frame", args.x, args.y, list.size()))
        })?;
        let (profile, pixels) = (&hearing.profile, &[[x, y]]);
        let allowed = args.judging.on_threads(|| match &hearing.judged {
            Some((image, verdict)) => {
                story.seen = image.get(x, y).map(|color| (color, verdict.status(x, y)));
                verdict.allowed_at(list, profile, pixels)
            }
            None => oracle::allowed_at(list, profile, pixels, &Default::default()),
        })?;
        story.allowed = allowed.ok().map(|ranges| match hearing.mask.covers(x, y) {
            true => (args.judging.profile_name(), Vec::new()),
            false => (args.judging.profile_name(), ranges.concat()),
        });
        match args.json {
            true => print_json_value(&story.to_json())?,
            false => print(story.lines().join("\n"))?,
        }
        let summary = format!("pixel ({x}, {y})");
        let mut outcome = Outcome::new(args.input.display().to_string(), Standing::Passed, summary);
        outcome.details = story.lines();
        Ok(Review { outcomes: vec![outcome], ..Review::default() })
    })
}
