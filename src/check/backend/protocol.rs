//! The messages, each one line of JSON.
//!
//! Replies may hold no unknown key, since a misspelt `draw_calls` would quietly switch a check off.

use std::{collections::BTreeSet, fmt::Display, num::NonZeroU32, path::Path, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::{Value, json};

use crate::{
    check::oracle::{DeviceTraits, MipChain, SamplePositions},
    draw::Name,
    format::{
        export::Feature,
        framebuffer::{Origin, PixelFormat},
    },
    raster::fixed::{self, Convention, Field, Texturing, TriangleDepth},
};

pub(super) const VERSION: u32 = 1;

/// What a backend says about itself.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Hello {
    version: u32,
    pub name: String,
    #[serde(default)]
    pub input: Input,
    #[serde(deserialize_with = "by_name")]
    pub format: FrameFormat,
    #[serde(default, deserialize_with = "by_name")]
    pub origin: Origin,
    /// The name of some rules or of a preset, or a file's path.
    pub profile: Option<String>,
    subpixel_bits: Option<u8>,
    subtexel_bits: Option<u8>,
    depth_bits: Option<u8>,
    sample_positions: Option<SamplePositions>,
    mip_chain: Option<MipChain>,
    anisotropy: Option<u8>,
    #[serde(default)]
    pub unsupported: BTreeSet<Feature>,
    #[serde(default)]
    pub supports: BTreeSet<Feature>,
    pub textures_per_call: Option<NonZeroU32>,
    /// The kinds of scene file that it loads, if not all.
    pub scene_formats: Option<BTreeSet<SceneFormat>>,
    pub max_size: Option<[u32; 2]>,
    #[serde(default)]
    pub picks: bool,
}

impl Hello {
    pub fn device(&self) -> DeviceTraits {
        let Self {
            subpixel_bits,
            subtexel_bits,
            depth_bits,
            sample_positions,
            mip_chain,
            anisotropy,
            ..
        } = *self;
        DeviceTraits {
            subpixel_bits,
            subtexel_bits,
            depth_bits,
            sample_positions,
            mip_chain,
            anisotropy,
        }
    }

    /// Whether it loads scenes whose file has this extension.
    pub fn loads(&self, extension: &str) -> bool {
        let format = serde_json::from_value(extension.into());
        self.scene_formats.as_ref().is_none_or(|all| format.is_ok_and(|one| all.contains(&one)))
    }

    /// The first thing in it that cannot be so.
    fn fault(&self) -> Option<String> {
        if (self.format, self.origin) == (FrameFormat::Png, Origin::BottomLeft) {
            return Some("a PNG's origin is always top-left".to_owned());
        }
        if let Some(both) = self.supports.intersection(&self.unsupported).next() {
            return Some(format!("it lists {both} in both \"supports\" and \"unsupported\""));
        }
        let numbers = [
            ("subpixel_bits", self.subpixel_bits, 4..=32),
            ("subtexel_bits", self.subtexel_bits, 4..=32),
            ("depth_bits", self.depth_bits, 16..=32),
            ("anisotropy", self.anisotropy, 1..=16),
        ];
        let (key, _, legal) =
            numbers.iter().find(|(_, n, legal)| n.is_some_and(|n| !legal.contains(&n)))?;
        Some(format!("its {key} must be from {} to {}", legal.start(), legal.end()))
    }

    /// Whether frames with this feature may be sent.
    pub fn has(&self, feature: Feature) -> bool {
        let is_offered = match feature {
            Feature::TransparentBackground => matches!(
                self.format,
                FrameFormat::Png | FrameFormat::Raw(PixelFormat::Rgba8 | PixelFormat::Bgra8)
            ),
            Feature::ItemTextures if self.textures_per_call.is_some() => true,
            _ => !Feature::OPT_IN.contains(&feature) || self.supports.contains(&feature),
        };
        is_offered && !self.unsupported.contains(&feature)
    }
}

/// A kind of scene, by its file's extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SceneFormat {
    Json,
    Gltf,
    Glb,
    Obj,
}

/// What a backend draws from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Input {
    /// Our draw calls, which tests its rasterizer.
    #[default]
    DrawList,
    /// The scene, which tests its batcher too.
    Scene,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FrameFormat {
    Png,
    Raw(PixelFormat),
}

impl FromStr for FrameFormat {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "png" => Ok(Self::Png),
            _ => text.parse().map(Self::Raw).map_err(|unknown| format!("{unknown}, png")),
        }
    }
}

fn by_name<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(from: D) -> Result<T, D::Error> {
    String::deserialize(from)?.parse().map_err(de::Error::custom)
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "draw")]
pub(super) struct DrawRequest<'a> {
    pub id: u64,
    pub name: &'a str,
    pub scene: &'a Path,
    pub frame: &'a str,
    pub size: [u32; 2],
    pub color_space: &'static str,
    pub culling: bool,
    pub batching: bool,
    pub fixed: Option<Value>,
    pub draw_list: &'a Path,
    pub output: &'a Path,
    pub picks: &'a [[u32; 2]],
    #[serde(flatten)]
    pub settings: &'a Settings<'a>,
}

