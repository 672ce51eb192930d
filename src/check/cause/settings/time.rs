//! Finds the moment of a model file's animations that the image shows.

use std::cell::RefCell;

use super::{Stage, becoming, minimum, roundest, thumbnail::Thumbnail, with_list};
use crate::{
    check::cause::{
        Cause, drawing::Drawing, edit::Twins, evidence::Evidence, hypothesis::Hypothesis,
    },
    format::input::Choice,
    plan,
};

/// Moments are first tried this far apart, as long as there are no more than `MOMENTS` in all.
const STEP_SECONDS: f32 = 1.0 / 16.0;
const MOMENTS: usize = 200;
/// So many of the best are then looked at closely, since poses can nearly repeat.
const CLOSE_LOOKS: usize = 4;

pub(super) fn fitted(
    evidence: &Evidence<'_>,
    drawing: &Drawing,
    stage: &dyn Stage,
) -> Option<Hypothesis> {
    let (model, planning) = stage.model()?;
    let count = model.nodes.animations().len();
    let lengths = (0..count).filter_map(|at| Some((at, model.nodes.duration_seconds(at)?)));
    let lengths: Vec<_> =
        lengths.filter(|&(_, seconds)| seconds >= 0.0).take(MOMENTS / 4).collect();
    lengths.first()?;
    let twins = RefCell::new(Twins::new(&drawing.list));
    let posed = |animation: usize, seconds: f32| {
        // Each pose starts from the file, or the properties of other animations would show.
        let mut model = model.clone();
        model.animate(Some(&Choice::Index(animation)), seconds).ok()?;
        with_list(drawing, plan::draw_list(&model.scene, &planning).ok()?, &mut twins.borrow_mut())
    };
    let total: f32 = lengths.iter().map(|&(_, seconds)| seconds).sum();
    let step = STEP_SECONDS.max(total / MOMENTS as f32).min(total.max(1e-3) / 16.0);
    let (coarse, mut dips) = (Thumbnail::new(evidence, drawing, 10_000), Vec::new());
    for &(animation, seconds) in &lengths {
        let moments = (0..=(seconds / step).ceil() as usize).map(|at| at as f32 * step);
        let costs: Vec<_> = moments.map(|at| (coarse.distance(posed(animation, at)), at)).collect();
        for (at, &(cost, seconds)) in costs.iter().enumerate() {
            let falls = at == 0 || cost < costs[at - 1].0;
            if falls && costs.get(at + 1).is_none_or(|next| cost <= next.0) {
                dips.push((cost, animation, seconds));
            }
        }
    }
    dips.sort_by_key(|&(cost, ..)| cost);
    let fine = Thumbnail::new(evidence, drawing, 60_000);
    let looked = dips.into_iter().take(CLOSE_LOOKS).map(|(_, animation, near)| {
        let cost = |seconds| fine.distance(posed(animation, seconds));
        let seconds = minimum([(near - step).max(0.0), near + step], 12, cost);
        (cost(seconds), animation, seconds)
    });
    let (cost, animation, exact) = looked.min_by_key(|&(cost, ..)| cost)?;
    if cost >= fine.distance(Some(drawing.clone())) {
        return None;
    }
    // A time is most often a round number of seconds, or of frames.
    let rates = [1.0, 2.0, 10.0, 4.0, 100.0, 24.0, 60.0, 1000.0, 10_000.0];
    let values = rates.map(|rate| (exact * rate).round() / rate);
    let near = values.into_iter().filter(|value| (value - exact).abs() <= step);
    let (seconds, posed) = roundest(evidence, near, |seconds| posed(animation, seconds))?;
    let name = model.nodes.animations().nth(animation)?;
    let name = name.map_or(animation.to_string(), |name| format!("{name:?}"));
    let cause = Cause::new("time", format!("it is posed {seconds} s into the animation {name}"));
    let flags = ["--time", &seconds.to_string(), "--animation", &animation.to_string()];
    Some(becoming(cause.with_flags(&flags[..if count > 1 { 4 } else { 2 }]), posed))
}
