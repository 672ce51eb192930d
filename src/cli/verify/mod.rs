//! `refrast verify`.

mod causes;
pub(super) mod flags;

use std::{ffi::OsString, path::PathBuf, time::Instant};

use self::{
    causes::Restaging,
    flags::{Hearing, JudgeFlags},
};
use super::{
    batch::ReportFlags,
    common::{Failure, Status, command_line, print, print_json_value},
};
use crate::{
    check::{
        cause::{self, Cause},
        oracle::{Decision, Verdict},
    },
    report::{
        review::{Outcome, Review, Standing},
        verdict,
    },
};

/// Decide whether another backend's image is a legal rendering of a scene
#[derive(clap::Args)]
#[command(after_help = "Examples:
  refrast verify scene.json shot.png
  refrast verify model.glb canvas.png --profile three --samples 4
  refrast verify scene.glb frame.raw --format bgra8 --stride 5120 --size 1280x720 --profile vulkan
  refrast verify scene.json lcd.bin --format rgb565be --half-width --profile jet")]
pub(super) struct Args {
    /// A .json, .gltf, .glb or .obj file
    #[arg(value_name = "SCENE")]
    input: PathBuf,
    /// A PNG, which gives its size to a scene that states none, or a raw framebuffer with --format
    image: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    judging: JudgeFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

pub(super) fn run(args: Args) -> Result<Status, Failure> {
    args.reports.run_quietly("refrast verify", || {
        let started = Instant::now();
        let Hearing { frame_name, frame_names, list, profile, mask, judged, .. } =
            args.judging.hear(&args.input, Some(&args.image))?;
        let (image, verdict) = judged.ok_or_else(|| Failure::new("there is no image to judge"))?;
        let (judging, input, size) = (&args.judging, &args.input, image.size());
        let stage = Restaging { judging, input, size, frame: &frame_name, frames: &frame_names };
        let causes = judging.on_threads(|| {
            cause::explain_staged(&list, &image, &profile, &mask, &verdict, &stage)
        })?;
        let mut outcome = args.outcome(&verdict, &causes);
        outcome.duration = started.elapsed();
        if args.json {
            let mut document = verdict::to_json(&verdict);
            document["causes"] = serde_json::to_value(&causes)?;
            print_json_value(&document)?;
        } else {
            print(format_args!("{}: {}", verdict.decision, outcome.summary))?;
            let mut lines = outcome.cause.iter().chain(&outcome.details);
            lines.try_for_each(|line| print(format_args!("  {line}")))?;
        }
        if args.reports.wants_exhibits() {
            outcome.exhibits.push(verdict::exhibit(&frame_name, &list, &image, &profile, &verdict));
        }
        let facts = vec![
            ("Image", args.image.display().to_string()),
            ("Profile", args.judging.profile_name()),
        ];
        Ok(Review { facts, outcomes: vec![outcome], ..Review::default() })
    })
}

impl Args {
    fn outcome(&self, verdict: &Verdict, causes: &[Cause]) -> Outcome {
        let standing = if verdict.passed() { Standing::Passed } else { Standing::Failed };
        let mut outcome =
            Outcome::new(self.input.display().to_string(), standing, verdict::summary(verdict));
        outcome.details = verdict::details(verdict);
        let flags = causes.iter().map(|cause| &cause.flags).find(|flags| !flags.is_empty());
        if let Some(passing) = flags.and_then(|flags| self.judging.with(flags)) {
            let words: [OsString; 3] =
                ["verify".into(), self.input.clone().into(), self.image.clone().into()];
            let flags = passing.arguments().into_iter().map(OsString::from);
            let command = command_line(words.into_iter().chain(flags));
            outcome.details.insert(0, format!("it passes as: {command}"));
        }
        outcome.blame("", causes);
        outcome.kind = match verdict.decision {
            Decision::Pass => outcome.kind,
            Decision::Fail => "illegal pixels",
            Decision::Inconclusive => "inconclusive",
        };
        outcome.commands.push(("Reproduce", command_line(std::env::args_os().skip(1))));
        if let Some(finding) = verdict.findings.first() {
            let [x, y] = finding.pixel.map(|place| place.to_string().into());
            let mut image = OsString::from("--image=");
            image.push(&self.image);
            let words: [OsString; 5] = ["explain".into(), self.input.clone().into(), x, y, image];
            let flags = self.judging.arguments().into_iter().map(OsString::from);
            let command = command_line(words.into_iter().chain(flags));
            outcome.details.push(format!("to see how that first pixel is drawn: {command}"));
        }
        outcome
    }
}
