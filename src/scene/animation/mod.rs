//! Keyed transforms and morph weights, and the meshes that follow them. `docs/animation.md` has
//! the rules.
//!
//! Posing is an edit: it gives models new transforms and meshes. So planning, merging and batching
//! know nothing of animation, and each member of a batch can be at a time of its own.

mod cast;
mod deform;
mod keys;
mod rig;

pub(crate) use cast::{Actor, Cast, Driven};
pub(crate) use deform::{Deformer, Influences, MorphTarget, Pliable, Skin};
pub(crate) use keys::{Interpolation, Keys, Times, unit_rotation};
pub(crate) use rig::{Animation, Moment, Rig, RigNode};
