//! The JSON half of an export. Every word is spelled out here, so that renaming a Rust type cannot
//! change the format.

use std::{collections::BTreeMap, ptr, sync::Arc};

use glam::{Mat4, Vec3};
use serde_json::{Value, json};

use crate::draw::{
    Blend, BlendEquation, BlendFactor, BlendOp, ColorSpace, Cull, DepthTest, DrawCall, DrawList,
    Facing, Falloff, Filter, Fog, FogCurve, FogMode, Image, Light, Projection, Reason, Shading,
    Space, State, Surface, Texture, TextureMode, Wrap,
};

/// A list's distinct states, and the textures and images that they use.
#[derive(Default)]
pub(super) struct States {
    pub states: Vec<Value>,
    pub textures: Vec<Value>,
    pub images: Vec<Arc<Image>>,
    /// For each of the list's states, its index in `states`.
    numbers: Vec<usize>,
    texture_numbers: BTreeMap<*const Texture, usize>,
    image_numbers: BTreeMap<*const Image, usize>,
}

impl States {
    pub fn of(list: &DrawList) -> Self {
        let mut all = Self::default();
        let mut seen = BTreeMap::new();
        let mut last = None;
        for this in list.states() {
            let number = match last {
                Some((state, number)) if state == this => number,
                _ => {
                    let record = state(this, this.texture.as_ref().map(|used| all.texture(used)));
                    *seen.entry(record.to_string()).or_insert_with(|| {
                        all.states.push(record);
                        all.states.len() - 1
                    })
                }
            };
            all.numbers.push(number);
            last = Some((this, number));
        }
        all
    }

    fn texture(&mut self, texture: &Texture) -> usize {
        *self.texture_numbers.entry(ptr::from_ref(texture)).or_insert_with(|| {
            let image =
                self.image_numbers.entry(Arc::as_ptr(&texture.image)).or_insert_with(|| {
                    self.images.push(texture.image.clone());
                    self.images.len() - 1
                });
            let size = texture.image.size();
            self.textures.push(json!({
                "name": texture.name,
                "image": image_file(*image),
                "size": [size.width(), size.height()],
                "min_filter": filter(texture.min_filter),
                "mag_filter": filter(texture.mag_filter),
                "wrap_u": wrap(texture.wrap_u),
                "wrap_v": wrap(texture.wrap_v),
                "mipmaps_dropped": texture.mipmaps_dropped,
            }));
            self.textures.len() - 1
        })
    }
}

pub(super) fn image_file(index: usize) -> String {
    format!("image-{index}.png")
}

pub(super) fn call(call: &DrawCall, states: &States) -> Value {
    let mut record = json!({
        "state": states.numbers[call.state as usize],
        "items": [call.items.start, call.items.len()],
        "reason": call.reason.to_string(),
    });
    // These are rare, and a list may have tens of thousands of calls.
    if call.instanced {
        record["instanced"] = true.into();
    }
    if call.clear_stencil != 0 {
        record["clear_stencil"] = call.clear_stencil.into();
    }
    if call.reason == Reason::BatchingOff {
        record["joinable"] = true.into();
    }
    record
}

pub(crate) fn color_space(space: ColorSpace) -> &'static str {
    match space {
        ColorSpace::Gamma => "gamma",
        ColorSpace::Linear => "linear",
    }
}

pub(super) fn view(list: &DrawList) -> Value {
    let view = list.view();
    let rows = |matrix: Mat4| matrix.transpose().to_cols_array_2d();
    json!({
        "world_to_clip": rows(list.to_clip(Space::World)),
        "screen_to_clip": rows(list.to_clip(Space::Screen)),
        "world_to_view": rows(view.world_to_view.into()),
        "eye": view.eye().to_array(),
        "perspective": matches!(view.projection, Projection::Perspective { .. }),
        "near": view.near,
        "far": finite(view.far),
    })
}

fn finite(value: f32) -> Option<f32> {
    value.is_finite().then_some(value)
}

pub(super) fn light(light: &Light) -> Value {
    let triple = |vector: Vec3| vector.to_array();
    match *light {
        // PENDING: `Sky`, `SoftBounded` and `Pbr` in this file.
        Light::Ambient { color } | Light::Sky { above: color, .. } => {
            json!({ "kind": "ambient", "color": triple(color) })
        }
        Light::Directional { color, direction } => {
            json!({ "kind": "directional", "color": triple(color), "direction": triple(direction) })
        }
        Light::Point { color, position, falloff, cone } => {
            let (falloff, range) = match falloff {
                Falloff::None => ("none", None),
                Falloff::InverseSquare { range } => ("inverse_square", finite(range)),
                Falloff::Soft => ("soft", None),
                Falloff::SoftBounded { range } => ("soft_bounded", finite(range)),
                Falloff::Bounded { range } => ("bounded", finite(range)),
            };
            json!({
                "kind": "point",
                "color": triple(color),
                "position": triple(position),
                "falloff": falloff,
                "range": range,
                "cone": cone.map(|cone| json!({
                    "direction": triple(cone.direction),
                    "cos_inner": cone.cos_inner,
                    "cos_outer": cone.cos_outer,
                })),
            })
        }
    }
}

