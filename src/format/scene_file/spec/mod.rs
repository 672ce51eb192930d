//! The grammar of a scene file: what may be written, with names still unresolved.

pub mod asset;
pub mod content;
pub mod file;
pub mod generator;
pub mod include;
pub mod jet;
pub mod material;
pub mod mesh;
pub mod model;
pub mod placing;
pub mod raster;
pub mod setting;
pub mod sprite;
pub mod step;
pub mod value;
