//! Finds one device under which the whole image is legal, if there is any.
//!
//! Judging a frame is dear, so guesses are tried on probes: a few pixels spread over the frame, and
//! some of those that each earlier guess failed on. If no guess fits the probes, none fits the frame.

use rayon::prelude::*;

use super::{
    PixelStatus, SamplePositions, Verdict,
    guess::{Chain, Choices, DetailBand, Guess},
    judge::Judge,
    replay::{Probe, Replay, Survey},
};

/// The most illegal pixels of one failed guess that become probes.
const WITNESSES: usize = 96;
/// Before a frame is judged at all, one in this many of its pixels may be probed.
const SPARSENESS: usize = 400;

/// The most ways of placing unknown samples that are tried at a time.
const PLACINGS: usize = 20_000;

/// A search for the places of the samples.
struct Search<'a> {
    tries_left: usize,
    /// The probes that have ruled something out, which are the likeliest to do so again.
    telling: Vec<&'a Probe>,
}

pub(super) struct Fit<'a> {
    judge: &'a Judge<'a>,
    survey: &'a Survey<'a>,
    choices: &'a Choices,
    /// The latest come first, as they are the likeliest to rule a guess out.
    probes: Vec<Probe>,
}

impl<'a> Fit<'a> {
    pub fn new(judge: &'a Judge<'a>, survey: &'a Survey<'a>, choices: &'a Choices) -> Self {
        Self { judge, survey, choices, probes: Vec::new() }
    }

    /// The verdict under the tightest guess that passes, or else under the most lenient.
    pub fn verdict(mut self) -> Verdict {
        let mut failed: Vec<(Guess, Verdict)> = Vec::new();
        self.probe_outlines();
        while let Some(guess) = self.fitting().filter(|new| failed.iter().all(|(g, _)| g != new)) {
            let verdict = self.under(guess);
            if verdict.illegal_pixels == 0 {
                return self.unless_single_sampled(guess, verdict);
            }
            let is_illegal = |&(x, y): &_| verdict.status(x, y) == PixelStatus::Illegal;
            self.probe(self.pixels().filter(is_illegal).collect(), WITNESSES);
            failed.push((guess, verdict));
        }
        let mut known = self.choices.alternatives();
        known.retain(Guess::has_known_positions);
        let guess = self.closest(&known, |guess| guess).unwrap_or(self.choices.widest());
        let earlier = failed.into_iter().find(|(tried, _)| *tried == guess);
        let verdict = earlier.map_or_else(|| self.under(guess), |(_, verdict)| verdict);
        self.judge.with_evidence(verdict, &Replay::new(self.survey, guess))
    }

    fn under(&self, guess: Guess) -> Verdict {
        let verdict = self.judge.tally(&Replay::new(self.survey, guess));
        Verdict { assumed: self.choices.assumed(&guess), guess: Some(guess), ..verdict }
    }

    /// Samples that may lie anywhere in their quarters may all lie at the centre, which is not
    /// multisampling. An image that one sample would give is held to the standard positions.
    fn unless_single_sampled(&self, guess: Guess, verdict: Verdict) -> Verdict {
        let Guess { chain, is_trilinear, .. } = guess;
        let loosest = Guess { chain, is_trilinear, ..self.choices.widest() };
        if guess.has_known_positions()
            || self.under(Guess { positions: None, ..loosest }).illegal_pixels > 0
        {
            return verdict;
        }
        let standard = Guess { positions: Some(SamplePositions::Standard), ..loosest };
        self.judge.with_evidence(self.under(standard), &Replay::new(self.survey, standard))
    }

    /// The tightest guess under which every probe is legal. A driver's chain is dear to make, and
    /// unknown positions hide the most, so each is tried only when nothing simpler does.
    fn fitting(&self) -> Option<Guess> {
        let (known, unknown): (Vec<_>, Vec<_>) =
            self.choices.alternatives().into_iter().partition(Guess::has_known_positions);
        let likeliest = self.choices.tightest(known[0]);
        if self.fits(likeliest) {
            return Some(likeliest);
        }
        let is_made =
            |guess: &Guess| guess.is_trilinear || matches!(guess.chain, Chain::Generated(_));
        let samples_well = |guess: &Guess| {
            guess.subtexel_bits == likeliest.subtexel_bits && guess.detail != DetailBand::Specified
        };
        let simple = self.best(known.iter().copied().filter(|guess| !is_made(guess)));
        if simple.is_some_and(|guess| samples_well(&guess) || !known.iter().any(is_made)) {
            return simple;
        }
        self.best(known.into_iter()).or_else(|| {
            let mut search = Search { tries_left: PLACINGS, telling: Vec::new() };
            let placed = unknown.into_iter().find_map(|guess| self.placed(guess, &mut search));
            self.best(placed.into_iter())
        })
    }

