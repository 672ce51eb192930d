//! Checks a backend's own draw calls against the plan's, exactly.
//!
//! The plan already joins all that the rules allow. So a backend may cut the planned calls
//! anywhere, and may do nothing else: its calls, laid end to end, must use up each planned call in
//! turn.

use std::collections::{BTreeSet, VecDeque};

use super::protocol::ReportedCall;
use crate::{
    draw::{DepthTest, DrawCall, DrawList, Name, Reason, State},
    format::export::stretches,
};

/// How a backend's draw calls compare with the plan's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum CallCheck {
    Same,
    /// The right triangles in the right order, in more calls than are needed.
    MoreCalls {
        planned: usize,
        found: usize,
        first_cut: String,
    },
    Wrong {
        fault: CallFault,
        detail: String,
    },
}

/// The ways in which draw calls are wrong. `shrink` keeps to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CallFault {
    /// The calls hold more or fewer triangles or vertices than they should.
    Count,
    /// The triangles are all there, but not in their order or not in their calls.
    Arrangement,
}

/// What is left of a planned call: its objects in order, each with some triangles.
type Remainder = VecDeque<(Name, u64)>;

pub(crate) fn check(list: &DrawList, reported: &[ReportedCall]) -> CallCheck {
    let drawn = list.runs().iter().map(|run| (run.item, run.triangles.clone()));
    let in_drawing_order = compare(list, by_call(list, drawn), reported);
    if matches!(in_drawing_order, CallCheck::Wrong { .. }) && is_sorted_across_items(list) {
        let submitted = (0..).zip(list.items()).map(|(n, item)| (n, item.triangles.clone()));
        if let valid @ CallCheck::MoreCalls { .. } =
            compare(list, by_call(list, submitted), reported)
        {
            return valid;
        }
    }
    in_drawing_order
}

/// A painter's sort comes after submission, so calls may be cut in the order of their items.
fn is_sorted_across_items(list: &DrawList) -> bool {
    !list.runs().is_sorted_by_key(|run| run.item)
}

fn by_call(
    list: &DrawList,
    order: impl Iterator<Item = (u32, std::ops::Range<u32>)>,
) -> Vec<Remainder> {
    let mut calls = vec![Remainder::new(); list.calls().len()];
    for (item, triangles) in order {
        let item = &list.items()[item as usize];
        for stretch in stretches(list.geometry(item), triangles) {
            let source = list.provenance(item.id(stretch.start));
            calls[item.call as usize].extend(source.map(|s| (s.object, stretch.len() as u64)));
        }
    }
    calls
}

fn compare(list: &DrawList, planned: Vec<Remainder>, reported: &[ReportedCall]) -> CallCheck {
    let total: u64 = planned.iter().flatten().map(|(_, triangles)| triangles).sum();
    let found = reported.iter().map(|call| u64::from(call.triangles)).sum::<u64>();
    let fault = if found == total { CallFault::Arrangement } else { CallFault::Count };
    let wrong = |detail| CallCheck::Wrong { fault, detail };

    // A call without triangles draws nothing, so it is neither needed nor wrong.
    let mut theirs = reported.iter().enumerate().filter(|(_, call)| call.triangles > 0);
    let needed = planned.iter().filter(|call| !call.is_empty()).count();
    let mut first_cut = None;
    for (index, mut remainder) in planned.into_iter().enumerate() {
        let mut is_cut = false;
        while let Some((next, _)) = remainder.front().cloned() {
            let Some((number, call)) = theirs.next() else {
                return wrong(format!("the calls end before {next:?} is wholly drawn"));
            };
            if let Err(detail) = take(&mut remainder, call, list, index) {
                return wrong(format!("call {number} {detail}"));
            }
            let plan = &list.calls()[index];
            if is_cut
                && list.states()[plan.state as usize].depth.test == DepthTest::LessThanEarlierCalls
            {
                let why = "which changes the picture, as depth is tested only between calls";
                return wrong(format!("call {number} starts anew at {next:?}, {why}"));
            } else if is_cut {
                first_cut.get_or_insert_with(|| format!("call {number} starts anew at {next:?}"));
            } else if let Some(vertices) = call.vertices.filter(|&n| n != plan.vertices)
                && remainder.is_empty()
            {
                let detail =
                    format!("call {number} has {vertices} vertices, not {}", plan.vertices);
                return CallCheck::Wrong { fault: CallFault::Count, detail };
            }
            is_cut = true;
        }
    }
    if let Some((number, call)) = theirs.next() {
        return wrong(format!("call {number} draws {} after all is drawn", names(&call.objects)));
    }
    if first_cut.is_none() && reported.len() <= list.calls().len() {
        return CallCheck::Same;
    }
    let first_cut = first_cut.unwrap_or_else(|| "some are empty".to_owned());
    CallCheck::MoreCalls { planned: needed, found: reported.len(), first_cut }
}

