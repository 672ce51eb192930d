//! Faults in a call's textures and pipeline state.

use std::sync::Arc;

use super::Slip;
use crate::{
    check::cause::edit::{self, Scope, states, textures},
    draw::{
        Blend, BlendFactor, ColorSpace, Cull, DepthTest, DrawList, Filter, Image, MapRole, Mipmaps,
        Pbr, Shading, Texels, Texture, Wrap,
    },
};

pub(super) const TEXTURES: &[Slip] = &[
    ("texture_not_decoded", "samples its textures without decoding sRGB", |list, scope| {
        list.color_space == ColorSpace::Linear
            && textures(list, scope, |own| own.texels = Texels::Data)
    }),
    ("data_decoded", "decodes its normal and other data maps as sRGB", |list, scope| {
        list.color_space == ColorSpace::Linear
            && textures(list, scope, |own| own.texels = Texels::Color)
    }),
    ("texture_missing", "is drawn without its texture", |list, scope| {
        states(list, scope, |state| state.texture = None)
    }),
    ("texture_missing", "samples black, as an unbound texture does", |list, scope| {
        let black =
            Image::new(crate::draw::Size::new(1, 1).unwrap_or_default(), vec![[0, 0, 0, 255]]);
        let black =
            black.ok().map(|image| Arc::new(Texture::new("", image, Filter::Nearest, Wrap::Clamp)));
        states(list, scope, |state| state.texture = state.texture.as_ref().and(black.clone()))
    }),
    ("no_mipmaps", "is drawn without mipmaps", |list, scope| {
        *scope != Scope::All && textures(list, scope, |own| own.mipmaps = Mipmaps::None)
    }),
    ("wrong_filter", "has nearest and bilinear filtering the other way round", |list, scope| {
        let other =
            |filter| if filter == Filter::Nearest { Filter::Bilinear } else { Filter::Nearest };
        textures(list, scope, |own| {
            (own.min_filter, own.mag_filter) = (other(own.min_filter), other(own.mag_filter));
        })
    }),
    ("mipmapped", "is drawn with mipmaps", |list, scope| {
        textures(list, scope, |own| own.mipmaps = Mipmaps::Linear)
    }),
    ("wrong_filter", "takes the nearest mipmap level, and does not mix two", |list, scope| {
        textures(list, scope, |own| {
            own.mipmaps = if own.mipmaps == Mipmaps::None { own.mipmaps } else { Mipmaps::Nearest };
        })
    }),
    ("wrong_wrap", "has clamping and repeating the other way round", |list, scope| {
        let other = |wrap| if wrap == Wrap::Clamp { Wrap::Repeat } else { Wrap::Clamp };
        textures(list, scope, |own| {
            (own.wrap_u, own.wrap_v) = (other(own.wrap_u), other(own.wrap_v))
        })
    }),
    ("normal_map_flipped", "has its normal map's green flipped", |list, scope| {
        remap(list, scope, MapRole::Normal, |[r, g, b, a]| [r, !g, b, a])
    }),
    (
        "channels_swapped",
        "reads metalness and roughness from each other's channels",
        |list, scope| remap(list, scope, MapRole::MetallicRoughness, |[r, g, b, a]| [r, b, g, a]),
    ),
    ("map_ignored", "ignores its normal map", |list, scope| {
        materials(list, scope, |pbr| pbr.set_map(MapRole::Normal, None))
    }),
    ("map_ignored", "ignores its metalness and roughness map", |list, scope| {
        materials(list, scope, |pbr| pbr.set_map(MapRole::MetallicRoughness, None))
    }),
    ("map_ignored", "ignores its occlusion map", |list, scope| {
        materials(list, scope, |pbr| pbr.set_map(MapRole::Occlusion, None))
    }),
];

