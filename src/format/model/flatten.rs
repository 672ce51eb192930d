//! All that a scene shows, as one mesh.

use std::{path::Path, sync::Arc};

use glam::Affine3;

use super::{
    context::Context,
    placed::{Placed, placements},
};
use crate::{
    draw::Color,
    format::input::LoadError,
    scene::{Material, Mesh, Part, Scene},
};

/// About what a part takes besides its vertices and triangles, with a tinted material.
const PART_BYTES: u64 = 512;

pub(super) fn flatten(context: &Context, file: &Path, scene: &Scene) -> Result<Mesh, LoadError> {
    let placed = placements(scene);
    let copied = placed.iter().filter(|placed| placed.world != Affine3::IDENTITY);
    let parts = copied.flat_map(|placed| placed.mesh.parts());
    context.spend(parts.map(|part| part.geometry().bytes() as u64).sum(), file, "")?;
    let parts: usize = placed.iter().map(|placed| placed.mesh.parts().len()).sum();
    context.spend(parts as u64 * PART_BYTES, file, "")?;
    let mut parts = Vec::new();
    for Placed { mesh, world, color } in placed {
        let mesh = match world == Affine3::IDENTITY {
            true => mesh,
            false => Arc::new(mesh.transformed(world).map_err(|e| LoadError::invalid(file, e))?),
        };
        parts.extend(mesh.parts().iter().map(|part| tinted(part, color)));
    }
    Ok(Mesh::new(&*file.file_stem().unwrap_or_default().to_string_lossy(), parts))
}

fn tinted(part: &Part, color: Color) -> Part {
    if color == Color::WHITE {
        return part.clone();
    }
    let material = part.material().map(|material| Material::clone(material)).unwrap_or_default();
    part.with_material(Arc::new(Material { color: material.color * color, ..material }))
}
