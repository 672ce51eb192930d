//! Faults that engines have shipped, or could.

use std::sync::Arc;

use refrast::{
    draw::{
        Blend, BlendFactor, Color, Cull, DepthTest, DrawList, Filter, Samples, Shading, Space,
        Texture, Topology, Wrap,
    },
    glam::Vec4,
};

use super::{Dice, Draw};

macro_rules! faults {
    ($($name:ident: $text:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Fault {
            $(#[doc = $text] $name,)*
        }

        impl Fault {
            /// Each fault, with its description.
            pub const ALL: &[(Self, &str)] = &[$((Self::$name, $text),)*];
        }
    };
}

faults! {
    IndicesWrap: "16-bit indices wrap",
    LastQuadDropped: "A call loses its last quad",
    OneQuadMissing: "One quad is missing",
    MissedFlush: "A call takes the state of the one before",
    StaleTexture: "A call takes the texture of the one before",
    UnstableSort: "Two neighbours in the order change places",
    BatchJumpsAnItem: "A batch joins across the call in between",
    ChildEscapesClip: "A call escapes its clip",
    StencilNotCleared: "The stencil is not cleared",
    VertexColorsDropped: "A batch drops its vertex colours",
    TintLeaks: "A quad takes the tint of the one before",
    ObjectColorDropped: "An object loses its colour",
    CallSharesLastColor: "Every object in a call takes the last one's colour",
    StalePlacement: "A placement takes the transform of the one before",
    MirroringKeepsWinding: "Mirroring does not flip winding",
    FrontCullingDrawsNothing: "Front-face culling draws nothing",
    NormalsUnturned: "Normals are not turned",
    FlatForSmooth: "A call is lit flat",
    FogIgnored: "A call ignores fog",
    BlendModeIgnored: "A call ignores its blend mode",
    PremultipliedTwice: "A call premultiplies twice",
    AlphaTestIgnored: "A call ignores its alpha test",
    TransparentWritesDepth: "Transparent parts write depth",
    DepthTestedWithinCalls: "Depth is tested within a call, not between calls",
    DepthTiesGoToTheLater: "Depth ties go to the later triangle",
    DepthBiasIgnored: "Depth bias is ignored",
    WrongFilter: "A call takes the other filter",
    WrongWrap: "A call clamps for repeating, or the reverse",
    HalfTexelOffset: "Samples are half a texel off",
    AffineInterpolation: "Interpolation ignores perspective",
    NearPlaneDropsTriangles: "The near plane drops triangles, not cuts them",
    SharedEdgesDrawnTwice: "Both triangles draw a shared edge",
    SharedEdgesCrack: "Neither triangle draws a shared edge",
    BlendDividesBy256: "Blending divides by 256",
    OnePixelShift: "Everything is one pixel to the right",
    HalfPixelShift: "Pixel centres are at whole numbers",
    WholePixelVertices: "Vertices snap to whole pixels",
    TextureNotDecoded: "sRGB textures are not decoded",
    NoMipmaps: "Mipmaps are ignored",
    LevelTooCoarse: "The level is one too coarse",
    LevelTooFine: "The level is one too fine",
    LevelsNotMixed: "Trilinear filtering takes the nearest level",
    NotMultisampled: "There is one sample for four",
    SampleMissing: "A sample is left out of the resolve",
    OneSampleResolved: "The resolve takes the first sample",
    ResolvedInTheWrongSpace: "The resolve is in the wrong space",
    DepthAtTheCentre: "Every sample has the centre's depth",
    LinesMissing: "Lines and points are not drawn",
    LinesTwiceAsWide: "Lines and points are twice as wide",
    NormalMapGreenFlipped: "A normal map's green is flipped",
    MetalAndRoughSwapped: "Metalness and roughness swap channels",
}

/// Two triangles, or a last one: its draw, and its first triangle.
type Quad = (usize, usize);

impl Fault {
    /// Changes the draws, unless the pipeline has this fault itself. `None` if it cannot show.
    pub(super) fn inject(
        self,
        draws: &mut Vec<Draw>,
        list: &DrawList,
        dice: &mut Dice,
    ) -> Option<()> {
        let any = |test: fn(&Draw) -> bool| draws.iter().any(test).then_some(());
        match self {
            Self::IndicesWrap => {
                list.items().iter().any(|item| item.vertices.end > 1 << 16).then_some(())
            }
            Self::NormalsUnturned => any(|draw| draw.state.surface.shading != Shading::Unlit),
            Self::HalfTexelOffset | Self::TextureNotDecoded => {
                any(|draw| draw.state.texture.is_some())
            }
            Self::NoMipmaps | Self::LevelTooCoarse | Self::LevelTooFine | Self::LevelsNotMixed => {
                any(|draw| draw.state.texture.as_ref().is_some_and(|own| own.level_count() > 1))
            }
            Self::NotMultisampled
            | Self::SampleMissing
            | Self::OneSampleResolved
            | Self::ResolvedInTheWrongSpace
            | Self::DepthAtTheCentre => (list.samples() == Samples::Four).then_some(()),
            Self::LinesTwiceAsWide => any(|draw| draw.state.topology != Topology::Triangles),
            Self::NormalMapGreenFlipped | Self::MetalAndRoughSwapped => {
                any(|draw| draw.state.pbr.is_some())
            }
            Self::BlendDividesBy256 => any(|draw| draw.state.blend != Blend::Replace),
            Self::DepthTiesGoToTheLater => any(|draw| draw.state.depth.test != DepthTest::Off),
            Self::AffineInterpolation | Self::NearPlaneDropsTriangles => {
                any(|draw| draw.state.space == Space::World)
            }
            Self::SharedEdgesDrawnTwice
            | Self::SharedEdgesCrack
            | Self::OnePixelShift
            | Self::HalfPixelShift
            | Self::WholePixelVertices => Some(()),
            Self::StencilNotCleared
            | Self::MirroringKeepsWinding
            | Self::FrontCullingDrawsNothing
            | Self::TransparentWritesDepth
            | Self::DepthTestedWithinCalls
            | Self::LinesMissing
            | Self::DepthBiasIgnored => {
                (draws.iter_mut().filter_map(|draw| self.spoil(draw)).count() > 0).then_some(())
            }
            Self::LastQuadDropped | Self::OneQuadMissing | Self::UnstableSort | Self::TintLeaks => {
                self.spoil_a_quad(draws, dice)
            }
            Self::ObjectColorDropped => {
                let index =
                    choose(dice, (0..draws.len()).filter(|&i| draws[i].color != Color::WHITE))?;
                draws[index].color = Color::WHITE;
                Some(())
            }
            Self::StalePlacement => {
                let is_placement = |&i: &usize| list.calls()[draws[i].call as usize].instanced;
                let index = choose(dice, (1..draws.len()).filter(is_placement))?;
                draws[index].transform = draws[index - 1].transform;
                Some(())
            }
            _ => self.spoil_a_call(draws, dice),
        }
    }

    fn spoil_a_quad(self, draws: &mut Vec<Draw>, dice: &mut Dice) -> Option<()> {
        let quads: Vec<Quad> = (draws.iter().enumerate())
            .flat_map(|(i, draw)| (0..draw.triangles.len()).step_by(2).map(move |first| (i, first)))
            .collect();
        let call = |quad: usize| quads.get(quad).map(|&(draw, _)| draws[draw].call);
        let chosen = choose(
            dice,
            (0..quads.len()).filter(|&quad| match self {
                Self::LastQuadDropped => call(quad) != call(quad + 1),
                Self::OneQuadMissing => true,
                _ => quad > 0,
            }),
        )?;
        // Giving the quad and the one before it draws of their own lets them be moved.
        let index = isolate(draws, quads[chosen]);
        if matches!(self, Self::LastQuadDropped | Self::OneQuadMissing) {
            draws[index].triangles.clear();
            return Some(());
        }
        let before = isolate(draws, quads[chosen - 1]);
        let index = (before + 1..draws.len()).find(|&i| !draws[i].triangles.is_empty())?;
        if self == Self::UnstableSort {
            draws.swap(before, index);
        } else {
            let (color, tint) = (draws[before].color, draws[before].triangles[0][0].color);
            draws[index].color = color;
            draws[index]
                .triangles
                .as_flattened_mut()
                .iter_mut()
                .for_each(|vertex| vertex.color = tint);
        }
        Some(())
    }

    fn spoil_a_call(self, draws: &mut [Draw], dice: &mut Dice) -> Option<()> {
        let mut calls: Vec<&mut [Draw]> = draws.chunk_by_mut(|a, b| a.call == b.call).collect();
        let changes = |i: usize| {
            let (first, before) = (&calls[i][0], i.checked_sub(1).map(|i| &calls[i][0].state));
            let before = before.filter(|before| {
                (before.space, before.topology) == (first.state.space, first.state.topology)
            });
            match self {
                Self::MissedFlush => before.is_some_and(|before| *before != first.state),
                Self::StaleTexture => {
                    before.is_some_and(|before| before.texture != first.state.texture)
                }
                Self::BatchJumpsAnItem => i >= 2 && calls[i - 2][0].state == first.state,
                Self::CallSharesLastColor => calls[i].iter().any(|draw| draw.color != first.color),
                _ => self.spoil(&mut first.clone()).is_some(),
            }
        };
        let chosen = choose(dice, (0..calls.len()).filter(|&i| changes(i)))?;
        if self == Self::BatchJumpsAnItem {
            let lengths: Vec<_> = calls.iter().map(|call| call.len()).collect();
            let start = lengths[..chosen - 1].iter().sum();
            draws[start..][..lengths[chosen - 1] + lengths[chosen]].rotate_right(lengths[chosen]);
            return Some(());
        }
        let before = calls[chosen.saturating_sub(1)][0].state.clone();
        let last_color = calls[chosen].last()?.color;
        for draw in calls[chosen].iter_mut() {
            match self {
                Self::MissedFlush => draw.state = before.clone(),
                Self::StaleTexture => draw.state.texture.clone_from(&before.texture),
                Self::CallSharesLastColor => draw.color = last_color,
                _ => self.spoil(draw).unwrap_or_default(),
            }
        }
        Some(())
    }

    /// `None` if the draw has nothing for this fault to change.
    fn spoil(self, draw: &mut Draw) -> Option<()> {
        let (before, state) = (draw.state.clone(), &mut draw.state);
        match self {
            Self::StencilNotCleared => {
                return (std::mem::take(&mut draw.clear_stencil) != 0).then_some(());
            }
            Self::MirroringKeepsWinding => return std::mem::take(&mut draw.mirrored).then_some(()),
            Self::FrontCullingDrawsNothing => {
                return (state.cull == Cull::Front).then(|| draw.triangles.clear());
            }
            Self::LinesMissing => {
                return (state.topology != Topology::Triangles).then(|| draw.triangles.clear());
            }
            Self::VertexColorsDropped => {
                let colors =
                    draw.triangles.as_flattened_mut().iter_mut().map(|vertex| &mut vertex.color);
                let tinted = colors.filter(|color| **color != Vec4::ONE);
                return tinted.map(|color| *color = Vec4::ONE).reduce(|(), ()| ());
            }
            Self::ChildEscapesClip => (state.stencil.mask, state.stencil.value) = (0, 0),
            Self::FlatForSmooth if state.surface.shading != Shading::Unlit => {
                state.surface.shading = Shading::Flat
            }
            Self::FogIgnored => state.fogged = false,
            Self::BlendModeIgnored if state.blend != Blend::OVER => state.blend = Blend::Replace,
            Self::PremultipliedTwice => {
                if let Blend::Equations { color, .. } = &mut state.blend
                    && color.source == BlendFactor::One
                {
                    color.source = BlendFactor::SourceAlpha;
                }
            }
            Self::AlphaTestIgnored => {
                (state.alpha_cutoff, state.texel_alpha_threshold) = (None, None)
            }
            Self::TransparentWritesDepth => state.depth.write |= state.depth.test != DepthTest::Off,
            Self::DepthTestedWithinCalls if state.depth.test != DepthTest::Off => {
                state.depth.test = DepthTest::Less
            }
            Self::DepthBiasIgnored => state.depth.bias.offset = 0.0,
            Self::WrongFilter | Self::WrongWrap => {
                self.spoil_sampler(Arc::make_mut(state.texture.as_mut()?))
            }
            _ => {}
        }
        (*state != before).then_some(())
    }

    fn spoil_sampler(self, texture: &mut Texture) {
        if self == Self::WrongFilter {
            for filter in [&mut texture.min_filter, &mut texture.mag_filter] {
                *filter =
                    if *filter == Filter::Nearest { Filter::Bilinear } else { Filter::Nearest };
            }
        } else {
            for wrap in [&mut texture.wrap_u, &mut texture.wrap_v] {
                *wrap = if *wrap == Wrap::Clamp { Wrap::Repeat } else { Wrap::Clamp };
            }
        }
    }
}

fn choose(dice: &mut Dice, candidates: impl Iterator<Item = usize>) -> Option<usize> {
    let candidates: Vec<_> = candidates.collect();
    (!candidates.is_empty()).then(|| dice.pick(&candidates))
}

/// Splits a draw in three, and gives the index of the middle one, which holds only the quad.
fn isolate(draws: &mut Vec<Draw>, (index, first): Quad) -> usize {
    let mut quad = draws[index].triangles.split_off(first);
    let rest = quad.split_off(quad.len().min(2));
    let parts =
        [quad, rest].map(|triangles| Draw { triangles, clear_stencil: 0, ..draws[index].clone() });
    draws.splice(index + 1..index + 1, parts);
    index + 1
}
