//! The fixed-point rasterizer.

mod accuracy;
mod bands;
mod corpus;
mod coverage;
#[cfg(feature = "embedded-graphics")]
mod display;
mod extremes;
mod features;
mod jet_cases;
mod jet_equations;
mod jet_formats;
mod jet_profile;
mod random;
mod refusals;
mod support;
