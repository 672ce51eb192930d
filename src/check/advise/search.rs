//! Tries the advisors in turn, and keeps what saves calls.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use super::draft::Draft;
use super::proof::{Measure, Prover};
use super::{Action, Advice, Advisor, Kind, Subject, Suggestion, models, sprites};
use crate::check::diff::{DrawError, Easel};
use crate::draw::Name;
use crate::format::input::LoadOptions;
use crate::format::scene_file::Reel;
use crate::plan;
use crate::raster::Rasterizer;

/// How often an advisor is asked, each time without more of the objects at changed pixels.
const MOST_TRIES: usize = 6;

/// Placements cost no memory, a merge makes one call of different meshes, and a batch takes what
/// moves. Each gets what those before it have left.
const JOINING_MODELS: [Advisor; 5] = [
    models::sort_placements,
    models::instance_where_best,
    models::merge,
    models::instance,
    models::batch,
];
/// These give more sprites the same state, which may pay only once they are reordered.
const UNIFYING_SPRITES: [Advisor; 5] = [
    sprites::ungroup,
    sprites::drop_global_order,
    sprites::tint_to_color,
    sprites::share_uniforms,
    sprites::pack,
];

/// A scene to advise on.
pub(crate) struct Request<'a> {
    pub path: &'a Path,
    pub load: &'a LoadOptions,
    /// The scene at `path`, opened with `load`.
    pub reel: &'a Reel,
    pub plan: plan::Options,
    pub rasterizer: Rasterizer,
    /// The kinds of suggestion that are applied even if they change pixels.
    pub accepted: &'a [Kind],
}

/// A draft that has been drawn.
struct Tried {
    draft: Draft,
    reel: Reel,
    measure: Measure,
}

#[derive(Clone, Copy, PartialEq)]
enum Pixels {
    MustStay,
    MayChange,
}

/// Edits to try together, and those to try afterwards, each of which is kept only if it gains.
#[derive(Clone)]
struct Plan {
    edits: Vec<Advisor>,
    then: &'static [Advisor],
}

struct Search<'a> {
    request: &'a Request<'a>,
    prover: Prover<'a>,
    best: Tried,
    suggestions: Vec<Suggestion>,
    /// Whether the latest plan's edits changed pixels before any object was spared.
    changed_pixels: bool,
    /// Whether they could be made with no pixel changed.
    was_safe: bool,
    /// The plans that changed pixels.
    risky: Vec<Plan>,
    refusals: Vec<(Kind, DrawError)>,
}

/// `easels` draw the original and the changed scene.
pub(crate) fn advise(request: &Request, easels: [Easel; 2]) -> Result<Advice, DrawError> {
    let (prover, measure) = Prover::new(request.reel, easels)?;
    let (draft, before) = (Draft::of(request.path, request.load)?, measure.calls.clone());
    let best = Tried { reel: draft.open()?, draft, measure };
    let (suggestions, risky, refusals, changed_pixels, was_safe) = Default::default();
    let mut search =
        Search { request, prover, best, suggestions, changed_pixels, was_safe, risky, refusals };
    search.run();

    let Search { best, mut suggestions, refusals, .. } = search;
    suggestions.sort_by_key(|found| (found.pixels_changed > 0, Reverse(found.saves)));
    let actions = suggestions.iter_mut().flat_map(|found| &mut found.actions);
    for name in actions.flat_map(|action| &mut action.groups).flat_map(|(_, names)| names) {
        *name = best.draft.origin.naming.shown(name);
    }
    let calls = before.into_iter().zip(best.measure.calls).map(<[u64; 2]>::from);
    let frames = request.reel.frame_names().iter().cloned().zip(calls).collect();
    Ok(Advice {
        frames,
        suggestions,
        refusals,
        pixels_changed: best.measure.pixels_changed,
        draft: best.draft,
    })
}