    /// `guess` with each sample at one point, if the probes fit that. Should the search run too
    /// long, it settles for the squares that it has.
    fn placed<'b>(&'b self, guess: Guess, search: &mut Search<'b>) -> Option<Guess> {
        let replay = Replay::new(self.survey, guess);
        search.tries_left = search.tries_left.saturating_sub(1);
        search.telling.iter().rev().all(|probe| self.allows(&replay, probe)).then_some(())?;
        if let Some(probe) = self.probes.par_iter().find_first(|probe| !self.allows(&replay, probe))
        {
            search.telling.push(probe);
            return None;
        }
        if guess.places.is_exact() || search.tries_left == 0 {
            return Some(guess);
        }
        guess.places.quartered().find_map(|places| self.placed(Guess { places, ..guess }, search))
    }

    /// The likeliest of `alternatives` that fits, with each tightening that does.
    fn best(&self, alternatives: impl Iterator<Item = Guess>) -> Option<Guess> {
        let fitting: Vec<_> = alternatives.filter(|&guess| self.fits(guess)).collect();
        let loosest = self.closest(&fitting, |guess| self.choices.tightest(guess))?;
        Some(self.choices.tightenings.iter().fold(loosest, |guess, each| {
            let mut tighter = each.iter().map(|&tightening| guess.with(tightening));
            tighter.find(|&tighter| self.fits(tighter)).unwrap_or(guess)
        }))
    }

    fn fits(&self, guess: Guess) -> bool {
        let replay = Replay::new(self.survey, guess);
        self.probes.par_iter().all(|probe| self.allows(&replay, probe))
    }

    /// The first of `guesses` that, once `changed`, leaves the fewest probes illegal.
    fn closest(&self, guesses: &[Guess], changed: impl Fn(Guess) -> Guess) -> Option<Guess> {
        if let [only] = guesses {
            return Some(*only);
        }
        guesses.iter().copied().min_by_key(|&guess| {
            let replay = Replay::new(self.survey, changed(guess));
            self.probes.par_iter().filter(|probe| !self.allows(&replay, probe)).count()
        })
    }

    fn allows(&self, replay: &Replay<'_>, probe: &Probe) -> bool {
        self.judge.allows(probe.x, probe.y, &replay.probe(probe))
    }

    fn pixels(&self) -> impl Iterator<Item = (u32, u32)> + use<> {
        let size = self.judge.list.size();
        (0..size.height()).flat_map(move |y| (0..size.width()).map(move |x| (x, y)))
    }

    /// Devices differ most at the edges of triangles, and engines within them.
    fn probe_outlines(&mut self) {
        let (size, frame) = (self.judge.list.size(), self.judge.frame);
        let is_open = self.choices.alternatives().len() + self.choices.tightenings.len() > 1;
        let wanted = (size.pixels() / SPARSENESS / 2).min(1024);
        if is_open && wanted >= WITNESSES {
            let shown = |x, y| frame.id(x, y).and(frame.color(x, y));
            let contrasts = |&(x, y): &(u32, u32)| match (shown(x, y), shown(x + 1, y)) {
                (Some(a), Some(b)) => (0..3).any(|c| a[c].abs_diff(b[c]) > Verdict::WEAK_RANGE),
                (a, b) => a != b,
            };
            self.probe(self.pixels().filter(|&(x, y)| shown(x, y).is_some()).collect(), wanted);
            self.probe(self.pixels().filter(contrasts).collect(), wanted);
        }
    }

    /// Adds at most `most` of `pixels`, evenly spread.
    fn probe(&mut self, pixels: Vec<(u32, u32)>, most: usize) {
        let spread = pixels.par_iter().step_by(pixels.len().div_ceil(most).max(1));
        let new: Vec<_> = spread.map(|&(x, y)| self.survey.probe(x as u16, y as u16)).collect();
        self.probes.splice(..0, new);
    }
}
