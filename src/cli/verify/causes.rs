//! Lets the search for causes load the scene again, just as `verify` would with further flags.

use std::path::Path;

use clap::Parser;

use super::flags::JudgeFlags;
use crate::{
    check::{cause::Stage, oracle::Profile},
    cli::common::quietly,
    draw::{DrawList, Size},
    format::{
        input::Exposure,
        model::{self, Loaded},
    },
    plan,
};

/// The frames that are offered on each side of the one that was judged.
const NEIGHBOURS: usize = 4;

pub(super) struct Restaging<'a> {
    pub judging: &'a JudgeFlags,
    pub input: &'a Path,
    pub size: Size,
    pub frame: &'a str,
    pub frames: &'a [String],
}

#[derive(Parser)]
#[command(no_binary_name = true, args_override_self = true)]
struct Line {
    #[command(flatten)]
    judging: JudgeFlags,
}

impl JudgeFlags {
    /// These flags and then `more`, which replace any of the same name.
    pub(super) fn with(&self, more: &[String]) -> Option<Self> {
        let mut judging = Line::try_parse_from([&self.arguments(), more].concat()).ok()?.judging;
        judging.sharing.clone_from(&self.sharing);
        Some(judging)
    }
}

impl Stage for Restaging<'_> {
    fn plan(&self, flags: &[String]) -> Option<(DrawList, Profile)> {
        let hearing =
            quietly(|| self.judging.with(flags)?.stage(self.input, Some(self.size)).ok())?;
        Some((hearing.list, hearing.profile))
    }

    fn exposure(&self) -> Option<f32> {
        match self.judging.loading(Some(self.size)).ok()?.1.overrides.exposure? {
            Exposure::Factor(factor) => Some(factor),
            _ => None,
        }
    }

    fn other_frames(&self) -> Vec<String> {
        let own = self.frames.iter().rposition(|name| name == self.frame).unwrap_or(0);
        let mut others: Vec<_> = (0..self.frames.len()).filter(|&at| at != own).collect();
        others.sort_by_key(|at| at.abs_diff(own));
        others.into_iter().take(2 * NEIGHBOURS).map(|at| self.frames[at].clone()).collect()
    }

    fn model(&self) -> Option<(Loaded, plan::Options)> {
        model::is_model(self.input).then_some(())?;
        let (_, options) = self.judging.loading(Some(self.size)).ok()?;
        Some((model::load(self.input, &options).ok()?, self.judging.scene.plan_options()))
    }
}
