//! Gathers a scene's frames into one outcome.

use super::{Totals, words};
use crate::{
    check::{
        backend::{Judged, Symptom, Trial, calls},
        cause::{self, Cause},
        oracle::Decision,
    },
    report::{
        review::{Exhibit, Outcome, Standing, counted, grouped},
        verdict,
    },
};

/// A scene's line names this many frames, and counts the rest.
const FRAMES_NAMED: usize = 5;

/// What has been found in a scene so far. It keeps words and compressed pictures, not frames.
#[derive(Default)]
pub(crate) struct Account {
    frames: usize,
    wants_exhibits: bool,
    failures: Vec<String>,
    /// Frames that were not judged, or that the oracle could not decide.
    skips: Vec<String>,
    /// Remarks on frames that passed, such as draw calls that could be fewer.
    remarks: Vec<String>,
    details: Vec<String>,
    exhibits: Vec<Exhibit>,
    first_symptom: Option<Symptom>,
    /// Where the first frame with illegal pixels is, and why it has them.
    blame: Option<(String, Vec<Cause>)>,
    has_passed_a_frame: bool,
    /// Whether the backend crashed, hung or talked nonsense.
    pub broke_down: bool,
    pub totals: Totals,
}

impl Account {
    pub fn new(frames: usize, wants_exhibits: bool) -> Self {
        Self { frames, wants_exhibits, ..Self::default() }
    }

    pub fn add(&mut self, frame: &str, trial: &Trial, symptoms: &[Symptom]) {
        let place = if self.frames > 1 { format!("frame {frame:?}: ") } else { String::new() };
        self.first_symptom = self.first_symptom.or(symptoms.first().copied());
        match trial {
            Trial::Skipped(skip) => {
                self.totals.declared_skips += u64::from(skip.is_declared);
                self.totals.undeclared_skips += u64::from(!skip.is_declared);
                self.skips.push(format!("{place}{}", skip.reason));
            }
            Trial::Broke(error) => {
                self.totals.unanswered += 1;
                self.broke_down = symptoms != [Symptom::Error];
                self.failures.push(format!("{place}{}", error.cause));
                self.details.extend(error.stderr.iter().map(|line| format!("| {line}")));
            }
            Trial::Judged(judged) => self.add_judged(frame, &place, judged, symptoms),
        }
    }

    fn add_judged(&mut self, frame: &str, place: &str, judged: &Judged, symptoms: &[Symptom]) {
        let Judged { verdict, .. } = judged;
        let is_undecided = verdict.decision == Decision::Inconclusive && symptoms.is_empty();
        let sharp_pixels = match verdict.decision {
            Decision::Inconclusive => 0,
            _ => verdict.sharply_checked + verdict.illegal_pixels,
        };
        self.totals += Totals {
            frames: u64::from(!is_undecided),
            inconclusive: u64::from(is_undecided),
            spared: judged.without.iter().map(|&feature| (feature, 1)).collect(),
            // A failing frame was tried on every device, so it shows nothing of this one.
            assumed: (words::traits(&verdict.assumed).filter(|_| verdict.passed()))
                .map(|value| (value, 1))
                .collect(),
            unchecked_pixels: verdict.unchecked_pixels,
            sharp_pixels,
            drawn_pixels: verdict.drawn_pixels,
            illegal_pixels: verdict.illegal_pixels,
            legal_differences: verdict.legal_differences,
            weakly_checked: verdict.weakly_checked,
            draw_calls: judged.calls.as_ref().map_or(0, |(_, calls)| calls.len() as u64),
            picks: judged.checked_picks as u64,
            ..Totals::default()
        };
        if verdict.decision == Decision::Fail && self.blame.is_none() {
            let causes = cause::explain(&judged.list, &judged.image, &judged.profile, verdict);
            self.blame = Some((place.to_owned(), causes));
        }
        let (summary, details) = (words::summary(judged, symptoms), words::details(judged));
        if !symptoms.is_empty() {
            self.failures.push(format!("{place}{summary}"));
            self.details.extend(details.iter().map(|line| format!("{place}{line}")));
        } else if is_undecided {
            self.skips.push(format!("{place}{summary}"));
        } else {
            self.has_passed_a_frame = true;
            self.remarks.extend((!summary.is_empty()).then(|| format!("{place}{summary}")));
        }
        if self.wants_exhibits && !summary.is_empty() {
            let mut exhibit =
                verdict::exhibit(frame, &judged.list, &judged.image, &judged.profile, verdict);
            if let Some((_, theirs)) = &judged.calls {
                let ours = calls::planned(&judged.list);
                exhibit = exhibit.calls(calls::listing(&ours), calls::listing(theirs));
            }
            self.exhibits.push(exhibit);
        }
    }

    /// `is_known` says that the scene is listed as a known failure.
    pub fn into_outcome(self, name: &str, is_known: bool) -> Outcome {
        let (standing, mut lines) = match (self.failures.is_empty(), self.has_passed_a_frame) {
            (false, _) if is_known => (Standing::KnownFailure, self.failures),
            (false, _) => (Standing::Failed, self.failures),
            (true, true) if is_known => {
                (Standing::Failed, vec!["it now passes; take it off the known failures".to_owned()])
            }
            (true, true) => (Standing::Passed, self.remarks),
            (true, false) => (Standing::Skipped, Vec::new()),
        };
        let mut details = self.details;
        let mut shortened = |lines: &mut Vec<String>| {
            let rest = lines.split_off(lines.len().min(FRAMES_NAMED));
            lines.extend((!rest.is_empty()).then(|| format!("and {} more", grouped(rest.len()))));
            details.extend(rest);
            lines.join("; ")
        };
        let (skipped, mut skips) = (grouped(self.skips.len()), self.skips);
        let mut summary = vec![shortened(&mut lines)];
        summary.push(match (shortened(&mut skips), self.frames) {
            (why, frames @ 2..) if !why.is_empty() => {
                format!("{skipped} of {} skipped: {why}", counted(frames, "frame"))
            }
            (why, _) => why,
        });
        summary.retain(|part| !part.is_empty());
        let mut outcome = Outcome {
            kind: self.first_symptom.map_or("", words::symptom),
            details,
            exhibits: self.exhibits,
            ..Outcome::new(name, standing, summary.join("; "))
        };
        self.blame.iter().for_each(|(place, causes)| outcome.blame(place, causes));
        outcome
    }
}