/// What a backend that loads the scene for itself cannot read there, since flags or its own hello
/// may have changed it.
#[derive(Serialize)]
pub(super) struct Settings<'a> {
    pub samples: u32,
    pub blend_space: &'static str,
    pub clear: [u8; 4],
    pub mipmaps: bool,
    pub shading: Option<&'static str>,
    pub textures_per_call: u32,
    pub time: Option<f32>,
    pub animation: Option<Value>,
    pub exposure: Option<f32>,
    pub gltf_scene: Option<Value>,
    pub auto_batch: Option<&'static str>,
    pub without: &'a BTreeSet<Feature>,
}

pub(super) enum DrawReply {
    Frame(FrameReply),
    Skip(Skip),
    Error(Refusal),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FrameReply {
    pub stride: Option<usize>,
    pub draw_calls: Option<Vec<ReportedCall>>,
    #[serde(default)]
    pub picks: Vec<PickReply>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Skip {
    pub reason: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Refusal {
    pub message: String,
}

/// One of a backend's draw calls, in the form that `inspect --json` has.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a draw call, as an object")]
pub(crate) struct ReportedCall {
    pub objects: Vec<Name>,
    pub triangles: u32,
    pub vertices: Option<u32>,
    #[serde(default, rename = "reason")]
    pub _reason: de::IgnoredAny,
    #[serde(default, rename = "instanced")]
    pub _instanced: de::IgnoredAny,
}

/// One of a backend's picks, in the form that `pick --json` has.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a pick, as an object")]
pub(crate) struct PickReply {
    pub hit: bool,
    pub object: Option<Name>,
    pub mesh: Option<Name>,
    pub instance: Option<i64>,
    pub triangle: Option<u32>,
    #[serde(default, rename = "version")]
    pub _version: de::IgnoredAny,
    #[serde(default, rename = "pixel")]
    pub _pixel: de::IgnoredAny,
    #[serde(default, rename = "draw_call")]
    pub _draw_call: de::IgnoredAny,
    #[serde(default, rename = "depth")]
    pub _depth: de::IgnoredAny,
}

pub(super) fn greeting() -> Value {
    json!({ "type": "hello", "version": VERSION, "refrast": env!("CARGO_PKG_VERSION") })
}

pub(super) fn read_hello(line: &[u8]) -> Result<Hello, String> {
    let (kind, fields) = open(line)?;
    match (kind.as_str(), &fields["version"]) {
        ("error", _) => {
            Err(format!("it answered the greeting with an error: {}", fields["message"]))
        }
        ("hello", version) if version.is_number() && *version != VERSION => {
            Err(format!("it speaks version {version}, and this refrast speaks {VERSION}"))
        }
        ("hello", _) => {
            let hello: Hello = typed(&kind, fields)?;
            hello.fault().map_or(Ok(hello), Err)
        }
        _ => Err(format!("its first message has the type {kind:?}, not \"hello\"")),
    }
}

pub(super) fn read_reply(line: &[u8], id: u64) -> Result<DrawReply, String> {
    let (kind, mut fields) = open(line)?;
    match fields.as_object_mut().and_then(|fields| fields.remove("id")) {
        Some(found) if found == id => {}
        Some(found) => return Err(format!("its answer to request {id} has the id {found}")),
        None => return Err(format!("its answer to request {id} has no \"id\"")),
    }
    match kind.as_str() {
        "frame" => typed(&kind, fields).map(DrawReply::Frame),
        "skip" => typed(&kind, fields).map(DrawReply::Skip),
        "error" => typed(&kind, fields).map(DrawReply::Error),
        _ => Err(format!("it answered with the type {kind:?}, not frame, skip or error")),
    }
}

/// A message's type, and its other fields.
fn open(line: &[u8]) -> Result<(String, Value), String> {
    let quoted = || {
        let text = String::from_utf8_lossy(line.trim_ascii());
        let start: String = text.chars().take(80).collect();
        format!("{start:?}{}", if start.len() < text.len() { "..." } else { "" })
    };
    let mut fields: serde_json::Map<String, Value> =
        serde_json::from_slice(line).map_err(|error| {
            let rule = "each message is one line, and logs belong on standard error";
            format!("{} is not a JSON object ({error}); {rule}", quoted())
        })?;
    match fields.remove("type") {
        Some(Value::String(kind)) => Ok((kind, fields.into())),
        _ => Err(format!("{} has no \"type\"", quoted())),
    }
}

fn typed<T: de::DeserializeOwned>(kind: &str, fields: Value) -> Result<T, String> {
    serde_path_to_error::deserialize(fields).map_err(|error| format!("in its {kind:?}: {error}"))
}

/// The options under the names that a scene file gives them.
pub(super) fn fixed_options(options: &fixed::Options) -> Value {
    json!({
        "convention": match options.convention {
            Convention::Standard => "standard",
            Convention::Jet => "jet",
        },
        "depth_buffer": options.depth_buffer,
        "texturing": match options.texturing {
            Texturing::Perspective => "perspective",
            Texturing::Affine => "affine",
        },
        "screen_door": options.screen_door,
        "triangle_depth": match options.triangle_depth {
            TriangleDepth::PerPixel => "per_pixel",
            TriangleDepth::Mean => "mean",
            TriangleDepth::Farthest => "farthest",
        },
        "half_width": options.half_width,
        "field": options.field.map(|field| match field {
            Field::Even => "even",
            Field::Odd => "odd",
        }),
    })
}
