//! Sharpness: which injected faults are caught, by the oracle and by its rivals.

use rayon::prelude::*;
use refrast::{
    check::{
        golden::Corpus,
        oracle::{Decision, Rules, verify},
    },
    draw::{DrawList, Image},
    format::{input::LoadOptions, scene_file},
    plan,
};

use crate::{
    Result,
    gpu::{self, Dice, Fault, Habits},
    percent,
    rivals::{Distance, pixels_beyond},
};

/// The legal images of each frame, which the rivals are tuned on.
const LEGAL_IMAGES: usize = 4;

struct FrameStudy {
    name: String,
    /// The legal images that the oracle rejected.
    rejected: usize,
    is_inconclusive: bool,
    /// The tightest limits that pass every legal image.
    limits: Distance,
    trials: Vec<Trial>,
}

/// One faulty image that differs visibly.
struct Trial {
    fault: Fault,
    is_caught: bool,
    /// The same, for a device that declares none of its traits.
    is_caught_undeclared: bool,
    distance: Distance,
}

pub fn run(corpus: &Corpus, rules: Rules) -> Result<bool> {
    let mut lists = Vec::new();
    for case in corpus.cases() {
        for frame in scene_file::load(case.path(), &LoadOptions::default())?.frames {
            let list = plan::draw_list(&frame.scene, &Default::default())?;
            lists.push((format!("{} ({})", case.name(), frame.name), list));
        }
    }
    let frames = lists
        .into_par_iter()
        .enumerate()
        .map(|(seed, (name, list))| study(name, &list, rules, seed as u64));
    Ok(report(&frames.collect::<Result<Vec<_>>>()?))
}

fn study(name: String, list: &DrawList, rules: Rules, seed: u64) -> Result<FrameStudy> {
    let dice = &mut Dice::new(seed);
    let visible = |image: Image| match list.clear_codes()[3] {
        u8::MAX => Image::from_fn(image.size(), |x, y| {
            let [r, g, b, _] = image.get(x, y).unwrap_or_default();
            [r, g, b, u8::MAX]
        }),
        _ => image,
    };
    let reference = visible(gpu::draw(list, &Habits::OURS));
    let mut limits = Distance::new(&reference, &reference)?;
    let (mut legal, mut rejected, mut is_inconclusive) = (Vec::new(), 0, false);
    for _ in 0..LEGAL_IMAGES {
        let habits = Habits::random(rules, dice);
        let image = visible(gpu::draw(list, &habits));
        let decision = verify(list, &image, &habits.profile())?.decision;
        rejected += usize::from(decision == Decision::Fail);
        is_inconclusive |= decision == Decision::Inconclusive;
        limits = limits.widest(&Distance::new(&reference, &image)?);
        legal.push((habits, image));
    }
    let mut trials = Vec::new();
    for &(fault, _) in Fault::ALL {
        let (habits, sound) = &legal[dice.below(LEGAL_IMAGES)];
        let image = gpu::draw_faulty(list, habits, fault, dice.below(1 << 30) as u64).map(visible);
        if let Some(image) = image.filter(|image| pixels_beyond(sound, image)[8] >= 4) {
            let fails = |profile| verify(list, &image, &profile).map(|v| v.illegal_pixels > 0);
            let is_caught = fails(habits.profile())?;
            let is_caught_undeclared = is_caught && fails(habits.undeclared())?;
            let distance = Distance::new(&reference, &image)?;
            trials.push(Trial { fault, is_caught, is_caught_undeclared, distance });
        }
    }
    Ok(FrameStudy { name, rejected, is_inconclusive, limits, trials })
}

fn report(frames: &[FrameStudy]) -> bool {
    let Some(first) = frames.first() else { return false };
    let shared = frames.iter().fold(first.limits.clone(), |all, frame| all.widest(&frame.limits));
    let trials =
        || frames.iter().flat_map(|frame| frame.trials.iter().map(move |trial| (frame, trial)));
    // With hindsight, each rival gets the tolerance that catches the most.
    let best_tolerance = |is_shared: bool| {
        let caught = |&tolerance: &usize| {
            let limits = |frame: &'_ FrameStudy| {
                if is_shared { shared.beyond[tolerance] } else { frame.limits.beyond[tolerance] }
            };
            trials()
                .filter(|(frame, trial)| trial.distance.beyond[tolerance] > limits(frame))
                .count()
        };
        (0..256).max_by_key(caught).unwrap_or(0)
    };
    let (shared_tolerance, own_tolerance) = (best_tolerance(true), best_tolerance(false));
    let tally = |wanted: Option<Fault>| {
        let mut counts = [0; 7];
        for (frame, trial) in
            trials().filter(|(_, trial)| wanted.is_none_or(|fault| fault == trial.fault))
        {
            let caught = [
                true,
                trial.is_caught,
                trial.is_caught_undeclared,
                trial.distance.breaks_budget(&shared, shared_tolerance),
                trial.distance.breaks_flip(&shared),
                trial.distance.breaks_budget(&frame.limits, own_tolerance),
                trial.distance.breaks_flip(&frame.limits),
            ];
            counts.iter_mut().zip(caught).for_each(|(count, caught)| *count += u64::from(caught));
        }
        counts
    };
    println!(
        "| Fault | Visible | Oracle | Undeclared | Tolerance | FLIP | Tolerance, by frame | FLIP, by frame |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for &(fault, text) in Fault::ALL {
        println!("| {text} | {} |", tally(Some(fault)).map(|count| count.to_string()).join(" | "));
    }
    let [visible, caught @ ..] = tally(None);
    println!(
        "| **All** | {visible} | {} |\n",
        caught.map(|count| percent(count, visible)).join(" | ")
    );
    println!("{} frames. Limits for all: {}.", frames.len(), shared.describe(shared_tolerance));
    for (frame, trial) in trials().filter(|(_, trial)| !trial.is_caught) {
        println!("missed: {:?} in {}", trial.fault, frame.name);
    }
    frames
        .iter()
        .filter(|frame| frame.is_inconclusive)
        .for_each(|frame| println!("inconclusive: {}", frame.name));
    let rejected: Vec<_> = frames.iter().filter(|frame| frame.rejected > 0).collect();
    rejected
        .iter()
        .for_each(|frame| println!("{} legal images rejected: {}", frame.rejected, frame.name));
    rejected.is_empty() && visible > 0 && caught[0] * 100 >= visible * 99
}
