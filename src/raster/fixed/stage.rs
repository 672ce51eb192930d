//! All that holds for a whole frame, as integers: its lights, its fog and its states.

use alloc::vec::Vec;

use super::blend::Mixer;
use super::clip::NEARNESS_BITS;
use super::depth::DepthFormat;
use super::extras::Extras;
use super::fog::Fog;
use super::jet;
use super::light::{Finish, Lights};
use super::number::{ONE, quantise};
use super::options::{Convention, Options};
use super::rgb565::{Tone, from_codes};
use super::transform::{Linear, clip_functions};
use crate::draw::{ColorSpace, DepthTest, DrawList, Projection, Shading, Space, State, Stencil};

#[derive(Default)]
pub(super) struct Stage {
    pub options: Options,
    pub extras: Extras,
    pub tone: Tone,
    /// The space that blending acts in.
    pub target_tone: Tone,
    /// Whether the camera is orthographic.
    pub is_flat: bool,
    pub background: u16,
    pub depth_format: DepthFormat,
    pub world_to_clip: [Linear; 4],
    pub screen_to_clip: [Linear; 4],
    pub lights: Lights,
    pub jet: jet::Setting,
    /// Where the oracle tries another build of Jet, its camera.
    pub jet_camera: Option<jet::Turns>,
    pub fog: Option<Fog>,
    /// One for each of the list's states.
    pub materials: Vec<Material>,
}

impl Stage {
    /// Takes a frame's settings, and keeps its storage.
    pub(super) fn load(&mut self, list: &DrawList, extras: Extras) {
        let in_gamma = || ColorSpace::Gamma.codes(list.background.premultiplied());
        let [r, g, b, _] = extras.linear.map_or_else(in_gamma, |it| (it.clear_codes)(list));
        let tone = |space| match extras.linear {
            Some(linear) if space == ColorSpace::Linear => linear.tone,
            _ => Tone::GAMMA,
        };
        let convention = self.options.convention;
        self.extras = extras;
        (self.tone, self.target_tone) = (tone(list.color_space()), tone(list.target_space()));
        self.is_flat = matches!(list.view().projection, Projection::Orthographic { .. });
        self.background = from_codes([r, g, b]);
        self.depth_format = DepthFormat::new(convention, list.view());
        self.screen_to_clip = clip_functions(list, Space::Screen);
        if convention == Convention::Standard {
            self.world_to_clip = clip_functions(list, Space::World);
            self.lights.load(list, extras.lamp);
        }
        self.fog = list.fog().zip(extras.fog).map(|(fog, new)| new(fog, list));
        self.materials.clear();
        let material = |state| Material::new(state, list, &self.options);
        self.materials.extend(list.states().iter().map(material));
    }

    #[inline]
    pub(super) fn is_jet(&self) -> bool {
        self.options.convention == Convention::Jet
    }
}

/// What a state comes to under the options.
pub(super) struct Material {
    /// Never `Pbr`, which is drawn as its nearest Phong surface.
    pub shading: Shading,
    pub finish: Finish,
    pub fogged: bool,
    pub mixer: Mixer,
    pub texel_alpha_threshold: i32,
    pub alpha_cutoff: i32,
    pub writes_depth: bool,
    pub uses_depth: bool,
    /// In nearness.
    pub depth_bias: i32,
    /// Whether an opaque, untextured triangle needs only its colour, and an ordinary depth test or none.
    pub plain: bool,
}

impl Material {
    fn new(state: &State, list: &DrawList, options: &Options) -> Self {
        let jet = options.convention == Convention::Jet;
        let surface = state.surface_without_pbr();
        let finish = Finish::new(&surface);
        let keeps_color = jet && (list.lights().is_empty() || finish.emissive != [0; 3]);
        let shading = if keeps_color { Shading::Unlit } else { surface.shading };
        let fogged = state.fogged && list.fog().is_some();
        let mixer = Mixer::new(state, options);
        let threshold = |limit: Option<f32>| limit.map_or(i32::MIN, |limit| quantise(limit, 16));
        let texel_alpha_threshold = threshold(state.texel_alpha_threshold);
        let alpha_cutoff = threshold(state.alpha_cutoff);
        let (test, writes_depth) = (state.depth.test, state.depth.write && options.depth_buffer);
        let depth_bias = quantise(state.depth.bias.offset.clamp(-2.0, 2.0), NEARNESS_BITS as i32);
        Self {
            shading,
            finish,
            fogged,
            mixer,
            texel_alpha_threshold,
            alpha_cutoff,
            writes_depth,
            uses_depth: writes_depth || test != DepthTest::Off,
            depth_bias,
            plain: shading != Shading::Phong
                && !fogged
                && mixer.covers()
                && texel_alpha_threshold < ONE
                && alpha_cutoff <= ONE
                && state.stencil == Stencil::default()
                && test == if writes_depth { DepthTest::Less } else { DepthTest::Off },
        }
    }
}
