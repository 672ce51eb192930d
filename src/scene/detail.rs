//! What changes with a model's distance: its level of detail and its fades.
//!
//! Both measure from the camera to the centre of the model's complete bounds.

use alloc::vec::Vec;

use super::{instance::Instances, mesh::Mesh};
use crate::Arc;

/// What a model draws in place of its own mesh and placements.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Level {
    /// Stands in for the model's mesh.
    pub mesh: Option<Arc<Mesh>>,
    /// Stand in for the model's placements.
    pub instances: Instances,
}

impl Level {
    /// A level with a mesh, placements, or both.
    pub fn new(mesh: impl Into<Option<Arc<Mesh>>>, instances: Instances) -> Self {
        Self { mesh: mesh.into(), instances }
    }
}

/// Levels of detail. At distance d the level is `floor(d / step)` plus the scene's and this bias,
/// and at least 0. Level 0 is the model itself.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lod {
    /// The distance that each level covers. 0 switches levels off.
    pub step: f32,
    /// Added to the level.
    pub bias: i32,
    /// Levels 1 and up. `None` stands for the model itself.
    pub levels: Vec<Option<Level>>,
    /// Past the last level, draw nothing rather than the last level.
    pub vanish: bool,
}

impl Lod {
    /// Levels with no bias, of which the last goes on for ever.
    pub fn new(step: f32, levels: Vec<Option<Level>>) -> Self {
        Self { step, bias: 0, levels, vanish: false }
    }

    /// `None` where the model vanishes, and `Some(None)` where it draws itself.
    pub(crate) fn choose(&self, distance: f32, scene_bias: i32) -> Option<Option<&Level>> {
        if self.step == 0.0 {
            return Some(None);
        }
        let steps = i64::from((distance / self.step) as u32);
        let level = steps + i64::from(scene_bias) + i64::from(self.bias);
        if level <= 0 {
            return Some(None);
        }
        match usize::try_from(level - 1).ok().and_then(|index| self.levels.get(index)) {
            Some(level) => Some(level.as_ref()),
            None if self.vanish => None,
            None => Some(self.levels.last().and_then(Option::as_ref)),
        }
    }
}

/// Two distances between which a model's opacity changes evenly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fade {
    /// Where the change starts.
    pub near: f32,
    /// Where it is complete. Not less than `near`. 0 switches the fade off.
    pub far: f32,
}

impl Fade {
    /// 0 up to `near`, and 1 from `far` on.
    pub(crate) fn progress(self, distance: f32) -> f32 {
        if distance >= self.far {
            1.0
        } else if distance <= self.near {
            0.0
        } else {
            (distance - self.near) / (self.far - self.near)
        }
    }

    /// The opacity that fading out leaves.
    pub(crate) fn remainder(self, distance: f32) -> f32 {
        if self.far == 0.0 { 1.0 } else { 1.0 - self.progress(distance) }
    }
}
