//! The oracle, raw framebuffers, and the commands that use them.

#![cfg(feature = "std")]

#[cfg(feature = "cli")]
mod commands;
mod device;
mod engines;
mod framebuffers;
mod generated;
mod gpu;
mod hardware;
mod hints;
mod profiles;
mod properties;
#[path = "../random/mod.rs"]
mod random;
mod rules;
mod support;
mod thin;
mod variants;

use refrast::draw;
