//! How one model looks from the camera: whether at all, in what detail, and how faded.

use glam::{Affine3, Mat3, Vec3};

use super::{error::PlanError, frustum::Frustum};
use crate::draw::{Projection, View};
use crate::scene::{Billboard, Content, Model, Node, Scene};

/// The camera, and what it takes to look at models with it.
pub(crate) struct Eye {
    pub view: View,
    pub position: Vec3,
    frustum: Option<Frustum>,
    lod_bias: i32,
}

/// A model that the frame draws, unless it is culled.
pub(crate) struct Sight<'a> {
    /// Its index in the tree.
    pub index: u32,
    pub model: &'a Model,
    pub world: &'a Affine3,
    pub content: Content<'a>,
    /// The middle of its complete bounds, in the world.
    pub center: Vec3,
    /// Above 0, and at most 1.
    pub fade: f32,
    /// Whether culling is on, and it cannot reach the frame.
    pub culled: bool,
}

impl Eye {
    pub fn new(scene: &Scene, view: View, culling: bool) -> Self {
        let frustum = culling.then(|| Frustum::new(view, scene.size));
        Self { frustum, lod_bias: scene.lod_bias, ..Self::at(view) }
    }

    /// One that culls nothing.
    pub fn at(view: View) -> Self {
        Self { view, position: view.eye(), frustum: None, lod_bias: 0 }
    }

    /// `None` if the model has nothing to draw. `turned` says that its batch is a billboard.
    #[inline(always)]
    pub fn sight<'a>(
        &self,
        index: u32,
        node: &'a Node,
        world: &'a Affine3,
        turned: bool,
    ) -> Result<Option<Sight<'a>>, PlanError> {
        let (model, mut content) = (&node.model, node.content(None));
        let mut extent = content.extent();
        // Any entry of `world` that is not finite shows here, even where it multiplies 0.
        let center = world.transform_point3(extent.bounds.center());
        let mut fade = 1.0;
        if model.lod.is_some() || model.fade_in.is_some() || model.fade_out.is_some() {
            let distance = center.as_dvec3().distance(self.position.as_dvec3()) as f32;
            fade = model.fade_in.map_or(1.0, |fade| fade.progress(distance))
                * model.fade_out.map_or(1.0, |fade| fade.remainder(distance));
            match model.lod.as_ref().map(|lod| lod.choose(distance, self.lod_bias)) {
                Some(None) => return Ok(None),
                Some(Some(level @ Some(_))) => {
                    content = node.content(level);
                    // A level may stick out of the model's bounds, and must not be culled there.
                    extent = extent.union(content.extent());
                }
                _ => {}
            }
        }
        if extent.counts.triangles == 0 || fade <= 0.0 {
            return Ok(None);
        }
        if !center.is_finite() {
            return Err(PlanError::Overflow(model.name.clone()));
        }
        let turned = turned || extent.billboard || model.style.billboard != Billboard::Off;
        let culled = !turned
            && self.frustum.as_ref().is_some_and(|frustum| {
                let middle = match model.lod {
                    Some(_) => world.transform_point3(extent.bounds.center()),
                    None => center,
                };
                frustum.excludes(extent.bounds, world, middle)
            });
        Ok(Some(Sight { index, model, world, content, center, fade, culled }))
    }

    /// The way from a point to the viewer, who under an orthographic lens is the same way from all.
    fn towards_from(&self, point: Vec3) -> Vec3 {
        match self.view.projection {
            Projection::Perspective { .. } => self.position - point,
            Projection::Orthographic { .. } => self.view.world_to_view.matrix3.row(2),
        }
    }
}

impl Sight<'_> {
    /// The model's world transform for a part whose material asks for `billboard`.
    #[inline(always)]
    pub fn transform(&self, billboard: Billboard, eye: &Eye) -> Affine3 {
        match (self.model.style.billboard, billboard) {
            (Billboard::Off, Billboard::Off) => *self.world,
            (Billboard::Off, mode) | (mode, _) => facing(self.world, mode, eye),
        }
    }
}

/// Keeps position, scale and mirroring, and replaces the rotation with one that points +z at `eye`.
pub(crate) fn facing(world: &Affine3, mode: Billboard, eye: &Eye) -> Affine3 {
    let towards = eye.towards_from(world.translation);
    let level = Vec3::new(towards.x, 0.0, towards.z).normalize_or(Vec3::Z);
    let z = if mode == Billboard::Yaw { level } else { towards.normalize_or(Vec3::Z) };
    let x = Vec3::Y.cross(level);
    let Mat3 { x_axis, y_axis, z_axis } = world.matrix3;
    let width = if mirrors(world) { -x_axis.length() } else { x_axis.length() };
    Affine3::from_cols(
        x * width,
        z.cross(x) * y_axis.length(),
        z * z_axis.length(),
        world.translation,
    )
}

/// Whether a transform turns counter-clockwise into clockwise.
#[inline(always)]
pub(crate) fn mirrors(transform: &Affine3) -> bool {
    match transform.matrix3.determinant() {
        volume if volume.is_normal() => volume < 0.0,
        _ => transform.matrix3.as_dmat3().determinant() < 0.0,
    }
}
