//! All the ways that one sample's past may have gone, and what a fragment does to them.

use super::{
    history::{Answer, Depth, History, Paint},
    outline::Coverage,
    painter::Painter,
    setup::Setup,
    shade::Shades,
};
use crate::{
    check::oracle::{ColorRange, DepthTies, guess::is_partial},
    draw::{Blend, State},
};

/// The most histories that a sample keeps apart. Beyond it the most alike are merged, which allows
/// the colours in between too, until half are left.
const MAX_HISTORIES: usize = 16;
/// The most that it then keeps while opaque fragments go on tying, so that each costs no more than
/// the first few did.
const CROWDED_HISTORIES: usize = 4;

#[derive(Default)]
pub(super) struct Sample {
    pub histories: Vec<History>,
    /// Whether any fragment may have coloured it.
    pub is_drawn: bool,
    /// Whether its histories have been merged since it was last certainly covered.
    is_crowded: bool,
}

/// What all of one triangle's fragments have in common.
pub(super) struct Stroke<'a> {
    /// An index into the replay's triangles.
    pub entry: u32,
    pub state: &'a State,
    pub call: u32,
    /// The triangle's id, where picks are followed.
    pub pick: Option<u32>,
    /// Whether a fragment that passes the depth test just replaces the colour.
    pub is_opaque: bool,
    /// Whether it may have any colour, or none.
    is_unknown: bool,
    ties: DepthTies,
}

#[derive(Clone, Copy)]
pub(super) struct Fragment {
    pub x: u16,
    pub y: u16,
    pub coverage: Coverage,
    pub depth: Depth,
}

/// Storage that every pixel of a thread reuses.
#[derive(Default)]
pub(super) struct Scratch {
    before: Vec<History>,
    shades: Shades,
    /// The entry and the pixel that `shades` are for, which a pixel's samples share.
    shaded: Option<(u32, u16, u16)>,
    beneath: Vec<ColorRange>,
    /// The codes that the only one of `shades` was last blended with, and the result.
    blended: Option<[ColorRange; 2]>,
}

impl<'a> Stroke<'a> {
    pub fn new(
        setup: &Setup<'_>,
        entry: u32,
        state: &'a State,
        call: u32,
        pick: Option<u32>,
    ) -> Self {
        let is_unknown =
            state.stands_in_for.is_some() || !setup.guess.omits_layers && is_partial(state);
        let is_opaque = state.blend == Blend::Replace
            && state.stencil.set == 0
            && !can_discard(state)
            && !is_unknown;
        let ties = setup.survey.profile.engine.depth_ties;
        Self { entry, state, call, pick, is_opaque, is_unknown, ties }
    }

    /// Whether a fragment that passes changes nothing but the depth, and the colour by a blend.
    fn only_blends(&self) -> bool {
        self.state.blend != Blend::Replace && self.state.stencil.set == 0 && self.pick.is_none()
    }

    #[inline]
    fn passes_tests(&self, history: &History, fragment: &Fragment) -> Answer {
        let depth =
            history.passes_depth(self.state.depth.test, self.ties, self.call, fragment.depth);
        depth.min(history.passes_stencil(self.state.stencil))
    }

    #[inline]
    fn write_depth(&self, history: &mut History, fragment: &Fragment) {
        if self.state.depth.write {
            history.write_depth(self.state.depth.test, self.call, fragment.depth);
        }
    }

    #[inline]
    fn cover(&self, history: &mut History, fragment: &Fragment) {
        self.write_depth(history, fragment);
        history.paint = Paint::Deferred(self.entry);
        history.pick = self.pick.or(history.pick);
    }
}

fn can_discard(state: &State) -> bool {
    state.texel_alpha_threshold.is_some() || state.alpha_cutoff.is_some()
}

impl Sample {
    pub fn reset(&mut self, cleared: History) {
        self.histories.clear();
        self.histories.push(cleared);
        (self.is_drawn, self.is_crowded) = (false, false);
    }

