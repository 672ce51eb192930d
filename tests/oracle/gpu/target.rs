//! Blending, storing and resolving.

use std::sync::LazyLock;

use refrast::{
    draw::{Blend, BlendFactor, BlendOp, Color, ColorSpace},
    glam::Vec4,
};

use super::{Cell, Fault, Gpu};

static SRGB: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|code| ColorSpace::Linear.color([code as u8; 4]).r));

pub fn decoded(codes: [u8; 4], space: ColorSpace) -> Vec4 {
    let plain = Vec4::from(codes.map(f32::from)) / 255.0;
    let linear = || Vec4::from(codes.map(|code| SRGB[usize::from(code)])).with_w(plain.w);
    if space == ColorSpace::Linear { linear() } else { plain }
}

impl Gpu<'_> {
    /// A working colour in the target's space.
    pub(super) fn for_target(&self, color: Vec4) -> Vec4 {
        if self.list.target_space() == self.list.color_space() {
            return color;
        }
        let clamped = Color::from(color.clamp(Vec4::ZERO, Vec4::ONE).to_array());
        Vec4::from(clamped.linear_to_srgb().to_array()).with_w(color.w)
    }

    pub(super) fn blend(&self, mode: Blend, mut source: Vec4, stored: [u8; 4]) -> [u8; 4] {
        let (color, alpha) = match mode {
            Blend::Equations { color, alpha } => (color, alpha),
            Blend::Xor => {
                let [r, g, b, a] = self.store(source);
                return [r ^ stored[0], g ^ stored[1], b ^ stored[2], a.max(stored[3])];
            }
            _ => return self.store(source),
        };
        let in_steps =
            self.habits.blends_in_fixed_point && !self.is_linear() && !self.habits.rgb565;
        let rounded = |value: f32| if in_steps { (value * 255.0).round() / 255.0 } else { value };
        source = source.map(rounded);
        if self.habits.blends_in_fixed_point && self.is_linear() && !self.habits.rgb565 {
            source = self.load(self.store(source));
        }
        let product = |a: f32, b: f32| match self.has(Fault::BlendDividesBy256) {
            true => (a * b * (255.0 * 255.0 / 256.0)).floor() / 255.0,
            false => rounded(a * b),
        };
        let target = self.load(stored);
        self.store(Vec4::from([0, 1, 2, 3].map(|c| {
            let factor = |factor| match factor {
                BlendFactor::Zero => 0.0,
                BlendFactor::One => 1.0,
                BlendFactor::Half => rounded(0.5),
                BlendFactor::SourceColor => source[c],
                BlendFactor::OneMinusSourceColor => 1.0 - source[c],
                BlendFactor::SourceAlpha => source.w,
                BlendFactor::OneMinusSourceAlpha => 1.0 - source.w,
                BlendFactor::DestinationColor => target[c],
                BlendFactor::OneMinusDestinationColor => 1.0 - target[c],
                BlendFactor::DestinationAlpha => target.w,
                _ => 1.0 - target.w,
            };
            let equation = if c < 3 { color } else { alpha };
            let added = product(source[c], factor(equation.source));
            let kept = product(target[c], factor(equation.destination));
            match equation.op {
                BlendOp::Add => added + kept,
                BlendOp::Subtract => added - kept,
                _ => kept - added,
            }
        })))
    }

    fn is_linear(&self) -> bool {
        self.list.target_space() == ColorSpace::Linear
    }

    fn largest_codes(&self) -> Vec4 {
        if self.habits.rgb565 { Vec4::new(31.0, 63.0, 31.0, 255.0) } else { Vec4::splat(255.0) }
    }

    /// One pixel's codes, from those of its samples.
    pub(super) fn resolve(&self, samples: &[Cell]) -> [u8; 4] {
        let counted = match self.fault {
            Some(Fault::OneSampleResolved) => &samples[..1],
            Some(Fault::SampleMissing) => &samples[..samples.len().min(3)],
            _ => samples,
        };
        if counted.iter().all(|sample| sample.codes == samples[0].codes) {
            return samples[0].codes;
        }
        let mean = |value: &dyn Fn([u8; 4]) -> Vec4| {
            counted.iter().map(|sample| value(sample.codes)).sum::<Vec4>() / counted.len() as f32
        };
        if self.has(Fault::ResolvedInTheWrongSpace) {
            let wrong = if self.is_linear() { ColorSpace::Gamma } else { ColorSpace::Linear };
            return wrong.codes(mean(&|codes| decoded(codes, wrong)).to_array().into());
        }
        self.store(mean(&|codes| self.load(codes)))
    }

    fn load(&self, codes: [u8; 4]) -> Vec4 {
        if !self.habits.rgb565 {
            return decoded(codes, self.list.target_space());
        }
        let color =
            Color::from((Vec4::from(codes.map(f32::from)) / self.largest_codes()).to_array());
        (if self.is_linear() { color.srgb_to_linear() } else { color }).to_array().into()
    }

    pub(super) fn store(&self, value: Vec4) -> [u8; 4] {
        let value = if self.habits.rgb565 { value.with_w(1.0) } else { value };
        let color = Color::from(value.clamp(Vec4::ZERO, Vec4::ONE).to_array());
        let encoded =
            Vec4::from((if self.is_linear() { color.linear_to_srgb() } else { color }).to_array());
        (encoded * self.largest_codes() + self.habits.store_bias).to_array().map(|code| code as u8)
    }
}
