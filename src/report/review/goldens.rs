//! The golden gate's findings, as outcomes.

use super::{
    exhibit::{Exhibit, Mark},
    outcome::{Outcome, Standing},
    terminal::counted,
};
use crate::check::golden::{Checked, Fault, FrameEvidence, Mismatch};

/// More of one scene's frames than anyone reviews. All of them are among the failures' files.
const MOST_FRAMES: usize = 24;

/// Gathers a scene's frames as the gate draws them.
#[derive(Default)]
pub(crate) struct GoldenExhibits {
    changed: Vec<Exhibit>,
    left_out: usize,
}

impl GoldenExhibits {
    /// Keeps a frame whose picture or draw calls have changed.
    pub fn add(&mut self, shown: &FrameEvidence) {
        if shown.fault.is_none() && shown.calls_agree {
            return;
        }
        if self.changed.len() == MOST_FRAMES {
            self.left_out += 1;
            return;
        }
        let FrameEvidence { list, frame, expected, actual, .. } = *shown;
        let mut exhibit =
            Exhibit::new(shown.name).objects_in("actual", list, |x, y| frame.id(x, y));
        exhibit = match (shown.fault, expected) {
            (None, _) => exhibit.pictures(None, Some(actual)).note("The pixels are unchanged."),
            (Some(_), None) => {
                exhibit.pictures(None, Some(actual)).note("There is no golden to compare with.")
            }
            (Some(_), Some(was)) => exhibit.pictures(expected, Some(actual)).mark(
                Mark::Changed,
                actual.size(),
                |x, y| was.get(x, y) != actual.get(x, y),
            ),
        };
        self.changed.push(exhibit);
    }

    pub fn outcome(self, name: &str, checked: &Checked) -> Outcome {
        let standing =
            if checked.mismatches.is_empty() { Standing::Passed } else { Standing::Failed };
        let mut outcome = Outcome::new(name, standing, summary(checked));
        outcome.kind = kind(checked);
        outcome.warnings = checked.warnings.iter().map(ToString::to_string).collect();
        outcome.details = checked.mismatches.iter().map(Mismatch::to_string).collect();
        outcome.exhibits = self.changed;
        if self.left_out > 0 {
            let more = counted(self.left_out, "more changed frame");
            outcome.exhibits.push(Exhibit::default().note(format!("This page leaves out {more}.")));
        }
        for mismatch in &checked.mismatches {
            if let Fault::Calls(calls) = &mismatch.fault {
                // Where the draw calls are all that changed, they come before the pictures.
                let place = if checked.mismatches.len() == 1 { 0 } else { outcome.exhibits.len() };
                outcome
                    .exhibits
                    .insert(place, Exhibit::default().calls(&calls.expected, &calls.actual));
            }
        }
        outcome
    }
}

fn kind(checked: &Checked) -> &'static str {
    let has_calls = checked.mismatches.iter().any(|one| matches!(one.fault, Fault::Calls(_)));
    match checked.mismatches.first().map(|first| &first.fault) {
        None => "",
        Some(Fault::Missing) => "missing goldens",
        Some(Fault::Unreadable(_) | Fault::LfsPointer(_)) => "unreadable goldens",
        Some(Fault::Size { .. }) => "size",
        Some(Fault::Calls(_)) => "draw calls",
        Some(Fault::Pixels(_)) if has_calls => "pixels and draw calls",
        Some(Fault::Pixels(_)) if checked.predates_the_rules() => "pixels, under older rules",
        Some(Fault::Pixels(_)) => "pixels",
    }
}

/// The first fault in a picture and any in the draw calls, and a count of the rest.
fn summary(checked: &Checked) -> String {
    let faults = || checked.mismatches.iter().map(|mismatch| &mismatch.fault);
    if faults().count() > 0 && faults().all(|fault| matches!(fault, Fault::Missing)) {
        return format!("{} missing", counted(faults().count(), "golden"));
    }
    let (calls, others): (Vec<_>, Vec<_>) = faults().partition(|f| matches!(f, Fault::Calls(_)));
    let mut parts: Vec<_> = others.iter().take(1).chain(&calls).map(ToString::to_string).collect();
    if others.len() > 1 {
        parts.push(counted(others.len() - 1, "more golden") + " wrong");
    }
    parts.join("; ")
}
