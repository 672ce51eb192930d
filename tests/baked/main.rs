//! Baked scenes: they draw and pick as their scenes do, however things move, and damage is refused.

#![cfg(feature = "std")]

#[cfg(feature = "cli")]
mod command;
mod damage;
mod frames;
mod parts;
mod storage;
mod support;
