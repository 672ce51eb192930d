//! Files in and out.

pub mod export;
pub mod framebuffer;
pub mod input;
pub(crate) mod json_text;
pub mod model;
pub mod output;
pub mod scene_file;
pub mod sprite_assets;

pub use scene_file::load;
