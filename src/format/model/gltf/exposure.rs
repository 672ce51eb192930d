//! The automatic exposure. Exporters disagree on the units of light by a factor of 683, so no fixed
//! scale would show every file.

use glam::{DVec3, Vec3};

use super::file::File;
use crate::{
    draw::{Bounds, Cone, Cull, Falloff, Light, Shading},
    format::model::placed::{Placed, placements},
    scene::{Part, Scene},
};

const METERED_MESHES: usize = 256;
const METERED_PARTS: usize = 8;
const METERED_TRIANGLES: usize = 32;

/// A file that means π lux writes it with a few digits, and is not dimmed for the rounding.
const WHITE: f64 = 1.001;

/// What `lights` are multiplied by, so that the median of the meshes that they reach gets no more
/// than shows white as white. Dimming leaves a note.
pub(super) fn automatic(file: &File, scene: &Scene, lights: &[Light]) -> f32 {
    let eye = scene.effective_camera().pose.translation.as_dvec3();
    let mut placed = placements(scene);
    placed.retain(|placed| placed.mesh.parts().iter().any(takes_light));
    let subjects = placed.iter().step_by(placed.len() / METERED_MESHES + 1);
    let mut readings: Vec<f64> = (subjects.map(|placed| Subject::new(placed, eye)))
        .map(|subject| lights.iter().map(|light| subject.reading(light)).sum())
        .filter(|&reading| reading > 0.0)
        .collect();
    readings.sort_by(f64::total_cmp);
    let Some(&median) = readings.get(readings.len() / 2).filter(|&&median| median > WHITE) else {
        return 1.0;
    };
    let exposure = median.recip() as f32;
    let shown: f32 = format!("{exposure:.2e}").parse().unwrap_or(exposure);
    file.context.note(
        &file.path,
        format_args!(
            "the lights are dimmed to an exposure of {shown}, so that the model is not burnt \
             out; --exposure 1 leaves them as they are"
        ),
    );
    exposure
}

fn takes_light(part: &Part) -> bool {
    part.material().is_some_and(|material| material.surface.shading != Shading::Unlit)
}

/// One mesh in the world.
struct Subject {
    min: DVec3,
    max: DVec3,
    /// A point and the front of some of its triangles. A line or a point has a zero front.
    faces: Vec<(DVec3, DVec3)>,
}

impl Subject {
    fn new(Placed { mesh, world, .. }: &Placed, eye: DVec3) -> Self {
        let Bounds { min, max } = mesh.bounds().transformed(world);
        let world = world.as_daffine3();
        let winding = if world.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
        let mut faces = Vec::new();
        for part in mesh.parts().iter().step_by(mesh.parts().len() / METERED_PARTS + 1) {
            let (positions, all) =
                (&part.geometry().vertices().positions, part.geometry().triangles());
            let point = |i: u32| world.transform_point3(Vec3::from(positions[i as usize]).into());
            let two_sided = part.material().is_some_and(|material| material.cull == Cull::None);
            for corners in all.iter().step_by(all.len() / METERED_TRIANGLES + 1) {
                let [a, b, c] = corners.map(point);
                let front = (b - a).cross(c - a) * winding;
                faces.push((a, if two_sided && front.dot(eye - a) < 0.0 { -front } else { front }));
            }
        }
        Self { min: min.into(), max: max.into(), faces }
    }

    /// How much of a light arrives, where 1 shows white as white.
    fn reading(&self, light: &Light) -> f64 {
        match *light {
            Light::Directional { color, direction } if self.faces(|_| -direction.as_dvec3()) => {
                color.max_element().into()
            }
            Light::Point { color, position, falloff: Falloff::InverseSquare { range }, cone }
                if self.faces(|point| position.as_dvec3() - point) =>
            {
                let (position, center) = (position.as_dvec3(), self.min.midpoint(self.max));
                // A light inside a room is as far from the walls as the room is large.
                let half_radius = self.max.distance(self.min) / 4.0;
                let distance = position.distance(center).max(half_radius).max(1e-6);
                let share = self.best_share(position, range.into(), cone);
                f64::from(color.max_element()) * share / (distance * distance)
            }
            _ => 0.0,
        }
    }

    fn faces(&self, to_light: impl Fn(DVec3) -> DVec3) -> bool {
        let is_lit = |&(point, front): &(DVec3, DVec3)| front.dot(to_light(point)) > 0.0;
        self.faces.iter().any(is_lit) || self.faces.iter().all(|face| face.1 == DVec3::ZERO)
    }

    /// The most that a light's range and cone let through to the box: at its nearest point, at its
    /// centre and corners, and where the cone's axis meets each of its sides.
    fn best_share(&self, position: DVec3, range: f64, cone: Option<Cone>) -> f64 {
        let Self { min, max, .. } = *self;
        let axis = cone.map_or(DVec3::ZERO, |cone| cone.direction.as_dvec3());
        let along = [min, max].into_iter().flat_map(|side| ((side - position) / axis).to_array());
        let met =
            along.filter(|way| way.is_finite() && *way > 0.0).map(|way| position + axis * way);
        let corner =
            |bits: u8| DVec3::select([1, 2, 4].map(|bit| bits & bit == 0).into(), min, max);
        let probes = [position, min.midpoint(max)].into_iter().chain((0..8).map(corner)).chain(met);
        let share = |probe: DVec3| {
            let ray = probe.max(min).min(max) - position;
            let reach = ray.length_squared() / (range * range);
            let spread = cone.map_or(1.0, |Cone { cos_inner, cos_outer, .. }| {
                let inside = ray.normalize_or_zero().dot(axis) - f64::from(cos_outer);
                (inside / f64::from(cos_inner - cos_outer).max(1e-3)).clamp(0.0, 1.0)
            });
            (1.0 - reach * reach).max(0.0) * spread * spread
        };
        probes.map(share).fold(0.0, f64::max)
    }
}
