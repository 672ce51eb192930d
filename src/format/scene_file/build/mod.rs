//! From a parsed file to frames, by calls of the scene's own API.

mod animate;
mod automatic;
mod batching;
mod budget;
mod builder;
mod camera;
mod contents;
mod copies;
mod count;
#[cfg(feature = "cli")]
mod expand;
mod file;
mod includes;
mod ink;
mod level;
mod lights;
mod materials;
mod mesh_order;
mod meshes;
mod models;
mod mosaic;
mod names;
mod placements;
mod settings;
mod sprites;
mod steps;
mod table;
mod textures;
mod topology;

#[cfg(feature = "cli")]
pub(super) use expand::expand;
pub(super) use file::{Player, frame_names, play};
