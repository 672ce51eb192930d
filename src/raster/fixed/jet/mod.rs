//! Models under the jet convention. `docs/jet.md` has the rules, and how each was measured.
//!
//! Jet's axes are ours with z negated. Its positions are whole numbers and its directions Q10.

// Once:      `setting` has the camera, with its `turn`, and the `light`. `assemble` gives each item
//            a `pose` and each triangle its `corner`s, and `order` sorts them into buckets.
// Each band: `paint` runs a loop of its own or the layers of `shade` and `detail`, whose values are
//            stepped by a `plane`. Where there are vectors it runs a `wide` one.
// A verdict: one of the `builds` is fitted to the frame. `doubt` queues all that its compiler may
//            make of a triangle, and `outcomes` draws each combination of those.

mod assemble;
#[cfg(feature = "hosted")]
mod builds;
mod corner;
mod detail;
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
mod wide;
mod wide_shade;

pub(super) use assemble::{Assembler, Ink};
pub(super) use corner::{Widen, widen};
pub(super) use detail::{Detail, fill_in_detail};
pub(super) use paint::draw;
pub(super) use setting::Setting;
pub(super) use turn::Turns;
#[cfg(feature = "hosted")]
pub(crate) use {builds::Build, outcomes::Outcome};

/// 1 in Q10.
const UNIT: i32 = 1 << 10;
