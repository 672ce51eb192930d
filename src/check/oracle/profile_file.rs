//! Profiles as JSON files, and the presets among them.

use std::{collections::BTreeMap, fmt, num::NonZeroU32, path::Path, str::FromStr};

use serde::Deserialize;

use super::{DeviceTraits, Engine, Profile, Rules};
use crate::{
    draw::BlendSpace,
    format::input::{Exposure, LoadError, LoadOptions, Place},
};

const PRESETS: [(&str, &str); 3] = [
    ("three", include_str!("presets/three.json")),
    ("pixi", include_str!("presets/pixi.json")),
    ("tetra3d", include_str!("presets/tetra3d.json")),
];

/// A [`Profile`], with the settings under which its engine loads a scene.
///
/// ```
/// use refrast::{check::oracle::EngineProfile, draw::BlendSpace, format::input::LoadOptions};
///
/// let (three, mut options) = ("three".parse::<EngineProfile>()?, LoadOptions::default());
/// three.apply(&mut options); // Load with these, and verify with `three.profile`.
/// assert_eq!(options.overrides.blend_space, Some(BlendSpace::Encoded));
/// # Ok::<(), refrast::format::input::LoadError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct EngineProfile {
    /// What the oracle judges by.
    pub profile: Profile,
    name: String,
    scene: Settings,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: Option<u32>,
    rules: Option<String>,
    #[serde(default)]
    scene: Settings,
    #[serde(default)]
    engine: Engine,
    #[serde(default)]
    device: DeviceTraits,
    /// Where each value comes from. It is for readers.
    #[serde(default, rename = "sources")]
    _sources: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    blend_space: Option<Blending>,
    exposure: Option<f32>,
    textures_per_call: Option<NonZeroU32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Blending {
    Linear,
    Encoded,
}

impl EngineProfile {
    /// The rules or the preset of this name, or else the JSON file at this path.
    pub fn load(name: &str, options: &LoadOptions) -> Result<Self, LoadError> {
        if let Ok(rules) = name.parse::<Rules>() {
            return Ok(rules.into());
        }
        if let Some((_, text)) = PRESETS.iter().find(|(preset, _)| *preset == name) {
            return Self::from_json(name, text);
        }
        let text = options.read_text(Path::new(name)).map_err(|error| match name.contains(['.', '/', '\\']) {
            true => error,
            false => LoadError::invalid(name, "a profile is gl, vulkan, d3d11, exact, jet, three, pixi, tetra3d or a JSON file"),
        })?;
        Self::from_json(name, &text)
    }

    /// A profile from its JSON. `name` is what messages and reports call it.
    pub fn from_json(name: &str, text: &str) -> Result<Self, LoadError> {
        let invalid = |key: &str, cause: &dyn fmt::Display| {
            LoadError::invalid(name, cause).at(Place::default().with_path(key))
        };
        let mut reader = serde_json::Deserializer::from_str(text);
        let file: File = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
            invalid(error.path().to_string().trim_start_matches(['.', '?']), error.inner())
        })?;
        reader.end().map_err(|error| LoadError::invalid(name, error))?;
        let rules = file.rules.as_deref().map_or(Ok(Rules::default()), str::parse);
        let rules = rules.map_err(|error| invalid("rules", &error))?;
        let File { scene, engine, device, .. } = file;
        let is_in =
            |value: Option<f32>, lo, hi| value.is_none_or(|value| (lo..=hi).contains(&value));
        let has_at_least =
            |bits: Option<u8>, least| bits.is_none_or(|bits| (least..=32).contains(&bits));
        let demands = [
            ("version", file.version.is_none_or(|version| version == 1), "the only version is 1"),
            (
                "scene.exposure",
                is_in(scene.exposure, 0.0, f32::MAX),
                "it is finite and not negative",
            ),
            ("engine.unclipped", engine.affine || !engine.unclipped, "it needs `affine`"),
            (
                "engine.brdf.least_roughness",
                is_in(engine.brdf.least_roughness, 0.001, 1.0),
                "it is from 0.001 to 1",
            ),
            ("device.subpixel_bits", has_at_least(device.subpixel_bits, 4), "it is from 4 to 32"),
            ("device.subtexel_bits", has_at_least(device.subtexel_bits, 4), "it is from 4 to 32"),
            ("device.depth_bits", has_at_least(device.depth_bits, 16), "it is from 16 to 32"),
            (
                "device.anisotropy",
                is_in(device.anisotropy.map(f32::from), 1.0, 16.0),
                "it is from 1 to 16",
            ),
        ];
        if let Some((key, _, demand)) = demands.iter().find(|(_, holds, _)| !holds) {
            return Err(invalid(key, demand));
        }
        let profile = Profile { engine, ..Profile::new(rules) }.with_device(&device);
        Ok(Self { profile, name: name.to_owned(), scene })
    }

    /// Gives `options` the engine's settings, where they have none of their own.
    pub fn apply(&self, options: &mut LoadOptions) {
        let (own, Settings { blend_space, exposure, textures_per_call }) =
            (&mut options.overrides, self.scene);
        own.blend_space = own.blend_space.or(blend_space.map(|space| match space {
            Blending::Linear => BlendSpace::Linear,
            Blending::Encoded => BlendSpace::Encoded,
        }));
        own.exposure = own.exposure.or(exposure.map(Exposure::Factor));
        own.textures_per_call = own.textures_per_call.or(textures_per_call);
    }
}

impl From<Rules> for EngineProfile {
    fn from(rules: Rules) -> Self {
        Self { profile: Profile::new(rules), name: rules.to_string(), scene: Settings::default() }
    }
}

impl Default for EngineProfile {
    fn default() -> Self {
        Rules::default().into()
    }
}

/// Its name or path, as it was given.
impl fmt::Display for EngineProfile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl FromStr for EngineProfile {
    type Err = LoadError;

    fn from_str(name: &str) -> Result<Self, LoadError> {
        Self::load(name, &LoadOptions::default())
    }
}
