//! The flags that say how a scene is loaded and planned.

use std::{
    fmt::Display,
    num::NonZeroU32,
    path::{Path, PathBuf},
};

use super::{Words, argument, one_of, word};
use crate::{
    cli::common::{Failure, reading, remark_on},
    draw::{BlendSpace, ColorSpace, DrawList, Samples, Shading, Size},
    format::{
        input::{Choice, Exposure, LoadOptions, Overrides},
        scene_file::{self, NamedFrame, Reel},
    },
    plan,
    scene::AutoBatch,
};

const COLOR_SPACES: Words<ColorSpace> =
    &[("gamma", ColorSpace::Gamma), ("linear", ColorSpace::Linear)];
const BLEND_SPACES: Words<BlendSpace> =
    &[("linear", BlendSpace::Linear), ("encoded", BlendSpace::Encoded)];
const SAMPLES: Words<Samples> = &[("1", Samples::One), ("4", Samples::Four)];
const SHADINGS: Words<Shading> = &[
    ("unlit", Shading::Unlit),
    ("flat", Shading::Flat),
    ("gouraud", Shading::Gouraud),
    ("phong", Shading::Phong),
    ("pbr", Shading::Pbr),
];
const AUTO_BATCHES: Words<AutoBatch> =
    &[("static", AutoBatch::Static), ("dynamic", AutoBatch::Dynamic)];

/// How a scene is loaded and planned.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Scene")]
pub(in crate::cli) struct SceneFlags {
    /// Replace the scene's size; the camera keeps its vertical extent
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// Replace the scene's colour space
    #[arg(long, value_name = "SPACE", value_parser = one_of(COLOR_SPACES))]
    pub color_space: Option<ColorSpace>,
    /// In linear colour, whether blending and resolving act on light or on sRGB codes
    #[arg(long, value_name = "SPACE", value_parser = one_of(BLEND_SPACES))]
    pub blend_space: Option<BlendSpace>,
    /// Replace the scene's samples in a pixel
    #[arg(long, value_name = "N", value_parser = one_of(SAMPLES))]
    pub samples: Option<Samples>,
    /// Give every texture its base filter
    #[arg(long)]
    pub no_mipmaps: bool,
    /// Replace every material's shading
    #[arg(long, value_name = "MODEL", value_parser = one_of(SHADINGS))]
    pub shading: Option<Shading>,
    /// Replace the scene's background: #rrggbb or #rrggbbaa
    #[arg(long, value_name = "COLOR", value_parser = color_codes)]
    pub background: Option<[u8; 4]>,
    /// Scale a glTF file's lights: a number, or auto
    #[arg(long, value_name = "FACTOR")]
    pub exposure: Option<Exposure>,
    /// Pose a glTF file this far into its animation
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    pub time: Option<f32>,
    /// The animation to play, by name or index [default: the first]
    #[arg(long, value_name = "NAME")]
    pub animation: Option<Choice>,
    /// Batch every model that has no automatic batching of its own
    #[arg(long, value_name = "MODE", value_parser = one_of(AUTO_BATCHES))]
    pub auto_batch: Option<AutoBatch>,
    /// How many textures a draw call of sprites may hold [default: 1]
    #[arg(long, value_name = "N")]
    pub textures_per_call: Option<NonZeroU32>,
    /// Draw what is outside the view too
    #[arg(long)]
    pub no_culling: bool,
    /// Make every part, placement and sprite its own draw call
    #[arg(long)]
    pub no_batching: bool,
    /// The glTF scene to load, by name or index
    #[arg(id = "gltf_scene", long = "scene", value_name = "NAME")]
    pub scene: Option<Choice>,
    /// The glTF camera to look through, by name or index, or auto to frame the models
    #[arg(long, value_name = "NAME")]
    pub camera: Option<Choice>,
    /// Let model files read anything under DIR, besides their own folder
    #[arg(long, value_name = "DIR")]
    pub asset_root: Option<PathBuf>,
}

