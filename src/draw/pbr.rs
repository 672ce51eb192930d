//! What physically based shading needs beyond a [`Surface`](super::Surface).

use glam::{Affine2, Vec3};

use super::Texture;
use crate::Arc;

/// glTF's metallic-roughness model. The base colour is the fragment's colour after texturing, and
/// the emissive factor is the surface's.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pbr {
    /// From 0 for a dielectric to 1 for a metal.
    pub metallic: f32,
    /// From 0 for a mirror to 1.
    pub roughness: f32,
    /// A dielectric's index of refraction.
    pub ior: f32,
    /// Scales a dielectric's reflection at every angle.
    pub specular: f32,
    /// Tints a dielectric's reflection where it is seen head on.
    pub specular_color: Vec3,
    /// Scales the x and y of the normal map's vectors.
    pub normal_scale: f32,
    /// How much of the occlusion map applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// The material has a layer that these terms leave out, such as a clear coat, so another
    /// renderer may show any colour. It changes no pixel.
    pub is_partial: bool,
    /// By [`MapRole`].
    maps: [Option<Map>; MapRole::ALL.len()],
}

impl Pbr {
    /// A surface without maps, and otherwise with glTF's defaults.
    pub const fn new(metallic: f32, roughness: f32) -> Self {
        Self {
            metallic,
            roughness,
            ior: 1.5,
            specular: 1.0,
            specular_color: Vec3::ONE,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            is_partial: false,
            maps: [const { None }; MapRole::ALL.len()],
        }
    }

    /// The map in this role, if there is one.
    pub fn map(&self, role: MapRole) -> Option<&Map> {
        self.maps[role as usize].as_ref()
    }

    /// Sets or removes the map in this role.
    pub fn set_map(&mut self, role: MapRole, map: impl Into<Option<Map>>) {
        self.maps[role as usize] = map.into();
    }

    /// The maps that there are, in the order of their roles.
    pub fn maps(&self) -> impl Iterator<Item = (MapRole, &Map)> {
        MapRole::ALL.iter().filter_map(|&role| Some((role, self.map(role)?)))
    }

    pub(crate) fn is_finite(&self) -> bool {
        let Self { metallic, roughness, ior, specular, normal_scale, occlusion_strength, .. } =
            *self;
        let numbers = [metallic, roughness, ior, specular, normal_scale, occlusion_strength];
        numbers.iter().all(|number| number.is_finite())
            && self.specular_color.is_finite()
            && self.maps().all(|(_, map)| map.transform.is_finite())
    }
}

/// A wholly rough dielectric.
impl Default for Pbr {
    fn default() -> Self {
        Self::new(0.0, 1.0)
    }
}

/// What a map's sample stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MapRole {
    /// Green multiplies the roughness, and blue the metalness.
    MetallicRoughness,
    /// A normal in tangent space.
    Normal,
    /// Red is the share of ambient and sky light that arrives.
    Occlusion,
    /// Multiplies the surface's emission.
    Emissive,
    /// Alpha multiplies [`Pbr::specular`].
    Specular,
    /// Multiplies [`Pbr::specular_color`].
    SpecularColor,
}

impl MapRole {
    /// Every role, in order.
    pub const ALL: &[Self] = &[
        Self::MetallicRoughness,
        Self::Normal,
        Self::Occlusion,
        Self::Emissive,
        Self::Specular,
        Self::SpecularColor,
    ];
}

/// A texture, and the coordinates at which it is sampled.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Map {
    /// The image and its sampler.
    pub texture: Arc<Texture>,
    /// Which of the geometry's [sets of coordinates](super::Geometry::uv_set) it uses.
    pub uv_set: u8,
    /// From those coordinates to the texture's.
    pub transform: Affine2,
}

impl Map {
    /// A map at the first set of coordinates, as they are.
    pub fn new(texture: impl Into<Arc<Texture>>) -> Self {
        Self { texture: texture.into(), uv_set: 0, transform: Affine2::IDENTITY }
    }
}
