//! Automatic batching for a whole scene.

use std::collections::BTreeSet;

use crate::format::scene_file::spec::step::{Action, Step};
use crate::scene::AutoBatch;

/// The mode of models that give none.
pub struct Automatic<'a> {
    mode: AutoBatch,
    /// Steps batch these, which they could not do once they were merged automatically.
    by_hand: BTreeSet<&'a str>,
    /// What comes before the `*` of those names that have one.
    starts: Vec<&'a str>,
}

impl<'a> Automatic<'a> {
    pub fn new(mode: AutoBatch, steps: &'a [Step]) -> Self {
        let named = steps.iter().filter_map(|step| match &step.action {
            Some(Action::Merge(merge)) => Some((&merge.into, &merge.models)),
            Some(Action::BatchAdd(add)) => Some((&add.owner, &add.models)),
            _ => None,
        });
        let names = named.flat_map(|(receiver, models)| models.iter().chain([receiver]));
        let by_hand: BTreeSet<&str> = names.map(|name| name.as_str()).collect();
        let starts = by_hand.iter().filter_map(|name| name.strip_suffix('*')).collect();
        Self { mode, by_hand, starts }
    }

    /// The mode of a model, given one by the scene file or coming with its `own`.
    pub fn mode(&self, given: Option<AutoBatch>, own: AutoBatch) -> AutoBatch {
        given.unwrap_or(if own == AutoBatch::Off { self.mode } else { own })
    }

    /// The same, but off if a step batches a model of this name.
    pub fn mode_of(&self, name: &str, given: Option<AutoBatch>, own: AutoBatch) -> AutoBatch {
        let stems = name.match_indices('#').map(|(at, _)| &name[..at]);
        let by_hand = || {
            stems.chain([name]).any(|name| self.by_hand.contains(name))
                || self.starts.iter().any(|start| name.starts_with(start))
        };
        let mode = self.mode(given, own);
        if mode != AutoBatch::Off && by_hand() { AutoBatch::Off } else { mode }
    }
}
