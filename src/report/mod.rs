//! Results for people and for CI.

pub(crate) mod advice;
pub(crate) mod bench;
mod causes;
pub(crate) mod conformance;
pub(crate) mod review;
pub(crate) mod verdict;
