//! The nearest frame that a backend can draw, when it has not opted in to all that a frame uses.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use crate::{
    draw::{
        Blend, BlendFactor, BlendSpace, DrawList, Falloff, Fog, FogCurve, Light, Mipmaps, Samples,
        Shading, State, Texture,
    },
    format::export::Feature,
};

/// Takes out of `list` the features that the backend lacks and that something older can stand in
/// for, and returns them. The draw calls stay as they are.
pub(super) fn frame(list: &mut DrawList, has: impl Fn(Feature) -> bool) -> BTreeSet<Feature> {
    let mut lacking = Feature::needed_by(list);
    lacking.retain(|&feature| !has(feature));
    for feature in &lacking {
        match feature {
            Feature::Mipmaps => drop_mipmaps(list),
            Feature::Multisampling => list.samples = Samples::One,
            Feature::EncodedBlending => list.blend_space = BlendSpace::Linear,
            Feature::Pbr => list.states.iter_mut().for_each(to_phong),
            Feature::Premultiply => list.states.iter_mut().for_each(premultiply_in_blending),
            Feature::SoftBoundedFalloff => list.lights.iter_mut().for_each(to_bounded),
            Feature::FogWindow => list.fog.iter_mut().for_each(narrow_to_window),
            _ => {}
        }
    }
    &lacking - &Feature::needed_by(list)
}

fn drop_mipmaps(list: &mut DrawList) {
    // The originals are kept, so that no copy can take the address of one.
    let mut copies = BTreeMap::new();
    let mut replace = |texture: &mut Arc<Texture>| {
        if texture.mipmaps != Mipmaps::None {
            let (_, copy) = copies.entry(Arc::as_ptr(texture)).or_insert_with(|| {
                let mut copy = Texture::clone(texture);
                (copy.mipmaps, copy.mipmaps_dropped) = (Mipmaps::None, true);
                (texture.clone(), Arc::new(copy))
            });
            *texture = copy.clone();
        }
    };
    list.items.iter_mut().flat_map(|item| &mut item.texture).for_each(&mut replace);
    for state in &mut list.states {
        state.texture.iter_mut().for_each(&mut replace);
        if let Some(pbr) = state.pbr.as_mut().map(Arc::make_mut) {
            for (role, mut map) in pbr.clone().maps().map(|(role, map)| (role, map.clone())) {
                replace(&mut map.texture);
                pbr.set_map(role, map);
            }
        }
    }
}

fn to_phong(state: &mut State) {
    if state.surface.shading == Shading::Pbr {
        state.surface.shading = Shading::Phong;
        state.pbr = None;
    }
}

/// The two differ only where a colour is brighter than 1.
fn premultiply_in_blending(state: &mut State) {
    if let Blend::Equations { color, .. } = &mut state.blend
        && state.premultiply
        && color.source == BlendFactor::One
    {
        (color.source, state.premultiply) = (BlendFactor::SourceAlpha, false);
    }
}

fn to_bounded(light: &mut Light) {
    if let Light::Point { falloff, .. } = light
        && let Falloff::SoftBounded { range } = *falloff
    {
        *falloff = Falloff::Bounded { range };
    }
}

/// Exact where the curve is linear.
fn narrow_to_window(fog: &mut Fog) {
    if let Some(window) = fog.window.take() {
        let [start, end] = window.map(|share| fog.start + (fog.end - fog.start) * share);
        (fog.start, fog.end, fog.curve) = (start, end.max(start.next_up()), FogCurve::Smooth);
    }
}
