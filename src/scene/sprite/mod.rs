//! The 2D node tree, with the render order and the render states of Cocos2D 3.1.
//!
//! Lengths are pixels, with the origin at the bottom left and y up. Angles are degrees, clockwise.
//!
//! ```
//! use refrast::draw::Color;
//! use refrast::glam::Vec2;
//! use refrast::scene::sprite::{Content, Node, Parent, SpriteTree};
//!
//! let mut tree = SpriteTree::default();
//! let panel = tree.add(Parent::Root, Node::new("panel", Content::ColorRect(Vec2::new(60.0, 20.0))))?;
//!
//! let mut shadow = Node::new("shadow", Content::ColorRect(Vec2::new(60.0, 20.0)));
//! shadow.position = Vec2::new(2.0, -2.0);
//! shadow.color = Color::BLACK;
//! shadow.z = -1; // Behind its parent.
//! let shadow = tree.add(panel, shadow)?;
//!
//! tree.edit(panel, |node| node.rotation = Vec2::splat(15.0))?;
//! assert_eq!(tree.find("shadow"), Some(shadow));
//! # Ok::<(), refrast::scene::sprite::SpriteError>(())
//! ```

mod bitmap_font;
mod content;
#[cfg(feature = "hosted")]
mod coverage;
mod error;
#[cfg(feature = "hosted")]
mod figure;
mod frame;
mod mesh;
mod node;
mod state;
mod text;
mod tile_map;
mod tree;
#[cfg(feature = "hosted")]
mod typeface;

pub use bitmap_font::{BitmapFont, BitmapLabel, Glyph};
pub use content::{Clip, Content, Gradient, Shape, Sprite, Triangles, TrueTypeLabel};
pub use error::SpriteError;
#[cfg(feature = "hosted")]
pub use figure::{Figure, Outline, PathStep, Stroke};
pub(crate) use frame::Quad;
pub use frame::{SpriteFrame, SpriteSheet, SpriteTexture};
pub(crate) use mesh::SpriteMesh;
pub use mesh::{Borders, Polygon};
pub use node::Node;
#[cfg(feature = "hosted")]
pub(crate) use node::sin_cos;
pub(crate) use state::CheckedUniforms;
pub use state::{BlendMode, NamedShader, RenderState, Shader, StateId};
pub use text::Align;
pub use tile_map::{Cell, Grid, Orientation, Tile, TileLayer, TileMap, TileObject};
pub(crate) use tree::Entry;
pub use tree::{NodeId, Parent, SpriteTree};
#[cfg(feature = "hosted")]
pub use typeface::Typeface;
