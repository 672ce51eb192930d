//! Models under the jet convention. `docs/jet.md` has the rules, and how each was measured.
//!
//! Jet's axes are ours with z negated. Its positions are whole numbers and its directions Q10.

// Once:      `setting` has the camera, with its `turn`, and the `light`. `assemble` gives each item
//            a `pose` and each triangle its `corner`s, and `order` sorts them into buckets.
// Each band: `paint` runs the loop of one `shade`, whose values are stepped by a `plane`.
// A verdict: `doubt` queues all that any build may make of a triangle, and `outcomes` draws each
//            combination of those.

mod assemble;
mod corner;
#[cfg(feature = "hosted")]
mod doubt;
mod light;
mod order;
#[cfg(feature = "hosted")]
mod outcomes;
mod paint;
mod plane;
mod pose;
mod setting;
mod shade;
mod turn;

pub(super) use assemble::{Assembler, Ink};
#[cfg(feature = "hosted")]
pub(crate) use outcomes::{Outcome, outcomes};
pub(super) use paint::draw;
pub(super) use setting::Setting;

/// 1 in Q10.
const UNIT: i32 = 1 << 10;
