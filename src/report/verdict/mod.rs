//! The oracle's verdict, for people and as JSON.

mod pixel;

pub(crate) use pixel::PixelStory;
use serde_json::{Value, json};

use super::review::{Exhibit, Mark, counted, grouped, printable};
use crate::{
    check::oracle::{
        ColorRange, Decision, Finding, MipChain, PixelStatus, Profile, SamplePositions, Verdict,
        allowed_at, hex,
    },
    draw::{DrawList, Image, Provenance},
    raster::Renderer,
};

/// The findings that are spelled out as text. JSON has them all.
const FINDINGS_SHOWN: usize = 10;

/// The illegal pixels whose allowed colours a report holds.
const READOUTS: usize = 100_000;

/// One line of counts.
pub(crate) fn summary(verdict: &Verdict) -> String {
    let differences = counted(verdict.legal_differences, "legal difference");
    let mut weak = format!("{} weakly checked", grouped(verdict.weakly_checked));
    if verdict.unchecked_pixels > 0 {
        weak += &format!(", {} unchecked", grouped(verdict.unchecked_pixels));
    }
    match verdict.decision {
        Decision::Inconclusive => format!(
            "too little could be checked: {weak} of {}",
            counted(verdict.drawn_pixels, "drawn pixel")
        ),
        _ => format!("{}, {differences}, {weak}", counted(verdict.illegal_pixels, "illegal pixel")),
    }
}

/// Lines that say what would explain a failure, and where it is.
pub(crate) fn details(verdict: &Verdict) -> Vec<String> {
    let mut lines = Vec::new();
    if !verdict.hints.is_empty() {
        let hints: Vec<_> = verdict.hints.iter().map(ToString::to_string).collect();
        lines.push(format!("every illegal pixel is explained if {}", hints.join(" and ")));
    }
    let mut unlisted = verdict.illegal_pixels;
    for finding in verdict.findings.iter().take(FINDINGS_SHOWN) {
        let source = finding.source.as_ref().map_or("the background".to_owned(), describe);
        let ([x, y], seen) = (finding.pixel, hex(finding.seen));
        lines.push(format!("{} on {source}", counted(finding.pixels, "pixel")));
        lines.push(format!("  ({x}, {y}) is {seen}; allowed: {}", ranges_text(&finding.allowed)));
        unlisted -= finding.pixels;
    }
    if unlisted > 0 {
        lines.push(format!("and {} elsewhere", counted(unlisted, "pixel")));
    }
    lines.extend(assumptions(verdict));
    lines
}

/// The undeclared traits that were taken to differ from refrast's own.
fn assumptions(verdict: &Verdict) -> Option<String> {
    let assumed = &verdict.assumed;
    let bits = |bits: Option<u8>, usual: u8, what: &str| {
        bits.filter(|&bits| bits < usual).map(|bits| format!("{bits} {what} bits"))
    };
    let traits = [
        bits(assumed.subpixel_bits, 8, "sub-pixel"),
        bits(assumed.subtexel_bits, 8, "sub-texel"),
        bits(assumed.depth_bits, 24, "depth"),
        (assumed.sample_positions.filter(|&positions| positions != SamplePositions::Standard))
            .map(|positions| format!("{positions} sample positions")),
        (assumed.mip_chain.filter(|&chain| chain != MipChain::Exported))
            .map(|chain| format!("{chain} mipmaps")),
    ];
    let traits: Vec<_> = traits.into_iter().flatten().collect();
    let lead = if verdict.decision == Decision::Fail { "it fails even with" } else { "assumed" };
    (!traits.is_empty()).then(|| format!("{lead} {}", traits.join(", ")))
}

/// A triangle's origin in words.
pub(crate) fn describe(source: &Provenance) -> String {
    let instance = source.instance.map_or(String::new(), |index| format!(", instance {index}"));
    let (object, triangle, call) = (printable(&source.object), source.triangle, source.draw_call);
    format!("\"{object}\"{instance}, triangle {triangle}, draw call {call}")
}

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
        false => {
            allowed_at(list, &profile.with_device(&verdict.assumed), &illegal).unwrap_or_default()
        }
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

fn ranges_text(ranges: &[ColorRange]) -> String {
    ranges.iter().map(ToString::to_string).collect::<Vec<_>>().join(", or ")
}
