//! The scene file, and the corpus of basic rendering that is written in it.

#![cfg(feature = "std")]

mod basics_geometry;
mod basics_surfaces;
mod cameras;
mod errors;
mod frames;
mod generators;
mod gpu;
mod jet;
mod keys;
mod levels;
mod limits;
mod manual;
mod material_steps;
mod mutation;
mod overrides;
mod saved_files;
mod showcase;
mod states;
mod steps;
mod support;
