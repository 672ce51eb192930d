//! Reads an exported draw list. `docs/export.md` defines the files.
//!
//! The shader knows the variants of these enums by their order.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use bytemuck::{Pod, Zeroable};
use serde::Deserialize;

const VERSION: u32 = 1;

#[derive(Deserialize)]
pub struct DrawList {
    version: u32,
    pub size: [u32; 2],
    pub color_space: ColorSpace,
    #[serde(default)]
    blend_space: BlendSpace,
    samples: Option<u32>,
    pub clear: [u8; 4],
    pub view: View,
    pub lights: Vec<Light>,
    pub fog: Option<Fog>,
    buffer: PathBuf,
    pub items: Span,
    item_textures: Option<Span>,
    pub runs: Span,
    sources: Span,
    pub geometries: Vec<Geometry>,
    pub textures: Vec<Texture>,
    pub states: Vec<State>,
    pub calls: Vec<Call>,
    pub names: Vec<String>,
    #[serde(skip)]
    pub words: Vec<u32>,
    #[serde(skip)]
    pub folder: PathBuf,
}

impl DrawList {
    pub fn read(manifest: &Path) -> Result<Self> {
        let read = |path: &Path| fs::read(path).with_context(|| path.display().to_string());
        let mut list: Self = serde_json::from_slice(&read(manifest)?)?;
        ensure!(list.version == VERSION, "the export has version {}", list.version);
        list.folder = manifest.with_file_name("");
        let bytes = read(&list.folder.join(&list.buffer))?;
        list.words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        Ok(list)
    }

    pub fn samples(&self) -> u32 {
        self.samples.unwrap_or(1)
    }

    /// Whether the shader encodes to sRGB, in place of the target.
    pub fn is_encoded(&self) -> bool {
        (self.color_space, self.blend_space) == (ColorSpace::Linear, BlendSpace::Encoded)
    }

    /// The index of the texture that an item has under a state.
    pub fn texture(&self, item: u32, state: usize) -> Option<usize> {
        let own = self.item_textures.map(|span| self.table::<u32>(span)[item as usize]);
        own.filter(|&own| own != u32::MAX).map(|own| own as usize).or(self.states[state].texture)
    }

    pub fn table<T: Pod>(&self, span: Span) -> &[T] {
        bytemuck::cast_slice(&self.words[span.words::<T>()])
    }

    pub fn table_mut<T: Pod>(&mut self, span: Span) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.words[span.words::<T>()])
    }

    /// The sources of an item's triangles from `first` to `last`.
    pub fn sources(&self, item: u32, first: u32, last: u32) -> &[Source] {
        let all: &[Source] = self.table(self.sources);
        let after = |triangle| all.partition_point(|s| (s.item, s.start) <= (item, triangle));
        &all[after(first) - 1..after(last)]
    }
}

/// Where some records lie in the buffer.
#[derive(Clone, Copy, Deserialize)]
pub struct Span {
    offset: usize,
    count: usize,
}

impl Span {
    pub fn first_word(self) -> u32 {
        (self.offset / 4) as u32
    }

