//! A deterministic, headless, pure-CPU reference renderer.
//!
//! Data flows one way: a file becomes a [`scene`], planning turns that into a [`draw`] list, a
//! [`raster`]izer turns the list into a frame, and a check turns the frame into a verdict.
//!
//! ```
//! use refrast::format::{input::LoadOptions, scene_file};
//! use refrast::{plan, raster::Renderer};
//!
//! let text = r##"{
//!   "version": 1,
//!   "size": [64, 48],
//!   "meshes": { "box": { "cube": {} } },
//!   "models": [{ "name": "crate", "mesh": "box", "color": "#ff8000" }]
//! }"##;
//! let document = scene_file::from_json(text, ".", &LoadOptions::default())?;
//! let list = plan::draw_list(&document.frames[0].scene, &plan::Options::default())?;
//! assert_eq!(list.calls().len(), 1);
//!
//! let mut renderer = Renderer::default();
//! let frame = renderer.render(&list)?;
//! assert_eq!(frame.color(32, 24), Some([255, 128, 0, 255]));
//! assert_eq!(frame.pick(&list, 32, 24).map(|pick| pick.source.object), Some("crate".into()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Without default features the crate is `no_std + alloc`, and has [`scene`], [`plan`], [`draw`]
//! and [`raster::fixed`]. The `std` feature adds the rest of the library, and `cli` the command.

#![cfg_attr(not(feature = "hosted"), no_std)]

extern crate alloc;

pub mod baked;
#[cfg(feature = "hosted")]
pub mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod draw;
#[cfg(feature = "hosted")]
pub mod format;
pub mod plan;
pub mod raster;
#[cfg(feature = "cli")]
mod report;
pub mod scene;

// Where there are no atomic pointers there are no threads to share with, so a plain count serves.
#[cfg(not(target_has_atomic = "ptr"))]
pub use alloc::rc::Rc as Arc;
#[cfg(not(target_has_atomic = "ptr"))]
pub(crate) use alloc::rc::Weak;
/// The shared pointer that the API uses. On a target without atomic pointers it is `Rc`.
#[cfg(target_has_atomic = "ptr")]
#[doc(no_inline)]
pub use alloc::sync::Arc;
#[cfg(target_has_atomic = "ptr")]
pub(crate) use alloc::sync::Weak;
/// The vector maths that the API uses.
pub use glam;
