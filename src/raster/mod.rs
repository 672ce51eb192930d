//! From a draw list to a frame.
//!
//! `reference` defines the rules, `fast` gives the same bytes quickly, and [`fixed`] draws with
//! integers alone. `Renderer` runs any of them. Only [`fixed`] builds without `std`.

pub mod fixed;

#[cfg(feature = "hosted")]
mod clip;
#[cfg(feature = "hosted")]
mod fast;
#[cfg(feature = "hosted")]
mod frame;
#[cfg(feature = "hosted")]
mod outline;
#[cfg(feature = "hosted")]
pub(crate) mod reference;
#[cfg(feature = "hosted")]
mod renderer;
#[cfg(feature = "hosted")]
mod sample;
#[cfg(feature = "hosted")]
mod shading;
#[cfg(feature = "hosted")]
mod simd;
#[cfg(all(test, feature = "hosted"))]
mod tests;
#[cfg(feature = "hosted")]
mod triangle;
#[cfg(feature = "hosted")]
mod work;

#[cfg(feature = "hosted")]
pub use {
    frame::Frame,
    renderer::{RasterError, Rasterizer, Renderer},
    simd::{Simd, SimdError},
    work::Work,
};
