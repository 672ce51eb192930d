//! A batcher's faults: something takes what belongs to its neighbour, or changes places with it.

use super::Suspects;
use crate::{
    check::cause::{
        cover::Hit,
        edit::{self, Scope},
        hypothesis::{Hypothesis, Subject},
    },
    draw::{Color, DrawList, Item, State},
};

type Fault = fn(&mut DrawList, &Scope) -> Option<bool>;

pub(super) fn all(suspects: &Suspects<'_>) -> Vec<Hypothesis> {
    let Suspects { list, calls, items, quads, .. } = suspects;
    let faults: [(_, _, &[&Vec<Scope>], Fault); 7] = [
        ("stale_texture", "has the texture of the one before", &[calls, items], stale_texture),
        ("stale_state", "has the state of the call before", &[calls], stale_state),
        ("color_dropped", "has lost its colour", &[items, calls], |list, scope| {
            Some(edit::items(list, scope, |item| item.color = Color::WHITE))
        }),
        ("stale_tint", "has the tint of the one before", &[items, quads], stale_tint),
        ("shared_color", "is all in its last object's colour", &[calls], |list, scope| {
            let color = list.items[scope.items(list)].last()?.color;
            Some(edit::items(list, scope, |item| item.color = color))
        }),
        ("shared_color", "is all in its first object's colour", &[calls], |list, scope| {
            let color = list.items[scope.items(list)].first()?.color;
            Some(edit::items(list, scope, |item| item.color = color))
        }),
        ("stale_transform", "has the transform of the one before", &[items], |list, scope| {
            let transform = before(list, scope)?.0.transform;
            Some(edit::items(list, scope, |item| item.transform = transform))
        }),
    ];
    let mut all = swaps(suspects);
    for (kind, words, scopes, fault) in faults {
        let edit = move |list: &mut DrawList, scope: &Scope| fault(list, scope) == Some(true);
        let scopes = scopes.iter().copied().flatten();
        all.extend(scopes.map(|scope| Hypothesis::within(list, scope, (kind, words), edit)));
    }
    all
}

/// The item that is drawn just before `scope`, and its last triangle up to there.
fn before(list: &mut DrawList, scope: &Scope) -> Option<(Item, u32)> {
    scope.cut(list);
    let first = list.runs.iter().position(|run| scope.holds(list, run))?;
    let run = &list.runs[first.checked_sub(1)?];
    let quad = run.triangles.start + (run.triangles.len() as u32).checked_sub(1)? / 2 * 2;
    Some((list.items[run.item as usize].clone(), quad))
}

fn stale_state(list: &mut DrawList, scope: &Scope) -> Option<bool> {
    let (item, _) = before(list, scope)?;
    let stale = list.state(&item).clone();
    Some(edit::states(list, scope, |state| {
        if (state.space, state.topology) == (stale.space, stale.topology) {
            *state = State::clone(&stale);
        }
    }))
}

fn stale_texture(list: &mut DrawList, scope: &Scope) -> Option<bool> {
    let (item, _) = before(list, scope)?;
    let (stale, items) = (list.texture(&item).cloned(), scope.items(list));
    if matches!(scope, Scope::Call(_)) {
        return Some(edit::states(list, scope, |state| state.texture.clone_from(&stale)));
    }
    // Within a call that holds several textures.
    let own = &list.items[items.start];
    let differs = own.call == item.call && list.texture(own) != stale.as_ref();
    list.items[items.start].texture = stale;
    Some(differs)
}

fn stale_tint(list: &mut DrawList, scope: &Scope) -> Option<bool> {
    let (item, triangle) = before(list, scope)?;
    let tint = |list: &DrawList, item: &Item, triangle: u32| {
        let geometry = list.geometry(item);
        let corners = geometry.triangles[triangle as usize];
        corners.map(|at| geometry.vertices.colors.get(at as usize).copied().unwrap_or([1.0; 4]))
    };
    let (stale, scope) = (tint(list, &item, triangle)[0], edit::isolate(list, scope));
    let differs = |list: &DrawList, own: &Item| {
        own.triangles.clone().any(|triangle| tint(list, own, triangle) != [stale; 3]).then_some(())
    };
    let retinted = edit::geometry(list, &scope, differs, |(), own, geometry| {
        geometry.vertices.colors.resize(geometry.vertices.positions.len(), [1.0; 4]);
        let corners = &geometry.triangles[own.triangles.start as usize..own.triangles.end as usize];
        corners.as_flattened().iter().for_each(|&at| geometry.vertices.colors[at as usize] = stale);
    });
    Some(edit::items(list, &scope, |own| own.color = item.color) | retinted)
}

/// Parts that lie one upon the other at the illegal pixels, drawn the other way round.
fn swaps(suspects: &Suspects<'_>) -> Vec<Hypothesis> {
    let list = suspects.list;
    let levels: [&dyn Fn(&Hit) -> Scope; 3] = [
        &|hit| Scope::Item(hit.item),
        &|hit| Scope::Call(list.items()[hit.item as usize].call),
        &|hit| Scope::quad(list, hit.item, hit.triangle),
    ];
    let mut all = Vec::new();
    for level in levels {
        let pairs = suspects.cover.commonest(4, |stack| {
            let mut layers: Vec<_> = stack.iter().map(level).collect();
            layers.dedup();
            layers.windows(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect()
        });
        for (earlier, later) in pairs {
            let [first, second] = [&earlier, &later].map(|scope| Subject::of(list, scope).name);
            let (ahead, behind) =
                (format!("is drawn before {first}"), format!("is drawn after {second}"));
            for (moved, anchor, words) in [(&later, &earlier, ahead), (&earlier, &later, behind)] {
                let anchor = anchor.clone();
                let edit =
                    move |list: &mut DrawList, moved: &Scope| jump(list, moved, &anchor).is_some();
                all.push(Hypothesis::within(list, moved, ("order_swapped", &words), edit));
            }
        }
    }
    all
}

/// Draws `moved` on the other side of `anchor`.
fn jump(list: &mut DrawList, moved: &Scope, anchor: &Scope) -> Option<()> {
    moved.cut(list);
    anchor.cut(list);
    let start = |scope: &Scope| list.runs.iter().position(|run| scope.holds(list, run));
    let goes_ahead = start(moved)? > start(anchor)?;
    let (taken, mut runs): (Vec<_>, Vec<_>) =
        list.runs.iter().cloned().partition(|run| moved.holds(list, run));
    let at = match goes_ahead {
        true => runs.iter().position(|run| anchor.holds(list, run))?,
        false => runs.iter().rposition(|run| anchor.holds(list, run))? + 1,
    };
    runs.splice(at..at, taken);
    list.runs = runs;
    Some(())
}