    fn words<T>(self) -> std::ops::Range<usize> {
        self.offset / 4..(self.offset + self.count * size_of::<T>()) / 4
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Item {
    transform: [[f32; 4]; 3],
    color: [f32; 4],
    geometry: u32,
    triangles: [u32; 2],
    vertices: [u32; 2],
    pub call: u32,
    pub mirrored: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Source {
    item: u32,
    pub start: u32,
    pub object: u32,
    pub mesh: u32,
    pub instance: i32,
    pub triangle: u32,
}

#[derive(Deserialize)]
pub struct Geometry {
    pub positions: Span,
    pub normals: Option<Span>,
    pub uvs: Option<Span>,
    pub colors: Option<Span>,
    pub tangents: Option<Span>,
    #[serde(default)]
    pub more_uvs: Vec<Option<Span>>,
    pub triangles: Span,
}

#[derive(Deserialize)]
pub struct Call {
    pub state: usize,
    #[serde(default)]
    pub clear_stencil: u8,
    #[serde(default)]
    pub joinable: bool,
}

#[derive(Deserialize)]
pub struct View {
    pub world_to_clip: [[f32; 4]; 4],
    pub screen_to_clip: [[f32; 4]; 4],
    pub world_to_view: [[f32; 4]; 4],
    pub eye: [f32; 3],
    pub perspective: bool,
}

#[derive(Deserialize)]
pub struct Light {
    pub kind: LightKind,
    pub color: [f32; 3],
    #[serde(default, rename = "position", alias = "direction")]
    pub place: [f32; 3],
    pub falloff: Option<Falloff>,
    pub range: Option<f32>,
    pub cone: Option<Cone>,
    pub sky: Option<Sky>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Sky {
    pub above: [f32; 3],
    pub below: [f32; 3],
}

#[derive(Clone, Copy, Deserialize)]
pub struct Cone {
    pub direction: [f32; 3],
    pub cos_inner: f32,
    pub cos_outer: f32,
}

#[derive(Deserialize)]
pub struct Fog {
    pub mode: FogMode,
    pub color: [f32; 3],
    pub start: f32,
    pub end: f32,
    pub curve: FogCurve,
    pub window: Option<[f32; 2]>,
}

#[derive(Deserialize)]
pub struct Level {
    pub image: PathBuf,
    pub size: [u32; 2],
}

#[derive(Deserialize)]
pub struct Texture {
    #[serde(flatten)]
    pub base: Level,
    #[serde(default)]
    pub levels: Vec<Level>,
    #[serde(default)]
    pub mipmaps: Mipmaps,
    pub srgb: Option<bool>,
    pub min_filter: Filter,
    pub mag_filter: Filter,
    pub wrap_u: Wrap,
    pub wrap_v: Wrap,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub struct State {
    pub space: Space,
    #[serde(default)]
    pub topology: Topology,
    pub cull: Cull,
    pub texture: Option<usize>,
    pub texture_mode: TextureMode,
    pub surface: Surface,
    pub pbr: Option<Pbr>,
    pub fogged: bool,
    pub texel_alpha_threshold: Option<f32>,
    pub alpha_cutoff: Option<f32>,
    pub force_opaque: bool,
    #[serde(default)]
    pub premultiply: bool,
    pub depth: Depth,
    pub stencil: Stencil,
    pub blend: Blend,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub struct Surface {
    pub shading: Shading,
    pub facing: Facing,
    pub diffuse: f32,
    pub specular: f32,
    pub shininess: f32,
    pub emissive: [f32; 3],
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub struct Pbr {
    pub metallic: f32,
    pub roughness: f32,
    pub ior: f32,
    pub specular: f32,
    pub specular_color: [f32; 3],
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    maps: Maps,
}

impl Pbr {
    /// In the order in which the shader binds them.
    pub fn maps(&self) -> [Option<Map>; 6] {
        let Maps { metallic_roughness, normal, occlusion, emissive, specular, specular_color } =
            self.maps;
        [metallic_roughness, normal, occlusion, emissive, specular, specular_color]
    }
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
struct Maps {
    metallic_roughness: Option<Map>,
    normal: Option<Map>,
    occlusion: Option<Map>,
    emissive: Option<Map>,
    specular: Option<Map>,
    specular_color: Option<Map>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub struct Map {
    pub texture: usize,
    pub uv_set: u8,
    pub transform: [[f32; 3]; 2],
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub struct Depth {
    pub test: DepthTest,
    pub write: bool,
    pub offset: f32,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub struct Stencil {
    pub mask: u8,
    pub value: u8,
    pub set: u8,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Blend {
    Replace,
    Equations { color: Equation, alpha: Equation },
}

impl State {
    /// Whether a fragment's colour, and not just its alpha, may decide if it is picked.
    pub fn is_picked_by_color(&self) -> bool {
        let adds = !matches!(self.blend.source_factor(), Factor::Zero | Factor::SourceAlpha);
        adds && self.blend != Blend::Replace && !self.force_opaque && !self.premultiply
    }
}

impl Blend {
    /// What a fragment's colour is multiplied by.
    pub fn source_factor(self) -> Factor {
        match self {
            Self::Replace => Factor::One,
            Self::Equations { color, .. } => color.source,
        }
    }
}

impl Factor {
    pub fn reads_target(self) -> bool {
        use Factor::*;
        matches!(
            self,
            DestinationColor
                | OneMinusDestinationColor
                | DestinationAlpha
                | OneMinusDestinationAlpha
        )
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub struct Equation {
    pub source: Factor,
    pub destination: Factor,
    pub op: Op,
}

/// The first variant is what an absent key stands for.
macro_rules! words {
    ($($name:ident: $first:ident $($variant:ident)*;)*) => {$(
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum $name { #[default] $first, $($variant),* }
    )*};
}

impl Topology {
    /// How many vertices draw one. A multisampled line is drawn as the rectangle that it is, since
    /// Mesa 22's is not: see `corpus/found/drivers/level-multisampled-line.json`.
    pub fn corners(self, samples: u32) -> u32 {
        if self == Self::Lines && samples > 1 { 6 } else { 3 - self as u32 }
    }
}

words! {
    ColorSpace: Gamma Linear;
    BlendSpace: Linear Encoded;
    Mipmaps: None Nearest Linear;
    Topology: Triangles Lines Points;
    LightKind: Ambient Directional Point;
    Falloff: None InverseSquare Soft Bounded SoftBounded;
    FogMode: Mix Add Subtract Fade;
    FogCurve: Linear Smooth OutCircle InCircle;
    Filter: Nearest Bilinear;
    Wrap: Repeat Clamp Mirror;
    Space: World Screen;
    Cull: None Back Front;
    TextureMode: Modulate AlphaOnly;
    Shading: Unlit Flat Gouraud Phong Pbr;
    Facing: Seen Normal Both Light;
    DepthTest: Off Less LessThanEarlierCalls;
    Op: Add Subtract ReverseSubtract;
    Factor: Zero One Half SourceColor OneMinusSourceColor SourceAlpha OneMinusSourceAlpha
        DestinationColor OneMinusDestinationColor DestinationAlpha OneMinusDestinationAlpha;
}
