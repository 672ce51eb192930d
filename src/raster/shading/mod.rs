//! Each formula of `docs/arithmetic.md`, once, for one value and for lanes.
//!
//! `reference` runs these on `f32` and `fast` on whole vectors, so their agreement says nothing
//! about the formulas: analytic tests pin them. Coverage, order and fetching texels stay apart.
//!
//! Everything is inlined, to take on the instruction set of the kernel that calls it, and so avoids
//! closures and iterator adapters on numbers. A debug build leaves that out: unoptimised, one
//! inlined kernel needs 3 MB of stack.

pub(super) mod blend;
pub(super) mod channel;
pub(super) mod corners;
mod fog;
pub(super) mod fragment;
pub(super) mod interpolate;
mod light;
pub(super) mod number;
mod pbr;
pub(super) mod texture;
