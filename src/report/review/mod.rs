//! One run's results, scene by scene, as terminal lines, JUnit and a page to open.
//!
//! `test`, `verify` and `conform` each describe their scenes as [`Outcome`]s, and share the rest.

mod exhibit;
mod goldens;
mod inspection;
mod junit;
mod outcome;
mod page;
mod terminal;
mod view;

pub(crate) use exhibit::{Exhibit, Mark};
pub(crate) use goldens::GoldenExhibits;
pub(crate) use inspection::{FrameInspection, some_names};
pub(crate) use outcome::{Outcome, Review, Standing};
pub(crate) use terminal::{counted, grouped, printable};
pub(crate) use view::View;
