//! Edits of a draw list. Each says whether it changed anything.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use glam::Vec3;

use crate::draw::{Bounds, DrawList, Geometry, Image, Item, Name, Run, State, Texture};

/// The most geometry that one edit copies.
const COPIED_BYTES: usize = 64 << 20;

/// A part of a draw list.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scope {
    All,
    Call(u32),
    Item(u32),
    /// Of an item, from the first up to the second.
    Triangles(u32, [u32; 2]),
}

impl Scope {
    /// The pair of triangles that holds this one.
    pub fn quad(list: &DrawList, item: u32, triangle: u32) -> Self {
        let Range { start, end } = list.items[item as usize].triangles;
        let first = triangle - (triangle - start) % 2;
        Self::Triangles(item, [first, end.min(first + 2)])
    }

    pub fn items(&self, list: &DrawList) -> Range<usize> {
        let Range { start, end } = match *self {
            Self::All => 0..list.items.len() as u32,
            Self::Call(call) => list.calls[call as usize].items.clone(),
            Self::Item(item) | Self::Triangles(item, _) => item..item + 1,
        };
        start as usize..end as usize
    }

    /// Whether it holds the first triangle of a run.
    pub fn holds(&self, list: &DrawList, run: &Run) -> bool {
        self.items(list).contains(&(run.item as usize))
            && !matches!(*self, Self::Triangles(_, [from, to]) if !(from..to).contains(&run.triangles.start))
    }

    /// Cuts the runs, so that each lies wholly inside it or outside.
    pub fn cut(&self, list: &mut DrawList) {
        let Self::Triangles(item, ends) = *self else { return };
        for end in ends {
            let spans = |run: &Run| {
                run.item == item && run.triangles.start < end && end < run.triangles.end
            };
            if let Some(at) = list.runs.iter().position(spans) {
                let rest = end..std::mem::replace(&mut list.runs[at].triangles.end, end);
                list.runs.insert(at + 1, Run { item, triangles: rest });
            }
        }
    }
}

/// Edits the state of each call that the scope touches.
pub(super) fn states(list: &mut DrawList, scope: &Scope, edit: impl Fn(&mut State)) -> bool {
    let (mut edited, mut changed) = (BTreeMap::new(), false);
    let mut calls: Vec<_> = list.items[scope.items(list)].iter().map(|item| item.call).collect();
    calls.dedup();
    for call in calls {
        let index = &mut list.calls[call as usize].state;
        *index = *edited.entry(*index).or_insert_with(|| {
            let mut state = list.states[*index as usize].clone();
            edit(&mut state);
            if state == list.states[*index as usize] {
                return *index;
            }
            changed = true;
            list.states.push(state);
            list.states.len() as u32 - 1
        });
    }
    changed
}

pub(super) fn items(list: &mut DrawList, scope: &Scope, edit: impl Fn(&mut Item)) -> bool {
    let range = scope.items(list);
    list.items[range].iter_mut().fold(false, |changed, item| {
        let before = (item.transform, item.color, item.mirrored);
        edit(item);
        changed || before != (item.transform, item.color, item.mirrored)
    })
}

/// Edits every texture that the scope samples, its materials' maps included.
pub(super) fn textures(list: &mut DrawList, scope: &Scope, edit: impl Fn(&mut Texture)) -> bool {
    let replace = |texture: &mut Arc<Texture>| {
        let mut copy = Texture::clone(texture);
        edit(&mut copy);
        let changed = copy != **texture;
        *texture = Arc::new(copy);
        changed
    };
    let range = scope.items(list);
    let own = list.items[range].iter_mut().filter_map(|item| item.texture.as_mut());
    own.fold(false, |changed, texture| replace(texture) | changed)
        | states(list, scope, |state| state_textures(state, |texture| _ = replace(texture)))
}

fn state_textures(state: &mut State, mut edit: impl FnMut(&mut Arc<Texture>)) {
    state.texture.iter_mut().for_each(&mut edit);
    let Some(pbr) = &mut state.pbr else { return };
    let maps: Vec<_> = pbr.maps().map(|(role, map)| (role, map.clone())).collect();
    for (role, mut map) in maps {
        edit(&mut map.texture);
        Arc::make_mut(pbr).set_map(role, map);
    }
}

/// Lets lists that were loaded afresh use an earlier list's images, whose mipmaps are made.
pub(super) struct Twins {
    known: BTreeMap<usize, Arc<Image>>,
    /// By address: an image, which keeps that address its own, and its equal among the known.
    found: BTreeMap<usize, [Arc<Image>; 2]>,
}

