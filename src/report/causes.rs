//! A failure's causes, for people.

use super::review::Outcome;
use crate::check::cause::Cause;

impl Outcome {
    /// Puts the first cause at the head, and the others before the details. `place` goes before each.
    pub fn blame(&mut self, place: &str, causes: &[Cause]) {
        let Some((first, others)) = causes.split_first() else { return };
        self.cause = Some(format!("{place}likely cause: {first}"));
        let others = others.iter().map(|cause| {
            let joint = if cause.is_alternative { "or" } else { "and" };
            format!("{place}  {joint} {cause}")
        });
        self.details.splice(..0, others);
    }
}
