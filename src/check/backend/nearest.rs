//! The nearest frame that a backend can draw, when it has not opted in to all that a frame uses.

use std::{borrow::Cow, collections::BTreeSet, num::NonZeroU32};

use super::protocol::{Hello, Input};
use crate::{
    draw::{
        Blend, BlendFactor, BlendSpace, DrawList, Falloff, Fog, FogCurve, Light, Samples, State,
    },
    format::export::Feature,
    plan::{self, PlanError},
    scene::Scene,
};

/// A frame as one backend is given it.
pub(super) struct Nearest {
    pub list: DrawList,
    /// What the scene asks for, and something older stands in for.
    pub without: BTreeSet<Feature>,
    pub textures_per_call: u32,
}

/// `textures_per_call` replaces the scene's number. It holds for a backend that batches for itself
/// even without [`Feature::ItemTextures`], since that one is never sent such a call.
pub(super) fn plan(
    scene: &Scene,
    options: &plan::Options,
    hello: &Hello,
    textures_per_call: Option<NonZeroU32>,
) -> Result<Nearest, PlanError> {
    let mut scene = Cow::Borrowed(scene);
    let set_textures = |scene: &mut Cow<'_, Scene>, most| {
        if let Some(limits) = scene.limits.with_textures(most).filter(|new| *new != scene.limits) {
            scene.to_mut().limits = limits;
        }
    };
    if let Some(most) = textures_per_call {
        set_textures(&mut scene, most.get());
    }
    let mut list = plan::draw_list(&scene, options)?;
    let mut lacking = Feature::needed_by(&list);
    lacking.retain(|&feature| !hello.has(feature));
    if textures_per_call.is_some() && hello.input == Input::Scene {
        lacking.remove(&Feature::ItemTextures);
    }
    // To a Phong surface it is plain ambient light.
    if lacking.contains(&Feature::Pbr) {
        lacking.remove(&Feature::Sky);
    }
    // These two are settled in planning, and the rest can be changed in its result.
    if lacking.contains(&Feature::Mipmaps) || lacking.contains(&Feature::ItemTextures) {
        scene.to_mut().mipmaps &= hello.has(Feature::Mipmaps);
        if lacking.contains(&Feature::ItemTextures) {
            set_textures(&mut scene, 1);
        }
        list = plan::draw_list(&scene, options)?;
    }
    lacking.iter().for_each(|&feature| take_out(&mut list, feature));
    let without = &lacking - &Feature::needed_by(&list);
    Ok(Nearest { list, without, textures_per_call: scene.limits.textures() })
}

fn take_out(list: &mut DrawList, feature: Feature) {
    match feature {
        Feature::Multisampling => list.samples = Samples::One,
        Feature::EncodedBlending => list.blend_space = BlendSpace::Linear,
        Feature::Pbr => list.states.iter_mut().for_each(to_phong),
        Feature::Premultiply => list.states.iter_mut().for_each(premultiply_in_blending),
        Feature::SoftBoundedFalloff => list.lights.iter_mut().for_each(to_bounded),
        Feature::FogWindow => list.fog.iter_mut().for_each(narrow_to_window),
        Feature::Sky => list.lights.retain(|light| !matches!(light, Light::Sky { .. })),
        _ => {}
    }
}

fn to_phong(state: &mut State) {
    (state.surface, state.pbr) = (state.surface_without_pbr(), None);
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
