//! A primitive's mode, and the index triples that it makes of its indices.

use std::fmt::Display;

use super::{accessor::Accessor, file::File, json};
use crate::{draw::Topology, format::input::LoadError};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mode {
    Points,
    Lines,
    LineLoop,
    LineStrip,
    Triangles,
    Strip,
    Fan,
}

impl Mode {
    pub fn of(
        file: &File,
        primitive: &json::Primitive,
        at: impl Display,
    ) -> Result<Self, LoadError> {
        use Mode::{Fan, LineLoop, LineStrip, Lines, Points, Strip, Triangles};
        let Some(code) = primitive.mode else { return Ok(Triangles) };
        let mode = [Points, Lines, LineLoop, LineStrip, Triangles, Strip, Fan].get(code.get());
        mode.copied()
            .ok_or_else(|| file.invalid(at, format_args!("{code} is not a primitive mode")))
    }

    pub fn topology(self) -> Topology {
        match self {
            Self::Points => Topology::Points,
            Self::Lines | Self::LineLoop | Self::LineStrip => Topology::Lines,
            Self::Triangles | Self::Strip | Self::Fan => Topology::Triangles,
        }
    }

    /// The primitive's triangles, lines or points, as [`Topology`] stores them.
    pub fn triples(
        self,
        file: &File,
        primitive: &json::Primitive,
        vertex_count: usize,
        at: impl Display + Copy,
    ) -> Result<Vec<[u32; 3]>, LoadError> {
        let mut indices = match primitive.indices {
            Some(index) => Accessor::new(file, index, format_args!("{at}.indices"))?.indices()?,
            None => {
                file.spend::<u32>(vertex_count, at)?;
                (0..vertex_count as u32).collect()
            }
        };
        let (group, noun) = match self {
            Self::Triangles => (3, "triangle"),
            Self::Lines => (2, "line"),
            _ => (1, "vertex"),
        };
        if !indices.len().is_multiple_of(group) {
            let message = "the vertices left over after the last whole";
            file.warn(at, format_args!("{message} {noun} are not drawn"));
            indices.truncate(indices.len() / group * group);
        }
        if self != Self::Triangles {
            file.spend::<[u32; 3]>(indices.len() / group, at)?;
        }
        if self == Self::LineLoop && indices.len() > 1 {
            indices.reserve_exact(1);
            indices.push(indices[0]);
        }
        let line = |ends: &[u32]| [ends[0], ends[1], ends[1]];
        let strip = |(i, w): (usize, &[u32])| [w[0], w[1 + i % 2], w[2 - i % 2]];
        Ok(match self {
            Self::Points => indices.iter().map(|&point| [point; 3]).collect(),
            Self::Lines => indices.chunks(2).map(line).collect(),
            Self::LineLoop | Self::LineStrip => indices.windows(2).map(line).collect(),
            Self::Triangles => bytemuck::try_cast_vec(indices)
                .unwrap_or_else(|(_, indices)| indices.as_chunks().0.to_vec()),
            Self::Strip => indices.windows(3).enumerate().map(strip).collect(),
            Self::Fan => indices.windows(3).map(|w| [w[1], w[2], indices[0]]).collect(),
        })
    }
}
