//! Why a scene cannot be planned.

use super::sprites::SpritePlanError;
use crate::draw::{Grouped, Name, TriangleId};

/// Why a scene cannot be planned.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PlanError {
    /// The camera cannot be used, for the reason given.
    #[error("the camera is unusable: {0}")]
    Camera(&'static str),
    /// The light with this index cannot be used, for the reason given.
    #[error("light {0} is unusable: {1}")]
    Light(usize, &'static str),
    /// One of the scene's settings breaks this rule.
    #[error("{0}")]
    Setting(&'static str),
    /// A material holds a number that is not finite.
    #[error("material \"{0}\" has a number that is not finite")]
    Material(Name),
    /// A model's transforms or colours multiply up to more than can be stored.
    #[error("the world transform or the colour of \"{0}\" is too large to be finite")]
    Overflow(Name),
    /// The frame is past a limit.
    #[error("a frame may have at most {} {what}", Grouped(*most))]
    #[non_exhaustive]
    TooLarge {
        /// What there are too many of.
        what: &'static str,
        /// The limit.
        most: u64,
    },
    /// The frame would not fit in memory.
    #[error(
        "the frame would take more than the limit of {} bytes to draw, mostly for its {mostly}",
        Grouped(*most_bytes)
    )]
    #[non_exhaustive]
    OutOfRoom {
        /// What takes the most.
        mostly: &'static str,
        /// The limit.
        most_bytes: u64,
    },
    /// The 2D nodes cannot be planned.
    #[error(transparent)]
    Sprites(#[from] SpritePlanError),
}

/// Every triangle needs an id.
pub(super) fn check_triangles(count: u64) -> Result<(), PlanError> {
    check(count, u64::from(TriangleId::NONE) - 1, "triangles")
}

/// Owners can share placements, so a small scene could otherwise fill any amount of memory.
pub(super) fn check_items(count: u64) -> Result<(), PlanError> {
    check(count, 1 << 23, "parts and placements")
}

/// Each sorted triangle takes about 32 bytes.
pub(super) fn check_sorted(count: u64) -> Result<(), PlanError> {
    check(count, 1 << 25, "sorted triangles")
}

fn check(count: u64, most: u64, what: &'static str) -> Result<(), PlanError> {
    if count <= most { Ok(()) } else { Err(PlanError::TooLarge { what, most }) }
}
