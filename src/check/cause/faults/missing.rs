//! Things that were not drawn.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use super::Suspects;
use crate::{
    check::{
        cause::{
            Cause,
            edit::{self, Scope},
            evidence::{Evidence, Standing},
            hypothesis::{Hypothesis, placed},
        },
        oracle::PixelStatus,
    },
    draw::{Name, Topology, TriangleId},
};

const OBJECT: &str = "object_missing";
const TRIANGLES: &str = "triangles_missing";

pub(super) fn objects(
    evidence: &Evidence<'_>,
    now: &Standing,
    suspects: &Suspects<'_>,
) -> Vec<Hypothesis> {
    let list = suspects.list;
    let mut owners = suspects.cover.suspects(5, |hit| {
        let (object, instance) = edit::owner(list, hit.item, hit.triangle);
        (object.clone(), instance, list.items()[hit.item as usize].call)
    });
    if let Some((object, Some(_), call)) = owners.first() {
        owners.push((object.clone(), None, *call));
    }
    let alone = |(object, instance, call): (Name, Option<u32>, u32)| {
        let cause = Cause::new(OBJECT, format!("{} is missing", placed(&object, instance)));
        let cause = Cause { object: Some(object.clone()), draw_call: Some(call), ..cause };
        without(cause, move |own, placement| {
            *own == object && instance.is_none_or(|_| placement == instance)
        })
    };
    let mut all: Vec<_> = owners.into_iter().map(alone).collect();
    let thin = Cause::new("lines_missing", "lines and points are not drawn");
    all.push(Hypothesis::new(thin, |drawing| {
        edit::repeat(&mut drawing.list, |list, item, _| {
            (list.state(&list.items()[item as usize]).topology == Topology::Triangles).into()
        })
    }));
    for scope in suspects.calls.iter().chain(&suspects.items).chain([&Scope::All]) {
        let words = if *scope == Scope::All { "is empty" } else { "is missing" };
        all.push(Hypothesis::within(list, scope, (OBJECT, words), edit::leave_out));
    }
    let spoilt =
        mostly_illegal(evidence, now, |id| list.provenance(id).map(|source| source.object));
    if let [first, _, ..] = &spoilt[..] {
        let message = format!("{first:?} and {} more are missing", spoilt.len() - 1);
        let cause = Cause { object: Some(first.clone()), ..Cause::new(OBJECT, message) };
        let spoilt = BTreeSet::from_iter(spoilt);
        all.push(without(cause, move |object, _| spoilt.contains(object)));
    }
    all
}

pub(super) fn triangles(
    evidence: &Evidence<'_>,
    now: &Standing,
    suspects: &Suspects<'_>,
) -> Vec<Hypothesis> {
    let list = suspects.list;
    let single = suspects
        .cover
        .suspects(3, |hit| Scope::Triangles(hit.item, [hit.triangle, hit.triangle + 1]));
    let missing =
        |scope| Hypothesis::within(list, scope, (TRIANGLES, "is missing"), edit::leave_out);
    let mut all: Vec<_> = suspects.quads.iter().chain(&single).map(missing).collect();
    // A buffer that is too short loses all from some triangle on.
    let first = mostly_illegal(evidence, now, Some).into_iter().min();
    if let Some((id, source)) = first.and_then(|id| Some((id, list.provenance(id)?))) {
        let (object, call) = (placed(&source.object, source.instance), source.draw_call);
        let message =
            format!("draw call {call} ends early, by triangle {} of {object}", source.triangle);
        let cause = Cause::new(TRIANGLES, message);
        let cause = Cause { object: Some(source.object), draw_call: Some(call), ..cause };
        all.push(Hypothesis::new(cause, move |drawing| {
            edit::repeat(&mut drawing.list, |list, item, triangle| {
                let item = &list.items()[item as usize];
                (item.call != call || item.id(triangle) < id).into()
            })
        }));
    }
    all
}

fn without(
    cause: Cause,
    is_missing: impl Fn(&Name, Option<u32>) -> bool + Send + Sync + 'static,
) -> Hypothesis {
    Hypothesis::new(cause, move |drawing| {
        edit::repeat(&mut drawing.list, |list, item, triangle| {
            let (object, instance) = edit::owner(list, item, triangle);
            (!is_missing(object, instance)).into()
        })
    })
}

/// The groups of triangles most of whose pixels are illegal, the largest first.
fn mostly_illegal<K: Ord>(
    evidence: &Evidence<'_>,
    now: &Standing,
    group: impl Fn(TriangleId) -> Option<K>,
) -> Vec<K> {
    let mut triangles = BTreeMap::<_, [usize; 2]>::new();
    for ([x, y], id) in evidence.pixels().zip(&now.shown).filter_map(|(at, id)| Some((at, (*id)?)))
    {
        let is_illegal = evidence.verdict.status(x, y) == PixelStatus::Illegal;
        triangles.entry(id).or_default()[usize::from(is_illegal)] += 1;
    }
    let mut groups = BTreeMap::<_, [usize; 2]>::new();
    for (key, [legal, illegal]) in triangles.into_iter().filter_map(|(id, n)| Some((group(id)?, n)))
    {
        let sums = groups.entry(key).or_default();
        *sums = [sums[0] + legal, sums[1] + illegal];
    }
    let mut groups: Vec<_> =
        groups.into_iter().filter(|(_, [legal, illegal])| illegal > legal).collect();
    groups.sort_by_key(|&(_, [_, illegal])| Reverse(illegal));
    groups.into_iter().map(|(key, _)| key).collect()
}
