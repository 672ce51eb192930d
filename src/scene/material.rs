//! What a surface looks like.

use crate::Arc;
use crate::draw::{Color, Cull, Image, Name, Pbr, Shading, Surface, Texture, Wrap};

/// Below this alpha, a material with automatic transparency is transparent.
pub(crate) const AUTO_OPAQUE_FROM: f32 = 0.99;

/// What a surface looks like. Merging and batching compare materials by identity
/// ([`Arc::ptr_eq`]), never by value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The name that reasons use.
    pub name: Name,
    /// Multiplies the texture, the vertex colours and the model's colour.
    pub color: Color,
    /// The texture, if any.
    pub texture: Option<Arc<Texture>>,
    /// How it takes light. In a scene with no lights, every surface is unlit.
    pub surface: Surface,
    /// The rest of a surface whose shading is [`Shading::Pbr`].
    pub pbr: Option<Arc<Pbr>>,
    /// What alpha means.
    pub transparency: Transparency,
    /// Discards fragments whose texture sample has at most this alpha, in every mode.
    pub texel_alpha_threshold: Option<f32>,
    /// How it combines with what is behind. Any mode but `Over` makes it transparent.
    pub blend: BlendMode,
    /// Tetra3D's: where it blends over the target, its colour is multiplied by alpha before it is
    /// clamped, so that over-bright light shows through.
    pub premultiply: bool,
    /// Which faces are dropped.
    pub cull: Cull,
    /// The order of its triangles, wherever they are sorted.
    pub sort: TriangleSort,
    /// Transparent parts draw in ascending order of this, and only then far to near.
    pub render_order: i32,
    /// Turns parts with this material towards the camera, about their model's origin.
    pub billboard: Billboard,
    /// Whether fog leaves it alone.
    pub fogless: bool,
    /// Whether parts with this material draw at all.
    pub visible: bool,
}

impl Material {
    /// White, Gouraud-shaded, with automatic transparency and back faces dropped.
    pub fn new(name: impl Into<Name>) -> Self {
        Self {
            name: name.into(),
            color: Color::WHITE,
            texture: None,
            surface: Surface::new(Shading::Gouraud),
            pbr: None,
            transparency: Transparency::Auto,
            texel_alpha_threshold: None,
            blend: BlendMode::Over,
            premultiply: false,
            cull: Cull::Back,
            sort: TriangleSort::BackToFront,
            render_order: 0,
            billboard: Billboard::Off,
            fogless: false,
            visible: true,
        }
    }

    /// One colour that takes no light.
    pub fn unlit(name: impl Into<Name>, color: Color) -> Self {
        Self { color, surface: Surface::new(Shading::Unlit), ..Self::new(name) }
    }

    /// Makes texels with these red, green and blue codes see-through, in a copy of the texture.
    /// Without a texture it does nothing.
    pub fn set_color_key(&mut self, key: [u8; 3]) {
        let Some(texture) = &mut self.texture else { return };
        let texture = Arc::make_mut(texture);
        texture.image = Arc::new(keyed_out(texture, key));
        // Half, so that a filtered edge lies where the texels meet.
        self.texel_alpha_threshold.get_or_insert(0.5);
    }

    /// Whether it is transparent only on a translucent model.
    pub(super) fn follows_model(&self) -> bool {
        self.transparency == Transparency::Auto
            && self.blend == BlendMode::Over
            && self.color.a >= AUTO_OPAQUE_FROM
    }

    pub(crate) fn is_finite(&self) -> bool {
        let cutoff = match self.transparency {
            Transparency::Cutout { cutoff } => cutoff,
            _ => 0.0,
        };
        let Surface { diffuse, specular, emissive, .. } = self.surface;
        let numbers = [cutoff, diffuse, specular, self.texel_alpha_threshold.unwrap_or(0.0)];
        self.pbr.as_deref().is_none_or(Pbr::is_finite)
            && self.color.is_finite()
            && emissive.is_finite()
            && numbers.iter().all(|x| x.is_finite())
    }
}

/// A hole takes the mean colour of the texels that are kept around it, since a bilinear filter
/// would otherwise mix the key into their edge.
fn keyed_out(texture: &Texture, key: [u8; 3]) -> Image {
    let (image, size) = (&texture.image, texture.image.size());
    let kept = |x, y| image.get(x, y).filter(|texel| texel[..3] != key);
    let around = |at: u32, count: u32, wrap| match wrap {
        Wrap::Repeat => [(at + count - 1) % count, at, (at + 1) % count],
        Wrap::Clamp | Wrap::Mirror => [at.wrapping_sub(1), at, at + 1],
    };
    let hole = |x, y| {
        let (mut sums, mut count) = ([0; 3], 0);
        for y in around(y, size.height(), texture.wrap_v) {
            for texel in around(x, size.width(), texture.wrap_u).iter().flat_map(|&x| kept(x, y)) {
                sums = core::array::from_fn(|c| sums[c] + u32::from(texel[c]));
                count += 1;
            }
        }
        let [r, g, b] = sums.map(|sum| ((sum + count / 2) / count.max(1)) as u8);
        [r, g, b, 0]
    };
    Image::from_fn(size, |x, y| kept(x, y).unwrap_or_else(|| hole(x, y)))
}

/// What parts without a material are drawn with.
impl Default for Material {
    fn default() -> Self {
        Self::new("default")
    }
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Transparency {
    /// Tetra3D's: `Blend` when the material's or the model's alpha is below 0.99. Otherwise the
    /// part draws among the opaque ones and writes depth, though texture and vertex alpha blend.
    #[default]
    Auto,
    /// Alpha is ignored.
    Opaque,
    /// Opaque, with holes.
    Cutout {
        /// Fragments with less than this alpha are discarded.
        cutoff: f32,
    },
    /// Blended after the opaque parts, without writing depth.
    Blend,
}

/// How a colour s with alpha a combines with the colour d behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BlendMode {
    /// s a + d (1 - a): Tetra3D's source-over and Jet's replace.
    #[default]
    Over,
    /// d + s a. With an unlit surface, this is Jet's additive material.
    Add,
    /// d - s a.
    Subtract,
    /// d s a + d (1 - a).
    Multiply,
    /// (s + d) / 2.
    Average,
    /// The exclusive or of the stored codes.
    Xor,
    /// d (1 - a), in alpha too: it cuts a hole in the frame.
    DestinationOut,
}

/// The order of a part's triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TriangleSort {
    /// Farthest first.
    #[default]
    BackToFront,
    /// Nearest first.
    FrontToBack,
    /// As stored.
    None,
}

/// How something turns its +z axis towards the camera's position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Billboard {
    /// It does not.
    #[default]
    Off,
    /// About the world's y axis only.
    Yaw,
    /// About every axis.
    Full,
}

/// A key for looking a shared value up by identity. Whoever stores it keeps the value alive, and
/// never lets the order of keys decide anything.
pub(crate) fn identity<T: ?Sized>(shared: Option<&Arc<T>>) -> usize {
    shared.map_or(0, |value| Arc::as_ptr(value).addr())
}
