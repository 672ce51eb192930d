//! Picks the hypothesis that fits best, and goes on with the pixels that it leaves.

use rayon::prelude::*;

use super::{
    Cause,
    drawing::{Drawing, Pixel},
    evidence::{Evidence, Fit, Standing},
    faults,
    hypothesis::Hypothesis,
    settings::{self, Stage},
};
use crate::check::oracle::{Rules, textures};

/// Every hypothesis is tried on this many witnesses.
const SCREENED: usize = 64;
/// The best so many are then drawn, and tried on all.
const FINALISTS: usize = 12;
/// The most causes that act together, counting settings that were fitted together as one.
const ROUNDS: usize = 4;
/// The most theories that are given, where several fit alike.
const THEORIES: usize = 3;
/// The triangles that one round may set up, which bounds its hypotheses.
const TRIANGLE_BUDGET: usize = 150_000_000;

/// A theory that explains this share is believed.
const WHOLE: f64 = 0.9;
/// A hypothesis may break this share of what it mends, since another cause may overlap it.
const BREAKAGE: f64 = 0.05;

/// Which hypotheses are tried.
#[derive(Clone, Copy)]
pub(super) enum Range<'a> {
    All(Option<&'a dyn Stage>),
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only flags are tried twice"))]
    Settings,
}

/// A hypothesis that fits.
struct Candidate {
    causes: Vec<Cause>,
    fit: Fit,
    /// With its edit made, unless that holds only at the witnesses.
    drawing: Option<Drawing>,
}

/// Causes that act together.
#[derive(Default)]
pub(super) struct Theory {
    pub causes: Vec<Cause>,
    /// The share of the illegal pixels that they explain between them.
    explains: f64,
    /// The flags with which the frame was seen to pass.
    pub passes_with: Vec<String>,
}

impl Theory {
    /// Whether flags could make the frame pass.
    #[cfg(feature = "cli")]
    pub fn is_all_settings(&self) -> bool {
        self.explains >= WHOLE && self.causes.iter().all(|cause| !cause.flags.is_empty())
    }

    #[cfg(feature = "cli")]
    pub fn flags(&self) -> Vec<String> {
        self.causes.iter().flat_map(|cause| cause.flags.clone()).collect()
    }

    fn add(&mut self, causes: &[Cause], fit: Fit) {
        let is_alone = causes.len() == 1;
        self.explains += fit.explains;
        self.causes.extend(causes.iter().map(|cause| Cause {
            explains: if is_alone { fit.explains } else { cause.explains },
            ..cause.clone()
        }));
    }
}

/// The best theory and then its rivals, or none if nothing fits.
pub(super) fn theories(evidence: &Evidence<'_>, drawing: Drawing, range: Range<'_>) -> Vec<Theory> {
    let (mut best, mut sure, mut rivals) = (Theory::default(), Theory::default(), Vec::new());
    let mut standing = evidence.standing(drawing, &evidence.witnesses);
    for round in 0..ROUNDS {
        let Some(now) = standing.take().filter(|now| !now.left.is_empty()) else { break };
        let mut ranking = candidates(evidence, &now, range, round == 0);
        if round == 0 {
            rivals = rivals_of(&ranking);
        }
        ranking.truncate(1);
        let Some(first) = ranking.pop() else { break };
        best.add(&first.causes, first.fit);
        if is_unmistakable(evidence, first.fit) {
            sure.add(&first.causes, first.fit);
        }
        let is_done = first.fit.explains >= evidence.share(now.left.len());
        let next = first.drawing.filter(|_| !is_done);
        standing = next.and_then(|drawing| evidence.standing(drawing, &now.left));
    }
    match best.explains >= WHOLE {
        true => [best].into_iter().chain(rivals).collect(),
        false => [sure].into_iter().filter(|sure| !sure.causes.is_empty()).collect(),
    }
}

/// The credible hypotheses, best first. The dear ones are tried only if the others fall short.
fn candidates(
    evidence: &Evidence<'_>,
    now: &Standing,
    range: Range<'_>,
    is_first: bool,
) -> Vec<Candidate> {
    let screened = &now.left[..now.left.len().min(SCREENED)];
    let tried = |hypotheses| credible(evidence, now, screened, hypotheses);
    let Range::All(stage) = range else { return ordered(tried(settings::singly(evidence, now))) };
    let mut faults = faults::all(evidence, now, screened);
    // A hint holds for every pixel, and only this fault looks like one.
    if !evidence.verdict.hints.is_empty() {
        faults.retain(|one| is_first && one.causes[0].kind == "texture_not_decoded");
        return ordered(tried(faults));
    }
    // New texels need new mipmaps.
    let is_large = textures(&now.drawing.list).any(|own| own.image.size().pixels() > 512 * 512);
    let remakes = |one: &Hypothesis| is_large && faults::OF_TEXELS.contains(&one.causes[0].kind);
    let (of_texels, faults): (Vec<_>, Vec<_>) = faults.into_iter().partition(remakes);
    let mut cheap = settings::singly(evidence, now);
    cheap.extend(is_first.then(|| settings::exposure(evidence, &now.drawing, stage)).flatten());
    let mut ranking = ordered(tried(cheap.into_iter().chain(faults).collect()));
    let left = evidence.share(now.left.len());
    let is_explained = |ranking: &[Candidate], share: f64| {
        ranking.first().is_some_and(|first| first.fit.merit() >= share * left)
    };
    // Flags must mend every pixel, and another frame of the scene looks just like a fault.
    let has_flags = ranking.first().is_some_and(|first| !first.causes[0].flags.is_empty());
    let has_frames = stage.is_some_and(|stage| !stage.other_frames().is_empty());
    if is_first && (has_frames || !is_explained(&ranking, if has_flags { 1.0 } else { WHOLE })) {
        let together = tried(settings::together(evidence, now, stage));
        ranking = ordered(together.into_iter().chain(ranking).collect());
    }
    if !is_explained(&ranking, WHOLE) {
        ranking = ordered(ranking.into_iter().chain(tried(of_texels)).collect());
    }
    ranking
}