/// Takes one reported call off the front of planned call `index`, or says what is amiss.
fn take(
    remainder: &mut Remainder,
    call: &ReportedCall,
    list: &DrawList,
    index: usize,
) -> Result<(), String> {
    let (mut due, mut seen) = (Vec::new(), BTreeSet::new());
    let mut wanted = u64::from(call.triangles);
    while let Some((object, triangles)) = remainder.front_mut().filter(|_| wanted > 0) {
        if seen.insert(object.clone()) {
            due.push(object.clone());
        }
        let taken = wanted.min(*triangles);
        (wanted, *triangles) = (wanted - taken, *triangles - taken);
        if *triangles == 0 {
            remainder.pop_front();
        }
    }
    let mut seen = BTreeSet::new();
    let theirs: Vec<_> = call.objects.iter().filter(|name| seen.insert(*name)).collect();
    let agreed = theirs.iter().zip(&due).take_while(|(a, b)| a == &b).count();
    let held = u64::from(call.triangles) - wanted;
    match (theirs.get(agreed), due.get(agreed)) {
        (Some(found), Some(next)) => Err(format!("draws {found:?} where {next:?} is due")),
        (None, Some(next)) => Err(format!("has triangles of {next:?} but does not name it")),
        (Some(found), None) if wanted == 0 => {
            Err(format!("names {found:?}, but its {held} triangles are used up before that"))
        }
        (Some(found), None) => Err(match list.calls().get(index + 1) {
            Some(next) => format!("goes on to {found:?} where a new call is due: {}", next.reason),
            None => format!("goes on to {found:?} after all is drawn"),
        }),
        (None, None) if wanted > 0 => {
            Err(format!("has {} triangles of {}, not {held}", call.triangles, names(&due)))
        }
        (None, None) => Ok(()),
    }
}

/// The first few names, quoted.
fn names(objects: &[Name]) -> String {
    const SHOWN: usize = 8;
    let shown: Vec<_> = objects.iter().take(SHOWN).map(|name| format!("{name:?}")).collect();
    match objects.len() {
        0 => "nothing".to_owned(),
        count @ ..=SHOWN => shown[..count].join(", "),
        count => format!("{} and {} more", shown.join(", "), count - SHOWN),
    }
}

/// What a batcher starts from: the same items in the same order, each in a call of its own.
pub(super) fn unjoined(list: &DrawList) -> DrawList {
    let mut unjoined = list.clone();
    unjoined.calls.clear();
    for (index, item) in (0..).zip(&mut unjoined.items) {
        let call = &list.calls()[item.call as usize];
        let opens = index == call.items.start;
        unjoined.calls.push(DrawCall {
            state: call.state,
            items: index..index + 1,
            reason: if opens { call.reason.clone() } else { Reason::BatchingOff },
            triangles: item.triangles.len() as u32,
            vertices: item.vertices.len() as u32,
            instanced: false,
            clear_stencil: if opens { call.clear_stencil } else { 0 },
            rank: call.rank,
        });
        item.call = index;
    }
    unjoined
}

/// Gives each call of an [`unjoined`] list a state with its item's texture.
pub(super) fn textures_into_states(list: &mut DrawList) {
    for (item, call) in list.items.iter_mut().zip(&mut list.calls) {
        if let texture @ Some(_) = item.texture.take() {
            list.states.push(State { texture, ..list.states[call.state as usize].clone() });
            call.state = list.states.len() as u32 - 1;
        }
    }
}

/// The plan's calls, as a backend would report them.
pub(crate) fn planned(list: &DrawList) -> Vec<ReportedCall> {
    let calls = list.calls().iter().zip(list.objects_by_call());
    calls
        .map(|(call, objects)| ReportedCall {
            objects,
            triangles: call.triangles,
            ..Default::default()
        })
        .collect()
}

/// One line for each call, without its number, so that a difference shows only what changed.
pub(crate) fn listing(calls: &[ReportedCall]) -> String {
    let line =
        |call: &ReportedCall| format!("{} triangles: {}\n", call.triangles, names(&call.objects));
    calls.iter().map(line).collect()
}
