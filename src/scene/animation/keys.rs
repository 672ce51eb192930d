//! A value that changes with time, and how it is interpolated between its keys.

use glam::{DVec4, Quat, Vec3, Vec4};

use crate::Arc;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    /// Hermite's curve. Each key is an in-tangent, a value and an out-tangent.
    Cubic,
}

impl Interpolation {
    fn entries_per_key(self) -> usize {
        if self == Self::Cubic { 3 } else { 1 }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum KeysError {
    #[error("there are no keys")]
    Empty,
    #[error("the time of key {0} is not finite")]
    TimeNotFinite(usize),
    #[error("the time of key {0} is earlier than that of the key before")]
    Unordered(usize),
    #[error("{keys} keys need {needed} numbers, but there are {found}")]
    Length { keys: usize, needed: u64, found: usize },
}

/// At least one time in seconds. All are finite, and none is less than the one before.
#[derive(Clone, Debug)]
pub(crate) struct Times(Arc<[f32]>);

impl Times {
    /// Exporters write two keys at one time for a jump, so that is allowed.
    pub fn new(seconds: Arc<[f32]>) -> Result<Self, KeysError> {
        if let Some(key) = seconds.iter().position(|time| !time.is_finite()) {
            return Err(KeysError::TimeNotFinite(key));
        }
        match seconds.windows(2).position(|pair| pair[1] < pair[0]) {
            Some(before) => Err(KeysError::Unordered(before + 1)),
            None if seconds.is_empty() => Err(KeysError::Empty),
            None => Ok(Self(seconds)),
        }
    }
}

/// `width` numbers at each of some times. Outside those times the nearest key holds.
#[derive(Clone, Debug)]
pub(crate) struct Keys {
    times: Times,
    values: Arc<[f32]>,
    width: usize,
    interpolation: Interpolation,
}

/// Where a time falls among the keys.
#[derive(Clone, Copy)]
enum Interval {
    At(usize),
    After { key: usize, share: f64, gap_seconds: f64 },
}

impl Keys {
    pub fn new(
        times: Times,
        values: Arc<[f32]>,
        width: usize,
        interpolation: Interpolation,
    ) -> Result<Self, KeysError> {
        let (keys, found) = (times.0.len(), values.len());
        let needed = keys as u64 * (width * interpolation.entries_per_key()) as u64;
        match needed == found as u64 {
            true => Ok(Self { times, values, width, interpolation }),
            false => Err(KeysError::Length { keys, needed, found }),
        }
    }

    /// The time of the last key.
    pub fn end_seconds(&self) -> f32 {
        self.times.0[self.times.0.len() - 1]
    }

    /// The least number in any key's value.
    pub fn least(&self) -> f32 {
        let values = (0..self.times.0.len()).flat_map(|key| self.value(key));
        values.copied().fold(f32::INFINITY, f32::min)
    }

    /// All `width` numbers.
    pub fn numbers(&self, seconds: f32) -> impl Iterator<Item = f32> {
        let interval = self.interval(seconds);
        (0..self.width).map(move |lane| self.number(interval, lane))
    }

    /// For keys of three numbers.
    pub fn vector(&self, seconds: f32) -> Vec3 {
        let interval = self.interval(seconds);
        Vec3::from_array(core::array::from_fn(|lane| self.number(interval, lane)))
    }

    /// For keys of four numbers.
    pub fn rotation(&self, seconds: f32) -> Quat {
        unit_rotation(match self.interval(seconds) {
            Interval::After { key, share, .. } if self.interpolation == Interpolation::Linear => {
                let unit = |key| Vec4::from(unit_rotation(Vec4::from_slice(self.value(key))));
                short_arc(unit(key).as_dvec4(), unit(key + 1).as_dvec4(), share).as_vec4()
            }
            interval => Vec4::from_array(core::array::from_fn(|lane| self.number(interval, lane))),
        })
    }

    fn interval(&self, seconds: f32) -> Interval {
        let times = &self.times.0;
        let Some(key) = times.partition_point(|&time| time <= seconds).checked_sub(1) else {
            return Interval::At(0);
        };
        match times.get(key + 1) {
            Some(&next) if times[key] < seconds && self.interpolation != Interpolation::Step => {
                let gap_seconds = f64::from(next) - f64::from(times[key]);
                let share = (f64::from(seconds) - f64::from(times[key])) / gap_seconds;
                Interval::After { key, share, gap_seconds }
            }
            _ => Interval::At(key),
        }
    }

    fn number(&self, interval: Interval, lane: usize) -> f32 {
        let (key, t, gap) = match interval {
            Interval::At(key) => return self.value(key)[lane],
            Interval::After { key, share, gap_seconds } => (key, share, gap_seconds),
        };
        let [from, to] = [key, key + 1].map(|key| f64::from(self.value(key)[lane]));
        if self.interpolation != Interpolation::Cubic {
            return (from + (to - from) * t) as f32;
        }
        let slope = |entry: usize| f64::from(self.values[entry * self.width + lane]) * gap;
        let (leaving, arriving) = (slope(3 * key + 2), slope(3 * key + 3));
        let rest = 1.0 - t;
        let eased = from + (to - from) * (t * t * (3.0 - 2.0 * t));
        (eased + t * rest * (leaving * rest - arriving * t)) as f32
    }

    fn value(&self, key: usize) -> &[f32] {
        let entries = self.interpolation.entries_per_key();
        &self.values[(key * entries + entries / 2) * self.width..][..self.width]
    }
}

/// Rounded or quantized quaternions are not quite of unit length. Zero stands for no rotation.
pub(crate) fn unit_rotation(quaternion: Vec4) -> Quat {
    match quaternion == Vec4::ZERO {
        true => Quat::IDENTITY,
        false => Quat::from_vec4(quaternion.as_dvec4().normalize_or(DVec4::NAN).as_vec4()),
    }
}

/// A share of the shorter way from one unit quaternion to another, at an even pace.
fn short_arc(from: DVec4, to: DVec4, share: f64) -> DVec4 {
    let to = if from.dot(to) < 0.0 { -to } else { to };
    // Unlike an arc cosine, this stays accurate for rotations that are nearly equal.
    let angle = 2.0 * libm::atan2(from.distance(to), (from + to).length());
    if angle == 0.0 {
        return from;
    }
    (from * libm::sin((1.0 - share) * angle) + to * libm::sin(share * angle)) / libm::sin(angle)
}
