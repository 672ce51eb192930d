//! What a level says about the whole picture: its size, world, lights, fog and sectors.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::Deserialize;
use serde_json::Value;

use super::{
    dialect::Dialect,
    extras::{Extras, add_on_values, scene_setting},
    sector::{self, Reach, SectorType},
    subdivision::Subdivision,
};
use crate::{
    draw::{Color, ColorSpace, Falloff, Fog, FogCurve, FogMode, Light, Size},
    format::{
        input::LoadError,
        model::{
            gltf::{
                camera::PlacedCamera,
                file::File,
                json::{self, Int},
                light::{Punctual, Shape},
            },
            included::Included,
        },
    },
    scene::{AutoBatch, ModelId, Scene},
};

/// What the engine clears to where no world says.
const DEFAULT_CLEAR: [u8; 4] = [20, 23, 25, 255];

/// The exported intensity of a point light whose energy is 1.
const UNIT_INTENSITY: f32 = 80.0;

pub(in crate::format::model::gltf) struct Level {
    pub size: Option<Size>,
    world: Option<World>,
    /// For each camera that renders by sectors, how many neighbours away it sees.
    sector_steps: Vec<Option<u32>>,
    sectors_touch_by_boxes: bool,
    subdivision: Subdivision,
    from_add_on: bool,
    from_new_add_on: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct World {
    #[serde(rename = "ambient color")]
    ambient_color: Option<Vec<f32>>,
    #[serde(rename = "ambient energy")]
    ambient_energy: f32,
    #[serde(rename = "clear color")]
    clear_color: Option<Vec<f32>>,
    #[serde(rename = "fog mode")]
    fog_mode: Option<String>,
    #[serde(rename = "fog color")]
    fog_color: Vec<f32>,
    #[serde(rename = "fog range start")]
    fog_start: f32,
    #[serde(rename = "fog range end")]
    fog_end: Option<f32>,
    #[serde(rename = "fog curve")]
    fog_curve: Option<String>,
    #[serde(rename = "dithered transparency")]
    dithering: f32,
}

impl Level {
    /// `None` for a file without any of the add-on's extras.
    pub fn detect(file: &File, scene: Option<Int>) -> Option<Self> {
        let json = &file.json;
        let marked = |extras: &json::Extras| !add_on_values(extras).is_empty();
        let from_add_on = json.scenes.iter().any(|scene| marked(&scene.extras));
        let mut others = (json.nodes.iter().map(|node| &node.extras))
            .chain(json.materials.iter().map(|material| &material.extras))
            .chain(json.meshes.iter().map(|mesh| &mesh.extras));
        if !from_add_on && !others.any(marked) {
            return None;
        }
        let steps = |(index, camera): (usize, &json::Camera)| {
            let at = format_args!("cameras[{index}]");
            let mut extras = Extras::new(file, &camera.extras, &at);
            let is_on = extras.flag("t3dSectorRendering__") == Some(true);
            let steps = extras.take("t3dSectorRenderDepth__").map_or(1, |steps: f64| steps as u32);
            extras.finish();
            is_on.then_some(steps)
        };
        let sector_steps = json.cameras.iter().enumerate().map(steps).collect();
        let globals: Option<Value> = scene_setting(file, "t3dGlobals__");
        let side = |key: &str| match &globals {
            Some(globals) => Int::deserialize(&globals[key]).ok(),
            None => scene_setting(file, key),
        };
        let sides = side("t3dRenderResolutionW__").zip(side("t3dRenderResolutionH__"));
        let subdivision = globals.as_ref().map(Subdivision::deserialize).transpose();
        let subdivision = subdivision.unwrap_or_else(|error| {
            file.warn("t3dGlobals__", format_args!("nothing is subdivided: {error}"));
            None
        });
        Some(Self {
            subdivision: subdivision.unwrap_or_default(),
            size: sides.and_then(|(width, height)| Size::new(width.0, height.0).ok()),
            world: scene.and_then(|scene| current_world(file, scene)),
            sector_steps,
            sectors_touch_by_boxes: globals
                .as_ref()
                .is_some_and(|globals| globals["t3dSectorDetectionType__"] == "AABB"),
            from_add_on,
            from_new_add_on: globals.is_some(),
        })
    }

    pub fn dialect(&self, color_space: ColorSpace) -> Dialect {
        Dialect {
            encodes_colors: color_space == ColorSpace::Gamma,
            ignores_base_color: self.from_add_on,
            ignores_alpha_mode: self.from_new_add_on,
        }
    }

    /// Sets the background of `scene`, and the lights and fog of its `nodes`.
    pub fn light(
        &self,
        file: &File,
        dialect: Dialect,
        lights: &[(ModelId, Punctual)],
        scene: &mut Scene,
        nodes: &mut Included,
    ) {
        let no_world = World::default();
        let world = self.world.as_ref().unwrap_or(&no_world);
        let color = |given: &Option<Vec<f32>>| given.as_ref().map(|c| world_color(dialect, c));
        scene.background =
            color(&world.clear_color).unwrap_or(scene.color_space.color(DEFAULT_CLEAR));
        let energy = world.ambient_energy.clamp(0.0, f32::MAX);
        let ambient =
            Light::Ambient { color: color(&world.ambient_color).map_or(Vec3::ONE, rgb) * energy };
        let carried = lights.iter().map(|(id, light)| (Some(*id), convert_light(light, dialect)));
        nodes.lights = std::iter::once((None, ambient)).chain(carried).collect();
        nodes.fog_by_depth = world.fog(file, dialect);
    }