impl Twins {
    pub fn new(list: &DrawList) -> Self {
        let mut known = BTreeMap::new();
        for mut state in list.states.iter().cloned() {
            state_textures(&mut state, |texture| {
                known.insert(Arc::as_ptr(&texture.image).addr(), texture.image.clone());
            });
        }
        Self { known, found: BTreeMap::new() }
    }

    pub fn share(&mut self, list: &mut DrawList) {
        for state in &mut list.states {
            state_textures(state, |texture| {
                let own = &mut Arc::make_mut(texture).image;
                let [_, twin] = self.found.entry(Arc::as_ptr(own).addr()).or_insert_with(|| {
                    [&*own, self.known.values().find(|&known| known == own).unwrap_or(own)]
                        .map(Arc::clone)
                });
                *own = twin.clone();
            });
        }
    }
}

/// Edits the geometry of each item for which `plan` gives something to go by. Models get copies.
pub(super) fn geometry<T>(
    list: &mut DrawList,
    scope: &Scope,
    plan: impl Fn(&DrawList, &Item) -> Option<T>,
    edit: impl Fn(T, &mut Item, &mut Geometry),
) -> bool {
    let plans = scope.items(list).filter_map(|at| Some((at, plan(list, &list.items[at])?)));
    let plans: Vec<_> = plans.collect();
    let copied = plans.iter().filter_map(|(at, _)| list.items[*at].geometry.as_ref());
    if plans.is_empty() || copied.map(|geometry| geometry.bytes()).sum::<usize>() > COPIED_BYTES {
        return false;
    }
    for (at, plan) in plans {
        let item = &mut list.items[at];
        let Some(mut own) = item.geometry.take().map(Arc::unwrap_or_clone) else {
            edit(plan, item, &mut list.stream);
            continue;
        };
        edit(plan, item, &mut own);
        own.bounds = Bounds::around(own.vertices.positions.iter().map(|&at| Vec3::from(at)));
        item.geometry = Some(Arc::new(own));
    }
    true
}

/// The part of a vertex attribute that an item uses. It is empty if the attribute is absent.
pub(super) fn used<'a, T>(values: &'a mut [T], item: &Item) -> &'a mut [T] {
    values.get_mut(item.vertices.start as usize..item.vertices.end as usize).unwrap_or_default()
}

/// Draws each triangle as many times as `times` says, given its item.
pub(super) fn repeat(list: &mut DrawList, times: impl Fn(&DrawList, u32, u32) -> usize) -> bool {
    let mut changed = false;
    for Run { item, triangles } in std::mem::take(&mut list.runs) {
        for triangle in triangles {
            let times = times(list, item, triangle);
            changed |= times != 1;
            (0..times).for_each(|_| list.push_run(item, triangle..triangle + 1));
        }
    }
    changed
}

pub(super) fn leave_out(list: &mut DrawList, scope: &Scope) -> bool {
    scope.cut(list);
    let (mut runs, before) = (list.runs.clone(), list.runs.len());
    runs.retain(|run| !scope.holds(list, run));
    list.runs = runs;
    list.runs.len() != before
}

/// Makes the scope's triangles an item of their own, and gives that. No id changes.
pub(super) fn isolate(list: &mut DrawList, scope: &Scope) -> Scope {
    let Scope::Triangles(index, [from, to]) = *scope else { return scope.clone() };
    scope.cut(list);
    let whole = list.items[index as usize].clone();
    let mut parts = vec![whole.triangles.start..from, from..to, to..whole.triangles.end];
    parts.retain(|part| !part.is_empty());
    let added = parts.len() as u32 - 1;
    let part_of = |triangle: u32| index + parts.partition_point(|part| part.end <= triangle) as u32;
    for run in list.runs.iter_mut().filter(|run| run.item >= index) {
        run.item = if run.item == index { part_of(run.triangles.start) } else { run.item + added };
    }
    for call in &mut list.calls {
        let ends = [&mut call.items.start, &mut call.items.end];
        ends.into_iter().filter(|end| **end > index).for_each(|end| *end += added);
    }
    let part = |triangles: &Range<u32>| Item {
        first_id: whole.id(triangles.start).0,
        triangles: triangles.clone(),
        ..whole.clone()
    };
    list.items.splice(index as usize..=index as usize, parts.iter().map(part));
    Scope::Item(part_of(from))
}

/// The object and the placement that a triangle came from.
pub(super) fn owner(list: &DrawList, item: u32, triangle: u32) -> (&Name, Option<u32>) {
    let item = &list.items[item as usize];
    let origins = &list.geometry(item).origins;
    match origins[..origins.partition_point(|origin| origin.start <= triangle)].last() {
        Some(origin) => (&origin.object, origin.instance),
        None => (&list.sources[item.source as usize].object, item.instance.try_into().ok()),
    }
}
