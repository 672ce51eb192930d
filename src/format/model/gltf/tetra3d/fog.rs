//! A level's fog, which the engine measures by depths from 0 to 1 between the camera's planes.

use crate::{
    draw::Fog,
    scene::{Camera, Scene},
};

/// The engine's depths reach past each plane by this share of the distance between the two.
const DEPTH_MARGIN: f32 = 0.04;

/// Fog whose start and end are depths, with distances from the scene's camera in their place.
pub(in crate::format::model) fn fog_in(scene: &Scene, fog: Fog) -> Fog {
    let default = Camera::default();
    let Camera { near, far, .. } = scene.camera.filter(|c| c.far.is_finite()).unwrap_or(default);
    // A framing camera stands so far back that all would be fog, so fog starts at the level's edge.
    let edge = scene.camera.map_or_else(
        || {
            let (bounds, eye) = (scene.bounds(), scene.effective_camera().pose.translation);
            let radius = if bounds.is_empty() { 0.0 } else { bounds.max.distance(bounds.center()) };
            eye.distance(bounds.center()) - radius
        },
        |_| 0.0,
    );
    let (span, margin) = (far - near, DEPTH_MARGIN * (far - near));
    let distance = |depth: f32| {
        let clip_z = depth * (span + 2.0 * margin) - margin;
        edge + (clip_z + 1.0) * (span / (far + near))
    };
    let start = distance(fog.start);
    Fog { start, end: distance(fog.end).max(start.next_up()), ..fog }
}
