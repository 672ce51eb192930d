//! The rules that part one model's draw call from the call before it.

use core::fmt;

use super::Name;

/// Why a model's draw call did not join the one before it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ModelBreak {
    /// Separate models never share a call unless they are merged or batched.
    SeparateModel,
    /// Each part of a mesh is a call of its own.
    SeparatePart,
    /// The names of the material before and of this call's.
    MaterialDiffers(Name, Name),
    /// The part before had no room for more triangles: it was cut, or a merge opened a new one.
    TriangleLimit(u32),
    /// The same for vertices.
    VertexLimit(u32),
    /// The dynamic batch before had no room.
    BatchFull,
    /// A dynamic batch is a call of its own.
    DynamicBatch,
    /// An owner's placements never join its own mesh.
    Placements,
    /// The placement before is of another prototype.
    PrototypeDiffers,
    /// Placements are instanced only when their prototype draws in one piece.
    PrototypeInPieces,
    /// Where depth is tested between calls, each placement needs a call of its own.
    DepthBetweenCalls,
    /// The placement before is drawn in another pass, or not at all.
    NotConsecutive,
    /// One call draws triangles, lines or points, never a mixture.
    TopologyDiffers,
}

impl fmt::Display for ModelBreak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::MaterialDiffers(before, now) => {
                return write!(f, "material differs: {before}, {now}");
            }
            Self::TriangleLimit(most) => {
                return write!(f, "would pass {} triangles", Grouped((*most).into()));
            }
            Self::VertexLimit(most) => {
                return write!(f, "would pass {} vertices", Grouped((*most).into()));
            }
            Self::SeparateModel => "separate model",
            Self::SeparatePart => "separate part",
            Self::BatchFull => "batch full",
            Self::DynamicBatch => "dynamic batch",
            Self::Placements => "placements follow the owner's mesh",
            Self::PrototypeDiffers => "prototype differs",
            Self::PrototypeInPieces => "prototype draws in several parts",
            Self::DepthBetweenCalls => "placements test depth between calls",
            Self::TopologyDiffers => "triangles, lines and points draw apart",
            Self::NotConsecutive => "placements are not consecutive",
        })
    }
}

/// Displays a count with commas between its thousands.
pub(crate) struct Grouped(pub u64);

impl fmt::Display for Grouped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            small @ ..1000 => write!(f, "{small}"),
            large => write!(f, "{},{:03}", Self(large / 1000), large % 1000),
        }
    }
}
