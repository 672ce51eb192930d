//! Fog at one point.

use glam::Vec3;

use super::number::{Real, Rgba, Vector, unit};
use crate::draw::{Fog, FogCurve, FogMode};

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn fogged<R: Real>(fog: &Fog, distance: R, color: Rgba<R>) -> Rgba<R> {
    let share = share_of([fog.start, fog.end], distance);
    let mut amount = match fog.curve {
        FogCurve::Linear => share,
        FogCurve::Smooth => smooth(share),
        FogCurve::OutCircle => (share.complement() * share.complement()).complement().sqrt(),
        FogCurve::InCircle => (share * share).complement().sqrt().complement(),
    };
    if let Some(window) = fog.window {
        amount = smooth(share_of(window, amount));
    }
    let (rgb, alpha) = (Vector::of(color), color[3]);
    let tint = Vector::constant(alpha, Vec3::new(fog.color.r, fog.color.g, fog.color.b));
    match fog.mode {
        FogMode::Mix => (rgb + (tint - rgb).scaled(amount)).extend(alpha),
        FogMode::Add => (rgb + tint.scaled(amount)).extend(alpha),
        FogMode::Subtract => (rgb - tint.scaled(amount)).extend(alpha),
        FogMode::Fade => {
            let left = amount.complement();
            rgb.extend(R::select(alpha.less(left), alpha, left))
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn share_of<R: Real>([start, end]: [f32; 2], value: R) -> R {
    unit((value - start) / (end - start))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn smooth<R: Real>(share: R) -> R {
    share * share * (share.constant(3.0) - share * 2.0)
}
