//! Putting one material in the place of another, wherever it is used.
