//! The 2D node tree, its planner, and its sheets, fonts and maps.
#![cfg(feature = "std")]

#[path = "../../examples/sprite_art/art/mod.rs"]
mod art;
mod batching;
mod clipping;
mod colors;
mod corpus;
mod damaged_files;
mod edits;
mod engines;
mod fonts;
mod labels_and_shapes;
mod maps;
mod placement;
mod plain_model;
mod properties;
mod sheet_formats;
mod sheets;
mod support;
