//! Strict JSON reading that remembers where every value stands.
//!
//! `serde_json` checks the syntax. One pass over the checked text then fills the types that
//! [`object!`] and its kin declare, which also give the JSON Schema. Derived deserializers would
//! take a list for an object, keep the last of two equal map keys, read `1e39` as infinity, refuse
//! `1.0` as a count, and forget the positions that errors found later need.

mod declare;
mod fault;
mod place;
mod read;
mod reader;
#[cfg(test)]
mod schema;
mod syntax;

pub(super) use declare::{Fields, Key, Need, Words, choice, number, object, one_of};
pub(super) use declare::{add_keys, read_choice, read_object};
pub(super) use fault::{Fault, Offset, OrFault, Result, excerpt, nearest, unknown};
pub(super) use place::{place, position};
pub(super) use read::{At, Deferred, Edit, Named, OneOrEach, Read};
pub(super) use reader::{Kind, Reader};
#[cfg(test)]
pub(super) use schema::{About, choice_schema, object_schema};
pub(super) use syntax::check_syntax;
