//! What holds for a whole frame.

use glam::Vec3;
use serde_json::{Value, json};

use super::value::{channels, number, numbers, object, placing, strength};
use crate::draw::{Falloff, Fog, Light, Projection, Size};
use crate::format::input::{Choice, Exposure, LoadOptions};
use crate::format::scene_file::json::Words;
use crate::format::scene_file::spec::{file, material, model, setting};
use crate::scene::{Camera, DepthMode, Scene};

pub fn all(scene: &Scene) -> Value {
    let limits = scene.limits;
    json!({
        "size": size(scene.size),
        "color_space": file::ColorSpace::word(scene.color_space),
        "blend_space": setting::BlendSpace::word(scene.blend_space),
        "samples": scene.samples.count(),
        "mipmaps": scene.mipmaps,
        "shading": scene.shading.and_then(material::Shading::word),
        "background": channels(scene.background.to_array()),
        "depth": setting::Depth::word(scene.depth),
        "depth_buckets": match scene.depth {
            DepthMode::Painter { buckets } => Some(buckets),
            DepthMode::PerPixel | DepthMode::BetweenCalls => None,
        },
        "sort_triangles": scene.sort_triangles,
        "transparent_order": setting::TransparentOrder::word(scene.transparent_order),
        "lod_bias": scene.lod_bias,
        "limits": {
            "triangles": limits.triangles(),
            "vertices": limits.vertices(),
            "sprite_vertices": limits.sprite_vertices(),
            "textures": limits.textures(),
        },
        "camera": camera(&scene.effective_camera()),
        "lights": scene.lights.iter().map(light).collect::<Value>(),
        "fog": scene.fog.as_ref().map(fog),
    })
}

/// Changes a scene file so that it loads without `options` as it did with them.
pub fn put_overrides(file: &mut Value, options: &LoadOptions) {
    let all = &options.overrides;
    let default_size = all.default_size.filter(|_| file["size"].is_null());
    let keys = object([json!({
        "size": options.size.or(default_size).map(size),
        "color_space": options.color_space.and_then(file::ColorSpace::word),
        "auto_batch": all.auto_batch.and_then(model::AutoBatch::word),
        "samples": all.samples.map(|samples| samples.count()),
        "mipmaps": all.no_mipmaps.then_some(false),
        "blend_space": all.blend_space.and_then(setting::BlendSpace::word),
        "shading": all.shading.and_then(material::Shading::word),
        "background": all.background.map(|codes| format!("#{:08x}", u32::from_be_bytes(codes))),
        "camera": all.auto_camera.then_some("auto"),
        "time": all.time_seconds.map(number),
        "animation": all.animation.as_ref().map(choice),
        "exposure": all.exposure.map(|exposure| match exposure {
            Exposure::Auto => json!("auto"),
            Exposure::Factor(factor) => number(factor),
        }),
    })]);
    let (Value::Object(keys), Value::Object(file)) = (keys, file) else { return };
    let steps = file.get_mut("steps").and_then(Value::as_array_mut).into_iter().flatten();
    for settings in steps.filter_map(|step| step.get_mut("set_scene")?.as_object_mut()) {
        settings.retain(|key, _| !keys.contains_key(key));
        if let Some(Value::Object(limits)) = settings.get_mut("limits") {
            limits.retain(|key, _| key != "textures" || all.textures_per_call.is_none());
        }
    }
    // A model file's own pose and exposure yield to flags, but not to the scene's keys.
    let mut below: Vec<&mut Value> = file.values_mut().collect();
    while let Some(value) = below.pop() {
        match value {
            Value::Array(items) => below.extend(items),
            Value::Object(own) => {
                if own.get("file").is_some_and(Value::is_string) {
                    let posing = ["time", "animation", "exposure"];
                    own.retain(|key, _| !(posing.contains(&&**key) && keys.contains_key(key)));
                }
                below.extend(own.values_mut());
            }
            _ => {}
        }
    }
    file.extend(keys);
    if let Some(most) = all.textures_per_call {
        let limits = file.entry("limits").or_insert(Value::Null);
        *limits = object([limits.take(), json!({ "textures": most })]);
    }
}

fn size(size: Size) -> [u32; 2] {
    [size.width(), size.height()]
}

fn choice(choice: &Choice) -> Value {
    match choice {
        Choice::Index(index) => json!(index),
        Choice::Name(name) => json!(name),
    }
}

/// A camera that leaves nothing to be worked out from the models.
pub fn camera(camera: &Camera) -> Value {
    let lens = match camera.projection {
        Projection::Perspective { fov_y_degrees } => {
            json!({ "perspective": { "fov_y": number(fov_y_degrees) } })
        }
        Projection::Orthographic { height } => {
            json!({ "orthographic": { "height": number(height) } })
        }
    };
    let far = if camera.far.is_finite() { number(camera.far) } else { "infinite".into() };
    object([placing(camera.pose), lens, json!({ "near": number(camera.near), "far": far })])
}

fn light(light: &Light) -> Value {
    let glow = |color: Vec3| {
        let intensity = strength(color);
        json!({ "color": channels(color / intensity), "intensity": number(intensity) })
    };
    match *light {
        Light::Ambient { color } => json!({ "ambient": glow(color) }),
        Light::Sky { above, below } => {
            let intensity = strength(above.max(below));
            let [above, below] = [above, below].map(|color| channels(color / intensity));
            json!({ "sky": { "above": above, "below": below, "intensity": number(intensity) } })
        }
        Light::Directional { color, direction } => {
            let way = json!({ "direction": numbers(direction) });
            json!({ "directional": object([glow(color), way]) })
        }
        Light::Point { color, position, falloff, cone } => {
            let range = match falloff {
                Falloff::InverseSquare { range }
                | Falloff::Bounded { range }
                | Falloff::SoftBounded { range } => number(range),
                Falloff::None | Falloff::Soft => Value::Null,
            };
            let falloff = setting::Falloff::word(falloff);
            let place =
                json!({ "position": numbers(position), "falloff": falloff, "range": range });
            let point = object([glow(color), place]);
            let Some(cone) = cone else { return json!({ "point": point }) };
            let angle = |cosine: f32| number(libm::acos(cosine.into()).to_degrees() as f32);
            let cone = json!({
                "direction": numbers(cone.direction),
                "inner_angle": angle(cone.cos_inner),
                "outer_angle": angle(cone.cos_outer),
            });
            json!({ "spot": object([point, cone]) })
        }
    }
}

fn fog(fog: &Fog) -> Value {
    object([json!({
        "mode": setting::FogMode::word(fog.mode),
        "color": channels(fog.color.to_array()),
        "start": number(fog.start),
        "end": number(fog.end),
        "curve": setting::FogCurve::word(fog.curve),
        "window": fog.window.map(numbers),
    })])
}
