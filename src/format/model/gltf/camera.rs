//! glTF cameras.

use glam::Affine3;

use super::{file::File, json::Int};
use crate::{
    draw::Projection,
    format::{input::LoadError, model::choice},
    scene::{Camera, ModelId},
};

/// A camera that a node of the scene carries. Both indices are in range.
pub(super) struct PlacedCamera {
    pub node: Int,
    pub camera: Int,
    pub model: ModelId,
    pub world: Affine3,
}

/// The camera that the user chose, or else the first in the scene.
pub(super) fn choose<'a>(
    file: &File,
    placed: &'a [PlacedCamera],
) -> Result<Option<(&'a PlacedCamera, Camera)>, LoadError> {
    if file.context.options.overrides.auto_camera {
        return Ok(None);
    }
    let json = &file.json;
    let position = match &file.context.options.camera {
        None => 0,
        Some(choice) => {
            let names = |&PlacedCamera { node, camera, .. }: &PlacedCamera| {
                let names = [&json.nodes[node.get()].name, &json.cameras[camera.get()].name];
                (camera.get(), names.map(Option::as_deref))
            };
            choice::find(
                &file.path,
                "camera",
                choice,
                &placed.iter().map(names).collect::<Vec<_>>(),
            )?
        }
    };
    placed.get(position).map(|placed| Ok((placed, convert(file, placed)?))).transpose()
}

/// The file's aspect ratio and `xmag` are not used: the frame's shape gives the width.
fn convert(file: &File, placed: &PlacedCamera) -> Result<Camera, LoadError> {
    let json = &file.json.cameras[placed.camera.get()];
    let at = format_args!("cameras[{}]", placed.camera);
    let (projection, near, far) = match (&*json.kind, &json.perspective, &json.orthographic) {
        ("perspective", Some(lens), _) => {
            let fov_y_degrees = lens.yfov.to_degrees() as f32;
            (
                Projection::Perspective { fov_y_degrees },
                lens.znear,
                lens.zfar.unwrap_or(f64::INFINITY),
            )
        }
        ("orthographic", _, Some(lens)) => {
            let height = (2.0 * lens.ymag.abs()) as f32;
            (Projection::Orthographic { height }, lens.znear, lens.zfar)
        }
        (kind, ..) => {
            return Err(file.invalid(at, format_args!("it has no lens of its type, {kind:?}")));
        }
    };
    let mut camera = Camera::new(placed.world, projection);
    (camera.near, camera.far) = (near as f32, far as f32);
    camera.view().map(|_| camera).map_err(|cause| file.invalid(at, cause))
}
