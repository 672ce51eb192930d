//! Limits on what a few lines can ask for. Each is checked before the memory is allocated.

use crate::draw::{Color, Grouped};
use crate::format::input::limits::DECODED_BYTES;
use crate::format::scene_file::json::{Offset, Result};
use crate::scene::{AutoBatch, Counts, Model};

/// What a model or a sprite node takes in a scene, its name included, rounded up.
pub const NODE_BYTES: u64 = 512;
pub const PLACEMENT_BYTES: u64 = 52;
/// A run of triangles with one material, as a mesh, a merge or a placement's look keeps it.
pub const SPAN_BYTES: u64 = 128;
/// A position, a normal and texture coordinates.
const PLAIN_VERTEX_BYTES: u64 = 32;
pub const COLOR_BYTES: u64 = 16;
const TRIANGLE_BYTES: u64 = 12;

/// What is counted.
#[derive(Clone, Copy)]
pub enum Cost {
    Nodes,
    Placements,
    Parts,
    Frames,
    /// Nodes and placements that steps touch.
    Edits,
    Bytes,
}

impl Cost {
    fn limit(self) -> (u64, &'static str) {
        match self {
            Self::Nodes => (1 << 20, "models and sprite nodes"),
            Self::Placements => (1 << 23, "placements"),
            Self::Parts => (1 << 20, "mesh parts"),
            Self::Frames => (1 << 12, "frames"),
            Self::Edits => (1 << 26, "nodes and placements touched by steps"),
            Self::Bytes => (DECODED_BYTES, "bytes of textures, meshes, nodes and frames"),
        }
    }
}

/// What one file has asked for so far. Nothing is given back.
#[derive(Default)]
pub struct Budget([u64; 6]);

impl Budget {
    pub fn spend(&mut self, cost: Cost, amount: u64, at: Offset) -> Result<()> {
        let (spent, (limit, what)) = (&mut self.0[cost as usize], cost.limit());
        *spent = spent.saturating_add(amount);
        if *spent > limit {
            let (spent, limit) = (Grouped(*spent), Grouped(limit));
            return at.over_limit(format_args!("this makes {spent} {what}; the limit is {limit}"));
        }
        Ok(())
    }

    pub fn spend_nodes(&mut self, nodes: u64, at: Offset) -> Result<()> {
        self.spend(Cost::Nodes, nodes, at)?;
        self.spend(Cost::Bytes, nodes.saturating_mul(NODE_BYTES), at)
    }

    pub fn spend_placements(&mut self, placements: u64, at: Offset) -> Result<()> {
        self.spend(Cost::Placements, placements, at)?;
        self.spend(Cost::Bytes, placements * PLACEMENT_BYTES, at)
    }

    pub fn spend_parts(&mut self, parts: u64, at: Offset) -> Result<()> {
        self.spend(Cost::Parts, parts, at)?;
        self.spend(Cost::Bytes, parts * SPAN_BYTES, at)
    }
}

/// Geometry whose vertices have a position, a normal and texture coordinates.
pub fn shape_bytes(Counts { triangles, vertices }: Counts) -> u64 {
    let triangles = triangles.saturating_mul(TRIANGLE_BYTES);
    vertices.saturating_mul(PLAIN_VERTEX_BYTES).saturating_add(triangles)
}

/// The same with colours.
pub fn geometry_bytes(counts: Counts) -> u64 {
    shape_bytes(counts).saturating_add(counts.vertices.saturating_mul(COLOR_BYTES))
}

/// What merging copies of a model's mesh and placements.
pub fn merge_bytes(model: &Model) -> u64 {
    let parts = model.mesh.iter().flat_map(|mesh| mesh.parts());
    let own: u64 = parts.map(|part| part.geometry().bytes() as u64 + SPAN_BYTES).sum();
    let tint = u64::from(model.color != Color::WHITE) * model.own_counts().vertices * COLOR_BYTES;
    let spans = model.instances.len() as u64 * SPAN_BYTES;
    geometry_bytes(model.instances.counts()).saturating_add(own + tint + spans)
}

/// The same if the model merges by itself, and otherwise nothing.
pub fn automatic_merge_bytes(model: &Model) -> u64 {
    if model.auto_batch == AutoBatch::Static { merge_bytes(model) } else { 0 }
}
