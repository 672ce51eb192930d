//! Which texture coordinates a material reads, and where a geometry keeps them.

use std::fmt::Display;

use glam::{Affine2, Vec2};

use super::{
    file::File,
    json::{self, Int},
};
use crate::format::input::LoadError;

/// One of the file's sets of coordinates, and a transform.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct UvSource {
    set: Int,
    /// The bits of an affine transform's columns.
    transform: Option<[u32; 6]>,
}

impl UvSource {
    pub fn new(file: &File, usage: &json::TextureUse, at: impl Display) -> Result<Self, LoadError> {
        let Some(transform) = &usage.extensions.transform else {
            return Ok(Self { set: usage.tex_coord, transform: None });
        };
        let ([du, dv], [su, sv]) = (transform.offset, transform.scale.unwrap_or([1.0; 2]));
        file.finite([du, dv, su, sv, transform.rotation], at)?;
        let (sin, cos) = libm::sincosf(transform.rotation);
        let columns = [cos * su, -sin * su, sin * sv, cos * sv, du, dv];
        Ok(Self {
            set: transform.tex_coord.unwrap_or(usage.tex_coord),
            transform: Some(columns.map(f32::to_bits)),
        })
    }

    pub fn attribute(self) -> String {
        format!("TEXCOORD_{}", self.set)
    }

    pub fn apply(self, uvs: &mut [[f32; 2]]) {
        if let Some(affine) = self.affine() {
            uvs.iter_mut().for_each(|uv| *uv = affine.transform_point2(Vec2::from(*uv)).into());
        }
    }

    /// For what a morph target adds to the coordinates, which no offset moves.
    pub fn apply_to_changes(self, changes: &mut [[f32; 2]]) {
        if let Some(affine) = self.affine() {
            changes.iter_mut().for_each(|uv| *uv = (affine.matrix2 * Vec2::from(*uv)).into());
        }
    }

    fn affine(self) -> Option<Affine2> {
        self.transform.map(|bits| Affine2::from_cols_array(&bits.map(f32::from_bits)))
    }
}

/// A geometry's sets of coordinates. The first is the base colour's, with its transform applied,
/// since every shading reads that one.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct UvLayout {
    /// `None` while no texture reads it, when the file's first set is kept if it is there.
    first: Option<UvSource>,
    more: Vec<UvSource>,
}

impl UvLayout {
    pub fn with_base(source: UvSource) -> Self {
        Self { first: Some(source), more: Vec::new() }
    }

    /// Makes room for a map, and gives its set and what remains of its transform.
    pub fn add(&mut self, source: UvSource) -> (u8, Affine2) {
        let (first, plain) =
            (self.first.unwrap_or_default(), UvSource { transform: None, ..source });
        let transform = source.affine().unwrap_or(Affine2::IDENTITY);
        if first == source || first == plain {
            self.first = Some(first);
            return (0, if first == source { Affine2::IDENTITY } else { transform });
        }
        let known = self.more.iter().position(|&other| other == plain);
        let index = known.unwrap_or_else(|| {
            self.more.push(plain);
            self.more.len() - 1
        });
        (index as u8 + 1, transform)
    }

    /// Equal for two layouts that give the same sets, whether or not the first is needed.
    pub fn as_stored(&self) -> Self {
        Self { first: Some(self.first.unwrap_or_default()), more: self.more.clone() }
    }

    /// Each of the geometry's sets.
    pub fn sets(&self) -> impl Iterator<Item = UvSource> {
        std::iter::once(self.first.unwrap_or_default()).chain(self.more.iter().copied())
    }

    /// Those that a texture reads.
    pub fn needed(&self) -> impl Iterator<Item = UvSource> {
        self.first.into_iter().chain(self.more.iter().copied())
    }
}
