//! The node graph: checked to be a forest, and each node's transform and name.

use std::collections::BTreeSet;

use glam::{Affine3, Vec3};

use super::{
    file::File,
    json::{Int, Node},
};
use crate::{
    draw::Name,
    format::input::{LoadError, limits},
    scene::{Transform, animation::unit_rotation},
};

/// Proof that every child index is in range, and that no node has two parents or is its own
/// ancestor.
pub(super) struct Hierarchy {
    parents: Vec<Option<Int>>,
    /// Every node, each after its parent.
    order: Vec<Int>,
}

impl Hierarchy {
    pub fn new(file: &File) -> Result<Self, LoadError> {
        let nodes = &file.json.nodes;
        if nodes.len() > limits::MODEL_OBJECTS {
            let cause = format!("there are more than the limit of {}", limits::MODEL_OBJECTS);
            return Err(file.over_limit("nodes", cause));
        }
        let mut parents = vec![None; nodes.len()];
        for (parent, node) in (0..).map(Int).zip(nodes) {
            let at = format_args!("nodes[{parent}].children");
            for &child in &node.children {
                file.item(nodes, "node", child, at)?;
                if let Some(other) = parents[child.get()].replace(parent) {
                    let cause = format!(
                        "node {child} is already a child of node {other}; \
                         nodes must form trees, without cycles or shared children"
                    );
                    return Err(file.invalid(at, cause));
                }
            }
        }
        let mut hierarchy = Self { parents, order: Vec::new() };
        hierarchy.order = hierarchy.roots().collect();
        let mut next = 0;
        while let Some(node) = hierarchy.order.get(next) {
            hierarchy.order.extend_from_slice(&nodes[node.get()].children);
            next += 1;
        }
        match hierarchy.node_in_cycle() {
            None => Ok(hierarchy),
            Some(node) => Err(file.invalid(
                format_args!("nodes[{node}]"),
                "the node is its own ancestor: its children form a cycle",
            )),
        }
    }

    /// What no root leads to lies in or under a cycle.
    fn node_in_cycle(&self) -> Option<Int> {
        let mut reached = vec![false; self.parents.len()];
        self.order.iter().for_each(|node| reached[node.get()] = true);
        let below = Int(reached.iter().position(|reached| !reached)? as u32);
        std::iter::successors(Some(below), |node| self.parents[node.get()]).nth(reached.len())
    }

    pub fn parent(&self, node: Int) -> Option<Int> {
        self.parents[node.get()]
    }

    pub fn roots(&self) -> impl Iterator<Item = Int> {
        (0..self.parents.len() as u32).map(Int).filter(|&node| self.parent(node).is_none())
    }

    /// For each node, whether any of its ancestors is marked.
    pub fn below_any(&self, marked: &[bool]) -> Vec<bool> {
        let mut below = vec![false; self.parents.len()];
        for &node in &self.order {
            below[node.get()] =
                self.parent(node).is_some_and(|p| marked[p.get()] || below[p.get()]);
        }
        below
    }
}

/// A matrix in columns without its bottom row, whatever that holds.
pub(super) fn affine_part(matrix: &[f32; 16]) -> Affine3 {
    let [x, y, z, w] = [0, 4, 8, 12].map(|start| Vec3::from_slice(&matrix[start..]));
    Affine3::from_cols(x, y, z, w)
}

/// The transform from a node to its parent, which need not be finite.
pub(super) fn stored_transform(node: &Node) -> Transform {
    match &node.matrix {
        Some(matrix) => affine_part(matrix).into(),
        None => compose(node.translation, node.rotation, node.scale),
    }
}

/// A translation, a quaternion and a scale as one transform.
pub(super) fn compose(
    translation: [f32; 3],
    rotation: Option<[f32; 4]>,
    scale: Option<[f32; 3]>,
) -> Transform {
    let rotation = unit_rotation(rotation.unwrap_or_default().into());
    let scale = scale.map_or(Vec3::ONE, Vec3::from);
    Transform::new(translation.into(), rotation, scale)
}

/// A name for each of a file's nodes: its own if it is the first to have it, or else `node#N`.
pub(super) fn node_names(file: &File) -> Vec<Name> {
    let mut taken = BTreeSet::new();
    let name = |(index, node): (usize, &Node)| -> Name {
        let own =
            node.name.as_deref().filter(|name| !name.is_empty() && !name.starts_with("node#"));
        match own.map(Name::from) {
            Some(name) if taken.insert(name.clone()) => name,
            _ => format!("node#{index}").into(),
        }
    };
    file.json.nodes.iter().enumerate().map(name).collect()
}
