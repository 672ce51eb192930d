//! A camera and lights for a model that brings none.

use glam::{Affine3, DVec3, Vec3};

use super::placed::placements;
use crate::{
    draw::{ColorSpace, Light, Shading},
    scene::{Camera, Mesh, Scene},
};

/// A model this large is not a card or a bare room, and is not worth measuring.
const MOST_MEASURED_TRIANGLES: u64 = 100_000;

/// A closed surface leans 0, a room without its front wall about 0.14, and a card up to 1.
const LEAST_LEAN: f64 = 0.1;

/// A camera behind or below an open model that turns its back on the usual framing camera.
pub(super) fn camera(scene: &Scene) -> Option<Camera> {
    let facing = mean_normal(scene)?;
    let usual = Camera::framing(scene.bounds(), scene.size);
    let lean = |camera: &Camera| facing.dot(camera.pose.matrix3.z_axis.as_dvec3());
    if lean(&usual) > -LEAST_LEAN {
        return None;
    }
    let center = scene.bounds().center();
    let turned = |signs: Vec3| {
        let back = usual.pose.matrix3.z_axis * signs;
        let mut camera = usual;
        camera.pose = Affine3 {
            translation: center + (usual.pose.translation - center) * signs,
            ..Camera::look_at(back, Vec3::ZERO, usual.projection).pose
        };
        camera
    };
    let behind = turned(Vec3::new(-1.0, 1.0, -1.0));
    Some(if lean(&behind) > 0.0 { behind } else { turned(Vec3::NEG_ONE) })
}

/// The mean of all triangles' unit normals, weighted by area.
fn mean_normal(scene: &Scene) -> Option<DVec3> {
    let triangles: u64 = scene.models().map(|(_, model)| model.counts().triangles).sum();
    if triangles > MOST_MEASURED_TRIANGLES {
        return None;
    }
    let (mut sum, mut area) = (DVec3::ZERO, 0.0);
    for placed in placements(scene) {
        let matrix = placed.world.matrix3.as_dmat3();
        let winding = if matrix.determinant() < 0.0 { -1.0 } else { 1.0 };
        for geometry in placed.mesh.parts().iter().map(|part| part.geometry()) {
            let point =
                |i: u32| matrix * Vec3::from(geometry.vertices().positions[i as usize]).as_dvec3();
            for [a, b, c] in geometry.triangles().iter().map(|corners| corners.map(point)) {
                let normal = (b - a).cross(c - a) * winding;
                (sum, area) = (sum + normal, area + normal.length());
            }
        }
    }
    Some(sum / area).filter(|mean| mean.is_finite())
}

/// The lights of a model file that has none: a key light over the camera's left shoulder, a weak
/// fill from the right, and light from all around. No two faces of a framed box get the same light.
///
/// Where any surface is physically based, that last light is a sky, for metal to reflect.
pub(super) fn lights(scene: &Scene) -> Vec<Light> {
    let ambient = |level| Light::Ambient { color: Vec3::splat(level) };
    let sky = |above, below| Light::Sky { above: Vec3::splat(above), below: Vec3::splat(below) };
    // Linear light looks brighter than the same number does as a stored value.
    let (around, key, fill) = match (scene.color_space, is_physical(scene)) {
        (ColorSpace::Linear, true) => (sky(0.62, 0.04), 0.56, 0.12),
        (ColorSpace::Gamma, true) => (sky(0.72, 0.18), 0.44, 0.1),
        (ColorSpace::Linear, false) => (ambient(0.18), 0.75, 0.15),
        (ColorSpace::Gamma, false) => (ambient(0.35), 0.58, 0.14),
    };
    let axes = match scene.camera.and_then(|camera| camera.view().ok()) {
        // Unlike the camera's pose, its view has no scale.
        Some(view) => view.world_to_view.matrix3.transpose(),
        // A framing camera faces the same way whatever it frames.
        None => Camera::framing(Default::default(), scene.size).pose.matrix3,
    };
    let from = |side: Vec3, strength: f32| Light::Directional {
        color: Vec3::splat(strength),
        direction: (axes * -side).normalize_or(Vec3::NEG_Y),
    };
    vec![around, from(Vec3::new(-0.3, 0.5, 1.0), key), from(Vec3::new(1.0, -0.1, 0.3), fill)]
}

fn is_physical(scene: &Scene) -> bool {
    let has_pbr = |mesh: &Mesh| {
        let mut materials = mesh.parts().iter().filter_map(|part| part.material());
        materials.any(|material| material.surface.shading == Shading::Pbr)
    };
    match scene.shading {
        Some(shading) => shading == Shading::Pbr,
        None => scene.models().any(|(_, model)| {
            model.mesh.as_deref().is_some_and(has_pbr)
                || model.instances.get(0).is_some_and(|first| has_pbr(&first.mesh))
        }),
    }
}
