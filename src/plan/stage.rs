//! What a whole frame shares: its size, camera, lights and fog, checked once.

use glam::Vec3;

use super::error::PlanError;
use crate::draw::{Cone, DrawList, Falloff, Light};
use crate::scene::{Camera, DepthMode, Poses, Scene};

/// Copies the scene's settings into an empty list.
pub(super) fn set(scene: &Scene, poses: &Poses, list: &mut DrawList) -> Result<(), PlanError> {
    check_settings(scene).map_err(PlanError::Setting)?;
    let framing = || Camera::framing(scene.tree.bounds(poses), scene.size);
    list.view = scene.camera.unwrap_or_else(framing).view().map_err(|why| match scene.camera {
        Some(_) => PlanError::Camera(why),
        None => PlanError::Camera("the models are too large, or too far out, to be framed"),
    })?;
    if !list.view.world_to_view.is_finite() || !list.view.view_to_clip(scene.size).is_finite() {
        return Err(PlanError::Camera("its matrix is too large to be finite"));
    }
    (list.size, list.color_space) = (scene.size, scene.color_space);
    (list.blend_space, list.samples) = (scene.blend_space, scene.samples);
    list.keeps_alpha = scene.keeps_alpha;
    (list.background, list.fog) = (scene.background, scene.fog);
    for (index, &light) in scene.lights.iter().enumerate() {
        list.lights.push(resolve(light).map_err(|why| PlanError::Light(index, why))?);
    }
    Ok(())
}

fn check_settings(scene: &Scene) -> Result<(), &'static str> {
    require(scene.background.is_finite(), "the background is not finite")?;
    if let Some(fog) = scene.fog {
        let finite = fog.color.is_finite() && (fog.end - fog.start).is_finite();
        require(finite, "the fog has a number that is not finite")?;
        require(fog.start <= fog.end, "the fog must not end before it starts")?;
    }
    if let DepthMode::Painter { buckets } = scene.depth {
        require((1..=1 << 16).contains(&buckets), "a painter's sort has 1 to 65,536 buckets")?;
    }
    Ok(())
}

/// Checks a light and gives its directions unit length.
fn resolve(mut light: Light) -> Result<Light, &'static str> {
    let color = match &mut light {
        Light::Ambient { color } => color,
        Light::Sky { above, below } => {
            require(below.is_finite(), "its colour is not finite")?;
            above
        }
        Light::Directional { color, direction } => {
            *direction = unit(*direction)?;
            color
        }
        Light::Point { color, position, falloff, cone } => {
            require(position.is_finite(), "its position is not finite")?;
            if let Falloff::InverseSquare { range }
            | Falloff::Bounded { range }
            | Falloff::SoftBounded { range } = *falloff
            {
                require(range > 0.0, "its range must be positive")?;
            }
            if let Some(Cone { direction, cos_inner, cos_outer }) = cone {
                require((*cos_inner - *cos_outer).is_finite(), "its cone is not finite")?;
                *direction = unit(*direction)?;
            }
            color
        }
    };
    require(color.is_finite(), "its colour is not finite")?;
    Ok(light)
}

fn unit(direction: Vec3) -> Result<Vec3, &'static str> {
    let unit = direction.as_dvec3().try_normalize();
    Ok(unit.ok_or("its direction must be finite and not zero")?.as_vec3())
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(otherwise) }
}
