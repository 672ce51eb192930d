//! What a draw list asks of a backend, in the words that a backend uses to decline it or
//! to ask for it.

use std::{collections::BTreeSet, fmt};

use serde::{Deserialize, Serialize};

use super::describe::pbr_of;
use crate::draw::{
    Blend, BlendSpace, ColorSpace, DepthTest, DrawList, Falloff, Filter, Light, Mipmaps, Samples,
    Shading, Space, State, Stencil, Texture, Topology, Wrap,
};

/// Something that not every backend can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Feature {
    Models,
    Sprites,
    LinearColor,
    TransparentBackground,
    Textures,
    Bilinear,
    MixedFilters,
    MirrorWrap,
    FlatShading,
    GouraudShading,
    PhongShading,
    Fog,
    AlphaTest,
    Blending,
    XorBlend,
    Stencil,
    DepthBuffer,
    DepthBetweenCalls,
    DepthBias,
    InterleavedCalls,
    CustomShader,
    /// The scene asks for the fixed-point rasterizer. No draw list shows this.
    FixedPoint,
    Mipmaps,
    Multisampling,
    Lines,
    Points,
    EncodedBlending,
    Pbr,
    ItemTextures,
    Premultiply,
    SoftBoundedFalloff,
    FogWindow,
    /// Sky light on a physically based surface. Unlike the others that are declined, it is left out.
    Sky,
}

impl Feature {
    /// Those that a backend gets only by asking. It gets the others unless it declines them.
    #[cfg(feature = "cli")]
    pub const OPT_IN: [Self; 10] = [
        Self::Mipmaps,
        Self::Multisampling,
        Self::Lines,
        Self::Points,
        Self::EncodedBlending,
        Self::Pbr,
        Self::ItemTextures,
        Self::Premultiply,
        Self::SoftBoundedFalloff,
        Self::FogWindow,
    ];

    pub fn needed_by(list: &DrawList) -> BTreeSet<Self> {
        let states = || list.calls().iter().map(|call| &list.states()[call.state as usize]);
        let maps = states().filter_map(pbr_of).flat_map(|pbr| pbr.maps());
        let textures = list.items().iter().filter_map(|item| list.texture(item));
        let textures = textures.chain(maps.map(|(_, map)| &map.texture));
        let all = states().flat_map(|state| Self::of_state(state, list));
        let all = all.chain(textures.flat_map(|texture| Self::of_texture(texture)));
        let all = all.chain(Self::of_frame(list));
        let mut needed: BTreeSet<_> =
            all.filter_map(|(feature, is)| is.then_some(feature)).collect();
        let has_sky = list.lights().iter().any(|light| matches!(light, Light::Sky { .. }));
        needed.extend((has_sky && needed.contains(&Self::Pbr)).then_some(Self::Sky));
        needed
    }

    /// Their names, with commas between.
    #[cfg(feature = "cli")]
    pub fn listing(features: &BTreeSet<Self>) -> String {
        features.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")
    }

    fn of_frame(list: &DrawList) -> [(Self, bool); 7] {
        let call_of = |item: u32| list.items()[item as usize].call;
        let is_linear = list.color_space() == ColorSpace::Linear;
        let is_soft_bounded = |light: &Light| {
            matches!(light, Light::Point { falloff: Falloff::SoftBounded { .. }, .. })
        };
        [
            (Self::LinearColor, is_linear),
            (Self::TransparentBackground, !list.is_opaque()),
            (Self::InterleavedCalls, !list.runs().is_sorted_by_key(|run| call_of(run.item))),
            (Self::Multisampling, list.samples() != Samples::One),
            (Self::EncodedBlending, is_linear && list.blend_space() == BlendSpace::Encoded),
            (Self::ItemTextures, list.items().iter().any(|item| item.texture.is_some())),
            (Self::SoftBoundedFalloff, list.lights().iter().any(is_soft_bounded)),
        ]
    }

    fn of_texture(texture: &Texture) -> [(Self, bool); 5] {
        let Texture { min_filter, mag_filter, wrap_u, wrap_v, mipmaps, .. } = *texture;
        [
            (Self::Textures, true),
            (Self::Bilinear, [min_filter, mag_filter].contains(&Filter::Bilinear)),
            (Self::MixedFilters, min_filter != mag_filter),
            (Self::MirrorWrap, [wrap_u, wrap_v].contains(&Wrap::Mirror)),
            (Self::Mipmaps, mipmaps != Mipmaps::None),
        ]
    }

    fn of_state(state: &State, list: &DrawList) -> [(Self, bool); 19] {
        let alpha_test = state.alpha_cutoff.or(state.texel_alpha_threshold);
        let fog = list.fog().filter(|_| state.fogged);
        [
            (Self::Models, state.space == Space::World),
            (Self::Sprites, state.space == Space::Screen),
            (Self::Lines, state.topology == Topology::Lines),
            (Self::Points, state.topology == Topology::Points),
            (Self::FlatShading, state.surface.shading == Shading::Flat),
            (Self::GouraudShading, state.surface.shading == Shading::Gouraud),
            (Self::PhongShading, state.surface.shading == Shading::Phong),
            (Self::Pbr, state.surface.shading == Shading::Pbr),
            (Self::Fog, fog.is_some()),
            (Self::FogWindow, fog.is_some_and(|fog| fog.window.is_some())),
            (Self::Premultiply, state.premultiply),
            (Self::AlphaTest, alpha_test.is_some()),
            (Self::Blending, state.blend != Blend::Replace),
            (Self::XorBlend, state.blend == Blend::Xor),
            (Self::Stencil, state.stencil != Stencil::default()),
            (Self::DepthBuffer, state.depth.test != DepthTest::Off),
            (Self::DepthBetweenCalls, state.depth.test == DepthTest::LessThanEarlierCalls),
            (Self::DepthBias, state.depth.bias.offset != 0.0),
            (Self::CustomShader, state.shader.is_some()),
        ]
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
