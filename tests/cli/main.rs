//! The `refrast` command, run as a user would run it.
#![cfg(feature = "cli")]

#[macro_use]
mod project;

mod advise;
mod built;
mod causes;
mod diff;
mod gate;
mod inspect;
mod names;
mod orphans;
mod outputs;
mod pick;
mod render;
mod reports;
mod upgrade;
mod usage;
