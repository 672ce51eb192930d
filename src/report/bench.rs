//! A measurement, as text or JSON.

use std::fmt;

use serde::Serialize;

use super::review::{counted, grouped};
use crate::check::bench::{Comparison, Measurement};

#[derive(Serialize)]
pub(crate) struct BenchResult {
    #[serde(flatten)]
    pub measurement: Measurement,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Comparison>,
}

impl fmt::Display for BenchResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Measurement {
            scene,
            size: [width, height],
            raster,
            simd,
            median_ms,
            min_ms,
            stages_ms: stages,
            ..
        } = &self.measurement;
        let threads = counted(self.measurement.threads, "thread");
        let frames = counted(self.measurement.frames as usize, "frame");
        writeln!(f, "{scene}: {median_ms:.2} ms median, {min_ms:.2} ms least, of {frames}")?;
        writeln!(f, "  {width}x{height} on {raster}, {simd}, {threads}")?;
        writeln!(
            f,
            "  plan {:.2} ms, transform {:.2} ms, bin {:.2} ms, raster {:.2} ms; loaded in {:.2} ms",
            stages.plan, stages.transform, stages.bin, stages.raster, stages.load
        )?;
        let counters = self
            .measurement
            .counters
            .named()
            .map(|(name, count)| format!("{name} {}", grouped(count)));
        write!(f, "  {}\n  {}", counters[..4].join(", "), counters[4..].join(", "))?;
        if let Some(bytes) = self.measurement.peak_memory_bytes {
            write!(f, ", peak memory {:.1} MiB", bytes as f64 / f64::from(1 << 20))?;
        }
        self.baseline.iter().try_for_each(|comparison| write_comparison(f, comparison))
    }
}

fn write_comparison(f: &mut fmt::Formatter<'_>, comparison: &Comparison) -> fmt::Result {
    let verdict = |failed| if failed { "FAIL" } else { "ok" };
    let Some(ratio) = comparison.time_ratio else {
        let ways = "save it again, or give the folder that it was saved from and a --filter";
        return write!(f, "\n  FAIL: the baseline does not have this scene; {ways}");
    };
    write!(f, "\n  {}: {ratio:.2} times the baseline's time", verdict(comparison.too_slow))?;
    for frame in &comparison.unknown_frames {
        write!(f, "\n  FAIL: the baseline does not have frame {frame:?}; save it again")?;
    }
    if comparison.changed.is_empty() && comparison.unknown_frames.is_empty() {
        write!(f, "\n  ok: every counter equals the baseline's")?;
    }
    comparison.changed.iter().try_for_each(|change| {
        let (rose, was, now) = (change.now > change.was, grouped(change.was), grouped(change.now));
        let way = if rose { "rose" } else { "fell" };
        write!(f, "\n  {}: {} {way} from {was} to {now}", verdict(rose), change.counter)?;
        change.frame.iter().try_for_each(|frame| write!(f, " in frame {frame:?}"))
    })
}
