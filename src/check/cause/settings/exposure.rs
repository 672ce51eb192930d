//! Fits the strength of the lights.

use glam::Vec3;

use super::{Stage, minimum, roundest, thumbnail::Thumbnail};
use crate::{
    check::cause::{Cause, drawing::Drawing, evidence::Evidence, hypothesis::Hypothesis},
    draw::{DrawList, Light, Shading},
};

/// Doublings of the light that are tried first. Exporters' units differ by a factor of 683.
const STOPS: [f32; 9] = [-6.0, -4.0, -2.0, -1.0, 0.0, 1.0, 3.0, 6.0, 10.0];

pub(in crate::check::cause) fn fitted(
    evidence: &Evidence<'_>,
    drawing: &Drawing,
    stage: Option<&dyn Stage>,
) -> Option<Hypothesis> {
    let list = &drawing.list;
    list.items().iter().find(|item| list.state(item).surface.shading != Shading::Unlit)?;
    let lit = |factor: f32| {
        let mut drawing = drawing.clone();
        relight(&mut drawing.list, factor);
        Some(drawing)
    };
    let thumbnail = Thumbnail::new(evidence, drawing, 60_000);
    let cost = |stops: f32| thumbnail.distance(lit(libm::exp2f(stops)));
    let best = (0..STOPS.len()).min_by_key(|&at| cost(STOPS[at]))?;
    let ends = [STOPS[best.saturating_sub(1)], STOPS[(best + 1).min(STOPS.len() - 1)]];
    let stops = minimum(ends, 13, cost);
    if cost(stops) * 10 > cost(0.0) * 9 {
        return None;
    }
    // The automatic exposure may have dimmed the lights already.
    let now = stage.and_then(|stage| {
        let at_one = || stage.plan(&["--exposure=1".to_owned()]);
        stage.exposure().or_else(|| Some(strength(list) / strength(&at_one()?.0)))
    });
    let now = now.unwrap_or(1.0);
    let exact = now * libm::exp2f(stops);
    let rounded = [0, 1, 2].map(|digits| format!("{exact:.digits$e}").parse().unwrap_or(exact));
    let values = [1.0].into_iter().chain(rounded).filter(|value| value.is_finite());
    let (exposure, _) = roundest(evidence, values, |exposure| lit(exposure / now))?;
    let factor = exposure / now;
    let shown: f32 = format!("{factor:.2e}").parse().ok()?;
    let cause = Cause::new("exposure", format!("the lights are {shown} times as strong"));
    Some(Hypothesis::new(
        cause.with_flags(&["--exposure", &exposure.to_string()]),
        move |drawing| {
            relight(&mut drawing.list, factor);
            factor != 1.0
        },
    ))
}

fn colors(light: &mut Light) -> Vec<&mut Vec3> {
    match light {
        Light::Sky { above, below } => vec![above, below],
        Light::Ambient { color }
        | Light::Directional { color, .. }
        | Light::Point { color, .. } => {
            vec![color]
        }
    }
}

fn relight(list: &mut DrawList, factor: f32) {
    list.lights.iter_mut().flat_map(colors).for_each(|color| *color *= factor);
}

fn strength(list: &DrawList) -> f32 {
    list.lights.clone().iter_mut().flat_map(colors).map(|color| color.element_sum()).sum()
}
