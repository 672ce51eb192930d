//! Sprite sheets, bitmap fonts, typefaces, tile maps and the textures of sprites.

mod font;
mod import;
mod ink;
mod kind;
mod library;
mod map;
mod sampling;
mod sheet;
mod xml;

pub(crate) use kind::not_a_scene;
pub use library::SpriteAssets;
pub use sampling::Sampling;
