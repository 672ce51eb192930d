//! One value for everything that a profile leaves open, and the values that there are to try.

use super::{Brdf, DeviceTraits, MipChain, Profile, Rules, SamplePositions, places::Places};
use crate::draw::{
    Blend, BlendFactor, ColorSpace, DepthTest, DrawList, Filter, Mipmaps, Samples, Shading, State,
    Texture,
};

/// One device, and one engine's shading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Guess {
    pub subpixel_bits: u8,
    /// If vertices go to the nearest step, and attributes come from there: how many times the usual
    /// error they may have beforehand.
    pub snaps_to_nearest: Option<u8>,
    pub subtexel_bits: u8,
    /// If a sample goes to one known step of a coarse grid: which.
    pub subtexel_step: Option<Step>,
    pub depth_bits: u8,
    pub rounding: Rounding,
    /// Filtering keeps more than 8 bits.
    pub filters_finely: bool,
    pub detail: DetailBand,
    pub brdf: Brdf,
    /// `None` for one sample, at the centre.
    pub positions: Option<SamplePositions>,
    /// Each sample has the depth of its mirror image in the pixel's middle column, as on SwiftShader.
    pub mirrors_depth: bool,
    /// Where positions are unknown, what they have been narrowed to.
    pub places: Places,
    pub chain: Chain,
    /// Textures whose filter is only advised are minified trilinearly.
    pub is_trilinear: bool,
    /// A material that has more layers than refrast draws is drawn without them. If not, it may
    /// have any colour.
    pub omits_layers: bool,
}

/// How a colour becomes a code. Each allows all that those before it do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rounding {
    /// To the nearest, and only once a blend is complete.
    Once,
    /// To the nearest, as Direct3D requires.
    Nearest,
    /// To either neighbour.
    Either,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Nearest,
    Below,
}

/// How a texture's scale is reckoned. Each band holds those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DetailBand {
    /// The longer of the two derivative vectors.
    Ideal,
    /// That, or down to their largest component.
    Cheap,
    /// Anything that the specifications allow.
    Specified,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Chain {
    Exported,
    /// Within a code of the exported one. Most drivers' are, and it costs nothing to make.
    Close,
    Generated(Reduction),
    Omitted,
}

/// How a driver makes a level from the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reduction {
    /// One bilinear sample at each texel's centre, which for even sides is a box.
    Bilinear,
    /// The mean of the area that each texel covers.
    Area,
    /// As `Bilinear`, without decoding sRGB.
    BilinearOfCodes,
}

impl Reduction {
    pub const ALL: [Self; 3] = [Self::Bilinear, Self::Area, Self::BilinearOfCodes];
}

/// What is open for one frame.
pub(super) struct Choices {
    /// Allows all that any tightening of it does.
    loosest: Guess,
    /// Each takes one trait. They are tried in order, and the first that fits stays.
    pub tightenings: Vec<Vec<Tightening>>,
    /// Each with whether depths are mirrored.
    positions: Vec<(Option<SamplePositions>, bool)>,
    /// Each with whether it is filtered trilinearly.
    chains: Vec<(Chain, bool)>,
    /// The traits that are not declared and bear on the frame. The values mean nothing.
    undeclared: DeviceTraits,
}

#[derive(Clone, Copy)]
pub(super) enum Tightening {
    Subpixel { bits: u8, to_nearest: Option<u8> },
    Subtexel(u8),
    SubtexelStep(Step),
    Depth(u8),
    Rounding(Rounding),
    Filter,
    Detail(DetailBand),
    Brdf(Brdf),
    Layers,
}

impl Guess {
    pub fn has_known_positions(&self) -> bool {
        self.positions != Some(SamplePositions::Unknown)
    }

    pub fn places(&self) -> Option<Places> {
        Some(match self.positions? {
            SamplePositions::Standard => Places::standard(),
            SamplePositions::Flipped => Places::standard().flipped(),
            SamplePositions::Unknown => self.places,
        })
    }

    pub fn with(mut self, tightening: Tightening) -> Self {
        match tightening {
            // Only a device with a coarse grid has been seen to mirror depths.
            Tightening::Subpixel { to_nearest, .. } if self.mirrors_depth => {
                self.snaps_to_nearest = to_nearest.or(Some(1));
            }
            Tightening::Subpixel { bits, to_nearest } => {
                (self.subpixel_bits, self.snaps_to_nearest) = (bits, to_nearest);
            }
            Tightening::Subtexel(bits) => self.subtexel_bits = bits,
            Tightening::SubtexelStep(step) => self.subtexel_step = Some(step),
            Tightening::Depth(bits) => self.depth_bits = bits,
            Tightening::Rounding(rounding) => self.rounding = rounding,
            Tightening::Filter => self.filters_finely = true,
            Tightening::Detail(band) => self.detail = band,
            Tightening::Brdf(brdf) => self.brdf = self.brdf.or(brdf),
            Tightening::Layers => self.omits_layers = true,
        }
        self
    }
}

