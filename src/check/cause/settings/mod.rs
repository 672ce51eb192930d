//! Settings that the backend may have had, and the flags that say so.

mod exposure;
mod plain;
mod thumbnail;
mod time;

pub(super) use self::{exposure::fitted as exposure, plain::singly};
use super::{
    Cause,
    drawing::{Drawing, Pixel},
    edit::Twins,
    evidence::{Evidence, Standing},
    hypothesis::Hypothesis,
};
use crate::{
    check::oracle::Profile,
    draw::{ColorSpace, DrawList},
    format::model::Loaded,
    plan,
};

/// Where a frame came from.
pub(crate) trait Stage: Sync {
    /// The frame as `verify` would judge it with these further flags. `None` if it would not.
    fn plan(&self, flags: &[String]) -> Option<(DrawList, Profile)>;

    /// The exposure, where that is given and not automatic.
    fn exposure(&self) -> Option<f32>;

    /// The names of a few of the scene's other frames.
    fn other_frames(&self) -> Vec<String>;

    /// The scene, if it is a model file, and how it is planned.
    fn model(&self) -> Option<(Loaded, plan::Options)>;
}

/// Settings that only fit together: at the wrong time and exposure, neither alone makes a pixel
/// legal. So each is taken if it brings the picture nearer, and kept if the oracle then needs it.
pub(super) fn together(
    evidence: &Evidence<'_>,
    now: &Standing,
    stage: Option<&dyn Stage>,
) -> Vec<Hypothesis> {
    let Some(as_given) = Descent::new(evidence, &now.drawing) else { return Vec::new() };
    let mut starts = Vec::new();
    // A wrong first step cannot be taken back, so each is followed up by itself.
    if let Some(stage) = stage {
        let mut views = other_views(evidence, now, stage);
        views.extend(time::fitted(evidence, &now.drawing, stage));
        for choices in [views, Vec::from_iter(other_color_space(evidence, now, stage))] {
            let mut descent =
                Descent { steps: Vec::new(), drawing: now.drawing.clone(), ..as_given };
            descent.take_nearest(choices, 10);
            starts.extend((!descent.steps.is_empty()).then_some(descent));
        }
    }
    starts.insert(0, as_given);
    let finish = |mut descent: Descent<'_>| {
        for choices in plain::of_the_target(evidence, now) {
            descent.take_nearest(choices, 1);
        }
        descent.take_nearest(exposure::fitted(evidence, &descent.drawing, stage), 1);
        descent.take_nearest(plain::shadings(now), 25);
        descent.needed(now)
    };
    starts.into_iter().filter_map(finish).collect()
}

struct Descent<'a> {
    evidence: &'a Evidence<'a>,
    steps: Vec<Hypothesis>,
    drawing: Drawing,
    distance: u64,
}

impl<'a> Descent<'a> {
    fn new(evidence: &'a Evidence<'a>, drawing: &Drawing) -> Option<Self> {
        let distance = evidence.distance(drawing)?;
        Some(Self { evidence, steps: Vec::new(), drawing: drawing.clone(), distance })
    }

    /// Takes the best choice, if it removes more than `percent` of the distance.
    fn take_nearest(&mut self, choices: impl IntoIterator<Item = Hypothesis>, percent: u64) {
        let tried = choices.into_iter().filter_map(|step| {
            let drawing = step.applied(&self.drawing)?;
            Some((self.evidence.distance(&drawing)?, step, drawing))
        });
        if let Some((distance, step, drawing)) = tried.min_by_key(|&(distance, ..)| distance)
            && distance * 100 < self.distance * (100 - percent)
        {
            (self.distance, self.drawing) = (distance, drawing);
            self.steps.push(step);
        }
    }

    /// The steps without which some witness would be illegal. Each explains those witnesses.
    fn needed(mut self, now: &Standing) -> Option<Hypothesis> {
        let drawn = |steps: &[Hypothesis], skipped: usize| {
            let kept = steps.iter().enumerate().filter(|&(at, _)| at != skipped);
            kept.fold(now.drawing.clone(), |so_far, (_, step)| {
                step.applied(&so_far).unwrap_or(so_far)
            })
        };
        let judged = now.left.iter().zip(self.evidence.allowed(&self.drawing, &now.left));
        let mended: Vec<Pixel> = judged.filter_map(|(&at, legal)| legal.then_some(at)).collect();
        let lost =
            |steps: &[Hypothesis], at| self.evidence.illegal(&drawn(steps, at), &mended).len();
        let mut causes = Vec::new();
        for at in (0..self.steps.len()).rev() {
            match lost(&self.steps, at) {
                0 => drop(self.steps.remove(at)),
                lost => {
                    let explains = self.evidence.share(lost);
                    causes.insert(0, Cause { explains, ..self.steps[at].causes[0].clone() });
                }
            }
        }
        let mut all = becoming(causes.first()?.clone(), drawn(&self.steps, usize::MAX));
        all.causes = causes;
        Some(all)
    }
}

