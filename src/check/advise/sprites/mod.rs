//! Advisors for sprites.
//!
//! Reordering has three stages. `survey` finds which nodes overlap in any frame, `scopes` has
//! `schedule` sort them into as few layers as that allows, and `layers` writes the layers into the
//! scene file.

mod coverage;
mod graph;
mod keys;
mod layers;
mod outline;
mod pack;
mod replay;
mod schedule;
mod scopes;
mod sheet;
mod state;
mod survey;
mod uniforms;

use std::collections::BTreeMap;

pub(super) use self::keys::{drop_global_order, ungroup};
pub(super) use self::pack::pack;
use self::survey::{Overlaps, Survey};
pub(super) use self::uniforms::{share_uniforms, tint_to_color};
use super::{Action, Draft, Kind, Subject};
use crate::draw::Name;

pub(super) fn reorder(subject: &Subject) -> Option<(Draft, Action)> {
    let advice = "Raise `z` to draw these sprites in layers: none overlaps what it passes.";
    in_layers(subject, Overlaps::Keep, advice)
}

pub(super) fn reorder_across_overlaps(subject: &Subject) -> Option<(Draft, Action)> {
    let advice = "Raise `z` to draw these sprites in layers, although some overlap what they pass.";
    in_layers(subject, Overlaps::Ignore, advice)
}

fn in_layers(subject: &Subject, overlaps: Overlaps, advice: &str) -> Option<(Draft, Action)> {
    let survey = Survey::of(subject, overlaps)?;
    let layers = survey.layers();
    let mut raised = BTreeMap::<u32, Vec<Name>>::new();
    for (node, layers) in survey.nodes.iter().zip(&layers).filter(|(node, _)| node.draws) {
        if let Some(layer) = layers.outer.filter(|&layer| layer > 0) {
            raised.entry(layer).or_default().push(node.name.clone());
        }
    }
    let groups = raised.into_iter().map(|(layer, names)| (format!("layer {layer}"), names));
    let mut action = Action::new(Kind::Reorder, advice, groups)?;
    let mut draft = subject.draft.clone();
    if layers::write(&mut draft, &survey, &layers)? {
        action.advice += " A child in another layer than its parent hangs from an empty node there, \
                          which follows the parent.";
    }
    Some((draft, action))
}
