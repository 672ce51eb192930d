//! Lights and states, laid out as the shaders declare them.

use bytemuck::{Pod, Zeroable};

use crate::export::{Blend, DrawList, Factor, Light, Space, State};

fn extend([x, y, z]: [f32; 3], w: f32) -> [f32; 4] {
    [x, y, z, w]
}

pub fn light(light: &Light) -> [[f32; 4]; 4] {
    let edge = light.cone.map_or(0.0, |cone| (cone.cos_inner - cone.cos_outer).max(0.001));
    let rise = light.sky.map(|sky| [0, 1, 2].map(|c| (sky.above[c] - sky.below[c]) / 2.0));
    [
        extend(light.color, f32::from(light.kind as u8)),
        extend(
            rise.unwrap_or(light.place),
            light.falloff.map_or(0.0, |falloff| f32::from(falloff as u8)),
        ),
        light.cone.map_or([0.0; 4], |cone| extend(cone.direction, cone.cos_outer)),
        [light.range.map_or(0.0, |range| 1.0 / (range * range)), edge, 0.0, 0.0],
    ]
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Uniforms {
    to_clip: [[f32; 4]; 4],
    backward: [f32; 4],
    viewer: [f32; 4],
    source_weights: [f32; 4],
    emissive: [f32; 3],
    diffuse: f32,
    fog_color: [f32; 3],
    specular: f32,
    fog_span: [f32; 2],
    shininess: f32,
    depth_offset: f32,
    texel_threshold: f32,
    cutoff: f32,
    first_item_word: u32,
    light_count: u32,
    shading: u32,
    facing: u32,
    alpha_only: u32,
    force_opaque: u32,
    fog_mode: u32,
    fog_curve: u32,
    corners: u32,
    replaces: u32,
    head_on_reflection: [f32; 3],
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    has_normal_map: u32,
    fog_window: [f32; 2],
    encodes: u32,
    premultiplies: u32,
    size: [f32; 4],
    maps: [[[f32; 4]; 2]; 6],
}

impl Uniforms {
    /// `weights` stand in, while picking, for the blend factors that come from the target.
    pub fn of(list: &DrawList, state: &State, weights: [f32; 3]) -> Self {
        let (view, surface) = (&list.view, state.surface);
        let backward @ [x, y, z, _] = view.world_to_view[2];
        let fog = list.fog.as_ref().filter(|_| state.fogged);
        let pbr = state.pbr.unwrap_or_default();
        let head_on = ((pbr.ior - 1.0) / (pbr.ior + 1.0)).powi(2);
        Self {
            to_clip: match state.space {
                Space::World => view.world_to_clip,
                Space::Screen => view.screen_to_clip,
            },
            backward,
            viewer: if view.perspective { extend(view.eye, 1.0) } else { [x, y, z, 0.0] },
            emissive: surface.emissive,
            diffuse: surface.diffuse,
            fog_color: fog.map_or([0.0; 3], |fog| fog.color),
            specular: state.pbr.map_or(surface.specular, |pbr| pbr.specular),
            fog_span: fog.map_or([0.0, 1.0], |fog| [fog.start, fog.end]),
            shininess: surface.shininess,
            depth_offset: state.depth.offset,
            texel_threshold: state.texel_alpha_threshold.unwrap_or(f32::MIN),
            cutoff: state.alpha_cutoff.unwrap_or(f32::MIN),
            first_item_word: list.items.first_word(),
            light_count: list.lights.len() as u32,
            shading: surface.shading as u32,
            facing: surface.facing as u32,
            alpha_only: state.texture_mode as u32,
            force_opaque: state.force_opaque.into(),
            fog_mode: fog.map_or(u32::MAX, |fog| fog.mode as u32),
            fog_curve: fog.map_or(0, |fog| fog.curve as u32),
            corners: state.topology.corners(list.samples()),
            head_on_reflection: pbr.specular_color.map(|tint| tint * head_on),
            metallic: pbr.metallic,
            roughness: pbr.roughness,
            normal_scale: pbr.normal_scale,
            occlusion_strength: pbr.occlusion_strength,
            has_normal_map: pbr.maps()[1].is_some().into(),
            fog_window: fog.and_then(|fog| fog.window).unwrap_or_default(),
            encodes: list.is_encoded().into(),
            premultiplies: state.premultiply.into(),
            size: [list.size[0] as f32, list.size[1] as f32, 0.0, 0.0],
            maps: pbr.maps().map(|map| {
                map.map_or([[0.0; 4]; 2], |map| {
                    map.transform.map(|row| extend(row, map.uv_set.into()))
                })
            }),
            replaces: (state.blend == Blend::Replace).into(),
            source_weights: match state.blend.source_factor() {
                Factor::Zero | Factor::SourceAlpha => [0.0; 4],
                Factor::OneMinusSourceColor => [1.0; 4],
                factor if factor.reads_target() => extend(weights, 0.0),
                _ => [1.0, 1.0, 1.0, 0.0],
            },
        }
    }
}
