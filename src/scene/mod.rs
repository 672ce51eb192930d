//! What a user describes, and the edits that last.
//!
//! A [`Scene`] holds a tree of [`Model`]s. A model draws a shared [`Mesh`], and any number of
//! [`Placement`]s of other meshes. Merging, batch membership and bakes are edits, done once;
//! whatever depends on the frame is left to [`plan`](crate::plan).
//!
//! ```
//! use std::sync::Arc;
//! use refrast::glam::Vec3;
//! use refrast::scene::{Material, Mesh, Model, Scene, primitive};
//!
//! let stone = Arc::new(Material::new("stone"));
//! let tile = Arc::new(Mesh::single("tile", primitive::cube(Vec3::ONE)?, stone));
//!
//! let mut scene = Scene::default();
//! let floor = scene.add(Model::new("floor"), None)?;
//! let left = scene.add(Model::new("left").with_mesh(tile.clone()).at(Vec3::NEG_X), None)?;
//! let right = scene.add(Model::new("right").with_mesh(tile).at(Vec3::X), None)?;
//! scene.merge(floor, &[left, right])?;
//!
//! let list = refrast::plan::draw_list(&scene, &Default::default())?;
//! assert_eq!(list.calls().len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "hosted")]
pub(crate) mod animation;
mod automatic;
mod bake;
mod batch;
mod camera;
mod cut;
mod detail;
mod edit;
mod error;
mod first_fit;
mod framed;
mod instance;
mod left_behind;
mod limits;
mod look;
mod material;
mod merge;
mod merged;
mod mesh;
mod model;
mod node;
mod paged;
mod placement_pages;
pub mod primitive;
mod root;
mod span;
pub mod sprite;
mod swap;
mod transform;
mod tree;

pub use camera::Camera;
pub(crate) use cut::{Cutter, Piece};
pub use detail::{Fade, Level, Lod};
pub use error::{SceneError, SceneWarning};
pub use instance::{Instances, Placement, TriangleMaterials};
pub use limits::{Counts, Limit, Limits};
pub(crate) use look::Look;
pub(crate) use material::{AUTO_OPAQUE_FROM, identity};
pub use material::{Billboard, BlendMode, Material, Transparency, TriangleSort};
pub use mesh::{Mesh, Part};
pub use model::{AutoBatch, FreezeError, Model, Style};
pub(crate) use node::{Batch, Content, Node};
pub use root::{DepthMode, Scene, TransparentOrder};
pub(crate) use span::Span;
#[cfg(feature = "hosted")]
pub(crate) use swap::Swap;
pub use transform::{Transform, rotation_degrees};
pub use tree::ModelId;
pub(crate) use tree::Poses;