/// Whether a cause is believed although other pixels stay unexplained.
fn is_unmistakable(evidence: &Evidence<'_>, fit: Fit) -> bool {
    let pixels = fit.explains * evidence.verdict.illegal_pixels as f64;
    fit.explains >= 0.2 && pixels >= 50.0 && fit.remaining <= 0.2
}

/// Other kinds of cause that explain the whole failure alone, and bring the picture as near.
fn rivals_of(ranking: &[Candidate]) -> Vec<Theory> {
    let Some((first, others)) = ranking.split_first() else { return Vec::new() };
    let (mut kinds, mut rivals) = (vec![first.causes[0].kind], Vec::new());
    // All of an object's triangles are the object.
    kinds.extend((kinds[0] == "object_missing").then_some("triangles_missing"));
    for Candidate { causes, fit, .. } in others {
        let is_as_near = fit.approach * 10 >= first.fit.approach * 9;
        if fit.explains >= WHOLE && is_as_near && !kinds.contains(&causes[0].kind) {
            kinds.push(causes[0].kind);
            let mut rival = Theory::default();
            rival.add(causes, Fit { explains: fit.explains.min(first.fit.explains), ..*fit });
            rivals.push(rival);
        }
    }
    rivals.truncate(THEORIES - 1);
    rivals
}

/// Those of `hypotheses` that mend pixels and break few, in the same order.
fn credible(
    evidence: &Evidence<'_>,
    now: &Standing,
    screened: &[Pixel],
    hypotheses: Vec<Hypothesis>,
) -> Vec<Candidate> {
    let list = &now.drawing.list;
    let drawn = if now.drawing.profile.rules == Rules::Exact { list.size().pixels() } else { 0 };
    let cost = drawn + list.runs().iter().map(|run| run.triangles.len()).sum::<usize>();
    let affordable = hypotheses.len().min((TRIANGLE_BUDGET / cost.max(1)).max(FINALISTS * 2));
    let screen = |at: usize| {
        let drawing = hypotheses[at].applied(&now.drawing)?;
        let mended = screened.len() - evidence.illegal(&drawing, screened).len();
        (mended * 10 >= screened.len()).then_some((at, mended, drawing))
    };
    let mut finalists: Vec<_> = (0..affordable).into_par_iter().filter_map(screen).collect();
    finalists.sort_by_key(|&(_, mended, _)| std::cmp::Reverse(mended));
    let mut found: Vec<(usize, Candidate)> = Vec::new();
    for (at, mended, drawing) in finalists.into_iter().take(FINALISTS) {
        let explains = evidence.share(now.left.len()) * mended as f64 / screened.len() as f64;
        if found.iter().any(|(_, earlier)| earlier.fit.explains * 0.8 > explains) {
            break;
        }
        let drawing = Some(drawing).filter(|_| !hypotheses[at].is_local);
        let local = Fit { explains, breaks: 0.0, is_refuted: false, remaining: 1.0, approach: 0 };
        if let Some(fit) = drawing.as_ref().map_or(Some(local), |after| evidence.fit(now, after))
            && !fit.is_refuted
            && fit.breaks < fit.explains * BREAKAGE
            && fit.approach >= 0
        {
            found.push((at, Candidate { causes: hypotheses[at].causes.clone(), fit, drawing }));
        }
    }
    found.sort_by_key(|&(at, _)| at);
    found.into_iter().map(|(_, candidate)| candidate).collect()
}

/// Best first. Among equals, the earlier is the likelier.
fn ordered(mut all: Vec<Candidate>) -> Vec<Candidate> {
    // Differences of a few hundredths are noise, so those within them of the best are equal.
    let net = |one: &Candidate| one.fit.merit() - one.fit.breaks;
    let most = all.iter().map(net).fold(0.0, f64::max);
    let steps_below = |value: f64, best: f64, step: f64| ((1.0 - value / best) / step) as i64;
    let leaders = all.iter().filter(|one| steps_below(net(one), most, 0.02) == 0);
    let nearest = leaders.map(|one| one.fit.approach).max().unwrap_or(0).max(1) as f64;
    all.sort_by_key(|one| {
        (steps_below(net(one), most, 0.02), steps_below(one.fit.approach as f64, nearest, 0.05))
    });
    all
}