impl SceneFlags {
    pub fn load_options(&self) -> LoadOptions {
        let Self { size, color_space, scene, camera, asset_root, .. } = self.clone();
        let auto_camera = matches!(&camera, Some(Choice::Name(name)) if name == "auto");
        let overrides = Overrides {
            default_size: None,
            samples: self.samples,
            no_mipmaps: self.no_mipmaps,
            blend_space: self.blend_space,
            shading: self.shading,
            background: self.background,
            auto_camera,
            textures_per_call: self.textures_per_call,
            auto_batch: self.auto_batch,
            exposure: self.exposure,
            time_seconds: self.time,
            animation: self.animation.clone(),
        };
        let camera = camera.filter(|_| !auto_camera);
        LoadOptions { size, color_space, overrides, scene, camera, asset_root, ..reading() }
    }

    pub fn plan_options(&self) -> plan::Options {
        plan::Options::new().with_culling(!self.no_culling).with_batching(!self.no_batching)
    }

    /// Opens a scene, whose frames are then made one at a time, and prints its warnings.
    pub fn open(&self, path: &Path) -> Result<Reel, Failure> {
        let reel = scene_file::open(path, &self.load_options())?;
        remark_on(reel.document());
        Ok(reel)
    }

    pub fn plan(&self, path: &Path, frame: &NamedFrame) -> Result<DrawList, Failure> {
        let list = plan::draw_list(&frame.scene, &self.plan_options());
        list.map_err(|error| in_frame(path, frame, error))
    }

    /// The flags that were given, to repeat in another command line.
    pub fn arguments(&self) -> Vec<String> {
        let choice = |choice: &Choice| match choice {
            Choice::Index(index) => index.to_string(),
            Choice::Name(name) => name.clone(),
        };
        let arguments = [
            argument("size", self.size),
            argument("color-space", word(COLOR_SPACES, self.color_space)),
            argument("blend-space", word(BLEND_SPACES, self.blend_space)),
            argument("samples", word(SAMPLES, self.samples)),
            self.no_mipmaps.then(|| "--no-mipmaps".into()),
            argument("shading", word(SHADINGS, self.shading)),
            argument(
                "background",
                self.background.map(|c| format!("#{:08x}", u32::from_be_bytes(c))),
            ),
            argument("exposure", self.exposure),
            argument("time", self.time),
            argument("animation", self.animation.as_ref().map(choice)),
            argument("auto-batch", word(AUTO_BATCHES, self.auto_batch)),
            argument("textures-per-call", self.textures_per_call),
            self.no_culling.then(|| "--no-culling".into()),
            self.no_batching.then(|| "--no-batching".into()),
            argument("scene", self.scene.as_ref().map(choice)),
            argument("camera", self.camera.as_ref().map(choice)),
            argument("asset-root", self.asset_root.as_ref().map(|root| root.display())),
        ];
        arguments.into_iter().flatten().collect()
    }
}

fn color_codes(text: &str) -> Result<[u8; 4], &'static str> {
    // A shell takes an unquoted `#` for the start of a comment, so it may be left out.
    let digits = text.strip_prefix('#').unwrap_or(text);
    scene_file::hex_codes(&format!("#{digits}")).ok_or("a colour is #rrggbb or #rrggbbaa")
}

fn seconds(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|time: &f32| time.is_finite()).ok_or("a time is a number of seconds")
}

/// A frame could not be planned, or drawn.
pub(in crate::cli) fn in_frame(path: &Path, frame: &NamedFrame, cause: impl Display) -> Failure {
    Failure::new(format_args!("{}: frame {:?}: {cause}", path.display(), frame.name))
}

/// Which of a scene's frames is meant.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Scene")]
pub(in crate::cli) struct FrameFlag {
    /// The frame to take, in place of the last
    #[arg(long, value_name = "NAME")]
    pub frame: Option<String>,
}

impl FrameFlag {
    pub fn take(&self, path: &Path, reel: &Reel) -> Result<NamedFrame, Failure> {
        let wanted = self.frame.as_deref();
        reel.frame(wanted)?.ok_or_else(|| {
            let names: Vec<_> = reel.frame_names().iter().map(|name| format!("{name:?}")).collect();
            let (file, wanted, names) =
                (path.display(), wanted.unwrap_or_default(), names.join(", "));
            Failure::new(format_args!("{file}: there is no frame {wanted:?}; it has {names}"))
        })
    }
}
