//! Saved measurements, and how a new one compares with them.

use std::{collections::BTreeMap, path::Path};

use serde::{Deserialize, Serialize};

use super::{Counters, FrameCounters, Measurement};
use crate::format::input::{LoadError, LoadOptions, Place, json_cause};

const VERSION: u32 = 1;

/// The baseline file, which is also what `bench --json` prints for a folder.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Baseline {
    pub version: u32,
    pub scenes: Vec<Measurement>,
}

/// One scene against the baseline.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Comparison {
    pub passed: bool,
    /// The median time over the baseline's. `None` when the baseline lacks the scene.
    pub time_ratio: Option<f64>,
    pub too_slow: bool,
    pub changed: Vec<Change>,
    /// The frames that the baseline lacks, and so cannot gate.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unknown_frames: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Change {
    /// `None` for the frame that was timed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<String>,
    pub counter: &'static str,
    pub was: u64,
    pub now: u64,
}

/// The two measurements are of different things.
#[derive(Debug, thiserror::Error)]
#[error("{scene}: the baseline measured {was}, not {now}")]
pub(crate) struct Incomparable {
    scene: String,
    was: String,
    now: String,
}

impl Baseline {
    pub fn new(scenes: Vec<Measurement>) -> Self {
        Self { version: VERSION, scenes }
    }

    /// Also takes what `bench --json` prints for one scene.
    pub fn read(path: &Path, options: &LoadOptions) -> Result<Self, LoadError> {
        #[derive(Deserialize)]
        struct Header {
            version: f64,
            scenes: Option<serde::de::IgnoredAny>,
        }
        let text = options.read_text(path)?;
        let invalid = |error: serde_json::Error| {
            LoadError::invalid(path, format_args!("this is not a baseline: {}", json_cause(&error)))
                .at(Place::position(error.line(), error.column()))
        };
        let header: Header = serde_json::from_str(&text).map_err(invalid)?;
        if header.version != f64::from(VERSION) {
            let cause = format_args!(
                "this baseline has version {}, and only {VERSION} is known",
                header.version
            );
            return Err(LoadError::invalid(path, cause));
        }
        match header.scenes {
            Some(_) => serde_json::from_str(&text),
            None => serde_json::from_str(&text).map(|only| Self::new(vec![only])),
        }
        .map_err(invalid)
    }

    /// Whether `now` has frames that the baseline's entry for it has never counted.
    pub fn gates_one_frame_of(&self, now: &Measurement) -> bool {
        now.other_frames.as_ref().is_some_and(|others| !others.is_empty())
            && self.scenes.iter().any(|was| was.scene == now.scene && was.other_frames.is_none())
    }

    /// This baseline with newer measurements. What they leave out stays as it was.
    pub fn updated(mut self, newer: Self) -> Self {
        for now in newer.scenes {
            match self.scenes.iter_mut().find(|was| was.scene == now.scene) {
                Some(was) => {
                    let other_frames = now.other_frames.or(was.other_frames.take());
                    *was = Measurement { other_frames, ..now };
                }
                None => self.scenes.push(now),
            }
        }
        self
    }

    /// A scene fails if the baseline lacks it or one of its frames, a counter has risen in any
    /// frame, or it has slowed by more than `max_slowdown_percent`.
    pub fn compare(
        &self,
        now: &Measurement,
        max_slowdown_percent: Option<u32>,
    ) -> Result<Comparison, Incomparable> {
        let Some(was) = self.scenes.iter().find(|was| was.scene == now.scene) else {
            return Ok(Comparison::default());
        };
        let setting = |m: &Measurement| {
            let Measurement { frame, size: [width, height], color_space, raster, .. } = m;
            format!("frame {frame:?} at {width}x{height} in {color_space} colour on {raster}")
        };
        if setting(was) != setting(now) {
            return Err(Incomparable {
                scene: now.scene.clone(),
                was: setting(was),
                now: setting(now),
            });
        }
        let mut changed = Vec::from_iter(changes(None, was.counters, now.counters));
        let mut unknown_frames = Vec::new();
        if let (Some(saved), Some(others)) = (&was.other_frames, &now.other_frames) {
            let saved: BTreeMap<_, _> =
                saved.iter().map(|one| (&one.frame, one.counters)).collect();
            for FrameCounters { frame, counters } in others {
                match saved.get(frame) {
                    Some(&was) => changed.extend(changes(Some(frame), was, *counters)),
                    None => unknown_frames.push(frame.clone()),
                }
            }
        }
        let time_ratio = now.median_ms / was.median_ms;
        let too_slow =
            max_slowdown_percent.is_some_and(|most| time_ratio > 1.0 + f64::from(most) / 100.0);
        let has_risen = changed.iter().any(|change| change.now > change.was);
        let passed = !too_slow && !has_risen && unknown_frames.is_empty();
        Ok(Comparison { passed, time_ratio: Some(time_ratio), too_slow, changed, unknown_frames })
    }
}

fn changes(frame: Option<&String>, was: Counters, now: Counters) -> impl Iterator<Item = Change> {
    let pairs = was.named().into_iter().zip(now.named()).filter(|(was, now)| was != now);
    pairs.map(move |((counter, was), (_, now))| Change { frame: frame.cloned(), counter, was, now })
}
