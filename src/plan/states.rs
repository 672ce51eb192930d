//! From materials to pipeline states, each made once a frame however many calls use it.

use alloc::vec::Vec;

use hashbrown::HashTable;

use super::{
    error::PlanError, memo::Memo, mipmaps::BaseFilters, premultiply::PremultipliedTextures,
};
use crate::draw::{
    Blend, BlendEquation, BlendFactor, BlendOp, Color, Depth, DepthBias, DepthTest, FogMode,
    Geometry, Image, Projection, Shading, State, Surface, Topology, View,
};
use crate::scene::{AUTO_OPAQUE_FROM, BlendMode, DepthMode, Material, Scene, Style, Transparency};

/// A material as one model or batch wears it.
#[derive(Clone, Copy)]
pub(super) struct Coat<'a> {
    pub material: &'a Material,
    pub style: &'a Style,
    /// The model's alpha, or the least in the batch.
    pub alpha: f32,
    /// The model's fade, or the least in the batch.
    pub fade: f32,
    pub vertex_alpha: bool,
    pub batched: bool,
    /// The distance along the camera's axis at which the depth bias is exact.
    pub distance: f32,
}

impl Coat<'_> {
    /// Whether it draws after the opaque parts.
    #[inline(always)]
    pub fn is_transparent(&self) -> bool {
        let faint =
            self.alpha < AUTO_OPAQUE_FROM && self.material.transparency == Transparency::Auto;
        faint || self.fade < 1.0 || self.material_is_transparent()
    }

    /// The item colour of a model with this `color` and `fade`.
    #[inline(always)]
    pub fn tint(&self, color: Color, fade: f32) -> Color {
        let mut tint = self.material.color * color;
        tint.a =
            if self.material.transparency == Transparency::Opaque { fade } else { tint.a * fade };
        // No pair of blend factors gives d s a, so the source brings s a.
        let cut_out = matches!(self.material.transparency, Transparency::Cutout { .. });
        if self.blend() == BlendMode::Multiply && !(cut_out && fade == 1.0) {
            tint = tint.premultiplied();
        }
        tint
    }

    /// Whether it multiplies and heeds alpha, so that texels and vertex colours must bring theirs.
    pub fn multiplies_with_alpha(&self) -> bool {
        let heeds = matches!(self.material.transparency, Transparency::Auto | Transparency::Blend);
        self.blend() == BlendMode::Multiply && (heeds || self.fade < 1.0)
    }

    fn blend(&self) -> BlendMode {
        self.style.blend.unwrap_or(self.material.blend)
    }

    fn material_is_transparent(&self) -> bool {
        self.blend() != BlendMode::Over
            || match self.material.transparency {
                Transparency::Auto => self.material.color.a < AUTO_OPAQUE_FROM,
                Transparency::Blend => true,
                Transparency::Opaque | Transparency::Cutout { .. } => false,
            }
    }

    /// Equal for two coats only if their states are.
    #[inline(always)]
    fn key(&self, geometry: &Geometry) -> Key {
        let Style { cull, depth_test, depth_write, depth_bias, .. } = *self.style;
        let flags =
            [self.is_transparent(), self.vertex_alpha, self.batched, depth_test, depth_write];
        let flags = flags.iter().fold(0, |bits, &flag| bits << 1 | u64::from(flag));
        let modes = cull.map_or(0, |cull| cull as u64 + 1) << 8
            | (self.blend() as u64) << 16
            | (geometry.topology as u64) << 24
            | u64::from(takes_light(geometry)) << 28;
        let distance = if depth_bias == 0.0 { 0 } else { self.distance.to_bits() };
        // Only a cut-out's state depends on how far it has faded.
        let fade = match self.material.transparency {
            Transparency::Cutout { .. } => self.fade.to_bits(),
            _ => u32::from(self.fade < 1.0),
        };
        (
            core::ptr::from_ref(self.material).addr() as u64,
            flags | modes | u64::from(fade) << 32,
            u64::from(depth_bias.to_bits()) | u64::from(distance) << 32,
        )
    }
}

type Key = (u64, u64, u64);

