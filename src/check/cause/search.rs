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
use crate::check::oracle::Rules;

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

    fn add(&mut self, hypothesis: &Hypothesis, fit: Fit) {
        let is_alone = hypothesis.causes.len() == 1;
        self.explains += fit.explains;
        self.causes.extend(hypothesis.causes.iter().map(|cause| Cause {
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
        let screened = &now.left[..now.left.len().min(SCREENED)];
        let mut hypotheses = settings::singly(evidence, &now);
        let mut of_texels = Vec::new();
        if let Range::All(stage) = range {
            let together = (round == 0).then(|| settings::together(evidence, &now, stage));
            hypotheses.splice(..0, together.unwrap_or_default());
            hypotheses.extend(faults::all(evidence, &now, screened));
        }
        // New texels need new mipmaps, so with large textures those hypotheses wait their turn.
        if has_large_textures(&now) {
            let remakes = |one: &Hypothesis| faults::OF_TEXELS.contains(&one.causes[0].kind);
            (of_texels, hypotheses) = hypotheses.into_iter().partition(remakes);
        }
        let mut ranking = ranked(evidence, &now, screened, &hypotheses);
        let explained = |ranking: &[(_, Fit)]| ranking.first().map_or(0.0, |(_, fit)| fit.explains);
        if explained(&ranking) < WHOLE * evidence.share(now.left.len()) {
            let others = ranked(evidence, &now, screened, &of_texels);
            if explained(&others) > explained(&ranking) {
                ranking = others;
            }
        }
        let Some(&(first, fit)) = ranking.first() else { break };
        best.add(first, fit);
        if is_unmistakable(evidence, fit) {
            sure.add(first, fit);
        }
        if round == 0 {
            rivals = rivals_of(&ranking);
        }
        let next = first.applied(&now.drawing).filter(|_| !first.is_local);
        standing = next.and_then(|drawing| evidence.standing(drawing, &now.left));
    }
    match best.explains >= WHOLE {
        true => [best].into_iter().chain(rivals).collect(),
        false => [sure].into_iter().filter(|sure| !sure.causes.is_empty()).collect(),
    }
}

fn has_large_textures(now: &Standing) -> bool {
    let states = now.drawing.list.states().iter();
    let mut textures = states.flat_map(|state| {
        let maps = state.pbr.iter().flat_map(|pbr| pbr.maps());
        state.texture.iter().chain(maps.map(|(_, map)| &map.texture))
    });
    textures.any(|texture| texture.image.size().pixels() > 512 * 512)
}

/// Whether a cause is believed although other pixels stay unexplained.
fn is_unmistakable(evidence: &Evidence<'_>, fit: Fit) -> bool {
    let pixels = fit.explains * evidence.verdict.illegal_pixels as f64;
    fit.explains >= 0.2 && pixels >= 50.0 && fit.remaining <= 0.2
}

/// Other kinds of cause that explain the whole failure alone, and bring the picture as near.
fn rivals_of(ranking: &[(&Hypothesis, Fit)]) -> Vec<Theory> {
    let (mut kinds, mut rivals) = (vec![ranking[0].0.causes[0].kind], Vec::new());
    let is_as_near = |fit: Fit| fit.approach * 10 >= ranking[0].1.approach * 9;
    for &(hypothesis, fit) in &ranking[1..] {
        let kind = hypothesis.causes[0].kind;
        if fit.explains >= WHOLE && is_as_near(fit) && !kinds.contains(&kind) {
            kinds.push(kind);
            let mut rival = Theory::default();
            rival.add(hypothesis, Fit { explains: fit.explains.min(ranking[0].1.explains), ..fit });
            rivals.push(rival);
        }
    }
    rivals.truncate(THEORIES - 1);
    rivals
}

/// The hypotheses that are credible, best first. Among equals, the earlier is the likelier.
fn ranked<'a>(
    evidence: &Evidence<'_>,
    now: &Standing,
    screened: &[Pixel],
    hypotheses: &'a [Hypothesis],
) -> Vec<(&'a Hypothesis, Fit)> {
    let list = &now.drawing.list;
    let drawn = if now.drawing.profile.rules == Rules::Exact { list.size().pixels() } else { 0 };
    let cost = drawn + list.runs().iter().map(|run| run.triangles.len()).sum::<usize>();
    let affordable = hypotheses.len().min((TRIANGLE_BUDGET / cost.max(1)).max(FINALISTS * 2));
    let mended = |hypothesis: &Hypothesis| {
        let drawing = hypothesis.applied(&now.drawing)?;
        Some(screened.len() - evidence.illegal(&drawing, screened).len())
    };
    let counts: Vec<_> = hypotheses[..affordable].par_iter().map(mended).collect();
    let mut finalists: Vec<_> =
        counts.into_iter().enumerate().filter_map(|(at, count)| Some((at, count?))).collect();
    finalists.retain(|&(_, count)| count * 10 >= screened.len());
    finalists.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let mut fits: Vec<(usize, Fit)> = Vec::new();
    for (at, count) in finalists.into_iter().take(FINALISTS) {
        let explains = evidence.share(now.left.len()) * count as f64 / screened.len() as f64;
        if fits.iter().any(|(_, fit)| fit.explains * 0.8 > explains) {
            break;
        }
        let fit = match &hypotheses[at] {
            Hypothesis { is_local: true, .. } => {
                Some(Fit { explains, breaks: 0.0, remaining: 1.0, approach: 0 })
            }
            whole => whole.applied(&now.drawing).and_then(|after| evidence.fit(now, &after)),
        };
        let is_credible = |fit: &Fit| fit.breaks < fit.explains * BREAKAGE && fit.approach >= 0;
        fits.extend(fit.filter(is_credible).map(|fit| (at, fit)));
    }
    // Differences of a few hundredths are noise, so those within them of the best are equal.
    let net = |fit: &Fit| fit.explains - fit.breaks;
    let most = fits.iter().map(|(_, fit)| net(fit)).fold(0.0, f64::max);
    let steps_below = |value: f64, best: f64, step: f64| ((1.0 - value / best) / step) as i64;
    let leaders = fits.iter().filter(|(_, fit)| steps_below(net(fit), most, 0.02) == 0);
    let nearest = leaders.map(|(_, fit)| fit.approach).max().unwrap_or(0).max(1) as f64;
    fits.sort_by_key(|(at, fit)| {
        (steps_below(net(fit), most, 0.02), steps_below(fit.approach as f64, nearest, 0.05), *at)
    });
    fits.into_iter().map(|(at, fit)| (&hypotheses[at], fit)).collect()
}
