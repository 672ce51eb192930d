//! The settings that a caller can put in place of a scene's own.

use std::{fmt, num::NonZeroU32, str::FromStr};

use super::options::Choice;
use crate::draw::{BlendSpace, Samples, Shading, Size};
use crate::scene::{AutoBatch, Scene};

/// Settings that replace a scene's own. The default replaces none.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Overrides {
    /// The size of a scene that states none.
    pub default_size: Option<Size>,
    /// The samples in each pixel.
    pub samples: Option<Samples>,
    /// Every texture uses its base filter.
    pub no_mipmaps: bool,
    /// What blending and resolving act on, where the colour space is linear.
    pub blend_space: Option<BlendSpace>,
    /// Every material's shading.
    pub shading: Option<Shading>,
    /// The background, as the 8-bit codes that show, with straight alpha.
    pub background: Option<[u8; 4]>,
    /// Frames the models, whatever cameras the file has.
    pub auto_camera: bool,
    /// How many textures a draw call of sprites may hold.
    pub textures_per_call: Option<NonZeroU32>,
    /// The automatic batching of every model that has none.
    pub auto_batch: Option<AutoBatch>,
    /// Scales a glTF file's lights.
    pub exposure: Option<Exposure>,
    /// Poses a glTF file this many seconds into its animation.
    pub time_seconds: Option<f32>,
    /// Which animation that is, in place of the first.
    pub animation: Option<Choice>,
}

impl Overrides {
    /// Applies those that are plain settings of a loaded scene. Readers heed the rest, since they
    /// change how a scene is built.
    pub(crate) fn apply(&self, scene: &mut Scene) {
        scene.samples = self.samples.unwrap_or(scene.samples);
        scene.mipmaps &= !self.no_mipmaps;
        scene.blend_space = self.blend_space.unwrap_or(scene.blend_space);
        scene.shading = self.shading.or(scene.shading);
        if let Some(codes) = self.background {
            scene.background = scene.color_space.color(codes);
        }
        if self.auto_camera {
            scene.camera = None;
        }
        let limits = self.textures_per_call.and_then(|most| scene.limits.with_textures(most.get()));
        scene.limits = limits.unwrap_or(scene.limits);
    }
}

/// What a glTF file's lights are multiplied by.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Exposure {
    /// As much as keeps the brightest light on the models from burning out, and at most 1.
    #[default]
    Auto,
    /// This, which is finite and not negative.
    Factor(f32),
}

impl FromStr for Exposure {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.parse::<f32>() {
            _ if text == "auto" => Ok(Self::Auto),
            Ok(factor) if factor.is_finite() && factor >= 0.0 => Ok(Self::Factor(factor)),
            _ => Err("an exposure is `auto` or a number that is not negative"),
        }
    }
}

impl fmt::Display for Exposure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Factor(factor) => factor.fmt(f),
        }
    }
}