pub(super) fn fog(fog: &Fog) -> Value {
    json!({
        "mode": match fog.mode {
            FogMode::Mix => "mix",
            FogMode::Add => "add",
            FogMode::Subtract => "subtract",
            FogMode::Fade => "fade",
        },
        "color": [fog.color.r, fog.color.g, fog.color.b],
        "start": fog.start,
        "end": fog.end,
        "curve": match fog.curve {
            FogCurve::Linear => "linear",
            FogCurve::Smooth => "smooth",
            FogCurve::OutCircle => "out_circle",
            FogCurve::InCircle => "in_circle",
        },
    })
}

fn state(state: &State, texture: Option<usize>) -> Value {
    let (depth, stencil) = (state.depth, state.stencil);
    json!({
        "space": match state.space {
            Space::World => "world",
            Space::Screen => "screen",
        },
        "cull": match state.cull {
            Cull::None => "none",
            Cull::Back => "back",
            Cull::Front => "front",
        },
        "texture": texture,
        "texture_mode": match state.texture_mode {
            TextureMode::Modulate => "modulate",
            TextureMode::AlphaOnly => "alpha_only",
        },
        "surface": surface(&state.surface),
        "fogged": state.fogged,
        "shader": state.shader.as_ref().map(|shader| {
            json!({ "name": shader.program.name(), "uniforms": shader.uniforms })
        }),
        "texel_alpha_threshold": state.texel_alpha_threshold,
        "alpha_cutoff": state.alpha_cutoff,
        "force_opaque": state.force_opaque,
        "depth": {
            "test": match depth.test {
                DepthTest::Off => "off",
                DepthTest::Less => "less",
                DepthTest::LessThanEarlierCalls => "less_than_earlier_calls",
            },
            "write": depth.write,
            "offset": depth.bias.offset,
            "distance": depth.bias.distance,
        },
        "stencil": { "mask": stencil.mask, "value": stencil.value, "set": stencil.set },
        "blend": match state.blend {
            Blend::Replace => json!({ "kind": "replace" }),
            Blend::Xor => json!({ "kind": "xor" }),
            Blend::Equations { color, alpha } => {
                json!({ "kind": "equations", "color": equation(color), "alpha": equation(alpha) })
            }
        },
    })
}

fn surface(surface: &Surface) -> Value {
    json!({
            "shading": match surface.shading {
                Shading::Unlit => "unlit",
                Shading::Flat => "flat",
                Shading::Gouraud => "gouraud",
                Shading::Phong => "phong",
    Shading::Pbr => "pbr",
            },
            "facing": match surface.facing {
                Facing::Seen => "seen",
                Facing::Normal => "normal",
                Facing::Both => "both",
                Facing::Light => "light",
            },
            "diffuse": surface.diffuse,
            "specular": surface.specular,
            "shininess": surface.shininess,
            "emissive": surface.emissive.to_array(),
        })
}

fn equation(equation: BlendEquation) -> Value {
    json!({
        "source": factor(equation.source),
        "destination": factor(equation.destination),
        "op": match equation.op {
            BlendOp::Add => "add",
            BlendOp::Subtract => "subtract",
            BlendOp::ReverseSubtract => "reverse_subtract",
        },
    })
}

fn factor(factor: BlendFactor) -> &'static str {
    match factor {
        BlendFactor::Zero => "zero",
        BlendFactor::One => "one",
        BlendFactor::Half => "half",
        BlendFactor::SourceColor => "source_color",
        BlendFactor::OneMinusSourceColor => "one_minus_source_color",
        BlendFactor::SourceAlpha => "source_alpha",
        BlendFactor::OneMinusSourceAlpha => "one_minus_source_alpha",
        BlendFactor::DestinationColor => "destination_color",
        BlendFactor::OneMinusDestinationColor => "one_minus_destination_color",
        BlendFactor::DestinationAlpha => "destination_alpha",
        BlendFactor::OneMinusDestinationAlpha => "one_minus_destination_alpha",
    }
}

fn filter(filter: Filter) -> &'static str {
    match filter {
        Filter::Nearest => "nearest",
        Filter::Bilinear => "bilinear",
    }
}

fn wrap(wrap: Wrap) -> &'static str {
    match wrap {
        Wrap::Repeat => "repeat",
        Wrap::Clamp => "clamp",
        Wrap::Mirror => "mirror",
    }
}
