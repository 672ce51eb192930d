//! The scene model and its planner: merging, batching, instancing, depth modes and picks.

#![cfg(feature = "std")]

mod automatic;
mod batching;
mod corpus;
mod depth;
mod edits;
mod instancing;
mod jet_cases;
mod materials;
mod merging;
mod plain_model;
mod planning;
mod primitives;
mod ray_caster;
mod support;
mod tree;
