//! Writing files, whole or not at all, and never over what would be missed.

mod file;
mod guard;
#[cfg(feature = "cli")]
mod ledger;
mod made;
mod png;

#[cfg(feature = "cli")]
pub(crate) use self::png::encode_png_rows;
pub(crate) use self::png::is_our_png;
pub use self::png::{Compression, encode_png, write_png};
pub use file::WriteError;
#[cfg(feature = "cli")]
pub(crate) use file::write_whole;
pub(crate) use guard::{Change, Claim, Guard, real_path, spool};
#[cfg(feature = "cli")]
pub(crate) use ledger::Ledger;
