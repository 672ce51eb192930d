//! Keeps a panic in another crate's decoder from ending the program.

use std::{cell::Cell, panic};

thread_local! {
    static CONTAINING: Cell<bool> = const { Cell::new(false) };
}

/// Runs another crate's decoder on a user's bytes. `None` means that it panicked.
///
/// The caller reports it as a damaged file. The process's panic hook still sees it.
pub(crate) fn contain_panic<T>(decode: impl FnOnce() -> T) -> Option<T> {
    let outer = CONTAINING.replace(true);
    let result = panic::catch_unwind(panic::AssertUnwindSafe(decode));
    CONTAINING.set(outer);
    result.ok()
}

/// Keeps such panics off standard error. The hook is the whole process's, so this is for the
/// command alone.
#[cfg(feature = "cli")]
pub(crate) fn silence_contained_panics() {
    let previous = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !CONTAINING.get() {
            previous(info);
        }
    }));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_none_and_later_ones_are_reported_again() {
        assert_eq!(contain_panic(|| contain_panic(|| panic!("inner")).is_none()), Some(true));
        assert!(!CONTAINING.get());
    }
}