    /// Hides what lies in sectors that `camera` does not see, if it renders by sectors. The engine
    /// draws its automatic batches whole.
    pub fn hide_far_sectors(
        &self,
        file: &File,
        camera: &PlacedCamera,
        mut types: BTreeMap<ModelId, SectorType>,
        batched: &BTreeMap<ModelId, AutoBatch>,
        scene: &mut Scene,
    ) -> Result<(), LoadError> {
        let Some(steps) = self.sector_steps[camera.camera.get()] else { return Ok(()) };
        let eye = eye(camera, scene);
        for &id in batched.keys() {
            types.entry(id).or_insert(SectorType::Standalone);
        }
        let reach = Reach { eye, steps, by_boxes: self.sectors_touch_by_boxes };
        sector::hide_unreached(file, reach, &types, scene)
    }

    /// Cuts up the triangles of these models that are near `camera`.
    pub fn subdivide(
        &self,
        file: &File,
        camera: &PlacedCamera,
        models: &[ModelId],
        scene: &mut Scene,
    ) -> Result<(), LoadError> {
        let eye = eye(camera, scene);
        models.iter().try_for_each(|&id| self.subdivision.apply(file, eye, id, scene))
    }
}

/// Where a camera stands, once posed.
fn eye(camera: &PlacedCamera, scene: &Scene) -> Vec3 {
    scene.world_transform(camera.model).unwrap_or(camera.world).translation
}

fn current_world(file: &File, scene: Int) -> Option<World> {
    let at = format_args!("scenes[{scene}]");
    let mut extras = Extras::new(file, &file.json.scenes[scene.get()].extras, &at);
    let name: Option<String> = extras.take("t3dCurrentWorld__");
    let worlds: Option<BTreeMap<String, World>> =
        extras.take("t3dWorlds__").or_else(|| scene_setting(file, "t3dWorlds__"));
    let world = name.and_then(|name| {
        let world = worlds.and_then(|mut worlds| worlds.remove(&name));
        if world.is_none() {
            extras.warn(format_args!("there is no world {name:?}"));
        }
        world
    });
    extras.finish();
    world
}

impl World {
    /// Its start and end are depths.
    fn fog(&self, file: &File, dialect: Dialect) -> Option<Fog> {
        let warn = |what: &dyn std::fmt::Display| {
            file.warn("t3dWorlds__", format_args!("{what} is not honoured"));
        };
        let color = world_color(dialect, &self.fog_color);
        let (mode, color) = match self.fog_mode.as_deref()? {
            "OFF" => return None,
            "ADDITIVE" => (FogMode::Add, color),
            "SUBTRACT" => (FogMode::Subtract, color),
            "MULTIPLY" => (FogMode::Subtract, (1.0 - rgb(color)).extend(1.0).to_array().into()),
            "OVERWRITE" => (FogMode::Mix, color),
            "TRANSPARENT" => (FogMode::Fade, color),
            other => {
                warn(&format_args!("the fog mode {other:?}"));
                return None;
            }
        };
        let [start, end] = [self.fog_start, self.fog_end.unwrap_or(1.0)].map(|d| d.clamp(0.0, 1.0));
        let mut fog = Fog::new(mode, color, start, end);
        fog.curve = match self.fog_curve.as_deref() {
            Some("OUTCIRC") => FogCurve::OutCircle,
            Some("INCIRC") => FogCurve::InCircle,
            None | Some("LINEAR") => FogCurve::Smooth,
            Some(other) => {
                warn(&format_args!("the fog curve {other:?}"));
                FogCurve::Smooth
            }
        };
        // A circle spans the whole depth, and the range then takes a smooth step over its result.
        if fog.curve != FogCurve::Smooth {
            (fog.start, fog.end, fog.window) = (0.0, 1.0, Some([start, end.max(start + 1e-6)]));
        }
        if self.dithering > 0.0 {
            warn(&"dithered transparency");
        }
        Some(fog)
    }
}

/// Black where the world gives no colour.
fn world_color(dialect: Dialect, channels: &[f32]) -> Color {
    let channel = |i: usize, absent: f32| channels.get(i).map_or(absent, |c| c.clamp(0.0, 1.0));
    dialect.color(Color::new(channel(0, 0.0), channel(1, 0.0), channel(2, 0.0), channel(3, 1.0)))
}

fn rgb(color: Color) -> Vec3 {
    Vec3::new(color.r, color.g, color.b)
}

fn convert_light(light: &Punctual, dialect: Dialect) -> Light {
    let color = rgb(dialect.color(light.color.extend(1.0).to_array().into())) * light.intensity;
    match light.shape {
        Shape::Directional => Light::Directional { color, direction: Vec3::NEG_Z },
        // The engine has no spot lights, and levels use them to place ambient ones.
        Shape::Point { cone: Some(_), .. } => Light::Ambient { color: color / UNIT_INTENSITY },
        Shape::Point { range, cone } => {
            let falloff =
                if range.is_finite() { Falloff::SoftBounded { range } } else { Falloff::Soft };
            Light::Point { color: color / UNIT_INTENSITY, position: Vec3::ZERO, falloff, cone }
        }
    }
}