impl Choices {
    pub fn new(list: &DrawList, profile: &Profile) -> Self {
        let textures = || textures(list);
        let mipmapped = || textures().filter(|texture| texture.mipmaps != Mipmaps::None);
        let any_state = |test: fn(&_) -> bool| list.items().iter().any(|i| test(list.state(i)));
        // Direct3D fixes the precision of vertices and of texels.
        let is_free = profile.rules != Rules::D3d11;
        let open = |bits: u8, bears: bool| (bits == Profile::UNDECLARED && bears).then_some(0);
        let has_mipmaps = mipmapped().next().is_some();
        let is_multisampled = list.samples() != Samples::One;
        let undeclared = DeviceTraits {
            subpixel_bits: open(profile.subpixel_bits, is_free),
            subtexel_bits: open(profile.subtexel_bits, is_free && textures().next().is_some()),
            depth_bits: open(profile.depth_bits, any_state(|s| s.depth.test != DepthTest::Off)),
            sample_positions: (is_multisampled && profile.sample_positions.is_none())
                .then_some(SamplePositions::Unknown),
            mip_chain: (has_mipmaps && profile.mip_chain.is_none()).then_some(MipChain::Generated),
            anisotropy: None,
        };
        let bits = |declared: u8, open: Option<u8>, [least, usual]: [u8; 2]| match declared {
            Profile::UNDECLARED if open.is_some() => least,
            Profile::UNDECLARED => usual,
            _ => declared.min(usual),
        };
        let loosest = Guess {
            subpixel_bits: bits(profile.subpixel_bits, undeclared.subpixel_bits, [4, 8]),
            snaps_to_nearest: None,
            subtexel_bits: bits(profile.subtexel_bits, undeclared.subtexel_bits, [4, 8]),
            subtexel_step: None,
            depth_bits: bits(profile.depth_bits, undeclared.depth_bits, [16, 24]),
            rounding: if is_free { Rounding::Either } else { Rounding::Nearest },
            filters_finely: false,
            detail: DetailBand::Specified,
            brdf: profile.engine.brdf,
            positions: None,
            mirrors_depth: false,
            places: Places::QUARTERS,
            chain: Chain::Exported,
            is_trilinear: false,
            omits_layers: false,
        };
        let subpixel = |bits, to_nearest| Tightening::Subpixel { bits, to_nearest };
        let is_coarse = is_free && loosest.subpixel_bits < 8;
        let samples_coarsely = loosest.subtexel_bits < 8 && textures().next().is_some();
        let is_pbr = any_state(|state| state.surface.shading == Shading::Pbr);
        // Doubt piles up only where later layers do not cover it.
        let piles_up = any_state(|state| adds(state.blend));
        let tightenings = [
            vec![
                undeclared.subpixel_bits.map(|_| subpixel(8, None)),
                is_coarse.then_some(subpixel(loosest.subpixel_bits, Some(1))),
                // A skeleton adds the rounding of each of its joints.
                is_coarse.then_some(subpixel(loosest.subpixel_bits, Some(6))),
            ],
            vec![any_state(is_partial).then_some(Tightening::Layers)],
            vec![
                undeclared.subtexel_bits.map(|_| Tightening::Subtexel(8)),
                samples_coarsely.then_some(Tightening::SubtexelStep(Step::Nearest)),
                samples_coarsely.then_some(Tightening::SubtexelStep(Step::Below)),
            ],
            [DetailBand::Ideal, DetailBand::Cheap]
                .map(|band| has_mipmaps.then_some(Tightening::Detail(band)))
                .into(),
            vec![undeclared.depth_bits.map(|_| Tightening::Depth(24))],
            [Rounding::Once, Rounding::Nearest]
                .map(|rounding| piles_up.then_some(Tightening::Rounding(rounding)))
                .into(),
            vec![
                ((is_pbr || piles_up) && textures().next().is_some()).then_some(Tightening::Filter),
            ],
        ];
        let tightenings = tightenings.map(|each| each.into_iter().flatten().collect::<Vec<_>>());
        let open_terms = Brdf::forms()
            .into_iter()
            .filter(|forms| is_pbr && loosest.brdf.or(forms[0]) != loosest.brdf);
        let terms = open_terms.map(|forms| forms.into_iter().map(Tightening::Brdf).collect());
        use SamplePositions::{Flipped, Standard, Unknown};
        let positions = match profile.sample_positions {
            _ if !is_multisampled => vec![None],
            None | Some(Unknown) => [Standard, Flipped, Unknown].map(Some).into(),
            known => vec![known],
        };
        let may_mirror = is_coarse && any_state(|state| state.depth.test != DepthTest::Off);
        let positions = positions.into_iter().flat_map(|at| {
            let mirrored = may_mirror && matches!(at, Some(Standard | Flipped));
            [(at, false)].into_iter().chain(mirrored.then_some((at, true)))
        });
        let generated = Reduction::ALL.iter().filter(|reduction| match reduction {
            Reduction::Bilinear => true,
            Reduction::Area => mipmapped().any(|texture| {
                let size = texture.image.size();
                !(size.width() * size.height()).is_power_of_two()
            }),
            Reduction::BilinearOfCodes => {
                mipmapped().any(|texture| texture.space(list.color_space()) == ColorSpace::Linear)
            }
        });
        let generated = [Chain::Close].into_iter().chain(generated.copied().map(Chain::Generated));
        let may_omit = mipmapped().any(|texture| texture.mipmaps_optional);
        let may_smooth = textures().any(may_be_made_trilinear);
        let filtered = |is_trilinear| generated.clone().map(move |chain| (chain, is_trilinear));
        Self {
            loosest,
            tightenings: tightenings
                .into_iter()
                .filter(|each| !each.is_empty())
                .chain(terms)
                .collect(),
            positions: positions.collect(),
            chains: match profile.mip_chain.filter(|_| has_mipmaps) {
                Some(MipChain::Generated) => filtered(false).collect(),
                Some(MipChain::Trilinear) => filtered(true).collect(),
                Some(MipChain::Omitted) => vec![(Chain::Omitted, false)],
                None if has_mipmaps => ([(Chain::Exported, false)].into_iter())
                    .chain(filtered(false))
                    .chain(may_omit.then_some((Chain::Omitted, false)))
                    .chain(filtered(true).filter(|_| may_smooth))
                    .collect(),
                _ => vec![(Chain::Exported, false)],
            },
            undeclared,
        }
    }

