//! What every reader shares: file access, limits, images and errors.

mod contain;
mod error;
mod files;
mod image;
pub mod limits;
mod options;
mod overrides;

pub(crate) use self::image::image_size;
pub use self::image::{DecodeError, decode_image};
pub(crate) use contain::contain_panic;
pub use error::{ErrorKind, LoadError, Place, Warning};
pub use files::{Files, MemoryFiles};
pub(crate) use files::{Root, decode_text, extension, folder_of, resolve};
pub use options::{Choice, LoadOptions};
pub use overrides::{Exposure, Overrides};
