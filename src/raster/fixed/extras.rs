//! What many scenes never use, behind function pointers, so that their firmware links none of it.

use super::blend::{self, Mixer, Solve};
use super::error::Error;
use super::fog::Fog;
use super::fragment::{self, Sample};
use super::light::{Lights, LocalLamp, NewLamp, Phong};
use super::opaque::{self, Smooth};
use super::parts::Job;
use super::placed::{self, Gauges};
use super::rgb565::Tone;
use super::{assemble, blit, jet};
use crate::draw::{self, ColorSpace, DrawList, Filter, Light, Shading, Space, Topology};

/// A piece of the fixed-point rasterizer that [`Parts::without`](super::Parts::without) can leave
/// out. `refrast bake` names those that a scene does not use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extra {
    /// The linear colour space.
    LinearColor,
    /// Point and spot lights.
    LocalLights,
    /// Fog.
    Fog,
    /// Phong shading under the standard convention.
    Phong,
    /// Bilinear textures under the standard convention, and on sprites.
    Bilinear,
    /// Every blend but replacing, source-over and exclusive or.
    Blends,
    /// Lines and points.
    Strokes,
    /// Sprites with textures, labels included.
    SpriteTextures,
    /// Phong shading, fog and vertex colours under the jet convention.
    JetDetail,
    /// Sorting single triangles, where Jet's order does not apply.
    Sorting,
}

#[derive(Clone, Copy)]
pub(super) struct Linear {
    pub tone: Tone,
    pub clear_codes: fn(&DrawList) -> [u8; 4],
    pub smooth: Smooth,
}

/// Each is `None` where it is left out.
#[derive(Clone, Copy, Default)]
pub(super) struct Extras {
    pub linear: Option<Linear>,
    pub lamp: Option<NewLamp>,
    pub fog: Option<fn(&draw::Fog, &DrawList) -> Fog>,
    pub phong: Option<Phong>,
    /// What those three share.
    pub gauges: Option<Gauges>,
    pub bilinear: Option<Sample>,
    pub solve: Option<Solve>,
    pub stroke: Option<assemble::Stroke>,
    pub sprite_textures: Option<blit::Texturing>,
    pub jet_stroke: Option<jet::Widen>,
    pub jet_detail: Option<jet::Detail>,
    pub sorts: bool,
}

impl Extras {
    pub(super) const ALL: Self = Self {
        linear: Some(Linear {
            tone: Tone::LINEAR,
            clear_codes: DrawList::clear_codes,
            smooth: opaque::smooth_in_light,
        }),
        lamp: Some(LocalLamp::new),
        fog: Some(Fog::new),
        phong: Some(Lights::phong),
        gauges: Some(placed::GAUGES),
        bilinear: Some(fragment::sample),
        solve: Some(blend::solve),
        stroke: Some(assemble::add_stroke),
        sprite_textures: Some(blit::TEXTURING),
        jet_stroke: Some(jet::widen),
        jet_detail: Some(jet::fill_in_detail),
        sorts: true,
    };
    pub(super) const STANDARD: Self = Self { jet_stroke: None, jet_detail: None, ..Self::ALL };
    pub(super) const JET_MODELS: Self = Self {
        linear: None,
        lamp: None,
        phong: None,
        gauges: None,
        bilinear: None,
        stroke: None,
        sprite_textures: None,
        ..Self::ALL
    };

    pub(super) const fn without(mut self, extra: Extra) -> Self {
        match extra {
            Extra::LinearColor => self.linear = None,
            Extra::LocalLights => self.lamp = None,
            Extra::Fog => self.fog = None,
            Extra::Phong => self.phong = None,
            Extra::Bilinear => self.bilinear = None,
            Extra::Blends => self.solve = None,
            Extra::Strokes => (self.stroke, self.jet_stroke) = (None, None),
            Extra::SpriteTextures => self.sprite_textures = None,
            Extra::JetDetail => self.jet_detail = None,
            Extra::Sorting => self.sorts = false,
        }
        if self.lamp.is_none() && self.fog.is_none() && self.phong.is_none() {
            self.gauges = None;
        }
        self
    }

    pub(super) fn check_list(&self, list: &DrawList, is_jet: bool) -> Result<(), Error> {
        let has_lamps = list.lights().iter().any(|light| matches!(light, Light::Point { .. }));
        require(self.linear.is_some(), list.color_space() == ColorSpace::Linear, "linear colour")?;
        require(self.lamp.is_some(), has_lamps && !is_jet, "the code for point lights")?;
        require(self.fog.is_some(), list.fog().is_some(), "fog")
    }

    pub(super) fn check_item(&self, Job { pass, mesh, bitmap, .. }: &Job<'_>) -> Result<(), Error> {
        const STROKES: &str = "the code for lines and points";
        let (material, state) = (pass.material, pass.state);
        let (phong, is_thin) =
            (material.shading == Shading::Phong, state.topology != Topology::Triangles);
        let solved = matches!(material.mixer, Mixer::Equation(_));
        require(self.solve.is_some(), solved, "the code for blend equations")?;
        if pass.stage.is_jet() && state.space == Space::World {
            let detailed = phong || material.fogged || mesh.has_colors();
            require(self.jet_stroke.is_some(), is_thin, STROKES)?;
            return require(self.jet_detail.is_some(), detailed, "the jet convention's detail");
        }
        let filtered =
            bitmap.is_some_and(|it| [it.min_filter, it.mag_filter] != [Filter::Nearest; 2]);
        let is_picture = bitmap.is_some() && state.space == Space::Screen;
        require(self.stroke.is_some(), is_thin, STROKES)?;
        require(self.sprite_textures.is_some(), is_picture, "the code for sprites' textures")?;
        require(self.phong.is_some(), phong, "Phong shading")?;
        require(self.bilinear.is_some(), filtered, "bilinear filtering")
    }
}

#[inline]
fn require(linked: bool, needed: bool, part: &'static str) -> Result<(), Error> {
    if needed && !linked { Err(Error::NotLinked { part }) } else { Ok(()) }
}
