//! Faults of the whole picture, and of the rasterizer.

use std::collections::BTreeSet;

use glam::DVec2;

use super::{Suspects, vertices};
use crate::{
    check::{
        cause::{
            Cause,
            drawing::{Drawing, Gain, distance},
            edit,
            evidence::{Evidence, Standing},
            hypothesis::Hypothesis,
        },
        oracle::{DepthTies, Hint},
    },
    draw::{Color, ColorSpace, Samples},
};

/// Says whether it changed anything.
type Edit = fn(&mut Drawing) -> bool;

/// The farthest shift that is looked for, in pixels along each axis.
const FARTHEST: i32 = 16;

pub(super) fn shifts(evidence: &Evidence<'_>, now: &Standing) -> Vec<Hypothesis> {
    let (picture, size) = (now.drawing.seen(), evidence.image.size());
    // Half of these pixels are wrong as they are, and their neighbours mostly right.
    let near = now.left.iter().take(128).flat_map(|&[x, y]| [[x, y], [x + 2, y + 1]]);
    let seen = near.filter_map(|[x, y]| Some(([x, y], picture.seen(evidence.image.get(x, y)?))));
    let seen: Vec<_> = seen.collect();
    let mismatch = |&[right, down]: &[i32; 2]| {
        let from = |at: u32, by, side: u32| at.saturating_add_signed(by).min(side - 1);
        let each = seen.iter().map(|&([x, y], color)| {
            let source = [from(x, -right, size.width()), from(y, -down, size.height())];
            distance(now.colors[evidence.place(source)], color)
        });
        (each.sum::<u64>(), right.abs() + down.abs())
    };
    let steps = || -FARTHEST..=FARTHEST;
    let mut offsets: Vec<_> = steps().flat_map(|x| steps().map(move |y| [x, y])).collect();
    offsets.retain(|&offset| offset != [0, 0]);
    offsets.sort_by_cached_key(mismatch);
    let whole = offsets.into_iter().take(2).map(|offset| {
        Hypothesis::new(shifted(offset.map(|by| by as f32)), move |drawing| {
            std::mem::replace(&mut drawing.offset, offset) == [0, 0]
        })
    });
    let halves =
        [0.0, 0.5, -0.5].into_iter().flat_map(|x| [0.0, 0.5, -0.5].map(|y| [x, y])).skip(1);
    let halves = halves.map(|by| {
        Hypothesis::new(shifted(by), move |drawing| vertices::shift(&mut drawing.list, by))
    });
    whole.chain(halves).collect()
}

fn shifted([right, down]: [f32; 2]) -> Cause {
    let ways = [(right, ["left", "right"]), (down, ["up", "down"])].into_iter();
    let ways = ways.filter(|&(by, _)| by != 0.0).map(|(by, words)| {
        let plural = if by.abs() == 1.0 { "" } else { "s" };
        format!("{} pixel{plural} {}", by.abs(), words[usize::from(by > 0.0)])
    });
    Cause::new("shifted", format!("the picture is shifted {}", Vec::from_iter(ways).join(" and ")))
}

pub(super) fn rasterizing(suspects: &Suspects<'_>) -> Vec<Hypothesis> {
    let faults: [(_, _, Edit); 7] = [
        ("affine", "interpolation ignores perspective", |drawing| {
            !std::mem::replace(&mut drawing.profile.engine.affine, true)
        }),
        ("depth_ties", "at equal depths, the later triangle is seen", |drawing| {
            std::mem::replace(&mut drawing.profile.engine.depth_ties, DepthTies::Last)
                == DepthTies::First
        }),
        ("near_plane", "triangles that cross the near plane are dropped, and not cut", |drawing| {
            vertices::drop_near(&mut drawing.list)
        }),
        ("vertices_snapped", "vertices are rounded to whole pixels", |drawing| {
            vertices::snap(&mut drawing.list, DVec2::round)
        }),
        ("vertices_snapped", "vertices are truncated to whole pixels", |drawing| {
            vertices::snap(&mut drawing.list, DVec2::floor)
        }),
        ("not_resolved", "each pixel is its first sample alone", |own| first_sample(own, 1.0)),
        ("not_resolved", "each pixel is its first sample alone", |own| first_sample(own, -1.0)),
    ];
    let mut all = shared_edges(suspects);
    all.extend(faults.map(|(kind, words, edit)| Hypothesis::new(Cause::new(kind, words), edit)));
    all
}

/// `way` is -1 for a target whose first row is the bottom one.
fn first_sample(drawing: &mut Drawing, way: f32) -> bool {
    let [x, y] = Samples::Four.positions()[0].map(|place| 0.5 - f32::from(place) / 16.0);
    std::mem::take(&mut drawing.list.samples) == Samples::Four
        && vertices::shift(&mut drawing.list, [x, y * way])
}

