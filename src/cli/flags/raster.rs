//! The flags that choose a rasterizer.

use std::num::NonZeroUsize;

use super::{Words, argument, one_of, word};
use crate::{
    cli::common::warn,
    format::scene_file::{Document, Raster},
    raster::{
        Rasterizer, Renderer, Simd,
        fixed::{self, Convention, Field, Texturing, TriangleDepth},
    },
};

const RASTERS: Words<Raster> =
    &[("fast", Raster::Fast), ("reference", Raster::Reference), ("fixed", Raster::Fixed)];
const CONVENTIONS: Words<Convention> =
    &[("standard", Convention::Standard), ("jet", Convention::Jet)];
const TEXTURINGS: Words<Texturing> =
    &[("perspective", Texturing::Perspective), ("affine", Texturing::Affine)];
const TRIANGLE_DEPTHS: Words<TriangleDepth> = &[
    ("per-pixel", TriangleDepth::PerPixel),
    ("mean", TriangleDepth::Mean),
    ("farthest", TriangleDepth::Farthest),
];
const FIELDS: Words<Field> = &[("even", Field::Even), ("odd", Field::Odd)];

/// What draws. Each flag that is given replaces the scene's own choice.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = RASTERIZER)]
pub(in crate::cli) struct RasterFlags {
    /// Replace the scene's rasterizer
    #[arg(long, value_name = "NAME", value_parser = one_of(RASTERS))]
    pub raster: Option<Raster>,
    /// Threads to use [default: all the machine's]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// The instruction set of `fast`: scalar, sse2, sse4.2, avx2, avx512 or neon [default: widest]
    #[arg(long, value_name = "LEVEL")]
    pub simd: Option<Simd>,

    /// Whose rules decide coverage, depth, blending and light
    #[arg(help_heading = FIXED, long, value_name = "RULES", value_parser = one_of(CONVENTIONS))]
    pub convention: Option<Convention>,
    /// How values vary across a triangle
    #[arg(help_heading = FIXED, long, value_name = "MODE", value_parser = one_of(TEXTURINGS))]
    pub texturing: Option<Texturing>,
    /// A depth for each pixel, or one for each triangle
    #[arg(help_heading = FIXED, long, value_name = "MODE", value_parser = one_of(TRIANGLE_DEPTHS))]
    pub triangle_depth: Option<TriangleDepth>,
    /// Whether there is a 16-bit depth buffer
    #[arg(help_heading = FIXED, long, value_name = "BOOL", num_args = 0..=1)]
    #[arg(require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    pub depth_buffer: Option<bool>,
    /// Stipple in place of blending
    #[arg(help_heading = FIXED, long, value_name = "BOOL", num_args = 0..=1)]
    #[arg(require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    pub screen_door: Option<bool>,
    /// Store even columns only
    #[arg(help_heading = FIXED, long, value_name = "BOOL", num_args = 0..=1)]
    #[arg(require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    pub half_width: Option<bool>,
    /// Store every other row only
    #[arg(help_heading = FIXED, long, value_name = "ROWS", value_parser = one_of(FIELDS))]
    pub field: Option<Field>,
    /// Whether Jet was built with SKIP_ZERO_AREA_TRIANGLES [default: no, and verify takes either]
    #[arg(help_heading = FIXED, long, value_name = "BOOL", num_args = 0..=1)]
    #[arg(require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    pub skip_zero_area: Option<bool>,
}

const RASTERIZER: &str = "Rasterizer";
const FIXED: &str = "Fixed-point rasterizer";

impl RasterFlags {
    pub fn rasterizer(&self, document: &Document) -> Rasterizer {
        let asked = document.fixed;
        match self.raster.unwrap_or(document.raster) {
            Raster::Fast => Rasterizer::Fast,
            Raster::Reference => Rasterizer::Reference,
            Raster::Fixed => Rasterizer::Fixed(fixed::Options {
                convention: self.convention.unwrap_or(asked.convention),
                depth_buffer: self.depth_buffer.unwrap_or(asked.depth_buffer),
                texturing: self.texturing.unwrap_or(asked.texturing),
                screen_door: self.screen_door.unwrap_or(asked.screen_door),
                triangle_depth: self.triangle_depth.unwrap_or(asked.triangle_depth),
                half_width: self.half_width.unwrap_or(asked.half_width),
                field: self.field.or(asked.field),
                skip_zero_area: self.skip_zero_area.or(asked.skip_zero_area),
            }),
        }
    }

    pub fn renderer(&self, document: &Document) -> Renderer {
        Renderer::new(self.rasterizer(document))
            .with_threads(self.threads.map_or(0, usize::from))
            .with_simd(self.simd.unwrap_or_default())
    }

    /// These flags for one of `scenes` scenes that share the threads between them.
    pub fn for_one_of(&self, scenes: usize) -> Self {
        let all = self.threads.or_else(|| std::thread::available_parallelism().ok());
        let share = all.map_or(1, usize::from) / scenes.max(1);
        Self { threads: NonZeroUsize::new(share.max(1)), ..self.clone() }
    }

    /// Warns of flags that the scene's rasterizer does not take.
    pub fn warn_of_unused(&self, document: &Document) {
        let unused = self.fixed_arguments();
        if !unused.is_empty() && !matches!(self.rasterizer(document), Rasterizer::Fixed(_)) {
            warn(format_args!("{} has no effect without --raster fixed", unused.join(" ")));
        }
    }

    /// The flags that were given and that choose a rasterizer, to repeat in another command line.
    pub fn arguments(&self) -> Vec<String> {
        let general = [argument("raster", word(RASTERS, self.raster)), argument("simd", self.simd)];
        general.into_iter().flatten().chain(self.fixed_arguments()).collect()
    }

    fn fixed_arguments(&self) -> Vec<String> {
        let arguments = [
            argument("convention", word(CONVENTIONS, self.convention)),
            argument("texturing", word(TEXTURINGS, self.texturing)),
            argument("triangle-depth", word(TRIANGLE_DEPTHS, self.triangle_depth)),
            argument("depth-buffer", self.depth_buffer),
            argument("screen-door", self.screen_door),
            argument("half-width", self.half_width),
            argument("field", word(FIELDS, self.field)),
            argument("skip-zero-area", self.skip_zero_area),
        ];
        arguments.into_iter().flatten().collect()
    }
}

/// Leaves [`RasterFlags`] out of the help of a command that runs none of the rasterizers. It still
/// takes them, so that one set of flags suits every command.
pub(in crate::cli) fn hide_raster_flag(flag: clap::Arg) -> clap::Arg {
    match flag.get_help_heading() {
        Some(RASTERIZER | FIXED) => flag.hide(true),
        _ => flag,
    }
}