pub(super) const PIPELINE: &[Slip] = &[
    ("clip_ignored", "escapes its clip", |list, scope| {
        states(list, scope, |state| (state.stencil.mask, state.stencil.value) = (0, 0))
    }),
    ("stencil_not_cleared", "does not clear the stencil", |list, scope| {
        let calls = list.calls.iter_mut().filter(|_| *scope == Scope::All);
        calls.fold(0, |bits, call| bits | std::mem::take(&mut call.clear_stencil)) != 0
    }),
    ("wrong_winding", "keeps the winding of what is mirrored", |list, scope| {
        edit::items(list, scope, |item| item.mirrored = false)
    }),
    ("wrong_culling", "culls the wrong side", |list, scope| {
        states(list, scope, |state| {
            state.cull = match state.cull {
                Cull::Back => Cull::Front,
                Cull::Front | Cull::None => Cull::Back,
            }
        })
    }),
    ("wrong_culling", "culls no faces", |list, scope| {
        states(list, scope, |state| state.cull = Cull::None)
    }),
    ("fog_ignored", "ignores the fog", |list, scope| {
        list.fog.is_some() && states(list, scope, |state| state.fogged = false)
    }),
    ("shading", "is lit flat", |list, scope| relight(list, scope, Shading::Flat)),
    ("shading", "is not lit", |list, scope| relight(list, scope, Shading::Unlit)),
    ("emission_ignored", "does not glow", |list, scope| {
        states(list, scope, |state| state.surface.emissive = glam::Vec3::ZERO)
    }),
    ("blending_ignored", "is drawn without blending", |list, scope| {
        states(list, scope, |state| state.blend = Blend::Replace)
    }),
    ("premultiplied_twice", "is multiplied by alpha twice", |list, scope| {
        refactor(list, scope, BlendFactor::One, BlendFactor::SourceAlpha)
    }),
    ("not_premultiplied", "is blended as if it were premultiplied", |list, scope| {
        refactor(list, scope, BlendFactor::SourceAlpha, BlendFactor::One)
    }),
    ("blending_ignored", "is blended as usual, and not by its own mode", |list, scope| {
        states(list, scope, |state| match state.blend {
            Blend::Equations { color, .. } if color.source == BlendFactor::One => {
                state.blend = Blend::factors(BlendFactor::One, BlendFactor::OneMinusSourceAlpha);
            }
            Blend::Replace => {}
            _ => state.blend = Blend::OVER,
        })
    }),
    ("alpha_test_ignored", "ignores its alpha test", |list, scope| {
        states(list, scope, |state| {
            (state.alpha_cutoff, state.texel_alpha_threshold) = (None, None)
        })
    }),
    ("depth_written", "writes depth where it is transparent", |list, scope| {
        states(list, scope, |state| state.depth.write |= state.depth.test != DepthTest::Off)
    }),
    ("depth_test", "tests depth within a call, and not only between calls", |list, scope| {
        states(list, scope, |state| {
            if state.depth.test == DepthTest::LessThanEarlierCalls {
                state.depth.test = DepthTest::Less;
            }
        })
    }),
    ("depth_test", "is drawn without a depth test", |list, scope| {
        states(list, scope, |state| state.depth.test = DepthTest::Off)
    }),
    ("depth_bias_ignored", "ignores its depth bias", |list, scope| {
        states(list, scope, |state| state.depth.bias = Default::default())
    }),
];

fn materials(list: &mut DrawList, scope: &Scope, edit: impl Fn(&mut Pbr)) -> bool {
    states(list, scope, |state| {
        if let (Some(pbr), Shading::Pbr) = (&mut state.pbr, state.surface.shading) {
            edit(Arc::make_mut(pbr));
        }
    })
}

/// Changes each texel of the maps in one role.
fn remap(list: &mut DrawList, scope: &Scope, role: MapRole, texel: fn([u8; 4]) -> [u8; 4]) -> bool {
    // Materials share images, and each copy will need mipmaps of its own.
    let copies = std::cell::RefCell::new(std::collections::BTreeMap::new());
    materials(list, scope, |pbr| {
        let Some(mut map) = pbr.map(role).cloned() else { return };
        let (image, mut copies) = (&mut Arc::make_mut(&mut map.texture).image, copies.borrow_mut());
        let copy = copies.entry(Arc::as_ptr(image)).or_insert_with(|| {
            Arc::new(Image::from_fn(image.size(), |x, y| {
                texel(image.get(x, y).unwrap_or_default())
            }))
        });
        *image = Arc::clone(copy);
        pbr.set_map(role, map);
    })
}

fn relight(list: &mut DrawList, scope: &Scope, shading: Shading) -> bool {
    states(list, scope, |state| {
        if state.surface.shading != Shading::Unlit {
            state.surface = state.surface.reshaded(shading, state.pbr.as_deref());
        }
    })
}

fn refactor(list: &mut DrawList, scope: &Scope, from: BlendFactor, to: BlendFactor) -> bool {
    states(list, scope, |state| {
        if let Blend::Equations { color, .. } = &mut state.blend
            && color.source == from
        {
            color.source = to;
        }
    })
}