/// No list can say who draws an edge. But if nearly every illegal pixel lies on one that two
/// triangles share, leaving those triangles out or drawing them twice is the same there.
fn shared_edges(suspects: &Suspects<'_>) -> Vec<Hypothesis> {
    let (stacks, mut triangles, mut pixels) = (&suspects.cover.0, BTreeSet::new(), 0);
    for stack in stacks {
        let on_edges: Vec<_> = stack.iter().filter(|hit| hit.is_on_edge).collect();
        let shared = on_edges.chunk_by(|a, b| a.item == b.item).filter(|hits| hits.len() > 1);
        let shared: Vec<_> = shared.flatten().map(|hit| (hit.item, hit.triangle)).collect();
        pixels += usize::from(!shared.is_empty());
        triangles.extend(shared);
    }
    if pixels * 10 < stacks.len() * 9 {
        return Vec::new();
    }
    let faults = [
        ("edges_cracked", "neither of two triangles draws the edge that they share", 0),
        ("edges_doubled", "both of two triangles draw the edge that they share", 2),
    ];
    let hypothesis = |(kind, words, times)| {
        let triangles = triangles.clone();
        let mut own = Hypothesis::new(Cause::new(kind, words), move |drawing| {
            edit::repeat(&mut drawing.list, |_, item, triangle| {
                if triangles.contains(&(item, triangle)) { times } else { 1 }
            })
        });
        own.is_local = true;
        own
    };
    faults.map(hypothesis).into()
}

/// The oracle hints at these only if they hold at every pixel, and they do not where samples or
/// layers were mixed afterwards.
pub(super) fn encodings() -> Vec<Hypothesis> {
    use ColorSpace::{Gamma, Linear};
    let mut all = Vec::new();
    for (hint, spaces) in
        [(Hint::SrgbDecoded, [Linear, Gamma]), (Hint::SrgbEncoded, [Gamma, Linear])]
    {
        for spares_background in [true, false] {
            let gain = Gain { spaces, factor: 1.0, spares_background };
            let cause = Cause::new(hint.name(), hint.to_string());
            all.push(Hypothesis::new(cause, move |drawing| drawing.gain.replace(gain).is_none()));
        }
    }
    all
}

/// Colours that are too dark or too bright by one factor, which is fitted.
pub(super) fn gains(
    evidence: &Evidence<'_>,
    now: &Standing,
    suspects: &Suspects<'_>,
) -> Vec<Hypothesis> {
    let (list, mut all) = (suspects.list, Vec::new());
    let words = |factor: f32| {
        let way = if factor < 1.0 { "darker" } else { "brighter" };
        format!("is {:.0}% {way}", (factor - 1.0).abs() * 100.0)
    };
    for space in [list.color_space(), ColorSpace::Gamma] {
        let Some(factor) = factor(evidence, now, space) else { continue };
        for scope in suspects
            .calls
            .iter()
            .chain([&edit::Scope::All])
            .filter(|_| all.is_empty())
            .collect::<Vec<_>>()
        {
            let tint = Color::rgb(factor, factor, factor);
            all.push(Hypothesis::within(
                list,
                scope,
                ("brightness", &words(factor)),
                move |list, scope| edit::items(list, scope, |item| item.color = item.color * tint),
            ));
        }
        for spares_background in [true, false] {
            let gain = Gain { spaces: [space; 2], factor, spares_background };
            let cause = Cause::new("brightness", format!("the picture {}", words(factor)));
            all.push(Hypothesis::new(cause, move |drawing| drawing.gain.replace(gain).is_none()));
        }
        if space == ColorSpace::Gamma {
            break;
        }
    }
    all
}

/// The usual ratio of the image's values to ours, unless it is about 1.
fn factor(evidence: &Evidence<'_>, now: &Standing, space: ColorSpace) -> Option<f32> {
    let value = |code: u8| space.color([code; 4]).r;
    let pairs = now.left.iter().map(|&pixel| evidence.place(pixel)).flat_map(|at| {
        (0..3).map(move |channel| (evidence.image.pixels()[at][channel], now.colors[at][channel]))
    });
    let telling = pairs.filter(|(theirs, ours)| (8..255).contains(theirs) && (24..).contains(ours));
    let mut ratios: Vec<_> = telling.map(|(theirs, ours)| value(theirs) / value(ours)).collect();
    ratios.sort_by(f32::total_cmp);
    let middle = &ratios[ratios.len() * 2 / 5..ratios.len() - ratios.len() * 2 / 5];
    let factor = middle.iter().sum::<f32>() / middle.len() as f32;
    ((factor - 1.0).abs() > 0.02).then_some(factor)
}
