//! The JSON scene file, which `docs/scene-files.md` describes, and loading any kind of scene.
//!
//! `json` reads text strictly, `spec` says what may be written, and `build` makes the calls of the
//! [`scene`](crate::scene) API that it stands for. `write` goes the other way, in the words of `spec`.

mod build;
mod document;
mod json;
mod load;
mod reel;
mod source;
mod spec;
#[cfg(feature = "cli")]
pub(crate) mod write;

pub use document::{Document, NamedFrame};
#[cfg(feature = "cli")]
pub(crate) use load::{expand, expand_loaded};
pub use load::{from_json, load, open, schema};
pub use reel::Reel;
pub use spec::raster::Raster;
#[cfg(feature = "cli")]
pub(crate) use spec::value::hex_codes;
