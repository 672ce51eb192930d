//! The JSON half of an export. Every word is spelled out here, so that renaming a Rust type cannot
//! change the format.

use std::collections::BTreeMap;

use glam::{Mat4, Vec3};
use serde_json::{Value, json};

use super::textures::Textures;
use crate::draw::{
    Blend, BlendEquation, BlendFactor, BlendOp, BlendSpace, ColorSpace, Cull, DepthTest, DrawCall,
    DrawList, Facing, Falloff, Fog, FogCurve, FogMode, Light, MapRole, Pbr, Projection, Reason,
    Shading, Space, SpriteBreak, State, Surface, TextureMode, Topology,
};

/// A list's distinct states.
#[derive(Default)]
pub(super) struct States {
    pub records: Vec<Value>,
    /// For each of the list's states, its index in `records`.
    numbers: Vec<usize>,
}

impl States {
    pub fn of<'a>(list: &'a DrawList, textures: &mut Textures<'a>) -> Self {
        let mut all = Self::default();
        let mut seen = BTreeMap::new();
        let mut last = None;
        for this in list.states() {
            let number = match last {
                Some((state, number)) if this.is_same(state) => number,
                _ => {
                    let record = state(this, textures);
                    *seen.entry(record.to_string()).or_insert_with(|| {
                        all.records.push(record);
                        all.records.len() - 1
                    })
                }
            };
            all.numbers.push(number);
            last = Some((this, number));
        }
        all
    }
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
    if matches!(&call.reason, Reason::Sprite(rule) if is_barrier(rule)) {
        record["barrier"] = true.into();
    }
    record
}

/// Whether a batcher that sees only textures and blending would miss this break.
fn is_barrier(rule: &SpriteBreak) -> bool {
    !matches!(rule, SpriteBreak::State { shader: false, .. } | SpriteBreak::TextureLimit(_))
}

pub(crate) fn color_space(space: ColorSpace) -> &'static str {
    match space {
        ColorSpace::Gamma => "gamma",
        ColorSpace::Linear => "linear",
    }
}

pub(crate) fn blend_space(space: BlendSpace) -> &'static str {
    match space {
        BlendSpace::Linear => "linear",
        BlendSpace::Encoded => "encoded",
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
        Light::Ambient { color } => json!({ "kind": "ambient", "color": triple(color) }),
        // To all but physically based surfaces it is ambient light, so it needs no word of its own.
        Light::Sky { above, below } => json!({
            "kind": "ambient",
            "color": triple((above + below) * 0.5),
            "sky": { "above": triple(above), "below": triple(below) },
        }),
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
        "window": fog.window,
    })
}

fn state<'a>(state: &'a State, textures: &mut Textures<'a>) -> Value {
    let (depth, stencil) = (state.depth, state.stencil);
    json!({
        "space": match state.space {
            Space::World => "world",
            Space::Screen => "screen",
        },
        "topology": match state.topology {
            Topology::Triangles => "triangles",
            Topology::Lines => "lines",
            Topology::Points => "points",
        },
        "cull": match state.cull {
            Cull::None => "none",
            Cull::Back => "back",
            Cull::Front => "front",
        },
        "texture": state.texture.as_ref().map(|texture| textures.number(texture)),
        "texture_mode": match state.texture_mode {
            TextureMode::Modulate => "modulate",
            TextureMode::AlphaOnly => "alpha_only",
        },
        "surface": surface(&state.surface),
        "pbr": pbr_of(state).map(|material| pbr(material, textures)),
        "fogged": state.fogged,
        "shader": state.shader.as_ref().map(|shader| {
            json!({ "name": shader.program.name(), "uniforms": shader.uniforms })
        }),
        "stands_in_for": state.stands_in_for,
        "texel_alpha_threshold": state.texel_alpha_threshold,
        "alpha_cutoff": state.alpha_cutoff,
        "force_opaque": state.force_opaque,
        "premultiply": state.premultiply,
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

/// The physically based material that a state shades with, if it does.
pub(super) fn pbr_of(state: &State) -> Option<&Pbr> {
    static DEFAULT: Pbr = Pbr::new(0.0, 1.0);
    (state.surface.shading == Shading::Pbr).then(|| state.pbr.as_deref().unwrap_or(&DEFAULT))
}

fn pbr<'a>(pbr: &'a Pbr, textures: &mut Textures<'a>) -> Value {
    let maps = pbr.maps().map(|(role, map)| {
        let role = match role {
            MapRole::MetallicRoughness => "metallic_roughness",
            MapRole::Normal => "normal",
            MapRole::Occlusion => "occlusion",
            MapRole::Emissive => "emissive",
            MapRole::Specular => "specular",
            MapRole::SpecularColor => "specular_color",
        };
        let columns = map.transform.to_cols_array_2d();
        let rows = [0, 1].map(|row| columns.map(|column| column[row]));
        let texture = textures.number(&map.texture);
        (role, json!({ "texture": texture, "uv_set": map.uv_set, "transform": rows }))
    });
    json!({
        "metallic": pbr.metallic,
        "roughness": pbr.roughness,
        "ior": pbr.ior,
        "specular": pbr.specular,
        "specular_color": pbr.specular_color.to_array(),
        "normal_scale": pbr.normal_scale,
        "occlusion_strength": pbr.occlusion_strength,
        "maps": maps.collect::<Value>(),
    })
}

pub(crate) fn shading(shading: Shading) -> &'static str {
    match shading {
        Shading::Unlit => "unlit",
        Shading::Flat => "flat",
        Shading::Gouraud => "gouraud",
        Shading::Phong => "phong",
        Shading::Pbr => "pbr",
    }
}

fn surface(surface: &Surface) -> Value {
    json!({
        "shading": shading(surface.shading),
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
