//! What a model file loaded as, in the words of a scene file.
//!
//! The tree is flattened, so that any model can be removed without moving another.

use std::{collections::BTreeMap, fmt::Debug, path::Path, ptr};

use glam::{Affine3, Vec3};
use serde_json::{Map, Value, json};

use crate::{
    draw::{Falloff, Fog, Image, Light, Projection, Texture},
    format::output::{WriteError, write_png},
    scene::{Camera, Material, Mesh, Model, Part, Scene, Transparency},
};

/// A scene file's table of named things, filled as they are met.
#[derive(Default)]
struct Table {
    entries: Map<String, Value>,
    /// By address, as batching tells materials apart by identity.
    names: BTreeMap<usize, String>,
}

impl Table {
    fn name<T>(&mut self, thing: &T, own: &str, describe: impl FnOnce() -> Value) -> String {
        let name = self.names.entry(ptr::from_ref(thing).addr()).or_insert_with(|| {
            let mut name = own.to_owned();
            while name.is_empty() || self.entries.contains_key(&name) {
                name += &format!("#{}", self.entries.len());
            }
            self.entries.insert(name.clone(), describe());
            name
        });
        name.clone()
    }
}

#[derive(Default)]
struct Looks {
    materials: Table,
    textures: Table,
    images: Vec<std::sync::Arc<Image>>,
}

/// The textures are written to `folder`.
pub(super) fn scene(scene: &Scene, folder: &Path) -> Result<Value, WriteError> {
    let (mut meshes, mut looks) = (Table::default(), Looks::default());
    let mut models = Vec::new();
    for (id, this) in scene.models() {
        let mut line = std::iter::successors(Some(id), |&id| scene.parent(id));
        let shows = this.mesh_visible && line.all(|id| scene.model(id).is_some_and(|m| m.visible));
        if let Ok(world) = scene.world_transform(id)
            && shows
            && this.counts().triangles > 0
        {
            models.push(model(this, world, &mut meshes, &mut looks));
        }
    }
    for texture in looks.textures.entries.values_mut() {
        let number = texture["file"].as_u64().unwrap_or_default() as usize;
        let path = folder.join(format!("image-{number}.png"));
        write_png(&path, &looks.images[number], false)?;
        texture["file"] = path.to_string_lossy().into();
    }
    Ok(json!({
        "version": 1,
        "size": [scene.size.width(), scene.size.height()],
        "color_space": word(scene.color_space),
        "background": channels(scene.background.to_array()),
        "depth": word(scene.depth),
        "sort_triangles": scene.sort_triangles,
        "camera": camera(&scene.effective_camera()),
        "lights": scene.lights.iter().map(light).collect::<Value>(),
        "fog": scene.fog.as_ref().map(fog),
        "textures": looks.textures.entries,
        "materials": looks.materials.entries,
        "meshes": meshes.entries,
        "models": models,
    }))
}

/// A variant's name in snake case, which is its word in a scene file.
fn word(value: impl Debug) -> String {
    let mut word = String::new();
    for letter in format!("{value:?}").chars().take_while(char::is_ascii_alphanumeric) {
        word.extend((letter.is_ascii_uppercase() && !word.is_empty()).then_some('_'));
        word.push(letter.to_ascii_lowercase());
    }
    word
}

/// The shortest decimal that reads back as the same `f32`.
fn number(value: f32) -> Value {
    value.to_string().parse::<serde_json::Number>().map_or(Value::Null, Value::Number)
}

fn numbers<const N: usize>(values: impl Into<[f32; N]>) -> Value {
    values.into().map(number).into_iter().collect()
}

/// Within the range that a scene file allows.
fn channels<const N: usize>(color: impl Into<[f32; N]>) -> Value {
    let color = color.into();
    numbers::<N>(std::array::from_fn(|at| color[at].clamp(0.0, if at < 3 { 16.0 } else { 1.0 })))
}

/// An object of these keys, less those that are null, and then `more`'s.
fn object(keys: Value, more: Value) -> Value {
    let all = [keys, more].into_iter().filter_map(|part| match part {
        Value::Object(keys) => Some(keys),
        _ => None,
    });
    all.flatten().filter(|(_, value)| !value.is_null()).collect::<Map<_, _>>().into()
}

fn placing(transform: Affine3) -> Value {
    let basis = [0, 1, 2].map(|row| numbers(transform.matrix3.row(row)));
    json!({ "position": numbers(transform.translation), "basis": basis })
}

pub(super) fn camera(camera: &Camera) -> Value {
    let (lens, setting) = match camera.projection {
        Projection::Perspective { fov_y_degrees: fov } => {
            ("perspective", json!({ "fov_y": number(fov) }))
        }
        Projection::Orthographic { height } => {
            ("orthographic", json!({ "height": number(height) }))
        }
    };
    let far = if camera.far.is_finite() { number(camera.far) } else { "infinite".into() };
    object(placing(camera.pose), json!({ lens: setting, "near": number(camera.near), "far": far }))
}