    #[inline]
    pub fn draw(
        &mut self,
        stroke: &Stroke<'_>,
        fragment: Fragment,
        painter: &mut Painter<'_>,
        scratch: &mut Scratch,
    ) {
        if let [only] = &mut self.histories[..] {
            match stroke.passes_tests(only, &fragment) {
                Answer::No => return,
                Answer::Yes if stroke.is_opaque && fragment.coverage == Coverage::Certain => {
                    self.is_drawn = true;
                    return stroke.cover(only, &fragment);
                }
                _ => {}
            }
        }
        self.fork(stroke, &fragment, painter, scratch);
    }

    /// Replaces each history with all that the fragment may make of it.
    #[inline(never)]
    fn fork(
        &mut self,
        stroke: &Stroke<'_>,
        fragment: &Fragment,
        painter: &mut Painter<'_>,
        Scratch { before, shades, shaded, beneath, blended }: &mut Scratch,
    ) {
        let answers = |history: &History| {
            (history.is_covered(fragment.coverage), stroke.passes_tests(history, fragment))
        };
        if self.histories.iter().map(answers).all(|(a, b)| a.min(b) == Answer::No) {
            return;
        }
        let (state, Fragment { x, y, .. }) = (stroke.state, *fragment);
        let mut survives = Answer::Yes;
        if stroke.is_unknown {
            survives = Answer::Maybe;
        } else if can_discard(state) || state.blend != Blend::Replace {
            if shaded.replace((stroke.entry, x, y)) != *shaded {
                painter.shade(stroke.entry, x, y, shades);
                *blended = None;
            }
            if shades.colors.is_empty() {
                return;
            }
            if shades.may_discard {
                survives = Answer::Maybe;
            } else if let ([only], [color]) = (&mut self.histories[..], &shades.colors[..])
                && let Paint::Codes(stored) = only.paint
                && stroke.only_blends()
                && answers(only) == (Answer::Yes, Answer::Yes)
            {
                blended.take_if(|[known, _]| *known != stored);
                let blend = || [stored, painter.target().blend(state.blend, color, stored)];
                only.paint = Paint::Codes(blended.get_or_insert_with(blend)[1]);
                self.is_drawn = true;
                return stroke.write_depth(only, fragment);
            }
        }
        std::mem::swap(before, &mut self.histories);
        self.histories.clear();
        before.retain_mut(|history| {
            let (covered, passes) = answers(history);
            let passes = passes.min(survives);
            let side = match fragment.coverage {
                Coverage::OnSide(side) if covered == Answer::Maybe => Some(side),
                _ => None,
            };
            if covered.min(passes) != Answer::Yes {
                let mut untouched = *history;
                // Only if nothing else could have stopped the fragment does its absence say where
                // the edge fell.
                if let Some(side) = side.filter(|_| passes == Answer::Yes) {
                    untouched.choose(side.opposite());
                }
                // It was unlike all the others before, and is still.
                self.histories.push(untouched);
            }
            side.into_iter().for_each(|side| history.choose(side));
            covered.min(passes) != Answer::No
        });
        self.is_crowded &= !self.histories.is_empty();
        for &history in before.iter() {
            self.add_drawn(history, stroke, fragment, painter, shades, beneath);
        }
    }

    /// Adds what `history` becomes when the fragment passes every test.
    fn add_drawn(
        &mut self,
        mut history: History,
        stroke: &Stroke<'_>,
        fragment: &Fragment,
        painter: &mut Painter<'_>,
        shades: &Shades,
        beneath: &mut Vec<ColorRange>,
    ) {
        let (state, target) = (stroke.state, painter.target());
        if state.stencil.set != 0 {
            history.set_stencil(state.stencil.set);
            return self.add(history, stroke.call, fragment, painter);
        }
        self.is_drawn = true;
        let shows_through = state.blend != Blend::Replace && history.paint == Paint::Unknown;
        if stroke.is_unknown || shows_through {
            stroke.write_depth(&mut history, fragment);
            history.paint = Paint::Unknown;
            history.pick = history.pick.filter(|_| stroke.pick.is_none());
            return self.add(history, stroke.call, fragment, painter);
        }
        if state.blend == Blend::Replace {
            stroke.cover(&mut history, fragment);
            if self.is_crowded && stroke.pick.is_none() {
                return self.add_to_crowd(history, stroke.call, fragment, painter);
            }
            return self.add(history, stroke.call, fragment, painter);
        }
        stroke.write_depth(&mut history, fragment);
        beneath.clear();
        painter.resolve(history.paint, fragment.x, fragment.y, beneath);
        for &stored in beneath.iter() {
            for color in &shades.colors {
                history.paint = Paint::Codes(target.blend(state.blend, color, stored));
                let shows =
                    stroke.pick.map_or(Some(false), |_| target.shows(state.blend, color, stored));
                if shows != Some(true) {
                    self.add(history, stroke.call, fragment, painter);
                }
                if shows != Some(false) {
                    let mut picked = history;
                    picked.pick = stroke.pick;
                    self.add(picked, stroke.call, fragment, painter);
                }
            }
        }
    }

