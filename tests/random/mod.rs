//! Seeded choices, and a random value of each part of a state.
//!
//! The rasterizers' tests, the fixed-point path's and the oracle's share this file by `#[path]`, so
//! a new state reaches all three. The crate that includes it has `draw` at its root.

#![allow(dead_code, reason = "each crate of tests uses its own part")]

use std::sync::Arc;

use glam::{Affine2, Vec3};

use crate::draw::*;

/// SplitMix64.
pub struct Dice {
    state: u64,
    /// The share of [`number`](Self::number)s that are replaced by huge, tiny or zero ones.
    pub wildness: f32,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { state: seed, wildness: 0.0 }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % bound as u64) as usize
    }

    pub fn one_in(&mut self, cases: usize) -> bool {
        self.below(cases) == 0
    }

    pub fn chance(&mut self, share: f32) -> bool {
        share > 0.0 && self.between(0.0, 1.0) < share
    }

    pub fn maybe<T>(&mut self, one_in: usize, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.one_in(one_in).then(|| make(self))
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn between(&mut self, least: f32, most: f32) -> f32 {
        least + (most - least) * (self.below(1 << 24) as f32 / (1 << 24) as f32)
    }

    /// In the range, unless it is wild. Then it keeps only its sign.
    pub fn number(&mut self, least: f32, most: f32) -> f32 {
        let value = self.between(least, most);
        if !self.chance(self.wildness) {
            return value;
        }
        libm::ldexpf(value, self.pick(&[-160, -125, -60, -24, -10, 7, 7, 14, 14, 20, 31, 60, 120]))
    }

    pub fn array<const N: usize>(&mut self, least: f32, most: f32) -> [f32; N] {
        [(); N].map(|()| self.number(least, most))
    }

    pub fn vector(&mut self, least: f32, most: f32) -> Vec3 {
        self.array(least, most).into()
    }

    /// Channels are often exactly 0 or 1. One colour in `translucent` is not opaque.
    pub fn color(&mut self, translucent: usize) -> Color {
        let [r, g, b, a] = [(); 4].map(|()| self.between(-0.1, 1.2).clamp(0.0, 1.0));
        Color::new(r, g, b, if self.one_in(translucent) { a } else { 1.0 })
    }

    pub fn color_space(&mut self) -> ColorSpace {
        self.pick(&[ColorSpace::Gamma, ColorSpace::Linear])
    }

    pub fn blend_space(&mut self) -> BlendSpace {
        self.pick(&[BlendSpace::Linear, BlendSpace::Linear, BlendSpace::Encoded])
    }

    pub fn samples(&mut self) -> Samples {
        self.pick(&[Samples::One, Samples::One, Samples::Four])
    }

    pub fn cull(&mut self) -> Cull {
        self.pick(&[Cull::None, Cull::None, Cull::Back, Cull::Back, Cull::Front])
    }

    pub fn texture(&mut self) -> Texture {
        let [width, height] = [(); 2].map(|()| self.pick(&[1, 2, 3, 7, 16, 16, 41]));
        let image = Image::from_fn(Size::new(width, height).unwrap(), |_, _| {
            ColorSpace::Gamma.codes(self.color(2))
        });
        let (filters, wraps) =
            ([Filter::Nearest, Filter::Bilinear], [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror]);
        let mut texture = Texture::new("noise", image, self.pick(&filters), self.pick(&wraps));
        if self.one_in(2) {
            (texture.min_filter, texture.wrap_v) = (self.pick(&filters), self.pick(&wraps));
        }
        texture.mipmaps =
            self.pick(&[Mipmaps::None, Mipmaps::None, Mipmaps::Nearest, Mipmaps::Linear]);
        texture
    }

    /// Any shading but `Pbr`, which goes with [`pbr`](Self::pbr).
    pub fn surface(&mut self) -> Surface {
        let shadings = [Shading::Unlit, Shading::Flat, Shading::Gouraud, Shading::Phong];
        let mut surface = Surface::new(self.pick(&shadings));
        surface.facing =
            self.pick(&[Facing::Seen, Facing::Seen, Facing::Normal, Facing::Both, Facing::Light]);
        (surface.diffuse, surface.specular) =
            (self.number(0.5, 1.1), self.number(-1.0, 1.0).max(0.0));
        surface.shininess = self.pick(&[0, 1, 5, 32, 300]);
        surface.emissive = self.maybe(3, |dice| dice.vector(0.0, 0.3)).unwrap_or_default();
        surface
    }

    /// Its maps use the first two sets of coordinates.
    pub fn pbr(&mut self) -> Pbr {
        let [metallic, roughness, specular, occlusion] = self.color(1).to_array();
        let mut pbr = Pbr::new(metallic, roughness);
        if self.one_in(2) {
            (pbr.specular, pbr.occlusion_strength) = (specular, occlusion);
            (pbr.ior, pbr.normal_scale) = (self.between(1.0, 2.5), self.between(-1.0, 2.0));
            pbr.specular_color = self.vector(0.0, 3.0);
        }
        for &role in MapRole::ALL {
            pbr.set_map(role, self.maybe(3, |dice| dice.map(role)));
        }
        pbr
    }

    fn map(&mut self, role: MapRole) -> Map {
        let mut texture = self.texture();
        if !matches!(role, MapRole::Emissive | MapRole::SpecularColor) {
            texture.texels = Texels::Data;
        }
        let mut map = Map::new(Arc::new(texture));
        map.uv_set = self.pick(&[0, 0, 1]);
        if self.one_in(2) {
            map.transform = Affine2::from_cols_array(&self.array(-2.0, 2.0));
        }
        map
    }

    pub fn light(&mut self) -> Light {
        let (color, position) = (self.vector(0.0, 1.0), self.vector(-3.0, 3.0));
        let (direction, range) = (-position.normalize_or(Vec3::Y), self.number(2.0, 9.0));
        let falloffs = [
            Falloff::None,
            Falloff::Soft,
            Falloff::SoftBounded { range },
            Falloff::Bounded { range },
            Falloff::InverseSquare { range },
            Falloff::InverseSquare { range: f32::INFINITY },
        ];
        match self.below(7) {
            0 => Light::Ambient { color: color * 0.4 },
            1 => Light::Sky { above: color, below: self.vector(0.0, 0.3) },
            2 | 3 => Light::Directional { color, direction },
            _ => {
                let cos_outer = self.between(0.2, 0.8);
                let cos_inner = cos_outer + self.pick(&[0.02, 0.2]);
                let cone = self.one_in(2).then_some(Cone { direction, cos_inner, cos_outer });
                Light::Point { color, position, falloff: self.pick(&falloffs), cone }
            }
        }
    }

    pub fn fog(&mut self) -> Fog {
        use {FogCurve::*, FogMode::*};
        let (mode, start) = (self.pick(&[Mix, Add, Subtract, Fade]), self.number(0.0, 4.0));
        let mut fog = Fog::new(mode, self.color(9), start, start + self.number(2.0, 12.0));
        fog.curve = self.pick(&[Linear, Smooth, OutCircle, InCircle]);
        fog.window = self.maybe(3, |dice| [dice.between(0.0, 0.3), dice.between(0.5, 1.0)]);
        fog
    }

    pub fn blend_equation(&mut self) -> BlendEquation {
        use BlendFactor::*;
        let factors = [
            Zero,
            One,
            Half,
            SourceColor,
            OneMinusSourceColor,
            SourceAlpha,
            OneMinusSourceAlpha,
            DestinationColor,
            OneMinusDestinationColor,
            DestinationAlpha,
            OneMinusDestinationAlpha,
        ];
        let op = self.pick(&[BlendOp::Add, BlendOp::Subtract, BlendOp::ReverseSubtract]);
        BlendEquation { source: self.pick(&factors), destination: self.pick(&factors), op }
    }

    /// The first edge of each of a geometry's triangles as a line, or its first corner as a point.
    pub fn outline(&mut self, solid: &Geometry) -> Geometry {
        let (vertices, triangles) = (solid.vertices().clone(), solid.triangles().iter());
        match self.one_in(3) {
            true => Geometry::points(vertices, &triangles.map(|&[a, ..]| a).collect::<Vec<_>>()),
            false => {
                Geometry::lines(vertices, &triangles.map(|&[a, b, _]| [a, b]).collect::<Vec<_>>())
            }
        }
        .unwrap()
    }
}
