//! What a build of Jet decides once for a whole frame, and a scene need not say: whether it skips
//! collapsed triangles, and which table its camera's sines come from.

use std::f64::consts::PI;

use super::super::error::Error;
use super::super::frame_drawer::FrameDrawer;
use super::super::options::Options;
use super::super::pipeline::Pipeline;
use super::UNIT;
use super::doubt::{distinct, is_locked};
use super::setting::{Setting, in_jet_axes};
use super::turn::Turns;
use crate::draw::DrawList;
use crate::raster::Frame;

/// How many degrees an angle that is read from a single-precision matrix may be off.
const ANGLE_ERROR: f64 = 2e-4;

#[derive(Clone, Copy)]
pub(crate) struct Build {
    /// With `skip_zero_area` decided.
    pub options: Options,
    /// The camera's turns, unless they are those that we draw with.
    camera: Option<Turns>,
}

impl Build {
    /// All that fit the options, with the one that we draw first.
    pub(crate) fn all(list: &DrawList, options: Options) -> Vec<Self> {
        let skips = options.skip_zero_area.map_or(vec![false, true], |declared| vec![declared]);
        let others = cameras(list).into_iter().skip(1).map(Some);
        let builds = [None].into_iter().chain(others).flat_map(|camera| {
            skips.iter().map(move |&skip| Self { camera, options }.skipping(skip))
        });
        builds.collect()
    }

    pub(crate) fn skipping(self, skip: bool) -> Self {
        Self { options: Options { skip_zero_area: Some(skip), ..self.options }, ..self }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn has_our_camera(&self) -> bool {
        self.camera.is_none()
    }

    pub(crate) fn draw(&self, list: &DrawList) -> Result<Frame, Error> {
        let mut frame = Frame::new();
        FrameDrawer::from(self.pipeline()).draw(list, &mut frame).map(|_| frame)
    }

    pub(super) fn pipeline(&self) -> Pipeline {
        let mut pipeline = Pipeline::new(self.options);
        pipeline.stage.jet_camera = self.camera;
        pipeline
    }
}

/// Every camera that Jet may have where the list has its own, which comes first.
fn cameras(list: &DrawList) -> Vec<Turns> {
    let ours = Turns::of_camera(&in_jet_axes(list.view().world_to_view.matrix3));
    let mut all = vec![ours];
    if !Setting::new(list, None).lens.whole {
        return all;
    }
    for angles in angles(list) {
        if angles.iter().all(|angle| angle.fract() == 0.0) {
            let sine = |degrees: f64| (sine(degrees) * f64::from(UNIT)) as i32;
            all.push(Turns::of_sines(angles.map(|angle| [sine(angle), sine(angle + 90.0)])));
        }
        // Each angle may have been given as positive or as negative.
        let ways = angles.map(|angle| [angle, (angle - 360.0) % 360.0].map(by_float_table));
        all.extend((0..8).map(|way| Turns::of_sines([0, 1, 2].map(|i| ways[i][way >> i & 1]))));
    }
    distinct(all.into_iter(), |&turns| turns)
}

/// The turns about x, y and z that make the camera's matrix, in degrees from 0 to 360.
fn angles(list: &DrawList) -> Vec<[f64; 3]> {
    let given = list.view().world_to_view.matrix3;
    let m = in_jet_axes(given).map(|row| row.map(f64::from));
    let angle = |sin: f64, cos: f64| libm::atan2(sin, cos).to_degrees();
    let x = angle(m[2][1], libm::hypot(m[2][0], m[2][2]));
    let with_roll = |z: f64| {
        let (sin, cos) = libm::sincos(z.to_radians());
        [x, angle(cos * m[0][2] + sin * m[1][2], cos * m[0][0] + sin * m[1][0]), z]
    };
    let all = if is_locked(given.y_axis.z, given) {
        (0..360).map(|z| with_roll(z.into())).collect()
    } else {
        let [x, y, z] = with_roll(angle(-m[0][1], m[1][1]));
        vec![[x, y, z], [180.0 - x, y + 180.0, z + 180.0]]
    };
    let settled = |angle: f64| match (angle * 10.0).round() / 10.0 {
        tenth if (tenth - angle).abs() < ANGLE_ERROR => tenth.rem_euclid(360.0),
        _ => angle.rem_euclid(360.0),
    };
    all.into_iter().map(|angles| angles.map(settled)).collect()
}

fn sine(degrees: f64) -> f64 {
    libm::sin(degrees.rem_euclid(360.0) * PI / 180.0)
}

/// The sine and cosine under `FLOAT_CAMERA_ANGLES`. The angle is kept in single-precision radians
/// and truncated to tenths of a degree, so one whole degree in eight reads the entry before its own.
fn by_float_table(degrees: f64) -> [i32; 2] {
    let kept = (f64::from(degrees.to_radians() as f32 * 180.0) / PI) as f32;
    let entry = |degrees: f32| sine(f64::from((degrees * 10.0).trunc()) / 10.0) as f32;
    [kept, kept + 90.0].map(|degrees| (entry(degrees) * UNIT as f32) as i32)
}

#[cfg(test)]
mod tests {
    use super::by_float_table;

    #[test]
    fn some_whole_degrees_fall_a_tenth_short() {
        assert_eq!(by_float_table(-12.0), [-212, 1001]);
        // The sine of 12.9 degrees, where that of 13 is 230.
        assert_eq!(by_float_table(-13.0), [-228, 997]);
        assert_eq!(by_float_table(30.0), [512, 886]);
    }
}