    #[inline]
    fn add(&mut self, new: History, call: u32, fragment: &Fragment, painter: &mut Painter<'_>) {
        // The latest are the likeliest to come from the same fragment.
        for old in self.histories.iter_mut().rev() {
            let paint = match (old.paint, new.paint) {
                (Paint::Codes(a), Paint::Codes(b)) if a.is_like(b) => Paint::Codes(a.hull(b)),
                (a, b) if a == b => a,
                _ => continue,
            };
            if old.has_like_buffers(&new) {
                old.paint = paint;
                return old.absorb(&new, call);
            }
        }
        self.histories.push(new);
        if self.histories.len() > MAX_HISTORIES {
            let kept = match new.paint {
                Paint::Deferred(_) => CROWDED_HISTORIES,
                _ => MAX_HISTORIES / 2,
            };
            self.merge_most_alike(kept, call, fragment, painter);
        }
    }

    /// Shades `new` at once, and merges it into the most alike unless there is room for it.
    fn add_to_crowd(
        &mut self,
        new: History,
        call: u32,
        fragment: &Fragment,
        painter: &mut Painter<'_>,
    ) {
        let (codes, is_full) = (
            painter.hull(new.paint, fragment.x, fragment.y),
            self.histories.len() >= CROWDED_HISTORIES,
        );
        let merged = self.histories.iter_mut().filter_map(|old| match old.paint {
            Paint::Codes(own) if is_full => Some((own.hull(codes), old)),
            _ => None,
        });
        match merged.min_by_key(|(hull, _)| hull.width()) {
            Some((hull, old)) => {
                old.paint = Paint::Codes(hull);
                old.absorb(&new, call);
            }
            None => {
                let mut shaded = new;
                shaded.paint = Paint::Codes(codes);
                self.add(shaded, call, fragment, painter);
            }
        }
    }

    /// Keeps the histories that lie furthest apart, and merges each other into the nearest of them.
    #[cold]
    fn merge_most_alike(
        &mut self,
        most: usize,
        call: u32,
        fragment: &Fragment,
        painter: &mut Painter<'_>,
    ) {
        self.is_crowded = true;
        let is_unknown = self.histories.iter().any(|history| history.paint == Paint::Unknown);
        let paints: [ColorRange; MAX_HISTORIES + 1] = std::array::from_fn(|at| {
            painter.hull(self.histories[at].paint, fragment.x, fragment.y)
        });
        // For each, the kept one that is nearest, and how wide the two are together.
        let mut nearest = paints.map(|paint| (0, paint.hull(paints[0]).width()));
        for _ in 1..most {
            let merged = (0..paints.len()).filter(|&at| nearest[at].0 != at);
            let Some(kept) = merged.max_by_key(|&at| nearest[at].1) else { break };
            nearest[kept].0 = kept;
            for (at, found) in nearest.iter_mut().enumerate().filter(|(at, found)| found.0 != *at) {
                let width = paints[at].hull(paints[kept]).width();
                *found = if width < found.1 { (kept, width) } else { *found };
            }
        }
        let mut hulls = paints;
        for (at, &(kept, _)) in nearest.iter().enumerate() {
            let gone = self.histories[at];
            hulls[kept] = hulls[kept].hull(paints[at]);
            self.histories[kept].absorb(&gone, call);
            self.histories[kept].paint =
                if is_unknown { Paint::Unknown } else { Paint::Codes(hulls[kept]) };
        }
        let mut places = nearest.iter().enumerate();
        self.histories.retain(|_| places.next().is_some_and(|(at, &(kept, _))| at == kept));
    }
}
