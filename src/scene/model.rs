//! One node of the model tree, as a user describes it.

use alloc::boxed::Box;

use glam::Vec3;

use super::{
    detail::{Fade, Lod},
    error::SceneError,
    instance::Instances,
    limits::Counts,
    material::{Billboard, BlendMode},
    mesh::Mesh,
    transform::Transform,
};
use crate::Arc;
use crate::draw::{Bounds, Color, Cull, Name};

/// One node of the model tree. It draws its own mesh and then its placements.
///
/// Children inherit only the transform and `visible`; placements inherit everything. A clone
/// shares meshes, prototypes and tables.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model {
    /// Unique in its scene.
    pub name: Name,
    /// Its own geometry.
    pub mesh: Option<Arc<Mesh>>,
    /// Placements of other meshes.
    pub instances: Instances,
    /// Where it stands in its parent.
    pub transform: Transform,
    /// Multiplies its materials' colours.
    pub color: Color,
    /// When false, the whole subtree is hidden.
    pub visible: bool,
    /// Tetra3D's flag: when false, its mesh and placements are hidden but its children are not.
    pub mesh_visible: bool,
    /// What happens to it whenever its place in the tree changes.
    pub auto_batch: AutoBatch,
    /// How it is drawn, over and above its materials.
    pub style: Style,
    /// What it draws at a distance.
    pub lod: Option<Arc<Lod>>,
    /// It appears between these distances.
    pub fade_in: Option<Fade>,
    /// It disappears between these distances.
    pub fade_out: Option<Fade>,
}

/// Tetra3D's automatic batching.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum AutoBatch {
    /// The model draws alone.
    #[default]
    Off,
    /// It joins a dynamic batch of models with the same first material.
    Dynamic,
    /// Each part is merged with others of the same material, for good.
    Static,
}

/// How a model and its placements are drawn, over and above their materials.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Style {
    /// Replaces the materials' face culling.
    pub cull: Option<Cull>,
    /// Replaces the materials' blend mode.
    pub blend: Option<BlendMode>,
    /// When false it ignores depth. Under a painter's sort it is an overlay, drawn last.
    pub depth_test: bool,
    /// When false it leaves no depth. Under a painter's sort it is background, drawn first.
    pub depth_write: bool,
    /// Tests and sorts it as if it were this much nearer, in world units.
    pub depth_bias: f32,
    /// Under a painter's sort, every bucket that it touches is sorted exactly.
    pub precise_sort: bool,
    /// Turns the model and its placements towards the camera, as one.
    pub billboard: Billboard,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            cull: None,
            blend: None,
            depth_test: true,
            depth_write: true,
            depth_bias: 0.0,
            precise_sort: false,
            billboard: Billboard::Off,
        }
    }
}

/// A model with placements cannot become a prototype. This hands it back untouched.
#[derive(Debug, thiserror::Error)]
#[error("\"{}\" has placements, and instances cannot be nested", .0.name)]
pub struct FreezeError(pub Box<Model>);

impl Model {
    /// A visible, white model at its parent's origin, with nothing to draw.
    pub fn new(name: impl Into<Name>) -> Self {
        Self {
            name: name.into(),
            mesh: None,
            instances: Instances::default(),
            transform: Transform::IDENTITY,
            color: Color::WHITE,
            visible: true,
            mesh_visible: true,
            auto_batch: AutoBatch::Off,
            style: Style::default(),
            lod: None,
            fade_in: None,
            fade_out: None,
        }
    }

    /// Sets `mesh`.
    pub fn with_mesh(self, mesh: impl Into<Arc<Mesh>>) -> Self {
        Self { mesh: Some(mesh.into()), ..self }
    }

    /// Sets the position.
    pub fn at(mut self, position: Vec3) -> Self {
        self.transform.position = position;
        self
    }

    /// Turns the model into a prototype: its mesh, without its pose, style or levels of detail.
    /// Merged geometry belongs to the scene, and is no part of it.
    pub fn freeze(self) -> Result<Arc<Mesh>, FreezeError> {
        if !self.instances.is_empty() {
            return Err(FreezeError(Box::new(self)));
        }
        Ok(self.mesh.unwrap_or_else(|| Arc::new(Mesh::new(self.name, []))))
    }

    /// The triangles and vertices of its own mesh alone.
    pub fn own_counts(&self) -> Counts {
        self.mesh.as_ref().map(|mesh| mesh.counts()).unwrap_or_default()
    }

    /// The triangles and vertices of its own mesh and all its placements.
    pub fn counts(&self) -> Counts {
        self.own_counts() + self.instances.counts()
    }

    /// The box around its own mesh and all its placements, in its own space.
    pub fn bounds(&self) -> Bounds {
        let own = self.mesh.as_ref().map(|mesh| mesh.bounds()).unwrap_or_default();
        own.union(self.instances.extent().bounds)
    }

    pub(super) fn check(&self) -> Result<(), SceneError> {
        let fades = || self.fade_in.iter().chain(&self.fade_out);
        let step = self.lod.as_ref().map_or(0.0, |lod| lod.step);
        let finite = [
            ("transform", self.transform.matrix().is_finite()),
            ("colour", self.color.is_finite()),
            ("depth bias", self.style.depth_bias.is_finite()),
            ("fade", fades().all(|fade| (fade.far - fade.near).is_finite())),
            ("LOD step", step.is_finite()),
        ];
        if let Some(&(what, _)) = finite.iter().find(|(_, finite)| !finite) {
            return Err(SceneError::NotFinite { name: self.name.clone(), what });
        }
        let rule = if step < 0.0 {
            "the LOD step must not be negative"
        } else if fades().any(|fade| fade.far < fade.near) {
            "a fade's far distance must not be less than its near one"
        } else {
            return Ok(());
        };
        Err(SceneError::OutOfRange { name: self.name.clone(), rule })
    }
}
