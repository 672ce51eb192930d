//! The ways in which a scene can depart from one of its goldens.

use std::{fmt, path::PathBuf};

use super::{
    difference::{PixelDifference, line_changes},
    store::CALLS,
};
use crate::draw::Size;

/// How many lines of a draw-call diff go to a terminal.
const MOST_LINES: usize = 12;

/// A golden that is not what its scene gives.
#[derive(Clone, Debug)]
pub(crate) struct Mismatch {
    pub golden: PathBuf,
    pub fault: Fault,
    /// The files that were left for a person to open.
    pub evidence: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
pub(crate) enum Fault {
    Missing,
    Unreadable(String),
    /// With the reader's words for it.
    LfsPointer(String),
    Size {
        expected: Size,
        actual: Size,
    },
    Pixels(PixelDifference),
    Calls(CallChanges),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CallChanges {
    /// The calls of all frames together, as blessed and now.
    pub was: usize,
    pub is: usize,
    /// The text of the first frames that differ.
    pub expected: String,
    pub actual: String,
}

impl Mismatch {
    pub(super) fn is_of_calls(&self) -> bool {
        self.golden.to_string_lossy().ends_with(CALLS)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => f.write_str("the golden is missing"),
            Self::Unreadable(cause) | Self::LfsPointer(cause) => {
                write!(f, "the golden cannot be read: {cause}")
            }
            Self::Size { expected, actual } => write!(f, "the size is {actual}, not {expected}"),
            Self::Pixels(difference) => difference.fmt(f),
            Self::Calls(calls) if calls.was == calls.is => f.write_str("the draw calls differ"),
            Self::Calls(calls) => write!(f, "draw calls went from {} to {}", calls.was, calls.is),
        }
    }
}

/// The golden and the fault, then on further lines the start of any diff and the evidence.
impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.golden.display(), self.fault)?;
        if let Fault::Calls(CallChanges { expected, actual, .. }) = &self.fault {
            let mut lines = line_changes(expected, actual, 1);
            lines.retain(|line| !line.trim().is_empty());
            lines.iter().take(MOST_LINES).try_for_each(|line| write!(f, "\n  {line}"))?;
            if lines.len() > MOST_LINES {
                f.write_str("\n  ...")?;
            }
        }
        self.evidence.iter().try_for_each(|path| write!(f, "\n  see {}", path.display()))
    }
}
