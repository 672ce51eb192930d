//! What every reader shares: file access, limits, images and errors.

mod contain;
mod error;
mod files;
mod image;
pub mod limits;
mod links;
mod options;
mod overrides;
mod shared_images;
mod signature;
mod text;

pub use self::image::{DecodeError, decode_image};
pub(crate) use self::image::{has_alpha_channel, measure_image};
pub(crate) use contain::contain_panic;
#[cfg(feature = "cli")]
pub(crate) use contain::silence_contained_panics;
pub(crate) use error::json_cause;
pub use error::{ErrorKind, LoadError, Place, Warning};
#[cfg(feature = "cli")]
pub(crate) use files::resolve;
pub use files::{Files, MemoryFiles};
pub(crate) use files::{extension, folder_of};
pub(crate) use links::{Root, is_absolute};
pub use options::{Choice, LoadOptions};
pub use overrides::{Exposure, Overrides};
pub(crate) use signature::identify;
pub(crate) use text::{decode, encoding_hint, escaped, lossy_text, text_of, unmarked};