    /// The loosest guess for each way of choosing the traits in which no value holds the others.
    /// There is at least one, and the likeliest comes first.
    pub fn alternatives(&self) -> Vec<Guess> {
        let with_chains = |&(positions, mirrors_depth): &_| {
            self.chains.iter().map(move |&(chain, is_trilinear)| Guess {
                positions,
                mirrors_depth,
                chain,
                is_trilinear,
                ..self.loosest
            })
        };
        self.positions.iter().flat_map(with_chains).collect()
    }

    /// A guess whose triangles reach every pixel that any other's do.
    pub fn widest(&self) -> Guess {
        Guess { positions: self.positions.last().and_then(|last| last.0), ..self.loosest }
    }

    pub fn tightest(&self, alternative: Guess) -> Guess {
        self.tightenings.iter().fold(alternative, |guess, each| guess.with(each[0]))
    }

    /// What `guess` takes for the traits that are not declared.
    pub fn assumed(&self, guess: &Guess) -> DeviceTraits {
        let open = &self.undeclared;
        DeviceTraits {
            subpixel_bits: open.subpixel_bits.and(Some(guess.subpixel_bits)),
            subtexel_bits: open.subtexel_bits.and(Some(guess.subtexel_bits)),
            depth_bits: open.depth_bits.and(Some(guess.depth_bits)),
            sample_positions: open.sample_positions.and(guess.positions),
            mip_chain: open.mip_chain.and(Some(match guess.chain {
                _ if guess.is_trilinear => MipChain::Trilinear,
                Chain::Exported => MipChain::Exported,
                Chain::Close | Chain::Generated(_) => MipChain::Generated,
                Chain::Omitted => MipChain::Omitted,
            })),
            anisotropy: None,
        }
    }
}

/// Whether a state's material has a layer that refrast leaves out.
pub(super) fn is_partial(state: &State) -> bool {
    state.surface.shading == Shading::Pbr && state.pbr.as_ref().is_some_and(|pbr| pbr.is_partial)
}

/// Whether a loader that reads no samplers would change a texture's minification and nothing else.
/// glTF only advises a filter, and many files name OpenGL's initial one, `NEAREST_MIPMAP_LINEAR`.
pub(super) fn may_be_made_trilinear(texture: &Texture) -> bool {
    texture.mipmaps_optional
        && texture.mipmaps != Mipmaps::None
        && texture.mag_filter == Filter::Bilinear
        && (texture.min_filter, texture.mipmaps) != (Filter::Bilinear, Mipmaps::Linear)
}

fn adds(blend: Blend) -> bool {
    matches!(blend, Blend::Equations { color, .. } if color.destination == BlendFactor::One)
}

/// Every texture that is sampled, once for each use.
pub(crate) fn textures(list: &DrawList) -> impl Iterator<Item = &Texture> {
    let own = list.items().iter().filter_map(|item| list.texture(item));
    let shaded = list.states().iter().filter(|state| state.surface.shading == Shading::Pbr);
    let maps = shaded.flat_map(|state| state.pbr.iter().flat_map(|pbr| pbr.maps()));
    own.chain(maps.map(|(_, map)| &map.texture)).map(|texture| &**texture)
}
