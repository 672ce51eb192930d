//! A verdict in words.

use std::fmt;

use super::{ColorRange, Decision, MipChain, SamplePositions, Verdict, hex};
use crate::{
    check::words::{counted, grouped, printable},
    draw::Provenance,
};

/// The findings that are spelled out.
const FINDINGS_SHOWN: usize = 10;

/// As `refrast verify` prints it.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.decision, summary(self))?;
        details(self).iter().try_for_each(|line| write!(f, "\n  {line}"))
    }
}

/// The same, so that a failed assertion says what is wrong and does not list every pixel.
impl fmt::Debug for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Verdict({self})")
    }
}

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

pub(crate) fn ranges_text(ranges: &[ColorRange]) -> String {
    ranges.iter().map(ToString::to_string).collect::<Vec<_>>().join(", or ")
}
