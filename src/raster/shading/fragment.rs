//! A fragment's colour, from its texture's sample to fog.

use glam::Vec3;

use super::fog::fogged;
use super::light::illuminate;
use super::number::{Real, Rgba, Vector};
pub(in crate::raster) use super::pbr::Maps;
use super::pbr::{Material, mapped, or_white};
use crate::draw::{DrawList, Fog, Light, MapRole, Pbr, Projection, Shading, State, TextureMode};

static ROUGH_DIELECTRIC: Pbr = Pbr::new(0.0, 1.0);

/// The fragments of one state.
#[derive(Clone, Copy)]
pub(in crate::raster) struct Shader<'a> {
    state: &'a State,
    lights: &'a [Light],
    fog: Option<&'a Fog>,
    /// The material, under physically based shading.
    pub pbr: Option<&'a Pbr>,
    /// The way to the viewer from P is `viewer - P nearness`. An orthographic camera is infinitely
    /// far away, and has a nearness of 0.
    viewer: Vec3,
    nearness: f32,
}

/// The interpolated attributes that light and fog read.
pub(in crate::raster) struct Point<R> {
    /// Light or, where that is computed for each pixel, the normal.
    pub light: Vector<R>,
    pub position: Vector<R>,
    pub distance: R,
    pub tangent: [R; 4],
}

impl<'a> Shader<'a> {
    pub fn new(list: &'a DrawList, state: &'a State) -> Self {
        let view = list.view();
        let (viewer, nearness) = match view.projection {
            Projection::Perspective { .. } => (view.eye(), 1.0),
            Projection::Orthographic { .. } => (view.world_to_view.matrix3.row(2), 0.0),
        };
        let pbr = (state.surface.shading == Shading::Pbr)
            .then(|| state.pbr.as_deref().unwrap_or(&ROUGH_DIELECTRIC));
        let fog = list.fog().filter(|_| state.fogged);
        Self { state, lights: list.lights(), fog, pbr, viewer, nearness }
    }

    /// The channel of the texture's sample that multiplies this channel of the colour.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn texel_channel(&self, channel: usize) -> usize {
        match self.state.texture_mode {
            TextureMode::Modulate => channel,
            TextureMode::AlphaOnly => 3,
        }
    }

    /// Whether the alpha of the texture's sample discards the fragment, if it can.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn discards_texel<R: Real>(&self, alpha: R) -> Option<R::Mask> {
        Some(alpha.no_more(alpha.constant(self.state.texel_alpha_threshold?)))
    }

    /// Whether the alpha of the textured colour does.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn discards_color<R: Real>(&self, alpha: R) -> Option<R::Mask> {
        Some(alpha.below(self.state.alpha_cutoff?))
    }

    /// Lights and fogs a textured colour that has passed the alpha tests.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn finish<R: Real>(&self, color: Rgba<R>, at: &Point<R>, maps: &Maps<R>) -> Rgba<R> {
        let (surface, one) = (&self.state.surface, at.distance.constant(1.0));
        let (rgb, emissive) = (Vector::of(color), Vector::constant(one, surface.emissive));
        let rgb = match (surface.shading, self.pbr) {
            (_, Some(pbr)) => {
                self.physical(pbr, &rgb, at, maps)
                    + emissive * Vector::of(or_white(maps, MapRole::Emissive, one))
            }
            (Shading::Unlit, _) => rgb,
            (Shading::Flat | Shading::Gouraud, _) => rgb * at.light + emissive,
            (Shading::Phong | Shading::Pbr, _) => {
                let to_viewer =
                    if surface.specular > 0.0 { Some(self.way_to_viewer(at)) } else { None };
                let normal = at.light.normalized();
                let (diffuse, highlight) =
                    illuminate(self.lights, surface, &at.position, &normal, to_viewer.as_ref());
                rgb * diffuse + highlight + emissive
            }
        };
        let color = rgb.extend(if self.state.force_opaque { one } else { color[3] });
        match self.fog {
            Some(fog) => fogged(fog, at.distance, color),
            None => color,
        }
    }

    #[inline(never)]
    fn physical<R: Real>(
        &self,
        pbr: &Pbr,
        base: &Vector<R>,
        at: &Point<R>,
        maps: &Maps<R>,
    ) -> Vector<R> {
        at.distance.kernel(
            #[cfg_attr(not(debug_assertions), inline(always))]
            || {
                let mut normal = at.light.normalized();
                if let Some(sample) = maps[MapRole::Normal as usize] {
                    normal = mapped(normal, at.tangent, sample, pbr.normal_scale);
                }
                let material = Material::new(pbr, *base, maps);
                material.lit(self.lights, at.position, normal, self.way_to_viewer(at))
            },
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn way_to_viewer<R: Real>(&self, at: &Point<R>) -> Vector<R> {
        (Vector::constant(at.distance, self.viewer) - at.position.times(self.nearness)).normalized()
    }
}
