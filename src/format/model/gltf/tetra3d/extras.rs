//! Typed access to one object's extras. Whatever is not taken, and might show, warns.

use std::fmt::Display;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::format::input::json_cause;
use crate::{
    draw::Color,
    format::model::gltf::{file::File, json},
};

/// The starts of keys, after `t3d`, that cannot change a still picture: collision, game data,
/// animation, the exporter's own settings, and what it has already applied to the plain glTF.
const INVISIBLE: &[&str] = &[
    "AABB",
    "ActiveBitfield",
    "ActiveBitmask",
    "ActiveVertexColorIndex",
    "Animation",
    "AutoSubdivisionLevels",
    "AutoUV",
    "Bitfield",
    "Bitmask",
    "BoundsType",
    "CameraResolution",
    "Capsule",
    "Collections",
    "CurrentWorld",
    "CustomDepthValue",
    "CustomDepthFunctionValue",
    "Enum",
    "Expand",
    "Export",
    "FOV",
    "FovY",
    "GameProperties",
    "Globals",
    "GridConnections",
    "GridEntries",
    "LightVolumeCellSize",
    "LoopMode",
    "MaxAutoSubdivisionCount",
    "OriginalLocalPosition",
    "OverrideProp",
    "PackTextures",
    "Path",
    "PerspectiveCorrectedTextureMapping",
    "PlaybackFPS",
    "RenameInstancedObjects",
    "RenderResolution",
    "ReorderBitfields",
    "SectorDetection",
    "SectorRender",
    "Sector__",
    "ShapeKeyNames",
    "SolidTo",
    "Sphere",
    "TextureMapScreenSize",
    "TrianglesCustomBroadphase",
    "Unique",
    "VertexGroupNames",
    "View3DCameraData",
    "Worlds",
    "__brandnewscene",
];

pub(super) struct Extras<'a> {
    file: &'a File<'a>,
    at: &'a dyn Display,
    values: Map<String, Value>,
}

impl<'a> Extras<'a> {
    pub fn new(file: &'a File, extras: &json::Extras, at: &'a dyn Display) -> Self {
        Self { file, at, values: add_on_values(extras) }
    }

    pub fn warn(&self, message: impl Display) {
        self.file.warn(format_args!("{}.extras", self.at), message);
    }

    /// The value, unless it is absent or, with a warning, of the wrong type.
    pub fn take<T: DeserializeOwned>(&mut self, key: &str) -> Option<T> {
        let value = serde_json::from_value(self.values.remove(key)?);
        value
            .map_err(|error| self.warn(format_args!("{key} is ignored: {}", json_cause(&error))))
            .ok()
    }

    /// Blender writes a flag as a boolean or as a number, depending on its version.
    pub fn flag(&mut self, key: &str) -> Option<bool> {
        match self.values.get(key)? {
            Value::Bool(_) => self.take(key),
            _ => self.take(key).map(|number: f64| number > 0.5),
        }
    }

    /// One of `options`, by its number. `None` stands for a number that has no meaning.
    pub fn choice<T: Copy>(&mut self, key: &str, options: &[Option<T>]) -> Option<T> {
        let json::Int(number) = self.take(key)?;
        let option = options.get(number as usize).copied().flatten();
        if option.is_none() {
            self.warn(format_args!("{key} is ignored: {number} is not one of its values"));
        }
        option
    }

    /// A linear colour.
    pub fn color(&mut self, key: &str) -> Option<Color> {
        self.take::<[f32; 4]>(key).map(Color::from)
    }

    /// Warns about each key that is left, is switched on, and is not known to be invisible.
    pub fn finish(self) {
        for (key, value) in &self.values {
            let off = value.as_f64() == Some(0.0) || *value == false || value.is_null();
            if !off && !INVISIBLE.iter().any(|start| key["t3d".len()..].starts_with(start)) {
                self.warn(format_args!("{key} is not honoured"));
            }
        }
    }
}

/// The add-on's keys among some extras, which may be any JSON at all.
pub(super) fn add_on_values(extras: &json::Extras) -> Map<String, Value> {
    let text = extras.as_ref().map(|raw| raw.get()).filter(|text| text.contains("\"t3d"));
    let mut values: Map<_, _> = text.and_then(|t| serde_json::from_str(t).ok()).unwrap_or_default();
    values.retain(|key, _| key.starts_with("t3d") && key.ends_with("__"));
    values
}

/// A setting of the whole file, which the add-on keeps in the extras of one of its scenes.
pub(in crate::format::model::gltf) fn scene_setting<T: DeserializeOwned>(
    file: &File,
    key: &str,
) -> Option<T> {
    file.json.scenes.iter().enumerate().find_map(|(index, scene)| {
        Extras::new(file, &scene.extras, &format_args!("scenes[{index}]")).take(key)
    })
}
