//! Materials.

use super::value::{Color, Either, NonNegative, Ref, Share};
use crate::format::scene_file::json::{At, Edit, OneOrEach, choice, object};
use crate::{draw, scene};

/// A texture's name, bare or with its coordinates.
pub type Slot = Edit<Either<Ref, Box<Map>>>;

choice! {
    /// Where light is computed: at vertices, nowhere, once a triangle, or at pixels by either model.
    Shading(draw::Shading) {
        "gouraud" => draw::Shading::Gouraud,
        "unlit" => draw::Shading::Unlit,
        "flat" => draw::Shading::Flat,
        "phong" => draw::Shading::Phong,
        "pbr" => draw::Shading::Pbr,
    }
    /// Which side takes light: the one seen, the normal's, both, or whichever faces the light.
    Facing(draw::Facing) {
        "seen" => draw::Facing::Seen,
        "normal" => draw::Facing::Normal,
        "both" => draw::Facing::Both,
        "light" => draw::Facing::Light,
    }
    /// What alpha means.
    Transparency(scene::Transparency) {
        "auto" => scene::Transparency::Auto,
        "opaque" => scene::Transparency::Opaque,
        "cutout" => scene::Transparency::Cutout { cutoff: 0.5 },
        "blend" => scene::Transparency::Blend,
    }
    /// How a model's colour combines with what is behind. `replace` is Jet's name for `over`.
    ModelBlend(scene::BlendMode) {
        "over" => scene::BlendMode::Over,
        "replace" => scene::BlendMode::Over,
        "add" => scene::BlendMode::Add,
        "subtract" => scene::BlendMode::Subtract,
        "multiply" => scene::BlendMode::Multiply,
        "average" => scene::BlendMode::Average,
        "xor" => scene::BlendMode::Xor,
        "destination_out" => scene::BlendMode::DestinationOut,
    }
    /// Which faces are dropped.
    Cull(draw::Cull) {
        "back" => draw::Cull::Back,
        "front" => draw::Cull::Front,
        "none" => draw::Cull::None,
    }
    /// The order of a part's triangles, wherever they are sorted.
    TriangleSort(scene::TriangleSort) {
        "back_to_front" => scene::TriangleSort::BackToFront,
        "front_to_back" => scene::TriangleSort::FrontToBack,
        "none" => scene::TriangleSort::None,
    }
    /// Turning +z towards the camera: not at all, about the world's y axis, or freely.
    Billboard(scene::Billboard) {
        "off" => scene::Billboard::Off,
        "yaw" => scene::Billboard::Yaw,
        "full" => scene::Billboard::Full,
    }
}

object! {
    /// What a surface looks like. Batching goes by a material's name, never by its values.
    struct Material includes(pbr: Pbr) {
        /// Multiplies the texture, the vertex colours and the model's colour. White by default.
        color: Option<Color>,
        /// Replaces the colour's alpha.
        alpha: Option<At<NonNegative>>,
        /// The texture of the base colour.
        texture: Slot,
        /// `gouraud` by default, or `pbr` beside any of its keys. With no lights, all is unlit.
        shading: Option<Shading>,
        /// `seen` by default.
        facing: Option<Facing>,
        /// Scales directional and point light. 1 by default.
        diffuse: Option<NonNegative>,
        /// The strength of highlights under `phong`. 0.5 by default.
        specular: Option<NonNegative>,
        /// The exponent of highlights: larger is tighter. 32 by default.
        shininess: Option<u16>,
        /// Added after lighting. Black by default.
        emissive: Option<Color>,
        /// Multiplies the `emissive` beside it. 1 by default.
        emissive_strength: Option<At<NonNegative>>,
        /// `auto`, the default, blends when the material's or the model's alpha is below 0.99.
        transparency: Option<Transparency>,
        /// Under `cutout`, which this implies, less alpha than this is discarded. 0.5 by default.
        alpha_cutoff: Option<At<Share>>,
        /// Discards fragments whose texture sample has at most this alpha, in every mode.
        texel_alpha_threshold: Edit<Share>,
        /// Texels of this colour become holes.
        color_key: Option<At<Color>>,
        /// `over` by default. Any other mode makes the material transparent.
        blend: Option<ModelBlend>,
        /// `true` multiplies colour by alpha before it is clamped, as Tetra3D does.
        premultiply: Option<bool>,
        /// `back` by default.
        cull: Option<Cull>,
        /// `back_to_front` by default.
        sort: Option<TriangleSort>,
        /// Transparent parts draw in ascending order of this, and then far to near. 0 by default.
        render_order: Option<i32>,
        /// `off` by default.
        billboard: Option<Billboard>,
        /// `true` makes fog leave it alone.
        fogless: Option<bool>,
        /// `false` hides the parts with this material.
        visible: Option<bool>,
    }

    /// glTF's metallic-roughness model.
    struct Pbr {
        /// From 0, the default, for a dielectric to 1 for a metal.
        metallic: Option<Share>,
        /// From 0 for a mirror to 1, the default.
        roughness: Option<Share>,
        /// A dielectric's index of refraction. 1.5 by default.
        ior: Option<NonNegative>,
        /// Scales a dielectric's reflection. 1 by default.
        specular_factor: Option<NonNegative>,
        /// Tints a dielectric's reflection where it is seen head on. White by default.
        specular_color: Option<Color>,
        /// Scales the x and y of the normal texture's vectors. 1 by default.
        normal_scale: Option<f32>,
        /// How much of the occlusion texture applies. 1 by default.
        occlusion_strength: Option<Share>,
        /// `true` says that a layer is left out, so the oracle does not check its colours.
        partial: Option<bool>,
        /// Green multiplies `roughness`, and blue `metallic`.
        metallic_roughness_texture: Slot,
        /// Normals in tangent space.
        normal_texture: Slot,
        /// Red is the share of ambient and sky light that arrives.
        occlusion_texture: Slot,
        /// Multiplies `emissive`.
        emissive_texture: Slot,
        /// Alpha multiplies `specular_factor`.
        specular_texture: Slot,
        /// Multiplies `specular_color`.
        specular_color_texture: Slot,
    }

    /// A texture and its coordinates, which go through `scale`, `basis`, `rotation` and `offset`.
    struct Map requires(name) {
        /// The texture's name.
        name: Ref,
        /// 0 for a mesh's `uvs`, and from 1 for its `more_uvs`.
        uv_set: u8 = 0,
        /// One factor, or one for each axis.
        scale: OneOrEach<f32, 2> = OneOrEach([1.0; 2]),
        /// Two rows, acting on column vectors.
        basis: [[f32; 2]; 2] = [[1.0, 0.0], [0.0, 1.0]],
        /// Degrees by which the coordinates turn counter-clockwise, as in glTF.
        rotation: f32 = 0.0,
        /// Added last.
        offset: [f32; 2] = [0.0, 0.0],
    }
}
