//! Times a scene's frames, counts their work, and compares both with a baseline.

mod baseline;
mod counters;
mod measure;

pub(crate) use baseline::{Baseline, Comparison};
pub(crate) use counters::Counters;
pub(crate) use measure::{FrameCounters, Measurement, Subject, forget_peak_memory};
