//! A scene as bytes that a firmware draws where they lie in flash. It builds without `std`.
//!
//! Baking plans one frame, and stores its states, quantised meshes, textures and the tree of objects
//! that place them. A [`BakedScene`] needs no parser and no planner: each frame it poses, culls and
//! sorts what was stored, and hands it to the [fixed-point rasterizer](crate::raster::fixed).
//!
//! ```
//! use refrast::baked::{self, BakedScene};
//! use refrast::glam::Vec3;
//! use refrast::raster::fixed::{Options, Parts, Pipeline};
//! use refrast::scene::{Mesh, Model, Scene, primitive};
//!
//! // On the host. `refrast bake` does this for a file.
//! let mut scene = Scene::default();
//! let mesh = Mesh::single("box", primitive::cube(Vec3::ONE)?, None);
//! scene.add(Model::new("crate").with_mesh(mesh), None)?;
//! let blob = baked::bake(&scene, &Options::default())?;
//!
//! // On the device.
//! let mut scene = BakedScene::open(blob.bytes(), Parts::STANDARD)?;
//! let moving = scene.find("crate").ok_or("it was not baked")?;
//! scene.transform_mut(moving).ok_or("it is another scene's")?.position.x += 0.1;
//!
//! let (mut pipeline, mut buffer) = (Pipeline::default(), [0; 640 * 8]);
//! let mut frame = scene.prepare(&mut pipeline)?;
//! while let Some(band) = frame.next_band(&mut buffer)? {
//!     // Send `band.pixels()` to the display.
//! }
//! assert_eq!(frame.pick(320, 240).map(|hit| hit.name), Some("crate"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// `wire` spells values, `values` the draw list's, and `records` a blob's own, inside an `envelope`.
// `write` makes them from a scene. `check` admits them to a `scene`, `arrange` and `sorter` make a
// frame's draw list of them, and `frame` draws it.

mod arrange;
mod check;
mod envelope;
mod frame;
mod records;
mod scene;
mod sorter;
mod values;
mod wire;
#[cfg(feature = "hosted")]
mod write;

pub use envelope::{Error, Hash, VERSION};
pub use frame::{Frame, Hit};
pub use scene::{BakedScene, CameraError, ObjectId};
#[cfg(feature = "hosted")]
pub use write::{BakeError, Blob, Contents, bake};
