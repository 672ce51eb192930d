//! Timing one frame of one scene, again and again.

use std::{
    fs,
    num::NonZeroU32,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use super::Counters;
use crate::{
    draw::DrawList,
    format::{export, scene_file::NamedFrame},
    plan::{self, PlanError, Planner},
    raster::{RasterError, Rasterizer, Renderer, Work, fixed},
    scene::Scene,
};

/// Untimed frames, in which buffers grow and textures are converted.
const WARM_UP_FRAMES: u32 = 2;

/// What is measured.
pub(crate) struct Subject<'a> {
    pub name: &'a str,
    pub frame: &'a str,
    pub scene: &'a Scene,
    pub options: plan::Options,
    pub rasterizer: Rasterizer,
    pub load_time: Duration,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Measurement {
    pub scene: String,
    pub frame: String,
    pub size: [u32; 2],
    pub color_space: String,
    pub raster: String,
    pub frames: u32,
    pub threads: usize,
    pub simd: String,
    pub median_ms: f64,
    pub min_ms: f64,
    pub stages_ms: Stages,
    /// The whole process's, where the system tells it.
    pub peak_memory_bytes: Option<u64>,
    pub counters: Counters,
    /// The scene's other frames, which are counted but not timed. `None` where one frame was asked
    /// for, and in a baseline that an older refrast saved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub other_frames: Option<Vec<FrameCounters>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FrameCounters {
    pub frame: String,
    pub counters: Counters,
}

/// `load` happens once. The others are medians, and the last three are summed over the threads.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Stages {
    pub load: f64,
    pub plan: f64,
    pub transform: f64,
    pub bin: f64,
    pub raster: f64,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum MeasureError {
    #[error(transparent)]
    Plan(#[from] PlanError),
    #[error(transparent)]
    Raster(#[from] RasterError),
}

impl Subject<'_> {
    /// Each frame is planned and drawn from nothing but the scene; only storage is reused.
    pub fn measure(
        &self,
        renderer: Renderer,
        frames: NonZeroU32,
    ) -> Result<Measurement, MeasureError> {
        let (mut planner, mut list) = (Planner::default(), DrawList::default());
        let mut renderer = renderer.with_timing();
        let mut device = match self.rasterizer {
            Rasterizer::Fixed(options) => Some(Device::new(options)),
            Rasterizer::Fast | Rasterizer::Reference => None,
        };
        let convention = device.as_mut().map(|device| device.pipeline.options_mut().convention);
        let options = self.options.with_jet_order(convention == Some(fixed::Convention::Jet));
        let mut samples = Vec::new();
        for _ in 0..WARM_UP_FRAMES.saturating_add(frames.get()) {
            let start = Instant::now();
            planner.plan(self.scene, &options, &mut list)?;
            let planned = start.elapsed();
            let work = match &mut device {
                Some(device) => device.draw(&list).map_err(RasterError::from)?,
                None => renderer.render(&list).map(drop).map(|()| renderer.work())?,
            };
            samples.push([start.elapsed(), planned, work.transform, work.bin, work.raster]);
        }
        let peak_memory_bytes = peak_memory_bytes();
        if device.is_some() {
            planner.plan(self.scene, &self.options, &mut list)?;
            renderer.render(&list)?;
        }
        let [whole, plan, transform, bin, raster] = core::array::from_fn(|stage| {
            let mut times: Vec<_> =
                samples[WARM_UP_FRAMES as usize..].iter().map(|sample| sample[stage]).collect();
            times.sort_unstable();
            times
        });
        Ok(Measurement {
            scene: self.name.to_owned(),
            frame: self.frame.to_owned(),
            size: [list.size().width(), list.size().height()],
            color_space: export::color_space(list.color_space()).to_owned(),
            raster: String::from(match self.rasterizer {
                Rasterizer::Fast => "fast",
                Rasterizer::Reference => "reference",
                Rasterizer::Fixed(_) => "fixed",
            }),
            frames: frames.get(),
            threads: renderer.threads(),
            simd: renderer.simd().map_or("scalar", |simd| simd.name()).to_owned(),
            median_ms: median_ms(&whole),
            min_ms: milliseconds(whole[0]),
            stages_ms: Stages {
                load: milliseconds(self.load_time),
                plan: median_ms(&plan),
                transform: median_ms(&transform),
                bin: median_ms(&bin),
                raster: median_ms(&raster),
            },
            peak_memory_bytes,
            counters: Counters::of(self.scene, &list, renderer.work()),
            other_frames: None,
        })
    }
}

impl FrameCounters {
    pub fn of(
        named: &NamedFrame,
        options: &plan::Options,
        renderer: &mut Renderer,
    ) -> Result<Self, MeasureError> {
        let list = plan::draw_list(&named.scene, options)?;
        renderer.render(&list)?;
        let counters = Counters::of(&named.scene, &list, renderer.work());
        Ok(Self { frame: named.name.clone(), counters })
    }
}

/// The fixed-point path as a device runs it: to RGB565, without widening that to a `Frame`.
struct Device {
    pipeline: fixed::Pipeline,
    target: Vec<u16>,
}

impl Device {
    fn new(options: fixed::Options) -> Self {
        Self { pipeline: fixed::Pipeline::new(options), target: Vec::new() }
    }

    fn draw(&mut self, list: &DrawList) -> Result<Work, fixed::Error> {
        self.target.resize(list.size().pixels(), 0);
        let start = Instant::now();
        let mut prepared = self.pipeline.prepare(list)?;
        let transform = start.elapsed();
        prepared.next_band(&mut self.target)?;
        Ok(Work { transform, raster: start.elapsed() - transform, ..Work::default() })
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

fn median_ms(sorted: &[Duration]) -> f64 {
    milliseconds((sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2)
}

fn peak_memory_bytes() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

/// Starts the peak again from the memory in use now, so that one scene does not inherit another's.
pub(crate) fn forget_peak_memory() {
    // Where this fails the peak is still an upper bound.
    let _ = fs::write("/proc/self/clear_refs", "5");
}
