//! `export`, `conform`, `fuzz` and `shrink`, with no driver: the backend is this binary, run again.

#![cfg(all(unix, feature = "cli"))]

mod conform;
mod draw_calls;
mod export;
mod false_greens;
mod found;
mod fuzz;
mod misbehaviour;
mod mock;
mod opt_in;
mod outputs;
mod shrink;
mod support;
