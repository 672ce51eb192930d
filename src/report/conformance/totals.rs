//! How much a run checked, and whether that is enough to call it a pass.

use std::{collections::BTreeMap, fmt::Display, ops::AddAssign};

use crate::{
    format::export::Feature,
    report::review::{counted, grouped},
};

/// How much was checked, so that a pass says what it is worth.
#[derive(Clone, Debug, Default)]
pub(crate) struct Totals {
    /// Frames that passed or failed.
    pub frames: u64,
    /// Frames that need something that the hello ruled out.
    pub declared_skips: u64,
    /// Frames that the backend declined, or that the oracle cannot judge at all.
    pub undeclared_skips: u64,
    /// Frames that the oracle could not decide.
    pub inconclusive: u64,
    /// Frames for which the backend gave an error, or broke down.
    pub unanswered: u64,
    /// For each feature, the frames that were drawn without it.
    pub spared: BTreeMap<Feature, u64>,
    /// For each value of an undeclared trait, the frames that were judged with it.
    pub assumed: BTreeMap<String, u64>,
    pub drawn_pixels: u64,
    /// Drawn pixels that were not weakly checked, in frames that the oracle decided.
    pub sharp_pixels: u64,
    pub illegal_pixels: u64,
    pub legal_differences: u64,
    pub weakly_checked: u64,
    pub unchecked_pixels: u64,
    pub draw_calls: u64,
    pub picks: u64,
}

impl AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        self.frames += other.frames;
        self.declared_skips += other.declared_skips;
        self.undeclared_skips += other.undeclared_skips;
        self.inconclusive += other.inconclusive;
        self.unanswered += other.unanswered;
        add_counts(&mut self.spared, other.spared);
        add_counts(&mut self.assumed, other.assumed);
        self.unchecked_pixels += other.unchecked_pixels;
        self.drawn_pixels += other.drawn_pixels;
        self.sharp_pixels += other.sharp_pixels;
        self.illegal_pixels += other.illegal_pixels;
        self.legal_differences += other.legal_differences;
        self.weakly_checked += other.weakly_checked;
        self.draw_calls += other.draw_calls;
        self.picks += other.picks;
    }
}

impl Totals {
    /// Labels and values, for a review.
    pub(super) fn facts(&self) -> Vec<(&'static str, String)> {
        let checked =
            [(self.frames, "frame"), (self.draw_calls, "draw call"), (self.picks, "pick")];
        let mut facts = vec![("Checked", checked.map(|(n, noun)| counted(n, noun)).join(", "))];
        let skips = [
            (self.declared_skips, "as the hello declared"),
            (self.undeclared_skips, "for other reasons"),
            (self.inconclusive, "as inconclusive"),
        ];
        let skipped: u64 = skips.iter().map(|(count, _)| count).sum();
        if skipped > 0 {
            let kinds = skips.iter().filter(|(count, _)| *count > 0);
            let kinds: Vec<_> = kinds.map(|(n, why)| format!("{} {why}", grouped(n))).collect();
            facts.push(("Skipped", format!("{}: {}", counted(skipped, "frame"), kinds.join(", "))));
        }
        facts.extend(by_frames(&self.spared).map(|list| ("Drawn without", list)));
        facts.extend(by_frames(&self.assumed).map(|list| ("Assumed", list)));
        let mut pixels = format!(
            "{} drawn, {} illegal, {} legally different, {} weakly checked",
            grouped(self.drawn_pixels),
            grouped(self.illegal_pixels),
            grouped(self.legal_differences),
            grouped(self.weakly_checked),
        );
        if self.unchecked_pixels > 0 {
            pixels += &format!(", {} unchecked", grouped(self.unchecked_pixels));
        }
        facts.push(("Pixels", pixels));
        facts
    }

    /// Why a run in which no scene failed still proves too little.
    pub(super) fn why_no_pass(&self) -> Vec<String> {
        let unforeseen = self.undeclared_skips + self.inconclusive;
        let all = self.frames + self.declared_skips + unforeseen + self.unanswered;
        let blind = match self.frames {
            0 => "nothing was checked: no frame was judged",
            _ => "nothing was checked: no drawn pixel was sharply checked",
        };
        let skipping = format!(
            "too little was checked: {} of {} were skipped for reasons that the hello did not declare",
            grouped(unforeseen),
            counted(all, "frame"),
        );
        let reasons =
            [(self.sharp_pixels == 0, blind.to_owned()), (2 * unforeseen > all, skipping)];
        reasons.into_iter().filter_map(|(holds, why)| holds.then_some(why)).collect()
    }
}

fn add_counts<K: Ord>(counts: &mut BTreeMap<K, u64>, more: BTreeMap<K, u64>) {
    for (key, count) in more {
        *counts.entry(key).or_default() += count;
    }
}

fn by_frames(counts: &BTreeMap<impl Display, u64>) -> Option<String> {
    let each = counts.iter().map(|(what, count)| format!("{what} ({})", counted(count, "frame")));
    (!counts.is_empty()).then(|| each.collect::<Vec<_>>().join(", "))
}
