//! The settings that have few values, and need no loading.

use std::{collections::BTreeMap, mem::replace};

use crate::{
    check::{
        cause::{
            Cause,
            drawing::Drawing,
            edit::{self, Scope},
            evidence::{Evidence, Standing},
            hypothesis::Hypothesis,
        },
        oracle::{Engine, EngineProfile, MipChain, Profile, Rules, SamplePositions, hex},
    },
    draw::{BlendSpace, ColorSpace, Mipmaps, Samples, Shading},
};

/// Its kind, its words, its flags and its edit.
type Setting = (&'static str, &'static str, &'static [&'static str], fn(&mut Drawing) -> bool);

const SAMPLES: &[Setting] = &[
    ("multisampled", "it is drawn with 4 samples a pixel", &["--samples", "4"], |own| {
        replace(&mut own.list.samples, Samples::Four) != Samples::Four
    }),
    ("not_multisampled", "it is drawn with one sample a pixel", &["--samples", "1"], |own| {
        replace(&mut own.list.samples, Samples::One) != Samples::One
    }),
];

const BLENDING: &[Setting] = &[
    ("blend_space", "it blends and resolves sRGB codes", &["--blend-space", "encoded"], |own| {
        blend_in(own, BlendSpace::Encoded)
    }),
    ("blend_space", "it blends and resolves light", &["--blend-space", "linear"], |own| {
        blend_in(own, BlendSpace::Linear)
    }),
];

const MIPMAPS: &[Setting] =
    &[("no_mipmaps", "it is drawn without mipmaps", &["--no-mipmaps"], |own| {
        edit::textures(&mut own.list, &Scope::All, |texture| texture.mipmaps = Mipmaps::None)
    })];

const SHADINGS: &[Setting] = &[
    ("shading", "it is drawn unlit", &["--shading", "unlit"], |own| shade(own, Shading::Unlit)),
    ("shading", "it is lit flat", &["--shading", "flat"], |own| shade(own, Shading::Flat)),
    ("shading", "it is lit at vertices", &["--shading", "gouraud"], |own| {
        shade(own, Shading::Gouraud)
    }),
    ("shading", "it has Phong shading", &["--shading", "phong"], |own| shade(own, Shading::Phong)),
    ("shading", "it has physically based shading", &["--shading", "pbr"], |own| {
        shade(own, Shading::Pbr)
    }),
];

/// These leave our own picture as it is.
const DEVICES: &[Setting] = &[
    (
        "device",
        "the device has fewer sub-pixel bits than declared",
        &["--subpixel-bits", "4"],
        |own| replace(&mut own.profile.subpixel_bits, 4) > 4,
    ),
    (
        "device",
        "the device has fewer sub-texel bits than declared",
        &["--subtexel-bits", "4"],
        |own| replace(&mut own.profile.subtexel_bits, 4) > 4,
    ),
    ("device", "the depth buffer has fewer bits than declared", &["--depth-bits", "16"], |own| {
        replace(&mut own.profile.depth_bits, 16) > 16
    }),
    ("device", "the samples lie upside down", &["--sample-positions", "flipped"], |own| {
        place_samples(own, [SamplePositions::Standard, SamplePositions::Flipped])
    }),
    (
        "device",
        "the samples lie at the standard positions",
        &["--sample-positions", "standard"],
        |own| place_samples(own, [SamplePositions::Flipped, SamplePositions::Standard]),
    ),
    ("device", "the driver makes its own mipmaps", &["--mip-chain", "generated"], |own| {
        own.profile.mip_chain.replace(MipChain::Generated) == Some(MipChain::Exported)
    }),
    ("anisotropic", "textures are filtered anisotropically", &["--anisotropy", "16"], |own| {
        replace(&mut own.profile.anisotropy, 16) < 16
    }),
];

/// Every setting by itself, the likelier first.
pub(in crate::check::cause) fn singly(evidence: &Evidence<'_>, now: &Standing) -> Vec<Hypothesis> {
    let mut all: Vec<_> = of_the_target(evidence, now).into_iter().flatten().collect();
    all.extend(shadings(now));
    if now.drawing.profile.rules != Rules::Exact {
        all.extend(hypotheses(DEVICES));
    }
    if (now.drawing.profile.rules, now.drawing.profile.engine) == (Rules::Gl, Engine::default()) {
        all.extend([("three", "three.js"), ("pixi", "PixiJS")].into_iter().filter_map(engine));
    }
    all
}

/// In groups, of each of which one holds at most.
pub(super) fn of_the_target(evidence: &Evidence<'_>, now: &Standing) -> Vec<Vec<Hypothesis>> {
    let background = Vec::from_iter(background(evidence, now));
    [background].into_iter().chain([SAMPLES, MIPMAPS, BLENDING].map(hypotheses)).collect()
}

pub(super) fn shadings(now: &Standing) -> Vec<Hypothesis> {
    hypotheses(if now.drawing.list.lights.is_empty() { &[] } else { SHADINGS })
}

fn hypotheses(settings: &[Setting]) -> Vec<Hypothesis> {
    let one = |&(kind, words, flags, edit): &Setting| {
        Hypothesis::new(Cause::new(kind, words).with_flags(flags), edit)
    };
    settings.iter().map(one).collect()
}

fn blend_in(drawing: &mut Drawing, space: BlendSpace) -> bool {
    replace(&mut drawing.list.blend_space, space) != space
        && drawing.list.color_space == ColorSpace::Linear
}

fn shade(drawing: &mut Drawing, shading: Shading) -> bool {
    edit::states(&mut drawing.list, &Scope::All, |state| {
        if state.space == crate::draw::Space::World {
            state.surface = state.surface.reshaded(shading, state.pbr.as_deref());
        }
    })
}

fn place_samples(drawing: &mut Drawing, [from, to]: [SamplePositions; 2]) -> bool {
    drawing.profile.sample_positions.replace(to) == Some(from)
        && drawing.list.samples == Samples::Four
}

fn engine((preset, name): (&str, &str)) -> Option<Hypothesis> {
    let Profile { engine, .. } = preset.parse::<EngineProfile>().ok()?.profile;
    let cause = Cause::new("engine", format!("it is drawn in the way of {name}"));
    Some(Hypothesis::new(cause.with_flags(&["--profile", preset]), move |drawing| {
        drawing.profile.engine = engine;
        true
    }))
}

/// The colour that the image mostly has where nothing is drawn, if that is not ours.
fn background(evidence: &Evidence<'_>, now: &Standing) -> Option<Hypothesis> {
    let (picture, mut counts) = (now.drawing.seen(), BTreeMap::<_, usize>::new());
    let bare = evidence.image.pixels().iter().zip(&now.shown).step_by(7);
    for (&color, _) in bare.filter(|(_, shown)| shown.is_none()) {
        *counts.entry(picture.seen(color)).or_default() += 1;
    }
    let (codes, _) = counts.into_iter().max_by_key(|&(_, count)| count)?;
    let cause = Cause::new("background", format!("the background is {}", hex(codes)));
    Some(Hypothesis::new(cause.with_flags(&["--background", &hex(codes)]), move |drawing| {
        let before = picture.seen(drawing.list.clear_codes());
        drawing.list.background = drawing.list.color_space.color(codes);
        before != picture.seen(drawing.list.clear_codes())
    }))
}