impl Search<'_> {
    fn run(&mut self) {
        let plan = |edit: Advisor, then| Plan { edits: vec![edit], then };
        for edit in JOINING_MODELS {
            self.try_safely(plan(edit, &[]));
        }
        self.try_safely(plan(models::share_materials, &JOINING_MODELS));

        let reordering: &[Advisor] = &[sprites::reorder];
        self.try_safely(plan(sprites::reorder, &[]));
        let mut is_any_idle = false;
        for edit in UNIFYING_SPRITES {
            is_any_idle |= !self.try_safely(plan(edit, reordering)) && self.was_safe;
        }
        if is_any_idle {
            self.try_together(Plan { edits: UNIFYING_SPRITES.to_vec(), then: reordering });
        }

        let mut risky = std::mem::take(&mut self.risky);
        risky.push(plan(sprites::reorder_across_overlaps, &[]));
        self.try_changing_pixels(risky);
    }

    /// Whether it gained.
    fn try_safely(&mut self, plan: Plan) -> bool {
        (self.changed_pixels, self.was_safe) = (false, false);
        let found = self.follow(&plan, Pixels::MustStay);
        if self.changed_pixels {
            self.risky.push(plan);
        }
        found.map(|(tried, actions)| self.suggest(tried, actions, true)).is_some()
    }

    /// Sprites that differ in two ways gain nothing from either edit alone. Edits that the gain
    /// does not need are left out.
    fn try_together(&mut self, mut plan: Plan) {
        let Some(mut found) = self.follow(&plan, Pixels::MustStay) else { return };
        for at in (0..plan.edits.len()).rev() {
            let mut fewer = plan.clone();
            fewer.edits.remove(at);
            if let Some(simpler) = self.follow(&fewer, Pixels::MustStay)
                && !found.0.measure.improves_on(&simpler.0.measure)
            {
                (plan, found) = (fewer, simpler);
            }
        }
        self.suggest(found.0, found.1, true);
    }

    /// Each is measured on top of all the safe advice, and of what has been accepted before it.
    fn try_changing_pixels(&mut self, plans: Vec<Plan>) {
        for plan in plans {
            if let Some((tried, actions)) = self.follow(&plan, Pixels::MayChange) {
                let is_accepted = actions.iter().take(1).all(|first| {
                    tried.measure.pixels_changed == 0 || self.request.accepted.contains(&first.kind)
                });
                self.suggest(tried, actions, is_accepted);
            }
        }
    }

    fn suggest(&mut self, tried: Tried, actions: Vec<Action>, applied: bool) {
        let (old, new) = (&self.best.measure, &tried.measure);
        self.suggestions.extend(actions.first().map(|first| first.kind).map(|kind| Suggestion {
            kind,
            actions,
            saves: old.total() - new.total(),
            pixels_changed: new.pixels_changed,
            largest_change: new.largest_change,
            bytes: new.bytes as i64 - old.bytes as i64,
            applied,
        }));
        if applied {
            self.best = tried;
        }
    }

    /// What a plan makes of the best draft so far, if that gains.
    fn follow(&mut self, plan: &Plan, pixels: Pixels) -> Option<(Tried, Vec<Action>)> {
        let (mut latest, mut actions) = (None::<Tried>, Vec::new());
        for &edit in &plan.edits {
            if let Some((tried, action)) = self.ask(edit, latest.as_ref(), pixels) {
                latest = Some(tried);
                actions.push(action);
            }
        }
        let (mut latest, changed_pixels) = (latest?, self.changed_pixels);
        for &edit in plan.then {
            if let Some((tried, action)) = self.ask(edit, Some(&latest), pixels)
                && tried.measure.improves_on(&latest.measure)
            {
                latest = tried;
                actions.push(action);
            }
        }
        (self.changed_pixels, self.was_safe) = (changed_pixels, true);
        latest.measure.improves_on(&self.best.measure).then_some((latest, actions))
    }

    /// One advisor's edit of `start`, or else of the best draft, whether or not it gains.
    fn ask(
        &mut self,
        advisor: Advisor,
        start: Option<&Tried>,
        pixels: Pixels,
    ) -> Option<(Tried, Action)> {
        let (start, mut spared) = (start.unwrap_or(&self.best), BTreeSet::<Name>::new());
        let Request { plan: options, ref rasterizer, .. } = *self.request;
        for _ in 0..MOST_TRIES {
            let (draft, reel) = (&start.draft, &start.reel);
            let (draft, action) =
                advisor(&Subject { draft, reel, options, rasterizer, spared: &spared })?;
            let tried = draft
                .open()
                .map_err(DrawError::from)
                .and_then(|reel| Ok((self.prover.measure(&reel)?, reel)));
            let (measure, reel) =
                tried.map_err(|error| self.refusals.push((action.kind, error))).ok()?;
            if measure.pixels_changed == 0 || pixels == Pixels::MayChange {
                return Some((Tried { draft, reel, measure }, action));
            }
            self.changed_pixels = true;
            let is_to_blame =
                |suspects: &&BTreeSet<_>| action.objects().any(|name| suspects.contains(name));
            let blamed = [&measure.seen, &measure.beneath].into_iter().find(is_to_blame)?;
            let earlier = spared.len();
            spared.extend(blamed.iter().cloned());
            (spared.len() > earlier).then_some(())?;
        }
        None
    }
}
