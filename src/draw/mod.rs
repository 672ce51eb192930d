//! The draw list: what planning decides, and all that a rasterizer knows.
//!
//! A [`DrawList`] has three levels. A [`DrawCall`] is a [`State`] and some consecutive items. An
//! [`Item`] places a range of a shared [`Geometry`] in the world. The [`Run`]s give the order in
//! which the items' triangles are drawn, so every consumer is the same loop:
//!
//! ```
//! # let list = refrast::draw::DrawList::default();
//! for run in list.runs() {
//!     let item = &list.items()[run.item as usize];
//!     let (state, geometry) = (list.state(item), list.geometry(item));
//!     for triangle in run.triangles.clone() {
//!         let corners = geometry.triangles()[triangle as usize];
//!         // Draw `corners` with `state`.
//!     }
//! }
//! ```

pub(crate) mod angle;
mod color;
mod geometry;
mod keys;
mod light;
mod list;
mod model_break;
mod pbr;
mod pick;
mod rank;
mod reason;
mod shader;
mod sprite_break;
mod state;
mod target;
mod texture;
mod view;

pub use color::{Color, ColorSpace};
pub(crate) use geometry::Origin;
pub use geometry::{Bounds, Geometry, GeometryError, Topology, Vertices};
pub(crate) use keys::sort_keys;
pub use light::{Cone, Falloff, Fog, FogCurve, FogMode, Light};
pub(crate) use list::Source;
pub use list::{DrawCall, DrawList, Item, Run, SceneStats, TriangleId};
pub(crate) use model_break::Grouped;
pub use model_break::ModelBreak;
pub use pbr::{Map, MapRole, Pbr};
pub use pick::{Pick, Provenance};
pub(crate) use rank::{DepthOrder, Layer, Rank};
pub use reason::Reason;
pub use shader::{CustomShader, Fragment, FragmentShader, Uniforms};
pub use sprite_break::SpriteBreak;
pub use state::{
    Blend, BlendEquation, BlendFactor, BlendOp, Cull, Depth, DepthBias, DepthTest, Facing, Shading,
    Space, State, Stencil, Surface, TextureMode,
};
pub use target::{BlendSpace, Samples};
pub use texture::{Filter, Image, ImageError, Mipmaps, Texels, Texture, Wrap};
pub use view::{Projection, Size, SizeError, View};

/// The name of an object, mesh, material or texture. Cheap to clone.
pub type Name = crate::Arc<str>;