fn other_views(evidence: &Evidence<'_>, now: &Standing, stage: &dyn Stage) -> Vec<Hypothesis> {
    let frame = |name: String| {
        Cause::new("frame", format!("it is the frame {name:?}"))
            .with_flags(&[&format!("--frame={name}")])
    };
    let camera = Cause::new("camera", "it frames the models, and ignores the file's camera");
    // Framing the models would move their outline.
    let background = now.drawing.seen().seen(now.drawing.list.clear_codes());
    let is_across_outline = |&&pixel: &&Pixel| {
        let at = evidence.place(pixel);
        now.shown[at].is_none()
            || now.drawing.seen().seen(evidence.image.pixels()[at]) == background
    };
    let has_moved = now.left.iter().filter(is_across_outline).count() * 10 >= now.left.len();
    let camera =
        (has_moved && is_widespread(evidence)).then(|| camera.with_flags(&["--camera", "auto"]));
    let causes = stage.other_frames().into_iter().map(frame).chain(camera);
    causes.filter_map(|cause| reloaded(cause, now, stage)).collect()
}

fn other_color_space(
    evidence: &Evidence<'_>,
    now: &Standing,
    stage: &dyn Stage,
) -> Option<Hypothesis> {
    let other = match now.drawing.list.color_space() {
        ColorSpace::Gamma => "linear",
        ColorSpace::Linear => "gamma",
    };
    let cause = Cause::new("color_space", format!("it is drawn in the {other} colour space"));
    is_widespread(evidence)
        .then(|| reloaded(cause.with_flags(&["--color-space", other]), now, stage))?
}

/// Loading takes long, and is not worth it for a setting that would leave little as it is.
fn is_widespread(evidence: &Evidence<'_>) -> bool {
    evidence.verdict.illegal_pixels * 20 >= evidence.verdict.drawn_pixels
}

fn reloaded(cause: Cause, now: &Standing, stage: &dyn Stage) -> Option<Hypothesis> {
    let (list, _) = stage.plan(&cause.flags)?;
    Some(becoming(cause, with_list(&now.drawing, list, &mut Twins::new(&now.drawing.list))?))
}

/// `drawing` with a list that was loaded afresh. `None` if that has another size.
fn with_list(drawing: &Drawing, mut list: DrawList, twins: &mut Twins) -> Option<Drawing> {
    twins.share(&mut list);
    let Drawing { profile, offset, gain, .. } = *drawing;
    (list.size() == drawing.list.size()).then_some(Drawing { list, profile, offset, gain })
}

fn becoming(cause: Cause, other: Drawing) -> Hypothesis {
    Hypothesis::new(cause, move |drawing| {
        drawing.clone_from(&other);
        true
    })
}

/// Where between two ends `cost` is least, if it falls and then rises.
fn minimum([mut low, mut high]: [f32; 2], steps: usize, cost: impl Fn(f32) -> u64) -> f32 {
    let at = |from: f32, to: f32| {
        let inner = from + (to - from) * 0.618_034;
        (inner, cost(inner))
    };
    let (mut lower, mut upper) = (at(high, low), at(low, high));
    for _ in 0..steps {
        if lower.1 <= upper.1 {
            (high, upper) = (upper.0, lower);
            lower = at(high, low);
        } else {
            (low, lower) = (lower.0, upper);
            upper = at(low, high);
        }
    }
    (low + high) / 2.0
}

/// Of values that run from the roundest to the most exact, the first that the oracle likes as well
/// as any, and whose picture is about as near.
fn roundest(
    evidence: &Evidence<'_>,
    values: impl IntoIterator<Item = f32>,
    drawn: impl Fn(f32) -> Option<Drawing>,
) -> Option<(f32, Drawing)> {
    let witnesses = &evidence.witnesses[..evidence.witnesses.len().min(400)];
    let mut tried: Vec<(f32, Drawing, usize)> = Vec::new();
    for value in values {
        if tried.iter().any(|&(old, ..)| old == value) {
            continue;
        }
        let Some(drawing) = drawn(value) else { continue };
        let illegal = evidence.illegal(&drawing, witnesses).len();
        tried.push((value, drawing, illegal));
    }
    // What is illegal for some other cause stays so, and makes the counts noisy.
    let fewest = tried.iter().map(|&(.., illegal)| illegal).min()?;
    let good = tried.into_iter().find(|&(.., illegal)| illegal <= fewest + fewest / 10);
    good.map(|(value, drawing, _)| (value, drawing))
}
