//! Runs another backend as a child process, and judges what it returns.
//!
//! `docs/protocol.md` defines the conversation. A [`Backend`] holds it; a [`Trial`] is one frame
//! put to the backend and judged.

pub(crate) mod calls;
mod error;
mod group;
mod known;
mod nearest;
mod picks;
mod process;
mod protocol;
mod session;
mod trial;

pub(crate) use group::Scratch;
pub(crate) use known::KnownFailures;
pub(crate) use protocol::{Input, PickReply};
pub(crate) use session::{Backend, CommandLine};
pub(crate) use trial::{Examiner, Judged, Subject, Symptom, Trial};