fn light(light: &Light) -> Value {
    let glow = |color: Vec3| {
        let intensity = color.max_element().max(1.0);
        json!({ "color": channels(color / intensity), "intensity": number(intensity) })
    };
    match *light {
        // PENDING: `Sky`, `SoftBounded` and `Pbr` in this file.
        Light::Ambient { color } | Light::Sky { above: color, .. } => {
            json!({ "ambient": glow(color) })
        }
        Light::Directional { color, direction } => {
            let way = json!({ "direction": numbers(direction) });
            json!({ "directional": object(glow(color), way) })
        }
        Light::Point { color, position, falloff, cone } => {
            let range = match falloff {
                Falloff::InverseSquare { range }
                | Falloff::Bounded { range }
                | Falloff::SoftBounded { range } => number(range),
                Falloff::None | Falloff::Soft => Value::Null,
            };
            let place =
                json!({ "position": numbers(position), "falloff": word(falloff), "range": range });
            let point = object(glow(color), place);
            let Some(cone) = cone else { return json!({ "point": point }) };
            let angle = |cosine| number(libm::acosf(cosine).to_degrees());
            json!({ "spot": object(point, json!({
                "direction": numbers(cone.direction),
                "inner_angle": angle(cone.cos_inner),
                "outer_angle": angle(cone.cos_outer),
            })) })
        }
    }
}

fn fog(fog: &Fog) -> Value {
    json!({
        "mode": word(fog.mode),
        "color": channels(fog.color.to_array()),
        "start": number(fog.start),
        "end": number(fog.end),
        "curve": word(fog.curve),
    })
}

fn model(model: &Model, world: Affine3, meshes: &mut Table, looks: &mut Looks) -> Value {
    let mut mesh = |mesh: &Mesh| {
        let parts = mesh.parts().iter().map(|part| looks.part(part));
        meshes.name(mesh, mesh.name(), || json!({ "parts": parts.collect::<Value>() }))
    };
    let placements = model.instances.iter().map(|placement| {
        let values = json!({ "mesh": mesh(&placement.mesh), "allow_scale": true });
        object(values, placing(placement.transform))
    });
    let placements: Vec<_> = placements.collect();
    let values = json!({
        "name": model.name,
        "mesh": model.mesh.as_deref().map(mesh),
        "color": channels(model.color.to_array()),
        "auto_batch": word(model.auto_batch),
        "instances": (!placements.is_empty()).then_some(placements),
    });
    object(values, placing(world))
}

impl Looks {
    fn part(&mut self, part: &Part) -> Value {
        fn list<T: Copy>(values: &[T], describe: impl Fn(T) -> Value) -> Option<Value> {
            (!values.is_empty()).then(|| values.iter().copied().map(describe).collect())
        }
        let vertices = part.geometry().vertices();
        let keys = json!({
            "material": part.material().map(|material| self.material(material)),
            "positions": list(&vertices.positions, numbers).unwrap_or(json!([])),
            "normals": list(&vertices.normals, numbers),
            "uvs": list(&vertices.uvs, numbers),
            "colors": list(&vertices.colors, channels),
            "triangles": part.geometry().triangles(),
        });
        object(keys, Value::Null)
    }

    fn material(&mut self, material: &Material) -> String {
        let texture = material.texture.as_deref().map(|texture| self.texture(texture));
        let (surface, cutoff) = match material.transparency {
            Transparency::Cutout { cutoff } => (material.surface, Some(number(cutoff.min(1.0)))),
            _ => (material.surface, None),
        };
        let keys = json!({
            "color": channels(material.color.to_array()),
            "texture": texture,
            "shading": word(surface.shading),
            "facing": word(surface.facing),
            "diffuse": number(surface.diffuse),
            "specular": number(surface.specular),
            "shininess": surface.shininess,
            "emissive": channels(surface.emissive),
            "transparency": word(material.transparency),
            "alpha_cutoff": cutoff,
            "texel_alpha_threshold": material.texel_alpha_threshold.map(number),
            "blend": word(material.blend),
            "cull": word(material.cull),
            "sort": word(material.sort),
            "render_order": material.render_order,
            "billboard": word(material.billboard),
            "fogless": material.fogless,
            "visible": material.visible,
        });
        self.materials.name(material, &material.name, || object(keys, Value::Null))
    }

    /// Until the images are written, `file` is an index into them.
    fn texture(&mut self, texture: &Texture) -> String {
        self.textures.name(texture, &texture.name, || {
            self.images.push(texture.image.clone());
            json!({
                "file": self.images.len() - 1,
                "min_filter": word(texture.min_filter),
                "mag_filter": word(texture.mag_filter),
                "wrap_u": word(texture.wrap_u),
                "wrap_v": word(texture.wrap_v),
            })
        })
    }
}