#[inline(always)]
fn hash(key: Key) -> u64 {
    let mix =
        |hash: u64, word: u64| (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let hash = <[u64; 3]>::from(key).into_iter().fold(0, mix);
    // The table reads the low bits too, which a product mixes least.
    hash ^ hash >> 32
}

/// Finds a coat's state among those of this frame. States are numbered by first use, so the
/// addresses in the keys decide nothing but where a search starts.
#[derive(Debug, Default)]
pub(super) struct States {
    indices: HashTable<(Key, u32)>,
    latest: Option<(Key, u32)>,
    has_alpha: Memo<Image, (), bool>,
    premultiplied: PremultipliedTextures,
    base_filters: BaseFilters,
}

impl States {
    pub fn reset(&mut self) {
        self.indices.clear();
        self.latest = None;
        self.has_alpha.sweep();
        self.premultiplied.sweep();
        self.base_filters.sweep();
    }

    /// The index in `states` of the state for `coat`, which is added if it is new.
    #[inline(always)]
    pub fn index(
        &mut self,
        coat: &Coat<'_>,
        geometry: &Geometry,
        scene: &Scene,
        view: &View,
        states: &mut Vec<State>,
    ) -> Result<u32, PlanError> {
        let key = coat.key(geometry);
        if let Some((_, index)) = self.latest.filter(|(latest, _)| *latest == key) {
            return Ok(index);
        }
        let index = match self.indices.find(hash(key), |(known, _)| *known == key) {
            Some(&(_, index)) => index,
            None => {
                let index = states.len() as u32;
                states.push(self.state(coat, geometry, scene, view)?);
                self.indices.insert_unique(hash(key), (key, index), |&(key, _)| hash(key));
                index
            }
        };
        self.latest = Some((key, index));
        Ok(index)
    }

    #[cold]
    fn state(
        &mut self,
        coat: &Coat<'_>,
        geometry: &Geometry,
        scene: &Scene,
        view: &View,
    ) -> Result<State, PlanError> {
        let material = coat.material;
        if !material.is_finite() {
            return Err(PlanError::Material(material.name.clone()));
        }
        let fog = scene.fog.filter(|_| !material.fogless);
        let uses_alpha = coat.fade < 1.0
            || match material.transparency {
                Transparency::Auto => {
                    coat.is_transparent() || coat.vertex_alpha || self.texel_alpha(material)
                }
                Transparency::Blend => true,
                Transparency::Opaque | Transparency::Cutout { .. } => false,
            };
        let blends = uses_alpha || fog.is_some_and(|fog| fog.mode == FogMode::Fade);
        // Fog and highlights must not show on a see-through texel.
        let multiplies = coat.multiplies_with_alpha();
        let texture = match &material.texture {
            Some(texture) if multiplies && self.texel_alpha(material) => {
                Some(self.premultiplied.of(texture, scene.color_space))
            }
            texture => texture.clone(),
        };
        let shading = match scene.shading.unwrap_or(material.surface.shading) {
            _ if !takes_light(geometry) => Shading::Unlit,
            Shading::Flat if geometry.topology != Topology::Triangles => Shading::Gouraud,
            shading => shading,
        };
        let surface = match scene.lights[..] {
            [] => Surface::default(),
            _ => material.surface.reshaded(shading, material.pbr.as_deref()),
        };
        let pbr = material.pbr.clone().filter(|_| surface.shading == Shading::Pbr);
        let (texture, pbr) = if scene.mipmaps {
            (texture, pbr)
        } else {
            let texture = texture.map(|texture| self.base_filters.texture(&texture));
            (texture, pbr.map(|pbr| self.base_filters.material(&pbr)))
        };
        let blend = equations(coat.blend(), blends);
        let premultiply = material.premultiply && blend == Blend::OVER;
        Ok(State {
            topology: geometry.topology,
            cull: coat.style.cull.unwrap_or(material.cull),
            texture,
            surface,
            pbr,
            premultiply,
            fogged: fog.is_some(),
            texel_alpha_threshold: material.texel_alpha_threshold.or(multiplies.then_some(0.0)),
            alpha_cutoff: match material.transparency {
                Transparency::Cutout { cutoff } => Some(cutoff * coat.fade),
                _ => None,
            },
            force_opaque: !uses_alpha,
            depth: depth(coat, scene.depth, view),
            blend: if premultiply {
                Blend::factors(BlendFactor::One, BlendFactor::OneMinusSourceAlpha)
            } else {
                blend
            },
            ..State::default()
        })
    }

    fn texel_alpha(&mut self, material: &Material) -> bool {
        material.texture.as_ref().is_some_and(|texture| {
            let scan = || texture.image.pixels().iter().any(|texel| texel[3] < u8::MAX);
            *self.has_alpha.get(&texture.image, (), scan)
        })
    }
}

/// A line or a point has no plane to stand in for missing normals.
#[inline(always)]
fn takes_light(geometry: &Geometry) -> bool {
    geometry.topology == Topology::Triangles || !geometry.vertices.normals.is_empty()
}

fn depth(coat: &Coat<'_>, mode: DepthMode, view: &View) -> Depth {
    let test = match mode {
        DepthMode::Painter { .. } => return Depth::default(),
        _ if !coat.style.depth_test => DepthTest::Off,
        DepthMode::PerPixel if !coat.batched => DepthTest::Less,
        DepthMode::PerPixel | DepthMode::BetweenCalls => DepthTest::LessThanEarlierCalls,
    };
    // One faint member must not stop the rest of its batch from hiding things.
    let see_through =
        if coat.batched { coat.material_is_transparent() } else { coat.is_transparent() };
    let bias = bias(coat.style.depth_bias, coat.distance, view);
    Depth { test, write: coat.style.depth_write && !see_through, bias }
}

/// What coming `distance` nearer does to the stored depth of something `from` far away.
fn bias(distance: f32, from: f32, view: &View) -> DepthBias {
    let (step, near, far) = (f64::from(distance), f64::from(view.near), f64::from(view.far));
    let offset = match view.projection {
        _ if distance == 0.0 => 0.0,
        Projection::Orthographic { .. } => step / (far - near),
        Projection::Perspective { .. } => {
            let from = f64::from(from).max(near + step.max(0.0));
            (near / (from - step).max(near) - near / from) / (1.0 - near / far)
        }
    };
    DepthBias { distance, offset: offset.clamp(-1.0, 1.0) as f32 }
}

fn equations(mode: BlendMode, blends: bool) -> Blend {
    use BlendFactor::{DestinationColor, Half, One, OneMinusSourceAlpha, SourceAlpha, Zero};
    let (add, keep) = (BlendEquation::add(SourceAlpha, One), BlendEquation::add(Zero, One));
    let (color, alpha) = match mode {
        BlendMode::Over if blends => return Blend::OVER,
        BlendMode::Over => return Blend::Replace,
        BlendMode::Xor => return Blend::Xor,
        BlendMode::Average => return Blend::factors(Half, Half),
        BlendMode::DestinationOut => return Blend::factors(Zero, OneMinusSourceAlpha),
        BlendMode::Add => (add, BlendEquation::add(One, OneMinusSourceAlpha)),
        BlendMode::Subtract => (BlendEquation { op: BlendOp::ReverseSubtract, ..add }, keep),
        BlendMode::Multiply => (BlendEquation::add(DestinationColor, OneMinusSourceAlpha), keep),
    };
    Blend::Equations { color, alpha }
}
