//! The choices in which conforming rasterizers differ.

use refrast::{
    check::oracle::{MipChain, Profile, Rules, SamplePositions},
    glam::Vec2,
};

use super::Dice;

#[derive(Clone, Debug)]
pub struct Habits {
    pub rules: Rules,
    /// Whether the camera's and the item's matrices are multiplied first, or applied in turn.
    pub joins_matrices: bool,
    /// Whether depth runs from -w to w in clip space, as in OpenGL.
    pub signed_depth: bool,
    pub subpixel_bits: u8,
    /// What is added before a position is rounded down to the grid.
    pub snap_bias: f32,
    /// The way, across and down, in which a centre that lies on an edge is moved off it.
    pub tie_break: [i64; 2],
    /// How far out triangles are clipped, in frame sizes.
    pub guard_band: f32,
    pub interpolates_unsnapped: bool,
    /// Whether plane equations start from the frame's corner, and not from a vertex.
    pub planes_from_origin: bool,
    pub depth_bits: Option<u8>,
    /// Whether texture coordinates are cut to 8 fractional bits, and filtering to 8-bit steps.
    pub filters_in_fixed_point: bool,
    /// Whether the fragment is rounded to 8 bits, and in gamma colour each product too.
    pub blends_in_fixed_point: bool,
    /// What is added before a colour is rounded down to a code.
    pub store_bias: f32,
    pub rgb565: bool,
    pub subtexel_bits: u8,
    /// Where four samples are, from the pixel's top left corner.
    pub samples: [Vec2; 4],
    /// Whether each sample has the depth of the place with the opposite x, as on SwiftShader.
    pub mirrors_depth: bool,
    pub scale: Scale,
    pub chain: Chain,
    /// How far lines are from the ideal, in pixels along their minor axis.
    pub line_offset: f32,
    /// Whether a line's attributes come from projecting the centre, and not from the major axis.
    pub projects_onto_lines: bool,
    pub correlates_visibility: bool,
    pub couples_diffuse: bool,
    pub scatters_again: bool,
    pub least_roughness: f32,
    pub curvature_roughens: bool,
}

/// What stands for the texels that a pixel spans, of the coordinates' two derivative vectors.
#[derive(Clone, Copy, Debug)]
pub enum Scale {
    LongerVector,
    LargestComponent,
    /// The larger sum of a vector's components.
    Sum,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Chain {
    Exported,
    Generated,
}

const fn sixteenths([a, b, c, d]: [[u8; 2]; 4]) -> [Vec2; 4] {
    const fn place([x, y]: [u8; 2]) -> Vec2 {
        Vec2::new(x as f32 / 16.0, y as f32 / 16.0)
    }
    [place(a), place(b), place(c), place(d)]
}

const STANDARD: [Vec2; 4] = sixteenths([[6, 2], [14, 6], [2, 10], [10, 14]]);
const FLIPPED: [Vec2; 4] = sixteenths([[6, 14], [14, 10], [2, 6], [10, 2]]);

impl Habits {
    /// The choices that `docs/arithmetic.md` makes.
    pub const OURS: Self = Self {
        rules: Rules::D3d11,
        joins_matrices: true,
        signed_depth: false,
        subpixel_bits: 8,
        snap_bias: 0.5,
        tie_break: [1, 1],
        guard_band: 16.0,
        interpolates_unsnapped: false,
        planes_from_origin: false,
        depth_bits: None,
        filters_in_fixed_point: false,
        blends_in_fixed_point: false,
        store_bias: 0.5,
        rgb565: false,
        subtexel_bits: 8,
        samples: STANDARD,
        mirrors_depth: false,
        scale: Scale::LongerVector,
        chain: Chain::Exported,
        line_offset: 0.0,
        projects_onto_lines: false,
        correlates_visibility: true,
        couples_diffuse: true,
        scatters_again: true,
        least_roughness: 0.05,
        curvature_roughens: false,
    };

    /// Samples on a square grid, which no standard has.
    pub const ORDERED_GRID: [Vec2; 4] = sixteenths([[4, 4], [12, 4], [4, 12], [12, 12]]);

    /// Any choices that `rules` allow, with an 8-bit target and 8 sub-pixel bits or more.
    pub fn random(rules: Rules, dice: &mut Dice) -> Self {
        let is_free = rules != Rules::D3d11;
        let leeway = if is_free { 0.48 } else { 0.09 };
        let bias = |dice: &mut Dice| 0.5 + leeway * dice.pick(&[-1.0, 0.0, 0.0, 1.0]);
        Self {
            rules,
            joins_matrices: dice.one_in(2),
            signed_depth: rules == Rules::Gl,
            subpixel_bits: if is_free { dice.pick(&[8, 8, 12]) } else { 8 },
            snap_bias: bias(dice),
            tie_break: [(); 2].map(|()| if is_free { dice.pick(&[-1, 1]) } else { 1 }),
            guard_band: dice.pick(&[1.0, 16.0]),
            interpolates_unsnapped: is_free && dice.one_in(2),
            planes_from_origin: dice.one_in(2),
            depth_bits: dice.pick(&[None, Some(24)]),
            filters_in_fixed_point: dice.one_in(2),
            blends_in_fixed_point: dice.one_in(2),
            store_bias: bias(dice),
            samples: dice.pick(&[STANDARD, FLIPPED]),
            scale: dice.pick(&[Scale::LongerVector, Scale::LargestComponent, Scale::Sum]),
            chain: dice.pick(&[Chain::Exported, Chain::Generated]),
            line_offset: dice.pick(&[0.0, 0.0, -0.4, 0.9]),
            projects_onto_lines: dice.one_in(2),
            correlates_visibility: dice.one_in(2),
            couples_diffuse: dice.one_in(2),
            least_roughness: dice.pick(&[0.02, 0.05, 0.089]),
            curvature_roughens: dice.one_in(2),
            scatters_again: dice.one_in(2),
            ..Self::OURS
        }
    }

    /// The profile of a device with these habits that declares none of its traits.
    pub fn undeclared(&self) -> Profile {
        let mut profile = Profile::new(self.rules);
        profile.rgb565 = self.rgb565;
        profile.premultiplied = true;
        profile
    }

    /// The profile of one that declares them all.
    pub fn profile(&self) -> Profile {
        let mut profile = self.undeclared();
        (profile.subpixel_bits, profile.subtexel_bits) = (self.subpixel_bits, self.subtexel_bits);
        profile.depth_bits = self.depth_bits.unwrap_or(32);
        profile.sample_positions = Some(match self.samples {
            samples if samples == STANDARD => SamplePositions::Standard,
            samples if samples == FLIPPED => SamplePositions::Flipped,
            _ => SamplePositions::Unknown,
        });
        profile.mip_chain = Some(match self.chain {
            Chain::Exported => MipChain::Exported,
            Chain::Generated => MipChain::Generated,
        });
        profile
    }
}
