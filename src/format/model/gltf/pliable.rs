//! Morph targets, joints and skins: what lets a mesh change its shape.

use std::fmt::Display;

use glam::Affine3;

use super::{
    accessor::{Accessor, Rows},
    attributes::Attributes,
    file::File,
    geometry::{Colors, Reading, Tangents},
    hierarchy::affine_part,
    json::Int,
};
use crate::{
    format::input::LoadError,
    scene::animation::{Influences, MorphTarget, Pliable, Skin},
};

pub(super) fn read(
    attributes: &Attributes,
    reading: &Reading,
    is_skinned: bool,
) -> Result<Pliable, LoadError> {
    let targets = (0..attributes.primitive.targets.len()).map(|at| target(attributes, reading, at));
    Ok(Pliable {
        targets: targets.collect::<Result<_, _>>()?,
        influences: if is_skinned { influences(attributes)? } else { Vec::new() },
    })
}

fn target(
    attributes: &Attributes,
    reading: &Reading,
    index: usize,
) -> Result<MorphTarget, LoadError> {
    let mut target = MorphTarget {
        positions: attributes.read_target(index, "POSITION")?,
        normals: attributes.read_target(index, "NORMAL")?,
        ..MorphTarget::default()
    };
    if reading.tangents == Tangents::Needed {
        target.tangents = attributes.read_target(index, "TANGENT")?;
    }
    // Only a level treats them otherwise, and its engine morphs no colours.
    if reading.colors == Colors::AsStored {
        target.colors = attributes.read_target(index, "COLOR_0")?;
    }
    for set in reading.uvs.sets() {
        let mut changes = attributes.read_target(index, &set.attribute())?;
        set.apply_to_changes(&mut changes);
        target.uv_sets.push(changes);
    }
    Ok(target)
}

fn influences(attributes: &Attributes) -> Result<Vec<Influences>, LoadError> {
    let mut sets = Vec::new();
    loop {
        let joints = attributes.read::<4>(&format!("JOINTS_{}", sets.len()))?;
        let weights = attributes.read::<4>(&format!("WEIGHTS_{}", sets.len()))?;
        if joints.is_empty() || weights.is_empty() {
            return Ok(sets);
        }
        let pair = |(joints, weights): ([f32; 4], [f32; 4])| {
            std::array::from_fn(|i| (joints[i] as u32, weights[i]))
        };
        sets.push(joints.into_iter().zip(weights).map(pair).collect());
    }
}

/// The highest joint that has any weight.
pub(super) fn last_joint(pliable: &Pliable) -> Option<u32> {
    let all = pliable.influences.iter().flat_map(|set| set.as_flattened());
    all.filter(|(_, weight)| *weight != 0.0).map(|&(joint, _)| joint).max()
}

pub(super) fn skin(file: &File, index: Int, at: impl Display) -> Result<Skin, LoadError> {
    let skin = file.item(&file.json.skins, "skin", index, at)?;
    let at = format_args!("skins[{index}]");
    file.spend::<(u32, Affine3)>(skin.joints.len(), at)?;
    let matrices = match skin.inverse_bind_matrices {
        Some(accessor) => Some(Accessor::new(file, accessor, at)?.floats::<16>(Rows::All)?),
        None => None,
    };
    let joints = skin.joints.len();
    if let Some(matrices) = matrices.as_ref().map(Vec::len).filter(|&count| count < joints) {
        let cause = format!("it has {joints} joints but {matrices} matrices");
        return Err(file.invalid(at, cause));
    }
    let joint = |(position, &node): (usize, &Int)| {
        file.item(&file.json.nodes, "node", node, at)?;
        Ok((node.0, matrices.as_ref().map_or(Affine3::IDENTITY, |all| affine_part(&all[position]))))
    };
    skin.joints.iter().enumerate().map(joint).collect()
}
