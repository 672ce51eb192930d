//! Why an edit is refused, and what is worth saying about one that is not.

use super::limits::{Counts, Limit};
use crate::draw::{GeometryError, Name};

/// Why an edit is refused. A refused edit changes nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// The id is of a model that was removed.
    #[error("the model is not in this scene")]
    UnknownModel,
    /// Names are unique.
    #[error("there is already a model named \"{0}\"")]
    DuplicateName(Name),
    /// A number is infinite or not a number.
    #[error("the {what} of \"{name}\" is not finite")]
    #[non_exhaustive]
    NotFinite {
        /// The model or mesh.
        name: Name,
        /// The property.
        what: &'static str,
    },
    /// A number is finite but makes no sense.
    #[error("\"{name}\": {rule}")]
    #[non_exhaustive]
    OutOfRange {
        /// The model.
        name: Name,
        /// The rule that it breaks.
        rule: &'static str,
    },
    /// A model cannot be its own ancestor.
    #[error("\"{model}\" cannot go under \"{parent}\", which is in its own subtree")]
    #[non_exhaustive]
    Cycle {
        /// The model that would move.
        model: Name,
        /// Its would-be parent.
        parent: Name,
    },
    /// The model's transform flattens space, so nothing can be expressed in it.
    #[error("the transform of \"{0}\" is singular: it has no inverse")]
    Singular(Name),
    /// The model's geometry now belongs to another.
    #[error("\"{0}\" has been merged into another model, and no longer draws")]
    Merged(Name),
    /// The model's mesh is mixed with merged geometry.
    #[error(
        "\"{0}\" holds merged geometry, so its mesh can no longer be replaced, baked or frozen"
    )]
    HoldsMerged(Name),
    /// Merging copies geometry, and a scene's copies are limited.
    #[error("merging \"{model}\" would take the scene's merged geometry past {limit}")]
    #[non_exhaustive]
    MergeTooLarge {
        /// The first source that does not fit.
        model: Name,
        /// The limit.
        limit: Limit,
    },
    /// A dynamic batch has no room.
    #[error(
        "cannot add \"{model}\" ({adding}) to the batch of \"{owner}\" ({held}): \
         it would pass {limit}"
    )]
    #[non_exhaustive]
    BatchFull {
        /// The first model that does not fit.
        model: Name,
        /// The batch's owner.
        owner: Name,
        /// What the model holds.
        adding: Counts,
        /// What the owner's batches would hold before it.
        held: Counts,
        /// The limit.
        limit: Limit,
    },
    /// A dynamic batch is one draw call, which cannot mix triangles, lines and points.
    #[error(
        "cannot add \"{model}\" to the batch of \"{owner}\": \
         one draw call cannot mix triangles, lines and points"
    )]
    #[non_exhaustive]
    MixedBatch {
        /// The first model that does not fit.
        model: Name,
        /// The batch's owner.
        owner: Name,
    },
    /// A placement scales or shears.
    #[error(
        "a placement of \"{0}\" must be a rotation or a reflection: \
         bake scale and shear into the mesh instead"
    )]
    NotRigid(Name),
    /// A per-triangle table does not have one entry for each triangle.
    #[error(
        "\"{mesh}\" needs one entry for each triangle in its table of {what}: \
         {triangles}, not {entries}"
    )]
    #[non_exhaustive]
    TableLength {
        /// The mesh.
        mesh: Name,
        /// What the table holds.
        what: &'static str,
        /// The mesh's triangles.
        triangles: u64,
        /// The table's length.
        entries: usize,
    },
    /// There is no placement with that index.
    #[error("there is no placement {index}: the owner has {placements}")]
    #[non_exhaustive]
    UnknownPlacement {
        /// The index asked for.
        index: usize,
        /// How many there are.
        placements: usize,
    },
    /// A bake gave geometry that cannot be stored.
    #[error(transparent)]
    Geometry(#[from] GeometryError),
}

/// An edit that was accepted, but may not do what was meant.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneWarning {
    /// A merged source was moved, recoloured or otherwise changed.
    #[error("\"{0}\" has been merged, so moving or changing it has no effect on its geometry")]
    MergedSourceChanged(Name),
    /// A model was moved or hidden after some below it had been merged.
    #[error("static models below \"{0}\" have been merged, and do not move or hide with it")]
    MergedDescendantsStay(Name),
    /// A source was given to a merge again.
    #[error("\"{0}\" has already been merged, and is not merged again")]
    AlreadyMerged(Name),
    /// Merged geometry takes the receiver's style, levels of detail and fades.
    #[error("merging \"{0}\" drops its style, levels of detail and fades")]
    SettingsDropped(Name),
    /// Merged geometry has no origin of its own to turn about.
    #[error(
        "\"{0}\" has a billboard material, which once merged turns about the receiver's origin"
    )]
    BillboardMerged(Name),
    /// A model's alpha becomes vertex alpha, which does not make a part transparent.
    #[error(
        "\"{0}\" is translucent, but once merged it hides what is drawn later \
         unless its material blends"
    )]
    TranslucentMerged(Name),
    /// The receiver's mesh, merged geometry included, is never drawn.
    #[error("\"{0}\" owns a dynamic batch, so what is merged into it does not draw")]
    ReceiverUndrawn(Name),
}
