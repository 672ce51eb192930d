//! Automatic batching for a whole scene.

use std::collections::BTreeSet;

use crate::format::scene_file::spec::step::{Action, Step};
use crate::scene::AutoBatch;

/// The mode of models that give none.
pub struct Automatic<'a> {
    mode: AutoBatch,
    /// Steps batch these, which they could not do once they were merged automatically.
    by_hand: BTreeSet<&'a str>,
}

impl<'a> Automatic<'a> {
    pub fn new(mode: AutoBatch, steps: &'a [Step]) -> Self {
        let named = steps.iter().filter_map(|step| match &step.action {
            Some(Action::Merge(merge)) => Some((&merge.into, &merge.models)),
            Some(Action::BatchAdd(add)) => Some((&add.owner, &add.models)),
            _ => None,
        });
        let names = named.flat_map(|(receiver, models)| models.iter().chain([receiver]));
        Self { mode, by_hand: names.map(|name| name.as_str()).collect() }
    }

    pub fn mode_of(&self, name: &str) -> AutoBatch {
        let stems = name.match_indices('#').map(|(at, _)| &name[..at]);
        match stems.chain([name]).any(|name| self.by_hand.contains(name)) {
            true => AutoBatch::Off,
            false => self.mode,
        }
    }
}
