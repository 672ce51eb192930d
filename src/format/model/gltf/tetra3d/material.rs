//! The extras of materials.

use std::sync::Arc;

use super::{dialect::Dialect, extras::Extras};
use crate::{
    draw::{Color, Facing, Filter, Mipmaps, Shading, Surface},
    format::model::gltf::{
        file::File,
        json::{self, AlphaMode},
    },
    scene::{Billboard, BlendMode, Material, Transparency},
};

/// The alpha-clip mode discards texels with no more alpha than this.
const CLIP_ALPHA: f32 = 0.8;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Auto,
    Opaque,
    AlphaClip,
    Transparent,
}

/// Turns a material read as plain glTF into the one that Tetra3D would draw.
pub(in crate::format::model::gltf) fn restyle(
    file: &File,
    json: &json::Material,
    dialect: Dialect,
    at: &str,
    material: &mut Material,
) {
    let mut extras = Extras::new(file, &json.extras, &at);
    let base = if dialect.ignores_base_color { Color::WHITE } else { material.color };
    material.color = dialect.color(extras.color("t3dMaterialColor__").unwrap_or(base));
    material.surface = surface(&mut extras, json);
    material.fogless = extras.flag("t3dMaterialFogless__").unwrap_or(false);
    material.visible = extras.flag("t3dVisible__").unwrap_or(true);
    material.render_order = extras.take("t3dRenderOrder__").map_or(0, |order: f64| order as i32);
    (material.blend, material.premultiply) = (blend(&mut extras), true);
    material.billboard = billboard(&mut extras);

    let modes = [Mode::Auto, Mode::Opaque, Mode::AlphaClip, Mode::Transparent].map(Some);
    let mode = extras.choice("t3dTransparencyMode__", &modes).unwrap_or(match json.alpha_mode {
        AlphaMode::Mask if !dialect.ignores_alpha_mode => Mode::AlphaClip,
        AlphaMode::Blend if !dialect.ignores_alpha_mode => Mode::Transparent,
        _ => Mode::Auto,
    });
    material.transparency = match mode {
        Mode::Auto | Mode::AlphaClip => Transparency::Auto,
        Mode::Opaque => Transparency::Opaque,
        Mode::Transparent => Transparency::Blend,
    };
    material.texel_alpha_threshold = (mode == Mode::AlphaClip).then_some(CLIP_ALPHA);

    let filters = [Some(Filter::Nearest), Some(Filter::Bilinear)];
    let filter = extras.choice("t3dTextureFilterMode__", &filters).unwrap_or(Filter::Nearest);
    if let Some(texture) = material.texture.as_mut().map(Arc::make_mut) {
        (texture.min_filter, texture.mag_filter) = (filter, filter);
        (texture.mipmaps, texture.mipmaps_optional) = (Mipmaps::None, false);
    }
    extras.finish();
}

fn surface(extras: &mut Extras, json: &json::Material) -> Surface {
    let unlit = extras.flag("t3dMaterialShadeless__").unwrap_or(json.extensions.unlit.is_some());
    let mut surface = Surface::new(if unlit { Shading::Unlit } else { Shading::Gouraud });
    let facings = [Facing::Normal, Facing::Light, Facing::Both].map(Some);
    surface.facing = extras.choice("t3dMaterialLightingMode__", &facings).unwrap_or(Facing::Normal);
    surface
}

fn blend(extras: &mut Extras) -> BlendMode {
    use BlendMode::{Add, DestinationOut, Multiply, Over};
    let new = extras.choice("t3dBlendMode__", &[Over, Add, Multiply, DestinationOut].map(Some));
    let old =
        extras.choice("t3dCompositeMode__", &[Some(Over), Some(Add), None, Some(DestinationOut)]);
    new.or(old).unwrap_or(Over)
}

fn billboard(extras: &mut Extras) -> Billboard {
    let modes = [Billboard::Off, Billboard::Yaw, Billboard::Full].map(Some);
    let enabled = extras.flag("t3dBillboardEnabled__");
    // Beside the newer flag the mode is stale, and may be any number.
    let old = match enabled {
        None => extras.choice("t3dBillboardMode__", &modes),
        Some(_) => extras.take::<f64>("t3dBillboardMode__").and(None),
    };
    let locks = ["X", "Y", "Z"].map(|axis| extras.flag(&format!("t3dBillboardLock{axis}__")));
    match (enabled, locks.map(|lock| lock == Some(true))) {
        (None, _) => old.unwrap_or_default(),
        (Some(false), _) => Billboard::Off,
        (Some(true), [false, false, false]) => Billboard::Full,
        (Some(true), [false, true, false]) => Billboard::Yaw,
        (Some(true), _) => {
            extras.warn(
                "t3dBillboardLockX__ and t3dBillboardLockZ__ are not honoured: it turns about y",
            );
            Billboard::Yaw
        }
    }
}
