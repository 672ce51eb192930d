//! From a frame to a verdict.

#[cfg(feature = "cli")]
pub(crate) mod advise;
#[cfg(feature = "cli")]
pub(crate) mod backend;
#[cfg(feature = "cli")]
pub(crate) mod bench;
pub mod cause;
#[cfg(feature = "cli")]
pub(crate) mod diff;
#[cfg(feature = "cli")]
pub(crate) mod generate;
pub mod golden;
pub mod oracle;
#[cfg(feature = "cli")]
pub(crate) mod shrink;
pub(crate) mod words;
