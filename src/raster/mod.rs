//! From a draw list to a frame.
//!
//! `reference` defines the rules, `fast` gives the same bytes quickly, and [`fixed`] draws with
//! integers alone. `Renderer` runs any of them. Only [`fixed`] builds without `std`.

pub mod fixed;

#[cfg(feature = "std")]
mod clip;
#[cfg(feature = "std")]
mod fast;
#[cfg(feature = "std")]
mod frame;
#[cfg(feature = "std")]
mod outline;
#[cfg(feature = "std")]
pub(crate) mod reference;
#[cfg(feature = "std")]
mod renderer;
#[cfg(feature = "std")]
mod sample;
#[cfg(feature = "std")]
mod shading;
#[cfg(feature = "std")]
mod simd;
#[cfg(all(test, feature = "std"))]
mod tests;
#[cfg(feature = "std")]
mod triangle;
#[cfg(feature = "std")]
mod work;

#[cfg(feature = "std")]
pub use {
    frame::Frame,
    renderer::{RasterError, Rasterizer, Renderer},
    simd::{Simd, SimdError},
    work::Work,
};
