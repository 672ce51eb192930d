//! The oracle's verdict, for people and as JSON.

mod pixel;

pub(crate) use pixel::PixelStory;
use serde_json::{Value, json};

use super::review::{Exhibit, Mark};
pub(crate) use crate::check::oracle::text::{describe, details, summary};
use crate::{
    check::oracle::{ColorRange, Finding, PixelStatus, Profile, Verdict},
    draw::{DrawList, Image, Provenance},
    raster::Renderer,
};

/// The illegal pixels whose allowed colours a report holds.
const READOUTS: usize = 100_000;

/// The image beside our own rendering, with the illegal and the weakly checked pixels marked.
pub(crate) fn exhibit(
    frame_name: &str,
    list: &DrawList,
    image: &Image,
    profile: &Profile,
    verdict: &Verdict,
) -> Exhibit {
    let mut renderer = Renderer::new(profile.rasterizer());
    let frame = renderer.render(list).ok();
    let expected = frame.map(|frame| match profile.premultiplied && !frame.is_opaque() {
        true => Image::from_fn(frame.size(), |x, y| frame.get(x, y).color),
        false => frame.to_image(),
    });
    let without_alpha = frame.is_some_and(|frame| frame.is_opaque()).then(|| {
        Image::from_fn(image.size(), |x, y| {
            let [r, g, b, _] = image.get(x, y).unwrap_or_default();
            [r, g, b, u8::MAX]
        })
    });
    let is = |status| move |x, y| verdict.status(x, y) == status;
    let (width, height) = (list.size().width(), list.size().height());
    let pixels = (0..height).flat_map(|y| (0..width).map(move |x| [x, y]));
    let illegal: Vec<_> =
        pixels.filter(|&[x, y]| is(PixelStatus::Illegal)(x, y)).take(READOUTS).collect();
    let allowed = match illegal.is_empty() {
        true => Vec::new(),
        false => verdict.allowed_at(list, profile, &illegal).unwrap_or_default(),
    };
    let is_left_out = |x, y| verdict.unchecked_pixels > 0 && is(PixelStatus::Unchecked)(x, y);
    Exhibit::new(frame_name)
        .pictures(expected.as_ref(), Some(without_alpha.as_ref().unwrap_or(image)))
        .mark(Mark::Illegal, list.size(), is(PixelStatus::Illegal))
        .mark(Mark::WeaklyChecked, list.size(), is(PixelStatus::WeaklyChecked))
        .mark(Mark::Unchecked, list.size(), is_left_out)
        .allowed(illegal.into_iter().zip(allowed))
        .objects(list, |x, y| frame?.id(x, y))
}

/// The output of `verify --json`.
pub(crate) fn to_json(verdict: &Verdict) -> Value {
    json!({
        "version": 1,
        "verdict": verdict.decision.to_string(),
        "illegal_pixels": verdict.illegal_pixels,
        "legal_differences": verdict.legal_differences,
        "weakly_checked": verdict.weakly_checked,
        "drawn_pixels": verdict.drawn_pixels,
        "unchecked_pixels": verdict.unchecked_pixels,
        "assumed": verdict.assumed,
        "hints": verdict.hints.iter().map(|hint| hint.name()).collect::<Vec<_>>(),
        "findings": verdict.findings.iter().map(finding_json).collect::<Vec<_>>(),
    })
}

fn finding_json(finding: &Finding) -> Value {
    let mut fields = source_json(finding.source.as_ref());
    fields["pixels"] = json!(finding.pixels);
    fields["pixel"] = json!(finding.pixel);
    fields["seen"] = json!(finding.seen);
    fields["allowed"] = ranges_json(&finding.allowed);
    fields
}

fn source_json(source: Option<&Provenance>) -> Value {
    json!({
        "object": source.map(|source| &source.object),
        "instance": source.and_then(|source| source.instance).map_or(-1, i64::from),
        "triangle": source.map(|source| source.triangle),
        "draw_call": source.map(|source| source.draw_call),
    })
}

fn ranges_json(ranges: &[ColorRange]) -> Value {
    ranges.iter().map(|range| json!({"min": range.min, "max": range.max})).collect()
}
